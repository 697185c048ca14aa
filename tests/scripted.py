"""Short conversations of our own, written with the reference codec so that their digests are independent."""

import json

import rogerwilco

from inspector.workspace.options import Options
from inspector.workspace.workspace import Workspace

PAYMENT = {
    "item": "inv:LW-4410",
    "ask": "PAY",
    "p": "pay",
    "rb": "all",
    "sup": "larkwood",
    "amt": "1280.50",
    "cur": "GBP",
    "kind": "GROSS",
    "acct": "09-31-27/04417736",
    "paid": "20270305",
    "ref": "LW-4410",
    "apref": "AP-7712",
}
EXECUTED = {key: value for key, value in PAYMENT.items() if key not in ("ask", "rb")}


def line(type_, id_, to, tail=None, **slots):
    pairs = {
        "re": slots.pop("re", None),
        "from": slots.pop("sender", id_.rpartition("-")[0]),
        "to": to,
        **slots,
    }
    text = " ".join(
        ["RW1", type_, id_, *(f"{key}={value}" for key, value in pairs.items() if value is not None)]
    )
    return f"{text} // {tail}" if tail else text


def ho(id_="scheduler-1", to="payer", tail=None, **changes):
    return line("HO", id_, to, tail, **{**PAYMENT, **changes})


def digest(text):
    return rogerwilco.digest(rogerwilco.parse(text)[0])


def rb(handover, id_=None, held=None, **changes):
    """The readback of a handover, hashed over `held` if the receiver held something else."""
    words = handover.partition(" // ")[0].split()
    slots = dict(word.split("=", 1) for word in words[3:])
    sender, receiver = slots.pop("from"), slots.pop("to")
    slots.update({"re": words[2], "rb": None, "exp": None, "h": digest(held or handover), **changes})
    return line("RB", id_ or f"{receiver}-1", sender, **slots)


def an(id_, to, re, val="Y", **slots):
    return line("AN", id_, to, re=re, p="pay", val=val, **slots)


def dn(id_="payer-2", to="scheduler", re="scheduler-1", **changes):
    return line("DN", id_, to, **{"re": re, **EXECUTED, "out": "OK", **changes})


def paid(number=1, **changes):
    """One clean hop, through to its done report."""
    handover = ho(f"scheduler-{number}", **changes)
    report = {key: value for key, value in changes.items() if key in EXECUTED}
    return [
        handover,
        rb(handover, f"payer-{number}"),
        an(f"scheduler-{number + 1}", "payer", f"payer-{number}"),
        dn(f"payer-{number + 1}", re=f"scheduler-{number}", **report),
    ]


def relayed(**changes):
    """Two hops, with the desk making the changes and the payer doing as it is told."""
    first, second = ho(to="desk"), ho("desk-2", **changes)
    report = {key: value for key, value in changes.items() if key in EXECUTED}
    return [first, rb(first), second, rb(second), dn(to="desk", re="desk-2", **report)]


def load(*paths, **options):
    workspace = Workspace(paths, Options(**options))
    workspace.load()
    return workspace


def audit(lines, **options):
    text = "\n".join(entry if isinstance(entry, str) else json.dumps(entry) for entry in lines)
    with Workspace.from_text(text, Options(**options)) as workspace:
        workspace.load()
        assert workspace.unread == []
        return list(workspace.chains())


def one(lines, **options):
    (chain,) = audit(lines, **options)
    return chain


def faults(chain):
    """(code, hop, slot) of everything but notes."""
    return [(f.code, f.hop, f.slot) for f in chain.findings if f.severity != "note"]


def codes(chain):
    return [code for code, _, _ in faults(chain)]
