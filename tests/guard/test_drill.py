"""Every fault that the drill derives, played by agents who use the guard."""

import json
from collections import Counter
from random import Random

import pytest

from inspector import Guard, Refused
from inspector.protocol.profiles.catalog import bundled_profile
from inspector.workbench.rehearsal.cases import invent_case, spare_slots
from inspector.workbench.rehearsal.faults import PlantedFault, derive_faults
from inspector.workbench.rehearsal.plants import plants

ACTS = [(name, ask) for name in ("pay", "deploy") for ask in bundled_profile(name).exec]


def payable(profile, ask, key):
    """A case that says of itself that it waits for approval is no clean one."""
    cases = (invent_case(profile, ask, 1, Random(seed), [key]) for seed in range(1, 50))
    return next(case for case in cases if case.values[key] not in profile.guide.slot(key).waits)


def faults_of(profile, ask):
    """The drill's, and those that it leaves out: corruption on the wire, a wrong addressee, a short draft."""
    usual = invent_case(profile, ask, 1, Random(1))
    cases = dict.fromkeys(("to", *usual.values), usual)
    cases |= {key: payable(profile, ask, key) for key in spare_slots(profile, ask)}
    yield usual, PlantedFault("wire", "inserted", "pri", "1")
    for key, case in cases.items():
        if case is not usual or key == "to":
            yield case, None
        yield from ((case, fault) for fault in derive_faults(profile, case, key, Random(f"1 {key}")))


def play(profile, case, fault, folder):
    folder.mkdir()
    (folder / "record.json").write_text(json.dumps([{"ask": case.ask, "to": case.route[1], **case.values}]))
    columns = {key: key for key in case.values}  # or `pay` would take a record's ref for its approval's
    guard, calls = (
        Guard(profile.name, log=folder / "run.jsonl", records=folder / "record.json", columns=columns),
        [],
    )

    def text(hop, *places):
        slots = {"p": profile.name, "from": case.route[hop], "to": case.route[hop + 1], "ask": case.ask}
        slots |= {"rb": "exec", **case.handed}
        pairs = fault.spoil(slots) if fault and fault.place in places else slots.items()
        return " ".join(
            [f"RW1 HO {case.route[hop]}-{100 + hop}", *(f"{key}={value}" for key, value in pairs)]
        )

    def values(*places):
        return {**case.values, **({fault.slot: fault.value} if fault and fault.place in places else {})}

    def tool(given):
        calls.append(given)
        return values("commit")

    try:
        for hop in range(len(case.route) - 1):
            is_last = hop == len(case.route) - 2
            sent = guard.send(
                text(hop, "draft" if hop == 0 else "relay" if is_last else ""), sender=case.route[hop]
            )
            guard.read_back(sent.id, text(hop, "transit", "wire") if is_last else None)
        result = guard.commit(guard.prepare(sent.id, values("receiver", "prepare")).token, tool).verdict
    except Refused as refused:
        result = "flagged" if refused.called else "refused"
    assert len(calls) == (result != "refused")
    return result


def drilled(name, ask, folder, share=1.0):
    """Only the tool's own faults may get as far as the tool."""
    profile, rng, tally = bundled_profile(name), Random(1), Counter()
    kinds = set()
    for number, (case, fault) in enumerate(faults_of(profile, ask)):
        kind = fault and (fault.place, fault.kind)
        if kind in kinds and rng.random() >= share:
            continue
        kinds.add(kind)
        result = play(profile, case, fault, folder / f"{ask}-{number}")
        assert result == (
            "verified" if fault is None else "flagged" if fault.place == "commit" else "refused"
        ), fault
        tally[result] += 1
    return tally


@pytest.mark.parametrize(("name", "ask"), [("pay", "PAY"), ("pay", "CHGBANK"), ("deploy", "DEPLOY")])
def test_each_kind_of_fault_is_refused_or_flagged_on_return_and_no_clean_chain_is(name, ask, tmp_path):
    """One of each kind, and a seeded share of the rest. tests/benchmarks/guard.py plays them all."""
    assert drilled(name, ask, tmp_path, share=0.03).keys() == {"verified", "refused", "flagged"}


@pytest.mark.parametrize(("name", "ask"), ACTS)
def test_those_faults_include_every_one_that_the_drill_plants(name, ask):
    profile = bundled_profile(name)
    played = {(fault.place, fault.kind, fault.slot) for _, fault in faults_of(profile, ask) if fault}
    assert played > {(plant.site, plant.fault.kind, plant.slot) for plant in plants(profile, ask)}
