"""Lists of turns. A later list that starts with an earlier one goes on with it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from inspector.logs.readers.traces.events import (
    At,
    Called,
    Event,
    Heard,
    Prompted,
    Returned,
    Said,
    mapping,
    mappings,
    word,
)
from inspector.logs.readers.traces.formats import autogen, chat, langchain, pydantic_ai
from inspector.logs.readers.traces.lines import SCOPES
from inspector.logs.readers.traces.recent import Recent
from inspector.logs.rows import moment

_FORMATS = (langchain, pydantic_ai, autogen, chat)
_LISTS = ("messages", "input", "contents", "history", "traj", "turns", "items")
_TIMES = ("timestamp", "created_at", "created", "ts", "time")
_REMEMBERED = 50_000  # turns


def is_turn(row: dict[str, Any]) -> bool:
    return any(format_.knows(row) for format_ in _FORMATS)


def located(row: dict[str, Any], at: At) -> At:
    """With the row's own time and conversation, where it has them."""
    time, when = moment(next((row[key] for key in _TIMES if row.get(key)), None))
    scope = word(*map(row.get, SCOPES), row.get("thread_id"), at.scope)
    return at._replace(scope=scope) if time is None else at._replace(time=time, when=when, scope=scope)


def turn_events(row: dict[str, Any], at: At) -> Iterator[Event]:
    format_ = next((format_ for format_ in _FORMATS if format_.knows(row)), None)
    return format_.events(row, located(row, at)) if format_ else iter(())


class Transcript(NamedTuple):
    turns: list[dict[str, Any]]
    answer: list[dict[str, Any]]  # where it is the log of one request to a model


def transcript_in(row: dict[str, Any]) -> Transcript | None:
    holders = (row, *(mapping(row.get(key)) for key in ("request", "values", "state")))
    lists = (mappings(holder.get(key)) for holder in holders for key in _LISTS)
    turns = next((turns for turns in lists if any(map(is_turn, turns[:3]))), [])
    response = mapping(row.get("response")) or row
    choices = [choice.get("message") for choice in mappings(response.get("choices"))[:1]]
    answer = [each for each in mappings(choices or response.get("output") or [response]) if is_turn(each)]
    return Transcript(turns, answer) if turns or answer else None


def _gist(event: Event) -> object:
    match event:
        case Said() | Prompted() | Heard():
            return event.text
        case Called(call=call):
            return call.id, call.name, str(call.arguments)
        case Returned():
            return event.id, event.name
    return None


class Continuations:
    """Which run each transcript belongs to, and which of its events are new."""

    def __init__(self) -> None:
        self._runs: Recent[int, int | None] = Recent(_REMEMBERED)  # by some turns, the run that ends so
        self._count = 0

    def take(self, history: list[Event], answer: list[Event], scope: str | None) -> tuple[int, list[Event]]:
        events, marks = [*history, *answer], [hash(scope)]
        for event in events:
            marks.append(hash((marks[-1], _gist(event))))
        known = max((at for at in range(1, len(history) + 1) if marks[at] in self._runs), default=0)
        if (run := self._runs.get(marks[known])) is None:
            run = self._count = self._count + 1
        self._runs.update(dict.fromkeys(marks[max(known, 1) :]))
        self._runs[marks[-1]] = run
        return run, events[known:]
