"""The timeline: a lane for each agent, a band for each hop, an arrow for each message.

It is a table with one row a message, so only what is visible is drawn and each arrow has an accessible name.
"""

from datetime import UTC, datetime

from PySide6.QtCore import QModelIndex, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QPolygonF, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from inspector.views.captions import Caption, captions, lanes
from inspector.views.marks import Sign
from ui.chains.chain.focus import Focus
from ui.look import theme
from ui.look.glyphs import paint_glyph
from ui.widgets.controls import style_table
from ui.widgets.rows import Index, Rows, paint_text

# Lengths at a zoom of 1.
_GUTTER, _ROW, _HEAD, _STUB = 54, 32, 36, 60
_NARROWEST, _WIDEST = 78, 320
_ZOOMS = (0.5, 0.65, 0.8, 1.0, 1.2, 1.5, 2.0)


class Timeline(QTableView):
    def __init__(self, focus: Focus) -> None:
        super().__init__()
        self.focus = focus
        self.captions: list[Caption] = []
        self.lanes: list[str] = []
        self.zoom = 1.0
        self._places: dict[str, int] = {}
        self.lane_width, self._left = float(_NARROWEST), float(_GUTTER)
        self._rows = Rows(self._words, self)
        self.setHorizontalHeader(_LaneHeads(self))
        self.setModel(self._rows)
        style_table(self, "Timeline")
        self.horizontalHeader().setStretchLastSection(False)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setMinimumSectionSize(1)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setAutoScroll(False)
        self.setItemDelegate(_Arrows(self))
        self.selectionModel().currentRowChanged.connect(self._picked)
        focus.chain_changed.connect(self._fill)
        focus.moved.connect(self._follow)

    @property
    def scale(self) -> float:
        """The zoom, times whatever a larger system font calls for."""
        return self.zoom * max(self.fontMetrics().height() / 17, 1)

    def zoom_by(self, steps: int) -> None:
        """With 0, return to the natural size."""
        self.zoom = _ZOOMS[min(max(_ZOOMS.index(self.zoom) + steps, 0), len(_ZOOMS) - 1)] if steps else 1.0
        self._arrange()
        self._follow()

    def natural_height(self) -> int:
        return round((_HEAD + _ROW * len(self.captions)) * self.scale) + 4

    def lane_x(self, lane: str) -> float:
        """In unscaled lengths from the left edge of the viewport."""
        return (
            self._left + (self._places[lane] + 0.5) * self.lane_width - self.horizontalOffset() / self.scale
        )

    def visible_lanes(self) -> list[str]:
        first = int(self.horizontalOffset() / self.scale / self.lane_width)
        return self.lanes[first : first + int(self.viewport().width() / self.scale / self.lane_width) + 2]

    def ends(self, caption: Caption) -> tuple[float, float]:
        """Where an arrow starts and stops. A check or a tool has no lane, so its arrow is a stub."""
        if caption.start and caption.end and caption.start != caption.end:
            start, end = self.lane_x(caption.start), self.lane_x(caption.end)
            short = 0 if caption.delivered else self.lane_width * 0.3
            return start, end - short if end > start else end + short
        lane = self.lane_x(caption.start or caption.end or self.lanes[0])
        stub = min(_STUB, self.lane_width / 2 - 6)
        return (lane, lane + stub) if caption.start else (lane + stub, lane)

    def band(self, at: int) -> int | None:
        chain = self.focus.chain
        hop = chain.messages[at].hop if chain and 0 <= at < len(chain.messages) else None
        return hop.number if hop else None

    def clock(self, at: int) -> str:
        time = self.focus.chain.messages[at].entry.time if self.focus.chain else None
        return "" if time is None else f"{datetime.fromtimestamp(time, UTC):%H:%M}"

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()
        self._reveal()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self.viewport().update()  # the hop numbers stay put while the rest moves
        self.horizontalHeader().viewport().update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier and event.angleDelta().y():
            self.zoom_by(1 if event.angleDelta().y() > 0 else -1)
        else:
            super().wheelEvent(event)

    def _fill(self) -> None:
        self.captions = captions(self.focus.chain) if self.focus.chain else []
        self.lanes = lanes(self.captions)
        self._places = {lane: at for at, lane in enumerate(self.lanes)}
        self._rows.reset(len(self.captions), [f"Agents: {', '.join(self.lanes[:20])}"])
        self._arrange()

    def _arrange(self) -> None:
        count, room = max(len(self.lanes), 1), self.viewport().width()
        self.lane_width = min(max((room / self.scale - _GUTTER) / count, _NARROWEST), _WIDEST)
        self._left = max((room / self.scale - count * self.lane_width) / 2, _GUTTER)
        self.verticalHeader().setDefaultSectionSize(round(_ROW * self.scale))
        self.setColumnWidth(0, max(room, int((_GUTTER + count * self.lane_width) * self.scale) - 1))
        self.updateGeometries()
        self.verticalScrollBar().setSingleStep(_ROW // 2)
        self.horizontalScrollBar().setSingleStep(_NARROWEST // 2)
        self.horizontalHeader().viewport().update()

    def _picked(self, index: QModelIndex) -> None:
        if index.isValid() and index.row() != self.focus.at:
            self.focus.select(index.row())

    def _follow(self) -> None:
        self.setCurrentIndex(self._rows.index(self.focus.at, 0))
        self._reveal()
        self.viewport().update()

    def _reveal(self) -> None:
        """Scroll no further than it takes to show the selected arrow and its neighbours."""
        if self.focus.at >= len(self.captions):
            return
        height, top = self.rowHeight(0), self.rowViewportPosition(self.focus.at)
        left, right = sorted(x * self.scale for x in self.ends(self.captions[self.focus.at]))
        at = self.focus.at
        ahead = sum(self.band(row) == self.band(at) for row in (at + 2, at + 3))  # the rest of its hop
        margin = _NARROWEST * self.scale / 2
        for bar, low, high, room in (
            (self.verticalScrollBar(), top - height, top + (2 + ahead) * height, self.viewport().height()),
            (
                self.horizontalScrollBar(),
                left - margin - _GUTTER * self.scale,
                right + margin,
                self.viewport().width(),
            ),
        ):
            bar.setValue(bar.value() + round(min(low, max(high - room, 0))))

    def _words(self, row: int, _column: int) -> str:
        until, hop = self.focus.until, self.band(row)
        if until is not None and row > until:
            return "Not sent yet"
        return f"Hop {hop}: {self.captions[row]}" if hop else str(self.captions[row])


class _LaneHeads(QHeaderView):
    def __init__(self, timeline: Timeline) -> None:
        super().__init__(Qt.Orientation.Horizontal, timeline)
        self._timeline = timeline
        self.setMaximumSectionSize(1_048_575)

    def sizeHint(self) -> QSize:
        return QSize(0, round(_HEAD * self._timeline.scale))

    def paintSection(self, painter: QPainter, rect: QRect, logicalIndex: int) -> None:
        view, colours = self._timeline, theme.current()
        font = theme.font(0.95 if view.lane_width > 96 else 0.86, bold=True)
        painter.fillRect(rect, QColor(colours.surface))
        painter.fillRect(0, rect.bottom(), self.width(), 1, QColor(colours.rule))
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(view.scale, view.scale)
        for lane in view.visible_lanes():
            wanted = QFontMetricsF(font).horizontalAdvance(lane)
            width = min(max(wanted + 20, 96), view.lane_width - 4)
            box = QRectF(view.lane_x(lane) - width / 2, 6, width, _HEAD - 13)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.tone("plain").wash))
            painter.drawRoundedRect(box, 6, 6)
            inset = max((width - wanted) / 2, 2)
            paint_text(painter, box.adjusted(inset, 0, -2, 0), lane, font, colours.text)
        painter.restore()


