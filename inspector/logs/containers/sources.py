"""Finding the logs in files, folders and archives."""

import io
import os
import posixpath
import re
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO

from inspector.folders import is_engagement
from inspector.limits import ARCHIVE_DEPTH, DOCUMENT_SIZE, MIB, LimitError
from inspector.logs.containers.archives import Archive, Member, is_archive
from inspector.logs.containers.packing import DAMAGE as DAMAGE
from inspector.logs.containers.packing import damage, head
from inspector.logs.containers.rotation import rotation
from inspector.logs.entry import Unread
from inspector.values.characters import visible

CHAIN_FILE = "chain.json"

Stamp = tuple[int, int, int, int]  # size, inode, and the two times of change

_BESIDE_A_LOG = re.compile(r"\.(record|actlog|preplog|truth)\.jsonl?$")
_DOCUMENTATION = re.compile(r"(readme|licen[cs]e|notice|changelog)(\.(md|txt|rst|html))?", re.IGNORECASE)
_LOG_NAME = re.compile(r"\.(log|jsonl|ndjson|rw|rw1)$|^chain\.json", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Source:
    """A file, a member of an archive, or text that was pasted."""

    name: str
    path: Path | None = None  # of a member, that of the outermost archive
    member: str | None = None
    data: bytes | None = None
    size: int = 0
    chosen: bool = True  # named by the user, not met in a folder
    archive: "Source | None" = None  # that it is a member of
    position: int = 0  # among that archive's members

    @property
    def file_name(self) -> str:
        return posixpath.basename(self.member) if self.member else self.path.name if self.path else self.name

    @property
    def short_name(self) -> str:
        """Enough to find the file in a sentence: every chain folder's file has the same name."""
        return "/".join(Path(self.name).parts[-2:]) if self.file_name == CHAIN_FILE else self.file_name

    @property
    def family(self) -> str:
        """The same for a log and the files that it was rotated to."""
        live_name = rotation(self.file_name).live_name
        if self.archive and self.member:
            return posixpath.join(self.archive.name, posixpath.dirname(self.member), live_name)
        return str(Path(os.path.realpath(self.path.parent), live_name)) if self.path else self.name

    @property
    def should_be_log(self) -> bool:
        return self.chosen or _LOG_NAME.search(rotation(self.file_name).live_name) is not None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The bytes as stored, still compressed if they are."""
        if self.archive:
            archive = _opened(self.archive)
            if self.position >= len(archive.members) or archive.members[self.position].name != self.member:
                raise ValueError("it changed while it was read")
            with archive.open(self.position) as stream:
                yield stream
        elif self.path:
            with self.path.open("rb") as stream:
                yield stream
        else:
            yield io.BytesIO(self.data or b"")

    def beside(self, relative: str) -> "Source | None":
        """Another file, by its path from this one's folder."""
        if self.archive and self.member:
            archive = _opened(self.archive)
            name = posixpath.normpath(posixpath.join(posixpath.dirname(self.member), relative))
            position = archive.positions.get(name)
            if position is not None and (link := archive.members[position].link):
                position = archive.positions.get(link)
            if position is None or archive.members[position].link or archive.members[position].special:
                return None
            return _member_source(self.archive, archive.members[position], position)
        if self.path is None:
            return None
        path = Path(os.path.normpath(self.path.absolute().parent / relative))
        shown = self.path.parent / relative if ".." not in relative else path
        try:
            return Source(str(shown), path, size=path.stat().st_size) if path.is_file() else None
        except (OSError, ValueError):
            return None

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


def _opened(source: Source) -> Archive:
    """Listing an archive once for each member would be quadratic. No two readers share a place in it."""
    return _archive(source, stamp(source), os.getpid(), threading.get_ident())


@lru_cache(maxsize=16)
def _archive(source: Source, _stamp: Stamp | None, _process: int, _thread: int) -> Archive:
    with source.open() as stream:
        if source.path and not source.archive and is_archive(stream.read(512)):
            return Archive(source.path.open("rb"), in_place=True)
        stream.seek(0)
        return Archive(stream, in_place=False)


def close_archives() -> None:
    _archive.cache_clear()


def discover(paths: Iterable[Path]) -> Iterator[Source | Unread]:
    """Every candidate log once, in a stable order. A family's files come together, oldest first."""
    families: dict[str, list[Source]] = {}
    for found in _candidates(paths):
        if isinstance(found, Unread):
            yield found
        else:
            families.setdefault(found.family, []).append(found)
    for family in families.values():
        yield from sorted(family, key=lambda source: rotation(source.file_name).age)


def _candidates(paths: Iterable[Path]) -> Iterator[Source | Unread]:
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
                    yield from _file(path, status.st_size, chosen)
            except DAMAGE as error:
                yield Unread(str(path), None, damage(error), whole=True)


def _walk(root: Path, problems: list[OSError]) -> Iterator[Path]:
    for folder, folders, names in os.walk(root, onerror=problems.append):
        if CHAIN_FILE in names:  # the rest of a chain folder is prompts, drafts and grades
            folders.clear()
            yield Path(folder, CHAIN_FILE)
            continue
        folders[:] = sorted(name for name in folders if not _hidden(name))
        yield from (Path(folder, name) for name in sorted(names) if _wanted(name))


def _hidden(name: str) -> bool:
    return name.startswith((".", "__", "~$"))


def _wanted(name: str) -> bool:
    is_ours = _BESIDE_A_LOG.search(name) or is_engagement(name)
    return not (_hidden(name) or is_ours or _DOCUMENTATION.fullmatch(name))


def _file(path: Path, size: int, chosen: bool) -> Iterator[Source | Unread]:
    if path.is_file():
        yield from _logs_in(Source(str(path), path, size=size, chosen=chosen))
    elif chosen:  # a pipe can be read only once
        with path.open("rb") as stream:
            data = stream.read(DOCUMENT_SIZE + 1)
        if len(data) > DOCUMENT_SIZE:
            reason = f"It is larger than the limit of {DOCUMENT_SIZE // MIB} MiB for a pipe."
            yield Unread(str(path), None, reason, whole=True)
        else:
            yield from _logs_in(Source(str(path), data=data, size=len(data)))


def _logs_in(source: Source, depth: int = 0) -> Iterator[Source | Unread]:
    """The source itself, or each of its members if it is an archive."""
    try:
        archive = _opened(source) if _is_archive(source) else None
    except (LimitError, *DAMAGE) as error:
        yield Unread(source.name, None, damage(error), whole=True)
        return
    if archive is None or "[Content_Types].xml" in archive.positions:
        yield source
    elif depth == ARCHIVE_DEPTH:
        reason = f"Archives are nested deeper than the limit of {ARCHIVE_DEPTH} levels."
        yield Unread(source.name, None, reason, whole=True)
    else:
        yield from _members(source, archive, depth)


def _is_archive(source: Source) -> bool:
    try:
        with source.open() as stream:
            return is_archive(head(stream))
    except (LimitError, *DAMAGE):
        return False  # reading it saves what can be saved, and says what is wrong


def _member_source(archive: Source, member: Member, position: int, suffix: str = "") -> Source:
    name = f"{archive.name}/{visible(member.name)}{suffix}"
    return Source(name, archive.path, member.name, None, member.size, False, archive, position)


def _members(outer: Source, archive: Archive, depth: int) -> Iterator[Source | Unread]:
    if archive.fault:
        yield Unread(outer.name, None, archive.fault, whole=True)
    elif not archive.members:
        yield Unread(outer.name, None, "The archive is empty.", whole=outer.chosen, foreign=not outer.chosen)
    beside = _sidecar_names(archive.positions)
    copies: Counter[str] = Counter()
    for position, member in sorted(enumerate(archive.members), key=lambda pair: pair[1].name):
        is_last, suffix = archive.positions[member.name] == position, ""
        while not is_last and (not suffix or member.name + suffix in archive.positions):
            copies[member.name] += 1
            suffix = f" (earlier copy {copies[member.name]})"
        source = _member_source(outer, member, position, suffix)
        if member.link is not None:
            lost = source.should_be_log and member.link not in archive.positions
            reason = f"It is a link to {visible(member.link)}, and is not followed."
            yield Unread(source.name, None, reason, whole=lost, foreign=not lost)
        elif is_last and member.name in beside:
            continue  # it is read with its log
        elif why := _why_passed_over(member, archive):
            yield Unread(source.name, None, f"This is not a chain log: it is {why}.", foreign=True)
        else:
            yield from _logs_in(source, depth + 1)


def sidecar_names(file_name: str) -> list[tuple[str, str]]:
    """What a file beside this log may hold, and its name. Of two of a kind, the later counts."""
    if file_name == CHAIN_FILE:
        return [("meta", "meta.json"), ("grade", "grade.json")]
    own, family = (
        re.sub(r"(\.\w+)?(\.(gz|xz|bz2|zstd?))?$", "", name, count=1)
        for name in (file_name, rotation(file_name).live_name)
    )
    kinds = ("record", "actlog", "preplog")
    return [("record", f"{family}.record.json"), *((kind, f"{own}.{kind}.json") for kind in kinds)]


def _sidecar_names(names: Iterable[str]) -> set[str]:
    logs = (posixpath.split(name) for name in names if not _BESIDE_A_LOG.search(name))
    return {posixpath.join(folder, beside) for folder, log in logs for _, beside in sidecar_names(log)}


def _why_passed_over(member: Member, archive: Archive) -> str | None:
    *folders, last = member.name.split("/")
    if member.special:
        return "a device or a pipe"
    if last.startswith("._") or "__MACOSX" in folders:
        return "a note that macOS keeps about a file"
    if _BESIDE_A_LOG.search(last):
        return "of use only beside its log"
    if _DOCUMENTATION.fullmatch(last):
        return "documentation"
    above = ("/".join([*folders[:depth], CHAIN_FILE]) for depth in range(len(folders) + 1))
    in_chain_folder = any(name != member.name and name in archive.positions for name in above)
    return "one of a chain folder's working files" if in_chain_folder else None
