import threading
from collections import Counter

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QFileDialog,
    QHeaderView,
    QLineEdit,
    QSplitter,
    QTextEdit,
    QWidget,
)

from inspector.audit.codes import CODES
from inspector.workspace.workspace import Workspace
from tests.relays import relay, three_chains
from ui.look import theme
from ui.look.colours import DARK
from ui.shell.help import FindingHelp
from ui.shell.palette import CommandPalette
from ui.shell.session import Session
from ui.shell.window import SCREENS, Window
from ui.sources.opening import PasteDialog
from ui.sources.unread import UnreadDialog


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "run.log"
    path.write_text("\n".join(three_chains()) + "\n")
    return path


@pytest.fixture
def slow_load(monkeypatch):
    """Loads that show their chains and then wait to be cancelled."""
    load, pause = Workspace.load, threading.Event()

    def waiting(self, progress, cancelled):
        reports = []
        load(self, reports.append)
        self.complete = False
        progress(reports[-1])
        while not cancelled():
            pause.wait(0.01)

    monkeypatch.setattr(Workspace, "load", waiting)


def test_the_welcome_screen_offers_the_samples(window, idle, press):
    screen = window.screens["chains"]
    assert screen.welcome.isVisible()
    press("Space")
    idle()
    assert len(screen.chains.summaries) >= 20
    assert screen.story.standing.text == "Done twice"
    assert window.navigation.tabs["holds"].count > 0


def test_the_samples_books_never_judge_other_logs(demo, log, idle):
    assert demo.session.options.records
    demo.session.open([log])
    idle()
    assert demo.session.options.records == demo.session.options.masters == ()


def test_logs_open_by_dialog(window, log, idle, press, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(log)], ""))
    press("Ctrl+O")
    idle()
    assert window.status.about.text().startswith("run.log  ·  3 chains  ·  18 messages")


def test_logs_open_by_dropping(window, log, idle):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(log.parent))])
    window.dropEvent(
        QDropEvent(
            QPointF(),
            Qt.DropAction.CopyAction,
            data,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.NoModifier,
        )
    )
    idle()
    assert len(window.session.summaries) == 3


def test_pasted_text_keeps_its_odd_characters(window, idle, press):
    line = relay()[0].replace("sup=orrin", "sup=or\u00a0rin")
    QGuiApplication.clipboard().setText(line)
    press("Ctrl+Shift+V")
    window.findChild(PasteDialog).audit.click()
    idle()
    assert window.screens["chains"].focus.message.entry.text == line


def test_theme_layout_and_recent_files_are_remembered(window, log, idle, qtbot):
    window.session.open([log])
    idle()
    window.table.run("theme-dark")
    assert theme.current() is DARK
    panes = window.findChild(QSplitter, "panes")
    panes.setSizes([260, 618, 400])
    window.close()
    theme.apply_theme("light")

    again = Window(Session())
    qtbot.addWidget(again)
    again.resize(window.size())
    again.show()
    assert theme.current() is DARK
    again.session.open(again.session.recent()[0])
    qtbot.waitUntil(lambda: len(again.session.summaries) == 3 and not again.session.jobs.busy)
    assert again.findChild(QSplitter, "panes").sizes() == panes.sizes()


def test_the_theme_follows_the_system(window, monkeypatch):
    window.set_theme("system")
    hints = QGuiApplication.styleHints()
    monkeypatch.setattr(type(hints), "colorScheme", lambda _: Qt.ColorScheme.Dark)
    hints.colorSchemeChanged.emit(Qt.ColorScheme.Dark)
    assert theme.current() is DARK


def test_chains_open_while_loading_and_cancel_keeps_them(slow_load, window, log, qtbot, idle):
    window.session.open([log])
    screen = window.screens["chains"]
    qtbot.waitUntil(lambda: screen.focus.chain is not None)
    assert window.session.loading
    assert window.status.progress.isVisible()
    qtbot.mouseClick(window.status.cancel, Qt.MouseButton.LeftButton)
    idle()
    assert (window.status.state.text, len(screen.chains.summaries)) == ("Partly loaded", 3)


def test_closing_during_a_load_leaves_no_thread(slow_load, window, log, qtbot):
    before = threading.active_count()
    window.session.open([log])
    qtbot.waitUntil(lambda: bool(window.session.summaries))
    assert window.close()
    assert threading.active_count() <= before


