"""The pages of the forms. A field that no list claims is on the first page or under Rules, so none is left out."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from inspector.protocol.profiles.catalog import ProfileError
from inspector.protocol.profiles.lineage import Document
from inspector.workbench.profiles.editing.fields import FormField
from inspector.workbench.profiles.editing.names import check_name
from inspector.workbench.profiles.editing.places import append, drop, fetch, put
from inspector.workbench.profiles.editing.renaming import Named, names_in, taken_names
from inspector.workbench.profiles.editing.shapes import PROFILE, JsonPath, ValueShape

_NOTES = "inspector"
_LISTED = ("enums", "asks", "slots", "agents", "exec", _NOTES)
_LISTED_NOTES = ("slots", "asks", "tools", "adds", "pins", "examples", "in_force", "guesses")


class FormRow(NamedTuple):
    name: str
    summary: str
    fields: list[FormField]
    paths: tuple[JsonPath, ...] = ()  # what goes when it is removed


@dataclass(frozen=True)
class FormSection:
    title: str
    hint: str
    rows: Callable[[Document], Iterable[FormRow]]
    noun: str = ""  # of one row. With none, the section is one form
    add: Callable[[Document, str], None] | None = None


def remove_row(document: Document, row: FormRow) -> None:
    """Other mentions of it stay, and a lint names each: a guard is never removed in passing."""
    for path in row.paths:
        drop(document, path)


def _at(*path: str | int) -> FormField:
    """The field at a path, with the title and help of the last member on the way."""
    field = FormField((), "", "", PROFILE)
    for step in path:
        if field.shape.kind == "group":
            member = field.shape.member(str(step))
            field = replace(field, title=member.title, help=member.help, shape=member.shape)
        else:
            field = replace(field, shape=field.shape.inner[-1])
    return replace(field, path=path)


def _name(path: JsonPath, title: str, help_: str, defines: Named | None) -> FormField:
    return FormField(path, title, help_, ValueShape("text"), True, "", isinstance(path[-1], str), defines)


def _keys(document: Document, *paths: JsonPath) -> list[str]:
    return list(dict.fromkeys(key for path in paths for key in fetch(document, path) or ()))


def _check(document: Document, kind: Named, name: str) -> None:
    check_name(kind, name, taken_names(names_in(document), kind))


def _about(document: Document) -> Iterator[FormRow]:
    name, *fields = _at().members(document, but=_LISTED)
    fields = [replace(name, defines="profile"), *fields[:2], _at(_NOTES, "in_force"), *fields[2:]]
    guesses = _at(_NOTES, "guesses")
    yield FormRow("", "", [guesses, *fields] if guesses.read(document) else [*fields, guesses])


def _rules(document: Document) -> Iterator[FormRow]:
    yield FormRow("", "", _at(_NOTES).members(document, but=_LISTED_NOTES))


def _slots(document: Document) -> Iterator[FormRow]:
    """After its own come the core's or inherited slots that it has notes on, and the item."""
    own = [str(slot.get("key", "")) for slot in document.get("slots") or ()]
    others = [key for key in dict.fromkeys(("item", *_keys(document, (_NOTES, "slots")))) if key not in own]
    for at, key in enumerate((*own, *others)):
        notes = replace(_at(_NOTES, "slots", key), slot=key)
        label, fields = fetch(document, (*notes.path, "label")), notes.members(document)
        if at < len(own):
            name, kind, *entry = _at("slots", at).members(document)
            fields = [replace(name, defines="slot"), kind, *fields[:2], *entry, *fields[2:]]
            paths = (("slots", at), *[notes.path] * (own.count(key) == 1))
            yield FormRow(key, label or str(kind.read(document)), fields, paths)
        else:
            yield FormRow(key, label or "Item" * (key == "item"), fields, (notes.path,))


def _add_slot(document: Document, key: str) -> None:
    if key in names_in(document).types and key not in (row.name for row in _slots(document)):
        put(document, (_NOTES, "slots", key), {})
    else:
        _check(document, "slot", key)
        add_slot(document, key, "token", ("HO", "RB", "DN"))


def _sets(document: Document) -> Iterator[FormRow]:
    for name, codes in (document.get("enums") or {}).items():
        path = ("enums", name)
        named = _name(path, "Set", f"A slot of type enum:{name} takes one of its codes.", "set")
        yield FormRow(name, " ".join(codes), [named, replace(_at(*path), defines="code")], (path,))


def _add_set(document: Document, name: str) -> None:
    check_name("set", name, document.get("enums") or ())
    put(document, ("enums", name), {})


def _asks(document: Document) -> Iterator[FormRow]:
    for code in _keys(document, ("asks",), ("exec",), (_NOTES, "asks")):
        paths = (("asks", code), ("exec", code), (_NOTES, "asks", code))
        meaning, done_with, notes = (_at(*path) for path in paths)
        own = [_name(paths[0], "Code", "What lines give in ask=.", "ask"), replace(meaning, stays=True)]
        undoable = FormField(
            paths[1], "Can be undone", "Nothing has to guard it.", ValueShape("flag"), marks_empty=True
        )
        fields = [
            *own * (code in (document.get("asks") or ())),
            done_with,
            undoable,
            *notes.members(document),
        ]
        yield FormRow(code, str(meaning.read(document)), fields, paths)


