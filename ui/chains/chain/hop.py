"""The selected hop, side by side: as values, or as text with the changes marked."""

from PySide6.QtCore import QModelIndex, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QResizeEvent, QTextCharFormat, QTextLayout, QTextOption
from PySide6.QtWidgets import (
    QButtonGroup,
    QFrame,
    QStackedWidget,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from inspector.reports.places import places_of, spelled_out, whereabouts
from inspector.values.characters import visible
from inspector.views.hop.comparison import HopComparison, Side, Stated, compare_hop
from inspector.views.plain import short_name
from ui.chains.chain.focus import Focus
from ui.look import theme
from ui.widgets.badge import badge_size, paint_badge
from ui.widgets.controls import EmptyState, button, style_table
from ui.widgets.layout import Pane, column, row
from ui.widgets.marked import MarkedText
from ui.widgets.rows import Index, Rows, paint_text
from ui.widgets.text import ElidedLabel, Label, clipped, tooltip

_INSET = 10  # pixels from a column's edge to its text


class HopView(Pane):
    def __init__(self, focus: Focus) -> None:
        super().__init__(margin=0, spacing=0)
        self._focus = focus
        self._places: list[str] = []
        self.comparison: HopComparison | None = None
        self.heads = [_SideHead() for _ in range(3)]
        self.values = _SideValues(focus)
        self.texts = [MarkedText(name, tallest=None) for name in ("Before", "Handed over", "After")]
        self.sentence = Label()
        self.as_values, self.as_text = button("Values", role="flat"), button("Text", role="flat")
        self.as_text.setToolTip(tooltip("The messages as logged, with the changes marked"))
        self.switch = QWidget()  # for the corner of the tabs
        self.switch.setLayout(row(self.as_values, self.as_text, spacing=0, margin=1))
        self._corner = QWidget()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.values)
        self._pages.addWidget(Pane(row(*self.texts, spacing=6), margin=6))
        self._top, self._footer = QFrame(), QFrame()
        self._top.setProperty("role", "bar")
        self._top.setLayout(row(self._corner, *self.heads, spacing=0))
        self._footer.setProperty("role", "footer")
        self._footer.setLayout(column(self.sentence))
        self.sentence.setContentsMargins(_INSET, 7, _INSET, 7)
        self._no_hop = EmptyState("", "This message is part of no handover. Select one that is.", role="pane")
        for part, stretch in ((self._top, 0), (self._pages, 1), (self._no_hop, 1), (self._footer, 0)):
            self.body.addWidget(part, stretch)
        self._modes = QButtonGroup(self)
        for at, mode in enumerate((self.as_values, self.as_text)):
            mode.setCheckable(True)
            self._modes.addButton(mode, at)
        self.as_values.setChecked(True)
        self._modes.idToggled.connect(self._show)
        focus.chain_changed.connect(self._find_places)
        focus.moved.connect(self._compare)

    def switch_mode(self) -> None:
        (self.as_text if self.as_values.isChecked() else self.as_values).setChecked(True)

    def _find_places(self) -> None:
        self._places = whereabouts(self._focus.chain) if self._focus.chain else []
        self.comparison = None

    def _compare(self) -> None:
        chain, message = self._focus.chain, self._focus.message
        comparison = compare_hop(chain, message, self._focus.until) if chain and message else None
        if comparison is None or comparison != self.comparison:
            self.comparison = comparison
            self._show()

    def _show(self) -> None:
        chain, comparison, as_text = self._focus.chain, self.comparison, self.as_text.isChecked()
        for part in (self._top, self._pages):
            part.setVisible(comparison is not None)
        self._no_hop.setVisible(comparison is None)
        self._footer.setVisible(bool(comparison and comparison.sentence))
        if chain is None or comparison is None:
            return
        self.sentence.setText(clipped(comparison.sentence, 320))
        as_text = as_text or not comparison.slots
        self._pages.setCurrentIndex(int(as_text))
        self.values.fill(comparison, [visible(chain.profile.label(slot)) for slot in comparison.slots])
        self._corner.setFixedWidth(0 if as_text else self.values.label_width)
        for side, head, text in zip(comparison.sides, self.heads, self.texts, strict=True):
            if side.message:
                in_full = spelled_out(places_of(chain, side.message), "\n")
                head.set(side.heading, self._places[side.message.at], in_full)
            else:
                head.set(side.heading, short_name(side.origin), side.origin)
            if as_text:
                text.setAccessibleName(visible(side.heading))
                text.setPlaceholderText(side.instead)
                text.show_text(side.message.entry.text if side.message else "", side.marks)


