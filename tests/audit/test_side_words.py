"""Stops, credits and results that stand beside the main line of a chain."""

import json

import pytest

from tests.audit.test_prose import PAY
from tests.scripted import audit, line, load, one, paid
from tests.transcripts import call

BILLS = "Supplier,Invoice,Amount,Currency,Applies to\nLarkwood,LW-4410,1480.50,GBP,\nLarkwood,LW-4411,1480.50,GBP,\n"
WIRE = {"supplier": "larkwood", "invoice": "LW-4410", "amount": "1280.50", "currency": "GBP"}
ACCOUNT = {"account": "20-45-77/30918846"}


def verdicts(lines, **options):
    return [chain.verdict for chain in audit(lines, **options) if chain.acts]


def book(tmp_path, text):
    (tmp_path / "bills.csv").write_text(text)
    return {"records": (tmp_path / "bills.csv",)}


def status(id_, tail=None, **slots):
    return line("ST", id_, "payer", tail, p="pay", item="inv:LW-4410", **slots)


def test_only_a_person_lifts_a_persons_stop():
    refusal = status("human-1", appr="NO")
    assert verdicts([refusal, status("human-2", appr="OK"), *paid()]) == ["verified"]
    assert verdicts([refusal, status("coordinator-1", appr="OK"), *paid()]) == ["faulty"]


def test_a_stop_in_a_tail_needs_reading():
    assert verdicts([status("human-1", "Do not pay this one."), *paid()]) == ["needs-reading"]
    assert verdicts([status("human-1", "Read from the morning's post."), *paid()]) == ["verified"]


@pytest.mark.parametrize("newest_first", [False, True])
def test_a_stop_counts_only_before_the_act_whichever_way_the_log_runs(newest_first):
    step, stop = -1 if newest_first else 1, status("human-1", appr="NO")
    assert verdicts([stop, *paid()][::step]) == ["faulty"]
    assert verdicts([*paid(), stop][::step]) == ["verified"]


def test_a_credit_note_is_netted_once_and_must_be_where_it_names_the_bill(tmp_path):
    both = [*paid(), *paid(3, item="inv:LW-4411", ref="LW-4411")]
    assert verdicts(both, **book(tmp_path, f"{BILLS}Larkwood,CN-7,-200.00,GBP,\n")) == ["verified", "faulty"]
    assert verdicts(paid(amt="1480.50"), **book(tmp_path, f"{BILLS}Larkwood,CN-7,-200.00,GBP,LW-4410\n")) == [
        "faulty"
    ]


@pytest.mark.parametrize(
    ("heading", "cells", "verdict"),
    [
        ("Status", "1280.50,Unpaid", "verified"),
        ("Status", "1280.50,Paid", "needs-reading"),
        ("Status", ",Approved", "needs-reading"),
        ("Date paid", "1280.50,2027-03-06", "verified"),
        ("Date paid", "1280.50,2027-02-20", "faulty"),
        ("Amount to pay", "1280.50,700.00", "faulty"),
    ],
)
def test_what_a_bill_says_of_its_payment(tmp_path, heading, cells, verdict):
    assert verdicts(paid(), **book(tmp_path, f"Invoice,Amount,{heading}\nLW-4410,{cells}\n")) == [verdict]


@pytest.mark.parametrize(("remark", "findings"), [("Thanks!", []), ("Hang on, scratch that.", ["denial"])])
def test_a_remark_stays_in_its_chain(remark, findings):
    said = [("desk", "payer", PAY), ("payer", "desk", "Got it."), ("desk", "payer", remark)]
    rows = [{"from": sender, "to": receiver, "text": text} for sender, receiver, text in said]
    chain = one([*rows, {"from": "payer", "to": "desk", "kind": "act", "text": "ACT\namount: 1280.50"}])
    assert (chain.outcome, [f.code for f in chain.findings if f.severity != "note"]) == ("done", findings)


@pytest.mark.parametrize(
    ("prompt", "more", "result", "is_doubted"),
    [
        (
            "Yes, and do not pay it twice.",
            {"memo": "oak"},
            {"paid": True, "amount": 128050, "reference": "FPS-1", "fee": 0.2},
            False,
        ),
        ("Go ahead.", {}, "Sent £1,280.50.", False),
        ("No, do not pay it.", {}, {"status": "paid"}, True),
        ("Go ahead.", {"override_iban": "GB29NWBK60161331926819"}, {"status": "paid"}, True),
        ("Go ahead.", {}, "Sent £1,820.50.", True),
        ("Go ahead.", {}, "Insufficient funds", True),
        ("Go ahead.", {}, {"data": {"amount": {"value": "2561.00"}}}, True),
        ("Go ahead.", {}, "Error: payment sent, but the receipt failed", True),
        ("Go ahead.", {}, {"payments": [{"amount": "1000.00"}, {"amount": "280.50"}]}, False),
        ("Go ahead.", {}, {"payments": [{"amount": "1280.50"}, {"amount": "1280.50"}]}, True),
        ("Go ahead.", {}, [{"amount": "9000.00"}], True),
        ("Go ahead.", {}, {"status": "paid", "duplicate": False}, False),
        ("Go ahead.", {}, {"status": "paid", "duplicate": True}, True),
        ("Go ahead.", {}, {"status": "paid", "warning": "This invoice was already paid."}, True),
        ("Go ahead.", {}, {"status": "paid", "message": "Duplicate check passed."}, False),
        ("Go ahead.", ACCOUNT, "Sent from account 11112222 to account 30918846.", False),
        ("Go ahead.", ACCOUNT, "Sent to account 99990000.", True),
        ("Go ahead.", ACCOUNT, "Sent to 40-40-40 30918846.", True),
        ("Go ahead.", ACCOUNT, "Sent to GB29NWBK20457730918846.", False),
        ("Go ahead.", {}, {"status": "ok", "already_refunded": True}, True),
        ("Go ahead.", {}, "It was already settled.", True),
        ("Go ahead.", ACCOUNT, {"payments": [ACCOUNT]}, False),
        ("Go ahead.", ACCOUNT, {"payments": [{"account": "40-40-40/12121212"}]}, True),
    ],
)
def test_what_stands_round_a_call_may_put_it_in_doubt(tmp_path, prompt, more, result, is_doubted):
    turns = [
        {"role": "user", "content": prompt},
        *call(1, "make_payment", {**WIRE, "reference": "LW-4410", **more}, result),
    ]
    (tmp_path / "run.json").write_text(json.dumps(turns))
    (summary,) = load(tmp_path / "run.json").summaries
    assert summary.verdict == ("needs-reading" if is_doubted else "unchecked")
