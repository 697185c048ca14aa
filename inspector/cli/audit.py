"""`handover audit`."""

import sys
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from inspector.cli import loading
from inspector.errors import InspectorError
from inspector.protocol.finding import has_error

if TYPE_CHECKING:
    pass

app = typer.Typer()


class Format(StrEnum):
    text = "text"
    json = "json"
    csv = "csv"
    xlsx = "xlsx"
    html = "html"


@app.command()
@loading.opens_logs
def audit(
    ctx: typer.Context,
    paths: loading.Paths,
    form: Annotated[Format, typer.Option("--format", help="How to write the audit.")] = Format.text,
    output: Annotated[Path | None, typer.Option("-o", "--output", help="Write to this file.")] = None,
    query: loading.Filter = None,
    count_tokens: Annotated[
        bool, typer.Option("--count-tokens", help="In JSON, count unrecorded tokens.")
    ] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Also exit 1 if a chain needs reading.")] = False,
) -> None:
    """Rebuild and judge every chain. Exits 0 with no error, 1 with any, 2 if a log could not be read."""
    if query:
        from inspector.workspace.filters.query import compile_filter, select

        compile_filter(query)  # a typo should not cost a whole load
    if count_tokens:
        from inspector.workbench import tokens

        if not tokens.is_available("o200k_base"):
            print(f"handover: {tokens.REMEDY}", file=sys.stderr)
    if form is Format.xlsx and output is None and sys.stdout.isatty():
        raise InspectorError("A workbook cannot be shown in a terminal. Name a file with -o.")

    with loading.open_logs(paths, ctx.params) as workspace:
        everything = workspace.summaries
        summaries = select(everything, query) if query else everything
        with loading.destination(output, workspace) as out:
            if form is Format.json:
                from inspector.reports.audit_json import audit_json

                out.writelines(piece.encode() for piece in audit_json(workspace, summaries, count_tokens))
            elif form is Format.text:
                from inspector.reports.audit_text import audit_text

                pieces = audit_text(workspace, summaries)
                while text := "".join(islice(pieces, 1000)):  # output may be unbuffered
                    out.write(text.encode("utf-8", "backslashreplace"))
            else:
                from inspector.reports.document.export import write_report

                write_report(workspace, summaries, form.value, out, query, loading.ledger_of(workspace, None))
        lost = [unread for unread in workspace.unread if unread.whole]
        failing = "c.errors OR c.verdict = 'needs-reading'" if strict else "c.errors"
        has_failed = bool(summaries.total(failing) or has_error(workspace.findings))
    for unread in lost:
        print(f"handover: {unread}", file=sys.stderr)
    if not everything and not lost:
        print("handover: There is nothing to audit: no RW1 message was found.", file=sys.stderr)
    raise typer.Exit(2 if lost or not everything else int(has_failed))
