"""One run's events in the order in which they happened. A long run is taken a stretch at a time."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice

from inspector.logs.readers.traces.events import Event
from inspector.logs.readers.traces.formats import a2a
from inspector.logs.readers.traces.shelf import RunPiece, ShelvedRun
from inspector.logs.readers.traces.spans import events_of

STRETCH = 5000  # pieces or events of one run that are held at once
A2A = "a2a"
_OVERLAP = 200  # pieces past a stretch's end, among which a span finds its first children


def run_events(run: ShelvedRun) -> Iterator[Event]:
    is_a2a = run.key == ascii(A2A)
    if run.is_timed and not is_a2a:
        yield from _by_time(run.pieces)
        return
    while pieces := list(islice(run.pieces, STRETCH)):
        yield from a2a.in_order(_loose(pieces)) if is_a2a else _in_order(pieces)


def _by_time(pieces: Iterator[RunPiece]) -> Iterator[Event]:
    """A span is held for as long as it lasts, so that its children know their agent."""
    held, since = list(islice(pieces, STRETCH)), -math.inf
    while more := list(islice(pieces, STRETCH)):
        until = more[0].start
        events = _in_order([*held, *more[:_OVERLAP]])
        yield from (event for event in events if since <= (event.at.time or 0) < until)
        held, since = [*(piece for piece in held if piece.end >= until), *more], until
    yield from (event for event in _in_order(held) if since <= (event.at.time or 0))


def _in_order(pieces: list[RunPiece]) -> list[Event]:
    events = [*_loose(pieces), *events_of([piece.span for piece in _as_written(pieces) if piece.span])]
    if all(event.at.time is not None for event in events):
        events.sort(key=lambda event: event.at.time or 0)
    scope = next((event.at.scope for event in events if event.at.scope and event.at.trace), None)
    return [e._replace(at=e.at._replace(scope=scope)) if scope and not e.at.scope else e for e in events]


def _as_written(pieces: Iterable[RunPiece]) -> list[RunPiece]:
    return sorted(pieces, key=lambda piece: piece.order)


def _loose(pieces: Iterable[RunPiece]) -> list[Event]:
    return [event for piece in _as_written(pieces) for event in piece.events]
