import re
import subprocess
import sys

import pytest
from PySide6.QtWidgets import QFileDialog, QPushButton

from tests.reference_docs import DOCS
from ui.shell.help import GUARD_EXAMPLE


def choose(window, name):
    buttons = window.screens["chains"].welcome.findChildren(QPushButton)
    next(each for each in buttons if each.accessibleName() == name).click()


@pytest.mark.parametrize(
    ("way", "screen"),
    [
        ("Close a period: Try it on the samples", "reconcile"),
        ("Clear the holds: Try it on the samples", "holds"),
        ("Write a profile: See the bundled profiles", "profiles"),
    ],
)
def test_each_job_leads_to_its_screen(window, idle, way, screen):
    choose(window, way)
    idle()
    assert window.stack.currentWidget() is window.screens[screen]


def test_a_job_goes_nowhere_if_no_log_is_chosen(window, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([], ""))
    choose(window, "Guard a tool: Follow a guard's log…")
    assert window.screens["chains"].welcome.isVisible() and not window.session.following


def test_the_guard_example_pays_once_and_its_log_can_be_followed(window, idle, tmp_path, monkeypatch):
    page = (DOCS / "guard.md").read_text(encoding="utf-8")
    files = zip(
        ("approvals.csv", "suppliers.csv", "bank.py"),
        re.findall(r"```\w+\n(.*?)```", page, re.S),
        strict=False,
    )
    for name, text in files:
        (tmp_path / name).write_text(text, encoding="utf-8")
    first, second = (
        subprocess.check_output([sys.executable, "-c", GUARD_EXAMPLE], cwd=tmp_path, text=True)
        for _ in range(2)
    )
    assert "paying 1280.50" in first and first.endswith("verified\n")
    assert "paying" not in second

    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(tmp_path / "run.jsonl")], ""))
    choose(window, "Guard a tool: Follow a guard's log…")
    assert window.session.following
    window.session.follow(False)
    idle()
    assert window.stack.currentWidget() is window.screens["holds"]
    assert window.session.summaries
