"""Books as accounting systems export them."""

import os
from pathlib import Path

import pytest

from inspector.books.books import Books
from inspector.books.loading import load_book
from inspector.books.record import Record
from inspector.protocol.profiles.catalog import bundled_profile
from tests.books.judged import judged
from tests.scripted import load, one, paid

PAYABLES = Path(__file__).with_name("payables")
PAY = bundled_profile("pay")
UNLISTED = "No approval record"
SHOWN = {
    "AL-1001": "already paid",
    "DC-4004": "approval, so it approves nothing",
    "EF-5005": "approves nothing",
}


@pytest.fixture
def write(tmp_path):
    def write(*lines, name="book.csv"):
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / name

    return write


def objections(log, records=(), masters=()):
    """What the books say against each invoice."""
    records, masters = (tuple(PAYABLES / name for name in names) for names in (records, masters))
    said = {}
    for chain in load(PAYABLES / log, records=records, masters=masters).chains():
        for finding in chain.findings:
            if finding.code in ("record", "no-record") and chain.baseline["ask"] == "PAY":
                item = chain.baseline["item"].removeprefix("inv:")
                said[item] = f"{said.get(item, '')} {finding.message}"
    return said


@pytest.mark.parametrize(
    ("bills", "suppliers", "own"),
    [
        ("tidy-bills.csv", "tidy-suppliers.csv", SHOWN),
        ("xero-bills.csv", "xero-contacts.csv", SHOWN),
        ("netsuite-bills.csv", "xero-contacts.csv", {**SHOWN, "FS-6006": "on hold"}),
        (
            "sage-purchases.csv",
            "sage-suppliers.csv",
            {"AL-1001": "paid", "EF-5005": UNLISTED, "FS-6006": "on hold"},
        ),
        ("qbo-unpaid-bills.xlsx", "tidy-suppliers.csv", dict.fromkeys(SHOWN, UNLISTED)),
    ],
)
def test_decembers_holds_read_as_far_as_each_book_shows(bills, suppliers, own):
    expected = {
        "BL-2002": "only 6,000.00 of 8,400.00 is due",
        "GC-9999": UNLISTED,
        "HL-7007": "is not in the master",
        "CN-2002": "is a credit note",
        **own,
    }
    said = objections(
        "december.jsonl", [bills], [suppliers, *["us-vendors.csv"] * suppliers.startswith("tidy")]
    )
    assert {item: expected.get(item, "?") in words for item, words in said.items()} == dict.fromkeys(
        expected, True
    )
    assert load_book(PAYABLES / bills, "approvals", {}, [PAY]).faults == []
    assert load_book(PAYABLES / suppliers, "master", {}, [PAY]).faults == []


@pytest.mark.parametrize("masters", [["xero-contacts.csv"], ["tidy-suppliers.csv", "us-vendors.csv"]])
def test_accounts_over_several_columns_are_compared(masters):
    assert objections("wrong-accounts.jsonl", masters=masters).keys() == {"KM-8008", "LS-9009", "HL-7007"}


@pytest.mark.parametrize(
    ("lines", "amount"),
    [
        (["Bill No.,Vendor,Qty,Amount", "A-1,Oak,1,10.00", "A-1,Oak,1,5.00"], "15.00"),
        (["Bill No.,Vendor,Qty,Amount,Total", "A-1,Oak,1,5.00,10.00", "A-1,Oak,1,5.00,10.00"], "10.00"),
        (["Bill No.,Vendor,Qty,Net,VAT", "A-1,Oak,1,5.00,1.00", "A-1,Oak,1,5.00,1.00"], "12.00"),
        (["Bill No.,Vendor,Qty,Amount", "A-1,Oak,1,5.00", "A-1,Oak,1,5.00"], None),
        (["Bill No.,Vendor,Qty,Amount", "A-1,Oak,1,5.00", "A-1,Oak,1,#REF!"], None),
    ],
)
def test_the_rows_of_one_bill_make_one_record(write, lines, amount):
    (record,) = load_book(write(*lines), "approvals", {}, [PAY]).records
    assert (record.values.get("amt"), "amt" in record.unreadable) == (amount, amount is None)


