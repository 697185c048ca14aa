"""Asking the user which logs to open."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QFileDialog, QPlainTextEdit, QWidget

from ui.look import theme
from ui.shell.session import Session
from ui.widgets.controls import button
from ui.widgets.layout import column, row
from ui.widgets.text import Label


def last_folder(session: Session) -> str:
    recent = session.recent()
    return str(recent[0][0].parent) if recent else ""


def choose_files(session: Session, parent: QWidget) -> bool:
    names, _ = QFileDialog.getOpenFileNames(parent, "Open logs", last_folder(session))
    if names:
        session.open([Path(name) for name in names])
    return bool(names)


def choose_folder(session: Session, parent: QWidget) -> None:
    if name := QFileDialog.getExistingDirectory(parent, "Open a folder of logs", last_folder(session)):
        session.open([Path(name)])


def paste(session: Session, parent: QWidget) -> None:
    PasteDialog(session, parent).open()


class PasteDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Open pasted text")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session = session
        self.editor = QPlainTextEdit(tabChangesFocus=True)
        self.editor.setAccessibleName("Log text")
        self.editor.setFont(theme.mono())
        self.audit = button("Audit", self._audit, "primary")
        self.audit.setShortcut("Ctrl+Return")
        advice = Label(
            "Paste messages, one a line, or a log in any format that can be opened as a file.", "muted"
        )
        self.setLayout(
            column(advice, self.editor, row(None, button("Cancel", self.reject), self.audit), margin=14)
        )
        self.resize(760, 420)
        self.editor.textChanged.connect(self._check)
        self.editor.setPlainText(QGuiApplication.clipboard().text())
        self.editor.selectAll()
        self._check()

    def _text(self) -> str:
        # toPlainText would turn a no-break space into a space, and so hide a suspect character.
        return self.editor.document().toRawText().replace("\u2029", "\n")

    def _check(self) -> None:
        self.audit.setEnabled(bool(self._text().strip()))

    def _audit(self) -> None:
        self._session.open_text(self._text())
        self.accept()
