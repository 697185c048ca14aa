"""A hold's row in the queue, and the totals of such rows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import NamedTuple

from inspector.protocol.finding import listed
from inspector.signoff.holds.hold import Hold, HoldState
from inspector.signoff.holds.stakes import due_of
from inspector.signoff.holds.weighing.assessment import Assessment
from inspector.values.characters import visible
from inspector.values.sameness import item_key
from inspector.values.slots import readable
from inspector.views.amounts import Amount, amount_of
from inspector.views.plain import plain_item
from inspector.workspace.summary import Summary

_TRAYS = ("waiting", "second", "decided")
_DAY = 86400


class Ticket(NamedTuple):
    """`Queue.hold` rebuilds the rest."""

    summary: Summary
    title: str
    state: HoldState
    deferred: bool
    to_send: bool
    ran: bool
    assessment: Assessment
    amount: Amount | None
    due: float | None
    item: str
    standing: str  # of its decision, in words; empty while it simply waits
    is_routine: bool  # it may be approved with others, under one signature
    answer: str = ""  # what was decided, while that stands

    @property
    def tray(self) -> str:
        if self.state in ("waiting", "reopened") or self.deferred:
            return "waiting"
        return "second" if self.state == "needs-second-signer" else "decided"

    @property
    def caption(self) -> tuple[str, str]:
        """Whom it is for and its sum, as the list of chains has them; or else its title."""
        is_plain = self.amount and self.amount.figure > 0 and self.summary.party
        return (self.summary.party, str(self.amount)) if is_plain else (self.title, "")

    def matches(self, search: str) -> bool:
        """Every word is somewhere in its row, or is its item however spelled. Commas in a sum mean nothing."""
        parts = (
            self.title,
            self.item,
            self.assessment.brief,
            self.standing,
            self.summary.id,
            str(self.amount or ""),
        )
        text = " ".join(parts).casefold().replace(",", "")
        words = search.casefold().replace(",", "").split()
        return all(word in text or item_key(word) == item_key(self.item) for word in words)

    def urgency(self) -> tuple[object, ...]:
        """Wrong acts first, since undoing gets harder; then the earliest due; then the largest."""
        size = self.amount.figure if self.amount else Decimal(0)
        rank = _TRAYS.index(self.tray), self.deferred, not self.to_send, not self.ran
        return *rank, self.due is None, self.due or 0, -size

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


def ticket_of(summary: Summary, hold: Hold) -> Ticket:
    chain = hold.chain
    is_credit = chain.record is not None and chain.record.is_credit
    return Ticket(
        summary, summary.title if hold.hop and not is_credit else hold.would, hold.state, hold.is_deferred,
        bool(hold.lines) and not is_sent(hold), chain.ran and bool(chain.is_act or chain.executed), hold.assessment,
        amount_of(chain) if hold.hop else None, due_of(chain),
        visible(plain_item(summary.item or "")), progress(hold), is_routine(hold),
        hold.choice_of(hold.latest).label if hold.latest and hold.state != "reopened" else "",
    )  # fmt: skip


def is_sent(hold: Hold) -> bool:
    return hold.latest is not None and hold.latest.number in hold.history.dispatches


def is_routine(hold: Hold) -> bool:
    """Undecided, with nothing at all against it, and no question or refusal to read."""
    is_open = hold.state in ("waiting", "needs-second-signer") and not hold.has_run and hold.hop is not None
    if not (is_open and hold.assessment.is_clear) or hold.cautions or hold.earlier.objections or hold.quote:
        return False
    first = hold.latest.content if hold.latest else None
    return (
        not (first and (first.effect != "proceed" or (first.terms and first.terms.corrections)))
        and not hold.in_books.change
    )


def progress(hold: Hold) -> str:
    if hold.latest is None:
        return ""
    decision = hold.latest.content
    if hold.state == "reopened":
        return "Ready to send" if hold.is_ripe else "Reopened"
    if hold.state == "needs-second-signer":
        return "1 of 2 signed"
    if hold.waits_for:
        return "Waits for the books"
    if hold.lines and not is_sent(hold):
        return "To send"
    if inquiry := decision.terms and decision.terms.inquiry:
        return visible(f"{inquiry.owner}, by {readable('date', inquiry.by)}")
    if hold.is_deferred:
        return "Put off"
    return "Carried out" if hold.is_carried_out else "Sent" if decision.line else "Decided"


def totals(tickets: Iterable[Ticket]) -> list[Amount]:
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for ticket in tickets:
        if ticket.amount and ticket.amount.figure > 0:  # a credit note holds no money back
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
