"""Noticing that a profile has changed on disk, and auditing the open logs again."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from inspector.folders import profile_folder
from ui.session import Session

_POLL_MS = 700
_FILES = "profile-files"


class ProfileWatcher(QObject):
    """It polls, because an editor's save-by-rename ends a file system watch on the old file."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._seen = self._survey()
        self._chosen = session.options.profile
        timer = QTimer(self, interval=_POLL_MS)
        timer.timeout.connect(self.poll)
        timer.start()

    @classmethod
    def of(cls, session: Session) -> "ProfileWatcher":
        return session.findChild(cls) or cls(session)

    def elsewhere(self) -> list[Path]:
        """Profiles opened from outside the user's folder, with the one chosen for the logs last."""
        stored: list[object] = self._session.settings.get(_FILES, [])
        paths = [Path(str(name)).absolute() for name in (*stored, self._session.options.profile or "")]
        return [path for path in dict.fromkeys(reversed(paths)) if path.is_file()][::-1]

    def remember(self, path: Path) -> None:
        if path.parent != profile_folder():
            self._session.settings.set(_FILES, list(dict.fromkeys(map(str, (*self.elsewhere(), path)))))

    def poll(self) -> None:
        session, before = self._session, self._seen
        self._seen = self._survey()
        moved = {path for path in {*before, *self._seen} if before.get(path) != self._seen.get(path)}
        # A file that has only just been chosen for the logs was read by the load that chose it.
        chosen = (
            Path(self._chosen).absolute()
            if self._chosen and self._chosen == session.options.profile
            else None
        )
        self._chosen = session.options.profile
        if session.workspace and (used := [p for p in moved if p.parent == profile_folder() or p == chosen]):
            session.reload()
            session.announce(f"{used[0].name} changed on disk, so the open logs are audited again.")
        if moved:
            self.changed.emit()

    def _survey(self) -> dict[Path, tuple[int, int]]:
        seen = {}
        for path in (*profile_folder().glob("*.json"), *self.elsewhere()):
            with suppress(OSError):
                status = path.stat()
                seen[path] = status.st_mtime_ns, status.st_size
        return seen
