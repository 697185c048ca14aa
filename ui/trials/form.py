"""The choices of a trial."""

import hashlib
import json
import os
import re
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFileDialog, QGridLayout, QLineEdit, QSpinBox, QWidget

from inspector.folders import data_folder
from inspector.protocol.profiles.profile import Profile
from inspector.workbench.trials.endpoint import KEY_VARIABLE
from inspector.workbench.trials.folder import TrialFolder
from inspector.workbench.trials.plan import ARMS, BLOCKS, TrialPlan
from ui.shell.settings import Settings
from ui.widgets.controls import button
from ui.widgets.layout import Flow, LayoutPart, row
from ui.widgets.text import Label


def _entry(name: str, hint: str, text: str = "") -> QLineEdit:
    entry = QLineEdit(text, placeholderText=hint)
    entry.setAccessibleName(name)
    return entry


def _number(name: str, value: int, most: int, unit: str) -> QSpinBox:
    box = QSpinBox(minimum=1, maximum=most, value=value, suffix=unit)
    box.setAccessibleName(name)
    return box


class TrialForm(QWidget):
    changed = Signal()

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        last = {name: settings.get(f"trial.{name}", "") for name in ("endpoint", "model", "variable")}
        self.endpoint = _entry("Endpoint", "An OpenAI-compatible address", last["endpoint"])
        self.model = _entry("Model", "As the endpoint knows it", last["model"])
        self._variable = _entry("The environment variable that holds the key", KEY_VARIABLE, last["variable"])
        self.key = Label(role="muted", wrap=False)
        self.folder = _entry("Folder", "One of its own, in your data folder")
        self.arms = {arm: QCheckBox(words) for arm, words in ARMS.items()}
        self.blocks = {block: QCheckBox(words) for block, words in BLOCKS.items()}
        self.repeats = _number("Chains in each block of each arm", 3, 999, " in each block")
        self.max_tokens = _number("The most tokens in one reply", 500, 100_000, " tokens")
        self.timeout = _number("Seconds to wait for one reply", 120, 3600, " s")
        for entry in (self.endpoint, self.model, self._variable, self.folder):
            entry.textChanged.connect(self._change)
        for box in (*self.arms.values(), *self.blocks.values()):
            box.setChecked(True)
            box.toggled.connect(self._change)
        for number in (self.repeats, self.max_tokens):
            number.valueChanged.connect(self._change)
        self._lay_out()
        self._change()

    @property
    def variable(self) -> str:
        return self._variable.text().strip() or KEY_VARIABLE

    def plan(self, profile: Profile) -> TrialPlan:
        arms, blocks = (
            tuple(name for name, box in boxes.items() if box.isChecked())
            for boxes in (self.arms, self.blocks)
        )
        model, limit = self.model.text().strip(), self.max_tokens.value()
        return TrialPlan(profile, model, arms, blocks, self.repeats.value(), max_tokens=limit)

    def trial_folder(self, plan: TrialPlan) -> TrialFolder:
        """Unless one is chosen, the same trial finds its own folder again, and an edited profile gets a new one."""
        if chosen := self.folder.text().strip():
            return TrialFolder(Path(os.path.normpath(Path(os.path.expanduser(chosen)).absolute())))  # noqa: PTH111
        same = json.dumps([plan.profile.document, plan.model, plan.max_tokens], sort_keys=True)
        name = re.sub(r"[^\w.-]+", "-", f"{plan.profile.name}-{plan.model}")[:60]
        return TrialFolder(
            data_folder() / "trials" / f"{name}-{hashlib.sha256(same.encode()).hexdigest()[:8]}"
        )

    def remember(self) -> None:
        """Only a variable that is set is kept, since anything else may be a key pasted in by mistake."""
        variable = self.variable if self.variable in os.environ else ""
        for name, text in (
            ("endpoint", self.endpoint.text()),
            ("model", self.model.text()),
            ("variable", variable),
        ):
            self._settings.set(f"trial.{name}", text.strip())

    def _lay_out(self) -> None:
        limits = row(self.max_tokens, Label("within", "muted", wrap=False), self.timeout, None)
        lines: list[dict[str, LayoutPart]] = [
            {"Endpoint": self.endpoint, "Model": self.model},
            {
                "Key variable": row(self._variable, self.key),
                "Folder": row(self.folder, button("Choose…", self._choose)),
            },
            {"Arms": Flow(*self.arms.values(), spacing=12)},
            {"Blocks": Flow(*self.blocks.values(), spacing=12)},
            {"Chains": row(self.repeats, None), "Replies": limits},
        ]
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(8)
        for at, line in enumerate(lines):
            for place, (name, part) in enumerate(line.items()):
                label = Label(name, "muted", wrap=False)
                label.setIndent(16 * place)
                grid.addWidget(label, at, 2 * place)
                grid.addLayout(row(part), at, 2 * place + 1, 1, 1 if len(line) > 1 else 3)
                grid.setColumnStretch(2 * place + 1, 1)

    def _change(self) -> None:
        self.key.setText("is set" if os.environ.get(self.variable.replace("\0", "")) else "is not set")
        self.changed.emit()

    def _choose(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "An empty folder, or a trial to go on with"):
            self.folder.setText(name)
