"""Every file's spans, kept so that each file can tell its part of a run with the rest in view."""

import sqlite3
import zlib
from collections.abc import Container, Iterable, Iterator, Mapping

from inspector.limits import SCATTERED_SPANS
from inspector.logs.neighbours import Neighbours, StoredSpan

# Each file goes through the whole of a run that it has a part of, which is why there is a limit.
_WORK = "SELECT iif(count(*) > 1, count(*) * sum(spans), 0) FROM run_parts WHERE run = {}"
_SHARED = f"""
    SELECT run, ({_WORK.format("own.run")}) AS work FROM run_parts own WHERE file = ?1 AND work > 0"""
_LENT = f"""
    FROM ({_SHARED}) shared CROSS JOIN run_parts other USING (run) CROSS JOIN spans s USING (file, run)
    WHERE work <= ?2 AND file != ?1
    AND NOT EXISTS (SELECT 1 FROM spans WHERE (file, run, id) = (?1, s.run, s.id))"""


class IndexedNeighbours(Neighbours):
    """Of the file with this number. `ranks` give the files' order, by their numbers."""

    def __init__(self, connection: sqlite3.Connection, file: int, ranks: Mapping[int, int]) -> None:
        super().__init__()
        self._sql, self.file, self._ranks = connection, file, ranks

    def swap(self, own: Iterable[StoredSpan]) -> Iterator[tuple[int, StoredSpan]]:
        sql, file = self._sql, self.file
        rows = ((file, zlib.crc32(span.content), *span) for span in own)
        sql.executemany("INSERT INTO spans VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        sql.execute(
            "INSERT INTO run_parts SELECT run, file, count(*) FROM spans WHERE file = ? GROUP BY run", [file]
        )
        query = f"SELECT file, s.run, id, start, end, first, content {_LENT} ORDER BY s.rowid"
        for lender, *span in sql.execute(query, [file, SCATTERED_SPANS]):
            yield self._ranks[lender] - self._ranks[file], StoredSpan(*span)

    def is_too_scattered(self, run: str) -> bool:
        return bool(self._sql.execute(_WORK.format("?"), [run]).fetchone()[0] > SCATTERED_SPANS)

    def loan(self) -> tuple[int, ...]:
        """It changes whenever the other files change what this one has to tell."""
        refused = f"SELECT count(*) FROM ({_SHARED}) WHERE work > ?2"
        query = f"SELECT count(*), sum(checksum), ({refused}) {_LENT}"
        return tuple(self._sql.execute(query, [self.file, SCATTERED_SPANS]).fetchone())

    def withdraw(self) -> None:
        """The file's own spans, before it is read again."""
        _drop(self._sql, self.file)


def keep_spans(connection: sqlite3.Connection, files: Container[int]) -> None:
    """Those of any other file go."""
    for (file,) in connection.execute("SELECT DISTINCT file FROM run_parts").fetchall():
        if file not in files:
            _drop(connection, file)


def _drop(connection: sqlite3.Connection, file: int) -> None:
    for table in ("spans", "run_parts"):
        connection.execute(f"DELETE FROM {table} WHERE file = ?", [file])
