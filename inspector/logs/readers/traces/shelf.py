"""A file's spans and events, kept on disk until its end, since its last line may belong to its first run."""

import math
import pickle
import sqlite3
import weakref
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import starmap
from typing import NamedTuple

from inspector.logs.neighbours import Neighbours, StoredSpan
from inspector.logs.readers.traces.events import Event
from inspector.logs.readers.traces.spans import TraceSpan

EARLIER, LATER = -1, -2  # the line of whatever stands in another file
# A piece's side is 0 if it is of this file, less if of an earlier one, and more if of a later one.
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE pieces (
        side INTEGER, line INTEGER, run TEXT, id TEXT, start REAL, end REAL, first REAL, content BLOB)"""
_PUT = "INSERT INTO pieces VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
_OWN_SPANS = f"SELECT {', '.join(StoredSpan._fields)} FROM pieces WHERE id IS NOT NULL"
# A run's place is that of its first event.
_RUNS = """
    SELECT run, count(start) = count(*) FROM pieces GROUP BY run HAVING min(first) IS NOT NULL
    ORDER BY min(first), min(line), max(rowid)"""
_PIECES = """
    SELECT side, rowid, start, end, content FROM pieces INDEXED BY pieces_by_run WHERE run = ?
    ORDER BY iif(?, start, 0), side, rowid"""


class RunPiece(NamedTuple):
    order: tuple[int, int]  # as written
    start: float  # in a timed run, none of its events is earlier,
    end: float  # and none later
    events: Sequence[Event]  # that are in no span
    span: TraceSpan | None


class ShelvedRun(NamedTuple):
    key: str
    is_timed: bool
    pieces: Iterator[RunPiece]  # by their starts if it is timed, and otherwise as written


class SpanShelf:
    def __init__(self) -> None:
        self._is_empty = True

    @cached_property
    def _sql(self) -> sqlite3.Connection:
        """A database with no name is private, and has a file only once it outgrows its cache."""
        connection = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, connection.close)
        connection.executescript(_SCHEMA)
        return connection

    def put(self, key: Hashable, events: Sequence[Event] = (), span: TraceSpan | None = None) -> None:
        places = [event.at for event in (span.events if span else events)]
        times = [at.time for at in (span.start, span.end)] if span else []
        row = (
            0,
            min((at.line for at in places), default=None),
            ascii(key),
            ascii(span.id) if span and span.id and key else None,
            *_extent([*times, *(at.time for at in places)], has_events=bool(places)),
            min((at.time or 0 for at in places), default=None),
            pickle.dumps((events, span)),
        )
        self._sql.execute(_PUT, row)
        self._is_empty = False

    def runs(self, neighbours: Neighbours) -> Iterator[ShelvedRun]:
        """Those with any event, each with its spans from other files. It is called once, when all have been put."""
        if self._is_empty:
            return
        for side, span in neighbours.swap(starmap(StoredSpan, self._sql.execute(_OWN_SPANS))):
            self._sql.execute(_PUT, (side, None, *span))
        self._sql.execute("CREATE INDEX pieces_by_run ON pieces (run)")
        for key, is_timed in self._sql.execute(_RUNS):
            yield ShelvedRun(key, is_timed, self._pieces(key, is_timed))

    def _pieces(self, key: str, is_timed: bool) -> Iterator[RunPiece]:
        for side, number, start, end, content in self._sql.execute(_PIECES, (key, is_timed)):
            events, span = pickle.loads(content)
            yield RunPiece(
                (side, number),
                start,
                end,
                events,
                _on_line(span, LATER if side > 0 else EARLIER) if side else span,
            )


def _extent(times: Sequence[float | None], has_events: bool) -> tuple[float | None, float | None]:
    """A span with neither times nor events, such as the row that names a trace, lasts throughout."""
    known = [time for time in times if time is not None]
    if len(known) == len(times):
        return min(known), max(known)
    return (None, None) if has_events else (-math.inf, math.inf)


def _on_line(span: TraceSpan, line: int) -> TraceSpan:
    start, end = (at._replace(line=line) for at in (span.start, span.end))
    events = [event._replace(at=event.at._replace(line=line)) for event in span.events]
    return span._replace(start=start, end=end, events=events)
