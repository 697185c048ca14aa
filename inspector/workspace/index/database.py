"""One workspace's database. One thread writes, and any may read meanwhile."""

import shutil
import sqlite3
import tempfile
import weakref
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from inspector.errors import InspectorError
from inspector.values.comparison import likeness, ordering
from inspector.workspace.index.schema import ALIVE, OF_LISTED_CHAINS, OF_LIVING_CHAINS, SCHEMA

SEEN_LENGTH = 8  # of a hash, which keeps an engagement small
Row = Sequence[Any]
_likeness, _ordering = lru_cache(maxsize=256)(likeness), lru_cache(maxsize=256)(ordering)


def storable(text: str) -> str:
    """SQLite takes no lone surrogate, which JSON and file names can hold."""
    return text.encode("utf-8", "backslashreplace").decode()


def storable_row(row: Row) -> Row:
    return [storable(value) if isinstance(value, str) else value for value in row]


def _is_like(held: str | None, typed: str, literal: bool) -> bool:
    return held is not None and _likeness(typed, literal)(held)


def _is_ordered(held: str | None, sign: str, typed: str) -> bool:
    return held is not None and (test := _ordering(sign, typed)) is not None and test(held)


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        advice = f"It is kept in {tempfile.gettempdir()}: free some space there, and open the logs again."
        raise InspectorError(f"The index cannot be used ({error}). {advice}") from error


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The chains as they stood at one moment. They are kept for as long as it is."""

    database: "Database"
    generation: int


class ReviewMarks:
    """What the ledger and the engagement know of chains, by their evidence. Filters ask it."""

    reviewed: Container[str] = ()
    seen: Container[str] | None = None  # at the last visit, if there was one

    def is_reviewed(self, evidence: str) -> bool:
        return evidence in self.reviewed

    def is_new(self, evidence: str) -> bool:
        return self.seen is not None and evidence[:SEEN_LENGTH] not in self.seen


class Database:
    """Lives in a private temporary folder, which goes when the last list of its chains does."""

    def __init__(self, marks: ReviewMarks | None = None) -> None:
        self._marks = marks or ReviewMarks()
        self.generation = 0  # the latest that readers may see
        self._idle: list[sqlite3.Connection] = []
        self._writers: list[sqlite3.Connection] = []
        self._snapshots: weakref.WeakSet[Snapshot] = weakref.WeakSet()

    @cached_property
    def path(self) -> Path:
        folder = Path(tempfile.mkdtemp(prefix="handover-"))
        weakref.finalize(self, _remove, folder, self._idle, self._writers)
        return folder / "index.sqlite"

    @property
    def writer(self) -> sqlite3.Connection:
        if not self._writers:
            connection = self._connect()
            self._writers.append(connection)
            connection.executescript(f"PRAGMA journal_mode = WAL; BEGIN; {SCHEMA} COMMIT;")
            connection.isolation_level = "DEFERRED"
        return self._writers[0]

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
        # The cache is counted in pages when it is set, so their size comes first. The system's cache does the rest.
        connection.executescript(
            "PRAGMA page_size = 16384; PRAGMA cache_size = -4000; PRAGMA synchronous = OFF;"
        )
        connection.create_function("is_like", 3, _is_like, deterministic=True)
        connection.create_function("is_ordered", 3, _is_ordered, deterministic=True)
        connection.create_function("is_reviewed", 1, self._marks.is_reviewed)
        connection.create_function("is_new", 1, self._marks.is_new)
        connection.create_function("casefold", 1, str.casefold, deterministic=True)
        return connection

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A connection that sees one state of the tables throughout."""
        with explained():
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = self._connect()
            connection.execute("BEGIN")
            try:
                yield connection
            finally:
                connection.rollback()
                self._idle.append(connection)

    def insert(self, table: str, rows: Sequence[Row]) -> None:
        if rows:
            statement = f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(rows[0]))})"
            try:
                self.writer.executemany(statement, rows)
            except UnicodeEncodeError:
                self.writer.executemany(statement, map(storable_row, rows))

    def retire(self, condition: str, parameters: Row = ()) -> None:
        """End the lives of the chains whose plans meet a condition."""
        found = self.writer.execute(f"SELECT chain FROM plans p WHERE {condition}", parameters).fetchall()
        self.writer.executemany(f"UPDATE chains SET died = {self.generation + 1} WHERE key = ?", found)
        for table in OF_LIVING_CHAINS:
            self.writer.executemany(f"DELETE FROM {table} WHERE chain = ?", found)

    def sweep(self) -> None:
        """Delete the dead chains that no snapshot shows, but for the newest, whose key must not be used again."""
        oldest = min((snapshot.generation for snapshot in list(self._snapshots)), default=self.generation)
        query = "SELECT key FROM chains WHERE died <= ? AND key < (SELECT max(key) FROM chains)"
        dead = self.writer.execute(query, [oldest]).fetchall()
        self.writer.executemany("DELETE FROM chains WHERE key = ?", dead)
        for table in OF_LISTED_CHAINS:
            self.writer.executemany(f"DELETE FROM {table} WHERE chain = ?", dead)

    def resume(self) -> None:
        """Go on from the generation at which a stored index was left."""
        query = f"SELECT max(max(born, iif(died = {ALIVE}, 0, died))) FROM chains"
        self.generation = self.writer.execute(query).fetchone()[0] or 0

    def publish(self) -> Snapshot:
        self.writer.commit()
        self.generation += 1
        self._snapshots.add(snapshot := Snapshot(self, self.generation))
        return snapshot

    def settle(self) -> bool:
        """Whether the file at `path` now holds everything, and may be copied."""
        self.writer.commit()
        return not self.writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def close(self) -> None:
        _disconnect(self._idle)
        _disconnect(self._writers)


def _disconnect(connections: list[sqlite3.Connection]) -> None:
    while connections:
        connections.pop().close()


def _remove(folder: Path, *pools: list[sqlite3.Connection]) -> None:
    for connections in pools:
        _disconnect(connections)
    shutil.rmtree(folder, ignore_errors=True)
