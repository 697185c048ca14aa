"""A file's spans and events, kept on disk until its end, since its last line may belong to its first run."""

import pickle
import sqlite3
import weakref
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from inspector.logs.readers.traces.events import Event
from inspector.logs.readers.traces.spans import TraceSpan

_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE pieces (run TEXT, start REAL, end REAL, first REAL, line INTEGER, content BLOB)"""
# A run's place is that of its first event.
_RUNS = """
    SELECT run, count(start) = count(*) FROM pieces GROUP BY run HAVING min(line) IS NOT NULL
    ORDER BY min(first), min(line), max(rowid)"""
_PIECES = """
    SELECT rowid, start, end, content FROM pieces INDEXED BY pieces_by_run WHERE run = ?
    ORDER BY iif(?, start, 0), rowid"""


class RunPiece(NamedTuple):
    number: int  # in the file's order
    start: float  # in a timed run, none of its events is earlier,
    end: float  # and none later
    events: Sequence[Event]  # that are in no span
    span: TraceSpan | None


class ShelvedRun(NamedTuple):
    key: str
    is_timed: bool
    pieces: Iterator[RunPiece]  # by their starts if it is timed, and otherwise in the file's order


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
        edges = [span.start, span.end] if span else []
        times = [at.time for at in (*places, *edges) if at.time is not None]
        is_timed = times and len(times) == len(places) + len(edges)
        row = (
            ascii(key),
            min(times) if is_timed else None,
            max(times) if is_timed else None,
            min((at.time or 0 for at in places), default=None),
            min((at.line for at in places), default=None),
            pickle.dumps((events, span)),
        )
        self._sql.execute("INSERT INTO pieces VALUES (?, ?, ?, ?, ?, ?)", row)
        self._is_empty = False

    def runs(self) -> Iterator[ShelvedRun]:
        """Those with any event. It is called once, when all have been put."""
        if not self._is_empty:
            self._sql.execute("CREATE INDEX pieces_by_run ON pieces (run)")
            for key, is_timed in self._sql.execute(_RUNS):
                yield ShelvedRun(key, is_timed, self._pieces(key, is_timed))

    def _pieces(self, key: str, is_timed: bool) -> Iterator[RunPiece]:
        for number, start, end, content in self._sql.execute(_PIECES, (key, is_timed)):
            yield RunPiece(number, start, end, *pickle.loads(content))
