"""What holds of every screen, and of every page of it."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QTabBar,
    QTextEdit,
    QWidget,
)

from ui.profiles.pages import PageStack
from ui.shell.window import SCREENS

CONTROLS = (
    QAbstractButton
    | QAbstractItemView
    | QAbstractSpinBox
    | QComboBox
    | QLineEdit
    | QPlainTextEdit
    | QTextEdit
)
PARTS_OF_A_CONTROL = QAbstractItemView | QAbstractSpinBox | QComboBox | QLineEdit | QTabBar


def shown(window, kind):
    return [each for each in window.findChildren(QWidget) if isinstance(each, kind) and each.isVisible()]


def controls(window):
    found = shown(window, CONTROLS)
    return [
        c for c in found if not isinstance(c, QHeaderView) and not isinstance(c.parent(), PARTS_OF_A_CONTROL)
    ]


def described(widget):
    text = widget.text() if isinstance(widget, QAbstractButton | QLabel) else ""
    size = f"{widget.width()}x{widget.height()}"
    return f"{type(widget).__name__} {widget.accessibleName() or text!r}, {size}, in {type(widget.parent()).__name__}"


def nameless(window):
    return [
        c
        for c in controls(window)
        if not (c.accessibleName() or (isinstance(c, QAbstractButton) and c.text()))
    ]


def out_of_the_keyboards_reach(window):
    """Of radio buttons and the like, Tab reaches one and the arrow keys reach the rest."""
    alone = [
        c
        for c in controls(window)
        if not (isinstance(c, QAbstractButton) and (c.autoExclusive() or c.group()))
    ]
    return [
        c
        for c in alone
        if c.isEnabled() and not (c.focusProxy() or c).focusPolicy() & Qt.FocusPolicy.TabFocus
    ]


def clipped(window):
    squeezed = [b for b in shown(window, QPushButton) if b.width() < b.sizeHint().width()]
    labels = [label for label in shown(window, QLabel) if label.text()]
    cut = [
        label for label in labels if label.wordWrap() and label.height() < label.heightForWidth(label.width())
    ]
    narrow = [
        label for label in labels if not label.wordWrap() and label.width() < label.minimumSizeHint().width()
    ]
    unreachable = [
        area.widget()
        for area in shown(window, QScrollArea)
        if area.widget().width() > area.viewport().width() and not area.horizontalScrollBar().isVisible()
    ]
    return [*squeezed, *cut, *narrow, *unreachable]


def pages(window):
    yield "first"
    for bar in shown(window.stack.currentWidget(), QTabBar):
        for at in range(bar.count()):
            bar.setCurrentIndex(at)
            yield bar.tabText(at)
    for stack in shown(window, PageStack):
        for at in range(stack.count()):
            stack.open_page(stack.widget(at))
            yield stack.list.currentItem().text().strip()


@pytest.mark.parametrize("is_empty", [True, False], ids=["empty", "samples"])
def test_at_1280_by_720_nothing_is_clipped_nameless_or_for_the_mouse_alone(window, idle, qapp, is_empty):
    if not is_empty:
        window.session.open_samples()
    faults = []
    for screen in SCREENS:
        window.show_screen(screen)
        for page in pages(window):
            idle()
            for _ in range(20):  # each level of nested layouts settles a turn later
                qapp.processEvents()
            assert (window.width(), window.height()) == (1280, 720), (screen, page)
            for check in (nameless, out_of_the_keyboards_reach, clipped):
                faults += [f"{screen}, {page}: {check.__name__}: {described(each)}" for each in check(window)]
    assert not faults, "\n".join(faults)
