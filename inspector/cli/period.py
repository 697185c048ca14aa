"""`handover reconcile` and `close`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from inspector.cli import loading
from inspector.cli.ledger import LedgerOption, ListFormat, NameOption, unlock
from inspector.cli.progress import working
from inspector.errors import InspectorError

app = typer.Typer()


@app.command()
@loading.opens_logs
def reconcile(
    ctx: typer.Context,
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH...]", help="Logs, or an engagement.")
    ] = None,
    statement: loading.Statements = None,
    form: Annotated[ListFormat, typer.Option("--format", help="How to write it.")] = ListFormat.text,
    output: Annotated[Path | None, typer.Option("-o", "--output", help="Write to this file.")] = None,
    query: loading.Filter = None,
    ledger: LedgerOption = None,
    strict: Annotated[bool, typer.Option("--strict", help="Also exit 1 if a chain needs reading.")] = False,
) -> None:
    """Line up approvals, acts and debits. Exits 0 if all is as approved or not due, 1 if not, 2 if a file is unread."""
    from inspector.reports.reconciled import reconciled_json, reconciled_text
    from inspector.signoff.ledger.ledger import Ledger
    from inspector.signoff.period.study import PeriodStudy
    from inspector.values.characters import visible
    from inspector.workspace.filters.query import select

    if not (paths or statement or ctx.params["record"]):
        raise InspectorError("Name logs, an engagement, approvals or a statement to reconcile.")
    with loading.open_logs(paths or [], ctx.params) as workspace:
        chains = select(workspace.summaries, query or "")
        with working("Reconciling"):
            study = PeriodStudy(workspace, Ledger(loading.ledger_of(workspace, ledger)).verify())
            rows = study.reconciliation.about(chains.ids()) if query else study.reconciliation.rows
        with loading.destination(output, workspace) as out:
            write = reconciled_json if form is ListFormat.json else reconciled_text
            out.writelines(piece.encode("utf-8", "backslashreplace") for piece in write(study, rows))
        lost, is_doubted = study.lost(), strict and chains.total("c.verdict = 'needs-reading'")
        if paths and not (lost or workspace.summaries or study.reconciliation.rows or workspace.log_files()):
            lost = ["There is nothing to reconcile: no message was found."]
    for reason in lost:
        print(f"handover: {visible(reason)}", file=sys.stderr)
    raise typer.Exit(2 if lost else int(bool(is_doubted) or any(row.is_exception for row in rows)))


@app.command()
def close(
    engagement: Annotated[Path, typer.Argument(help="An engagement file.")],
    key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Sign with this key. Without it, only check.")
    ] = None,
    acknowledge: Annotated[
        bool, typer.Option("--acknowledge", help="Close though exceptions are not reviewed.")
    ] = False,
    name: NameOption = None,
    ledger: LedgerOption = None,
) -> None:
    """Sign the close of a period, or say whether it still holds. Exits 1 if it does not."""
    from inspector.signoff.ledger.ledger import Ledger
    from inspector.signoff.period.closing import close_standing, sign_close
    from inspector.signoff.period.study import PeriodStudy
    from inspector.values.characters import visible

    with loading.open_logs([engagement], {}) as workspace:
        if workspace.engagement is None:
            raise InspectorError(f"{engagement}: name an engagement, whose file ends in .engagement.json.")
        book = Ledger(loading.ledger_of(workspace, ledger))
        with working("Reconciling"):
            study = PeriodStudy(workspace, book.verify())
            standing = close_standing(study)
        if key and (standing is None or standing.changes):
            standing = sign_close(book, unlock(key, name), study, acknowledge)
    if standing is None:
        raise InspectorError(
            f"{engagement}: the ledger holds no close of this period. Give --key to sign one."
        )
    print(visible(str(standing)), f"Checkpoint: {book.known.checkpoint}", sep="\n")
    raise typer.Exit(int(bool(standing.changes)))
