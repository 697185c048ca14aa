"""Choosing the ledger to sign in from now on."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QFileDialog, QWidget

from inspector.signoff.ledger.joined import own_ledger
from ui.holds.desk import desk_of
from ui.shell.jobs import Job
from ui.shell.session import Session
from ui.widgets.controls import button, field
from ui.widgets.layout import column, row
from ui.widgets.text import Label

_ADVICE = (
    "A team shares one ledger, so that nothing is approved twice. Ask a colleague for its address. It is remembered "
    "without its password, so keep that in your .pgpass file."
)


class JoinDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Join a ledger")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._desk = desk_of(session)
        self._job: Job | None = None
        self.address = field("The ledger's address", "postgresql://USER@HOST/DATABASE, or a file")
        self.is_new = QCheckBox("Start a new ledger if there is none there")
        self.problem = Label(tone="bad")
        address = row(self.address, button("File…", self._browse))
        address.setStretch(0, 1)
        self.join = join = button("Join", self._join, "primary")
        buttons = row(button("Use my own", self._use_own), None, button("Cancel", self.reject), join)
        self.setLayout(
            column(Label(_ADVICE, "muted"), address, self.is_new, self.problem, None, buttons, margin=16)
        )
        join.setDefault(True)
        self.resize(580, 230)

    def reject(self) -> None:
        if self._job:
            self._job.cancel()
        super().reject()

    def _browse(self) -> None:
        keep = QFileDialog.Option.DontConfirmOverwrite
        if name := QFileDialog.getSaveFileName(
            self, "Choose or name a ledger", "", "Ledgers (*.sqlite)", options=keep
        )[0]:
            self.address.setText(name)

    def _use_own(self) -> None:
        self.address.setText(str(own_ledger()))
        self.is_new.setChecked(True)
        self._join()

    def _join(self) -> None:
        if not (address := self.address.text().strip()):
            self.problem.setText("Give the ledger's address, or choose its file.")
        elif self._job is None:
            self.problem.clear()
            self.join.setText("Joining…")
            self._job = self._desk.join(address, self.is_new.isChecked(), self.accept, self._failed)

    def _failed(self, reason: str) -> None:
        self._job = None
        self.join.setText("Join")
        self.problem.setText(reason)
