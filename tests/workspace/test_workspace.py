import json
import sqlite3

import pytest

from inspector.protocol.clock import read_time
from inspector.reports.audit_json import audit_json
from inspector.workspace import cache
from inspector.workspace.options import Options
from inspector.workspace.summariser import Summariser
from inspector.workspace.workspace import Workspace
from tests.scripted import ho, line, load, paid, rb

COUNT = 1700


@pytest.fixture(scope="module")
def text():
    """Interleaved chains, a tenth of them wrong, and one whose report comes at the very end."""
    chains = [paid(n * 2 + 1, item=f"inv:N-{n}", amt=f"{n + 1}.00") for n in range(COUNT)]
    for n in range(0, COUNT, 10):
        chains[n][3] = chains[n][3].replace("cur=GBP", "cur=EUR")
    late = chains[1].pop()
    groups = (chains[at : at + 20] for at in range(0, COUNT, 20))
    lines = [chain[step] for group in groups for step in range(4) for chain in group if step < len(chain)]
    return "\n".join([*lines, late]) + "\n"


@pytest.fixture
def log(tmp_path, text):
    (path := tmp_path / "big.log").write_text(text)
    return path


@pytest.fixture
def audits(monkeypatch):
    """The ids of the chains audited in this process."""
    seen, real = [], Summariser.summarise
    monkeypatch.setattr(
        Summariser,
        "summarise",
        lambda self, bundle, number: seen.append(bundle.id) or real(self, bundle, number),
    )
    return seen


def report(*paths, **options):
    with load(*paths, **options) as workspace:
        return workspace.summaries, "".join(audit_json(workspace, workspace.summaries))


def index_files(home):
    return list((home / "cache").glob("index/*.sqlite"))


def test_results_are_identical_with_one_worker_or_many_cold_or_cached(log, home):
    summaries, document = report(log, jobs=1, cache=False)
    assert index_files(home) == []
    assert [s.outcome for s in summaries] == ["done" if n % 10 else "wrong" for n in range(COUNT)]
    assert len(json.loads(document)["chains"]) == COUNT
    assert report(log, jobs=2) == (summaries, document)
    assert len(index_files(home)) == 1
    assert report(log, jobs=1) == (summaries, document)


def test_the_index_is_used_until_anything_that_it_rests_on_changes(log, home, audits, pay):
    def audited(**options):
        audits.clear()
        load(log, jobs=1, **options).close()
        return bool(audits)

    assert [audited(), audited()] == [True, False]
    assert audited(as_of=read_time("20280101T0000Z"))
    log.write_text(log.read_text().replace("amt=3.00", "amt=4.00", 1))
    assert [audited(), audited()] == [True, False]
    log.with_suffix(".record.json").write_text('{"item": "N-5", "amount": "1.00"}')
    assert audited()
    (home / "data" / "profiles").mkdir(parents=True)
    (home / "data" / "profiles" / "pay.json").write_text(json.dumps({**pay.document, "version": "2"}))
    assert audited()


@pytest.mark.parametrize(
    "damage",
    [
        "garbage",
        "cut",
        "UPDATE results SET data = x'00' WHERE rowid = 2",
        "DELETE FROM results WHERE rowid = (SELECT max(rowid) FROM results)",
        "UPDATE parts SET data = x'00'",
        "DELETE FROM parts",
    ],
)
def test_a_damaged_index_is_rebuilt(log, home, damage):
    expected = report(log, jobs=1)
    (path,) = index_files(home)
    if " " in damage:
        with sqlite3.connect(path) as connection:
            connection.execute(damage)
        connection.close()
    else:
        path.write_bytes(b"x" * 5000 if damage == "garbage" else path.read_bytes()[:50_000])
    assert report(log, jobs=1) == expected


def test_a_chain_that_the_end_of_the_log_joins_to_another_is_not_listed_from_the_index(log, text):
    first = ho("scheduler-9001", "desk", item="inv:MEANT")
    log.write_text("\n".join([first, rb(first, "desk-9001"), ho("desk-9002", item="inv:OTHER"), text]))
    cold = report(log, jobs=1)
    assert (len(cold[0]), cold[0][0].findings[0][0]) == (COUNT + 1, "wrong-item")
    assert report(log, jobs=1) == cold


def test_the_index_keeps_within_its_size(log, home, monkeypatch):
    monkeypatch.setattr(cache, "SIZE_LIMIT", 1000)
    for day in (1, 2):
        load(log, jobs=1, as_of=read_time(f"2028010{day}T0000Z")).close()
    assert len(index_files(home)) == 1


def test_an_unusable_cache_folder_costs_only_the_cache(log, home):
    (home / "cache").write_text("in the way")
    assert len(load(log, jobs=1).summaries) == COUNT


