"""Saving from the window."""

import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from inspector.outputs import is_report
from inspector.reports.document.report import Report
from inspector.workspace.statistics.overview import overview
from inspector.workspace.statistics.tables import rate_table, tabulate
from tests.scripted import paid
from tests.ui.conftest import PATIENCE, texts
from ui.overview import saving
from ui.shell.export import save_report


@pytest.mark.parametrize("ending", ["html", "pdf", "xlsx", "csv"])
def test_an_export_replaces_an_earlier_one_and_no_book(ending, open_log, session, idle, tmp_path):
    open_log(paid())
    path = tmp_path / f"report.{ending}"
    save_report(session, session.summaries, path)
    idle()
    first = path.stat().st_ino
    save_report(session, session.summaries, path)
    idle()
    assert path.stat().st_ino != first
    path.write_text(book := "Invoice,Amount\nHB-1,5.00\n")
    save_report(session, session.summaries, path)
    idle()
    assert path.read_text() == book


def test_whatever_the_overview_saves_can_be_saved_again(demo, idle, tmp_path):
    demo.show_screen("overview")
    idle()
    panel = demo.screens["overview"].panels["verdicts"]
    saved = [saving._png(panel), saving._svg(panel)]
    counted = overview(demo.session.summaries, "profile")
    tables = [
        *tabulate(counted),
        *(demo.screens["overview"].panels[key].table for key in ("suppliers", "payers", "controls")),
    ]
    for chosen in (tables, *([table] for table in (*tables, rate_table(counted, "done")))):
        saved += [saving._csv(chosen), saving._workbook(chosen)]
    for content in saved:
        (tmp_path / "saved").write_bytes(content)
        assert is_report(tmp_path / "saved"), content[:100]


@pytest.fixture
def endless_export(demo, session, qtbot, tmp_path, monkeypatch):
    def slowly(report, summaries=None):
        begun.set()
        while True:
            yield from cases(report, summaries)

    begun, cases = threading.Event(), Report.cases
    monkeypatch.setattr(Report, "cases", slowly)
    save_report(session, session.summaries, tmp_path / "report.csv")
    qtbot.waitUntil(begun.is_set, timeout=PATIENCE)


def test_an_export_shows_in_the_status_bar_and_can_be_cancelled(demo, endless_export, idle, press, tmp_path):
    assert demo.status.progress.isVisible() and demo.status.cancel.isVisible()
    assert "Writing report.csv…" in texts(demo.status)
    press("Ctrl+.")
    idle()
    assert demo.banner.label.text() == "Writing report.csv was cancelled."
    assert not demo.status.progress.isVisible() and not list(tmp_path.iterdir())


def test_closing_during_an_export_asks_first_and_leaves_nothing(demo, session, endless_export, tmp_path):
    def close_and_press(text):
        def press():
            next(b for b in QApplication.activeModalWidget().buttons() if b.text() == text).click()

        QTimer.singleShot(0, press)
        return demo.close()

    assert not close_and_press("Keep writing")
    assert demo.isVisible() and list(tmp_path.iterdir())
    assert close_and_press("Close without it")
    session.shut_down()
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(
    ("ending", "code"), [("os.kill(os.getpid(), signal.SIGTERM)", 143), ("qApp.quit()", 0)]
)
def test_a_window_that_ends_while_a_thread_still_writes_leaves_nothing(ending, code, tmp_path):
    script = f"""
import os, signal, sys, threading, time
from pathlib import Path
from inspector.files import writing
from ui import app, launch

def write():
    with writing(Path({str(tmp_path / "report.html")!r})):
        begun.set()
        time.sleep(600)

def begin(*_):
    threading.Thread(target=write, daemon=True).start()
    begun.wait()
    {ending}

begun, launch._begin = threading.Event(), begin
app.main()
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=120, check=False).returncode == code
    assert not list(tmp_path.iterdir())
