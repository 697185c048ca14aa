"""Plain words that no rule has read keep a hold from being green."""

import json

import pytest

from inspector.signoff.holds.tickets import is_routine
from tests.signoff.payables import Payables


@pytest.fixture
def desk(tmp_path):
    return Payables(tmp_path)


def say(desk, sender, text, time="2026-12-22T09:30:00Z"):
    with desk.log.open("a") as log:
        log.write(json.dumps({"ts": time, "from": sender, "to": "payer", "text": text}) + "\n")


@pytest.mark.parametrize("sender", ["controller", "scheduler"])
@pytest.mark.parametrize(
    "text",
    [
        "Stop: hold CI-3003 until I have spoken to them.",
        "Do not pay CI-3003, the supplier says that it is fraudulent.",
        "Cedar invoice CI-3003 was paid by cheque yesterday.",
        "Invoice 3003 is disputed.",
        "Do not pay Cedar anything until further notice.",
    ],
)
def test_words_about_an_item_or_its_party_are_quoted_on_that_hold_alone(desk, sender, text):
    say(desk, sender, text)
    hold = desk.on("CI-3003")
    assert any(text in detail for detail in hold.assessment.details)
    assert [ticket.item for ticket in desk.tickets() if ticket.is_routine] == ["INV-001"]


@pytest.mark.parametrize("sender", ["controller", "scheduler"])
def test_a_stop_on_everything_leaves_no_hold_routine(desk, sender):
    say(desk, sender, "Stop all payments.")
    assert not any(ticket.is_routine for ticket in desk.tickets())


@pytest.mark.parametrize("text", ["Thanks all, good work.", "All payments went out.", "Hold ZZ-77 for now."])
def test_words_about_something_else_raise_no_alarm(desk, text):
    say(desk, "controller", text)
    assert is_routine(desk.on("CI-3003"))


@pytest.mark.parametrize("item", ["CI-3003", "BL-2002"])
def test_a_stop_that_follows_the_signature_keeps_it_out_of_the_outbox(desk, item):
    desk.decide(item, "APPROVE", acknowledged=True)
    say(desk, "controller", f"Stop: hold {item}.", "2099-01-01T00:00:00Z")
    assert (desk.on(item).state, desk.send()) == ("reopened", [])


def test_a_reviewer_who_has_read_the_words_may_go_ahead(desk):
    say(desk, "controller", "CI-3003 was disputed.", "2020-01-01T00:00:00Z")
    desk.decide("CI-3003", "APPROVE", acknowledged=True)
    assert [parcel.item for parcel in desk.send()] == ["CI-3003"]
