"""Copies of indexes, kept so that the same logs open quickly next time. One that fails costs only that."""

import hashlib
import json
import os
import sys
import time
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import inspector
from inspector.audit.setting import Setting
from inspector.folders import cache_folder
from inspector.logs.containers.sources import Source
from inspector.workspace.options import Options

SIZE_LIMIT = 2 << 30
SMALLEST = 64 * 1024  # smaller logs are audited faster than they are looked up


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


def _copy(origin: Path, target: Path) -> str:
    """Returns the checksum of what was copied."""
    checksum = 0
    with origin.open("rb") as reading, target.open("wb") as writing:
        while data := reading.read(1 << 20):
            checksum = zlib.crc32(data, checksum)
            writing.write(data)
    return f"{checksum:08x}"


class Cache:
    """A copy is named by the paths and all that they were judged with, and then by its own checksum."""

    def __init__(self, paths: Sequence[Path], setting: Setting, options: Options) -> None:
        self._folder = cache_folder() / "index"
        self._name = _key(
            _engine(),
            [(path, path.absolute()) for path in paths],
            setting.catalog.names(),
            [profile.document for profile in setting.catalog.loadable()],
            [(path, content_hash(Source(str(path), path))) for path in (*options.records, *options.masters)],
            len(options.records),
            dict(options.columns),
            dict(options.tools),
            [options.profile, options.day_first, options.as_of, options.lines_are_record, options.one_run],
        )

    def _copies(self) -> list[Path]:
        return list(self._folder.glob(f"{self._name}.*.sqlite"))

    def restore(self, target: Path) -> None:
        """Leaves no `target` unless there is a sound copy."""
        with suppress(OSError):
            for path in self._copies():
                if path.name == f"{self._name}.{_copy(path, target)}.sqlite":
                    os.utime(path)
                    return
        target.unlink(missing_ok=True)

    def keep(self, index: Path) -> None:
        scratch = self._folder / f"{os.urandom(16).hex()}.part"
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            for path in self._copies():
                path.unlink()
            if index.stat().st_size <= SIZE_LIMIT:
                try:
                    scratch.replace(self._folder / f"{self._name}.{_copy(index, scratch)}.sqlite")
                finally:
                    scratch.unlink(missing_ok=True)
            self._trim()

    def _trim(self) -> None:
        """Drop the least recently used files, but none that another load is writing."""
        files = sorted(((path.stat(), path) for path in self._folder.iterdir()), key=lambda f: f[0].st_mtime)
        total = sum(status.st_size for status, _ in files)
        for status, path in files:
            if time.time() - status.st_mtime > 3600 if path.suffix == ".part" else total > SIZE_LIMIT:
                path.unlink()
                total -= status.st_size
