"""CSV exports with a message column."""

from collections.abc import Iterator
from typing import NamedTuple

from inspector.delimited import rows, separator
from inspector.logs.containers.rotation import rotation
from inspector.logs.entry import Reading, Unread
from inspector.logs.messages import is_line
from inspector.logs.rows import columns, fields, read_row
from inspector.logs.text import LogText


class _Layout(NamedTuple):
    delimiter: str
    heading_line: int  # 0 if there is none
    headings: list[str]


def sniff(log: LogText) -> bool:
    return _layout(log) is not None


def _layout(log: LogText) -> _Layout | None:
    """None unless the log starts with a table."""
    named = rotation(log.file_name).live_name.endswith((".csv", ".tsv"))
    start = log.opening[:60]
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
        return _Layout(delimiter, heading[0], headings)
    is_prose = {"text", "from", "to"} <= columns(tuple(heading[1])).keys()
    return _Layout(delimiter, *heading) if is_prose else None


def read(log: LogText) -> Iterator[Reading]:
    layout, has_ended = _layout(log), False
    assert layout is not None

    def texts() -> Iterator[str]:
        nonlocal has_ended
        yield from (text for _, text, _, _ in log.lines())
        has_ended = True  # a row that asks for more has an open quote

    heading: list[str] = []  # as written, since an export in pages repeats it
    for number, cells in rows(texts(), layout.delimiter):
        if number <= layout.heading_line:
            heading = cells
        elif not (cells and cells == heading) and not (has_ended and log.growing):
            yield from _row(cells, layout, log.source.name, number)


def _row(cells: list[str], layout: _Layout, source: str, number: int) -> Iterator[Reading]:
    headings = layout.headings
    if len(cells) > len(headings) and headings[-1] == "text":  # an unquoted separator in a tail
        cells = [*cells[: len(headings) - 1], f"{layout.delimiter} ".join(cells[len(headings) - 1 :])]
    row = fields(dict(zip(headings, cells, strict=False)))
    if "text" in row:
        yield from read_row(row, source, number)
    else:
        yield Unread(source, number, "The row has no message." if cells else "The row is not valid CSV.")
