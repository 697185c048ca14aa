"""Which chain a decision or note belongs to, what reopens it, and what becomes of its line."""

import io
import json
from dataclasses import replace

import pytest

from inspector.errors import InspectorError
from inspector.folders import bundled
from inspector.protocol.finding import Finding
from inspector.reports.document.export import write_report
from inspector.reports.holds import hold_json, hold_text
from inspector.reports.pack import verify_pack
from inspector.signoff.holds.notes import annotate
from inspector.signoff.holds.queue import Queue
from tests.reports.test_pack import contents, pack_of
from tests.signoff.entries import STRANGER
from tests.signoff.office import named, replace_in
from tests.signoff.test_queue import HANDOVER, QUESTION, READBACK
from tests.signoff.test_signing import MISHEARD
from tests.signoff.test_stored import restore

OTHER_WORK = [text.replace("A-1", "B-2") for text in (HANDOVER, MISHEARD)]


def rows(*texts, day=None, first=0, **fields):
    times = ({"ts": f"2026-11-{day:02}T09:00:{first + at:02}Z"} if day else {} for at in range(len(texts)))
    return [json.dumps({"text": text, **time, **fields}) for text, time in zip(texts, times, strict=True)]


def file_as(office, **logs):
    """Replace the open logs with these."""
    office.write()
    office.log = office.folder / "logs"
    office.log.mkdir(exist_ok=True)
    for old in office.log.iterdir():
        old.unlink()
    for name, lines in logs.items():
        (office.log / f"{name}.jsonl").write_text("\n".join(lines) + "\n")


def sign_and_note(office):
    chain = office.sign(None, "APPROVE", acknowledged=True).chain
    annotate(office.ledger, STRANGER, chain, chain.findings[0], "Seen.", reviewed=True)


def found(office):
    """Each hold's file, state and number of notes."""
    with office.opened() as workspace:
        queue = Queue(workspace, office.ledger.read())
        holds = [queue.hold(ticket.summary) for ticket in queue.tickets()]
        return sorted(
            (h.chain.source.rpartition("/")[2][:-6], h.state, len(queue.register.notes(h.chain)))
            for h in holds
        )


@pytest.mark.parametrize("day", [2, None], ids=["timed", "untimed"])
def test_it_follows_a_rotated_log_and_leaves_other_work_of_the_same_name(office, day):
    signed = rows(HANDOVER, MISHEARD, day=day, chain="job")
    file_as(office, agent=signed)
    sign_and_note(office)
    other = rows(*OTHER_WORK, day=day and 1, chain="job")
    file_as(office, agent=other, older=signed)
    assert found(office) == [("agent", "waiting", 0), ("older", "decided", 1)]
    file_as(office, agent=other)
    assert found(office) == [("agent", "waiting", 0)]


def test_it_follows_a_chain_that_gets_another_id_and_more_messages(office):
    file_as(office, agent=rows(HANDOVER, MISHEARD, day=2, chain="job"))
    sign_and_note(office)
    file_as(office, export=rows(HANDOVER, MISHEARD, day=2))
    assert found(office) == [("export", "decided", 1)]
    file_as(office, export=rows(HANDOVER, MISHEARD, QUESTION, day=2))
    assert found(office) == [("export", "reopened", 1)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"day": 2}, {"day": 3}),
        ({"day": 2}, {"day": 2, "first": 30}),
        ({"day": 2, "chain": "job"}, {"day": 3, "chain": "job"}),
        ({"chain": "monday"}, {"chain": "tuesday"}),
        ({"conversation": "one"}, {"conversation": "two"}),
    ],
)
def test_it_never_attaches_to_a_second_run_of_the_same_words(office, first, second):
    file_as(office, agent=rows(HANDOVER, MISHEARD, **first))
    sign_and_note(office)
    file_as(office, agent=rows(HANDOVER, MISHEARD, **second))
    assert found(office) == [("agent", "waiting", 0)]
    assert "That instruction is live" in office.hold().cautions[0]
    with pytest.raises(InspectorError, match="already has a live instruction"):
        office.sign(None, "APPROVE", acknowledged=True)


