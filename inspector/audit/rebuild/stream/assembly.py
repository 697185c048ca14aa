"""Which chain each message belongs to."""

from collections.abc import Collection, Container, Iterable
from itertools import count
from typing import NamedTuple

from inspector.audit.model import Remark
from inspector.audit.rebuild.stream.copies import SKEW
from inspector.audit.rebuild.stream.cues import Cue, call_key
from inspector.audit.rebuild.stream.envelope import CLOSERS, Envelope, differences
from inspector.audit.rebuild.stream.marks import for_call, for_prose, marks_of
from inspector.audit.rebuild.stream.strands import UNTIMED, Conversation, Sighting, Strand, StrandMember
from inspector.audit.rebuild.stream.tangles import Stray, Tangles, tied_to
from inspector.audit.setting import Setting
from inspector.logs.calls import ToolCall

MEMORY = 200_000  # later messages for which a closed chain can still be replied to
OPEN_MEMORY = 1_000_000  # and one that is still open
_NEW_WORK = 3600  # seconds after which a chain's name may be used again for another item


class Thread(NamedTuple):
    """A gathered chain, as the keys of its entries."""

    position: int
    opening: Sighting
    name: str | None
    conversation: int
    is_noted: bool  # it holds a run's messages outside any handover
    keys: list[int]
    copies: list[tuple[int, int]]
    in_doubt: bool
    remarks: list[Remark]


