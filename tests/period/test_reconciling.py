import json
import random
from decimal import Decimal

import pytest
from typer.testing import CliRunner

from inspector.cli import application
from inspector.signoff.period.choosing import choose_rows
from inspector.signoff.period.matches import possible_pairings
from inspector.signoff.period.reviews import sign_pairing
from inspector.workspace.filters.grammar import FilterError
from tests.make_samples import SAMPLES
from tests.signoff.entries import ONE


def reconciled(*words):
    result = CliRunner().invoke(application(), ["reconcile", *map(str, words), "--format", "json"])
    return result.exit_code, json.loads(result.stdout)


def test_the_demo_has_every_state_and_totals_that_are_each_sources_own():
    code, document = reconciled(SAMPLES / "november.engagement.json")
    assert code == 1
    assert len({row["state"] for row in document["rows"]}) == 10
    assert document["totals"]["GBP"]["bank"] == document["statements"][0]["paid_out"]["GBP"] == "36050.97"
    row = next(row for row in document["rows"] if row["item"] == "inv:PCW-20841")
    assert [row[key] for key in ("state", "approved", "ran", "bank", "chains")] == [
        "differs", "7830.00", "7380.00", "7380.00", ["amount-changed"],
    ]  # fmt: skip


def test_a_payment_made_against_a_stop_is_not_as_approved():
    rows = reconciled(SAMPLES / "november.engagement.json")[1]["rows"]
    assert [row["state"] for row in rows if row["chains"] == ["prose-parked"]] == ["unapproved"]


@pytest.mark.parametrize(("words", "state"), [("BACS BATCH", "as-approved"), ("QUARRY HOLDINGS", "unsure")])
def test_one_debit_for_two_references_may_name_nobody_else(month, words, state):
    month.sound("LW-101", "100.00")
    month.sound("LW-102", "50.00")
    month.debit(f"{words} LW-101 LW-102", "150.00")
    assert month.states() == {"LW-101": state, "LW-102": state}


def test_a_clean_month_exits_0_and_an_unreadable_statement_2_with_the_rest_reconciled(month):
    month.sound("LW-101", "100.00")
    month.approve("LW-102", "50.00", status="Rejected")
    month.debit("LARKWOOD LW-101", "100.00")
    code, document = reconciled(month.write())
    assert (code, [row["state"] for row in document["rows"]]) == (0, ["not-due", "as-approved"])
    (month.folder / "bank.csv").write_text("Name,Colour\nAda,red\n")
    code, document = reconciled(month.folder / "march.engagement.json")
    assert (code, [row["state"] for row in document["rows"]]) == (2, ["unsure", "unsure", "not-due"])


@pytest.mark.parametrize(
    ("debits", "state"),
    [
        ([("LW-101", "100.00")], "as-approved"),
        ([("/REF/LW 0101/", "100.00", 11)], "as-approved"),
        ([("LARKWOOD JOINERY", "100.00")], "as-approved"),
        ([("FASTER PAYMENT FPO Invoice no. LW-101", "100.00")], "as-approved"),
        ([("SEPA-Überweisung Rechnung LW-101", "100.00")], "as-approved"),
        ([("LARKWOOD LW-101 oak doors", "100.00")], "as-approved"),
        ([("TRADING NAME LW-101", "100.00", 6, "09-31-27/04417736")], "as-approved"),
        ([("J SMITH LW-101", "100.00")], "unsure"),
        ([("Bill payment to ABC Ltd. ref LW-101", "100.00")], "unsure"),
        ([("/BENM/QUARRY HOLDINGS/REMI/LW-101", "100.00")], "unsure"),
        ([("LARKWOOD LW-101", "60.00"), ("QUARRY LW-101", "40.00")], "unsure"),
        ([("FP 0042", "100.00")], "unsure"),
        ([("LW-101", "100.00", 25)], "unsure"),
        ([("LARKWOOD LW-101", "102.50")], "unsure"),
        ([("LARKWOOD LW-101", "1000.00")], "differs"),
        ([("LARKWOOD LW-101", "99.00")], "differs"),
        ([("LW-101", "100.00", 6, "40-40-40/12121212")], "differs"),
        ([("LW-101", "100.00"), ("LW-101", "100.00")], "twice"),
        ([("LW-101", "100.00"), ("RETURN LW-101", "+100.00", 8)], "unsure"),
        ([("LW-101", "100.00"), ("RETURNED PAYMENT", "+100.00", 8)], "unsure"),
        ([("LW-101", "100.00"), ("A CUSTOMER", "+100.00", 8)], "as-approved"),
        ([("LW-101", "60.00"), ("LW-101", "40.00")], "as-approved"),
        ([("LARKWOOD LW-199", "100.00")], "unsure"),
        ([("BANK CHARGES", "7.00")], "not-at-bank"),
    ],
)
def test_what_the_bank_makes_of_a_sound_payment(month, debits, state):
    month.sound("LW-101", "100.00")
    for debit in debits:
        month.debit(*debit)
    assert month.states()["LW-101"] == state


