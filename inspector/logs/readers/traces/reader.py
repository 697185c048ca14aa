"""Gathering a file's JSON into runs, each of which is told whole at its end."""

import math
from collections.abc import Hashable, Iterable, Iterator
from itertools import count, islice
from typing import Any

from inspector.limits import LISTED_LINES
from inspector.logs.entry import Entry, Logged, Reading, Unread
from inspector.logs.neighbours import Neighbours
from inspector.logs.readers.traces.events import At, Called, Event, Heard, Prompted, mapping, word
from inspector.logs.readers.traces.formats import (
    a2a,
    autogen,
    gen_ai,
    inspect_ai,
    mcp,
    openai_agents,
    openinference,
    otel,
    tool_rows,
)
from inspector.logs.readers.traces.lines import LineFinder, SaidBefore
from inspector.logs.readers.traces.ordering import A2A, STRETCH, run_events
from inspector.logs.readers.traces.parts import own_part
from inspector.logs.readers.traces.recall import KnownCalls
from inspector.logs.readers.traces.recent import Recent
from inspector.logs.readers.traces.shelf import ShelvedRun, SpanShelf
from inspector.logs.readers.traces.spans import TraceSpan
from inspector.logs.readers.traces.story import entries_of
from inspector.logs.readers.traces.transcripts import (
    Continuations,
    is_turn,
    located,
    transcript_in,
    turn_events,
)
from inspector.logs.rows import moment

# A row with none of these keys is in no library's format, which is all that most logs need to be asked.
_SIGNS = frozenset(
    "role type parts lc object resourceSpans attributes samples events jsonrpc contextId result params task"  # noqa: SIM905
    " delivery_stage tool tool_name messages input contents history traj turns items request response values state"
    " choices output".split()
)
_ONLY_TALK = "This conversation holds no hand-off and no tool call, so nothing in it is checked."


