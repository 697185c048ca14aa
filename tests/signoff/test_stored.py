"""Ledgers as earlier versions wrote them, with the logs and books that they were signed on."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from inspector.folders import bundled
from inspector.protocol.profiles.catalog import bundled_names, bundled_profile
from inspector.reports.document.report import Report
from inspector.reports.pack import verify_pack, write_pack
from inspector.signoff.binding.versions import signed_forms
from inspector.signoff.holds.notes import notes_by_finding
from inspector.signoff.holds.queue import Queue
from inspector.signoff.ledger.entries import canonical, sha256
from inspector.signoff.ledger.ledger import Ledger
from inspector.workspace.options import Options
from tests.signoff.office import named
from tests.signoff.payables import Payables

STORED = Path(__file__).parent / "stored"


def restore(office, version):
    """Put a stored folder in the office's place. Returns how its holds stood when it was stored."""
    folder = shutil.copytree(STORED / version, office.folder / version)
    office.log, office.ledger = folder / "logs", Ledger(folder / "ledger.sqlite")
    office.approvals, office.master = folder / "approvals.csv", folder / "master.csv"

    office.options = Options(records=(office.approvals,), masters=(office.master,))
    return json.loads((folder / "holds.json").read_bytes())


def standing(office):
    with office.opened() as workspace:
        queue = Queue(workspace, office.ledger.verify())
        holds = [queue.hold(ticket.summary) for ticket in queue.tickets()]
    return {hold.chain.id: {"state": hold.state, "line": hold.line, "notes": noted(hold)} for hold in holds}


def noted(hold):
    notes = notes_by_finding(hold.history, hold.chain)
    return {hold.chain.findings[index].code: words for index, words in notes.items()}


@pytest.mark.parametrize(("version", "format_"), [("68c54ef", 1), ("format-2", 2)])
def test_stored_decisions_stand_with_the_same_lines_and_notes(office, version, format_):
    stored = restore(office, version)
    assert {hold["state"] for hold in stored.values()} == {"decided", "carried-out", "needs-second-signer"}
    assert standing(office) == stored
    history = office.ledger.read()
    assert {entry.body.format for entry in (*history.decisions.values(), *history.notes)} == {format_}


def test_a_released_decisions_pack_holds_the_profile_that_was_signed(office, tmp_path):
    restore(office, "68c54ef")
    with office.opened() as workspace, (tmp_path / "pack.zip").open("wb") as out:
        write_pack(Report(workspace, [named(workspace, "desk-asks")], None, office.ledger), out)
    assert "The pack verifies: APPROVE" in verify_pack(tmp_path / "pack.zip", office.ledger.read())


def test_an_edited_copy_of_a_bundled_profile_succeeds_nothing(office):
    restore(office, "68c54ef")
    document = json.loads((bundled("profiles") / "pay.json").read_bytes())
    document["exec"]["PAY"].remove("ref")
    (office.folder / "pay.json").write_text(json.dumps(document))
    office.options = replace(office.options, profile=str(office.folder / "pay.json"))
    assert "The profile pay has changed." in office.hold("desk-asks").changes


@pytest.mark.parametrize("name", bundled_names())
def test_a_bundled_profile_succeeds_each_released_version(name):
    files = (bundled("resources") / "released-profiles").glob(f"*/{name}.json")
    released = {sha256(canonical(json.loads(file.read_bytes()))) for file in files}
    profile = bundled_profile(name)
    assert released == set(profile.document["inspector"].get("succeeds", ())) <= signed_forms(profile).keys()


def test_a_stored_ledger_with_every_kind_of_format_2_stands_as_it_was_signed(tmp_path):
    stored = STORED / "format-2-december"
    desk = Payables(tmp_path, shutil.copy(stored / "ledger.sqlite", tmp_path))
    kinds = {entry.content.kind for entry in desk.ledger.verify().rows.values()}
    assert kinds == {"policy", "veto", "decision", "dispatch", "review", "pairing", "close"}
    now = {t.item: [t.standing, desk.hold(t.summary.id).lines] for t in desk.tickets() if t.standing}
    assert now == json.loads((stored / "holds.json").read_bytes())
