"""Which debit is which payment's. The surest signs are tried first, and each match says what it rests on."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from inspector.audit.reconciliation.payees import strange_words
from inspector.audit.reconciliation.rows import BankMatch, ReconciledRow
from inspector.audit.reconciliation.work import ActTerms, Deed
from inspector.books.statements.statement import BankLine
from inspector.values.accounts import compact
from inspector.values.days import as_day
from inspector.values.names import name_words
from inspector.values.sameness import item_key

SETTLEMENT = 7  # days by which a debit may follow its payment
_OFFSETS = (*range(SETTLEMENT + 1), -1, -2, -3)
_MOST_WORDS = 2000
_TRIED = 50  # payments with one mark that are weighed for one debit

# By a debit's key and a row's, whether an auditor has made that match or broken it.
Pairings = Mapping[tuple[str, str], bool]


@dataclass(slots=True, eq=False)
class Traits:
    """What a payment or a debit can be known by."""

    amount: Decimal
    currency: str
    day: int | None
    references: set[str]
    account: str
    words: tuple[str, ...]
    is_matched: bool


@dataclass(slots=True, eq=False)
class Payment(Traits):
    row: ReconciledRow
    deed: Deed


@dataclass(slots=True, eq=False)
class Debit(Traits):
    line: BankLine


def references_of(terms: ActTerms) -> set[str]:
    return {key for text in terms.references if len(key := item_key(text)) > 2 and not key.isalpha()}


def references_in(text: str) -> set[str]:
    """Banks put their own signs round a reference, and may turn its hyphen into a space."""
    words = re.split(r"[\s,;:?+]+", text)[:_MOST_WORDS]
    pieces = re.findall(r"[^\W_]+", text)[:_MOST_WORDS]
    runs = [*words, *re.split(r"[\s/]+", text)[:_MOST_WORDS], *pieces, *map("".join, pairwise(pieces))]
    return {item_key(run) for run in set(runs) if not run.isalpha()}


def payment_of(row: ReconciledRow, deed: Deed) -> Payment:
    terms = deed.terms
    day = known.toordinal() if (known := as_day(terms.day)) else None
    references, account, name = references_of(terms), compact(terms.account)[-8:], name_words(terms.party)[:1]
    return Payment(Decimal(terms.sum), terms.currency, day, references, account, name, False, row, deed)


def debit_of(line: BankLine) -> Debit:
    words = tuple(dict.fromkeys(name_words(f"{line.party} {line.text}")[:40]))
    references, account = references_in(line.text), compact(line.account)[-8:]
    return Debit(-line.amount, line.currency, line.day.toordinal(), references, account, words, False, line)


_Marks = Callable[[Traits], Iterable[Hashable]]
# Each way to a match: what it rests on, the marks that both sides must share, and whether the days must be near.
_WAYS: tuple[tuple[str, _Marks, bool], ...] = (
    (
        "reference, sum and account",
        lambda s: [(r, s.amount, s.account) for r in s.references if s.account],
        False,
    ),
    ("reference and sum", lambda s: [(r, s.amount) for r in s.references], False),
    ("account, sum and date", lambda s: [(s.account, s.amount)] if s.account else [], True),
    ("name, sum and date", lambda s: [(word, s.amount) for word in s.words], True),
)


class Matcher:
    def __init__(self, payments: list[Payment], debits: list[Debit], pairings: Pairings) -> None:
        self.payments, self.debits, self._pairings = payments, debits, pairings
        self._known = {reference for payment in payments for reference in payment.references}

    def _quotes_known(self, debit: Debit) -> bool:
        return any(map(_is_telling, debit.references & self._known))

    def match(self) -> None:
        self._by_hand()
        for basis, marks, is_dated in _WAYS[:2]:
            self._pair(basis, marks, is_dated)
        self._batches_by_reference()
        self._parts_by_reference()
        self._pair("reference", lambda side: side.references, False)
        # A debit that quotes another piece of work is never taken for this one on a weaker sign.
        self.debits = [debit for debit in self.debits if not self._quotes_known(debit)]
        for basis, marks, is_dated in _WAYS[2:]:
            self._pair(basis, marks, is_dated)
        self._batches_by_day()
        self._pair("sum and date", lambda side: [side.amount], True)

    def _left(self) -> tuple[list[Payment], list[Debit]]:
        self.payments = [payment for payment in self.payments if not payment.is_matched]
        self.debits = [debit for debit in self.debits if not debit.is_matched]
        return (self.payments, self.debits) if self.payments and self.debits else ([], [])

    def may_pair(self, debit: Debit, row: ReconciledRow) -> bool:
        return self._pairings.get((debit.line.key, row.key), True)

    def _join(self, debit: Debit, payments: list[Payment], basis: str, doubt: str = "") -> None:
        """The last of a batch takes what is left of the debit, so that none of it is lost."""
        debit.is_matched, left = True, debit.amount
        for payment in payments:
            share = left if payment is payments[-1] else payment.amount
            payment.is_matched, left = True, left - share
            payment.row.matches.append(BankMatch(debit.line, share, payment.deed, basis, doubt))

    def _by_hand(self) -> None:
        made: dict[str, set[str]] = defaultdict(set)
        for (debit_key, row_key), holds in self._pairings.items():
            made[debit_key].update([row_key] * holds)
        for debit in self.debits:
            if keys := made.get(debit.line.key):
                free = {
                    p.row.key: p for p in reversed(self.payments) if p.row.key in keys and not p.is_matched
                }
                if free:
                    self._join(debit, list(free.values()), BY_HAND)

    def _pair(self, basis: str, marks: _Marks, is_dated: bool) -> None:
        payments, debits = self._left()
        index: dict[Hashable, list[Payment]] = defaultdict(list)
        for payment in reversed(payments):
            for mark in marks(payment):
                index[mark, payment.day if is_dated else None].append(payment)
        rivalled = []
        for debit in debits:
            days = [(debit.day or 0) - offset for offset in _OFFSETS] if is_dated else []
            found = self._candidates(
                debit, [index.get((mark, day)) for day in (*days, None) for mark in marks(debit)]
            )
            if basis == "reference":
                found = [payment for payment in found if _is_surely_named(payment, debit)]
            if found:
                best = min(found, key=lambda payment: _distance(payment, debit)) if found[1:] else found[0]
                self._join(debit, [best], basis, _doubt(best, debit, basis))
                rivalled += (
                    [(best, [p for p in found if p.row is not best.row])] if is_dated and found[1:] else []
                )
        for best, rivals in rivalled:
            if any(not rival.is_matched for rival in rivals):
                doubt = "Another payment fits this debit as well."
                best.row.matches[:] = [
                    m._replace(doubt=doubt) if m.deed is best.deed else m for m in best.row.matches
                ]

    def _candidates(self, debit: Debit, buckets: Iterable[list[Payment] | None]) -> list[Payment]:
        found: dict[Payment, None] = {}
        for bucket in filter(None, buckets):
            while bucket and bucket[-1].is_matched:
                bucket.pop()
            found.update(dict.fromkeys(bucket[: -_TRIED - 1 : -1]))
        return [p for p in found if not p.is_matched and self.may_pair(debit, p.row)]

    def _batches_by_reference(self) -> None:
        payments, debits = self._left()
        index: dict[str, list[Payment]] = defaultdict(list)
        for payment in payments:
            for reference in payment.references:
                index[reference].append(payment)
        for debit in debits:
            named = self._candidates(debit, map(index.get, sorted(debit.references)))
            if len(named) > 1 and _add_up(named, debit):
                basis = f"its reference, in one debit for {len(named)} payments"
                self._join(debit, named, basis, _other_payee(named, debit))

    def _parts_by_reference(self) -> None:
        """Several debits that quote one payment, and add up to it."""
        payments, debits = self._left()
        index: dict[str, list[Debit]] = defaultdict(list)
        for debit in debits:
            for reference in debit.references:
                index[reference].append(debit)
        for payment in payments:
            naming = dict.fromkeys(d for r in sorted(payment.references) for d in index.get(r, ())[:_TRIED])
            parts = [
                d
                for d in naming
                if not d.is_matched and self.may_pair(d, payment.row) and _is_surely_named(payment, d)
            ]
            if sum(part.amount for part in parts) == payment.amount:
                for part in parts:
                    self._join(
                        part, [payment], f"its reference, in {len(parts)} debits", _doubt(payment, part, "")
                    )

    def _batches_by_day(self) -> None:
        """All of a day's payments that are left, or all of them to one party."""
        payments, debits = self._left()
        groups: dict[Hashable, list[Payment]] = defaultdict(list)
        for payment in payments:
            for whose in {payment.words, ()}:
                groups[payment.day, payment.currency, whose].append(payment)
        totals: dict[Hashable, list[list[Payment]]] = defaultdict(list)
        for group in (group for group in groups.values() if group[1:]):
            totals[group[0].day, sum(payment.amount for payment in group)].append(group)
        for debit in debits:
            fitting = (
                g for offset in _OFFSETS for g in totals.get(((debit.day or 0) - offset, debit.amount), ())
            )
            for group in fitting:
                if _add_up(group, debit) and all(
                    not p.is_matched and self.may_pair(debit, p.row) for p in group
                ):
                    basis = f"the total and date of one debit for {len(group)} payments"
                    self._join(debit, group, basis, "" if _is_batch_of(group, debit) else _NOT_A_BATCH)
                    break


