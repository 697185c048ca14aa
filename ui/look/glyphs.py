"""Glyphs drawn as strokes, since a font may lack them. No verdict relies on colour alone."""

from functools import cache

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QIcon,
    QIconEngine,
    QPainter,
    QPainterPath,
    QPainterPathStroker,
    QPen,
    QPixmap,
    QPolygonF,
    QTransform,
)

from ui.look import theme

# On a grid of 12. Each part is a stroke through x y pairs, a filled shape (F) or a circle (O x y radius).
_SHAPES = {
    "check": "2 6.5 4.8 9.3 10 3",
    "cross": "2.8 2.8 9.2 9.2, 9.2 2.8 2.8 9.2",
    "differs": "2 4.4 10 4.4, 2 7.6 10 7.6, 8 1.5 4 10.5",
    "minus": "2.3 6 9.7 6",
    "plus": "2.3 6 9.7 6, 6 2.3 6 9.7",
    "hash": "2 4.2 10.4 4.2, 1.6 7.8 10 7.8, 5 1.6 3.6 10.4, 8.4 1.6 7 10.4",
    "stop": "F 3 3 9 3 9 9 3 9",
    "question": "3.6 4 4.2 2.4 6 1.7 7.8 2.4 8.4 4 7.6 5.3 6 6.3 6 7.3, O 6 10.1 0.2",
    "alert": "6 1.8 6 7, O 6 10 0.25",
    "info": "6 5.2 6 10.2, O 6 2.2 0.25",
    "ring": "O 6 6 3.8",
    "dot": "O 6 6 0.5",
    "arrow": "1.8 6 10 6, 6.8 2.8 10 6 6.8 9.2",
    "play": "F 3.5 2.3 9.8 6 3.5 9.7",
    "pause": "F 3 2.5 4.2 2.5 4.2 9.5 3 9.5, F 7.8 2.5 9 2.5 9 9.5 7.8 9.5",
    "back": "7.8 2.2 4 6 7.8 9.8",
    "forward": "4.2 2.2 8 6 4.2 9.8",
    "up": "2.2 7.8 6 4 9.8 7.8",
    "down": "2.2 4.2 6 8 9.8 4.2",
    "search": "O 5.2 5.2 3.4, 7.8 7.8 10.6 10.6",
    "sort": "1.8 3 10.2 3, 1.8 6 7.5 6, 1.8 9 4.8 9",
    "bookmark": "3 1.6 9 1.6 9 10.4 6 8 3 10.4 3 1.6",
}
TONE_GLYPHS = {
    "good": "check", "bad": "cross", "warn": "stop", "info": "question", "digest": "hash", "plain": "ring",
}  # fmt: skip


@cache
def _outline(name: str) -> QPainterPath:
    pen = QPen(QColor(), 1.5, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)
    stroker, whole = QPainterPathStroker(pen), QPainterPath()
    stroker.setCurveThreshold(0.02)
    whole.setFillRule(Qt.FillRule.WindingFill)
    for part in _SHAPES[name].split(", "):
        numbers, path = [float(word) for word in part.lstrip("FO").split()], QPainterPath()
        if part[0] == "O":
            path.addEllipse(QPointF(numbers[0], numbers[1]), numbers[2], numbers[2])
        else:
            path.addPolygon(QPolygonF([QPointF(*xy) for xy in zip(numbers[::2], numbers[1::2], strict=True)]))
        if part[0] == "F":
            path.closeSubpath()
        stroke = stroker.createStroke(path)
        whole.addPath(stroke.united(path) if part[0] == "F" else stroke)
    return whole


def paint_glyph(painter: QPainter, box: QRectF, name: str, colour: str) -> None:
    """Draw a glyph in the middle of `box`, as large as fits."""
    side, middle = min(box.width(), box.height()), box.center()
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setTransform(
        QTransform(side / 12, 0, 0, side / 12, middle.x() - side / 2, middle.y() - side / 2), True
    )
    painter.fillPath(_outline(name), QColor(colour))
    painter.restore()


class _Engine(QIconEngine):
    def __init__(self, name: str, tone: str | None) -> None:
        super().__init__()
        self._name, self._tone = name, tone

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        colour = theme.tone(self._tone).ink if self._tone else theme.current().text
        faded = mode == QIcon.Mode.Disabled
        paint_glyph(painter, QRectF(rect), self._name, theme.current().outline if faded else colour)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        if pixmap.isNull():  # a field that is yet to be laid out has no room for it
            return pixmap
        with QPainter(pixmap) as painter:
            self.paint(painter, QRect(QPoint(), size), mode, state)
        return pixmap

    def clone(self) -> QIconEngine:
        return _Engine(self._name, self._tone)


def icon(name: str, tone: str | None = None) -> QIcon:
    """An icon that is sharp at any scale and follows the theme."""
    return QIcon(_Engine(name, tone))
