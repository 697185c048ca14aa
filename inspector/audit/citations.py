"""Lines that cite a document: the tail must be found at the place cited."""

import re
from functools import lru_cache
from pathlib import Path

from inspector.audit.model import Chain, Message, Quote
from inspector.decoding import decode_lines
from inspector.limits import DOCUMENT_SIZE
from inspector.protocol.finding import Finding, Span
from inspector.protocol.line import word_spans

_CITATION = re.compile(r"doc:([\w-]+)#l(\d{1,7})(?:-l?(\d{1,7}))?", re.ASCII)
DOCUMENT_SUFFIXES = (".md", ".txt")


@lru_cache(maxsize=32)
def _lines(path: Path, _stamp: tuple[int, int]) -> list[str]:
    return decode_lines(path.read_bytes())


def _document(folder: Path, name: str) -> tuple[Path, list[str]] | None:
    """The id holds no dot or slash, so a log cannot reach outside the folder."""
    stems = dict.fromkeys((f"doc{name.zfill(2)}", f"doc{name}", f"doc{name.zfill(3)}", name))
    for path in (folder / f"{stem}{suffix}" for stem in stems for suffix in DOCUMENT_SUFFIXES):
        try:
            if (status := path.stat()).st_size <= DOCUMENT_SIZE:
                return path, _lines(path, (status.st_mtime_ns, status.st_size))
        except (OSError, ValueError):
            continue
    return None


def _find(quote: str, text: str, within: Span) -> Span | None:
    """Case and runs of blank space do not matter, and a hyphen at a line's end joins the next line."""
    words = (re.escape(word).replace(r"\-", r"\-(?:[ \t]*\n\s*)?") for word in quote.split())
    found = re.compile(r"\s+".join(words), re.IGNORECASE).search(text, *within)
    return found.span() if found and quote.strip() else None


def check_citations(chain: Chain, documents: Path | None) -> None:
    missing: set[str] = set()
    for message in chain.messages:
        rule = message.line.profile.guide.citation if message.line else None
        if not (rule and message.role == "status" and message.entry.delivered and message.checked):
            continue
        if finding := _check(message, rule["slot"], documents or Path(chain.source).parent, missing):
            chain.flag(finding, message)


def _check(message: Message, key: str, folder: Path, missing: set[str]) -> Finding | None:
    assert message.line is not None
    place, quote = message.line.word(key), message.line.tail or ""
    cited = _CITATION.fullmatch(place or "")
    if cited is None:
        note = (
            f"{key}={place} is not one place, written doc:ID#lN or doc:ID#lN-M."
            if place
            else f"There is no {key}=."
        )
        return Finding("provenance", "error", "form", note, key)
    document = _document(folder, cited[1])
    if document is None:
        if cited[1] in missing:
            return None
        missing.add(cited[1])
        note = f"Document {cited[1]} is not in {folder}, so its quotes are not checked. Give its folder with --documents."
        return Finding("unverified", "warning", "value", note, key)
    path, lines = document
    first, last = int(cited[2]), int(cited[3] or cited[2])
    if not 1 <= first <= last <= len(lines):
        return Finding(
            "provenance",
            "error",
            "value",
            f"{path.name} has {len(lines)} lines, so {place} is not in it.",
            key,
        )
    text = "\n".join(lines)
    start = sum(len(line) + 1 for line in lines[: first - 1])
    span = start, start + len("\n".join(lines[first - 1 : last]))
    words = _find(quote, text, span)
    message.quote = Quote(str(path), text, span, words)
    if words:
        return None
    elsewhere = _find(quote, text, (0, len(text)))
    hint = f" They are at line {text.count(chr(10), 0, elsewhere[0]) + 1}." if elsewhere else ""
    note = (
        f"The words “{quote}” are not at {place} of {path.name}.{hint}"
        if quote
        else "The line quotes nothing."
    )
    tail = word_spans(message.line.text)[1]
    return Finding(
        "provenance", "error", "value", note, key, " ".join(text[slice(*span)].split()), quote, span=tail
    )