BY_HAND = "an auditor's word"
_BATCH = re.compile(r"\b(?:bacs|batch|bulk|ach|run|file|sammel\w*|verzamel\w*|multiple|payments)\b", re.I)
_NOT_A_BATCH = "A debit equals the day's payments, but nothing shows it to be their batch."


def _is_batch_of(group: list[Payment], debit: Debit) -> bool:
    is_one_partys = all(_is_partys(payment, debit) for payment in group)
    return is_one_partys or (not debit.line.account and _BATCH.search(debit.line.text) is not None)


def _is_telling(reference: str) -> bool:
    return len(reference) > 5 or not reference.isdigit()


def _add_up(payments: list[Payment], debit: Debit) -> bool:
    total = sum(payment.amount for payment in payments)
    return total in (debit.amount, debit.amount - debit.line.fee) and all(
        _in_one_currency(p, debit) for p in payments
    )


def _in_one_currency(payment: Payment, debit: Debit) -> bool:
    return payment.currency == debit.currency or not (payment.currency and debit.currency)


def _is_near(payment: Payment, debit: Debit) -> bool:
    return payment.day is None or (debit.day or 0) - payment.day in _OFFSETS


def _is_partys(payment: Payment, debit: Debit) -> bool:
    return bool(payment.account and payment.account == debit.account) or not {*payment.words}.isdisjoint(
        debit.words
    )


