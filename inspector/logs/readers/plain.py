"""Logs with one message a line: plain text, JSON Lines, or a mix."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from inspector.decoding import JsonError, decode_json
from inspector.limits import LINE_LENGTH
from inspector.logs.entry import Entry, Logged, Reading, Unread
from inspector.logs.messages import block_heading, find_line, is_field, is_twin
from inspector.logs.neighbours import Neighbours
from inspector.logs.pieces import Joiner, Piece
from inspector.logs.readers.loggers import as_rows
from inspector.logs.readers.traces.reader import TraceReader
from inspector.logs.rows import TOO_LONG, fields, moment, read_row
from inspector.logs.text import LogLine, LogText
from inspector.values.times import read_time

_STAMP = re.compile(
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?(?:Z|UTC|[A-Z]{1,3}[SDEM]T|[+-]\d\d(?::?\d\d)?)\b)?"
    r"|\d{8}T\d{4,6}Z|(?<![\w.-])1\d{9}(?:\d{3})?(?:\.\d+)?\b"
)
# A time that gives no year or no sure order of day and month is shown, but is no clock.
_LOOSE_STAMP = re.compile(r"(?:[A-Z][a-z]{2} +\d+ |\d+[/.]\d+[/.]\d+,? )?\d\d?:\d\d(?::\d\d)?")
_FURNITURE = re.compile(r"\s*(?:(?:#|//).*|[>\s]*(?:```|~~~)\w*|[-=*_|>\s]*)\s*")
_UNTERMINATED = Logged(unterminated=True)


def sniff(log: LogText) -> bool:
    return True


def read(log: LogText) -> Iterator[Reading]:
    return read_lines(log.lines(), log.source.name, log.neighbours)


def read_pieces(pieces: Iterable[Piece], log: LogText) -> Iterator[Reading]:
    """What a container's or a journal's rows hold."""
    joiner = Joiner(log)
    yield from read_lines(joiner.lines(pieces), log.source.name, log.neighbours)
    yield from joiner.unfinished()


def read_lines(lines: Iterable[LogLine], name: str, neighbours: Neighbours) -> Iterator[Reading]:
    """Also for the lines that another reader has unwrapped."""
    traces = TraceReader(name, neighbours)
    block: Entry | None = None
    for number, text, outer, cut in as_rows(lines):
        if block is not None:
            if len(block.text) + len(text) < 10_000 and is_field(text) and not find_line(text):
                block = block._replace(text=f"{block.text}\n{text.strip()}")
                continue
            yield block
            block = None
        stripped = text.strip()
        first = stripped[:1]
        if first == "{" or stripped[:2] == "[{":
            yield from _json(stripped.removesuffix(","), name, number, outer, traces)
        elif len(text) > LINE_LENGTH:
            yield Unread(name, number, TOO_LONG)
        elif not first.isalnum() and _FURNITURE.fullmatch(stripped[:200]) and not re.match(r"#\d", stripped):
            if find_line(text):
                yield Unread(name, number, "This RW1 line is in a comment, so it is not audited.")
        elif stripped[-1] == "}" and (brace := text.find('{"')) > 0 and "=" not in text[:brace]:
            yield from _json(text[brace:], name, number, _stamp(text[:brace], outer)[1], traces)
        elif found := find_line(text):
            time, when = _stamp(found[0], outer) if found[0] or outer else (None, None)
            entry = Entry(found[1], number, time, when)
            yield entry._replace(logged=_UNTERMINATED) if cut and text.endswith(entry.text) else entry
        elif block_heading(bare := _STAMP.sub("", stripped).strip("[] ")):
            block = Entry(bare, number, *_stamp(stripped, outer))
        else:
            yield Unread(name, number, f"This is not an RW1 line: {stripped[:60]}")
    if block is not None:
        yield block
    yield from traces.finish()


def _stamp(prefix: str, outer: str | None) -> tuple[float | None, str | None]:
    """The line's own time, or else that of what was wrapped round it."""
    if found := _STAMP.search(prefix):
        return read_time(found[0]), found[0]
    if outer:
        return moment(outer)
    found = _LOOSE_STAMP.search(prefix)
    return None, found[0] if found else None


def _json(text: str, source: str, number: int, when: str | None, traces: TraceReader) -> list[Reading]:
    try:
        document = decode_json(f"{text[:-2]}}}" if text.endswith(",}") else text)
    except JsonError as error:
        return [Unread(source, number, str(error))]
    if isinstance(document, list):
        return [reading for row in document for reading in read_value(row, source, number, when, traces)]
    return read_value(document, source, number, when, traces)


def read_value(row: Any, source: str, number: int, when: str | None, traces: TraceReader) -> list[Reading]:
    """One JSON value that stands for a message, or holds some."""
    if isinstance(row, str):
        row = {"text": row}
    if isinstance(row, dict) and traces.take(row, number, when):
        return list(traces.ready())
    known = fields(row) if isinstance(row, dict) else {}
    if "text" not in known and "from" in known and isinstance(row.get("event"), str):  # structlog's text
        known["text"] = row["event"]
    if is_twin(row):
        known = {"text": row, **({"time": known["time"]} if "time" in known else {})}
    if "text" in known:
        return read_row({"time": when, **known} if when else known, source, number)
    if traces.search(row, number, when) or known.get("kind") == "open":  # a mailbox's record of a file
        return list(traces.ready())
    return [Unread(source, number, "This JSON holds no message.")]
