"""The command palette: any action, found by typing part of its name."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QHeaderView,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from ui.shell.actions import Action
from ui.widgets.layout import column
from ui.widgets.text import Label


class CommandPalette(QDialog):
    def __init__(self, actions: list[Action], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Commands")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._actions = [action for action in actions if action.enabled()]
        self._matches: list[Action] = []
        self.search = QLineEdit(placeholderText="Type a command")
        self.search.setAccessibleName("Command")
        self.results = QTreeWidget(columnCount=3)
        self.results.setAccessibleName("Matching commands")
        self.results.setHeaderHidden(True)
        self.results.setRootIsDecorated(False)
        self.results.header().setStretchLastSection(False)
        self.results.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._nothing = Label("No command has those words. Try fewer.", "muted")
        self.setLayout(column(self.search, self._nothing, self.results, margin=10))
        self.resize(560, 400)
        self.search.textChanged.connect(self._narrow)
        self.search.returnPressed.connect(self._run)
        self.results.itemActivated.connect(self._run)
        self._narrow("")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and not self.results.hasFocus():
            QApplication.sendEvent(self.results, event)
        else:
            super().keyPressEvent(event)

    def _narrow(self, text: str) -> None:
        words = text.casefold().split()
        self._matches = [
            a for a in self._actions if all(w in f"{a.title} {a.menu}".casefold() for w in words)
        ]
        self.results.clear()
        self.results.addTopLevelItems([QTreeWidgetItem([a.title, a.menu, a.shortcut]) for a in self._matches])
        self.results.setCurrentIndex(self.results.model().index(0, 0))
        self._nothing.setVisible(not self._matches)

    def _run(self) -> None:
        if self._matches:
            action = self._matches[self.results.currentIndex().row()]
            self.accept()
            action.run()
