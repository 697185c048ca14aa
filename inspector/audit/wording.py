"""Comparing the text of two chains word by word, without parsing it."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from operator import itemgetter
from typing import NamedTuple

from inspector.audit.model import Bundle
from inspector.audit.setting import Setting
from inspector.protocol.line import Line
from inspector.protocol.values import Value

Picker = Callable[[Sequence[str]], tuple[str, ...]]

_LONGEST = 100  # messages
_RECORDS = frozenset(("record", "records", "record_source"))
_HARMLESS_CONTEXT = _RECORDS | {"tags", "clock", "alone", "trial", "remarks"}
_LOGGED = itemgetter(4, 5, 6, 7, 8)  # of an Entry: sender, receiver, role, hop and delivered


class Wording(NamedTuple):
    """A chain's text, cut up but not parsed."""

    words: list[str]  # of all its lines up to their tails, with a line end between lines
    tails: dict[int, str]  # by the message's position
    booked: bool  # it is judged against books
    outline: Hashable  # the same for a precedent and all its followers


def wording(bundle: Bundle, setting: Setting) -> Wording | None:
    """None where the log says more of the chain than its lines, since no precedent covers that."""
    entries, context, books = bundle.entries, bundle.context, setting.books
    if len(entries) > _LONGEST or not _HARMLESS_CONTEXT.issuperset(context) or context.get("remarks"):
        return None
    texts = [entry.text for entry in entries if not entry.extra]
    if len(texts) < len(entries):
        return None
    whole, tails = " \n ".join(texts), {}
    if " // " in whole:
        parts = [text.partition(" // ") for text in texts]
        tails = {at: tail for at, (_, mark, tail) in enumerate(parts) if mark}
        whole = " \n ".join([head for head, _, _ in parts])
    words = whole.split(" ")
    booked = bool(books.records or books.master or books.covers) or not _RECORDS.isdisjoint(context)
    return Wording(words, tails, booked, (len(words), booked, tuple(tails), *map(_LOGGED, entries)))


def picker(places: Iterable[int]) -> Picker:
    """The words at these places, as a tuple however few they are."""
    wanted = tuple(places)
    return itemgetter(*wanted) if len(wanted) > 1 else lambda words: tuple([words[at] for at in wanted])


class Layout:
    """The part that each word of a chain plays: fixed, an id, a value, or a copy of an id or value."""

    def __init__(self, lines: Sequence[Line], keys: Sequence[str]) -> None:
        self.digests: dict[int, int] = {}  # where each readback's stands, by the readback's position
        ids: dict[Value | None, int] = {}
        firsts: dict[str, int] = {}
        copies: list[tuple[int, int]] = []
        names: list[tuple[int, int]] = []
        start = 0
        for at, line in enumerate(lines):
            ids[line.id] = start + 2
            for place, key in enumerate(line.slots, start + 3):
                if key == "re":
                    names.append((place, ids[line.slots["re"]]))
                elif key == "h":
                    self.digests[at] = place
                elif key in keys and firsts.setdefault(key, place) != place:
                    copies.append((place, firsts[key]))
            start += len(line.slots) + 4
        free = {*ids.values(), *firsts.values(), *self.digests.values(), *dict(copies), *dict(names)}
        self.fixed = tuple(place for place in range(start - 1) if place not in free)
        self.ids, self.pairs = picker(ids.values()), picker(firsts[key] for key in keys)
        self._copies, self._originals = picker(dict(copies)), picker(dict(copies).values())
        self._names, self._named = picker(dict(names)), picker(dict(names).values())
        self._numbered = re.compile(
            " ".join(f"{re.escape(line.word('from') or '')}-[0-9]+" for line in lines)
        )

    def fits(self, words: Sequence[str]) -> bool:
        """Whether the ids are sound and distinct, and each copy is true. The fixed words are not looked at."""
        ids = self.ids(words)
        return (
            self._copies(words) == self._originals(words)
            and " ".join(self._names(words)) == " re=".join(("", *self._named(words)))[1:]
            and self._numbered.fullmatch(" ".join(ids)) is not None
            and len(set(ids)) == len(ids)
        )
