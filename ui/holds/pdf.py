"""A report as a PDF. It uses no widget, so it can run on a worker thread."""

from typing import BinaryIO

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt, QUrl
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

from inspector.reports.page import paper
from inspector.reports.pictures import INK, MUTED, WIDTH, Picture
from inspector.reports.report import Report

_FOOTER = 34
_SHARPNESS = 3  # a picture's pixels to each unit of the page


def _image(picture: Picture) -> QImage:
    image = QImage(WIDTH * _SHARPNESS, picture.height * _SHARPNESS, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        QSvgRenderer(picture.svg.encode()).render(painter)
    # A palette keeps a long report's pictures small in memory.
    return image.convertToFormat(QImage.Format.Format_Indexed8, Qt.ImageConversionFlag.ThresholdDither)


def _document(report: Report, size: QSizeF) -> QTextDocument:
    page, pictures = paper(report)
    document, option = QTextDocument(), QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    option.setUseDesignMetrics(True)
    document.setDefaultTextOption(option)
    document.setDocumentMargin(0)
    for at, picture in enumerate(pictures):
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(f"picture:{at}"), _image(picture))
    document.setHtml(page)
    document.setPageSize(size)
    return document


def write_pdf(report: Report, out: BinaryIO) -> None:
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
    document = _document(report, QSizeF(width, height))
    context = QAbstractTextDocumentLayout.PaintContext()
    context.palette.setColor(QPalette.ColorRole.Text, QColor(INK))  # paper is white whatever the theme
    font = QFont(document.defaultFont())
    font.setPixelSize(8)
    checkpoint = f"Checkpoint {report.history.checkpoint}" if report.history.checkpoint else ""
    with QPainter(writer) as painter:
        for page in range(count := document.pageCount()):
            if page:
                writer.newPage()
            painter.resetTransform()
            painter.scale(scale, scale)
            painter.setFont(font)
            painter.setPen(QColor(MUTED))
            footer, bottom = QRectF(0, height, width, _FOOTER), Qt.AlignmentFlag.AlignBottom
            painter.drawText(footer, bottom, checkpoint)
            painter.drawText(footer, bottom | Qt.AlignmentFlag.AlignRight, f"Page {page + 1} of {count}")
            painter.save()
            painter.translate(0, -page * height)
            context.clip = QRectF(0, page * height, width, height)
            painter.setClipRect(context.clip)
            document.documentLayout().draw(painter, context)
            painter.restore()
    out.write(buffer.data().data())
