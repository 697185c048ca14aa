import json
import os

import pytest
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox

from inspector.cli.loading import open_logs
from inspector.workspace.options import Options
from tests.relays import relay
from tests.ui.conftest import texts
from ui.shell.settings import Settings
from ui.sources.mapping import MappingDialog
from ui.sources.shelf import ShelfDialog
from ui.widgets.marked import MarkedText


def choose(window, monkeypatch, idle, action, path):
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))
    window.table.run(action)
    idle()


def test_approvals_become_the_baseline_after_an_odd_column_is_mapped(
    open_log, window, idle, tmp_path, monkeypatch
):
    screen = open_log(relay())
    assert screen.story.standing.text == "As handed over"
    book = tmp_path / "approvals.csv"
    book.write_text("Invoice;Supplier;Sum agreed\nOM-310;orrin;6100,00\n")
    choose(window, monkeypatch, idle, "approvals", book)
    dialog = window.findChild(MappingDialog)
    assert [box.currentData() for box in dialog.choices.values()] == ["item", "sup", None]
    dialog.choices["Sum agreed"].setCurrentText("Amount (amt)")
    dialog.load.click()
    idle()
    assert screen.story.standing.text == "Wrong act"
    assert "6,100.00 was approved" in screen.story.headline.text()
    window.table.run("unload")
    idle()
    assert screen.story.standing.text == "As handed over"


def test_a_master_whose_columns_are_known_loads_without_a_question(
    open_log, window, idle, tmp_path, monkeypatch
):
    screen = open_log(relay())
    book = tmp_path / "master.csv"
    book.write_text("short,status,sort_code,account\norrin,ACTIVE,11-22-33,99887766\n")
    choose(window, monkeypatch, idle, "master", book)
    assert window.findChild(MappingDialog) is None
    assert any("99887766" in finding.message for finding in screen.focus.chain.findings)


def test_a_book_that_cannot_be_read_is_named_and_changes_nothing(
    open_log, window, idle, tmp_path, monkeypatch
):
    screen = open_log(relay())
    (book := tmp_path / "approvals.xlsx").write_bytes(b"PK\x03\x04 cut short")
    choose(window, monkeypatch, idle, "approvals", book)
    assert "approvals.xlsx" in window.findChild(QMessageBox).text()
    assert (window.session.options.records, screen.story.isVisible()) == ((), True)


def test_the_cited_document_is_shown_with_the_quote_marked(open_log, window, idle, tmp_path, monkeypatch):
    line = "RW1 ST extractor-1 from=extractor to=human p=clin item=dx:asthma src=doc:3#l2 // mild asthma"
    screen = open_log([json.dumps({"text": line})], "notes.jsonl")
    (folder := tmp_path / "letters").mkdir()
    (folder / "doc03.md").write_text("Dear colleague,\nShe has Mild asthma, well controlled.\n")
    choose(window, monkeypatch, idle, "documents", folder)
    (document,) = [
        v
        for v in screen.detail.findChildren(MarkedText)
        if v.isVisibleTo(screen) and v is not screen.detail.raw
    ]
    assert document.marked()[-1] == ("Mild asthma", "good")


def test_the_clock_can_be_set(open_log, window, idle):
    open_log(relay())
    assert "deadlines are not checked" in window.status.about.text()
    window.table.run("as-of")
    dialog = window.findChild(QInputDialog)
    dialog.setTextValue("2026-11-06T10:00Z")
    dialog.accept()
    idle()
    assert window.status.about.text().endswith("Judged as of 6 Nov 2026 10:00 UTC")


@pytest.fixture
def matched(open_log, window, idle, tmp_path, monkeypatch, qtbot):
    """A book with one odd column matched and another left unused, loaded on a log."""
    open_log(relay())
    (book := tmp_path / "approvals.csv").write_text("Invoice;Sum agreed;Clerk\nOM-310;6100,00;c1\n")
    choose(window, monkeypatch, idle, "approvals", book)
    dialog = window.findChild(MappingDialog)
    dialog.choices["Sum agreed"].setCurrentText("Amount (amt)")
    dialog.load.click()
    idle()
    qtbot.waitUntil(lambda: window.findChild(MappingDialog) is None)
    return book


