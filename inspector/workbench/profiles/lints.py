"""What is wrong with a profile, or likely to go wrong: each with its place and its remedy."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any, Literal

from inspector.protocol.finding import listed
from inspector.protocol.profiles.catalog import (
    ProfileError,
    bundled_profile,
    core_document,
    read_document,
    resolve,
)
from inspector.protocol.profiles.guide import Guide, LimitGuide
from inspector.protocol.profiles.profile import Profile
from inspector.protocol.profiles.soundness import nearest
from inspector.values.characters import visible
from inspector.values.slots import NUMERIC_TYPES, as_decimal
from inspector.workbench.profiles.editing.mentions import broken_mentions
from inspector.workbench.profiles.editing.places import place_of
from inspector.workbench.profiles.editing.shapes import strays, walk
from inspector.workbench.profiles.pins import PinResult, run_pins
from inspector.workbench.rehearsal.cases import codes_for
from inspector.workbench.rehearsal.plants import seems_an_act
from inspector.workbench.rehearsal.scripts import ignored_slots

_PLAIN_ANSWERS = ("Y", "N")
_PLACEHOLDER = re.compile(r"example|sample|yyyy|owner|name|xxx|[:#!-]0+$|[<{…]", re.IGNORECASE)
_ACCOUNT = re.compile(r"\b(?:acct|account|iban|wallet)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Lint:
    severity: Literal["error", "warning"]
    code: str
    place: str  # a path into the JSON, or a line and column
    reason: str
    remedy: str

    def __str__(self) -> str:
        return visible(f"{self.severity}: {self.place}: {self.reason} {self.remedy}")


@dataclass(frozen=True, slots=True)
class Checkup:
    profile: Profile | None  # None where it does not load
    lints: list[Lint]  # errors first
    pins: Sequence[PinResult] = ()

    @property
    def errors(self) -> int:
        return sum(lint.severity == "error" for lint in self.lints)


def check_profile(
    content: str | bytes, name: str = "untitled", live_items: Collection[str] = (), path: Path | None = None
) -> Checkup:
    """Lint a profile's text and run its pinned examples. `live_items` are those in the open logs."""
    try:
        document = read_document(content, "")
    except ProfileError as error:
        place, _, reason = str(error).removeprefix(": ").partition(": ")
        place, reason = (place, reason) if reason and place.startswith("line") else ("text", str(error)[2:])
        return Checkup(
            None, [Lint("error", "json", place, reason[:1].upper() + reason[1:], "Mend the JSON.")]
        )
    if document == core_document():
        return Checkup(bundled_profile("core"), [])
    whole, faults = resolve(document, path)
    if faults:
        return Checkup(None, [Lint("error", "unsound", f.place, f.reason, f.remedy) for f in faults])
    profile = Profile(whole.get("profile") or name, whole, core_document(), path)
    pins = list(run_pins(profile))
    lints = [
        *(Lint("error", "dangling", f.place, f.reason, f.remedy) for f in broken_mentions(document, profile)),
        *_pinned(pins),
        *_demands(profile),
        *_idle_rules(profile),
        *_loopholes(profile),
        *_unlimited_units(profile),
        *_free_text_triggers(profile),
        *_codes(profile),
        *_acts(profile),
        *_slots(document),
        *_legend_examples(profile, live_items),
        *_unread_keys(document),
    ]
    return Checkup(profile, sorted(lints, key=lambda lint: lint.severity), pins)


def _warning(code: str, place: str, reason: str, remedy: str) -> Lint:
    return Lint("warning", code, place, reason, remedy)


def _pinned(pins: list[PinResult]) -> Iterator[Lint]:
    for pin in pins:
        if not pin.holds:
            named = f"The pin “{pin.name}” does not hold. " * ("pins" in pin.place)
            yield Lint("error", "example", pin.place, named + pin.reason, "Change the profile, or the pin.")
        elif pin.is_vague:
            yield _warning(
                "vague-pin", pin.place, pin.reason, "Pin it from Compose, with the finding that it must give."
            )


