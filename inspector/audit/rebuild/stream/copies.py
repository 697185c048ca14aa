"""One message seen in several places is one message."""

from collections.abc import Container, Iterable, Mapping, Sequence

from inspector.audit.rebuild.stream.cues import Cue, copy_key
from inspector.audit.rebuild.stream.strands import UNTIMED, Sighting, Strand
from inspector.logs.entry import NOTHING_LOGGED, Entry, Place

SKEW = 300  # seconds by which two logs' times for one message may differ
_SPAN_SKEW = 0.05  # and two records of one span, as from two instrumentations
_ALIKE = 64  # how many messages with the same words a copy is compared with


class Originals:
    """The messages of which a copy may yet come. Those of `patient` runs may come at any later time."""

    def __init__(self, patient: frozenset[int]) -> None:
        self._patient = patient
        self._alike: dict[tuple[int, str], list[Sighting]] = {}  # by `copy_key`

    def of(self, seen: Sighting, target: Strand | None) -> Sighting | None:
        """The earlier sighting that this is a copy of. With none, it is an original from now on."""
        key, moment = copy_key(seen), seen.order.moment
        alike = self._fresh(self._alike[key], moment) if key in self._alike else []
        if alike and (fitting := [other for other in alike if _is_copy(seen, other, target)]):
            return min(fitting, key=lambda other: other.entry.time != seen.entry.time)
        if seen.origin.run in self._patient or moment != UNTIMED:
            self._alike[key] = [*alike, seen][-_ALIKE:]
        return None

    def forget(self, spent: Container[Cue], moment: float) -> list[Strand]:
        """Gives the chains that a copy may still come for."""
        wanted = ((key, alike) for key, alike in self._alike.items() if hash(key) not in spent)
        self._alike = {key: fresh for key, alike in wanted if (fresh := self._fresh(alike, moment))}
        return [seen.strand for alike in self._alike.values() for seen in alike if seen.strand]

    def _fresh(self, alike: Iterable[Sighting], moment: float) -> list[Sighting]:
        return [s for s in alike if s.order.moment >= moment - SKEW or s.origin.run in self._patient]


def _is_copy(seen: Sighting, other: Sighting, target: Strand | None) -> bool:
    one, two = seen.entry, other.entry
    if one.delivered != two.delivered:
        return False
    told = zip(
        (one.scope, one.chain, one.sender, one.receiver),
        (two.scope, two.chain, two.sender, two.receiver),
        strict=True,
    )
    if any(ours != theirs for ours, theirs in told if ours and theirs):
        return False
    if target and other.strand and target is not other.strand:
        return False  # the same words, in answer to another message
    # A file holds a message once. If it shows the same words twice, they were sent twice.
    same_file = [each for each in (other, *other.copies) if each.origin == seen.origin]
    if same_file:
        is_line = seen.envelope.id is not None
        return is_line and all(e.stretch != seen.stretch and e.entry.time == one.time for e in same_file)
    if _happened_apart(one, two):
        return False
    if one.logged.call and one.logged.call.id:
        return True
    if one.logged.trace and two.logged.trace:  # spans repeat their history
        return one.logged.trace == two.logged.trace or (one.scope is not None and one.scope == two.scope)
    if UNTIMED in (seen.order.moment, other.order.moment):
        return True
    # A call to a tool has no id to show that it is the same call, and a log's rotated files share one clock.
    is_exact = seen.envelope.kind in ("ACT", "call") or seen.origin.family == other.origin.family
    return abs(seen.order.moment - other.order.moment) <= (0 if is_exact else SKEW)


def _happened_apart(one: Entry, two: Entry) -> bool:
    """Each is a span's own doing, and the spans have different times, so the same thing was done twice."""
    if one.time is None or two.time is None:
        return False
    are_own = all(entry.logged.trace and entry.logged.at_source for entry in (one, two))
    return are_own and abs(one.time - two.time) > _SPAN_SKEW


def may_be_replay(seen: Sighting, other: Sighting) -> bool:
    """One agent's report in two logs of its own, at two times, is as likely the work of two of its processes."""
    one, two = seen.origin, other.origin
    is_own = seen.envelope.kind == "DN" and one.owner == two.owner == seen.envelope.sender
    return is_own and one.family != two.family and abs(seen.order.moment - other.order.moment) > 1


def with_copies(
    keys: Iterable[int], copies: Iterable[Sequence[int]], entries: Mapping[int, Entry]
) -> list[Entry]:
    """A chain's messages, given their keys and the pairs of a copy's key and its original's."""
    others: dict[int, list[Entry]] = {}
    for copy, original in copies:
        others.setdefault(original, []).append(entries[copy])
    return [_combined(entries[key], others[key]) if key in others else entries[key] for key in keys]


def _combined(original: Entry, copies: Sequence[Entry]) -> Entry:
    """The message with all that any of its logs says of it."""
    for copy in copies:
        knows_more = original.logged == NOTHING_LOGGED and not copy.logged.unterminated
        original = Entry._make(
            theirs if ours is None else ours for ours, theirs in zip(original, copy, strict=True)
        )
        if original.logged.call and not original.logged.call.answered:
            original = original._replace(text=copy.text, logged=copy.logged)
        elif knows_more or original.logged.unterminated:
            original = original._replace(logged=copy.logged)
    return original._replace(copies=tuple(Place(copy.source, copy.line) for copy in copies))
