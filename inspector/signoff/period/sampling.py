"""Seeded samples of what was paid, and the exact bound that their results support."""

import hashlib
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate
from math import ceil

from inspector.audit.reconciliation.rows import ReconciledRow
from inspector.errors import InspectorError
from inspector.protocol.finding import counted, listed
from inspector.signoff.period.reviews import Reviews
from inspector.views.reconciled import money
from inspector.workspace.engagement import SampleDesign

_RISK = 0.05  # the bound is one-sided, at 95%


@dataclass
class Sample:
    design: SampleDesign
    population: list[ReconciledRow]  # what was drawn from: all that is not over the threshold
    draws: Counter[ReconciledRow]  # a weighted sample may draw a large payment more than once
    large: list[ReconciledRow]

    @property
    def rows(self) -> list[ReconciledRow]:
        return [*self.large, *self.draws]

    def method(self) -> str:
        design, unit = self.design, self.design.currency or ""
        population = counted(len(self.population), "item") + f" in {unit}" * bool(unit)
        if design.method == "weighted":
            total = money(sum((row.value for row in self.population), Decimal(0)), unit)
            draws = counted(self.draws.total(), "draw")
            how = f"{draws} weighted by value took {len(self.draws):,} of {population}, worth {total}"
        else:
            how = f"{len(self.draws):,} of {population} were drawn at random"
        over = (
            f" All {len(self.large):,} over {money(Decimal(design.over), unit)} were taken besides."
            if design.over
            else ""
        )
        return f"{how}, with seed {design.seed}.{over}"

    def result(self, reviews: Reviews) -> str:
        marks = {row: reviews.sample_mark(row) for row in self.rows}
        failed = {row for row, mark in marks.items() if mark and mark.entry.content.disposition == "fail"}
        done = sum(mark is not None for mark in marks.values())
        counts = f"{done:,} of {len(marks):,} are marked, and {len(failed):,} failed."
        if excused := sum(
            bool(mark) and row.is_exception and row not in failed for row, mark in marks.items()
        ):
            counts += f" Passed, though the reconciliation faults them: {excused:,}."
        if done < len(marks) or not self.draws:
            return f"{counts} There is no bound until all are marked." if self.draws else counts
        bound = ceil(round(self.upper_bound(sum(self.draws[row] for row in failed)) * 1000, 6)) / 10
        of_what = (
            "the value drawn from is in items that"
            if self.design.method == "weighted"
            else "the items drawn from"
        )
        return f"{counts} At 95% confidence, at most {bound}% of {of_what} would fail."

    def upper_bound(self, failures: int) -> float:
        """Binomial for weighted draws, which are independent. Hypergeometric for random ones, which are not."""
        from scipy.stats import beta, hypergeom

        size, whole = self.draws.total(), len(self.population)
        if failures == size:
            return 1.0
        if self.design.method == "weighted":
            return float(beta.ppf(1 - _RISK, failures + 1, size - failures))
        too_many = bisect_left(
            range(whole + 1), True, key=lambda bad: hypergeom.cdf(failures, whole, bad, size) < _RISK
        )
        return (too_many - 1) / whole


def _chance(seed: int, name: object) -> Decimal:
    """From 0 up to 1. A hash gives the same sample in every release, and lets anyone draw it again."""
    return (
        Decimal(int.from_bytes(hashlib.sha256(f"{seed} {name}".encode(errors="replace")).digest()[:8]))
        / 2**64
    )


def draw_sample(rows: Sequence[ReconciledRow], design: SampleDesign) -> Sample:
    """Of all that ran or left the bank in the period."""
    done = (row for row in rows if (row.deeds or row.matches) and row.state != "not-due")
    chosen = sorted((row for row in done if design.currency in (None, row.currency)), key=lambda row: row.key)
    currencies = sorted({row.currency for row in chosen if row.value})
    if currencies[1:] and (design.over or design.method == "weighted"):
        raise InspectorError(
            f"Sums in {listed(currencies)} cannot be weighed together. Give the sample a currency."
        )
    large = [row for row in chosen if design.over and row.value > Decimal(design.over)]
    rest = [row for row in chosen if not (design.over and row.value > Decimal(design.over))]
    if design.method == "random":
        return Sample(
            design,
            rest,
            Counter(sorted(rest, key=lambda row: _chance(design.seed, row.key))[: design.size]),
            large,
        )
    rest = [row for row in rest if row.value]
    reach = list(accumulate(row.value for row in rest))
    points = (_chance(design.seed, draw) * reach[-1] for draw in range(design.size if rest else 0))
    return Sample(design, rest, Counter(rest[bisect_right(reach, point)] for point in points), large)
