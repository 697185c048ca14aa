"""What one log's audits came to, in memory and as pages of its index."""

from collections.abc import Callable, Iterable
from itertools import repeat
from operator import itemgetter
from typing import Any

from inspector.workspace.summary import Summary
from inspector.workspace.trace_table import Packed, TraceTable

_PAGE = 250  # chains


class Results:
    def __init__(self) -> None:
        self.summaries: dict[int, Summary] = {}
        self.traces = TraceTable()
        self.revision = 0
        self.write: Callable[[object], None] | None = None  # takes each page, while an index is being written
        self._unwritten: dict[int, tuple[Any, ...]] = {}
        self._removed: list[int] = []

    def put(self, number: int, fields: tuple[Any, ...], traces: Packed) -> None:
        self.summaries[number] = tuple.__new__(Summary, fields)
        self.traces.put(number, traces)
        self.revision += 1
        if self.write:
            self._unwritten[number] = fields
            if len(self._unwritten) >= _PAGE:
                self.flush()

    def remove(self, number: int) -> None:
        if self.summaries.pop(number, None):
            self.traces.remove(number)
            self.revision += 1
            if self.write:
                self._unwritten.pop(number, None)
                self._removed.append(number)

    def flush(self) -> None:
        """Write a page. It outranks the pages before it, since a late message audits its chain again."""
        if self.write:
            self.write((self._removed, list(self._unwritten.values()), self.traces.page(self._unwritten)))
            self._unwritten, self._removed = {}, []

    def read(self, pages: Iterable[Any], pause: Callable[[], object]) -> None:
        for removed, rows, traces in pages:
            numbers = list(map(itemgetter(0), rows))
            for number in (*removed, *self.summaries.keys() & numbers):
                self.remove(number)
            self.traces.take_page(traces)
            self.summaries.update(zip(numbers, map(tuple.__new__, repeat(Summary), rows), strict=True))
            self.revision += 1
            pause()
