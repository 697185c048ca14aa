import csv
import hashlib
import io
import json
import shlex
import subprocess
import sys
from html.parser import HTMLParser

import openpyxl
import pytest

from inspector.errors import InspectorError
from inspector.reports.document import page
from inspector.reports.document.export import saving, write_report
from inspector.workspace.filters.query import select
from tests.signoff.office import Office
from tests.signoff.test_ledger import execute

MARKUP = '<script>alert(1)</script><img src="x">"'
FORMULA = '=HYPERLINK("x")'


@pytest.fixture
def office(tmp_path):
    return Office(tmp_path)


@pytest.fixture
def hostile(office):
    """Markup and formulas wherever a log or a reviewer can put text."""
    slots = "p=pay item=inv:<b>1 ask=PAY sup=<i>x amt=5.00 ref=00123 apref=12345678901234567890 po=@SUM(1)"
    texts = f"RW1 HO a-1 from=a to=b {slots} // {MARKUP}\u202e", f"RW1 RB b-1 re=a-1 {slots} h=1", FORMULA
    rows = [
        {
            "chain": name,
            "text": text,
            "from": sender,
            "to": "<u>b",
            "hop": 1,
            "kind": kind,
            "tags": {"form": MARKUP},
        }
        for name in (FORMULA, MARKUP)
        for text, kind, sender in zip(texts, ("deliver", "rb", "question"), (MARKUP, "+b", "-b"), strict=True)
    ]
    office.write(*map(json.dumps, rows), name="hostile.jsonl")
    office.sign(FORMULA, "HOLD", reason=f"{FORMULA} {MARKUP}")
    return office


def written(office, format_, query=None):
    with office.opened() as workspace:
        chosen = select(workspace.summaries, query or "")
        write_report(workspace, chosen, format_, out := io.BytesIO(), query, office.ledger)
    return out.getvalue()


class Page(HTMLParser):
    def __init__(self, data):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(data.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += f"{data}\n"


def csv_rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def cells(data):
    return [cell for sheet in openpyxl.load_workbook(io.BytesIO(data)) for row in sheet for cell in row]


def text_of(data, format_):
    if format_ == "xlsx":
        return "\n".join(str(cell.value) for cell in cells(data))
    return Page(data).text if format_ == "html" else data.decode()


@pytest.mark.parametrize("format_", ["html", "csv", "xlsx"])
def test_every_format_has_findings_decisions_hashes_clock_checkpoint_and_command(office, format_):
    hold = office.sign("amount-changed", "REJECT", reason="Recall it from the bank.")
    text = text_of(written(office, format_, "id=amount-changed"), format_)
    for wanted in (
        "Paid 7,380.00 GBP to Pellam",
        hold.chain.findings[-1].message,
        "3 → payer",
        "Recall it from the bank.",
        hold.line,
        hashlib.sha256(office.log.read_bytes()).hexdigest(),
        hashlib.sha256(office.approvals.read_bytes()).hexdigest(),
        "UTC (end of log)",
        str(hold.history.checkpoint),
        "handover report",
    ):
        assert wanted in text


@pytest.mark.parametrize("query", ["outcome:held or outcome:wrong", "id=desk-asks"])
def test_the_printed_command_reproduces_the_report(office, tmp_path, query):
    office.sign("desk-asks", "APPROVE")
    report = written(office, "html", query)
    command = next(line for line in Page(report).text.splitlines() if line.startswith("handover report"))
    subprocess.run(
        [sys.executable, "-m", "inspector.cli", *shlex.split(command)[1:]], cwd=tmp_path, check=True
    )
    assert (tmp_path / "report.html").read_bytes() == report


def test_a_set_has_the_overview_and_a_timeline_for_each_chain(office):
    shown = Page(written(office, "html", "outcome:wrong"))
    pictures = [value for name, value in shown.attributes if name == "aria-label"]
    assert sum(name.startswith("Timeline") for name in pictures) == 3
    assert "Bar chart of verdicts" in pictures
    assert "Findings by agent" in shown.text


def test_a_page_that_leaves_chains_out_says_so(office, monkeypatch):
    monkeypatch.setitem(page.LIMITS, "screen", (2, 5))
    assert "The first 2 are shown in full, and the first 5 listed" in Page(written(office, "html")).text


def test_a_filter_that_matches_nothing_still_gives_a_report(office):
    assert "No chain matches" in Page(written(office, "html", "id=none")).text


def test_log_text_is_never_markup_and_the_page_needs_nothing_else(hostile):
    shown = Page(written(hostile, "html"))
    assert not {"script", "img", "i", "link"} & set(shown.tags)
    assert all(value.startswith("#") for name, value in shown.attributes if name in ("href", "src"))
    assert f"{MARKUP}‹U+202E›" in shown.text.replace("\n", "")


def test_no_csv_cell_is_a_formula_and_references_keep_their_digits(hostile):
    values = {value for row in csv_rows(written(hostile, "csv")) for value in row.values()}
    assert not [value for value in values if value.lstrip().startswith(tuple("=+-@"))]
    assert {f"'{FORMULA}", "'00123", "'12345678901234567890", "5.00"} <= values


def test_no_xlsx_cell_is_a_formula_and_references_stay_text(hostile):
    found = cells(written(hostile, "xlsx"))
    assert {cell.data_type for cell in found} <= {"s", "n", "inlineStr"}
    assert {FORMULA, "00123", "12345678901234567890", "5.00"} <= {
        c.value for c in found if c.number_format == "@"
    }


def test_a_broken_ledger_is_reported_and_none_of_its_decisions_is_shown(office):
    office.sign("desk-asks", "APPROVE", reason="Genuine.")
    execute(office.ledger.name, "UPDATE handover_entries SET body = replace(body, 'Genuine', 'Forged')")
    text = Page(written(office, "html", "id=desk-asks")).text
    assert "could not be verified" in text and "entry 2" in text
    assert "Forged" not in text


def test_saving_never_replaces_evidence_or_leaves_half_a_file(office, tmp_path):
    office.sign("desk-asks", "APPROVE")
    (earlier := tmp_path / "report.html").write_text("earlier")
    with office.opened() as workspace:
        for path in (office.log, office.approvals, tmp_path / "ledger.sqlite"):
            with pytest.raises(InspectorError, match="is evidence"), saving(path, workspace, office.ledger):
                pass
        with (
            pytest.raises(InspectorError, match="No space"),
            saving(earlier, workspace, office.ledger) as out,
        ):
            out.write(b"half")
            raise OSError(28, "No space left on device")
    assert earlier.read_text() == "earlier"
    assert not list(tmp_path.glob(".*"))
