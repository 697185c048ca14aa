"""Telling whether a file still starts with what was read from it."""

import zlib
from typing import NamedTuple

from inspector.limits import MIB
from inspector.logs.sources import Source, chunks


class Checksum(NamedTuple):
    size: int = 0
    crc: int = 0

    def plus(self, data: bytes) -> "Checksum":
        return Checksum(self.size + len(data), zlib.crc32(data, self.crc))

    def opens(self, source: Source) -> bool:
        """Whether these are still the first bytes of the source's content."""
        found = Checksum()
        with source.open() as stream:
            for data in chunks(stream, source.size, 4 * MIB):
                found = found.plus(data[: self.size - found.size])
                if found.size == self.size:
                    break
        return found == self
