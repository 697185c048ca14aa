"""CSV exports with a message column."""

from collections.abc import Iterable, Iterator, Sequence

from inspector.delimited import rows, separator
from inspector.logs.entry import Reading, Unread
from inspector.logs.messages import is_line
from inspector.logs.rows import columns, fields, read_row


def sniff(lines: Sequence[str], file_name: str) -> tuple[str, int, list[str]] | None:
    """The separator, the heading's line (0 if there is none) and the headings, if these lines start a table."""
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


def read(lines: Iterable[str], source: str, layout: tuple[str, int, list[str]]) -> Iterator[Reading]:
    delimiter, heading_line, headings = layout
    written: list[str] = []
    for number, cells in rows(lines, delimiter):
        if number <= heading_line:
            written = cells
        elif cells != written:
            if len(cells) > len(headings) and headings[-1] == "text":  # an unquoted separator in a tail
                cells = [*cells[: len(headings) - 1], f"{delimiter} ".join(cells[len(headings) - 1 :])]
            row = fields(dict(zip(headings, cells, strict=False)))
            if "text" in row:
                yield from read_row(row, source, number)
            else:
                yield Unread(
                    source, number, "The row has no message." if cells else "The row is not valid CSV."
                )
