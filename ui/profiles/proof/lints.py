"""The lints of the profile being edited."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QListWidgetItem

from inspector.values.characters import visible
from inspector.workbench.profiles.lints import Lint
from ui.compose.verdicts import SEVERITY_LOOKS
from ui.look.glyphs import icon
from ui.profiles.sentences import SentenceList
from ui.widgets.layout import Pane


class LintList(Pane):
    chosen = Signal(str)  # a lint's place

    def __init__(self) -> None:
        self.list = SentenceList("Lints")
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

    def _choose(self, item: QListWidgetItem) -> None:
        self.chosen.emit(self.lints[self.list.row(item)].place)
