"""One file's part of a run. Every file that holds a part tells the same story, and keeps its own lines of it."""

from collections.abc import Iterable, Iterator

from inspector.limits import SCATTERED_SPANS
from inspector.logs.entry import Entry
from inspector.logs.neighbours import Neighbours
from inspector.logs.readers.traces.shelf import EARLIER, LATER

_SCATTERED = (
    "This run is too long and in too many files to be joined, so each part was read alone. "
    f"Put the parts in one file. The limit is {SCATTERED_SPANS:,} for its spans multiplied by its files."
)
_UNORDERED = (
    "This run stands in several files, and its times do not show what came first. Put the parts in one file."
)


def own_part(story: Iterable[Entry], run: str, neighbours: Neighbours) -> Iterator[Entry]:
    """Where times are equal, the stream goes by the order of the files, which may not be the story's."""
    doubt = _SCATTERED if neighbours.is_too_scattered(run) else None
    last: Entry | None = None
    for entry in story:
        if last and entry.time == last.time and _side(entry) < _side(last):
            doubt = _UNORDERED
        last = entry
        if _side(entry):
            neighbours.share_a_story = True
        elif doubt:
            yield entry._replace(logged=entry.logged._replace(hidden=entry.logged.hidden or doubt))
        else:
            yield entry


def _side(entry: Entry) -> int:
    return {EARLIER: -1, LATER: 1}.get(entry.line, 0)
