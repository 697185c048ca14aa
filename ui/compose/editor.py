"""The text of an exchange: a verdict beside each line, faults underlined, completions at the cursor."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QRect, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextOption,
)
from PySide6.QtWidgets import (
    QPlainTextDocumentLayout,
    QPlainTextEdit,
    QTextEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from inspector.values.characters import visible
from inspector.workbench.compose.completion import Completions
from inspector.workbench.compose.exchange import Checked
from ui.compose.colours import LINE_RULES, Colours, from_units, raw_text, to_units
from ui.compose.verdicts import LINE_LOOKS, SEVERITY_LOOKS
from ui.look import theme
from ui.look.glyphs import paint_glyph

_GUTTER = 50
_ROWS_SHOWN = 7


class LineEditor(QPlainTextEdit):
    def __init__(self, complete: Callable[[], Completions]) -> None:
        super().__init__()
        self.setAccessibleName("Lines of the exchange")
        self.setPlaceholderText("RW1 HO planner-1 from=planner to=builder item=job:1 ask=BUILD")
        self.setFont(theme.mono(0.98))
        self.setTabChangesFocus(True)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.setViewportMargins(_GUTTER, 0, 0, 0)
        self._documents: list[tuple[object, QTextDocument, Colours]] = []
        self._complete = complete
        self._offer = Completions(0, 0, [])
        self._states: dict[int, str] = {}
        self._marked: object = None
        self._gutter = _Gutter(self)
        self._cursor_row = 0
        self.updateRequest.connect(self._scrolled)
        self.cursorPositionChanged.connect(self._moved)
        self.popup = QTreeWidget(self, columnCount=2)
        self.popup.setRootIsDecorated(False)
        self.popup.setUniformRowHeights(True)
        self.popup.setAccessibleName("Completions")
        self.popup.setHeaderHidden(True)
        self.popup.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.popup.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.popup.itemClicked.connect(self._accept)
        self.popup.hide()
        self.retheme()

    def show_text(self, owner: object, text: str) -> None:
        """Each owner has a document of its own, and so keeps its undo while another is on show."""
        document = next((document for known, document, _ in self._documents if known is owner), None)
        if document is None:
            document = QTextDocument(self)
            document.setDocumentLayout(QPlainTextDocumentLayout(document))
            document.setDefaultFont(self.font())
            document.setPlainText(text)
            self._documents.append((owner, document, Colours(document, LINE_RULES)))
        self._marked = None
        self.setExtraSelections([])
        self.setDocument(document)

    def text(self) -> str:
        return raw_text(self.document())

    def place(self) -> tuple[int, int]:
        """The cursor's row and column."""
        cursor = self.textCursor()
        return cursor.blockNumber(), from_units(cursor.block().text(), cursor.positionInBlock())

    def row_text(self) -> str:
        return self.textCursor().block().text()

    def go_to(self, row: int, column: int | None = None) -> None:
        block = self.document().findBlockByNumber(row)
        cursor = QTextCursor(block)
        text = block.text()
        cursor.setPosition(block.position() + to_units(text, len(text) if column is None else column))
        self.setTextCursor(cursor)

    def replace_row(self, text: str) -> None:
        """As one step to undo."""
        cursor = self.textCursor()
        cursor.movePosition(QTextCursor.MoveOperation.StartOfBlock)
        cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
        self._insert(cursor, text)

    def add_row(self, text: str) -> None:
        cursor = self.textCursor()
        cursor.movePosition(QTextCursor.MoveOperation.End)
        self._insert(cursor, f"\n{text}" if cursor.block().text() else text)

    def mark(self, lines: Sequence[Checked]) -> None:
        states: dict[int, str] = {checked.row: checked.state for checked in lines}
        if states != self._states:
            self._states = states
            self._gutter.update()
        # Several faults often share one span, such as the line's head for each slot that is missing.
        spans = {
            (checked.row, remark.span, remark.severity, checked.line.text)
            for checked in lines
            for remark in checked.remarks
            if remark.severity != "note"
        }
        marks = sorted(spans, key=lambda mark: (mark[2] == "error", mark))
        if marks != self._marked:
            self._marked = marks
            self.setExtraSelections([self._underline(*mark) for mark in marks[-400:]])

    def underlined(self) -> list[str]:
        return [selection.cursor.selectedText() for selection in self.extraSelections()]

    def retheme(self) -> None:
        self._marked = None
        self._waves = {severity: _wave(tone) for severity, (_, tone, _) in SEVERITY_LOOKS.items()}
        self.popup.setStyleSheet(f"QTreeView {{ border: 1px solid {theme.current().outline}; }}")
        for _, _, colours in self._documents:
            colours.retheme()

    def offer_completions(self, asked: bool = True) -> None:
        """Unless they were `asked` for, none is chosen yet, so Enter still ends the line."""
        offer = self._offer = self._complete()
        typed = self.row_text()[offer.start : offer.end]
        if not offer.choices or (not asked and any(text.strip() == typed for text, _ in offer.choices)):
            self.popup.hide()
            return
        self._fill_popup(offer.choices[:200])
        self.popup.setCurrentIndex(self.popup.model().index(0 if asked else -1, 0))
        height = self.popup.sizeHintForRow(0) * min(len(offer.choices), _ROWS_SHOWN) + 2
        width, caret = min(480, self.width() - 8), self.cursorRect().translated(self.viewport().pos())
        below = caret.bottom() + height + 4 < self.height() or caret.top() < height
        top = caret.bottom() + 3 if below else caret.top() - height - 2
        self.popup.setGeometry(max(4, min(caret.left(), self.width() - width - 4)), top, width, height)
        self.popup.show()
        self.popup.raise_()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, showing = event.key(), not self.popup.isHidden()
        chosen = self.popup.currentIndex().row() if showing else -1
        if showing and key in (Qt.Key.Key_Down, Qt.Key.Key_Up):
            step = max(chosen, 0) - 1 if key == Qt.Key.Key_Up else chosen + 1
            self.popup.setCurrentIndex(self.popup.model().index(step % self.popup.topLevelItemCount(), 0))
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if chosen >= 0:
                self._accept()
            else:  # with Shift, Qt would put in a line separator, which ends no line
                self.popup.hide()
                self.insertPlainText("\n")
        elif showing and key == Qt.Key.Key_Escape:
            self.popup.hide()
        else:
            super().keyPressEvent(event)
            if (event.text() and event.text().isprintable()) or (showing and key == Qt.Key.Key_Backspace):
                self.offer_completions(asked=False)
            elif key not in (Qt.Key.Key_Shift, Qt.Key.Key_Control):
                self.popup.hide()

    def event(self, event: QEvent) -> bool:
        pressed = event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent) and event.key()
        if pressed == Qt.Key.Key_Tab and not self.popup.isHidden():
            self._accept()
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.popup.hide()
        super().mousePressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.popup.hide()
        super().focusOutEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        view = self.viewport().geometry()
        self._gutter.setGeometry(view.left() - _GUTTER, view.top(), _GUTTER, view.height())

    def paint_gutter(self, painter: QPainter, area: QRect) -> None:
        now, height = theme.current(), self.fontMetrics().height()
        block, here = self.firstVisibleBlock(), self.textCursor().blockNumber()
        painter.setFont(theme.mono(0.85))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        while block.isValid():
            box = self.blockBoundingGeometry(block).translated(self.contentOffset())
            if box.top() > area.bottom():
                break
            if box.bottom() < area.top():
                block = block.next()
                continue
            band = QRectF(0, box.top() + 1, _GUTTER - 4, self._text_height(box, block.next().isValid()) - 2)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(now.selection if block.blockNumber() == here else now.sunken))
            painter.drawRoundedRect(band, 4, 4)
            painter.setPen(QColor(now.muted))
            number = QRectF(0, box.top(), _GUTTER - 25, height)
            painter.drawText(
                number,
                Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter,
                f"{block.blockNumber() + 1}",
            )
            if state := self._states.get(block.blockNumber()):
                tone, glyph = LINE_LOOKS[state]
                paint_glyph(painter, QRectF(_GUTTER - 20, box.top(), 12, height), glyph, theme.tone(tone).ink)
            block = block.next()

    def _text_height(self, box: QRectF, has_next: bool) -> float:
        return box.height() - (0 if has_next else self.document().documentMargin())

    def _scrolled(self, area: QRect, distance: int) -> None:
        self._gutter.update(self._gutter.rect() if distance else QRect(0, area.top(), _GUTTER, area.height()))

    def _moved(self) -> None:
        if (row := self.textCursor().blockNumber()) != self._cursor_row:
            self._cursor_row = row
            self._gutter.update()

    def _fill_popup(self, choices: Sequence[tuple[str, str]]) -> None:
        rows, font = [[visible(text), visible(meaning)] for text, meaning in choices], self.font()
        items = [QTreeWidgetItem(cells) for cells in rows]
        for item in items:
            item.setFont(0, font)
        self.popup.clear()
        self.popup.addTopLevelItems(items)
        widest = max((text for text, _ in rows), key=len)
        self.popup.setColumnWidth(0, self.fontMetrics().horizontalAdvance(widest) + 28)

    def _insert(self, cursor: QTextCursor, text: str) -> None:
        self.popup.hide()
        cursor.beginEditBlock()
        cursor.insertText(text)
        cursor.endEditBlock()
        self.setTextCursor(cursor)

    def _accept(self) -> None:
        text = self._offer.choices[max(self.popup.currentIndex().row(), 0)][0]
        row, line = self.place()[0], self.row_text()
        rest = line[self._offer.end :]
        self.replace_row(
            line[: self._offer.start] + text + (rest.lstrip(" ") if text.endswith(" ") else rest)
        )
        self.go_to(row, self._offer.start + len(text))
        if text.endswith(("=", " ")):
            self.offer_completions(asked=False)

    def _underline(
        self, row: int, span: tuple[int, int], severity: str, text: str
    ) -> QTextEdit.ExtraSelection:
        start, end = span
        if not visible(text[start:end]).strip() or not text[start:end].isprintable():
            # What is missing or invisible has no width, so its neighbours carry the mark.
            start, end = max(start - 1, 0), min(end + 1, len(text))
        block = self.document().findBlockByNumber(row)
        cursor = QTextCursor(block)
        cursor.setPosition(block.position() + to_units(text, start))
        cursor.setPosition(block.position() + to_units(text, end), QTextCursor.MoveMode.KeepAnchor)
        selection = QTextEdit.ExtraSelection()
        selection.cursor, selection.format = cursor, self._waves[severity]
        return selection


def _wave(tone: str) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
    style.setUnderlineColor(QColor(theme.tone(tone).ink))
    style.setBackground(QColor(theme.tone(tone).wash))
    return style


class _Gutter(QWidget):
    def __init__(self, editor: LineEditor) -> None:
        super().__init__(editor)
        self._editor = editor

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._editor.paint_gutter(painter, event.rect())
