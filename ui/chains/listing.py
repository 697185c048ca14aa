"""The chains, as a list or as a table. Both are paged and sorted by the index."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from inspector.values.characters import visible
from inspector.values.times import plain_day
from inspector.views.plain import plain_item
from inspector.workspace.listing import Listing
from inspector.workspace.summary import Summary
from ui.look import theme
from ui.look.glyphs import paint_glyph
from ui.widgets.badge import badge_size, paint_badge
from ui.widgets.controls import style_table
from ui.widgets.rows import Index, Rows, paint_row, paint_text


def _item(summary: Summary) -> str:
    return plain_item(summary.item or "")


def _day(summary: Summary) -> str:
    return "" if summary.time is None else plain_day(summary.time)


class _ChainColumn(NamedTuple):
    heading: str
    text: Callable[[Summary], str]
    share: int  # of the width
    orders: tuple[str, str]  # at the first click on its heading, and at the second
    falling: bool = False  # the first of them
    is_figure: bool = False


_COLUMNS = (
    _ChainColumn("Verdict", lambda s: s.standing, 14, ("Worst first", "Best first"), True),
    _ChainColumn("Party", lambda s: s.party, 19, ("Party, A to Z", "Party, Z to A")),
    _ChainColumn("Sum", lambda s: s.amount, 12, ("Largest sum", "Smallest sum"), True, True),
    _ChainColumn("Item", _item, 13, ("Item, A to Z", "Item, Z to A")),
    _ChainColumn("Date", _day, 9, ("Newest first", "Oldest first"), True),
    _ChainColumn("Hops", lambda s: f"{s.hops:,}", 6, ("Most hops", "Fewest hops"), True, True),
    _ChainColumn("Cause", lambda s: s.fault, 27, ("Cause, A to Z", "Cause, Z to A")),
)


class ChainList(QTableView):
    """As a list it is a table of one column, since a QListView visits every row when it lays itself out."""

    picked = Signal(object)  # the Summary that the user moved to
    order_wanted = Signal(str)  # a name in ORDERS

    def __init__(self, review_of: Callable[[Summary], str]) -> None:
        super().__init__()
        self.summaries, self.review_of = Listing(), review_of
        self.is_table = False
        self._rows = Rows(self._words, self)
        self._quiet = False
        self._heads = _SortingHeads(self)
        self.setHorizontalHeader(self._heads)
        self.setModel(self._rows)
        style_table(self, "Chains")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._delegates = _ListRows(self), _TableCells(self)
        self.show_as_table(False)
        self.selectionModel().currentRowChanged.connect(self._moved)
        self._heads.sectionClicked.connect(self._sort)

    def show_as_table(self, is_table: bool) -> None:
        at, line = self.currentIndex().row(), self.fontMetrics().height()
        self.is_table = is_table
        self._heads.setVisible(is_table)
        self.setItemDelegate(self._delegates[is_table])
        self.verticalHeader().setDefaultSectionSize(line + 14 if is_table else line * 3 + 21)
        self._rows.reset(len(self.summaries), [c.heading for c in _COLUMNS] if is_table else [""])
        self._spread()
        self.mark(self.summaries[at] if at >= 0 else None)

    def show_order(self, order: str) -> None:
        self._heads.order = order
        self._heads.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._spread()

    def _spread(self) -> None:
        for at, column in enumerate(_COLUMNS if self.is_table else _COLUMNS[:1]):
            self.setColumnWidth(at, self.viewport().width() * column.share // 100)

    def _sort(self, at: int) -> None:
        first, second = _COLUMNS[at].orders
        self.order_wanted.emit(second if self._heads.order == first else first)

    def fill(self, summaries: Listing, selected: Summary | None) -> None:
        """Show other rows, with the selected one where it was on screen."""
        was, scrolled = self.currentIndex().row(), self.verticalScrollBar().value()
        in_view = was >= 0 and self.visualRect(self.currentIndex()).intersects(self.viewport().rect())
        self.summaries = summaries
        self._rows.reset(len(summaries))
        self.updateGeometries()
        now = self.mark(selected)
        self.verticalScrollBar().setValue(scrolled + now - was if in_view and now is not None else scrolled)

    def mark(self, summary: Summary | None) -> int | None:
        """Select a chain's row, if it has one, without announcing it."""
        at = self.summaries.row_of(summary.id) if summary else None
        self._quiet = True
        self.setCurrentIndex(QModelIndex() if at is None else self._rows.index(at, 0))
        self._quiet = False
        return at

    def _moved(self, index: QModelIndex) -> None:
        if index.isValid() and not self._quiet:
            self.picked.emit(self.summaries[index.row()])

    def _words(self, row: int, column: int) -> str:
        summary = self.summaries[row]
        if self.is_table:
            return _COLUMNS[column].text(summary)
        facts = " · ".join(filter(None, (*_lead(summary), _item(summary), _day(summary))))
        return f"{facts}. {summary.standing}. {summary.fault}\nChain {summary.id} {self.review_of(summary)}".rstrip()


