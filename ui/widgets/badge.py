"""A verdict as a pill: a colour, a glyph and a word."""

from functools import lru_cache
from math import ceil

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPaintEvent, QPen, QPixmap, QPixmapCache
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from inspector.values.characters import visible
from ui.look import theme
from ui.look.glyphs import TONE_GLYPHS, paint_glyph
from ui.widgets.rows import ONE_LINE

_SCALE = 0.88


def badge_size(text: str, glyph: str | None = None) -> QSizeF:
    """`glyph` is a glyph's name, None for the tone's own, or empty for none."""
    return QSizeF(*_measured(text, glyph == "", theme.font(_SCALE, bold=True)))


@lru_cache(maxsize=512)
def _measured(text: str, bare: bool, font: QFont) -> tuple[float, float]:
    metrics = QFontMetricsF(font)
    height = round(metrics.height()) + 5
    return metrics.horizontalAdvance(text) + 17 + (0 if bare else height * 0.7), height


def paint_badge(
    painter: QPainter, at: QPointF, text: str, tone: str, glyph: str | None = None, limit: float = 1e6
) -> QRectF:
    """Draw a badge from its top left corner, no wider than `limit`. Returns where it went."""
    size = badge_size(text, glyph)
    box = QRectF(at, QSizeF(min(size.width(), limit), size.height()))
    glyph = TONE_GLYPHS[tone] if glyph is None else glyph
    if size.width() > limit or painter.worldTransform().isScaling():
        _draw(painter, box, text, tone, glyph, cut=size.width() > limit)
    else:
        painter.drawPixmap(
            at.toPoint(), _picture(size, text, tone, glyph, painter.device().devicePixelRatioF())
        )
    return box


def _picture(size: QSizeF, text: str, tone: str, glyph: str, ratio: float) -> QPixmap:
    """A screen repeats a few badges many times."""
    key, picture = f"{theme.current().name} {size.width()} {ratio} {tone} {glyph} {text}", QPixmap()
    if not QPixmapCache.find(key, picture):
        picture = QPixmap(ceil(size.width() * ratio), ceil(size.height() * ratio))
        picture.setDevicePixelRatio(ratio)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            _draw(painter, QRectF(QPointF(), size), text, tone, glyph, cut=False)
        QPixmapCache.insert(key, picture)
    return picture


def _draw(painter: QPainter, box: QRectF, text: str, tone: str, glyph: str, cut: bool) -> None:
    colours, words = theme.tone(tone), box.adjusted(8, 0, -7, 0)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    edge = QColor(colours.ink)
    edge.setAlpha(38)  # keeps its shape on a selected row, whose colour is close to some washes
    painter.setPen(edge)
    painter.setBrush(QColor(colours.wash))
    painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), box.height() / 2, box.height() / 2)
    if glyph:
        paint_glyph(
            painter,
            QRectF(words.left() - 1, box.top(), box.height() * 0.56, box.height()),
            glyph,
            colours.ink,
        )
        words.setLeft(words.left() + box.height() * 0.7)
    painter.setFont(theme.font(_SCALE, bold=True))
    painter.setPen(QColor(colours.ink))
    if cut:
        text = QFontMetricsF(painter.font()).elidedText(text, Qt.TextElideMode.ElideRight, words.width())
    painter.drawText(words, ONE_LINE, text)
    painter.restore()


class Badge(QWidget):
    def __init__(self, text: str = "", tone: str = "plain", glyph: str | None = None) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.set(text, tone, glyph)

    def set(self, text: str, tone: str = "plain", glyph: str | None = None) -> None:
        self.text, self.tone, self.glyph = visible(text), tone, glyph
        self.setAccessibleName(self.text)
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return badge_size(self.text, self.glyph).toSize() + QSize(1, 0)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(90, 99))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.text:
            with QPainter(self) as painter:
                paint_badge(painter, QPointF(), self.text, self.tone, self.glyph, self.width())


class Chip(QAbstractButton):
    """A badge that switches on and off, such as a one-click filter."""

    def __init__(self, text: str = "", tone: str = "plain", glyph: str | None = "") -> None:
        super().__init__()
        self.tone, self.glyph = tone, glyph
        self.setText(text)
        self.setCheckable(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return badge_size(self.text(), self.glyph).toSize() + QSize(5, 4)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            box = paint_badge(painter, QPointF(2, 2), self.text(), self.tone, self.glyph)
            if self.isChecked() or self.hasFocus():
                style = Qt.PenStyle.SolidLine if self.isChecked() else Qt.PenStyle.DotLine
                colour = theme.current().text if self.hasFocus() else theme.tone(self.tone).ink
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(QColor(colour), 1.6, style))
                painter.drawRoundedRect(box, box.height() / 2, box.height() / 2)