class _Arrows(QStyledItemDelegate):
    def __init__(self, timeline: Timeline) -> None:
        super().__init__(timeline)
        self._view = timeline

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view, colours, at = self._view, theme.current(), index.row()
        caption, until, hop = view.captions[at], view.focus.until, view.band(at)
        selected, opens = at == view.focus.at, hop != view.band(at - 1)
        in_hop = hop is not None and hop == view.band(view.focus.at)
        fill = QColor(colours.selection if selected else colours.sunken if in_hop else colours.surface)
        width, height = view.viewport().width() / view.scale, option.rect.height() / view.scale
        painter.save()
        painter.translate(0, option.rect.top())
        painter.scale(view.scale, view.scale)
        painter.fillRect(QRectF(0, 0, width, height), fill)
        for lane in view.visible_lanes():
            painter.fillRect(QRectF(round(view.lane_x(lane)) - 1, 0, 2, height), QColor(colours.rule))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        start, end = view.ends(caption)
        if until is not None and at > until:
            _paint_arrow(painter, caption, start, end, colours.rule)
        else:
            _paint_arrow(painter, caption, start, end, theme.tone(caption.tone).ink)
            if max(start, end) > _GUTTER and min(start, end) < width:
                _paint_caption(
                    painter, caption, (max(min(start, end), 0) + min(max(start, end), width)) / 2, width, fill
                )
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.fillRect(QRectF(0, 0, _GUTTER, height), fill)
        if opens and at:
            painter.fillRect(QRectF(0, 0, width, 1), QColor(colours.outline if hop else colours.rule))
        above = -option.rect.top() / option.rect.height()  # how much of the row has scrolled out of view
        if hop and above < 0.25 and (opens or above >= -0.75):
            words = f"HOP {hop}" if hop < 100 else str(hop)
            paint_text(
                painter, QRectF(10, 3, _GUTTER - 8, 20), words, theme.font(0.82, bold=True), colours.muted
            )
        elif time := view.clock(at):
            paint_text(painter, QRectF(10, 6, _GUTTER - 8, 20), time, theme.font(0.82), colours.muted)
        if selected:
            painter.fillRect(
                QRectF(0, 0, 3, height), QColor(colours.accent if view.hasFocus() else colours.outline)
            )
        painter.restore()


