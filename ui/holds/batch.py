"""Several holds at once: one signature approves those that have nothing against them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QTableView

from inspector.protocol.finding import counted, listed
from ui.holds.desk import desk_of
from ui.shell.session import Session
from ui.widgets.controls import button, field, style_table
from ui.widgets.layout import Pane, row
from ui.widgets.rows import Rows
from ui.widgets.text import Label, Section

if TYPE_CHECKING:
    from inspector.signoff.holds.hold import Hold
    from inspector.signoff.holds.queue import Queue
    from inspector.signoff.holds.tickets import Ticket


class BatchPane(Pane):
    def __init__(self, session: Session) -> None:
        self._title, self._left_out = Label(role="title"), Label(tone="warn")
        self.table = QTableView()
        self.reason = field("Reason for all", "It is recorded in each hold's own entry")
        self.button = button("", self.sign, "primary")
        self.problem = Label(tone="bad")
        form = row(self.reason, self.button)
        form.setStretch(0, 1)
        parts = self._title, self._left_out, Section("The agents will be told"), self.table
        super().__init__(*parts, Section("Reason (required)"), form, self.problem, role="canvas", margin=18)
        self._session, self._desk = session, desk_of(session)
        self._holds: list[Hold] = []
        self._told: list[str] = []
        self._is_busy, self._count = False, 0
        self._rows = Rows(lambda at, _: self._told[at], self)
        self.table.setModel(self._rows)
        style_table(self.table, "The instructions")
        self.table.horizontalHeader().hide()
        self.table.setWordWrap(True)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() * 2 + 12)

    def show_tickets(self, queue: Queue, tickets: list[Ticket]) -> None:
        from inspector.signoff.holds.signing import go_ahead
        from inspector.signoff.holds.tickets import totals

        routine = [ticket for ticket in tickets if ticket.is_routine]
        holds = filter(None, (queue.hold(ticket.summary) for ticket in routine))
        offered = [(hold, choice) for hold in holds if (choice := go_ahead(hold))]
        self._holds = [hold for hold, _ in offered]
        self._told = [hold.outgoing(choice).instruction for hold, choice in offered]
        self._rows.reset(len(self._told))
        sums = listed(map(str, totals(routine)))
        self._title.setText(
            f"{counted(len(offered), 'hold')} with nothing against them" + f": {sums}" * bool(sums)
        )
        others = len(tickets) - len(offered)
        self._left_out.setText(
            f"{others:,} more in the selection must be decided one at a time, and will not be signed."
        )
        self._left_out.setVisible(bool(others))
        self.button.setText(f"Approve {len(offered):,}")
        self.button.setEnabled(bool(offered))

    def sign(self) -> None:
        from inspector.signoff.holds.signing import approve_all

        holds, reason, workspace = self._holds, self.reason.text(), self._session.workspace
        if not reason.strip():
            self.problem.setText("A reason is required.")
        elif holds and workspace and not self._is_busy:
            self._desk.sign(
                self,
                lambda ledger, signer: approve_all(ledger, workspace, holds, signer, reason),
                self._signed,
                self._refused,
                self._began,
            )

    def _began(self) -> None:
        self._is_busy, self._count = True, len(self._holds)
        self.problem.clear()
        self.button.setText(f"Signing {self._count:,}…")

    def _refused(self, reason: str) -> None:
        self._is_busy = False
        self.button.setText(f"Approve {len(self._holds):,}")
        self.problem.setText(f"Nothing is signed. {self._desk.joining_advice or reason}")

    def _signed(self, holds: list[Hold]) -> None:
        self._is_busy = False
        self.reason.clear()
        seconds = sum(hold.state == "needs-second-signer" for hold in holds)
        more = f" A second reviewer must sign {seconds:,} of them too." * bool(seconds)
        if left := self._count - len(holds):
            more += f" {left:,} now looked like a repeat, and stayed in the queue."
        self._session.announce(
            f"Signed {counted(len(holds), 'approval')}, each in its own entry.{more}", "good"
        )
