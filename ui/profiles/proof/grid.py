"""The drill's grid: a row for each slot, a column for each place of a fault, and a glyph for the worst result."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from inspector.values.characters import visible
from inspector.workbench.profiles.drill import Drill, Probe, worst
from inspector.workbench.rehearsal.scripts import SITES
from ui.look import theme
from ui.look.glyphs import paint_glyph
from ui.widgets.controls import style_table
from ui.widgets.rows import TOP, Index
from ui.widgets.text import clipped, tooltip

LOOKS = {
    "before": ("good", "check"),
    "after": ("info", "info"),
    "doubted": ("warn", "alert"),
    "unseen": ("bad", "cross"),
}
COLUMNS = [(medium, site) for medium, sites in SITES.items() for site in sites]
NO_FAULT = "No such fault can befall this slot."
_HEADINGS = {"draft": "first", "prepare": "statement", "commit": "ran"}
_ROLE = Qt.ItemDataRole


class _Cells(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.slots: list[str] = []
        self.probes: dict[tuple[int, int], list[Probe]] = {}

    def show(self, drill: Drill) -> None:
        self.beginResetModel()
        self.slots, self.probes = drill.slots, {}
        for probe in drill.probes:
            cell = self.slots.index(probe.plant.slot), COLUMNS.index((probe.medium, probe.plant.site))
            self.probes.setdefault(cell, []).append(probe)
        self.endResetModel()

    def probe(self, index: Index) -> Probe | None:
        return worst(self.probes.get((index.row(), index.column()), ()))

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.slots)

    def columnCount(self, parent: Index = TOP) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role != _ROLE.DisplayRole:
            return None
        if orientation == Qt.Orientation.Vertical:
            return visible(clipped(self.slots[section], 24))
        medium, site = COLUMNS[section]
        return f"{medium.title()}\n{_HEADINGS.get(site, site)}"

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in (_ROLE.ToolTipRole, _ROLE.AccessibleTextRole):
            return None
        text = str(self.probe(index) or NO_FAULT)
        return tooltip(text) if role == _ROLE.ToolTipRole else text


class _Glyphs(QStyledItemDelegate):
    def __init__(self, cells: _Cells) -> None:
        super().__init__(cells)
        self._cells = cells

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        now, probe, at = theme.current(), self._cells.probe(index), index.column()
        opens_medium = at and COLUMNS[at][0] != COLUMNS[at - 1][0]
        box = QRectF(option.rect).adjusted(8 if opens_medium else 1.5, 1.5, -1.5, -1.5)
        tone, glyph = LOOKS[probe.sighting] if probe else ("plain", "minus")
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        selected = option.state & QStyle.StateFlag.State_Selected
        painter.setPen(QPen(QColor(now.text), 1.6) if selected else Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.tone(tone).wash if probe else now.surface))
        painter.drawRoundedRect(box, 4, 4)
        spot = QRectF(0, 0, 11, 11)
        spot.moveCenter(box.center())
        paint_glyph(painter, spot, glyph, theme.tone(tone).ink if probe else now.outline)
        painter.restore()


class DrillGrid(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.cells = _Cells(self)
        self.setModel(self.cells)
        self.setItemDelegate(_Glyphs(self.cells))
        style_table(self, "Faults by slot")
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectItems)
        self.setCornerButtonEnabled(False)
        side, top = self.verticalHeader(), self.horizontalHeader()
        side.show()
        side.setStyleSheet("QHeaderView::section { padding: 0 12px 0 0; border: none; font-weight: 400; }")
        side.setHighlightSections(False)
        side.setMinimumSectionSize(1)
        side.setDefaultSectionSize(self.fontMetrics().height() + 5)
        side.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        top.setStyleSheet("QHeaderView::section { padding: 2px 0; }")
        top.setDefaultAlignment(Qt.AlignmentFlag.AlignCenter)
        top.setStretchLastSection(False)
        top.setMinimumSectionSize(self.fontMetrics().horizontalAdvance("statement") + 14)
        top.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)

    def show_drill(self, drill: Drill) -> None:
        """The selection goes to the first of the worst cells."""
        self.cells.show(drill)
        if probe := worst(drill.probes):
            self.select(probe.plant.slot, probe.medium, probe.plant.site)

    def select(self, slot: str, medium: str, site: str) -> None:
        column = next(at for at, place in enumerate(COLUMNS) if place == (medium, site))
        self.setCurrentIndex(self.cells.index(self.cells.slots.index(slot), column))

    def selected(self) -> Probe | None:
        return self.cells.probe(self.currentIndex())
