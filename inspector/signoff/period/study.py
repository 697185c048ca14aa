"""All that is known of a period. The window, the terminal and the report each show one of these."""

from collections.abc import Iterable
from functools import cached_property
from typing import Self

from inspector.audit.reconciliation.result import Reconciliation
from inspector.audit.reconciliation.rows import ReconciledRow
from inspector.protocol.finding import counted
from inspector.signoff.ledger.entries import Figures, canonical, sha256
from inspector.signoff.ledger.history import History
from inspector.signoff.period.reviews import Reviews
from inspector.signoff.period.sampling import Sample, draw_sample
from inspector.views.reconciled import state_counts
from inspector.workspace.inventory import Inventory, days_in_words, take_inventory
from inspector.workspace.reconciling import reconcile
from inspector.workspace.workspace import Workspace


class PeriodStudy:
    def __init__(self, workspace: Workspace, history: History, earlier: "PeriodStudy | None" = None) -> None:
        """An earlier study lends its rows, if neither the chains nor the matches have changed."""
        self.workspace, self.history, self.engagement = workspace, history, workspace.engagement
        self.reviews = Reviews(history)
        self._chains = workspace.summaries
        is_same = (
            earlier and earlier._chains is self._chains and earlier.reviews.pairings == self.reviews.pairings
        )
        self.reconciliation: Reconciliation = (
            earlier.reconciliation if earlier and is_same else reconcile(workspace, self.reviews.pairings)
        )

    def prepared(self) -> Self:
        """With its slow parts worked out, so that a screen need not wait for them."""
        _ = (
            self.inventory,
            self.reconciliation.totals,
            self.sample and self.sample.result(self.reviews),
            self.figures,
        )
        return self

    @cached_property
    def figures(self) -> Figures:
        rows, totals = self.reconciliation.rows, self.reconciliation.totals
        return Figures(
            sources=self.inventory.hashes,
            totals={currency: each.as_text() for currency, each in totals.items()},
            states={str(state): count for state, count in state_counts(rows).items()},
            rows_sha256=sha256(canonical(sorted(row.evidence for row in rows))),
        )

    @cached_property
    def inventory(self) -> Inventory:
        return take_inventory(self.workspace, self.reconciliation.statements)

    @cached_property
    def sample(self) -> Sample | None:
        design = self.engagement and self.engagement.sample
        return draw_sample(self.reconciliation.rows, design) if design else None

    @property
    def period(self) -> str:
        start, end = self.reconciliation.period
        return ("" if start and end else "from " if start else "up to " * bool(end)) + days_in_words(
            start, end
        )

    @property
    def has_books(self) -> bool:
        """With neither approvals nor a statement, there is nothing to line the acts up against."""
        return bool(self.reconciliation.statements) or any(row.approval for row in self.reconciliation.rows)

    def is_new(self, row: ReconciledRow) -> bool:
        marks = self.workspace.marks
        return row.is_exception and marks.seen is not None and marks.is_new(row.evidence)

    def unreviewed(self, rows: Iterable[ReconciledRow]) -> list[ReconciledRow]:
        return [row for row in rows if row.is_exception and not self.reviews.is_reviewed(row)]

    def progress(self, rows: Iterable[ReconciledRow]) -> str:
        exceptions = [row for row in rows if row.is_exception]
        left = len(self.unreviewed(exceptions))
        return (
            f"{len(exceptions) - left:,} of {len(exceptions):,} reviewed"
            if exceptions
            else "Nothing to review"
        )

    def doubts(self) -> list[str]:
        """All that keeps the figures from being the whole story, the gravest first."""
        parts = [unread for unread in self.workspace.unread if not unread.whole]
        return [
            *self.lost(),
            *["Loading was stopped early."] * (not self.workspace.complete),
            *(
                f"{counted(len(parts), 'part')} of the sources could not be read, and may hold a payment."
                for _ in parts[:1]
            ),
            *self.inventory.warnings,
        ]

    def lost(self) -> list[str]:
        """What could not be read, so that no total can be trusted."""
        faults = (
            f"{each.source}: {fault}" for each in self.reconciliation.statements for fault in each.faults
        )
        return [*(str(unread) for unread in self.workspace.unread if unread.whole), *faults]
