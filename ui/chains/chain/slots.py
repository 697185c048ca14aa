"""The slot matrix on screen."""

from itertools import accumulate

from PySide6.QtCore import QModelIndex, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from inspector.views.matrix import Matrix, MatrixCell, MatrixColumn, Sizes
from ui.chains.chain.focus import Focus
from ui.look import theme
from ui.look.glyphs import paint_glyph
from ui.widgets.controls import style_table
from ui.widgets.rows import Index, Rows, paint_text

_MEASURED = 40  # with more columns than this, all are given one width
_NARROWEST, _WIDEST = 34, 230


class SlotMatrix(QTableView):
    def __init__(self, focus: Focus) -> None:
        super().__init__()
        self.focus = focus
        self.matrix: Matrix | None = None
        self.lit: int | None = None  # the column of the selected message
        self.sizes: Sizes | None = None
        self._widths: list[list[int]] = []
        self._rows = Rows(self._words, self)
        self.setModel(self._rows)
        style_table(self, "Values by hop")
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectItems)
        self.setCornerButtonEnabled(False)
        self.horizontalHeader().setStretchLastSection(False)
        self.horizontalHeader().setMinimumSectionSize(_NARROWEST)
        self.horizontalHeader().setDefaultSectionSize(110)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        labels = self.verticalHeader()
        labels.show()
        labels.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        labels.setSectionsClickable(False)
        labels.setMinimumSectionSize(1)
        labels.setDefaultSectionSize(self.fontMetrics().height() + 7)
        labels.setMaximumWidth(190)
        labels.setProperty("role", "labels")
        self.setItemDelegate(_SlotCells(self))
        self.selectionModel().currentChanged.connect(self._picked)
        self.clicked.connect(self._picked)
        focus.chain_changed.connect(self._fill)
        focus.moved.connect(self._follow)

    def cell(self, row: int, column: int) -> MatrixCell:
        assert self.matrix is not None
        shown, until = self.matrix.columns[column], self.focus.until
        if row < len(self.matrix.slots):
            return self.matrix.cell(self.matrix.slots[row], shown, until)
        return self.sizes.cell(shown, until) if self.sizes else MatrixCell("blank")

    def show_sizes(self, sizes: Sizes) -> None:
        self.sizes = sizes
        self._label()
        self._follow()

    def natural_height(self) -> int:
        rows = self.verticalHeader().defaultSectionSize() * self._rows.rowCount()
        return rows + self.horizontalHeader().sizeHint().height() + 12

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._spread()

    def _fill(self) -> None:
        self.matrix = Matrix(self.focus.chain) if self.focus.chain else None
        self.sizes = None

    def _label(self) -> None:
        matrix = self.matrix
        if matrix is None or not matrix.slots or self.sizes is None:
            self._widths = []
            self._rows.reset(0, [])
            return
        labels = [*map(matrix.label, matrix.slots), f"Size in {self.sizes.unit}"]
        self._rows.reset(len(labels), [column.heading for column in matrix.columns], labels)
        self._widths = (
            [self._measure(at) for at in range(len(matrix.columns))]
            if len(matrix.columns) <= _MEASURED
            else []
        )
        self._spread()

    def _measure(self, column: int) -> list[int]:
        """Rising widths, which show: glyphs alone, the values that differ, every fault, and everything."""
        assert self.matrix is not None
        shown, plain = self.matrix.columns[column], QFontMetrics(theme.font())
        heading = QFontMetrics(theme.font(bold=True)).horizontalAdvance(shown.heading) + 20
        bare = _NARROWEST if shown.brief != shown.heading else heading
        values, faults, whole = bare, bare, heading
        for slot in self.matrix.slots:
            cell = self.matrix.cell(slot, shown)
            width = plain.horizontalAdvance(f"{cell.text} {cell.note}".strip()) + (34 if cell.glyph else 17)
            whole = max(whole, width)
            if cell.state == "drift" or (shown.kind == "baseline" and slot in self.matrix.faulty):
                values = max(values, width)
            elif cell.tone in ("bad", "warn"):
                faults = max(faults, width)
        return [min(width, _WIDEST) for width in accumulate((bare, values, faults, whole), max)]

    def _spread(self) -> None:
        """Every column stays in view for as long as its glyphs fit, since the last one says what ran."""
        room = self.viewport().width()
        totals = [sum(widths[step] for widths in self._widths) for step in range(4)]
        step = max((at for at in range(3) if totals[at] <= room), default=0)
        share = min(max(room - totals[step], 0) / max(totals[step + 1] - totals[step], 1), 1)
        spare = max(room - totals[-1], 0) // max(len(self._widths), 1)
        for at, widths in enumerate(self._widths):
            low, high = widths[step : step + 2]
            self.setColumnWidth(at, int(low + (high - low) * share) + spare)
        if self.matrix and self._widths:
            self._rows.retitle(self._headings_that_fit(self.matrix.columns))

    def _headings_that_fit(self, columns: list[MatrixColumn]) -> list[str]:
        bold, briefs = QFontMetrics(theme.font(bold=True)), [column.brief for column in columns]
        for headings in ([c.heading for c in columns], [f"Hop {b}" if b.isdecimal() else b for b in briefs]):
            if all(
                bold.horizontalAdvance(text) + 19 <= self.columnWidth(at) for at, text in enumerate(headings)
            ):
                return headings
        return briefs

    def _picked(self, index: QModelIndex) -> None:
        if self.matrix and index.isValid() and self.selectionModel().currentIndex() == index:
            message = self.matrix.columns[index.column()].message
            slot = self.matrix.slots[index.row()] if index.row() < len(self.matrix.slots) else None
            self.focus.select(message.at if message else self.focus.at, slot)

    def _follow(self) -> None:
        message = self.focus.message
        self.lit = self.matrix.column_of(message) if self.matrix and message else None
        if self.lit is not None and self._rows.rowCount():
            rows = range(self._rows.rowCount())
            faulty = next((at for at in rows if self.cell(at, self.lit).tone in ("bad", "warn")), None)
            if not self.hasFocus():
                self.scrollTo(self._rows.index(max(self.rowAt(0), 0) if faulty is None else faulty, self.lit))
        self.viewport().update()

    def _words(self, row: int, column: int) -> str:
        label = self._rows.headerData(row, Qt.Orientation.Vertical)
        heading = self.matrix.columns[column].heading if self.matrix else ""
        return f"{label}, {heading}: {self.cell(row, column).meaning}"


class _SlotCells(QStyledItemDelegate):
    def __init__(self, view: SlotMatrix) -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view, colours, rect = self._view, theme.current(), option.rect
        cell = view.cell(index.row(), index.column())
        tone = theme.tone(cell.tone)
        if cell.stands_out or index.column() == view.lit:
            painter.fillRect(rect, QColor(tone.wash if cell.stands_out else colours.selection))
        painter.fillRect(rect.x(), rect.bottom(), rect.width(), 1, QColor(colours.rule))
        box = QRectF(rect).adjusted(9, 0, -6, -1)
        if cell.glyph:
            paint_glyph(painter, QRectF(box.x(), box.y(), 11, box.height()), cell.glyph, tone.ink)
            box.setLeft(box.x() + 17)
        used = paint_text(painter, box, cell.text, theme.font(), tone.ink if cell.glyph else colours.text)
        paint_text(painter, box.adjusted(used + 7, 0, 0, 0), cell.note, theme.font(0.85), colours.muted)
        if view.hasFocus() and index == view.currentIndex():
            painter.setPen(QColor(colours.accent))
            painter.drawRect(rect.adjusted(0, 0, -1, -1))
