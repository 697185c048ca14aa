"""An auditor closes November from loose files, following an exception across the screens, and saves the report."""

import shutil

import pytest
from PySide6.QtWidgets import QFileDialog

from tests.make_samples import SAMPLES
from tests.ui.conftest import texts
from tests.ui.holds.conftest import keyboard  # noqa: F401


@pytest.fixture
def answer(monkeypatch):
    """Call it with what the next file dialog of that name is to give."""
    return lambda name, chosen: monkeypatch.setattr(QFileDialog, name, lambda *_: (chosen, ""))


def test_the_closing_walk(window, keyboard, idle, answer, tmp_path):  # noqa: F811
    folder, session = shutil.copytree(SAMPLES, tmp_path / "november"), window.session
    with (folder / "november-payments.jsonl").open("a") as log:
        log.write('{"ts": "2026-11-12T10:00:00Z", "from": "payer", "text": "RW1 DN payer-99 re=sch\n')
    session.open([folder / "november-payments.jsonl"])
    keyboard.press("Ctrl+3")
    screen = window.screens["reconcile"]
    answer("getOpenFileName", str(folder / "books" / "approvals.csv"))
    keyboard.push("Load approvals…")
    answer("getOpenFileNames", [str(folder / "books" / "bank-gbp.csv")])
    keyboard.push("Load a bank statement…")
    assert "1 part of the sources could not be read" in screen.notice.text()

    session.show_chain(session.summaries.with_id("amount-changed"))
    keyboard.press("Ctrl+Shift+R")
    assert screen.isVisible()
    assert screen.table.current.terms.item == "inv:PCW-20841"
    keyboard.press("Ctrl+R")
    assert "Paid 7,380.00 GBP to Pellam; 7,830.00 was approved" in texts(window.screens["holds"])
    keyboard.press("Ctrl+Shift+R", "Ctrl+M")
    keyboard.type("The rest is to be paid.")
    keyboard.push("Sign")
    keyboard.make_key("auditor-1")
    assert " 1 of " in screen.count.text()

    answer("getSaveFileName", str(folder / "mine"))
    keyboard.push("Close…")
    keyboard.type("November", "auditor-1", "1 Nov 2026", "30 Nov 2026")
    keyboard.press("Return")
    closing = keyboard.focus.window()
    assert any("could not be read" in text for text in texts(closing))
    keyboard.push(closing.acknowledge.text())
    keyboard.push("Sign")
    assert screen.notice.text().startswith("Closed by auditor-1")
    assert "could not be read" in screen.notice.text()

    answer("getSaveFileName", str(tmp_path / "report.html"))
    keyboard.push("Report…")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "The rest is to be paid." in page
    assert f"Closed by auditor-1 on {screen.study.history.last.body.day}," in page
