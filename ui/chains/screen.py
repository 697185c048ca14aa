"""The Chains screen: which chain is shown, and the states in which none can be."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QStackedLayout, QStackedWidget, QWidget

from inspector.audit.model import Chain
from inspector.errors import InspectorError
from inspector.protocol.finding import counted
from inspector.workspace.summary import Summary
from ui.chains import reviewing
from ui.chains.chain.detail import Detail
from ui.chains.chain.focus import Focus
from ui.chains.chain.story import Story
from ui.chains.filtering import FilterBox
from ui.chains.listing import ChainList
from ui.chains.order import ORDERS
from ui.chains.welcome import Welcome
from ui.shell.actions import Action
from ui.shell.jobs import Job
from ui.shell.screen import Screen
from ui.shell.session import Session
from ui.sources import opening
from ui.sources.unread import UnreadDialog
from ui.widgets.controls import EmptyState, button
from ui.widgets.layout import Pane, row, splitter
from ui.widgets.text import ElidedLabel

_FIRST_CHAIN_MS = 15
_QUICK_TO_AUDIT = 200  # messages; a longer chain is rebuilt off the GUI thread


class ChainsScreen(Screen):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(session, parent)
        self.summary: Summary | None = None  # of the chain shown; None too for a free-standing chain
        self._chosen = False  # by the user, so that the list's changes must not move it
        self._stale = False  # the logs were loaded again after the chain was built
        self._building: Job | None = None
        self._resume: str | None = None  # the chain at which the engagement was left
        self.focus = Focus(self)
        self.welcome = Welcome(session)
        self.filter = FilterBox(session)
        self.count = ElidedLabel(role="muted")
        self.order = QComboBox()
        self.order.setAccessibleName("Order of the chains")
        self.order.addItems(list(ORDERS))
        self.order.setMaxVisibleItems(len(ORDERS))
        self.order.setCurrentText(session.settings.get("order", ""))
        self.as_table = button("Table")
        self.as_table.setCheckable(True)
        self.as_table.setAccessibleName("Show the chains as a table")
        self.chains = ChainList(partial(reviewing.review_word, session))
        self.reviewed = ElidedLabel(role="muted")
        self._next = button("Next", self._next_unreviewed, "link")
        self._next.setAccessibleName("Next unreviewed")
        self._mark = button("Review…", self._mark_reviewed, "link")
        self.story = Story(session, self.focus)
        self.detail = Detail(session, self.focus)
        self._remedies = {
            "filter": button("Clear the filter", partial(session.set_filter, ""), "primary"),
            "books": button(
                "Try without the books and profile",
                partial(session.reload, records=(), masters=(), profile=None),
            ),
            "unread": button("See what was not read", lambda: UnreadDialog(session, self).open()),
            "open": button("Open other logs…", lambda: opening.choose_files(session, self)),
        }
        self.notice = EmptyState("", "", *self._remedies.values())
        self._middle = QStackedWidget()
        self._middle.addWidget(self.story)
        self._middle.addWidget(self.notice)
        head = Pane(
            self.filter,
            row(self.as_table, self.order, None, self.count, spacing=4),
            row(self.reviewed, None, self._next, self._mark, spacing=2),
            role="bar",
            spacing=6,
            margin=10,
        )
        self._side = Pane(head, self.chains, margin=0, spacing=0)
        self._side.setMinimumWidth(230)
        self._middle.setMinimumWidth(460)
        self.detail.setMinimumWidth(280)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.welcome)
        panes = splitter("panes", (self._side, 300), (self._middle, 660), (self.detail, 320))
        for at in range(panes.count()):
            panes.setStretchFactor(at, 1)  # all three grow with the window, in proportion
        self._pages.addWidget(panes)

        self.chains.picked.connect(self._pick)
        self.chains.activated.connect(self._enter_chain)
        self.chains.order_wanted.connect(self.order.setCurrentText)
        self.as_table.toggled.connect(self._switch_list)
        self.filter.entered.connect(self.chains.setFocus)
        self.order.currentTextChanged.connect(self._reorder)
        self.detail.hold_wanted.connect(self._review)
        self.detail.row_wanted.connect(self._show_row)
        session.opened.connect(self._opened)
        session.summaries_changed.connect(self._summaries_changed)
        session.filter_changed.connect(self._filtered)
        session.chain_requested.connect(self._requested)
        session.ledger_changed.connect(self._count_reviews)
        self._summaries_changed()

    def commands(self) -> list[Action]:
        focus, timeline, detail = self.focus, self.story.timeline, self.detail

        def shown() -> bool:
            return focus.chain is not None

        def faulty() -> bool:
            return bool(detail.findings())

        def chain(id_: str, title: str, run: Callable[[], object], keys: str, rule: bool = False) -> Action:
            return Action(id_, title, run, "Chain", keys, shown, divided=rule)

        def view(id_: str, title: str, run: Callable[[], object], keys: str, rule: bool = False) -> Action:
            return Action(id_, title, run, "View", keys, shown, divided=rule)

        tab = self.story.tabs.setCurrentIndex
        return [
            Action("filter", "Filter the chains", self._start_filter, "Chain", "Ctrl+F; /"),
            Action(
                "save-filter", "Save this filter…", self.filter.ask_to_save, "Chain", "", self._is_filtered
            ),
            chain("next-chain", "Next chain", partial(self._step_chain, 1), "Ctrl+Down; J"),
            chain("previous-chain", "Previous chain", partial(self._step_chain, -1), "Ctrl+Up; K"),
            chain("next-finding", "Next finding", partial(self._to_finding, 1), "F8; N", rule=True),
            chain("previous-finding", "Previous finding", partial(self._to_finding, -1), "Shift+F8; P"),
            Action("note", "Add a note…", self._annotate, "Chain", "Ctrl+Shift+M", faulty),
            Action("mark", "Mark reviewed…", self._mark_reviewed, "Chain", "Ctrl+M", lambda: bool(self.summary)),
            chain("unreviewed", "Next unreviewed", self._next_unreviewed, "U"),
            chain("play", "Play or pause the replay", focus.play_or_pause, "R", rule=True),
            chain("rewind", "Replay from the first message", focus.rewind, "Shift+R"),
            chain("forward", "Step forward", partial(focus.step, 1), ".; Alt+Right"),
            chain("back", "Step back", partial(focus.step, -1), ",; Alt+Left"),
            Action("end-replay", "End the replay", focus.end_replay, "Chain", "Esc", lambda: focus.replaying),
            chain(
                "to-compose", "Open this message in Compose", detail.open_in_compose, "Ctrl+Return", rule=True
            ),
            chain("copy", "Copy this message", detail.copy_message, "Ctrl+Shift+C"),
            Action("review", "Review this hold", self._review, "Chain", "Ctrl+R", self._is_waiting),
            Action("chain-row", "Show in Reconcile", self._show_row, "Chain", "Ctrl+Shift+R", self._has_row),
            Action("chain-profile", "Show its profile", detail.show_profile, "Chain", "", detail.profile.isVisible),
            Action(
                "export-chain",
                "Export this chain…",
                self._export_chain,
                "Chain",
                "Ctrl+Shift+E",
                lambda: bool(self.summary),
            ),
            Action(
                "chain-table", "Show the chains as a table", self.as_table.toggle, "View", "Ctrl+L",
                lambda: bool(self.session.summaries), self.as_table.isChecked, divided=True,
            ),
            view("zoom-in", "Zoom in", partial(timeline.zoom_by, 1), "Ctrl++; Ctrl+=", rule=True),
            view("zoom-out", "Zoom out", partial(timeline.zoom_by, -1), "Ctrl+-"),
            view("zoom-reset", "Natural size", partial(timeline.zoom_by, 0), "Ctrl+0"),
            view("hop", "Show this hop, as values or as text", self.story.switch_hop, "Alt+0", rule=True),
            view("slots", "Show all hops", partial(tab, 1), "Alt+1"),
            view("findings", "Show the chain's findings", partial(tab, 2), "Alt+2"),
            view("sizes", "Show the size by hop", self.story.show_plot, "Alt+3"),
        ]  # fmt: skip

    def activate(self) -> None:
        (
            self.welcome
            if self._pages.currentWidget() is self.welcome
            else self.chains
            if self.summary
            else self.story.timeline
        ).setFocus()

    def _opened(self) -> None:
        self._stale = self.session.reloaded
        if not self._stale:
            self._resume = self.session.place.get("chain")
            self._show(None)
            self._chosen = False
        QTimer.singleShot(0, self, self._prepare)

    def _prepare(self) -> None:
        """Styling the panes takes a moment, which is best spent while the first chains are awaited."""
        self.story.ensurePolished()
        self.detail.ensurePolished()

    def _summaries_changed(self) -> None:
        session = self.session
        arriving = session.loading and session.summaries and not self.chains.summaries
        self._list()
        if arriving and self.chains.summaries:  # drawing the first rows is work enough for one turn
            QTimer.singleShot(_FIRST_CHAIN_MS, self, self._summaries_changed)
        elif not self._chosen and self._resume and (left := session.matching.with_id(self._resume)):
            self._pick(left)
            self.chains.mark(left)
        elif not self._chosen:
            self._show_first()
        elif self.summary:
            now = session.summaries.with_id(self.summary.id)
            if now and (self._stale or now != self.summary):
                self._show(now, same=True)
            elif now is None and not session.loading:
                self._show_first()
        self._arrange()

    def _filtered(self) -> None:
        self._list()
        if not self.chains.currentIndex().isValid():
            self._show_first()
        self._arrange()

    def _reorder(self, order: str) -> None:
        self.session.settings.set("order", order)
        self._list()
        if self.as_table.isChecked():
            self.chains.scrollToTop()
        else:
            self.chains.scrollTo(self.chains.currentIndex())

    def _switch_list(self, is_table: bool) -> None:
        self.chains.show_as_table(is_table)
        self._arrange()
        self.chains.setFocus()
        self.chains.scrollTo(self.chains.currentIndex())

    def _enter_chain(self) -> None:
        self.as_table.setChecked(False)
        self.story.timeline.setFocus()

    def _list(self) -> None:
        session = self.session
        self.chains.show_order(self.order.currentText())
        self.chains.fill(session.matching.ordered_by(ORDERS[self.order.currentText()]), self.summary)
        whole = counted(len(session.summaries), "chain")
        self.count.setText(f"{len(session.matching):,} of {whole}" if session.filter.strip() else whole)
        self._count_reviews()

    def _count_reviews(self) -> None:
        self.reviewed.setText("" if self.session.loading else reviewing.progress(self.session.matching))
        self.chains.viewport().update()

    def _mark_reviewed(self) -> None:
        if self.summary:
            reviewing.review_chains(self.session, self.summary, self)

    def _next_unreviewed(self) -> None:
        rows, here = self.chains.summaries, self.chains.currentIndex().row()
        left, ahead = (
            reviewing.unreviewed(rows),
            (at % len(rows) for at in range(here + 1, here + 1 + len(rows))),
        )
        if (at := next((at for at in ahead if rows.keys[at] in left), None)) is None:
            self.session.announce("Every chain in this list is reviewed.", "good")
        else:
            self.chains.selectRow(at)

    def _show_first(self) -> None:
        first = self.chains.summaries[0] if self.chains.summaries else None
        if first != self.summary or first is None or self._stale:
            self._show(first)
        self._chosen = False
        self.chains.mark(first)

    def _pick(self, summary: Summary) -> None:
        self._chosen, self.session.place["chain"] = True, summary.id
        self._show(summary)

    def _requested(self, wanted: Summary | Chain, at: int | None) -> None:
        self.as_table.setChecked(False)
        if isinstance(wanted, Chain):
            self._show(None)
            self._built(wanted, at, False)
        else:
            if self.session.matching.with_id(wanted.id) is None:
                self.session.set_filter("")
            self._show(wanted, at)
        self._chosen = True
        self.chains.mark(self.summary)

    def _show(self, summary: Summary | None, at: int | None = None, *, same: bool = False) -> None:
        if self._building:
            self._building.cancel()
        workspace = self.session.workspace
        self.summary, self._building, self._stale = summary, None, False
        if summary is None or workspace is None:
            self._built(None, None, False)
        elif summary.messages <= _QUICK_TO_AUDIT:
            try:
                self._built(workspace.chain(summary), at, same)
            except InspectorError as error:
                self._lost(str(error))
        else:
            self._building = self.session.jobs.start(
                lambda _: workspace.chain(summary), lambda chain: self._built(chain, at, same), self._lost
            )
            if not same:
                self.focus.show(None)
                self._arrange()

    def _built(self, chain: Chain | None, at: int | None, same: bool) -> None:
        self._building = None
        self.focus.show(chain, at, same=same)
        self._arrange()

    def _lost(self, reason: str) -> None:
        self._built(None, None, False)
        self._tell("This chain cannot be shown", f"{reason}\nPress F5 to read the logs again.")

    def _arrange(self) -> None:
        session, shown = self.session, self.focus.chain is not None
        page = int(shown or session.workspace is not None)
        arriving = page and not self._pages.currentIndex()
        self._pages.setCurrentIndex(page)
        self._side.setVisible(session.workspace is not None)
        self._middle.setCurrentWidget(self.story if shown else self.notice)
        table_alone = self.as_table.isChecked() and bool(self.chains.summaries)
        self._middle.setVisible(not table_alone)
        # It is there during the load, so that the first chain moves no pane.
        self.detail.setVisible((shown or session.loading) and not table_alone)
        self.detail.review.setVisible(self._is_waiting())
        self.detail.reconcile.setVisible(self._has_row())
        if arriving and self.isVisible():
            self.chains.setFocus()
        if not shown:
            self._explain_absence()

    def _explain_absence(self) -> None:
        session, workspace = self.session, self.session.workspace
        if session.failure:
            judged_with = session.options.records or session.options.masters or session.options.profile
            self._tell(
                "The logs could not be audited", session.failure, "open", "books" if judged_with else ""
            )
        elif self._building:
            self._tell("Opening the chain…", "It is a long one.")
        elif session.loading:
            self._tell(f"Reading {session.name}…", "Chains appear once every log has been read.")
        elif session.summaries:
            self._tell("No chain matches the filter", "Use fewer words, or clear it.", "filter")
        elif workspace and (missed := [*workspace.unread, *workspace.skipped]):
            self._tell("There are no messages to audit", "\n".join(map(str, missed[:3])), "unread", "open")
        elif workspace and not workspace.complete:
            self._tell("Loading was cancelled", "Press F5 to start again.", "open")
        else:
            self._tell(
                "There are no messages to audit", "To wait for some, choose Follow in the File menu.", "open"
            )

    def _tell(self, title: str, advice: str, *remedies: str) -> None:
        self.notice.set(title, advice)
        for name, remedy in self._remedies.items():
            remedy.setVisible(name in remedies)

    def _start_filter(self) -> None:
        self.filter.edit.setFocus()
        self.filter.edit.selectAll()

    def _step_chain(self, by: int) -> None:
        if 0 <= (at := self.chains.currentIndex().row() + by) < len(self.chains.summaries):
            self.chains.selectRow(at)

    def _to_finding(self, by: int) -> None:
        """Past a chain's last finding comes the first one of the next chain that has any."""
        if self.focus.to_finding(by):
            return
        rows, here = self.chains.summaries, self.chains.currentIndex().row()
        faulty = {key for (key,) in rows.rows("SELECT key FROM chosen WHERE faults")}
        beyond = range(here + 1, len(rows)) if by > 0 else range(here - 1, -1, -1)
        if (at := next((at for at in beyond if rows.keys[at] in faulty), None)) is None:
            self.session.announce("That was the last finding." if by > 0 else "That was the first finding.")
            return
        self.chains.selectRow(at)
        self.focus.to_end_finding(by)

    def _annotate(self) -> None:
        self.detail.annotate(self.detail.findings()[0])

    def _is_filtered(self) -> bool:
        return bool(self.session.filter.strip())

    def _is_waiting(self) -> bool:
        return bool(self.summary and self.summary.waiting)

    def _review(self) -> None:
        if self.summary:
            self.session.show_hold(self.summary)

    def _has_row(self) -> bool:
        return bool(self.summary and self.focus.chain and self.focus.chain.is_act)

    def _show_row(self) -> None:
        if self.summary:
            self.session.show_row(self.summary)

    def _export_chain(self) -> None:
        from ui.shell.export import export_report

        if self.summary:
            export_report(self.session, [self.summary], self)
