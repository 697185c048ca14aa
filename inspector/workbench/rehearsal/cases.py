"""Made-up work for any profile: a cast of agents, an item, and a value of the right type for each slot."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from random import Random

from inspector.audit.rules.demands import applies, is_beyond
from inspector.errors import InspectorError
from inspector.protocol.profiles.profile import ROUTING, Profile
from inspector.values.formats import Part
from inspector.values.slots import INT_RANGE, NUMERIC_TYPES

FIRST_DAY = date(2026, 1, 5)
_UNLISTED_CAST = ("planner", "relay", "dispatcher", "actor")
_SYLLABLES = ("al", "bel", "cor", "dun", "el", "fen", "gil", "hol", "kel", "lor", "mil", "nor", "os", "tal")
_UNREAL = {
    "token": "EXAMPLE",
    "ref": "EXAMPLE",
    "money": "0.01",
    "num": "0.1",
    "date": "20000101",
    "time": "20000101T0000Z",
}
_FAR_FUTURE = 3650  # days; a made-up deadline must outlast any rehearsed log


@dataclass(frozen=True, slots=True)
class Case:
    """One approved piece of work. Values are spelled as on a line."""

    ask: str
    values: Mapping[str, str]  # the item first
    route: tuple[str, ...]  # from the first sender to the agent that acts
    looked_up: frozenset[str] = frozenset()  # execution slots that the handover leaves to the receiver
    tool: str = ""  # which of the ask's tools is called; by default the first

    @property
    def handed(self) -> dict[str, str]:
        return {key: value for key, value in self.values.items() if key not in self.looked_up}


def cast(profile: Profile, ask: str | None = None) -> tuple[str, ...]:
    """The ask's route, or else up to four agents. Those that may add slots when they forward are the natural relays."""
    if len(route := profile.guide.ask(ask).route) > 1:
        return tuple(route)
    listed = [agent for agent in profile.agents if agent != "human"]
    if not profile.agents:
        return _UNLISTED_CAST
    if not listed:
        raise InspectorError(f"The {profile.name} profile lists no agent besides human, so nobody can act.")
    if len(listed) < 4:
        return ("human", *listed)
    ends = [agent for agent in listed if agent not in profile.guide.adds]
    first, *_, last = ends if len(ends) >= 2 else listed
    middle = [agent for agent in listed if agent not in (first, last)]
    return (first, *sorted(middle, key=lambda agent: agent not in profile.guide.adds)[:2], last)


def rehearsable_asks(profile: Profile) -> list[str]:
    """Acts first, then the profile's other asks; a core ask where it has none of its own."""
    own = [ask for ask in profile.enums["ask"] if ask not in profile.core["enums"]["ask"]]
    return [ask for ask in dict.fromkeys((*profile.exec, *own)) if ask != "UNDO"] or ["BUILD"]


def spare_slots(profile: Profile, ask: str) -> list[str]:
    """Slots that a handover of this ask may carry besides its usual ones, less those said to play no part in it."""
    taken = {*_usual_slots(profile, ask), *profile.guide.ask(ask).unused}
    return [key for key in profile.own_slots if key in profile.types["HO"].allowed and key not in taken]


def _usual_slots(profile: Profile, ask: str) -> list[str]:
    allowed = profile.types["HO"].allowed
    guarded = [key for key in profile.exec_slots(ask) if key not in ROUTING and key not in ("item", "ask")]
    required = [key for key in profile.types["HO"].required if key in profile.own_slots]
    guide = profile.guide.ask(ask)
    usual = (
        guarded or [key for key in profile.own_slots if key in allowed and key not in guide.unused] or ["pri"]
    )
    needed = [
        key for key in guide.needs if key in profile.slot_types and key not in (*ROUTING, "item", "ask")
    ]
    return list(dict.fromkeys((*usual, *required, *needed)))


def invent_case(profile: Profile, ask: str, number: int, rng: Random, extra: Iterable[str] = ()) -> Case:
    """Cases with different numbers have different items."""
    keys = (*_usual_slots(profile, ask), *extra)
    namespace = next(iter(profile.item_kinds), None) or profile.document.get("item_namespace") or "job"
    prefix = "".join(filter(str.isalnum, namespace.partition(":")[0])) or "job"
    values = {"item": f"{prefix}:R{10_000 + number}"}
    values.update((key, invent_value(profile, key, rng)) for key in keys)
    _balance(profile, values)
    _keep_within_limits(profile, ask, values, rng)
    allowed = profile.types["HO"].allowed
    looked_up = frozenset(key for key in keys if key in profile.slot_types and key not in allowed)
    return Case(ask, values, cast(profile, ask), looked_up)


def unreal_case(profile: Profile, ask: str) -> Case:
    """For an example in a prompt, where no value may look like a live one."""
    case, rng = invent_case(profile, ask, 1, Random(1)), Random(1)
    values = {
        key: _UNREAL.get(profile.type_of(key).removeprefix("list:"), value)
        if key in profile.own_slots
        else value
        for key, value in case.values.items()
    }
    values["item"] = f"{case.values['item'].partition(':')[0]}:EXAMPLE-0"
    _balance(profile, values)
    _keep_within_limits(profile, ask, values, rng)
    return replace(case, values=values)


