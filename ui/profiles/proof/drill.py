"""The fault drill: what the audit sees of each fault, and what to do about those that it never sees."""

from collections import Counter
from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox

from inspector.protocol.finding import counted, listed
from inspector.protocol.profiles.lineage import Document
from inspector.values.characters import visible
from inspector.workbench.profiles.drill import SIGHTINGS, Drill, advice, audited, run_drill
from inspector.workbench.profiles.editing.sections import guard, leave_out
from inspector.workbench.rehearsal.cases import rehearsable_asks
from ui.profiles.page import Change, Page
from ui.profiles.proof.grid import LOOKS, NO_FAULT, DrillGrid
from ui.shell.session import Session
from ui.widgets.badge import Badge
from ui.widgets.controls import button
from ui.widgets.layout import Card, column, row
from ui.widgets.text import ElidedLabel, Label


class DrillPage(Page):
    slot_chosen = Signal(str)  # its key

    def __init__(self, session: Session, change: Change) -> None:
        super().__init__(session)
        self._change = change
        self.drill: Drill | None = None
        self.ask = QComboBox()
        self.ask.setAccessibleName("Ask")
        self.ask.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.headline, self.account, self.advice = ElidedLabel(role="heading"), Label(), Label(role="muted")
        self.key = {sighting: Badge() for sighting in SIGHTINGS}
        self.grid = DrillGrid()
        self.guard_button = button("Guard it", lambda: self._decide(guard))
        self.leave_button = button("It plays no part", lambda: self._decide(leave_out))
        self.edit_button = button("Edit the slot", lambda: self.slot_chosen.emit(self._gap()))
        self.open_button = button("Open in the timeline", self.open_cell)
        self.ask.currentIndexChanged.connect(self._run)
        self.grid.selectionModel().currentChanged.connect(self._show_cell)
        self.grid.activated.connect(self.open_cell)

        top = row(self.ask, self.headline, *self.key.values(), spacing=6)
        top.setStretch(1, 1)
        detail = row(
            column(self.account, self.advice, spacing=2),
            self.guard_button,
            self.leave_button,
            self.edit_button,
            self.open_button,
        )
        detail.setStretch(0, 1)
        body = column(top, self.grid, Card(detail, margin=8), spacing=6, margin=12)
        body.setStretch(1, 1)
        self.set_body(body)

    def work_out(self) -> None:
        if self.profile:
            asks, chosen = rehearsable_asks(self.profile), self.ask.currentData()
            self.ask.blockSignals(True)
            self.ask.clear()
            for ask in asks:
                self.ask.addItem(visible(ask), ask)
            self.ask.setCurrentIndex(asks.index(chosen) if chosen in asks else 0)
            self.ask.blockSignals(False)
            self._run()

    def open_cell(self) -> None:
        if self.drill and (probe := self.grid.selected()):
            plant = probe.plant
            self.session.show_chain(audited(self.drill.profile, plant.case, plant.fault, probe.medium)[0])

    def _run(self) -> None:
        if profile := self.profile:
            ask = self.ask.currentData()
            self.headline.setText("Drilling…")
            self.start(
                lambda job: run_drill(profile, ask, cancelled=job.cancelled), self._show, f"Drilling {ask}"
            )

    def _show(self, drill: Drill) -> None:
        self.drill, tally = drill, Counter(probe.sighting for probe in drill.probes)
        if drill.false_alarms:
            self.show_empty(
                "Clean work is faulted, so a drill would prove nothing", "\n".join(drill.false_alarms[:4])
            )
            return
        gaps = listed(drill.gaps) if len(drill.gaps) < 4 else counted(len(drill.gaps), "slot")
        self.headline.setText(
            f"Faults get through in {gaps}" if drill.gaps else "Every changed value is seen"
        )
        for sighting, words in SIGHTINGS.items():
            self.key[sighting].set(
                f"{tally[sighting]} {words.lower().replace(' the act', '')}", *LOOKS[sighting]
            )
        self.grid.show_drill(drill)
        self._show_cell()

    def _gap(self) -> str | None:
        probe = self.grid.selected()
        return probe.plant.slot if probe and probe.sighting == "unseen" else None

    def _show_cell(self) -> None:
        drill, probe, slot = self.drill, self.grid.selected(), self._gap()
        self.account.setText(str(probe or NO_FAULT))
        self.advice.setText(advice(drill, slot) if drill and slot else "")
        self.advice.setVisible(slot is not None)
        self.open_button.setEnabled(probe is not None)
        self.edit_button.setVisible(bool(drill and slot and drill.is_guarded(slot)))
        for each in (self.guard_button, self.leave_button):
            each.setVisible(bool(drill and slot and not drill.is_guarded(slot)))

    def _decide(self, edit: Callable[[Document, str, list[str]], None]) -> None:
        if (drill := self.drill) and (slot := self._gap()):
            self._change(lambda document: edit(document, drill.ask, [slot]))
