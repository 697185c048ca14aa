"""An author drafts a profile from traces, tightens it, drills it and hands it over."""

import json

from PySide6.QtWidgets import QFileDialog

from tests.transcripts import call
from tests.ui.conftest import texts
from ui.compose.question import Question


def trace(folder, number, amount):
    claim = {"claim_id": f"CL-{number}", "claimant": "Mira Vogt", "amount": amount, "currency": "EUR"}
    asked, answer = call(number, "settle_claim", claim, {"status": "ok"})
    words = f"Please settle claim CL-{number}: {amount} EUR."
    turns = [{"role": "assistant", "name": "intake", "content": words}, asked | {"name": "cashier"}, answer]
    (path := folder / f"run-{number}.json").write_text(json.dumps(turns))
    return path


def test_the_authors_walk(window, author, profiles, idle, monkeypatch, tmp_path):
    def export(folder):
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / folder))
        window.table.run("hand-over")
        profiles.hand_over.export_button.click()
        idle()
        return " ".join(texts(window.banner))

    window.session.open([trace(tmp_path, 4100, "310.50"), trace(tmp_path, 4207, "9967.50")])
    idle()
    window.table.run("profile-from-logs")
    idle()
    question = window.findChild(Question)
    question.entries["name"].setText("claims")
    question.accept()
    author.come_back()
    assert "amount holds a sum." in author.field("Guesses").text().splitlines()

    author.open("Asks")
    author.field("Limits").add_button.click()
    author.fill({"Slot": "amount", "At most": "1000.00"})
    window.table.run("drill")
    idle()
    assert profiles.drill.headline.text() == "Faults get through in claimant"
    window.grab()  # one currency leaves cells with no fault, which must be drawn too
    profiles.drill.edit_button.click()
    author.fill({"Format": "name"})
    assert profiles.where.text() == "Not saved yet"
    author.save()
    idle()

    assert "; 0 of " in export("out")
    brief = (tmp_path / "out" / "claims-0.1" / "briefs" / "cashier.txt").read_text()
    assert "intake hands it to you" in brief

    assert profiles.chains_link.text() == "Show its 2 chains"
    window.table.run("profile-to-chains")
    errors = {s.item: [f.code for f in s.findings if f.severity == "error"] for s in window.session.matching}
    assert errors == {"CL-4100": [], "CL-4207": ["limit"]}

    window.session.show_profile("claims")
    author.open("Slots", "claimant")
    author.fill({"Label": "Payee"})
    assert profiles.where.text().startswith("Unsaved edits")
    profiles.compose_link.click()
    compose = window.screens["compose"]
    assert (compose.isVisible(), compose.bar.profiles.currentText()) == (True, "claims")
