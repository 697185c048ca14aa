"""The finance reviewer's day, from an empty ledger, by keyboard alone."""

import csv

import openpyxl
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog

from inspector.folders import bundled
from inspector.reports.pack import verify_pack
from inspector.signoff.ledger.ledger import Ledger
from tests.ui.conftest import texts

SAMPLES = bundled("resources") / "samples"


def spreadsheet(path):
    book = openpyxl.Workbook()
    with (SAMPLES / "books" / "approvals.csv").open(encoding="utf-8") as rows:
        for row in csv.reader(rows):
            book.active.append(row)
    book.save(path)
    return str(path)


def test_a_reviewer_loads_approvals_clears_three_holds_and_hands_over_a_pack(
    window, keyboard, idle, tmp_path, monkeypatch
):
    approvals, pack = spreadsheet(tmp_path / "approvals.xlsx"), tmp_path / "evidence.zip"
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (approvals, ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(pack), ""))
    window.session.open([SAMPLES / "november-payments.jsonl"])
    idle()
    keyboard.press("Ctrl+2")
    screen, badge = window.screens["holds"], window.navigation.tabs["holds"]
    keyboard.go_to_hold(screen, "desk-asks")
    assert "first handover only" in screen.hold.assessment.sentence

    keyboard.push("Load approvals…")
    assert not any("No approvals are loaded" in text for text in texts(screen))
    assert (screen.hold.chain.id, screen.hold.assessment.sentence) == (
        "desk-asks",
        "Every value matches the approval.",
    )
    waiting = badge.count

    keyboard.press("Ctrl+D")
    keyboard.decide("Approve", "The credit comes off the next invoice.")
    keyboard.make_key("reviewer-1")
    keyboard.press("Ctrl+Shift+C")
    assert QGuiApplication.clipboard().text().endswith("val=APPROVE")

    keyboard.go_to_hold(screen, "another-invoice")
    keyboard.decide("Decline", "The desk has another invoice in mind.")
    assert screen.decision.line.toPlainText().startswith("RW1 CX ")

    keyboard.go_to_hold(screen, "bank-change-held")
    keyboard.push("Approve")
    keyboard.tab_to("Your call-back")
    keyboard.type("Rang the number on file.")
    keyboard.decide("Approve", "Matches the approval; only the note was left off.")
    assert (screen.list.tray, screen.decision.line.isVisible()) == ("second", False)
    assert "reviewer-1 has signed. A second reviewer takes over with Change signer." in texts(screen)
    keyboard.decide("Approve", "And again.")
    assert "another reviewer's" in screen.decision.problem.text()

    keyboard.push("Team…")
    keyboard.push("They are here: make their key…")
    keyboard.make_key("reviewer-2")
    keyboard.push("Add reviewer")
    keyboard.press("Escape", "Ctrl+U")
    keyboard.tab_to("Key file")
    keyboard.press("Down")
    keyboard.tab_to("Passphrase")
    keyboard.type("open sesame")
    keyboard.press("Return")
    keyboard.tab_to("Reason")
    keyboard.press("Ctrl+A")
    keyboard.type("Checked against the approval.")
    keyboard.press("Ctrl+Return")
    assert "acct=38-61-20/52794106" in screen.decision.line.toPlainText()
    assert (screen.list.tray, len(screen.list.shown), badge.count) == ("decided", 3, waiting - 3)

    keyboard.press("Ctrl+Shift+E")
    assert verify_pack(pack, Ledger().verify()).endswith("signed by reviewer-1 and reviewer-2.")
    assert any("how to verify it" in text for text in texts(window.banner))
