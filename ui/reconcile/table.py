"""The reconciliation's rows, and the card for each state."""

from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QSizePolicy,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from inspector.audit.reconciliation.rows import ReconciledRow, RowState
from inspector.signoff.period.study import PeriodStudy
from inspector.values.characters import visible
from inspector.views.reconciled import LOOKS, row_words, worth
from ui.look import theme
from ui.widgets.badge import badge_size, paint_badge
from ui.widgets.controls import style_table
from ui.widgets.rows import Index, Rows, paint_row, paint_text
from ui.widgets.text import tooltip

_SHARES = {
    "Date": 7,
    "Item": 11,
    "Supplier": 16,
    "Approved": 10,
    "Agents ran": 11,
    "Bank": 11,
    "": 5,
    "Result": 13,
    "Cause": 8,
    "Review": 8,
}
_FIGURES, _RESULT, _REVIEW = range(3, 6), 7, 9
_ORDERS: dict[int, Callable[[ReconciledRow], Decimal | str]] = {
    0: lambda row: row.day,
    3: lambda row: -(row.approved or Decimal(0)),
    4: lambda row: -(row.ran or Decimal(0)),
    5: lambda row: -(row.bank or Decimal(0)),
}
_REVIEW_TONES = {"Lapsed": "warn", "Fail": "bad", "To recover": "warn", "New": "info", "To test": "plain"}


class RowTable(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[ReconciledRow] = []
        self._given = self.rows
        self._study: PeriodStudy | None = None
        self._is_sample = False
        self._sorted_by = _RESULT
        self.cells = lru_cache(maxsize=512)(self._cells)
        self._model = Rows(
            lambda at, column: self.cells(self.rows[at])[column], self, list(_SHARES), _FIGURES
        )
        self.setModel(self._model)
        style_table(self, "Approvals, acts and debits")
        self.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 14)
        self.setItemDelegate(_RowCells(self))
        self.horizontalHeader().sectionClicked.connect(self._sort)

    def fill(self, study: PeriodStudy | None, rows: list[ReconciledRow], is_sample: bool, key: str) -> None:
        """`key` is that of the row to stay on. If it has gone, its place is kept."""
        at, scrolled = self.currentIndex().row(), self.verticalScrollBar().value()
        self._study, self._given, self._is_sample = study, rows, is_sample
        self.cells.cache_clear()
        by = self._sorted_by
        self.rows = (
            rows
            if by == _RESULT
            else sorted(rows, key=_ORDERS.get(by, lambda row: self.cells(row)[by].casefold()))
        )
        self._model.reset(len(rows))
        self.updateGeometries()
        self.verticalScrollBar().setValue(scrolled)
        self.go_to(
            next((n for n, row in enumerate(self.rows) if row.key == key), max(min(at, len(rows) - 1), 0))
        )

    def go_to(self, at: int) -> None:
        self.setCurrentIndex(self._model.index(at, 0))

    @property
    def current(self) -> ReconciledRow | None:
        return self.rows[at] if 0 <= (at := self.currentIndex().row()) < len(self.rows) else None

    def chosen(self) -> list[ReconciledRow]:
        stretches = self.selectionModel().selection().toList()
        return [
            self.rows[at]
            for at in sorted({at for each in stretches for at in range(each.top(), each.bottom() + 1)})
        ]

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        for at, share in enumerate(_SHARES.values()):
            self.setColumnWidth(at, self.viewport().width() * share // 100)

    def _sort(self, column: int) -> None:
        self._sorted_by = column
        self.fill(self._study, self._given, self._is_sample, self.current.key if self.current else "")

    def _cells(self, row: ReconciledRow) -> tuple[str, ...]:
        words = row_words(row)
        day = words.day.rpartition(" ")[0]
        cells = day, words.item or "–", words.party, words.approved, words.ran, words.bank, words.currency
        return *map(visible, cells), LOOKS[row.state].sign.text, visible(words.cause), self._review(row)

    def _review(self, row: ReconciledRow) -> str:
        if (study := self._study) is None:
            return ""
        if self._is_sample:
            return mark.word if (mark := study.reviews.sample_mark(row)) else "To test"
        return review.word if (review := study.reviews.of_row(row)) else "New" * study.is_new(row)


class _RowCells(QStyledItemDelegate):
    def __init__(self, table: RowTable) -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, column, colours = self._table.rows[index.row()], index.column(), theme.current()
        cells, box = self._table.cells(row), QRectF(option.rect).adjusted(7, 0, -1, -1)
        text, font, colour = cells[column], theme.font(0.95), colours.text
        paint_row(painter, option, edge=not column)
        if column == _RESULT:
            at = QPointF(box.x() - 4, box.center().y() - badge_size(text).height() / 2)
            paint_badge(painter, at, *LOOKS[row.state].sign, limit=box.width() + 4)
            return
        if column in _FIGURES:
            if row.state in ("differs", "twice") and text not in ("–", cells[3]) and row.approved:
                font, colour = theme.font(0.95, bold=True), theme.tone("bad").ink
            box.setLeft(max(box.right() - 5 - QFontMetricsF(font).horizontalAdvance(text), box.left()))
        elif column == _REVIEW:
            colour = theme.tone(_REVIEW_TONES.get(text, "good")).ink
        elif column > _FIGURES[-1]:
            colour = colours.muted
        paint_text(painter, box, text, font, colour)


class StateCard(QAbstractButton):
    """How many rows are in a state, and their worth. Choosing it lists them."""

    def __init__(self, state: RowState) -> None:
        super().__init__()
        self.state, self._count, self._worth = state, "", ""
        self.setCheckable(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_rows(self, rows: list[ReconciledRow], currency: str) -> None:
        sums = worth(rows)
        shown, whole = sums.get(currency) or next(iter(sums.values()), ""), ", ".join(sums.values())
        self._count, self._worth = f"{len(rows):,}", shown + " +" * (len(sums) > 1)
        self.setAccessibleName(f"{LOOKS[self.state].sign.text}: {self._count}. {whole}")
        self.setToolTip(tooltip(whole))
        self.setVisible(bool(rows) or self.state == "as-approved")
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(120, self.fontMetrics().height() * 3 + 32)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, box = theme.current(), QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        inside, line = box.adjusted(8, 8, -4, -6), self.fontMetrics().height()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.accent if self.isChecked() or self.hasFocus() else colours.rule))
            painter.setBrush(QColor(colours.selection if self.isChecked() else colours.surface))
            painter.drawRoundedRect(box, 8, 8)
            paint_badge(
                painter, inside.topLeft() - QPointF(3, 0), *LOOKS[self.state].sign, limit=inside.width() + 4
            )
            paint_text(
                painter,
                inside.adjusted(1, line + 7, 0, -line),
                self._count,
                theme.font(1.55, bold=True),
                colours.text,
            )
            inside.setTop(inside.bottom() - line)
            paint_text(painter, inside, self._worth, theme.font(0.92), colours.muted)
