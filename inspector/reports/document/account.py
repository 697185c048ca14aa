"""A report's account of the period: its conclusion, totals and exceptions."""

from functools import cached_property
from typing import NamedTuple

from inspector.audit.reconciliation.rows import RowState
from inspector.signoff.period.closing import close_standing
from inspector.signoff.period.study import PeriodStudy
from inspector.views.reconciled import conclusion, money_sentence, state_counts, worth
from inspector.workspace.listing import WORST_FIRST, Condition, Listing
from inspector.workspace.statistics.money import controls_table, money_tables
from inspector.workspace.statistics.overview import overview
from inspector.workspace.statistics.tables import Table
from inspector.workspace.summary import Summary

GLOSSARY = {
    "Chain": "One piece of work, from the first agent that handed it over to the one that did it.",
    "Readback": "The receiver repeating what it was handed, so that a change can be caught.",
    "As approved": "It ran once, with the approved values, and any statement shows one debit for it.",
    "Differs": "It ran, or left the bank, with another sum, account or other value than was approved.",
    "Done twice": "It ran, or left the bank, more often than was approved.",
    "No authority": "It ran with no approval, or under one that was refused, withdrawn or used up.",
    "Bank only": "It left the bank, and no agent is shown to have paid it.",
    "Unsure": "The evidence does not settle it. A person has to read it.",
    "Not at bank": "It ran, and no statement shows it.",
    "Stopped": "It was handed over, and did not run.",
    "Not started": "It was approved for this period, and no chain takes it up.",
    "Not due": "It is for another period, or is not approved, and no agent ran it.",
    "Lapsed": "It was reviewed, and its evidence has changed since.",
}


class StateLine(NamedTuple):
    state: RowState
    items: int
    worth: str


class PeriodAccount:
    """Of the chosen chains. With a filter, it leaves out the approvals and debits that no chosen chain is about."""

    def __init__(self, study: PeriodStudy, chains: Listing, is_filtered: bool) -> None:
        self.study, self.chains, self.reviews = study, chains, study.reviews
        whole = study.reconciliation
        self.part = whole.only(whole.about(chains.ids())) if is_filtered else whole
        self.is_filtered, self.close = is_filtered, close_standing(study)
        self.exceptions = self.part.exceptions if study.has_books else []

    @cached_property
    def other_chains(self) -> list[Summary]:
        """Those that are not sound, and are in no exception."""
        covered = {work.chain for row in self.exceptions for work in row.works}
        unsound = self.chains.where(Condition("c.waiting OR c.verdict IN ('faulty', 'needs-reading')"))
        return [summary for summary in unsound.ordered_by(WORST_FIRST) if summary.id not in covered]

    def conclusion(self) -> str:
        if self.study.has_books:
            return conclusion(self.part)
        return f"{overview(self.chains).headline}. No approvals or statements were loaded, so nothing is reconciled."

    def money(self) -> list[str]:
        return (
            [money_sentence(self.part, currency) for currency in self.part.totals]
            if self.study.has_books
            else []
        )

    def facts(self, query: str) -> list[tuple[str, str]]:
        study, engagement = self.study, self.study.engagement
        left = sum(not (own := self.reviews.of_chain(each)) or own.has_lapsed for each in self.other_chains)
        others = f"Other chains with faults: {len(self.other_chains) - left:,} of {len(self.other_chains):,} reviewed."
        covers = f"{len(self.chains):,} of {len(study.workspace.summaries):,} chains"
        return [
            ("Period", study.period or "Not set: all that the sources hold"),
            ("Prepared by", (engagement and engagement.preparer) or "Not named"),
            ("Filter", f"{query}. Every figure here is of {covers} only." if query else "None"),
            (
                "Review",
                " ".join(
                    [
                        f"Exceptions: {study.progress(self.exceptions).lower()}.",
                        *[others] * bool(self.other_chains),
                    ]
                ),
            ),
            ("Close", str(self.close or "Not signed")),
        ]

    def states(self) -> list[StateLine]:
        rows = self.part.rows if self.study.has_books else []
        return [
            StateLine(state, count, ", ".join(worth([row for row in rows if row.state == state]).values()))
            for state, count in state_counts(rows).items()
        ]

    def tables(self) -> list[Table]:
        return [
            *money_tables(self.part.rows),
            controls_table(self.chains, self.part, self.reviews.false_alarms()),
        ]
