"""One of the overview's tables, any cell of which can be chosen."""

from decimal import Decimal
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView, QTableView

from inspector.values.characters import visible
from inspector.workspace.statistics.rates import Rate
from inspector.workspace.statistics.tables import Cell, Table
from ui.look import theme
from ui.widgets.controls import style_table
from ui.widgets.rows import Index

_ROOT = QModelIndex()
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_MOST_ROWS = 12  # shown at once


class _TableModel(QAbstractTableModel):
    table = Table("", "", "", [], [])

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.table.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.table.headings)

    def cell(self, index: Index) -> Cell:
        return self.table.rows[index.row()][index.column()]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return visible(self.table.headings[section])
        if (
            role == Qt.ItemDataRole.TextAlignmentRole
            and orientation == Qt.Orientation.Horizontal
            and self.table.rows
        ):
            return _RIGHT if isinstance(self.table.rows[0][section].value, Decimal) else None
        return None

    def data(self, index: Index, role: int = 0) -> Any:
        cell = self.cell(index)
        if role == Qt.ItemDataRole.DisplayRole:
            return cell.text
        if role == Qt.ItemDataRole.TextAlignmentRole and isinstance(cell.value, Decimal):
            return _RIGHT
        is_nil = not (cell.value.count if isinstance(cell.value, Rate) else cell.value)
        if role == Qt.ItemDataRole.ForegroundRole and (cell.tone or is_nil):
            return QColor(theme.tone(cell.tone).ink if cell.tone else theme.current().muted)
        return None


class TableGrid(QTableView):
    chosen = Signal(str)  # a cell's filter

    def __init__(self) -> None:
        super().__init__()
        self._model = _TableModel(self)
        self.setModel(self._model)
        style_table(self, "")
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectItems)
        self.horizontalHeader().setResizeContentsPrecision(50)
        self.horizontalHeader().setMaximumSectionSize(320)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(self._choose)

    def show_table(self, table: Table) -> None:
        row, column = self.currentIndex().row(), self.currentIndex().column()
        self._model.beginResetModel()
        self._model.table = table
        self._model.endResetModel()
        self.setCurrentIndex(self._model.index(row, column))
        self.resizeColumnsToContents()
        has_sums = bool(table.rows) and isinstance(table.rows[0][-1].value, Decimal)
        mode = QHeaderView.ResizeMode
        self.horizontalHeader().setStretchLastSection(not has_sums)
        self.horizontalHeader().setSectionResizeMode(mode.Stretch if has_sums else mode.Interactive)
        if has_sums:
            self.horizontalHeader().setSectionResizeMode(0, mode.ResizeToContents)
        rows = min(len(table.rows), _MOST_ROWS) * self.verticalHeader().defaultSectionSize()
        bar = self.horizontalScrollBar().sizeHint().height()
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + rows + bar + 2)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._choose(self.currentIndex())
        elif event.matches(QKeySequence.StandardKey.Copy) and self.currentIndex().isValid():
            QGuiApplication.clipboard().setText(self._model.cell(self.currentIndex()).text)
        else:
            super().keyPressEvent(event)

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid() and (query := self._model.cell(index).query) is not None:
            self.chosen.emit(query)
