"""Loading approvals and masters from files."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from inspector.books import headings as roles
from inspector.books.bills import GROUP, BillSheet, title_status, titles_are_parties, ungroup
from inspector.books.fields import IBAN_SHAPE, RowReader
from inspector.books.headings import Columns, account_slot, match_columns, sum_slot
from inspector.books.layout import bears_on_payment, has_lines, lay_out
from inspector.books.record import Record, says_yes
from inspector.books.remarks import SheetRemarks
from inspector.books.sheets import Sheet, read_sheets
from inspector.books.workbooks.grid import HIDDEN
from inspector.errors import InspectorError
from inspector.protocol.profiles.guide import field_name
from inspector.protocol.profiles.profile import Profile
from inspector.values.characters import visible
from inspector.values.spelling import day_first_hint, read_value

BookKind = Literal["approvals", "master"]


@dataclass
class Survey:
    """How a book's columns would be read, for the user to confirm or correct."""

    profile: Profile
    columns: dict[str, str | None]  # a slot's key, KEY.N for a part of it, a role, or None
    samples: dict[str, list[str]]
    unmatched: list[str]
    rows: int
    unsure: list[str] = field(default_factory=list)  # those unmatched that seem to bear on payment


@dataclass
class Book:
    profile: Profile
    records: list[Record]
    faults: list[tuple[int | None, str]]  # the row, and a sentence that names the cell
    path: Path
    headings: frozenset[str]
    gaps: dict[str | None, str] = field(default_factory=dict)  # why a slot, or None for all, goes unchecked

    def note(self, fault: str, row: int | None = None) -> None:
        self.faults.append((row, visible(fault)))


def _matched(headings: Sequence[str], profile: Profile, kind: BookKind, chosen: Columns) -> int:
    return len(set(lay_out(Sheet(list(headings), []), profile, kind, chosen).values()) - {None})


def _open(
    path: Path, kind: BookKind, chosen: Columns, profiles: Sequence[Profile]
) -> tuple[list[Sheet], Profile]:
    """The book's sheets, under the profile that knows the most of its headings."""
    sheets = read_sheets(path, lambda row: max(_matched(row, p, kind, chosen) for p in profiles))
    headings = [heading for sheet in sheets for heading in sheet.headings]
    return sheets, max(profiles, key=lambda p: (_matched(headings, p, kind, chosen), len(p.guide.sources)))


def survey(path: Path, kind: BookKind, chosen: Columns, profiles: Sequence[Profile]) -> Survey:
    sheets, profile = _open(path, kind, chosen, profiles)
    if not sheets:
        raise InspectorError(f"{path}: The file is empty.")
    sheet = max(sheets, key=lambda s: _matched(s.headings, profile, kind, chosen))
    known = lay_out(sheet, profile, kind, chosen)
    ungroup(sheet, known)
    samples = {heading: sheet.cells(heading, 3) for heading in sheet.headings}
    headings = [heading for heading in sheet.headings if samples[heading] or heading in known]
    unmatched = [heading for heading in headings if heading not in known]
    unsure = [heading for heading in unmatched if bears_on_payment(heading, kind)]
    return Survey(profile, {h: known.get(h) for h in headings}, samples, unmatched, len(sheet.rows), unsure)


def load_book(
    path: Path, kind: BookKind, chosen: Columns, profiles: Sequence[Profile], day_first: bool | None = None
) -> Book:
    sheets, profile = _open(path, kind, chosen, profiles)
    for slot in filter(None, chosen.values()):
        known = match_columns(["x"], profile, kind, {"x": slot})["x"] or ""
        if known.partition(".")[0] not in (*profile.slot_types, *profile.guide.slots, *roles.ROLES):
            raise InspectorError(
                f"{path}: A column is mapped to '{slot}', which {profile.name} does not have."
            )
    usable = [sheet for sheet in sheets if _matched(sheet.headings, profile, kind, chosen)]
    book = Book(profile, [], [], path, frozenset(field_name(h) for sheet in usable for h in sheet.headings))
    if not usable and any(sheet.headings for sheet in sheets):
        headings = visible(", ".join(sheets[0].headings[:8]))
        raise InspectorError(
            f"{path}: None of its columns ({headings}) names a slot. Map them with --column HEADING=SLOT."
        )
    spare: list[str] = []
    for sheet in usable:
        columns = lay_out(sheet, profile, kind, chosen)
        spare += [heading for heading in sheet.headings if heading not in columns]
        reread = columns != match_columns(sheet.headings, profile, kind, chosen)
        _SheetReading(book, sheet, kind, columns).read(day_first, reread)
    _note_gaps(book, sum_slot(profile) if kind == "approvals" else account_slot(profile), spare)
    return book


def _note_gaps(book: Book, key: str | None, spare: list[str]) -> None:
    """`key` is the slot that such a book is loaded for, and `spare` the headings that were not matched."""
    is_given = any(key in record.values or key in record.unreadable for record in book.records)
    if not any(record.values for record in book.records):
        book.gaps[None] = "The book holds no values, so it verifies nothing."
    elif key and spare and not is_given:
        book.gaps[key] = (
            f"No column gives the {book.profile.noun(key)}, so it is not checked against this book. "
            f"Not matched: {', '.join(spare[:8])}. Map one with --column HEADING=SLOT."
        )
    for gap in book.gaps.values():
        book.note(gap)


