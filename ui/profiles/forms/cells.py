"""The editors of single values. Each writes to the profile when it is left, or when it is asked to."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent, QTextDocument, QTextOption
from PySide6.QtWidgets import QCheckBox, QLineEdit, QMenu, QPlainTextEdit, QWidget

from inspector.protocol.profiles.lineage import Document
from inspector.workbench.profiles.editing.fields import FormField, joined
from inspector.workbench.profiles.editing.names import Names
from ui.compose.colours import raw_text
from ui.look import theme
from ui.look.glyphs import icon
from ui.widgets.controls import button
from ui.widgets.layout import column, row
from ui.widgets.text import ElidedLabel, Label, menu_text, restyle

Edit = Callable[[Document], object]
Apply = Callable[[Edit], str]  # applies an edit, or says why it was refused


class FormState(NamedTuple):
    document: Document
    names: Names


class FieldEditor(QWidget):
    def __init__(self, field: FormField, apply: Apply) -> None:
        super().__init__()
        self.field, self._apply = field, apply
        self.target: QWidget = (
            self  # what takes the keyboard. As a focus proxy it would upset the order of Tab
        )
        self.refusal = Label(tone="bad")
        self.refusal.hide()

    def show_field(self, field: FormField, state: FormState) -> None:
        raise NotImplementedError

    def editors(self) -> Iterator["FieldEditor"]:
        """This one, and every one within it."""
        yield self

    def commit(self) -> bool:
        """False if what was typed here is refused."""
        return True

    def attempt(self, edit: Edit) -> bool:
        self.refuse(reason := self._apply(edit))
        return not reason

    def refuse(self, reason: str) -> None:
        self.refusal.setText(reason)
        self.refusal.setVisible(bool(reason))


class FlagEditor(FieldEditor):
    def __init__(self, field: FormField, apply: Apply) -> None:
        super().__init__(field, apply)
        self.box = QCheckBox(menu_text(field.help))
        self.box.setAccessibleName(field.title)
        self.box.clicked.connect(self._clicked)
        self.target = self.box
        self.setLayout(column(self.box, self.refusal, spacing=2))

    def show_field(self, field: FormField, state: FormState) -> None:
        self.field = field
        self.box.setChecked(bool(field.read(state.document)))
        self.refuse("")

    def _clicked(self, is_on: bool) -> None:
        if not self.attempt(lambda document: self.field.write(document, is_on)):
            self.box.setChecked(not is_on)


class StrayEditor(FieldEditor):
    def __init__(self, field: FormField, apply: Apply) -> None:
        super().__init__(field, apply)
        self.value = ElidedLabel(role="mono")
        self.remove = button("Remove", lambda: self._apply(self.field.remove))
        self.target = self.remove
        self.setLayout(row(self.value, None, self.remove))

    def show_field(self, field: FormField, state: FormState) -> None:
        self.field = field
        self.value.setText(str(field.read(state.document)))


class ChoiceEntry(QLineEdit):
    """Down or the arrow opens what the profile offers. With `words`, a choice is ticked on or off."""

    def __init__(self, chosen: Callable[[], object]) -> None:
        super().__init__()
        self._chosen = chosen
        self.choices: list[str] = []
        self.words: Callable[[str], list[str]] | None = None
        self._drop = self.addAction(icon("down"), QLineEdit.ActionPosition.TrailingPosition)
        self._drop.setText("Choose")
        self._drop.triggered.connect(self.open_choices)
        self.offer([])

    def offer(self, choices: list[str]) -> None:
        self.choices = choices
        self._drop.setVisible(bool(choices))

    def open_choices(self) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for choice in self.choices:
            action = menu.addAction(menu_text(choice), partial(self.choose, choice))
            action.setCheckable(self.words is not None)
            action.setChecked(self.words is not None and choice in self.words(self.text()))
        menu.popup(self.mapToGlobal(self.rect().bottomLeft()))

    def choose(self, choice: str) -> None:
        if self.words:
            held = self.words(self.text())
            choice = joined([word for word in held if word != choice] if choice in held else [*held, choice])
        self.setText(choice)
        self._chosen()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down and self.choices:
            self.open_choices()
        else:
            super().keyPressEvent(event)


class TextEditor(FieldEditor):
    """Escape takes back what was typed. With nothing typed, Undo is the profile's."""

    def __init__(self, field: FormField, apply: Apply) -> None:
        super().__init__(field, apply)
        self._stored = ""
        self.entry: ChoiceEntry | QPlainTextEdit
        if field.is_tall:
            self.entry = QPlainTextEdit(tabChangesFocus=True)
            self.entry.setFont(theme.mono(0.92))
            self.entry.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
            self.entry.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.entry.textChanged.connect(self._grow)
        else:
            self.entry = ChoiceEntry(self.commit)
            self.entry.returnPressed.connect(self.commit)
        self.entry.installEventFilter(self)
        self.target = self.entry
        self.setLayout(column(self.entry, self.refusal, spacing=2))

    def text(self) -> str:
        return self.entry.text() if isinstance(self.entry, QLineEdit) else raw_text(self.entry.document())

    def show_field(self, field: FormField, state: FormState) -> None:
        stored = str(field.read(state.document))
        is_being_typed = (field.path, stored) == (self.field.path, self._stored) and self.text() != stored
        self.field, self._stored = field, stored
        self.entry.setAccessibleName(field.title)
        if isinstance(self.entry, ChoiceEntry):
            self.entry.offer(field.choices(state.names))
            self.entry.words = field.words if field.shape.kind == "words" else None
        if not is_being_typed:
            self._revert()

    def commit(self) -> bool:
        typed, stored, field = self.text(), self._stored, self.field
        if typed == stored:
            return True
        self._stored = typed  # so that the form, shown again, is free to tidy it
        if not (is_taken := self.attempt(lambda document: field.write(document, typed))):
            self._stored = stored
            restyle(self.entry, tone="bad")
        return is_taken

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_typed = self.text() != self._stored
        if event.type() == QEvent.Type.FocusOut:
            self.commit()
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and not is_typed:
            return any(map(event.matches, (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)))
        elif isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            self._revert()
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._grow()

    def _revert(self) -> None:
        if not self.refusal.isHidden():
            self.refuse("")
            restyle(self.entry, tone=None)
        if isinstance(self.entry, QPlainTextEdit):
            if self.text() != self._stored:
                self.entry.setPlainText(self._stored)
            self._grow()
        elif self.text() != self._stored:
            self.entry.setText(self._stored)
            self.entry.setCursorPosition(0)

    def _grow(self) -> None:
        """It is as tall as its text, so no line is ever cut off."""
        if isinstance(self.entry, QPlainTextEdit):
            measured = QTextDocument()
            measured.setDefaultFont(self.entry.font())
            measured.setDefaultTextOption(self.entry.document().defaultTextOption())
            measured.setPlainText(self.entry.toPlainText())
            measured.setTextWidth(self.entry.viewport().width() - 2)
            self.entry.setFixedHeight(math.ceil(measured.size().height()) + 2 * self.entry.frameWidth() + 4)