def _lead(summary: Summary) -> tuple[str, str]:
    """Work with no party or no sum is named by its title, which says what kind it is."""
    return (summary.party, summary.amount) if summary.party and summary.amount else (summary.title, "")


class _SortingHeads(QHeaderView):
    def __init__(self, chains: ChainList) -> None:
        super().__init__(Qt.Orientation.Horizontal, chains)
        self.order = ""
        self.setSectionsClickable(True)

    def paintSection(self, painter: QPainter, rect: QRect, logicalIndex: int) -> None:
        column, colours, font = _COLUMNS[logicalIndex], theme.current(), theme.font(bold=True)
        painter.fillRect(rect, QColor(colours.surface))
        painter.fillRect(rect.x(), rect.bottom(), rect.width(), 1, QColor(colours.outline))
        box, is_sorted = _text_box(rect, column, column.heading, font), self.order in column.orders
        width = paint_text(painter, box, column.heading, font, colours.text if is_sorted else colours.muted)
        if is_sorted:
            glyph = "down" if column.falling == (self.order == column.orders[0]) else "up"
            paint_glyph(
                painter, QRectF(box.x() + width + 3, box.y(), 10, box.height()), glyph, colours.accent
            )


def _text_box(cell: QRect, column: _ChainColumn, text: str, font: QFont) -> QRectF:
    box = QRectF(cell).adjusted(12, 0, -16 if column.is_figure else -2, -1)
    if column.is_figure:
        box.setLeft(max(box.right() - QFontMetricsF(font).horizontalAdvance(text), box.left()))
    return box


class _TableCells(QStyledItemDelegate):
    def __init__(self, chains: ChainList) -> None:
        super().__init__(chains)
        self._chains = chains

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        summary, column = self._chains.summaries[index.row()], _COLUMNS[index.column()]
        paint_row(painter, option, edge=not index.column())
        text = visible(column.text(summary))
        box = _text_box(option.rect, column, text, theme.font())
        if column is _COLUMNS[-1]:
            box = _paint_review(painter, box.adjusted(0, 0, -8, 0), self._chains.review_of(summary))
        if index.column():
            paint_text(painter, box, text, theme.font(), theme.current().text)
        else:
            at = QPointF(box.x(), box.center().y() - badge_size(text).height() / 2)
            paint_badge(painter, at, text, summary.tone, limit=box.width())


class _ListRows(QStyledItemDelegate):
    """Party and sum; item, date and verdict; cause."""

    def __init__(self, chains: ChainList) -> None:
        super().__init__(chains)
        self._chains = chains

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        summary, colours = self._chains.summaries[index.row()], theme.current()
        paint_row(painter, option)
        line = QRectF(option.rect).adjusted(12, 6, -8, -6)
        line.setHeight(line.height() / 3)
        (name, amount), bold = _lead(summary), theme.font(0.97, bold=True)
        width = QFontMetricsF(bold).horizontalAdvance(amount)
        paint_text(painter, line.adjusted(max(line.width() - width, 0), 0, 0, 0), amount, bold, colours.text)
        _paint_whole(
            painter, line.adjusted(0, 0, -width - 8 * bool(width), 0), [name], colours.text, bold=True
        )
        line.translate(0, line.height())
        size = badge_size(summary.standing)
        at = QPointF(line.right() - size.width(), line.center().y() - size.height() / 2)
        paint_badge(painter, at, summary.standing, summary.tone)
        day = _day(summary)
        facts = [" · ".join(filter(None, (_item(summary), each))) for each in (day, day.rpartition(" ")[0])]
        _paint_whole(painter, line.adjusted(0, 0, -size.width() - 5, 0), facts, colours.muted)
        causes = [summary.fault, summary.fault.partition(" · ")[0]]
        last = _paint_review(painter, line.translated(0, line.height()), self._chains.review_of(summary))
        _paint_whole(painter, last, causes, colours.muted)


def _paint_review(painter: QPainter, box: QRectF, word: str) -> QRectF:
    """At the right of a box. Returns what is left of it."""
    font = theme.font(0.88, bold=True)
    width = QFontMetricsF(font).horizontalAdvance(word)
    paint_text(painter, box.adjusted(box.width() - width, 0, 0, 0), word, font, theme.tone("info").ink)
    return box.adjusted(0, 0, -width - 6 * bool(word), 0)


def _paint_whole(
    painter: QPainter, box: QRectF, wordings: list[str], colour: str, bold: bool = False
) -> None:
    """The first wording that fits. The last is set smaller before it is cut short."""
    sizes = [theme.font(scale, bold=bold) for scale in (0.97 if bold else 0.93, 0.88, 0.82)]
    tries = [*((text, sizes[0]) for text in wordings), *((wordings[-1], font) for font in sizes[1:])]
    fitting = (each for each in tries if QFontMetricsF(each[1]).horizontalAdvance(each[0]) <= box.width())
    text, font = next(fitting, tries[-1])
    paint_text(painter, box, visible(text), font, colour)
