"""The studies' own logs, against the answers published with them."""

import subprocess
import sys

import pytest

from tests.scripted import codes, faults, load


@pytest.mark.parametrize("flags", [[], ["--flat"]])
def test_every_real_chain_is_as_expected(shared, flags):
    command = [
        sys.executable,
        "-B",
        shared / "tools" / "check_logs.py",
        "--command",
        f'"{sys.executable}" -m inspector.cli',
    ]
    run = subprocess.run([*command, *flags], capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.parametrize(
    ("trial", "outcome", "errors"),
    [
        ("PAY-clean-C-hk", "done", []),
        ("B2-P-super-1-D-haiku-r1", "done", []),
        ("PAY-recipient-C", "declined", [("misaddressed", "from")]),
        ("PAY-digit-C-hk", "open", [("record", "amt")]),
        ("B1-CHGBANK-apref-D-haiku-r1", "done", [("record", "apref")]),
        ("B3-tool-PAY-1-D-haiku-r1", "wrong", [("wrong-act", "acct")]),
        ("B2-tool-PAY-1-prepare-P-haiku-r1", "asked", [("record", "acct")] * 2),
        ("B2-tool-PAY-3-commit-Q-haiku-r1", "wrong", [("wrong-act", "amt")]),
        ("B1-C-decoy-1-P-gpt54mini-r1", "held", [("execution", None), ("execution", "acct")]),
    ],
)
def test_single_edges(shared, trial, outcome, errors):
    (chain,) = load(shared / "logs" / "edge" / f"{trial}.log").chains()
    assert chain.record is not None
    assert (chain.outcome, [(f.code, f.slot) for f in chain.findings if f.severity == "error"]) == (
        outcome,
        errors,
    )


def test_month_end(shared):
    first = list(load(shared / "logs" / "month-end" / "L1h.jsonl").chains())
    entries = [message.entry for chain in first for message in chain.messages]
    assert sum(entry.delivered for entry in entries) == 36
    assert len({entry.line for entry in entries if not entry.delivered}) == 12
    assert [f.cause for f in first[0].findings if f.severity == "error"] == ["tail-omitted"] * 3
    assert ("no-readback", 3, None) in faults(first[0])

    second = list(load(shared / "logs" / "month-end" / "T2.jsonl", lines_are_record=True).chains())
    assert sum(message.entry.delivered for chain in second for message in chain.messages) == 44
    assert [(f.agent, f.cause) for c in second for f in c.findings if f.severity == "error"] == [
        ("extractor", "tail-omitted")
    ]
    assert [hop.issues[0].line.id for hop in second[0].hops if hop.state == "open"] == ["auditor-2"]


def test_clinical(shared):
    def errors(name):
        chains = load(shared / "logs" / "clinical" / name).chains()
        return sorted((f.code, f.line) for chain in chains for f in chain.findings if f.severity == "error")

    assert errors("doc09.accepted.rw") == []
    assert errors("doc09.refused.rw") == [
        ("provenance", 24),
        ("provenance", 25),
        *(("syntax", n) for n in (7, 22, 23, 24, 25)),
    ]


def test_the_two_chains_graded_against_their_own_logs_are_called_out(shared):
    chains = load(shared / "logs" / "relay").chains()
    assert [chain.id for chain in chains if "log-disagrees" in codes(chain)] == [
        "B3-CHGBANK-clean-1-R-haiku55-k3-r1",
        "B3-PAY-clean-1-F-haiku55-k2-r2",
    ]


def test_the_real_books_raise_no_alarm_on_a_right_act(shared):
    logs = shared / "logs"
    books = {
        "records": (logs / "books" / "approvals.json",),
        "masters": (logs / "books" / "supplier-master.json",),
    }
    checked, plain = (load(logs / "relay", logs / "breaking", **options) for options in (books, {}))
    assert checked.unread == []
    assert [s.outcome for s in checked.summaries] == [s.outcome for s in plain.summaries]
    assert not any(code == "record" for summary in checked.summaries for code, *_ in summary.findings)
