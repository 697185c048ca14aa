"""A page that works something out from the profile, off the GUI thread, and only while it is on show."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QLayout, QStackedLayout, QWidget

from inspector.protocol.profiles.lineage import Document
from inspector.protocol.profiles.profile import Profile
from ui.shell.jobs import Job
from ui.shell.session import Session
from ui.widgets.controls import EmptyState, button

T = TypeVar("T")
Change = Callable[[Callable[[Document], object]], bool]  # applies an edit, and says whether it was taken


class Page(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.profile: Profile | None = None
        self._next: Callable[[], object] = bool
        self.next_button = button("", lambda: self._next())
        self.empty = EmptyState("", "", self.next_button, role="pane")
        self._body = QWidget()
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self._body)
        self._stack.addWidget(self.empty)
        self._job: Job | None = None

    def show_profile(self, profile: Profile | None) -> None:
        self.profile = profile
        self.stop()
        if profile is None:
            self.show_empty("This profile does not load", "Mend its errors first. The lints below say where.")
        else:
            self._stack.setCurrentWidget(self._body)
            self.work_out()

    def work_out(self) -> None:
        raise NotImplementedError

    def set_body(self, layout: QLayout) -> None:
        self._body.setLayout(layout)

    def show_empty(self, title: str, advice: str, offer: str = "", run: Callable[[], object] = bool) -> None:
        self.empty.set(title, advice)
        self._next = run
        self.next_button.setText(offer)
        self.next_button.setVisible(bool(offer))
        self._stack.setCurrentWidget(self.empty)

    def start(self, work: Callable[[Job], T], done: Callable[[T], object], doing: str = "") -> None:
        """It takes the place of any earlier work, whose result would be stale."""
        self.stop()
        self._job = self.session.jobs.start(
            work,
            done,
            lambda why: self.show_empty("This cannot be done yet", why),
            doing=doing,
            stopped=self._stopped,
        )

    def stop(self) -> None:
        job, self._job = self._job, None
        if job:
            job.cancel()

    def _stopped(self) -> None:
        self.show_empty(
            "Cancelled", "Nothing was changed.", "Run it again", lambda: self.show_profile(self.profile)
        )
