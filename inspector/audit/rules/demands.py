"""What a version of a profile demands of one ask: the slots that it needs, its limits, and its stops."""

import re
from collections.abc import Iterator, Mapping

from inspector.audit.model import Chain, Message, Remark
from inspector.audit.rebuild.comparing import with_aliases
from inspector.audit.rules.rule import Code, Facts
from inspector.protocol.finding import Finding, Severity
from inspector.protocol.profiles.guide import LimitGuide
from inspector.protocol.profiles.profile import Profile
from inspector.values.sameness import held_of
from inspector.values.slots import Value, as_decimal, spell

CODES = {
    "needed": Code("Slot missing", "A first handover lacks a slot that the profile requires for its ask."),
    "limit": Code(
        "Beyond the limit",
        "A sum is outside a limit that the profile sets. A warning where it is not one plain figure.",
        harm="unauthorised",
    ),
    "version-assumed": Code(
        "Version assumed",
        "The log has no times, and the chain obeys one version of its profile but not another.",
    ),
}


def check_needs(chain: Chain, facts: Facts) -> Iterator[Finding]:
    """A slot that goes missing later is `dropped`. Prose may give one in words that were not understood."""
    first, ask = chain.first, chain.baseline.get("ask")
    if first is None or first.hop is None or not (needs := chain.profile.guide.ask(ask).needs):
        return
    is_shared = bool((handoff := first.entry.logged.handoff) and (handoff.wordless or handoff.shared))
    givers = chain.messages if is_shared else [first, *first.hop.issues]
    for key in needs:
        if not any(key in with_aliases(chain, message.values) for message in givers):
            note = f"{ask} needs the {chain.profile.noun(key)}, and the handover does not give it."
            severity: Severity = "warning" if first.form == "prose" or is_shared else "error"
            yield chain.placed(Finding("needed", severity, "value", note, key), first)


def check_limits(chain: Chain, facts: Facts) -> Iterator[Finding]:
    """Each sum is faulted where it first appears."""
    profile, seen = chain.profile, set()
    if not any(ask.limits for ask in profile.guide.asks.values()):
        return
    for message in chain.messages:
        if message.role not in ("handover", "reissue", "readback", "act", "report"):
            continue
        said = with_aliases(chain, message.values)
        work = {**with_aliases(chain, chain.baseline), **said}
        for limit in profile.guide.ask(work.get("ask")).limits if message.entry.delivered else ():
            value = said.get(limit.slot)
            if value is None or (limit.slot, value) in seen or not applies(profile, limit, work):
                continue
            if severity := _excess(limit, value):
                seen.add((limit.slot, value))
                shown = f"{profile.noun(limit.slot)} {profile.readable(limit.slot, value)}"
                verb = "is" if severity == "error" else "is not one plain figure, and may be"
                note = f"The {shown} {verb} beyond the limit for {work['ask']}: {limit.bounds}."
                yield chain.placed(
                    Finding("limit", severity, "value", note, limit.slot, None, spell(value)), message
                )


def applies(profile: Profile, limit: LimitGuide, values: Mapping[str, Value]) -> bool:
    """Leaving out the currency that a limit is for does not escape it."""
    return all(
        key not in values or held_of(profile.format(key), values[key], [code])
        for key, code in limit.when.items()
    )


def is_beyond(limit: LimitGuide, value: Value | None) -> bool:
    figure, least, most = map(as_decimal, (value, limit.least, limit.most))
    if figure is None:
        return False
    return (least is not None and figure < least) or (most is not None and figure > most)


def _excess(limit: LimitGuide, value: Value) -> Severity | None:
    """A value is within a limit only if every figure in it is known to be."""
    figures = re.split("[/+]", spell(value))
    beyond = [is_beyond(limit, figure) for figure in figures]
    if all(beyond):
        return "error"
    return "warning" if any(beyond) or None in map(as_decimal, figures) else None


def check_stops(chain: Chain, facts: Facts) -> Iterator[Finding]:
    """The last word on a slot before an act, in any form. A handover's own line is faulted as it is read."""
    profile = chain.profile
    for key, slot in profile.guide.guarded if chain.acts else ():
        if not slot.stops or (ask := chain.baseline.get("ask")) not in profile.exec:
            continue
        stopped, ran_at = None, chain.acts[0].at
        for message in chain.messages[: ran_at + 1]:
            value = with_aliases(chain, message.values).get(key)
            if value is None or not message.entry.delivered or not _states_work(chain, message, key):
                continue
            stops = held_of(profile.format(key), value, slot.stops)
            if stops and message.line and message.line.type == "HO" and key in message.values:
                stopped = None
                break
            stopped = (stopped or (message, stops)) if stops else None
        if stopped:
            message, codes = stopped[0], "+".join(stopped[1])
            note = f"The {profile.noun(key)} is given as {codes}, which stops {ask}, and the work ran."
            severity: Severity = "warning" if message.form == "prose" else "error"
            yield chain.placed(Finding("stop-flag", severity, "control", note, key, None, codes), message)


def _states_work(chain: Chain, message: Message, key: str) -> bool:
    """A report's other slots, such as a flag that it is now paid, describe what follows the act."""
    if message.role == "report":
        return key in chain.profile.exec_slots(chain.baseline.get("ask"))
    return message.role in ("handover", "reissue", "readback", "act")


def assumed_version(chain: Chain, rival: Chain, spared: Finding) -> Remark:
    note = (
        f"The log has no times, so this is judged by version {chain.profile.version} of {chain.profile.name}, "
        f"which it fits best. Version {rival.profile.version} would find: {spared.message} --as-of says which day it is."
    )
    return Remark(chain.origin(chain.messages[0]), "version-assumed", "warning", "control", note, 0)
