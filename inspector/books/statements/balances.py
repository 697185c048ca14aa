"""Whether a table's lines lead to the balances that it gives: running, opening and closing."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise

from inspector.books.statements.statement import BankLine, BankStatement

OPENING = r"(?:opening|starting|beginning) balance|balance b(?:/f|\w+ forward)"
CLOSING = r"(?:closing|ending) balance|balance c(?:/f|\w+ forward)"
LABEL = re.compile(f"({OPENING})|{CLOSING}", re.I)
# Words such as "as of 31 March" may come first, so only a figure with decimals, or one that stands alone, counts.
_FIGURE = re.compile(
    r"(?:^[\s:]*|(?<!\S)(?=\S*[.,]\d\d?[)-]?(?:\s|$)))([-+(]?[$£€]?-?\d[\d.,']*[)-]?(?: ?(?:CR|DR|OD))?)(?!\S)",
    re.I,
)
_DOTTED_DATE = re.compile(r"\b\d\d?\.\d\d?\.\d\d(?:\d\d)?\b")

Running = list[tuple[int, Decimal]]  # each balance with the count of lines down to it


@dataclass
class StatedBalances:
    """Those in titles and on rows of their own. A statement of several pages may give a pair for each."""

    openings: set[Decimal] = field(default_factory=set)
    closings: set[Decimal] = field(default_factory=set)

    def note(
        self, text: str, read_figure: Callable[[str], Decimal], in_column: Decimal | None = None
    ) -> None:
        _, *parts = LABEL.split(_DOTTED_DATE.sub("", text))
        for opening, words in zip(parts[::2], parts[1::2], strict=True):
            balances = self.openings if opening else self.closings
            if in_column is not None and len(parts) == 2:
                balances.add(in_column)
            elif figure := _FIGURE.search(words):
                balances.add(read_figure(figure[1]))


def check_balances(
    statement: BankStatement, lines: list[BankLine], running: Running, stated: StatedBalances
) -> None:
    if len({(line.own_account, line.currency) for line in lines}) > 1:
        return  # one balance means nothing over several accounts or currencies
    if len(running) > 1 and lines:
        statement.balances_checked += 1
        if place := first_break(lines, running):
            statement.imbalances.append(
                f"At {place}, the balance does not follow from the lines, so one may be missing or misread."
            )
            return
    if len(stated.openings) == len(stated.closings) > 0:
        opening, closing = sum(stated.openings, Decimal(0)), sum(stated.closings, Decimal(0))
        statement.check_total(opening, lines, closing, "In all")
        return
    after = [(line.balance, line.amount) for line in lines if line.balance is not None]
    ends = after[:1] + after[-1:]  # the newest line may be either
    for kind, given, reached in (
        ("opening", stated.openings, {balance - amount for balance, amount in ends}),
        ("closing", stated.closings, {balance for balance, _ in ends}),
    ):
        if given and reached and given.isdisjoint(reached):
            statement.imbalances.append(
                f"It gives the {kind} balance as {min(given):,}, which its lines do not reach."
            )


def first_break(lines: list[BankLine], running: Running) -> str | None:
    """Where a running balance stops adding up, in whichever direction of time it fits better."""
    down, up = [], []
    for (start, before), (end, after) in pairwise(running):
        place = lines[min(end, len(lines)) - 1].place if lines else "its end"
        if before + sum(line.amount for line in lines[start:end]) != after:
            down.append(place)
        if after + sum(line.amount for line in lines[max(start - 1, 0) : max(end - 1, 0)]) != before:
            up.append(place)
    return next(iter(down if len(down) <= len(up) else up), None)
