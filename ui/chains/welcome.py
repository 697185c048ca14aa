"""What the window shows before any log is open."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent

from inspector.views.marks import Sign
from ui.shell.session import Session
from ui.sources import opening
from ui.widgets.badge import Badge
from ui.widgets.controls import button
from ui.widgets.layout import Card, Pane, clear, column, row
from ui.widgets.text import Label, Section, tooltip

_SIGNS = (
    (Sign("Drift", "bad", "differs"), "A value changed on its way down the chain."),
    (Sign("Dropped", "warn", "minus"), "An agent received a value and did not pass it on."),
    (Sign("Digest", "digest", "hash"), "The receiver did not hold the line that was sent."),
)


class Welcome(Pane):
    def __init__(self, session: Session) -> None:
        self._session = session
        self._recent = column(spacing=2)
        self.samples = button("Open the samples", session.open_samples, "primary")
        ways = row(
            self.samples,
            button("Open logs…", lambda: opening.choose_files(session, self)),
            button("Open a folder…", lambda: opening.choose_folder(session, self)),
            button("Paste text…", lambda: opening.paste(session, self)),
            None,
        )
        legend = []
        for sign, meaning in _SIGNS:
            badge = Badge(*sign)
            badge.setFixedWidth(96)
            legend.append(row(badge, Label(meaning, wrap=False), None))
        card = Card(
            Label("Did what was approved arrive intact?", "display"),
            Label(
                "Open the logs of agents that hand work to one another. Each chain is checked hop by hop, "
                "and every fault is placed at the agent that caused it. Logs are only read, and stay on "
                "this computer.",
                "muted",
            ),
            column(*legend, spacing=6),
            ways,
            Label("Or drop files and folders on this window: text, JSON, CSV, gzip or zip.", "muted"),
            self._recent,
            spacing=16,
            margin=32,
        )
        card.setFixedWidth(640)
        super().__init__(None, row(None, card, None), None, None, role="canvas")
        self.setFocusProxy(self.samples)

    def showEvent(self, event: QShowEvent) -> None:
        clear(self._recent)
        recent = self._session.recent()[:5]
        if recent:
            self._recent.addWidget(Section("Recent"))
        for paths in recent:
            names = ", ".join(map(str, paths))
            link = button(
                self.fontMetrics().elidedText(names, Qt.TextElideMode.ElideMiddle, 550),
                partial(self._session.reopen, paths),
                "link",
            )
            link.setToolTip(tooltip(names))
            self._recent.addWidget(link)
