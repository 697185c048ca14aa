"""What people have signed. A line counts only while the verified ledger stands behind it."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from inspector.audit.model import Chain, Message
from inspector.audit.rebuild.stream.envelope import envelope
from inspector.books.books import Books
from inspector.guard.advice import fault
from inspector.guard.memory.journal import OpenLog
from inspector.guard.memory.rows import KINDS, GuardRow
from inspector.logs.containers.sources import Source, stamp
from inspector.logs.entry import Entry
from inspector.protocol.finding import Finding
from inspector.signoff.binding.items import ItemRecord, instructed
from inspector.signoff.holds.weighing.earlier import Earlier
from inspector.signoff.ledger.entries import Decision
from inspector.signoff.ledger.history import Signed
from inspector.signoff.ledger.ledger import Ledger
from inspector.signoff.lines.wire import delivery_of
from inspector.signoff.outbox.rows import OutboxRow, read_outbox
from inspector.values.slots import spell

Acknowledging = Callable[[GuardRow], GuardRow]  # gives the receiver's yes to a cancel
_OVERTAKING = (
    "intent",
    "act",
    "cancel",
    "question",
)  # a go-ahead that has not seen one of these is out of date


class SignedWord:
    def __init__(self, ledger: str | Path | None, outbox: Path | None) -> None:
        self._ledger, self._outbox = Ledger(ledger), outbox
        self._history = self._ledger.read()
        self._taken: object = None
        if ledger and not self._history.count:
            logging.getLogger(__name__).warning(
                "%s: nothing is signed in this ledger yet.", self._ledger.name
            )

    def take(self, log: OpenLog, acknowledge: Acknowledging) -> None:
        """Read the ledger, and deliver each line of the outbox that it bears out. A broken ledger raises."""
        self._history = self._ledger.read()
        if self._outbox is None:
            return
        if (state := (stamp(Source(str(self._outbox), self._outbox)), self._history.count)) != self._taken:
            for row in read_outbox(self._outbox):
                if not log.marked(f"signed {row.entry} {row.text}", 1):
                    self._deliver(log, row, acknowledge)
            self._taken = state

    def _deliver(self, log: OpenLog, row: OutboxRow, acknowledge: Acknowledging) -> None:
        if (decision := self._behind(row.ledger, row.entry, row.text)) is None:
            return
        rows, seen = log.rows(decision.content.subject.chain), _shown(decision)
        is_overtaken = any(own.kind in _OVERTAKING and not own.entry and own.text not in seen for own in rows)
        if not rows or rows[0].text not in seen or (is_overtaken and decision.content.effect == "proceed"):
            return
        said = envelope(Entry(row.text, 0))
        if said.sender and said.receiver and said.kind in KINDS:
            own = GuardRow(rows[0].chain, KINDS[said.kind], said.sender, said.receiver, row.text)
            log.append(
                own._replace(ledger=row.ledger, entry=row.entry),
                *([acknowledge(own)] if said.kind == "CX" else []),
            )

    def _behind(self, ledger: str | None, entry: int | None, text: str) -> Signed[Decision] | None:
        decision = self._history.decisions.get(entry or 0)
        if decision and decision.body.ledger == ledger and text in decision.content.lines:
            return decision if self._history.stands(decision) else None
        return None

    def _release(self, rows: Sequence[GuardRow]) -> Signed[Decision] | None:
        """The standing go-ahead whose line is the last that the outbox brought to a chain."""
        last = next((row for row in reversed(rows) if row.entry), None)
        if last is None:
            return None
        decision = self._history.decisions.get(last.entry or 0)
        while decision and decision.number in self._history.superseded:  # its line may have been signed again
            later = (d for d in self._history.decisions.values() if d.number > decision.number)
            decision = next((d for d in later if d.content.supersedes == decision.number), None)
        decision = decision and self._behind(last.ledger, decision.number, last.text)
        return decision if decision and decision.content.effect == "proceed" else None

    def seen(self, rows: Sequence[GuardRow]) -> set[str]:
        """The messages that were before the person who released a chain."""
        return _shown(decision) if (decision := self._release(rows)) else set()

    def against(
        self, log: OpenLog, chain: Chain, plan: Mapping[str, str], books: Books, audit: Callable[[str], Chain]
    ) -> list[Finding]:
        """What the ledger holds against running a chain's act with the plan. `audit` gives any chain in the log."""
        record = ItemRecord(self._history, chain.profile, {**chain.baseline, **plan}, books)

        def carried_out(text: str) -> Message | None:
            names = (d.content.subject.chain for d in record.decisions if text in d.content.lines)
            chains = (audit(name) for name in names if log.rows(name))
            found = (delivery_of(text, each.profile, each.messages) for each in chains if each.ran)
            return next(filter(None, found), None)

        own = [decision for decision in record.decisions if decision.content.subject.chain == chain.id]
        earlier = Earlier(chain, books, self._history, own, carried_out)
        if earlier.ran_by:
            note = f"Entry {earlier.ran_by.number} of the ledger shows that this act has already run."
            return [fault("double-act", note)]
        reasons = [f"{_told(decision)}: {decision.content.reason[:200]}" for decision in record.objections]
        rows = log.rows(chain.id)
        if any(row.entry for row in rows) and not self._release(rows):
            reasons.append("The ledger does not bear out a go-ahead for this chain.")
        for decision in (*earlier.own_live, *earlier.rivals):
            if not log.rows(decision.content.subject.chain):
                reasons.append(f"{_told(decision)}, and its line went to agents outside this guard.")
            reasons += _differences(decision, chain, plan, books)
        for decision in self._unissued(record.decisions):
            corrected = decision.content.terms.corrections if decision.content.terms else {}
            reasons += _differences(decision, chain, {k: v for k, v in plan.items() if k in corrected}, books)
        return [fault("unauthorised-act", reason) for reason in reasons]

    def _unissued(self, decisions: Sequence[Signed[Decision]]) -> Iterator[Signed[Decision]]:
        """The go-aheads since the last that gave out a line. One signature is enough to object to a value."""
        for decision in reversed(decisions):
            if self._history.is_live(decision):
                return
            if decision.content.effect == "proceed" and decision.number not in self._history.superseded:
                yield decision


def _shown(decision: Signed[Decision]) -> set[str]:
    return {message.text for message in decision.content.evidence.messages}


def _told(decision: Signed[Decision]) -> str:
    return f"Entry {decision.number} of the ledger says {decision.content.answer} on this item"


def _differences(
    decision: Signed[Decision], chain: Chain, plan: Mapping[str, str], books: Books
) -> Iterator[str]:
    signed = instructed(decision.content, chain.profile)
    for key, value in plan.items():
        if key in signed and not books.agree(chain.profile, key, signed[key], value, caseless=True):
            yield f"{_told(decision)}, with the {chain.profile.noun(key)} {spell(signed[key])} and not {value}."
