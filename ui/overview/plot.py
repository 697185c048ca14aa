"""Rows of bars, any of which can be chosen by mouse or keyboard."""

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QFontMetrics,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip

# After PySide6, or pyqtgraph would look for another binding.
import numpy as np  # isort: skip
import pyqtgraph as pg  # isort: skip

from inspector.values.characters import visible
from inspector.views.palette import Tone
from ui.look import theme
from ui.overview.charts import Bar, Chart
from ui.widgets.text import tooltip

_THICKNESS = 0.74  # of a row
_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1}


class BarPlot(pg.PlotWidget):  # type: ignore[misc]
    chosen = Signal(str)  # a bar's filter

    def __init__(self) -> None:
        self.chart = Chart()
        self.boxes: list[tuple[QRectF, Bar]] = []  # in the plot's own units
        self._labels: list[pg.TextItem] = []
        self._ring: pg.BarGraphItem | None = None
        self._at = 0
        super().__init__(background=None, enableMenu=False)
        self.setStyleSheet("background: transparent")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._view = self.plotItem.getViewBox()
        self._view.setMouseEnabled(False, False)
        self._view.invertY()
        self._view.sigResized.connect(self._fit_labels)
        self.plotItem.hideButtons()
        self.plotItem.showAxis("right")

    def show_chart(self, chart: Chart) -> None:
        self.chart, self.boxes = chart, []
        for at, row in enumerate(chart.rows):
            start = 0.0
            for bar in row.bars:
                self.boxes.append((QRectF(start, at - _THICKNESS / 2, bar.length, _THICKNESS), bar))
                start += bar.length
        self._at = min(self._at, max(len(self.boxes) - 1, 0))
        self.plotItem.clear()
        self._labels, self._ring = [], None
        self._draw_axes()
        if self.boxes:
            self._draw_bars()
            self._draw_marks()
        self._fit_labels()
        self._mark_current()
        line = self.fontMetrics().height()
        self.setFixedHeight(len(chart.rows) * (line + 13) + line + 14)

    def bar_at(self, position: QPoint) -> Bar | None:
        point = self._view.mapSceneToView(self.mapToScene(position))
        hit = next((bar for box, bar in self.boxes if box.contains(point)), None)
        if hit is None and 0 <= (at := round(point.y())) < len(self.chart.rows):
            bars = self.chart.rows[at].bars  # a lone bar may be too short to aim at, so its row stands for it
            return bars[0] if len(bars) == 1 else None
        return hit

    def position_of(self, bar: Bar) -> QPoint:
        box = next(box for box, each in self.boxes if each is bar)
        position: QPoint = self.mapFromScene(self._view.mapViewToScene(box.center()))
        return position

    def draw_into(self, painter: QPainter, target: QRect) -> None:
        """Lays the scene out for the target first, since a plot hidden behind its table has no size."""
        shown = self.plotItem.geometry()
        self.plotItem.setGeometry(QRectF(0, 0, target.width(), target.height()))
        self.plotItem.layout.activate()
        self.scene().prepareForPaint()
        self.scene().render(painter, QRectF(target), self.plotItem.geometry())
        self.plotItem.setGeometry(shown)

    def _draw_axes(self) -> None:
        colours, rows, font = theme.current(), self.chart.rows, theme.font(0.92)
        metrics = QFontMetrics(font)
        names = [metrics.elidedText(visible(row.name), Qt.TextElideMode.ElideMiddle, 150) for row in rows]
        for side, texts in (("left", names), ("right", [row.figure for row in rows]), ("bottom", None)):
            axis = self.plotItem.getAxis(side)
            axis.setStyle(tickFont=font, tickLength=0, tickTextOffset=6, hideOverlappingLabels=False)
            axis.setPen(pg.mkPen(None))
            axis.setStyle(tickAlpha=0)
            axis.setTextPen(colours.text if side == "left" else colours.muted)
            if texts is not None:
                axis.setStyle(textFillLimits=[(0, 2)])
                axis.setTicks([list(enumerate(texts))])
                axis.setWidth(max(map(metrics.horizontalAdvance, texts), default=0) + 12)
        longest = 1.0 if self.chart.is_share else max((box.right() for box, _ in self.boxes), default=1.0)
        marks = _scale(longest, self.chart.is_share)
        self.plotItem.getAxis("bottom").setTicks([marks])
        self._view.setRange(
            xRange=(-longest / 200, longest * 1.01), yRange=(-0.5, len(rows) - 0.5), padding=0
        )
        for value, _ in marks:
            self.plotItem.addItem(pg.InfiniteLine(value, pen=pg.mkPen(colours.rule)))

    def _draw_bars(self) -> None:
        boxes, tones = [box for box, _ in self.boxes], [theme.tone(bar.tone) for _, bar in self.boxes]
        bars = pg.BarGraphItem(
            x0=[box.left() for box in boxes], x1=[box.right() for box in boxes],
            y0=[box.top() for box in boxes], y1=[box.bottom() for box in boxes],
            brushes=[QColor(tone.wash) for tone in tones], pens=[pg.mkPen(_edge(tone)) for tone in tones],
        )  # fmt: skip
        self.plotItem.addItem(bars)
        for box, tone in zip(boxes, tones, strict=True):
            label = pg.TextItem(color=tone.ink, anchor=(0.5, 0.5))
            label.setFont(theme.font(0.86, bold=True))
            label.setPos(box.center())
            self.plotItem.addItem(label)
            self._labels.append(label)

    def _draw_marks(self) -> None:
        colours = theme.current()
        spans = [
            (at, row.bars[0].length, *row.interval) for at, row in enumerate(self.chart.rows) if row.interval
        ]
        if spans:
            y, x, low, high = np.array(spans).T
            pen = pg.mkPen(colours.text, width=1.3)
            self.plotItem.addItem(pg.ErrorBarItem(x=x, y=y, left=x - low, right=high - x, beam=0.3, pen=pen))
        if self.chart.floor is not None:
            pen = pg.mkPen(colours.tones["bad"].ink, width=1.5, style=Qt.PenStyle.DashLine)
            self.plotItem.addItem(pg.InfiniteLine(self.chart.floor, pen=pen))

    def _fit_labels(self) -> None:
        metrics, (start, end) = QFontMetrics(theme.font(0.86, bold=True)), self._view.viewRange()[0]
        for label, (box, bar) in zip(self._labels, self.boxes, strict=True):
            room = box.width() / (end - start) * self._view.width() - 6
            label.setText(next((text for text in bar.labels if metrics.horizontalAdvance(text) <= room), ""))

    def _mark_current(self) -> None:
        if self._ring is not None:
            self.plotItem.removeItem(self._ring)
            self._ring = None
        if self.boxes and self.hasFocus():
            box, bar = self.boxes[self._at]
            pen = pg.mkPen(theme.current().text, width=2)
            edges = {"x0": [box.left()], "x1": [box.right()], "y0": [box.top()], "y1": [box.bottom()]}
            self._ring = pg.BarGraphItem(**edges, pen=pen, brush=pg.mkBrush(None))
            self.plotItem.addItem(self._ring)
            self.setAccessibleDescription(visible(bar.said))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.boxes and (step := _STEPS.get(Qt.Key(event.key()))):
            self._at = (self._at + step) % len(self.boxes)
            self._mark_current()
        elif self.boxes and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.chosen.emit(self.boxes[self._at][1].query)
        else:
            event.ignore()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self._mark_current()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if self.plotItem is not None:
            self._mark_current()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (bar := self.bar_at(event.position().toPoint())):
            self.chosen.emit(bar.query)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()  # the scene saw no press

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        over = self.bar_at(event.position().toPoint()) is not None
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if over else Qt.CursorShape.ArrowCursor)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the page scrolls

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            bar = self.bar_at(event.pos())
            QToolTip.showText(event.globalPos(), tooltip(bar.said if bar else ""), self)
            return True
        return bool(super().viewportEvent(event))


def _edge(tone: Tone) -> QColor:
    colour = QColor(tone.ink)
    colour.setAlphaF(0.45)
    return colour


def _scale(longest: float, is_share: bool) -> list[tuple[float, str]]:
    if is_share:
        return [(fifth / 5, f"{fifth * 20}%") for fifth in range(6)]
    step = next(
        size for power in range(18) for lead in (1, 2, 5) if (size := lead * 10**power) * 5 >= longest
    )
    return [(value, f"{value:,}") for value in range(0, int(longest) + 1, step)]
