"""The `handover` command: arguments and printing only. Each verb imports the engine when it runs."""

import gc
import io
import sys

import typer

from inspector import __version__
from inspector.cli import audit, codec, signoff, stats, workbench
from inspector.errors import InspectorError

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
for _verbs in (audit, stats, signoff, workbench, codec):
    app.add_typer(_verbs.app)


@app.callback(invoke_without_command=True)
def _root(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    """Audit RW1 handover chains, and check single lines."""
    if version:
        print(__version__)
        raise typer.Exit


def main() -> None:
    gc.set_threshold(50_000)  # a load makes millions of small objects, and hardly a cycle
    sys.setswitchinterval(0.0003)  # or workers would wait on the threads that feed them
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="handover")
    except InspectorError as error:
        print(f"handover: {error}", file=sys.stderr)
        sys.exit(2)
