"""Whether two values are the same, in two strengths.

`same` holds from one line to the next, where a respelling is a change. `alike` holds between sources that need not
spell alike, such as a line and a book, a tool's result or a sentence.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from inspector.values.accounts import same_account
from inspector.values.formats import SlotFormat
from inspector.values.names import resembles
from inspector.values.slots import Value, as_decimal, spell

_SEPARATORS = re.compile(r"[\W_]+")
_LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")


def same(form: SlotFormat, one: Value, other: Value) -> bool:
    """To the letter, but for how a number is padded: 0900.00 is 900.00."""
    if spell(one) == spell(other):
        return True
    number = as_decimal(one) if form.type in ("money", "num") else None
    return number is not None and number == as_decimal(other)


def alike(form: SlotFormat, one: Value, other: Value, caseless: bool = False) -> bool:
    """`caseless` is for a source, such as a spreadsheet, in which letter case never means anything."""
    if same(form, one, other):
        return True
    first, second = spell(one), spell(other)
    if form.is_item:
        spaces = {text.partition(":")[0].casefold() for text in (first, second) if ":" in text}
        return len(spaces) < 2 and item_key(first) == item_key(second)
    if form.is_name or form.kind == "name":
        return resembles(first, second, form.name_endings)
    if form.kind in ("account", "iban"):
        return same_account(first, second)
    first, second = first.replace(" ", "_"), second.replace(" ", "_")  # a line can hold no space
    return (caseless or form.caseless or form.kind == "email") and first.casefold() == second.casefold()


def held_of(form: SlotFormat, value: Value, named: Iterable[str]) -> list[str]:
    """Those of a profile's named values that a slot holds, alone or in a list, however either is spelled."""
    entries = [value, *spell(value).split("+")]

    def is_held(name: str) -> bool:
        wanted = form.decode(name)[0] if form.decode else name
        if form.kind in ("account", "iban") or form.caseless or form.kind == "email":
            return any(alike(form, wanted, entry) for entry in entries)
        return any(same(form, wanted, entry) for entry in entries)

    return list(filter(is_held, named))


def near_ids(one: str, other: str) -> bool:
    """Whether two ids may be one with its letters left off or cut short: INV-700 and 700, not JAN-27 and FEB-27."""
    keys = item_key(one), item_key(other)
    short, long = sorted((re.sub(r"\d", "", key) for key in keys), key=len)
    return len({re.sub(r"\D", "", key) for key in keys}) == 1 and short in long


def bare(item: Value) -> str:
    """An item without its namespace or case, since books and tools leave the namespace off."""
    text = spell(item)
    return (text.partition(":")[2] or text).casefold()


@lru_cache(maxsize=256)
def item_key(text: str) -> str:
    """Equal for ids that differ only in case, separators or leading zeros, with or without a namespace."""
    id_ = unicodedata.normalize("NFKC", bare(text))
    return _LEADING_ZEROS.sub("", _SEPARATORS.sub("", id_)) or id_
