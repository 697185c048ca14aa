"""Indented JSON objects, one after another, as OpenTelemetry's console exporter prints them."""

from collections.abc import Iterator
from itertools import pairwise

from inspector.limits import ROW_LENGTH
from inspector.logs.entry import Reading
from inspector.logs.readers import plain
from inspector.logs.text import LogLine, LogText


def sniff(log: LogText) -> bool:
    return any(
        (one, other) == ("}", "{") or (one.startswith('    "name": ') and other == '    "context": {')
        for one, other in pairwise(log.opening)
    )


def read(log: LogText) -> Iterator[Reading]:
    return plain.read_lines(_joined(log), log.source.name, log.neighbours)


def _joined(log: LogText) -> Iterator[LogLine]:
    start, size = 0, 0
    held: list[str] = []
    for line in log.lines():
        number, text = line[:2]
        if held and (text == "{" or size > ROW_LENGTH):  # the last one broke off
            yield start, "".join(held), None, False
            held = []
        if text == "{":
            start, size, held = number, 0, [text]
        elif held and text.startswith((" ", "}")):
            held.append(text)
            size += len(text)
            if text.startswith("}"):
                yield start, "".join(held), None, False
                held = []
        else:
            yield line  # what the program printed meanwhile
    if held and not log.growing:
        yield start, "".join(held), None, True
