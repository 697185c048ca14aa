"""Tables that ask only for the rows on screen, however many there are."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem

from ui.look import theme
from ui.widgets.text import tooltip

Index = QModelIndex | QPersistentModelIndex
TOP = QModelIndex()
ONE_LINE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
_SPOKEN = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)


class Rows(QAbstractTableModel):
    """A model over any sequence. `words` gives a cell's text, which is also its tooltip and spoken name."""

    def __init__(
        self,
        words: Callable[[int, int], str],
        parent: QObject,
        headings: Sequence[str] = ("",),
        figures: Sequence[int] = (),
    ) -> None:
        super().__init__(parent)
        self._words, self._headings, self._count = words, headings, 0
        self._labels: Sequence[str] = ()
        self._figures = figures  # the columns whose headings stand at the right

    def reset(self, count: int, headings: Sequence[str] | None = None, labels: Sequence[str] = ()) -> None:
        self.beginResetModel()
        self._count, self._labels = count, labels
        self._headings = self._headings if headings is None else headings
        self.endResetModel()

    def retitle(self, headings: Sequence[str]) -> None:
        if headings != self._headings:
            self._headings = headings
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(headings) - 1)

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else self._count

    def columnCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self._headings)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role in _SPOKEN:
            return self._words(index.row(), index.column())
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(self._words(index.row(), index.column()))
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        names = self._headings if orientation == Qt.Orientation.Horizontal else self._labels
        if not 0 <= section < len(names):
            return None
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(names[section])
        if role == Qt.ItemDataRole.TextAlignmentRole and section in self._figures:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return names[section] if role in _SPOKEN else None


def paint_text(painter: QPainter, box: QRectF, text: str, font: QFont, colour: str) -> float:
    """One line, cut short with an ellipsis if it must be. Returns its width."""
    if not text:
        return 0
    metrics = QFontMetricsF(font)
    if (width := metrics.horizontalAdvance(text)) > box.width() + 1:
        text, width = metrics.elidedText(text, Qt.TextElideMode.ElideRight, box.width()), box.width()
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(box, ONE_LINE, text)
    return width


def paint_row(painter: QPainter, option: QStyleOptionViewItem, edge: bool = True) -> None:
    """A ruled row. The selected one has a bar at its edge, stronger when its list has the keyboard."""
    colours, box = theme.current(), option.rect
    if option.state & QStyle.StateFlag.State_Selected:
        painter.fillRect(box, QColor(colours.selection))
        if edge:
            bar = colours.accent if option.widget.hasFocus() else colours.outline
            painter.fillRect(box.x(), box.y(), 3, box.height(), QColor(bar))
    painter.fillRect(box.x(), box.bottom(), box.width(), 1, QColor(colours.rule))
