"""A trace's spans, whichever convention they follow, put in order as events."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import takewhile
from operator import itemgetter
from typing import Any, NamedTuple

from inspector.logs.calls import ToolCall
from inspector.logs.readers.traces.events import At, Called, Event, Heard, Prompted, Returned, Said, mappings
from inspector.logs.readers.traces.lines import written_lines
from inspector.logs.readers.traces.recall import recalled, since_prompt
from inspector.logs.readers.traces.transcripts import turn_events
from inspector.logs.readers.traces.transfers import transfer_in

CUT_OFF = (
    "The trace cuts long values off, so they are not checked. "
    "Unset OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT and OTEL_SPAN_ATTRIBUTE_VALUE_LENGTH_LIMIT to record them whole."
)
DROPPED = (
    "The trace dropped some attributes, so a message is missing. "
    "Raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT to record them all."
)
NO_PARENT = (
    "The trace lacks the span of an agent that took part, so it is not whole. "
    "Export the run once it has ended, and open all of its files together."
)
_OPENS = re.compile(r"""\{\s*["']|\[\s*[\[{"]""")
_DEEPEST = 100


class TraceSpan(NamedTuple):
    id: str | None
    parent: str | None
    start: At
    end: At
    events: Sequence[Event] = ()
    agent: str | None = None  # where it is one agent's whole turn
    in_agent: bool = False  # it is known to run inside such a turn
    longest: int = 0  # of its values
    is_cut: bool = False  # that value is JSON with no end


def is_cut(value: object) -> bool:
    return isinstance(value, str) and _OPENS.match(value) is not None and value.rstrip()[-1] not in "}]"


def model_events(inputs: object, outputs: object, span: TraceSpan) -> list[Event]:
    """A model's new words and requests, after what it was sent since a person last spoke."""
    history = since_prompt(inputs, span.start)
    news = [*takewhile(lambda event: isinstance(event, Prompted | Returned), reversed(history))][::-1]
    turns: list[dict[str, Any]] = [{"role": "assistant", **turn} for turn in mappings(outputs)]
    return [
        *(event._replace(is_input=True) if isinstance(event, Prompted) else event for event in news),
        *recalled(history),
        *(event for turn in turns for event in turn_events(turn, span.end)),
    ]


def handoff_event(at: At, sender: str | None, receiver: str) -> Called:
    return Called(at, sender, ToolCall(f"transfer_to_{receiver}", {}, answered=True), ran=True, to=receiver)


def events_of(spans: Sequence[TraceSpan]) -> list[Event]:
    """Children are written before their parents, so nothing is known of a span's agent until now."""
    by_id = {span.id: span for span in spans if span.id}
    latest = {_identity(span): span for span in spans if span.id}
    spans = [span for span in spans if latest.get(_identity(span), span) is span]
    delegates = _delegates(spans, by_id)
    placed: list[tuple[float, Event]] = []
    extents = _extents(spans, by_id, delegates)
    roots = {[span, *_above(span, by_id)][-1].parent for span in spans if span.agent}
    for at, span in enumerate(spans):
        line = [span, *_above(span, by_id)] if span.events else []
        first, last = extents.get(span.id, (at, at))
        agent = next((each.agent for each in line if each.agent), None)
        # A delegated agent may have a conversation of its own.
        scope = next((each.start.scope for each in reversed(line) if each.start.scope), None)
        is_orphan = agent is None and bool(line) and _is_cut_off(line, roots)
        for event in _placed(span, agent, delegates.get(span.id)):
            if is_orphan and isinstance(event, Said | Called):
                event = event._replace(hidden=event.hidden or NO_PARENT)
            position = last if isinstance(event, Returned) else first
            placed.append((position, event._replace(at=event.at._replace(scope=scope))))
    events = [event for _, event in sorted(placed, key=itemgetter(0))]
    limit, was_reached = max(((span.longest, span.is_cut) for span in spans), default=(0, False))
    return list(_without_cut(events, limit)) if was_reached else events


def _delegates(spans: Sequence[TraceSpan], by_id: dict[str, TraceSpan]) -> dict[str | None, str]:
    """By a tool's span, the agent that ran inside it."""
    delegates: dict[str | None, str] = {}
    for span in spans:
        if span.agent and (tool := next((s for s in _above(span, by_id) if s.agent or _ran(s)), None)):
            delegates.setdefault(tool.id, span.agent)
    return delegates


def _is_cut_off(line: Sequence[TraceSpan], roots: set[str | None]) -> bool:
    """Whether a span's ancestors end in a missing one. The agents' own `roots` may be in another service."""
    span, top = line[0], line[-1].parent
    return top not in (None, span.start.trace) and top not in roots and bool(roots or span.in_agent)


def _identity(span: TraceSpan) -> tuple[object, ...]:
    """A span may be exported twice. Two that share only an id, as from a seeded generator, both count."""
    asked = [str(event.call.arguments) for event in span.events if isinstance(event, Called) and event.ran]
    return span.id, int(span.start.time or 0), *asked


def _extents(
    spans: Sequence[TraceSpan], by_id: dict[str, TraceSpan], tools: Container[str | None]
) -> dict[str | None, tuple[float, float]]:
    """The positions just before and after all that ran inside each of these tools, for where times do not say."""
    extents: dict[str | None, tuple[float, float]] = {}
    for at, span in enumerate(spans if tools else ()):
        for tool in (each for each in (span, *_above(span, by_id)) if each.id in tools and _ran(each)):
            extents[tool.id] = extents.get(tool.id, (at - 0.5,))[0], at + 0.25
    return extents


def _ran(span: TraceSpan) -> bool:
    return any(isinstance(event, Called) and event.ran for event in span.events)


def _above(span: TraceSpan, by_id: dict[str, TraceSpan]) -> Iterator[TraceSpan]:
    for _ in range(_DEEPEST):
        if (parent := by_id.get(span.parent or "")) is None:
            return
        yield (span := parent)


def _placed(span: TraceSpan, agent: str | None, delegate: str | None) -> Iterator[Event]:
    for event in span.events:
        if isinstance(event, Said | Called):
            event = event._replace(agent=event.agent or agent)
        if not (isinstance(event, Called) and event.ran and not event.to):
            yield event
            continue
        call, transfer = event.call, transfer_in(event.call)
        if delegate is None and not (transfer and transfer.returns):
            yield event
            continue
        asked = ToolCall(call.name, call.arguments, id=call.id)
        yield event._replace(call=asked, to=delegate, returns=delegate is not None)
        yield Returned(span.end, call.id, call.name, call.result, call.error)


def _without_cut(events: list[Event], limit: int) -> Iterator[Event]:
    """Nothing marks a cut text but its length. Half a line would pass for a changed one."""

    def is_lost(event: Event) -> bool:
        return isinstance(event, Said) and (event.hidden is not None or limit - 2 <= len(event.text) <= limit)

    said = [event for event in events if isinstance(event, Said)]
    lines_lost = any(map(is_lost, said)) and any(written_lines(event.text) for event in said)
    for event in events:
        if isinstance(event, Said) and (lines_lost or is_lost(event)):
            yield event._replace(text="", hidden=CUT_OFF)
        elif isinstance(event, Called):
            yield event._replace(hidden=CUT_OFF)
        elif not (isinstance(event, Heard) and (said or limit - 2 <= len(event.text))):
            yield event
