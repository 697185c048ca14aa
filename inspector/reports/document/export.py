"""Writing a report."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from inspector.files import writing
from inspector.outputs import is_pack, is_report
from inspector.reports.document.report import Report
from inspector.reports.document.sheets import write_csv, write_xlsx

if TYPE_CHECKING:
    from inspector.signoff.ledger.ledger import Ledger
    from inspector.workspace.summary import Summary
    from inspector.workspace.workspace import Workspace


def write_report(
    workspace: Workspace,
    summaries: Sequence[Summary],
    format: str,
    out: BinaryIO,
    query: str | None = None,
    ledger: Ledger | str | None = None,
    by: str = "form",
    cancelled: Callable[[], bool] = bool,
    appendix: bool | None = None,
) -> None:
    """`format` is html, csv or xlsx. Decisions come from `ledger`, by default the user's own."""
    from inspector.reports.document.page import write_page

    writer = {"html": write_page, "csv": write_csv, "xlsx": write_xlsx}[format]
    writer(Report(workspace, summaries, query, ledger, by, cancelled, appendix), out)


def saving(
    path: Path, workspace: Workspace, ledger: Ledger, pack: bool = False
) -> AbstractContextManager[BinaryIO]:
    """A file that takes its name only once it is whole, and never takes the place of evidence."""
    inputs = [*workspace.paths, *workspace.options.files(), Path(ledger.name)]
    return writing(path, inputs, lambda there: is_report(there) or (pack and is_pack(there)))
