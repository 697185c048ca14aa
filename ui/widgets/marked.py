"""Raw text with some characters marked."""

from collections.abc import Iterable
from itertools import pairwise

from PySide6.QtCore import QEvent, QMimeData, Qt
from PySide6.QtGui import QColor, QFont, QResizeEvent, QTextCharFormat, QTextCursor, QTextOption
from PySide6.QtWidgets import QTextEdit

from inspector.values.characters import visible
from ui.look import theme

Stretch = tuple[int, int, str]  # start, end and tone, in the text's own characters


class MarkedText(QTextEdit):
    """Read-only, as tall as its text up to `tallest` pixels; with None, as tall as it is made.

    Where marks overlap, the later one shows.
    """

    def __init__(
        self, name: str, text: str = "", marks: Iterable[Stretch] = (), tallest: int | None = 320
    ) -> None:
        super().__init__()
        self._tallest = tallest
        self.setAccessibleName(name)
        self.setProperty("role", "raw")
        self.setReadOnly(True)
        self.setUndoRedoEnabled(False)
        self.setTabChangesFocus(True)
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.document().setDocumentMargin(8)
        self.show_text(text, marks)

    def show_text(self, text: str, marks: Iterable[Stretch] = ()) -> None:
        self._text, self._marks = text, [mark for mark in marks if mark[0] < mark[1]]
        self._write()

    def marked(self) -> list[tuple[str, str]]:
        """Each marked piece of text, and its tone."""
        return [(self._text[start:end], tone) for start, end, tone in self._marks]

    def _write(self) -> None:
        self._theme = theme.current()
        self.clear()
        self.document().setDefaultFont(theme.mono())
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        cuts = {0, len(self._text), *(at for start, end, _ in self._marks for at in (start, end))}
        self._first_mark, first_fault = 0, 0
        for start, end in pairwise(sorted(cuts)):
            tone = next((t for s, e, t in reversed(self._marks) if s <= start and end <= e), None)
            if tone and not self._first_mark:
                self._first_mark = cursor.position() + 1
            if tone not in (None, "info") and not first_fault:
                first_fault = self._first_mark = cursor.position() + 1
            cursor.insertText(visible(self._text[start:end], keep="\n"), _format(tone))
        cursor.endEditBlock()
        self._fit()

    def _fit(self) -> None:
        policy = Qt.ScrollBarPolicy
        height = int(self.document().size().height()) + 2 * self.frameWidth() + 1
        room = self._tallest or self.height()
        self.setVerticalScrollBarPolicy(
            policy.ScrollBarAlwaysOn if height > room else policy.ScrollBarAlwaysOff
        )
        if self._tallest:
            self.setFixedHeight(min(height, room))
        cursor = self.textCursor()
        if height > room and not cursor.hasSelection():
            cursor.setPosition(self._first_mark)
            bar = self.verticalScrollBar()
            bar.setValue(bar.value() + self.cursorRect(cursor).top() - room // 3)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if getattr(self, "_theme", theme.current()) is not theme.current():
            self._write()

    def createMimeDataFromSelection(self) -> QMimeData:
        data = super().createMimeDataFromSelection()
        if data.text() == self.toPlainText():  # the whole is copied as logged, hidden characters included
            data = QMimeData()
            data.setText(self._text)
        return data


def _format(tone: str | None) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setFont(theme.mono())
    if tone:
        style.setForeground(QColor(theme.tone(tone).ink))
        style.setBackground(QColor(theme.tone(tone).wash))
        if tone not in ("info", "plain"):  # a verdict still shows in greyscale
            style.setFontWeight(QFont.Weight.Bold)
            style.setFontUnderline(True)
    return style
