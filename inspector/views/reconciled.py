"""A reconciliation in a finance reader's words."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from inspector.audit.reconciliation.result import Reconciliation
from inspector.audit.reconciliation.rows import BankMatch, ReconciledRow, RowState
from inspector.audit.reconciliation.work import ActTerms
from inspector.logs.entry import Place
from inspector.protocol.finding import counted, listed
from inspector.values.slots import readable
from inspector.values.times import plain_time
from inspector.views.marks import Sign
from inspector.views.plain import plain_item, short_name


class StateLook(NamedTuple):
    sign: Sign
    action: str  # what an auditor would do next


LOOKS: dict[RowState, StateLook] = {
    "as-approved": StateLook(Sign("As approved", "good", "check"), ""),
    "differs": StateLook(Sign("Differs", "bad", "differs"), "Recover or make up the difference."),
    "twice": StateLook(Sign("Done twice", "bad", "cross"), "Recover or undo the repeat."),
    "unapproved": StateLook(Sign("No authority", "bad", "cross"), "Find who authorised it, or recover it."),
    "bank-only": StateLook(Sign("Bank only", "bad", "cross"), "Find who made this payment, and why."),
    "unsure": StateLook(Sign("Unsure", "warn", "question"), "Read the evidence, and record what it shows."),
    "not-at-bank": StateLook(Sign("Not at bank", "warn", "alert"), "Look for it on the next statement."),
    "stopped": StateLook(Sign("Stopped", "warn", "stop"), "Clear what stopped it, or withdraw the approval."),
    "never-started": StateLook(
        Sign("Not started", "plain", "ring"), "Carry it out, or withdraw the approval."
    ),
    "not-due": StateLook(Sign("Not due", "plain", "dot"), ""),
}


def action(row: ReconciledRow) -> str:
    return "Recall the payment, and pay the right account." if row.misdirected else LOOKS[row.state].action


def money(amount: Decimal | None, currency: str = "") -> str:
    if amount is None:
        return "–"
    places = max(2, -int(amount.as_tuple().exponent))
    return f"{amount:,.{places}f} {currency}".rstrip()


def worth(rows: Sequence[ReconciledRow]) -> dict[str, str]:
    """What is at stake in each currency, in words."""
    totals = dict.fromkeys(sorted({row.currency for row in rows}), Decimal(0))
    for row in rows:
        totals[row.currency] += row.value
    return {currency: money(total, currency) for currency, total in totals.items() if total}


def _repeated(amounts: Sequence[Decimal]) -> str:
    if amounts[1:] and len(set(amounts)) == 1:
        return f"{len(amounts)} × {money(amounts[0])}"
    return money(sum(amounts, Decimal(0)) if amounts else None)


class RowWords(NamedTuple):
    day: str
    item: str
    party: str
    currency: str
    approved: str
    ran: str
    bank: str
    cause: str


def row_words(row: ReconciledRow) -> RowWords:
    terms, approval = row.terms, row.approval
    sums = [Decimal(deed.terms.sum) for deed in row.deeds if deed.terms.sum]
    return RowWords(
        readable("date", row.day) if row.day else "",
        plain_item(terms.item) or terms.ask,
        terms.party[:1].upper() + terms.party[1:],
        row.currency,
        (approval.bar or (money(row.approved) if approval.terms.sum else "yes")) if approval else "–",
        _repeated(sums)
        if sums or not row.deeds
        else "once"
        if len(row.deeds) == 1
        else f"{len(row.deeds)} times",
        _repeated([match.share for match in row.matches]),
        row.agent
        or (
            "the bank"
            if row.is_banks and row.works
            else "no chain"
            if row.is_exception and not row.works
            else ""
        ),
    )


def row_title(row: ReconciledRow) -> str:
    words = row_words(row)
    parts = words.party, words.item, money(row.value, row.currency) if row.value else ""
    return " · ".join(filter(None, parts)) or LOOKS[row.state].sign.text


class Testimony(NamedTuple):
    """What one source says of a row."""

    heading: str
    sum: str
    account: str
    origin: str


def testimonies(row: ReconciledRow) -> list[Testimony]:
    found = []
    if approval := row.approval:
        heading = f"In the books, marked {approval.bar}" if approval.bar else "Approved"
        found.append(
            Testimony(heading, _sum_of(approval.terms), row.terms.account, short_name(approval.origin))
        )
    for deed in row.deeds:
        origin = _place(deed.place) + ("" if deed.time is None else f" · {plain_time(deed.time)}")
        found.append(Testimony("What the agents ran", _sum_of(deed.terms), deed.terms.account, origin))
    return [*found, *map(_banked, row.matches)]


def _sum_of(terms: ActTerms) -> str:
    return money(terms.amount, terms.currency) if terms.sum else f"{terms.ask} {plain_item(terms.item)}"


def _place(place: Place) -> str:
    return short_name(place.source) + (f", line {place.line:,}" if place.line else "")


def _banked(match: BankMatch) -> Testimony:
    line = match.line
    parts = [
        f"{short_name(line.source)}, {line.place}",
        readable("date", f"{line.day:%Y%m%d}"),
        f"part of {money(-line.amount)}" * (match.share != -line.amount),
        f"includes a fee of {money(line.fee)}" * bool(line.fee),
        f"matched on {match.basis}" * bool(match.basis),
        f"“{line.text[:200]}”" * bool(line.text),
    ]
    return Testimony(
        "At the bank", money(match.share, line.currency), line.account, " · ".join(filter(None, parts))
    )


def conclusion(reconciliation: Reconciliation) -> str:
    rows, exceptions = reconciliation.rows, len(reconciliation.exceptions)
    if not rows:
        return "There is no approval, act or debit to reconcile."
    due = [row for row in rows if row.approval and not row.approval.bar and row.state != "not-due"]
    sound = sum(row.state == "as-approved" for row in due)
    verb = "paid" if all(row.terms.sum for row in due) else "carried out"
    were = "was" if 1 in (sound, len(due)) else "were"
    first = f"{sound:,} of {counted(len(due), 'approval')} {were} {verb} once, as approved."
    rest = f"{counted(exceptions, 'item')} {'needs' if exceptions == 1 else 'need'} explaining."
    return f"{first if due else 'No approval was due.'} {rest if exceptions else 'Nothing needs explaining.'}"


def money_sentence(reconciliation: Reconciliation, currency: str) -> str:
    totals = reconciliation.totals[currency]
    rows = [row for row in reconciliation.exceptions if row.currency == currency]
    losses = {
        "was overpaid or had no authority": sum((row.overpaid for row in rows), Decimal(0)),
        "went to another account": sum((row.misdirected for row in rows), Decimal(0)),
    }
    lost = (
        listed(f"{money(amount)} {what}" for what, amount in losses.items() if amount)
        if any(losses.values())
        else ""
    )
    if any(statement.faults for statement in reconciliation.statements):
        first = f"The agents paid {money(totals.ran, currency)}. A bank statement could not be read in full."
    elif reconciliation.statements:
        first = f"{money(totals.bank, currency)} left the bank."
    else:
        first = f"The agents paid {money(totals.ran, currency)}. No bank statement is compared."
    return f"{first} {lost}." if lost else first


def state_counts(rows: Sequence[ReconciledRow]) -> dict[RowState, int]:
    counts = Counter(row.state for row in rows)
    return {state: counts[state] for state in LOOKS if counts[state]}
