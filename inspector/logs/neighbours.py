"""What a log learns from those opened with it. A trace's run may be cut over several files."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple


class StoredSpan(NamedTuple):
    run: str
    id: str
    start: float | None
    end: float | None
    first: float | None  # the time of its first event, if it has any
    content: bytes


class Neighbours:
    """For a log that is read alone. The index has a kind that knows the other files."""

    def __init__(self) -> None:
        self.share_a_story = False  # the log's spans and theirs tell of something, in whichever file

    def swap(self, own: Iterable[StoredSpan]) -> Iterator[tuple[int, StoredSpan]]:
        """The spans that its runs have in other files, as written, each with how many files later it stands."""
        return iter(())

    def is_too_scattered(self, run: str) -> bool:
        """Whether the run is past the limit, so that none of its spans is lent."""
        return False