def _demands(profile: Profile) -> Iterator[Lint]:
    """Safeguards that could never fire, or never be met."""
    for ask, guide in profile.guide.asks.items():
        place = f"inspector.asks.{ask}"
        for key in guide.needs:
            if key in profile.slot_types and key not in profile.types["HO"].allowed:
                reason = f"{ask} needs {key}, which a handover may not carry."
                yield Lint("error", "demand", f"{place}.needs", reason, "Add HO to the slot's types.")
        for at, limit in enumerate(guide.limits):
            if reason := _limit_fault(profile, limit):
                yield Lint(
                    "error", "demand", f"{place}.limits[{at}]", reason, "Mend the limit, or remove it."
                )
        if guide.master and not profile.guide.name_slot:
            reason = f"{ask} is checked against the master, but no slot names the party, so no row is found."
            remedy = "Mark the slot that does with Names the party (is_name)."
            yield Lint("error", "demand", f"{place}.master", reason, remedy)
        if guide.route and (len(guide.route) < 2 or len(set(guide.route)) < len(guide.route)):
            reason = f"The route of {ask} is not two or more different agents."
            yield Lint("error", "demand", f"{place}.route", reason, "List each agent once, in order.")


def _is_no_figure(profile: Profile, key: str) -> bool:
    return key in profile.slot_types and not profile.type_of(key).startswith(NUMERIC_TYPES)


def _idle_rules(profile: Profile) -> Iterator[Lint]:
    """Rules on figures that are set on something else."""
    for key, slot in profile.guide.slots.items():
        if slot.positive and _is_no_figure(profile, key):
            reason = f"{key} is not a sum or a number, so it is never held above zero."
            yield Lint(
                "error", "demand", f"inspector.slots.{key}.positive", reason, "Give it a numeric type."
            )
        if slot.unit == key:
            reason = f"{key} cannot be its own unit."
            yield Lint("error", "demand", f"inspector.slots.{key}.unit", reason, "Choose another slot.")
    for at, rule in enumerate(profile.guide.sums):
        words = [key for key in (rule["total"], *rule["parts"]) if _is_no_figure(profile, key)]
        if words or not rule["parts"]:
            reason = f"{words[0]} is not a sum or a number" if words else "The sum has no parts"
            remedy = "Mend the rule, or remove it."
            yield Lint(
                "error", "demand", f"inspector.sums[{at}]", f"{reason}, so nothing is added up.", remedy
            )


def _loopholes(profile: Profile) -> Iterator[Lint]:
    """Notes that are well formed, and switch a check off."""
    guide = profile.guide
    for alias, key in guide.aliases.items():
        if alias in profile.slot_types:
            reason = f"{alias} is a slot of its own, yet a readback may give it in place of {key}."
            yield _warning("loophole", f"inspector.aliases.{alias}", reason, "Remove the alias.")
    for code, effect in guide.answers.items():
        if effect == "proceed" and Guide({}).meaning(code) in ("refuse", "wait"):
            reason = f"The answer {code} usually stops an act, and here it lets one run."
            yield _warning("loophole", f"inspector.answers.{code}", reason, "Use another code to go ahead.")
    for name, tool in guide.tools.items():
        for slot, argument in ignored_slots(profile, tool).items():
            reason = f"{tool.ask} is done with {slot}, yet the argument {argument} is ignored."
            yield _warning("loophole", f"inspector.tools.{name}", reason, f"Give it the slot {slot}.")
    for ask, notes in guide.asks.items():
        for limit in notes.limits:
            if limit.slot in notes.unused and limit.slot not in profile.exec_slots(ask):
                reason = f"{ask} limits {limit.slot}, yet it is said to play no part, so the drill skips it."
                yield _warning("loophole", f"inspector.asks.{ask}.unused", reason, "Guard it.")


