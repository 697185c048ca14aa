"""A profile as its JSON text."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from ui.compose.colours import JSON_RULES, Colours, raw_text, to_units
from ui.look import theme


class JsonEditor(QPlainTextEdit):
    """Undo is the profile's own, shared with the forms."""

    typed = Signal(str)
    undo_wanted = Signal()
    redo_wanted = Signal()

    def __init__(self) -> None:
        super().__init__(undoRedoEnabled=False, tabChangesFocus=True)
        self.setAccessibleName("The profile as JSON")
        self.setFont(theme.mono())
        self.colours = Colours(self.document(), JSON_RULES)
        self._text = ""
        self.textChanged.connect(self._tell)

    def show_text(self, text: str) -> None:
        if text != self._text:
            position, scroll = self.textCursor().position(), self.verticalScrollBar().value()
            self._text = text
            self.blockSignals(True)
            self.setPlainText(text)
            self.blockSignals(False)
            self._place(position)
            self.verticalScrollBar().setValue(scroll)

    def go_to(self, offset: int) -> None:
        self._place(to_units(self._text, offset))
        self.centerCursor()
        self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Undo):
            self.undo_wanted.emit()
        elif event.matches(QKeySequence.StandardKey.Redo):
            self.redo_wanted.emit()
        else:
            super().keyPressEvent(event)

    def _place(self, position: int) -> None:
        cursor = QTextCursor(self.document())
        cursor.setPosition(min(position, self.document().characterCount() - 1))
        self.setTextCursor(cursor)

    def _tell(self) -> None:
        if (text := raw_text(self.document())) != self._text:
            self._text = text
            self.typed.emit(text)
