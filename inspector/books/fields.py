"""Reading a row's cells as a profile's values."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache, partial

from inspector.books import headings
from inspector.books.currencies import currencies
from inspector.books.headings import Columns, match_columns
from inspector.books.record import PAID, Record, says_yes
from inspector.books.workbooks.grid import Priced, Unreadable
from inspector.prose.checking.expectation import Expectation
from inspector.prose.checking.understanding import understand
from inspector.prose.reader import read
from inspector.protocol.profiles.guide import field_name
from inspector.protocol.profiles.profile import Profile
from inspector.values.formats import Part, SlotFormat
from inspector.values.sameness import alike
from inspector.values.slots import Value, spell
from inspector.values.spelling import SpellingError, read_code, read_part, read_value

__all__ = ["RowReader", "flattened", "match_columns", "read_fields"]

REFUSING = re.compile(
    r"reject|declin|refus|pending|await(?!ing payment)|withdr|cancel|void|inactive|blocked|\bnot\b(?! yet due| due)"
    r"|on hold|disput|draft|unapproved|revoked",
    re.I,
)
# Whole words only, for text that may also hold names: a title, a note, an approver's cell.
_REFUSED = "rejected|declined|refused|withdrawn|cancell?ed|void(?:ed)?|revoked|unapproved"
_STOPPED = "(?:do not|don['’]t) pay|on hold|disputed?|not approved"
REFUSAL = re.compile(
    rf"\b(?:{_REFUSED}|{_STOPPED}|(?:awaiting|pending) (?:approval|authori[sz]ation)"
    r"|not (?:yet )?(?:approved|authori[sz]ed|to be paid|for payment))\b",
    re.I,
)
_NOBODY = re.compile(
    r"\b(?:pending|awaiting|nobody|no one|not yet|unassigned|tb[acd])\b|^(?:no|false|0|\W+)$", re.I
)
_WARNING = re.compile(
    rf"\b(?:{_STOPPED}|already paid|duplicate of)\b|^paid (?:by|on|via)\b"
    rf"|^\W*(?:{_REFUSED}|duplicate|hold)\s*(?:$|[^\w ]|by\b)",
    re.I,
)
# In a ledger these mean unpaid. In a list of approvals, "open" may mean undecided.
_OPEN = re.compile(r"OPEN|UNPAID|(?:OVER|NOT |PAST )?DUE|OUTSTANDING|POSTED|PART(?:LY|IALLY)?[ -]PAID")
_ERROR = re.compile(r"#(?:n/a|nv|[^\W\d]+(?:/0)?[!?]|#+)|err:\d+|=[a-z]+[(\d].*", re.I)
_BLANKS = {"", "-", "–", "—", "n/a", "na", "none", "null"}
_NO, _YES = re.compile(r"n|no|f|false|0(?:[.,]0+)?", re.I), re.compile(r"y|yes|t|true|x", re.I)
_SIGN = re.compile(r"[A-Z]{0,2}[$£¥₠-₿]|[^\W\d]{2,}")
IBAN_SHAPE = re.compile(r"[A-Z]{2}\d\d[A-Z\d]{11,30}")
_DAY, _MONEY = SlotFormat("date"), SlotFormat("money")
_FORMS = {
    **dict.fromkeys((headings.OUTSTANDING, headings.SETTLED), _MONEY),
    **dict.fromkeys((headings.APPROVED_ON, headings.EXPIRES, headings.PAID_ON), _DAY),
}
# What a cell can say besides a value. No slot has such a key.
_STATUS, _NAME, _DOUBT, _PROSE, _UNIT = "-status", "-name", "-doubt", "-prose", "-unit"

_REPEATING = {str, datetime}  # the kinds of cell whose readings are worth keeping
_Said = list[tuple[str, Value]]


def flattened(row: Mapping[str, object], prefix: str = "") -> dict[str, object]:
    flat: dict[str, object] = {}
    for name, value in row.items():
        flat.update(
            flattened(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
        )
    return flat


def read_fields(row: Mapping[str, object], profile: Profile, kind: str, source: str = "") -> Record:
    """A record, a tool's result or a block, by its own field names."""
    flat = flattened(row)
    return _usual_reader(tuple(flat), profile, kind).read(flat, source)[0]


