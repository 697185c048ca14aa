"""OTLP files of any length, in the shapes that agents' runs take. Each run pays a bill of its own."""

import json

from tests.scripted import paid

START = 1_800_000_000
PAYEE = {"supplier": "larkwood", "currency": "GBP", "sort_code": "20-45-77", "account": "41739025"}


class Run:
    """Its spans, children first."""

    def __init__(self, number, trace=None, conversation=None, prompt=0):
        self.number, self.trace, self.conversation = number, trace or number, conversation
        self.history = [_turn("system", f"Rule {number}. " * (prompt // 10))]
        self.spans, self._count = [], 0

    def _span(self, operation, parent="", **attributes):
        self._count += 1
        attributes = {"operation.name": operation, "conversation.id": self.conversation, **attributes}
        start = (START + self.number * 20 + self._count) * 10**9
        return {
            "traceId": f"{self.trace:032x}", "spanId": f"{self.number * 32 + self._count:016x}", "parentSpanId": parent,
            "name": operation, "startTimeUnixNano": str(start), "endTimeUnixNano": str(start + 5 * 10**8),
            "attributes": [{"key": f"gen_ai.{k}", "value": {"stringValue": v}} for k, v in attributes.items() if v],
        }  # fmt: skip

    def turn(self, agent, words, hands_to=None, pays=False):
        own, said = self._span("invoke_agent", **{"agent.name": agent}), _turn("assistant", words)
        messages = {"input.messages": json.dumps(self.history), "output.messages": json.dumps([said])}
        self.spans.append(self._span("chat", own["spanId"], **messages))
        self.history.append(said)
        if hands_to:
            handoff = {"handoff.from_agent": agent, "handoff.to_agent": hands_to}
            self.spans.append(self._span("agent_handoff", own["spanId"], **handoff))
        if pays:
            bill = {**PAYEE, "invoice": f"LW-{self.number}", "amount": self.amount}
            self.spans.append(self._call(own, "make_payment", bill, '{"status": "paid"}'))
        return self._end(own)

    def uses(self, agent, tool, arguments):
        own = self._span("invoke_agent", **{"agent.name": agent})
        self.spans.append(self._call(own, tool, arguments, "ok"))
        return self._end(own)

    def delegates(self, agent, words, work):
        """`work` is called, and its agents' spans come inside a tool of this agent."""
        own = self._span("invoke_agent", **{"agent.name": agent})
        tool, start = self._call(own, "ask_payer", {"message": words}, ""), len(self.spans)
        work()
        for span in self.spans[start:]:
            span["parentSpanId"] = span["parentSpanId"] or tool["spanId"]
        return self._end(tool)._end(own)

    def hears(self, words):
        self.history.append(_turn("user", words))
        return self

    def _call(self, agent, tool, arguments, result):
        call = {"tool.name": tool, "tool.call.arguments": json.dumps(arguments), "tool.call.result": result}
        return self._span("execute_tool", agent["spanId"], **call)

    def _end(self, span):
        self.spans.append({**span, "endTimeUnixNano": self.spans[-1]["endTimeUnixNano"]})
        return self

    @property
    def order(self):
        return f"Please pay Larkwood GBP {self.amount} for invoice LW-{self.number}."

    @property
    def amount(self):
        return f"{self.number}.00"

    def line(self):
        return batch(self.spans)


def batch(spans):
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}) + "\n"


def _turn(role, words):
    return {"role": role, "parts": [{"type": "text", "content": words}]}


def calls(number, **options):
    return Run(number, **options).turn("payer", "Paying it now.", pays=True)


def one_trace(number, **options):
    return calls(number, trace=1, **options)


def handoffs(number, **options):
    run = Run(number, **options)
    run.turn("clerk", run.order, hands_to="payer")
    return run.turn("payer", "Paying it now.", pays=True)


def conversations(number, **options):
    return handoffs(number, conversation=f"talk-{number}", **options)


def lines(number, **options):
    run = Run(number, **options)
    for text in paid(2 * number, item=f"inv:LW-{number}", amt=run.amount):
        run.turn(text.split()[2].partition("-")[0], text)
    return run


SHAPES = calls, one_trace, handoffs, conversations, lines
