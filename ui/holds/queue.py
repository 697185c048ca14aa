"""The left pane: the holds in one tray, and their totals."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QPainter
from PySide6.QtWidgets import QButtonGroup, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from inspector.values.characters import visible
from ui.look import theme
from ui.widgets.badge import Chip, paint_badge
from ui.widgets.controls import button, field, style_table
from ui.widgets.layout import Flow, Pane, row
from ui.widgets.rows import Index, Rows, paint_row, paint_text
from ui.widgets.text import Label, tooltip

if TYPE_CHECKING:
    from inspector.signoff.holds.tickets import Ticket

TRAYS = {"waiting": "Waiting", "second": "Needs second signer", "decided": "Decided"}
Key = tuple[str, str]


def key_of(ticket: Ticket) -> Key:
    return ticket.summary.source, ticket.summary.id


class QueuePane(Pane):
    picked = Signal(object)  # a Ticket, or None where the tray is empty
    picked_many = Signal(object)  # two tickets or more

    def __init__(self, run: dict[str, Callable[[], object]]) -> None:
        """`run` has the screen's commands by id."""
        self.search = field("Search the holds", "Search by invoice, name or sum")
        self.search.setClearButtonEnabled(True)
        self.routine = button("", run["routine"], "link")
        self.outbox = button("Outbox…", run["outbox"])
        self.ledger = Label(role="small")
        self.chips = {tray: Chip(name) for tray, name in TRAYS.items()}
        self.table = QTableView()
        self.totals = Label(role="muted")
        super().__init__(
            Pane(
                self.search,
                Flow(*self.chips.values(), spacing=2),
                row(self.routine, None),
                margin=8,
                spacing=4,
            ),
            self.table,
            Pane(
                self.totals,
                row(self.outbox, button("Team…", run["reviewers"]), None),
                self.ledger,
                role="canvas",
                spacing=6,
            ),
            spacing=0,
            margin=0,
        )
        self.body.setStretch(1, 1)
        self.setMinimumWidth(250)
        self.tickets: list[Ticket] = []
        self.trays: dict[str, list[Ticket]] = {tray: [] for tray in TRAYS}
        self.shown: list[Ticket] = []
        self.tray = "waiting"
        self.clock: float | None = None
        self._quiet = False
        self._rows = Rows(self._words, self)
        self.table.setModel(self._rows)
        style_table(self.table, "Holds")
        self.table.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.table.horizontalHeader().hide()
        self.table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() * 2 + 26)
        self.table.setItemDelegate(_TicketDelegate(self))
        self.table.selectionModel().selectionChanged.connect(self._moved)
        self.search.textChanged.connect(self._searched)
        group = QButtonGroup(self)
        for tray, chip in self.chips.items():
            group.addButton(chip)
            chip.clicked.connect(partial(self._open_tray, tray))

    def fill(self, tickets: list[Ticket], totals: list[str], clock: float | None, wanted: Key | None) -> None:
        """The wanted hold stays selected, even if it has moved to another tray."""
        chosen = {key_of(ticket) for ticket in self.selected}
        self.tickets, self.clock = tickets, clock
        self.totals.setText("\n".join(totals))
        ready = sum(ticket.to_send for ticket in tickets)
        self.outbox.setText(f"Outbox: {ready:,} to send…" if ready else "Outbox…")
        self._sort_into_trays()
        if chosen - {wanted} and len(chosen) > 1:
            self.show_tray(self.tray)
            self._select(lambda ticket: key_of(ticket) in chosen)
        else:
            self.select(wanted)

    def name_ledger(self, name: str) -> None:
        self.ledger.setText(f"Ledger: {name if len(name) < 45 else f'…{name[-42:]}'}" if name else "")
        self.ledger.setToolTip(tooltip(name))

    def _sort_into_trays(self) -> None:
        found = [ticket for ticket in self.tickets if ticket.matches(self.search.text())]
        self.trays = {tray: [ticket for ticket in found if ticket.tray == tray] for tray in TRAYS}
        for tray, chip in self.chips.items():
            chip.setText(f"{TRAYS[tray]} {len(self.trays[tray]):,}")

    def _searched(self) -> None:
        self._sort_into_trays()
        self.show_tray(next((tray for tray in (self.tray, *TRAYS) if self.trays[tray]), self.tray))

    @property
    def selected(self) -> list[Ticket]:
        return [
            self.shown[at]
            for at in sorted(index.row() for index in self.table.selectionModel().selectedRows())
        ]

    def select_routine(self) -> None:
        self._select(lambda ticket: ticket.is_routine)

    def _select(self, is_wanted: Callable[[Ticket], bool]) -> None:
        selection = QItemSelection()
        for at, ticket in enumerate(self.shown):
            if is_wanted(ticket):
                selection.select(self._rows.index(at, 0), self._rows.index(at, 0))
        if not selection.isEmpty():
            self.table.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def select(self, wanted: Key | None) -> None:
        ticket = wanted and next((ticket for ticket in self.tickets if key_of(ticket) == wanted), None)
        if ticket and ticket not in self.trays[ticket.tray]:
            self.search.clear()
        self.show_tray(ticket.tray if ticket else self.tray, ticket)

    def _open_tray(self, tray: str, _checked: bool = False) -> None:
        self.show_tray(tray)

    def show_tray(self, tray: str, ticket: Ticket | None = None) -> None:
        scrolled = self.table.verticalScrollBar().value()
        self.tray, self.shown = tray, self.trays[tray]
        routine = sum(each.is_routine for each in self.shown)
        self.routine.setText(f"Select the {routine:,} with nothing against them" if routine > 1 else "")
        self.routine.setVisible(routine > 1)
        for name, chip in self.chips.items():
            chip.tone = "info" if name == tray else "plain"
            chip.update()
        self.chips[tray].setChecked(True)
        self._quiet = True
        self._rows.reset(len(self.shown))
        self.table.verticalScrollBar().setValue(scrolled)
        at = self.shown.index(ticket) if ticket else 0
        self.table.selectionModel().setCurrentIndex(
            self._rows.index(at, 0), QItemSelectionModel.SelectionFlag.ClearAndSelect
        )
        self._quiet = False
        self.picked.emit(self.shown[at] if self.shown else None)

    def _moved(self) -> None:
        chosen = [] if self._quiet else self.selected
        if chosen[1:]:
            self.picked_many.emit(chosen)
        elif chosen:
            self.picked.emit(chosen[0])

    def _words(self, row: int, _column: int) -> str:
        ticket = self.shown[row]
        parts = (
            *ticket.caption,
            ticket.item,
            ticket.assessment.brief,
            ticket.due_words(self.clock),
            ticket.answer,
            ticket.standing,
        )
        return ". ".join(filter(None, parts))


