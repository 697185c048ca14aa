"""A profile drafted from the calls to tools in some logs."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from inspector.audit.tools import looks_up
from inspector.errors import InspectorError
from inspector.protocol.finding import counted, listed
from inspector.protocol.profiles.catalog import core_document
from inspector.protocol.profiles.guide import field_name
from inspector.protocol.profiles.lineage import Document
from inspector.values.slots import NAME
from inspector.workbench.profiles import guessing
from inspector.workbench.profiles.store import ProfileDraft
from inspector.workbench.profiles.survey import SeenTool, ToolSurvey

_OFTEN = 5
_CARRIERS = ("HO", "RB", "DN")
_TAKEN = ("act", "addressee", "status", "prose", "tool")  # what these mean in a record is settled


class Drafted(NamedTuple):
    document: Document
    guesses: list[str]  # each a sentence, for the author to check


def profile_name(text: str) -> str:
    name = re.sub(r"[^a-z0-9_-]+", "-", text.lower()).strip("-_")[:32]
    return name if name not in ("", "core") else "drafted"


def guessed_acts(survey: ToolSurvey) -> list[str]:
    return [name for name, tool in sorted(survey.tools.items()) if not (looks_up(name) or tool.may_be_agent)]


def draft_profile(survey: ToolSurvey, name: str, acts: Sequence[str] = ()) -> Drafted:
    """`acts` are the tools that change something. With none named, all are that do not seem to look up."""
    if not survey.tools:
        raise InspectorError(
            "These logs hold no call to a tool, so there is nothing to draft a profile from."
        )
    others = sorted(survey.tools.keys() - set(acts))
    look_ups = [tool for tool in others if looks_up(tool)]
    guessed = [] if acts else guessed_acts(survey)
    tools = [survey.tools.get(tool) or SeenTool(tool) for tool in (dict.fromkeys(acts) or guessed)]
    # Briefs and the drill take the work to pass down this list, so those that act come last.
    in_order = sorted(survey.agents, key=lambda agent: any(agent in tool.callers for tool in tools))
    agents = list(dict.fromkeys(re.sub(r"\s+", "_", agent) for agent in in_order))

    document = ProfileDraft.blank(name).document()
    document["description"] = f"Drafted from the calls to {counted(len(survey.tools), 'tool')} in some logs."
    if agents and all(map(NAME.fullmatch, agents)):
        document["agents"] = agents
    guesses = [f"{tool} is an act, since its name is not that of a look-up." for tool in guessed]
    guesses += add_acts(document, tools)
    document["inspector"]["tools"].update(dict.fromkeys(look_ups, "look-up"))
    if look_ups:
        guesses.append(f"By their names, these change nothing: {', '.join(look_ups)}.")
    if rest := [tool for tool in others if tool not in (*look_ups, *guessed)]:
        guesses.append(f"These are left unclassified, for the audit to point out: {', '.join(rest)}.")
    document["inspector"]["guesses"] = guesses
    return Drafted(document, guesses)


def add_acts(document: Document, tools: Sequence[SeenTool]) -> list[str]:
    """Give each tool an ask, and each argument a slot, that the profile did not have. Returns the guesses."""
    notes = document.setdefault("inspector", {})
    items = _item_arguments(tools)
    keys: dict[str, str | None] = dict.fromkeys(items, "item")
    guesses = []
    for argument in dict.fromkeys(argument for tool in tools for argument in tool.arguments):
        if guessing.is_plumbing(argument):
            keys[argument] = None
            guesses.append(f"{argument} is new in every call, and is not compared.")
        elif argument not in keys:
            values = [v for t in tools if argument in t.arguments for v in t.arguments[argument].values]
            holding = guessing.holding(argument, values)
            keys[argument] = _add_slot(document, argument, holding)
            guesses.append(f"{argument} holds {holding.words}.")
    _link_slots(document, keys)
    notes.setdefault("tools", {})
    for tool in tools:
        _add_ask(document, tool, {argument: keys[argument] for argument in tool.arguments})
        guesses += _stale_results(document, tool)
    return [*_of_items(tools, items), *guesses]


def _stale_results(document: Document, tool: SeenTool) -> Iterator[str]:
    """Some tools return a record as it was. That is guessed of a code alone, and never of a sum, currency or account."""
    notes = document["inspector"]["tools"][tool.name]
    for argument, seen in tool.arguments.items():
        is_code = notes["arguments"][argument] in document.get("enums", ()) and not guessing.is_currency(
            argument
        )
        if is_code and seen.contradicted >= max(_OFTEN, seen.count / 4):
            notes.setdefault("stale_results", []).append(argument)
            yield (
                f"{tool.name} returned another {argument} than it was given in {seen.contradicted} of {seen.count} calls. "
                "That is taken for the value before the call, so only the argument is compared. "
                "If the tool really ignores it, take it out of stale_results."
            )


def _item_arguments(tools: Sequence[SeenTool]) -> list[str]:
    """The arguments that say what an act is about. No tool has two, so a record's field has one meaning."""
    fitness: dict[str, tuple[bool, int]] = {}
    for tool in tools:
        for argument, seen in tool.arguments.items():
            is_single = seen.count == tool.calls and not any(isinstance(v, list) for v in seen.values)
            if is_single and guessing.may_name_item(argument):
                is_named = field_name(argument).partition("_")[0] in field_name(tool.name).split("_")
                fitness[argument] = max((is_named, seen.distinct), fitness.get(argument, (False, 0)))
    chosen: list[str] = []
    for argument in sorted(fitness, key=fitness.__getitem__, reverse=True):
        if all(tool.arguments.keys().isdisjoint(chosen) for tool in tools if argument in tool.arguments):
            chosen.append(argument)
    return chosen


