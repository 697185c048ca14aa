"""Which of the lines seen in spans and transcripts were sent. One that later inputs repeat as history was sent once."""

import re
from collections.abc import Sequence
from typing import Any

from inspector.logs.entry import Entry

# Its time, that time as written, the text, the line of the file, its conversation, and its list of turns or 0.
Sighting = tuple[float | None, str | None, str, int, str | None, int]

_REPLY = re.compile(r" re=(\S+)")


class Sent:
    def __init__(self) -> None:
        self._sent: dict[object, int] = {}
        self._named: dict[tuple[str | None, str], str] = {}
        self._calls: dict[object, int] = {}

    def walk(self, items: Sequence[Sighting]) -> list[Entry | None]:
        """For sightings in the order of their times: the message, or None for a repeat."""
        found: list[Entry | None] = []
        for time, when, text, number, scope, transcript in items:
            # The same words are another message if they answer another one, and a call made twice is two calls.
            reply = _REPLY.search(text) if " AN " in text[:8] else None
            key = scope, text, reply and self._named.get((scope, reply[1]))
            self._named[scope, "".join(text.split(" ", 3)[2:3])] = text
            repeats = 1
            if transcript and text.startswith("ACT"):
                repeats = self._calls[transcript, key] = self._calls.get((transcript, key), 0) + 1
            if repeats > self._sent.get(key, 0):
                self._sent[key] = repeats
                found.append(Entry(text, number, time, when, scope=scope))
            else:
                found.append(None)
        return found

    def bookmark(self) -> Any:
        return self._sent.copy(), self._named.copy(), self._calls.copy()

    def go_to(self, bookmark: Any) -> None:
        self._sent, self._named, self._calls = map(dict.copy, bookmark)
