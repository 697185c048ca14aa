"""Every finding of one chain, as a list."""

from PySide6.QtCore import QModelIndex, QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableView

from inspector.protocol.finding import Finding
from inspector.values.characters import visible
from inspector.views.marks import qualifiers, sign
from ui.chains.chain.focus import Focus
from ui.look import theme
from ui.widgets.badge import badge_size, paint_badge
from ui.widgets.controls import style_table
from ui.widgets.rows import Index, Rows, paint_row, paint_text


class FindingList(QTableView):
    def __init__(self, focus: Focus) -> None:
        super().__init__()
        self.findings: list[Finding] = []
        self._focus = focus
        self._rows = Rows(self.words, self, ["Finding", "Hop", "By", "What happened"])
        self.setModel(self._rows)
        style_table(self, "Findings in this chain")
        self.setItemDelegate(_FindingDelegate(self))
        self.selectionModel().currentRowChanged.connect(self._picked)
        focus.chain_changed.connect(self._fill)
        focus.moved.connect(self._follow)

    def words(self, row: int, column: int) -> str:
        finding = self.findings[row]
        sentence = " ".join([finding.message, *(f"({words})" for words in qualifiers(finding))])
        return (sign(finding).text, str(finding.hop or ""), visible(finding.agent or ""), sentence)[column]

    def _fill(self) -> None:
        self.findings = self._focus.chain.findings if self._focus.chain else []
        self._rows.reset(len(self.findings))
        widest = max((badge_size(text).width() for text in {sign(f).text for f in self.findings}), default=60)
        for at, width in enumerate((int(widest) + 16, 46, 104)):
            self.setColumnWidth(at, width)

    def _picked(self, index: QModelIndex) -> None:
        if index.isValid() and (at := self.findings[index.row()].at) is not None and at != self._focus.at:
            self._focus.select(at)

    def _follow(self) -> None:
        current = self.currentIndex()
        if not current.isValid() or self.findings[current.row()].at != self._focus.at:
            here = next(
                (row for row, finding in enumerate(self.findings) if finding.at == self._focus.at), -1
            )
            self.setCurrentIndex(self._rows.index(here, 0))


class _FindingDelegate(QStyledItemDelegate):
    def __init__(self, view: FindingList) -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        paint_row(painter, option, edge=index.column() == 0)
        box = QRectF(option.rect).adjusted(9, 0, -4, -1)
        if index.column():
            paint_text(
                painter,
                box,
                self._view.words(index.row(), index.column()),
                theme.font(),
                theme.current().text,
            )
        else:
            at = QPointF(box.x(), box.center().y() - badge_size("").height() / 2)
            paint_badge(painter, at, *sign(self._view.findings[index.row()]), limit=box.width())
