"""A report as a PDF. It uses no widget, so it can run on a worker thread."""

import io
from bisect import bisect_right
from concurrent.futures import Future
from typing import BinaryIO

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, Qt, QThread, QUrl
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QImage,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextDocument,
    QTextOption,
)
from PySide6.QtSvg import QSvgRenderer

from inspector.reports.document.page import paper
from inspector.reports.document.pictures import INK, MUTED, WIDTH, Picture
from inspector.reports.document.report import Report
from ui.holds.pages import Strip, blocks, heading_level, pages, top_of

_FOOTER = 34


def _document(page: str, width: float) -> QTextDocument:
    document, option = QTextDocument(), QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    option.setUseDesignMetrics(True)
    document.setDefaultTextOption(option)
    font = QFont()
    for feature in ("calt", "liga"):  # an alternate glyph cannot be copied out of a PDF as its character
        font.setFeature(QFont.Tag(feature), 0)
    document.setDefaultFont(font)
    document.setDocumentMargin(0)
    document.setUndoRedoEnabled(False)
    # Blank images keep the pictures' places. The pictures are drawn over them as lines and text.
    blank = QImage(1, 1, QImage.Format.Format_RGB32)
    blank.fill(Qt.GlobalColor.white)
    document.addResource(QTextDocument.ResourceType.ImageResource, QUrl("picture"), blank)
    document.setHtml(page)
    document.setTextWidth(width)
    return document


class _Printer(QThread):
    """Text layout starts timers, which only a thread of Qt's own can hold."""

    def __init__(self, report: Report) -> None:
        super().__init__()
        self._report = report
        self.result: Future[bytes] = Future()

    def run(self) -> None:
        try:
            self.result.set_result(_print(self._report))
        except Exception as error:
            self.result.set_exception(error)


def write_pdf(report: Report, out: BinaryIO) -> None:
    printer = _Printer(report)
    printer.start()
    printer.wait()
    out.write(printer.result.result())


def _print(report: Report) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(report.title)
    writer.setCreator("Handover Inspector")
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(16, 16, 16, 12), QPageLayout.Unit.Millimeter)
    width = WIDTH + 2
    scale = writer.width() / width
    height = int(writer.height() / scale) - _FOOTER
    html, pictures = paper(report)
    document = _document(html, width)
    tops = [
        top_of(block) for block in blocks(document) if block.begin().fragment().charFormat().isImageFormat()
    ]
    placed, sheets = list(zip(tops, pictures, strict=True)), pages(document, height)
    font = QFont(document.defaultFont())
    font.setPixelSize(8)
    checkpoint = f"Checkpoint {report.history.checkpoint}" if report.history.checkpoint else ""
    with QPainter(writer) as painter:
        for page, strips in enumerate(sheets):
            report.stop_if_cancelled()
            if page:
                writer.newPage()
            painter.resetTransform()
            painter.scale(scale, scale)
            painter.setFont(font)
            painter.setPen(QColor(MUTED))
            footer, bottom = QRectF(0, height, width, _FOOTER), Qt.AlignmentFlag.AlignBottom
            painter.drawText(footer, bottom, checkpoint)
            painter.drawText(
                footer, bottom | Qt.AlignmentFlag.AlignRight, f"Page {page + 1} of {len(sheets)}"
            )
            for strip in strips:
                _draw(painter, document, strip, placed)
                painter.translate(0, strip.height)
    return _with_bookmarks(bytes(buffer.data().data()), document, [strips[-1].top for strips in sheets])


def _draw(
    painter: QPainter, document: QTextDocument, strip: Strip, pictures: list[tuple[float, Picture]]
) -> None:
    context = QAbstractTextDocumentLayout.PaintContext()
    context.palette.setColor(QPalette.ColorRole.Text, QColor(INK))  # paper is white whatever the theme
    box = QRectF(0, strip.top, document.textWidth(), strip.height)
    context.clip = box.adjusted(0, 2, 0, -2)  # or the neighbouring rows would be there unseen
    painter.save()
    painter.translate(0, -strip.top)
    painter.setClipRect(box)
    document.documentLayout().draw(painter, context)
    painter.setFont(document.defaultFont())
    for top, picture in pictures:
        if strip.top <= top < strip.bottom:
            QSvgRenderer(picture.svg.encode()).render(painter, QRectF(0, top, WIDTH, picture.height))
    painter.restore()


def _with_bookmarks(pdf: bytes, document: QTextDocument, page_tops: list[float]) -> bytes:
    """Qt writes none. They are appended, so that the start of the file still shows whose it is."""
    from pypdf import PdfWriter

    writer, section = PdfWriter(io.BytesIO(pdf), incremental=True), None
    for block in filter(heading_level, blocks(document)):
        page = bisect_right(page_tops, top_of(block)) - 1
        if heading_level(block) != "h3":
            section = writer.add_outline_item(title=block.text().strip(), page_number=page, is_open=False)
        else:
            writer.add_outline_item(title=block.text().strip(), page_number=page, parent=section)
    writer.write(out := io.BytesIO())
    return out.getvalue()
