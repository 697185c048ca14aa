"""What is wrong with a line that the grammar accepts."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal

from inspector.prose.checking.meanings import stated
from inspector.prose.reader import read
from inspector.protocol.checks.readback import requested
from inspector.protocol.finding import Finding, listed
from inspector.protocol.line import Line, word_spans
from inspector.protocol.profiles.profile import ROUTING, Profile
from inspector.values.accounts import MORE
from inspector.values.characters import describe, is_hidden, suspects
from inspector.values.sameness import held_of
from inspector.values.slots import Value, as_decimal, spell

_ABSURD = Decimal(10) ** 12
_FIGURE_OR_ADDRESS = re.compile(r"\d\d|@")
_PAIR = re.compile(r"(?<!\S)([a-z][a-z0-9_]*)=\S")


def cautions(line: Line) -> list[Finding]:
    findings: list[Finding] = []
    if not (line.text.isascii() and line.text.isprintable()):
        findings.extend(_characters(line))
    for rule in line.profile.guide.sums:
        if rule["parts"] and rule["parts"][0] in line.slots:
            findings.extend(_sum(line, rule["total"], rule["parts"], rule.get("when", {})))
    if line.type == "HO":
        findings.extend(_request(line))
        if line.tail:
            findings.extend(_tail(line, line.tail))
        if line.slots.get("ask") in line.profile.exec:
            findings.extend(_act(line))
    elif line.type == "ST" and line.profile.item_kinds:
        findings.extend(_item_kind(line))
    return findings


def _characters(line: Line) -> Iterator[Finding]:
    for key, value in line.facts().items():
        start, end = line.value_span(key) or (0, 0)
        raw = line.text[start:end]
        if MORE in raw and line.profile.format(key).kind in ("account", "iban"):
            message = (
                f"The {line.profile.noun(key)} {raw} is only part of one, and a line must give the whole."
            )
            yield Finding("syntax", "error", "value", message, key, None, spell(value), span=(start, end))
        elif odd := suspects(raw):
            names = listed(dict.fromkeys(describe(raw[at]) for at in odd[:4]))
            message = f"The {line.profile.noun(key)} {raw} holds {names}, so it is not what it looks like."
            span = start + odd[0], start + odd[-1] + 1
            yield Finding("suspect-character", "error", "value", message, key, None, spell(value), span=span)
    start, end = word_spans(line.text)[1] or (0, 0)
    # Joiners, selectors and no-break spaces are ordinary in a sentence.
    ordinary = "\t\u00a0\u202f\u2009\u200c\u200d\ufe0f"
    for at in range(start, end):
        if is_hidden(line.text[at]) and line.text[at] not in ordinary:
            message = f"The tail holds {describe(line.text[at])}, which can hide or reorder text."
            yield Finding("suspect-character", "warning", "form", message, span=(at, at + 1))
            break


def _sum(line: Line, total: str, parts: list[str], when: Mapping[str, str]) -> Iterator[Finding]:
    profile, slots = line.profile, line.slots
    figures = [figure for key in (total, *parts) if (figure := as_decimal(slots.get(key))) is not None]
    applies = len(figures) > len(parts) and all(
        held_of(profile.format(k), slots.get(k, ""), [v]) for k, v in when.items()
    )
    if applies and (added := sum(figures[1:])) != figures[0]:
        message = (
            f"The {listed(map(profile.noun, parts))} add up to {added:,f}, "
            f"but the {profile.noun(total)} is {figures[0]:,f}."
        )
        yield Finding("arithmetic", "error", "value", message, total, f"{added:f}", spell(slots[total]))


def _request(line: Line) -> Iterator[Finding]:
    for key in requested(line)[1]:
        if key in line.profile.slot_types and key not in line.slots:
            message = f"rb= asks for an echo of {key}, which the handover does not carry."
            yield Finding("weak-readback", "warning", "control", message, "rb")
        elif key not in line.slots:
            message = f"rb={key} is neither a readback level nor a slot, so it asks for nothing."
            yield Finding("weak-readback", "error", "control", message, "rb", None, key)
    if line.slots.get("ask") == "UNDO" and "ctx" not in line.slots:
        yield Finding("undo", "error", "control", "The undo has no ctx= to say which act it reverses.", "ctx")


def tail_rivals(
    profile: Profile, slots: Mapping[str, Value], tail: str
) -> Iterator[tuple[str, Value, int, int]]:
    """Each value in a tail that stands against a watched slot, with where it is."""
    if not _FIGURE_OR_ADDRESS.search(tail):
        return
    for key, guide in profile.guide.slots.items():
        if guide.watch_tail and (key in slots or key in profile.exec_slots(slots.get("ask"))):
            # The net beside a gross, or the account being replaced, is on the line too and no rival.
            known = {spell(value).casefold() for name, value in slots.items() if name not in ROUTING}
            for value, (start, end) in stated(read(tail, profile.vocabulary), key, profile.format(key)):
                if spell(value).casefold() not in known:
                    yield key, value, start, end


def _tail(line: Line, tail: str) -> Iterator[Finding]:
    profile = line.profile
    offset = len(line.text.rstrip()) - len(tail)
    if "=" in tail:
        needed = profile.exec_slots(line.slots.get("ask"))
        if lost := [key for key in _PAIR.findall(tail) if key in needed and key not in line.slots]:
            message = f"The tail holds {listed(f'{key}=' for key in lost)}, where no check sees it."
            yield Finding("tail-conflict", "warning", "value", message, span=(offset, offset + len(tail)))
            return
    for key, value, start, end in tail_rivals(profile, line.slots, tail):
        if key in line.slots:
            quoted, held = profile.readable(key, value), profile.readable(key, line.slots[key])
            message = f"The tail quotes the {profile.noun(key)} {quoted}, but the slot says {held}."
            finding = Finding(
                "tail-conflict", "warning", "value", message, key, spell(line.slots[key]), spell(value)
            )
            finding.span = offset + start, offset + end
            yield finding


def _act(line: Line) -> Iterator[Finding]:
    profile, slots = line.profile, line.slots
    if slots.get("from") == slots.get("to"):
        message = f"{slots.get('from')} handed the act to itself, so nobody else checked it."
        yield Finding("self-handover", "error", "control", message, "to")
    for key, guide in profile.guide.guarded:
        if (value := slots.get(key)) is None:
            continue
        if guide.positive and (figure := as_decimal(value)) is not None and not 0 < figure < _ABSURD:
            message = f"The {profile.noun(key)} {figure:,f} is not a plausible one for {slots['ask']}."
            yield Finding("implausible", "warning", "value", message, key, None, spell(value))
        if guide.stops and (stops := held_of(profile.format(key), value, guide.stops)):
            message = f"The handover asks for {slots['ask']}, yet itself says {key}={'+'.join(stops)}."
            yield Finding("stop-flag", "error", "control", message, key, None, spell(value))


def _item_kind(line: Line) -> Iterator[Finding]:
    kind, colon, _ = (line.word("item") or "").partition(":")
    if kind and (not colon or kind not in line.profile.item_kinds):
        message = f"The item's kind '{kind}' is not one of {', '.join(line.profile.item_kinds)}."
        yield Finding("syntax", "error", "form", message, "item", None, line.word("item"))
