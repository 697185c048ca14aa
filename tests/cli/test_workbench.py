import json
import subprocess
import sys
from collections import Counter

import pytest

from inspector.folders import bundled


def handover(*arguments):
    command = [sys.executable, "-m", "inspector.cli", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, encoding="utf-8", check=False)


def truth_of(log):
    return [json.loads(row) for row in log.with_suffix(".truth.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(
    ("document", "code", "words"),
    [
        ({"slots": [{"key": "t", "type": "int:-80-8", "on": ["HO"]}]}, 0, "warning: slots[0].desc"),
        ({"exec": {"FIZ": []}}, 1, "error: exec.FIZ"),
        ({"inspector": {"examples": {"must_pass": ["RW1 HO"]}}}, 1, "must pass, and fails"),
    ],
)
def test_profile_check_fails_on_errors_alone(tmp_path, document, code, words):
    (tmp_path / "zz.json").write_text(json.dumps(document))
    result = handover("profile", "check", tmp_path / "zz.json")
    assert (result.returncode, words in result.stdout, "zz.json" in result.stdout) == (code, True, True)


def test_a_file_that_cannot_be_read_or_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    for result in (
        handover("profile", "check", tmp_path),
        handover("rehearse", "-o", tmp_path / "file" / "a.log"),
    ):
        assert (result.returncode, str(tmp_path) in result.stderr, "Traceback" in result.stderr) == (
            2,
            True,
            False,
        )


def test_the_shipped_schema_is_current():
    shipped = (bundled("resources") / "profile.schema.json").read_text(encoding="utf-8")
    assert json.loads(handover("profile", "schema").stdout) == json.loads(shipped)


def assert_audit_finds_the_truth(log, *options):
    report = json.loads(handover("audit", log, "--format", "json", *options).stdout)
    truth = truth_of(log)
    assert (len(report["chains"]), report["unread"]) == (len(truth), [])
    rows = log.read_text().splitlines()
    found = {told["item"]: set() for told in truth}
    for chain in report["chains"]:
        for finding in (f for f in chain["findings"] if f["severity"] == "error"):
            item = rows[finding["line"] - 1].split(" item=")[1].split()[0].rstrip('"}')
            found[item].add((finding["code"], finding["slot"]))
    for told in truth:
        errors = found[told["item"]]
        assert (told["code"], told["slot"]) in errors if told["fault"] else not errors, (told, errors)


@pytest.mark.parametrize(
    ("profile", "name", "options"),
    [
        ("pay", "run.log", ()),
        ("pay", "run.jsonl", ("--faulty", "0.9")),
        ("pay", "run.log", ("--no-records", "--faulty", "0.9")),
        ("deploy", "run.log", ("--faulty", "0.6")),
        ("pform", "run.jsonl", ("--faulty", "0.6")),
        ("core", "run.log", ("--faulty", "0.6")),
    ],
)
def test_an_audit_finds_every_planted_fault_and_nothing_in_a_clean_chain(tmp_path, profile, name, options):
    assert (
        handover(
            "rehearse", "--profile", profile, "--chains", 200, "-o", tmp_path / name, *options
        ).returncode
        == 0
    )
    assert_audit_finds_the_truth(tmp_path / name)


def test_a_foreign_profile_rehearses(shared, tmp_path):
    profile = shared / "logs" / "sdlc-profile.json"
    handover("rehearse", "--profile", profile, "--chains", 200, "--faulty", 0.6, "-o", tmp_path / "run.log")
    assert_audit_finds_the_truth(tmp_path / "run.log", "--profile", profile)


def test_a_rehearsal_is_seeded_interleaved_and_a_fifth_faulty(tmp_path):
    logs = [tmp_path / f"{name}.log" for name in "abc"]
    for log, seed in zip(logs, (7, 7, 8), strict=True):
        handover("rehearse", "--chains", 100, "--seed", seed, "-o", log)
    assert logs[0].read_bytes() == logs[1].read_bytes() != logs[2].read_bytes()
    rows = [row.split() for row in logs[0].read_text().splitlines()]
    truth = truth_of(logs[0])
    assert sum(told["fault"] is not None for told in truth) == 20
    assert len({row[3] for row in rows}) == len(rows)
    assert [row[0] for row in rows] == sorted({row[0] for row in rows})
    chain_numbers = [(int(row[3].rpartition("-")[2]) - 1) // 10 for row in rows]
    assert chain_numbers != sorted(chain_numbers)
    lengths = Counter(chain_numbers)
    assert {lengths[at] for at, told in enumerate(truth) if told["code"] != "syntax"} == {10}


def test_records_of_an_earlier_run_do_not_outlive_its_log(tmp_path):
    handover("rehearse", "--chains", 5, "-o", tmp_path / "a.log")
    handover("rehearse", "--chains", 5, "--seed", 2, "--no-records", "-o", tmp_path / "a.log")
    assert json.loads((tmp_path / "a.record.json").read_text()) == []
