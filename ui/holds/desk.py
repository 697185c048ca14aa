"""The session's ledger and whoever is signing. The ledger is only ever touched on a worker thread."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from inspector.errors import InspectorError
from inspector.protocol.finding import counted
from ui.shell.jobs import Job
from ui.shell.session import Session

if TYPE_CHECKING:
    from inspector.signoff.ledger.history import History
    from inspector.signoff.ledger.keys import Identity, Signer
    from inspector.signoff.ledger.ledger import Ledger

T = TypeVar("T")


class Desk(QObject):
    signer_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._location = session.ledger
        self._ledger: Ledger | None = None
        self._job: Job | None = None
        self._signer: Signer | None = None  # unlocked, and held only in memory
        self.identity: Identity | None = None
        self.history: History | None = None  # None until verified, and while there is a fault
        self.fault = ""
        self.ledger_name = ""  # with no password
        session.ledger_changed.connect(self._follow_location)
        self.verify()

    @property
    def ledger(self) -> Ledger:
        from inspector.signoff.ledger.ledger import Ledger

        self._ledger = self._ledger or Ledger(self._location)
        return self._ledger

    @property
    def name(self) -> str:
        """The signer's name as the ledger will record it."""
        if self.identity is None:
            return ""
        return (self.history and self.history.name_of(self.identity.public)) or self.identity.name

    @property
    def joining_advice(self) -> str:
        """Empty unless the ledger has reviewers, and this signer is not among them."""
        policy, identity = self.history and self.history.policy, self.identity
        if not policy or (identity and policy.owner(identity.public)):
            return ""
        who = "You are not a reviewer yet." if identity else "Only this ledger's reviewers can sign."
        return f"{who} To become one, choose Copy my public key in Team…, and ask a reviewer to add it."

    def verify(self) -> None:
        self._look(lambda: self.ledger.verify())

    def catch_up(self) -> None:
        """Take in what colleagues have signed."""
        if self._job is None:
            self._look(lambda: self.ledger.verify() if self.fault else self.ledger.read())

    def _look(self, read: Callable[[], History]) -> None:
        if self._job:
            self._job.cancel()

        def work(_: Job) -> Callable[[], None]:
            from inspector.signoff.ledger.ledger import Broken

            try:
                return partial(self._verified, read())
            except Broken as error:
                return partial(self._failed, str(error), "does not verify, so no decision in it counts")

        self._job = self._session.jobs.start(work, lambda then: then(), self._failed)

    def _follow_location(self) -> None:
        if self._session.ledger != self._location:
            self._location, self._ledger, self.history, self.fault = self._session.ledger, None, None, ""
            self.verify()

    def join(
        self, location: str, may_be_new: bool, done: Callable[[], object], failed: Callable[[str], object]
    ) -> Job:
        """Use another ledger from now on. Nothing changes if it cannot be verified, or the job is cancelled."""
        from inspector.signoff.ledger.ledger import find_ledger

        def joined(ledger: Ledger) -> None:
            try:
                ledger.remember()
            except InspectorError as error:
                failed(str(error))
                return
            self._session.ledger = self._location = location
            self._ledger, self.history, self.fault = ledger, None, ""
            self.verify()
            done()

        return self._session.jobs.start(lambda _: find_ledger(location, may_be_new), joined, failed)

    def _verified(self, history: History) -> None:
        from inspector.signoff.ledger.keys import remembered_identity

        self._job = None
        self.identity = self.identity or remembered_identity()
        self.ledger_name = self.ledger.name
        words = f"Ledger intact · {counted(len(history.decisions), 'decision')}"
        self._session.set_status("ledger", words if history.count else "Nothing signed yet")
        if self.history is None or history.checkpoint != self.history.checkpoint:
            self.history, self.fault = history, ""
            self._session.take_reviews(history)
            self._session.ledger_changed.emit()

    def _failed(self, reason: str, what: str = "could not be read, so its decisions are not shown") -> None:
        self._job = None
        if reason != self.fault:
            self.history, self.fault = None, reason
            self._session.take_reviews(None)
            self._session.set_status("ledger", "Ledger not verified", "bad")
            self._session.announce(f"The ledger {what}. {reason}", "bad")
            self._session.ledger_changed.emit()

    def switch_signer(self, parent: QWidget, then: Callable[[], object] = lambda: None) -> None:
        from ui.team.signer import SignerDialog

        def take(signer: Signer, identity: Identity) -> None:
            from inspector.signoff.ledger.keys import remember_identity

            self._signer, self.identity = signer, identity
            with suppress(InspectorError):  # only a convenience is lost
                remember_identity(identity)
            self.signer_changed.emit()
            then()

        # Whoever leaves the desk locks their key, even if the next person cancels.
        self._signer = None
        SignerDialog(parent, self.identity, take).open()

    def sign(
        self,
        parent: QWidget,
        work: Callable[[Ledger, Signer], T],
        done: Callable[[T], object],
        failed: Callable[[str], object],
        started: Callable[[], object] = lambda: None,
    ) -> None:
        """Unlock a key if none is, then write. If the user backs out, no callback is called."""
        signer = self._signer
        if signer is None:
            self.switch_signer(parent, lambda: self.sign(parent, work, done, failed, started))
            return

        is_users_choice = self._location is not None and self._session.engagement is None

        def write(_: Job) -> tuple[T, History]:
            ledger = self.ledger
            result = work(ledger, signer)
            if is_users_choice:
                with suppress(InspectorError):  # the entry is stored, whatever becomes of this
                    ledger.remember()
            return result, ledger.known

        def written(result: tuple[T, History]) -> None:
            if self._job:  # an older look must not arrive after this
                self._job.cancel()
            self._verified(result[1])
            done(result[0])

        def refused(reason: str) -> None:
            failed(reason)
            self.catch_up()

        started()
        self._session.jobs.start(write, written, refused)


def desk_of(session: Session) -> Desk:
    return session.findChild(Desk) or Desk(session)
