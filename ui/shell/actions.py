"""One declaration for each thing a user can do. Menus, shortcuts and the command palette all come from it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from ui.widgets.text import menu_text


@dataclass(frozen=True, slots=True)
class Action:
    id: str
    title: str
    run: Callable[[], object]
    menu: str  # File, View, Help, or a screen's own
    keys: str = ""  # such as "Ctrl+O"; several are separated by "; "
    enabled: Callable[[], bool] = lambda: True
    checked: Callable[[], bool] | None = None
    divided: bool = False  # a rule stands above it in its menu

    @property
    def shortcut(self) -> str:
        """The first of its keys, as this platform writes them."""
        return QKeySequence(self.keys.split("; ")[0]).toString(QKeySequence.SequenceFormat.NativeText)


class ActionTable:
    """A screen's actions are offered only while that screen is showing, so screens may share keys."""

    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        self._rows: dict[QAction, tuple[Action, str | None]] = {}
        self._menus: dict[str, QMenu] = {}
        self._screen: str | None = None

    def add(self, actions: Iterable[Action], screen: str | None = None) -> None:
        for action in actions:
            menu = self.menu(action.menu)
            if action.divided:
                menu.addSeparator()
            entry = menu.addAction(menu_text(action.title))
            entry.setShortcuts(QKeySequence.listFromString(action.keys) if action.keys else [])
            entry.setCheckable(action.checked is not None)
            entry.triggered.connect(lambda _=False, action=action: _run(action))
            self._rows[entry] = action, screen
        self.show_screen(self._screen)

    def menu(self, title: str) -> QMenu:
        if title not in self._menus:
            bar = self._window.menuBar()
            menu = QMenu(f"&{title}", bar)
            if "Help" in self._menus:
                bar.insertMenu(self._menus["Help"].menuAction(), menu)
            else:
                bar.addMenu(menu)
            menu.aboutToShow.connect(lambda: self._refresh(True))
            menu.aboutToHide.connect(lambda: self._refresh(False))
            self._menus[title] = menu
        return self._menus[title]

    def show_screen(self, screen: str | None) -> None:
        self._screen = screen
        for entry, (_, owner) in self._rows.items():
            entry.setVisible(owner in (None, screen))
        offered = {action.menu for action in self.offered()}
        for title, menu in self._menus.items():
            menu.menuAction().setVisible(title in offered)

    def offered(self) -> list[Action]:
        return [action for action, owner in self._rows.values() if owner in (None, self._screen)]

    def run(self, id_: str) -> None:
        _run(next(action for action in self.offered() if action.id == id_))

    def _refresh(self, menu_open: bool) -> None:
        # Outside a menu every shortcut stays live and asks `enabled` when pressed, so none goes stale.
        for entry, (action, _) in self._rows.items():
            entry.setEnabled(not menu_open or action.enabled())
            if action.checked:
                entry.setChecked(action.checked())


def _run(action: Action) -> None:
    if action.enabled():
        action.run()
