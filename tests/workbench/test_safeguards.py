"""A profile's safeguards bite however a value arrives, and nothing switches one off in silence."""

import json

import pytest

from inspector import Guard
from inspector.errors import InspectorError
from inspector.folders import profile_folder
from inspector.protocol.profiles.catalog import build_profile
from inspector.workbench.profiles.drill import drill_lines, run_drills
from inspector.workbench.profiles.editing.places import drop, put
from inspector.workbench.profiles.lints import check_profile
from tests.refunds import CASES
from tests.scripted import audit, codes, one
from tests.workbench.test_release import profile

DOSE = "inspector.asks.DOSE"
WHEN = f"{DOSE}.limits.0.when"
TOOL = "inspector.tools.dose_tank"
RUN = {"tank": "TK-252", "chemical": "CHLOR", "qty": "20", "uom": "KG", "mins": "30"}


def dosing(edits=()):
    """Each edit is a dotted place and its value. `...` removes the place."""
    document = json.loads((CASES / "dosing.json").read_bytes())
    for place, value in dict(edits).items():
        path = tuple(int(step) if step.isdigit() else step for step in place.split("."))
        drop(document, path) if value is ... else put(document, path, value)
    return document


@pytest.fixture
def written(tmp_path):
    def write(edits=(), name="chem"):
        (path := tmp_path / f"{name}.json").write_text(json.dumps(dosing(edits)))
        return str(path)

    return write


def exchange(handed=(), read_back=(), **values):
    def words(*parts):
        merged = {key: value for part in (RUN, values, *parts) for key, value in dict(part).items()}
        return " ".join(f"{key}={value}" for key, value in merged.items() if value)

    down, up = "p=chem from=lab to=plc", "p=chem from=plc to=lab item=job:1 re=lab-1"
    return (
        f"RW1 HO lab-1 {down} item=job:1 ask=DOSE rb=exec {words({'permit': 'VALID', 'wo': 'WO-1'}, handed)}\n"
        f"RW1 RB plc-1 {up} ask=DOSE {words(read_back)}\n"
        f"RW1 AN lab-2 {down} re=plc-1 val=Y\n"
        f"RW1 DN plc-2 {up} out=OK {words()}"
    )


def severities(chain, code):
    return [finding.severity for finding in chain.findings if finding.code == code]


@pytest.mark.parametrize(
    ("edits", "lines", "expected"),
    [
        ({}, exchange(qty="50.0"), []),
        ({}, exchange(qty="9/8"), []),
        ({}, exchange(qty="90", chemical="ALUM"), []),
        ({}, exchange(qty="90/80"), ["error"]),
        ({}, exchange(qty="9/80"), ["warning"]),
        ({"slots.1.type": "list:enum:chemical"}, exchange(qty="90", chemical="ALUM+CHLOR"), ["error"]),
        ({WHEN: {"qty": "90.0"}}, exchange(qty="90"), ["error"]),
        ({WHEN: {"mins": "30d"}, "slots.4.type": "days"}, exchange(qty="90"), ["error"]),
        ({WHEN: {"tank": "tk-252"}, "inspector.slots.tank.caseless": True}, exchange(qty="90"), ["error"]),
        ({"inspector.aliases": {"x_q": "qty"}}, exchange(qty="", x_q="90"), ["error"]),
    ],
)
def test_a_limit_bites_however_its_values_are_spelled(written, edits, lines, expected):
    assert severities(one([lines], profile=written(edits)), "limit") == expected


@pytest.mark.parametrize(
    ("arguments", "code", "expected"),
    [
        ({"qty": 9}, "stop-flag", []),
        ({"qty": 9, "permit": "LAPSED"}, "stop-flag", ["error"]),
        ({"qty": "ninety or so"}, "limit", ["warning"]),
    ],
)
def test_a_call_is_held_to_stops_and_limits(written, arguments, code, expected):
    call = {"name": "dose_tank", "arguments": json.dumps(RUN | arguments)}
    chat = [
        {"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": call}]},
        {"role": "tool", "tool_call_id": "1", "content": "ok"},
    ]
    (chain,) = audit([{"messages": chat}], profile=written())
    assert severities(chain, code) == expected


