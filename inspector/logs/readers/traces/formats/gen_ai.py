"""OpenTelemetry's GenAI attributes, as pydantic-ai and the instrumentation of the OpenAI Agents SDK write them."""

from inspector.logs.calls import ToolCall, arguments_of, structure
from inspector.logs.readers.traces.events import Called, Event, Returned, Said, word
from inspector.logs.readers.traces.formats.otel import OtelSpan, listed
from inspector.logs.readers.traces.recall import recalled, since_prompt
from inspector.logs.readers.traces.spans import (
    CUT_OFF,
    DROPPED,
    TraceSpan,
    handoff_event,
    is_cut,
    model_events,
)

_MODELS = ("chat", "text_completion", "generate_content")
_HIDDEN = (
    "The trace was recorded without its words, so they are not checked. To record them, set "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT, or in pydantic-ai include_content=True."
)


def knows(given: OtelSpan) -> bool:
    return "gen_ai.operation.name" in given.attributes or "gen_ai.completion.0.role" in given.attributes


def read(given: OtelSpan) -> TraceSpan:
    said = given.attributes.get
    span = given.span._replace(in_agent=bool(said("gen_ai.agent.name")))
    operation = said("gen_ai.operation.name", "chat")
    if operation == "invoke_agent":
        calls = [*recalled(since_prompt(structure(said("pydantic_ai.all_messages")), span.end))]
        return span._replace(agent=word(said("gen_ai.agent.name"), said("agent_name")), events=calls)
    if receiver := word(said("gen_ai.handoff.to_agent")):
        return span._replace(
            events=[handoff_event(span.start, word(said("gen_ai.handoff.from_agent")), receiver)]
        )
    if operation == "execute_tool":
        return span._replace(events=[_tool(given)])
    return span._replace(events=_model(given)) if operation in _MODELS else span


def _model(given: OtelSpan) -> list[Event]:
    inputs, outputs = (given.attributes.get(f"gen_ai.{side}.messages") for side in ("input", "output"))
    older = [
        {**turn, "tool_calls": list(listed(turn, "tool_calls"))}
        for turn in listed(given.attributes, "gen_ai.completion")
    ]
    events = model_events(structure(inputs), structure(outputs) or older, given.span)
    has_words = any(
        isinstance(e, Said) or (isinstance(e, Called) and e.call.arguments is not None and not e.recalled)
        for e in events
    )
    if has_words or given.error or (isinstance(structure(outputs), list) and '"content"' in str(inputs)):
        return events
    hidden = CUT_OFF if is_cut(outputs) else DROPPED if given.dropped else _HIDDEN
    return [Said(given.span.end, None, "", hidden), *(e for e in events if not isinstance(e, Returned))]


def _tool(given: OtelSpan) -> Called:
    said = given.attributes.get
    asked = said("gen_ai.tool.call.arguments", said("tool_arguments"))
    result = said("gen_ai.tool.call.result", said("tool_response"))
    name = word(said("gen_ai.tool.name")) or given.name.removeprefix("execute_tool ")
    call = ToolCall(name, arguments_of(asked), id=word(said("gen_ai.tool.call.id")))
    hidden = _HIDDEN if asked is None else CUT_OFF if is_cut(asked) or is_cut(result) else None
    return Called(given.span.start, None, call.answer(result, given.error), ran=True, hidden=hidden)
