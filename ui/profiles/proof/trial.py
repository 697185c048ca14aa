"""The edited profile, tried on the open logs."""

from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from inspector.protocol.finding import counted, listed
from inspector.values.characters import visible
from inspector.workbench.profiles.trial import ChangedChain, Invention, ProfileTrial, Shift, try_profile
from ui.look import theme
from ui.profiles.page import Change, Page
from ui.shell.session import Session
from ui.widgets.controls import button
from ui.widgets.layout import column, row
from ui.widgets.text import Label, tooltip

_Entry = tuple[str, str, Invention | ChangedChain | None]
_SHIFTS: dict[Shift, str] = {
    "faulty": "Would become faulty",
    "cleared": "Would no longer be faulty",
    "otherwise": "Would have other findings",
}


class TrialPage(Page):
    def __init__(self, session: Session, change: Change) -> None:
        super().__init__(session)
        self._change = change
        self.stands_for: str | None = None  # the profile that this one was copied from
        self._subjects: dict[QTreeWidgetItem | None, Invention | ChangedChain | None] = {}
        self.headline = Label(role="heading")
        self.tree = QTreeWidget(columnCount=2)
        self.tree.setHeaderHidden(True)
        self.tree.setAccessibleName("What the trial found")
        self.tree.setColumnWidth(0, 330)
        self.adopt_button = button("Add to the profile", self._adopt)
        self.open_button = button("Open the chain", self._open)
        self.blame = Label(role="muted")
        self.tree.itemActivated.connect(self._open)
        self.tree.currentItemChanged.connect(self._offer)
        session.loaded.connect(self._logs_changed)
        session.opened.connect(self._logs_changed)
        top = row(self.headline, self.open_button, self.adopt_button)
        top.setStretch(0, 1)
        self.set_body(column(top, self.blame, self.tree, margin=12))

    def work_out(self) -> None:
        profile, workspace = self.profile, self.session.workspace
        if workspace is None:
            self.show_empty(
                "No logs are open",
                "Open some, and this page shows what your edits would change in them.",
                "Open logs…",
                lambda: self.session.command_requested.emit("open"),
            )
        elif self.session.loading:
            self.show_empty("The logs are loading", "The trial starts when they are in.")
        elif profile:
            self._clear("Auditing the open logs under this profile…")
            original = self.stands_for
            self.start(
                lambda job: try_profile(profile, workspace, original, job.cancelled),
                self._show,
                f"Trying {profile.name} on the logs",
            )

    def _logs_changed(self) -> None:
        if self.isVisible():
            self.show_profile(self.profile)
        else:
            self.stop()

    def _clear(self, headline: str) -> None:
        self.headline.setText(headline)
        self.blame.setText("As if this profile had been in force throughout.")
        self._subjects = {}
        self.tree.clear()
        self._offer()

    def _show(self, trial: ProfileTrial) -> None:
        if not (trial.chains or trial.counts):
            advice = "Lines name their profile with p=. For prose, choose Audit the logs under this profile."
            self.show_empty("No chain in the open logs is in this profile", advice)
            return
        self._clear(trial.headline)
        if blamed := [f"{agent} ({count:,})" for agent, count in trial.blamed.most_common(6)]:
            self.blame.setText(f"{self.blame.text()} Newly at fault: {listed(blamed)}.")
        for way, title in _SHIFTS.items():
            self._group(title, [(c.edited.title, c.reason, c) for c in trial.changed[way]], trial.counts[way])
        self._group("Invented by agents", [(_named(each), _usage(each), each) for each in trial.inventions])
        self._group("Slots never used", [(key, "", None) for key in trial.unused_slots])
        self._group("Codes never used", [(code, f"of {enum}", None) for enum, code in trial.unused_codes])

    def _group(self, title: str, entries: list[_Entry], total: int = 0) -> None:
        shown = f"the first {len(entries)} are listed" if total > len(entries) else ""
        group = QTreeWidgetItem(self.tree, [f"{title} ({total or len(entries):,})", shown])
        group.setFont(0, theme.font(bold=True))
        for text, remark, subject in entries:
            item = QTreeWidgetItem(group, [visible(text), visible(remark)])
            item.setToolTip(0, tooltip(text))
            item.setToolTip(1, tooltip(remark))
            self._subjects[item] = subject
        group.setExpanded(len(entries) <= 12 or title == _SHIFTS["faulty"])

    def _subject(self) -> Invention | ChangedChain | None:
        return self._subjects.get(self.tree.currentItem())

    def _offer(self) -> None:
        self.adopt_button.setEnabled(isinstance(self._subject(), Invention))
        self.open_button.setEnabled(
            isinstance(subject := self._subject(), ChangedChain) and bool(subject.now)
        )

    def _adopt(self) -> None:
        if isinstance(subject := self._subject(), Invention):
            self._change(subject.adopt)

    def _open(self) -> None:
        if isinstance(subject := self._subject(), ChangedChain) and subject.now:
            self.session.show_chain(subject.now)


def _named(invention: Invention) -> str:
    return (
        f"{invention.name}  ({invention.enum} code)"
        if invention.enum
        else f"{invention.name}  ({invention.kind})"
    )


def _usage(invention: Invention) -> str:
    return f"{counted(invention.uses, 'use')}, by {listed(sorted(invention.agents)[:5])}"