def _unlimited_units(profile: Profile) -> Iterator[Lint]:
    """A limit for one currency leaves a sum in any other unbounded."""
    for ask, notes in profile.guide.asks.items():
        for key in dict.fromkeys(limit.slot for limit in notes.limits if limit.most):
            unit = profile.guide.slot(key).unit
            covered = {limit.when.get(unit) for limit in notes.limits if limit.slot == key and limit.most}
            if not unit or None in covered:
                continue
            codes = codes_for(profile, unit)
            if others := [code for code in codes if code not in covered] if codes else [f"any other {unit}"]:
                reason = f"{ask} has no upper limit on {key} in {listed(others[:6])}."
                remedy = f"Add one for each {unit}, or one for all."
                yield _warning("loophole", f"inspector.asks.{ask}.limits", reason, remedy)


def _free_text_triggers(profile: Profile) -> Iterator[Lint]:
    """A safeguard that waits for one spelling of free text lets every other through."""
    guide = profile.guide
    triggers = [
        (f"inspector.slots.{key}.{kind}", key, values[0])
        for key, slot in guide.slots.items()
        for kind, values in (("stops", slot.stops), ("waits", slot.waits))
        if values
    ]
    triggers += [
        (f"inspector.asks.{ask}.limits[{at}].when", key, value)
        for ask, notes in guide.asks.items()
        for at, limit in enumerate(notes.limits)
        for key, value in limit.when.items()
    ]
    for place, key, value in triggers:
        is_text = key in profile.own_slots and profile.type_of(key).endswith(("token", "ref"))
        form = profile.format(key)
        if (
            is_text
            and form.kind not in ("account", "iban", "email")
            and not form.caseless
            and " " not in value
        ):
            reason = f"{key} is free text, so this misses any other spelling of '{value}'."
            yield _warning("loophole", place, reason, "Give the slot a set of codes, or mark it Any case.")


def _limit_fault(profile: Profile, limit: LimitGuide) -> str:
    least, most = as_decimal(limit.least), as_decimal(limit.most)
    if _is_no_figure(profile, limit.slot):
        return f"{limit.slot} is not a sum or a number, so it can have no limit."
    if least is not None and most is not None and least > most:
        return f"No value is {limit.bounds}."
    return "" if limit.bounds else f"The limit on {limit.slot or 'this slot'} has no bound."


def one_edit_apart(one: str, other: str) -> bool:
    """A character added, lost or changed, or two neighbours swapped."""
    if one == other or abs(len(one) - len(other)) > 1:
        return False
    at = next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), None)
    if at is None:
        return True
    a, b = one[at:], other[at:]
    return a[1:] == b[1:] or a[1:] == b or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])


def _codes(profile: Profile) -> Iterator[Lint]:
    answers = {code.upper() for code in (*_PLAIN_ANSWERS, *profile.enums.get("ans", {}))}
    for enum, codes in profile.enums.items():
        core = profile.core["enums"].get(enum, {})
        places = {
            code: f"asks.{code}"
            if enum == "ask" and code in profile.document.get("asks", {})
            else f"enums.{enum}.{code}"
            for code in codes
            if code not in core
        }
        if not codes:
            yield _warning("empty-enum", f"enums.{enum}", f"The enum '{enum}' has no codes.", "Add some.")
        for code, place in places.items():
            if enum != "ans" and code.upper() in answers:
                reason = f"The code '{code}' is spelled like an answer, so a reader may take it for one."
                yield _warning("like-answer", place, reason, "Give one of the two another spelling.")
        for one, other in combinations(codes, 2):
            if other in places and (one_edit_apart(one, other) or one.upper() == other.upper()):
                reason = f"'{one}' and '{other}' are one edit apart, so a typo turns one into the other."
                yield _warning("near-codes", places[other], reason, "Spell them further apart.")


