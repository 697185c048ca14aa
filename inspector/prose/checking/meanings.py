"""What a statement may mean as one slot's value."""

import re
from collections.abc import Iterator
from datetime import date

from inspector.prose.literals import Literal, Shape
from inspector.prose.statements import Reading, Role, Span, Statement, Weight
from inspector.values.accounts import MORE, compact
from inspector.values.days import day_readings
from inspector.values.formats import SlotFormat
from inspector.values.slots import Value, spell
from inspector.values.spelling import SpellingError, read_value
from inspector.values.sums import as_money

_WIRE_DAY = re.compile(r"(?:19|20)\d{6}")


def meanings(form: SlotFormat, found: Statement, today: date | None, like: Value | None) -> tuple[Value, ...]:
    """The usual one first; none if it cannot be read. `like` lends a short date its year."""
    literal, kind = found.literal, form.kind
    if literal.shape is Shape.CODE:
        return (literal.text == "Y",) if form.type == "bool" else (literal.text,)
    if kind == "date":
        return _days(literal, today, like)
    if kind == "time" and form.decode:  # words that make no time are unreadable, and contradict nothing
        return tuple(value for value in _spelled(form, literal.text) if not form.decode(spell(value))[1])
    if literal.shape is Shape.TEXT or kind == "time":
        return _spelled(form, literal.text)
    if kind == "sum":
        return tuple(as_money(n) if form.type == "money" else f"{n:f}" for n in literal.numbers)
    if kind == "currency":
        return literal.currencies
    if kind in ("account", "iban"):
        return _account(form, found)
    return (literal.text,)


def _spelled(form: SlotFormat, text: str) -> tuple[Value, ...]:
    try:
        return (read_value(form, text),)
    except SpellingError:
        return ()


def _days(literal: Literal, today: date | None, like: Value | None) -> tuple[Value, ...]:
    text = re.sub(r",?(?:T| | at )\d\d?:\d\d.*|T\d{4}Z", "", literal.text)
    if not text or (text.isdigit() and not _WIRE_DAY.fullmatch(text)):
        return ()
    near = day_readings(like, None) if isinstance(like, str) and _WIRE_DAY.fullmatch(like) else ()
    return tuple(day.isoformat().replace("-", "") for day in day_readings(text, today, *near))


def _account(form: SlotFormat, found: Statement) -> tuple[Value, ...]:
    text = found.literal.text
    if found.literal.shape is not Shape.ACCOUNT:
        return (f"{text}/{MORE}" if is_bank_code(found) else MORE + compact(text),)
    return _spelled(form, text) or (text,) if "/" in text else (compact(text),)


def is_bank_code(found: Statement) -> bool:
    """The first part of an account, which alone confirms none."""
    return found.literal.shape is Shape.NUMBER and (found.part == 0 or found.literal.text.count("-") == 2)


def is_akin(one: str, other: str) -> bool:
    """Whether two ids look like members of one series."""
    letters = [re.sub(r"[\W\d_]", "", text.rpartition(":")[2]).upper() for text in (one, other)]
    return letters[0] == letters[1] and (
        bool(letters[0]) or abs(len(one.rpartition(":")[2]) - len(other)) < 2
    )


def stated(reading: Reading, key: str, form: SlotFormat) -> Iterator[tuple[Value, Span]]:
    """Each whole value that the text surely gives in this slot's format, whatever it says of it."""
    for said in reading.statements:
        shape = said.literal.shape
        is_typed = (
            shape in (Shape.ACCOUNT, Shape.EMAIL)
            or bool(said.literal.currencies)
            or said.weight >= Weight.PLAIN
        )
        if said.role in (Role.ASIDE, Role.ROUTING) or shape in (Shape.SHARE, Shape.ENDING):
            continue
        if said.slot == key or (
            form.kind in shape.formats and is_typed and shape not in (Shape.ID, Shape.NUMBER)
        ):
            yield from ((value, said.span) for value in meanings(form, said, None, None)[:1])
