"""What some logs hold, with no audit and no profile."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from inspector.logs.containers.sources import discover
from inspector.logs.entry import Entry, Unread
from inspector.logs.reading import read_log


def logged_entries(paths: Iterable[Path]) -> Iterator[Entry | Unread]:
    """File by file. An Unread is a whole file that is lost."""
    for source in discover(paths):
        for reading in [source] if isinstance(source, Unread) else read_log(source):
            if isinstance(reading, Entry) and not isinstance(source, Unread):
                yield reading._replace(source=source.name)
            elif isinstance(reading, Unread) and reading.whole:
                yield reading
