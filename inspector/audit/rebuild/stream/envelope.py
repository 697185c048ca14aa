"""The little of a message that says where it belongs. The stream is sequential, so it reads no more than this."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from inspector.logs.entry import Entry
from inspector.logs.messages import block_heading, is_line
from inspector.protocol.profiles.profile import ROUTING

CLOSERS = frozenset(("DN", "UN", "FL", "CX"))
_TYPES = CLOSERS | {"HO", "RB", "AQ", "AN", "ST"}
_BLOCKS = {"READBACK": "RB", "DONE": "DN", "ACT": "ACT"}
_LINKS = re.compile(r" (re|from|to|item|ask|ctx|val|out|h)=([^ ]+)")
_SLOTS = re.compile(r" (\w+)=([^ ]+)")


class Envelope(NamedTuple):
    kind: str  # a line's type, ACT, call or prose
    id: str | None
    re: str | None
    sender: str | None
    receiver: str | None
    item: str | None = None
    ask: str | None = None
    answer: str | None = None
    undoes: str | None = None  # the first id in its context


def envelope(entry: Entry) -> Envelope:
    text = entry.text
    if entry.logged.call or entry.logged.handoff:
        return Envelope("call" if entry.logged.call else "prose", None, None, entry.sender, entry.receiver)
    if heading := block_heading(text):
        return Envelope(_BLOCKS[heading[0]], None, heading[1], entry.sender, entry.receiver)
    if not is_line(text):
        return Envelope("prose", None, None, entry.sender, entry.receiver)
    head = text.partition(" // ")[0]
    slots = dict(reversed(_LINKS.findall(f" {head}")))
    kind, id_ = _opening(head)
    if entry.role in ("handover", "reissue"):
        kind = "HO"
    said = slots.get
    return Envelope(
        kind or guess_type(slots),
        id_,
        said("re"),
        entry.sender or said("from"),
        entry.receiver or said("to"),
        said("item"),
        said("ask"),
        said("val"),
        said("ctx", "").partition("+")[0] or None,
    )


def differences(one: str, other: str) -> int:
    """In how many of the slots that both lines have they differ, routing apart."""
    first, second = (dict(_SLOTS.findall(text.partition(" // ")[0])) for text in (one, other))
    return sum(second.get(key, value) != value for key, value in first.items() if key not in ROUTING)


def message_id(text: str) -> str | None:
    """The id, if the text is a line."""
    return _opening(text)[1]


def _opening(text: str) -> tuple[str | None, str | None]:
    """The type and the id, of which a broken line may lack either."""
    kind, last = None, ""
    for word in text.split(None, 3)[:3]:
        if "=" in word:
            break
        last = word
        if kind is None and word.upper() in _TYPES:
            kind = word.upper()
    return kind, last if "-" in last else None


def guess_type(slots: Iterable[str]) -> str:
    """What a line with no usable type was meant to be."""
    keys = set(slots)
    signs = (("val", "AN"), ("out", "DN"), ("h", "RB"), ("need", "AQ"), ("ask", "HO"))
    return next((kind for key, kind in signs if key in keys), "ST")
