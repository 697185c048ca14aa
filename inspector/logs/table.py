"""CSV exports with a message column."""

from collections.abc import Iterator, Sequence
from typing import Any

from inspector.delimited import every_row, rows, separator
from inspector.logs.entry import Reading, Unread
from inspector.logs.messages import is_line
from inspector.logs.rows import columns, fields, read_row

Layout = tuple[str, int, list[str]]  # the separator, the heading's line (0 if there is none) and the headings


def sniff(lines: Sequence[str], file_name: str) -> Layout | None:
    """None unless these lines start a table."""
    named = file_name.lower().removesuffix(".gz").endswith((".csv", ".tsv"))
    start = lines[:60]
    if not named and start and (start[0].lstrip().startswith(("{", "[")) or "RW1 " in start[0]):
        return None
    delimiter = separator(start)
    heading: tuple[int, list[str]] = 0, []
    for number, cells in rows(start, delimiter):
        known = columns(tuple(cells))
        holding = next((at for at, cell in enumerate(cells) if is_line(cell.partition("\n")[0])), None)
        if holding is None:
            better = "text" in known or "text" not in columns(tuple(heading[1]))
            if known and better and (named or len(cells) > 1):
                heading = number, cells
            continue
        if not (named or "text" in columns(tuple(heading[1]))):
            return None
        headings = [*heading[1], *(f"column {at}" for at in range(len(heading[1]), len(cells)))]
        rivals = columns(tuple(headings)).get("text", [])
        headings = [f"other {name}" if name in rivals else name for name in headings]
        headings[holding] = "text"
        if not heading[0] and holding:
            headings[0] = "time"
        return delimiter, heading[0], headings
    is_prose = {"text", "from", "to"} <= columns(tuple(heading[1])).keys()
    return (delimiter, *heading) if is_prose else None


class TableReader:
    """Keeps its place between calls, as TextReader does."""

    def __init__(self, source: str, layout: Layout) -> None:
        self._source = source
        self._layout = layout
        self._written: list[str] = []  # the heading, which an export in pages repeats
        self._number = 0  # lines before `_open`
        self._open: list[str] = []  # a row whose quotes have not closed

    def read(self, lines: Sequence[str]) -> list[Reading]:
        lines = [*self._open, *lines]
        readings: list[Reading] = []
        taken = whole = 0

        def counted() -> Iterator[str]:
            nonlocal taken
            for line in lines:
                taken += 1
                yield line
            taken += 1  # a row that asks for more is open

        for number, cells in every_row(counted(), self._layout[0]):
            if taken <= len(lines):
                whole = taken
                readings += () if cells is None else self._row(number, cells)
        self._number, self._open = self._number + whole, list(lines[whole:])
        return readings

    def read_last(self, text: str) -> list[Reading]:
        return self.read([text])

    def tail(self) -> list[Reading]:
        return [reading for row in rows(self._open, self._layout[0]) for reading in self._row(*row)]

    def bookmark(self) -> Any:
        return self._written, self._number, self._open

    def go_to(self, bookmark: Any) -> None:
        self._written, self._number, self._open = bookmark

    def _row(self, number: int, cells: list[str]) -> Iterator[Reading]:
        delimiter, heading_line, headings = self._layout
        number += self._number
        if number <= heading_line:
            self._written = cells
        elif cells != self._written:
            if len(cells) > len(headings) and headings[-1] == "text":  # an unquoted separator in a tail
                cells = [*cells[: len(headings) - 1], f"{delimiter} ".join(cells[len(headings) - 1 :])]
            row = fields(dict(zip(headings, cells, strict=False)))
            if "text" in row:
                yield from read_row(row, self._source, number)
            else:
                reason = "The row has no message." if cells else "The row is not valid CSV."
                yield Unread(self._source, number, reason)
