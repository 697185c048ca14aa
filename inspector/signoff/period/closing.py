"""Signing the close of a period, and saying later whether it still holds."""

from typing import NamedTuple

from inspector.errors import InspectorError
from inspector.protocol.finding import counted
from inspector.signoff.ledger.entries import Close, Figures
from inspector.signoff.ledger.history import Signed
from inspector.signoff.ledger.keys import Signer
from inspector.signoff.ledger.ledger import Ledger
from inspector.signoff.period.study import PeriodStudy


class CloseStanding(NamedTuple):
    entry: Signed[Close]
    changes: list[str]

    def __str__(self) -> str:
        body, left = self.entry.body, self.entry.content.unreviewed
        signed = f"Closed by {body.signer} on {body.day}, in ledger entry {body.number}"
        signed += f", with {counted(left, 'exception')} not reviewed." if left else "."
        if self.changes:
            return f"{signed} The close no longer holds. {' '.join(self.changes[:10])}"
        return f"{signed} Its sources and totals still hold."


def close_standing(study: PeriodStudy) -> CloseStanding | None:
    """The latest close of this period: under this title, or else of any of the same files."""
    if study.engagement is None:
        return None
    for entry in reversed(study.history.remarks):
        close = entry.content
        if not isinstance(close, Close) or (close.start, close.end) != study.reconciliation.period:
            continue
        if close.title == study.engagement.name or close.figures.sources == study.inventory.hashes:
            changes = _changes(close.figures, study.figures)
            if (close.title, close.preparer) != (study.engagement.name, study.engagement.preparer):
                changes.append(f"It was signed as “{close.title}”, prepared by “{close.preparer}”.")
            return CloseStanding(Signed(entry.row), changes)
    return None


def _changes(then: Figures, now: Figures) -> list[str]:
    changes = [
        f"{name} {'is new' if name not in then.sources else 'has changed' if name in now.sources else 'is gone'}."
        for name in sorted({*then.sources, *now.sources})
        if then.sources.get(name) != now.sources.get(name)
    ]
    for currency in sorted({*then.totals, *now.totals}):
        before, after = then.totals.get(currency, {}), now.totals.get(currency, {})
        changes += [
            f"The {currency} total “{side}” was {before.get(side, 'nil')}, and is {after.get(side, 'nil')}."
            for side in before or after
            if before.get(side) != after.get(side)
        ]
    if then.rows_sha256 != now.rows_sha256 and not changes:
        changes.append("The files and totals are the same, but a row is now matched or judged otherwise.")
    return changes


def sign_close(
    ledger: Ledger, signer: Signer, shown: PeriodStudy, acknowledged: bool = False
) -> CloseStanding:
    """Of what the signer was shown, and only while the files and the ledger still give the same."""
    workspace, engagement = shown.workspace, shown.engagement
    if engagement is None:
        raise InspectorError("A close belongs to an engagement. Save one first.")
    if lost := shown.lost() or ["Loading was stopped early."] * (not workspace.complete):
        raise InspectorError(f"Nothing is signed while a source cannot be read. {lost[0]}")
    if workspace.is_stale():
        raise InspectorError("A file has changed since it was read. Reload, and look at the period again.")
    with ledger.signing(signer) as pen:
        study = PeriodStudy(workspace, pen.history)
        if (figures := study.figures) != shown.figures:
            raise InspectorError("The period has changed since it was shown. Look at it again, then sign.")
        if (standing := close_standing(study)) and not standing.changes:
            raise InspectorError(f"There is nothing new to sign. {standing}")
        if (left := len(study.unreviewed(study.reconciliation.rows))) and not acknowledged:
            raise InspectorError(
                f"Not yet reviewed: {counted(left, 'exception')}. To close now you must acknowledge that."
            )
        start, end = study.reconciliation.period
        checkpoint = str(pen.history.checkpoint or "") or None
        close = Close(
            title=engagement.name,
            preparer=engagement.preparer,
            start=start,
            end=end,
            figures=figures,
            unreviewed=left,
            checkpoint=checkpoint,
        )
        entry = pen.write(close, f"I close {engagement.name} on these sources and totals.")
    return CloseStanding(Signed(entry.row), [])