class Assembler:
    """Whatever it files or finds a chain by must be among the message's `cues_of`, since `forget` goes by those."""

    def __init__(self, setting: Setting) -> None:
        self.placed = 0
        self._setting, self._acts = setting, setting.acts
        self._strands: dict[Strand, None] = {}
        self._conversations: dict[tuple[int, str | None], Conversation] = {}
        self._numbers = count()  # of conversations
        self._names: dict[tuple[int, str, str | None], Strand] = {}  # by run, name and conversation
        self._noted: dict[int, Strand] = {}  # by run
        self._tangles = Tangles()

    def conversation(self, seen: Sighting) -> Conversation:
        key = seen.origin.run, seen.entry.scope
        if (talk := self._conversations.get(key)) is None:
            talk = self._conversations[key] = Conversation(next(self._numbers))
        return talk

    def target(self, seen: Sighting, talk: Conversation) -> Strand | None:
        """The chain of the message that this one names."""
        if seen.entry.chain is None:
            return talk.named(seen.envelope.re, seen.envelope)
        strand = self._called(seen, seen.entry.chain)
        return strand if strand and seen.envelope.re in strand.sent else None

    def place(self, seen: Sighting, talk: Conversation, target: Strand | None) -> Strand:
        said, moment = seen.envelope, seen.order.moment
        if seen.entry.chain is not None:
            strand = self._by_name(seen, talk, seen.entry.chain)
        elif call := seen.entry.logged.call:
            strand = self._of_call(seen, talk, call)
        elif said.kind == "HO":
            strand = self._continued(seen, talk, target) or self._begun(seen, talk)
        else:
            strand = target or self._unnamed(seen, talk)
        if said.kind == "HO":
            self._note_handover(seen, talk, strand)
        else:
            self._note_reply(seen, talk, strand)
        if strand.source != seen.origin.name and strand.members and moment in (strand.moment, UNTIMED):
            strand.in_doubt = True
        strand.moment, strand.source, strand.last_id = moment, seen.origin.name, said.id
        strand.members.append(StrandMember(self.placed, seen.order.key))
        self.placed += 1
        if said.re:
            strand.replied.add((said.re, said.kind))
        if said.id:
            strand.sent[said.id] = moment
            talk.note_id(said.id, strand)
        return strand

    def doubt_copy(self, strand: Strand, report: Sighting, again: Sighting) -> None:
        where = again.place.in_words(report.origin.name)
        note = (
            f"Its sender logged this report at another time too, at {where}, so the work may have run twice."
        )
        strand.remarks += (Remark(report.place, "double-act", "warning", "control", note),)

    def _new(self, seen: Sighting, talk: Conversation) -> Strand:
        strand = Strand(talk.number, seen, seen.entry.chain, item=seen.envelope.item)
        self._strands[strand] = None
        return strand

    def _of_call(self, seen: Sighting, talk: Conversation, call: ToolCall) -> Strand:
        """An act that nobody handed over is a chain, with its retries. Other such calls are noted together."""
        key, is_act = call_key(seen, call, self._setting), self._setting.toolbox.use(call).kind == "act"
        strand = for_call(seen, talk, key.item, is_act)
        if strand is None:
            strand = talk.of_calls.get(key)
            if strand is None or (strand.finished and not key.item):
                strand = talk.of_calls[key] = self._new(seen, talk)
        strand.finished |= is_act and call.error is None
        return strand

    def _is_noted(self, strand: Strand) -> bool:
        return self._noted.get(strand.opening.origin.run) is strand

    def _called(self, seen: Sighting, name: str) -> Strand | None:
        """The chain of that name in this conversation, or else the latest."""
        run = seen.origin.run
        return self._names.get((run, name, seen.entry.scope)) or self._names.get((run, name, None))

    def _by_name(self, seen: Sighting, talk: Conversation, name: str) -> Strand:
        strand, run = self._called(seen, name), seen.origin.run
        if strand is None or _starts_afresh(seen, strand):
            strand = self._names[run, name, seen.entry.scope] = self._names[run, name, None] = self._new(
                seen, talk
            )
        return strand

    def _continued(self, seen: Sighting, talk: Conversation, target: Strand | None) -> Strand | None:
        """The chain that a handover goes on with, if any."""
        said = seen.envelope
        sender, ask, sharing = said.sender, said.ask, talk.by_item.get(said.item, ())
        if ask == "UNDO" and (undone := talk.named(said.undoes, said)):
            return undone
        if target and not self._is_noted(target):
            reissued = said.receiver in target.holders and sender in target.passed_on
            holds_act = target.holders.get(sender) in self._acts
            if target in sharing or (not sharing and not target.finished and (reissued or holds_act)):
                return target
        other = None
        if len(sharing) > 1:  # two parties may number their items alike
            sharing = sorted(sharing, key=lambda strand: _is_like(seen, strand))
        for strand in reversed(sharing):
            if sender in strand.holders:
                held = strand.holders[sender]
                if ask in (held, None):
                    return strand
                if not strand.finished or (ask not in self._acts and held not in self._acts):
                    other = other or strand
            elif not strand.finished and ask in (strand.ask, None):
                is_new = (
                    strand.first
                    and sender == strand.first.sender
                    and not strand.stopped
                    and not _is_like(seen, strand)
                )
                return None if is_new or _runs_again(said, strand) else strand
        if other is None and said.item is None:
            handed = reversed(talk.handed_to.get(sender, ()))
            return next((strand for strand in handed if sender not in strand.passed_on), None)
        return other

    def _begun(self, seen: Sighting, talk: Conversation) -> Strand:
        """A chain for a handover that goes on with none."""
        said = seen.envelope
        strand = talk.early.pop(said.id, None)
        if strand is None or strand.item not in (said.item, None) or strand.first:
            strand = self._new(seen, talk)
        handed = dict.fromkeys(talk.handed_to.get(said.sender, ()) if said.item and said.sender else ())
        hosts = [s for s in handed if said.sender not in s.passed_on and s.holders[said.sender] in self._acts]
        if hosts:
            self._tangles.strays.append(Stray(strand, hosts))
        twins = talk.ids.get(said.id or "", [])
        if len(twins) == 1 and twins[0].awaiting == said.receiver:
            note = f"The id {said.id} also names an unanswered handover of {twins[0].item}, so replies are ambiguous."
            strand.remarks += (Remark(seen.place, "duplicate-id", "warning", "form", note),)
        return strand

    def _note_handover(self, seen: Sighting, talk: Conversation, strand: Strand) -> None:
        said = seen.envelope
        if strand.first is None:
            strand.first, strand.item, strand.ask = said, said.item, said.ask
            talk.recent.append(strand)
            talk.note_marks(marks_of(seen), strand)
        strand.in_doubt |= said.id is not None and said.id == strand.opening.envelope.re
        if said.receiver in strand.passed_on and said.receiver not in strand.holders:
            strand.in_doubt |= strand.source != seen.origin.name  # its forward came first, on a slow clock
        for other in talk.by_item.get(said.item, ()):
            if other is not strand and _goes_on_from(other, seen) and strand not in self._tangles.upstream:
                self._tangles.upstream.setdefault(other, strand)
        talk.note_item(said.item, strand)
        talk.latest = strand
        strand.passed_on.add(said.sender)
        if seen.entry.delivered:
            strand.holders[said.receiver], strand.handed_at = said.ask or strand.ask, seen.place
            strand.awaiting = said.receiver
            strand.finished = strand.answered = strand.stopped = False
            talk.handed_to[said.receiver].append(strand)

    def _note_reply(self, seen: Sighting, talk: Conversation, strand: Strand) -> None:
        said = seen.envelope
        handoff = seen.entry.logged.handoff
        is_forward = not handoff.back if handoff else said.receiver not in strand.passed_on
        if said.kind == "prose" and not self._is_noted(strand) and is_forward:
            if not strand.holders:
                talk.recent.append(strand)
            if not strand.marks:
                strand.marks = marks_of(seen)
                talk.note_marks(strand.marks, strand)
            strand.holders[said.receiver] = None
            strand.passed_on.add(said.sender)
            talk.handed_to[said.receiver].append(strand)
            talk.latest = strand
        if not seen.entry.delivered:
            return
        if said.kind == "RB":
            strand.awaiting, strand.answered = None, False
        elif said.kind == "AN":
            strand.answered, strand.stopped = said.answer == "Y", said.answer == "N"
        elif said.kind == "AQ":
            strand.stopped = True
        elif said.kind in CLOSERS or said.kind == "ACT":
            strand.finished, strand.awaiting = True, None
            strand.passed_on.update(strand.holders if said.kind == "CX" else [said.sender])

    def _unnamed(self, seen: Sighting, talk: Conversation) -> Strand:
        """The chain for a message whose `re=` is absent or names nothing."""
        said = seen.envelope
        if strand := next(filter(None, _likely(seen, talk)), None):
            return strand
        if said.kind not in ("prose", "RB", *CLOSERS):
            if seen.origin.run not in self._noted:
                self._noted[seen.origin.run] = self._new(seen, talk)
            return self._noted[seen.origin.run]
        strand = self._new(seen, talk)
        if said.re:
            talk.early[said.re] = strand
        if said.re and said.kind == "RB":  # the handover is in no log, but what follows from it may be
            strand.ask = strand.holders[said.sender] = said.ask
            talk.note_item(said.item, strand)
        return strand

    def forget(self, spent: Container[Cue], awaited: Iterable[Strand]) -> list[Thread]:
        """Give up the chains that no later message can find, and those that fell silent long ago.

        No later message has a cue that is `spent`. A copy may yet come for each chain that is `awaited`.
        """
        links = self._tangles.links()
        silent = {s for s in self._strands if self._is_silent(s) and s not in links and not self._is_noted(s)}
        self._conversations = {key: t for key, t in self._conversations.items() if hash(key) not in spent}
        self._names = {k: s for k, s in self._names.items() if hash(k) not in spent and s not in silent}
        found = {*awaited, *self._names.values(), *self._noted.values()}
        for (run, scope), talk in self._conversations.items():
            talk.drop([word for word in talk.words() if hash((run, scope, word)) in spent])
            if silent:
                talk.forget(silent)
            found.update(talk.strands())
        kept = tied_to(found - silent, links)
        return self._give_up(dict.fromkeys(strand for strand in self._strands if strand not in kept))

    def finish(self) -> list[Thread]:
        return self._give_up(dict(self._strands))

    @property
    def remembered(self) -> int:
        return len(self._strands)

    def _is_silent(self, strand: Strand) -> bool:
        return self.placed - strand.members[-1].position > (MEMORY if strand.finished else OPEN_MEMORY)

    def _give_up(self, strands: Collection[Strand]) -> list[Thread]:
        for strand in strands:
            del self._strands[strand]
            strand.opening.strand = None  # a cycle would wait for the collector
        return [self._thread(joined) for joined in self._tangles.settle(strands)]

    def _thread(self, joined: list[Strand]) -> Thread:
        host = joined[0]
        return Thread(
            host.members[0].position,
            host.opening,
            host.name,
            host.conversation,
            self._is_noted(host),
            [member.key for member in sorted(member for strand in joined for member in strand.members)],
            [copy for strand in joined for copy in strand.copies],
            any(strand.in_doubt for strand in joined),
            [remark for strand in joined for remark in strand.remarks],
        )


