"""A profile loads with a mistyped safeguard, which then never fires. No tool is called under one."""

from collections.abc import Iterator

from inspector.errors import InspectorError
from inspector.protocol.profiles.profile import Profile
from inspector.values.slots import NUMERIC_TYPES


def require_working(profile: Profile) -> None:
    if idle := next(_idle(profile), None):
        raise InspectorError(
            f"The {profile.name} profile cannot guard a tool, because {idle}. "
            "Mend the errors that handover profile check lists."
        )


def _idle(profile: Profile) -> Iterator[str]:
    guide = profile.guide
    for key, slot in guide.guarded:
        for value in (*slot.stops, *slot.waits):
            if not _can_be(profile, key, value):
                yield f"{key} can never be '{value}', which is meant to stop an act"
        if slot.positive and not _is_figure(profile, key):
            yield f"{key} is to be above zero, and is not a number"
    for code, ask in guide.asks.items():
        if ask.master and not guide.name_slot:
            yield f"{code} is checked against the master, and no slot names the party"
        for limit in ask.limits:
            is_reached = all(_can_be(profile, key, value) for key, value in limit.when.items())
            if not (is_reached and limit.bounds and _is_figure(profile, limit.slot)):
                yield f"the limit of {code} on '{limit.slot}' can never apply"


def _is_figure(profile: Profile, key: str) -> bool:
    return key.startswith("x_") or (
        key in profile.slot_types and profile.type_of(key).startswith(NUMERIC_TYPES)
    )


def _can_be(profile: Profile, key: str, value: str) -> bool:
    if value.split() != [value]:
        return False
    return not profile.decoders[key](value)[1] if key in profile.slot_types else key.startswith("x_")
