"""OpenTelemetry's spans, from OTLP/JSON or the console exporter. Their attributes follow some convention."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from inspector.logs.readers.traces.events import At, mapping, mappings, word
from inspector.logs.readers.traces.lines import SCOPES, untyped
from inspector.logs.readers.traces.spans import TraceSpan, is_cut
from inspector.logs.rows import moment

_LISTED = re.compile(r"(\d+)\.(.+)")


class OtelSpan(NamedTuple):
    span: TraceSpan  # with no events yet
    name: str
    attributes: dict[str, Any]
    error: str | None
    dropped: bool


def spans_in(row: dict[str, Any]) -> list[dict[str, Any]] | None:
    """None if the row is no span and no batch of them."""
    if "resourceSpans" in row:
        scopes = (
            scope for each in mappings(row["resourceSpans"]) for scope in mappings(each.get("scopeSpans"))
        )
        return [span for scope in scopes for span in mappings(scope.get("spans"))]
    is_span = "attributes" in row and ("span_id" in mapping(row.get("context")) or "startTimeUnixNano" in row)
    return [row] if is_span else None


def read(given: dict[str, Any], line: int) -> OtelSpan:
    context, attributes = mapping(given.get("context")), mapping(untyped(given.get("attributes")))
    trace = _id(given.get("traceId"), context.get("trace_id"))
    scope = word(*map(attributes.get, ("pydantic_ai.root_conversation_id", *SCOPES)))
    start, end = (
        At(
            line,
            *moment(given.get(f"{edge}TimeUnixNano", given.get(f"{edge}_time"))),
            scope,
            trace,
        )
        for edge in ("start", "end")
    )
    texts = [value for value in attributes.values() if isinstance(value, str)]
    longest = max(map(len, texts), default=0)
    span = TraceSpan(
        _id(given.get("spanId"), context.get("span_id")),
        _id(given.get("parentSpanId"), given.get("parent_id")),
        start,
        start if end.time is None else end,
        longest=longest,
        is_cut=any(is_cut(text) for text in texts if len(text) == longest),
    )
    status = mapping(given.get("status"))
    failed = status.get("code", status.get("status_code")) in (2, "ERROR", "STATUS_CODE_ERROR")
    error = word(status.get("message"), status.get("description"), "an error") if failed else None
    return OtelSpan(
        span, word(given.get("name")) or "", attributes, error, bool(given.get("droppedAttributesCount"))
    )


def _id(*values: object) -> str | None:
    """As OTLP spells it."""
    return (found := word(*values)) and found.removeprefix("0x")


def listed(attributes: dict[str, Any], prefix: str) -> Iterator[dict[str, Any]]:
    """The list that was flattened into attributes such as `prefix.0.role`."""
    items: dict[int, dict[str, Any]] = {}
    for key, value in attributes.items():
        if key.startswith(prefix) and (found := _LISTED.fullmatch(key, len(prefix) + 1)):
            items.setdefault(int(found[1][:9]), {})[found[2]] = value
    return (items[at] for at in sorted(items))
