"""An engineer guards a tool, and watches a refusal arrive in Holds and its release go back."""

from tests.guard.firm import Firm, refusal
from tests.ui.conftest import PATIENCE
from tests.ui.holds.conftest import Keyboard

CALL = ("HB-7710", "Harbour Ltd", "1280.50", "GBP", "31-58-24 72046619")


def test_the_engineers_walk(window, qtbot, idle, tmp_path):
    firm, outbox, session = Firm(tmp_path), tmp_path / "outbox.jsonl", window.session
    guard, faults = firm.guard(outbox=outbox), [TimeoutError("the bank did not answer")]

    @guard.tool("PAY", agent="payer", sender="scheduler")
    def pay_invoice(invoice: str, supplier: str, amount: str, currency: str, account: str) -> dict:
        if faults:
            raise faults.pop()
        firm.paid.append(amount)
        return {"status": "paid", "amount": amount, "account": account}

    session.reload(records=(firm.approvals,), masters=(firm.suppliers,))
    session.open([firm.log])
    idle()
    session.follow(True)
    window.show_screen("holds")
    holds, keyboard = window.screens["holds"], Keyboard(qtbot, window, idle)

    assert refusal(pay_invoice, *CALL).called
    assert "it may have run" in str(refusal(pay_invoice, *CALL))
    qtbot.waitUntil(lambda: bool(holds.hold), timeout=PATIENCE)
    idle()
    qtbot.waitUntil(holds.decision.isVisible)
    assert len(holds.list.shown) == len(firm.chains()) == 1

    keyboard.decide("Approve", "The bank has no such payment.", "I have read the warning")
    keyboard.make_key("reviewer-1")
    assert not refusal(pay_invoice, *CALL).called
    keyboard.push("Outbox…")
    keyboard.tab_to("Where the agents watch")
    keyboard.type(str(outbox))
    keyboard.push("Send 1")

    assert pay_invoice(*CALL)["status"] == "paid"
    qtbot.waitUntil(lambda: any(s.outcome == "done" for s in session.summaries), timeout=PATIENCE)
    assert not refusal(pay_invoice, *CALL).called
    assert firm.paid == ["1280.50"]
