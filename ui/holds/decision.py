"""The right pane: the decision so far, and the form that signs one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QPushButton, QWidget

from inspector.errors import InspectorError
from inspector.protocol.finding import counted
from inspector.values.slots import readable
from ui.holds.desk import Desk
from ui.holds.particulars import ParticularsForm
from ui.widgets.badge import Badge
from ui.widgets.controls import button
from ui.widgets.layout import Card, Flow, LayoutPart, Pane, clear, row
from ui.widgets.marked import MarkedText
from ui.widgets.text import Label, Section, restyle, tooltip

if TYPE_CHECKING:
    from inspector.signoff.holds.hold import Hold
    from inspector.signoff.ledger.entries import Decision
    from inspector.signoff.lines.choices import Choice, Particulars

_STANDINGS = {
    "needs-second-signer": ("1 of 2 signatures", "warn", "ring"),
    "decided": ("Signed", "good", "check"),
    "carried-out": ("With the agents", "good", "check"),
    "reopened": ("No longer stands", "warn", "alert"),
}
_ACKNOWLEDGEMENTS = {
    "differ": "I know that values differ",
    "unknown": "I know that this is unverified",
    "match": "I have read the warning",
}


def _acknowledgement(hold: Hold, choice: Choice, particulars: Particulars) -> str:
    values = _ACKNOWLEDGEMENTS["match" if hold.assessment.name else hold.assessment.level]
    again = "I know that one was issued before" if hold.repeats(choice, particulars) else ""
    return "\n".join(filter(None, (values * hold.overrides(choice), again)))


def _knowingly(decision: Decision) -> str:
    if decision.effect == "proceed" and decision.assessment != "match":
        return "Signed knowing that values differ or are unverified."
    return "Signed knowing of the warnings."


class DecisionPane(Pane):
    sign_requested = Signal()

    def __init__(self, desk: Desk, run: dict[str, Callable[[], object]]) -> None:
        """`run` has the screen's commands by id."""
        super().__init__(margin=14)
        self.setMinimumWidth(290)
        self._desk = desk
        self.hold: Hold | None = None
        self.choice: Choice | None = None
        self.buttons: dict[str, QPushButton] = {}
        self._busy = False
        self._so_far = Pane(margin=0)
        self.instruction, self.line = Label(), MarkedText("The exact text")
        self.line.hide()
        self.copy = button("Copy", run["copy-line"])
        outbox, next_hold = button("Outbox…", run["outbox"], "primary"), button("Next hold", run["next-hold"])
        exact = button("Show the exact text", lambda: self.line.setVisible(self.line.isHidden()), "link")
        self._sending_title = Section()
        self._sending = Pane(
            self._sending_title,
            self.instruction,
            row(exact, None),
            self.line,
            Flow(outbox, self.copy, next_hold),
            margin=0,
        )
        self._title, self._who = Label(role="title"), Label(role="muted")
        self.switch = button("Change signer…", run["switch-signer"], "link")
        self._choices, self._meaning = Flow(spacing=4), Label(role="muted")
        self.particulars, self._reason_title = ParticularsForm(), Section()
        self._told = Label()
        self._preview = Card(Section("The agents will be told"), self._told, spacing=2)
        self.reason = QPlainTextEdit(tabChangesFocus=True)
        self.reason.setAccessibleName("Reason")
        self.reason.setFixedHeight(self.fontMetrics().height() * 3 + 22)
        self.acknowledgement = QCheckBox()
        self._second = Label()
        self.reviewers = button("Team…", run["reviewers"], "link")
        heading = row(Badge("Two signers", "warn", ""), None, self.reviewers)
        self._two = Pane(heading, self._second, margin=0, spacing=4)
        self._what, self._then = Label(role="muted"), Label(role="muted")
        self.problem = Label(tone="bad")
        self.sign = button("Sign decision", self.sign_requested.emit, "primary")
        self.pack = button("Evidence pack…", run["pack"])
        title = row(self._title, self.switch)
        title.setStretch(0, 1)
        title.setContentsMargins(0, 6, 0, 0)
        self._before = exact, self.line, outbox, self.copy, next_hold, self.switch
        self._after = (
            *self.particulars.fields,
            self.reason,
            self.acknowledgement,
            self.sign,
            self.pack,
            self.reviewers,
        )
        form = Pane(
            title, self._who, self._choices, self._meaning, self.particulars, self._reason_title, self.reason, self._preview,
            self.acknowledgement, self.problem, row(self.sign, self.pack, None), self._two,
            Section("Once signed"), self._then, Section("What you sign"), self._what, margin=0,
        )  # fmt: skip
        for part in (self._so_far, self._sending, form):
            self.body.addWidget(part)
        self.body.addStretch(1)
        self.reason.textChanged.connect(self._corrected)
        self.particulars.edited.connect(self._corrected)
        self.acknowledgement.toggled.connect(self._edited)
        desk.signer_changed.connect(self._describe)

    def show_hold(self, hold: Hold, reason: str) -> None:
        """A choice and an acknowledgement last only as long as what they were made on."""
        same = self.hold is not None and self.hold.view == hold.view and self.hold.chain.id == hold.chain.id
        self.hold = hold
        if not same:
            self.choice = None
            self.acknowledgement.setChecked(False)
            self.particulars.reset(hold)
            self._offer(hold)
        if self.reason.toPlainText() != reason:
            self.reason.setPlainText(reason)
        clear(self._so_far.body)
        if hold.latest:
            self._so_far.body.addWidget(Card(*self._signed(hold), margin=12))
        self._so_far.setVisible(hold.latest is not None)
        self._show_outgoing(hold)
        self._describe()

    def _show_outgoing(self, hold: Hold) -> None:
        from inspector.signoff.holds.tickets import is_sent
        from inspector.signoff.lines.instruction import instruction_of

        self._sending.setVisible(bool(hold.lines))
        self._sending_title.setText("Sent to the agents" if is_sent(hold) else "To be sent to the agents")
        self.instruction.setText(instruction_of(hold.latest.content) if hold.latest else "")
        self.line.show_text("\n".join(hold.lines))

    def _offer(self, hold: Hold) -> None:
        if list(self.buttons) != [choice.code for choice in hold.choices]:
            clear(self._choices)
            self.buttons = {c.code: button(c.label, partial(self._choose, c.code)) for c in hold.choices}
            for each in self.buttons.values():
                each.setCheckable(True)
                each.setStyleSheet("padding-left: 6px; padding-right: 6px")
                self._choices.addWidget(each)
                each.show()  # or Qt shows it a moment later, and Tab passes it by until then
            for first, second in pairwise([*self._before, *self.buttons.values(), *self._after]):
                QWidget.setTabOrder(first, second)
        for choice in hold.choices:
            self.buttons[choice.code].setToolTip(tooltip(choice.description))

    def _choose(self, code: str) -> None:
        assert self.hold is not None
        self.choice = next(choice for choice in self.hold.choices if choice.code == code)
        self.acknowledgement.setChecked(False)
        self._edited()
        self._describe()

    def _signed(self, hold: Hold) -> Iterator[LayoutPart]:
        assert hold.latest is not None
        standing = ("Carried out", "good", "check") if hold.is_carried_out else _STANDINGS[hold.state]
        standing = ("Waits for the books", "warn", "ring") if hold.waits_for or hold.is_ripe else standing
        yield row(Label(hold.choice_of(hold.latest).label, "title"), None, Badge(*standing))
        for signer, when, reason in hold.signed_by:
            yield Label(f"{signer} · {when}", "muted")
            yield Label(reason)
        if terms := hold.latest.content.terms:
            if terms.suspicion:
                yield Label("Marked as suspected fraud.", tone="bad")
            if terms.callback:
                yield Label(f"Call-back: {terms.callback}")
            if terms.inquiry:
                yield Label(
                    f"{terms.inquiry.owner} chases the answer, by {readable('date', terms.inquiry.by)}."
                )
        if hold.latest.content.acknowledged:
            yield Label(_knowingly(hold.latest.content), tone="warn")
        if earlier := len(hold.decisions) - 1:
            yield Label(f"It supersedes {counted(earlier, 'earlier decision')}.", "muted")

    def _describe(self) -> None:
        from inspector.signoff.ledger.signatures import fingerprint

        if (hold := self.hold) is None:
            return
        identity, choice = self._desk.identity, self.choice
        titles = {
            "needs-second-signer": "Second signature",
            "waiting": "Your decision",
            "reopened": "Your decision",
        }
        self._title.setText(titles.get(hold.state, "Decide again"))
        key = fingerprint(identity.public).removeprefix("SHA256:") if identity else ""
        who = f"Signing as {self._desk.name} · key {key[:4]}…{key[-4:]}" if key else "No signer chosen yet"
        first = hold.latest.body if hold.latest and hold.state == "needs-second-signer" else None
        if first and identity and first.key == identity.public:
            who = f"{first.signer} has signed. A second reviewer takes over with Change signer."
        self._who.setText(f"{who}\n{self._desk.joining_advice}".strip())
        for code, each in self.buttons.items():
            each.setChecked(choice is not None and code == choice.code)
            restyle(each, role="primary" if each.isChecked() else None)
        self._meaning.setText(f"{choice.label}: {choice.description}." if choice else "")
        self._meaning.setVisible(choice is not None)
        self.particulars.arrange(hold, choice)
        self._foresee(hold, choice)
        shown = counted(len(hold.chain.messages), "message") + (", the record" if hold.chain.record else "")
        self._what.setText(
            f"This decision, your reason, the time, and a fingerprint of the {shown} and the profile. "
            "If they change, the hold reopens."
        )
        self.pack.setEnabled(hold.latest is not None)
        restyle(self.sign, role=None if hold.lines else "primary")

    def _foresee(self, hold: Hold, choice: Choice | None) -> None:
        """What signing the form as it stands would do."""
        from inspector.signoff.holds.signing import preview
        from inspector.signoff.lines.choices import ASK

        particulars, told, warning, advice = self.particulars.read(), "", "", ""
        then = "It goes to the outbox."
        try:
            advice = hold.signers_advice(choice, self._desk.name, particulars)
            if choice:
                outgoing = preview(hold, choice, self.reason.toPlainText(), particulars)
                told, then = (
                    outgoing.instruction or outgoing.sentence,
                    outgoing.sentence * bool(outgoing.instruction),
                )
                warning = _acknowledgement(hold, choice, particulars)
        except InspectorError as error:
            told = f"Nothing yet. {error}"
        self._reason_title.setText("Your question (required)" if choice == ASK else "Reason (required)")
        self._told.setText(told)
        self._preview.setVisible(bool(told))
        self._then.setText(f"{then} Nothing reaches the agents until it is sent from the outbox.".strip())
        self.acknowledgement.setText(warning)
        self.acknowledgement.setVisible(bool(warning))
        self._second.setText(advice)
        self._two.setVisible(bool(advice))

    def _corrected(self) -> None:
        self._edited()
        self._describe()

    def show_problem(self, text: str) -> None:
        self._busy = False
        self.problem.setText(text)
        self.problem.setVisible(bool(text))
        self.sign.setText("Sign decision")

    def show_signing(self) -> None:
        self._busy = True
        self.sign.setText("Signing…")

    @property
    def is_signing(self) -> bool:
        return self._busy

    def _edited(self) -> None:
        if not self._busy:
            self.show_problem("")

    def focus_choices(self) -> None:
        if first := next(iter(self.buttons.values()), None):
            first.setFocus()