def _weighty(profile: Profile, key: str) -> bool:
    named = f"{key.replace('_', ' ')} {profile.label(key)}"
    is_read_as_one = profile.format(key).kind in ("account", "iban", "sum")
    return profile.type_of(key).endswith("money") or is_read_as_one or bool(_ACCOUNT.search(named))


def _acts(profile: Profile) -> Iterator[Lint]:
    carried = [key for key in profile.own_slots if key in profile.types["HO"].allowed]
    weighty = [key for key in carried if _weighty(profile, key)]
    declared = profile.document.get("exec") or {}
    for ask in profile.enums["ask"]:
        remedy = "List the slots that it is done with, or mark it as one that can be undone."
        if weighty and ask not in profile.core["enums"]["ask"] and ask not in declared:
            reason = f"{ask} can carry {listed(weighty[:4])} and has no exec entry, so nothing guards them."
            yield _warning("no-exec", f"exec.{ask}", reason, remedy)
        elif ask not in declared and seems_an_act(profile, ask):
            reason = (
                f"{ask} has a tool or a safeguard and no exec entry, so what it runs with is not checked."
            )
            yield _warning("no-exec", f"exec.{ask}", reason, remedy)
    for ask, keys in profile.exec.items():
        decided = (*keys, *profile.guide.ask(ask).unused, *profile.vocabulary.sum_parts)
        if loose := [key for key in weighty if key not in decided]:
            reason = f"{ask} can carry {listed(loose)} unguarded: no readback or report has to give it."
            remedy = f"List it among the slots that {ask} is done with, or those that play no part."
            yield _warning("unguarded", f"exec.{ask}", reason, remedy)
        for code in ("RB", "DN"):
            if barred := [k for k in keys if k in profile.own_slots and k not in profile.types[code].allowed]:
                reason = f"{ask} is done with {listed(barred)}, which {code} lines may not carry."
                place = f"slots[{profile.own_slots.index(barred[0])}].on"
                yield _warning("exec-not-carried", place, reason, f"Add {code} to the slot's types.")


def _slots(document: dict[str, Any]) -> Iterator[Lint]:
    for at, slot in enumerate(document.get("slots") or []):
        if not (slot.get("desc") or "").strip():
            reason = f"Slot '{slot['key']}' has no description, so the legend cannot explain it."
            yield _warning("no-description", f"slots[{at}].desc", reason, "Say what it holds.")
        if not slot.get("on"):
            reason = f"No message type may carry slot '{slot['key']}'."
            yield _warning("not-carried", f"slots[{at}].on", reason, "List types, such as HO, RB and DN.")


def _legend_examples(profile: Profile, live_items: Collection[str]) -> Iterator[Lint]:
    for at, example in enumerate(profile.document.get("item_examples") or []):
        # One edit leaves one end or the other intact, which rules out most items cheaply.
        head, tail = example[: max(len(example) // 2 - 1, 0)], example[len(example) // 2 + 1 :]
        near = (item for item in live_items if item.startswith(head) or item.endswith(tail))
        twin = next((item for item in near if item == example or one_edit_apart(item, example)), None)
        if twin:
            reason = f"The example {example} resembles {twin} in the open logs, and agents copy examples."
        elif re.search(r"\d", example) and not _PLACEHOLDER.search(example):
            reason = f"The example {example} could be a live item, and agents copy examples."
        else:
            continue
        remedy = f"Use one that is plainly made up, such as {example.partition(':')[0]}:EXAMPLE-0."
        yield _warning("live-example", f"item_examples[{at}]", reason, remedy)


def _unread_keys(document: dict[str, Any]) -> Iterator[Lint]:
    for spot in walk(document):
        for key in strays(spot.shape, spot.value):
            remedy = nearest(
                key, dict(spot.shape.members), "Remove it, or start it with x_ to keep it as a note."
            )
            yield _warning(
                "unread-key", place_of((*spot.path, key)), f"'{key}' is kept, but not read.", remedy
            )
