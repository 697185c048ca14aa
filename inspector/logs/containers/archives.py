"""The members of zip and tar archives. Nothing is unpacked under its own name."""

import posixpath
import sys
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from stat import S_ISLNK
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

from inspector.limits import MIB, LimitError, check_unpacked
from inspector.logs.containers.packing import DAMAGE, damage, unpacked

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:  # the standard one cannot unpack Zstandard, which inspect_ai's logs use
    from backports.zstd import ZstdError, zipfile


class Member(NamedTuple):
    name: str
    size: int
    link: str | None = None  # the name that it points to
    special: bool = False  # a device or a pipe


def is_archive(head: bytes) -> bool:
    return (head.startswith(b"PK") and head[2:4] in (b"\x03\x04", b"\x05\x06")) or _is_tar(head)


def _is_tar(head: bytes) -> bool:
    try:
        tarfile.TarInfo.frombuf(head[:512], "utf-8", "replace")
    except (tarfile.HeaderError, ValueError):
        return False
    return True


def _tidy(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/")).lstrip("/")


def _pointing(name: str, target: str) -> str:
    return _tidy(posixpath.join(posixpath.dirname(name), target))


@contextmanager
def _as_damage() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, ZstdError, tarfile.TarError, RuntimeError, OverflowError) as error:
        raise ValueError(error) from error


class Archive:
    """Opened once. A packed one is unpacked to a nameless scratch file, so that any member is a seek away."""

    def __init__(self, stream: IO[bytes], in_place: bool) -> None:
        self.fault: str | None = None  # why members may be missing
        self._file = stream if in_place else self._copy(stream)
        self._zipped: list[zipfile.ZipInfo] = []
        self._tarred: list[tarfile.TarInfo] = []
        self._file.seek(0)
        list_members = self._list_tar if _is_tar(self._file.read(512)) else self._list_zip
        self._file.seek(0)
        with _as_damage():
            self.members = list_members()
        # Of several members with one name the last counts, as it does when they are unpacked.
        self.positions = {member.name: position for position, member in enumerate(self.members)}

    def __del__(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()

    def _copy(self, stream: IO[bytes]) -> IO[bytes]:
        self._file = SpooledTemporaryFile(4 * MIB)  # noqa: SIM115
        try:
            for piece in unpacked(stream):
                self._file.write(piece)
        except (LimitError, *DAMAGE) as error:
            if not self._file.tell():
                raise
            self.fault = damage(error)
        return self._file

    def _list_zip(self) -> list[Member]:
        self._zip = zipfile.ZipFile(self._file)
        self._zipped = [info for info in self._zip.infolist() if not info.filename.endswith(("/", "\\"))]
        return [Member(_tidy(info.filename), info.file_size, self._link(info)) for info in self._zipped]

    def _link(self, info: zipfile.ZipInfo) -> str | None:
        if not S_ISLNK(info.external_attr >> 16) or info.flag_bits & 1:
            return None
        with self._zip.open(info) as stream:
            return _pointing(_tidy(info.filename), stream.read(4096).decode(errors="replace"))

    def _list_tar(self) -> list[Member]:
        self._tar = tarfile.TarFile(fileobj=self._file, errors="replace")
        try:
            while info := self._tar.next():
                self._tarred += () if info.isdir() else [info]
            # A tar that is cut off or broken between two members just seems to end there.
            self._file.seek(self._tar.offset)
            if set(self._file.read(MIB)) != {0}:
                raise tarfile.ReadError("its list of members breaks off")
        except (tarfile.TarError, *DAMAGE) as error:
            self.fault = self.fault or damage(error)
        return list(map(_tar_member, self._tarred))

    @contextmanager
    def open(self, position: int) -> Iterator[IO[bytes]]:
        with _as_damage():
            if self._zipped:
                info = self._zipped[position]
                if info.flag_bits & 1:
                    raise ValueError("this member needs a password")
                check_unpacked(info.file_size, info.compress_size)
                stream = self._zip.open(info)
            else:
                member = self._tarred[position]
                check_unpacked(member.size, sum(size for _, size in member.sparse or [(0, member.size)]))  # type: ignore[misc]
                stream = self._tar.extractfile(member)  # type: ignore[assignment]
            with stream:
                yield stream


def _tar_member(info: tarfile.TarInfo) -> Member:
    name = _tidy(info.name)
    link = _pointing(name, info.linkname) if info.issym() else _tidy(info.linkname) if info.islnk() else None
    return Member(name, info.size, link, special=link is None and not info.isreg())
