"""RW1 lines anywhere in another system's JSON. One that later inputs repeat as history was sent once."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from sys import intern
from typing import Any

from inspector.decoding import JsonError, decode_json
from inspector.limits import JSON_DEPTH, LINE_LENGTH
from inspector.logs.messages import blocks_in, find_line, is_twin, twin_line
from inspector.logs.readers.traces.events import At, Heard, mapping, word
from inspector.logs.readers.traces.recent import Recent
from inspector.logs.rows import TOO_LONG, moment
from inspector.protocol.twin import EncodingError

REDACTED = "__REDACTED__"
SCOPES = ("gen_ai.conversation.id", "session.id", "contextId", "context_id", "conversation_id", "session_id")
_STARTS = ("startTimeUnixNano", "start_time", "timeUnixNano", "timestamp", "created_at", "ts", "time")
_ENDS = ("endTimeUnixNano", "end_time")
_PROMPT_KEY = re.compile(
    r"system|instructions|^tools$|^llm\.tools|definitions|(?<!task_)description|examples|prompt_template"
    r"|reasoning|thinking"
)
_OUTPUT_KEY = re.compile(r"output|result|completion|choices|artifacts|^status$")
_FLAT_ROLE = re.compile(r"(.*\.\d+\.)(?:message\.)?role")
# Words that introduce the next line as an example, as against merely holding such a word.
_EXAMPLE = re.compile(
    r"^\W*examples?\b|\b(examples?|e\.g|for instance|like this|template)\W*$", re.IGNORECASE
)
_SIGNS = ("RW1", "FC1", "rw1", "from=", "item=", "ACT", "READBACK", "DONE", "slots")
_REPLY = re.compile(r" re=(\S+)")
_REMEMBERED = 50_000  # lines that history may yet repeat


@dataclass(frozen=True, slots=True)
class _Within:
    number: int
    scope: str | None = None
    trace: str | None = None
    start: object = None
    end: object = None
    output: bool = False
    prompt: bool = False
    depth: int = 0
    transcript: int = 0


def untyped(value: Any) -> Any:
    """OTLP's typed values and key-value lists as ordinary JSON."""
    if isinstance(value, list):
        if value and all(isinstance(pair, dict) and pair.keys() == {"key", "value"} for pair in value):
            return {str(pair["key"]): untyped(pair["value"]) for pair in value}
        return [untyped(entry) for entry in value]
    if isinstance(value, dict) and len(value) == 1:
        ((kind, inner),) = value.items()
        if kind.endswith("Value"):
            return untyped(inner.get("values", []) if isinstance(inner, dict) else inner)
    return value


def _order(key: str) -> tuple[bool, list[str]]:
    """What went in comes before what came out, and message 2 before message 10."""
    return bool(_OUTPUT_KEY.search(key)), [n.zfill(9) for n in re.findall(r"\.(\d+)(?=\.)", key)]


def _may_hold_lines(value: object) -> bool:
    return any(sign in value for sign in _SIGNS) if isinstance(value, str) else isinstance(value, dict | list)


def written_lines(text: str) -> list[str]:
    """The blocks and lines in an agent's own words."""
    return [heard.text for heard in LineFinder().find({"output": text}, At(0))]


