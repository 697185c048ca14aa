"""Noticing that a profile has changed on disk, and auditing the open logs again."""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from inspector.folders import profile_folder
from inspector.protocol.profiles.catalog import Catalog, ProfileError, load_profile
from ui.shell.session import Session

if TYPE_CHECKING:
    from inspector.workbench.profiles.shelf import Shelf

_POLL_MS = 700
_FILES = "profile-files"
_Survey = dict[Path, tuple[int, int]]


class ProfileWatcher(QObject):
    """It polls, because an editor's save-by-rename ends a file system watch on the old file."""

    changed = Signal()
    compose_requested = Signal(str)  # the name of the profile to write lines in

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._seen = _survey(self.elsewhere())
        self._note_audit()
        session.opened.connect(self._note_audit)
        timer = QTimer(self, interval=_POLL_MS)
        timer.timeout.connect(self.poll)
        timer.start()

    @classmethod
    def of(cls, session: Session) -> "ProfileWatcher":
        return session.findChild(cls) or cls(session)

    @cached_property
    def shelf(self) -> "Shelf":
        """The profiles with their unsaved edits, which Compose and Profiles share."""
        from inspector.workbench.profiles.shelf import Shelf

        return Shelf()

    def catalog(self) -> Catalog:
        """Each name means what it means to the audit. A file from elsewhere serves only for a name that is free."""
        catalog = Catalog()
        for path in reversed(self.elsewhere()):
            with suppress(ProfileError):  # the Profiles screen says what is wrong with it
                profile = load_profile(path)
                if (
                    profile.name not in catalog.names()
                    or path == Path(self._session.options.profile or "").absolute()
                ):
                    catalog.add(profile)
        return catalog

    def elsewhere(self) -> list[Path]:
        """Profiles opened from outside the user's folder, with the one chosen for the logs last."""
        stored: list[object] = self._session.settings.get(_FILES, [])
        paths = [Path(str(name)).absolute() for name in (*stored, self._session.options.profile or "")]
        return [path for path in dict.fromkeys(reversed(paths)) if os.path.isfile(path)][::-1]  # noqa: PTH113

    def remember(self, path: Path) -> None:
        if path.parent != profile_folder():
            self._session.settings.set(_FILES, list(dict.fromkeys(map(str, (*self.elsewhere(), path)))))

    def poll(self) -> None:
        session, now = self._session, self._in_use()
        moved = [path for path in {*now, *self._audited} if now.get(path) != self._audited.get(path)]
        if session.workspace and moved:
            session.reload()
            session.announce(f"{moved[0].name} changed on disk, so the open logs are audited again.")
        if (seen := _survey(self.elsewhere())) != self._seen:
            self._seen = seen
            self.changed.emit()

    def _in_use(self) -> _Survey:
        chosen = self._session.options.profile
        return _survey([Path(chosen)] if chosen else [])

    def _note_audit(self) -> None:
        self._audited = self._in_use()


def _survey(others: list[Path]) -> _Survey:
    """When the user's own profiles and these others last changed, and their sizes."""
    seen = {}
    for path in (*profile_folder().glob("*.json"), *others):
        with suppress(OSError):
            if path.is_file():
                status = path.stat()
                seen[path] = status.st_mtime_ns, status.st_size
    return seen
