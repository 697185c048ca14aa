"""The complete decisions, how far each has got, and sending those that are ready."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QFileDialog, QHeaderView, QTableView, QWidget

from inspector.signoff.holds.queue import Queue
from inspector.signoff.ledger.keys import Signer
from inspector.signoff.ledger.ledger import Ledger
from inspector.signoff.outbox.parcels import STATE_NAMES, Parcel, parcels, tally
from inspector.signoff.outbox.sending import send, take, texts_of
from ui.holds.desk import desk_of
from ui.shell.export import export_register
from ui.shell.jobs import Job
from ui.shell.session import Session
from ui.widgets.controls import button, field, style_table
from ui.widgets.layout import Card, column, row
from ui.widgets.rows import Rows
from ui.widgets.text import Label, Section

_PLACE = "holds.outbox"
_HEADINGS = ("State", "Item", "Pays", "Instruction", "Where it stands")


class OutboxDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Outbox")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._desk = session, desk_of(session)
        self._job: Job | None = None
        self._is_busy = self._is_closed = False
        self.parcels: list[Parcel] = []
        self.tallies = {state: Label(role="heading") for state in STATE_NAMES}
        self.table, self._rows = QTableView(), Rows(self._words, self, _HEADINGS)
        self.table.setModel(self._rows)
        style_table(self.table, "Outbox")
        self.table.setWordWrap(True)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() * 2 + 12)
        header = self.table.horizontalHeader()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(3, QHeaderView.ResizeMode.Stretch)
        for at, width in ((0, 96), (1, 96), (2, 120), (4, 230)):
            header.resizeSection(at, width)
        self.place = field("Where the agents watch", "A folder, or a .jsonl file, that the agents watch")
        self.place.setText(session.settings.get(_PLACE, ""))
        self.send, self.news = button("Send", self._send, "primary"), Label()
        self.copy = button("Copy those that are ready", self._copy)
        self.chosen, self.hold = Label(), button("Show its hold", self._show_hold)
        chosen = row(self.chosen, self.hold)
        chosen.setStretch(0, 1)
        cards = (
            Card(Section(name), self.tallies[state], None, spacing=2) for state, name in STATE_NAMES.items()
        )
        place = row(self.place, button("Folder…", self._browse), self.send)
        place.setStretch(0, 1)
        register = button("Payment register…", lambda: export_register(session, self))
        buttons = row(self.copy, register, None, button("Close", self.reject))
        self.setLayout(
            column(row(*cards), self.table, chosen, Section("Send to"), place, self.news, buttons, margin=16)
        )
        self.table.selectionModel().currentRowChanged.connect(self._describe)
        self.table.activated.connect(self._show_hold)
        self.resize(1040, 580)
        session.ledger_changed.connect(self._list)
        session.summaries_changed.connect(self._list)
        self._show([])
        self._list()

    def done(self, result: int) -> None:
        if not self._is_busy:
            self._is_closed = True
            if self._job:
                self._job.cancel()
            super().done(result)

    def _list(self) -> None:
        if self._is_closed:  # signals still arrive until it is deleted
            return
        workspace, history = self._session.workspace, self._desk.history
        if self._job:
            self._job.cancel()
        if workspace and history:
            self._job = self._session.jobs.start(
                lambda _: parcels(Queue(workspace, history)), self._show, self.news.setText
            )
        else:
            self._show([])
            self.news.setText(
                self._desk.fault
                or "Open the logs first: each decision is checked against them as it is sent."
            )

    def _show(self, found: list[Parcel]) -> None:
        self.parcels = sorted(found, key=lambda parcel: list(STATE_NAMES).index(parcel.state))
        self._rows.reset(len(found))
        for state, label in self.tallies.items():
            label.setText(tally([parcel for parcel in found if parcel.state == state]))
        ready = sum(parcel.is_ready for parcel in found)
        self.send.setText(f"Send {ready:,}" if ready else "Send")
        self.send.setEnabled(bool(found))
        self.copy.setEnabled(bool(ready))
        self.table.selectRow(0)
        self._describe()

    def _current(self) -> Parcel | None:
        return self.parcels[at] if 0 <= (at := self.table.currentIndex().row()) < len(self.parcels) else None

    def _describe(self) -> None:
        """The whole of what its row may cut short."""
        parcel, none = (
            self._current(),
            "Nothing is here yet. A decision arrives once it has all its signatures.",
        )
        self.chosen.setText(f"{parcel.instruction}\n{parcel.remark}".strip() if parcel else none)
        self.hold.setVisible(bool(parcel and parcel.hold))

    def _show_hold(self) -> None:
        parcel = self._current()
        if parcel and parcel.hold and (summary := self._session.summaries.with_id(parcel.hold.chain.id)):
            self.accept()
            self._session.show_hold(summary)

    def _words(self, at: int, part: int) -> str:
        parcel = self.parcels[at]
        remark = "Ready" if parcel.is_ready else parcel.remark
        return (STATE_NAMES[parcel.state], parcel.item, str(parcel.amount or ""), parcel.instruction, remark)[
            part
        ]

    def _browse(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Choose the folder that the agents watch"):
            self.place.setText(name)

    def _send(self) -> None:
        place, workspace = self.place.text().strip(), self._session.workspace
        if not place:
            self.news.setText("Name the folder or file that the agents watch.")
        elif workspace:
            self._session.settings.set(_PLACE, place)
            self._sign(lambda ledger, signer: send(ledger, workspace, signer, Path(place)), self._sent)

    def _copy(self) -> None:
        if workspace := self._session.workspace:
            self._sign(lambda ledger, signer: take(ledger, workspace, signer), self._copied)

    def _sign(
        self, work: Callable[[Ledger, Signer], list[Parcel]], done: Callable[[list[Parcel]], None]
    ) -> None:
        if not self._is_busy:
            self._desk.sign(self, work, done, self._say, self._began)

    def _began(self) -> None:
        self._is_busy = True
        self.news.setText("Sending…")

    def _say(self, news: str) -> None:
        self._is_busy = False
        self.news.setText(news)

    def _sent(self, found: list[Parcel]) -> None:
        self._say(f"Sent {tally(found)}." if found else "Nothing was ready to send.")

    def _copied(self, found: list[Parcel]) -> None:
        if found:
            QGuiApplication.clipboard().setText("\n".join(texts_of(found)))
        self._say(
            f"Copied {tally(found)}, and marked as sent. Now give them to the agents."
            if found
            else "Nothing was ready."
        )
