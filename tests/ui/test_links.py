"""Each screen leads to the others at the same item, and none is a dead end."""

import pytest

from inspector.views.reconciled import LOOKS
from tests.make_samples import SAMPLES
from tests.ui.conftest import texts


def test_a_row_that_is_no_exception_is_found_past_the_filter(demo, idle):
    demo.session.show_chain(demo.session.summaries.with_id("clean-payment"))
    demo.screens["chains"].detail.reconcile.click()
    idle()
    assert demo.screens["reconcile"].table.current.terms.item == "inv:TP-7716"
    demo.table.run("row-timeline")
    assert demo.screens["chains"].isVisible()


def test_a_chain_asks_for_its_profile(demo, qtbot, idle):
    with qtbot.waitSignal(demo.session.profile_requested) as asked:
        demo.table.run("chain-profile")
    idle()
    assert asked.args == ["pay"]


@pytest.mark.parametrize("is_built", [False, True])
def test_a_supplier_that_only_the_bank_knows_opens_in_reconcile(demo, idle, is_built):
    for name in (*["reconcile"] * is_built, "overview"):
        demo.show_screen(name)
        idle()
    grid = demo.screens["overview"].panels["suppliers"].grid
    grid.clicked.emit(grid.model().index(0, 0))
    idle()
    assert [row.terms.party for row in demo.screens["reconcile"].table.rows] == ["Norvane Trading"]


def test_an_empty_queue_still_tells_of_payments_with_no_authority(window, idle):
    window.session.reload(records=(SAMPLES / "books" / "approvals.csv",))
    window.session.open([SAMPLES / "november-second-run.jsonl"])
    window.show_screen("holds")
    idle()
    screen = window.screens["holds"]
    assert any("no decision to make: 2 chains" in text for text in texts(screen.empty))
    screen.faulty.click()
    assert {summary.standing for summary in window.session.matching} == {"No authority"}


@pytest.mark.parametrize("name", ["holds", "reconcile", "overview"])
def test_work_that_was_cancelled_can_be_started_again(demo, idle, name):
    demo.show_screen(name)
    if name == "holds":  # which are first listed in the background, where there is nothing to cancel
        idle()
        demo.screens[name]._forget()
        demo.screens[name]._rebuild()
    empty = demo.screens[name].empty
    assert demo.session.jobs.doing
    while demo.session.jobs.doing:
        demo.session.cancel_work()
    idle()
    assert "It was cancelled." in texts(empty)
    empty.again.click()
    idle()
    assert not empty.isVisible()


def test_holds_and_reconcile_give_one_verdict_one_sign(demo, idle):
    demo.show_screen("holds")
    idle()
    signs = {
        (hold.assessment.brief, *hold.assessment.look) for _, hold in demo.screens["holds"]._queue.holds()
    }
    assert {LOOKS["twice"].sign, LOOKS["unapproved"].sign} <= signs
