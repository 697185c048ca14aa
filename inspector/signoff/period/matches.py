"""The matches that an auditor may make or break for one row."""

from inspector.audit.reconciliation.result import Reconciliation
from inspector.audit.reconciliation.rows import ReconciledRow
from inspector.books.statements.statement import BankLine
from inspector.values.slots import readable
from inspector.views.reconciled import money, row_title

_OFFERED = 30


def _debit(line: BankLine) -> str:
    day = readable("date", f"{line.day:%Y%m%d}")
    return f"{money(-line.amount, line.currency)} on {day} ({line.place}), {line.text[:50]}"


def possible_pairings(
    whole: Reconciliation, row: ReconciledRow
) -> dict[str, tuple[BankLine, ReconciledRow, bool]]:
    """Each in words, the likeliest first."""
    options = {}
    if not (row.works or row.approval):  # a debit alone
        unpaid = sorted(
            (other for other in whole.exceptions if other.works or other.approval),
            key=lambda other: (bool(other.matches), abs(other.value - row.value)),
        )
        return {
            f"It is for {row_title(other)}": (m.line, other, True)
            for m in row.matches
            for other in unpaid[:_OFFERED]
        }
    for match in row.matches:
        options[f"This debit is its own: {_debit(match.line)}"] = match.line, row, True
        options[f"This debit is not its own: {_debit(match.line)}"] = match.line, row, False
    strays = [m.line for other in whole.rows if not (other.works or other.approval) for m in other.matches]
    for line in sorted(strays, key=lambda line: abs(line.amount + row.value))[:_OFFERED]:
        options[f"Match it to {_debit(line)}"] = line, row, True
    return options
