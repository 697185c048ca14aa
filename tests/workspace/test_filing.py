"""The file is only a container: the same messages give the same audit, however they are filed."""

import gzip
import json
import re
from random import Random

import pytest

from inspector.audit.rebuild.stream import assembly, stream
from inspector.protocol.profiles.catalog import bundled_profile
from inspector.reports.audit_json import chain_json
from inspector.values.times import iso_time, read_time
from inspector.workbench.rehearsal.logbook import write_rehearsal
from inspector.workspace.index import planning
from tests.scripted import an, ho, line, load, paid, rb, relayed

START = 1_800_000_000


def timed(lines, start=START, step=10):
    return [(start + step * at, text) for at, text in enumerate(lines)]


def write(path, rows):
    data = "".join(f"{iso_time(time)} {text}\n" if time else f"{text}\n" for time, text in rows).encode()
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)


def agent(row, key="from"):
    return re.search(f" {key}=(\\S+)", row[1])[1]


def by_sender(rows, random):
    return {f"{name}.log": [r for r in rows if agent(r) == name] for name in set(map(agent, rows))}


def by_both(rows, random):
    """Each agent logs what it sends and what it receives."""
    names = {agent(row, key) for row in rows for key in ("from", "to")}
    return {f"{name}.log": [r for r in rows if name in (agent(r), agent(r, "to"))] for name in names}


def skewed(files, most=100):
    def layout(rows, random):
        skews = {name: random.randint(-most, most) for name in sorted(files(rows, random))}
        return {
            name: [(t + skews[name], text) for t, text in own] for name, own in files(rows, random).items()
        }

    return layout


def rotated(rows, random):
    one, two = sorted(random.sample(range(1, len(rows)), 2))
    return {"a.log.2.gz": rows[:one], "a.log.1": rows[one:two], "a.log": rows[two:]}


