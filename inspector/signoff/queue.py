"""Every hold in the open logs, most urgent first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from inspector.audit.model import Chain, Message
from inspector.protocol.finding import listed
from inspector.protocol.values import spell
from inspector.signoff.assessment import Assessment
from inspector.signoff.entries import Decision
from inspector.signoff.evidence import evidence_of, file_of, grew_from, is_about, subject_of
from inspector.signoff.history import History, Signed
from inspector.signoff.holds import Hold, State
from inspector.signoff.stakes import Amount, amount_of, due_of
from inspector.workspace.summary import Summary

if TYPE_CHECKING:
    from inspector.workspace.workspace import Workspace

_TRAYS = ("waiting", "second", "decided")
_DAY = 86400


class Ticket(NamedTuple):
    """A hold's row in the queue. `Queue.hold` rebuilds the rest."""

    summary: Summary
    title: str
    state: State
    deferred: bool
    to_send: bool
    ran: bool
    assessment: Assessment
    amount: Amount | None
    due: float | None

    @property
    def tray(self) -> str:
        if self.state in ("waiting", "reopened") or self.deferred:
            return "waiting"
        return "second" if self.state == "needs-second-signer" else "decided"

    @property
    def standing(self) -> str:
        """Its state in words; empty while it simply waits."""
        if self.state in ("waiting", "reopened"):
            return "Reopened" if self.state == "reopened" else ""
        if self.state == "needs-second-signer":
            return "1 of 2 signed"
        if self.to_send:
            return "Line to send"
        return "Put off" if self.deferred else "Carried out" if self.state == "carried-out" else "Decided"

    def urgency(self) -> tuple[object, ...]:
        """Wrong acts first, since undoing gets harder; then the earliest due; then the largest."""
        size = self.amount.figure if self.amount else Decimal(0)
        rank = _TRAYS.index(self.tray), self.deferred, not self.to_send, not self.ran
        return *rank, self.due is None, self.due or 0, -size, self.summary.source, self.summary.number

    def due_words(self, clock: float | None) -> str:
        if self.ran:
            return "has run"
        if self.due is None:
            return ""
        days = None if clock is None else int(self.due // _DAY - clock // _DAY)
        if days is not None and days <= 1:
            return {0: "due today", 1: "due tomorrow", -1: "1 day late"}.get(days, f"{-days:,} days late")
        day = datetime.fromtimestamp(self.due, UTC)
        return f"due {day.day} {day:%b}"


class Queue:
    """The holds under one history of the ledger. An `earlier` queue lends its unchanged tickets."""

    def __init__(self, workspace: Workspace, history: History, earlier: Queue | None = None) -> None:
        self._undecided: dict[tuple[int, str], Ticket] = dict(earlier._undecided) if earlier else {}
        self.workspace = workspace
        self.history = history
        self.summaries = workspace.summaries
        self._lines: dict[object, dict[str, Message]] = {}
        self._ran: dict[tuple[str, str], list[Summary]] = defaultdict(list)
        decided = {decision.content.subject.chain for decision in history.decisions.values()}
        self._notable = [s for s in self.summaries if s.waiting or s.id in decided]
        items = {summary.value("item") for summary in self._notable}
        for summary in self.summaries:
            if (
                summary.value("item") in items
                and summary.outcome in ("done", "wrong")
                and self._shares_a_run(summary)
            ):
                for act in self._acts(summary):
                    self._ran[act].append(summary)
        self._places = {(file_of(s.source), s.id) for s in self._notable if s.id in decided}
        self._by_id: dict[str, list[Signed[Decision]]] = defaultdict(list)
        # Editing a chain's first message changes its id, if the log gives it none of its own.
        self._by_place: dict[tuple[str, str | None], list[Signed[Decision]]] = defaultdict(list)
        for decision in history.decisions.values():
            subject = decision.content.subject
            self._by_id[subject.chain].append(decision)
            if (subject.file, subject.chain) not in self._places and subject.item:
                self._by_place[subject.file, subject.item].append(decision)

    def _shares_a_run(self, summary: Summary) -> bool:
        return self.workspace.options.one_run or not summary.source.endswith("chain.json")

    def _acts(self, summary: Summary) -> set[tuple[str, str]]:
        """The item and ask of what ran, which in a wrong act may not be the baseline's."""
        meant = summary.value("item") or "", summary.value("ask") or ""
        if not any(found[0] == "wrong-act" and found[4] in ("item", "ask") for found in summary.findings):
            return {meant}
        executed = self.workspace.chain(summary).executed
        return {meant, (spell(executed.get("item", meant[0])), spell(executed.get("ask", meant[1])))}

    def _candidates(self, summary: Summary) -> list[Signed[Decision]]:
        found = self._by_id.get(summary.id, [])
        if self._by_place and summary.waiting:
            lost = self._by_place.get((file_of(summary.source), summary.value("item")), [])
            return found + [decision for decision in lost if decision not in found]
        return found

    def hold(self, summary: Summary, chain: Chain | None = None) -> Hold | None:
        """None for a chain that needs nobody and was never decided on."""
        candidates = self._candidates(summary)
        if not summary.waiting and not candidates:
            return None
        chain = chain or self.workspace.chain(summary)
        decisions = sorted((d for d in candidates if self._belongs(d.content, chain)), key=lambda d: d.number)
        act = summary.value("item") or "", summary.value("ask") or ""
        twins = self._ran.get(act, []) if chain.is_act and act[0] and self._shares_a_run(summary) else []
        twin = next((other.id for other in twins if other[:2] != summary[:2]), None)
        hold = Hold(
            chain,
            self.workspace.setting.books,
            self.history,
            decisions,
            twin,
            partial(self._strays, summary),
        )
        return hold if hold.causes or decisions else None

    def _belongs(self, decision: Decision, chain: Chain) -> bool:
        signed, subject = decision.subject, subject_of(chain)
        if signed.file == subject.file:
            return True
        # Another file's decision counts only if that log was moved or renamed, and so is not open too.
        return (signed.file, signed.chain) not in self._places and (
            is_about(signed, subject) or grew_from(evidence_of(chain), decision.evidence)
        )

    @cached_property
    def _by_item(self) -> dict[str | None, list[Summary]]:
        found: dict[str | None, list[Summary]] = defaultdict(list)
        for summary in self.summaries:
            found[summary.value("item")].append(summary)
        return found

    def _strays(self, summary: Summary, id_: str) -> Iterator[Message]:
        """Lines with this id in other chains: one sent with no chain's name may land in any about its item."""
        for item in {summary.value("item"), None}:
            for other in self._by_item.get(item, ()):
                if other[:2] != summary[:2] and (other.source == summary.source or self._shares_a_run(other)):
                    if other[:2] not in self._lines:
                        messages = self.workspace.chain(other).messages
                        self._lines[other[:2]] = {m.line.id: m for m in messages if m.line and m.line.id}
                    if id_ in self._lines[other[:2]]:
                        yield self._lines[other[:2]][id_]

    def tickets(
        self, summaries: Iterable[Summary] | None = None, cancelled: Callable[[], bool] = lambda: False
    ) -> list[Ticket]:
        chosen = self._notable if summaries is None else summaries
        wanted, tickets = [], []
        for summary in chosen:
            kept = self._undecided.get((summary.number, summary.source))
            if self._candidates(summary) or (summary.waiting and (kept is None or kept.summary != summary)):
                wanted.append(summary)
            elif kept and summary.waiting:
                tickets.append(kept)
        for summary, chain in zip(wanted, self.workspace.chains(wanted), strict=True):
            if cancelled():
                break
            if hold := self.hold(summary, chain):
                tickets.append(_ticket(summary, hold))
                if hold.latest is None:
                    self._undecided[summary.number, summary.source] = tickets[-1]
            chain.discard()
        return sorted(tickets, key=Ticket.urgency)


def _ticket(summary: Summary, hold: Hold) -> Ticket:
    chain = hold.chain
    return Ticket(
        summary, summary.title if hold.hop else hold.would, hold.state, hold.is_deferred,
        hold.line is not None, chain.ran and bool(chain.is_act or chain.executed), hold.assessment,
        amount_of(chain) if hold.hop else None, due_of(chain),
    )  # fmt: skip


def totals(tickets: Iterable[Ticket]) -> list[Amount]:
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for ticket in tickets:
        if ticket.amount:
            sums[ticket.amount.unit] += ticket.amount.figure
    return [Amount(figure, unit) for unit, figure in sorted(sums.items())]


def undecided(tickets: Iterable[Ticket], ran: bool) -> list[Ticket]:
    return [ticket for ticket in tickets if ticket.tray != "decided" and ticket.ran == ran]


def totals_sentences(tickets: Sequence[Ticket]) -> list[str]:
    """Sums that are stopped are never added to sums that have gone."""
    lines = []
    for heading, ran in (("On hold", False), ("Already run", True)):
        group = undecided(tickets, ran)
        rest = sum(ticket.amount is None for ticket in group)
        if group:
            lines.append(
                f"{heading}: {listed([*map(str, totals(group)), *[f'{rest:,} with no amount'] * bool(rest)])}"
            )
    return lines
