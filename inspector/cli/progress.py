"""Signs of life for a person at a terminal. A pipe or a file gets none."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from inspector.workspace.workspace import Progress


@contextmanager
def reading() -> Iterator[Callable[["Progress"], None] | None]:
    """What to tell of a load's progress. It starts no thread, since a load may fork."""
    if not sys.stderr.isatty():
        yield None
        return
    try:
        yield lambda at: print(
            f"\r{at.fraction:4.0%}  {at.chains:,} chains", end="", file=sys.stderr, flush=True
        )
    finally:
        print("\r\033[K", end="", file=sys.stderr)


@contextmanager
def working(doing: str, prints: bool = False) -> Iterator[None]:
    """A line with the time so far, gone when the work ends. Work that `prints` to the terminal shows itself."""
    if not sys.stderr.isatty() or (prints and sys.stdout.isatty()):
        yield
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), doing, TimeElapsedColumn(), "(Ctrl+C stops it)")
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False
    ) as line:
        line.add_task(doing, total=None)
        yield
