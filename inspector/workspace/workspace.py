"""The open logs: loading them, giving out their chains, and following them as they grow."""

import json
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Self

from inspector.audit.chain import audit_chain
from inspector.audit.model import Chain
from inspector.audit.setting import Setting
from inspector.errors import InspectorError
from inspector.logs.containers.sources import DAMAGE, Source, Stamp, close_archives, discover, stamp
from inspector.logs.entry import Unread
from inspector.logs.facts import Fields, ToolAct
from inspector.protocol.finding import Finding
from inspector.protocol.profiles.catalog import Catalog
from inspector.protocol.profiles.profile import Profile
from inspector.workspace.index.cache import SMALLEST, Cache, content_hash
from inspector.workspace.index.database import Database, ReviewMarks, explained
from inspector.workspace.index.entries import encoded
from inspector.workspace.index.files import LogFile, stored_files
from inspector.workspace.index.jobs import PLAN, AuditJob, JobMaker, Plan
from inspector.workspace.listing import Condition, Listing
from inspector.workspace.options import Options
from inspector.workspace.preparing import prepare
from inspector.workspace.summary import Summary
from inspector.workspace.updating import Updater, unclaimed_acts, unclaimed_finding

if TYPE_CHECKING:
    from inspector.workspace.engagement import Engagement

_TELL_EVERY = 0.1  # seconds
_SHOW_EVERY = 0.5


@dataclass(frozen=True, slots=True)
class Progress:
    fraction: float
    chains: int
    messages: int


@dataclass(slots=True)
class Update:
    changed: bool = False
    notices: list[str] = field(default_factory=list)


class _Stopped(Exception):
    pass


