import gc

import pytest
from PySide6.QtCore import QCoreApplication, QEvent

from ui import theme
from ui.session import Session
from ui.window import Window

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
