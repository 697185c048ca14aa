"""The dialog that names an unclassified tool, and matches its arguments to slots."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QWidget

from inspector.books.fields import flattened
from inspector.books.headings import match_columns
from inspector.errors import InspectorError
from inspector.logs.calls import ToolCall
from inspector.protocol.profiles.profile import Profile
from inspector.values.characters import visible
from inspector.workbench.profiles.naming import name_tool
from ui.shell.session import Session
from ui.widgets.controls import button
from ui.widgets.layout import Pane, clear, column, row, scrolling
from ui.widgets.text import ElidedLabel, Label, clipped


class ToolDialog(QDialog):
    def __init__(self, session: Session, call: ToolCall, liked: Profile, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("What does this tool do?")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._call = session, call
        known = session.workspace.setting.catalog.loadable() if session.workspace else []
        self._profiles = {profile.name: profile for profile in known if profile.name != "core"}
        self.profile, self.ask, self.problem = _choice("Profile"), _choice("What it does"), Label(tone="bad")
        self.slots: dict[str, QComboBox] = {}
        self.profile.addItems(list(self._profiles))
        self.profile.setCurrentText(liked.name)
        form, self._arguments = QFormLayout(), column(spacing=6)
        form.addRow("Keep it in the profile", self.profile)
        form.addRow("A call to it", self.ask)
        advice = "The logs are then judged again. For a built-in profile, this saves your own version of it."
        drafting = button("New profile from these logs…", self._draft, "link")
        buttons = row(
            drafting, None, button("Cancel", self.reject), button("Remember", self._remember, "primary")
        )
        arguments = scrolling(Pane(self._arguments, None, margin=0))
        self.setLayout(
            column(
                Label(call.name, "title"),
                form,
                arguments,
                Label(advice, "muted"),
                self.problem,
                buttons,
                margin=16,
            )
        )
        self.resize(620, 480)
        self.profile.currentIndexChanged.connect(self._offer_asks)
        self.ask.currentIndexChanged.connect(self._offer_slots)
        self._offer_asks()

    def _chosen(self) -> Profile:
        return self._profiles[self.profile.currentText()]

    def _offer_asks(self) -> None:
        profile = self._chosen()
        self.ask.clear()
        for ask in profile.exec:
            self.ask.addItem(visible(f"Carries out {ask}: {profile.enums['ask'].get(ask, '')}"), ask)
        self.ask.addItem("Carries out a new act, with a slot for each argument", None)
        self.ask.addItem("Only looks something up", "look-up")
        self.ask.addItem("Hands the work to another agent", "transfer")

    def _offer_slots(self) -> None:
        profile, given = self._chosen(), flattened(self._call.arguments or {})
        clear(self._arguments)
        self.slots = {}
        if self.ask.currentData() not in profile.exec:
            return
        guessed = match_columns(given, profile, "act")
        for name, value in list(given.items())[:60]:
            box = self.slots[name] = _choice(f"The slot of {name}")
            box.addItem("Not compared", None)
            for key in dict.fromkeys(filter(None, ("item", *profile.own_slots, *guessed.values()))):
                box.addItem(
                    visible(" ".join([profile.label(key.partition(".")[0]), *key.split(".")[1:]])), key
                )
            box.setCurrentIndex(max(box.findData(guessed.get(name)), 0))
            self._arguments.addLayout(row(ElidedLabel(f"{name} = {clipped(str(value), 60)}"), None, box))

    def _remember(self) -> None:
        slots = {name: box.currentData() for name, box in self.slots.items()}
        try:
            saved = name_tool(self._chosen(), self._call, self.ask.currentData(), slots).path
        except InspectorError as error:
            self.problem.setText(str(error))
            return
        self.accept()
        self._session.reload()
        self._session.announce(f"{saved} now says what {self._call.name} does.", "good")

    def _draft(self) -> None:
        self.accept()
        self._session.command_requested.emit("draft-profile")


def _choice(name: str) -> QComboBox:
    box = QComboBox(minimumContentsLength=20)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setAccessibleName(name)
    return box
