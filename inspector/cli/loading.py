"""The options that every verb which opens logs shares, and the opening itself."""

import functools
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO

import typer

from inspector.cli.progress import reading, working
from inspector.errors import InspectorError
from inspector.files import writing
from inspector.folders import is_engagement

if TYPE_CHECKING:
    from inspector.workspace.options import Options
    from inspector.workspace.workspace import Workspace

Paths = Annotated[
    list[Path], typer.Argument(metavar="PATH...", help="Log files, archives or folders, or an engagement.")
]
ProfileOption = Annotated[
    str | None, typer.Option("--profile", metavar="NAME|FILE", help="The profile to read under.")
]
Records = Annotated[
    list[Path] | None, typer.Option("--record", help="Approval records: CSV, a workbook or JSON.")
]
Masters = Annotated[
    list[Path] | None, typer.Option("--master", help="A supplier master: CSV, a workbook or JSON.")
]
Statements = Annotated[
    list[Path] | None,
    typer.Option("--statement", help="A bank statement: CAMT.053, MT940, OFX, CSV or a workbook."),
]
ColumnOption = Annotated[
    list[str] | None, typer.Option("--column", metavar="HEADING=SLOT", help="Map a column of the books.")
]
ToolOption = Annotated[
    list[str] | None,
    typer.Option("--tool", metavar="NAME=ASK", help="Say what a tool does: an ask, look-up or transfer."),
]
DayFirst = Annotated[
    bool | None, typer.Option("--day-first/--month-first", help="How the books write 03/10/2026.")
]
Documents = Annotated[Path | None, typer.Option("--documents", help="The folder of cited documents.")]
AsOf = Annotated[str | None, typer.Option("--as-of", metavar="TIME", help="Judge deadlines at this time.")]
OneRun = Annotated[bool, typer.Option("--one-run", help="Look for double acts across chain folders too.")]
LinesAreRecord = Annotated[bool, typer.Option("--lines-are-record", help="Apply the profile's status rules.")]
JobsOption = Annotated[
    int | None, typer.Option("--jobs", min=1, help="Worker processes; one for each core by default.")
]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Neither read nor write the index.")]
Filter = Annotated[str | None, typer.Option("--filter", metavar="QUERY", help="Only the chains that match.")]


_SHARED: dict[str, tuple[object, object]] = {
    "profile": (ProfileOption, None), "record": (Records, None), "master": (Masters, None),
    "column": (ColumnOption, None), "tool": (ToolOption, None), "day_first": (DayFirst, None),
    "documents": (Documents, None), "as_of": (AsOf, None), "one_run": (OneRun, False),
    "lines_are_record": (LinesAreRecord, False), "jobs": (JobsOption, None), "no_cache": (NoCache, False),
}  # fmt: skip


def opens_logs(verb: Callable[..., None]) -> Callable[..., None]:
    """Give a verb the shared options. It passes them to `open_logs` as `ctx.params`."""

    @functools.wraps(verb)
    def run(**given: object) -> None:
        verb(**{name: value for name, value in given.items() if name not in _SHARED})

    own, keyword = inspect.signature(verb), inspect.Parameter.KEYWORD_ONLY
    shared = [
        inspect.Parameter(name, keyword, default=d, annotation=kind) for name, (kind, d) in _SHARED.items()
    ]
    run.__signature__ = own.replace(parameters=[*own.parameters.values(), *shared])  # type: ignore[attr-defined]
    return run


def open_logs(paths: list[Path], given: dict[str, Any]) -> "Workspace":
    """An engagement among the paths brings its own logs and choices. Options add to those, or replace them."""
    from inspector.workspace.matchings import with_matchings
    from inspector.workspace.workspace import Workspace

    named, logs = (
        [path for path in paths if is_engagement(path)],
        [path for path in paths if not is_engagement(path)],
    )
    if named[1:]:
        raise InspectorError(f"{named[1]}: only one engagement can be opened at a time.")
    if named:
        from inspector.workspace.engagement import read_engagement

        engagement = read_engagement(named[0])
        workspace = Workspace([*engagement.log_paths(), *logs], engagement.options().adding(_options(given)))
        workspace.engage(engagement)
    else:
        workspace = Workspace(logs, with_matchings(_options(given)))
    with reading() as show:
        workspace.load(show)
    if "reviewed" in (given.get("query") or given.get("filter_") or "").lower():  # the ledger is slow to load
        from inspector.signoff.ledger.ledger import Ledger
        from inspector.signoff.period.reviews import Reviews

        workspace.marks.reviewed = Reviews(
            Ledger(ledger_of(workspace, given.get("ledger"))).verify()
        ).by_evidence
    return workspace


def ledger_of(workspace: "Workspace", given: str | None) -> str | None:
    return given or (workspace.engagement.ledger_location() if workspace.engagement else None)


@contextmanager
def destination(output: Path | None, workspace: "Workspace") -> Iterator[BinaryIO]:
    if output is None:
        with working("Writing", prints=True):
            yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with writing(output, [*workspace.paths, *workspace.options.files()]) as stream, working("Writing"):
        yield stream


def columns_of(pairs: list[str] | None) -> dict[str, str | None]:
    columns = {}
    for pair in pairs or ():
        heading, equals, slot = pair.rpartition("=")
        if not equals:
            raise InspectorError(f"--column {pair}: write HEADING=SLOT, or HEADING= to ignore the column.")
        columns[heading] = slot or None
    return columns


def _options(given: dict[str, Any]) -> "Options":
    from inspector.values.times import require_time
    from inspector.workspace.options import Options

    def paths(name: str) -> tuple[Path, ...]:
        return tuple(map(Path, given.get(name) or ()))

    tools = {}
    for pair in given.get("tool") or ():
        name, _, ask = pair.rpartition("=")
        if not (name and ask):
            raise InspectorError(f"--tool {pair}: write NAME=ASK, NAME=look-up or NAME=transfer.")
        tools[name] = ask
    return Options(
        profile=given.get("profile"),
        records=paths("record"),
        masters=paths("master"),
        statements=paths("statement"),
        columns=columns_of(given.get("column")),
        tools=tools,
        day_first=given.get("day_first"),
        documents=Path(given["documents"]) if given.get("documents") else None,
        as_of=require_time(given["as_of"]) if given.get("as_of") else None,
        one_run=bool(given.get("one_run")),
        lines_are_record=bool(given.get("lines_are_record")),
        jobs=given.get("jobs"),
        cache=not given.get("no_cache"),
    )
