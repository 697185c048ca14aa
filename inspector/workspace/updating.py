"""Bringing the index up to date with the files: read, thread, audit, and then the second pass."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import count, islice

from inspector.audit.chain import audit_chain
from inspector.audit.history.telling import ROUNDS
from inspector.audit.model import Chain
from inspector.audit.setting import Setting
from inspector.logs.containers.sources import Source
from inspector.logs.entry import Unread
from inspector.logs.facts import ToolAct
from inspector.protocol.finding import Finding
from inspector.workspace.index.auditors import Auditors, Batch
from inspector.workspace.index.database import Database
from inspector.workspace.index.files import LogFile, read_file, store_files
from inspector.workspace.index.jobs import JobMaker, Plan
from inspector.workspace.index.planning import Planner
from inspector.workspace.index.second_pass import retold
from inspector.workspace.index.skew import set_clocks
from inspector.workspace.index.spans import IndexedNeighbours, keep_spans
from inspector.workspace.options import Options

WORTH_WORKERS = 1 << 20  # bytes of log
_MANY_CHAINS = 2000
_BATCH = 200  # chains
_READ, _THREADED = 0.15, 0.35  # how much of the work is done by the end of each


class Updater:
    """`step` is told often what share of the work is done, and may raise to stop it."""

    def __init__(
        self, database: Database, setting: Setting, options: Options, step: Callable[[float], object]
    ) -> None:
        self.files: dict[str, LogFile] = {}
        self.jobs = JobMaker((), setting)
        self.failures: list[Unread] = []
        self.audited = 0
        self.is_planned = False  # from then on, no chain in the tables is out of date
        self._database, self._setting, self._options, self._step = database, setting, options, step
        self._auditors = Auditors(setting, options.jobs)

    def update(
        self, sources: Sequence[Source], known: dict[str, LogFile], stale: set[str], growing: bool
    ) -> None:
        """Of the `known` files, only the `stale` ones are read."""
        with closing(self._auditors):
            if not growing and sum(s.size for s in sources if s.name in stale) > WORTH_WORKERS:
                self._auditors.hire()  # now, while this process is small
            self._database.sweep()
            self._read(sources, known, stale, growing)
            self._plan()
            self._audit_threads()
            for _ in range(ROUNDS):
                if not (plans := retold(self._database.writer, self._options.one_run, self._chain_of)):
                    break
                self._audit(plans.values(), len(plans), replacing=iter(plans))

    def _read(
        self, sources: Sequence[Source], known: dict[str, LogFile], stale: set[str], growing: bool
    ) -> None:
        """A file is read once more if others have changed the rest of a run that it holds a part of."""
        sql, total, done = self._database.writer, sum(source.size for source in sources) or 1, 0
        fresh = count(max((file.number for file in known.values()), default=0) + 1)
        numbers = {s.name: known[s.name].number if s.name in known else next(fresh) for s in sources}
        ranks = {number: rank for rank, number in enumerate(numbers.values())}

        def step(file: LogFile) -> None:
            self._step(_READ * min(1, (done + file.characters) / total))

        def neighbours(source: Source) -> IndexedNeighbours:
            return IndexedNeighbours(sql, numbers[source.name], ranks)

        def read(source: Source) -> LogFile:
            return read_file(
                self._database, source, neighbours(source), growing and source.name in stale, step
            )

        keep_spans(sql, ranks)
        for source in sources:
            file = known.get(source.name)
            self.files[source.name] = read(source) if file is None or source.name in stale else file
            done += source.size
        for source in sources:
            if self.files[source.name].loan != neighbours(source).loan():
                self.files[source.name] = read(source)
        set_clocks(sql, list(self.files.values()))
        store_files(self._database, list(self.files.values()))
        self.jobs = JobMaker(self.files.values(), self._setting)

    def _plan(self) -> None:
        files = list(self.files.values())
        total = sum(file.entries for file in files)
        planner = Planner(
            self._database, files, lambda done: self._step(_READ + (_THREADED - _READ) * done / total)
        )
        planner.plan(self._setting)
        self.is_planned = True

    def _audit_threads(self) -> None:
        sql = self._database.writer
        query = f"SELECT {', '.join(Plan._fields[:-1])} FROM threads WHERE position > ? ORDER BY position LIMIT 1000"

        def plans() -> Iterator[Plan]:
            position = -1
            while page := [Plan(*row) for row in sql.execute(query, [position])]:
                yield from page
                position = page[-1].position

        self._audit(plans(), sql.execute("SELECT count(*) FROM threads").fetchone()[0])

    def _audit(self, plans: Iterable[Plan], total: int, replacing: Iterator[int] | None = None) -> None:
        """`replacing` gives the key of the chain that each one takes the place of."""
        database, done = self._database, 0
        if total > _MANY_CHAINS:
            self._auditors.hire()
        for rows, failures, chains in self._auditors.audit(self._batches(iter(plans))):
            if replacing:
                database.retire(
                    "chain IN (SELECT value FROM json_each(?))", [str(list(islice(replacing, chains)))]
                )
            rows.tables["chains"] = [(database.generation + 1, *row) for row in rows.tables["chains"]]
            for table, own in rows.tables.items():
                database.insert(table, own)
            self.failures += failures
            done += chains
            self.audited += 0 if replacing else chains
            self._step(0.99 if replacing else _THREADED + (0.99 - _THREADED) * done / total)

    def _batches(self, plans: Iterator[Plan]) -> Iterator[Batch]:
        sql = self._database.writer
        key = (sql.execute("SELECT max(key) FROM chains").fetchone()[0] or 0) + 1
        while batch := list(islice(plans, _BATCH)):
            yield Batch(key, self.jobs.jobs(sql, batch))
            key += len(batch)

    def _chain_of(self, plan: Plan) -> Chain:
        return audit_chain(self.jobs.jobs(self._database.writer, [plan])[0].bundle(), self._setting)


def unclaimed_acts(database: Database, files: Iterable[LogFile]) -> list[ToolAct]:
    """Acts in a tool's own log that no chain accounts for."""
    acts = {(act.source, act.number): act for file in files for act in file.common_facts.tool_acts or ()}
    for (claims,) in (
        database.writer.execute("SELECT tool_acts FROM plans WHERE tool_acts != ''") if acts else ()
    ):
        for source, number in json.loads(claims):
            acts.pop((source, number), None)
    return list(acts.values())


def unclaimed_finding(act: ToolAct) -> Finding:
    reason = f"Act {act.number + 1} ran, and no chain accounts for it: {json.dumps(act.executed)[:200]}"
    return Finding(
        "unauthorised-act", "error", "control", reason, source=act.source, places=((act.source, None),)
    )
