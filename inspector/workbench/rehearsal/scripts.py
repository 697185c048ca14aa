"""One piece of work as agents would log it in lines, in prose, or with a call to a tool."""

import re
from collections.abc import Callable, Mapping
from typing import Literal

from inspector.books.fields import match_columns
from inspector.logs.calls import ToolCall
from inspector.logs.entry import Entry, Logged
from inspector.protocol.profiles.guide import ToolGuide
from inspector.protocol.profiles.profile import Profile
from inspector.workbench.rehearsal.cases import Case
from inspector.workbench.rehearsal.cast import rehearse
from inspector.workbench.rehearsal.faults import FaultSite, PlantedFault

Medium = Literal["line", "prose", "call"]
SITES: dict[Medium, tuple[FaultSite, ...]] = {
    "line": ("draft", "transit", "relay", "receiver", "prepare", "commit"),
    "prose": ("draft", "relay", "commit"),
    "call": ("commit",),
}


def in_lines(profile: Profile, case: Case, fault: PlantedFault | None) -> list[Entry]:
    return rehearse(profile, case, fault, "statement").entries


def in_prose(profile: Profile, case: Case, fault: PlantedFault | None) -> list[Entry]:
    """The report gives all that the work was done with, so only the reader can miss a fault."""
    guide, route, held = profile.guide.ask(case.ask), case.route, case.handed
    verb = next(iter(guide.phrases), None) or " ".join([*guide.verbs[:1], *guide.objects[:1]]).replace(
        "{sum}", "it"
    )
    site, entries = fault and fault.place, []
    for hop in range(1, len(route)):
        if fault and site == ("draft" if hop == 1 else "relay" if hop == len(route) - 1 else None):
            held = dict(fault.spoil(held))
        text = f"Please {verb or case.ask.lower()}. {_sentences(profile, held)}"
        entries.append(Entry(text, hop, sender=route[hop - 1], receiver=route[hop], hop=hop))
    ran = {**case.values, **held}
    text = f"Done. {_sentences(profile, dict(fault.spoil(ran)) if fault and site == 'commit' else ran)}"
    return [
        *entries,
        Entry(text, len(route), sender=route[-1], receiver=route[-2], role="report", hop=len(route) - 1),
    ]


def with_call(profile: Profile, case: Case, fault: PlantedFault | None) -> list[Entry]:
    """Every line is right, the report too. Only the tool's call shows what ran."""
    *before, report = in_lines(profile, case, None)
    name, tool = tool_for(profile, case)
    names = {**ignored_slots(profile, tool), **{slot: argument for argument, slot in tool.arguments.items()}}
    ran = dict(fault.spoil(dict(case.values))) if fault else case.values
    arguments: dict[str, object] = {
        names.get(key, key): value.split("+") if profile.type_of(key).startswith("list:") else value
        for key, value in ran.items()
        if key in names or not tool.is_complete
    }
    call = ToolCall(name, arguments).answer({"status": "ok"})
    made = Entry(
        call.text(), report.line, sender=report.sender, receiver=name, role="call", logged=Logged(call=call)
    )
    return [*before, made, report._replace(line=report.line + 1)]


SCRIPTS: dict[Medium, Callable[[Profile, Case, PlantedFault | None], list[Entry]]] = {
    "line": in_lines,
    "prose": in_prose,
    "call": with_call,
}


def tool_for(profile: Profile, case: Case) -> tuple[str, ToolGuide]:
    """The profile's tool for a case, or else one whose arguments are named after the slots."""
    name = case.tool or next(iter(profile.guide.tools_of(case.ask)), "")
    return (name, profile.guide.tools[name]) if name else (f"run_{case.ask.lower()}", ToolGuide(case.ask))


def ignored_slots(profile: Profile, tool: ToolGuide) -> dict[str | None, str]:
    """Each slot of a tool's act that only an ignored argument is named after, with that argument."""
    ignored = [argument for argument, slot in tool.arguments.items() if slot is None]
    unread = set(profile.exec_slots(tool.ask)) - set(tool.arguments.values())
    return {slot: name for name, slot in match_columns(ignored, profile, "act").items() if slot in unread}


def _sentences(profile: Profile, values: Mapping[str, str]) -> str:
    return " ".join(
        f"The {profile.noun(key)} is {_written(profile, key, value)}." for key, value in values.items()
    )


def _written(profile: Profile, key: str, value: str) -> str:
    """As a person would."""
    form = profile.format(key)
    if key == "item":
        return value.partition(":")[2]
    if form.kind == "iban":
        return " ".join(re.findall(".{1,4}", value))
    if form.kind == "name":
        return (
            value.replace("_", " ")
            if "_" in value
            else f"{value.capitalize()} {next(iter(form.name_endings), '').title()}".strip()
        )
    return next(iter(form.phrases.get(value, ())), None) or profile.readable(key, value)