@lru_cache(maxsize=64)
def _usual_reader(names: tuple[str, ...], profile: Profile, kind: str) -> "RowReader":
    return RowReader(match_columns(names, profile, kind), profile)


class Column:
    """What the cells under one heading say."""

    def __init__(self, heading: str, slot: str, profile: Profile, day_first: bool | None) -> None:
        self.heading, self.slot, self.key = heading, slot, slot.partition(".")[0]
        self._profile, self._day_first = profile, day_first
        self._form = _FORMS.get(slot) or profile.format(self.key)
        self._blanks = _BLANKS - {code.lower() for code in self._form.codes}  # NA is a code in some columns
        self._guide = guide = profile.guide.slot(self.key)
        self.is_part = slot in (f"{self.key}.{at}" for at in range(len(guide.parts)))
        self.is_role = slot not in profile.slot_types and (slot in headings.ROLES or "-" in slot)
        words = re.findall(
            r"[A-Z]{0,2}[$£¥₠-₿]|(?<=[ _(])[A-Z]{3}\b|(?<=[_(])[a-z]{3}\b|\b(?i:gbp|usd|eur)$", heading
        )
        self._units: _Said = [(_UNIT, word) for word in words if guide.unit and currencies(word)]
        self._is_to = field_name(heading) == "to"
        self._say = self._role if self.is_role else self._sum if self._form.type == "money" else self._value
        self.read_again = lru_cache(4096, typed=True)(self.read)

    def read(self, cell: object) -> _Said:
        text = str(cell)
        if not text.isascii():  # full-width letters and digits are the ordinary ones
            text = unicodedata.normalize("NFKC", text)
        text = " ".join(text.replace("_x000D_", " ").split())
        if self.slot == headings.REMARK:
            return self._warning(text)
        if type(cell) is Unreadable:
            raise SpellingError(cell.why)
        if text[:1] in "#=E" and _ERROR.fullmatch(text):
            raise SpellingError(Unreadable(text).why)
        if self.slot == headings.OUTSTANDING and text in ("-", "–", "—"):  # as accountants write nought
            return [(self.slot, "0.00")]
        return [] if text.lower() in self._blanks else self._say(text if type(cell) is str else cell, text)

    def _warning(self, text: str) -> _Said:
        return [(_DOUBT, f"says '{text[:80]}' under '{self.heading}'")] if _WARNING.search(text) else []

    def _role(self, cell: object, text: str) -> _Said:
        slot, name = self.slot, field_name(self.heading).removeprefix("is_")
        if slot == headings.STATUS and name in headings.YES_OR_NO:  # it may as well hold a date or a name
            return [(_STATUS, f"NOT {name.upper()}")] if _NO.fullmatch(text) or REFUSING.search(text) else []
        if slot == headings.STATUS:
            return [(_STATUS, text.upper())]
        if slot == headings.PROSE:
            return [(_PROSE, text), *self._warning(text)]
        if slot == headings.APPROVED_BY and (REFUSAL.search(text) or _NOBODY.search(text)):
            return [(_DOUBT, f"says '{text[:80]}' under '{self.heading}'")]
        if _NO.fullmatch(text) and slot != headings.OUTSTANDING and not (slot in _FORMS and text[0] == "0"):
            return []
        if slot == headings.HOLD:
            return [(_STATUS, "INACTIVE" if "active" in name else "ON HOLD")]
        if slot == headings.UNSURE:
            agrees = text.isalpha() and len(text) > 4 and says_yes(text.upper()) and text.upper() != PAID
            return (
                []
                if agrees
                else [(_DOUBT, f"has '{text[:80]}' under '{self.heading}', which is not understood")]
            )
        if slot == headings.SETTLED and _YES.fullmatch(text):
            return [(_STATUS, PAID)]
        if slot in _FORMS:
            return [
                (
                    slot,
                    read_value(
                        self._form, cell.number if isinstance(cell, Priced) else cell, self._day_first
                    ),
                )
            ]
        return [(slot, text)]

    def _sum(self, cell: object, text: str) -> _Said:
        """An amount may bring its currency and other codes along: "£5,400.00", "5400.00 GBP GROSS"."""
        profile, riders = self._profile, list(self._units)
        if isinstance(cell, Priced):
            riders.append((_UNIT, cell.sign))
            cell = cell.number
        elif isinstance(cell, str):
            for word in _SIGN.findall(cell := text):
                coded = (
                    key
                    for key in profile.own_slots
                    if profile.format(key).is_worded and key != self._guide.unit
                )
                if found := [(key, code) for key in coded if (code := read_code(profile.format(key), word))]:
                    riders.append(found[0])
                elif self._guide.unit and (len(word) == 3 or not word.isalpha() or self._is_unit(word)):
                    riders.append((_UNIT, word))
                else:
                    continue
                cell = cell.replace(word, " ", 1)
        return [(self.key, read_value(self._form, cell)), *riders]

    def _is_unit(self, word: str) -> bool:
        return bool(read_code(self._profile.format(self._guide.unit), word) or currencies(word))

    def _value(self, cell: object, text: str) -> _Said:
        profile, key, parts = self._profile, self.key, self._form.parts
        if self.is_part:
            return [(self.slot, text)]
        if self._form.is_name:
            return [(_NAME, text)]
        if self._is_to and text in profile.agents:
            return [("to", text)]
        if key == "ask" and (tool := profile.guide.tools.get(text)):
            return [("ask", tool.ask)]
        if key in ("item", "ask") and (key == "ask" or " " in text) and (ask := _ask_in(text, profile)):
            return [("ask", ask)]  # "bank change" is what was approved, not which item
        value = read_value(self._form, text if type(cell) is Priced else cell, self._day_first)
        if parts and "/" not in (whole := spell(value)):
            digits, lengths = sum(map(str.isdecimal, whole)), [part.digits for part in parts]
            if digits < max(lengths) or (whole.replace("-", "").isdecimal() and digits <= sum(lengths)):
                raise SpellingError(f"is not a whole {profile.noun(key)}")
        elif self._form.codes and value not in self._form.codes and key == _unit_slot(profile):
            value = (currencies(text) or (value,))[0]
        return [(key, value)]


