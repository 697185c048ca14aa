"""What the bank's side does to each row."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from inspector.audit.reconciliation.matching import (
    BY_HAND,
    SETTLEMENT,
    Debit,
    Matcher,
    Pairings,
    Payment,
    debit_of,
    payment_of,
    references_in,
    references_of,
)
from inspector.audit.reconciliation.rows import BankMatch, Period, ReconciledRow
from inspector.audit.reconciliation.work import ActTerms
from inspector.books.statements.statement import BankLine
from inspector.values.names import name_words

_RETURN = re.compile(r"return|retour|revers|storno|r(?:ü|ue)ck|unapplied|reject|refund|recall|terug", re.I)
_LIKELY_FEE = Decimal(50), Decimal("0.05")  # no more than this sum, nor than this share of the payment


def compare_with_bank(
    rows: list[ReconciledRow], lines: Sequence[BankLine], period: Period, pairings: Pairings
) -> list[ReconciledRow]:
    """Gives the rows their debits, and returns a new row for each debit that is nobody's."""
    payments = [payment_of(row, deed) for row in rows for deed in row.deeds if deed.terms.sum]
    debits = [debit_of(line) for line in lines if line.amount < 0]
    matcher = Matcher(payments, debits, pairings)
    matcher.match()
    for row in rows:
        for deed in row.deeds:
            if own := [match for match in row.matches if match.deed is deed]:
                _compare(row, deed.terms, own)
    _note_missing([payment for payment in payments if not payment.is_matched], lines)
    strays, credits = [d for d in debits if not d.is_matched], [line for line in lines if line.amount > 0]
    named = _by_reference(rows) if strays or credits else {}
    _note_returns(rows, credits, named)
    by_key = {row.key: row for row in rows}
    chosen = {debit: by_key[row] for (debit, row), holds in pairings.items() if holds and row in by_key}
    own_rows = []
    for debit in strays:
        naming = _naming(named, debit.references, debit.amount, f"{debit.line.party} {debit.line.text}")
        if found := chosen.get(debit.line.key) or next(
            (r for r in naming if matcher.may_pair(debit, r)), None
        ):
            _add_stray(found, debit, BY_HAND if debit.line.key in chosen else "reference")
        else:
            own_rows.append(_own_row(debit, period))
    return own_rows


def _compare(row: ReconciledRow, terms: ActTerms, matches: list[BankMatch]) -> None:
    """One act with its debit, or with the parts of it."""
    ran, paid, fee = Decimal(terms.sum), sum(m.share for m in matches), sum(m.line.fee for m in matches)
    is_converted = any(m.line.currency not in ("", terms.currency or m.line.currency) for m in matches)
    is_small = 0 < paid - ran <= min(_LIKELY_FEE[0], ran * _LIKELY_FEE[1])
    is_vouched_for = matches[0].basis == BY_HAND
    sum_debited = -sum(m.line.amount for m in matches)  # a batch's fee is for the whole of it
    if astray := next((match for match in matches if match.is_misdirected), None):
        row.turn("differs", f"It ran to {terms.account}, and the bank paid {astray.line.account}.")
    if paid != ran and not is_converted:
        if paid - ran != fee and not is_small:
            row.turn("differs", f"It ran for {ran:,}, and the bank paid {paid:,}.")
        elif not is_vouched_for and paid - ran != fee:
            row.turn("unsure", f"The bank paid {paid - ran:,} more than ran, which may be its fee.")
    if not (is_vouched_for or is_converted) and fee > max(_LIKELY_FEE[0], sum_debited * _LIKELY_FEE[1]):
        row.turn("unsure", f"The bank states a fee of {fee:,}, which is more than fees usually are.")
    if doubt := next((match.doubt for match in matches if match.doubt), None):
        row.turn("unsure", doubt)


def _note_returns(
    rows: list[ReconciledRow], credits: list[BankLine], named: dict[str, list[ReconciledRow]]
) -> None:
    """Money that came in and quotes a payment, comes from its account, or is called a return and has its sum."""
    paid = (
        sorted(((m.share, m, row) for row in rows for m in row.matches), key=lambda each: each[0])
        if credits
        else []
    )
    sums = [each[0] for each in paid]
    for credit in credits:
        is_return = _RETURN.search(credit.text) is not None
        near = paid[bisect_left(sums, credit.amount) : bisect_right(sums, credit.amount + _LIKELY_FEE[0])][
            :200
        ]
        found = _naming(named, references_in(credit.text), credit.amount, credit.text) or [
            row
            for share, match, row in near
            if _may_return(credit, match.line, is_return, share == credit.amount)
        ]
        for row in (row for row in found if row.matches):
            row.turn(
                "unsure",
                f"The bank paid {credit.amount:,} in on {credit.day:%d %b}, at {credit.place}, which may be its return.",
            )


def _may_return(credit: BankLine, debit: BankLine, is_return: bool, is_same_sum: bool) -> bool:
    is_payees = bool(credit.account and credit.account == debit.account) or bool(
        credit.party and credit.party == debit.party
    )
    return credit.day >= debit.day and is_return + is_payees + is_same_sum > 1


def _note_missing(payments: list[Payment], lines: Sequence[BankLine]) -> None:
    currencies = {line.currency for line in lines}
    last = max((line.day.toordinal() for line in lines), default=0)
    for payment in payments:
        why = "It ran, and no debit on the statements is its own."
        if currencies.isdisjoint((payment.currency, "")) and payment.currency:
            why = f"It ran in {payment.currency}, and no statement is in that currency."
        elif payment.day is not None and payment.day + SETTLEMENT > last:
            why = "It ran near the end of the statements, or after it, so it may not have settled yet."
        payment.row.turn("not-at-bank", why)


def _by_reference(rows: list[ReconciledRow]) -> dict[str, list[ReconciledRow]]:
    named: dict[str, list[ReconciledRow]] = defaultdict(list)
    for row in rows:
        for reference in references_of(row.terms):
            named[reference].append(row)
    return named


def _naming(
    named: dict[str, list[ReconciledRow]], references: set[str], amount: Decimal, text: str
) -> list[ReconciledRow]:
    """The rows that a line quotes, where its sum or its payee bears that out. Those not yet paid come first."""
    found = dict.fromkeys(row for reference in sorted(references) for row in named.get(reference, ())[:50])
    words = set(name_words(text))
    fitting = [
        r for r in found if amount in (r.terms.amount, r.ran) or words & {*name_words(r.terms.party)[:1]}
    ]
    return sorted(fitting, key=lambda row: (amount != row.terms.amount, bool(row.matches)))


def _add_stray(row: ReconciledRow, debit: Debit, basis: str) -> None:
    if any(match.share == debit.amount for match in row.matches):
        row.turn("twice", "The bank paid it more often than it ran.")
    elif row.matches:
        row.turn("differs", f"The bank paid a further {debit.amount:,} under its reference.")
    elif row.works:
        row.turn("bank-only", "No agent is shown to have paid it, yet it left the bank.")
    else:
        row.turn("bank-only", "It is in the books and it left the bank, but no chain in the logs paid it.")
    row.matches.append(BankMatch(debit.line, debit.amount, basis=basis))


def _own_row(debit: Debit, period: Period) -> ReconciledRow:
    row = ReconciledRow(
        None, [], [BankMatch(debit.line, debit.amount)], is_banks=True, key=f"bank {debit.line.key}"
    )
    if period.holds(f"{debit.line.day:%Y%m%d}"):
        row.state, row.why = "bank-only", "It left the bank, and neither the books nor the logs know of it."
    else:
        row.state, row.why = "not-due", "It left the bank outside the period."
    return row