class LineFinder:
    def __init__(self) -> None:
        self.notes: dict[tuple[int, str], None] = {}  # a line's number, and what was passed over there
        self._transcripts = 0

    def find(self, document: Any, at: At) -> list[Heard]:
        return list(self._walk(document, _Within(at.line, at.scope, at.trace, at.when)))

    def _walk(self, value: Any, within: _Within) -> Iterator[Heard]:
        if isinstance(value, str):
            yield from self._text(value, within)
        elif within.depth > JSON_DEPTH:
            self._note(
                within, f"JSON inside this JSON is nested deeper than the limit of {JSON_DEPTH} levels."
            )
        elif isinstance(value, list):
            inner = replace(within, depth=within.depth + 1)
            if value and isinstance(value[0], dict) and "role" in value[0]:
                self._transcripts += 1
                inner = replace(inner, transcript=self._transcripts)
            for entry in value:
                yield from self._walk(entry, inner)
        elif is_twin(value):
            try:
                yield from self._text(twin_line(value), within)
            except EncodingError as error:
                self._note(within, f"A JSON message makes no line. {error}")
        elif isinstance(value, dict):
            yield from self._object(value, within)

    def _object(self, value: dict[str, Any], within: _Within) -> Iterator[Heard]:
        if isinstance(attributes := untyped(value.get("attributes")), dict):
            value = {**value, "attributes": None, **attributes}
        keys = [key for key, inner in value.items() if inner == REDACTED or _may_hold_lines(inner)]
        if not keys:
            return
        start, role = next((value[key] for key in _STARTS if key in value), None), value.get("role")
        own_trace = value.get("traceId"), value.get("trace_id"), mapping(value.get("context")).get("trace_id")
        within = _Within(
            within.number,
            word(*map(value.get, SCOPES), within.scope),
            word(*own_trace, within.trace),
            start or within.start,
            next((value[key] for key in _ENDS if key in value), None if start else within.end),
            within.output or (role in ("assistant", "agent", "model") and not within.end),
            within.prompt or role in ("system", "developer") or value.get("type") in ("thinking", "system"),
            within.depth + 1,
            within.transcript,
        )
        prompts = tuple(
            found[1]
            for k, v in value.items()
            if v in ("system", "developer") and (found := _FLAT_ROLE.fullmatch(k))
        )
        for key in sorted(keys, key=_order):
            if not (within.prompt or key.startswith(prompts) or _PROMPT_KEY.search(key)):
                output = within.output or bool(_OUTPUT_KEY.search(key))
                inner = within if output == within.output else replace(within, output=output)
                yield from self._walk(value[key], inner)

    def _text(self, text: str, within: _Within) -> Iterator[Heard]:
        if text.lstrip()[:1] in ("{", "["):
            try:
                yield from self._walk(decode_json(text), within)
                return
            except JsonError:
                pass  # ordinary text that starts with a bracket
        if text == REDACTED:
            self._note(within, "A message was redacted before it was logged, so it is not checked.")
        lines, example = blocks_in(text), False
        for row in text.split("\n") if "=" in text else ():
            if len(row) > LINE_LENGTH:
                self._note(within, TOO_LONG)
            elif not (found := find_line(row)):
                example = bool(_EXAMPLE.search(row)) if row.strip("`\r ") not in ("", "text") else example
            elif not within.output and (example or _EXAMPLE.search(found[0])):
                self._note(within, f"An example in a prompt, never sent: {found[1][:60]}")
            else:
                lines.append(found[1])
        for line in lines:
            time, when = moment((within.output and within.end) or within.start)
            at = At(within.number, time, when, within.scope, within.trace)
            yield Heard(at, intern(line), within.transcript, within.output and within.end is not None)

    def _note(self, within: _Within, reason: str) -> None:
        self.notes[within.number, reason] = None


@dataclass(slots=True)
class _Known:
    times_sent: int = 0
    transcript: int = 0  # where it was last seen,
    repeats: int = 0  # and how often there
    writers: tuple[str, ...] = ()  # the traces that put it out


class SaidBefore:
    """Tells a line that is sent from one that is only repeated."""

    def __init__(self) -> None:
        self._known: Recent[int, _Known] = Recent(_REMEMBERED)
        self._named: Recent[int, int] = Recent(_REMEMBERED)  # hashes: of a scope and an id, and of its line
        self._stories = 0

    def new_transcript(self) -> int:
        """A number that no list of turns has."""
        self._stories -= 1
        return self._stories

    def is_new(self, seen: Heard) -> bool:
        text, scope, trace = seen.text, seen.at.scope, seen.at.trace
        # The same words are another message if they answer another one, and a call made twice is two calls.
        reply = _REPLY.search(text) if " AN " in text[:8] else None
        key = hash((scope, text, reply and self._named.get(hash((scope, reply[1])))))
        self._named[hash((scope, "".join(text.split(" ", 3)[2:3])))] = hash(text)
        known = self._known.setdefault(key, _Known())
        self._known.move_to_end(key)
        is_again = text.startswith("ACT") and seen.transcript and seen.transcript == known.transcript
        known.transcript, known.repeats = seen.transcript, known.repeats + 1 if is_again else 1
        is_new = known.repeats > known.times_sent
        known.times_sent = max(known.repeats, known.times_sent)
        if (
            seen.written and trace and trace not in known.writers
        ):  # written in another trace, it is sent again
            is_new |= bool(known.writers)
            known.writers = (*known.writers[-7:], trace)
        return is_new
