"""Bringing a log up to date with its file."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass

from inspector.audit.setting import Setting
from inspector.errors import InspectorError
from inspector.logs.sources import DAMAGE, Source
from inspector.workspace.auditors import Auditors, worker_count
from inspector.workspace.log_index import LogIndex
from inspector.workspace.store import DamagedIndex
from inspector.workspace.watch import Watch


@dataclass
class Follower:
    setting: Setting
    jobs: int | None
    watches: dict[str, Watch]  # each source as it stood when last read; kept up to date here
    pause: Callable[[], object]  # called often during long work

    def has_changed(self, source: Source, log: LogIndex | None) -> bool:
        if source.name not in self.watches or self.watches[source.name].differs():
            return True
        return bool(log and log.reader.trial and log.reader.trial.has_changed())

    def follow(
        self, source: Source, log: LogIndex | None, auditors: Auditors, notices: list[str]
    ) -> LogIndex:
        """The same log, grown; or a new one, if more has happened to the file than appending."""
        old, new = self.watches.get(source.name), Watch(source)
        self.watches[source.name] = new
        if old and log and (notice := old.break_before(new, log.reader.checksum)):
            notices.append(notice)
        elif old and log and old.sidecars == new.sidecars:
            with suppress(InspectorError, DamagedIndex, *DAMAGE):
                if log.restored:
                    log.resume(self.pause)
                if log.can_grow and log.grow(auditors, self.pause):
                    return log
        log = LogIndex(source, self.setting, patient=True)
        with closing(Auditors(self.setting, worker_count(self.jobs, source.size))) as afresh:
            log.read(afresh, self._go_on)
            afresh.wait()
        return log

    def get_ready(self, logs: dict[str, LogIndex]) -> None:
        """The log that was written last is the likeliest to grow."""
        written = {name: watch.stamp[2] for name in logs if (watch := self.watches[name]).stamp}
        if written and (newest := logs[max(written, key=written.__getitem__)]).restored:
            with suppress(DamagedIndex):  # it is then read again, if it changes
                newest.resume(self.pause)

    def _go_on(self) -> bool:
        self.pause()
        return True
