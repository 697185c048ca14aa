"""Guarding a function that was written without a guard in mind."""

import functools
import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, ParamSpec, TypeVar, cast

from inspector.books.fields import match_columns, read_fields
from inspector.errors import InspectorError
from inspector.guard import advice, drafting
from inspector.guard.advice import fault
from inspector.guard.results import Prepared, Refused
from inspector.guard.steps import acting, relaying
from inspector.guard.steps.relaying import Held
from inspector.guard.turn import Objection, Turn
from inspector.protocol.finding import listed
from inspector.protocol.profiles.guide import ToolGuide
from inspector.protocol.profiles.profile import Profile
from inspector.values.accounts import compact
from inspector.values.formats import SlotFormat
from inspector.values.slots import spell

P = ParamSpec("P")
R = TypeVar("R")


class ToolArguments(NamedTuple):
    ask: str
    fields: dict[str, object]  # under names that the profile knows


def guarded(
    function: Callable[P, R],
    profile: Profile,
    ask: str,
    renamed: Mapping[str, str | None],
    prepare: Callable[[ToolArguments], Prepared],
    commit: Callable[[str, Any], Any],
) -> Callable[P, R]:
    signature, names = inspect.signature(function), _names(function, profile, ask, renamed)
    slots = match_columns(dict.fromkeys(names.values()), profile, "act")
    parameters = {key: name for name, known in names.items() for key in (known, slots.get(known) or known)}

    def token(*args: Any, **kwargs: Any) -> str:
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        fields = {known: bound.arguments[name] for name, known in names.items()}
        try:
            return prepare(ToolArguments(ask, fields)).token
        except Refused as refused:  # the model knows the function's parameters, and not the slots
            raise Refused(advice.renamed(str(refused), parameters), refused.findings) from None

    async def result_of(pending: Any) -> Any:
        return (await pending).result

    @functools.wraps(function)
    def plain(*args: P.args, **kwargs: P.kwargs) -> Any:
        done = commit(token(*args, **kwargs), lambda _: function(*args, **kwargs))
        return result_of(done) if inspect.isawaitable(done) else done.result

    @functools.wraps(function)
    async def awaited(*args: P.args, **kwargs: P.kwargs) -> Any:
        return await plain(*args, **kwargs)

    return cast(Callable[P, R], awaited if inspect.iscoroutinefunction(function) else plain)


def _names(
    function: Callable[..., object], profile: Profile, ask: str, renamed: Mapping[str, str | None]
) -> dict[str, str]:
    """For each parameter that is checked, a name that the profile knows. Every other must have been named."""
    title, parameters = getattr(function, "__name__", "the tool"), inspect.signature(function).parameters
    if not (needed := profile.exec_slots(ask)):
        raise InspectorError(
            f"{title}: {ask} is not an act of the {profile.name} profile ({listed(profile.exec)})."
        )
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise InspectorError(f"{title}: a generator cannot be guarded.")
    if any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in parameters.values()):
        raise InspectorError(f"{title}: *args and **kwargs cannot be checked. Name each parameter.")
    renamed = {**profile.guide.tools.get(title, ToolGuide()).arguments, **renamed}
    names = {name: known for name in parameters if (known := renamed.get(name, name))}
    columns = match_columns(dict.fromkeys(names.values()), profile, "act")
    slots = {name: (columns.get(known) or "") for name, known in names.items()}
    strange = [name for name, slot in slots.items() if slot.partition(".")[0] not in ("item", *needed)]
    strange += [name for name, slot in slots.items() if list(slots.values()).count(slot) > 1]
    if strange:
        raise InspectorError(
            f"{title}: {listed(dict.fromkeys(strange))} cannot be checked. Give arguments={{'{strange[0]}': SLOT}} "
            f"with one of item, {', '.join(needed)}, each for one parameter, or with None if it has no bearing on the act."
        )
    return names


