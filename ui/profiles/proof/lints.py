"""The lints of the profile being edited."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from inspector.values.characters import visible
from inspector.workbench.profiles.lints import Lint
from ui.compose.verdicts import SEVERITY_LOOKS
from ui.look.glyphs import icon
from ui.widgets.layout import Pane


class LintList(Pane):
    chosen = Signal(str)  # a lint's place

    def __init__(self) -> None:
        self.list = QListWidget()
        self.list.setAccessibleName("Lints")
        self.list.setWordWrap(True)
        self.list.setIconSize(QSize(13, 13))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        super().__init__(self.list, margin=6)
        self.lints: Sequence[Lint] = ()
        self.list.itemActivated.connect(self._choose)

    def show_lints(self, lints: Sequence[Lint]) -> None:
        self.lints = lints
        self.list.clear()
        for lint in lints:
            word, tone, glyph = SEVERITY_LOOKS[lint.severity]
            text = visible(f"{word} at {lint.place}:  {lint.reason} {lint.remedy}")
            QListWidgetItem(icon(glyph, tone), text, self.list)
        if not lints:
            QListWidgetItem(icon("check", "good"), "No errors and no warnings.", self.list)

    def _choose(self, item: QListWidgetItem) -> None:
        if self.lints:
            self.chosen.emit(self.lints[self.list.row(item)].place)
