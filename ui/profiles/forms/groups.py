"""The editors that hold others: a form of labelled fields, and the entries of a map or a list."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from inspector.workbench.profiles.editing.fields import FormField
from ui.profiles.forms.cells import (
    Apply,
    ChoiceEntry,
    FieldEditor,
    FlagEditor,
    FormState,
    StrayEditor,
    TextEditor,
)
from ui.widgets.controls import button, glyph_button
from ui.widgets.layout import Card, clear, column, row
from ui.widgets.text import Label

_KEY_WIDTH = 150
_TOP = Qt.AlignmentFlag.AlignTop


def editor_for(field: FormField, apply: Apply) -> FieldEditor:
    kinds = {
        "flag": FlagEditor,
        "kept": StrayEditor,
        "map": EntriesEditor,
        "rows": EntriesEditor,
        "group": GroupEditor,
    }
    made: FieldEditor = kinds.get(field.shape.kind, TextEditor)(field, apply)
    return made


def tab_in_order(editors: Sequence[QWidget]) -> None:
    """Qt goes by the order in which widgets were made, and entries are made late."""
    stops = [stop for editor in editors for stop in _stops(editor)]
    for one, following in pairwise(stops):
        QWidget.setTabOrder(one, following)


def _stops(widget: QWidget) -> Iterator[QWidget]:
    if isinstance(widget, EntriesEditor | GroupEditor):
        yield from (stop for part in widget.parts() for stop in _stops(part))
    else:
        yield widget.target if isinstance(widget, FieldEditor) else widget


class FieldGrid(QWidget):
    """Its editors stay, with the keyboard where it was, for as long as its fields are of the same kinds."""

    def __init__(self, apply: Apply, label_width: int) -> None:
        super().__init__()
        self._apply, self._label_width = apply, label_width
        self.own: list[FieldEditor] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(10)
        self._grid.setVerticalSpacing(9)
        self._grid.setColumnStretch(1, 1)

    def show_fields(self, fields: list[FormField], state: FormState) -> None:
        if list(map(_look, fields)) != [_look(editor.field) for editor in self.own]:
            self._lay_out(fields)
        for editor, field in zip(self.own, fields, strict=True):
            editor.show_field(field, state)

    def editors(self) -> Iterator[FieldEditor]:
        return (each for editor in self.own for each in editor.editors())

    def _lay_out(self, fields: list[FormField]) -> None:
        self.own = [editor_for(field, self._apply) for field in fields]
        clear(self._grid)
        for at, editor in enumerate(self.own):
            is_flag = isinstance(editor, FlagEditor)  # its help stands beside its box
            label = Label(editor.field.title, "heading")
            label.setFixedWidth(self._label_width)
            label.setContentsMargins(0, 0 if is_flag else 5, 0, 0)
            self._grid.addWidget(label, at, 0, _TOP)
            self._grid.addLayout(
                column(editor, *[Label(editor.field.help, "small") for _ in range(not is_flag)], spacing=2),
                at,
                1,
            )


def _look(field: FormField) -> tuple[object, ...]:
    return field.title, field.help, field.shape.kind, field.is_tall


class GroupEditor(FieldEditor):
    def __init__(self, field: FormField, apply: Apply) -> None:
        super().__init__(field, apply)
        self.grid = FieldGrid(apply, 84)
        self.setLayout(column(Card(self.grid)))

    def show_field(self, field: FormField, state: FormState) -> None:
        self.field = field
        self.grid.show_fields(field.members(state.document), state)
        self.target = self.grid.own[0].target

    def editors(self) -> Iterator[FieldEditor]:
        yield self
        yield from self.grid.editors()

    def parts(self) -> list[QWidget]:
        return [*self.grid.own]


class _Entry(QWidget):
    def __init__(self, fields: list[FormField], apply: Apply) -> None:
        super().__init__()
        self.own = [editor_for(field, apply) for field in fields]
        self.remove = glyph_button("cross", "Remove this entry", lambda: apply(self.own[-1].field.remove))
        layout = row(spacing=6)
        for editor in self.own:
            layout.addWidget(editor, int(editor is self.own[-1]), _TOP)
        layout.addWidget(self.remove, 0, _TOP)
        if self.own[1:]:
            self.own[0].setFixedWidth(_KEY_WIDTH)
        self.setLayout(layout)


class EntriesEditor(FieldEditor):
    """An entry of a map is named before it is added, so there is never a nameless row to type over."""

    def __init__(self, field: FormField, apply: Apply) -> None:
        super().__init__(field, apply)
        self._entries: list[_Entry] = []
        self._rows = column(spacing=4)
        self.name = ChoiceEntry(self.add)
        self.name.setPlaceholderText("Add one…")
        self.name.setAccessibleName(f"Add to {field.title}")
        self.name.setFixedWidth(_KEY_WIDTH)
        self.name.returnPressed.connect(self.add)
        self.add_button = button("Add", self.add)
        self.add_button.setAccessibleName(f"Add an entry to {field.title}")
        self.setLayout(
            column(self._rows, row(self.name, self.add_button, None, spacing=6), self.refusal, spacing=4)
        )
        self.name.setVisible(field.shape.kind == "map")
        self.target = self.name if field.shape.kind == "map" else self.add_button

    def show_field(self, field: FormField, state: FormState) -> None:
        if field.path != self.field.path:
            self.name.clear()
        self.field, entries = field, list(field.entries(state.document))
        while len(self._entries) > len(entries):
            (gone := self._entries.pop()).hide()
            gone.deleteLater()
        for fields in entries[len(self._entries) :]:
            self._entries.append(_Entry(fields, self._apply))
            self._rows.addWidget(self._entries[-1])
        for entry, fields in zip(self._entries, entries, strict=True):
            for editor, each in zip(entry.own, fields, strict=True):
                editor.show_field(each, state)
        taken = [fields[0].path[-1] for fields in entries]
        self.name.offer([name for name in field.new_key().choices(state.names) if name not in taken])
        self.refuse("")

    def editors(self) -> Iterator[FieldEditor]:
        yield self
        yield from (each for entry in self._entries for editor in entry.own for each in editor.editors())

    def parts(self) -> list[QWidget]:
        return [
            *(part for entry in self._entries for part in (*entry.own, entry.remove)),
            self.name,
            self.add_button,
        ]

    def add(self) -> bool:
        if is_added := self.attempt(partial(self.field.add, key=self.name.text().strip())):
            self.name.clear()
            self._entries[-1].own[-1].target.setFocus()
        return is_added

    def commit(self) -> bool:
        return not self.name.text().strip() or self.add()