@pytest.mark.parametrize(
    ("edits", "lines"),
    [
        ({}, exchange({"permit": "LAPSED"}, {"permit": "LAPSED"})),
        ({}, exchange({"permit": ""}, {"permit": "LAPSED"})),
        ({"inspector.aliases": {"x_p": "permit"}}, exchange({"permit": "", "x_p": "LAPSED"})),
        ({"inspector.slots.tank.stops": ["TK-252"]}, exchange({"tank": ""})),
        ({"inspector.slots.qty.stops": ["20.0"]}, exchange()),
        ({"inspector.slots.tank": {"stops": ["tk-252"], "caseless": True}}, exchange()),
    ],
)
def test_a_stop_bites_once_wherever_it_is_said(written, edits, lines):
    assert severities(one([lines], profile=written(edits)), "stop-flag") == ["error"]


def test_a_receiver_that_finds_a_stop_and_does_not_act_is_not_accused(written):
    lines = exchange({"permit": ""}, {"permit": "LAPSED"}).split("\n")[:2]
    assert "stop-flag" not in codes(one(lines, profile=written()))


def test_a_wait_that_the_receiver_looks_up_needs_a_go_ahead(written):
    chain = one([exchange({"permit": ""}, {"permit": "PENDING"})], profile=written({f"{DOSE}.needs": []}))
    assert codes(chain) == ["unauthorised-act"]


def test_a_log_with_no_times_is_not_cleared_by_a_looser_version(written):
    profile("save", written())
    looser = {f"{DOSE}.limits.0.most": "500", "enums.chemical.SODA": "soda"}
    profile("save", written(looser), "--from", "2026-06-01")
    assert codes(one([exchange(qty="90")])) == ["version-assumed"]
    assert [one([lines]).verdict for lines in (exchange(), exchange(chemical="SODA"))] == ["verified"] * 2


@pytest.mark.parametrize(
    ("edits", "place"),
    [
        ({WHEN: {"tank": "TK 1"}}, f"{DOSE}.limits[0].when.tank"),
        ({"inspector.slots.tank.positive": True}, "inspector.slots.tank.positive"),
        ({"inspector.slots.qty.unit": "qty"}, "inspector.slots.qty.unit"),
        ({"inspector.sums": [{"total": "qty", "parts": ["tank"]}]}, "inspector.sums[0]"),
        ({"inspector.sums": [{"total": "qty", "parts": []}]}, "inspector.sums[0]"),
        ({"inspector.aliases": {"qty": "mins"}}, "inspector.aliases.qty"),
        ({"inspector.answers": {"N": "proceed"}}, "inspector.answers.N"),
        ({"exec.DRAIN": ...}, "exec.DRAIN"),
        ({"exec.DOSE.2": ...}, "exec.DOSE"),
        ({"exec.DOSE.2": ..., f"{DOSE}.unused": ["qty"]}, f"{DOSE}.unused"),
        ({f"{TOOL}.ask": "REVIEW"}, "exec.REVIEW"),
        ({f"{TOOL}.arguments": {"quantity": None}}, TOOL),
        ({"inspector.pins": [{"name": "a", "lines": exchange(), "record": "qyt=9"}]}, "inspector.pins[0]"),
        ({"inspector.pins": [{"name": "a", "lines": exchange({"permt": "LAPSED"})}]}, "inspector.pins[0]"),
    ],
)
def test_a_safeguard_that_is_off_draws_a_lint(edits, place):
    assert [lint.place for lint in check_profile(json.dumps(dosing(edits))).lints] == [place]


@pytest.mark.parametrize("is_complete", [False, True])
def test_the_drill_calls_every_tool_of_an_ask(is_complete):
    arguments = {key: key for key in RUN if key != "qty"} | {"qty": None}
    second = {"inspector.tools.top_up": {"ask": "DOSE", "arguments": arguments, "is_complete": is_complete}}
    drills = [run_drills(build_profile(dosing(edits)), ["DOSE"], ["call"])[0] for edits in ({}, second)]
    assert [drill.gaps for drill in drills] == [[], ["qty"]]
    assert "a call to top_up" in list(drill_lines(drills[1]))[-1]


