"""Passing every entry through the stream, to learn which chains there are and which need a fresh audit."""

import json
import pickle
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby, islice

from inspector.audit.rebuild.stream.assembly import Thread
from inspector.audit.rebuild.stream.copies import with_copies
from inspector.audit.rebuild.stream.naming import base_id, distinct_ids
from inspector.audit.rebuild.stream.strands import Origin
from inspector.audit.rebuild.stream.stream import Stream
from inspector.audit.rebuild.stream.turns import in_turn
from inspector.audit.setting import Setting
from inspector.logs.entry import Entry
from inspector.workspace.index.database import Database, Row, storable
from inspector.workspace.index.entries import unpack
from inspector.workspace.index.files import LogFile
from inspector.workspace.index.outlook import Outlook
from inspector.workspace.index.runs import is_patient, runs_of

RUN_SHIFT = 40  # a chain's position is its run's number, then its place in the stream
_AT_ONCE = 2000
_LARGE = 32 << 20  # characters of logs. Fewer fit in memory, and are not worth going through twice
_SAME_PLAN = """
    (t.id, t.entries, t.copies, t.remarks, t.alone, t.facts) = (p.id, p.entries, p.copies, p.remarks, p.alone, p.facts)
    AND (t.clock IS p.clock OR NOT p.awaits_clock) AND NOT p.cites"""


class Planner:
    """Leaves in the table `threads` the chains that are to be audited. `step` is told how many entries went by."""

    def __init__(self, database: Database, files: Sequence[LogFile], step: Callable[[int], object]) -> None:
        self._database, self._sql, self._step = database, database.writer, step
        self._runs = runs_of(self._sql, files)
        self._origins = _origins(self._runs)
        self._facts = [
            zlib.crc32(pickle.dumps([(f.facts, f.shift) for f in run if f.facts or f.shift]))
            for run in self._runs
        ]
        self._is_large = sum(file.characters for file in files) > _LARGE
        self._chains: Counter[int] = Counter()  # by family

    def plan(self, setting: Setting) -> None:
        sql = self._sql
        sql.execute("DROP INDEX IF EXISTS threads_by_id")
        sql.execute("DELETE FROM threads")
        patient = frozenset(number for number, run in enumerate(self._runs) if is_patient(run))
        outlook = Outlook(sql, self._origins, setting, self._step)
        stream = Stream(setting, outlook.search, patient)
        threads = stream.threads(outlook.sightings(), outlook.spent if self._is_large else None)
        while batch := list(islice(threads, _AT_ONCE)):
            self._database.insert("threads", [self._row(thread) for thread in batch])
        sql.create_function("clock_of", 2, stream.clocks.of)
        sql.create_function("is_alone", 1, lambda family: self._chains[family] == 1)
        sql.execute("UPDATE threads SET clock = clock_of(conversation, family), alone = is_alone(family)")
        sql.execute("CREATE INDEX threads_by_id ON threads (id)")
        self._tell_namesakes_apart()
        self._keep_what_stands()

    def _entries(self, keys: Iterable[int]) -> dict[int, Entry]:
        query = (
            "SELECT key, file, line, text, details FROM entries WHERE key IN (SELECT value FROM json_each(?))"
        )
        rows = self._sql.execute(query, [json.dumps(list(keys))])
        return {key: unpack(self._origins[file].name, *packed)[0] for key, file, *packed in rows}

    def _row(self, thread: Thread) -> Row:
        keys, first, origin = thread.keys, thread.opening.entry, thread.opening.origin
        if thread.in_doubt:
            entries = with_copies(keys, thread.copies, self._entries([*keys, *(c for c, _ in thread.copies)]))
            turns = in_turn(entries)
            keys, first = [keys[at] for at in turns], entries[turns[0]]
        self._chains[origin.family] += not thread.is_noted
        return (
            origin.run << RUN_SHIFT | thread.position,
            base_id(first._replace(chain=thread.name)),
            str(keys),
            json.dumps(thread.copies) if thread.copies else "[]",
            json.dumps(thread.remarks) if thread.remarks else "[]",
            keys[0],
            thread.conversation,
            origin.family,
            thread.name is not None,
            self._facts[origin.run],
            False,
            0,
        )

    def _tell_namesakes_apart(self) -> None:
        def is_taken(id_: str) -> bool:
            return (
                self._sql.execute("SELECT 1 FROM threads WHERE id = ?", [storable(id_)]).fetchone()
                is not None
            )

        namesakes = self._sql.execute(
            """SELECT t.id, t.position, t.first, t.named, e.file FROM threads t JOIN entries e ON e.key = t.first
               WHERE t.id IN (SELECT id FROM threads GROUP BY id HAVING count(*) > 1) ORDER BY t.id, t.position"""
        ).fetchall()
        for id_, group in groupby(namesakes, key=lambda row: row[0]):
            _, positions, firsts, named, files = zip(*group, strict=True)
            first = self._entries(firsts[:1])[firsts[0]]._replace(chain=id_ if named[0] else None)
            ids = distinct_ids(first, [self._origins[file].name for file in files], is_taken)
            self._sql.executemany(
                "UPDATE threads SET id = ? WHERE position = ?", zip(ids, positions, strict=True)
            )

    def _keep_what_stands(self) -> None:
        self._database.retire(f"NOT EXISTS (SELECT 1 FROM threads t WHERE {_SAME_PLAN})")
        moved = self._sql.execute(
            """SELECT t.position, t.clock, p.chain FROM plans p JOIN threads t ON t.id = p.id
               WHERE t.position != p.position OR t.clock IS NOT p.clock"""
        ).fetchall()
        self._sql.executemany("UPDATE plans SET position = ?, clock = ? WHERE chain = ?", moved)
        self._sql.executemany(
            "UPDATE chains SET position = ? WHERE key = ?", [(at, key) for at, _, key in moved]
        )
        self._sql.execute("DELETE FROM threads WHERE id IN (SELECT id FROM plans)")


def _origins(runs: Sequence[Sequence[LogFile]]) -> dict[int, Origin]:
    """By the files' numbers."""
    families: dict[tuple[int, str], int] = {}
    return {
        file.number: Origin(
            file.name,
            families.setdefault((run, file.family), len(families)),
            run,
            file.is_trial,
            min(file.owners) if len(file.owners) == 1 else None,
        )
        for run, files in enumerate(runs)
        for file in files
    }
