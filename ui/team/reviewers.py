"""The ledger's policy: who the reviewers are, and changing that."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QFileDialog, QWidget

from inspector.errors import InspectorError
from inspector.signoff.ledger.keys import Identity, Signer
from inspector.signoff.ledger.ledger import Ledger, Pen
from inspector.signoff.ledger.policy import Policy, read_policy
from inspector.signoff.ledger.signatures import fingerprint
from ui.holds.desk import desk_of
from ui.shell.session import Session
from ui.team.joining import JoinDialog
from ui.team.rules import RulesForm
from ui.team.signer import SignerDialog
from ui.widgets.controls import button, field
from ui.widgets.layout import Card, LayoutPart, Pane, clear, column, row, scrolling
from ui.widgets.text import Label, Section


class ReviewersDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Team and policy")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._desk = desk_of(session)
        self._busy = False
        self._policies, self._ledger = Pane(margin=0), Label(role="muted")
        self.rules, self.propose = RulesForm(), button("Change the rules", self._change_rules)
        self._shown: Policy | None = None
        self.name = field("New reviewer's name", "Their name")
        self.key = field("New reviewer's public key", "Their public key: ssh-ed25519 AAAA…")
        self.add = button("Add reviewer", self._add, "primary")
        self.make = button("They are here: make their key…", self._make_theirs, "link")
        self.problem = Label(tone="bad")
        self._copy = button("Copy my public key", self._copy_key)
        fields = row(self.name, self.key, self.add)
        fields.setStretch(1, 1)
        buttons = row(
            button("Adopt a policy file…", self._adopt_file), self._copy, None, button("Close", self.reject)
        )
        top = row(self._ledger, button("Join a ledger…", lambda: JoinDialog(session, self).open()))
        top.setStretch(0, 1)
        adding = row(Section("Add a reviewer"), None, self.make), fields
        rules = Section("Rules"), self.rules, row(self.propose, None)
        self.setLayout(
            column(top, scrolling(self._policies), *adding, *rules, self.problem, buttons, margin=16)
        )
        self.resize(760, 640)
        session.ledger_changed.connect(self._fill)
        self._desk.signer_changed.connect(self._fill)
        self._fill()
        self.name.setFocus()

    def reject(self) -> None:
        if not self._busy:
            super().reject()

    def _fill(self) -> None:
        history, body = self._desk.history, self._policies.body
        clear(body)
        self._ledger.setText(f"Ledger: {self._desk.ledger_name}" if history else "")
        policy = history.policy if history else None
        self.propose.setEnabled(policy is not None)
        if history is None or policy is None:
            none = "There is no policy yet. The first person to sign becomes the only reviewer."
            body.addWidget(Label(self._desk.fault or none))
            self.rules.show_policy(None)
        else:
            for proposal in history.proposals():
                wanted = proposal.content.document
                agree = button("Agree to this change", partial(self._adopt, wanted))
                refuse = button("Refuse it", partial(self._refuse, proposal.number))
                body.addWidget(Section(f"Proposed by {proposal.body.signer}; a second reviewer must agree"))
                body.addWidget(
                    Card(*map(Label, wanted.changes_from(policy)), row(agree, refuse, None), tone="warn")
                )
            body.addWidget(Section(f"In force, as entry {history.policy_number}"))
            body.addWidget(
                Card(*self._reviewers(policy), *map(Label, policy.sentences()[len(policy.reviewers) :]))
            )
            body.addWidget(Label(self._desk.joining_advice.replace(" in Team…", ""), tone="warn"))
            if policy != self._shown:
                self.rules.show_policy(policy)
        self._shown = policy
        body.addStretch(1)

    def _reviewers(self, policy: Policy) -> Iterator[LayoutPart]:
        for reviewer in policy.reviewers:
            for key in reviewer.keys:
                words = "Revoke this key" if reviewer.keys[1:] else "Remove"
                remove = button(words, partial(self._change, partial(_without, key)), "link")
                remove.setAccessibleName(f"{words}: {reviewer.name}")
                yield row(
                    Label(reviewer.name, "heading", wrap=False),
                    Label(fingerprint(key), "muted", wrap=False),
                    None,
                    remove,
                )

    def _change(self, edit: Callable[[Policy], Policy]) -> None:
        """The edit is made to the policy that is in force when the ledger is locked."""
        self._sign(lambda pen: pen.adopt(edit(pen.found())))

    def _change_rules(self) -> None:
        try:
            if self._shown:
                wanted = self.rules.applied_to(self._shown).model_dump(include={"two_signers", "books"})
                self._change(lambda policy: policy.with_fields(**{"books": [], **wanted}))
        except InspectorError as error:
            self.problem.setText(str(error))

    def _refuse(self, entry: int) -> None:
        self._sign(lambda pen: pen.veto(entry))

    def _copy_key(self) -> None:
        if identity := self._desk.identity:
            QGuiApplication.clipboard().setText(f"{identity.public} {self._desk.name}")
            self._copy.setText("Copied: now paste it to a reviewer")
        else:
            self._desk.switch_signer(self, self._copy_key)

    def _make_theirs(self) -> None:
        SignerDialog(self, None, self._take_theirs).open()

    def _take_theirs(self, _: Signer, identity: Identity) -> None:
        self.name.setText(identity.name)
        self.key.setText(identity.public)
        self.add.setFocus()

    def _add(self) -> None:
        name, key = self.name.text(), self.key.text()
        self._sign(lambda pen: pen.add_reviewer(name or " ".join(key.split()[2:]), key))

    def _adopt_file(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self, "Adopt a policy", "", "Policy files (*.json)")
        try:
            if name:
                self._adopt(read_policy(Path(name)))
        except InspectorError as error:
            self.problem.setText(str(error))

    def _adopt(self, policy: Policy) -> None:
        self._sign(lambda pen: pen.adopt(policy))

    def _sign(self, write: Callable[[Pen], None]) -> None:
        def work(ledger: Ledger, signer: Signer) -> None:
            with ledger.signing(signer) as pen:
                write(pen)

        if not self._busy:
            self._desk.sign(self, work, self._signed, self._show, self._show)

    def _show(self, problem: str = "") -> None:
        self._busy = not problem
        self.problem.setText(problem)

    def _signed(self, _: None) -> None:
        self._busy = False
        self.name.clear()
        self.key.clear()


def _without(key: str, policy: Policy) -> Policy:
    return policy.without_key(key)
