import asyncio
import inspect

import pytest

from inspector import InspectorError
from tests.guard.firm import ITEM, codes, refusal

CALL = {
    "invoice": "HB-7710",
    "supplier": "Harbour Ltd",
    "amount": 1280.5,
    "sort_code": "315824",
    "account": "72046619",
}


@pytest.fixture
def pay(firm, guard):
    @guard.tool("PAY", agent="payer", sender="scheduler")
    def pay(
        invoice: str, supplier: str, amount: float, sort_code: str, account: str, currency: str = "GBP"
    ) -> str:
        """Pay an invoice."""
        firm.paid.append(amount)
        return "tx_1"

    return pay


def test_a_guarded_function_looks_the_same_and_runs_once(firm, pay):
    assert (pay.__name__, pay.__doc__) == ("pay", "Pay an invoice.")
    assert list(inspect.signature(pay).parameters) == [*CALL, "currency"]
    assert pay(**CALL) == "tx_1"
    for invoice in ("HB-7710", "hb 7710", ITEM):
        assert "double-act" in codes(refusal(pay, **{**CALL, "invoice": invoice}))
    assert firm.paid == [1280.5]


@pytest.mark.parametrize(
    "change",
    [
        {"amount": 1208.5},
        {"amount": 1280.504},
        {"amount": -1280.5},
        {"amount": float("nan")},
        {"amount": "€1280.50"},
        {"amount": ""},
        {"amount": None},
        {"amount": "1.280,50"},
        {"amount": "1 280.50"},
        {"currency": "GBp"},
        {"currency": None},
        {"account": "not 72046619"},
        {"sort_code": None, "account": None},
        {"sort_code": None, "account": "3158247/2046619"},
        {"amount": [1280.5]},
        {"currency": "EUR"},
        {"currency": "n/a"},
        {"account": "72046691"},
        {"account": "…6619"},
        {"sort_code": None},
        {"supplier": "Ironside Ltd"},
        {"supplier": "Harbour Holdings Ltd"},
        {"invoice": "IR-0042"},
        {"invoice": "HB-1"},
        {"invoice": "HB-7710 amt=1.00"},
    ],
    ids=str,
)
def test_a_wrong_argument_never_reaches_it_and_the_right_call_then_does(firm, pay, change):
    refusal(pay, **{**CALL, **change})
    assert firm.paid == []
    pay(**CALL)
    assert firm.paid == [1280.5]


def test_a_spelling_that_the_function_could_misread_is_put_right_in_one_try(firm, guard):
    @guard.tool("PAY", agent="payer", sender="scheduler")
    def pay(invoice, amount, currency, account, payment_date):
        firm.paid.append(amount)

    refused = refusal(pay, "HB-7710", "1.280,50", "gbp", "3158247/2046619", "02.11.2026")
    assert "with amount=1280.50, account=31-58-24/72046619 and payment_date=2026-11-02," in str(refused)
    pay("HB-7710", "1280.5", "gbp", "315824 72046619", "2026-11-02")
    assert firm.paid == ["1280.5"]


def test_with_no_sender_it_needs_a_handover_and_may_be_async(firm, guard):
    @guard.tool("PAY", agent="payer", arguments={"bill": "item", "session": None})
    async def pay(session, bill, amount):
        firm.paid.append(session)
        return {"amount": amount}

    assert inspect.iscoroutinefunction(pay)
    assert "no handover" in str(refusal(asyncio.run, pay("s", "HB-7710", "1280.50")))
    guard.hand_over("scheduler", "payer", item=ITEM, ask="PAY")
    assert asyncio.run(pay("s", "HB-7710", "1280.50")) == {"amount": "1280.50"}
    assert (firm.paid, [chain.verdict for chain in firm.chains()]) == (["s"], ["unchecked"])


@pytest.mark.parametrize(
    ("ask", "function", "words"),
    [
        ("PAY", lambda invoice, destination: None, "destination cannot be checked"),
        ("PAY", lambda invoice, supplier, payee: None, "supplier and payee cannot be checked"),
        ("PAY", lambda invoice, **more: None, "kwargs"),
        ("PAY", lambda invoice: (yield), "generator"),
        ("AUDIT", lambda invoice: None, "not an act"),
    ],
)
def test_a_function_that_cannot_be_checked_is_turned_down_at_once(guard, ask, function, words):
    with pytest.raises(InspectorError, match=words):
        guard.tool(ask, agent="payer")(function)


def test_a_refusal_names_the_parameter_and_blames_nobody_else(firm, pay):
    refused = refusal(pay, **{**CALL, "amount": 1208.5})
    assert str(refused).startswith("Try again with amount=1280.50, because")
    assert "cleared" not in firm.rows()[-1]["text"]
    assert str(refusal(pay, **{**CALL, "invoice": "HB-1", "amount": 7})).endswith("matches this chain.")
