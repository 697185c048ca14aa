"""The Overview screen."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QStackedLayout, QWidget

from inspector.errors import InspectorError
from inspector.reports.document.account import PeriodAccount
from inspector.signoff.period.study import PeriodStudy
from inspector.values.characters import visible
from inspector.workbench.trials.results import TrialResult, trials_in
from inspector.workbench.trials.tables import arms_table, words_table
from inspector.workspace.filters.query import compile_filter, narrowed
from inspector.workspace.listing import Listing
from inspector.workspace.statistics.money import money_headline
from inspector.workspace.statistics.overview import Comparison, Overview, compare, groupings, overview
from inspector.workspace.statistics.tables import Table, rate_table, tabulate
from inspector.workspace.workspace import Workspace
from ui.overview import charts, saving
from ui.overview.panel import Panel
from ui.reconcile.periods import periods_of
from ui.shell.absence import Absence
from ui.shell.actions import Action
from ui.shell.jobs import CANCELLED, Job
from ui.shell.screen import Screen
from ui.shell.session import Session
from ui.trials.result import TrialCard
from ui.widgets.layout import Pane, clear, column, row, scrolling
from ui.widgets.text import ElidedLabel, Label, tooltip

_MOST_CHOICES = 200
_NOTHING = {
    "suppliers": "No sum was paid or held.",
    "payers": "No sum was paid or held.",
    "controls": "No check was due.",
    "verdicts": "No chain matches the filter.",
    "outcomes": "No chain matches the filter.",
    "rate": "No chain matches the filter.",
    "agents": "No error or warning stands against any agent.",
    "slots": "No error or warning is about a single slot.",
    "refusals": "No readback failed and no message was refused.",
    "lines": "These chains hold no RW1 lines.",
    "hops": "These chains hold no handovers.",
    "conventions": "These chains hold no prose.",
}


@dataclass(frozen=True, slots=True)
class _Figures:
    chains: Listing
    scope: str  # the filter that chose them
    groupings: list[str]
    overview: Overview
    tables: list[Table]
    trials: list[TrialResult]
    trial_fault: str  # why they could not be counted


def _count(
    workspace: Workspace | None, everything: Listing, chains: Listing, scope: str, by: str
) -> _Figures:
    known = groupings(everything)
    counted = overview(chains, next(name for name in (by, "form", known[0]) if name in known))
    try:
        trials, fault = list(trials_in(workspace)) if workspace and "arm" in known else [], ""
    except InspectorError as error:
        trials, fault = [], f"The trial cannot be shown. {error}"
    return _Figures(chains, scope, known, counted, tabulate(counted), trials, fault)


def _money(study: PeriodStudy, figures: _Figures) -> tuple[str, list[Table]]:
    account = PeriodAccount(study, figures.chains, is_filtered=bool(figures.scope))
    return money_headline(account.part.rows), account.tables()


def _choice(name: str) -> QComboBox:
    box = QComboBox()
    box.setAccessibleName(name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(8)
    return box


def _offer(box: QComboBox, names: Iterable[str], *liked: str | None) -> None:
    """New choices, with the first of `liked` that is among them chosen."""
    names = list(names)[:_MOST_CHOICES]
    if names != [box.itemData(at) for at in range(box.count())]:
        box.clear()
        for name in names:
            box.addItem(visible(name), name)
    box.setCurrentIndex(next((names.index(name) for name in liked if name and name in names), 0))


class OverviewScreen(Screen):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(session, parent)
        self.figures: _Figures | None = None
        self._by = session.settings.get("overview.by", "act")
        self._stale = True
        self._counting: Job | None = None
        self._comparing: Job | None = None
        self._drawing: Job | None = None
        self._adding: Job | None = None
        self._periods = periods_of(session)
        self.money = Label(role="title")
        self.trials: list[TrialCard] = []
        self._trials, self.trial_fault = column(spacing=12), Label(tone="warn")

        self.headline, self.remark = ElidedLabel(role="heading"), ElidedLabel(role="muted")
        self.by, self.outcome = _choice("Group by"), _choice("Outcome to compare")
        self.first, self.second = _choice("First group"), _choice("Second group")
        self.filtered = QCheckBox("Only the filtered chains")
        self.verdict = Label()
        words = Label("in", wrap=False), Label("against", wrap=False)
        pair = row(
            Label("Compare", wrap=False), self.outcome, words[0], self.first, words[1], self.second, None
        )
        comparing = Pane(pair, self.verdict, margin=0)
        self.panels = {key: Panel(text, *[comparing] * (key == "rate")) for key, text in _NOTHING.items()}
        self.empty = Absence(session)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self._page())

        self.by.activated.connect(self._regroup)
        self.filtered.toggled.connect(self._refresh)
        for box in (self.outcome, self.first, self.second):
            box.activated.connect(self._show_rate)
        for panel in self.panels.values():
            panel.chosen.connect(self._list_chains)
            panel.save_requested.connect(partial(saving.save_panel, session))
        session.opened.connect(self._forget)
        session.summaries_changed.connect(self._refresh)
        session.filter_changed.connect(self._refilter)
        session.theme_changed.connect(self._show)
        self._periods.changed.connect(self._add_up)
        self._periods.outdated.connect(self._want_money)
        self._refilter()

    def commands(self) -> list[Action]:
        def ready() -> bool:
            return self.figures is not None

        return [
            Action("group-by", "Group by…", self._choose_grouping, "Overview", "Ctrl+G", ready),
            Action(
                "tables", "Show tables in place of plots", self._toggle_tables, "Overview", "Ctrl+T", ready,
                self._all_tables,
            ),
            Action("save-tables", "Save all tables…", self._save_tables, "Overview", "Ctrl+S", ready),
        ]  # fmt: skip

    def activate(self) -> None:
        self._recount()
        self._periods.want()

    def _want_money(self) -> None:
        if self.isVisible():
            self._periods.want()

    def _add_up(self) -> None:
        if self._adding:
            self._adding.cancel()
        if (study := self._periods.study) and (figures := self.figures):
            self._adding = self.session.jobs.start(lambda _: _money(study, figures), self._show_money)
        else:
            self.money.setText("")
            for key in ("suppliers", "payers", "controls"):
                self.panels[key].hide()

    def _show_money(self, added: tuple[str, list[Table]]) -> None:
        self.money.setText(added[0] or "No sum was paid or held")
        for table in added[1]:
            self.panels[table.key].show_table(table)

    def export(self) -> None:
        """A report on the chains that are counted, grouped as they are here."""
        from ui.shell.export import export_report

        if self.figures:
            export_report(self.session, self.figures.chains, self, self.figures.overview.by)

    def _page(self) -> QWidget:
        cards = QGridLayout()
        cards.setSpacing(12)
        cards.addWidget(self.panels["payers"], 1, 0)
        cards.addWidget(self.panels["controls"], 1, 1)
        for at, key in ((0, "suppliers"), (2, "verdicts"), (3, "outcomes"), (7, "conventions")):
            cards.addWidget(self.panels[key], at, 0, 1, 2)
        for at, key in enumerate(("rate", "refusals", "agents", "slots", "lines", "hops")):
            cards.addWidget(self.panels[key], 4 + at // 2, at % 2)
            cards.setColumnStretch(at % 2, 1)
        titles = column(self.money, self.headline, self.remark, spacing=2)
        heading = row(titles, self.filtered, Label("Group by", wrap=False), self.by, spacing=12)
        heading.setStretch(0, 1)
        return scrolling(
            Pane(self.trial_fault, self._trials, heading, cards, None, role="canvas", spacing=12, margin=16)
        )

    def _forget(self) -> None:
        for job in (self._counting, self._comparing, self._drawing, self._adding):
            if job:
                job.cancel()
        self.figures, self._counting, self._drawing = None, None, None

    def _refilter(self) -> None:
        self.filtered.setVisible(bool(self.session.filter.strip()))
        self.filtered.setToolTip(tooltip(self.session.filter))
        if self.filtered.isChecked():
            self._refresh()

    def _refresh(self) -> None:
        self._stale = True
        if self.isVisible():
            self._recount()

    def _recount(self) -> None:
        """One count at a time: chains that arrive meanwhile are taken up when it has been drawn."""
        session = self.session
        if self.figures is None or not session.summaries:
            self._show_empty()
        if self._stale and session.summaries and not (self._counting or self._drawing):
            scope = session.filter.strip() if self.filtered.isChecked() else ""
            workspace, everything, by = session.workspace, session.summaries, self._by
            chains = session.matching if scope else everything
            self._stale = False
            self._counting = session.jobs.start(
                lambda _: _count(workspace, everything, chains, scope, by),
                self._counted,
                self._lost,
                doing="" if self.figures or session.loading else "Counting",
                stopped=lambda: self._lost(CANCELLED),
            )

    def _show_empty(self) -> None:
        session = self.session
        if session.summaries or session.loading:
            self.empty.set("Counting…", "The figures will appear in a moment.")
        elif session.workspace:
            self.empty.set(
                "No chains to count",
                session.failure or "Nothing in these logs reads as a handover. Open others.",
                has_failed=bool(session.failure),
            )
        else:
            self.empty.set(
                "Nothing is open", "Open some logs to see how their chains end and where they break."
            )
        self._pages.setCurrentIndex(0)

    def _lost(self, reason: str) -> None:
        self._forget()
        self.empty.set("The chains could not be counted", reason, has_failed=True)
        self._pages.setCurrentIndex(0)

    def _counted(self, figures: _Figures) -> None:
        self.figures, self._counting = figures, None
        self._add_up()
        self._show()

    def _show(self) -> None:
        if self._drawing:
            self._drawing.cancel()
        self._drawing = self.session.jobs.in_turns(self._draw(self.figures)) if self.figures else None

    def _draw(self, figures: _Figures) -> Iterator[None]:
        counted, session = figures.overview, self.session
        self.headline.setText(counted.headline)
        partial_load = session.loading or (session.workspace is not None and not session.workspace.complete)
        remarks = (
            "Only the chains read so far are counted." * partial_load,
            f"Filter: {figures.scope}." * bool(figures.scope),
            "Choose any bar or cell to list its chains.",
        )
        self.remark.setText(" ".join(filter(None, remarks)))
        _offer(self.by, figures.groupings, counted.by)
        _offer(self.outcome, counted.outcomes, self.outcome.currentData(), "done")
        names = [group.name for group in sorted(counted.groups, key=lambda group: -group.chains)]
        _offer(self.first, names, self.first.currentData())
        _offer(self.second, names, self.second.currentData(), *names[1:2])
        plots = {
            "verdicts": charts.verdicts(counted),
            "outcomes": charts.outcomes(counted),
            "agents": charts.breaks(counted.agents),
            "slots": charts.breaks(counted.slots),
            "refusals": charts.refusals(counted),
            "lines": charts.validity(counted),
            "hops": charts.hops(counted),
        }
        self._show_trials(figures)
        is_arriving = not self._pages.currentIndex()
        self._pages.setCurrentIndex(1)
        if is_arriving and self.isVisible():
            self.by.setFocus()
        for table in figures.tables:
            if table.key in plots:
                self.panels[table.key].show_figures(table, plots[table.key])
            else:
                self.panels[table.key].show_table(table)
            yield
        self._show_rate()
        self._drawing = None
        if self._stale:
            self._refresh()

    def _show_trials(self, figures: _Figures) -> None:
        self.trial_fault.setText(figures.trial_fault)
        self.trial_fault.setVisible(bool(figures.trial_fault))
        if len(self.trials) != len(figures.trials):
            clear(self._trials)
            self.trials = [TrialCard() for _ in figures.trials]
            for card in self.trials:
                card.chosen.connect(self.session.show_matching)
                self._trials.addWidget(card)
        for card, result in zip(self.trials, figures.trials, strict=True):
            card.show_result(result)

    def _show_rate(self) -> None:
        if (figures := self.figures) is None:
            return
        counted, outcome = figures.overview, self.outcome.currentData() or "done"
        self.panels["rate"].show_figures(rate_table(counted, outcome), charts.outcome_rates(counted, outcome))
        if self._comparing:
            self._comparing.cancel()
        first, second = self.first.currentData(), self.second.currentData()
        if first == second:
            self.verdict.setText("Choose two different groups to test the difference between them.")
            return
        self.verdict.setText("Testing…")
        self._comparing = self.session.jobs.start(
            lambda _: compare(figures.chains, counted.by, first, second, outcome),
            self._compared,
            self.verdict.setText,
        )

    def _compared(self, comparison: Comparison) -> None:
        self.verdict.setText(str(comparison))

    def _regroup(self) -> None:
        self._by = self.by.currentData()
        self.session.settings.set("overview.by", self._by)
        self._refresh()

    def _list_chains(self, query: str) -> None:
        if self.figures is None:
            return
        session, wanted = self.session, narrowed(self.figures.scope, query)
        if self.sender() is self.panels["suppliers"] and not session.summaries.where(compile_filter(wanted)):
            session.place["rows"] = query  # only the bank knows of it
            session.screen_requested.emit("reconcile")
        else:
            session.show_matching(wanted)

    def _choose_grouping(self) -> None:
        self.by.setFocus()
        self.by.showPopup()

    def _all_tables(self) -> bool:
        return all(panel.as_table.isChecked() for panel in self.panels.values() if panel.has_plot)

    def _toggle_tables(self) -> None:
        wanted = not self._all_tables()
        for panel in self.panels.values():
            panel.as_table.setChecked(wanted or not panel.has_plot)

    def _save_tables(self) -> None:
        if self.figures:
            sums = [self.panels[key].table for key in ("suppliers", "payers", "controls")]
            trials = [
                replace(table, key=f"{table.key} {number}" if number > 1 else table.key)
                for number, result in enumerate(self.figures.trials, 1)
                for table in (arms_table(result), words_table(result))
            ]
            more = (table for table in (*sums, *trials) if table.rows)
            saving.save_tables(self.session, [*self.figures.tables, *more], self)