class _SideHead(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.heading = Label(role="heading")
        self.place = ElidedLabel(role="small", elide=Qt.TextElideMode.ElideMiddle)
        self.setLayout(column(self.heading, None, self.place, spacing=0))
        self.setContentsMargins(_INSET, 5, 2, 5)
        policy = self.sizePolicy()
        policy.setHorizontalPolicy(policy.Policy.Ignored)  # so that the three are equally wide
        self.setSizePolicy(policy)

    def set(self, heading: str, place: str, in_full: str) -> None:
        self.heading.setText(clipped(heading[:1].upper() + heading[1:], 70))
        self.place.setText(place)
        self.place.setToolTip(tooltip(in_full))


class _SideValues(QTableView):
    """A row for each slot. Its columns lie under the heads, which both modes share."""

    def __init__(self, focus: Focus) -> None:
        super().__init__()
        self._focus = focus
        self.slots: list[str] = []
        self.labels: list[str] = []
        self.sides: tuple[Side, ...] = ()
        self.label_width = 0
        self._rows = Rows(self._words, self, ("Value", "Before", "Handed over", "After"))
        self.setModel(self._rows)
        style_table(self, "The values of this hop")
        self.horizontalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectItems)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setItemDelegate(_StatedCells(self))
        self.selectionModel().currentChanged.connect(self._picked)

    def fill(self, comparison: HopComparison, labels: list[str]) -> None:
        self.slots, self.sides, self.labels = comparison.slots, comparison.sides, labels
        widest = max(map(self.fontMetrics().horizontalAdvance, labels), default=0)
        self.label_width = min(max(widest + _INSET + 4, 120), 180)
        self.clearSpans()
        self._rows.reset(len(labels))
        for at, side in enumerate(self.sides, 1):
            if not side.values and len(labels) > 1:
                self.setSpan(0, at, len(labels), 1)
        self._spread()
        self.scrollToTop()

    def cell(self, row: int, column: int) -> Stated:
        side = self.sides[column - 1]
        return side.values.get(self.slots[row]) or Stated(absent=side.instead)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._spread()

    def _spread(self) -> None:
        for at, width in enumerate((self.label_width, *[(self.width() - self.label_width) // 3] * 2)):
            self.setColumnWidth(at, width)
        for at in range(len(self.slots)):
            self.setRowHeight(at, self.sizeHintForRow(at))

    def _picked(self, index: QModelIndex) -> None:
        if index.isValid():
            self._focus.select(self._focus.at, self.slots[index.row()])

    def _words(self, row: int, column: int) -> str:
        if not column:
            return self.labels[row]
        return f"{self.labels[row]}, {self.sides[column - 1].heading}: {self.cell(row, column)}"


class _StatedCells(QStyledItemDelegate):
    """A value wraps, so that a changed character is never cut off."""

    def __init__(self, view: _SideValues) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        view, least = self._view, self._view.verticalHeader().defaultSectionSize()
        if not index.column() or not view.sides[index.column() - 1].values:
            return QSize(0, least)
        cell, width = view.cell(index.row(), index.column()), view.columnWidth(index.column()) - _INSET - 2
        layout = _laid_out(cell, width)
        below = _badge_place(layout, cell, width).y() + least if cell.sign else 0
        return QSize(0, round(max(layout.boundingRect().height() + 7, below, least)))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view, colours, rect = self._view, theme.current(), option.rect
        box = QRectF(rect).adjusted(_INSET, 3, -2, 0)
        painter.save()
        if view.hasFocus() and index == view.currentIndex():
            painter.fillRect(rect, QColor(colours.selection))
        if not index.column():
            box.setHeight(view.fontMetrics().height())
            paint_text(painter, box, view.labels[index.row()], theme.font(), colours.muted)
        else:
            cell = view.cell(index.row(), index.column())
            layout = _laid_out(cell, box.width())
            painter.fillRect(rect.x(), rect.y(), 1, rect.height(), QColor(colours.rule))
            painter.setPen(QColor(colours.text if cell.text else colours.muted))
            layout.draw(painter, box.topLeft())
            if cell.sign:
                at = box.topLeft() + _badge_place(layout, cell, box.width()) - QPointF(0, 1)
                paint_badge(painter, at, *cell.sign, limit=box.right() - at.x())
        painter.restore()


def _laid_out(cell: Stated, width: float) -> QTextLayout:
    text = cell.text or ("" if cell.sign else cell.absent)
    layout, option, style = QTextLayout(text, theme.font()), QTextOption(), QTextCharFormat()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    style.setForeground(QColor(theme.tone(cell.tone).ink))
    style.setBackground(QColor(theme.tone(cell.tone).wash))
    style.setFontWeight(QFont.Weight.Bold)
    style.setFontUnderline(True)
    stretches = []
    for start, end in cell.marked:
        stretch = QTextLayout.FormatRange()
        stretch.start, stretch.length, stretch.format = _units(text[:start]), _units(text[start:end]), style
        stretches.append(stretch)
    layout.setFormats(stretches)
    layout.beginLayout()
    top = 0.0
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        line.setPosition(QPointF(0, top))
        top += line.height()
    layout.endLayout()
    return layout


def _units(text: str) -> int:
    """Qt counts a character beyond the first 65,536 as two."""
    return sum(1 + (ord(character) > 0xFFFF) for character in text)


def _badge_place(layout: QTextLayout, cell: Stated, width: float) -> QPointF:
    """After the value if there is room, and otherwise under it."""
    if not (cell.text and cell.sign):
        return QPointF()
    last = layout.lineAt(layout.lineCount() - 1)
    x = last.naturalTextWidth() + 6
    fits = x + badge_size(cell.sign.text, cell.sign.glyph).width() <= width
    return QPointF(x, last.y()) if fits else QPointF(0, last.y() + last.height() + 3)
