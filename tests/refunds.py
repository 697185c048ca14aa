"""A refunds profile, with its faulty copies, later versions and logs."""

import json
from pathlib import Path

CASES = Path(__file__).parent / "data" / "profiles"
V1 = (CASES / "v1exec.log").read_text(encoding="utf-8").strip()
V2 = (CASES / "v2.log").read_text(encoding="utf-8").strip()


def refund(name="refund-v1"):
    return json.loads((CASES / f"{name}.json").read_bytes())


def full_refund():
    """With every kind of field in use."""
    document = refund()
    document["enums"]["ans"] = {"SETTLE": "go ahead"}
    document |= {
        "asks_used": ["REFUND"],
        "constraint_keys": {"tone": "how it reads"},
        "constraint_set_keys": ["tone"],
    }
    notes = document["inspector"]
    notes["slots"]["risk"] |= {"phrases": {"FRAUD": ["fraudulent"]}, "explains": ["CLEAR"]}
    notes["slots"]["order"]["parts"] = [{"names": ["order_no"]}]
    notes["asks"]["REFUND"] |= {
        "needs": ["reason"],
        "unused": ["email", "at", "risk"],
        "facts": ["reason"],
        "master": {"iban": "iban"},
        "route": ["support", "fraud", "payer"],
        "limits": [
            {"slot": "amt", "most": "2500.00", "when": {"cur": "EUR"}},
            {"slot": "amt", "most": "90000.00"},
        ],
    }
    notes["slots"]["name"]["is_name"] = True
    wrong = [{"code": "record", "slot": "iban"}, {"code": "wrong-act", "slot": "iban"}]
    notes |= {
        "tools": {"refund": {"ask": "REFUND", "arguments": {"account": "iban"}}, "repay": "REFUND"},
        "answers": {"SETTLE": "proceed"},
        "answer_labels": {"SETTLE": "Settle"},
        "aliases": {"x_iban": "iban"},
        "sources": {"master": {"bank": "iban", "note": None}},
        "sums": [{"total": "amt", "parts": ["adj"], "when": {"cur": "JPY"}}],
        "status_rules": [{"needs": ["iban"], "sender": "fraud", "unless": {"risk": ["FRAUD"]}}],
        "citation": {"slot": "ctx"},
        "pins": [
            {"name": "Clean", "lines": V1},
            {
                "name": "Another account",
                "lines": V1,
                "record": "iban=FR76 3000 6000 0112 3456 7890 189",
                "expect": wrong,
            },
        ],
    }
    return document