def _balance(profile: Profile, values: dict[str, str]) -> None:
    """Make the profile's sum rules hold, or every made-up line would break them."""
    for rule in profile.guide.sums:
        keys = [rule["total"], *rule["parts"]]
        if not rule["parts"] or not all(key in values for key in keys):
            continue
        types = {profile.type_of(key) for key in keys}
        if types in ({"money"}, {"num"}, {"days"}):
            values[keys[0]] = str(sum(Decimal(values[key]) for key in rule["parts"]))
        else:
            for key in rule["parts"]:
                values[key] = "0.00" if profile.type_of(key) == "money" else "0"
            values[keys[1]] = values[keys[0]]


def _keep_within_limits(profile: Profile, ask: str, values: dict[str, str], rng: Random) -> None:
    limits = [
        limit
        for limit in profile.guide.ask(ask).limits
        if profile.type_of(limit.slot).startswith(NUMERIC_TYPES)
    ]
    limits = [limit for limit in limits if applies(profile, limit, values)]
    for key in dict.fromkeys(limit.slot for limit in limits if is_beyond(limit, values.get(limit.slot))):
        own = [limit for limit in limits if limit.slot == key]
        least = max((Decimal(limit.least) for limit in own if limit.least), default=None)
        most = min((Decimal(limit.most) for limit in own if limit.most), default=None)
        low = least if least is not None else Decimal(0) if most is None or most > 0 else 2 * most - 100
        high = most if most is not None else low + abs(low) + 100
        places = {"money": 2, "num": 1}.get(profile.type_of(key), 0)
        values[key] = f"{low + (high - low) * rng.randrange(30, 70) / 100:.{places}f}"
        for rule in profile.guide.sums:
            if rule["total"] == key and rule["parts"] and all(part in values for part in rule["parts"]):
                values.update(
                    dict.fromkeys(rule["parts"], f"{0:.{places}f}"), **{rule["parts"][0]: values[key]}
                )


def codes_for(profile: Profile, key: str) -> list[str]:
    """The closed set that a slot or its entries come from, less any that would stop an act."""
    slot_type = profile.type_of(key).removeprefix("list:")
    if slot_type.startswith("enum:"):
        codes = list(profile.enums[slot_type[5:]])
    elif slot_type == "agent":
        codes = list(profile.agents or _UNLISTED_CAST)
    else:
        codes = ["Y", "N"] if slot_type == "bool" else []
    stops = (*profile.guide.slot(key).stops, *profile.guide.slot(key).waits)
    return [code for code in codes if code not in stops] or codes


def invent_value(profile: Profile, key: str, rng: Random) -> str:
    slot_type, guide = profile.type_of(key).removeprefix("list:"), profile.guide.slot(key)
    if codes := codes_for(profile, key):
        return rng.choice(codes)
    if slot_type.startswith("enum:"):
        raise InspectorError(f"Slot '{key}' uses the enum '{slot_type[5:]}', which has no codes. Add one.")
    if guide.sample and slot_type in ("token", "ref", "money", "num") and re.search("[0-9]", guide.sample):
        return re.sub("[0-9]", lambda _: str(rng.randrange(1, 10)), guide.sample)
    if bounds := INT_RANGE.fullmatch(slot_type):
        low, high = int(bounds[1]), int(bounds[2])
        return str(rng.randint(max(low, 1) if guide.positive and high > 0 else low, high))
    if slot_type in ("date", "time"):
        ahead = rng.randrange(360) + (_FAR_FUTURE if key in ("due", "by", "exp") else 0)
        day = (FIRST_DAY + timedelta(ahead)).isoformat().replace("-", "")
        return day if slot_type == "date" else f"{day}T{rng.randrange(23):02}{rng.randrange(60):02}Z"
    if slot_type == "money":
        return f"{rng.randrange(100, 20_000)}.{rng.randrange(100):02}"
    if slot_type == "num":
        return f"{rng.randrange(10, 500)}.{rng.randrange(1, 10)}"
    if slot_type == "days":
        return str(rng.randrange(1, 90))
    if guide.parts and slot_type == "token":
        return "/".join(_part(part, rng) for part in guide.parts)
    if guide.is_name:
        return "".join(rng.choices(_SYLLABLES, k=6))  # so long that two chains hardly ever share a party
    kind = profile.format(key).kind
    if kind == "email":
        return f"office@{''.join(rng.choices(_SYLLABLES, k=3))}.example"
    if kind == "iban":
        number = rng.randrange(10**17, 10**18)
        return f"DE{98 - int(f'{number}131400') % 97:02}{number}"
    if kind == "account":
        return str(rng.randrange(10**9, 10**10))
    if kind == "name":
        return "_".join("".join(rng.choices(_SYLLABLES, k=3)).title() for _ in range(2))
    if guide.sample:
        return guide.sample + rng.choice(_SYLLABLES)
    return f"{key[:2].upper()}-{rng.randrange(100_000, 1_000_000)}"


def _part(part: Part, rng: Random) -> str:
    size = part.digits or 6
    digits = str(rng.randrange(10 ** (size - 1), 10**size))
    step = part.group or size
    return "-".join(digits[at : at + step] for at in range(0, size, step))
