"""The filter box, its one-click filters and the saved ones."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QStringListModel, Qt, QTimer, Signal
from PySide6.QtWidgets import QCompleter, QInputDialog, QLineEdit, QListView, QMenu, QToolButton, QWidget

from inspector.workspace.filters.completion import completions
from inspector.workspace.filters.query import FIELDS, FilterError, narrowed
from ui.look.glyphs import icon
from ui.shell.session import Session
from ui.widgets.badge import Chip
from ui.widgets.controls import glyph_button
from ui.widgets.layout import Flow, column, row
from ui.widgets.text import Label, clipped, menu_text, restyle, tooltip

_QUICK = {
    "drift": ("Changed", "bad", "differs"),
    "dropped": ("Left out", "warn", "minus"),
    "digest": ("Misheard", "digest", "hash"),
}
_HINT = (
    "Words, field:value, amt>1000, and, or, not, brackets.\nFields: "
    + ", ".join(FIELDS)
    + ", or any tag or value by its name, such as supplier."
)


class FilterBox(QWidget):
    entered = Signal()  # the user has finished typing a sound filter

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._fault: FilterError | None = None
        self.edit = QLineEdit(
            session.filter, placeholderText="Search, or filter: amount>1000", clearButtonEnabled=True
        )
        self.edit.setAccessibleName("Filter")
        self.edit.setToolTip(tooltip(_HINT))
        self.edit.addAction(icon("search", "plain"), QLineEdit.ActionPosition.LeadingPosition)
        self._choices = QStringListModel(self)
        self.completer = QCompleter(self._choices, self)
        self.completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.completer.setWidget(self.edit)
        self._popup = QListView()
        self.completer.setPopup(self._popup)
        self._popup.setAccessibleName("Completions")
        self._popup.setProperty("role", "popup")
        self.edit.installEventFilter(self)
        self._popup.installEventFilter(self)
        self.error = Label(tone="bad")
        self.error.hide()
        self.saved_menu = QMenu(self)
        self.saved = glyph_button("bookmark", "Saved filters")
        self.saved.setMenu(self.saved_menu)
        self.saved.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.chips = {code: Chip(*look) for code, look in _QUICK.items()}
        self.setLayout(
            column(
                row(self.edit, self.saved, spacing=2),
                self.error,
                Flow(*self.chips.values(), spacing=1),
                spacing=6,
            )
        )
        self._pause = QTimer(self, singleShot=True, interval=200)

        self._pause.timeout.connect(self.apply)
        self.edit.textChanged.connect(lambda: self._pause.start())
        self.edit.textEdited.connect(self._offer)
        self.edit.returnPressed.connect(self._enter)
        self.completer.activated.connect(self._complete)
        self.saved_menu.aboutToShow.connect(self._list_saved)
        for code, chip in self.chips.items():
            chip.clicked.connect(lambda on, code=code: self._toggle(f"finding:{code}", on))
        session.filter_changed.connect(self._follow_filter)
        session.summaries_changed.connect(self._count)
        self._count()

    def apply(self, text: str | None = None) -> bool:
        """Filter by `text`, or by what is typed. A faulty filter is explained, and the last one stays."""
        if text is not None:
            self.edit.setText(text)
        self._pause.stop()
        self._fault = None
        try:
            if self.edit.text() != self._session.filter:
                self._session.set_filter(self.edit.text())
        except FilterError as error:
            self._fault = error
        # A word that is being completed is unfinished, not wrong.
        self._explain("" if self._popup.isVisible() else str(self._fault or ""))
        return self._fault is None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and self._popup.isVisible():
            event.accept()  # Esc closes the completions, whatever else it may be a key for
        elif event.type() == QEvent.Type.Hide and watched is self._popup:
            self._pause.start()
        return False

    def saved_filters(self) -> dict[str, str]:
        stored: dict[str, object] = self._session.settings.get("filters", {})
        return {name: str(text) for name, text in stored.items()}

    def ask_to_save(self) -> None:
        dialog = QInputDialog(self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Save this filter")
        dialog.setLabelText("Name")
        dialog.setTextValue(self._session.filter)
        dialog.textValueSelected.connect(self._save)
        dialog.open()

    def _save(self, name: str) -> None:
        text = self._session.filter
        self._session.settings.set("filters", {**self.saved_filters(), name.strip() or text: text})

    def _forget(self, name: str) -> None:
        self._session.settings.set("filters", {n: t for n, t in self.saved_filters().items() if n != name})

    def _list_saved(self) -> None:
        menu, saved = self.saved_menu, self.saved_filters()
        menu.clear()
        for name, text in saved.items():
            menu.addAction(menu_text(name), partial(self.apply, text))
        menu.addSeparator()
        menu.addAction("Save this filter…", self.ask_to_save).setEnabled(bool(self._session.filter.strip()))
        for name in (name for name, text in saved.items() if text == self._session.filter):
            menu.addAction(menu_text(f"Forget “{name}”"), partial(self._forget, name))

    def _explain(self, fault: str) -> None:
        self.error.setText(clipped(fault, 170))
        self.error.setToolTip(tooltip(fault))
        self.error.setVisible(bool(fault))
        self.edit.setAccessibleDescription(fault)
        restyle(self.edit, tone="bad" if fault else None)

    def _enter(self) -> None:
        self._popup.hide()
        if self.apply():
            self.entered.emit()
        elif self._fault:
            start, end = self._fault.span
            self.edit.setSelection(start, end - start)

    def _offer(self, text: str) -> None:
        at_a_word = text[-1:].strip() and self.edit.cursorPosition() == len(text)
        offers = [o for o in completions(text, self._session.summaries) if o != text] if at_a_word else []
        self._choices.setStringList(offers)
        if offers:
            self.completer.complete()
        else:
            self._popup.hide()

    def _complete(self, text: str) -> None:
        self.edit.setText(text)
        if text.endswith(":"):
            QTimer.singleShot(0, self, lambda: self._offer(text))

    def _toggle(self, term: str, on: bool) -> None:
        text = self._session.filter
        if not on and self.apply(" ".join(word for word in text.split(" ") if word != term)):
            return
        self.apply(narrowed(text, term) if on else "")

    def _follow_filter(self) -> None:
        text = self._session.filter
        if self.edit.text() != text:
            self.edit.setText(text)
        self._explain("")
        for code, chip in self.chips.items():
            chip.setChecked(f"finding:{code}" in text.split())

    def _count(self) -> None:
        query = "SELECT f.code, count(DISTINCT f.chain) FROM findings f JOIN chosen c ON c.key = f.chain GROUP BY 1"
        counts = dict.fromkeys(self.chips, 0) | {
            row[0]: row[1] for row in self._session.summaries.rows(query)
        }
        for code, chip in self.chips.items():
            chip.setText(f"{_QUICK[code][0]} {counts[code]:,}")
            chip.setAccessibleName(f"Only the {counts[code]:,} chains with the finding {code}")
