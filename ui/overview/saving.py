"""Saving the overview's plots and tables."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QImage, QImageWriter, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QFileDialog, QWidget

from inspector.errors import InspectorError
from inspector.workspace.statistics.tables import Table
from ui.look import theme
from ui.overview.panel import Panel
from ui.shell.session import Session
from ui.widgets.controls import show_error

_KINDS = {
    ".png": "Picture of the plot (*.png)",
    ".svg": "Drawing of the plot (*.svg)",
    ".xlsx": "Workbook (*.xlsx)",
    ".csv": "CSV table (*.csv)",
}
_MARGIN = 16


def save_panel(session: Session, panel: Panel) -> None:
    kinds = list(_KINDS)
    if panel.as_table.isChecked():
        kinds = kinds[2:] + kinds[:2] * panel.has_plot
    if path := _ask(panel, f"overview-{panel.table.key}", kinds):
        drawn = {".png": _png, ".svg": _svg}.get(path.suffix.lower())
        _write(session, panel, path, drawn(panel) if drawn else _tables(path, [panel.table]))


def save_tables(session: Session, tables: Sequence[Table], parent: QWidget) -> None:
    if path := _ask(parent, "overview", [".xlsx", ".csv"]):
        _write(session, parent, path, _tables(path, tables))


def _ask(parent: QWidget, stem: str, kinds: list[str]) -> Path | None:
    offered = ";;".join(_KINDS[kind] for kind in kinds)
    name, _ = QFileDialog.getSaveFileName(parent, "Save", stem + kinds[0], offered)
    if not name:
        return None
    # Adding an ending here could overwrite a file that the dialog never asked about.
    if Path(name).suffix.lower() not in kinds:
        show_error(parent, "Not saved", f"{name}: end the name with one of {', '.join(kinds)}.")
        return None
    return Path(name)


def _write(session: Session, parent: QWidget, path: Path, content: bytes) -> None:
    from inspector.reports.document.export import saving
    from ui.holds.desk import desk_of

    if session.workspace is None:
        return
    try:
        with saving(path, session.workspace, desk_of(session).ledger) as out:
            out.write(content)
    except InspectorError as error:
        show_error(parent, "Not saved", str(error))
    else:
        session.announce(f"Saved {path}", "good")


def _tables(path: Path, tables: Sequence[Table]) -> bytes:
    return _workbook(tables) if path.suffix.lower() == ".xlsx" else _csv(tables)


def _workbook(tables: Sequence[Table]) -> bytes:
    from inspector.reports.document.sheets import Spreadsheet

    book = Spreadsheet()
    for table in tables:
        book.add_table(table.key.capitalize(), table)
    return book.packed()


def _csv(tables: Sequence[Table]) -> bytes:
    """Several tables stand one under another, each with its title."""
    from inspector.reports.document.sheets import as_text

    text = io.StringIO()
    for table in tables:
        rows = list(table.plain())
        if len(tables) > 1:
            rows = [[table.title], *rows, []]
        csv.writer(text).writerows(map(as_text, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _png(panel: Panel) -> bytes:
    image = QImage(_size(panel) * 2, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(2)
    with QPainter(image) as painter:
        _draw(painter, panel)
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def _svg(panel: Panel) -> bytes:
    buffer, drawing = QBuffer(), QSvgGenerator()
    drawing.setOutputDevice(buffer)
    drawing.setResolution(panel.logicalDpiX())
    drawing.setSize(_size(panel))
    drawing.setViewBox(QRect(QPoint(), _size(panel)))
    with QPainter(drawing) as painter:
        _draw(painter, panel)
    return bytes(buffer.data().data())


def _top(panel: Panel) -> int:
    return _MARGIN + 4 * panel.fontMetrics().height()


def _size(panel: Panel) -> QSize:
    return QSize(panel.note.width() + 2 * _MARGIN, _top(panel) + panel.plot.height() + _MARGIN)


def _draw(painter: QPainter, panel: Panel) -> None:
    """The plot under its title and note, without the card's buttons."""
    colours, width, line = theme.current(), panel.note.width(), panel.fontMetrics().height()
    painter.fillRect(QRect(QPoint(), _size(panel)), QColor(colours.surface))
    for label, top, colour in ((panel.title, 0, colours.text), (panel.note, line + 4, colours.muted)):
        painter.setFont(label.font())
        painter.setPen(QColor(colour))
        painter.drawText(
            QRect(_MARGIN, _MARGIN + top, width, 3 * line), Qt.TextFlag.TextWordWrap, label.text()
        )
    panel.plot.draw_into(painter, QRect(_MARGIN, _top(panel), width, panel.plot.height()))
