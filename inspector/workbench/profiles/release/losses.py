"""Changes that make no version, yet leave less of a log read or less of a profile proved."""

from collections.abc import Iterator

from inspector.protocol.finding import listed
from inspector.protocol.profiles.lineage import notes_of
from inspector.protocol.profiles.profile import Profile
from inspector.workbench.profiles.release.changes import MeaningChange


def losses(old: Profile, new: Profile) -> list[MeaningChange]:
    renamed = f"The profile is renamed {new.name}, so lines with p={old.name} no longer find it."
    pins = (f"The pin “{name}” is gone." for name in lost_pins(old, new))
    return [
        *([MeaningChange("breaks", renamed)] if old.name != new.name else []),
        *(MeaningChange("weakens", what) for what in (*_calls(old, new), *_reading(old, new), *pins)),
    ]


def lost_pins(old: Profile, new: Profile) -> list[str]:
    """One that keeps its name or its lines has only been edited."""
    had, has = (notes_of(each.document).get("pins", ()) for each in (old, new))
    names, lines = ({pin.get(key) for pin in has} for key in ("name", "lines"))
    return [pin["name"] for pin in had if pin["name"] not in names and pin.get("lines") not in lines]


def _calls(old: Profile, new: Profile) -> Iterator[str]:
    for name, was in old.guide.tools.items():
        now = new.guide.tools.get(name)
        if was.ask in ("look-up", "transfer"):
            continue
        if now is None or now.ask != was.ask:
            yield f"A call to {name} is no longer named as {was.ask}."
            continue
        for argument in {**was.arguments, **now.arguments}:
            before, after = (tool.arguments.get(argument, argument) for tool in (was, now))
            if before and after != before and (after is None or argument in was.arguments):
                yield f"The argument {argument} of {name} is no longer compared as {before}."
        if stale := [field for field in now.stale_results if field not in was.stale_results]:
            yield f"The result of {name} is no longer compared in {listed(stale)}."
        if was.is_complete and not now.is_complete:
            yield f"A call to {name} with an unlisted argument no longer needs reading."


def _reading(old: Profile, new: Profile) -> Iterator[str]:
    for book, fields in new.guide.sources.items():
        for field, slot in fields.items():
            if slot is None and old.guide.sources.get(book, {}).get(field, field) is not None:
                yield f"The field {field} of the {book} is now ignored."
    for pattern in new.guide.ignored:
        if pattern not in old.guide.ignored:
            yield f"Prose that matches {pattern} is now ignored."
    for key in (key for key in old.own_slots if key in new.own_slots):
        was, now = old.guide.slot(key), new.guide.slot(key)
        if now.caseless and not was.caseless:
            yield f"Outside lines, letter case no longer matters in {key}."
        if was.watch_tail and not now.watch_tail:
            yield f"A tail is no longer watched for another value of {key}."
        if old.format(key).kind != "text" and new.format(key).kind == "text":
            yield f"Slot {key} is no longer read by the format {old.format(key).kind}."
    for ask, notes in new.guide.asks.items():
        if ask in old.exec and (
            unused := [key for key in notes.unused if key not in old.guide.ask(ask).unused]
        ):
            yield f"The drill of {ask} now leaves out {listed(unused)}."
