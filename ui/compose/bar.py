"""The drafts, kept across restarts, and the profile that the current one is read under."""

from contextlib import suppress
from itertools import count

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from inspector.errors import InspectorError
from inspector.folders import data_folder
from inspector.protocol.profiles.catalog import Catalog, ProfileError
from inspector.protocol.profiles.profile import Profile
from inspector.values.characters import visible
from inspector.workbench.compose.drafts import Draft, DraftFile
from ui.profiles.watcher import ProfileWatcher
from ui.shell.session import Session
from ui.widgets.controls import glyph_button
from ui.widgets.layout import row
from ui.widgets.text import Label, tooltip

_SAVE_MS = 800
_NAME_WIDTH = 270  # pixels


class DraftBar(QWidget):
    switched = Signal()  # `draft` is another one
    profile_changed = Signal()  # the draft's profile, or `catalog`

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._file = DraftFile(data_folder() / "drafts.json")
        self._drafts = self._file.load() or [Draft("Draft 1")]
        self.closed: list[Draft] = []
        self.catalog = Catalog()
        self.unsaved: dict[
            str, Profile | None
        ] = {}  # each profile with unsaved edits; None if those do not load
        self.uses_unsaved = True
        self.names, self.profiles = QComboBox(), QComboBox()
        self.names.setAccessibleName("Draft")
        self.names.setMinimumWidth(120)
        self.names.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.profiles.setAccessibleName("Profile")
        self.profiles.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        for draft in self._drafts:
            self._list(draft)
        self.names.setCurrentIndex(min(max(session.settings.get("draft", 0), 0), len(self._drafts) - 1))
        self.names.activated.connect(self._show)
        self.profiles.activated.connect(self._choose)
        self._timer = QTimer(self, interval=_SAVE_MS, singleShot=True)
        self._timer.timeout.connect(self.save)
        ProfileWatcher.of(session).changed.connect(self.read_profiles)
        add, close = (
            glyph_button("plus", "New draft", self.add),
            glyph_button("cross", "Close this draft", self.drop),
        )
        self.setLayout(
            row(self.names, add, close, Label("  Profile", "muted", wrap=False), self.profiles, spacing=4)
        )

    @property
    def draft(self) -> Draft:
        return self._drafts[self.names.currentIndex()]

    def add(self, draft: Draft | None = None) -> None:
        taken = {each.name for each in self._drafts}
        self._drafts.append(draft or Draft(next(f"Draft {n}" for n in count(1) if f"Draft {n}" not in taken)))
        self._list(self._drafts[-1])
        self._show(len(self._drafts) - 1)

    def write_in(self, profile: str) -> None:
        """Go on with a draft that is in that profile, or else start one."""
        if self.draft.profile != profile and (self.draft.text or self.draft.chain):
            self.add()
        self.draft.profile = profile
        self._show(self.names.currentIndex())

    def drop(self) -> None:
        at = self.names.currentIndex()
        self.closed.append(self._drafts.pop(at))
        self.names.removeItem(at)
        if self.closed[-1].text:
            self._session.announce("The draft is closed. Compose, Reopen the closed draft brings it back.")
        if self._drafts:
            self._show(max(at - 1, 0))
        else:
            self.add()

    def reopen(self) -> None:
        self.add(self.closed.pop())

    def touch(self) -> None:
        self._timer.start()

    def save(self) -> None:
        self._timer.stop()
        try:
            self._file.save([draft for draft in self._drafts if draft != Draft("Draft 1")])
        except InspectorError as error:
            self._session.announce(f"Drafts are not being kept. {error}", "bad")
        if self._session.settings.get("draft", 0) != self.names.currentIndex():
            self._session.settings.set("draft", self.names.currentIndex())

    def read_profiles(self) -> None:
        watcher = ProfileWatcher.of(self._session)
        self.catalog, self.unsaved = watcher.catalog(), {}
        for edited in (each for each in watcher.shelf.drafts if each.modified):
            self.unsaved[edited.name] = None
            with suppress(ProfileError):
                profile = self.unsaved[edited.name] = edited.profile().alone()
                if self.uses_unsaved:
                    self.catalog.add(profile)
        self.list_profiles()
        self.profile_changed.emit()

    def list_profiles(self) -> None:
        self.profiles.clear()
        self.profiles.addItem("Each line's own", "")
        for name in dict.fromkeys((*self.catalog.names(), self.draft.profile)):
            if name and name != "core":
                self.profiles.addItem(visible(name), name)
        self.profiles.setCurrentIndex(max(self.profiles.findData(self.draft.profile), 0))

    def _list(self, draft: Draft) -> None:
        # The middle gives way, since drafts from one log differ only in the line number at the end.
        name = self.fontMetrics().elidedText(visible(draft.name), Qt.TextElideMode.ElideMiddle, _NAME_WIDTH)
        self.names.addItem(name)
        self.names.setItemData(self.names.count() - 1, tooltip(draft.name), Qt.ItemDataRole.ToolTipRole)

    def _show(self, at: int) -> None:
        self.names.setCurrentIndex(at)
        self.list_profiles()
        self.touch()
        self.switched.emit()

    def _choose(self, at: int) -> None:
        self.draft.profile = self.profiles.itemData(at)
        self.touch()
        self.profile_changed.emit()
