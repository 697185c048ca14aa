"""What a reader yields."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple

from inspector.logs.calls import Handoff, ToolCall
from inspector.logs.facts import Fields, LogFacts, ToolAct


class Place(NamedTuple):
    source: str
    line: int | None  # None in a tool's own log

    def in_words(self, here: str) -> str:
        """Its file is named unless it is `here`, by as much of its path as tells the two apart."""
        if self.source == here:
            return "an earlier entry of the tool's log" if self.line is None else f"line {self.line}"
        path, own = PurePath(self.source), PurePath(here)
        name = path.name if path.parent == own.parent else self.source
        return name if self.line is None else f"line {self.line} of {name}"


class Logged(NamedTuple):
    """What only some logs say of a message."""

    passed: bool | None = None  # the log's own verdict
    reasons: tuple[str, ...] = ()  # for that verdict
    executed: Fields | None = None  # on an act, what the tool ran
    refused: str | None = None  # on an act, why the tool did not run it
    by_tool: bool = False  # on a refusal, that it was the tool's
    around: str | None = None  # the whole text that the line stood in
    unterminated: bool = False  # it ends its file, with no line end
    trace: str | None = None  # the trace of the span that it was seen in
    at_source: bool = False  # a trace shows it as it happened, as against in a later history
    tool_act: ToolAct | None = None  # on an act that is known only from the tool's own log
    call: ToolCall | None = None  # where the entry is a call to a tool
    handoff: Handoff | None = None  # where it is a trace's message that is no RW1 line
    hidden: str | None = None  # what the trace leaves out here, and how to record it
    prompts: tuple[
        str, ...
    ] = ()  # on a call, the end of what a person, and any agent in between, had last said
    intent: bool = False  # it was written just before a tool was called


NOTHING_LOGGED = Logged()


class Entry(NamedTuple):
    """One message, with whatever the log itself says about it."""

    text: str
    line: int  # in its file, from 1
    time: float | None = None
    when: str | None = None  # the time as the log wrote it
    sender: str | None = None  # who really sent it
    receiver: str | None = None
    role: str | None = None  # a role from audit.model, where the log names one
    hop: int | None = None
    delivered: bool = True
    tokens: int | None = None
    logged: Logged = NOTHING_LOGGED
    scope: str | None = None  # the conversation within which its ids hold
    chain: str | None = None  # the log's own name for its chain
    source: str = ""  # its file. Readers leave this and `copies` to the stream
    copies: tuple[Place, ...] = ()  # where else the same message was seen


@dataclass(frozen=True, slots=True)
class Unread:
    """Something that took no part in the audit, and why."""

    source: str
    line: int | None
    reason: str
    whole: bool = False  # the file, or the rest of it, is lost
    foreign: bool = False  # the file is sound, but is not a log

    def __str__(self) -> str:
        return f"{self.source}{f', line {self.line}' if self.line else ''}: {self.reason}"


Reading = Entry | LogFacts | Unread
