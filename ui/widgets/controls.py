"""Buttons, fields, tables, the empty state and the error dialog."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLineEdit, QMessageBox, QPushButton, QTableView, QToolButton, QWidget

from inspector.values.characters import visible
from ui.look.glyphs import icon
from ui.widgets.layout import Pane, row
from ui.widgets.text import Label, menu_text, tooltip


def button(text: str, run: Callable[[], object] | None = None, role: str | None = None) -> QPushButton:
    """Roles: primary, flat, link."""
    made = QPushButton(menu_text(text))
    made.setProperty("role", role)
    made.setAutoDefault(False)
    if run:
        made.clicked.connect(lambda: run())
    return made


def field(name: str, hint: str = "", secret: bool = False) -> QLineEdit:
    made = QLineEdit(placeholderText=hint)
    made.setAccessibleName(name)
    if secret:
        made.setEchoMode(QLineEdit.EchoMode.Password)
    return made


def glyph_button(glyph: str, name: str, run: Callable[[], object] | None = None) -> QToolButton:
    made = QToolButton()
    made.setIcon(icon(glyph))
    made.setIconSize(QSize(14, 14))
    made.setProperty("role", "flat")
    made.setAccessibleName(name)
    made.setToolTip(tooltip(name))
    if run:
        made.clicked.connect(lambda: run())
    return made


def style_table(table: QTableView, name: str) -> None:
    """Ruled rows with no grid or row numbers. Tab leaves the table."""
    table.setAccessibleName(name)
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    table.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 11)
    header = table.horizontalHeader()
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    header.setHighlightSections(False)
    header.setStretchLastSection(True)


class EmptyState(Pane):
    """What stands where there is nothing to show: why, and what to do next."""

    def __init__(self, title: str = "", advice: str = "", *buttons: QWidget, role: str = "canvas") -> None:
        self.title, self.advice = Label(title, "title"), Label(advice, "muted")
        super().__init__(None, self.title, self.advice, row(None, *buttons, None), None, role=role, margin=24)
        for label in (self.title, self.advice):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)

    def set(self, title: str, advice: str = "") -> None:
        self.title.setText(title)
        self.advice.setText(advice)


def show_error(parent: QWidget | None, title: str, text: str) -> QMessageBox:
    """Tell the user what went wrong, without blocking the caller."""
    box = QMessageBox(QMessageBox.Icon.Warning, title, "", QMessageBox.StandardButton.Ok, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setText(visible(text, keep="\n"))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
    return box
