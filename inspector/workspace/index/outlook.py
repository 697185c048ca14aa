"""The entries in the stream's order, and what it asks of those still to come."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping

from inspector.audit.rebuild.stream.cues import Cue, cues_of
from inspector.audit.rebuild.stream.envelope import envelope, message_id
from inspector.audit.rebuild.stream.strands import UNTIMED, Order, Origin, Sighting
from inspector.audit.setting import Setting
from inspector.workspace.index.database import Row, storable
from inspector.workspace.index.entries import decoded, unpack

_AT_ONCE = 2000
_MOMENT = f"iif(e.moment = {UNTIMED}, f.start, e.moment) + f.shift"
_SIGHTINGS = f"""
    SELECT {_MOMENT}, f.rank, e.key * f.direction, e.key, e.file, e.stretch, e.line, e.text, e.details
    FROM entries e JOIN files f ON f.number = e.file"""


class Outlook:
    """`origins` are by the files' numbers. `step` is told often how many entries went by, and may raise."""

    def __init__(
        self,
        connection: sqlite3.Connection,
        origins: Mapping[int, Origin],
        setting: Setting,
        step: Callable[[int], object],
    ) -> None:
        self._sql, self._origins, self._setting, self._step = connection, origins, setting, step
        self._has_ids = False
        for table in ("ids", "uses", "last_uses"):
            connection.execute(f"DELETE FROM {table}")

    def sightings(self) -> Iterator[Sighting]:
        count = 0
        for batch in self._batches():
            yield from batch
            self._step(count := count + len(batch))

    def search(self, id_: str, start: float, end: float) -> list[Sighting]:
        """Most logs never need it, so the ids are gathered at the first call."""
        if not self._has_ids:
            self._has_ids = True
            self._sql.create_function("message_id", 1, lambda text: storable(message_id(decoded(text)) or ""))
            self._sql.execute(
                f"""INSERT INTO ids SELECT message_id(e.text), {_MOMENT}, e.key
                    FROM entries e JOIN files f ON f.number = e.file ORDER BY 1, 2, 3"""
            )
        query = f"{_SIGHTINGS} JOIN ids i ON i.key = e.key WHERE i.id = ? AND i.moment BETWEEN ? AND ? ORDER BY 1, 2, 3"
        return self._seen(self._sql.execute(query, [storable(id_), start, end]))

    def spent(self, since: int, gone_by: int) -> list[Cue]:
        """The cues are gathered at the first call."""
        if not since:
            self._gather_cues(gone_by)
        query = "SELECT cue FROM last_uses WHERE sighting > ? AND sighting <= ?"
        return [cue for (cue,) in self._sql.execute(query, [since, gone_by])]

    def _gather_cues(self, gone_by: int) -> None:
        sql, count = self._sql, 0
        for batch in self._batches():
            uses = {cue: n for n, seen in enumerate(batch, count + 1) for cue in cues_of(seen, self._setting)}
            sql.executemany("INSERT INTO uses VALUES (?, ?)", uses.items())
            count += len(batch)
            self._step(gone_by)
        sql.execute("INSERT INTO last_uses SELECT max(sighting), cue FROM uses GROUP BY cue ORDER BY 1, 2")
        sql.execute("DELETE FROM uses")

    def _batches(self) -> Iterator[list[Sighting]]:
        rows = self._sql.execute(f"{_SIGHTINGS} ORDER BY 1, 2, 3")
        while batch := rows.fetchmany(_AT_ONCE):
            yield self._seen(batch)

    def _seen(self, rows: Iterable[Row]) -> list[Sighting]:
        sightings = []
        for moment, rank, step, key, file, stretch, line, text, details in rows:
            origin = self._origins[file]
            entry, _ = unpack(origin.name, line, text, details)
            sightings.append(
                Sighting(Order(moment, rank, step, key), origin, stretch, entry, envelope(entry))
            )
        return sightings
