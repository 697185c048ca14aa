"""A statement as CSV or a workbook. What could be read in two ways is refused, with the cause."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path

from inspector.books.currencies import currencies
from inspector.books.sheets import Sheet, read_sheets
from inspector.books.statements.balances import (
    CLOSING,
    LABEL,
    OPENING,
    Running,
    StatedBalances,
    check_balances,
    first_break,
)
from inspector.books.statements.statement import BankLine, BankStatement
from inspector.books.workbooks.grid import Priced
from inspector.errors import InspectorError
from inspector.protocol.profiles.guide import field_name
from inspector.values.accounts import only_account_in
from inspector.values.formats import SlotFormat
from inspector.values.spelling import SpellingError, day_first_hint, read_value

_PARTY = "(?:payee|beneficiary|counter ?party|creditor|recipient)"
# Each part's headings, the best first.
_HEADINGS = {
    "day": (
        r"(?:booking|booked|post(?:ing|ed)?|entry|completed) date|date (?:posted|completed)|buchungs(?:tag|datum)",
        r"(?:transaction |txn |trans )?date|(?:transactie)?datum|fecha",
        r"value date|valuta\w*",
    ),
    "out": (r"debits?(?: amount)?|(?:paid|money|amount) out|out|withdrawals?(?: amount)?|payments?|soll|débit",),
    "in": (r"credits?(?: amount)?|(?:paid|money|amount) in|in|deposits?(?: amount)?|receipts?|haben|crédit",),
    "amount": (r"(?:transaction |net )?amount|betrag|umsatz|(?:transactie)?bedrag|montant|importe", "value"),
    "side": (r"(?:debit|dr|d|soll) ?(?:or )?(?:credit|cr|c|haben)\w*(?: \w+)?",
             r"(?:credit|cr|c) ?(?:debit|dr|d)(?: \w+)?|af bij|direction",
             r"(?:transaction )?type"),
    "balance": (r"(?:running |closing |account |ledger )?bal(?:ance)?|saldo(?: na \w+)?|solde",),
    "currency": (r"(?:transaction )?currency(?: code)?|ccy|w(?:ä|ae)hrung|munt(?:soort)?",),
    "party": (rf"{_PARTY}(?: name)?|name|naam(?: \w+)?|zahlungsempf.*|beg(?:ü|ue)nstigter.*",),
    "account": (rf"{_PARTY} (?:account|iban)(?: number| no)?|tegenrekening.*|kontonummer iban",),
    "code": (rf"{_PARTY} sort code",),
    "own": (r"account(?: number| no)?|rekening(?:nummer)?|auftragskonto|iban bban", "iban"),
    "status": ("status|state", "info"),
    "fee": ("fees?|charges?",),
    "id": (r"(?:transaction|txn) id|bank reference|fitid",),
}  # fmt: skip
_OUT, _IN = re.compile(r"d|dr|debit|dbit|s|af|out", re.I), re.compile(r"c|cr|credit|crdt|h|bij|in", re.I)
_SUMMARY = re.compile(
    f"(?:{OPENING}|{CLOSING})"
    r"(?: (?:as (?:of|at)|on|at|for)\b.{,30}|\W*)$"
    # A payee's name may begin with "Total" too, so only a statement's own words may follow it.
    r"|(?:sub ?)?totals?(?:\W+(?:debits?|credits?|paid|money|in|out|payments?|receipts?|withdrawals?|deposits?"
    r"|amounts?|transactions?|items?|movements?|balance|of|and|net|\d+|(?-i:[A-Z]{3})))*(?: (?:for|as|this)\b.*|\W*)$",
    re.I,
)
_UNBOOKED = re.compile(r"pending|declined|failed|cancell?ed|reverted|rejected|(?:umsatz )?vorgemerkt", re.I)
_TITLE_ACCOUNT = re.compile(
    r"(?:account|konto|rekening|iban)\D{,20}?((?:[A-Z]{2}\d\d ?[A-Z]{,4})?\d[\d -]{6,}\d)", re.I
)
_TITLE_CURRENCY = re.compile(r"(?:currency|w(?:ä|ae)hrung|valuta)\W+([A-Z]{3})\b", re.I)
_SIDE = re.compile(r" ?(CR|DR|OD)\.?$", re.I)
_DAY, _MONEY = SlotFormat("date"), SlotFormat("money")
_Row = dict[str, object]


def _plain_heading(heading: str) -> str:
    """Less a currency in brackets, or at its end."""
    *words, last = field_name(re.sub(r"\(.*\)", "", heading)).split("_")
    return " ".join(words if words and len(last) == 3 and currencies(last.upper()) else [*words, last])


def _parts(headings: Sequence[str]) -> dict[str, str]:
    """The heading of each part that is there."""
    names = {heading: _plain_heading(heading) for heading in headings}
    found: dict[str, str] = {}
    for part, patterns in _HEADINGS.items():
        fitting = (h for pattern in patterns for h in headings if re.fullmatch(pattern, names[h]))
        if heading := next((h for h in fitting if h not in found.values()), None):
            found[part] = heading
    return found


def read(path: Path, statement: BankStatement, day_first: bool | None) -> None:
    sheets = read_sheets(path, lambda row: len(_parts(row)))
    usable = [
        s for s in sheets if "day" in (parts := _parts(s.headings)) and {"amount", "out"} & parts.keys()
    ]
    if not usable:
        headings = ", ".join(sheets[0].headings[:8]) if sheets else "it is empty"
        raise InspectorError(
            f"{path}: A statement needs a date, and an amount or a debit column ({headings})."
        )
    for sheet in usable:
        _Table(sheet, statement, day_first).read()


class _Table:
    def __init__(self, sheet: Sheet, statement: BankStatement, day_first: bool | None) -> None:
        self._sheet, self._statement, self._parts = sheet, statement, _parts(sheet.headings)
        hints = set(map(day_first_hint, sheet.cells(self._parts["day"]))) - {None}
        self._day_first = hints.pop() if len(hints) == 1 else day_first
        sides = sheet.cells(self._parts.get("side", ""))
        if not (sides and all(_OUT.fullmatch(side) or _IN.fullmatch(side) for side in sides)):
            self._parts.pop("side", None)
        # Most banks write a debit as a plain figure. Where one does not, the sign only repeats the heading.
        self._out_is_signed = all(
            "-" in c or "(" in c or not c.strip("0., ") for c in sheet.cells(self._parts.get("out", ""))
        )
        self._is_signed = "out" in self._parts or "side" in self._parts
        sums = (cell for part in ("amount", "out", "in") for cell in sheet.cells(self._parts.get(part, "")))
        self._has_decimal_commas = any(re.search(r",\d\d?$", cell) for cell in sums)
        self._account, self._title_currency = self._titled(_TITLE_ACCOUNT), self._titled(_TITLE_CURRENCY)
        self._settle_iban()

    def _settle_iban(self) -> None:
        """Beside a payee, a plain IBAN is the payee's, unless several payees have the same one."""
        own, party = self._parts.get("own", ""), self._parts.get("party")
        if party and "account" not in self._parts and _plain_heading(own) == "iban":
            ibans, parties = (set(self._sheet.cells(heading)) for heading in (own, party))
            if (
                len(ibans) != 1
                or len(parties) < 2
                or len(self._sheet.cells(own)) < len(self._sheet.cells(party))
            ):
                self._parts["account"] = self._parts.pop("own")

    def _titled(self, pattern: re.Pattern[str]) -> str:
        """What the rows above the headings say of the whole statement."""
        return next((found[1] for title in self._sheet.titles if (found := pattern.search(title))), "")

    def read(self) -> None:
        lines: list[BankLine] = []
        balances: Running = []
        stated = self._stated_in_titles()
        for number, row in self._sheet.rows:
            try:
                if line := self._line(row, self._sheet.place(number)):
                    lines.append(line)
                else:
                    self._note_balance(row, stated)
                if (balance := self._sum(row, "balance")) is not None:
                    balances.append((len(lines), balance))
            except SpellingError as error:
                self._statement.faults.append(f"In {self._sheet.place(number)}, {error}.")
        if not (self._is_signed or any(line.amount < 0 for line in lines)):
            lines = self._signed_by_balance(lines, balances)
        with_fees = [line._replace(amount=line.amount - line.fee) for line in lines]
        if first_break(lines, balances) and not first_break(with_fees, balances):
            lines = with_fees  # this bank takes its fee besides the amount
        self._statement.lines += lines
        check_balances(self._statement, lines, balances, stated)

    def _stated_in_titles(self) -> StatedBalances:
        stated = StatedBalances()
        for title in self._sheet.titles:
            try:
                stated.note(title, self._figure)
            except SpellingError as error:
                self._statement.faults.append(f"Above its headings, {error}.")
        return stated

    def _note_balance(self, row: _Row, stated: StatedBalances) -> None:
        """A row that is no line may give one: in a column of sums, or else among its words."""
        words = " ".join(map(str, row.values()))
        if not LABEL.search(words):
            return
        figure = self._sum(row, "balance")
        if figure is None:
            has_side = "out" in self._parts or self._cell(row, "side")
            figure = self._amount(row) if has_side else self._sum(row, "amount")
        stated.note(words, self._figure, figure)

    def _cell(self, row: _Row, part: str) -> str:
        return " ".join(str(row.get(self._parts.get(part, ""), "")).split())

    def _sum(self, row: _Row, part: str) -> Decimal | None:
        cell, text = row.get(self._parts.get(part, "")), self._cell(row, part)
        if text in ("", "-", "–"):
            return None
        self._is_signed |= part == "amount" and _SIDE.search(text) is not None
        return self._figure(cell)

    def _figure(self, cell: object) -> Decimal:
        text = " ".join(str(cell).split())
        side = _SIDE.search(text)
        figure = cell.number if isinstance(cell, Priced) else text[: side.start()] if side else cell
        if self._has_decimal_commas and isinstance(figure, str) and re.search(r"\d\.\d{3}$", figure):
            figure += ",00"
        try:
            amount = Decimal(
                str(read_value(_MONEY, figure.removeprefix("+") if isinstance(figure, str) else figure))
            )
        except SpellingError as error:
            raise SpellingError(f"'{text}' {error}") from None
        return -abs(amount) if side and side[1].upper() != "CR" else amount

    def _amount(self, row: _Row) -> Decimal | None:
        if "out" in self._parts:
            out, in_ = self._sum(row, "out"), self._sum(row, "in")
            if out is None and in_ is None:
                return None
            out = out or Decimal(0)
            return (in_ or Decimal(0)) - (abs(out) if self._out_is_signed else out)
        amount, side = self._sum(row, "amount"), self._cell(row, "side")
        if amount is None or "side" not in self._parts:
            return amount
        if not side:
            raise SpellingError("nothing says whether the sum went out or came in")
        return -abs(amount) if _OUT.fullmatch(side) else abs(amount)

    def _line(self, row: _Row, place: str) -> BankLine | None:
        """None for a row that moves no money, such as a title, a balance or a total."""
        kept_apart = {heading for part, heading in self._parts.items() if part != "party"}
        text = " ".join(
            " ".join(str(cell) for heading, cell in row.items() if heading not in kept_apart).split()
        )
        written = self._cell(row, "day")
        if any(heading in row for heading in self._sheet.spill):
            raise SpellingError("there are more cells than headings, so its values may be shifted")
        if (summary := _SUMMARY.match(text) or _SUMMARY.match(written)) and (
            "total" not in summary[0].lower() or not any(map(str.isdigit, written))
        ):
            return None
        if _UNBOOKED.fullmatch(self._cell(row, "status")):
            self._statement.pending += 1
            return None
        if (amount := self._amount(row)) is None:
            if text and re.search(r"\d+\W\w+\W\d+", written) and not self._cell(row, "balance"):
                raise SpellingError("there is a date but no sum")
            return None
        own = self._cell(row, "own") or self._account
        account = self._cell(row, "code") + self._cell(row, "account")
        fee = abs(self._sum(row, "fee") or Decimal(0))
        return BankLine(
            self._day(row), amount, self._currency(row), text, place, self._cell(row, "party"),
            account or only_account_in(text, own), own, self._cell(row, "id"), fee, self._sum(row, "balance"),
        )  # fmt: skip

    def _day(self, row: _Row) -> date:
        try:
            return date.fromisoformat(str(read_value(_DAY, row.get(self._parts["day"], ""), self._day_first)))
        except SpellingError as error:
            advice = ", or give --day-first or --month-first" if "month first" in str(error) else ""
            raise SpellingError(f"the date '{self._cell(row, 'day')}' {error}{advice}") from None

    def _currency(self, row: _Row) -> str:
        headings = [self._parts[part] for part in ("amount", "out", "in") if part in self._parts]
        cells = [cell.sign if isinstance(cell := row.get(h, ""), Priced) else str(cell) for h in headings]
        words = re.findall(r"[A-Z]{0,2}[$£¥₠-₿]|\b[A-Z]{3}\b", " ".join([*cells, *headings]))
        codes = (
            code
            for word in (self._cell(row, "currency"), *words, self._title_currency)
            for code in currencies(word)[:1]
        )
        return next(codes, "")

    def _signed_by_balance(self, lines: list[BankLine], balances: Running) -> list[BankLine]:
        """No sum has a sign. That is credits alone only if the balance rises by them; if it falls, debits alone."""
        for signed in (lines, [line._replace(amount=-line.amount) for line in lines]):
            if not lines or (len(balances) > 1 and not first_break(signed, balances)):
                return signed
        raise InspectorError(
            f"{self._statement.source}: No sum under '{self._parts['amount']}' has a sign, and no other column says "
            "which went out. Export it with debits below zero, or with a column for debits."
        )
