"""The calls to tools in some logs, with no audit and no profile."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from inspector.logs.calls import ToolCall
from inspector.logs.containers.sources import discover
from inspector.logs.entry import Entry, Unread
from inspector.logs.reading import read_log


class LoggedCall(NamedTuple):
    call: ToolCall
    entry: Entry  # its file, line, time and conversation; its sender is the agent, if the log names one


def logged_entries(paths: Iterable[Path]) -> Iterator[Entry | Unread]:
    """File by file. An Unread is a whole file that is lost."""
    for source in discover(paths):
        for reading in [source] if isinstance(source, Unread) else read_log(source):
            if isinstance(reading, Entry) and not isinstance(source, Unread):
                yield reading._replace(source=source.name)
            elif isinstance(reading, Unread) and reading.whole:
                yield reading


def logged_calls(paths: Iterable[Path]) -> Iterator[LoggedCall]:
    """Every call that is not plainly a transfer between agents, failed ones too."""
    for entry in logged_entries(paths):
        if isinstance(entry, Entry):
            handoff = entry.logged.handoff
            if call := entry.logged.call or (handoff and handoff.guessed_from):
                yield LoggedCall(call, entry)
