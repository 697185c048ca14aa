"""Choosing what the logs are judged with: the books, cited documents, the profile and the clock."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from inspector.errors import InspectorError
from inspector.protocol.finding import counted, listed
from inspector.protocol.profiles.catalog import Catalog
from inspector.values.characters import visible
from inspector.values.times import iso_time, require_time
from inspector.workspace.matchings import Matching, survey_book
from ui.shell.actions import Action
from ui.shell.session import Session
from ui.sources.books import remember_matching
from ui.sources.opening import last_folder
from ui.widgets.controls import show_error

if TYPE_CHECKING:
    from inspector.books.loading import BookKind, Survey

_BOOKS = "Books (*.csv *.tsv *.txt *.xlsx *.xlsm *.xls *.ods *.json *.jsonl);;All files (*)"
_EACH_LINES_OWN = "The one that each line names"
_A_FILE = "A file…"


class Judging(QObject):
    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window = session, window

    def commands(self) -> Iterator[Action]:
        session, menu = self._session, "Judge"

        def has_books() -> bool:
            return bool(session.options.records or session.options.masters)

        yield Action("approvals", "Load approvals…", partial(self._choose_book, "approvals"), menu)
        yield Action("master", "Load a supplier master…", partial(self._choose_book, "master"), menu)
        yield Action("statement", "Load a bank statement…", self._choose_statements, menu)
        yield Action("books", "List the loaded books…", self._list_books, menu, "", has_books)
        yield Action("columns", "Match the books' columns…", self._remap, menu, "", has_books)
        yield Action(
            "unload",
            "Unload the books",
            partial(session.reload, records=(), masters=(), columns={}),
            menu,
            "",
            has_books,
        )
        yield Action(
            "documents", "Choose the folder of cited documents…", self._choose_documents, menu, divided=True
        )
        yield Action("profile", "Choose the profile…", self._choose_profile, menu)
        yield Action("as-of", "Judge deadlines as of…", self._choose_time, menu)
        for option, title in (
            ("one_run", "Treat chain folders as one run"),
            ("lines_are_record", "Hold statuses to the profile's rules"),
        ):
            checked = partial(self._is_on, option)
            yield Action(
                option,
                title,
                partial(self._switch, option),
                menu,
                checked=checked,
                divided=option == "one_run",
            )

    def load_book(self, path: Path, kind: BookKind, always_ask: bool = False) -> None:
        """Add a book, asking about its columns if any is neither recognised nor remembered."""
        options = self._session.options
        self._session.jobs.start(
            lambda _: survey_book(path, kind, options),
            lambda found: self._surveyed(path, kind, always_ask, *found),
            doing=f"Reading {path.name}",
        )

    def _surveyed(
        self, path: Path, kind: BookKind, always_ask: bool, survey: Survey, kept: Matching | None
    ) -> None:
        from ui.sources.mapping import MappingDialog

        options = self._session.options
        columns = {**options.columns, **(kept.columns if kept else {})}
        day_first = kept.day_first if kept and kept.day_first is not None else options.day_first
        if not always_ask and set(survey.unmatched) <= set(kept.headings if kept else ()):
            note = " Its columns are matched as they were last time." if kept else ""
            self._use(path, kind, survey, note, columns=columns, day_first=day_first)
            return
        dialog = MappingDialog(path.name, survey, day_first, self._window)

        def accept() -> None:
            chosen = {**columns, **dialog.changes()}
            own = {heading: slot for heading, slot in chosen.items() if heading in survey.columns}
            matching = Matching(survey.profile.name, list(survey.columns), own, dialog.day_first())
            remember_matching(self._session.settings, path, matching)
            self._use(path, kind, survey, "", columns=chosen, day_first=matching.day_first)

        dialog.accepted.connect(accept)
        dialog.open()

    def _use(self, path: Path, kind: BookKind, survey: Survey, note: str, **changes: Any) -> None:
        from inspector.workspace.preparing import other_exports

        session, field = self._session, "records" if kind == "approvals" else "masters"
        options = replace(session.options, **changes)

        def use(superseded: list[Path], remark: str = "") -> None:
            books = dict.fromkeys((*getattr(session.options, field), path))
            session.reload(**{field: tuple(book for book in books if book not in superseded)}, **changes)
            then = (
                "The logs are judged against it."
                if session.workspace
                else "Now open the logs to judge against it."
            )
            session.announce(f"{path.name} has {counted(survey.rows, 'row')}.{note}{remark} {then}")

        if path in getattr(options, field):
            use([])
        else:
            session.jobs.start(
                lambda _: other_exports(path, kind, options), partial(self._supersede, path, use)
            )

    def _supersede(self, path: Path, use: Callable[[list[Path], str], None], others: list[Path]) -> None:
        from inspector.books.exports import later_of

        names = visible(listed(other.name for other in others))
        if all(later_of(other, path) == path for other in others):
            use([], f" Its rows supersede those of {names}." if others else "")
            return
        box = QMessageBox(QMessageBox.Icon.Question, "Which is the later export?", "", parent=self._window)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(f"{visible(path.name)} seems to be another export of {names}, which is loaded.")
        box.setInformativeText(
            "Is it the later one? If you keep both, a row on which they differ is left in doubt."
        )
        accept = QMessageBox.ButtonRole.AcceptRole
        box.addButton("Yes, replace", accept).clicked.connect(lambda: use(others, f" It replaces {names}."))
        box.addButton("Keep both", accept).clicked.connect(lambda: use([], ""))
        box.addButton("No, do not load it", QMessageBox.ButtonRole.RejectRole)
        box.open()

    def _choose_statements(self) -> None:
        from ui.reconcile.sources import choose_statements

        choose_statements(self._session, self._window)

    def _list_books(self) -> None:
        from ui.sources.shelf import ShelfDialog

        ShelfDialog(self._session, self._window).open()

    def _choose_book(self, kind: BookKind) -> None:
        name, _ = QFileDialog.getOpenFileName(
            self._window, f"Load the {kind}", last_folder(self._session), _BOOKS
        )
        if name:
            self.load_book(Path(name), kind)

    def _remap(self) -> None:
        books = {str(path): kind for path, kind in self._session.options.books()}

        def remap(name: str) -> None:
            self.load_book(Path(name), books[name], always_ask=True)

        if len(books) == 1:
            remap(next(iter(books)))
        else:
            self._ask("Which book?", "", remap, list(books))

    def _choose_documents(self) -> None:
        if name := QFileDialog.getExistingDirectory(
            self._window, "Cited documents", last_folder(self._session)
        ):
            self._session.reload(documents=Path(name))

    def _choose_profile(self) -> None:
        now = self._session.options.profile or _EACH_LINES_OWN
        choices = list(dict.fromkeys([_EACH_LINES_OWN, *Catalog().names(), now, _A_FILE]))
        self._ask("The profile for lines that name none", now, self._use_profile, choices)

    def _use_profile(self, name: str) -> None:
        if name == _A_FILE:
            name, _ = QFileDialog.getOpenFileName(self._window, "Choose a profile", "", "Profiles (*.json)")
        if name:
            self._session.reload(profile=None if name == _EACH_LINES_OWN else name)

    def _choose_time(self, typed: str | None = None) -> None:
        now = self._session.options.as_of
        question = "A time such as 2026-10-02T14:05Z, or now. Leave it empty for the end of the log."
        self._ask(question, typed or ("" if now is None else iso_time(now)), self._use_time)

    def _use_time(self, text: str) -> None:
        try:
            self._session.reload(as_of=require_time(text.strip()) if text.strip() else None)
        except InspectorError as error:
            show_error(self._window, "Not a time", str(error)).finished.connect(
                lambda: self._choose_time(text)
            )

    def _is_on(self, option: str) -> bool:
        return bool(getattr(self._session.options, option))

    def _switch(self, option: str) -> None:
        self._session.reload(**{option: not self._is_on(option)})

    def _ask(
        self, question: str, answer: str, then: Callable[[str], None], choices: list[str] | None = None
    ) -> None:
        dialog = QInputDialog(self._window)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Judge the logs")
        dialog.setLabelText(question)
        if choices:
            dialog.setComboBoxItems(choices)
        dialog.setTextValue(answer or (choices[0] if choices else ""))
        dialog.textValueSelected.connect(then)
        dialog.open()
