"""The middle of the screen: one chain's headline, timeline, replay and values."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QTabWidget

from inspector.audit.model import Chain
from inspector.views import sentences
from inspector.views.matrix import Sizes, hop_sizes
from inspector.views.replay import ownership
from inspector.workbench.tokens import count_tokens
from ui.chains.chain.findings import FindingList
from ui.chains.chain.focus import Focus
from ui.chains.chain.hop import HopView
from ui.chains.chain.slots import SlotMatrix
from ui.chains.chain.timeline import Timeline
from ui.look.glyphs import icon
from ui.shell.jobs import Job
from ui.shell.session import Session
from ui.widgets.badge import Badge
from ui.widgets.controls import EmptyState, button, glyph_button
from ui.widgets.layout import Card, Pane, column, row, splitter
from ui.widgets.text import ElidedLabel, Label, clipped

if TYPE_CHECKING:
    from ui.chains.chain.sizes import SizePlot

_TALL = 860  # pixels
_FEW_ROWS = 250  # pixels: the least that the tabs are left with for the sake of the timeline
_SENTENCE = 50  # pixels that the hop needs beyond the matrix
_FEW_HOPS = 20


class ReplayBar(QFrame):
    def __init__(self, focus: Focus, timeline: Timeline) -> None:
        super().__init__()
        self.setProperty("role", "footer")
        self._focus = focus
        self.back = glyph_button("back", "Step back (,)", lambda: focus.step(-1))
        self.play = button("Replay", focus.play_or_pause, "flat")
        self.forward = glyph_button("forward", "Step forward (.)", lambda: focus.step(1))
        self.place = Label(role="heading", wrap=False)
        self.owner = ElidedLabel(role="muted")
        self.end = button("Show all", focus.end_replay, "link")
        zoom_out = glyph_button("minus", "Zoom out", lambda: timeline.zoom_by(-1))
        zoom_in = glyph_button("plus", "Zoom in", lambda: timeline.zoom_by(1))
        steps, zooms = row(self.back, self.play, self.forward, spacing=0), row(zoom_out, zoom_in, spacing=0)
        self.setLayout(row(steps, self.place, self.owner, None, self.end, zooms, margin=3))
        focus.moved.connect(self._follow)

    def _follow(self) -> None:
        focus = self._focus
        playing = focus.player.isActive()
        self.play.setText("Pause" if playing else "Play" if focus.replaying else "Replay")
        self.play.setIcon(icon("pause" if playing else "play", "info"))
        self.place.setText(f"{focus.at + 1:,} of {focus.last + 1:,}")
        self.owner.setText(ownership(focus.chain, focus.at).sentence if focus.chain else "")
        self.end.setVisible(focus.replaying)


class Story(Pane):
    def __init__(self, session: Session, focus: Focus) -> None:
        super().__init__(role="canvas", margin=10)
        self._session, self._focus = session, focus
        self._counting: Job | None = None
        self._dragged = self._counted_before = False
        self.headline, self.explanation, self.standing = Label(role="title"), Label(role="muted"), Badge()
        self.timeline = Timeline(focus)
        self.replay = ReplayBar(focus, self.timeline)
        self.hop = HopView(focus)
        self.matrix = SlotMatrix(focus)
        self.findings = FindingList(focus)
        self.plot: SizePlot | None = None
        self._no_slots = EmptyState(
            "", "Nothing was handed over here, so there are no values to follow.", role="pane"
        )
        self._no_findings = EmptyState("", "The audit found nothing to report in this chain.", role="pane")
        self._plot_page = Pane(margin=0)
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Views of this chain")
        self.tabs.addTab(self.hop, "This hop")
        self.tabs.addTab(Pane(self.matrix, self._no_slots, margin=0), "All hops")
        self.tabs.addTab(Pane(self.findings, self._no_findings, margin=0), "Findings")
        self.tabs.addTab(self._plot_page, "Size")
        self.tabs.setCornerWidget(self.hop.switch)
        upper, lower = Card(self.timeline, self.replay, spacing=0, margin=2), Card(self.tabs, margin=2)
        self._split = splitter("", (upper, 360), (lower, 240), stretch=0, vertical=True)
        self._split.setProperty("role", "gap")
        self._split.setHandleWidth(9)
        top = row(self.headline, self.standing)
        top.setStretch(0, 1)
        top.setAlignment(self.standing, Qt.AlignmentFlag.AlignTop)
        heading = column(top, self.explanation, spacing=3)
        heading.setContentsMargins(4, 2, 2, 2)
        self.body.addLayout(heading)
        self.body.addWidget(self._split, 1)
        self._plot_card = Card(margin=2)
        self._plot_card.setFixedHeight(180)
        self._plot_card.hide()
        self.body.addWidget(self._plot_card)

        self._split.splitterMoved.connect(self._note_drag)
        self.tabs.currentChanged.connect(self._plot_sizes)
        self.tabs.currentChanged.connect(lambda at: self.hop.switch.setVisible(at == 0))
        focus.chain_changed.connect(self._fill)
        session.loaded.connect(self._measure_soon)
        session.theme_changed.connect(self._plot_sizes)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_plot(self.height() >= _TALL)
        self._share_height()

    def switch_hop(self) -> None:
        """Show the hop; if it is shown already, change between its values and its text."""
        if self.tabs.currentWidget() is self.hop:
            self.hop.switch_mode()
        self.tabs.setCurrentWidget(self.hop)

    def show_plot(self) -> None:
        if self._plot_card.isHidden():
            self.tabs.setCurrentWidget(self._plot_page)

    def _place_plot(self, alone: bool) -> None:
        """In a tall window the plot has a card of its own; otherwise it is a tab."""
        if alone == self._plot_card.isHidden():
            self._plot_card.setVisible(alone)
            self.tabs.setTabVisible(self.tabs.indexOf(self._plot_page), not alone)
            self._plot_sizes()

    def _fill(self) -> None:
        if self._counting:
            self._counting.cancel()
        if (chain := self._focus.chain) is None:
            self._show_sizes(Sizes("tokens", {}, True))
            return
        self.headline.setText(clipped(sentences.headline(chain), 220))
        self.explanation.setText(clipped(sentences.explanation(chain), 480))
        self.standing.set(*sentences.standing(chain))
        self.tabs.setTabText(2, f"Findings ({len(chain.findings):,})" if chain.findings else "Findings")
        has_slots = bool(self.matrix.matrix and self.matrix.matrix.slots)
        for view, stand_in, filled in (
            (self.matrix, self._no_slots, has_slots),
            (self.findings, self._no_findings, bool(chain.findings)),
        ):
            view.setVisible(filled)
            stand_in.setVisible(not filled)
        self._measure(chain)
        self._share_height()

    def _measure(self, chain: Chain) -> None:
        """The first count loads a vocabulary, and a long chain has much to count, so those go to a job.

        A vocabulary takes 80 MB and holds the interpreter while it is built, so it waits for the logs to load.
        """
        if self._counting:
            self._counting.cancel()
        if self._counted_before and len(chain.hops) <= _FEW_HOPS:
            self._show_sizes(hop_sizes(chain, count_tokens))
            return
        self._show_sizes(sizes := hop_sizes(chain))
        if not sizes.recorded and not self._session.loading:
            self._counting = self._session.jobs.start(lambda _: hop_sizes(chain, count_tokens), self._counted)

    def _measure_soon(self) -> None:
        self._session.jobs.when_idle(self._measure_now)

    def _measure_now(self) -> None:
        if self._focus.chain and not self._counted_before:
            self._measure(self._focus.chain)

    def _counted(self, sizes: Sizes) -> None:
        self._counted_before = sizes.unit == "tokens"
        self._show_sizes(sizes)

    def _show_sizes(self, sizes: Sizes) -> None:
        if sizes != self.matrix.sizes:
            self.matrix.show_sizes(sizes)
            self._plot_sizes()

    def _plot_sizes(self) -> None:
        if self.plot is None:
            if self.tabs.currentWidget() is self._plot_page:
                self._make_plot()
            elif self._focus.chain and not self._plot_card.isHidden():
                QTimer.singleShot(100, self, self._make_plot)  # after the rest of the chain has been drawn
            return
        home = self._plot_page if self._plot_card.isHidden() else self._plot_card
        if self.plot.parentWidget() is not home:
            home.body.addWidget(self.plot)
        if self.matrix.sizes:
            self.plot.show_sizes(self.matrix.sizes)

    def _make_plot(self) -> None:
        from ui.chains.chain.sizes import SizePlot

        self.plot = self.plot or SizePlot(self._focus)
        self._plot_sizes()

    def _note_drag(self) -> None:
        self._dragged = True

    def _share_height(self) -> None:
        """Until the user says otherwise, each half gets what it needs, and the timeline wins a shortage."""
        if self._dragged:
            return
        self.body.activate()
        room = self._split.height() - self._split.handleWidth()
        upper = self.timeline.natural_height() + self.replay.sizeHint().height() + 8
        lower = self.matrix.natural_height() + _SENTENCE + self.tabs.tabBar().sizeHint().height()
        nearly_fits = room - upper >= _FEW_ROWS
        lower = room - upper if nearly_fits else max(room - upper, min(lower, round(room * 0.5)))
        self._split.setSizes([room - lower, lower])
