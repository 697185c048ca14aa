"""The main window: the bars, the screens, and the actions that belong to no one screen."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QByteArray, QMimeData, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QMenu, QSplitter, QStackedWidget

from ui.look import theme
from ui.profiles.watcher import ProfileWatcher
from ui.shell.actions import Action, ActionTable
from ui.shell.bars import Banner, NavigationBar, StatusBar
from ui.shell.export import may_abandon_exports
from ui.shell.help import FindingHelp, GuardHelp, show_about
from ui.shell.palette import CommandPalette
from ui.shell.screen import Screen
from ui.shell.session import Session
from ui.sources import opening
from ui.sources.judging import Judging
from ui.sources.unread import UnreadDialog
from ui.widgets.controls import button, show_error
from ui.widgets.layout import Pane
from ui.widgets.text import menu_text

# Each is the class NameScreen in ui/NAME/screen.py, imported when first shown.
SCREENS = ["chains", "holds", "reconcile", "overview", "compose", "profiles"]
TITLE = "Handover Inspector"


class Window(QMainWindow):
    def __init__(self, session: Session, theme_mode: str | None = None) -> None:
        super().__init__()
        self.session = session
        session.setParent(self)
        self.theme_mode = theme_mode or session.settings.get("theme", "system")
        theme.apply_theme(self.theme_mode)
        self.screens: dict[str, Screen] = {}
        self.table = ActionTable(self)
        self.stack = QStackedWidget()
        self._export = button("Export…", lambda: self.table.run("export"))
        self._open = button("Open…")
        self.follow = button("Follow", lambda: self.table.run("follow"))
        self.follow.setCheckable(True)
        self.follow.setToolTip("Keep reading as the logs grow")
        self.navigation = NavigationBar(session, SCREENS, self.follow, self._open, self._export)
        self.judging = Judging(session, self)
        self.banner = Banner(session)
        self.status = StatusBar(session)
        self.setCentralWidget(Pane(self.navigation, self.banner, self.stack, spacing=0, margin=0))
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.table.add(self._commands())
        self._recent = QMenu("Open recent", self)
        self._recent.aboutToShow.connect(self._list_recent)
        self._offer_ways_to_open()

        session.screen_requested.connect(self._show_known)
        session.command_requested.connect(self._run)
        session.opened.connect(self._retitle)
        session.summaries_changed.connect(self._retitle)
        session.following_changed.connect(self._retitle)
        session.loaded.connect(self._loaded)
        self.status.unread.clicked.connect(self._list_unread)
        session.jobs.failed.connect(self._report)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._retheme)
        self.resize(1440, 900)
        self.restoreGeometry(self._state("geometry"))
        ProfileWatcher.of(session)
        self._retitle()
        self.show_screen("chains")
        if session.settings.problem:
            session.announce(session.settings.problem, "warn")

    def screen_named(self, name: str) -> Screen:
        if name not in self.screens:
            kind = getattr(import_module(f"ui.{name}.screen"), f"{name.title()}Screen")
            screen = self.screens[name] = kind(self.session, self.stack)
            self.stack.addWidget(screen)
            self.table.add(screen.commands(), name)
            for key, splitter in self._splitters(name):
                splitter.restoreState(self._state(key))
        return self.screens[name]

    def show_screen(self, name: str) -> None:
        screen = self.screen_named(name)
        self.stack.setCurrentWidget(screen)
        self.navigation.tabs[name].setChecked(True)
        self.table.show_screen(name)
        self.session.place["screen"] = name
        screen.activate()

    def _show_known(self, name: str) -> None:
        if name in SCREENS:  # an engagement may name any
            self.show_screen(name)

    def set_theme(self, mode: str) -> None:
        self.theme_mode = mode
        self.session.settings.set("theme", mode)
        self._retheme()

    def save_work(self) -> None:
        self.session.keep_engagement()
        for screen in self.screens.values():
            screen.save_work()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (
            all(s.may_close() for s in self.screens.values()) and may_abandon_exports(self.session, self)
        ):
            event.ignore()
            return
        self.save_work()
        self.session.settings.set("geometry", self.saveGeometry().toBase64().toStdString())
        for name in self.screens:
            for key, splitter in self._splitters(name):
                self.session.settings.set(key, splitter.saveState().toBase64().toStdString())
        self.hide()  # so that it does not stand frozen while threads end
        self.session.shut_down()
        event.accept()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_paths(event.mimeData()) or (event.mimeData().hasText() and not event.source()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := _dropped_paths(event.mimeData()):
            self.session.open(paths)
        else:
            self.session.open_text(event.mimeData().text(), "Dropped text")
        if not self.session.engagement:
            self.show_screen("chains")

    def _commands(self) -> Iterator[Action]:
        session = self.session

        def is_open() -> bool:
            return session.workspace is not None

        yield Action(
            "open",
            "Open logs or an engagement…",
            partial(opening.choose_files, session, self),
            "File",
            "Ctrl+O",
        )
        yield Action(
            "open-folder",
            "Open a folder…",
            partial(opening.choose_folder, session, self),
            "File",
            "Ctrl+Shift+O",
        )
        yield Action(
            "paste", "Open pasted text…", partial(opening.paste, session, self), "File", "Ctrl+Shift+V"
        )
        yield Action("samples", "Open the samples", session.open_samples, "File")
        yield Action(
            "engagement",
            "Save as an engagement, or edit it…",
            self._edit_engagement,
            "File",
            "",
            is_open,
            divided=True,
        )
        yield Action("sources", "List the sources…", self._list_sources, "File", "", is_open)
        yield Action("reload", "Reload", session.reload, "File", "F5", is_open, divided=True)
        yield Action(
            "follow", "Follow the logs as they grow", lambda: session.follow(not session.following), "File",
            "Ctrl+Shift+F", checked=lambda: session.following,
        )  # fmt: skip
        yield Action(
            "stop",
            "Cancel the work in hand",
            session.cancel_work,
            "File",
            "Ctrl+.",
            lambda: session.is_working,
        )
        yield Action(
            "export",
            "Export…",
            self._export_here,
            "File",
            "Ctrl+E",
            lambda: bool(session.summaries),
            divided=True,
        )
        yield Action("close", "Close the logs", session.close_logs, "File", "Ctrl+W", is_open, divided=True)
        yield Action("quit", "Quit", self.close, "File", "Ctrl+Q")
        for number, name in enumerate(SCREENS, 1):
            yield Action(
                name, f"Go to {name.title()}", partial(self.show_screen, name), "View", f"Ctrl+{number}"
            )
        for mode, title in zip(
            theme.MODES, ("Match the system's theme", "Light theme", "Dark theme"), strict=True
        ):
            yield Action(
                f"theme-{mode}", title, partial(self.set_theme, mode), "View",
                checked=partial(self._has_theme, mode), divided=mode == "system",
            )  # fmt: skip
        yield Action("unread", "List what was not read", self._list_unread, "View", "", is_open, divided=True)
        yield from self.judging.commands()
        yield Action(
            "draft-profile",
            "New profile from these logs…",
            self._draft_profile,
            "Judge",
            "",
            is_open,
            divided=True,
        )
        yield Action("codes", "What the findings mean", lambda: FindingHelp(self).show(), "Help", "F1")
        yield Action("guard-help", "Guarding a tool", lambda: GuardHelp(self).open(), "Help")
        yield Action("palette", "Find a command…", self._open_palette, "Help", "Ctrl+K; Ctrl+Shift+P")
        yield Action("about", "About Handover Inspector", partial(show_about, self), "Help", divided=True)

    def _offer_ways_to_open(self) -> None:
        """The Open button's menu is the top of the File menu."""
        file, ways = self.table.menu("File"), QMenu(self._open)
        file.insertMenu(file.actions()[2], self._recent)
        ways.addActions(file.actions()[:5])
        ways.addSeparator()
        ways.addActions(self.table.menu("Judge").actions()[:3])
        self._open.setMenu(ways)

    def _run(self, id_: str) -> None:
        self.table.run(id_)

    def _has_theme(self, mode: str) -> bool:
        return self.theme_mode == mode

    def _open_palette(self) -> None:
        CommandPalette(self.table.offered(), self).open()

    def _export_here(self) -> None:
        screen = self.stack.currentWidget()
        assert isinstance(screen, Screen)
        screen.export()

    def _list_recent(self) -> None:
        self._recent.clear()
        for paths in self.session.recent():
            self._recent.addAction(menu_text(", ".join(map(str, paths))), partial(self.session.reopen, paths))
        if self._recent.isEmpty():
            self._recent.addAction("Nothing yet").setEnabled(False)

    def _state(self, key: str) -> QByteArray:
        return QByteArray.fromBase64(self.session.settings.get(key, "").encode("ascii", "ignore"))

    def _splitters(self, name: str) -> list[tuple[str, QSplitter]]:
        found = self.screens[name].findChildren(QSplitter)
        return [(f"layout.{name}.{each.objectName()}", each) for each in found if each.objectName()]

    def _retitle(self) -> None:
        self.setWindowTitle(f"{self.session.name} – {TITLE}" if self.session.name else TITLE)
        self._export.setEnabled(bool(self.session.summaries))
        self.follow.setVisible(self.session.workspace is not None)
        self.follow.setChecked(self.session.following)

    def _loaded(self) -> None:
        if self.session.failure and self.session.summaries:
            self.session.announce(f"Loading stopped early. {self.session.failure}", "bad")
        # Holds verifies the ledger and counts what is still undecided, whether or not it is ever shown.
        if "holds" not in self.screens:
            make_holds = partial(QTimer.singleShot, 0, self, partial(self.screen_named, "holds"))
            # Its imports would halve the speed of a long chain that is still being opened.
            self.session.jobs.when_idle(make_holds)

    def _edit_engagement(self) -> None:
        from ui.reconcile.engagement import EngagementDialog

        EngagementDialog(self.session, self).open()

    def _list_sources(self) -> None:
        from ui.reconcile.sources import SourcesDialog

        SourcesDialog(self.session, self).open()

    def _draft_profile(self) -> None:
        self.show_screen("profiles")
        self.table.run("profile-from-logs")

    def _list_unread(self) -> None:
        UnreadDialog(self.session, self).open()

    def _retheme(self) -> None:
        theme.apply_theme(self.theme_mode)
        self.session.theme_changed.emit()

    def _report(self, text: str) -> None:
        show_error(self, TITLE, text)


def _dropped_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
