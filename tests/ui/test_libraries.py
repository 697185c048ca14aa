import shutil
import sys

import pytest

from ui import libraries


@pytest.fixture
def bare(monkeypatch):
    """A Linux desktop under X11 that lacks two libraries."""
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(libraries, "_loads", lambda name: name not in ("libEGL.so.1", "libxcb-cursor.so.0"))
    monkeypatch.setenv("DISPLAY", ":0")
    for name in ("QT_QPA_PLATFORM", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("installer", "line"),
    [
        ("apt-get", "sudo apt-get install -y libegl1 libxcb-cursor0\n"),
        ("dnf", "sudo dnf install -y mesa-libEGL xcb-util-cursor\n"),
        ("none", "libEGL.so.1, libxcb-cursor.so.0"),
    ],
)
def test_missing_libraries_are_named_for_the_systems_own_installer(bare, monkeypatch, installer, line):
    monkeypatch.setattr(shutil, "which", lambda name: name == installer)
    assert line in libraries.missing_libraries_advice()


def test_without_a_display_the_x11_libraries_are_not_asked_for(bare, monkeypatch):
    monkeypatch.delenv("DISPLAY")
    assert not libraries.has_display()
    assert libraries.missing_libraries() == ["libEGL.so.1"]


def test_a_library_that_is_not_there_does_not_load_and_qts_own_do():
    assert not libraries._loads("libhandover-absent.so.1")
    assert libraries.missing_libraries_advice() is None
