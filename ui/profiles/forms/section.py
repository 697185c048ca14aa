"""One page of the forms: its rows in a list, and the form of the chosen one."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from inspector.values.characters import visible
from inspector.workbench.profiles.editing.fields import FormField
from inspector.workbench.profiles.editing.sections import FormRow, FormSection, remove_row
from inspector.workbench.profiles.pins import PinResult
from ui.look.glyphs import icon
from ui.profiles.forms.cells import Apply, FieldEditor, FormState
from ui.profiles.forms.groups import FieldGrid, tab_in_order
from ui.widgets.controls import button
from ui.widgets.layout import Card, Pane, row, scrolling
from ui.widgets.text import ElidedLabel, Label, restyle, tooltip


class SectionPage(QWidget):
    def __init__(self, section: FormSection, apply: Apply) -> None:
        super().__init__()
        self.section, self._apply = section, apply
        self._state: FormState | None = None
        self._pins: dict[str, PinResult] = {}
        self.rows: list[FormRow] = []
        self._at = 0  # the row that the form shows
        self.list = QTreeWidget(columnCount=2)
        self.list.setAccessibleName(section.title)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setIconSize(QSize(13, 13))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Interactive)
        self.name = QLineEdit(placeholderText=f"New {section.noun}")
        self.name.setAccessibleName(f"New {section.noun}")
        self.add_button, self.remove_button = (
            button("Add", self.add),
            button(f"Remove this {section.noun}", self.remove),
        )
        self.refusal, self.hint, self.title = (
            Label(tone="bad"),
            Label(section.hint, "muted"),
            ElidedLabel(role="title"),
        )
        self.reason = Label()
        self.result = Card(self.reason)
        self.form = FieldGrid(apply, 128)
        self._scroll = scrolling(
            Pane(
                self.hint, row(self.title, None, self.remove_button), self.result, self.form, None, margin=14
            )
        )
        side = Pane(row(self.name, self.add_button, spacing=4), self.refusal, self.list, spacing=6, margin=10)
        side.setFixedWidth(310)
        self.setLayout(row(side, self._scroll, spacing=0))
        side.setVisible(bool(section.noun))
        self.refusal.hide()
        self.name.returnPressed.connect(self.add)
        self.list.currentItemChanged.connect(self._chosen)

    def show_state(self, state: FormState | None, pins: Sequence[PinResult] = ()) -> None:
        """None where the document has no shape that forms can show."""
        self._state, self._pins = state, {pin.place: pin for pin in pins}
        self.rows = list(self.section.rows(state.document)) if state else []
        self._at = max(min(self._at, len(self.rows) - 1), 0)
        self.hint.setText(self.section.hint if state else "This cannot be shown until the JSON is mended.")
        self.name.setEnabled(state is not None)
        self._list_rows()
        self._show_row()

    def commit(self) -> bool:
        """Write what is still being typed. False if any of it is refused."""
        return all([editor.commit() for editor in list(self.form.editors())])  # noqa: C419

    def add(self) -> None:
        add, name, before = self.section.add, self.name.text().strip(), [each.name for each in self.rows]
        if add is None or not self.commit():
            return
        self.refusal.setText(reason := self._apply(lambda document: add(document, name)))
        self.refusal.setVisible(bool(reason))
        if not reason:
            self.name.clear()
            self.select(next((at for at, each in enumerate(self.rows) if each.name not in before), self._at))
            self.form.own[min(1, len(self.form.own) - 1)].target.setFocus()

    def remove(self) -> None:
        self.commit()
        if self.rows:
            chosen = self.rows[self._at]
            self._apply(lambda document: remove_row(document, chosen))

    def select(self, at: int) -> None:
        if item := self.list.topLevelItem(at):
            self.list.setCurrentItem(item)

    def editor(self, place: str) -> FieldEditor:
        """Of a map's key and its value, which share a place, the key."""
        return next(editor for editor in self.form.editors() if editor.field.place == place)

    def go_to(self, at: int, field: FormField) -> None:
        self.select(at)
        (editor := self.editor(field.place)).target.setFocus()
        QApplication.sendPostedEvents()  # the form has to be laid out before it can be scrolled
        self._scroll.ensureWidgetVisible(editor, 0, 60)

    def _pin(self, each: FormRow) -> PinResult | None:
        places = (pin for place, pin in self._pins.items() if each.fields[0].place.startswith(place))
        return next(places, None)

    def _list_rows(self) -> None:
        self.list.blockSignals(True)
        while self.list.topLevelItemCount() > len(self.rows):
            self.list.takeTopLevelItem(0)
        for at, each in enumerate(self.rows):
            item, pin = self.list.topLevelItem(at) or QTreeWidgetItem(self.list), self._pin(each)
            for place, text in enumerate(
                (each.name, ("holds" if pin.holds else "fails") if pin else each.summary)
            ):
                item.setText(place, visible(text))
                item.setToolTip(place, tooltip(text))
            item.setIcon(0, icon(*_looks(pin)[::-1]) if pin else QIcon())
        self.list.setColumnWidth(0, min(max(self.list.sizeHintForColumn(0) + 8, 76), 220))
        self.select(self._at)
        self.list.blockSignals(False)

    def _chosen(self) -> None:
        wanted = self.list.currentIndex().row()
        self.commit()
        self._at = max(wanted, 0)
        self.show_state(self._state, list(self._pins.values()))

    def _show_row(self) -> None:
        chosen = self.rows[self._at] if self.rows else None
        pin = chosen and self._pin(chosen)
        self.title.setText(
            chosen.name if chosen else f"No {self.section.noun} yet" * (self._state is not None)
        )
        self.title.setVisible(bool(self.section.noun))
        self.remove_button.setVisible(bool(chosen and chosen.paths))
        self.result.setVisible(bool(pin))
        if pin:
            self.reason.setText(f"{'This pin holds' if pin.holds else 'This pin fails'}. {pin.reason}")
            restyle(self.result, tone=_looks(pin)[0])
        self.form.setVisible(chosen is not None)
        if self._state:
            self.form.show_fields(chosen.fields if chosen else [], self._state)
            tab_in_order([self.name, self.add_button, self.list, *self.form.own, self.remove_button])


def _looks(pin: PinResult) -> tuple[str, str]:
    return ("bad", "cross") if not pin.holds else ("warn", "alert") if pin.is_vague else ("good", "check")