def test_a_book_that_is_loaded_again_keeps_its_matched_columns(matched, window, idle, monkeypatch):
    window.table.run("unload")
    window.session.settings = Settings()
    choose(window, monkeypatch, idle, "approvals", matched)
    assert window.findChild(MappingDialog) is None
    assert "6,100.00 was approved" in window.screens["chains"].story.headline.text()


@pytest.mark.parametrize(
    ("headings", "offered"),
    [("Invoice;Sum agreed;Checker", ["item", "amt", None]), ("Invoice;Clerk;Checker", ["item", None, None])],
)
def test_a_book_whose_columns_have_changed_is_asked_about_again(
    matched, window, idle, monkeypatch, headings, offered
):
    window.table.run("unload")
    matched.write_text(f"{headings}\nOM-310;6100,00;c1\n")
    choose(window, monkeypatch, idle, "approvals", matched)
    assert [box.currentData() for box in window.findChild(MappingDialog).choices.values()] == offered


def reopen_afresh(window, idle):
    window.session.close_logs()
    window.session.options, window.session.settings = Options(), Settings()
    window.session.reopen(window.session.recent()[0])
    idle()
    return window.screens["chains"].story.standing.text


def test_recent_logs_come_back_with_their_books_unless_those_were_unloaded(matched, window, idle):
    assert reopen_afresh(window, idle) == "Wrong act"
    window.table.run("unload")
    assert reopen_afresh(window, idle) == "As handed over"


def test_recent_logs_whose_book_has_gone_open_with_a_warning(matched, window, idle):
    matched.unlink()
    assert reopen_afresh(window, idle) == "As handed over"
    assert any("approvals.csv, which cannot be found" in text for text in texts(window.banner))


def test_recent_logs_take_their_own_books_unless_one_was_just_chosen(
    matched, open_log, window, idle, tmp_path
):
    session, other = window.session, tmp_path / "other.csv"
    other.write_text("item,amount\nOM-310,1.00\n")
    open_log(relay(), "second.log")
    session.reload(records=(other,))
    session.reopen([tmp_path / "run.log"])
    assert session.options.records == (matched,)
    session.close_logs()
    session.reload(records=(other,))
    session.reopen([tmp_path / "run.log"])
    assert session.options.records == (other,)
    idle()


@pytest.fixture
def exports(open_log, window, idle, tmp_path, monkeypatch):
    """An export that is loaded, and another of the same book that was saved with it."""
    open_log(relay())
    for name, status in (("bills.csv", "Approved"), ("bills (1).csv", "Voided")):
        (tmp_path / name).write_text(f"Invoice,Supplier,Status\nOM-310,orrin,{status}\n")
    choose(window, monkeypatch, idle, "approvals", tmp_path / "bills.csv")
    return tmp_path / "bills.csv", tmp_path / "bills (1).csv"


@pytest.mark.parametrize(("answer", "kept"), [("Yes", [1]), ("Keep", [0, 1]), ("No", [0])])
def test_the_window_asks_which_export_is_the_later(exports, window, idle, monkeypatch, answer, kept):
    choose(window, monkeypatch, idle, "approvals", exports[1])
    next(each for each in window.findChild(QMessageBox).buttons() if each.text().startswith(answer)).click()
    idle()
    assert window.session.options.records == tuple(exports[at] for at in kept)


def test_a_plainly_later_export_supersedes_until_it_is_unloaded(exports, window, idle, monkeypatch):
    def voided():
        return any("voided" in finding.message for finding in window.screens["chains"].focus.chain.findings)

    os.utime(exports[0], (0, 1e9))
    choose(window, monkeypatch, idle, "approvals", exports[1])
    assert (window.findChild(QMessageBox), voided()) == (None, True)
    window.table.run("books")
    shelf = window.findChild(ShelfDialog)
    shelf.books.setCurrentRow(1)
    shelf.unload.click()
    idle()
    assert (window.session.options.records, shelf.books.count(), voided()) == (exports[:1], 1, False)


def test_the_terminal_reads_a_book_as_the_window_matched_it(matched, window):
    def amounts(*columns):
        with open_logs(window.session.recent()[0], {"record": [matched], "column": columns}) as workspace:
            return [chain.record.values.get("amt") for chain in workspace.chains()]

    assert (amounts(), amounts("Sum agreed=")) == (["6100.00"], [None])
