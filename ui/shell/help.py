"""Help in the window: what each finding means, how to guard a tool, and what this program is."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QMessageBox, QPlainTextEdit, QWidget

from inspector import __version__
from inspector.audit.codes import CODES
from inspector.folders import data_folder
from ui.look import theme
from ui.widgets.controls import button, show_error
from ui.widgets.layout import column, row
from ui.widgets.text import Label

GUARD_EXAMPLE = """\
from bank import pay  # your tool: it takes the values, and returns what the bank did
from inspector import Guard, Refused

guard = Guard("pay", log="run.jsonl", records=["approvals.csv"], masters=["suppliers.csv"])
try:
    handover = guard.hand_over("scheduler", "payer", item="inv:HB-7710", ask="PAY")
    guard.read_back(handover.id)
    statement = guard.prepare(handover.id)
    print(guard.commit(statement.token, pay).verdict)
except Refused as refusal:
    print(refusal)
"""


class FindingHelp(QDialog):
    def __init__(self, parent: QWidget, code: str | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("What the findings mean")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._codes = sorted(CODES, key=lambda each: CODES[each].title)
        self.search = QLineEdit(placeholderText="Search")
        self.search.setAccessibleName("Search the findings")
        self.titles = QListWidget()
        self.titles.setAccessibleName("Kinds of finding")
        self.titles.addItems([CODES[each].title for each in self._codes])
        self.title, self.meaning, self._filter = Label(role="title"), Label(), Label(role="mono")
        severities = Label(
            "An error means that a value or a safeguard failed. A warning deserves a look. A note only "
            "explains how something was read.",
            "muted",
        )
        page = column(
            self.title,
            self.meaning,
            self._filter,
            None,
            severities,
            row(None, button("Close", self.accept)),
            spacing=10,
        )
        layout = row(column(self.search, self.titles), page, spacing=18, margin=14)
        layout.setStretch(0, 2)
        layout.setStretch(1, 3)
        self.setLayout(layout)
        self.resize(700, 440)
        self.search.textChanged.connect(self._narrow)
        self.titles.currentRowChanged.connect(self._explain)
        self.titles.setCurrentRow(self._codes.index(code) if code in self._codes else 0)

    def _explain(self, at: int) -> None:
        code = self._codes[at]
        self.title.setText(CODES[code].title)
        self.meaning.setText(CODES[code].meaning)
        self._filter.setText(f"Filter with finding:{code}")

    def _narrow(self, text: str) -> None:
        fits = [text.casefold() in f"{c} {CODES[c].title} {CODES[c].meaning}".casefold() for c in self._codes]
        for at, fit in enumerate(fits):
            self.titles.setRowHidden(at, not fit)
        if any(fits):
            self.titles.setCurrentRow(fits.index(True))


class GuardHelp(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Guarding a tool")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        example = QPlainTextEdit(GUARD_EXAMPLE, readOnly=True, tabChangesFocus=True)
        example.setAccessibleName("An example in Python")
        example.setFont(theme.mono())
        before = Label(
            "The guard runs inside your agents' program. It calls a tool only if the values are those on the "
            "books, and nothing stands against the act."
        )
        after = Label(
            "Open its log here, load the same books from the Judge menu and press Follow: each refusal arrives in "
            "Holds. Agents in other languages reach it over MCP, with “handover serve”. The manual's page on the "
            "guard says how decisions go back, and what the guard cannot stop.",
            "muted",
        )
        self.setLayout(column(before, example, after, row(None, button("Close", self.accept)), margin=14))
        self.resize(820, 400)


def show_about(parent: QWidget) -> None:
    text = (
        f"Handover Inspector {__version__}\n\nAn independent auditor for RW1, the handover protocol of the "
        "rogerwilco project by Croxio Ltd. Licensed under Apache 2.0. It uses Qt and PySide6 under the LGPL, "
        f"version 3.\n\nYour settings, drafts and ledger are in {data_folder()}."
    )
    show_error(parent, "About", text).setIcon(QMessageBox.Icon.NoIcon)
