"""The dialogs in which an auditor signs a note, a review, a match or a close."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QDialog,
    QPlainTextEdit,
    QRadioButton,
    QWidget,
)

from inspector.audit.model import Chain
from inspector.audit.reconciliation.rows import ReconciledRow
from inspector.books.statements.statement import BankLine
from inspector.protocol.finding import Finding, counted
from inspector.signoff.holds.notes import annotate
from inspector.signoff.ledger.entries import Disposition, Reviewed
from inspector.signoff.ledger.keys import Signer
from inspector.signoff.ledger.ledger import Ledger
from inspector.signoff.period.closing import close_standing, sign_close
from inspector.signoff.period.reviews import DISPOSITIONS, sign_pairing, sign_review
from inspector.signoff.period.study import PeriodStudy
from inspector.values.characters import visible
from inspector.views.reconciled import conclusion, money_sentence
from ui.holds.desk import desk_of
from ui.shell.session import Session
from ui.widgets.controls import button, field
from ui.widgets.layout import Card, LayoutPart, column, row
from ui.widgets.text import Label, clipped

Work = Callable[[Ledger, Signer], object]


class SigningDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget, title: str, *parts: LayoutPart) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._desk, self._busy = desk_of(session), False
        self.problem = Label(tone="bad")
        self.sign = button("Sign", self._sign, "primary")
        self.sign.setShortcut("Ctrl+Return")
        advice = Label(
            "This is signed with your key and kept in the ledger. It cannot be edited later.", "muted"
        )
        buttons = row(None, button("Cancel", self.reject), self.sign)
        self.setLayout(column(*parts, advice, self.problem, buttons, spacing=10, margin=16))
        self.resize(560, self.sizeHint().height())

    def work(self) -> Work:
        """Asked on the GUI thread. What it gives runs on another."""
        raise NotImplementedError

    def reject(self) -> None:
        if not self._busy:
            super().reject()

    def _sign(self) -> None:
        self._desk.sign(self, self.work(), lambda _: self.accept(), self._show, self._show)

    def _show(self, problem: str = "") -> None:
        self._busy = not problem
        self.problem.setText(problem)
        self.sign.setEnabled(not self._busy)


def note_box(hint: str) -> QPlainTextEdit:
    box = QPlainTextEdit(tabChangesFocus=True, placeholderText=hint)
    box.setAccessibleName("Note")
    box.setMaximumHeight(110)
    return box


def _choices(name: str, titles: Sequence[str]) -> QComboBox:
    box = QComboBox(minimumContentsLength=30)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setAccessibleName(name)
    box.addItems([visible(clipped(title, 140)) for title in titles])
    return box


class ReviewDialog(SigningDialog):
    """`scopes` names each thing that may be reviewed at once, and gives its subjects."""

    def __init__(
        self,
        session: Session,
        parent: QWidget,
        scopes: Mapping[str, Callable[[], Sequence[Reviewed]]],
        dispositions: Mapping[Disposition, str] = DISPOSITIONS,
    ) -> None:
        self._subjects, self._dispositions = list(scopes.values()), list(dispositions)
        self.scope = _choices("What is reviewed", list(scopes))
        self.note, self.owner = (
            note_box("What you checked, and what you found"),
            field("Owner", "Who follows it up"),
        )
        self.marks = QButtonGroup()
        for at, word in enumerate(dispositions.values()):
            self.marks.addButton(QRadioButton(word), at)
        self.marks.button(0).setChecked(True)
        parts = self.scope, row(*self.marks.buttons(), None, spacing=18), self.note, self.owner
        super().__init__(session, parent, "Mark reviewed", *parts)
        self.note.setFocus()

    def work(self) -> Work:
        subjects, disposition = (
            self._subjects[self.scope.currentIndex()],
            self._dispositions[self.marks.checkedId()],
        )
        note, owner = self.note.toPlainText(), self.owner.text()
        return lambda ledger, signer: sign_review(ledger, signer, subjects(), disposition, note, owner)


class PairingDialog(SigningDialog):
    """`options` names each match that may be made or broken."""

    def __init__(
        self, session: Session, parent: QWidget, options: Mapping[str, tuple[BankLine, ReconciledRow, bool]]
    ) -> None:
        self._options = list(options.values())
        self.option, self.note = _choices("The match", list(options)), note_box("How you know")
        super().__init__(session, parent, "Make or break a match", self.option, self.note)

    def work(self) -> Work:
        pair, reason = self._options[self.option.currentIndex()], self.note.toPlainText()
        return lambda ledger, signer: sign_pairing(ledger, signer, *pair, reason)


class CloseDialog(SigningDialog):
    def __init__(self, session: Session, parent: QWidget, study: PeriodStudy) -> None:
        self._study, whole = study, study.reconciliation
        left = len(study.unreviewed(whole.rows))
        self.acknowledge = QCheckBox(f"Close with {counted(left, 'exception')} not reviewed")
        sums = (Label(money_sentence(whole, currency)) for currency in whole.totals)
        doubts = study.doubts()[:6]
        binds = (
            f"Signing binds {counted(len(study.inventory.hashes), 'file')} by their hashes, these totals and the "
            "ledger as it stands. Opening the engagement later says whether they still hold."
        )
        parts = [
            Card(Label(conclusion(whole), "heading"), *sums),
            *(Label(doubt, tone="warn") for doubt in doubts),
        ]
        parts += [Label(str(standing))] if (standing := close_standing(study)) else []
        super().__init__(session, parent, "Close the period", *parts, Label(binds), self.acknowledge)
        self.acknowledge.setVisible(bool(left))

    def work(self) -> Work:
        is_acknowledged = self.acknowledge.isChecked()
        return lambda ledger, signer: sign_close(ledger, signer, self._study, is_acknowledged)


class NoteDialog(SigningDialog):
    def __init__(self, session: Session, chain: Chain, finding: Finding, parent: QWidget) -> None:
        self._chain, self._finding, self.text = chain, finding, note_box("Your note")
        super().__init__(session, parent, "Note on a finding", Card(Label(finding.message)), self.text)

    def work(self) -> Work:
        note = self._chain, self._finding, self.text.toPlainText()
        return lambda ledger, signer: annotate(ledger, signer, *note, reviewed=False)