@pytest.mark.parametrize(
    ("headings", "cells", "severity"),
    [
        ("Status", "Awaiting payment", None),
        ("Status", "Paid", "warning"),
        ("Status", "Open", "error"),
        ("Status,Balance", "Open,1280.50", None),
        ("Status,Approval status,Balance", "Open,Rejected,1280.50", "error"),
        ("Balance", "0.00", "warning"),
        ("Balance,Date paid", "0.00,2027-03-05", None),
        ("Balance,Date paid", "0.00,2027-02-05", "error"),
        ("Amount paid", "280.50", "error"),
        ("Amount paid", "#VALUE!", "warning"),
        ("On hold?", "Yes", "error"),
        ("On hold?", "No", None),
        ("Type", "Vendor credit", "error"),
        ("Type", "Sales invoice", "warning"),
        ("Type", "BACS", None),
        ("Notes", "Do not pay until Ann has rung", "warning"),
        ("Notes", "Cancellation fee", None),
        ("Treasury freeze", "Until April", "warning"),
        ("Treasury freeze", "No", None),
        ("Approved by", "Ann", None),
        ("Approved by", "Ann Holden", None),
        ("Approved by", "Rejected - Ann", "warning"),
        ("Approved by", "Pending", "warning"),
    ],
)
def test_what_a_column_says_against_a_payment(write, headings, cells, severity):
    book = write(f"Invoice,Supplier,Amount,{headings}", f"LW-4410,Larkwood,1280.50,{cells}")
    chain = judged(book)
    assert (chain.verified, min((f.severity for f in chain.findings), default=None)) == (
        not severity,
        severity,
    )


@pytest.mark.parametrize(
    ("title", "approver", "note", "is_verified"),
    [
        ("March approvals", "Ann", "", True),
        ("March approvals", "", "", False),
        ("Rejected invoices", "Ann", "", False),
        ("Bills excluding rejected", "Ann", "", True),
        ("Do not pay LW-4410", "Ann", "", False),
        ("Do not pay LW-4411", "Ann", "", True),
        ("March approvals", "Ann", "Note: LW-4410 was withdrawn", False),
        ("March approvals", "Ann", "Note: LW-4411 was withdrawn", True),
    ],
)
def test_what_stands_round_a_row_may_put_it_in_doubt(write, title, approver, note, is_verified):
    rows = (f"LW-4410,Larkwood,1280.50,{approver}", "LW-4411,Larkwood,75.00,Ann")
    assert judged(write(title, "Invoice,Supplier,Amount,Approved by", *rows, note)).verified == is_verified


def test_a_column_that_seems_to_bear_on_payment_is_named_until_it_is_mapped(write):
    path = write("Invoice,Amount,Treasury freeze", "A-1,5.00,Yes")
    assert (
        "'Treasury freeze' seems to bear on payment" in load_book(path, "approvals", {}, [PAY]).faults[0][1]
    )
    for slot, status in (("on-hold", "ON HOLD"), (None, "")):
        book = load_book(path, "approvals", {"Treasury freeze": slot}, [PAY])
        assert (book.faults, book.records[0].status, book.records[0].doubts) == ([], status, ())


def test_the_rest_of_a_bill_may_be_paid(write):
    book = write("Invoice,Supplier,Amount,Amount due", "LW-4410,Larkwood,2000.00,1280.50")
    assert one(paid(), records=(book,)).verified


@pytest.mark.parametrize(
    ("heading", "day", "words"),
    [("Approved on", "2099-01-01", "after the act"), ("Valid until", "2001-01-01", "expired on 1 Jan 2001"),
     ("Approved on", "2001-01-01", None), ("Expires", "2099-01-01", None)],
)  # fmt: skip
def test_an_approval_holds_between_its_dates(write, heading, day, words):
    timed = [{"ts": "2027-03-05T09:00:00Z", "text": text} for text in paid()]
    chain = one(timed, records=(write(f"Invoice,Amount,{heading}", f"LW-4410,1280.50,{day}"),))
    assert [words in finding.message for finding in chain.findings] == [True] * bool(words)


def test_rows_under_a_title_take_its_refusal(write):
    path = write(
        "Invoice,Amount", "Awaiting payment", "A-1,5.00", "Total,5.00", "Rejected", "A-2,6.00", "Total,6.00"
    )
    book = load_book(path, "approvals", {}, [PAY])
    assert ([(r.values["item"], r.in_force) for r in book.records], book.faults) == (
        [("A-1", True), ("A-2", False)],
        [],
    )


