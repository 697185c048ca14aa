"""Every hold in the open logs, most urgent first."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from inspector.audit.model import Chain, Message
from inspector.signoff.binding.register import Holding, Register
from inspector.signoff.holds.hold import Hold
from inspector.signoff.holds.tickets import Ticket, ticket_of
from inspector.signoff.holds.weighing.asides import Asides
from inspector.signoff.holds.weighing.elsewhere import NOTHING_ELSEWHERE, look_elsewhere
from inspector.signoff.ledger.history import History
from inspector.values.sameness import item_key
from inspector.workspace.listing import Condition, Listing
from inspector.workspace.summary import Summary

if TYPE_CHECKING:
    from inspector.workspace.workspace import Workspace

_TRIAL = "c.source LIKE '%chain.json'"  # it has a history of its own


def holding_in(workspace: Workspace) -> Holding:
    """Finds the chains that hold any of some message texts."""
    return lambda texts: workspace.chains(_holders(workspace, texts))


def _holders(workspace: Workspace, texts: Iterable[str]) -> list[Summary]:
    return list({s.id: s for found in workspace.holding(texts).values() for s in found}.values())


class Queue:
    """The holds under one history of the ledger."""

    def __init__(self, workspace: Workspace, history: History) -> None:
        self.workspace = workspace
        self.history = history
        self.summaries = workspace.summaries
        self.register = Register(history, holding_in(workspace))
        self._asides = Asides(workspace, self.summaries)

    def tickets(
        self, summaries: Iterable[Summary] | None = None, cancelled: Callable[[], bool] = lambda: False
    ) -> list[Ticket]:
        return sorted((ticket_of(*pair) for pair in self.holds(summaries, cancelled)), key=Ticket.urgency)

    def holds(
        self, summaries: Iterable[Summary] | None = None, cancelled: Callable[[], bool] = lambda: False
    ) -> Iterator[tuple[Summary, Hold]]:
        ids = self.register.decided_ids()
        ids.update(summary.id for summary in _holders(self.workspace, self.register.decided_texts()))
        decided = Condition.among("c.id", ids)
        among = self.summaries if summaries is None else self.summaries.only(summaries)
        wanted = among.where(Condition(f"c.waiting OR {decided.sql}", decided.parameters))
        for summary, chain in zip(wanted, self.workspace.chains(wanted), strict=True):
            if cancelled():
                break
            if hold := self.hold(summary, chain):
                yield summary, hold

    def hold(self, summary: Summary, chain: Chain | None = None) -> Hold | None:
        """None for a chain that needs nobody and was never decided on."""
        chain = chain or self.workspace.chain(summary)
        decisions = self.register.decisions(chain)
        if not chain.waiting and not decisions:
            return None
        others = self._beside(summary)
        elsewhere = look_elsewhere(chain, others) if chain.is_act else NOTHING_ELSEWHERE
        if chain.is_act and not (chain.ran or chain.acts):
            elsewhere = elsewhere._replace(asides=self._asides.about(chain, summary.item or "", others))
        strays = partial(self._strays, summary, others)
        hold = Hold(chain, self.workspace.setting.books, self.history, decisions, elsewhere, strays)
        return hold if decisions or not hold.earlier.is_as_instructed else None

    def _beside(self, summary: Summary) -> Listing:
        """The other chains of its run."""
        others = self.summaries.where(Condition("c.id != ?", (summary.id,)))
        if self.workspace.options.one_run:
            return others
        is_trial = summary.source.endswith("chain.json")
        return others.where(
            Condition("c.source = ?", (summary.source,)) if is_trial else Condition(f"NOT {_TRIAL}")
        )

    def _strays(self, summary: Summary, others: Listing) -> Iterator[Message]:
        """A line that is sent with no chain's name may land in any chain about its item."""
        near = others.where(Condition("c.item_key IN (?, '')", (item_key(summary.item or ""),)))
        return (message for chain in self.workspace.chains(near) for message in chain.messages)
