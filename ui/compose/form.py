"""The line under the cursor as a form and as its JSON twin. Either one edits the line."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QMenu, QPlainTextEdit, QWidget

from inspector.protocol.line import Line
from inspector.protocol.twin import EncodingError
from inspector.workbench.compose import editing
from inspector.workbench.compose.editing import Field
from ui.compose.colours import JSON_RULES, Colours, raw_text
from ui.look import theme
from ui.look.glyphs import icon
from ui.widgets.layout import column, scrolling
from ui.widgets.text import ElidedLabel, Label, menu_text, restyle, tooltip

# No slot can have these keys.
TYPE, ID, TAIL = "Type", "Id", "Note"


class _FormEntry(QLineEdit):
    """One value. Where the profile has a list, Down or the arrow opens it."""

    entered = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.label = ElidedLabel()
        self.label.setFixedWidth(128)
        self.field = Field("", "", "", False, ())
        self._drop = self.addAction(icon("down"), QLineEdit.ActionPosition.TrailingPosition)
        self._drop.setText("Choose")
        self._drop.triggered.connect(self.open_choices)
        self.textEdited.connect(self._tell)
        self.textChanged.connect(self._slant)
        self._faulty = False
        self._slant()

    def describe(self, field: Field) -> None:
        self.field = field
        self.label.setText(field.label + (" *" if field.required else ""))
        self.setAccessibleName(field.label)
        self.setPlaceholderText(field.hint)
        self.setToolTip(tooltip(f"{field.key}: {field.hint}"))
        self._drop.setVisible(bool(field.choices))

    def show_value(self, text: str | None, faulty: bool) -> None:
        """None leaves what the user is typing."""
        if text is not None and text != self.text():
            self.setText(text)
            self.setCursorPosition(0)
        if faulty != self._faulty:
            self._faulty = faulty
            restyle(self, tone="bad" if faulty else None)
            self._slant()

    def open_choices(self) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for value, meaning in self.field.choices:
            menu.addAction(menu_text(f"{value}  –  {meaning}"), partial(self.choose, value))
        menu.popup(self.mapToGlobal(self.rect().bottomLeft()))

    def choose(self, value: str) -> None:
        self.setText(value)
        self._tell()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down and self.field.choices:
            self.open_choices()
        else:
            super().keyPressEvent(event)

    def _slant(self) -> None:
        """So that a hint is never taken for a value."""
        if (font := self.font()).italic() == bool(self.text()):
            font.setItalic(not self.text())
            self.setFont(font)

    def _tell(self) -> None:
        self.entered.emit(self)


class _View(QWidget):
    """A second view of the line. An edit that makes no line is refused, and the line stays as it was."""

    edited = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.refusal = Label(tone="bad")
        self.refusal.hide()
        self._line: Line | None = None
        self._editing = False

    def _offer(self, make: Callable[[], str]) -> bool:
        try:
            text = make()
        except EncodingError as error:
            self.refusal.setText(str(error))
            self.refusal.show()
            return False
        self.refusal.hide()
        self._editing = True
        self.edited.emit(text)
        self._editing = False
        return True


class LineForm(_View):
    def __init__(self) -> None:
        super().__init__()
        self._entries: list[_FormEntry] = []
        self._fields: list[Field] = []
        self._source: _FormEntry | None = None
        self._grid = QGridLayout()
        self._grid.setSpacing(5)
        body = QWidget()
        self._layout = column(self._grid, None, margin=10)
        body.setLayout(self._layout)
        self.refusal.setContentsMargins(10, 8, 10, 0)
        self.respelling = Label(role="small")
        self.respelling.setContentsMargins(10, 4, 10, 6)
        self.setLayout(column(self.refusal, scrolling(body), self.respelling, spacing=0))

    def entry(self, key: str) -> _FormEntry:
        return next(entry for entry in self._entries[: len(self._fields)] if entry.field.key == key)

    def show_line(self, line: Line) -> None:
        self._line = line
        types = tuple((code, rules.name) for code, rules in line.profile.types.items())
        fields = [
            Field(TYPE, TYPE, "the kind of message", True, types),
            Field(ID, ID, "the sender's name and a number", True, ()),
            *editing.fields(line),
            Field(TAIL, TAIL, "free text, which no check reads", False, ()),
        ]
        if fields != self._fields:
            self._lay_out(fields)
        values = {**editing.written(line), TYPE: line.type or "", ID: line.id or "", TAIL: line.tail or ""}
        faulty = (
            {problem.key for problem in line.errors} if line.slots else set()
        )  # a blank form has no faults
        for entry, field in zip(self._entries, fields, strict=False):
            typing = self._editing and entry is self._source
            entry.show_value(None if typing else values.get(field.key, ""), field.key in faulty)
        self.refusal.hide()
        self.respelling.hide()

    def _lay_out(self, fields: list[Field]) -> None:
        self._layout.setEnabled(False)  # or Qt lays the form out again for each row that it shows
        while len(self._entries) < len(fields):
            entry = _FormEntry()
            entry.entered.connect(self._entered)
            self._grid.addWidget(entry.label, len(self._entries), 0)
            self._grid.addWidget(entry, len(self._entries), 1)
            self._entries.append(entry)
        for at, entry in enumerate(self._entries):
            if at < len(fields) and entry.field != fields[at]:
                entry.describe(fields[at])
            entry.setVisible(at < len(fields))
            entry.label.setVisible(at < len(fields))
        self._layout.setEnabled(True)
        self._layout.invalidate()
        self._fields = fields

    def _entered(self, entry: _FormEntry) -> None:
        line, key, text = self._line, entry.field.key, entry.text()
        if line is None:
            return
        writers = {
            TYPE: lambda: editing.with_head(line, text, line.id or "sender-1"),
            ID: lambda: editing.with_head(line, line.type or "HO", text),
            TAIL: lambda: editing.with_tail(line, text),
        }
        self._source = entry
        if not self._offer(writers.get(key, lambda: editing.with_value(line, key, text))):
            entry.show_value(None, True)
        elif key not in writers and (word := editing.as_word(line.profile, key, text)) != text.strip():
            self.respelling.setText(f"A line holds no spaces, so this is written {key}={word}")
            self.respelling.show()


class TwinView(_View):
    def __init__(self) -> None:
        super().__init__()
        self.editor = QPlainTextEdit()
        self.editor.setAccessibleName("The line as JSON")
        self.editor.setFont(theme.mono())
        self.editor.setTabChangesFocus(True)
        self.colours = Colours(self.editor.document(), JSON_RULES)
        self._text = ""
        self.editor.textChanged.connect(self._typed)
        self.setLayout(column(self.refusal, self.editor, margin=10))

    def show_line(self, line: Line) -> None:
        self._line = line
        if not self._editing and (text := editing.twin_text(line)) != self._text:
            self._text = text
            self.editor.setPlainText(text)
            self.refusal.hide()

    def _typed(self) -> None:
        if (text := raw_text(self.editor.document())) != self._text:
            self._text = text
            self._offer(lambda: editing.from_twin_text(text, self._line))