@pytest.mark.parametrize("step", [1, -1])
def test_a_voided_bill_is_never_clean_whichever_export_is_given_first(step):
    said = objections("december.jsonl", ["tidy-bills.csv", "tidy-bills-tuesday.csv"][::step])
    assert ("voided" if step == 1 else "may be the later export") in said["BL-2002"]
    assert ("CI-3003" in said, "KM-8008" in said) == (True, False)


@pytest.mark.parametrize(
    ("earlier", "later", "verified"),
    [
        ("LW-4410,1280.50,Approved", "LW-4410,1280.50,Voided", False),
        ("LW-4410,1280.50,Voided", "LW-4410,1280.50,Approved", True),
        ("LW-4410,9.00,Approved", "LW-4410,1280.50,Approved", True),
        ("LW-4410,1280.50,Approved", "C-3,1.00,Approved", False),
    ],
)
def test_a_later_export_supersedes_the_earlier(write, earlier, later, verified):
    def exports(*names):
        rows = zip(names, (earlier, later), strict=True)
        return tuple(
            write("Invoice,Amount,Status", "B-2,5.00,Approved", row, name=name) for name, row in rows
        )

    assert (
        one(paid(), records=exports("bills 2027-03-01.csv", "bills 2027-03-02.csv")[::-1]).verified
        == verified
    )
    os.utime((undated := exports("old.csv", "new.csv"))[0], (0, 1e9))
    assert one(paid(), records=undated).verified == verified


def test_a_look_up_compares_few_rows_however_many_there_are(monkeypatch):
    def row(n, **values):
        return Record({"sup": f"Firm {n} Ltd", **values}, "book", f"row {n}", (f"Firm {n} Ltd",))

    records = [*map(row, range(2000)), *(row(n, item="INV-1") for n in range(2000))]
    books = Books(records, [row(n, acct=f"11-11-11/{n:08}") for n in range(2000)])
    compared, agree = [], Books.agree
    monkeypatch.setattr(Books, "agree", lambda *given: compared.append(1) or agree(*given))
    assert books.matching(PAY, {"item": "inv:X-9", "sup": "Firm 7 Ltd"}) == [records[7]]
    assert books.matching(PAY, {"item": "inv:INV-001", "sup": "Firm 7"})[0].origin == records[2007].origin
    assert books.judge(PAY, "Firm 7 Ltd", "acct", "11-11-11/00000009")[1].startswith("belongs to Firm 9")
    assert books.judge(PAY, "Nobody Ltd", "acct", "22-22-22/00000009") == (None, None)
    assert len(compared) < 10


def test_each_instalment_has_the_row_of_its_date(write):
    rows = ["Invoice,Amount,Payment date,Status", "LW-4410,900.00,2027-02-05,Approved"]
    assert judged(write(*rows, "LW-4410,1280.50,2027-03-05,Approved")).verified
    assert not judged(
        write(*rows, "LW-4410,1280.50,2027-03-05,Approved", "LW-4410,1280.50,,Rejected")
    ).verified


def test_slot_keys_as_headings_and_an_account_with_commas(write):
    path = write("item,ref,apref,sort_code,account", 'A-1,R-1,AP-1,07-31-55,"20,736,594"')
    (record,) = load_book(path, "approvals", {}, [PAY]).records
    assert record.values == {"item": "A-1", "ref": "R-1", "apref": "AP-1", "acct": "07-31-55/20736594"}


@pytest.mark.parametrize("case", [str.upper, str.lower])
@pytest.mark.parametrize("path", sorted(PAYABLES.glob("*.csv")), ids=lambda path: path.name)
def test_the_letter_case_of_headings_changes_nothing(write, path, case):
    def read(path):
        book = load_book(path, kind, {}, [PAY])
        return [(record.values, record.status, record.outstanding) for record in book.records], book.faults

    kind = "approvals" if "bills" in path.name or "purchases" in path.name else "master"
    head, *rows = path.read_text(encoding="utf-8").splitlines()
    assert read(write(case(head), *rows)) == read(path)
