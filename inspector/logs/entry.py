"""What a reader yields."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Entry(NamedTuple):
    """One message, with whatever the log itself says about it. Plain data, so that it can be stored."""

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
    # passed: the recorded verdict. errors: its reasons. executed, refused: the tool's result.
    # by_tool: a refusal of the act. around: the whole text that the line stood in. unterminated: no line end.
    extra: dict[str, Any] | None = None
    scope: str | None = None  # the conversation within which its ids hold
    chain: str | None = None  # the log's own name for its chain


@dataclass(slots=True)
class Context:
    """What a log, or a file beside it, says about one chain, or about all of them if `chain` is None.

    Keys: tags, ending, grade, trial, record or records, record_source, tool_acts, statements.
    """

    chain: str | None
    facts: dict[str, Any] = field(default_factory=dict)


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


Reading = Entry | Context | Unread
