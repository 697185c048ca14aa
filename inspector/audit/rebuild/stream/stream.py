"""One ordered stream: copies are set aside, a reply waits for what it names, and each message joins its chain."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator

from inspector.audit.rebuild.stream.assembly import Assembler, Thread
from inspector.audit.rebuild.stream.clocks import Clocks
from inspector.audit.rebuild.stream.copies import SKEW, Originals, may_be_replay
from inspector.audit.rebuild.stream.cues import Cue, cues_of
from inspector.audit.rebuild.stream.strands import Conversation, Order, Sighting, Strand
from inspector.audit.setting import Setting

LONGEST_WAIT = 26 * 3600  # seconds; no two time zones are further apart
_FORGET_EVERY = 2000  # sightings, or as many as there are chains to go through
# The sightings with an id, from one moment up to another, in order. The stream looks ahead with it.
Search = Callable[[str, float, float], Iterable[Sighting]]
# The cues that have their last use after so many sightings, and within so many.
Spent = Callable[[int, int], Iterable[Cue]]


class Stream:
    """Takes sightings by their `Order`. Copies in `patient` runs may stand any distance apart."""

    def __init__(self, setting: Setting, search: Search, patient: frozenset[int] = frozenset()) -> None:
        self.assembler = Assembler(setting)
        self.clocks = Clocks()
        self._setting, self._search = setting, search
        self._spent: set[Cue] = set()  # but for the held sightings, which have yet to use them
        self._originals = Originals(patient)
        self._last: Order | None = None
        self._held: dict[int, Sighting] = {}  # by key, the oldest first
        self._held_ids: dict[tuple[int, str | None], Sighting] = {}  # by run and id
        self._last_held: dict[tuple[int, str | None], Sighting] = {}  # by run and sender
        self._waiting: dict[int, list[Sighting]] = defaultdict(list)  # by the key of what they wait for

    def threads(self, sightings: Iterable[Sighting], spent: Spent | None = None) -> Iterator[Thread]:
        """Every chain, in no set order. The clocks are right once the last has been given.

        Without `spent`, all are remembered to the end.
        """
        since, due = 0, _FORGET_EVERY
        for count, seen in enumerate(sightings, 1):
            self._take(seen)
            if spent and count == due:
                yield from self._forget(spent(since, count), seen.order.moment)
                since, due = count, count + max(_FORGET_EVERY, self.assembler.remembered, len(self._held))
        while self._held:
            self._force()
        yield from self.assembler.finish()

    def _forget(self, cues: Iterable[Cue], moment: float) -> list[Thread]:
        spent = self._spent.union(cues)
        self._spent = spent & {cue for seen in self._held.values() for cue in cues_of(seen, self._setting)}
        spent -= self._spent
        return self.assembler.forget(spent, self._originals.forget(spent, moment))

    def _take(self, seen: Sighting) -> None:
        self._last = seen.order
        while self._held and next(iter(self._held.values())).order.moment < seen.order.moment - LONGEST_WAIT:
            self._force()
        talk = self.assembler.conversation(seen)
        target = self.assembler.target(seen, talk)
        self.clocks.note(seen, talk.number)
        if original := self._originals.of(seen, target):
            original.copies += (seen,)
            if original.strand and may_be_replay(seen, original):
                self.assembler.doubt_copy(original.strand, original, seen)
            if original.strand:
                original.strand.copies.append((seen.order.key, original.order.key))
        elif not (seen.entry.logged.unterminated and self._is_whole_elsewhere(seen)):
            if (awaited := self._ahead_in_queue(seen) or self._named_later(seen, target)) is not None:
                self._hold(seen, awaited)
                return
            seen.strand = self.assembler.place(seen, talk, target)
        if seen.order.key in self._waiting:
            self._release(seen)

    def _is_whole_elsewhere(self, seen: Sighting) -> bool:
        """An export may end part-way through a line that another holds in full."""
        if not (id_ := seen.envelope.id):
            return False
        text, moment = seen.entry.text, seen.order.moment
        return any(
            other.origin.run == seen.origin.run
            and other.entry.text != text
            and other.entry.text.startswith(text)
            for other in self._search(id_, moment, moment)
        )

    def _ahead_in_queue(self, seen: Sighting) -> Sighting | None:
        """An agent whose clock is slow has sent its later messages later too."""
        before = self._last_held.get((seen.origin.run, seen.envelope.sender)) if self._held else None
        if before is None or before.entry.scope != seen.entry.scope:
            return None
        return before if before.origin == seen.origin or before.order.moment < seen.order.moment else None

    def _named_later(self, seen: Sighting, target: Strand | None) -> Sighting | None:
        """The message yet to be placed that this one answers, unless an earlier one with that id fits as well."""
        said, moment = seen.envelope, seen.order.moment
        if not said.re or seen.origin.is_trial:
            return None
        since = (
            SKEW if target else math.inf
        )  # a reply about another item is likelier a fault than an early one
        if target and (said.item is None or not target.items or said.item in target.items):
            if (said.re, said.kind) not in target.replied:
                return None
            since = moment - target.sent[said.re]
        held = self._held_ids.get((seen.origin.run, said.re))
        if held and _answers(seen, held):
            return held
        until = moment + min(since, LONGEST_WAIT)
        last = self._last or seen.order
        later = (other for other in self._search(said.re, last.moment, until) if other.order > last)
        return next(
            (other for other in later if other.order.moment - moment < since and _answers(seen, other)), None
        )

    def _hold(self, seen: Sighting, awaited: Sighting) -> None:
        if seen.order.key not in self._held:
            self._held[seen.order.key] = self._held_ids[seen.origin.run, seen.envelope.id] = seen
            if seen.envelope.sender:
                self._last_held[seen.origin.run, seen.envelope.sender] = seen
        self._waiting[awaited.order.key].append(seen)

    def _let_go(self, seen: Sighting, talk: Conversation, target: Strand | None) -> None:
        del self._held[seen.order.key]
        for table, name in ((self._held_ids, seen.envelope.id), (self._last_held, seen.envelope.sender)):
            if table.get((seen.origin.run, name)) is seen:
                del table[seen.origin.run, name]
        strand = seen.strand = self.assembler.place(seen, talk, target)
        strand.in_doubt = True
        strand.copies += [(copy.order.key, seen.order.key) for copy in seen.copies]

    def _release(self, passed: Sighting) -> None:
        """Place whatever waited for this one, and whatever waited for those."""
        ready = deque(self._waiting.pop(passed.order.key, ()))
        while ready:
            if (seen := ready.popleft()).order.key not in self._held:
                continue
            talk = self.assembler.conversation(seen)
            target = self.assembler.target(seen, talk)
            if awaited := self._named_later(seen, target):
                self._hold(seen, awaited)
            else:
                self._let_go(seen, talk, target)
                ready += self._waiting.pop(seen.order.key, ())

    def _force(self) -> None:
        """Messages that wait for each other would wait for ever, so the oldest goes first."""
        seen = next(iter(self._held.values()))
        talk = self.assembler.conversation(seen)
        self._let_go(seen, talk, self.assembler.target(seen, talk))
        self._release(seen)


def _answers(reply: Sighting, other: Sighting) -> bool:
    said, named = reply.envelope, other.envelope
    belong = [(each.origin.run, each.entry.scope, each.entry.chain) for each in (reply, other)]
    if other is reply or belong[0] != belong[1] or not other.entry.delivered:
        return False
    if said.item and named.item and said.item != named.item:
        return False
    agents = {said.sender, said.receiver}
    return None in agents or named.sender in agents
