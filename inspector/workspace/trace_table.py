"""One log's Traces. Few are ever looked at, so they are kept packed, which makes a load smaller and quicker."""

import marshal
from collections.abc import Iterator, Mapping
from typing import Any

from inspector.workspace.traces import Traces

# The item acted on, the fields of the Traces as bytes, and whether any after `trial` has something in it.
Packed = tuple[str | None, bytes, bool]


def packed(fields: tuple[Any, ...]) -> Packed:
    return fields[0] and fields[0][1], marshal.dumps(fields), any(fields[3:])


def page_of(rows: Mapping[int, Packed]) -> tuple[Any, ...]:
    """For `take_page`."""
    return (
        {number: row[0] for number, row in rows.items() if row[0] is not None},
        {number: row[1] for number, row in rows.items()},
        [number for number, row in rows.items() if row[2]],
    )


class TraceTable:
    def __init__(self) -> None:
        self.items: dict[int, str] = {}  # what each chain that ran an act ran it on
        self._packed: dict[int, bytes] = {}
        self._unusual: dict[int, Traces] = {}

    def __getitem__(self, number: int) -> Traces:
        return Traces(*marshal.loads(self._packed[number]))

    def remove(self, number: int) -> None:
        for table in (self.items, self._packed, self._unusual):
            table.pop(number, None)

    def unusual(self) -> list[tuple[int, Traces]]:
        """Those with more than an act and digests, in the order of their chains."""
        return sorted(self._unusual.copy().items())

    def digests(self) -> Iterator[tuple[int, str]]:
        return ((number, marshal.loads(data)[1]) for number, data in self._packed.items())

    def take_page(self, page: tuple[Any, ...]) -> None:
        self.items.update(page[0])
        self._packed.update(page[1])
        self._unusual.update({number: self[number] for number in page[2]})
