"""What a screen shows in place of its work, with the one thing to do next."""

from functools import partial

from PySide6.QtWidgets import QWidget

from ui.shell.session import Session
from ui.widgets.controls import EmptyState, button


class Absence(EmptyState):
    def __init__(self, session: Session, *more: QWidget) -> None:
        self._session = session
        self._open = button("Open logs…", partial(session.command_requested.emit, "open"), "primary")
        self._samples = button("Open the samples", session.open_samples)
        self.again = button("Try again", session.reload, "primary")
        super().__init__("", "", self._open, self._samples, self.again, *more)

    def set(self, title: str, advice: str = "", *, has_failed: bool = False) -> None:
        super().set(title, advice)
        is_open = self._session.workspace is not None
        self._open.setVisible(not is_open)
        self._samples.setVisible(not is_open)
        self.again.setVisible(is_open and has_failed)