def _add_ask(document: Document, code: str) -> None:
    if code in names_in(document).sets["ask"] and code not in (row.name for row in _asks(document)):
        put(document, (_NOTES, "asks", code), {})
    else:
        _check(document, "ask", code)
        add_code(document, "ask", code)


def _agents(document: Document) -> Iterator[FormRow]:
    listed = document.get("agents") or []
    others = [agent for agent in _keys(document, (_NOTES, "adds")) if agent not in listed]
    for at, agent in enumerate((*listed, *others)):
        adds = _at(_NOTES, "adds", agent)
        path = ("agents", at) if at < len(listed) else adds.path
        name = _name(path, "Name", "What lines give in from= and to=.", "agent" if at < len(listed) else None)
        summary = f"may add {added}" if (added := adds.read(document)) else ""
        yield FormRow(str(agent), summary, [name, adds], (path, adds.path))


def _add_agent(document: Document, agent: str) -> None:
    check_name("agent", agent, document.get("agents") or ())
    append(document, ("agents",), agent)


def _tools(document: Document) -> Iterator[FormRow]:
    for name in _keys(document, (_NOTES, "tools")):
        tool = _at(_NOTES, "tools", name)
        fields = [_name(tool.path, "Name", "The tool's name in the logs.", None), *tool.members(document)]
        yield FormRow(name, str(fields[1].read(document)), fields, (tool.path,))


def _add_tool(document: Document, name: str) -> None:
    """It is taken for an act until the author says otherwise: a look-up is never checked."""
    _at(_NOTES, "tools").add(document, name)
    put(document, (_NOTES, "tools", name, "ask"), next(iter(_keys(document, ("exec",), ("asks",))), ""))


def _pins(document: Document) -> Iterator[FormRow]:
    for group in ("must_pass", "must_fail"):
        for at, text in enumerate(fetch(document, (_NOTES, "examples", group)) or ()):
            line = replace(_at(_NOTES, "examples", group, at), stays=True)
            yield FormRow(str(text), "", [line], (line.path,))
    for at, pin in enumerate(fetch(document, (_NOTES, "pins")) or ()):
        group_field = _at(_NOTES, "pins", at)
        yield FormRow(str(pin.get("name", "")), "", group_field.members(document), (group_field.path,))


def add_pin(document: Document, name: str, **parts: object) -> None:
    if not name or any(row.name == name for row in _pins(document)):
        raise ProfileError(f"There is already a pin named '{name}'." if name else "Give the pin a name.")
    append(document, (_NOTES, "pins"), {"name": name, **{key: part for key, part in parts.items() if part}})


SECTIONS = (
    FormSection("About", "The profile's name, what it inherits, and what its legend says of items.", _about),
    FormSection("Slots", "The facts that lines may carry, beyond the core's.", _slots, "slot", _add_slot),
    FormSection("Codes", "Closed sets of values. The set named ans holds the answers.", _sets, "set", _add_set),
    FormSection("Asks", "What a handover may ask for, and what guards each act.", _asks, "ask", _add_ask),
    FormSection(
        "Agents", "The only agents that lines may name, besides human. With none, any will do.", _agents, "agent",
        _add_agent,
    ),
    FormSection("Tools", "What a call to each tool does, and the slot of each argument.", _tools, "tool", _add_tool),
    FormSection("Rules", "Approvals, answers, sums, and how books and prose are read.", _rules),
    FormSection("Pins", "Exchanges that must pass, or fail in a named way. Pin them from Compose.", _pins, "pin", add_pin),
)  # fmt: skip


def every_field(document: Document, fields: Iterable[FormField]) -> Iterator[FormField]:
    for field in fields:
        yield field
        if field.shape.kind == "group":
            yield from every_field(document, field.members(document))
        elif field.shape.kind in ("map", "rows"):
            yield from every_field(document, (each for entry in field.entries(document) for each in entry))


def locate(document: Document, place: str) -> tuple[FormSection, int, FormField] | None:
    """The cell that a lint's place is in, or else the first one within that place."""
    cells = [
        (section, at, field)
        for section in SECTIONS
        for at, row in enumerate(section.rows(document))
        for field in every_field(document, row.fields)
    ]
    around = (cell for cell in cells if _is_within(place, cell[2].place))
    within = (cell for cell in cells if _is_within(cell[2].place, place))
    return max(around, key=lambda cell: len(cell[2].path), default=None) or next(within, None)


def _is_within(inner: str, outer: str) -> bool:
    return inner == outer or inner.startswith((f"{outer}.", f"{outer}["))


def add_slot(document: Document, key: str, type_: str, on: Iterable[str]) -> None:
    append(document, ("slots",), {"key": key, "type": type_, "desc": "", "on": list(on)})


def add_code(document: Document, enum: str, code: str) -> None:
    path = ("asks", code) if enum == "ask" else ("enums", enum, code)
    put(document, path, fetch(document, path) or "")


def guard(document: Document, ask: str, keys: list[str]) -> None:
    """List slots under an ask's exec entry, and let readbacks and done reports carry them."""
    append(document, ("exec", ask), *keys)
    for at, slot in enumerate(document.get("slots") or ()):
        if slot["key"] in keys:
            append(document, ("slots", at, "on"), "RB", "DN")


def leave_out(document: Document, ask: str, keys: list[str]) -> None:
    append(document, (_NOTES, "asks", ask, "unused"), *keys)
