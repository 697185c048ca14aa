"""Reading one log. Nothing in a file makes this raise."""

import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain

from inspector.limits import LISTED_LINES, LimitError
from inspector.logs.containers import sidecars
from inspector.logs.containers.packing import DAMAGE, damage
from inspector.logs.containers.sources import Source
from inspector.logs.entry import Entry, Reading, Unread
from inspector.logs.neighbours import Neighbours
from inspector.logs.readers import READERS, foreign
from inspector.logs.text import LogText
from inspector.values.characters import visible


def read_log(
    source: Source,
    growing: bool = False,
    step: Callable[[int], object] = lambda _: None,
    neighbours: Neighbours | None = None,
) -> Iterator[Reading]:
    """All that a file holds, in the file's own order. If it is `growing`, half a last line is left out.

    `step` is told of each so many characters, since a trace gives nothing until it has been read to its end.
    """
    with closing(LogText(source, growing, step, neighbours or Neighbours())) as log:
        readings = _readings(log)
        held: list[Reading] = []  # until a message shows that the file is a log at all
        for reading in readings:
            held.append(reading)
            if isinstance(reading, Entry):
                yield from chain(held, readings)
                break
        else:
            yield from held if log.neighbours.share_a_story else _why_nothing(log, held)
        if log.failure:
            yield log.failure


def _readings(log: LogText) -> Iterator[Reading]:
    unread = 0
    try:
        yield from sidecars.read(sidecars.beside_log(log.source))
        for reading in next(reader for reader in READERS if reader.sniff(log)).read(log):
            if not isinstance(reading, Unread):
                yield reading
            elif reading.whole or (unread := unread + 1) <= LISTED_LINES:
                yield replace(reading, reason=visible(reading.reason))
    except (LimitError, *DAMAGE) as error:
        log.failure = Unread(log.source.name, None, damage(error), whole=True)
    except sqlite3.OperationalError as error:
        reason = f"Its runs could not be kept in the temporary folder ({error}). Free some space there."
        log.failure = Unread(log.source.name, None, reason, whole=True)
    if unread > LISTED_LINES:
        yield Unread(log.source.name, None, f"{unread - LISTED_LINES:,} more lines were not read.")


def _why_nothing(log: LogText, held: list[Reading]) -> Iterator[Unread]:
    unread = [reading for reading in held if isinstance(reading, Unread)]
    fault = next((u for u in unread if u.whole or re.search("limit|valid JSON", u.reason)), None)
    if log.failure or (log.growing and log.unended and not unread):
        return
    if fault:
        yield replace(fault, whole=True)
        return
    reason = next((u.reason for u in unread if u.foreign), None) or foreign.reason(log)
    expected = log.source.should_be_log if log.first else log.source.chosen
    yield Unread(log.source.name, None, reason, whole=expected, foreign=not expected)