def test_a_released_decision_and_note_follow_their_log_to_another_name(office):
    stored = restore(office, "68c54ef")
    (office.log / "payments.jsonl").rename(office.log / "archive.jsonl")
    replace_in(office.log / "archive.jsonl", '"amount-changed"', '"renamed"')
    with office.opened() as workspace:
        queue = Queue(workspace, office.ledger.read())
        hold = queue.hold(named(workspace, "renamed"))
        assert (hold.line, len(queue.register.notes(hold.chain))) == (stored["amount-changed"]["line"], 1)


def edit_profile(office, edit):
    document = json.loads((bundled("profiles") / "pay.json").read_bytes())
    edit(document)
    (office.folder / "pay.json").write_text(json.dumps(document))
    office.options = replace(office.options, profile=str(office.folder / "pay.json"))


@pytest.mark.parametrize(
    ("edit", "state"),
    [
        (lambda p: p["inspector"]["slots"]["amt"].update(label="Sum"), "decided"),
        (lambda p: p["inspector"]["asks"]["PAY"].update(would="Send {amt}"), "decided"),
        (lambda p: p.update(version="2", description="Ours.", owner="finance"), "decided"),
        (lambda p: p["enums"]["cur"].update(CHF="Swiss franc"), "decided"),
        (lambda p: p["exec"]["SEND"].pop(), "decided"),
        (lambda p: p["exec"]["PAY"].pop(), "reopened"),
        (lambda p: p["inspector"]["answers"].update(APPROVE="wait"), "reopened"),
        (lambda p: p["inspector"]["asks"]["PAY"].update(master={}), "reopened"),
    ],
)
def test_it_is_bound_to_what_the_profile_means_for_this_work(office, edit, state):
    office.sign("desk-asks", "APPROVE")
    edit_profile(office, edit)
    assert office.hold("desk-asks").state == state
    pack = pack_of(office, "desk-asks")
    assert "The pack verifies" in verify_pack(pack)
    assert {"profile.json", "profile-now.json"} & contents(pack).keys() == {"profile-now.json"}


def test_it_is_bound_to_the_partys_rows_in_the_master_and_to_no_others(office):
    hold = office.sign("desk-asks", "DECLINE")
    replace_in(office.master, "20736594", "20736595")
    assert office.hold("desk-asks").state == "decided"
    replace_in(office.master, hold.evidence.master[0]["acct"][-8:], "11112222")
    assert office.hold("desk-asks").changes == ["The master's rows that were shown at signing have changed."]


def judged_otherwise(office, id_, change):
    """The hold as a later engine would find it, with nothing in the logs or books changed."""
    with office.opened() as workspace:
        summary = named(workspace, id_)
        change(chain := workspace.chain(summary))
        return Queue(workspace, office.ledger.read()).hold(summary, chain)


def stricter(chain):
    chain.flag(
        Finding("later-rule", "error", "control", "The approver may not approve this."), chain.messages[0]
    )


def test_it_is_not_bound_to_what_the_engine_worked_out(office):
    line = office.sign("amount-changed", "REJECT").line
    hold = judged_otherwise(office, "amount-changed", lambda chain: chain.executed.update(po="PO-1"))
    assert (hold.state, hold.line) == ("decided", line)


@pytest.mark.parametrize("released", [True, False], ids=["format 1", "format 2"])
def test_a_stricter_rule_reopens_a_go_ahead_and_its_line_stays_on_record(office, released):
    line = (
        restore(office, "68c54ef")["desk-asks"]["line"]
        if released
        else office.sign("desk-asks", "APPROVE").line
    )
    hold = judged_otherwise(office, "desk-asks", stricter)
    assert (hold.state, hold.line) == ("reopened", None)
    assert hold.changes == [
        "A fault is found that was not shown at signing: The approver may not approve this."
    ]
    assert "is live, and may have been sent" in hold.cautions[0]
    assert [issued["line"] for issued in hold_json(hold)["issued"]] == [line]


def test_a_stricter_rule_leaves_a_refusal_standing(office):
    office.sign("desk-asks", "DECLINE")
    assert judged_otherwise(office, "desk-asks", stricter).state == "decided"


