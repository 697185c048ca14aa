"""A profile's versions, the question that a new one asks, and the export for an engineer."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QWidget,
)

from inspector.errors import InspectorError
from inspector.protocol.profiles.profile import Profile
from inspector.values.characters import visible
from inspector.workbench.profiles.release.briefs import agent_brief, briefed_agents
from inspector.workbench.profiles.release.changes import MeaningChange, changes, verdict_on
from inspector.workbench.profiles.release.export import export_profile
from inspector.workbench.profiles.release.losses import losses
from inspector.workbench.profiles.release.versions import CORRECTS, proposed_start, reign
from inspector.workbench.profiles.store import ProfileDraft
from ui.look import theme
from ui.look.glyphs import icon
from ui.profiles.page import Page
from ui.profiles.sentences import SentenceList
from ui.shell.session import Session
from ui.widgets.controls import button
from ui.widgets.layout import column, row
from ui.widgets.text import Label, Section

_LOOKS = {"breaks": ("cross", "bad"), "weakens": ("alert", "warn"), "changes": ("info", "info")}


def _opened(text: str) -> str:
    return text[:1].upper() + text[1:]


class ChangeList(SentenceList):
    def __init__(self) -> None:
        super().__init__("Changes of meaning")

    def show_changes(self, found: list[MeaningChange]) -> None:
        self.clear()
        for change in found:
            QListWidgetItem(icon(*_LOOKS[change.impact]), _opened(str(change)), self)


class VersionDialog(QDialog):
    """It stays open, with the reason, for as long as `save` refuses the date."""

    def __init__(self, parent: QWidget, draft: ProfileDraft, save: Callable[[str], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Save a new version")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._save, found = save, draft.changes()
        self.changes, self.refusal = ChangeList(), Label(tone="bad")
        self.changes.show_changes(found)
        self.start = QLineEdit(proposed_start(draft.predecessor() or {}, draft.document()))
        self.start.setAccessibleName("In force from")
        self.corrects = QCheckBox("It corrects the last version, and judges that version's days too")
        self.corrects.toggled.connect(self.start.setDisabled)
        self.save_button = button("Save the new version", self.accept, "primary")
        self.save_button.setDefault(True)
        advice = (
            "The last version is kept. Work that began earlier is still judged by it, and decisions signed on that "
            "work stand. Give the day or the time (UTC) at which the agents change over."
        )
        self.setLayout(
            column(
                Label(verdict_on(found), "title"),
                self.changes,
                Label(advice, "muted"),
                row(Label("In force from", "heading", wrap=False), self.start),
                self.corrects,
                self.refusal,
                row(None, button("Cancel", self.reject), self.save_button),
                margin=16,
            )
        )
        self.resize(640, 400)
        self.start.setFocus()

    def accept(self) -> None:
        try:
            self._save(CORRECTS if self.corrects.isChecked() else self.start.text().strip())
        except InspectorError as error:
            self.refusal.setText(str(error))
        else:
            super().accept()


class VersionsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.saved: Profile | None = None  # as it is on disk
        self._steps: list[tuple[Profile | None, Profile]] = []
        self.list, self.changes, self.headline = QListWidget(), ChangeList(), Label(role="heading")
        self.list.setAccessibleName("Versions")
        self.list.setWordWrap(True)
        self.list.setFixedWidth(330)
        self.list.currentRowChanged.connect(self._show_step)
        hint = Label("A chain is judged by the version that was in force when it began.", "muted")
        self.set_body(
            column(hint, row(self.list, column(self.headline, self.changes), spacing=16), margin=14)
        )

    def work_out(self) -> None:
        if (edited := self.profile) is None:
            return
        saved = self.saved
        versions = saved.versions if saved else ()
        self._steps = list(zip((None, *versions), versions, strict=False))
        names = [f"Version {each.version}\n{_opened(reign(saved, each))}" for each in versions if saved]
        is_version = saved is None or bool(changes(saved, edited))
        if is_version or (saved and losses(saved, edited)):
            self._steps.append((saved, edited))
            effect = "Saving makes them a version" if is_version else "They apply to past logs too"
            names.append(f"Your unsaved edits\n{effect}")
        self.list.clear()
        self.list.addItems([visible(name, keep="\n") for name in reversed(names)])
        self.list.setCurrentRow(0)

    def _show_step(self, at: int) -> None:
        if at >= 0:
            old, new = self._steps[-1 - at]
            found, others = (changes(old, new), losses(old, new)) if old else ([], [])
            self.changes.show_changes(found + others)
            self.headline.setText(
                f"Since version {old.version}. {verdict_on(found, others)}"
                if old
                else "This is the first version."
            )


class HandOverPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.is_saved = True
        self.agent, self.advice = QComboBox(), Label(role="muted")
        self.agent.setAccessibleName("Agent")
        self.agent.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.brief = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.brief.setAccessibleName("The agent's brief")
        self.brief.setFont(theme.mono(0.88))
        self.export_button = button("Export for the engineer…", self.choose_folder, "primary")
        self.agent.currentIndexChanged.connect(self._show_brief)
        copy = button("Copy", lambda: QGuiApplication.clipboard().setText(self.brief.toPlainText()))
        top = row(self.advice, self.export_button)
        top.setStretch(0, 1)
        self.set_body(
            column(top, row(Section("The brief for"), self.agent, None, copy), self.brief, margin=14)
        )

    def work_out(self) -> None:
        self.export_button.setEnabled(self.is_saved)
        self.advice.setText(
            "One folder: the profile, a brief for each agent, the pins, the drill's result and how to install it."
            if self.is_saved
            else "Save the profile first, so that what you hand over has a version."
        )
        self.agent.clear()
        try:
            self.agent.addItems(briefed_agents(self.profile) if self.profile else [])
        except InspectorError as error:
            self.show_empty("This cannot be done yet", str(error))

    def choose_folder(self) -> None:
        if self.profile and (
            parent := QFileDialog.getExistingDirectory(self, "Where to make the export's folder")
        ):
            self.export_to(
                Path(parent, f"{self.profile.name}-{re.sub(r'[^0-9A-Za-z.]+', '-', self.profile.version)}")
            )

    def export_to(self, folder: Path) -> None:
        if profile := self.profile:
            self.session.jobs.start(
                lambda job: export_profile(profile, folder, job.cancelled),
                lambda standing: self.session.announce(
                    f"Exported to {folder}: {standing}", "good" if standing.is_proven else "warn"
                ),
                doing=f"Exporting {profile.name}",
            )

    def _show_brief(self) -> None:
        if (profile := self.profile) and (agent := self.agent.currentText()):
            self.start(lambda _: visible(agent_brief(profile, agent), keep="\n"), self.brief.setPlainText)
