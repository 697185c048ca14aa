"""The Sources panel: each file that the period rests on."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QTableView, QWidget

from inspector.values.characters import visible
from inspector.workspace.inventory import SourceFile
from ui.reconcile.periods import periods_of
from ui.shell.session import Session
from ui.sources.opening import last_folder
from ui.widgets.controls import button, style_table
from ui.widgets.layout import column, row
from ui.widgets.rows import Rows
from ui.widgets.text import Label, restyle

_COLUMNS = {
    "File": 270,
    "Kind": 90,
    "Dates": 200,
    "Read": 64,
    "Not read": 74,
    "Since recorded": 124,
    "SHA-256": 120,
}
_STATEMENTS = (
    "Statements (*.xml *.sta *.mt940 *.940 *.txt *.ofx *.qfx *.csv *.tsv *.xlsx *.xls *.ods);;All files (*)"
)


def choose_statements(session: Session, parent: QWidget) -> None:
    names, _ = QFileDialog.getOpenFileNames(parent, "Load bank statements", last_folder(session), _STATEMENTS)
    if names:
        session.reload(statements=tuple(dict.fromkeys([*session.options.statements, *map(Path, names)])))


class SourcesDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Sources")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._periods = session, periods_of(session)
        self.files: list[SourceFile] = []
        self.warnings, self.chosen = Label(), Label(role="muted")
        self._rows, self.table = Rows(self._words, self, list(_COLUMNS)), QTableView()
        self.table.setModel(self._rows)
        style_table(self.table, "Sources")
        self.table.setTextElideMode(Qt.TextElideMode.ElideLeft)
        for at, width in enumerate(_COLUMNS.values()):
            self.table.setColumnWidth(at, width)
        self.unload = button("Unload", self._unload)
        self.record = button("Accept the files as they are", self._record)
        adding = (
            button("Add a statement…", lambda: choose_statements(session, self)),
            button("Add approvals…", lambda: session.command_requested.emit("approvals")),
        )
        buttons = row(*adding, self.unload, self.record, None, button("Close", self.accept, "primary"))
        self.setLayout(column(self.warnings, self.table, self.chosen, buttons, margin=14))
        self.resize(980, 480)
        self.table.selectionModel().currentRowChanged.connect(self._describe)
        self._periods.changed.connect(self._fill)
        self._periods.outdated.connect(self._periods.want)
        self.finished.connect(self._leave)
        self._periods.want()
        self._fill()

    def _leave(self) -> None:
        self._periods.outdated.disconnect(self._periods.want)

    def _fill(self) -> None:
        study = self._periods.study
        self.files, warnings = (
            (study.inventory.files, study.doubts()) if study else ([], [self._periods.failure or "Reading…"])
        )
        self._rows.reset(len(self.files))
        self.table.selectRow(0)
        sound = (
            "Every file is as the engagement recorded it."
            if self._session.engagement
            else "Save an engagement to be told when a file changes."
        )
        self.warnings.setText("\n".join(warnings[:8]) or sound)
        restyle(self.warnings, tone="warn" if warnings and study else None)
        self.record.setEnabled(any(file.change for file in self.files))
        self._describe()

    def _words(self, at: int, column: int) -> str:
        file = self.files[at]
        counts = ("", "") if file.read is None else (f"{file.read:,}", f"{file.unread:,}")
        return visible(
            (file.name, file.kind, file.dates, *counts, file.change.capitalize(), file.sha256[:12])[column]
        )

    def _current(self) -> SourceFile | None:
        return self.files[at] if 0 <= (at := self.table.currentIndex().row()) < len(self.files) else None

    def _book(self) -> Path | None:
        file, engagement = self._current(), self._session.engagement
        named = {
            engagement.relative(path) if engagement else str(path): path
            for path in self._session.options.files()
        }
        return named.get(file.name) if file else None

    def _describe(self) -> None:
        file = self._current()
        self.chosen.setText(f"{file.name} · {file.described}\n{file.sha256}" if file else "")
        self.unload.setEnabled(self._book() is not None)

    def _unload(self) -> None:
        book, options = self._book(), self._session.options
        kinds = "records", "masters", "statements"
        self._session.reload(
            **{kind: tuple(path for path in getattr(options, kind) if path != book) for kind in kinds}
        )

    def _record(self) -> None:
        if (study := self._periods.study) and (engagement := self._session.engagement):
            self._session.engage(engagement.changed(hashes=study.inventory.hashes))
