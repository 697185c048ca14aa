"""Plain words that may bear on a hold and that no rule has read, such as "Stop: hold CI-3003"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from inspector.audit.model import Chain, Message
from inspector.signoff.holds.causes import words_of
from inspector.values.characters import visible
from inspector.values.names import name_words
from inspector.values.sameness import item_key
from inspector.values.times import plain_time
from inspector.views import sentences
from inspector.workspace.listing import Condition, Listing
from inspector.workspace.summary import Summary

if TYPE_CHECKING:
    from inspector.workspace.workspace import Workspace

# Only a chain that holds prose has conventions to keep.
_UNFINISHED_PROSE = Condition(
    "c.outcome NOT IN ('done', 'wrong') AND EXISTS (SELECT 1 FROM conventions WHERE chain = c.key)"
)
_ID = re.compile(r"[^\W_]+(?:[-/_.,][^\W_]+)*")
_STOPS_ALL = re.compile(
    r"\b(stop|hold|pause|halt|suspend|freeze|cancel|do not|don.t|no more)\b[^.\d\n]{0,30}\b(payments|everything|run)\b"
)
_TELLING_DIGITS = 3  # fewer may be any number
_MOST = 3


class Aside(NamedTuple):
    chain: str
    time: float | None
    sentence: str


class Asides:
    """They are quoted for a person to read, and never interpreted."""

    def __init__(self, workspace: Workspace, chains: Listing) -> None:
        self._workspace, self._chains = workspace, chains
        self._prose_of = cache(self._read)

    @cached_property
    def _words(self) -> list[tuple[str, str, bool]]:
        """Each chain's id, its casefolded text, and whether that may stop everything. The latest is first."""
        query = "SELECT id, words FROM chosen c JOIN words ON chain = c.key ORDER BY position DESC"
        found = self._chains.where(_UNFINISHED_PROSE).rows(query)
        return [(id_, words, bool(_STOPS_ALL.search(words))) for id_, words in found]

    def _read(self, id_: str) -> tuple[Summary, list[Message]]:
        summary = self._chains.with_id(id_)
        assert summary is not None
        messages = self._workspace.chain(summary).messages
        is_prose = messages[0].form == "prose"
        return summary, [
            m for m in reversed(messages) if m.form == "prose" and (is_prose or m.role == "status")
        ]

    def about(self, chain: Chain, item: str, others: Listing) -> tuple[Aside, ...]:
        """The latest few that name its item or, belonging to no item, name its party or stop everything."""
        return tuple(islice(self._about(chain, item, others), _MOST))

    def _about(self, chain: Chain, item: str, others: Listing) -> Iterator[Aside]:
        party = name_words(sentences.party(chain))[:1]
        number = "".join(re.findall(r"\d+", item)[-1:]).lstrip("0")
        ids = {item_key(item), *[number] * (len(number) >= _TELLING_DIGITS)} - {""}
        clues = list(filter(None, (number or item_key(item), *party)))
        for id_, words, stops_all in self._words:
            is_own = id_ == chain.id
            if (is_own and chain.messages[0].form == "prose") or not (
                stops_all or any(c in words for c in clues)
            ):
                continue
            summary, messages = self._prose_of(id_)
            for message in messages:
                text = message.entry.text.casefold()
                is_adrift = not summary.item or (message.role == "status" and message.inferred)
                is_theirs = not is_adrift and party and name_words(summary.party)[:1] not in ((), party)
                names_item = not (is_theirs or ids.isdisjoint(map(item_key, _ID.findall(text))))
                is_wider = is_adrift and (_STOPS_ALL.search(text) or set(party) & set(name_words(text)))
                if (names_item or is_wider) and (is_own or others.with_id(id_)):
                    yield Aside(id_, message.entry.time, _quoted(message))


def _quoted(message: Message) -> str:
    when = "" if message.entry.time is None else f" on {plain_time(message.entry.time)}"
    return visible(f"{(message.sender or 'someone').capitalize()} wrote{when}: “{words_of(message)}”")
