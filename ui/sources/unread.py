"""The lines and files that took no part in the audit."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QTableView, QWidget

from inspector.values.characters import visible
from ui.shell.session import Session
from ui.widgets.controls import button, style_table
from ui.widgets.layout import column, row
from ui.widgets.rows import Rows
from ui.widgets.text import Label


class UnreadDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("What was not read")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        workspace = session.workspace
        self._missed = [*workspace.unread, *workspace.skipped] if workspace else []
        self.rows = Rows(self._words, self, ["File", "Place", "Why"])
        self.rows.reset(len(self._missed))
        table, chosen = QTableView(), Label()
        table.setModel(self.rows)
        style_table(table, "What was not read")
        table.setColumnWidth(0, 260)
        table.setColumnWidth(1, 130)
        table.selectionModel().currentRowChanged.connect(
            lambda index: chosen.setText(str(self._missed[index.row()]))
        )
        table.selectRow(0)
        advice = (
            "None of this took part in the audit. A chain that needed it may look unfinished."
            if self._missed
            else "Every line of every file was read."
        )
        buttons = row(button("Copy all", self._copy), None, button("Close", self.accept, "primary"))
        self.setLayout(column(Label(advice, "muted"), table, chosen, buttons, margin=14))
        self.resize(900, 460)

    def _words(self, at: int, column: int) -> str:
        missed = self._missed[at]
        if missed.line:
            place = f"from line {missed.line:,}" if missed.whole else f"line {missed.line:,}"
        else:
            place = "not a log" if missed.foreign else "whole file"
        return visible(
            ("/".join(missed.source.replace("\\", "/").split("/")[-2:]), place, missed.reason)[column]
        )

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText("\n".join(map(str, self._missed)))
