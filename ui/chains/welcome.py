"""What the window shows before any log is open: the ways to open one, and the four jobs."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from ui.shell.help import GuardHelp
from ui.shell.session import Session
from ui.sources import opening
from ui.widgets.controls import button
from ui.widgets.layout import Card, Pane, clear, column, row, scrolling
from ui.widgets.text import Label, Section, tooltip

_WIDTH = 820


class Welcome(Pane):
    def __init__(self, session: Session) -> None:
        self._session = session
        self._recent = column(spacing=0)
        self.samples = button("Open the samples", session.open_samples, "primary")
        ways = row(
            self.samples,
            button("Open logs…", lambda: opening.choose_files(session, self)),
            button("Open a folder…", lambda: opening.choose_folder(session, self)),
            button("Paste text…", lambda: opening.paste(session, self)),
            Label("Or drop files and folders on this window.", "muted", wrap=False),
            None,
        )
        page = Pane(
            Label("Did what was approved arrive intact?", "display"),
            Label(
                "Open the logs of agents that hand work to one another. Each chain is checked hop by hop, "
                "and every fault is placed at the agent that caused it. Logs are only read, and stay on "
                "this computer.",
                "muted",
            ),
            ways,
            self._jobs(),
            self._recent,
            role="canvas",
            spacing=14,
        )
        page.setFixedWidth(_WIDTH)
        centred = Pane(None, row(None, page, None), None, None, role="canvas")
        super().__init__(scrolling(centred), role="canvas", margin=0)
        self.setFocusProxy(self.samples)

    def _jobs(self) -> QGridLayout:
        cards = (
            _job(
                "For auditors",
                "Close a period",
                "Line up approvals, what the agents did and the bank's statement. Then sign, and hand over a report.",
                {
                    "Open the period…": partial(self._open_for, "reconcile"),
                    "Try it on the samples": partial(self._try, "reconcile"),
                },
            ),
            _job(
                "For finance reviewers",
                "Clear the holds",
                "See what each stopped payment would do and why it stopped. Sign a decision, and send it to the agents.",
                {
                    "Open the logs…": partial(self._open_for, "holds"),
                    "Try it on the samples": partial(self._try, "holds"),
                },
            ),
            _job(
                "For profile authors",
                "Write a profile",
                "Draft the rules for your own agents from their traces, and drill them with planted faults.",
                {
                    "Open their traces…": partial(self._open_for, "profiles"),
                    "See the bundled profiles": partial(self._session.screen_requested.emit, "profiles"),
                },
            ),
            _job(
                "For engineers",
                "Guard a tool",
                "Stop a wrong act before it runs, and watch each refusal arrive for a reviewer to decide.",
                {"Follow a guard's log…": self._follow, "See how": lambda: GuardHelp(self).open()},
            ),
        )
        grid = QGridLayout()
        grid.setSpacing(12)
        for at, card in enumerate(cards):
            grid.addWidget(card, *divmod(at, 2))
            grid.setColumnStretch(at % 2, 1)
        return grid

    def _open_for(self, screen: str) -> bool:
        if chosen := opening.choose_files(self._session, self):
            self._session.screen_requested.emit(screen)
        return chosen

    def _try(self, screen: str) -> None:
        self._session.open_samples()
        self._session.screen_requested.emit(screen)

    def _follow(self) -> None:
        if self._open_for("holds"):
            self._session.follow(True)

    def showEvent(self, event: QShowEvent) -> None:
        clear(self._recent)
        recent = self._session.recent()[:4]
        if recent:
            self._recent.addWidget(Section("Recent"))
        for paths in recent:
            names = ", ".join(map(str, paths))
            link = button(
                self.fontMetrics().elidedText(names, Qt.TextElideMode.ElideMiddle, _WIDTH - 60),
                partial(self._session.reopen, paths),
                "link",
            )
            link.setToolTip(tooltip(names))
            self._recent.addWidget(link)


def _job(whose: str, title: str, about: str, ways: dict[str, Callable[[], object]]) -> QWidget:
    links = [button(words, run, "link") for words, run in ways.items()]
    for link in links:
        link.setAccessibleName(f"{title}: {link.text()}")
    return Card(
        Section(whose),
        Label(title, "title"),
        Label(about, "muted"),
        None,
        row(*links, None, spacing=18),
        margin=16,
        spacing=4,
    )
