import shutil
import sqlite3
import subprocess

import pytest
from PySide6.QtWidgets import QFileDialog, QLabel

from inspector.errors import InspectorError
from inspector.signoff.ledger import store
from inspector.signoff.ledger.keys import Identity, make_signer, remember_identity
from tests.signoff.entries import ONE, TWO, adopt, policy_of
from tests.signoff.office import replace_in
from tests.signoff.test_ledger import execute
from ui.holds.notes import notes_on
from ui.holds.screen import HoldsScreen
from ui.holds.values import ValuesView
from ui.reconcile.signing import NoteDialog
from ui.shell.export import save_report


def words(widget):
    return "\n".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())


def test_with_nothing_open_it_says_what_to_do(window, idle):
    window.show_screen("holds")
    idle()
    assert "No logs are open" in words(window.screens["holds"])


def test_nothing_is_preselected_and_each_missing_part_is_asked_for(open_holds, keyboard, office):
    form = (screen := open_holds()).decision
    keyboard.go_to_hold(screen, "another-invoice")
    assert [(b.text(), b.isChecked()) for b in form.buttons.values()] == [
        (name, False) for name in ("Approve", "Decline", "Hold", "Reject", "Call back", "Ask")
    ]
    keyboard.press("Ctrl+Return")
    assert form.problem.text() == "Choose a decision."
    keyboard.decide("Approve", "")
    assert form.problem.text() == "A reason is required."
    keyboard.decide("Approve", "The approval is right.")
    assert "acknowledge" in form.problem.text()
    keyboard.push("I know that values differ")
    keyboard.press("Ctrl+Return")
    keyboard.make_key("reviewer-1")
    assert office.hold("another-invoice").latest.content.acknowledged


def test_a_choice_never_carries_over_to_another_hold_but_a_reason_waits_for_its_own(
    open_holds, keyboard, window, idle
):
    form = (screen := open_holds()).decision
    keyboard.go_to_hold(screen, "another-invoice")
    keyboard.decide("Approve", "Half a thought")
    form.acknowledgement.setChecked(True)
    keyboard.go_to_hold(screen, "misheard-amount")
    assert (form.choice, form.acknowledgement.isChecked(), form.reason.toPlainText()) == (None, False, "")
    window.save_work()
    later = HoldsScreen(window.session, window.stack)
    idle()
    later.list.select((str(screen.hold.chain.source), "another-invoice"))
    assert later.decision.reason.toPlainText() == "Half a thought"


@pytest.mark.parametrize(
    ("pragma", "cause"), [("max_page_count = 1", "the disk is full"), ("query_only = 1", "read-only")]
)
def test_a_full_or_read_only_disk_gives_a_clear_error_and_keeps_the_reason(
    open_holds, keyboard, office, monkeypatch, pragma, cause
):
    def limited(*arguments, **options):
        """SQLite then fails with the very codes that such disks give it, whoever runs the tests."""
        connection = connect(*arguments, **options)
        connection.execute(f"PRAGMA {pragma}")
        return connection

    connect, form = sqlite3.connect, (screen := open_holds()).decision
    keyboard.go_to_hold(screen, "desk-asks")
    with monkeypatch.context() as patch:
        patch.setattr(store.sqlite3, "connect", limited)
        keyboard.decide("Approve", "A reason that took some thought.")
        keyboard.make_key("reviewer-1")
    assert cause in form.problem.text() and office.ledger.name in form.problem.text()
    assert (form.reason.toPlainText(), screen.hold.state) == ("A reason that took some thought.", "waiting")
    keyboard.press("Ctrl+Return")
    assert office.hold("desk-asks").latest.content.reason == "A reason that took some thought."


def test_the_ledger_is_verified_on_opening_and_a_broken_one_yields_no_line(open_holds, office, window):
    office.sign("desk-asks", "DECLINE")
    execute(office.ledger.name, "UPDATE handover_entries SET body = replace(body, 'Checked', 'Skipped')")
    screen = open_holds()
    assert "entry 2 does not match its signature" in window.banner.label.text()
    assert "Ledger not verified" in words(window.status)
    assert "does not verify" in window.banner.label.text()
    assert {ticket.state for ticket in screen.list.tickets} == {"waiting"}


def test_a_colleagues_decision_is_never_signed_over_unseen(open_holds, keyboard, office, tmp_path):
    me = make_signer(tmp_path / "key", "me", "open sesame")
    remember_identity(Identity("me", tmp_path / "key", me.public))
    adopt(office.ledger, ONE, policy_of(ONE, me))
    form = (screen := open_holds()).decision
    keyboard.go_to_hold(screen, "desk-asks")
    office.sign("desk-asks", "DECLINE", reason="Not this week.")
    keyboard.decide("Approve", "Mine.")
    keyboard.type("open sesame")
    keyboard.press("Return")
    assert "changed while you were deciding" in form.problem.text()
    assert "Not this week." in words(form)
    assert (form.choice, form.reason.toPlainText()) == (None, "Mine.")


