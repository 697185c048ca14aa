"""Why a decision no longer stands."""

from __future__ import annotations

import math
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.audit.model import Message
from inspector.audit.waiting import other_item
from inspector.signoff.binding.changes import (
    as_signed,
    execution_changes,
    message_changes,
    new_faults,
    setting_changes,
)
from inspector.signoff.binding.evidence import book_hashes
from inspector.signoff.holds.causes import question_of, why, words_of
from inspector.signoff.holds.weighing.assessment import GRAVITY, HEADINGS
from inspector.signoff.holds.weighing.earlier import is_suspicion, ran_as_signed, told
from inspector.signoff.ledger.entries import Decision, Shown, Terms
from inspector.signoff.ledger.history import Signed
from inspector.signoff.lines.wire import delivery_of
from inspector.values.characters import visible
from inspector.values.slots import spell
from inspector.values.times import read_time

if TYPE_CHECKING:
    from inspector.signoff.holds.hold import Hold

RIPE = "The books now allow it, on the very values that were approved. Sending the outbox gives it its instruction."
_DAY = 86400


def lapses(hold: Hold, entry: Signed[Decision]) -> list[str]:
    if entry.number in hold.history.superseded:
        return ["It was superseded by a decision on messages that are not these."]
    decision, now, chain = entry.content, hold.evidence, hold.chain
    signed = decision.evidence
    messages, setting = as_signed(chain, now, signed), setting_changes(decision, now, chain)
    if hold.sent and messages[: len(signed.messages)] == signed.messages:
        is_over = hold.has_run or (
            not hold.causes and chain.outcome != "open" and not _went_elsewhere(hold, decision)
        )
        return _since_sending(hold, entry, hold.sent) + (
            [] if is_over else setting + _suspicions(hold, entry)
        )
    changes = message_changes(signed.messages, _without_our_own(hold, messages, signed.messages))
    changes += execution_changes(signed, now, chain.profile)
    if not changes and entry in hold.earlier.carried_out:
        return []
    if not changes and decision.terms and decision.terms.waits_for and (news := _ripening(hold, entry)):
        return news if news == [RIPE] else setting + news
    return changes + setting or (_now_faulted(hold, entry) if decision.effect == "proceed" else [])


def _went_elsewhere(hold: Hold, decision: Decision) -> bool:
    return decision.effect == "proceed" and hold.sent not in hold.chain.messages


def _without_our_own(hold: Hold, messages: list[Shown], signed: list[Shown]) -> list[Shown]:
    """A cancel that goes ahead of the line is no news."""
    chain = hold.chain
    terms = hold.latest.content.terms if hold.latest else None
    texts = terms.before if terms else []
    ours = [delivery_of(text, chain.profile, chain.messages) for text in texts]
    return [
        shown
        for shown, message in zip(messages, chain.messages, strict=True)
        if shown in signed or message not in ours
    ]


def _ripening(hold: Hold, entry: Signed[Decision]) -> list[str]:
    """What has become of a go-ahead that waited for the books. Empty while it still has to."""
    terms = entry.content.terms
    assert terms is not None
    if hold.outgoing(hold.choice_of(entry)).text is None:
        return []
    if not terms.books.keys() <= book_hashes(hold.books).keys():
        return ["It waits for books that are not loaded."]
    is_sound = hold.assessment.level == "match" and not (hold.assessment.is_doubted or hold.missing_books)
    is_alone = not (hold.earlier.rivals or hold.earlier.objections or hold.earlier.twins)
    is_same = not terms.corrections and terms.values == {
        key: spell(value) for key, value in hold.instructed().items()
    }
    is_ripe = terms.may_ripen and hold.history.is_complete(entry) and _were_put_right(hold, entry, terms)
    return (
        [RIPE]
        if is_sound and is_alone and is_same and is_ripe
        else ["The books that are loaded allow it. Check that they are the latest."]
    )


def _were_put_right(hold: Hold, entry: Signed[Decision], terms: Terms) -> bool:
    """Whether a book has changed, and was saved since the decision. An older export puts nothing right."""
    now, shelves = book_hashes(hold.books), {"approvals": hold.books.records, "master": hold.books.master}
    files = {row.source for kind, then in terms.books.items() if now[kind] != then for row in shelves[kind]}
    try:
        return any(Path(file).stat().st_mtime >= (read_time(entry.body.time) or math.inf) for file in files)
    except OSError:
        return False