def overlapping(rows, random):
    one, two = sorted(random.sample(range(1, len(rows)), 2))
    return {"late.log": rows[one:], "early.log": rows[:two], "middle.log": rows[one // 2 : two][::-1]}


def scattered(rows, random):
    places = [random.randrange(4) for _ in rows]
    return {
        f"{n}.log": [row for row, place in zip(rows, places, strict=True) if place == n] for n in range(4)
    }


def flushed_late(rows, random):
    return {
        "a.log": [
            row for _, row in sorted((at + random.choice([0, 0, 1.5, 6]), r) for at, r in enumerate(rows))
        ]
    }


def exports_joined(rows, random):
    one, two = sorted(random.sample(range(1, len(rows) - 3), 2))
    return {"a.log": rows[: two + 2] + rows[one:]}


LAYOUTS = {
    "a log for each sender": by_sender,
    "each agent's whole traffic": by_both,
    "senders with skewed clocks": skewed(by_sender),
    "whole traffic with skewed clocks": skewed(by_both),
    "whole traffic in several time zones": skewed(by_both, 20_000),
    "newest first with no times": lambda rows, random: {"a.log": [(None, r[1]) for r in rows[::-1]]},
    "rotated": rotated,
    "overlapping": overlapping,
    "scattered": scattered,
    "flushed late": flushed_late,
    "exports joined in one file": exports_joined,
    "newest first": lambda rows, random: {"a.log": rows[::-1]},
    "the same file twice": lambda rows, random: {"a.log": rows, "copy of a.log": rows},
}


def essence(folder):
    """All that an audit says, but for places."""
    workspace, found = load(folder, cache=False), {}
    assert workspace.unread == []
    for chain in map(chain_json, workspace.chains()):
        findings = sorted(
            json.dumps([f[k] for k in ("code", "severity", "hop", "agent", "slot", "found")])
            for f in chain["findings"]
        )
        hops = [(hop["id"], hop["state"], hop["coverage"]) for hop in chain["hops"]]
        found[chain["id"]] = (
            chain["outcome"],
            chain["standing"],
            chain["messages"],
            chain["executed"],
            hops,
            findings,
        )
    return found


@pytest.fixture(scope="module", params=range(6))
def rehearsed(request, tmp_path_factory):
    """A seed, a timed log in which most chains have a fault, and its audit."""
    log = tmp_path_factory.mktemp("one") / "one.log"
    write_rehearsal(bundled_profile("pay"), log, 24, request.param, faulty=0.6, records=False)
    rows = [(read_time(row.partition(" ")[0]), row.partition(" ")[2]) for row in log.read_text().splitlines()]
    expected = essence(log)
    assert len({outcome for outcome, *_ in expected.values()}) > 1
    return request.param, rows, expected


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_filing_of_a_timed_log_gives_the_audit_of_the_one_file(tmp_path, rehearsed, layout):
    seed, rows, expected = rehearsed
    for name, own in LAYOUTS[layout](rows, Random(seed)).items():
        if own:
            write(tmp_path / "logs" / name, own)
    assert essence(tmp_path / "logs") == expected


@pytest.mark.parametrize("times", ["none", "all the same"])
@pytest.mark.parametrize("layout", [by_sender, by_both])
@pytest.mark.parametrize("change", [{}, {"amt": "9.00"}])
def test_where_times_say_nothing_the_protocol_orders_the_logs(tmp_path, layout, times, change):
    rows = [(None if times == "none" else START, text) for text in relayed(**change)]
    write(tmp_path / "one.log", rows)
    for name, own in layout(rows, None).items():
        write(tmp_path / "logs" / name, own)
    assert essence(tmp_path / "logs") == essence(tmp_path / "one.log")


def test_a_finding_names_every_place_where_its_message_was_seen(tmp_path):
    for name, own in by_both(timed(relayed(amt="9.00")), None).items():
        write(tmp_path / name, own)
    workspace = load(tmp_path)
    drift = next(f for f in chain_json(next(workspace.chains()))["findings"] if f["code"] == "drift")
    assert drift["places"] == [
        {"source": str(tmp_path / "desk.log"), "line": 3},
        {"source": str(tmp_path / "payer.log"), "line": 1},
    ]
    assert workspace.summaries[0].findings[0].place == "line 3 and line 1 of payer.log"


def test_replies_whose_handover_is_in_no_log_say_so_and_are_not_green(tmp_path):
    write(tmp_path / "payer.log", by_sender(timed(paid()), None)["payer.log"])
    summaries = load(tmp_path).summaries
    assert not any(summary.verified for summary in summaries)
    assert "log seems to be missing" in summaries[0].findings[0].message


def test_the_same_words_at_a_clearly_other_time_are_another_payment(tmp_path):
    write(tmp_path / "monday.log", timed(paid()))
    write(tmp_path / "tuesday.log", timed(paid(), START + 86400))
    first, second = load(tmp_path).summaries
    assert first.id != second.id
    assert (first.errors, [finding.code for finding in second.findings]) == (0, ["double-act"])


def test_untimed_files_that_use_one_id_for_different_messages_are_separate_runs(tmp_path):
    for name in "AB":
        write(tmp_path / f"{name}.log", [(None, text) for text in paid(item=f"inv:{name}")])
    assert [(s.item, s.verified) for s in load(tmp_path).summaries] == [("inv:A", True), ("inv:B", True)]


def test_a_later_run_with_its_own_records_orphans_nothing(tmp_path):
    write(tmp_path / "a.log", timed([ho(due="20270116")]))
    write(tmp_path / "b.log", timed(paid(9, item="inv:B"), START + 30 * 86400))
    assert load(tmp_path).summaries[0].findings[0].code == "orphaned"
    (tmp_path / "b.record.json").write_text('{"item": "B"}')
    assert load(tmp_path).summaries[0].findings == ()


def test_a_name_that_is_used_again_for_other_work_makes_another_chain(tmp_path):
    for day, item in enumerate(("inv:A", "inv:B")):
        rows = (
            {"chain": "1", "ts": t, "text": text} for t, text in timed(paid(item=item), START + day * 86400)
        )
        (tmp_path / f"{day}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert [(s.id, s.verified) for s in load(tmp_path).summaries] == [("1", True), ("1~2", True)]


@pytest.mark.parametrize(("when", "severity"), [(-60, "error"), (30, "warning"), (60, "warning")])
def test_a_hold_in_another_log_is_certain_only_if_it_came_before_the_act(tmp_path, when, severity):
    question = line("AQ", "clerk-1", "boss", item="inv:LW-4410", p="pay", need="appr")
    write(tmp_path / "a.log", timed(paid()))
    write(
        tmp_path / "b.log",
        [(START - 100, question), (START + when, an("boss-1", "clerk", "clerk-1", "HOLD"))],
    )
    found = [f.severity for s in load(tmp_path).summaries for f in s.findings if f.code == "unauthorised-act"]
    assert found == [severity]


def test_a_reply_that_comes_after_its_chain_is_forgotten_is_not_green(tmp_path, monkeypatch):
    monkeypatch.setattr(assembly, "OPEN_MEMORY", 8)
    monkeypatch.setattr(assembly, "MEMORY", 4)
    monkeypatch.setattr(stream, "_FORGET_EVERY", 4)
    monkeypatch.setattr(planning, "_LARGE", 0)
    between = [text for n in range(5) for text in paid(11 + 2 * n, item=f"inv:N-{n}")]
    write(tmp_path / "a.log", timed([ho(), *between, rb(ho()), paid()[3]]))
    assert [s.verified for s in load(tmp_path).summaries] == [False, *[True] * 5, False]


def test_a_log_that_starts_a_finished_run_over_is_another_run(tmp_path):
    question = line("AQ", "payer-9", "scheduler", re="scheduler-1", item="inv:OTHER", p="pay", need="appr")
    write(tmp_path / "trial.log", timed([*relayed()[:3], question]))
    write(tmp_path / "retrial.log", timed([ho(to="desk", item="inv:OTHER"), *relayed()[:2]], START + 7200))
    assert [summary.messages for summary in load(tmp_path).summaries] == [1, 2, 4]


def test_untimed_runs_of_one_script_stay_apart_in_their_own_folders(tmp_path):
    for folder, lines in (("one", paid()[:2]), ("two", paid())):
        write(tmp_path / folder / "messages.log", [(None, text) for text in lines])
    assert [summary.outcome for summary in load(tmp_path).summaries] == ["open", "done"]


def test_chains_of_one_name_in_different_conversations_stay_apart(tmp_path):
    for name in "ab":
        rows = ({"chain": "1", "conversation": name, "ts": t, "text": text} for t, text in timed(paid()[:2]))
        (tmp_path / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert [(summary.id, summary.messages) for summary in load(tmp_path).summaries] == [("1", 2), ("1~2", 2)]


def test_a_report_that_is_logged_before_its_handover_is_put_behind_it(tmp_path):
    write(tmp_path / "a.log", [(None, text) for text in (paid()[3], *paid()[:3])])
    assert [(summary.messages, summary.verified) for summary in load(tmp_path).summaries] == [(4, True)]


def verdicts(folder):
    with load(folder) as workspace:
        return [
            (c.verdict, sorted({f.code for f in c.findings if f.severity != "note"}))
            for c in workspace.chains()
        ]


def test_one_agent_s_report_in_two_logs_of_its_own_may_be_two_payments(tmp_path):
    write(tmp_path / "payer-a.log", timed(paid()))
    write(tmp_path / "payer-b.log", timed(paid(), START + 100))
    assert verdicts(tmp_path) == [("needs-reading", ["double-act"])]


def test_a_readback_of_a_forward_that_no_log_holds_accuses_nobody(tmp_path):
    write(tmp_path / "a.log", timed([text for text in relayed() if " HO desk-2 " not in text]))
    assert verdicts(tmp_path) == [("needs-reading", ["dangling"])]


def test_a_forward_on_a_slow_clock_still_follows_its_handover(tmp_path):
    first, _, second, _, report = timed(relayed(amt="1820.50"))
    write(tmp_path / "scheduler.log", [first])
    write(tmp_path / "desk.log", [(second[0] - 3600, second[1])])
    write(tmp_path / "payer.log", [report])
    assert verdicts(tmp_path) == [("faulty", ["drift", "no-readback", "wrong-act"])]


def test_a_log_with_the_name_of_a_notice_is_read(tmp_path):
    write(tmp_path / "notice.log", timed(paid()))
    assert verdicts(tmp_path) == [("verified", [])]
