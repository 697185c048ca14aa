"""A file's times: which way they run, and when each conversation's log ends."""

import math
from array import array
from dataclasses import dataclass

from inspector.audit.rebuild.stream.strands import UNTIMED, Sighting
from inspector.audit.rebuild.stream.viewpoints import Glance


@dataclass(slots=True)
class Pace:
    """Of one file, as it is read."""

    start: float = UNTIMED  # its first time, which also serves for the entries before that
    moment: float = UNTIMED  # its latest
    end: float | None = None  # the greatest
    rises: int = 0
    falls: int = 0

    def step(self, time: float | None) -> None:
        if time is None or time == self.moment:
            return
        if self.moment == UNTIMED:
            self.start = time
        elif time > self.moment:
            self.rises += 1
        else:
            self.falls += 1
        self.moment = time
        if self.end is None or time > self.end:
            self.end = time

    def direction(self, glance: Glance) -> int:
        """-1 for a file with its newest message first. Where its times do not say, its replies do."""
        is_backwards = glance.runs_backwards if self.falls == self.rises else self.falls > self.rises
        return -1 if is_backwards else 1


class Clocks:
    """A chain is judged at the end of its conversation, or of its own log if that goes on for longer."""

    def __init__(self) -> None:
        self._conversations = array("d")  # by number. A large trace has very many
        self._families: dict[int, float] = {}

    def note(self, seen: Sighting, conversation: int) -> None:
        if conversation == len(self._conversations):
            self._conversations.append(-math.inf)
        if (time := seen.entry.time) is not None:
            if time > self._conversations[conversation]:
                self._conversations[conversation] = time
            if time >= self._families.get(seen.origin.family, time):
                self._families[seen.origin.family] = time

    def of(self, conversation: int, family: int) -> float | None:
        end = max(self._conversations[conversation], self._families.get(family, -math.inf))
        return None if end == -math.inf else end