def test_chains_can_be_opened_during_a_load_and_a_cancelled_load_leaves_no_index(log, home):

    with Workspace([log], Options(jobs=1)) as workspace:
        workspace.load(cancelled=lambda: bool(workspace.summaries))
        assert not workspace.complete
        assert 0 < len(workspace.summaries) < COUNT
        assert workspace.chain(workspace.summaries[0]).outcome == "wrong"
    assert [path for path in (home / "cache" / "index").iterdir() if path.suffix != ".sha256"] == []


def test_a_fault_of_ours_in_one_chain_is_reported_and_spares_the_rest(tmp_path, monkeypatch):
    real = Summariser.summarise
    monkeypatch.setattr(Summariser, "summarise", lambda *given: real(*given) if given[-1] else 1 / 0)
    (tmp_path / "a.log").write_text("\n".join([*paid(), *paid(5, item="inv:B")]) + "\n")
    workspace = load(tmp_path)
    assert (len(workspace.summaries), [(u.line, u.whole) for u in workspace.unread]) == (1, [(1, True)])


def append(path, text):
    with path.open("a") as stream:
        stream.write(text)


def test_following_waits_for_half_a_line_and_audits_only_what_changed(log, audits):
    handover = ho("scheduler-9001", item="inv:NEW")
    failing = rb(handover, "payer-9001", amt="1.00")
    with load(log, jobs=1) as workspace:
        assert not workspace.refresh().changed
        audits.clear()
        append(log, f"{handover}\n{failing[:60]}")
        assert workspace.refresh().notices == []
        assert (workspace.summaries[-1].outcome, workspace.summaries[-1].findings) == ("open", ())
        append(log, f"{failing[60:]}\n")
        workspace.refresh()
        assert (workspace.summaries[-1].outcome, len(set(audits))) == ("held", 1)
        assert workspace.summaries == load(log, jobs=1, cache=False).summaries


def test_a_log_that_came_from_the_index_is_followed_without_auditing_it_again(log, audits):
    log.with_suffix(".record.json").write_text(json.dumps([{"item": f"N-{n}"} for n in range(-1, 30)]))
    load(log, jobs=1).close()
    late, fresh = paid(5, item="inv:N-2", amt="3.00")[3], paid(9001, item="inv:N--1")
    with load(log, jobs=1) as workspace:
        audits.clear()
        append(log, "\n".join([late.replace("payer-6", "payer-9000"), *fresh]) + "\n")
        assert workspace.refresh().changed
        assert len(set(audits)) == 2
        assert "double-act" in [finding[0] for finding in workspace.summaries[2].findings]
        assert workspace.summaries == load(log, jobs=1, cache=False).summaries


def test_an_indexed_log_that_ended_in_half_a_line_or_was_rewritten_is_read_afresh(log, text):
    for before, after in ((text[:-30], text), (text, text.replace("amt=1.00", "amt=2.00", 1) + ho() + "\n")):
        log.write_text(before)
        load(log, jobs=1).close()
        with load(log, jobs=1) as workspace:
            log.write_text(after)
            workspace.refresh()
            assert workspace.summaries == load(log, jobs=1, cache=False).summaries


def test_a_guess_is_withdrawn_when_a_later_line_disproves_it(tmp_path):
    first = ho(to="desk")
    (log := tmp_path / "a.log").write_text(
        "\n".join([first, rb(first), ho("desk-2", item="inv:OTHER")]) + "\n"
    )
    workspace = load(log)
    assert [s.errors for s in workspace.summaries] == [1]
    append(log, ho("desk-3") + "\n")
    workspace.refresh()
    assert [s.errors for s in workspace.summaries] == [0, 0]


def test_a_later_line_moves_the_clock_for_earlier_chains(tmp_path):
    (log := tmp_path / "a.log").write_text(f"2027-03-01T09:00Z {ho(due='20270302')}\n")
    workspace = load(log)
    append(log, f"2027-03-03T09:00Z {line('ST', 'a-1', 'b', item='x:1')}\n")
    workspace.refresh()
    assert workspace.summaries[0].findings[0][0] == "orphaned"


def test_truncation_rotation_and_new_files_are_noticed(tmp_path):
    (log := tmp_path / "a.log").write_text("\n".join(paid()) + "\n")
    workspace = load(tmp_path)
    log.write_text(ho() + "\n")
    assert "truncated" in workspace.refresh().notices[0]
    log.rename(tmp_path / "a.log.1")
    log.write_text("\n".join(paid(item="inv:B")) + "\n")
    assert "rotated" in workspace.refresh().notices[0]
    assert [s.outcome for s in workspace.summaries] == ["done", "open"]
    (tmp_path / "a.log.1").unlink()
    assert "removed" in workspace.refresh().notices[0]
    assert len(workspace.summaries) == 1
