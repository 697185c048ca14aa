"""What a profile costs in tokens: its legend, and a whole exchange in each wire form."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
    QComboBox,
    QFileDialog,
    QPlainTextEdit,
    QTableWidget,
    QTableWidgetItem,
)

from inspector.protocol.finding import counted
from inspector.protocol.profiles.legend import legend
from inspector.values.characters import visible
from inspector.workbench import tokens
from inspector.workbench.profiles.release.costs import (
    Cost,
    WireForm,
    agents_in,
    break_even,
    costs,
    example_exchange,
    exchange_forms,
)
from ui.look import theme
from ui.profiles.page import Page
from ui.shell.jobs import Job
from ui.shell.session import Session
from ui.widgets.controls import button, style_table
from ui.widgets.layout import Card, Pane, column, row, scrolling
from ui.widgets.marked import MarkedText
from ui.widgets.text import Label, Section

_DOWNLOADING = "Downloading the vocabularies"
_ABSENT = "not available"
_LINE = 2  # the row of RW1 lines
_Costs = tuple[str, str, list[WireForm], dict[str, list[Cost] | None], dict[str, int | None]]


class CostPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._forms: list[WireForm] = []
        self.length = QComboBox()
        self.length.setAccessibleName("Which legend")
        self.length.addItems(["Lean legend", "Full legend"])
        self.legend = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.legend.setAccessibleName("Legend")
        self.legend.setFont(theme.mono(0.88))
        self.legend_cost, self.headline, self.basis = (
            Label(role="heading"),
            Label(role="title"),
            Label(role="muted"),
        )
        self.table = QTableWidget(0, 5)
        self.table.setHorizontalHeaderLabels(["Form", "o200k", "cl100k", "Legends", "Breaks even after"])
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        style_table(self.table, "Wire forms")
        self.sample = MarkedText("The exchange in this form", tallest=150)
        self._remedy = Label("Token counts need the vocabulary files, which are not on this computer.")
        self._download = button("Download them", self._fetch, "primary")
        actions = row(self._remedy, button("Choose a folder…", self._choose_folder), self._download)
        actions.setStretch(0, 1)
        self.missing = Card(actions, tone="info")
        self.missing.hide()
        self.length.currentIndexChanged.connect(self.work_out)
        self.table.itemSelectionChanged.connect(self._show_sample)

        copy = button("Copy", lambda: QGuiApplication.clipboard().setText(self.legend.toPlainText()))
        left = column(
            Section("For the agents' prompt"), row(self.length, None, copy), self.legend_cost, self.legend
        )
        right = column(Section("One exchange in each form"), self.table, self.sample, None)
        halves = row(left, right, spacing=18)
        halves.setStretch(0, 1)
        halves.setStretch(1, 1)
        self.set_body(column(scrolling(Pane(self.missing, self.headline, self.basis, halves, margin=14))))

    def work_out(self) -> None:
        if (profile := self.profile) is None:
            return
        lean = self.length.currentIndex() == 0

        def measure(_: object) -> _Costs:
            lines, text = example_exchange(profile), legend(profile, lean)
            forms, agents = exchange_forms(lines), agents_in(lines)
            counts = {encoding: tokens.count_tokens(text, encoding) for encoding in tokens.ENCODINGS}
            basis = (
                f"An exchange is one {lines[0].word('ask')} from handover to report: {len(lines)} messages between "
                f"{agents} agents. Each agent is told the lean legend once. Against terse English, on o200k_base."
            )
            return text, basis, forms, {each: costs(forms, agents, each) for each in tokens.ENCODINGS}, counts

        self.start(measure, self._show)

    def _show(self, figures: _Costs) -> None:
        text, basis, self._forms, measured, counts = figures
        self.basis.setText(basis)
        self.legend.setPlainText(visible(text, keep="\n"))
        self.legend_cost.setText(
            "  ·  ".join(f"{name}: {_ABSENT if n is None else f'{n:,} tokens'}" for name, n in counts.items())
        )
        self.missing.setVisible(None in counts.values())
        self.table.setRowCount(len(self._forms))
        main = measured[tokens.ENCODINGS[0]]
        self.headline.setText(
            break_even(main[_LINE], main[0]) if main else "The break-even needs token counts"
        )
        for at, form in enumerate(self._forms):
            cells = [form.name, *(f"{found[at].tokens}" if found else "–" for found in measured.values())]
            cells += [f"{main[at].legend:,}", _payback(main[at])] if main else ["–", _ABSENT]
            for place, cell in enumerate(cells):
                self.table.setItem(at, place, QTableWidgetItem(cell))
        for place in range(self.table.columnCount() - 1):
            self.table.resizeColumnToContents(place)
        self.table.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.table.setFixedHeight(
            self.table.verticalHeader().length() + self.table.horizontalHeader().height() + 2
        )
        self.table.selectRow(self.table.currentRow() if self.table.currentRow() >= 0 else _LINE)
        self._show_sample()

    def _show_sample(self) -> None:
        if 0 <= self.table.currentRow() < len(self._forms):
            self.sample.show_text(self._forms[self.table.currentRow()].text)

    def _fetch(self) -> None:
        def fetch(job: Job) -> None:
            for encoding in tokens.ENCODINGS:
                if not (job.cancelled() or tokens.is_available(encoding)):
                    tokens.download(encoding)

        if _DOWNLOADING not in self.session.jobs.doing.values():
            self.session.jobs.start(fetch, self._obtained, self._obtained, doing=_DOWNLOADING)

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "The folder that holds the vocabulary files"):
            self.session.jobs.start(lambda _: tokens.use_folder(Path(folder)), self._obtained, self._obtained)

    def _obtained(self, failure: str | None) -> None:
        self._remedy.setText(failure or "One vocabulary is still missing.")
        self.work_out()


def _payback(cost: Cost) -> str:
    return "–" if not cost.legend else counted(cost.payback, "exchange") if cost.payback else "never"
