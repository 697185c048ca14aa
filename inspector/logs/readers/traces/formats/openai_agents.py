"""The OpenAI Agents SDK's own spans, as `Span.export` gives them."""

from typing import Any

from inspector.logs.calls import ToolCall, arguments_of
from inspector.logs.readers.traces.events import At, Called, Event, Said, mapping, mappings, word
from inspector.logs.readers.traces.spans import TraceSpan, handoff_event, model_events
from inspector.logs.rows import moment

_NO_WORDS = (
    "With the Responses API, the SDK's own spans hold no messages, so the hand-offs are not checked. "
    "Export result.to_input_list(), or trace with OpenInference, to record them."
)
_HIDDEN = (
    "The trace was recorded without its words, so they are not checked. "
    "Set trace_include_sensitive_data=True in RunConfig to record them."
)


def knows(row: dict[str, Any]) -> bool:
    return row.get("object") in ("trace", "trace.span")


def read(row: dict[str, Any], line: int) -> TraceSpan:
    if row["object"] == "trace":  # only this row names the conversation
        at = At(line, scope=word(row.get("group_id")), trace=word(row.get("id")))
        return TraceSpan(at.trace, None, at, at)
    trace, data = word(row.get("trace_id")), mapping(row.get("span_data"))
    start, end = (At(line, *moment(row.get(key)), trace=trace) for key in ("started_at", "ended_at"))
    span = TraceSpan(word(row.get("id")), word(row.get("parent_id"), trace), start, end)
    if data.get("type") == "agent":
        return span._replace(agent=word(data.get("name")))
    return span._replace(events=_events(span, data, mapping(row.get("error"))), in_agent=True)


def _events(span: TraceSpan, data: dict[str, Any], failure: dict[str, Any]) -> list[Event]:
    kind = data.get("type")
    if kind == "handoff" and (receiver := word(data.get("to_agent"))):
        return [handoff_event(span.start, word(data.get("from_agent")), receiver)]
    if kind == "function":
        error = word(mapping(failure.get("data")).get("error"), failure.get("message"))
        call = ToolCall(str(data.get("name")), arguments_of(data.get("input")))
        hidden = _HIDDEN if data.get("input") is None else None
        return [Called(span.start, None, call.answer(data.get("output"), error), ran=True, hidden=hidden)]
    if kind not in ("generation", "response") or failure:
        return []
    # A streamed generation holds a whole response, with the turns inside it.
    outputs = [
        turn for each in mappings(data.get("output")) for turn in mappings(each.get("output")) or [each]
    ]
    if not outputs:
        return [Said(span.end, None, "", _NO_WORDS if kind == "response" else _HIDDEN)]
    return model_events(data.get("input"), outputs, span)
