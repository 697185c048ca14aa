"""A reviewer joins a team's ledger, and clears December's plain holds by keyboard alone."""

from PySide6.QtGui import QGuiApplication

from tests.signoff.entries import ONE, adopt, policy_of
from tests.signoff.payables import Payables
from tests.ui.conftest import texts
from tests.ui.holds.conftest import keyboard  # noqa: F401


def test_the_reviewers_walk(window, keyboard, tmp_path):  # noqa: F811
    desk, session = Payables(tmp_path), window.session
    adopt(desk.ledger, ONE, policy_of(ONE))
    session.options = desk.options
    session.open([desk.log])
    keyboard.press("Ctrl+2", "Ctrl+Shift+U")
    screen = window.screens["holds"]
    assert keyboard.focus.window().rules.marked.isChecked()
    keyboard.push("Join a ledger…")
    keyboard.press("Return")
    assert "Give the ledger's address" in keyboard.focus.window().problem.text()
    keyboard.type(desk.ledger.name)
    keyboard.press("Return")
    keyboard.push("Copy my public key")
    keyboard.make_key("newcomer")
    keyboard.press("Escape")
    assert any("You are not a reviewer yet" in text for text in texts(screen.decision))
    with desk.ledger.signing(ONE) as pen:
        pen.add_reviewer("newcomer", QGuiApplication.clipboard().text())

    keyboard.push("Select the 2 with nothing against them")
    keyboard.tab_to("Holds")
    keyboard.press("Return")
    keyboard.type("Both match the books.")
    keyboard.press("Ctrl+Return")
    assert keyboard.focus is screen.list.table
    assert not any("not a reviewer" in text or str(tmp_path) in text for text in texts(screen.decision))
    assert "Its record (bills.csv, row 2) shows that it is already paid." in texts(screen)
    keyboard.press("Return")
    keyboard.decide("Decline", "Paid in November.")

    keyboard.press("Ctrl+Shift+B")
    keyboard.tab_to("Where the agents watch")
    keyboard.type(str(desk.outbox))
    keyboard.push("Send 3")
    assert sorted(text.split()[1] for text in desk.sent() if " HO " in text) == ["HO", "HO"]
    keyboard.push("Show its hold")
    assert screen.hold.would.startswith("Pay 7,200.00 GBP to Cedar")
    assert {ticket.answer for ticket in screen.list.shown} == {"Approve", "Decline"}