class _SheetReading:
    def __init__(self, book: Book, sheet: Sheet, kind: BookKind, columns: dict[str, str | None]) -> None:
        self._book, self._sheet, self._kind, self._columns = book, sheet, kind, columns
        self._source, self._account = str(book.path), account_slot(book.profile)
        name = book.profile.guide.name_slot
        self._keys = {"item", name, book.profile.guide.approval_slot}
        self._status, self._remarks = title_status(sheet.name), SheetRemarks(sheet)
        ungroup(sheet, columns)
        if name not in columns.values() and titles_are_parties(sheet):
            columns[GROUP] = name
        columns.update({h: self._stray(h) for h in sheet.headings if h not in columns})
        # Where other rows say yes, a row that says nothing has not been approved.
        self._statuses = [
            heading
            for heading, slot in columns.items()
            if slot == roles.STATUS and any(says_yes(str(row.get(heading)).upper()) for _, row in sheet.rows)
        ]
        # With no status, an approver's name is the yes. A bill of several rows may give it only once.
        if not self._statuses and kind == "approvals" and not has_lines(sheet):
            self._statuses = [
                h for h, slot in columns.items() if slot == roles.APPROVED_BY and sheet.cells(h, 1)
            ]

    def _stray(self, heading: str) -> str:
        if not (bears_on_payment(heading, self._kind) and self._sheet.cells(heading, 1)):
            return roles.REMARK
        self._book.note(
            f"The column '{heading}' seems to bear on payment, and is not understood. "
            f'Map it with --column "{heading}=SLOT", or leave SLOT out to ignore it.'
        )
        return roles.UNSURE

    def read(self, day_first: bool | None, reread: bool) -> None:
        book, sheet = self._book, self._sheet
        reader = RowReader(self._columns, book.profile, self._day_first() if day_first is None else day_first)
        ledger = BillSheet(sheet, self._columns, book.profile)
        for number, row in sheet.rows:
            line, place = number if sheet.gridded else None, sheet.place(number)
            if sheet.spill and any(heading in row for heading in sheet.spill):
                shifted = "has more cells than there are headings, so its values may be shifted."
                book.note(f"{place.capitalize()} {shifted} It is not used.", line)
                continue
            record, faults = reader.read(row, self._source)
            for heading, fault in faults.items():
                book.note(f"In {sheet.place(number, heading if heading != GROUP else None)}, {fault}.", line)
            if len(sheet.rows) > 1 and self._keys.isdisjoint(record.values):
                book.note(f"Nothing in {place} says what it is about, so it is not used.", line)
                ledger.doubt_last(record, place)
                continue
            record.place, record.reread = place, reread
            self._qualify(record, number, row)
            ledger.add(record, row)
        records = list(ledger.records())
        self._remarks.add_doubts(records)
        book.records += records

    def _day_first(self) -> bool | None:
        """25/10/2026 settles 03/10/2026 in the same book."""
        sheet, type_of = self._sheet, self._book.profile.type_of
        dated = [
            heading
            for heading in sheet.headings
            if type_of(slot := self._columns[heading] or "") == "date"
            or slot in (roles.APPROVED_ON, roles.EXPIRES, roles.PAID_ON)
            or "date" in heading.lower()
        ]
        texts = {
            cell for heading in dated for _, row in sheet.rows if isinstance(cell := row.get(heading), str)
        }
        hints = set(map(day_first_hint, texts)) - {None}
        return hints.pop() if len(hints) == 1 else None

    def _qualify(self, record: Record, number: int, row: dict[str, object]) -> None:
        """Add what the sheet says of a row, and move the roles out of its values."""
        sheet = self._sheet
        if mark := HIDDEN if sheet.hidden else sheet.marks.get(number):
            record.doubts += ("is on a hidden sheet" if sheet.hidden else mark,)
            record.hidden = mark == HIDDEN
        if (title := row.get(GROUP)) and GROUP not in self._columns and not record.refused:
            record.status = title_status(str(title)) or record.status
        record.status = record.status or self._status
        if self._statuses and not (
            record.status or any(row.get(h) not in (None, "", "-") for h in self._statuses)
        ):
            record.doubts += (f"has nothing under '{self._statuses[0]}', though other rows have",)
        if roles.IBAN in record.values:
            self._add_iban(record, str(record.values.pop(roles.IBAN)).replace(" ", "").upper())

    def _add_iban(self, record: Record, iban: str) -> None:
        if self._account in record.values:
            record.iban = iban
        elif IBAN_SHAPE.fullmatch(iban) and self._account not in record.unreadable:
            record.values[self._account] = read_value(self._book.profile.format(self._account), iban)
        else:
            record.unreadable.setdefault(self._account, f"'{iban}' is not an IBAN")