def test_following_adds_chains_and_keeps_selection_and_filter(window, log, idle, qtbot, press):
    window.session.open([log])
    idle()
    screen = window.screens["chains"]
    screen.filter.apply("is:waiting")
    press("Ctrl+Down", "Ctrl+Shift+F")
    chosen, at = screen.summary, screen.focus.at
    with log.open("a") as stream:
        stream.write("\n".join(relay({2: {"amt": "9.00"}}, serial=5, item="inv:OM-5", sup="dunn")) + "\n")
    qtbot.waitUntil(lambda: len(screen.chains.summaries) == 3)
    assert screen.chains.summaries[screen.chains.currentIndex().row()].id == screen.summary.id == chosen.id
    assert (screen.focus.at, screen.filter.edit.text(), window.status.state.text) == (
        at,
        "is:waiting",
        "Following",
    )

    log.write_text(relay()[0] + "\n")
    qtbot.waitUntil(window.banner.isVisible)
    assert "run.log" in window.banner.label.text()


def test_the_status_bar_says_while_following_is_behind(window, log, idle, qtbot, monkeypatch):
    window.session.open([log])
    idle()
    caught_up, refresh = threading.Event(), Workspace.refresh
    monkeypatch.setattr(Workspace, "refresh", lambda *given: caught_up.wait(30) and refresh(*given))
    window.session.follow(True)
    qtbot.waitUntil(lambda: window.status.state.text == "Catching up")
    caught_up.set()
    qtbot.waitUntil(lambda: window.status.state.text == "Following")


def test_what_was_not_read_is_listed_with_its_place_and_reason(open_log, window):
    open_log([f'{{"text": "{relay()[0]}"}}', '{"text": "RW1 RB', f'{{"text": "{relay()[1]}"}}'], "run.jsonl")
    assert window.status.unread.text() == "1 not read"
    window.status.unread.click()
    rows = window.findChild(UnreadDialog).rows
    file, place, reason = (rows.index(0, column).data() for column in range(3))
    assert (file.endswith("run.jsonl"), place) == (True, "line 2")
    assert "JSON" in reason


def test_a_file_that_is_missing_is_named(window, idle, tmp_path):
    window.session.open([tmp_path / "gone.log"])
    idle()
    assert "gone.log" in window.screens["chains"].notice.advice.text()


def test_the_palette_runs_any_action_by_name(demo, qtbot, press):
    press("Ctrl+K")
    palette = demo.findChild(CommandPalette)
    qtbot.keyClicks(palette.search, "first replay")
    qtbot.keyClick(palette.search, Qt.Key.Key_Return)
    assert demo.screens["chains"].focus.until == 0


@pytest.mark.parametrize("name", SCREENS)
def test_every_screen_fits_1280_by_720_and_no_key_does_two_things(demo, idle, name):
    demo.show_screen(name)
    idle()
    assert demo.size().toTuple() == (1280, 720)
    offered = demo.table.offered()
    keys = Counter(
        QKeySequence(key).toString() for action in offered for key in action.keys.split("; ") if key
    )
    assert [key for key, count in keys.items() if count > 1 or not key] == []
    assert len({action.id for action in offered}) == len(offered)


def test_every_control_has_an_accessible_name(demo):
    kinds = QAbstractButton | QAbstractItemView | QComboBox | QLineEdit | QTextEdit
    controls = [w for w in demo.findChildren(QWidget) if isinstance(w, kinds) and w.isVisible()]
    controls = [
        w for w in controls if not isinstance(w, QHeaderView) and w.focusPolicy() != Qt.FocusPolicy.NoFocus
    ]
    assert len(controls) > 20
    assert [
        w for w in controls if not (w.accessibleName() or (isinstance(w, QAbstractButton) and w.text()))
    ] == []


def test_tab_reaches_every_pane(demo, qapp, press):
    screen, reached = demo.screens["chains"], []
    for _ in range(120):
        press("Tab")
        reached.append(qapp.focusWidget())
    story = screen.story
    order = [
        screen.filter.edit,
        screen.chains,
        story.timeline,
        story.tabs.tabBar(),
        screen.detail.compose,
        screen.detail.raw,
        screen.detail.reconcile,
    ]
    start = reached.index(order[0])
    assert list(dict.fromkeys(w for w in reached[start:] if w in order)) == order


def test_help_explains_each_finding_code(window, press):
    press("F1")
    dialog = window.findChild(FindingHelp)
    meanings = set()
    for at in range(dialog.titles.count()):
        dialog.titles.setCurrentRow(at)
        meanings.add(dialog.meaning.text())
    assert meanings == {code.meaning for code in CODES.values()}


def test_holds_are_looked_for_once_earlier_work_is_done(window, log, qtbot):
    release = threading.Event()
    window.session.jobs.start(lambda _: release.wait())
    with qtbot.waitSignal(window.session.loaded):
        window.session.open([log])
    QGuiApplication.processEvents()
    made_early = "holds" in window.screens
    release.set()
    qtbot.waitUntil(lambda: "holds" in window.screens)
    assert not made_early
