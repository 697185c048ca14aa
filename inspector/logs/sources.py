"""Finding the logs in files, folders and archives. Archives are read in place."""

import gzip
import io
import os
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO

from inspector.limits import DOCUMENT_SIZE, MIB, LimitError, check_unpacked
from inspector.logs.entry import Unread

# The first chunk tells what kind of file this is. Small ones after it stay in the processor's cache.
FIRST_CHUNK, _CHUNK = 256 * 1024, 48 * 1024
CHAIN_FILE = "chain.json"
# What a damaged file or archive can raise while it is read.
DAMAGE = (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError, ValueError, KeyError)

Stamp = tuple[int, int, int, int]  # size, inode, and the two times of change

_BESIDE_A_LOG = re.compile(r"\.(record|actlog|preplog|truth)\.jsonl?$")
_DOCUMENTATION = re.compile(r"(readme|licen[cs]e|notice|changelog)(\.\w+)?", re.IGNORECASE)
_LOG_NAME = re.compile(r"\.(log|jsonl|ndjson|rw|rw1)([.-]\d+)?(\.gz)?$|^chain\.json", re.IGNORECASE)


@lru_cache(maxsize=2)
def _archive(path: Path, _stamp: tuple[int, int]) -> zipfile.ZipFile:
    """Reading an archive's directory once for each member would be quadratic."""
    return zipfile.ZipFile(path)


def _open_archive(path: Path) -> zipfile.ZipFile:
    status = path.stat()
    return _archive(path, (status.st_mtime_ns, status.st_size))


def close_archives() -> None:
    _archive.cache_clear()


@dataclass(frozen=True, slots=True)
class Source:
    """A file, a member of a zip archive, or text that was pasted."""

    name: str
    path: Path | None = None
    member: str | None = None
    data: bytes | None = None
    size: int = 0
    chosen: bool = True  # named by the user, not met in a folder

    @property
    def file_name(self) -> str:
        return posixpath.basename(self.member) if self.member else self.path.name if self.path else self.name

    @property
    def short_name(self) -> str:
        """Enough to find the file in a sentence: every chain folder's file has the same name."""
        return "/".join(Path(self.name).parts[-2:]) if self.file_name == CHAIN_FILE else self.file_name

    @property
    def should_be_log(self) -> bool:
        return self.chosen or _LOG_NAME.search(self.file_name) is not None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The bytes as stored, still compressed if they are gzip."""
        if self.path is None:
            yield io.BytesIO(self.data or b"")
        elif self.member is None:
            with self.path.open("rb") as stream:
                yield stream
        else:
            archive = _open_archive(self.path)
            info = archive.getinfo(self.member)
            check_unpacked(info.file_size, info.compress_size)
            with archive.open(info) as stream:
                yield stream

    def beside(self, relative: str) -> "Source | None":
        """Another file, by its path from this one's folder."""
        if self.path is None:
            return None
        if self.member is None:
            path = Path(os.path.normpath(self.path.absolute().parent / relative))
            shown = self.path.parent / relative if ".." not in relative else path
            try:
                return Source(str(shown), path, size=path.stat().st_size) if path.is_file() else None
            except (OSError, ValueError):
                return None
        member = posixpath.normpath(posixpath.join(posixpath.dirname(self.member), relative))
        info = _open_archive(self.path).NameToInfo.get(member)
        return Source(f"{self.path}/{member}", self.path, member, size=info.file_size) if info else None

    def read(self) -> bytes:
        if self.size > DOCUMENT_SIZE:
            raise LimitError(f"It is larger than the limit of {DOCUMENT_SIZE // MIB} MiB for one document.")
        with self.open() as stream:
            return stream.read()


def stamp(source: Source) -> Stamp | None:
    try:
        status = source.path.stat() if source.path else None
    except OSError:
        return None
    return status and (status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns)


def chunks(stream: IO[bytes], packed_size: int, later: int = _CHUNK) -> Iterator[bytes]:
    """The stream's content, unpacked if it is gzip."""
    size = FIRST_CHUNK
    first = stream.read(size)
    if not first.startswith(b"\x1f\x8b"):
        while first:
            yield first
            first = stream.read(later)
        return
    stream.seek(0)
    total = 0
    with gzip.GzipFile(fileobj=stream) as unpacked:
        # read1 gives up what it has before it meets a cut-off end.
        pending = b""
        try:
            while piece := unpacked.read1(size):
                total += len(piece)
                check_unpacked(total, packed_size)
                if len(pending := pending + piece) >= size:
                    yield pending
                    pending, size = b"", later
        except DAMAGE:
            yield pending
            raise
        yield pending


def discover(paths: Iterable[Path]) -> Iterator[Source | Unread]:
    """Every candidate log once, in a stable order."""
    seen: set[tuple[int, int] | Path] = set()
    for root in paths:
        problems: list[OSError] = []
        files = [(p, False) for p in _walk(root, problems)] if root.is_dir() else [(root, True)]
        yield from (
            Unread(str(e.filename), None, f"The folder cannot be read: {e.strerror}.", True) for e in problems
        )
        for path, chosen in files:
            try:
                status = path.stat()
                identity = (status.st_dev, status.st_ino) if status.st_ino else path.resolve()
                if identity not in seen:
                    seen.add(identity)
                    yield from _sources(path, status.st_size, chosen)
            except DAMAGE as error:
                yield Unread(str(path), None, damage(error), whole=True)


def damage(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"It cannot be read: {error.strerror}."
    if isinstance(error, EOFError):
        return "The archive is cut off, so its end is lost."
    return f"The archive is damaged or locked: {error}."


def _sources(path: Path, size: int, chosen: bool) -> Iterator[Source]:
    if not path.is_file():  # a pipe can be read only once
        if chosen:
            with path.open("rb") as stream:
                data = stream.read(DOCUMENT_SIZE)
            yield Source(str(path), data=data, size=len(data))
        return
    with path.open("rb") as stream:
        zipped = stream.read(4) == b"PK\x03\x04"
    if not zipped or "[Content_Types].xml" in (members := _open_archive(path).NameToInfo):
        yield Source(str(path), path, size=size, chosen=chosen)
        return
    trials = {posixpath.dirname(name) for name in members if posixpath.basename(name) == CHAIN_FILE}
    for name in sorted(members):
        *folders, last = name.split("/")
        above = ["/".join(folders[:depth]) for depth in range(len(folders) + 1)]
        inside_trial = any(folder in trials for folder in (above[:-1] if last == CHAIN_FILE else above))
        if last and not inside_trial and _wanted(last) and not any(map(_hidden, folders)):
            yield Source(f"{path}/{name}", path, name, size=members[name].file_size, chosen=False)


def _hidden(name: str) -> bool:
    return name.startswith((".", "__", "~$"))


def _wanted(name: str) -> bool:
    return not (_hidden(name) or _BESIDE_A_LOG.search(name) or _DOCUMENTATION.fullmatch(name))


def _walk(root: Path, problems: list[OSError]) -> Iterator[Path]:
    for folder, folders, names in os.walk(root, onerror=problems.append):
        if CHAIN_FILE in names:  # the rest of a chain folder is prompts, drafts and grades
            folders.clear()
            yield Path(folder, CHAIN_FILE)
            continue
        folders[:] = sorted(name for name in folders if not _hidden(name))
        yield from (Path(folder, name) for name in sorted(names) if _wanted(name))