class _TicketDelegate(QStyledItemDelegate):
    def __init__(self, pane: QueuePane) -> None:
        super().__init__(pane)
        self._pane = pane

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        ticket, colours, small = self._pane.shown[index.row()], theme.current(), theme.font(0.92)
        paint_row(painter, option)
        box = QRectF(option.rect).adjusted(12, 7, -10, -8)
        upper = QRectF(box.x(), box.y(), box.width(), box.height() / 2 - 2)
        (name, amount), bold = ticket.caption, theme.font(0.97, bold=True)
        room = upper.width() - QFontMetricsF(bold).horizontalAdvance(amount)
        paint_text(painter, upper.adjusted(room, 0, 0, 0), amount, bold, colours.text)
        upper.setWidth(room - 6)
        item = min(QFontMetricsF(small).horizontalAdvance(ticket.item), upper.width() / 2)
        taken = paint_text(painter, upper.adjusted(0, 0, -item - 6, 0), visible(name), bold, colours.text)
        paint_text(painter, upper.adjusted(taken + 6, 0, 0, 0), ticket.item, small, colours.muted)
        lower = QRectF(box.x(), upper.bottom() + 3, box.width(), box.bottom() - upper.bottom() - 3)
        aside = ticket.standing or ticket.due_words(self._pane.clock)
        if ticket.answer and ticket.tray != "waiting":
            aside = f"{ticket.answer} · {aside}"
        width = QFontMetricsF(small).horizontalAdvance(aside)
        ink = colours.accent if ticket.standing else colours.muted
        paint_text(painter, lower.adjusted(lower.width() - width, 0, 0, 0), aside, small, ink)
        at = QPointF(lower.topLeft())
        paint_badge(painter, at, ticket.assessment.brief, *ticket.assessment.look, lower.width() - width - 6)
