"""The page of Profiles that tries a profile on a model."""

import threading

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QProgressBar

from inspector.errors import InspectorError
from inspector.workbench.trials.endpoint import Endpoint, check_address
from inspector.workbench.trials.folder import TrialFolder
from inspector.workbench.trials.plan import TrialPlan
from inspector.workbench.trials.results import TrialResult, audit_trial
from inspector.workbench.trials.running import TrialProgress, TrialRun
from ui.profiles.page import Page
from ui.shell.jobs import Job
from ui.shell.session import Session
from ui.trials.form import TrialForm
from ui.trials.result import TrialCard
from ui.widgets.controls import button
from ui.widgets.layout import Pane, column, row, scrolling
from ui.widgets.text import ElidedLabel, Label, restyle

_PURPOSE = (
    "A model relays made-up work under this profile, and the audit judges each chain. "
    "The profile and the made-up work are sent to the endpoint; your logs and books are not."
)


class ModelTrialPage(Page):
    """A trial goes on while other pages and profiles are looked at."""

    word_chosen = Signal(str)  # a slot's key

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._stopping: threading.Event | None = None  # while a trial runs
        self._shown: TrialFolder | None = None
        self.form, self.card = TrialForm(session.settings), TrialCard(beside_profile=True)
        self.forecast, self.status, self.where = Label(), Label(role="muted"), ElidedLabel(role="muted")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName("Chains finished")
        self.start_button, self.cancel_button = (
            button("Start", self._run, "primary"),
            button("Cancel", self._cancel),
        )
        self.open_button = button("Open in Overview", self._open)
        actions = row(self.forecast, self.open_button, self.cancel_button, self.start_button)
        actions.setStretch(0, 1)
        parts = (
            Label(_PURPOSE, "muted"),
            self.form,
            actions,
            self.bar,
            self.status,
            self.card,
            self.where,
            None,
        )
        self.set_body(column(scrolling(Pane(*parts, spacing=10))))
        self.form.changed.connect(self._reconsider)
        self.card.chosen.connect(self._list_chains)
        self.card.word_chosen.connect(self.word_chosen)
        self._set_running(None)

    def work_out(self) -> None:
        """Say what Start would do, and show what its folder holds already."""
        if self._stopping:
            return
        self.stop()
        self._show_result(None)
        try:
            plan, folder = self._choices()
            left = folder.left(plan)
        except InspectorError as error:
            self.forecast.setText(str(error))
            self.start_button.setEnabled(False)
            return
        self.forecast.setText(plan.forecast(left))
        self.start_button.setText("Go on" if folder.exists and left else "Start")
        self.start_button.setEnabled(bool(left))
        if folder.exists:
            self._job = self.session.jobs.start(
                lambda _: audit_trial(folder), self._show_result, self._complain
            )

    def _choices(self) -> tuple[TrialPlan, TrialFolder]:
        if self.profile is None:
            raise InspectorError("This profile does not load.")
        check_address(self.form.endpoint.text())
        plan = self.form.plan(self.profile)
        return plan, self.form.trial_folder(plan)

    def _reconsider(self) -> None:
        self._say("")
        self.work_out()

    def _run(self) -> None:
        (plan, folder), stopping = self._choices(), threading.Event()
        address = self.form.endpoint.text(), self.form.variable, self.form.timeout.value()

        def work(job: Job) -> TrialProgress:
            with Endpoint(*address) as endpoint:
                return TrialRun(
                    plan, endpoint, folder, job.report, lambda: job.cancelled() or stopping.is_set()
                ).run()

        self.stop()
        self.form.remember()
        self._show_result(None)
        self._set_running(stopping)
        self._say(f"Trying {plan.model} with the {plan.profile.name} profile…")
        self.session.jobs.start(work, self._finish, self._fail, self._advance)

    def _cancel(self) -> None:
        if self._stopping:
            self._stopping.set()

    def _set_running(self, stopping: threading.Event | None) -> None:
        self._stopping = stopping
        self.form.setEnabled(not stopping)
        self.start_button.setEnabled(not stopping)
        self.cancel_button.setEnabled(bool(stopping))
        self.bar.reset()
        self.bar.setVisible(bool(stopping))
        self.session.set_status("trial", "Trial running" if stopping else "")

    def _advance(self, progress: TrialProgress) -> None:
        self.bar.setRange(0, progress.chains)
        self.bar.setValue(progress.finished)
        self._say(str(progress), "warn" if progress.is_failing else None)

    def _finish(self, progress: TrialProgress) -> None:
        if progress.is_stopped:
            self._end(f"Cancelled. {progress} What was done is kept.", None)
        elif progress.finished < progress.chains:
            self._end(f"{progress.shortfall} Choose Go on to try them again.", "warn")
        else:
            self._end(f"Finished. {progress}", None)

    def _fail(self, reason: str) -> None:
        self._end(reason, "bad")

    def _end(self, words: str, tone: str | None) -> None:
        self._set_running(None)
        self.work_out()
        self._say(words, tone)
        if not self.isVisible():
            self.session.announce(f"The trial has ended. {words}", tone or "info")

    def _complain(self, reason: str) -> None:
        self._say(reason, "bad")

    def _say(self, words: str, tone: str | None = None) -> None:
        self.status.setText(words)
        self.status.setVisible(bool(words))
        restyle(self.status, tone=tone, role=None if tone else "muted")

    def _show_result(self, result: TrialResult | None) -> None:
        has_chains = result is not None and any(arm.chains for arm in result.arms)
        self.where.setText(f"Kept in {result.folder.path}" if result else "")
        self._shown = result.folder if result and has_chains else None
        self.open_button.setEnabled(has_chains)
        self.card.setVisible(has_chains)
        if result:
            self.card.show_result(result)

    def _open(self) -> None:
        if self._shown:
            self.session.open([self._shown.engagement])
            self.session.screen_requested.emit("overview")

    def _list_chains(self, query: str) -> None:
        if self._shown:
            self.session.open([self._shown.engagement])
            self.session.show_matching(query)