def _is_surely_named(payment: Payment, debit: Debit) -> bool:
    """With no sum to support it, a short or plain number may stand in a debit's text by chance."""
    shared = payment.references & debit.references
    return _is_partys(payment, debit) or any(len(key) > 4 and not key.isdigit() for key in shared)


def _distance(payment: Payment, debit: Debit) -> tuple[object, ...]:
    days = 0 if payment.day is None else abs((debit.day or 0) - payment.day)
    return (
        not _in_one_currency(payment, debit),
        not _is_partys(payment, debit),
        abs(debit.amount - payment.amount),
        days,
    )


def _doubt(payment: Payment, debit: Debit, basis: str) -> str:
    if not _in_one_currency(payment, debit):
        return f"It ran in {payment.currency}, and the debit is in {debit.currency}."
    if not _is_near(payment, debit):
        return f"The debit is dated {abs((debit.day or 0) - (payment.day or 0))} days from the payment."
    if basis == "sum and date":
        return "Only the sum and the date tie this debit to it."
    if doubt := _other_payee([payment], debit):
        return doubt
    quoted = payment.references & debit.references
    if quoted and not (any(map(_is_telling, quoted)) or _is_partys(payment, debit)):
        return "Only a short number and the sum tie this debit to it."
    if not quoted and _quotes_another(payment, debit):
        return "The debit quotes another reference than this payment's."
    if _is_namesake(payment, debit, payment.deed.name_endings if quoted else ()):
        return f"The bank names the payee as {debit.line.party}."
    return ""


def _other_payee(payments: list[Payment], debit: Debit) -> str:
    """The doubt, where a debit shows neither a party nor an account of its payments."""
    if any(not payment.words or _is_partys(payment, debit) for payment in payments):
        return ""
    if debit.line.party and len(payments) == 1:
        return f"The bank names another payee, {debit.line.party}."
    known = [text for each in payments for text in (each.deed.terms.party, *each.deed.terms.references)]
    if words := strange_words(f"{debit.line.party} {debit.line.text}", known):
        return f"The bank does not name the payee, and '{' '.join(words[:5])}' may be another."
    return ""


def _quotes_another(payment: Payment, debit: Debit) -> bool:
    series = {re.sub(r"\d+", "0", reference) for reference in payment.references if not reference.isdigit()}
    return any(re.sub(r"\d+", "0", reference) in series for reference in debit.references)


def _is_namesake(payment: Payment, debit: Debit, ignored: Collection[str]) -> bool:
    """The two names part at their second word, and no account shows them to be one party's."""
    if not debit.line.party or (payment.account and payment.account == debit.account):
        return False
    names = (re.sub(r"\S*\d\S*", "", name) for name in (payment.row.terms.party, debit.line.party))
    ours, theirs = ("".join(word for word in name_words(name)[1:2] if word not in ignored) for name in names)
    return not (ours.startswith(theirs) or theirs.startswith(ours))