class Workspace:
    """`load` and `refresh` block, and belong on a worker thread. Everything else may be used meanwhile."""

    def __init__(self, paths: Sequence[Path], options: Options | None = None) -> None:
        self.paths = [Path(path) for path in paths]
        self.options = options or Options()
        self.setting = Setting(Catalog())
        self.complete = False
        self.summaries = Listing()  # run by run, in the order of the chains' first messages
        self.findings: list[Finding] = []  # those that belong to no chain
        self.unclaimed: list[ToolAct] = []
        self.marks = ReviewMarks()
        self.engagement: Engagement | None = None  # that it was opened from
        self._book_stamps: list[Stamp | None] = []
        self._database = Database()
        self._pasted: list[Source] = []
        self._tried: Profile | None = None
        self._sources: list[Source] = []
        self._files: dict[str, LogFile] = {}
        self._jobs = JobMaker((), self.setting)
        self._book_faults: list[Unread] = []
        self._unopened: list[Unread] = []
        self._unaudited: list[Unread] = []
        self._next_look = 0.0
        self._changing = threading.Lock()

    @classmethod
    def from_text(cls, text: str, options: Options | None = None, name: str = "Pasted text") -> Self:
        workspace = cls([], options)
        data = f"{text}\n".encode("utf-8", "backslashreplace")
        workspace._pasted = [Source(name, data=data, size=len(data))]
        return workspace

    def under(self, profile: Profile) -> "Workspace":
        """The same logs and books, yet to be loaded, with this profile in the place of the one of its name."""
        other = Workspace(self.paths, replace(self.options, cache=False))
        other._pasted, other._tried = self._pasted, profile
        return other

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._changing:
            self._database.close()
        close_archives()

    def _listed(self) -> list[Unread]:
        in_files = {unread: None for file in list(self._files.values()) for unread in file.unread}
        return [*self._book_faults, *self._unopened, *in_files, *self._unaudited]

    @property
    def unread(self) -> list[Unread]:
        return [unread for unread in self._listed() if not unread.foreign]

    @property
    def skipped(self) -> list[Unread]:
        """Files met in a folder that are not logs."""
        return [unread for unread in self._listed() if unread.foreign]

    @property
    def messages(self) -> int:
        """A message that several logs hold counts for each."""
        return sum(file.entries for file in list(self._files.values()))

    @property
    def clock(self) -> float | None:
        """`as_of`, or the end of the latest log. Each run's deadlines are judged at its own end."""
        if self.options.as_of is not None:
            return self.options.as_of
        return max((f.pace.end for f in list(self._files.values()) if f.pace.end is not None), default=None)

    def _discover(self) -> list[Source]:
        found = list(discover(self.paths))
        self._unopened = [entry for entry in found if isinstance(entry, Unread)]
        books = {path.resolve() for path in self.options.files()}
        sources = (entry for entry in found if isinstance(entry, Source))
        return [*self._pasted, *(s for s in sources if not (books and s.path and s.path.resolve() in books))]

    def load(
        self, progress: Callable[[Progress], None] | None = None, cancelled: Callable[[], bool] | None = None
    ) -> None:
        """Raises InspectorError for a profile or book that cannot be used. A bad log is listed in `unread`."""
        self._book_stamps = self._stamps_of_books()
        self.setting, self._book_faults = prepare(self.options, self._tried)
        sources = self._discover()
        cache = None
        if self.options.cache and sum(source.size for source in sources if source.path) >= SMALLEST:
            with suppress(InspectorError, *DAMAGE):
                cache = Cache(self.paths, self.setting, self.options)
        with self._changing, explained(), suppress(_Stopped):
            self._load(sources, cache, progress or bool, cancelled or bool)

    def _load(
        self,
        sources: list[Source],
        cache: Cache | None,
        progress: Callable[[Progress], object],
        cancelled: Callable[[], object],
    ) -> None:
        told = shown = 0.0

        def step(fraction: float) -> None:
            nonlocal told, shown
            database.writer.commit()
            is_stopped, now = cancelled(), time.monotonic()
            if updater.is_planned and (is_stopped or now - shown > _SHOW_EVERY):
                shown = now
                self._show(updater)
            if is_stopped:
                raise _Stopped
            if now - told > _TELL_EVERY:
                told = now
                progress(Progress(fraction, updater.audited, sum(f.entries for f in updater.files.values())))

        database = self._database = Database(self.marks)
        if cache:
            cache.restore(database.path)
            database.resume()
        known, updater = stored_files(database), Updater(database, self.setting, self.options, step)
        stale = {
            s.name for s in sources if not ((f := known.get(s.name)) and f.settled and not f.has_changed(s))
        }
        self._sources = sources
        updater.update(sources, known, stale, growing=False)
        self._finish(updater)
        if cache and stale and not updater.failures and database.settle():
            cache.keep(database.path)
        self.complete = True
        progress(Progress(1.0, len(self.summaries), self.messages))

    def _show(self, updater: Updater) -> None:
        self._files, self._jobs, self._unaudited = updater.files, updater.jobs, updater.failures
        self.summaries = Listing(self._database.publish())

    def _finish(self, updater: Updater) -> None:
        self.unclaimed = unclaimed_acts(self._database, updater.files.values())
        self.findings = list(map(unclaimed_finding, self.unclaimed))
        updater.failures += [Unread(f.source or "", f.line, f.message, whole=True) for f in self.findings]
        self._show(updater)

    def refresh(self, cancelled: Callable[[], object] = bool) -> Update:
        """Take in what has been added, replaced or removed since the last look. If it is cancelled, nothing changes."""
        started = time.monotonic()
        if not self.complete or started < self._next_look:
            return Update()
        with self._changing, explained():
            unopened, known, sources = self._unopened, self._files, self._discover()
            stale = [s for s in sources if s.name not in known or known[s.name].has_changed(s)]
            looked = time.monotonic() - started
            self._next_look = started + 4 * looked if looked > 0.1 else 0  # a huge tree is walked less often
            gone = sorted(known.keys() - {source.name for source in sources})
            if not (stale or gone):
                return Update(unopened != self._unopened)
            notices = [f"{name} was moved or removed, so its messages are no longer shown." for name in gone]
            for source in stale:
                if source.name in known and (event := known[source.name].break_in(source)):
                    notices.append(
                        f"{source.name} {event}. The chains shown are those that the logs hold now."
                    )
            with suppress(_Stopped):
                self._follow(sources, {source.name for source in stale}, cancelled)
                return Update(True, notices)
        return Update()

    def _follow(self, sources: list[Source], stale: set[str], cancelled: Callable[[], object]) -> None:
        def step(_: float) -> None:
            if cancelled():
                raise _Stopped

        with self._database.writer:  # readers see all of the change, or none
            updater = Updater(self._database, self.setting, self.options, step)
            updater.update(sources, self._files, stale, growing=True)
            self._sources = sources
            self._finish(updater)

    def chain(self, summary: Summary) -> Chain:
        """As it stands now."""
        return next(self.chains([summary]))

    def chains(self, summaries: Iterable[Summary] | None = None) -> Iterator[Chain]:
        rest = iter(self.summaries if summaries is None else summaries)
        while page := list(islice(rest, 200)):
            yield from (audit_chain(job.bundle(), self.setting) for job in self._jobs_for(page))

    def _jobs_for(self, summaries: list[Summary]) -> list[AuditJob]:
        by_key = Condition.among("chain", (summary.key for summary in summaries))
        by_id = Condition.among(
            "id", (summary.id for summary in summaries)
        )  # slower, but finds a later audit
        with self._database.reading() as connection:
            for sql, parameters in (by_key, by_id):
                rows = connection.execute(f"SELECT {PLAN} FROM plans WHERE {sql}", parameters)
                plans = {row[0]: Plan(*row) for row in rows}
                with suppress(KeyError):
                    return self._jobs.jobs(connection, [plans[summary.id] for summary in summaries])
        lost = next((summary for summary in summaries if summary.id not in plans), summaries[0])
        raise InspectorError(f"{lost.source} has changed, and no longer holds this chain.")

    def holding(self, texts: Iterable[str]) -> dict[str, list[Summary]]:
        """The chains that hold each of these messages, for those that any does."""
        wanted = {encoded(text).hex().upper(): text for text in texts}
        query = """SELECT DISTINCT hex(e.text), p.id FROM plans p, json_each(p.entries) m JOIN entries e ON e.key = m.value
                   WHERE length(e.text) IN (SELECT length(value) / 2 FROM json_each(?1))
                   AND hex(e.text) IN (SELECT value FROM json_each(?1)) ORDER BY p.position"""
        found: dict[str, list[Summary]] = defaultdict(list)
        if wanted and self.summaries:
            with self._database.reading() as connection:
                pairs = connection.execute(query, [json.dumps(list(wanted))]).fetchall()
            by_id = {
                s.id: s for s in self.summaries.where(Condition.among("c.id", (id_ for _, id_ in pairs)))
            }
            for text, id_ in pairs:
                found[wanted[text]] += [by_id[id_]] if id_ in by_id else []
        return dict(found)

    def engage(self, engagement: "Engagement") -> None:
        self.engagement = engagement
        self.marks.seen = None if engagement.seen is None else set(engagement.seen.split())

    def _books(self) -> list[Source]:
        """With the statements, and the profile if it is a file."""
        profile = Path(self.options.profile or "")
        return [Source(str(path), path) for path in (*self.options.files(), *[profile] * profile.is_file())]

    def _stamps_of_books(self) -> list[Stamp | None]:
        return list(map(stamp, self._books()))

    def is_stale(self) -> bool:
        """Whether any file has changed, come or gone since it was read."""
        known, sources = self._files, self._discover()
        logs = len(sources) != len(known) or any(
            s.name not in known or known[s.name].has_changed(s) for s in sources
        )
        return logs or self._book_stamps != self._stamps_of_books()

    def log_files(self) -> list[LogFile]:
        return [file for file in list(self._files.values()) if file.is_log]

    def records_beside(self) -> dict[str, Sequence[Fields]]:
        """The approvals in files beside the logs, by file."""
        facts = (each for file in self._files.values() for each in file.facts.values())
        return {each.record_source: each.records for each in facts if each.record_source and each.records}

    def source_hashes(self) -> dict[str, str]:
        """SHA-256 of each log, file beside a log, and book, as it is now."""
        logs = [(s, file) for s in self._sources if (file := self._files.get(s.name)) and file.is_log]
        sources = [each for source, file in logs for each in (source, *file.sidecars(source))]
        sources += self._books()
        hashes = {}
        for source in {source.name: source for source in sources}.values():
            with suppress(InspectorError, *DAMAGE):
                hashes[source.name] = content_hash(source)
        return hashes