def test_signing_again_gives_the_same_line_where_it_would_say_the_same(office):
    first = office.sign("desk-asks", "APPROVE")
    replace_in(office.log, "cracked shelf", "cracked kiln")
    again = office.sign("desk-asks", "APPROVE")
    assert (again.state, again.line) == ("decided", first.line)
    assert f"already issued in entry {first.latest.number}" in again.latest.body.meaning


def test_a_second_line_for_an_item_is_refused_but_another_partys_is_no_second(office):
    asked = HANDOVER, READBACK, QUESTION
    others = [text.replace("tansy", "maple").replace("20736594", "11112222") for text in asked]
    respelt = [text.replace("A-1", "a-001") for text in asked]
    file_as(
        office,
        agent=[*rows(*asked, chain="one"), *rows(*respelt, chain="two"), *rows(*others, chain="maple")],
    )
    first = office.sign("one", "APPROVE", acknowledged=True).latest
    with pytest.raises(InspectorError, match=f"already has a live instruction.*entry {first.number}"):
        office.sign("two", "APPROVE", acknowledged=True)
    assert office.sign("maple", "APPROVE").line


def test_a_line_that_is_being_carried_out_is_not_issued_again_unawares(office):
    file_as(office, agent=rows(HANDOVER, READBACK, QUESTION, chain="job"))
    line = office.sign("job", "APPROVE").line
    file_as(office, agent=rows(HANDOVER, READBACK, QUESTION.replace("sure?", "certain?"), line, chain="job"))
    with pytest.raises(InspectorError, match="may have been acted on"):
        office.sign("job", "APPROVE")


@pytest.mark.parametrize("day", [2, None], ids=["timed", "untimed"])
def test_it_follows_a_chain_that_is_joined_from_a_log_for_each_agent(office, day):
    signed = rows(HANDOVER, MISHEARD, day=day)
    file_as(office, all=signed)
    sign_and_note(office)
    file_as(office, scheduler=signed[:1], payer=signed[1:])
    assert found(office) == [("scheduler", "decided", 1)]


def test_it_follows_a_chain_whose_beginning_turns_up_in_another_file(office):
    whole = rows(HANDOVER, READBACK, QUESTION, day=2)
    file_as(office, later=whole[1:])
    sign_and_note(office)
    file_as(office, earlier=whole[:1], later=whole[1:])
    assert found(office) == [("earlier", "reopened", 1)]


@pytest.mark.parametrize("day", [2, None], ids=["timed", "untimed"])
def test_it_follows_a_chain_that_becomes_the_second_of_its_name(office, day):
    signed = rows(HANDOVER, MISHEARD, day=day, chain="job")
    file_as(office, b=signed)
    sign_and_note(office)
    file_as(office, a=rows(*OTHER_WORK, day=day and 1, chain="job"), b=signed)
    assert found(office) == [("a", "waiting", 0), ("b", "decided", 1)]
    assert office.hold("job~2").state == "decided"


@pytest.mark.parametrize("day", [2, None], ids=["timed", "untimed"])
def test_with_both_runs_open_only_the_one_that_was_signed_is_decided(office, day):
    signed = rows(HANDOVER, MISHEARD, day=day, conversation="b")
    file_as(office, b=signed)
    sign_and_note(office)
    file_as(office, a=rows(HANDOVER, MISHEARD, day=day and 1, conversation="a"), b=signed)
    assert found(office) == [("a", "waiting", 0), ("b", "decided", 1)]


def test_a_copy_with_a_skewed_clock_reopens_nothing_and_both_places_are_named(office):
    signed = rows(HANDOVER, MISHEARD, day=2, first=10)
    file_as(office, payer=signed)
    sign_and_note(office)
    file_as(office, payer=signed, scheduler=rows(HANDOVER, MISHEARD, day=2, first=7))
    assert found(office) == [("scheduler", "decided", 1)]
    hold, places = office.hold(), "scheduler.jsonl, line 2; also payer.jsonl, line 2"
    assert f"    See {places}." in hold_text(hold)
    assert [place["line"] for place in hold_json(hold)["places"]] == [2, 2]
    for format_, words in (("html", places), ("csv", "payer.jsonl, line 2")):
        with office.opened() as workspace:
            write_report(workspace, workspace.summaries, format_, out := io.BytesIO(), None, office.ledger)
        assert words in out.getvalue().decode()
