"""What goes by in the stream, and the little that is remembered of chains and conversations meanwhile."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Collection, Container, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from inspector.audit.model import Remark
from inspector.audit.rebuild.stream.envelope import Envelope
from inspector.logs.entry import Entry, Place

RECENT = 256  # how far back a repeated id or a missing link is looked for
UNTIMED = 1e15  # the moment of every message in a file with no times, which therefore come last


class Origin(NamedTuple):
    """A file, as the stream sees it."""

    name: str
    family: int = 0  # the same for a log and its rotated files
    run: int = 0
    is_trial: bool = False  # its order is its own, whatever its times and ids say
    owner: str | None = None  # the agent whose own log it plainly is


class Order(NamedTuple):
    """Where an entry stands before replies are put behind what they name."""

    moment: float  # its time, or that of the timed entry before it in its file
    rank: int  # of its file
    step: int  # its line, counted backwards in a file with its newest message first
    key: int  # unique among all entries


@dataclass(slots=True, eq=False)
class Sighting:
    """One entry, in one place."""

    order: Order
    origin: Origin
    stretch: int  # how often its file's times have stepped back before it, as where exports were joined
    entry: Entry
    envelope: Envelope
    copies: tuple[Sighting, ...] = ()
    strand: Strand | None = None  # once it is placed

    @property
    def place(self) -> Place:
        return Place(self.origin.name, self.entry.line)


class StrandMember(NamedTuple):
    position: int  # in the stream
    key: int


@dataclass(slots=True, eq=False)
class Strand:
    """A chain while it is being gathered."""

    conversation: int  # the number of the one that it began in
    opening: Sighting
    name: str | None = None  # the log's own
    members: list[StrandMember] = field(default_factory=list)
    copies: list[tuple[int, int]] = field(default_factory=list)  # the keys of a copy and of its original
    in_doubt: bool = False  # times and files do not settle the order of its messages
    moment: float = 0.0  # of its latest message,
    source: str = ""  # and that message's file
    sent: dict[str, float] = field(default_factory=dict)  # the moment of each id
    replied: set[tuple[str, str]] = field(default_factory=set)  # an id, and a kind of reply that it has had
    items: tuple[str, ...] = ()  # those that it is filed under
    item: str | None = None
    ask: str | None = None
    first: Envelope | None = None  # its first handover
    last_id: str | None = None
    awaiting: str | None = None  # who owes a readback
    holders: dict[str | None, str | None] = field(default_factory=dict)  # each receiver, and its ask
    handed_at: Place | None = None  # its latest handover
    passed_on: set[str | None] = field(
        default_factory=set
    )  # who has forwarded or closed what they were handed
    answered: bool = False  # its latest readback was cleared
    stopped: bool = False  # by a refusal or a question
    finished: bool = False
    marks: frozenset[str] = frozenset()  # the ids in its prose
    remarks: tuple[Remark, ...] = ()


class CallKey(NamedTuple):
    """What a call must share with an earlier one to join its chain, where nobody handed the work over."""

    trace: str | None
    ask: str | None
    item: str | None


class Conversation:
    """Within which ids hold, and one clock runs."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.ids: dict[str, list[Strand]] = {}
        self.by_item: dict[str | None, list[Strand]] = {}
        self.by_mark: dict[str, list[Strand]] = {}
        self.handed_to: dict[str | None, deque[Strand]] = defaultdict(lambda: deque(maxlen=RECENT))
        self.early: dict[str | None, Strand] = {}  # begun by a reply, under the id that it names
        self.latest: Strand | None = None
        self.recent: deque[Strand] = deque(maxlen=RECENT)  # those with a handover
        self.of_calls: dict[CallKey, Strand] = {}  # those with none

    def named(self, id_: str | None, reply: Envelope) -> Strand | None:
        """The chain that has this id. Ids are reused, so the likeliest for this reply."""
        known = self.ids.get(id_) if id_ else None
        if not known or len(known) == 1:
            return known[0] if known else None
        return max(
            reversed(known),
            key=lambda strand: (
                reply.item is not None and strand.item == reply.item,
                strand.last_id == id_,
                reply.sender in strand.holders,
                not strand.finished,
            ),
        )

    def note_id(self, id_: str, strand: Strand) -> None:
        known = self.ids.setdefault(id_, [])
        if not known or known[-1] is not strand:
            known.append(strand)
            del known[:-RECENT]

    def note_item(self, item: str | None, strand: Strand) -> None:
        if item and item not in strand.items:
            strand.items += (item,)
            self.by_item[item] = [*self.by_item.get(item, [])[-7:], strand]

    def note_marks(self, marks: Iterable[str], strand: Strand) -> None:
        for mark in marks:
            self.by_mark[mark] = [*self.by_mark.get(mark, [])[-7:], strand]

    def _lists(self) -> Iterator[list[Strand] | deque[Strand]]:
        for table in (self.ids, self.by_item, self.by_mark, self.handed_to):
            yield from table.values()
        yield self.recent

    def words(self) -> set[Hashable]:
        """All that its chains are filed under."""
        return {*self.ids, *self.by_item, *self.by_mark, *self.handed_to, *self.early, *self.of_calls}

    def drop(self, words: Collection[Hashable]) -> None:
        tables: tuple[dict[Any, Any], ...] = (
            self.ids,
            self.by_item,
            self.by_mark,
            self.handed_to,
            self.early,
            self.of_calls,
        )
        for table in tables:
            for word in table.keys() & words:
                del table[word]

    def strands(self) -> Iterator[Strand]:
        """Those that a message can find here, some of them more than once."""
        for filed in self._lists():
            yield from filed
        yield from filter(None, (*self.early.values(), *self.of_calls.values(), self.latest))

    def forget(self, strands: Container[Strand]) -> None:
        for filed in self._lists():
            rest = [strand for strand in filed if strand not in strands]
            filed.clear()
            filed.extend(rest)
        self.early = {id_: strand for id_, strand in self.early.items() if strand not in strands}
        self.of_calls = {key: strand for key, strand in self.of_calls.items() if strand not in strands}
        if self.latest in strands:
            self.latest = None
