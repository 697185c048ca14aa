"""A file's content, unpacked if it is gzip, xz, bzip2 or zstd."""

import io
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import IO, Any

from xopen import xopen

from inspector.limits import PACKING_RATIO, LimitError, check_unpacked

_SIP = 256  # bytes unpacked at a time, since damage loses those in hand
_SIPS = 256  # to a piece
_READ_AHEAD = 256 * 1024  # packed bytes that may have been taken, and not yet unpacked
# What reading a damaged file or archive can raise.
DAMAGE = (OSError, EOFError, ValueError)


class _Counted(io.RawIOBase):
    """It has no name, so only the content tells how it is packed."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.taken = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        self.taken += len(data)
        return len(data)


def _pieces(packed: _Counted, sips: int) -> Iterator[bytes]:
    taken: list[bytes] = []
    try:
        buffered: Any = io.BufferedReader(packed, sips * _SIP)  # a sip would bypass a single buffer
        content: Any = xopen(io.BufferedReader(buffered), "rb", threads=0)
        with content:
            every_sip = iter(partial(content.read1, _SIP), b"")
            while True:
                taken.extend(islice(every_sip, sips))
                if not taken:
                    return
                yield b"".join(taken)
                taken.clear()
    except Exception as error:  # each codec has an error class of its own
        yield b"".join(taken)
        if isinstance(error, DAMAGE):
            raise
        raise ValueError(error) from error


def head(stream: IO[bytes]) -> bytes:
    """Enough of the content to tell an archive by."""
    return next(_pieces(_Counted(stream), 16), b"")


def unpacked(stream: IO[bytes]) -> Iterator[bytes]:
    """Pieces are held back while they may yet pass a limit, so that no time is spent on reading them."""
    packed, total = _Counted(stream), 0
    held: list[bytes] = []
    try:
        for piece in _pieces(packed, _SIPS):
            held.append(piece)
            if (total := total + len(piece)) > packed.taken:
                check_unpacked(total, packed.taken)
            if total <= (packed.taken - _READ_AHEAD) * PACKING_RATIO:
                yield from held
                held = []
    except DAMAGE:
        yield from held
        raise
    yield from held


def damage(error: BaseException) -> str:
    if isinstance(error, LimitError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"It cannot be read: {error.strerror}."
    if isinstance(error, EOFError):
        return "The archive is cut off, so its end is lost."
    return f"The archive is damaged or locked: {error}."
