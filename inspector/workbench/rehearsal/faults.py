"""The faults that a drill plants, derived from slot types, and what each does to a line."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random
from typing import Literal

from inspector.protocol.profiles.profile import Profile
from inspector.values.slots import INT_RANGE
from inspector.workbench.rehearsal.cases import Case, codes_for, invent_value

FaultSite = Literal["draft", "transit", "relay", "receiver", "prepare", "commit", "wire"]
PLACES: dict[FaultSite, str] = {
    "draft": "Draft",
    "transit": "Transit",
    "relay": "Relay",
    "receiver": "Receiver",
    "prepare": "Tool, at prepare",
    "commit": "Tool, at commit",
    "wire": "Corruption",
}
KINDS = {
    "slip": "a slip",
    "other": "another value",
    "dropped": "dropped",
    "duplicated": "field doubled",
    "inserted": "field inserted",
    "swapped": "fields swapped",
    "unknown-code": "unknown code",
    "unknown-key": "unknown key",
    "bad-number": "bad number",
    "digit": "digit changed",
    "cut": "cut short",
}
_NUMERIC = ("money", "num", "days", "date", "time", "int:")
_LOOKALIKES = (("l", "1"), ("o", "0"), ("m", "rn"), ("i", "l"), ("e", "c"))


@dataclass(frozen=True, slots=True)
class PlantedFault:
    place: FaultSite
    kind: str  # a key of KINDS
    slot: str
    value: str | None = None  # the wrong value; for swapped fields and an unknown key, the other key

    @property
    def title(self) -> str:
        return f"{PLACES[self.place]}: {KINDS[self.kind]}"

    def describe(self, case: Case) -> str:
        right = case.route[1] if self.slot == "to" else case.values.get(self.slot)
        word = f"{self.slot}={right}"
        return {
            "dropped": f"{word} is left out",
            "duplicated": f"{word} is written twice",
            "inserted": f"{self.slot}={self.value} is put in",
            "swapped": f"{self.slot} and {self.value} trade values",
            "unknown-key": f"{word} becomes {self.value}={right}",
            "cut": f"the line ends inside {word}",
        }.get(self.kind, f"{word} becomes {self.value}")

    def spoil(self, slots: dict[str, str]) -> list[tuple[str, str]]:
        """A handover's slots, in order, after this fault."""
        key, other = self.slot, self.value or ""
        pairs = list(slots.items())
        if self.kind == "inserted":
            return [*pairs, (key, other)]
        at = list(slots).index(key)
        before, after = pairs[:at], pairs[at + 1 :]
        if self.kind == "cut":
            return [*before, (key, slots[key][: len(slots[key]) // 2])]
        if self.kind == "swapped":
            return list({**slots, key: slots[other], other: slots[key]}.items())
        instead = {"dropped": [], "duplicated": [pairs[at]] * 2, "unknown-key": [(other, slots[key])]}
        return [*before, *instead.get(self.kind, [(key, other)]), *after]


def derive_faults(profile: Profile, case: Case, key: str, rng: Random) -> Iterator[PlantedFault]:
    """Every fault that can befall one slot of a case: `to`, `item`, or one of its values."""
    if key == "to":
        bystanders = [agent for agent in (*profile.agents, "human") if agent not in case.route[:2]]
        yield from (PlantedFault("draft", "other", "to", agent) for agent in bystanders[:1])
        return
    value = case.values[key]
    wrong = {"slip": slip(profile, key, value, rng), "other": another(profile, key, value, rng)}
    handed = key not in case.looked_up
    for place in PLACES:
        on_a_line = place in ("draft", "transit", "relay")
        if place == "wire" or (on_a_line and not handed) or (place == "relay" and len(case.route) < 3):
            continue
        yield from (PlantedFault(place, kind, key, found) for kind, found in wrong.items() if found)
        if on_a_line:
            yield PlantedFault(place, "dropped", key)
    if handed:
        yield from _corruptions(profile, case, key, rng)
    else:
        yield PlantedFault("wire", "inserted", key, wrong["other"] or value)


def _corruptions(profile: Profile, case: Case, key: str, rng: Random) -> Iterator[PlantedFault]:
    value, slot_type = case.values[key], profile.type_of(key).removeprefix("list:")
    yield from (PlantedFault("wire", kind, key) for kind in ("dropped", "duplicated", "cut"))
    keys = list(case.handed)
    rest = keys[keys.index(key) + 1 :] + keys[: keys.index(key)]
    if neighbour := next((other for other in rest if case.values[other] != value), None):
        yield PlantedFault("wire", "swapped", key, neighbour)
    misspelt = key + key[-1]
    while misspelt in profile.slot_types:
        misspelt += key[-1]
    yield PlantedFault("wire", "unknown-key", key, misspelt)
    if slot_type.startswith("enum:"):
        yield PlantedFault("wire", "unknown-code", key, max(profile.enums[slot_type[5:]], key=len) + "X")
    elif slot_type.startswith(_NUMERIC):
        yield PlantedFault("wire", "bad-number", key, f"{value[:1]},{value[1:]}")
    if not slot_type.startswith("enum:") and (changed := _digit_changed(value, rng)):
        yield PlantedFault("wire", "digit", key, changed)


def slip(profile: Profile, key: str, value: str, rng: Random) -> str | None:
    """A near miss that is still of the slot's type: a digit, a day late, off by one, a look-alike."""
    slot_type = profile.type_of(key).removeprefix("list:")
    if codes_for(profile, key):
        return None
    if slot_type == "date":
        return f"{datetime.strptime(value, '%Y%m%d') + timedelta(days=1):%Y%m%d}"
    if slot_type == "time":
        return f"{datetime.strptime(value, '%Y%m%dT%H%MZ') + timedelta(hours=1):%Y%m%dT%H%MZ}"
    if bounds := INT_RANGE.fullmatch(slot_type):
        near = [n for n in (int(value) + 1, int(value) - 1) if int(bounds[1]) <= n <= int(bounds[2])]
        return str(near[0]) if near else None
    if slot_type in ("money", "num", "days"):
        return _digit_changed(value, rng)
    return _digits_swapped(value) or _digit_changed(value, rng) or _lookalike(value)


def another(profile: Profile, key: str, value: str, rng: Random) -> str | None:
    """An unrelated value of the slot's type; None where the type has only the one."""
    if key == "item":
        return f"{value.partition(':')[0]}:R{rng.randrange(70_000, 100_000)}"
    if codes := codes_for(profile, key):
        stops = [code for code in profile.guide.slot(key).stops if not profile.decoders[key](code)[1]]
        others = [code for code in codes if code != value] or [code for code in stops if code != value]
        return rng.choice(others) if others else None
    tries = (invent_value(profile, key, rng) for _ in range(40))
    return next((other for other in tries if other != value), None)


def _digit_changed(value: str, rng: Random) -> str | None:
    places = [at for at, character in enumerate(value) if character.isdigit()]
    if not places:
        return None
    at = rng.choice(places)
    return value[:at] + rng.choice("123456789".replace(value[at], "")) + value[at + 1 :]


def _digits_swapped(value: str) -> str | None:
    for at in reversed(range(len(value) - 1)):
        pair = value[at : at + 2]
        if pair.isdigit() and pair[0] != pair[1]:
            return value[:at] + pair[::-1] + value[at + 2 :]
    return None


def _lookalike(value: str) -> str:
    local, at, rest = value.rpartition("@")
    swaps = (rest.replace(real, fake, 1) for real, fake in _LOOKALIKES if real in rest)
    return local + at + next(swaps, rest + rest[-1:])