class TraceReader:
    """`document` is the JSON round the rows, if any, which may name their conversation."""

    def __init__(self, source: str, neighbours: Neighbours, document: object = None) -> None:
        self._neighbours = neighbours
        self._source, self._scope = source, located(mapping(document), At(1)).scope
        self._shelf, self._samples = SpanShelf(), count()
        self._earliest: Recent[int, float] = Recent()  # when each line was heard, or written
        self._finder, self._history, self._continuations = LineFinder(), SaidBefore(), Continuations()
        self._calls = KnownCalls()
        self._talk: Prompted | None = None  # the first thing that a person said
        self._tools: set[str] = set()  # that a logger's rows have called
        self._ids: Recent[str | None, None] = Recent()  # of messages that come many times

    def take(self, row: dict[str, Any], number: int, when: str | None) -> bool:
        """Whether the row is in a library's format."""
        row = (self._tools and tool_rows.as_ending(row, self._tools)) or row
        if row.keys().isdisjoint(_SIGNS):
            return False
        at = At(number, *moment(when), self._scope)
        return self._take_spans(row, at) or self._take_wire(row, at) or self._take_turns(row, at)

    def _take_spans(self, row: dict[str, Any], at: At) -> bool:
        if openai_agents.knows(row):
            self._add_span(openai_agents.read(row, at.line), row)
        elif (spans := otel.spans_in(row)) is not None:
            for given in spans:
                self._take_otel(otel.read(given, at.line), given)
        elif (samples := inspect_ai.samples_in(row)) is not None:
            for sample in samples:
                self._add(("sample", next(self._samples)), inspect_ai.events(sample, at.line))
        else:
            return False
        return True

    def _take_otel(self, span: otel.OtelSpan, given: dict[str, Any]) -> None:
        if span.name.startswith("autogen "):
            self._take_published(span.attributes.get("message"), At(span.span.start.line))
        elif span.attributes.get("gen_ai.system") != "autogen":  # its own spans hold no arguments
            convention = next((each for each in (openinference, gen_ai) if each.knows(span)), None)
            self._add_span(convention.read(span) if convention else span.span, given)

    def _take_published(self, payload: object, at: At) -> None:
        for message in autogen.published(payload):
            if self._is_first(word(message.get("id")) or str(message)):
                self._add("autogen", self._turn(message, at))

    def _take_wire(self, row: dict[str, Any], at: At) -> bool:
        if a2a.knows(row):
            self._add(A2A, [event for id_, event in a2a.events(row, at) if self._is_first(id_)])
        elif "jsonrpc" in row:
            self._add("mcp", [*mcp.events(row, at), *self._finder.find(row, at)])
        elif "delivery_stage" in row or row.get("type") in ("LLMCall", "ToolCall"):  # AutoGen's event log
            self._take_published(row.get("payload"), at)
        elif tool_rows.knows(row) and not is_turn(row):
            for event in tool_rows.events(row, at):
                self._tools.update([event.call.name] if isinstance(event, Called) else [])
                self._add("tools", [event, *self._finder.find(row, event.at)])
        else:
            return False
        return True

    def _take_turns(self, row: dict[str, Any], at: At) -> bool:
        if is_turn(row):
            self._add(("turns", located(row, at).scope if "role" in row else None), self._turn(row, at))
        elif transcript := transcript_in(row):
            at = located(row, at)
            history, answer = ([e for turn in turns for e in self._turn(turn, at)] for turns in transcript)
            run, new = self._continuations.take(history, answer, at.scope)
            self._add(run if transcript.turns else ("turns", at.scope), new)
        else:
            return False
        return True

    def _is_first(self, id_: str | None) -> bool:
        is_first = id_ is None or id_ not in self._ids
        self._ids[id_] = None
        return is_first

    def _add_span(self, span: TraceSpan, given: dict[str, Any]) -> None:
        trace = span.start.trace
        heard = [each for each in self._finder.find(given, span.start) if self._is_news(each, trace)]
        heard = [each._replace(at=each.at._replace(trace=trace)) for each in heard]
        events = [event for event in span.events if not self._is_recalled_again(event)]
        self._shelf.put(trace, span=span._replace(events=[*events, *heard]))

    def _is_recalled_again(self, event: Event) -> bool:
        return (
            isinstance(event, Called)
            and event.recalled
            and not self._is_first(f"{event.at.trace} {event.call.id}")
        )

    def _is_news(self, heard: Heard, trace: str | None) -> bool:
        """Every span repeats the history, and only a line's first time is of use. An answer may be given twice."""
        key, time = hash((trace, heard.text, heard.written)), heard.at.time or 0
        if time >= self._earliest.get(key, math.inf) and not heard.text.startswith(("ACT", "RW1 AN")):
            return False
        self._earliest[key] = time
        return True

    def search(self, document: Any, number: int, when: str | None) -> bool:
        """Whether JSON of any other shape held a line, sent or not."""
        notes = len(self._finder.notes)
        found = self._finder.find(document, At(number, when=when))
        for heard in found:
            self._add(heard.at.trace, [heard])
        return bool(found) or len(self._finder.notes) > notes

    def _turn(self, row: dict[str, Any], at: At) -> list[Event]:
        events = list(turn_events(row, at))
        scope = events[0].at.scope if events else at.scope
        heard = self._finder.find(row, at)
        return [*events, *(each._replace(at=each.at._replace(scope=scope)) for each in heard)]

    def _add(self, key: Hashable, events: Iterable[Event]) -> None:
        if events := list(events):
            self._shelf.put(key, events)

    def ready(self) -> Iterator[Reading]:
        """What need not wait for the end of the file."""
        return self._notes() if len(self._finder.notes) > LISTED_LINES else iter(())

    def finish(self) -> Iterator[Reading]:
        runs = self._shelf.runs(self._neighbours)
        entries, has_told = (entry for run in runs for entry in self._entries(run)), False
        while batch := list(islice(entries, STRETCH)):
            if all(entry.time is not None for entry in batch):
                batch.sort(key=lambda entry: entry.time or 0)
            yield from batch
            has_told = True
        if self._talk and not has_told:
            at, logged = self._talk.at, Logged(hidden=_ONLY_TALK)
            yield Entry(
                self._talk.text, at.line, at.time, at.when, "user", "assistant", "status", logged=logged
            )
        yield from self._notes()

    def _entries(self, run: ShelvedRun) -> Iterator[Entry]:
        return own_part(
            entries_of(self._noting_talk(run_events(run)), self._history, self._calls),
            run.key,
            self._neighbours,
        )

    def _noting_talk(self, events: Iterable[Event]) -> Iterator[Event]:
        for event in events:
            if self._talk is None and isinstance(event, Prompted) and not event.is_input:
                self._talk = event
            yield event

    def _notes(self) -> Iterator[Unread]:
        yield from (Unread(self._source, *note) for note in self._finder.notes)
        self._finder.notes.clear()
