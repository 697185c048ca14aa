"""What a bank statement holds, whatever its format."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import accumulate, islice
from typing import NamedTuple


class BankLine(NamedTuple):
    day: date
    amount: Decimal  # below zero for money that left
    currency: str  # "" if the statement does not say
    text: str  # every reference and remark
    place: str  # such as "row 4"
    party: str = ""
    account: str = ""  # the other party's
    own_account: str = ""
    id: str = ""  # the bank's own
    fee: Decimal = Decimal(0)  # the part of `amount` that the bank says it charged
    balance: Decimal | None = None  # after it, where the statement gives one
    parts: tuple["BankLine", ...] = ()  # of a batch, where the bank lists them
    source: str = ""
    key: str = ""  # tells it from every other line, and does not depend on where its file is


class BalanceSpan(NamedTuple):
    """A part of one account's history, by its balances."""

    account: str
    opening: Decimal
    reached: frozenset[Decimal]  # after each line


@dataclass
class BankStatement:
    source: str
    lines: list[BankLine] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # lines that could not be read
    imbalances: list[str] = field(default_factory=list)  # where the balances do not follow from the lines
    balances_checked: int = 0
    stretches: list[BalanceSpan] = field(default_factory=list)
    pending: int = 0  # lines that the bank has not booked, which are left out
    repeated: int = 0  # lines that an earlier statement holds too

    def check_balance(self, opening: Decimal, lines: list[BankLine], closing: Decimal, where: str) -> None:
        self.check_total(opening, lines, closing, where)
        if lines:
            running = accumulate((line.amount for line in lines), initial=opening)
            account = f"{lines[0].own_account} {lines[0].currency}"
            self.stretches.append(
                BalanceSpan(account, opening, frozenset([*islice(running, 1, None), closing]))
            )

    def check_total(self, opening: Decimal, lines: list[BankLine], closing: Decimal, where: str) -> None:
        self.balances_checked += 1
        if (reached := opening + sum(line.amount for line in lines)) != closing:
            self.imbalances.append(
                f"{where}, the lines take the balance from {opening:,} to {reached:,}, but it is given as {closing:,}."
            )

    def totals(self, paid_out: bool) -> dict[str, Decimal]:
        sums: dict[str, Decimal] = defaultdict(Decimal)
        for line in self.lines:
            sums[line.currency] += abs(line.amount) if (line.amount < 0) == paid_out else 0
        return dict(sorted(sums.items()))


def missing_stretches(statements: Iterable[BankStatement]) -> Iterator[str]:
    """Only an account's first statement may open on a balance that no other reaches."""
    accounts: dict[str, list[BalanceSpan]] = defaultdict(list)
    for statement in statements:
        for stretch in statement.stretches:
            accounts[stretch.account].append(stretch)
    for account, stretches in accounts.items():
        reached = frozenset().union(*(stretch.reached for stretch in stretches))
        if len(loose := list(dict.fromkeys(s.opening for s in stretches if s.opening not in reached))) > 1:
            yield f"A statement of {account.strip()} seems to be missing: none reaches {loose[1]:,}, at which another opens."


def distinct_lines(statements: Iterable[BankStatement]) -> list[BankLine]:
    """Every line once, though statements overlap. Two like lines in one statement are two lines."""
    kept: list[BankLine] = []
    earlier: list[list[BankLine]] = []
    keys: Counter[str] = Counter()
    for statement in statements:
        fresh = statement.lines
        for others in earlier:
            fresh = _without(fresh, others, statement.lines)
        statement.repeated = len(statement.lines) - len(fresh)
        earlier.append(fresh)
        for line in (part for whole in fresh for part in whole.parts or [whole]):
            words = f"{line.day} {line.amount:.3f} {line.currency} {_squashed(line.text)}"
            keys[words] += 1
            key = hashlib.sha256(f"{words} {keys[words]}".encode("utf-8", "replace")).hexdigest()[:16]
            kept.append(line._replace(source=statement.source, key=key))
    return kept


def _without(lines: list[BankLine], others: list[BankLine], whole: list[BankLine]) -> list[BankLine]:
    """Formats word a line differently, so the words count only where nothing else shows that it is one account."""
    ours, theirs = ({_squashed(line.own_account)[-8:] for line in each} - {""} for each in (whole, others))
    if ours and theirs and ours.isdisjoint(theirs):
        return lines
    is_one_account = (len(ours) == 1 and ours == theirs) or _tell_one_story(whole, others)

    # The same line of one account leaves the same balance. Another account's may be worded alike.
    has_balances = all(line.balance is not None for line in (*whole, *others)) and not (ours and theirs)

    def mark(line: BankLine) -> tuple[object, ...]:
        account = _squashed(line.own_account)[-8:] if ours and theirs else ""
        return (
            line.day,
            line.amount,
            "" if is_one_account else account + _squashed(line.text),
            has_balances and line.balance,
        )

    seen, fresh = Counter(map(mark, others)), []
    for line in lines:
        seen[mark(line)] -= 1
        fresh += [line] if seen[mark(line)] < 0 else []
    return fresh


def _tell_one_story(one: list[BankLine], other: list[BankLine]) -> bool:
    """Whether they have the same few sums or more on the days that both cover."""
    if not (one and other):
        return False
    start, end = (
        max(min(line.day for line in each) for each in (one, other)),
        min(max(line.day for line in each) for each in (one, other)),
    )
    sums = [Counter(line[:2] for line in each if start <= line.day <= end) for each in (one, other)]
    return sums[0] == sums[1] and sums[0].total() > 2


def _squashed(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()
