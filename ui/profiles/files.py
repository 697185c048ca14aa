"""Starting, opening, saving and discarding a profile, with the questions that each one asks."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog, QMessageBox

from inspector.errors import InspectorError
from inspector.folders import profile_folder
from inspector.protocol.finding import counted
from inspector.workbench.profiles.drafting import draft_profile, guessed_acts
from inspector.workbench.profiles.store import ChangedOnDisk, ProfileDraft
from inspector.workbench.profiles.survey import ToolSurvey, survey_tools
from inspector.workspace.calls import logged_entries
from ui.compose.question import Question, confirm
from ui.profiles.release import VersionDialog
from ui.profiles.watcher import ProfileWatcher
from ui.widgets.controls import show_error

if TYPE_CHECKING:
    from ui.profiles.screen import ProfilesScreen

_FILES = "Profiles (*.json);;All files (*)"


class ProfileFiles:
    def __init__(self, screen: "ProfilesScreen", watcher: ProfileWatcher) -> None:
        self._screen, self._watcher = screen, watcher
        self.session, self.shelf = screen.session, watcher.shelf
        self.originals: dict[ProfileDraft, str] = {}  # what each copy was copied from

    def start_new(self, like: ProfileDraft | None = None) -> None:
        def make(answers: dict[str, str]) -> None:
            self._screen.commit()
            self._screen.draft = self.shelf.create(answers["name"], like)
            if like:
                self.originals[self._screen.draft] = like.name
            self._screen.pages.open_page(self._screen.forms["Slots"])
            self._screen.settle()

        Question(
            self._screen, "Copy" if like else "Create", {"name": "The name that lines will give in p="}, make
        ).open()

    def has_logs(self) -> bool:
        return bool(self.session.workspace and self.session.workspace.paths)

    def start_from_logs(self) -> None:
        paths = self.session.workspace.paths if self.session.workspace else []
        if not paths:
            self.session.announce("Open some traces first. A profile is drafted from their calls to tools.")
            return

        def ask(survey: ToolSurvey) -> None:
            def make(answers: dict[str, str]) -> None:
                drafted = draft_profile(survey, answers["name"], answers["acts"].replace(",", " ").split())
                self._screen.commit()
                self._screen.draft = self.shelf.create(answers["name"])
                self._screen.change(lambda document: document.update(drafted.document))
                self._screen.pages.open_page(self._screen.forms["About"])
                self.session.announce(
                    "Check the guesses, open Drill, and save the profile to judge the logs with it."
                )

            prompts = {"name": "The profile's name", "acts": "The tools that change something"}
            question = Question(self._screen, "Draft", prompts, make)
            question.entries["acts"].setText(", ".join(guessed_acts(survey)))
            question.open()

        self.session.jobs.start(
            lambda job: survey_tools(logged_entries(paths), job.cancelled),
            ask,
            doing="Reading the calls to tools",
        )

    def open_file(self, path: Path) -> None:
        def take() -> None:
            self._screen.commit()
            self._screen.draft = self.shelf.open(path)
            self._watcher.remember(path.absolute())

        self._screen.attempt(take)

    def save(self, overwrite: bool = False) -> None:
        """A change of meaning asks when it comes into force."""
        if not self._screen.commit():
            self.session.announce(
                "Not saved: one field holds what the profile cannot take. Escape puts it back.", "warn"
            )
            return
        try:
            if self._screen.draft.modified and self._screen.draft.changes():
                VersionDialog(
                    self._screen, self._screen.draft, lambda start: self._write(overwrite, start)
                ).open()
            elif self._screen.draft.modified:
                self._write(overwrite)
        except InspectorError as error:
            show_error(
                self._screen, "Not saved", f"The profile is not saved; your edits are kept here.\n\n{error}"
            )

    def _write(self, overwrite: bool, in_force: str = "") -> None:
        try:
            self._saved(self._screen.draft.save(None, overwrite, in_force))
        except ChangedOnDisk as error:
            again = partial(self._screen.attempt, lambda: self._write(True, in_force))
            confirm(
                self._screen, "Overwrite?", f"{error} Save over it?", QMessageBox.StandardButton.Save, again
            )

    def _saved(self, path: Path) -> None:
        self._watcher.remember(path)
        self.shelf.drafts = [
            d for d in self.shelf.drafts if d is self._screen.draft or d.modified or d.path != path
        ]
        self._watcher.poll()
        self._screen.follow_disk()
        if self._screen.checkup.errors:
            self.session.announce(
                f"Saved with {counted(self._screen.checkup.errors, 'error')}. The lints say where.", "warn"
            )

    def save_as(self, path: Path) -> None:
        """Over another file of the same profile, it is that one's next version."""
        path, name = path.absolute(), self._screen.draft.name
        if not self._screen.commit():
            return
        if same := next((d for d in self.shelf.drafts if (d.path, d.name) == (path, name)), None):
            same.set_text(self._screen.draft.text)
            self._screen.draft = same
            self._screen.settle()
            self.save()
            return
        try:
            self._screen.draft = self.shelf.save_as(self._screen.draft, path)
            self._saved(path)
        except InspectorError as error:
            show_error(
                self._screen, "Not saved", f"The profile is not saved; your edits are kept here.\n\n{error}"
            )

    def choose_file(self) -> None:
        if name := QFileDialog.getOpenFileName(self._screen, "Open a profile", "", _FILES)[0]:
            self.open_file(Path(name))

    def choose_new_name(self) -> None:
        stem = f"{self._screen.draft.name}-2" if self._screen.draft.path else self._screen.draft.name
        title = "Save as a profile of its own, named after the file"
        if name := QFileDialog.getSaveFileName(
            self._screen, title, str(profile_folder() / f"{stem}.json"), _FILES
        )[0]:
            self.save_as(Path(name))

    def discard(self) -> None:
        """Going back to what is on disk can be undone, and deleting a profile that is on none cannot."""
        self._screen.commit()
        discard = partial(self._screen.attempt, partial(self.shelf.discard, self._screen.draft))
        if self._screen.draft.path and self._screen.draft.path.is_file():
            discard()
        else:
            warning = f"{self._screen.draft.name} has not been saved, so discarding deletes it for good."
            confirm(self._screen, "Delete the profile?", warning, QMessageBox.StandardButton.Discard, discard)
