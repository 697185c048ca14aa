"""Saving a report or an evidence pack from the window."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO
from weakref import WeakKeyDictionary

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from inspector.errors import InspectorError
from ui.holds.desk import desk_of
from ui.shell.jobs import Job
from ui.shell.session import Session

if TYPE_CHECKING:
    from inspector.signoff.ledger.ledger import Ledger
    from inspector.workspace.summary import Summary
    from inspector.workspace.workspace import Workspace

_REPORTS = {"html": "Web page", "pdf": "PDF", "xlsx": "Excel workbook", "csv": "CSV"}
_WHOLE = ", with every timeline"
_FOLDER = "export.folder"
_started: WeakKeyDictionary[Session, dict[Job, Path]] = WeakKeyDictionary()


def export_report(session: Session, summaries: Sequence[Summary], parent: QWidget, by: str = "form") -> None:
    """Ask where, and write it in the background. `by` is how a set's overview groups its chains."""
    stem = summaries[0].id if len(summaries) == 1 else "report"
    formats = {name: ending for ending, name in _REPORTS.items()}
    formats |= {f"{name}{_WHOLE}": ending for name, ending in formats.items() if len(summaries) > 1}
    if chosen := _ask(session, parent, "Export a report", stem, formats):
        save_report(session, summaries, chosen[0], by, appendix=_WHOLE in chosen[1] or len(summaries) == 1)


def save_report(
    session: Session, summaries: Sequence[Summary], path: Path, by: str = "form", appendix: bool = True
) -> None:
    """The path's ending chooses the format."""
    chosen, format_ = summaries, path.suffix[1:].lower()
    query = session.filter if chosen is session.matching or chosen == session.matching else None

    def write(workspace: Workspace, ledger: Ledger, out: BinaryIO, job: Job) -> None:
        from inspector.reports.document.export import write_report
        from inspector.reports.document.report import Report
        from ui.holds.pdf import write_pdf

        if format_ == "pdf":
            write_pdf(Report(workspace, chosen, query, ledger, by, job.cancelled, appendix), out)
        else:
            write_report(workspace, chosen, format_, out, query, ledger, by, job.cancelled, appendix)

    _save(session, path, write)


def export_pack(session: Session, summary: Summary, parent: QWidget) -> None:
    def write(workspace: Workspace, ledger: Ledger, out: BinaryIO, _: Job) -> None:
        from inspector.reports.document.report import Report
        from inspector.reports.pack import write_pack

        write_pack(Report(workspace, [summary], ledger=ledger, appendix=True), out)

    if chosen := _ask(
        session, parent, "Save an evidence pack", f"evidence-{summary.id}", {"Zip archive": "zip"}
    ):
        _save(session, chosen[0], write, ". The README inside tells whoever receives it how to verify it.")


def export_register(session: Session, parent: QWidget) -> None:
    def write(workspace: Workspace, ledger: Ledger, out: BinaryIO, _: Job) -> None:
        from inspector.reports.outbox import register_csv
        from inspector.signoff.holds.queue import Queue

        out.write(register_csv(Queue(workspace, ledger.verify())))

    if chosen := _ask(session, parent, "Save the payment register", "payment-register", {"CSV": "csv"}):
        _save(session, chosen[0], write)


def _ask(
    session: Session, parent: QWidget, title: str, stem: str, formats: dict[str, str]
) -> tuple[Path, str] | None:
    """The file, and the name of the format that was chosen."""
    filters = {f"{name} (*.{ending})": ending for name, ending in formats.items()}
    start = Path(session.settings.get(_FOLDER, str(Path.home())), re.sub(r"[^\w-]+", "-", stem)[:80])
    name, kind = QFileDialog.getSaveFileName(parent, title, str(start), ";;".join(filters))
    if not name:
        return None
    path = Path(name)
    session.settings.set(_FOLDER, str(path.parent))
    if path.suffix[1:].lower() in formats.values():
        return path, kind
    # The dialog asked about overwriting only the name as typed, so one with an added ending must be free.
    ending, number = filters.get(kind, next(iter(formats.values()))), 1
    while (free := Path(f"{path}{f'-{number}' * (number > 1)}.{ending}")).exists():
        number += 1
    return free, kind


def _save(
    session: Session, path: Path, write: Callable[[Workspace, Ledger, BinaryIO, Job], None], advice: str = ""
) -> None:
    workspace, desk = session.workspace, desk_of(session)
    if workspace is None:
        return

    def work(job: Job) -> None:
        from inspector.reports.document.export import saving

        with saving(path, workspace, desk.ledger, pack=path.suffix.lower() == ".zip") as out:
            write(workspace, desk.ledger, out, job)
            if job.cancelled():
                raise InspectorError("The export was cancelled.")

    job = session.jobs.start(
        work,
        lambda _: session.announce(f"Saved {path}{advice}", "good"),
        lambda reason: session.announce(f"Nothing was saved. {reason}", "bad"),
        doing=f"Writing {path.name}",
    )
    _started.setdefault(session, {})[job] = path


def may_abandon_exports(session: Session, parent: QWidget) -> bool:
    """Ask, if any is still being written."""
    started = _started.get(session, {})
    unfinished = [path.name for job, path in started.items() if job in session.jobs.doing]
    if not unfinished:
        return True
    box = QMessageBox(QMessageBox.Icon.Question, "An export is not finished", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"Still writing {', '.join(unfinished)}. If you close now, it is not saved.")
    close = box.addButton("Close without it", QMessageBox.ButtonRole.DestructiveRole)
    box.setDefaultButton(box.addButton("Keep writing", QMessageBox.ButtonRole.RejectRole))
    box.exec()
    box.deleteLater()
    return box.clickedButton() is close
