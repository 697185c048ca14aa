"""Reviewing chains and findings from the Chains screen."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from inspector.protocol.finding import Finding
from inspector.workspace.listing import Condition, Listing
from ui.shell.session import Session

if TYPE_CHECKING:
    from inspector.workspace.summary import Summary

_TO_REVIEW = "c.faults AND c.verdict != 'verified'"


def review_word(session: Session, summary: Summary) -> str:
    if review := session.reviews and session.reviews.of_chain(summary):
        return review.word
    return (
        "New"
        if summary.findings and session.workspace and session.workspace.marks.is_new(summary.evidence)
        else ""
    )


def progress(chains: Listing) -> str:
    due = chains.where(Condition(_TO_REVIEW))
    return (
        f"{due.total('is_reviewed(c.evidence)'):,} of {count:,} reviewed" if (count := due.total("1")) else ""
    )


def unreviewed(chains: Listing) -> set[int]:
    """By their keys."""
    return {
        key
        for (key,) in chains.rows(
            f"SELECT key FROM chosen c WHERE {_TO_REVIEW} AND NOT is_reviewed(c.evidence)"
        )
    }


def review_chains(session: Session, summary: Summary, parent: QWidget) -> None:
    from inspector.signoff.period.reviews import chain_subject
    from ui.reconcile.signing import ReviewDialog

    scopes, listed = {f"This chain: {summary.title}": lambda: [chain_subject(summary)]}, session.matching
    if len(listed) > 1:
        scopes[f"All {len(listed):,} chains in the list"] = lambda: list(map(chain_subject, listed))
    ReviewDialog(session, parent, scopes).open()


def review_finding(session: Session, summary: Summary, finding: Finding, parent: QWidget) -> None:
    from inspector.signoff.ledger.history import History
    from inspector.signoff.period.reviews import Reviews
    from ui.reconcile.signing import ReviewDialog

    reviews, kind = session.reviews or Reviews(History()), (finding.code, finding.slot)
    like = session.matching.where(
        Condition("EXISTS (SELECT 1 FROM findings WHERE chain = c.key AND code = ? AND slot IS ?)", kind)
    )
    scopes = {f"This finding: {finding.message}": lambda: reviews.finding_subjects([(summary, [finding])])}
    if len(like) > 1:
        scopes[f"Every like finding, in {len(like):,} chains of the list"] = lambda: reviews.finding_subjects(
            (each, [f for f in each.findings if (f.code, f.slot) == kind]) for each in like
        )
    ReviewDialog(session, parent, scopes).open()
