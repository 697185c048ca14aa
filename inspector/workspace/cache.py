"""The folder of index files: naming them by what they depend on, and keeping it within its size."""

import hashlib
import json
import os
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import inspector
from inspector.audit.setting import Setting
from inspector.folders import cache_folder
from inspector.logs.sources import Source, stamp
from inspector.workspace.options import Options

SIZE_LIMIT = 2 << 30
SMALLEST = 64 * 1024  # a smaller log is audited faster than it is looked up


def content_hash(source: Source) -> str:
    """SHA-256 of the bytes as stored."""
    hashed = hashlib.sha256()
    with source.open() as stream:
        while data := stream.read(1 << 20):
            hashed.update(data)
    return hashed.hexdigest()


def _key(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:32]


@cache
def _engine() -> str:
    """The version, and the source files' own stamps, so that an edit in a checkout counts as a new engine."""
    files = sorted(Path(inspector.__file__).parent.rglob("*.py"))
    return _key(inspector.__version__, sys.version, [(f.name, f.stat().st_mtime_ns) for f in files])


class Cache:
    def __init__(self, setting: Setting, options: Options) -> None:
        self._folder = cache_folder() / "index"
        self._in_use: set[Path] = set()
        self._setting = _key(
            _engine(),
            setting.catalog.names(),
            [profile.document for profile in setting.catalog.loadable()],
            [(path, content_hash(Source(str(path), path))) for path in (*options.records, *options.masters)],
            len(options.records),
            dict(options.columns),
            [options.profile, options.day_first, options.as_of, options.lines_are_record],
        )

    def path_for(self, source: Source, sidecars: Iterable[Source]) -> Path:
        """Where this log's index is or would be. Raises OSError if the folder cannot be used."""
        self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        hashes = [(other.name, self._remembered_hash(other)) for other in (source, *sidecars)]
        path = self._folder / f"{_key(self._setting, hashes)}.sqlite"
        self._in_use.add(path)
        with suppress(OSError):
            os.utime(path)
        return path

    def scratch(self) -> Path:
        return self._folder / f"{os.urandom(16).hex()}.part"

    def _remembered_hash(self, source: Source) -> str:
        """A file is hashed again unless its inode, size and both its times stand, and had settled when noted."""
        before = stamp(source)
        note = self._folder / f"{_key(source.path and source.path.resolve(), source.member, before)}.sha256"
        with suppress(OSError, ValueError):
            if len(known := note.read_text()) == 64:
                return known
        hashed = content_hash(source)
        if (
            before
            and before == stamp(source)
            and time.time_ns() - max(before[2:]) > 2e9
            and os.name == "posix"
        ):
            note.write_text(hashed)
        return hashed

    def trim(self) -> None:
        """Drop the least recently used files, but none that the open logs rest on or another load is writing."""
        with suppress(OSError):
            files = sorted(
                ((path.stat(), path) for path in self._folder.iterdir()), key=lambda f: f[0].st_mtime
            )
            total = sum(max(status.st_size, 4096) for status, _ in files)
            for status, path in files:
                abandoned = path.suffix == ".part" and time.time() - status.st_mtime > 3600
                if abandoned or (total > SIZE_LIMIT and path.suffix != ".part" and path not in self._in_use):
                    path.unlink()
                    total -= max(status.st_size, 4096)