def _paint_arrow(painter: QPainter, caption: Caption, start: float, end: float, colour: str) -> None:
    y, back = _ROW - 6.5, -1 if end > start else 1
    pen = QPen(QColor(colour), 1.4 if caption.tone == "plain" else 2)
    if caption.dashed:
        pen.setDashPattern([3, 2.5])
    painter.setPen(pen)
    painter.drawLine(QPointF(start, y), QPointF(end + back * 6, y))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    if caption.delivered:
        painter.drawPolygon(
            QPolygonF([QPointF(end, y), QPointF(end + back * 9, y - 4.5), QPointF(end + back * 9, y + 4.5)])
        )
    else:
        paint_glyph(painter, QRectF(end - 7, y - 7, 14, 14), "cross", colour)
    if caption.start is None:
        painter.drawRect(QRectF(start - 3, y - 3, 6, 6))


def _paint_caption(painter: QPainter, caption: Caption, middle: float, width: float, fill: QColor) -> None:
    """Centred on its arrow, but free to overhang it, so that narrow lanes never cut a verdict short."""
    colours, bold, plain = theme.current(), theme.font(0.93, bold=True), theme.font(0.93)
    measure, room = QFontMetricsF(plain).horizontalAdvance, width - _GUTTER - 6
    label, note = (measure(text) + 6 if text else 0 for text in (caption.label, caption.note))
    signs = _fitting(caption.signs, room - label)
    verdicts = sum(map(_sign_width, signs))
    note = min(note, max(room - label - verdicts, 0))
    whole = min(label + note + verdicts, room)
    x = min(max(middle - whole / 2, _GUTTER + 2), width - whole - 4)
    box = QRectF(x + 3, _ROW - 28, whole, 17)
    painter.fillRect(box.adjusted(-3, 0, -3, 0), fill)
    paint_text(painter, box, caption.label, plain, colours.text)
    paint_text(
        painter, QRectF(box.x() + label, box.y(), note, box.height()), caption.note, plain, colours.muted
    )
    box.adjust(label + note, 0, 0, 0)
    for sign in signs:
        ink = theme.tone(sign.tone).ink
        paint_glyph(painter, QRectF(box.x(), box.y(), 10, box.height()), sign.glyph, ink)
        paint_text(painter, box.adjusted(13, 0, 0, 0), sign.text, bold, ink)
        box.adjust(_sign_width(sign), 0, 0, 0)


def _sign_width(sign: Sign) -> float:
    return QFontMetricsF(theme.font(0.93, bold=True)).horizontalAdvance(sign.text) + 20


def _fitting(signs: tuple[Sign, ...], room: float) -> list[Sign]:
    """The gravest that fit, and a count of the rest."""
    shown = list(signs)
    for kept in range(len(signs) - 1, 0, -1):
        if sum(map(_sign_width, shown)) > room:
            shown = [*signs[:kept], Sign(f"{len(signs) - kept} more", "plain", "plus")]
    return shown
