"""Names that lead nowhere, and broken templates and patterns. Each leaves a profile loading with a safeguard off."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from inspector.books.headings import ROLES
from inspector.protocol.profiles.lineage import Document
from inspector.protocol.profiles.profile import Profile
from inspector.protocol.profiles.soundness import ProfileFault, nearest
from inspector.workbench.profiles.editing.names import Names
from inspector.workbench.profiles.editing.places import place_of
from inspector.workbench.profiles.editing.shapes import Spot, texts_in

_NOUNS = {"target": "slot", "use": "ask", "message": "message type", "book": "kind of book"}
_OPTIONAL = ("unit", "sender", "approval_slot")
_SLOT = re.compile(r"\{(\w+)\}")
_CHOOSE = "Choose one that the profile has."
_Fault = tuple[str, str]


def broken_mentions(document: Document, profile: Profile) -> Iterator[ProfileFault]:
    names = Names(dict(profile.document))
    for spot in texts_in(document):
        if spot.value or not (spot.path[-1] in _OPTIONAL or "expect" in spot.path):
            yield from (ProfileFault(place_of(spot.path), *fault) for fault in _faults(spot, names, profile))


def _faults(spot: Spot, names: Names, profile: Profile) -> Iterator[_Fault]:
    text, holds = spot.value, spot.shape.holds
    if holds == "template":
        yield from _template(text, names, profile)
    elif holds == "pattern" and (odd := re.search(r"[\x00-\x08]", text)):
        yield (
            f"The pattern holds the control character {odd[0]!a}, so it never matches.",
            r"In JSON, write \\b for \b.",
        )
    elif holds == "target" and "." in text:
        key, _, part = text.partition(".")
        if part not in map(str, range(len(profile.guide.slot(key).parts))):
            yield f"'{text}' is not a part of a slot.", "Parts are numbered from 0."
    elif (known := names.known(holds, spot.slot)) is not None:
        is_free = (holds in ("slot", "target") and text.startswith("x_")) or (
            holds == "target" and text in ROLES
        )
        if text not in known and not is_free:
            noun = f"code of {spot.slot}" if holds == "value" else _NOUNS.get(holds, holds)
            reason = (
                f"'{text}' is an unknown {noun}, so this has no effect." if text else f"No {noun} is chosen."
            )
            yield reason, _meant_slot(text, profile) if noun == "slot" else nearest(text, known, _CHOOSE)
    elif holds == "value" and re.search(r"\s", text):
        yield (
            f"On a line, {spot.slot} can never be '{text}'.",
            "Spell it with no space.",
        )
    elif (
        holds == "value" and spot.slot in profile.decoders and (fault := profile.decoders[spot.slot](text)[1])
    ):
        yield f"{spot.slot} can never be '{text}', so this has no effect.", f"It {fault[1]}."


def _meant_slot(text: str, profile: Profile) -> str:
    """By its label and other names too. The core's slots are seldom what was meant."""
    keys = ("item", *profile.own_slots)
    called = {
        name.lower(): key
        for key in keys
        for name in (profile.label(key), *profile.guide.slot(key).names, key)
    }
    near = get_close_matches(text.lower(), called, n=1)
    return f"Did you mean '{called[near[0]]}'?" if near else _CHOOSE


def _template(text: str, names: Names, profile: Profile) -> Iterator[_Fault]:
    for key in _SLOT.findall(text):
        if key not in names.types and not key.startswith("x_"):
            reason = f"The wording names the unknown slot '{key}', so it is never used."
            yield reason, _meant_slot(key, profile)
    if odd := re.search(r"[\[\]{}]", re.sub(r"\[([^\[\]]*)\]", r"\1", _SLOT.sub("", text))):
        yield (
            f"The wording has a stray {odd[0]}.",
            "Write {slot} for a value, and [ ] round an optional part.",
        )
