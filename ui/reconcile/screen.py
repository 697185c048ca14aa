"""The Reconcile screen: every approval, act and debit of a period, and its review."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QLineEdit, QStackedLayout, QWidget

from inspector.audit.reconciliation.rows import ReconciledRow
from inspector.protocol.finding import counted
from inspector.signoff.period.choosing import ROW_FIELDS, choose_rows
from inspector.signoff.period.closing import close_standing
from inspector.signoff.period.matches import possible_pairings
from inspector.signoff.period.reviews import DISPOSITIONS, SAMPLE_MARKS, row_subjects
from inspector.signoff.period.sampling import draw_sample
from inspector.signoff.period.study import PeriodStudy
from inspector.views.reconciled import LOOKS, conclusion, money_sentence, row_title
from inspector.workspace.engagement import SampleDesign
from inspector.workspace.summary import Summary
from ui.reconcile.detail import RowDetail
from ui.reconcile.engagement import EngagementDialog, SampleDialog
from ui.reconcile.periods import periods_of
from ui.reconcile.signing import CloseDialog, PairingDialog, ReviewDialog
from ui.reconcile.sources import SourcesDialog, choose_statements
from ui.reconcile.table import RowTable, StateCard
from ui.shell.absence import Absence
from ui.shell.actions import Action
from ui.shell.export import export_report
from ui.shell.jobs import Job
from ui.shell.screen import Screen
from ui.shell.session import Session
from ui.widgets.controls import button
from ui.widgets.layout import Card, Flow, Pane, column, row, scrolling, splitter
from ui.widgets.text import ElidedLabel, Label, clipped, restyle, tooltip

_EXCEPTIONS, _SAMPLED = "is:exception", "is:sampled"
_LONGEST = 360  # characters, which is two lines


class ReconcileScreen(Screen):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(session, parent)
        self._periods = periods_of(session)
        self._choosing: Job | None = None
        self._wanted: Summary | None = None  # the chain whose row was asked for
        self._next: Callable[[], object] | None = None  # what waits for an engagement
        self.headline, self.money = Label(role="title"), Label(role="muted")
        self.notice, self.count = Label(), ElidedLabel(role="muted")
        self.currency = QComboBox()
        self.currency.setAccessibleName("The currency of the sums")
        self.cards = {state: StateCard(state) for state in LOOKS}
        self.filter = QLineEdit(placeholderText="Search, or state:differs", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter the rows")
        self.filter.setToolTip(
            tooltip(
                f"Words, and, or, not, and the fields {', '.join(ROW_FIELDS)}.\nis: takes exception, reviewed, new or sampled."
            )
        )
        self.table, self.detail = RowTable(), RowDetail()
        self.review = button("Mark reviewed…", self._review, "primary")
        self.timeline, self.hold = (
            button("Show in timeline", self._show_chain),
            button("Review hold", self._show_hold),
        )
        self.match = button("Match…", self._match)
        self.empty = Absence(session)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self._page())
        self._pause = QTimer(self, singleShot=True, interval=200)
        self._pause.timeout.connect(self._choose)
        self.filter.textEdited.connect(lambda: self._pause.start())
        self.filter.returnPressed.connect(self.table.setFocus)
        self.currency.activated.connect(self._show_sums)
        self.table.selectionModel().currentRowChanged.connect(self._show_row)
        self.table.activated.connect(self._show_chain)
        for card in self.cards.values():
            card.clicked.connect(
                lambda on, card=card: self.list_rows(f"state:{card.state}" if on else _EXCEPTIONS)
            )
        self._periods.changed.connect(self._show)
        self._periods.outdated.connect(self._want)
        session.row_requested.connect(self._go_to)
        self._show()

    @property
    def study(self) -> PeriodStudy | None:
        return self._periods.study

    def commands(self) -> list[Action]:
        def ready() -> bool:
            return self.study is not None

        def on_a_row() -> bool:
            return self.table.current is not None

        menu = "Period"
        return [
            Action("filter", "Filter the rows", self.filter.setFocus, menu, "Ctrl+F; /", ready),
            Action("mark", "Mark reviewed…", self._review, menu, "Ctrl+M", on_a_row),
            Action("unreviewed", "Next unreviewed", self._next_unreviewed, menu, "U", ready),
            Action(
                "new",
                "List what is new since the last visit",
                partial(self.list_rows, "is:new"),
                menu,
                "",
                ready,
            ),
            Action(
                "row-timeline",
                "Show in timeline",
                self._show_chain,
                menu,
                "Ctrl+T",
                self.timeline.isEnabled,
                divided=True,
            ),
            Action("row-hold", "Review this hold", self._show_hold, menu, "Ctrl+R", self.hold.isVisible),
            Action("match", "Make or break a match…", self._match, menu, "Ctrl+B", self.match.isEnabled),
            Action("sample", "Draw a sample…", self._design_sample, menu, "Ctrl+D", ready, divided=True),
            Action("sampled", "List the sample", partial(self.list_rows, _SAMPLED), menu, "", ready),
            Action("close-period", "Close the period…", self._close, menu, "", ready, divided=True),
        ]

    def activate(self) -> None:
        self._periods.want()
        self._show_empty()
        self.table.setFocus()
        if (wanted := self.session.place.get("rows", _EXCEPTIONS)) != self.filter.text():
            self.list_rows(wanted)

    def export(self) -> None:
        """The whole period, whatever the list of chains is filtered by."""
        export_report(self.session, self.session.summaries, self)

    def list_rows(self, text: str) -> None:
        self.filter.setText(text)
        self._choose()

    def _page(self) -> QWidget:
        session = self.session
        buttons = (
            button("Engagement…", lambda: EngagementDialog(session, self).open()),
            button("Sources…", lambda: SourcesDialog(session, self).open()),
            button("Close…", self._close),
            button("Report…", self.export),
        )
        heading = row(self.headline, self.currency, *buttons, spacing=6)
        heading.setStretch(0, 1)
        self.statement = button("Load a bank statement…", lambda: choose_statements(session, self), "link")
        self.approvals = button(
            "Load approvals…", partial(session.command_requested.emit, "approvals"), "link"
        )
        standing = row(column(self.money, self.notice, spacing=2), self.approvals, self.statement)
        standing.setStretch(0, 1)
        tools = row(
            self.filter,
            self.count,
            button("Next unreviewed", self._next_unreviewed),
            button("Sample…", self._design_sample),
            self.review,
            margin=9,
            spacing=6,
        )
        tools.setStretch(1, 1)
        self.filter.setFixedWidth(200)
        listing = Card(tools, self.table, margin=2, spacing=0)
        footer = Pane(Flow(self.timeline, self.hold, self.match, spacing=6), margin=10)
        side = Card(scrolling(self.detail), footer, margin=2, spacing=0)
        side.setMinimumWidth(260)
        page = Pane(
            column(heading, standing, spacing=0),
            row(*self.cards.values(), spacing=6),
            role="canvas",
            spacing=8,
            margin=14,
        )
        panes = splitter("panes", (listing, 980), (side, 290), stretch=0, into=page.body)
        panes.setProperty("role", "gap")
        panes.setHandleWidth(8)
        return page

    def _want(self) -> None:
        if self.isVisible():
            self._periods.want()
            self._show_empty()

    def _show_empty(self) -> None:
        session = self.session
        if session.workspace is None:
            self.empty.set(
                "Nothing is open", "Open an engagement, or logs with their approvals and a bank statement."
            )
        elif failure := session.failure or self._periods.failure:
            self.empty.set("The period could not be reconciled", failure, has_failed=True)
        else:
            self.empty.set("Reconciling…", "Approvals, acts and debits will appear in a moment.")
        is_arriving = self.study is not None and not self._pages.currentIndex()
        self._pages.setCurrentIndex(self.study is not None)
        if is_arriving and self.isVisible():
            self.table.setFocus()

    def _show(self) -> None:
        self._show_empty()
        if (study := self.study) is None:
            self.table.fill(None, [], False, "")
            return
        whole, liked = study.reconciliation, self.currency.currentText()
        self.headline.setText(
            conclusion(whole) if study.has_books else "Load the approvals to reconcile these logs."
        )
        self.statement.setVisible(not whole.statements)
        self.approvals.setVisible(not any(each.approval for each in whole.rows))
        self.currency.clear()
        self.currency.addItems(
            sorted(whole.totals, key=lambda code: -max(whole.totals[code].ran, whole.totals[code].bank))
        )
        self.currency.setCurrentText(liked)
        self.currency.setVisible(self.currency.count() > 1)
        self._show_sums()
        self._find_wanted(study)
        self.list_rows(self.session.place.get("rows", _EXCEPTIONS))
        if self._next and study.engagement and study.engagement.hashes:
            go_on, self._next = self._next, None
            go_on()

    def _go_to(self, summary: Summary) -> None:
        self._wanted = summary
        self._show()

    def _find_wanted(self, study: PeriodStudy) -> None:
        wanted, self._wanted = self._wanted, None
        if wanted is None:
            return
        if found := study.reconciliation.about({wanted.id}):
            self.session.place.update(row=found[0].key, rows=_EXCEPTIONS if found[0].is_exception else "")
        else:
            self.session.announce(f"“{wanted.title}” holds no act, so it has no row to reconcile.")

    def _show_sums(self) -> None:
        if (study := self.study) is None:
            return
        whole, currency = study.reconciliation, self.currency.currentText()
        self.money.setText(money_sentence(whole, currency) if whole.totals else "")
        by_state: dict[str, list[ReconciledRow]] = defaultdict(list)
        for each in whole.rows:
            by_state[each.state].append(each)
        for state, card in self.cards.items():
            card.show_rows(by_state[state], currency)

    def _choose(self) -> None:
        self._pause.stop()
        if self._choosing:
            self._choosing.cancel()
        if study := self.study:
            text = self.session.place["rows"] = self.filter.text()
            self._choosing = self.session.jobs.start(
                lambda _: _listed(study, text), partial(self._list, study), self._refuse
            )

    def _refuse(self, reason: str) -> None:
        self.count.setText(reason)
        restyle(self.count, tone="bad")

    def _list(self, study: PeriodStudy, listed: tuple[list[ReconciledRow], str]) -> None:
        if study is not self.study:
            return
        rows, count = listed
        self.table.fill(study, rows, self._is_sample(), self.session.place.get("row", ""))
        self.count.setText(count)
        restyle(self.count, tone=None)
        self.review.setText("Pass or fail…" if self._is_sample() else "Mark reviewed…")
        for state, card in self.cards.items():
            card.setChecked(self.filter.text() == f"state:{state}")
        text, tone = _notice(study, self._is_sample())
        self.notice.setText(text)
        restyle(self.notice, tone=tone)
        self._show_row()

    def _is_sample(self) -> bool:
        return _SAMPLED in self.filter.text().split()

    def _summary(self) -> Summary | None:
        """Of the row's chains, the one that tells most."""
        works = self.table.current.works if self.table.current else []
        found = filter(None, (self.session.summaries.with_id(work.chain) for work in works[-20:]))
        return max(found, key=lambda summary: (summary.waiting, summary.errors), default=None)

    def _show_row(self) -> None:
        current, summary = self.table.current, self._summary()
        if current:
            self.session.place["row"] = current.key
        self.detail.show_row(self.study, current)
        self.review.setEnabled(current is not None)
        self.timeline.setEnabled(summary is not None)
        self.hold.setVisible(bool(summary and summary.waiting))
        self.match.setEnabled(
            bool(
                self.study
                and self.study.reconciliation.statements
                and current
                and (current.matches or current.ran)
            )
        )

    def _show_chain(self) -> None:
        if summary := self._summary():
            self.session.show_chain(summary)

    def _show_hold(self) -> None:
        if summary := self._summary():
            self.session.show_hold(summary)

    def _next_unreviewed(self) -> None:
        if (study := self.study) is None:
            return
        rows, here = self.table.rows, self.table.currentIndex().row()
        is_done = (
            study.reviews.sample_mark if self._is_sample() else lambda each: not study.unreviewed([each])
        )
        ahead = (at % len(rows) for at in range(here + 1, here + 1 + len(rows)))
        if (at := next((at for at in ahead if not is_done(rows[at])), None)) is None:
            self.session.announce("Every row in this list is reviewed.", "good")
        else:
            self.table.go_to(at)
            self.table.setFocus()

    def _review(self) -> None:
        chosen, listed = self.table.chosen(), self.table.rows
        if not chosen:
            return
        scopes = {row_title(chosen[0]) if len(chosen) == 1 else f"The {len(chosen):,} rows selected": chosen}
        if len(listed) > len(chosen):
            scopes[f"All {len(listed):,} rows in the list"] = listed
        subjects = {title: partial(row_subjects, rows) for title, rows in scopes.items()}
        ReviewDialog(self.session, self, subjects, SAMPLE_MARKS if self._is_sample() else DISPOSITIONS).open()

    def _match(self) -> None:
        if (study := self.study) and (current := self.table.current):
            if options := possible_pairings(study.reconciliation, current):
                PairingDialog(self.session, self, options).open()
            else:
                self.session.announce("No payment and debit are both left without a match.")

    def _needs_engagement(self, why: str, then: Callable[[], object]) -> bool:
        if self.session.engagement is None:
            self.session.announce(f"{why} Save one first.")
            dialog = EngagementDialog(self.session, self)
            dialog.accepted.connect(partial(setattr, self, "_next", then))
            dialog.open()
        return self.session.engagement is None

    def _design_sample(self) -> None:
        if (study := self.study) is None or self._needs_engagement(
            "A sample is kept in an engagement.", self._design_sample
        ):
            return

        def draw(design: SampleDesign) -> None:
            draw_sample(study.reconciliation.rows, design)  # it may be refused
            if engagement := self.session.engagement:
                self.session.place["rows"] = _SAMPLED
                self.session.engage(engagement.changed(sample=design))

        currencies = list(filter(None, study.reconciliation.totals))
        SampleDialog(self, study.sample.design if study.sample else None, currencies, draw).open()

    def _close(self) -> None:
        if (study := self.study) and not self._needs_engagement(
            "A close belongs to an engagement.", self._close
        ):
            dialog = CloseDialog(self.session, self, study)
            news = "The period is closed. Report… saves the report to hand over."
            dialog.accepted.connect(partial(self.session.announce, news, "good"))
            dialog.open()


def _listed(study: PeriodStudy, text: str) -> tuple[list[ReconciledRow], str]:
    rows, everything = choose_rows(study, text), study.reconciliation.exceptions
    new = sum(map(study.is_new, everything))
    return rows, " · ".join(
        [counted(len(rows), "row"), study.progress(everything), *[f"{new:,} new"] * bool(new)]
    )


def _notice(study: PeriodStudy, is_sample: bool) -> tuple[str, str | None]:
    close, doubts = close_standing(study), " ".join(study.doubts()[:3])
    if close and close.changes:
        return clipped(str(close), _LONGEST), "bad"
    name = study.engagement.name if study.engagement else ""
    lines = [
        str(close or " · ".join(filter(None, (name, study.period, "Not closed")))),
        clipped(doubts, _LONGEST),
    ]
    if is_sample and study.sample:
        lines.append(f"{study.sample.method()} {study.sample.result(study.reviews)}")
    return "\n".join(filter(None, lines)), "warn" if doubts else "good" if close and not is_sample else None
