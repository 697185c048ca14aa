"""Choosing the ledger to sign in from now on."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QFileDialog, QWidget

from inspector.signoff.ledger.joined import own_ledger
from ui.holds.desk import desk_of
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
        self._desk, self._is_busy = desk_of(session), False
        self.address = field("The ledger's address", "postgresql://USER@HOST/DATABASE, or a file")
        self.is_new = QCheckBox("Start a new ledger if there is none there")
        self.problem = Label(tone="bad")
        address = row(self.address, button("File…", self._browse))
        address.setStretch(0, 1)
        join = button("Join", self._join, "primary")
        buttons = row(button("Use my own", self._use_own), None, button("Cancel", self.reject), join)
        self.setLayout(
            column(Label(_ADVICE, "muted"), address, self.is_new, self.problem, None, buttons, margin=16)
        )
        join.setDefault(True)
        self.resize(580, 230)

    def reject(self) -> None:
        if not self._is_busy:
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
        if (address := self.address.text().strip()) and not self._is_busy:
            self._is_busy = True
            self.problem.clear()
            self._desk.join(address, self.is_new.isChecked(), self.accept, self._failed)

    def _failed(self, reason: str) -> None:
        self._is_busy = False
        self.problem.setText(reason)
