"""Calls that a model's history still shows, though their own spans may have been dropped."""

from collections.abc import Iterable, Iterator, Sequence

from inspector.logs.readers.traces.events import At, Called, Event, Prompted, Returned, mappings
from inspector.logs.readers.traces.recent import Recent
from inspector.logs.readers.traces.transcripts import turn_events
from inspector.logs.readers.traces.transfers import transfer_in


def since_prompt(turns: object, at: At) -> list[Event]:
    """From a person's last turn on. What came before that was an earlier run's work."""
    history: list[Event] = []
    for turn in reversed(mappings(turns)):
        history[:0] = turn_events(turn, at)
        if history and isinstance(history[0], Prompted):
            break
    return history


def recalled(history: Sequence[Event]) -> Iterator[Called]:
    """Those with an id and a result, which is what makes each known again."""
    results = {event.id: event for event in history if isinstance(event, Returned) and event.id}
    holder = None
    for called in (event for event in history if isinstance(event, Called)):
        if transfer := transfer_in(called.call):
            holder = transfer.receiver if transfer.shared else holder
        elif result := results.get(called.call.id or ""):
            call = called.call.answer(result.result, result.error)
            yield called._replace(agent=called.agent or holder, call=call, recalled=True)


class KnownCalls:
    """Tells a recalled call that is news from one that has been told."""

    def __init__(self) -> None:
        self._ids: Recent[str, None] = Recent()
        # By trace and tool, how many such calls have yet to be recalled.
        self._without_id: Recent[tuple[str | None, str], int] = Recent()

    def news(self, events: Iterable[Event]) -> Iterator[Event]:
        return (event for event in events if not isinstance(event, Called) or self._is_news(event))

    def _is_news(self, called: Called) -> bool:
        tool, id_ = (called.at.trace, called.call.name), called.call.id
        if id_ is None:
            self._without_id[tool] = self._without_id.get(tool, 0) + 1
            return True
        is_known, self._ids[id_] = id_ in self._ids, None
        if called.recalled and not is_known and self._without_id.get(tool):
            self._without_id[tool] -= 1
            return False
        return not (called.recalled and is_known)