@pytest.mark.parametrize(
    ("cells", "state"),
    [
        ("Larkwood Joinery Ltd,-100.00,", "as-approved"),
        ("LARKWOOD LTD,-100.00,", "as-approved"),
        ("Larkwood Holdings,-100.00,", "unsure"),
        ("Larkwood Joinery,-102.00,2.00", "as-approved"),
        ("Larkwood Joinery,-100.00,90.00", "unsure"),
        ("Larkwood Joinery,-1000.00,900.00", "unsure"),
    ],
)
def test_the_right_reference_does_not_excuse_a_namesake_or_a_large_fee(month, cells, state):
    month.sound("LW-101", "100.00", party="larkwood-joinery")
    month.debit("LW-101", "100.00")
    engagement = month.write()
    (month.folder / "bank.csv").write_text(f"Date,Reference,Payee,Amount,Fee\n2027-03-06,LW-101,{cells}\n")
    assert [row["state"] for row in reconciled(engagement)[1]["rows"]] == [state]


@pytest.mark.parametrize("text", ["LW-101 LW-102", "BACS RUN"])
def test_one_debit_pays_a_batch(month, text):
    month.sound("LW-101", "100.00")
    month.sound("LW-102", "23.45")
    month.debit(text, "123.45")
    assert month.states() == {"LW-101": "as-approved", "LW-102": "as-approved"}


def test_a_debit_is_not_taken_for_work_that_it_does_not_name(month):
    for item in ("LW-101", "LW-102"):
        month.sound(item, "100.00")
        month.debit("LARKWOOD LW-101", "100.00")
    assert month.states() == {"LW-101": "twice", "LW-102": "not-at-bank"}
    month.debits.clear()
    month.debit("NORVANE CONSULTING", "200.00")
    assert month.states() == {"LW-101": "unsure", "LW-102": "unsure"}


def test_an_auditor_makes_and_breaks_a_match_on_the_record(month):
    month.sound("LW-101", "100.00")
    month.debit("FP 0042", "100.00")
    (row,) = (whole := month.study().reconciliation).rows
    make, break_ = possible_pairings(whole, row).values()
    sign_pairing(month.ledger, ONE, *make, "The bank confirmed it.")
    assert month.states() == {"LW-101": "as-approved"}
    sign_pairing(month.ledger, ONE, *break_, "It was another's.")
    assert month.states() == {"LW-101": "not-at-bank", "FP 0042": "bank-only"}


def test_rows_are_chosen_in_the_filter_language(month):
    month.sound("LW-101", "1100.00")
    month.approve("OK-7", "20.00", party="oakley")
    study = month.study()
    for text, items in {
        "is:exception": ["OK-7"],
        "1,100.00": ["LW-101"],
        "not (supplier:oak or sum>2000)": ["LW-101"],
    }.items():
        assert [row.terms.item.removeprefix("inv:") for row in choose_rows(study, text)] == items
    with pytest.raises(FilterError, match="Did you mean differs"):
        choose_rows(study, "state:difers")


@pytest.mark.parametrize("seed", range(12))
def test_no_approval_act_or_debit_is_lost_or_counted_twice(month, seed):
    rng, sums = random.Random(seed), {"approved": [], "ran": [], "bank": []}
    for number in range(25):
        item, day = f"LW-{100 + number}", rng.randint(1, 20)
        amounts = [rng.choice(["100.00", "250.10", f"{rng.randint(1, 999)}.00"])] * 5 + ["77.70"]
        for side, times in (("approved", [0, 1, 1, 1]), ("ran", [0, 1, 1, 2]), ("bank", [0, 1, 1, 2])):
            for _ in range(rng.choice(times)):
                sums[side].append(Decimal(amount := rng.choice(amounts)))
                if side == "bank":
                    month.debit(
                        rng.choice([item, "LARKWOOD", "BACS", f"{item} LW-{99 + number}"]),
                        amount,
                        day + rng.randint(0, 9),
                    )
                else:
                    (month.approve if side == "approved" else month.pay)(item, amount, day)
    whole = month.study().reconciliation
    assert whole.totals["GBP"].as_text() == {side: f"{sum(own):f}" for side, own in sums.items()}
    assert sum(row.approval is not None for row in whole.rows) == len(sums["approved"])
    assert sum(len(row.deeds) for row in whole.rows) == len(sums["ran"])
    assert len({match.line.key for row in whole.rows for match in row.matches}) == len(sums["bank"])
    for row in whole.rows:
        assert row.state != "as-approved" or row.approved == row.ran == row.bank
