"""A report as rows, written to CSV or XLSX so that no text becomes a formula, a number or a date."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import BinaryIO

from inspector.audit.model import Chain
from inspector.reports.document.account import PeriodAccount
from inspector.reports.document.report import Report, ReportCase
from inspector.reports.places import spelled_out
from inspector.values.characters import visible
from inspector.values.days import as_day
from inspector.values.slots import spell
from inspector.views.captions import ROLE_NAMES
from inspector.views.matrix import Matrix
from inspector.views.reconciled import LOOKS, action, row_words
from inspector.workspace.statistics.tables import SheetValue, Table, tabulate

_ITEMS = (
    "Date", "Item", "Supplier", "Currency", "Approved", "Ran", "Bank", "Result", "Cause", "Brought in by", "Action",
    "Review", "Owner", "Note", "Sample", "Matched on", "Chains",
)  # fmt: skip
SECTIONS = {
    "about": ("name", "value"),
    "chains": ("chain", "source", "outcome", "standing", "title", "text", "verdict", "cause_hop", "cause_agent"),
    "holds": ("chain", "standing", "assessment", "text", "value"),
    "findings": (
        "chain", "source", "line", "hop", "agent", "code", "severity", "kind", "slot", "expected", "found",
        "text", "also",
    ),
    "matrix": ("chain", "slot", "name", "standing", "value"),
    "timeline": ("chain", "source", "line", "hop", "time", "agent", "to", "kind", "standing", "text", "also"),
    "decisions": ("chain", "entry", "time", "signer", "key", "meaning", "text", "standing", "sha256"),
    "sources": ("source", "sha256"),
    "unread": ("source", "line", "text"),
}  # fmt: skip
_LATER = ("also", "verdict", "cause_hop", "cause_agent")
_CELL_LIMIT = 32_767
_ROW_LIMIT = 1_048_576
# A formula's first character; then what a spreadsheet would shorten, round, or take for a date.
_MISREAD = re.compile(r"\s*(?:[=+\-@'＝＋－＠]|(?:0\d+|\d{12,}|[\d.]+[eE][+-]?\d+|\d+(?:[-/]\d+){1,2})\s*$)")
_WIDE = ("text", "value", "sha256", "source", "meaning", "title", "cause", "note")


def _rows(report: Report, format_: str) -> Iterator[tuple[str, Sequence[SheetValue]]]:
    for warning in report.warnings():
        yield "about", ("Warning", warning)
    for fact in report.facts(format_):
        yield "about", fact
    for each in report.summaries:
        about = each.id, each.source, each.outcome, each.standing, each.title, each.headline
        yield "chains", (*about, each.verdict, each.cause_hop, each.cause_agent)
    for case in report.cases(None if report.appendix else report.notable()):
        yield from _case_rows(case)
        if report.appendix:
            yield from _appendix_rows(case.chain)
    for source in report.sources.items():
        yield "sources", source
    for unread in report.workspace.unread:
        yield "unread", (unread.source, unread.line, unread.reason)


def _case_rows(case: ReportCase) -> Iterator[tuple[str, Sequence[SheetValue]]]:
    _, chain, hold, signatures = case
    id_ = chain.id
    if hold:
        assessment = hold.assessment
        text = " ".join([hold.why, assessment.sentence, *assessment.details, *hold.changes, *hold.cautions])
        yield "holds", (id_, hold.state, assessment.heading, text, hold.line)
    for f in chain.findings:
        place = id_, f.source, f.line, f.hop, f.agent
        what = f.code, f.severity, f.kind, f.slot, f.expected, f.found, f.message
        yield "findings", (*place, *what, spelled_out(chain.messages[f.at or 0].entry.copies) or None)
    for signature in signatures:
        yield "decisions", (id_, *signature)


def _appendix_rows(chain: Chain) -> Iterator[tuple[str, Sequence[SheetValue]]]:
    id_, matrix = chain.id, Matrix(chain)
    for slot in matrix.slots:
        for column in matrix.columns:
            if (cell := matrix.cell(slot, column)).state != "blank":
                held = column.message.values if column.message else chain.baseline
                held = chain.executed if column.kind == "executed" else held
                yield "matrix", (id_, slot, column.heading, cell.state, spell(held.get(slot, cell.text)))
    for m in chain.messages:
        route = *chain.origin(m), m.hop.number if m.hop else None, m.entry.when, m.sender, m.receiver
        sent = "delivered" if m.entry.delivered else "not delivered"
        yield (
            "timeline",
            (id_, *route, ROLE_NAMES[m.role], sent, m.entry.text, spelled_out(m.entry.copies) or None),
        )


def _item_rows(account: PeriodAccount) -> Iterator[Sequence[SheetValue]]:
    sample = set(account.study.sample.rows if account.study.sample else ())
    for row in account.part.rows:
        words, look, review = row_words(row), LOOKS[row.state], account.reviews.of_row(row)
        signed = review.entry.content if review and not review.has_lapsed else None
        owner, note = (signed.owner, signed.note) if signed else ("", "")
        mark = account.reviews.sample_mark(row)
        yield (
            as_day(row.day), words.item, words.party, words.currency, row.approved, row.ran, row.bank,
            look.sign.text, row.why, row.agent, action(row), review.word if review else None, owner, note,
            (mark.word if mark else "Not marked") if row in sample else None,
            "; ".join(match.basis for match in row.matches), ", ".join(work.chain for work in row.works),
        )  # fmt: skip


def as_text(value: SheetValue) -> SheetValue:
    if not isinstance(value, str):
        return value
    text = visible(value, keep="\n")
    return f"'{text}" if _MISREAD.match(text) else text


def write_csv(report: Report, out: BinaryIO) -> None:
    """One table, whose first column says what each row is."""
    named = (name for names in SECTIONS.values() for name in names if name not in _LATER)
    columns = ["section", *dict.fromkeys(named), *_LATER]  # released columns keep their positions
    # The byte order mark is what makes Excel read UTF-8.
    text = io.TextIOWrapper(out, "utf-8-sig", newline="")
    try:
        writer = csv.DictWriter(text, columns, quoting=csv.QUOTE_NONNUMERIC)
        writer.writeheader()
        for section, row in _rows(report, "csv"):
            writer.writerow(
                {"section": section, **dict(zip(SECTIONS[section], map(as_text, row), strict=True))}
            )
        overview = report.overview()
        for table in tabulate(overview) if overview else ():
            headings, *rows = table.plain()
            for name, *values in rows:
                for heading, value in zip(headings[1:], values, strict=True):
                    cells = {"title": table.title, "name": name, "kind": heading, "value": value}
                    writer.writerow({"section": "overview", **{k: as_text(v) for k, v in cells.items()}})
    finally:
        text.detach()


class Spreadsheet:
    """A workbook of text, numbers and dates only, with a filter on every sheet."""

    def __init__(self) -> None:
        from xlsxwriter import Workbook

        self._packed = io.BytesIO()
        self.book = Workbook(self._packed, {"constant_memory": True, "use_zip64": True})
        self.sheets: list[SheetWriter] = []
        styles = {str: "@", Decimal: "#,##0.00#", date: "d mmm yyyy"}
        self.styles = {kind: self.book.add_format({"num_format": style}) for kind, style in styles.items()}
        self.bold = self.book.add_format({"bold": True})

    def add(
        self, title: str, headings: Sequence[SheetValue], rows: Iterable[Sequence[SheetValue]] = ()
    ) -> "SheetWriter":
        self.sheets.append(sheet := SheetWriter(self, title, headings))
        for row in rows:
            sheet.append(row)
        return sheet

    def add_table(self, title: str, table: Table) -> None:
        headings, *rows = table.plain()
        self.add(title, headings, rows)

    def packed(self) -> bytes:
        for sheet in self.sheets:
            sheet.finish()
        self.book.close()
        return self._packed.getvalue()


class SheetWriter:
    """A worksheet, which runs on to another when it is full."""

    def __init__(self, owner: Spreadsheet, title: str, headings: Sequence[SheetValue]) -> None:
        self._owner, self._title, self._headings, self._parts = owner, title, headings, 0
        self._start()

    def _start(self) -> None:
        self._parts += 1
        self._sheet = self._owner.book.add_worksheet(self._title + f" {self._parts}" * (self._parts > 1))
        self._sheet.freeze_panes(1, 0)
        for at, heading in enumerate(map(str, self._headings)):
            self._sheet.set_column(at, at, 70 if heading.lower() in _WIDE else 18)
            self._sheet.write_string(0, at, visible(heading), self._owner.bold)
        self._count = 1

    def finish(self) -> None:
        self._sheet.autofilter(0, 0, self._count - 1, len(self._headings) - 1)

    def append(self, row: Sequence[SheetValue]) -> None:
        if self._count == _ROW_LIMIT:
            self.finish()
            self._start()
        sheet, styles, number = self._sheet, self._owner.styles, self._count
        for at, value in enumerate(row):
            if isinstance(value, str):
                if value:
                    sheet.write_string(number, at, _cell_text(value), styles[str])
            elif isinstance(value, date):
                sheet.write_datetime(number, at, value, styles[date])
            elif value is not None:
                sheet.write_number(number, at, value, styles.get(type(value)))
        self._count += 1


def _cell_text(value: str) -> str:
    text = visible(value, keep="\n")
    if len(text) > _CELL_LIMIT:
        text = f"{text[: _CELL_LIMIT - 60]}… [cut here: a cell holds no more]"
    return f" {text}" if text.startswith("<r>") else text  # or the library would take it for its own markup


def write_xlsx(report: Report, out: BinaryIO) -> None:
    book, account = Spreadsheet(), report.account
    book.add("Items", _ITEMS, _item_rows(account))
    sheets = {name: book.add(name.capitalize(), headings) for name, headings in SECTIONS.items()}
    for fact in [
        ("Conclusion", account.conclusion()),
        *(f for f in account.facts(report.query) if f[0] != "Filter"),
    ]:
        sheets["about"].append(fact)
    for section, row in _rows(report, "xlsx"):
        sheets[section].append(row)
    overview = report.overview()
    for table in (*account.tables(), *(tabulate(overview) if overview else ())):
        book.add_table(f"Overview of {table.key}", table)
    out.write(book.packed())
