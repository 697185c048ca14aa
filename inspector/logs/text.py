"""A log as the readers get it: numbered lines, read once from first to last."""

from collections.abc import Callable, Generator, Iterator
from itertools import chain, count, repeat

from inspector.decoding import stream_lines
from inspector.limits import LimitError
from inspector.logs.containers.packing import DAMAGE, damage, unpacked
from inspector.logs.containers.rotation import PACKED
from inspector.logs.containers.sources import Source
from inspector.logs.entry import Unread
from inspector.logs.neighbours import Neighbours

# Its number in the file, its text, the time that a container put round it, and whether its end may be missing.
LogLine = tuple[int, str, str | None, bool]

_OPENING_LINES, _OPENING_WIDTH = 500, 100_000


class LogText:
    def __init__(
        self, source: Source, growing: bool, step: Callable[[int], object], neighbours: Neighbours
    ) -> None:
        self.source, self._step, self.neighbours = source, step, neighbours
        self.file_name = PACKED.sub("", source.file_name).lower()
        self.growing = growing and not source.member and not PACKED.search(source.file_name)
        self.failure: Unread | None = None  # what ended the reading early
        self.unended = ""  # the last line, once it is reached, if it has no line end
        self._last_number = 0
        self.head = b""  # its first bytes, unpacked
        self._pages = self._read()
        self._start = next(self._pages, [])
        # Enough to tell the format by.
        self.opening = [line[:_OPENING_WIDTH] for line in self._start[:_OPENING_LINES] or [self.unended]]
        self.first = next((line.strip() for line in chain(self._start, [self.unended]) if line.strip()), "")

    def _read(self) -> Generator[list[str], None, None]:
        whole = 0
        try:
            with self.source.open() as stream:
                pieces = unpacked(stream)
                self.head = next(pieces, b"")
                for lines, is_last in stream_lines(chain([self.head], pieces), self.growing):
                    if is_last:
                        self._last_number, self.unended = whole + len(lines), lines.pop()
                    whole += len(lines)
                    self._step(sum(map(len, lines)))
                    if lines:
                        yield lines
        except (LimitError, *DAMAGE) as error:
            self.failure = Unread(self.source.name, None, damage(error), whole=True)

    def lines(self, even_unfinished: bool = False) -> Iterator[LogLine]:
        def last() -> Iterator[LogLine]:
            if self.unended and (even_unfinished or not self.growing):
                yield self._last_number, self.unended, None, True

        whole = chain(self._start, chain.from_iterable(self._pages))
        return chain(zip(count(1), whole, repeat(None), repeat(False)), last())

    def close(self) -> None:
        self._pages.close()
