"""Logs that are one JSON document."""

import re
from collections.abc import Iterator
from typing import Any

from inspector.decoding import JsonError, decode_json
from inspector.limits import DOCUMENT_SIZE, MIB, LimitError
from inspector.logs.containers import sidecars
from inspector.logs.containers.sources import CHAIN_FILE, Source
from inspector.logs.entry import Entry, Reading, Unread
from inspector.logs.facts import LogFacts
from inspector.logs.readers import chain_file, plain
from inspector.logs.readers.foreign import BOOKS_ADVICE, not_a_log
from inspector.logs.readers.traces.reader import TraceReader
from inspector.logs.text import LogText

_SURROUND = re.compile(r"```|(?:#|//)(?!.*RW1 )")  # a code fence or a comment


def sniff(log: LogText) -> bool:
    """Whether it starts one JSON document, as against one on each line."""
    first = log.first
    if _SURROUND.match(first):  # only a document on many lines is looked for behind these
        return next(
            (line.strip() for line in log.opening if line.strip() and not _SURROUND.match(line)), ""
        ) in ("{", "[")
    if not first.startswith(("{", "[")) or re.match(r"\[\s*[^\s{\[\"\]]", first):
        return False
    if first.endswith(("{", "[")) or '"traffic"' in first:
        return True
    is_alone = (
        sum(bool(line.strip()) for line in log.opening) + bool(log.unended.strip() not in ("", first)) == 1
    )
    return log.file_name.endswith(".json") and (is_alone or not first.endswith("}"))


def read(log: LogText) -> Iterator[Reading]:
    name, lines = log.source.name, _whole(log)
    text = "\n".join(lines)
    try:
        document = decode_json(text)
    except JsonError as error:
        is_rows = sum(line.startswith("{") and line.rstrip().endswith(("}", "},")) for line in lines[:50]) > 1
        if is_rows or _SURROUND.match(log.first):
            finished = lines[:-1] if log.growing and log.unended else lines  # lines after all
            yield from plain.read_lines(
                ((at, line, None, False) for at, line in enumerate(finished, 1)), name, log.neighbours
            )
        else:
            yield Unread(name, error.line, str(error), whole=True)
        return
    is_log = False
    for reading in (
        _chain(document, text, log.source) if chain_file.holds(document) else _rows(document, text, log)
    ):
        is_log |= isinstance(reading, Entry)
        yield reading
    if not (is_log or log.neighbours.share_a_story):
        yield Unread(name, None, not_a_log(_json_kind(document)), foreign=True)


def _whole(log: LogText) -> list[str]:
    lines, size = [], 0
    for _, line, _, _ in log.lines(even_unfinished=True):
        lines.append("" if _SURROUND.match(line) else line)
        if (size := size + len(line) + 1) > DOCUMENT_SIZE:
            raise LimitError(
                f"It is larger than the limit of {DOCUMENT_SIZE // MIB} MiB for one JSON document."
            )
    return lines


def _rows(document: Any, text: str, log: LogText) -> Iterator[Reading]:
    name = log.source.name
    key, traces = None, TraceReader(name, log.neighbours, document)
    if isinstance(document, dict) and document.keys().isdisjoint(("choices", "response", "events")):
        lists = (k for k in ("messages", "entries", "rows", "lines") if isinstance(document.get(k), list))
        key = next(lists, None)
    rows = document[key] if key else document if isinstance(document, list) else [document]
    for row, number in zip(rows, chain_file.element_lines(text, key), strict=False):
        yield from plain.read_value(row, name, number if row is not document else 1, None, traces)
    yield from traces.finish()


def _chain(document: dict[str, Any], text: str, source: Source) -> Iterator[Reading]:
    parts = re.split(r"[/\\]", source.name)
    fallback = parts[-2] if parts[-1] == CHAIN_FILE and len(parts) > 1 else parts[-1]
    for reading in chain_file.read(document, text, source.name, fallback):
        yield reading
        if isinstance(reading, LogFacts) and reading.trial and reading.chain:
            yield from sidecars.read(sidecars.beside_chain(source, reading.chain), reading.chain)


def _json_kind(document: object) -> str:
    keys = set(document) if isinstance(document, dict) else set()
    if "profile" in keys and keys & {"slots", "enums", "asks"}:
        return "a profile, which is loaded with --profile"
    if {"schema", "chains"} <= keys:
        return "an audit report"
    return f"JSON with no message in it{BOOKS_ADVICE}"
