"""What a message should say, and how it turned out."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import Enum, auto
from typing import NamedTuple

from inspector.prose.statements import Doubt, Span, Stop
from inspector.values.slots import Value


@dataclass(slots=True)
class Expectation:
    keys: Sequence[str]  # the slots to read
    values: Mapping[str, Value]  # what they should be, as far as that is known
    agree: Callable[[str, Value, Value], bool]
    owed: Collection[str] = ()  # the slots that the writer was handed, and so should pass on
    today: date | None = None  # by the log's clock
    is_report: bool = False
    # Where the expected value was itself read from words with several meanings, the others.
    alternatives: Mapping[str, Sequence[Value]] = field(default_factory=dict)


class State(Enum):
    CONFIRMED = auto()
    CONTRADICTED = auto()
    ABSENT = auto()  # no value of its format is left unexplained
    UNREADABLE = auto()


class Rival(NamedTuple):
    """A second value that prose gives beside the right one."""

    right: Value
    value: Value
    span: Span
    added: bool = False  # it is asked for as well


class SlotReading(NamedTuple):
    state: State
    value: Value | None = None
    spans: Sequence[Span] = ()
    rival: Rival | None = None
    alternatives: Sequence[Value] = ()


class Understanding(NamedTuple):
    slots: dict[str, SlotReading]
    stop: Stop | None
    doubts: list[Doubt]
