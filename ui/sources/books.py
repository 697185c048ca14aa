"""What the window remembers of books: how each one's columns were matched, and which logs they judged."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from inspector.workspace.matchings import MATCHINGS, Matching, are_slots
from inspector.workspace.options import Options
from ui.shell.settings import Settings

_USES = "books.logs"
_MOST = 50


def remember_matching(settings: Settings, book: Path, matching: Matching) -> None:
    _keep(settings, MATCHINGS, [book], matching._asdict())


def remember_books(settings: Settings, logs: Sequence[Path], options: Options) -> None:
    records, masters = (
        [str(book.absolute()) for book in books] for books in (options.records, options.masters)
    )
    used = {
        "records": records,
        "masters": masters,
        "columns": dict(options.columns),
        "day_first": options.day_first,
    }
    _keep(settings, _USES, logs, used)


def with_books(settings: Settings, logs: Sequence[Path], options: Options) -> Options:
    """The options, with whatever books these logs were last judged against."""
    match _kept(settings, _USES, logs):
        case {
            "records": list(records),
            "masters": list(masters),
            "columns": dict(columns),
            "day_first": bool() | None as day_first,
        } if are_slots(columns):
            approvals, lists = (tuple(Path(str(name)) for name in names) for names in (records, masters))
            return replace(options, records=approvals, masters=lists, columns=columns, day_first=day_first)
    return options


def _name(paths: Sequence[Path]) -> str:
    return "\n".join(str(path.absolute()) for path in paths)


def _kept(settings: Settings, key: str, paths: Sequence[Path]) -> Any:
    stored: dict[str, Any] = settings.get(key, {})
    return stored.get(_name(paths))


def _keep(settings: Settings, key: str, paths: Sequence[Path], value: object) -> None:
    stored: dict[str, Any] = settings.get(key, {})
    others = [(name, kept) for name, kept in stored.items() if name != _name(paths)]
    settings.set(key, dict([(_name(paths), value), *others][:_MOST]))
