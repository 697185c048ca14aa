"""The Profiles screen: keeping every page in line with the profile being edited."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QComboBox, QMenu, QWidget

from inspector.errors import InspectorError
from inspector.folders import profile_folder
from inspector.protocol.finding import counted
from inspector.protocol.profiles.catalog import build_profile
from inspector.protocol.profiles.profile import Profile
from inspector.values.characters import visible
from inspector.workbench.profiles.editing.places import offset_of
from inspector.workbench.profiles.editing.renaming import names_in
from inspector.workbench.profiles.editing.sections import SECTIONS, locate
from inspector.workbench.profiles.editing.shapes import is_well_shaped
from inspector.workbench.profiles.lints import Checkup, check_profile
from inspector.workbench.profiles.store import ProfileDraft
from ui.profiles.files import ProfileFiles
from ui.profiles.forms.cells import Edit, FormState
from ui.profiles.forms.section import SectionPage
from ui.profiles.page import Page
from ui.profiles.pages import PageStack
from ui.profiles.proof.cost import CostPage
from ui.profiles.proof.drill import DrillPage
from ui.profiles.proof.lints import LintList
from ui.profiles.proof.trial import TrialPage
from ui.profiles.release import HandOverPage, VersionsPage
from ui.profiles.source import JsonEditor
from ui.profiles.watcher import ProfileWatcher
from ui.shell.actions import Action
from ui.shell.jobs import Job
from ui.shell.screen import Screen
from ui.shell.session import Session
from ui.trials.page import ModelTrialPage
from ui.widgets.badge import Badge
from ui.widgets.controls import button
from ui.widgets.layout import Pane, column, row, splitter
from ui.widgets.text import ElidedLabel

_PAUSE_MS = 300
_ITEMS = "SELECT DISTINCT item FROM chosen WHERE item != ''"


class ProfilesScreen(Screen):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(session, parent)
        self._watcher = ProfileWatcher.of(session)
        self.shelf = self._watcher.shelf
        self._listed: list[ProfileDraft] = []
        self.files = ProfileFiles(self, self._watcher)
        self.draft = next(
            (d for d in self.shelf.drafts if d.modified or d.name == "pay"), self.shelf.drafts[0]
        )
        self.checkup = Checkup(None, [])
        self._checking: Job | None = None
        self.list = QComboBox()
        self.list.setAccessibleName("Profile")
        self.title, self.where, self.standing = ElidedLabel(role="title"), ElidedLabel(role="muted"), Badge()
        self.forms = {section.title: SectionPage(section, self._apply) for section in SECTIONS}
        self.json, self.lints = JsonEditor(), LintList()
        self.trial, self.cost = TrialPage(session, self.change), CostPage(session)
        self.drill = DrillPage(session, self.change)
        self.versions, self.hand_over = VersionsPage(session), HandOverPage(session)
        self.pages = PageStack()
        self._json_page = Pane(self.json)
        self._undo, self._redo = button("Undo", self.undo), button("Redo", self.redo)
        self._save = button("Save", self.files.save, "primary")
        self.chains_link = button("", self._show_chains, "link")
        self.compose_link = button("Compose in it", self._compose, "link")
        self._pause = QTimer(self, interval=_PAUSE_MS, singleShot=True)
        self._lay_out()
        session.jobs.in_turns(self._fill())

        self._pause.timeout.connect(self.settle)
        self.list.activated.connect(self._choose)
        self.pages.leaving.connect(self.commit)
        self.json.typed.connect(self._typed)
        self.json.undo_wanted.connect(self.undo)
        self.json.redo_wanted.connect(self.redo)
        self.lints.chosen.connect(self._go_to)
        self._watcher.changed.connect(self.follow_disk)
        self.drill.slot_chosen.connect(self._show_slot)
        session.profile_requested.connect(self._show_named)
        session.summaries_changed.connect(self._count_chains)
        session.theme_changed.connect(self.json.colours.retheme)

    def commands(self) -> list[Action]:
        menu = "Profile"
        return [
            Action("new-profile", "New profile…", self.files.start_new, menu, "Ctrl+N"),
            Action(
                "copy-profile",
                "Copy this profile…",
                lambda: self.files.start_new(self.draft),
                menu,
                "Ctrl+Shift+N",
            ),
            Action(
                "profile-from-logs",
                "New profile from these logs…",
                self.files.start_from_logs,
                menu,
                "",
                self.files.has_logs,
            ),
            Action("open-profile", "Open a profile…", self.files.choose_file, menu),
            Action("save-profile", "Save", self.files.save, menu, "Ctrl+S", divided=True),
            Action("save-profile-as", "Save as…", self.files.choose_new_name, menu, "Ctrl+Shift+S"),
            Action(
                "discard", "Discard the changes", self.files.discard, menu, "", lambda: self.draft.modified
            ),
            Action(
                "use-profile",
                "Audit the logs under this profile",
                self._use,
                menu,
                "",
                lambda: not self.draft.modified,
            ),
            Action("undo", "Undo", self.undo, menu, "Ctrl+Z", lambda: self.draft.can_undo, divided=True),
            Action("redo", "Redo", self.redo, menu, "Ctrl+Shift+Z; Ctrl+Y", lambda: self.draft.can_redo),
            Action(
                "drill",
                "Run the fault drill",
                lambda: self.pages.open_page(self.drill),
                menu,
                "Ctrl+R",
                divided=True,
            ),
            Action(
                "hand-over", "Hand over to an engineer", lambda: self.pages.open_page(self.hand_over), menu
            ),
            Action("profile-to-compose", "Compose in this profile", self._compose, menu, divided=True),
            Action(
                "profile-to-chains",
                "Show the chains that it judges",
                self._show_chains,
                menu,
                "",
                lambda: bool(self._judged()),
            ),
        ]

    def activate(self) -> None:
        if self._listed:
            self.follow_disk()

    def _show_named(self, name: str) -> None:
        def choose() -> None:
            self.commit()
            self.draft = self.shelf.draft_of(self._watcher.catalog(), name)

        self.attempt(choose)

    def _compose(self) -> None:
        self.commit()
        self.session.screen_requested.emit("compose")
        self._watcher.compose_requested.emit(self.draft.name)

    def _judged(self) -> int:
        rows = self.session.summaries.rows("SELECT count(*) FROM chosen WHERE profile = ?", self.draft.name)
        return int(rows[0][0]) if rows else 0

    def _count_chains(self) -> None:
        judged = self._judged() if self.isVisible() else 0
        self.chains_link.setText(f"Show its {counted(judged, 'chain')}")
        self.chains_link.setVisible(bool(judged))

    def _show_chains(self) -> None:
        self.session.show_matching(f"profile:{self.draft.name}")

    def hideEvent(self, event: QHideEvent) -> None:
        self.commit()
        super().hideEvent(event)

    def commit(self) -> bool:
        """Take in what is still being typed in a form. False if it is refused."""
        page = self.pages.currentWidget()
        return page.commit() if isinstance(page, SectionPage) else True

    def save_work(self) -> None:
        self.commit()
        self._keep()

    def _keep(self) -> None:
        try:
            self.shelf.keep()
        except InspectorError as error:
            self.session.announce(f"Unsaved edits are not being kept. {error}", "bad")

    def change(self, edit: Edit) -> bool:
        return self.attempt(lambda: self.draft.change(edit))

    def _apply(self, edit: Edit) -> str:
        try:
            self.draft.change(edit)
        except InspectorError as error:
            return str(error)
        self.settle()
        return ""

    def undo(self) -> None:
        self.commit()
        self.attempt(self.draft.undo)

    def redo(self) -> None:
        self.attempt(self.draft.redo)

    def _lay_out(self) -> None:
        making, ways = button("New…"), QMenu(self)
        ways.addAction("A blank profile…", self.files.start_new)
        ways.addAction("A copy of this one…", lambda: self.files.start_new(self.draft))
        ways.addAction("From the open logs…", self.files.start_from_logs)
        making.setMenu(ways)
        opening = row(making, button("Open…", self.files.choose_file), spacing=6)
        shelf = Pane(self.list, opening, self.pages.list, spacing=6, margin=10)
        shelf.setMinimumWidth(170)
        heading = row(
            self.title,
            self.standing,
            self.where,
            self.chains_link,
            self.compose_link,
            self._undo,
            self._redo,
            self._save,
        )
        heading.setStretch(2, 1)
        editor = Pane(Pane(heading, role="bar", margin=8), spacing=0, margin=0)
        self.setLayout(layout := column())
        splitter("panes", (shelf, 180), (editor, 1100), into=layout)
        splitter("pages", (self.pages, 460), (self.lints, 100), stretch=0, vertical=True, into=editor.body)

    def _fill(self) -> Iterator[None]:
        self.pages.add_group("Write", {**self.forms, "JSON": self._json_page})
        yield
        self.model_trial = ModelTrialPage(self.session)
        self.model_trial.word_chosen.connect(self._show_slot)
        tries = {"Try on the logs": self.trial, "Try on a model": self.model_trial}
        self.pages.add_group("Prove", {"Drill": self.drill, **tries, "Cost": self.cost})
        self.pages.add_group("Release", {"Versions": self.versions, "Hand over": self.hand_over})
        self.pages.open_page(self.forms["Slots"])
        self.pages.currentChanged.connect(self._show_page)
        yield
        self.follow_disk()

    def attempt(self, act: Callable[[], object]) -> bool:
        try:
            act()
        except InspectorError as error:
            self.session.announce(str(error), "warn")
            return False
        self.settle()
        return True

    def _typed(self, text: str) -> None:
        self.draft.set_text(text, typing=True)
        self._pause.start()

    def settle(self) -> None:
        """Bring every part into line with the draft."""
        self._pause.stop()
        if self.draft not in self.shelf.drafts:
            same = (draft for draft in self.shelf.drafts if draft.name == self.draft.name)
            self.draft = next(same, self.shelf.drafts[0])
        draft = self.draft
        draft.pause()
        self._show_checkup(check_profile(draft.text, draft.name, path=draft.home()))
        self._check_against_logs()
        self.title.setText(draft.name)
        self.where.setText(_whereabouts(draft, self._is_shadowed()))
        self._undo.setEnabled(draft.can_undo)
        self._redo.setEnabled(draft.can_redo)
        self._count_chains()
        self._list_shelf()
        self._show_page()
        self._keep()

    def _check_against_logs(self) -> None:
        text, name, summaries = self.draft.text, self.draft.name, self.session.summaries
        home = self.draft.home()
        if self._checking:
            self._checking.cancel()
        if summaries and not self._pause.isActive():
            self._checking = self.session.jobs.start(
                lambda _: check_profile(text, name, {item for (item,) in summaries.rows(_ITEMS)}, home),
                self._show_checkup,
            )

    def _show_checkup(self, checkup: Checkup) -> None:
        self.checkup = checkup
        self.lints.show_lints(checkup.lints)
        self._place_lints()
        if checkup.errors:
            self.standing.set(counted(checkup.errors, "error"), "bad")
        elif checkup.lints:
            self.standing.set(counted(len(checkup.lints), "warning"), "warn", "alert")
        else:
            self.standing.set("No lints", "good")

    def _place_lints(self) -> None:
        page = self.pages.currentWidget()
        is_wanted = not isinstance(page, Page) or page is self.hand_over or self.checkup.profile is None
        self.lints.setVisible(is_wanted and bool(self.checkup.lints))

    def _list_shelf(self) -> None:
        self._listed = sorted(self.shelf.drafts, key=lambda draft: (draft.is_bundled, draft.name))
        self.list.clear()
        for draft in self._listed:
            state = "  ·  unsaved" if draft.modified else "  ·  built in" if draft.is_bundled else ""
            self.list.addItem(visible(draft.name) + state)
        self.list.setCurrentIndex(self._listed.index(self.draft))

    def _show_page(self) -> None:
        if self._pause.isActive():
            self.settle()
            return
        page = self.pages.currentWidget()
        self._place_lints()
        self.trial.stands_for = self.files.originals.get(self.draft)
        self.hand_over.is_saved = not self.draft.modified
        if page is self.versions:
            self.versions.saved = self._as_saved()
        if isinstance(page, Page):
            page.show_profile(self.checkup.profile)
        elif isinstance(page, SectionPage):
            page.show_state(self._state(), self.checkup.pins)
        else:
            self.json.show_text(self.draft.text)

    def _state(self) -> FormState | None:
        with suppress(InspectorError):
            if is_well_shaped(document := self.draft.document()):
                return FormState(document, names_in(document))
        return None

    def _as_saved(self) -> Profile | None:
        document = self.draft.predecessor()
        return build_profile(document, self.draft.name, self.draft.home()) if document else None

    def _is_shadowed(self) -> bool:
        """Whether its name means another file to the audit and to Compose."""
        if self.draft.path is None or self.draft.is_bundled or self.draft.path.parent == profile_folder():
            return False
        with suppress(InspectorError):
            return self._watcher.catalog().named(self.draft.name).path != self.draft.path
        return False

    def _choose(self, at: int) -> None:
        chosen = self._listed[at]
        self.commit()
        self.draft = chosen
        self.settle()

    def _show_slot(self, key: str) -> None:
        state, page = self._state(), self.forms["Slots"]
        keys = [each.name for each in page.section.rows(state.document)] if state else []
        if key in keys:
            self.pages.open_page(page)
            page.select(keys.index(key))
        else:
            self.session.announce(f"{key} is not one of this profile's own slots.")

    def _go_to(self, place: str) -> None:
        if (state := self._state()) and (cell := locate(state.document, place)):
            section, at, field = cell
            self.pages.open_page(self.forms[section.title])
            self.forms[section.title].go_to(at, field)
        else:
            self.pages.open_page(self._json_page)
            self.json.go_to(offset_of(self.draft.text, place))

    def follow_disk(self) -> None:
        unreadable = self.shelf.unreadable
        for path in self._watcher.elsewhere():
            try:
                self.shelf.open(path)
            except InspectorError as error:
                self.session.announce(str(error), "warn")
        self.shelf.refresh()
        if self.shelf.unreadable and (self.shelf.unreadable != unreadable or not self._listed):
            self.session.announce(" ".join(self.shelf.unreadable), "warn")
        self.settle()

    def _use(self) -> None:
        self.session.reload(profile=str(self.draft.path))
        self.session.announce(
            f"Lines with p={self.draft.name}, or with no p=, are now read under {self.draft.path}."
        )


def _whereabouts(draft: ProfileDraft, is_shadowed: bool) -> str:
    if is_shadowed:
        return f"Not in use: audits and Compose read another {draft.name}. This is {draft.path}"
    if draft.modified and draft.path:
        return "Unsaved edits, which no audit or guard uses yet"
    if draft.is_bundled:
        return "Built in. Saving makes your own version, which takes its place."
    if draft.path is None:
        return "Not saved yet"
    return (
        f"In your profiles, as {draft.path.name}"
        if draft.path.parent == profile_folder()
        else str(draft.path)
    )
