"""The session's study of its period, worked out when a screen first wants it."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from inspector.errors import InspectorError
from ui.holds.desk import desk_of
from ui.shell.jobs import CANCELLED, Job
from ui.shell.session import Session

if TYPE_CHECKING:
    from inspector.signoff.period.study import PeriodStudy


class Periods(QObject):
    outdated = Signal()  # a screen that is showing answers with `want`
    changed = Signal()  # `study` or `failure` is new

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.study: PeriodStudy | None = None
        self.failure = ""
        self._stale = True
        self._job: Job | None = None
        session.opened.connect(self._forget)
        session.engagement_changed.connect(self._record_files)
        for signal in (session.summaries_changed, session.ledger_changed, session.engagement_changed):
            signal.connect(self._outdate)

    def want(self) -> None:
        workspace, desk, earlier = self._session.workspace, desk_of(self._session), self.study
        if (
            not self._stale
            or self._job
            or workspace is None
            or self._session.loading
            or self._session.failure
        ):
            return
        if (history := desk.history) is None and not desk.fault:
            return  # `ledger_changed` follows

        def work(_: Job) -> PeriodStudy:
            from inspector.signoff.ledger.history import History
            from inspector.signoff.period.study import PeriodStudy

            return PeriodStudy(workspace, history or History(), earlier).prepared()

        self._stale = False
        self._job = self._session.jobs.start(
            work, self._take, self._fail, doing="" if earlier else "Reconciling", stopped=self._stopped
        )

    def _stopped(self) -> None:
        self._stale = False
        self._fail(CANCELLED)

    def _record_files(self) -> None:
        """A new engagement needs its files' hashes, whether or not a screen asks."""
        if self._session.engagement and not self._session.engagement.hashes:
            self._stale = True
            self._session.jobs.when_idle(self.want)

    def _forget(self) -> None:
        if self._job:
            self._job.cancel()
        self.study, self.failure, self._job = None, "", None
        self.changed.emit()

    def _outdate(self) -> None:
        self._stale = True
        self.outdated.emit()

    def _take(self, study: PeriodStudy | None, failure: str = "") -> None:
        self.study, self.failure, self._job = study, failure, None
        if study:
            self._session.seen.update(row.evidence for row in study.reconciliation.exceptions)
        if (
            study
            and study.engagement
            and self._session.keeps_engagement
            and study.inventory.hashes
            and not study.engagement.hashes
        ):
            with suppress(InspectorError):  # a folder that was handed over may be read-only
                self._session.engage(study.engagement.changed(hashes=study.inventory.hashes))
        self.changed.emit()
        if self._stale:
            self.outdated.emit()

    def _fail(self, reason: str) -> None:
        self._take(None, reason)


def periods_of(session: Session) -> Periods:
    return session.findChild(Periods) or Periods(session)