def _unit_slot(profile: Profile) -> str:
    return next((slot.unit for slot in profile.guide.slots.values() if slot.unit), "")


class RowReader:
    def __init__(self, columns: Columns, profile: Profile, day_first: bool | None = None) -> None:
        self._profile = profile
        self._columns = {h: Column(h, slot, profile, day_first) for h, slot in columns.items() if slot}
        self._parts: dict[str, dict[str, str]] = {}  # by key, the heading of each part
        for column in self._columns.values():
            if column.is_part:
                self._parts.setdefault(column.key, {})[column.slot] = column.heading
        self._unit, self._is_ledger = _unit_slot(profile), headings.is_ledger(columns)
        self._stated = lru_cache(512)(partial(_stated, profile))

    def read(self, row: Mapping[str, object], source: str) -> tuple[Record, dict[str, str]]:
        """The record, and what is wrong with the cell under each heading."""
        record = Record({}, source)
        values = record.values
        faults: dict[str, str] = {}
        asides: list[tuple[Column, str, str]] = []
        for heading, cell in row.items():
            if (column := self._columns.get(heading)) is None or cell is None:
                continue
            try:
                for key, value in (column.read_again if type(cell) in _REPEATING else column.read)(cell):
                    if key[0] == "-":
                        asides.append((column, key, str(value)))
                    elif values.setdefault(key, value) != value:
                        clash = f"'{cell}' contradicts {spell(values[key])} elsewhere in the row"
                        faults[heading] = record.unreadable[key.partition(".")[0]] = clash
                        record.written[key.partition(".")[0]] = str(cell)
                        if column.is_role:
                            record.doubts += (f"cannot be read under '{heading}': {clash}",)
            except SpellingError as error:
                faults[heading] = f"'{cell}' {error}"
                if not column.is_role:
                    record.unreadable[column.key], record.written[column.key] = faults[heading], str(cell)
                elif column.slot != headings.PROSE:
                    record.doubts += (f"cannot be read under '{heading}': {faults[heading]}",)
        for key in self._parts:
            self._join_parts(record, key, faults)
        self._apply(record, asides, faults)
        for key in record.unreadable:
            values.pop(key, None)
        record.approved_on = str(values.pop(headings.APPROVED_ON, ""))
        record.approved_by = str(values.pop(headings.APPROVED_BY, ""))
        record.paid_on = str(values.pop(headings.PAID_ON, ""))
        record.applies_to = str(values.pop(headings.APPLIES_TO, ""))
        record.expires = str(values.pop(headings.EXPIRES, ""))
        return record, faults

    def _apply(self, record: Record, asides: list[tuple[Column, str, str]], faults: dict[str, str]) -> None:
        sentences = []
        for column, kind, text in asides:
            if kind == _NAME:
                record.names += (text,)
                kept = str(record.values.setdefault(column.key, text))
                if kept != text and (" " in text, len(text)) < (" " in kept, len(kept)):
                    record.values[column.key] = text
            elif kind == _STATUS:
                outranked = record.status and (record.refused or (record.settled and says_yes(text)))
                if not (
                    outranked
                    or (_OPEN.fullmatch(text) and (self._is_ledger or text not in ("OPEN", "POSTED")))
                ):
                    record.status = text
            elif kind == _DOUBT:
                record.doubts += (text,)
            elif kind == _PROSE:
                sentences.append(text)
            elif kind == _UNIT and self._unit:
                own = read_code(self._profile.format(self._unit), text)
                codes = (own, *currencies(text)) if own else currencies(text) or (text.upper(),)
                if (given := record.values.setdefault(self._unit, codes[0])) not in codes:
                    clash = f"'{text}' contradicts {spell(given)} elsewhere in the row"
                    faults[column.heading] = record.unreadable[self._unit] = clash
                    record.written[self._unit] = text
        if sentences:
            for key, value in self._stated("\n".join(sentences), record.values.get("ask")):
                record.values.setdefault(key, value)

    def _join_parts(self, record: Record, key: str, faults: dict[str, str]) -> None:
        parts, names = self._profile.guide.slot(key).parts, self._parts[key]
        pieces = [
            str(record.values.pop(slot)).replace(",", "") for slot in sorted(names) if slot in record.values
        ]
        if len(pieces) == len(parts):
            # A longer bank code is another country's, whose account numbers have other lengths.
            foreign = sum(map(str.isdecimal, pieces[0])) > parts[0].digits > 0
            for at, part in enumerate(parts):
                try:
                    pieces[at] = read_part(Part([], 1) if foreign else part, pieces[at])
                except SpellingError as error:
                    faults[names[f"{key}.{at}"]] = record.unreadable[key] = f"'{pieces[at]}' {error}"
            record.values[key] = "/".join(pieces)
        elif pieces and IBAN_SHAPE.fullmatch(whole := pieces[-1].replace(" ", "").upper()):
            record.values[key] = whole
        elif pieces and headings.IBAN not in record.values:
            record.unreadable.setdefault(key, f"only a part of the {self._profile.noun(key)} is given")


def _ask_in(text: str, profile: Profile) -> str | None:
    if code := read_code(profile.format("ask"), text):
        return code
    stated = read(text, profile.vocabulary).ask
    return stated.code if stated else None


def _stated(profile: Profile, description: str, ask: Value | None) -> _Said:
    """A description fills slots that no column gives, and only where it has a single reading."""
    reading = read(description, profile.vocabulary)
    said: _Said = [("ask", reading.ask.code)] if reading.ask else []
    ask = ask or dict(said).get("ask")
    keys = [
        key
        for key in (*profile.exec_slots(ask), *profile.guide.ask(ask).facts)
        if not profile.format(key).is_name
    ]
    expectation = Expectation(keys, {}, lambda key, one, other: alike(profile.format(key), one, other))
    for key, found in understand(reading, profile.vocabulary, expectation).slots.items():
        if found.value is not None and not (found.rival or found.alternatives):
            said.append((key, found.value))
    return said
