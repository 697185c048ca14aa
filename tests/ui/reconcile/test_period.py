import html
import re
import shutil
import subprocess

import pytest
from pypdf import PdfReader
from PySide6.QtWidgets import QFileDialog

from tests.make_samples import SAMPLES
from tests.ui.conftest import texts
from ui.reconcile.engagement import EngagementDialog, SampleDialog
from ui.reconcile.signing import CloseDialog, PairingDialog, ReviewDialog
from ui.reconcile.sources import SourcesDialog
from ui.shell.export import save_report
from ui.team.signer import SignerDialog


def showing(window, kind):
    return next(dialog for dialog in window.findChildren(kind) if dialog.isVisible())


@pytest.fixture
def sign(window, qtbot, idle):
    def signed(kind, note=""):
        dialog = showing(window, kind)
        if note:
            dialog.note.setPlainText(note)
        dialog.sign.click()
        if asking := dialog.findChild(SignerDialog):
            qtbot.keyClicks(asking.name, "auditor-1")
            qtbot.keyClicks(asking.passphrase, "a long passphrase")
            qtbot.keyClicks(asking.again, "a long passphrase\r")
        idle()
        assert not any(each.isVisible() for each in window.findChildren(kind)), dialog.problem.text()

    return signed


@pytest.fixture
def november(window, idle, tmp_path):
    folder = shutil.copytree(SAMPLES, tmp_path / "november")
    window.session.open([folder / "november.engagement.json"])
    window.show_screen("reconcile")
    idle()
    return window.screens["reconcile"]


def test_an_auditor_reviews_samples_closes_reopens_and_reports(
    window, november, sign, idle, press, tmp_path, monkeypatch
):
    screen, session = november, window.session
    assert screen.count.text() == "26 rows · 0 of 26 reviewed"
    screen.cards["stopped"].click()
    idle()
    screen.table.selectAll()
    press("Ctrl+M")
    sign(ReviewDialog, "Each is with the finance team.")
    assert screen.count.text() == "13 rows · 13 of 26 reviewed"
    assert {screen.table.cells(row)[-1] for row in screen.table.rows} == {"Accepted"}

    window.table.run("sample")
    dialog = showing(window, SampleDialog)
    dialog.count.setValue(5)
    dialog.seed.setValue(7)
    dialog.accept()
    idle()
    assert "0 of 5 are marked" in screen.notice.text()
    screen.table.selectAll()
    screen.review.click()
    sign(ReviewDialog)
    assert "At 95% confidence, at most" in screen.notice.text()

    window.table.run("close-period")
    showing(window, CloseDialog).acknowledge.setChecked(True)
    sign(CloseDialog)
    screen.list_rows("state:differs")
    idle()
    screen.table.go_to(2)
    session.set_filter("outcome:wrong")
    left_at, path = screen.table.current.key, session.engagement.path
    session.close_logs()
    window.show_screen("chains")

    session.open([path])
    idle()
    assert (screen.isVisible(), session.filter, screen.table.current.key) == (True, "outcome:wrong", left_at)
    assert "with 13 exceptions not reviewed. Its sources and totals still hold" in screen.notice.text()
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "report.html"), ""))
    window.table.run("export")
    idle()
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(
        words in page for words in ("13 of 26 reviewed", "with seed 7", "Closed by auditor-1", "Norvane")
    )

    session.close_logs()
    with (path.parent / "books" / "bank-eur.csv").open("a") as statement:
        statement.write("2026-11-30,Stranger,X,,-50.00,EUR,52500.00\n")
    session.open([path])
    idle()
    assert "no longer holds. books/bank-eur.csv has changed" in screen.notice.text()
    window.table.run("new")
    idle()
    assert [row.terms.party for row in screen.table.rows] == ["Stranger"]
    window.table.run("sources")
    sources = showing(window, SourcesDialog)
    assert "bank-eur.csv has changed" in sources.warnings.text()
    sources.record.click()
    idle()
    assert "has changed" not in sources.warnings.text()


def test_a_doubtful_match_is_confirmed_on_the_record(window, november, sign, idle):
    november.list_rows("QL-6054")
    idle()
    assert any("matched on sum and date" in text for text in texts(november.detail))
    november.match.click()
    sign(PairingDialog, "The bank's advice names Quillon.")
    assert november.table.current.state == "as-approved"


def test_like_findings_take_one_dialog_and_the_list_shows_it(window, november, sign, idle):
    window.session.show_matching("finding:wrong-act")
    chains = window.screens["chains"]
    summary = window.session.summaries.with_id("amount-changed")
    window.session.show_chain(summary)
    chains.detail.mark_reviewed(
        next(f for f in chains.focus.chain.findings if (f.code, f.slot) == ("wrong-act", "amt"))
    )
    showing(window, ReviewDialog).scope.setCurrentIndex(1)
    sign(ReviewDialog, "Topped up.")
    assert len(window.session.reviews.by_evidence) == 4  # three findings, and the chain that has no other
    assert chains.reviewed.text() == "1 of 4 reviewed"
    window.session.set_filter("is:reviewed")
    assert [chains.chains.review_of(each) for each in window.session.matching] == ["Accepted"]


def test_open_logs_become_an_engagement_whose_books_judge_no_other_logs(window, idle, tmp_path, monkeypatch):
    folder, session = shutil.copytree(SAMPLES, tmp_path / "work"), window.session
    session.reload(records=(folder / "books" / "approvals.csv",))
    session.open([folder / "november-payments.jsonl"])
    idle()
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(folder / "mine"), ""))
    window.table.run("engagement")
    dialog = showing(window, EngagementDialog)
    dialog.start.setText("1 Nov 2026")
    dialog.accept()
    idle()
    saved = (folder / "mine.engagement.json").read_text()
    assert (
        all(words in saved for words in ('"books/approvals.csv"', '"2026-11-01"', '"hashes"'))
        and str(tmp_path) not in saved
    )
    session.open([folder / "shop-releases.log"])
    assert (session.engagement, session.options.records, session.options.period) == (None, (), ("", ""))


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="poppler-utils is not installed")
def test_the_pdf_holds_every_word_and_heading_of_the_page(demo, idle, tmp_path):
    for ending in ("html", "pdf"):
        save_report(demo.session, demo.session.summaries, tmp_path / f"report.{ending}")
        idle()
    page = (tmp_path / "report.html").read_text("utf-8").partition("<body>")[2]
    text = subprocess.run(
        ["pdftotext", "-raw", tmp_path / "report.pdf", "-"], capture_output=True, text=True, check=True
    ).stdout
    printed = "".join(text.split())
    words = {html.unescape(word) for word in re.sub("<[^>]*>", " ", page).split()}
    assert [word for word in words if word not in printed] == []
    headings = [html.unescape(each) for each in re.findall(r"<h[12][^>]*>(.*?)</h", page)]
    assert len(headings) > 30
    for each in set(headings):
        assert printed.count("".join(each.split())) >= headings.count(each), each
    assert [
        mark.title for mark in PdfReader(tmp_path / "report.pdf").outline if not isinstance(mark, list)
    ] == headings


def test_a_sample_says_how_many_exceptions_were_passed(window, november, sign, idle):
    window.table.run("sample")
    showing(window, SampleDialog).accept()
    idle()
    november.table.selectAll()
    november.review.click()
    sign(ReviewDialog)
    assert "0 failed. Passed, though the reconciliation faults them: 12." in november.notice.text()
