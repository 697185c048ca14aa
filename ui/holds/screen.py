"""The Holds screen."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QStackedWidget, QWidget

from inspector.protocol.finding import counted
from ui.holds.batch import BatchPane
from ui.holds.case import case_pane
from ui.holds.decision import DecisionPane
from ui.holds.desk import desk_of
from ui.holds.queue import TRAYS, Key, QueuePane, key_of
from ui.shell.absence import Absence
from ui.shell.actions import Action
from ui.shell.jobs import CANCELLED, Job
from ui.shell.screen import Screen
from ui.shell.session import Session
from ui.widgets.controls import button
from ui.widgets.layout import column, scrolling, splitter

if TYPE_CHECKING:
    from inspector.signoff.holds.hold import Hold
    from inspector.signoff.holds.queue import Queue
    from inspector.signoff.holds.tickets import Ticket
    from inspector.signoff.ledger.history import History
    from inspector.workspace.summary import Summary
    from inspector.workspace.workspace import Workspace

_CATCH_UP_MS = 15_000
_FAULTY = "verdict:faulty,needs-reading not is:waiting"
_DRAFTS = "holds.reasons"
_EMPTY_TRAYS = {
    "waiting": ("Nothing is waiting", "Every hold in these logs has a decision."),
    "second": (
        "Nothing needs a second signer",
        "A hold comes here when one of its two reviewers has signed.",
    ),
    "decided": ("Nothing has been decided yet", "Choose a hold under Waiting, and sign a decision on it."),
}


class QueueState(NamedTuple):
    queue: Queue
    tickets: list[Ticket]
    totals: list[str]


def _list_holds(workspace: Workspace, history: History | None, job: Job) -> QueueState:
    from inspector.signoff.holds.queue import Queue
    from inspector.signoff.holds.tickets import totals_sentences
    from inspector.signoff.ledger.history import History

    queue = Queue(workspace, history or History())
    tickets = queue.tickets(cancelled=job.cancelled)
    return QueueState(queue, tickets, totals_sentences(tickets))


class HoldsScreen(Screen):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(session, parent)
        self.desk = desk_of(session)
        self.hold: Hold | None = None
        self._ticket: Ticket | None = None
        self._queue: Queue | None = None
        self._wanted: Key | None = None
        self._job: Job | None = None
        self._stale = False
        stored: dict[str, object] = session.settings.get(_DRAFTS, {})
        self._reasons = {name: text for name, text in stored.items() if isinstance(text, str)}

        run = {action.id: action.run for action in self.commands()}
        self.list = QueuePane(run)
        self.batch = BatchPane(session)
        self.case = scrolling(QWidget())
        self.decision = DecisionPane(self.desk, run)
        self._form = scrolling(self.decision)
        self._form.setMinimumWidth(self.decision.minimumWidth() + 12)
        self.faulty = button("Show those chains", partial(session.show_matching, _FAULTY), "primary")
        self.empty = Absence(session, self.faulty)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.empty)
        self._pages.addWidget(splitter("case", (self.case, 598), (self._form, 360), stretch=0))
        self._pages.addWidget(self.batch)
        self.setLayout(column(splitter("queue", (self.list, 322), (self._pages, 958))))

        self.list.picked.connect(self._show)
        self.list.picked_many.connect(self._show_many)
        self.list.table.activated.connect(self._focus_decision)
        self.decision.sign_requested.connect(self._sign)
        self.decision.reason.textChanged.connect(self._keep_reason)
        session.opened.connect(self._forget)
        for signal in (session.loaded, session.summaries_changed, session.ledger_changed):
            signal.connect(self._rebuild)
        session.theme_changed.connect(self._draw_case)
        session.hold_requested.connect(self._go_to)
        timer = QTimer(self, interval=_CATCH_UP_MS)
        timer.timeout.connect(self._catch_up)
        timer.start()
        self._forget()
        self._rebuild()

    def commands(self) -> list[Action]:
        def has_hold() -> bool:
            return self.hold is not None

        def can_sign() -> bool:
            return self.hold is not None or self._pages.currentWidget() is self.batch

        def has_line() -> bool:
            return bool(self.hold and self.hold.lines)

        def is_signed() -> bool:
            return bool(self.hold and self.hold.latest)

        trays = [
            Action(
                f"tray-{tray}", f"Show {name.lower()}", partial(self._open_tray, tray), "Holds", f"Alt+{at}"
            )
            for at, (tray, name) in enumerate(TRAYS.items(), 1)
        ]
        return [
            *trays,
            Action("next-hold", "Next hold", self._next, "Holds", "Ctrl+N"),
            Action("find-hold", "Search the holds", lambda: self.list.search.setFocus(), "Holds", "Ctrl+F"),
            Action(
                "routine",
                "Select those with nothing against them",
                self._select_routine,
                "Holds",
                "Ctrl+Shift+A",
            ),
            Action("hold-timeline", "Show in timeline", self._show_timeline, "Holds", "Ctrl+T", has_hold),
            Action("hold-row", "Show in Reconcile", self._show_row, "Holds", "Ctrl+Shift+R", has_hold),
            Action(
                "decide",
                "Go to the decision",
                self._focus_decision,
                "Holds",
                "Ctrl+D",
                can_sign,
                divided=True,
            ),
            Action("sign", "Sign decision", self._sign, "Holds", "Ctrl+Return; Ctrl+Enter", can_sign),
            Action("outbox", "Outbox…", self._open_outbox, "Holds", "Ctrl+Shift+B"),
            Action("copy-line", "Copy, and mark as sent", self._copy, "Holds", "Ctrl+Shift+C", has_line),
            Action("pack", "Save an evidence pack…", self._save_pack, "Holds", "Ctrl+Shift+E", is_signed),
            Action("export-holds", "Export a report on this list…", self._export_list, "Holds", "", has_hold),
            Action(
                "switch-signer",
                "Change signer…",
                partial(self.desk.switch_signer, self),
                "Holds",
                "Ctrl+U",
                divided=True,
            ),
            Action("reviewers", "Team and policy…", self._open_reviewers, "Holds", "Ctrl+Shift+U"),
            Action("verify", "Verify the ledger", self.desk.verify, "Holds"),
            Action("choose-ledger", "Join a ledger…", self._choose_ledger, "Holds"),
        ]

    def activate(self) -> None:
        self.list.table.setFocus()
        self.desk.catch_up()

    def export(self) -> None:
        from ui.shell.export import export_report

        export_report(self.session, [self._ticket.summary] if self._ticket else self.session.matching, self)

    def save_work(self) -> None:
        if self._reasons != self.session.settings.get(_DRAFTS, {}):
            self.session.settings.set(_DRAFTS, dict(self._reasons))

    def _catch_up(self) -> None:
        if self.isVisible():
            self.desk.catch_up()

    def _forget(self) -> None:
        self._stop()
        wanted = self._wanted if self.session.reloaded else None
        self._queue, self.list.tray = None, "waiting"
        self.list.fill([], [], None, None)
        self._wanted = wanted
        self.session.hold_count_changed.emit(0)

    def _stop(self) -> None:
        if self._job:
            self._job.cancel()
        self._job = None

    def _rebuild(self) -> None:
        workspace, history = self.session.workspace, self.desk.history
        self.list.name_ledger("" if self.desk.fault else self.desk.ledger_name)
        if workspace is None or self.session.loading or (history is None and not self.desk.fault):
            return
        # A build is left to finish, or a busy log would keep the list from ever changing.
        self._stale = self._job is not None
        if not self._stale:
            build = partial(_list_holds, workspace, history)
            self._job = self.session.jobs.start(
                build,
                self._built,
                self._not_built,
                doing="Looking for holds" if self.isVisible() and not self._queue else "",
                stopped=partial(self._not_built, CANCELLED),
            )

    def _built(self, listing: QueueState) -> None:
        self._job, self._queue = None, listing.queue
        self.list.fill(listing.tickets, listing.totals, self._queue.workspace.clock, self._wanted)
        self.session.hold_count_changed.emit(sum(ticket.tray != "decided" for ticket in listing.tickets))
        if self._stale:
            self._rebuild()

    def _not_built(self, reason: str) -> None:
        self._forget()
        self.empty.set("The holds cannot be listed", reason, has_failed=True)

    def _show(self, ticket: Ticket | None) -> None:
        before, self._ticket = self.hold, ticket
        if self.batch.isAncestorOf(self.focusWidget()):  # or the keyboard would land on Approve
            self.list.table.setFocus()
        self.hold = self._queue.hold(ticket.summary) if ticket and self._queue else None
        self._pages.setCurrentIndex(self.hold is not None)
        if ticket is None or self.hold is None:
            self._wanted = None
            self._show_empty()
            return
        moved, self._wanted = self._wanted != key_of(ticket), key_of(ticket)
        if moved:
            self.decision.show_problem("")
        self.decision.show_hold(self.hold, self._reasons.get(_draft_name(ticket), ""))
        if moved or before is None or (before.view, before.changes) != (self.hold.view, self.hold.changes):
            self._draw_case()
            self._form.verticalScrollBar().setValue(0)

    def _show_many(self, tickets: list[Ticket]) -> None:
        if self._queue:
            self.hold = self._ticket = self._wanted = None
            self.batch.show_tickets(self._queue, tickets)
            self._pages.setCurrentWidget(self.batch)

    def _select_routine(self) -> None:
        self.list.select_routine()
        if self._pages.currentWidget() is self.batch:
            self.batch.reason.setFocus()

    def _focus_decision(self) -> None:
        if self._pages.currentWidget() is self.batch:
            self.batch.reason.setFocus()
        else:
            self.decision.focus_choices()

    def _show_empty(self) -> None:
        """An empty queue is no clean bill: a fault that nobody can decide on is not in it."""
        from inspector.workspace.filters.query import compile_filter

        session, (title, advice) = self.session, self._why_empty()
        is_clear = self._queue is not None and self.list.tray == "waiting" and not self.list.search.text()
        faulty = len(session.summaries.where(compile_filter(_FAULTY))) if is_clear else 0
        advice += (
            f" Still faulty or to be read, with no decision to make: {counted(faulty, 'chain')}."
            * bool(faulty)
        )
        is_partial = self._queue is not None and not self._queue.workspace.complete
        self.empty.set(title, advice, has_failed=is_partial or bool(session.failure))
        self.faulty.setVisible(bool(faulty))

    def _why_empty(self) -> tuple[str, str]:
        if self.session.workspace is None:
            return "No logs are open", "Open logs, and whatever in them needs a person is listed here."
        if self._queue is None:
            return "Looking for holds…", "They are listed once the logs are read and the ledger is verified."
        if self.session.failure or not self.session.workspace.complete:
            return "The logs are not fully loaded", self.session.failure or "Reload them to see every hold."
        if not self.list.tickets:
            return "Nothing is on hold", "No chain in these logs waits for a decision."
        if self.list.search.text().strip():
            return "No hold here fits the search", "Try an invoice number, a name or a sum."
        return _EMPTY_TRAYS[self.list.tray]

    def _draw_case(self) -> None:
        if self.hold:
            has_approvals = self.session.options.records or self.hold.chain.record
            load = None if has_approvals else partial(self.session.command_requested.emit, "approvals")
            links = {"Show in timeline": self._show_timeline}
            if self.hold.chain.is_act:
                links["Show in Reconcile"] = self._show_row
            for other in set(self.hold.elsewhere.chains[:1]) - {self.hold.chain.id}:
                links["Show the other chain"] = partial(self._show_other, other)
            self.case.setWidget(case_pane(self.hold, links, load))

    def _show_row(self) -> None:
        if self._ticket:
            self.session.show_row(self._ticket.summary)

    def _show_other(self, chain: str) -> None:
        if summary := self.session.summaries.with_id(chain):
            self.session.show_chain(summary)

    def _go_to(self, summary: Summary) -> None:
        self.list.select((summary.source, summary.id))
        if self._queue and not (self._ticket and self._ticket.summary.id == summary.id):
            self.session.announce(f"“{summary.title}” needs no decision, so it is not in the queue.")
        if self._queue is None:
            self._wanted = summary.source, summary.id
            self._rebuild()

    def _open_tray(self, tray: str) -> None:
        self.list.show_tray(tray)
        self.list.table.setFocus()

    def _next(self) -> None:
        waiting = self.list.trays["waiting"]
        at = waiting.index(self._ticket) + 1 if self._ticket in waiting else 0
        self.list.show_tray("waiting", waiting[at % len(waiting)] if waiting else None)
        self.list.table.setFocus()

    def _show_timeline(self) -> None:
        if self._ticket and self.hold:
            self.session.show_chain(
                self._ticket.summary, self.hold.cause.message.at if self.hold.cause else None
            )

    def _keep_reason(self) -> None:
        if self._ticket:
            self._reasons.pop(name := _draft_name(self._ticket), None)
            if text := self.decision.reason.toPlainText():
                self._reasons[name] = text

    def _sign(self) -> None:
        from inspector.signoff.holds.signing import decide, obstacle

        if self._pages.currentWidget() is self.batch:
            self.batch.sign()
        form, hold, ticket, workspace = self.decision, self.hold, self._ticket, self.session.workspace
        if not (hold and ticket and workspace) or form.is_signing:
            return
        choice, reason, known = form.choice, form.reason.toPlainText(), form.acknowledgement.isChecked()
        particulars = form.particulars.read()
        if (problem := obstacle(hold, choice, reason, known, None, particulars)) or choice is None:
            form.show_problem(problem or "")
            return
        self.desk.sign(
            self,
            lambda ledger, signer: decide(
                ledger, workspace, ticket.summary, signer, choice.code, reason, known, hold, particulars
            ),
            partial(self._signed, ticket),
            self._refused,
            form.show_signing,
        )

    def _refused(self, reason: str) -> None:
        self.decision.show_problem(f"Not signed. {reason} Your reason is kept.")
        self._form.ensureWidgetVisible(self.decision.problem)

    def _signed(self, ticket: Ticket, hold: Hold) -> None:
        self._reasons.pop(_draft_name(ticket), None)
        self.save_work()
        self.decision.show_problem("")
        if self._ticket and key_of(self._ticket) == key_of(ticket):
            self.decision.reason.clear()
        waits = " A second reviewer must sign too." if hold.state == "needs-second-signer" else ""
        self.session.announce(f"Signed, as entry {hold.history.count} in the ledger.{waits}", "good")

    def _copy(self) -> None:
        from inspector.signoff.holds.tickets import is_sent
        from inspector.signoff.outbox.sending import take, texts_of

        def copy(texts: list[str], news: str) -> None:
            if texts:
                QGuiApplication.clipboard().setText("\n".join(texts))
            self.session.announce(
                news if texts else "Nothing is copied: it has been sent, or no longer stands.", "info"
            )

        hold, workspace = self.hold, self.session.workspace
        if not (hold and hold.latest and hold.lines and workspace):
            return
        if is_sent(hold):
            copy(hold.lines, "Copied again. It is already marked as sent, so take care not to send it twice.")
            return
        entry = hold.latest.number
        self.desk.sign(
            self,
            lambda ledger, signer: texts_of(take(ledger, workspace, signer, entry)),
            lambda texts: copy(texts, "Copied, and marked as sent. Now give it to the agents."),
            self.decision.show_problem,
        )

    def _open_outbox(self) -> None:
        from ui.outbox.dialog import OutboxDialog

        OutboxDialog(self.session, self).open()

    def _save_pack(self) -> None:
        from ui.shell.export import export_pack

        if self._ticket:
            export_pack(self.session, self._ticket.summary, self)

    def _export_list(self) -> None:
        from ui.shell.export import export_report

        export_report(self.session, [ticket.summary for ticket in self.list.shown], self)

    def _open_reviewers(self) -> None:
        from ui.team.reviewers import ReviewersDialog

        ReviewersDialog(self.session, self).open()

    def _choose_ledger(self) -> None:
        from ui.team.joining import JoinDialog

        JoinDialog(self.session, self).open()


def _draft_name(ticket: Ticket) -> str:
    return " ".join(key_of(ticket))
