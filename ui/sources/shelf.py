"""The dialog that lists the loaded books, and unloads one at a time."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QListWidget, QWidget

from inspector.values.characters import visible
from ui.shell.session import Session
from ui.widgets.controls import button
from ui.widgets.layout import column, row
from ui.widgets.text import Label

_KINDS = {"approvals": "Approvals", "master": "Supplier master"}


class ShelfDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Loaded books")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._shown = session, session.options.books()
        self.books = QListWidget()
        self.books.setAccessibleName("Loaded books")
        self.books.setSpacing(3)
        for path, kind in self._shown:
            self.books.addItem(
                f"{_KINDS[kind]}: {visible(path.name)}\n{visible(str(path.absolute().parent))}"
            )
        self.books.setCurrentRow(0)
        self.unload, close = button("Unload", self._unload), button("Close", self.accept, "primary")
        close.setDefault(True)
        advice = Label("Unloading a book judges the logs again without it.", "muted")
        self.setLayout(column(advice, self.books, row(self.unload, None, close), margin=16))
        self.resize(560, 320)

    def _unload(self) -> None:
        path, kind = self._shown.pop(at := self.books.currentRow())
        self.books.takeItem(at)
        self.unload.setEnabled(bool(self._shown))
        field = "records" if kind == "approvals" else "masters"
        rest = tuple(book for book in getattr(self._session.options, field) if book != path)
        self._session.reload(**{field: rest}, **({} if self._shown else {"columns": {}}))