def prepare(turn: Turn, call: ToolArguments, agent: str, sender: str | None, lifetime: float) -> Prepared:
    """What the function has no parameter for is stated as the handover has it."""
    values = _read(turn, call, agent)
    books, work = turn.setting.books, {**values, "ask": call.ask}
    records = books.matching(turn.profile, work)
    item = values.pop("item", None) or (spell(records[0].values.get("item", "")) if len(records) == 1 else "")
    if not item:
        finding = fault("no-record", "The arguments name no item, and no single approval fits them.")
        turn.refuse(None, agent, Objection([finding]))
    held = _handover(turn, agent, item, work)
    if held is None and sender:
        namespace = turn.profile.document.get("item_namespace") or ""
        named = item if ":" in item or not namespace.isalnum() else f"{namespace}:{item}"
        slots = {"item": drafting.on_a_line(turn.profile, "item", named), "ask": call.ask}
        like = {key: "_".join(value.split()) for key, value in values.items()}
        id_ = relaying.hand_over(turn, sender, agent, slots, like).id
    elif held is None:
        finding = fault("unauthorised-act", f"No handover to {call.ask} {item} waits for the {agent}.")
        turn.refuse(None, agent, Objection([finding], "Do not run it"))
    else:
        id_ = held.line.id or ""
    held = relaying.find(turn, id_, agent)
    plan, taken = drafting.plan_of(held.chain, books, held.issue), _slots(call.fields, turn.profile).values()
    implied = {key: value for key, value in plan.items() if key not in taken}
    return acting.prepare(turn, held, {**implied, **values}, lifetime)


def _slots(fields: Mapping[str, object], profile: Profile) -> dict[str, str]:
    """The key of each field's slot."""
    return {
        name: (slot or "").partition(".")[0] for name, slot in match_columns(fields, profile, "act").items()
    }


def _read(turn: Turn, call: ToolArguments, agent: str) -> dict[str, str]:
    """As the audit reads a call's arguments. One that it would pass over is refused."""
    fields = {name: value for name, value in call.fields.items() if value is not None}
    record, slots = read_fields(fields, turn.profile, "act"), _slots(fields, turn.profile)
    unread = {key: "it is blank" for key in slots.values() if key not in record.values} | record.unreadable
    unread |= {name: "it is no plain value" for name, v in call.fields.items() if isinstance(v, dict | list)}
    if unread:
        findings = [
            fault("syntax", f"The {turn.profile.noun(k)} cannot be read: {why}.", k)
            for k, why in unread.items()
        ]
        turn.refuse(None, agent, Objection(findings))
    values = drafting.spelled(record.values)
    loose = [
        replace(fault("syntax", f"The tool could misread '{given[:80]}'.", name), expected=plain)
        for name, given in fields.items()
        if isinstance(given, str)
        and (plain := _plainer(turn.profile.format(slots[name]), given, values[slots[name]]))
    ]
    if loose:
        turn.refuse(None, agent, Objection(loose))
    return values


def _plainer(form: SlotFormat, given: str, value: str) -> str | None:
    """The function gets its own arguments, and may not read 1.280,50 or GBp as the audit does."""
    if form.type == "money":
        return None if re.fullmatch(r"-?[0-9]+(?:\.[0-9]+)?", given) else value
    if form.type == "date":
        return None if given in (value, day := f"{value[:4]}-{value[4:6]}-{value[6:]}") else day
    if form.kind == "currency":
        return None if given in (value, value.lower()) else value
    if form.parts and "/" in value:
        parts = ["[ -]?".join(map(re.escape, compact(part))) for part in value.split("/")]
        spellings = ("[ /-]{0,3}".join(parts), *parts)  # a parameter may take one part
        return None if any(re.fullmatch(each, given, re.IGNORECASE) for each in spellings) else value
    return None


def _handover(turn: Turn, agent: str, item: str, work: Mapping[str, str]) -> Held | None:
    """Of several for one item, the one that the arguments fit best."""

    def fit(held: Held) -> int:
        sent = held.issue.values
        return sum(
            turn.setting.books.agree(turn.profile, k, sent[k], v) for k, v in work.items() if k in sent
        )

    waiting = relaying.waiting_for(turn, agent, item)
    return max((held for held in waiting if held.line.word("ask") == work["ask"]), key=fit, default=None)
