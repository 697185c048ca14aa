import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.signoff.office import Office


@pytest.fixture
def office(tmp_path):
    return Office(tmp_path)


@pytest.fixture
def open_holds(window, office, idle):
    """Call it to show the Holds screen on the office's log and ledger."""

    def open_():
        session = window.session
        session.options, session.ledger = office.options, office.ledger.name
        session.open([office.log])
        window.show_screen("holds")
        idle()
        return window.screens["holds"]

    return open_


class Keyboard:
    """Keys go wherever the focus is, as a person's would."""

    def __init__(self, qtbot, window, idle):
        self._qtbot, self._window, self._idle = qtbot, window, idle

    @property
    def focus(self):
        # With no window manager, nothing else gives the keyboard to a dialog, or back when it closes.
        front = QApplication.activeModalWidget() or self._window
        if not front.isActiveWindow():
            front.activateWindow()
            self._qtbot.waitUntil(front.isActiveWindow)
        return QApplication.focusWidget()

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(self.focus, key)
            QApplication.processEvents()
            self._idle()

    def type(self, *fields):
        for at, text in enumerate(fields):
            if at:
                self.press("Tab")
            QTest.keyClicks(self.focus, text)

    def tab_to(self, name):
        for _ in range(60):
            widget = self.focus
            if name in (widget.accessibleName(), widget.property("text")):
                return
            QTest.keyClick(widget, Qt.Key.Key_Tab)
        pytest.fail(f"Tab never reaches {name}")

    def push(self, name):
        self.tab_to(name)
        self.press("Space")

    def go_to_hold(self, screen, chain):
        self.press("Alt+1")
        for _ in screen.list.shown:
            if screen.hold.chain.id == chain:
                return self.press("Return")
            self.press("Down")
        pytest.fail(f"{chain} is not in the list")

    def decide(self, choice, reason, acknowledgement=None):
        self.push(choice)
        self.tab_to("Reason")
        self.type(reason)
        if acknowledgement:
            self.push(acknowledgement)
        self.press("Ctrl+Return")

    def make_key(self, name):
        self.type(name, "open sesame", "open sesame")
        self.press("Return")


@pytest.fixture
def keyboard(qtbot, window, idle):
    return Keyboard(qtbot, window, idle)