def test_a_reopened_hold_says_what_changed(open_holds, keyboard, office):
    office.sign("desk-asks", "APPROVE")
    replace_in(office.approvals, "4188.00", "4100.00")
    keyboard.go_to_hold(screen := open_holds(), "desk-asks")
    assert "amount was 4188.00 and is now 4100.00" in words(screen.case)
    assert not screen.decision.line.isVisible()


def test_a_followed_log_carries_the_hold_out_when_its_line_arrives(
    open_holds, keyboard, office, window, qtbot
):
    line = office.sign("another-invoice", "DECLINE").line
    screen = open_holds()
    keyboard.press("Alt+3")
    window.session.follow(True)
    office.append(line, "another-invoice")
    qtbot.waitUntil(lambda: screen.hold.state == "carried-out", timeout=60_000)
    assert not screen.decision.line.isVisible()


def test_markup_in_a_value_is_shown_as_text(open_holds, office):
    office.write(
        "RW1 HO a-1 from=a to=b item=<b>one</b> ask=DRAFT",
        "RW1 RB b-1 re=a-1 from=b to=a item=<i>two ask=DRAFT",
    )
    text = open_holds().findChild(ValuesView).toPlainText()
    assert "<b>one</b>" in text and "<i>two" in text


def test_a_second_reviewer_agrees_to_a_policy_in_the_window(open_holds, keyboard, office, tmp_path):
    me = make_signer(tmp_path / "key", "me", "open sesame")
    remember_identity(Identity("me", tmp_path / "key", me.public))
    for policy in (policy_of(ONE, me), policy_of(ONE, me, TWO)):
        adopt(office.ledger, ONE, policy)
    open_holds()
    keyboard.press("Ctrl+Shift+U")
    keyboard.push("Agree to this change")
    keyboard.type("open sesame")
    keyboard.press("Return")
    assert office.ledger.verify().policy == policy


def test_an_auditor_signs_a_note_on_a_finding(open_holds, keyboard, window):
    chain = (screen := open_holds()).hold.chain
    NoteDialog(window.session, chain, chain.findings[0], screen).open()
    keyboard.type("Raised with the desk.")
    keyboard.push("Sign")
    keyboard.make_key("auditor-1")
    assert notes_on(window.session, chain)[0][0].startswith("Note by auditor-1")


def test_export_writes_the_chosen_format_and_never_over_a_file_it_did_not_ask_about(
    open_holds, keyboard, tmp_path, monkeypatch
):
    open_holds()
    (tmp_path / "hold.csv").write_text("mine")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "hold"), "CSV (*.csv)"))
    keyboard.press("Ctrl+E")
    assert (tmp_path / "hold.csv").read_text() == "mine"
    assert '"holds"' in (tmp_path / "hold-2.csv").read_text("utf-8")


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="poppler-utils is not installed")
def test_a_pdf_has_the_timeline_the_decision_and_a_checkpoint_on_every_page(
    open_holds, office, window, idle, tmp_path
):
    checkpoint = office.sign("amount-changed", "REJECT", reason="<b>Recall</b> it.").history.checkpoint
    open_holds()
    save_report(window.session, window.session.summaries[:1], tmp_path / "hold.pdf")
    idle()
    pages = subprocess.check_output(["pdftotext", tmp_path / "hold.pdf", "-"], text=True).split("\f")[:-1]
    assert len(pages) > 1 and all(str(checkpoint) in page for page in pages)
    for wanted in ("<b>Recall</b> it.", "amount changed", "Each value at each hop", "handover report"):
        assert wanted in "".join(pages)


def test_no_value_in_the_samples_is_cut_in_two_or_out_of_view(demo, idle, qapp):
    demo.show_screen("holds")
    idle()
    screen, values = demo.screens["holds"], 0
    for row in range(len(screen.list.shown)):
        screen.list.table.selectRow(row)
        qapp.processEvents()
        view = screen.case.widget().findChild(ValuesView)
        assert view.document().size().width() <= view.viewport().width() + 1
        assert "not executed" not in view.toPlainText()
        block = view.document().begin()
        while block.isValid():
            text, layout = block.text(), block.layout()
            starts = [layout.lineAt(at).textStart() for at in range(1, layout.lineCount())]
            assert not any(text[at - 1 : at + 1].isalnum() for at in starts), text
            values, block = values + 1, block.next()
    assert values > 100


def test_a_failure_of_our_own_is_never_called_tampering(open_holds, window, monkeypatch):
    def fail(*_):
        raise InspectorError("It is locked.")

    monkeypatch.setattr("inspector.signoff.ledger.ledger.Ledger.verify", fail)
    open_holds()
    said = window.banner.label.text()
    assert "could not be read" in said and "does not verify" not in said
