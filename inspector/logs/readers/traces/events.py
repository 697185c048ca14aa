"""What happens in a trace, whichever library wrote it. Each format gives these, and `story` makes entries of them."""

from typing import Any, NamedTuple

from inspector.logs.calls import ToolCall


class At(NamedTuple):
    line: int
    time: float | None = None
    when: str | None = None
    scope: str | None = None
    trace: str | None = None


class Said(NamedTuple):
    """An agent's own words."""

    at: At
    agent: str | None
    text: str
    hidden: str | None = None  # why the trace does not hold them


class Prompted(NamedTuple):
    """A person's turn, which ends the agent's."""

    at: At
    text: str
    is_input: bool = False  # it is known from a model's span, where it may as well be another agent's request


class Heard(NamedTuple):
    """An RW1 line or a block that stands in an input, a history or a result."""

    at: At
    text: str
    transcript: int = 0  # which list of turns it stands in, if any
    written: bool = False  # it is what a span put out


class Called(NamedTuple):
    at: At
    agent: str | None
    call: ToolCall
    ran: bool = False  # this is the tool's own record, as against a model's request
    to: str | None = None  # the agent that the trace shows it reached
    returns: bool = False  # that agent sees only the arguments, and its answer is the result
    hidden: str | None = None
    recalled: bool = False  # it stands in the history that a model was sent


class Returned(NamedTuple):
    """The result of an earlier call, by its id, or else by its name."""

    at: At
    id: str | None
    name: str | None
    result: object
    error: str | None = None


class Sent(NamedTuple):
    """A message on a wire that names no agent."""

    at: At
    text: str
    data: dict[str, Any]
    back: bool
    recalled: bool = False  # it is known only from the history of a task that has ended


Event = Said | Prompted | Heard | Called | Returned | Sent


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def word(*values: object) -> str | None:
    """The first that is a text with something in it."""
    return next((value for value in values if isinstance(value, str) and value), None)