def _of_items(tools: Sequence[SeenTool], items: Collection[str]) -> Iterator[str]:
    for argument in items:
        yield f"{argument} is the item of {listed(t.name for t in tools if argument in t.arguments)}."
    for tool in tools:
        if not tool.calls:
            yield f"The logs show no arguments of {tool.name}, so its calls will need reading."
        elif tool.arguments.keys().isdisjoint(items):
            yield f"{tool.name} has no item, so its approval is found by its values."


def _unused(wanted: str, ending: str, is_taken: Callable[[str], bool]) -> str:
    longer = (wanted + ending * times for times in count())
    return next(name for name in longer if not is_taken(name))


def _add_slot(document: Document, argument: str, holding: guessing.Holding) -> str:
    core, slots, enums = core_document(), document.setdefault("slots", []), document.setdefault("enums", {})
    taken = {*_TAKEN, *core["slots"], *core["enums"], *enums, *(slot["key"] for slot in slots)}
    words = re.sub(r"[^a-z0-9]+", "_", field_name(argument)).strip("_")
    key = _unused(words if words[:1].isalpha() else f"arg_{words}", "_value", taken.__contains__)
    if holding.codes:
        enums[key] = {code: code.replace("_", " ") for code in holding.codes}
    label = re.sub(r"(?i)\biban\b", "IBAN", field_name(argument).replace("_", " ").capitalize()) or key
    slot_type = f"enum:{key}" if holding.codes else holding.type
    slots.append({"key": key, "type": slot_type, "desc": f"{label}.", "on": list(_CARRIERS)})
    document["inspector"].setdefault("slots", {})[key] = {"label": label}
    if holding.codes and guessing.is_currency(argument):
        document["inspector"]["slots"][key]["format"] = "currency"
    return key


def _link_slots(document: Document, keys: dict[str, str | None]) -> None:
    notes = document["inspector"]
    unit = next((key for argument, key in keys.items() if guessing.is_currency(argument)), None)
    for slot in document.get("slots", ()):
        if unit and slot["type"] == "money" and slot["key"] in keys.values():
            notes["slots"][slot["key"]]["unit"] = unit
    if approval := next((key for argument, key in keys.items() if guessing.is_approval(argument)), None):
        notes.setdefault("approval_slot", approval)


def _add_ask(document: Document, tool: SeenTool, keys: dict[str, str | None]) -> None:
    asks, notes = document.setdefault("asks", {}), document["inspector"]
    taken = ["Y", "N", *core_document()["enums"]["ask"], *asks, *document.get("enums", {}).get("ask", ())]
    words = field_name(tool.name) or "act"
    ask = _unused(words.upper(), "_TOOL", lambda code: any(guessing.are_near(code, t) for t in taken))
    asks[ask] = words.replace("_", " ")
    values = [key for key in keys.values() if key and key != "item"]
    document.setdefault("exec", {})[ask] = values or ["item"]
    about = " {item}" if "item" in keys.values() else ""
    notes.setdefault("asks", {})[ask] = {"title": asks[ask].capitalize() + about}
    notes["tools"][tool.name] = {"ask": ask, "arguments": keys, "is_complete": True}
