"""Giving each entry of a log its chain's number, and each chain its id."""

import marshal
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from inspector.audit.assembly import Assembler
from inspector.audit.chain import ChainIds
from inspector.logs.entry import Entry

_TIME = attrgetter("time")


class Numbering:
    def __init__(self, acts: frozenset[str]) -> None:
        self.assembler = Assembler(acts)
        self.ids: dict[int, str] = {}
        self.messages = 0
        self.clock: float | None = None
        self._namer = ChainIds()

    def walk(self, items: Sequence[Entry]) -> list[int]:
        numbers, ids = list(map(self.assembler.place, items)), self.ids
        for number, entry in zip(numbers, items, strict=True):
            if number not in ids:
                ids[number] = self._namer.next(entry)
        self.messages += len(items)
        self.clock = max({self.clock, *map(_TIME, items)} - {None}, default=None)  # type: ignore[type-var]
        return numbers

    def bookmark(self) -> Any:
        tables = [marshal.dumps(table) for table in (self.ids, self._namer.seen)]
        return self.assembler.bookmark(), tables, self.messages, self.clock

    def go_to(self, bookmark: Any) -> None:
        assembler, tables, self.messages, self.clock = bookmark
        self.assembler.go_to(assembler)
        self.ids, self._namer.seen = [marshal.loads(table) for table in tables]