def _suspicions(hold: Hold, entry: Signed[Decision]) -> list[str]:
    later = (d for d in hold.earlier.objections if d.number > entry.number and is_suspicion(d))
    return (
        [f"Since then, {told(decision)}" for decision in later] if entry.content.effect == "proceed" else []
    )


def _now_faulted(hold: Hold, entry: Signed[Decision]) -> list[str]:
    """Nothing that was signed has changed, but other logs or a stricter rule may tell against going ahead."""
    decision = entry.content
    if not decision.line and decision.terms and decision.terms.waits_for:
        return []
    if decision.line and hold.ran_elsewhere:
        return [visible(f"The same act has since run in chain {hold.ran_elsewhere}.")]
    if decision.line and hold.has_run and hold.chain.is_act:
        return ["The act is now found to have run."]
    then, now = decision.assessment, hold.assessment.level
    graver = [f"It read “{HEADINGS[then]}” at signing, and “{hold.assessment.heading}” now."]
    changes = graver * (GRAVITY.index(now) > GRAVITY.index(then)) + new_faults(decision.evidence, hold.chain)
    if not decision.line:
        return changes
    changes += [visible(f"It is under way in chain {chain} too.") for chain in hold.under_way_in]
    signed = read_time(entry.body.time) or 0
    changes += [aside.sentence for aside in hold.elsewhere.asides if (aside.time or 0) > signed]
    rivals = [
        d for d in hold.earlier.rivals if d.number < entry.number or not hold.history.is_complete(entry)
    ]
    changes += [f"In another handover of this item, {told(rival)}" for rival in rivals]
    return changes + _suspicions(hold, entry) or [barrier.sentence for barrier in hold.in_books.barriers]


def _since_sending(hold: Hold, entry: Signed[Decision], sent: Message) -> list[str]:
    """What follows the line is its effect. Only fresh trouble reopens the hold."""
    decision, chain = entry.content, hold.chain
    known = len(decision.evidence.messages)
    if not hold.history.is_complete(entry):
        return ["Its line was sent before a second reviewer had signed."]
    late = [act for act in chain.acts if act.at >= known and not (act.hop and act.hop.link == "undo")]
    if late and not decision.evidence.executed:
        if decision.effect != "proceed":
            return ["It has run since the decision was signed, against that decision."]
        if sent in chain.messages and late[0].at < sent.at:
            return ["It had already run when the decision's line was sent."]
        if decision.terms and decision.terms.before and ran_as_signed(chain, entry, hold.books):
            return []  # the audit compares it with the values that the reviewer corrected
    if decision.effect == "refuse" and decision.terms and decision.terms.withdraws and hold.ran_elsewhere:
        return [visible(f"It has run in chain {hold.ran_elsewhere}, against that decision.")]
    if decision.terms and decision.terms.inquiry:
        answers = [
            message for message in chain.messages if message.role == "answer" and message.target is sent
        ]
        if answers:
            return [
                f"Your question is answered: “{words_of(answers[-1]) or spell(answers[-1].values.get('val', ''))}”"
            ]
        return []
    return _fresh_trouble(hold, sent, known)


def _fresh_trouble(hold: Hold, sent: Message, known: int) -> list[str]:
    chain = hold.chain
    for cause in hold.causes:
        # A handover sent after its due date is overdue at once, so it gets a day to be answered.
        fresh = sent.entry.time is None or (chain.clock or 0) < sent.entry.time + _DAY
        expected = cause.message is sent and (cause.kind != "orphaned" or fresh)
        if cause.message.at >= known and not expected:
            return [f"The line was sent, and it needs a person again. {why(chain, cause, cause.message.hop)}"]
        question = question_of(cause)
        if question and question.line and question.line.id != sent.values.get("re"):
            separate = other_item(chain, question) or (sent.role == "answer" and cause.kind == "question")
            if separate:
                return ["The line was sent. Another question in this chain still waits."]
    undos = [hop for hop in chain.hops if hop.link == "undo" and sent in hop.issues]
    if any(hop.state in ("declined", "failed", "cancelled") for hop in undos):
        return ["The undo was sent, but it was not done."]
    return []
