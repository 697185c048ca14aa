"""What auditors have signed about findings, chains, rows and matches. A review is bound to its evidence."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from inspector.audit.reconciliation.rows import ReconciledRow
from inspector.books.statements.statement import BankLine
from inspector.errors import InspectorError
from inspector.protocol.finding import Finding, counted
from inspector.signoff.ledger.entries import Disposition, Pairing, Review, Reviewed
from inspector.signoff.ledger.history import History, Signed
from inspector.signoff.ledger.keys import Signer
from inspector.signoff.ledger.ledger import Ledger
from inspector.views.reconciled import money, row_title
from inspector.workspace.summary import ListedFinding, Summary

DISPOSITIONS: dict[Disposition, str] = {
    "accepted": "Accepted",
    "false-alarm": "False alarm",
    "to-recover": "To recover",
}
SAMPLE_MARKS: dict[Disposition, str] = {"pass": "Pass", "fail": "Fail"}
_TONES = {"to-recover": "warn", "fail": "bad"}


class ReviewStanding(NamedTuple):
    entry: Signed[Review]
    has_lapsed: bool = False

    @property
    def word(self) -> str:
        return "Lapsed" if self.has_lapsed else (DISPOSITIONS | SAMPLE_MARKS)[self.entry.content.disposition]

    @property
    def tone(self) -> str:
        return "warn" if self.has_lapsed else _TONES.get(self.entry.content.disposition, "good")

    def __str__(self) -> str:
        review, body = self.entry.content, self.entry.body
        if self.has_lapsed:
            return f"The review by {body.signer} on {body.day} has lapsed: the evidence has changed since."
        owner = f" Owner: {review.owner}." if review.owner else ""
        return f"{self.word}, by {body.signer} on {body.day}.{owner} {review.note}".rstrip()


def row_subject(row: ReconciledRow) -> Reviewed:
    return Reviewed(name=f"row {row.key}", title=row_title(row), evidence=row.evidence)


def _chain_name(summary: Summary) -> str:
    return f"{summary.id} {summary.item} {summary.time}"


def chain_subject(summary: Summary) -> Reviewed:
    return Reviewed(name=f"chain {_chain_name(summary)}", title=summary.title, evidence=summary.evidence)


def finding_subject(summary: Summary, finding: Finding | ListedFinding) -> Reviewed:
    which = f"{finding.code} {finding.slot} {finding.hop}"
    return Reviewed(
        name=f"finding {_chain_name(summary)} {which}",
        title=finding.message,
        evidence=f"{summary.evidence} {which}",
    )


class Reviews:
    """The latest word on each thing counts."""

    def __init__(self, history: History) -> None:
        self.pairings: dict[tuple[str, str], bool] = {}
        self.by_evidence: dict[str, Signed[Review]] = {}
        self._tested: dict[str, Signed[Review]] = {}
        self._by_name: dict[str, Signed[Review]] = {}
        for entry in history.remarks:
            if isinstance(content := entry.content, Pairing):
                self.pairings[content.debit, content.row] = content.holds
            elif isinstance(content, Review):
                self._take(Signed(entry.row))

    def _take(self, entry: Signed[Review]) -> None:
        for subject in entry.content.subjects:
            if entry.content.disposition in SAMPLE_MARKS:
                self._tested[subject.evidence] = entry
            else:
                self.by_evidence[subject.evidence] = self._by_name[subject.name] = entry

    def _standing(self, name: str, evidence: str) -> ReviewStanding | None:
        if entry := self.by_evidence.get(evidence):
            return ReviewStanding(entry)
        return ReviewStanding(self._by_name[name], has_lapsed=True) if name in self._by_name else None

    def of_chain(self, summary: Summary) -> ReviewStanding | None:
        return self._standing(f"chain {_chain_name(summary)}", summary.evidence)

    def of_finding(self, summary: Summary, finding: Finding | ListedFinding) -> ReviewStanding | None:
        subject = finding_subject(summary, finding)
        own, whole = self._standing(subject.name, subject.evidence), self.of_chain(summary)
        return own if own and not own.has_lapsed else whole or own

    def of_row(self, row: ReconciledRow) -> ReviewStanding | None:
        """A review of all its chains counts too, unless the bank shows something that they do not."""
        if not self.by_evidence:
            return None
        own = self._standing(f"row {row.key}", row.evidence)
        if (
            own is None
            and row.works
            and not row.is_banks
            and row.bank in (None, row.ran)
            and not row.misbanked
        ):
            entries = [
                self.by_evidence.get(work.evidence) for work in row.works if work.progress != "as-approved"
            ]
            if entries and all(entries) and entries[-1]:
                return ReviewStanding(entries[-1])
        return own

    def is_reviewed(self, row: ReconciledRow) -> bool:
        standing = self.of_row(row)
        return standing is not None and not standing.has_lapsed

    def sample_mark(self, row: ReconciledRow) -> ReviewStanding | None:
        entry = self._tested.get(row.evidence) if self._tested else None
        return ReviewStanding(entry) if entry else None

    def false_alarms(self) -> set[str]:
        return {
            evidence for evidence, e in self.by_evidence.items() if e.content.disposition == "false-alarm"
        }

    def finding_subjects(
        self, found: Iterable[tuple[Summary, Sequence[Finding | ListedFinding]]]
    ) -> list[Reviewed]:
        """Of some findings in each chain, and of each chain that has no other left to review."""
        subjects = []
        for summary, findings in found:
            own = {(subject := finding_subject(summary, each)).evidence: subject for each in findings}
            every = (finding_subject(summary, each).evidence for each in summary.findings)
            is_last = all(evidence in own or evidence in self.by_evidence for evidence in every)
            subjects += [*own.values(), *[chain_subject(summary)] * is_last]
        return subjects


def row_subjects(rows: Iterable[ReconciledRow]) -> list[Reviewed]:
    """The rows, and the chains behind them."""
    subjects = []
    for row in rows:
        subjects.append(subject := row_subject(row))
        subjects += [
            Reviewed(name=f"work {row.key}", title=subject.title, evidence=w.evidence)
            for w in row.works
            if w.chain
        ]
    return subjects


def sign_review(
    ledger: Ledger,
    signer: Signer,
    subjects: Sequence[Reviewed],
    disposition: Disposition,
    note: str = "",
    owner: str = "",
) -> None:
    if not subjects:
        raise InspectorError("Nothing is chosen to review.")
    if disposition != "pass" and not note.strip():
        raise InspectorError("Write a note that says why.")
    review = Review(subjects=list(subjects), disposition=disposition, note=note.strip(), owner=owner.strip())
    word = (DISPOSITIONS | SAMPLE_MARKS)[disposition].lower()
    with ledger.signing(signer) as pen:
        pen.write(review, f"I have reviewed {counted(len(subjects), 'subject')} on this evidence: {word}.")


def sign_pairing(
    ledger: Ledger, signer: Signer, line: BankLine, row: ReconciledRow, holds: bool, reason: str
) -> None:
    if not reason.strip():
        raise InspectorError("Write a note that says why.")
    title = f"The debit of {money(-line.amount, line.currency)} on {line.day} {'is' if holds else 'is not'} for {row_title(row)}."
    pairing = Pairing(debit=line.key, row=row.key, holds=holds, title=title, reason=reason.strip())
    with ledger.signing(signer) as pen:
        pen.write(pairing, title)
