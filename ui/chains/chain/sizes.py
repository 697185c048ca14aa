"""Message size by hop. This module imports pyqtgraph, which is slow, so it waits until asked for."""

from typing import Any

from PySide6.QtWidgets import QWidget

from inspector.views.matrix import Sizes
from inspector.workbench.tokens import REMEDY
from ui.chains.chain.focus import Focus
from ui.look import theme
from ui.widgets.layout import column
from ui.widgets.text import Label

# After PySide6, or it would go looking for another binding.
import pyqtgraph as pg  # isort: skip

_LABELLED = 24  # with more bars than this, the axes speak for them


class SizePlot(QWidget):
    def __init__(self, focus: Focus) -> None:
        super().__init__()
        self._focus = focus
        self._positions: list[int] = []
        self._counts: list[int] = []
        self._figures: list[Any] = []
        self.caption = Label(role="muted")
        self.plot = pg.PlotWidget(self, enableMenu=False)
        self.plot.setAccessibleName("Message size by hop")
        self.plot.setMouseEnabled(x=False, y=False)
        self.plot.hideButtons()
        self.bars = pg.BarGraphItem(x=[0], height=[0], width=0.6)
        self._chosen = pg.BarGraphItem(x=[0], height=[0], width=0.6)
        self.plot.addItem(self.bars)
        self.plot.addItem(self._chosen)
        self.setLayout(column(self.caption, self.plot, spacing=2, margin=8))
        self.plot.scene().sigMouseClicked.connect(self._clicked)
        focus.moved.connect(self._follow)

    def show_sizes(self, sizes: Sizes) -> None:
        chain, colours = self._focus.chain, theme.current()
        self._positions, self._counts = list(sizes.counts), list(sizes.counts.values())
        few = len(self._counts) <= _LABELLED
        hops = [chain.messages[at].hop for at in self._positions] if chain and few else []
        if sizes.unit == "characters":
            self.caption.setText(f"Characters in each handover. Tokens are not available. {REMEDY}")
        else:
            source = "as the log recorded them" if sizes.recorded else "counted with o200k_base"
            self.caption.setText(f"Tokens in each handover as first delivered, {source}.")
        self.plot.setAccessibleDescription(", ".join(f"{n} {sizes.unit}" for n in self._counts[:_LABELLED]))
        self.plot.setBackground(colours.surface)
        for side in ("left", "bottom"):
            axis = self.plot.getAxis(side)
            axis.setPen(colours.outline)
            axis.setTextPen(colours.muted)
            axis.setStyle(tickFont=theme.font(0.88), maxTickLevel=0)
        ticks = [(x, f"Hop {hop.number}") for x, hop in enumerate(hops, 1) if hop]
        self.plot.getAxis("bottom").setTicks([ticks] if few else None)
        for figure in self._figures:
            self.plot.removeItem(figure)
        self._figures = [pg.TextItem(f"{n:,}", colours.text, anchor=(0.5, 1)) for n in self._counts if few]
        for x, figure in enumerate(self._figures, 1):
            figure.setPos(x, self._counts[x - 1])
            self.plot.addItem(figure)
        self.plot.setMouseEnabled(x=not few, y=False)
        self.bars.setOpts(width=0.6 if few else 1)
        self.plot.setRange(
            xRange=(0.4, max(len(self._counts), 3) + 0.6),
            yRange=(0, max([1, *self._counts]) * 1.3),
            padding=0,
        )
        self._follow()

    def _follow(self) -> None:
        until, message, colours = self._focus.until, self._focus.message, theme.current()
        heights = [
            n if until is None or at <= until else 0
            for at, n in zip(self._positions, self._counts, strict=True)
        ]
        self.bars.setOpts(
            x=list(range(1, len(heights) + 1)) or [0],
            height=heights or [0],
            brush=colours.outline,
            pen=pg.mkPen(None),
        )
        for figure, height in zip(self._figures, heights, strict=False):
            figure.setVisible(bool(height))
        first = message.hop.issues[0].at if message and message.hop and message.hop.issues else None
        x = self._positions.index(first) + 1 if first in self._positions else 0
        self._chosen.setOpts(
            x=[x],
            height=[heights[x - 1] if x else 0],
            brush=colours.accent,
            pen=pg.mkPen(colours.accent if x else None),
        )

    def _clicked(self, event: Any) -> None:
        x = round(self.plot.getViewBox().mapSceneToView(event.scenePos()).x())
        if 1 <= x <= len(self._positions):
            self._focus.select(self._positions[x - 1])
