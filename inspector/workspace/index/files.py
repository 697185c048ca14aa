"""Reading a log into the index. A changed file is read whole, and the entries that it still has keep their keys."""

import os
import pickle
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import PurePath

from inspector.audit.rebuild.stream.clocks import Pace
from inspector.audit.rebuild.stream.strands import UNTIMED
from inspector.audit.rebuild.stream.viewpoints import GLANCE, Glance
from inspector.logs.containers.sidecars import beside_chain, beside_log
from inspector.logs.containers.sources import DAMAGE, Source, Stamp, stamp
from inspector.logs.entry import Entry, Reading, Unread
from inspector.logs.facts import NO_FACTS, LogFacts
from inspector.logs.reading import read_log
from inspector.workspace.index.database import Database
from inspector.workspace.index.entries import pack
from inspector.workspace.index.spans import IndexedNeighbours

_AT_ONCE = 2000  # entries
_SETTLING = 2e9  # nanoseconds within which a file may change again and keep its times
_Stamps = dict[str, Stamp | None]


@dataclass(slots=True)
class LogFile:
    """What the index knows of a file besides its entries."""

    number: int
    name: str
    family: str
    stamps: _Stamps  # its own and its sidecars', from before they were read
    checksum: int  # of its bytes then
    settled: bool  # no change can have escaped the stamps
    entries: int = 0
    characters: int = 0
    pace: Pace = field(default_factory=Pace)
    glance: Glance = field(default_factory=Glance)
    shift: float = 0  # what sets its clock by the other logs
    has_spans: bool = False
    loan: tuple[int, ...] = ()  # what other files' spans it was read with
    is_part: bool = False  # of a run that other files tell of too
    is_trial: bool = False
    trial_name: str | None = None
    facts: dict[str | None, LogFacts] = field(default_factory=dict)  # that no entry carries, by chain
    unread: list[Unread] = field(default_factory=list)

    @property
    def is_log(self) -> bool:
        return self.entries > 0 or self.is_part

    @property
    def common_facts(self) -> LogFacts:
        return self.facts.get(None, NO_FACTS)

    @property
    def direction(self) -> int:
        return 1 if self.is_trial else self.pace.direction(self.glance)

    @property
    def owners(self) -> frozenset[str]:
        return self.glance.owners(PurePath(self.name).name)

    def sidecars(self, source: Source) -> list[Source]:
        return _sidecars(source, self.trial_name)

    def has_changed(self, source: Source) -> bool:
        return self.stamps != _stamps([source, *self.sidecars(source)])

    def break_in(self, source: Source) -> str | None:
        """What has happened to it since, if that is more than appending."""
        before, now = self.stamps[self.name], stamp(source)
        if before is None or now is None or before == now:
            return None
        if now[1] != before[1]:
            return "was rotated: another file has taken its name"
        if now[0] < before[0]:
            return "was truncated"
        return "was rewritten" if _checksum(source, before) != self.checksum else None


def _sidecars(source: Source, trial_name: str | None) -> list[Source]:
    try:
        return [
            *beside_log(source).values(),
            *(beside_chain(source, trial_name) if trial_name else {}).values(),
        ]
    except DAMAGE:
        return []


def _stamps(sources: list[Source]) -> _Stamps:
    return {source.name: stamp(source) for source in sources}


def _checksum(source: Source, then: Stamp | None) -> int:
    """Of as many bytes of a plain file as it had at the stamp."""
    checksum, left = 0, then[0] if then else 0
    try:
        if source.path and not source.member:
            with source.path.open("rb") as stream:
                while data := stream.read(min(left, 1 << 20)):
                    checksum, left = zlib.crc32(data, checksum), left - len(data)
    except OSError:
        return -1
    return checksum


def _has_settled(stamps: _Stamps) -> bool:
    """Only POSIX keeps a time of change that no program can set back."""
    now = time.time_ns()
    return os.name == "posix" and all(each and now - max(each[2:]) > _SETTLING for each in stamps.values())


def stored_files(database: Database) -> dict[str, LogFile]:
    files: list[LogFile] = [
        pickle.loads(row[0]) for row in database.writer.execute("SELECT details FROM files")
    ]
    return {file.name: file for file in files}


def store_files(database: Database, files: list[LogFile]) -> None:
    """In their order of rank. The entries of any other file go."""
    rows = [
        (f.number, rank, f.pace.start, f.shift, f.direction, pickle.dumps(f)) for rank, f in enumerate(files)
    ]
    gone = {row[0] for row in database.writer.execute("SELECT number FROM files")} - {f.number for f in files}
    database.writer.executemany("DELETE FROM entries WHERE file = ?", [(number,) for number in gone])
    database.writer.execute("DELETE FROM files")
    database.insert("files", rows)


def read_file(
    database: Database,
    source: Source,
    neighbours: IndexedNeighbours,
    growing: bool,
    step: Callable[[LogFile], object],
) -> LogFile:
    """`step` is called every so many characters or entries."""
    stamps = _stamps([source, *_sidecars(source, None)])
    number, settled = neighbours.file, _has_settled(stamps) and not growing
    file = LogFile(
        number, source.name, source.family, stamps, _checksum(source, stamps[source.name]), settled
    )

    def count(characters: int) -> None:
        file.characters += characters
        step(file)

    neighbours.withdraw()
    rows = _rows(read_log(source, growing, count, neighbours), file)
    rest = chain(_first_change(database, number, rows), rows)
    while batch := list(islice(rest, _AT_ONCE)):
        statement = (
            "INSERT INTO entries (file, moment, stretch, line, text, details) VALUES (?, ?, ?, ?, ?, ?)"
        )
        database.writer.executemany(statement, batch)
        step(file)
    file.loan, file.is_part = neighbours.loan(), neighbours.share_a_story
    file.settled &= not any(unread.whole for unread in file.unread)  # the cause may have gone next time
    if file.trial_name:  # only the log could say which files to stamp, so they are known only now
        file.stamps, file.settled = _stamps(file.sidecars(source)) | stamps, False
    return file


def _first_change(
    database: Database, number: int, rows: Iterator[tuple[object, ...]]
) -> list[tuple[object, ...]]:
    """Pass over the rows that are stored already, delete what is stored after them, and give back the next."""
    query = "SELECT key, file, moment, stretch, line, text, details FROM entries WHERE file = ? ORDER BY key"
    stored = database.writer.execute(query, [number])
    for old in stored:
        if (new := next(rows, None)) != old[1:]:
            stored.close()
            database.writer.execute("DELETE FROM entries WHERE file = ? AND key >= ?", [number, old[0]])
            return [new] if new else []
    return []


def _rows(readings: Iterable[Reading], file: LogFile) -> Iterator[tuple[object, ...]]:
    pace, facts = file.pace, file.facts
    for reading in readings:
        if isinstance(reading, Entry):
            pace.step(reading.time)
            if file.entries < GLANCE:
                file.glance.take(reading)
            file.entries += 1
            file.has_spans |= reading.logged.trace is not None
            said = None if reading.chain is None else facts.pop(reading.chain, None)
            moment = UNTIMED if file.is_trial else pace.moment  # a trial's order is its own
            yield file.number, moment, pace.falls, *pack(reading, said)
        elif isinstance(reading, LogFacts):
            facts[reading.chain] = facts.get(reading.chain, NO_FACTS).then(reading)
            if reading.trial:
                file.is_trial, file.trial_name = True, reading.chain
        else:
            file.unread.append(reading)