def _is_like(seen: Sighting, strand: Strand) -> bool:
    """A slip changes a value or two. A line that changes more is of other work."""
    return differences(seen.entry.text, strand.opening.entry.text) < 3


def _runs_again(said: Envelope, strand: Strand) -> bool:
    """The same first line after a whole exchange is a fresh run, not a branch of the old one."""
    first = strand.first
    return bool(first and (said.id, said.receiver) == (first.id, first.receiver) and len(strand.members) > 2)


def _starts_afresh(seen: Sighting, strand: Strand) -> bool:
    """Logs that count their chains from one each day give one name to different work."""
    said, first = seen.envelope, strand.first
    if said.kind != "HO" or said.re or first is None or seen.origin.is_trial or seen.entry.role == "reissue":
        return False
    scopes = seen.entry.scope, strand.opening.entry.scope
    if said.sender == first.sender and None not in scopes and scopes[0] != scopes[1]:
        return True
    is_over = strand.finished or seen.order.moment - strand.moment > _NEW_WORK
    other_item = None not in (said.item, first.item) and said.item not in strand.items
    return is_over and said.sender == first.sender and other_item


def _goes_on_from(strand: Strand, handover: Sighting) -> bool:
    """Whether a chain begins with the forward of this handover, and came first only by its file or its clock."""
    first, opening, said = strand.first, strand.opening, handover.envelope
    if first is None or strand.name or (first.sender, first.ask) != (said.receiver, said.ask):
        return False
    leeway = SKEW if opening.origin.family != handover.origin.family else 0
    unordered = handover.order.moment == UNTIMED or handover.order.moment - opening.order.moment <= leeway
    return unordered and opening.origin != handover.origin and said.sender not in strand.holders


def _likely(seen: Sighting, talk: Conversation) -> Iterable[Strand | None]:
    """The chains that a message may belong to, the likeliest first."""
    said, sender = seen.envelope, seen.envelope.sender
    if said.kind == "prose" and seen.entry.role != "refusal":
        return for_prose(seen, talk)
    handed = list(reversed(talk.handed_to.get(sender, ())))
    sharing = talk.by_item.get(said.item, [])[::-1]
    unfinished = [strand for strand in sharing if not strand.finished]
    if said.kind == "RB":
        owed = [strand for strand in handed if strand.awaiting == sender]
        waiting = [talk.latest] if talk.latest and talk.latest.awaiting else []
        if said.re and said.item:  # it names another handover and another item, so it is of other work
            waiting = []
        return [*(strand for strand in owed if strand in sharing), *owed, *unfinished, *waiting]
    if said.kind in CLOSERS:
        return unfinished or sharing
    if said.kind == "AN" and said.answer in ("Y", "N"):
        return (s for s in reversed(talk.handed_to.get(said.receiver, ())) if not (s.answered or s.finished))
    if said.kind == "ACT" or seen.entry.role == "refusal":
        return [*handed[:1], talk.latest]
    return ()
