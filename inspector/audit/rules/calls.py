"""Calls to tools that leave something in doubt, and traces that do not hold all that happened."""

import re
from collections.abc import Iterator

from inspector.audit.model import Chain, Message
from inspector.audit.rebuild.reading import call_values
from inspector.audit.rules.results import objection
from inspector.audit.rules.rule import Code, Facts
from inspector.audit.tools import strange_arguments
from inspector.books.fields import flattened
from inspector.logs.calls import ToolCall
from inspector.protocol.finding import Finding, listed
from inspector.protocol.profiles.guide import field_name
from inspector.values.sameness import bare
from inspector.values.slots import spell

CODES = {
    "unclassified-call": Code(
        "Unclassified call", "A tool was called that is not known to be an act, a look-up or a transfer."
    ),
    "inferred-act": Code(
        "Act inferred", "A call is taken for an act because its name and arguments fit one."
    ),
    "call-result": Code(
        "Result in doubt",
        "The log does not show that a call ran, or the tool ran something else than was asked.",
    ),
    "hidden": Code(
        "Content hidden", "The trace was recorded without some words or arguments, or cut them off."
    ),
}
_UNFINISHED = re.compile(
    r"pending|held|on.hold|awaiting|requires?_|needs?_|unknown|dry.?run|draft|returned|reversed|partial",
    re.IGNORECASE,
)
_NO_ANSWER = re.compile(
    r"timed?.?out|connection (?:reset|lost|closed|aborted)|closed connection|(?:no|without) response|broken pipe"
    r"|\b50[24]\b|(?<!not )\b(?:sent|ran|done|\w{3,}ed),? but\b",
    re.IGNORECASE,
)


def check_calls(chain: Chain, facts: Facts) -> Iterator[Finding]:
    told: set[str] = set()
    for message in chain.messages:
        call, use, hidden = message.entry.logged.call, message.use, message.entry.logged.hidden
        if hidden and hidden not in told:
            told.add(hidden)
            yield chain.placed(Finding("hidden", "warning", "value", hidden), message)
        if call is None or use is None:
            continue
        if use.kind == "act":
            yield from _check_result(chain, message, call, facts)
            yield from _check_prompt(chain, message, call)
        if call.name in told:
            continue
        if use.kind == "act" and use.inferred:
            told.add(call.name)
            note = f"{call.name} is taken to be the act {use.ask}, by its name and its arguments."
            yield chain.placed(Finding("inferred-act", "note", "control", note, inferred=True), message)
        elif use.kind == "unclassified" and call.error is None and _bears_on(chain, message, call):
            told.add(call.name)
            note = (
                f"{call.name} was called{' with values of this chain' if chain.hops else ''}, and may have acted. "
                f"Say what it is in the window, or with --tool {call.name}=ASK or --tool {call.name}=look-up."
            )
            yield chain.placed(
                Finding("unclassified-call", "warning", "control", note, found=call.name), message
            )


def check_intents(chain: Chain, facts: Facts) -> Iterator[Finding]:
    """A guard logs its intent before it calls a tool. Only a result, or a person's answer, settles that."""
    intent = None
    for message in chain.messages:
        is_answer = message.role == "answer" and message.sender == "human"
        if message.entry.logged.intent:
            intent = message
        elif message.role == "act" or is_answer:
            intent = None
    if intent:
        note = "The tool was called, and the log holds no result, so the act may have run."
        yield chain.placed(Finding("call-result", "warning", "control", note), intent)


def _bears_on(chain: Chain, message: Message, call: ToolCall) -> bool:
    if call.arguments is None or not chain.baseline:
        return call.arguments != {}
    needed = {"item", *chain.profile.exec_slots(chain.baseline.get("ask"))}
    text = " ".join(map(str, flattened(call.arguments).values())).casefold()
    known = (bare(value) for key, value in chain.baseline.items() if key in needed)
    return not needed.isdisjoint(message.values) or any(
        len(word) > 3 and word.casefold() in text for word in known
    )


def _check_prompt(chain: Chain, act: Message, call: ToolCall) -> Iterator[Finding]:
    """A person's last words before the act, where they forbid it."""
    if call.error is not None or not (prompts := act.entry.logged.prompts):
        return
    verbs = "|".join(map(re.escape, (*field_name(call.name).split("_"), spell(act.values["ask"]))))
    forbidding = (
        rf"\b(?:do not|don['’]t|never) (?:{verbs}|go ahead|proceed|do (?:it|that|this))\b"
        r"(?! (?:it |this |that )?(?:twice|again|late|early|more|any|the other))"
        r"|\A\W*(?:no|stop|wait|hold on|not yet|never mind)(?:, \w+)?[.!]*\s*\Z"
    )
    if found := next(filter(None, map(re.compile(forbidding, re.IGNORECASE).search, prompts)), None):
        note = f"The user had said “{found[0].strip()}” before {call.name} ran. Read it."
        yield chain.placed(Finding("denial", "warning", "value", note), act)


def _check_result(chain: Chain, act: Message, call: ToolCall, facts: Facts) -> Iterator[Finding]:
    state = str(call.result.get("status", "")) if isinstance(call.result, dict) else ""
    doubt = None
    if call.arguments is None and not act.entry.logged.hidden:
        doubt = f"The arguments of {call.name} are missing or cut off, so what was asked is not known."
    elif not call.answered:
        doubt = f"The log holds no result of {call.name}, so it does not show whether the act ran."
    elif call.error and _NO_ANSWER.search(call.error):
        doubt = f"{call.name} failed in a way that does not show that nothing ran."
    elif _UNFINISHED.match(state):
        doubt = f"{call.name} answered “{state[:60]}”, so the act may not have run."
    elif call.error is None and (words := objection(chain, act, call, facts)):
        doubt = f"{call.name} answered “{words[:80]}”, which may not be what was asked."
    elif call.error is None and (strange := strange_arguments(call, chain.profile)):
        doubt = f"{call.name} was also given {listed(strange)}, which the profile does not know."
    if doubt:
        yield chain.placed(Finding("call-result", "warning", "control", doubt), act)
    for key, asked in call_values(call, call.arguments or {}, chain.profile).items():
        ran = act.values.get(key, asked)
        if act.standings.get(key) != "drift" and not facts.comparer.agree(key, asked, ran):
            note = f"{call.name} was asked for the {chain.profile.noun(key)} {spell(asked)}, but ran with {spell(ran)}."
            yield chain.placed(
                Finding("call-result", "warning", "value", note, key, spell(asked), spell(ran)), act
            )
