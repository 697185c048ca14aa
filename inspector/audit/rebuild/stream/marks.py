"""Which chain prose or a call belongs to. Neither names a message, so the ids in its text must say."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from inspector.audit.rebuild.stream.strands import Conversation, Sighting, Strand

_ID = re.compile(r"(?<![\w-])[A-Za-z][A-Za-z_/-]{0,12}\d[A-Za-z\d/_-]{0,40}")
_NUMBER = re.compile(r"(?<![\w.,-])\d{6,}(?![\w-]|[.,]\d)")
_READ = 4000  # characters of a text
_CANDIDATES = 64


def marks_in(text: str) -> frozenset[str]:
    """Its ids, such as AB-1234, or with none its long numbers."""
    text = text[:_READ]
    return frozenset(
        mark for found in _ID.findall(text) or _NUMBER.findall(text) if len(mark := folded(found)) > 2
    )


def marks_of(seen: Sighting) -> frozenset[str]:
    """Those that it is filed under, or looks a chain up by."""
    said = seen.envelope
    if said.kind in ("prose", "call"):
        return marks_in(seen.entry.text)
    return frozenset([folded(said.item)] if said.kind == "HO" and said.item else ())


def folded(id_: str) -> str:
    return re.sub(r"[\W_]+", "", id_.rpartition(":")[2]).casefold()


def _marks_held(strand: Strand) -> frozenset[str]:
    return strand.marks.union(map(folded, strand.items)) if strand.items else strand.marks


def _is_same_trace(seen: Sighting, strand: Strand) -> bool:
    trace = seen.entry.logged.trace
    return trace is not None and trace == strand.opening.entry.logged.trace


def _is_related(seen: Sighting, strand: Strand, marks: frozenset[str]) -> bool:
    """Another trace of no known conversation is another run, unless it speaks of the same things."""
    traces = seen.entry.logged.trace, strand.opening.entry.logged.trace
    if None in traces or traces[0] == traces[1] or seen.entry.scope is not None:
        return True
    return not strand.finished and not marks.isdisjoint(_marks_held(strand))


def _marked(talk: Conversation, marks: frozenset[str]) -> list[Strand]:
    """The chains that speak of the same things, however long ago they began. The latest is first."""
    strands = {strand for mark in marks for strand in talk.by_mark.get(mark, ())}
    return sorted(strands, key=lambda strand: -strand.members[0].position)


def _best_first(
    seen: Sighting, latest: Iterable[Strand], marked: Iterable[Strand], marks: frozenset[str]
) -> list[Strand]:
    strands = dict.fromkeys([*islice(latest, _CANDIDATES), *marked])
    related = [strand for strand in strands if _is_related(seen, strand, marks)]
    if len(related) < 2:
        return related
    return sorted(related, key=lambda s: (not _is_same_trace(seen, s), -len(marks & _marks_held(s))))


def for_prose(seen: Sighting, talk: Conversation) -> Iterator[Strand]:
    """A reply goes back to whoever sent the work; a forward is the first thing sent on."""
    sender, receiver, marks = seen.envelope.sender, seen.envelope.receiver, marks_of(seen)
    handoff, marked = seen.entry.logged.handoff, _marked(talk, marks)
    if sender is not None or handoff is None:
        handed = reversed(talk.handed_to.get(sender, ()))
        is_back = handoff is not None and handoff.back

        def fits(s: Strand) -> bool:
            return is_back or receiver in s.passed_on or sender not in s.passed_on

        earlier = (strand for strand in marked if sender in strand.holders)
        yield from _best_first(seen, filter(fits, handed), filter(fits, earlier), marks)
        if handoff is None and seen.entry.role is None and not any(map(str.isdigit, seen.entry.text)):
            # A remark with no figure in it is about the work that its receiver has in hand.
            held = reversed(talk.handed_to.get(receiver, ()))
            yield from (strand for strand in held if sender in strand.passed_on and not strand.finished)
        return
    for strand in _best_first(seen, reversed(talk.recent), marked, marks):
        shared = len(marks & _marks_held(strand))
        if handoff.back or (
            not strand.finished and shared and 2 * shared >= min(len(marks), len(strand.marks))
        ):
            yield strand


def for_call(seen: Sighting, talk: Conversation, item: str | None, is_act: bool) -> Strand | None:
    """An act is of the chain with its item, or else of one that its agent holds and has not finished."""
    sender, marks = seen.envelope.sender, marks_of(seen)
    handed = talk.handed_to.get(sender) if sender else None
    earlier = (strand for strand in _marked(talk, marks) if not handed or sender in strand.holders)
    strands = _best_first(seen, reversed(handed or talk.recent), earlier, marks)
    if not is_act:
        return strands[0] if strands else None
    own = [strand for strand in strands if item and folded(item) in _marks_held(strand)]
    if not (handed or sender is None):  # a stranger's act is a chain's only by its item or its trace
        strands = [strand for strand in strands if _is_same_trace(seen, strand)]
    again = [] if item else [strand for strand in strands if not marks.isdisjoint(_marks_held(strand))]
    return next(
        iter([*(s for s in own if not s.finished), *own, *(s for s in strands if not s.finished), *again]),
        None,
    )
