"""A statement as CSV or a workbook. What could be read in two ways is refused, with the cause."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from itertools import pairwise
from pathlib import Path

from inspector.books.currencies import currencies
from inspector.books.sheets import Sheet, read_sheets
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
    r"(?:(?:opening|closing|starting|beginning|ending) balance|balance [bc](?:/f|\w+ forward))"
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
_TITLE_CLOSING = re.compile(r"(?:closing|ending) balance.*\s(\S*\d[.,]\d\d)$", re.I)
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
        balances: list[tuple[int, Decimal]] = []  # each with the count of lines down to it
        for number, row in self._sheet.rows:
            try:
                if line := self._line(row, self._sheet.place(number)):
                    lines.append(line)
                if (balance := self._sum(row, "balance")) is not None:
                    balances.append((len(lines), balance))
            except SpellingError as error:
                self._statement.faults.append(f"In {self._sheet.place(number)}, {error}.")
        if not (self._is_signed or any(line.amount < 0 for line in lines)):
            lines = self._signed_by_balance(lines, balances)
        with_fees = [line._replace(amount=line.amount - line.fee) for line in lines]
        if _first_break(lines, balances) and not _first_break(with_fees, balances):
            lines = with_fees  # this bank takes its fee besides the amount
        self._statement.lines += lines
        self._check(lines, balances)

    def _cell(self, row: _Row, part: str) -> str:
        return " ".join(str(row.get(self._parts.get(part, ""), "")).split())

    def _sum(self, row: _Row, part: str) -> Decimal | None:
        cell, text = row.get(self._parts.get(part, "")), self._cell(row, part)
        if text in ("", "-", "–"):
            return None
        side = re.search(r" ?(CR|DR|OD)\.?$", text, re.I)
        figure = cell.number if isinstance(cell, Priced) else text[: side.start()] if side else cell
        if self._has_decimal_commas and isinstance(figure, str) and re.search(r"\d\.\d{3}$", figure):
            figure += ",00"
        try:
            amount = Decimal(
                str(read_value(_MONEY, figure.removeprefix("+") if isinstance(figure, str) else figure))
            )
        except SpellingError as error:
            raise SpellingError(f"'{text}' {error}") from None
        self._is_signed |= side is not None and part == "amount"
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

    def _signed_by_balance(
        self, lines: list[BankLine], balances: list[tuple[int, Decimal]]
    ) -> list[BankLine]:
        """No sum has a sign. That is credits alone only if the balance rises by them; if it falls, debits alone."""
        for signed in (lines, [line._replace(amount=-line.amount) for line in lines]):
            if not lines or (len(balances) > 1 and not _first_break(signed, balances)):
                return signed
        raise InspectorError(
            f"{self._statement.source}: No sum under '{self._parts['amount']}' has a sign, and no other column says "
            "which went out. Export it with debits below zero, or with a column for debits."
        )

    def _check(self, lines: list[BankLine], balances: list[tuple[int, Decimal]]) -> None:
        """One running balance means nothing over several accounts or currencies."""
        if len(balances) > 1 and len({(line.own_account, line.currency) for line in lines}) == 1:
            self._statement.balances_checked += 1
            if place := _first_break(lines, balances):
                self._statement.imbalances.append(
                    f"At {place}, the balance does not follow from the lines, so one may be missing or misread."
                )
            closing = self._titled(_TITLE_CLOSING)
            if closing and re.sub(r"\D", "", closing) not in (
                f"{abs(b[1]) * 100:.0f}" for b in (balances[0], balances[-1])
            ):
                self._statement.imbalances.append(
                    f"Its heading gives the closing balance as {closing}, which its lines do not reach."
                )


def _first_break(lines: list[BankLine], balances: list[tuple[int, Decimal]]) -> str | None:
    """Where a running balance stops adding up, in whichever direction of time it fits better."""
    down, up = [], []
    for (start, before), (end, after) in pairwise(balances):
        place = lines[min(end, len(lines)) - 1].place if lines else "its end"
        if before + sum(line.amount for line in lines[start:end]) != after:
            down.append(place)
        if after + sum(line.amount for line in lines[max(start - 1, 0) : max(end - 1, 0)]) != before:
            up.append(place)
    return next(iter(down if len(down) <= len(up) else up), None)
