"""One log's Traces. Few are ever looked at, so they are kept packed, which makes a load smaller and quicker."""

import marshal
from collections.abc import Collection, Iterator
from typing import Any

from inspector.workspace.traces import Traces

# The item acted on, the fields of the Traces as bytes, and whether any after `trial` has something in it.
Packed = tuple[str | None, bytes, bool]


def packed(fields: tuple[Any, ...]) -> Packed:
    return fields[0] and fields[0][1], marshal.dumps(fields), any(fields[3:])


class TraceTable:
    def __init__(self) -> None:
        self.items: dict[int, str] = {}  # what each chain that ran an act ran it on
        self._packed: dict[int, bytes] = {}
        self._unusual: dict[int, Traces] = {}

    def __getitem__(self, number: int) -> Traces:
        return Traces(*marshal.loads(self._packed[number]))

    def put(self, number: int, row: Packed) -> None:
        if number in self._packed:
            self.remove(number)
        item, self._packed[number], unusual = row
        if item is not None:
            self.items[number] = item
        if unusual:
            self._unusual[number] = self[number]

    def remove(self, number: int) -> None:
        for table in (self.items, self._packed, self._unusual):
            table.pop(number, None)

    def unusual(self) -> list[tuple[int, Traces]]:
        """Those with more than an act and digests, in the order of their chains."""
        return sorted(self._unusual.copy().items())

    def digests(self) -> Iterator[tuple[int, str]]:
        return ((number, marshal.loads(data)[1]) for number, data in self._packed.items())

    def page(self, numbers: Collection[int]) -> tuple[Any, ...]:
        """These chains' traces, for `take_page`."""
        items = {number: self.items[number] for number in numbers if number in self.items}
        return items, {number: self._packed[number] for number in numbers}, self._unusual.keys() & numbers

    def take_page(self, page: tuple[Any, ...]) -> None:
        self.items.update(page[0])
        self._packed.update(page[1])
        self._unusual.update({number: self[number] for number in page[2]})
