"""The values side by side. A text table, so that long values wrap and any of it can be copied."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Qt, QUrl
from PySide6.QtGui import QImage, QPainter, QResizeEvent, QTextDocument, QTextOption
from PySide6.QtWidgets import QTextEdit

from ui.look import theme
from ui.look.glyphs import paint_glyph

if TYPE_CHECKING:
    from inspector.signoff.holds.values import ValueCell, ValueTable

_LOOKS = {
    "same": ("good", "check"), "differs": ("bad", "differs"), "missing": ("warn", "minus"),
    "unverified": ("plain", "ring"),
}  # fmt: skip


class ValuesView(QTextEdit):
    def __init__(self, table: ValueTable) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setAccessibleName("The values")
        self.setStyleSheet(f"QTextEdit:!focus {{ border-color: {theme.current().rule}; }}")
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(0)
        for state, (tone, glyph) in _LOOKS.items():
            self.document().addResource(
                QTextDocument.ResourceType.ImageResource, QUrl(state), self._glyph(tone, glyph)
            )
        self.setHtml(_html(table))
        self.document().documentLayout().documentSizeChanged.connect(self._fit)

    def _glyph(self, tone: str, glyph: str) -> QImage:
        side = round(11 * self.devicePixelRatioF())
        image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
        image.fill(Qt.GlobalColor.transparent)
        with QPainter(image) as painter:
            paint_glyph(painter, QRectF(image.rect()), glyph, theme.tone(tone).ink)
        return image

    def _fit(self) -> None:
        self.setFixedHeight(int(self.document().size().height()) + 12)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            # An account number cut in two is easily misread, so values break only if nothing else fits.
            self.setWordWrapMode(QTextOption.WrapMode.WordWrap)
            if self.document().size().width() > self.viewport().width() + 1:
                self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self._fit()


def _html(table: ValueTable) -> str:
    colours = theme.current()
    # A last column that says "not executed" on every row only takes room from the values.
    shown = 4 if any(row.cells[-1].state != "absent" for row in table.rows) else 3
    heads = "".join(
        f'<td style="color: {colours.muted}; font-weight: 600">{escape(heading)}</td>'
        for heading in ("", *table.headings[:shown])
    )
    opening = f'<td style="border-top: 1px solid {colours.rule}">'
    rows = "".join(
        f"<tr>{''.join(f'{opening}{text}</td>' for text in texts)}</tr>"
        for texts in ((escape(row.label), *map(_cell, row.cells[:shown])) for row in table.rows)
    )
    style = 'width="100%" cellpadding="5" style="border-collapse: collapse"'
    return f"<table {style}><tr>{heads}</tr>{rows}</table>"


def _cell(cell: ValueCell) -> str:
    colours, bad = theme.current(), theme.tone("bad")
    text, at, mark = "", 0, f"color: {bad.ink}; background-color: {bad.wash}"
    for start, end in cell.marks:
        marked = f'<b><u style="{mark}">{escape(cell.text[start:end])}</u></b>'
        text, at = text + escape(cell.text[at:start]) + marked, end
    text += escape(cell.text[at:])
    style = {
        "value": "font-weight: 600",
        "differs": "",
        "missing": f"font-weight: 600; color: {theme.tone('warn').ink}",
    }.get(cell.state, f"color: {colours.muted}")
    glyph = f'<img src="{cell.state}" width="11" height="11">&nbsp;' if cell.state in _LOOKS else ""
    note = f'<br><small style="color: {colours.muted}">{escape(cell.note)}</small>' if cell.note else ""
    return f'{glyph}<span style="{style}">{text}</span>{note}'
