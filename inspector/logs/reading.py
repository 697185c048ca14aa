"""Choosing the reader for a file. Nothing in a file makes this raise."""

import math
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from inspector.decoding import JsonError, LineDecoder, decode_json
from inspector.limits import DOCUMENT_SIZE, LISTED_LINES, MIB, LimitError
from inspector.logs import chain_file, sidecars, table
from inspector.logs.checksum import Checksum
from inspector.logs.entry import Context, Entry, Reading, Unread
from inspector.logs.sources import CHAIN_FILE, DAMAGE, Source, chunks, damage
from inspector.logs.text import TextReader
from inspector.protocol.characters import visible

_BINARY = {
    "%PDF": "a PDF document",
    "PK\x03\x04": "a workbook, an office document or an archive inside an archive",
    "‰PNG": "a picture",
    "ÿØÿ": "a picture",
    "GIF8": "a picture",
    "SQLite format": "a database",
    "ÐÏ\x11à": "an old Office document",
}
_BOOKS_ADVICE = "; approvals and masters are loaded as books, with --record and --master"


class LogReader:
    """Reads one source in batches. A log of lines can then be asked for whatever has been added since."""

    def __init__(self, source: Source, wait_for_line_end: bool = False, until: int | None = None) -> None:
        """With `until`, `batches` takes a log of lines to end at that byte."""
        self.source = source
        self.offset = 0  # bytes taken so far
        self.checksum = Checksum()  # of the content taken so far
        self.growable = False
        self.is_trial = False  # it may rest on files in other folders
        self.sidecars: list[Source] = []
        self._until = until
        self._patient = wait_for_line_end
        self._decoder = LineDecoder()
        self._text = TextReader(source.name)
        self._kind = "text with no RW1 line in it"
        self._any_entry = False
        self._unread = 0

    def batches(self) -> Iterator[list[Reading]]:
        """Unread lines are held back until a message shows that the file is a log at all."""
        held: list[Reading] = []
        try:
            beside = sidecars.beside_log(self.source)
            self.sidecars.extend(beside.values())
            held.extend(sidecars.read(beside))
            for batch in self._in_order(self._read()):
                held.extend(self._counted(batch))
                if self._any_entry:
                    yield held
                    held = []
        except LimitError as error:
            failure = Unread(self.source.name, None, str(error), whole=True)
        except DAMAGE as error:
            failure = Unread(self.source.name, None, damage(error), whole=True)
        else:
            if not self._any_entry:
                yield self._nothing(held)
            elif unlisted := self.unlisted():
                yield [*unlisted]
            return
        yield [*(held if self._any_entry else ()), *self._text.flush(), failure]

    def unlisted(self) -> list[Unread]:
        """One entry for all the unread lines past the limit, if there are any."""
        more = self._unread - LISTED_LINES
        return [Unread(self.source.name, None, f"{more:,} more lines were not read.")] * (more > 0)

    def _in_order(self, batches: Iterator[list[Reading]]) -> Iterator[list[Reading]]:
        """An export with its newest message first is read whole, and turned round."""
        first = next(batches, [])
        times = [reading.time for reading in first if isinstance(reading, Entry)]
        timed = [time for time in times if time is not None]
        if len(timed) < len(times) or len(set(timed)) < 2 or timed != sorted(timed, reverse=True):
            yield from chain([first], batches)
            return
        readings = list(chain(first, *batches))
        self.growable = False
        yield sorted(readings, key=lambda r: -r.line if isinstance(r, Entry) else -math.inf)

    def more(self) -> list[Reading]:
        """The whole lines added to a growable log. If it is no longer growable after this, they are of no use."""
        with self.source.open() as stream:
            stream.seek(self.offset)
            data = stream.read(16 * MIB)
        self.offset += len(data)
        readings = [*self._text.read(self._feed(data)), *self._text.flush()]
        self.growable &= self._text.can_go_on
        return self._counted(readings)

    def _feed(self, data: bytes) -> list[str]:
        self.checksum = self.checksum.plus(data)
        return self._decoder.feed(data)

    def _counted(self, batch: list[Reading]) -> list[Reading]:
        if set(map(type, batch)) == {Entry}:
            self._any_entry = True
            return batch
        kept: list[Reading] = []
        for reading in batch:
            self._any_entry |= isinstance(reading, Entry)
            if isinstance(reading, Unread):
                self._unread += 1
                if self._unread > LISTED_LINES:
                    continue
                reading = Unread(reading.source, reading.line, visible(reading.reason), reading.whole)
            kept.append(reading)
        return kept

    def _nothing(self, held: list[Reading]) -> list[Reading]:
        faults = [
            r for r in held if isinstance(r, Unread) and (r.whole or re.search("limit|valid JSON", r.reason))
        ]
        if faults:
            return [Unread(fault.source, fault.line, fault.reason, whole=True) for fault in faults[:1]]
        empty = self._kind == "an empty file"
        foreign = not self.source.should_be_log or (empty and not self.source.chosen)
        reason = "The file is empty." if empty else f"This is not a chain log: it seems to be {self._kind}."
        return [Unread(self.source.name, None, reason, whole=not foreign, foreign=foreign)]

    def _lines(self) -> Iterator[list[str]]:
        with self.source.open() as stream:
            for data in chunks(stream, self.source.size):
                self.offset = stream.tell()
                if self._until is not None and self.offset > self._until:
                    beyond, self.offset = self.offset - self._until, self._until
                    yield self._feed(data[:-beyond])
                    return
                yield self._feed(data)

    def _read(self) -> Iterator[list[Reading]]:
        pieces = self._lines()
        start = next((lines for lines in pieces if lines), [])
        ended = not start  # the file is one line with no line end
        if ended:
            start = [self._decoder.finish()]
        first = next((line.strip() for line in start if line.strip()), "")
        binary = next((kind for mark, kind in _BINARY.items() if first.startswith(mark)), None)
        if binary or (first.count("\x00") > 2 and not any("RW1 " in line for line in start)):
            self._kind = (binary or "a binary file") + (_BOOKS_ADVICE if first.startswith("PK") else "")
            return
        if not first and (ended or not self.source.size):
            self._kind = "an empty file"

        def every_line() -> Iterator[str]:
            yield from chain(start, chain.from_iterable(pieces))
            yield self._decoder.finish()

        if self._is_document(first):
            yield list(self._document(every_line()))
        elif layout := table.sniff(start, self.source.file_name):
            rows = table.read(every_line(), self.source.name, layout)
            while batch := list(islice(rows, 2000)):
                yield batch
        else:
            self._guess_kind(first)
            self.growable = (
                not ended and self.source.member is None and not self.source.file_name.endswith(".gz")
            )
            for lines in () if ended else chain([start], pieces):
                yield self._text.read(lines)
            wait = self._patient and self.growable
            last = start[0] if ended else "" if wait else self._decoder.finish()
            rest = [*(self._text.read_last(last) if last else ()), *self._text.flush()]
            self.growable &= not last and self._text.can_go_on
            yield rest

    def _is_document(self, first: str) -> bool:
        """One JSON document, as against one on each line."""
        if not first.startswith(("{", "[")) or re.match(r"\[\s*[^\s{\[\"\]]", first):
            return False
        if first in ("{", "[") or first.endswith(("{", "[")) or '"traffic"' in first:
            return True
        name = self.source.file_name.lower().removesuffix(".gz")
        return name.endswith(".json") and (not first.endswith("}") or self.source.size <= len(first) * 2 + 8)

    def _guess_kind(self, first: str) -> None:
        if first.startswith("<"):
            self._kind = "an HTML or XML document"
        elif first.startswith("{"):
            self._kind = "JSON with no message in it"
        elif self.source.file_name.lower().endswith((".csv", ".tsv")):
            self._kind = f"a table with no message column{_BOOKS_ADVICE}"

    def _document(self, lines: Iterator[str]) -> Iterator[Reading]:
        kept, size = [], 0
        for line in lines:
            kept.append(line)
            if (size := size + len(line) + 1) > DOCUMENT_SIZE:
                raise LimitError(
                    f"It is larger than the limit of {DOCUMENT_SIZE // MIB} MiB for one JSON document."
                )
        text = "\n".join(kept)
        try:
            document = decode_json(text)
        except JsonError as error:
            if sum(line.startswith("{") and line.rstrip().endswith(("}", "},")) for line in kept[:50]) > 1:
                yield from (*self._text.read(kept), *self._text.flush())  # JSON Lines after all
            else:
                yield Unread(self.source.name, error.line, str(error), whole=True)
            return
        self._kind = _json_kind(document)
        if chain_file.sniff(document):
            yield from self._chain(document, text)
            return
        key = None
        if isinstance(document, dict):
            key = next(
                (k for k in ("messages", "entries", "rows", "lines") if _is_rows(document.get(k))), None
            )
        rows = document[key] if key else document if isinstance(document, list) else [document]
        for row, number in zip(rows, chain_file.element_lines(text, key), strict=False):
            yield from self._text.row(row, number if row is not document else 1)
        yield from self._text.flush()

    def _chain(self, document: dict[str, Any], text: str) -> Iterator[Reading]:
        parts = re.split(r"[/\\]", self.source.name)
        fallback = parts[-2] if parts[-1] == CHAIN_FILE and len(parts) > 1 else parts[-1]
        for reading in chain_file.read(document, text, self.source.name, fallback):
            yield reading
            if isinstance(reading, Context) and reading.facts.get("trial") and reading.chain:
                self.is_trial = True
                beside = sidecars.beside_chain(self.source, reading.chain)
                self.sidecars.extend(beside.values())
                yield from sidecars.read(beside, reading.chain)


def _is_rows(value: object) -> bool:
    return isinstance(value, list) and not any(isinstance(row, dict) and "role" in row for row in value)


def _json_kind(document: object) -> str:
    keys = set(document) if isinstance(document, dict) else set()
    if "profile" in keys and keys & {"slots", "enums", "asks"}:
        return "a profile, which is loaded with --profile"
    if {"schema", "chains"} <= keys:
        return "an audit report"
    return f"JSON with no message in it{_BOOKS_ADVICE}"
