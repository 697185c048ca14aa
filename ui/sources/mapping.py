"""The dialog in which a book's columns are matched to a profile's slots."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QGridLayout, QWidget

from inspector.books.headings import ROLES, UNSURE
from inspector.books.loading import Survey
from inspector.protocol.finding import counted
from inspector.protocol.profiles.profile import ROUTING, Profile
from inspector.values.characters import visible
from ui.widgets.badge import Badge
from ui.widgets.controls import button
from ui.widgets.layout import Pane, column, row, scrolling
from ui.widgets.text import ElidedLabel, Label, Section

_DATE_ORDERS = {
    "Do not guess: report it": None,
    "3 October (day first)": True,
    "10 March (month first)": False,
}


def _targets(profile: Profile) -> Iterator[tuple[str, str | None]]:
    yield "Not used", None
    for key in dict.fromkeys(("item", "ask", *profile.own_slots, *profile.guide.slots, "due", "to")):
        if key not in ROUTING - {"to"}:
            yield f"{profile.label(key)} ({key})", key
        for at, part in enumerate(profile.guide.slot(key).parts):
            yield f"{profile.label(key)}: its {part.names[0].replace('_', ' ')} part", f"{key}.{at}"
    yield from ((label, role) for role, label in ROLES.items())


class MappingDialog(QDialog):
    def __init__(self, name: str, survey: Survey, day_first: bool | None, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Match the columns")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._offered = {**survey.columns, **dict.fromkeys(survey.unsure, UNSURE)}
        self.choices: dict[str, QComboBox] = {}
        grid = QGridLayout()
        grid.setHorizontalSpacing(14)
        grid.setColumnStretch(1, 1)
        for at, title in enumerate(("Column", "Its first values", "Holds")):
            grid.addWidget(Section(title), 0, at)
        for at, (heading, slot) in enumerate(self._offered.items(), 1):
            box = self.choices[heading] = QComboBox()
            box.setAccessibleName(f"What the column {visible(heading)} holds")
            for label, target in _targets(survey.profile):
                box.addItem(visible(label), target)
            if slot and box.findData(slot) < 0:
                doubt = "Not sure: have its rows read by a person"
                box.addItem(doubt if slot == UNSURE else visible(survey.profile.label(slot)), slot)
            box.setCurrentIndex(box.findData(slot) if slot else 0)
            box.currentIndexChanged.connect(self._check)
            grid.addWidget(Label(heading[:40], "heading", wrap=False), at, 0)
            grid.addWidget(ElidedLabel(" · ".join(survey.samples[heading]), "muted"), at, 1)
            grid.addWidget(box, at, 2)
            if heading in survey.unsure:
                grid.addWidget(Badge("may bear on payment", "warn", "question"), at, 3)
            elif heading in survey.unmatched:
                grid.addWidget(Badge("not recognised", "warn", "question"), at, 3)
        self.dates = QComboBox()
        self.dates.setAccessibleName("How to read an ambiguous date")
        self.dates.addItems(list(_DATE_ORDERS))
        self.dates.setCurrentIndex(list(_DATE_ORDERS.values()).index(day_first))
        self.load = button("Load", self.accept, "primary")
        self.load.setDefault(True)
        advice = (
            f"{counted(survey.rows, 'row')}, read under the {survey.profile.name} profile. "
            "A column that is not used verifies nothing."
        )
        foot = row(
            Label("Read 03/10/2026 as", wrap=False),
            self.dates,
            None,
            button("Cancel", self.reject),
            self.load,
        )
        table = scrolling(Pane(grid, None, margin=2))
        self.setLayout(column(Label(name, "title"), Label(advice, "muted"), table, foot, margin=16))
        self.resize(860, min(230 + 34 * len(self.choices), 640))
        self._check()

    def changes(self) -> dict[str, str | None]:
        """The headings that the user has mapped otherwise than the profile would."""
        chosen = {heading: box.currentData() for heading, box in self.choices.items()}
        return {heading: slot for heading, slot in chosen.items() if slot != self._offered[heading]}

    def day_first(self) -> bool | None:
        return _DATE_ORDERS[self.dates.currentText()]

    def _check(self) -> None:
        self.load.setEnabled(any(box.currentData() not in (None, UNSURE) for box in self.choices.values()))