def test_an_argument_is_still_compared_when_another_tool_lists_it():
    other = {"inspector.tools.drain_tank": {"ask": "DRAIN", "arguments": {"tank": "tank"}}}
    assert run_drills(build_profile(dosing(other)), ["DOSE"], ["call"])[0].passed


def test_the_drill_takes_in_an_act_that_exec_leaves_out_and_owns_up_to_a_made_up_tool():
    drills = run_drills(build_profile(dosing({"exec.DOSE": ...})), media=["line"])
    assert {drill.ask: drill.passed for drill in drills} == {"DRAIN": True, "DOSE": False}
    (drill,) = run_drills(build_profile(dosing({TOOL: "look-up"})), ["DOSE"], ["call"])
    assert "made-up" in list(drill_lines(drill))[1]


@pytest.mark.parametrize(
    ("edits", "impact"),
    [
        ({"profile": "other"}, "breaks"),
        ({TOOL: "look-up"}, "weakens"),
        ({f"{TOOL}.arguments.amount": None}, "weakens"),
        ({f"{TOOL}.stale_results": ["qty"]}, "weakens"),
        ({"inspector.sources": {"approvals": {"qty": None}}}, "weakens"),
        ({"inspector.prose_ignore": ["[0-9]+"]}, "weakens"),
        ({"inspector.slots.tank.format": "text"}, "weakens"),
        ({"inspector.slots.qty.unit": ...}, "weakens"),
        ({"inspector.adds": {"shift": ["qty"]}}, "weakens"),
        ({"slots.4.type": "int:1-6000"}, "weakens"),
        ({f"{TOOL}.arguments.minutes": "mins"}, "No change of meaning.\n"),
    ],
)
def test_diff_names_what_is_no_longer_checked(written, edits, impact):
    code, said = profile("diff", written(), written(edits, "next"))
    assert (code, said.partition(":")[0]) == (impact == "breaks", impact)


def test_a_save_drops_no_pin_unasked_and_says_what_is_wrong(written):
    profile("save", written({"inspector.pins": [{"name": "Clean", "lines": exchange()}]}))
    before = (profile_folder() / "chem.json").read_bytes()
    with pytest.raises(InspectorError, match="lacks: Clean"):
        profile("save", written())
    assert (profile_folder() / "chem.json").read_bytes() == before
    assert "“Clean” is gone" in profile("save", written(), "--drop-pins")[1]
    assert "--from has no effect" in profile("save", written(), "--from", "2026-06-01")[1]
    assert "unknown code of chemical" in profile("save", written({WHEN: {"chemical": "CLOR"}}))[1]


NEVER_FIRING = [
    {f"{DOSE}.limits.0.slot": "qyt"},
    {f"{DOSE}.limits.0.slot": "tank"},
    {f"{DOSE}.limits.0": {"slot": "qty"}},
    {WHEN: {"chemical": "chlor"}},
    {WHEN: {"chemicl": "CHLOR"}},
    {"inspector.slots.permit.stops": ["lapsed"]},
    {"inspector.slots.tank.waits": ["TK 252"]},
    {"inspector.slots.tank.positive": True},
    {f"{DOSE}.master": {"tank": "tank"}},
]


@pytest.mark.parametrize("edits", NEVER_FIRING)
def test_a_safeguard_that_can_never_fire_is_an_error_and_stops_a_guard(written, tmp_path, edits):
    guard = Guard(written(), log=tmp_path / "run.jsonl")
    assert check_profile(json.dumps(dosing(edits))).errors
    for start in (lambda path: guard.inbox("plc"), lambda path: Guard(path, log=tmp_path / "new.jsonl")):
        with pytest.raises(InspectorError, match="cannot guard a tool"):
            start(written(edits))


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ({"inspector.slots.tank.stops": ["drained"]}, "misses any other spelling of 'drained'"),
        ({WHEN: {"tank": "TK-252"}}, "misses any other spelling of 'TK-252'"),
        ({WHEN: {"uom": "KG"}, "inspector.slots.qty.unit": "uom"}, "no upper limit on qty in"),
    ],
)
def test_a_safeguard_with_a_way_round_it_draws_a_warning(edits, words):
    (lint,) = check_profile(json.dumps(dosing(edits))).lints
    assert (lint.severity, words in lint.reason) == ("warning", True)
