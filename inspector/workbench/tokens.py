"""Token counts. Left to itself tiktoken fetches a missing vocabulary, so it is only handed local files."""

import base64
import hashlib
import os
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from inspector.errors import InspectorError
from inspector.files import replacing
from inspector.folders import cache_folder

if TYPE_CHECKING:
    import tiktoken

REMEDY = (
    "Token counts need a vocabulary file. Download it under Profiles, Cost; choose a folder that holds it "
    "there; or set TIKTOKEN_CACHE_DIR to such a folder."
)
_SOURCE = "https://openaipublic.blob.core.windows.net/encodings"
_TIMEOUT = 20
_LARGEST = 16 << 20


class _Vocabulary(NamedTuple):
    cache_name: str  # tiktoken's own name for the file
    sha256: str
    pattern: str  # how the encoding cuts text before it merges bytes


_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_LEAD, _CLITIC = r"[^\r\n\p{L}\p{N}]?", r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
_VOCABULARIES = {
    "o200k_base": _Vocabulary(
        "fb374d419588a4632f3f557e76b4b70aebbca790",
        "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d",
        rf"{_LEAD}{_UPPER}*{_LOWER}+{_CLITIC}|{_LEAD}{_UPPER}+{_LOWER}*{_CLITIC}"
        r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+",
    ),
    "cl100k_base": _Vocabulary(
        "9b5ad71b2ce5302211f9c61530b329a4922fc6a4",
        "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7",
        r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
        r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s",
    ),
}
ENCODINGS = tuple(_VOCABULARIES)


def count_tokens(text: str, encoding: str = "o200k_base") -> int | None:
    """None where the vocabulary is not on this computer. The first count loads it, which takes a moment."""
    path = _installed(encoding)
    return len(_encoder(path, encoding).encode_ordinary(text)) if path else None


def is_available(encoding: str = "o200k_base") -> bool:
    return _installed(encoding) is not None


def download(encoding: str = "o200k_base") -> None:
    """Fetch a vocabulary into the user's cache. It blocks, and is for when the user has asked."""
    import http.client
    import urllib.request

    url = f"{_SOURCE}/{encoding}.tiktoken"
    expected = _vocabulary(encoding).sha256
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT) as response:
            content = response.read(_LARGEST)
    except (OSError, http.client.HTTPException) as error:
        raise InspectorError(
            f"{url} could not be fetched ({error}). Copy it from another computer and choose its folder."
        ) from None
    if hashlib.sha256(content).hexdigest() != expected:
        raise InspectorError(f"{url} did not send the {encoding} vocabulary, so nothing was kept.")
    _keep(encoding, content)


def use_folder(path: Path) -> None:
    """Copy the vocabularies in a folder into the user's cache, where later runs find them."""
    found = {encoding: file for encoding in ENCODINGS if (file := _find(Path(path), encoding))}
    if not found:
        names = " or ".join(f"{encoding}.tiktoken" for encoding in ENCODINGS)
        raise InspectorError(f"{path}: there is no intact {names} here, under that name or tiktoken's own.")
    for encoding, file in found.items():
        _keep(encoding, file.read_bytes())


def _vocabulary(encoding: str) -> _Vocabulary:
    if encoding not in _VOCABULARIES:
        raise InspectorError(f"'{encoding}' is not a known encoding. Use {' or '.join(ENCODINGS)}.")
    return _VOCABULARIES[encoding]


def _keep(encoding: str, content: bytes) -> None:
    with replacing(cache_folder() / "vocabularies" / f"{encoding}.tiktoken", make_folder=True) as stream:
        stream.write(content)


def _installed(encoding: str) -> Path | None:
    given = os.environ.get("TIKTOKEN_CACHE_DIR")
    return (_find(Path(given), encoding) if given else None) or _find(
        cache_folder() / "vocabularies", encoding
    )


def _find(folder: Path, encoding: str) -> Path | None:
    vocabulary = _vocabulary(encoding)
    for path in (folder / vocabulary.cache_name, folder / f"{encoding}.tiktoken"):
        try:
            status = path.stat()
            if _sha256(path, status.st_mtime_ns, status.st_size) == vocabulary.sha256:
                return path
        except OSError:
            continue
    return None


@lru_cache(maxsize=16)
def _sha256(path: Path, _changed: int, _size: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@lru_cache(maxsize=2)
def _encoder(path: Path, encoding: str) -> "tiktoken.Encoding":
    import tiktoken

    with path.open("rb") as rows:
        ranks = {base64.b64decode(token): int(rank) for token, rank in map(bytes.split, rows)}
    pattern = _VOCABULARIES[encoding].pattern
    encoder = tiktoken.Encoding(encoding, pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    ranks.clear()  # encoding uses tiktoken's own copy, and this one takes 25 MB
    return encoder
