import gc

import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QWidget

from ui.look import theme
from ui.shell.session import Session
from ui.shell.window import Window
from ui.widgets.badge import Badge

PATIENCE = 60_000  # milliseconds; only a failing test waits this long


@pytest.fixture(autouse=True)
def _no_widget_outlives_its_test(qapp):
    yield
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    # Here, on the GUI thread: a collection that a worker sets off would destroy widgets on that thread.
    gc.collect()


@pytest.fixture
def session(qtbot):
    """A session with no window, for testing one screen."""
    theme.apply_theme("light")
    made = Session()
    yield made
    made.shut_down()


@pytest.fixture
def window(qtbot, session):
    """The real window, shown and active, with nothing open."""
    made = Window(session, "light")
    made.resize(1280, 720)
    made.show()
    made.activateWindow()
    qtbot.waitUntil(made.isActiveWindow)
    yield made
    session.shut_down()
    made.hide()
    made.deleteLater()


@pytest.fixture
def idle(qtbot, session):
    """Call it to wait until loading and every other background job has ended."""
    return lambda: qtbot.waitUntil(lambda: not session.jobs.busy, timeout=PATIENCE)


@pytest.fixture
def demo(window, idle):
    """The window with the samples loaded."""
    window.session.open_samples()
    idle()
    return window


@pytest.fixture
def open_log(window, idle, tmp_path):
    """Call it with lines to write them as a log and open it. It gives the Chains screen."""

    def opened(lines, name="run.log"):
        path = tmp_path / name
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        window.session.open([path])
        idle()
        return window.screens["chains"]

    return opened


@pytest.fixture
def press(qapp):
    """Call it with keys such as "Ctrl+F" to send them wherever the keyboard focus is."""

    def pressed(*keys):
        for key in keys:
            QTest.keySequence(qapp.focusWidget() or qapp.activeWindow(), QKeySequence(key))
            qapp.processEvents()

    return pressed


def texts(widget):
    """What the labels and badges inside a widget say."""
    shown = [child for child in widget.findChildren(QWidget) if child.isVisibleTo(widget)]
    return [c.accessibleName() or c.text() for c in shown if isinstance(c, QLabel | Badge) and c.text]
