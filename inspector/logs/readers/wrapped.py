"""Text whose long lines were wrapped, by a mail program, an editor or a terminal."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from inspector.limits import LINE_LENGTH
from inspector.logs.entry import Reading, Unread
from inspector.logs.messages import block_heading
from inspector.logs.neighbours import Neighbours
from inspector.logs.readers import plain
from inspector.logs.text import LogLine, LogText

_WIDEST = 160  # nothing wraps at a wider margin
_QUOTES = re.compile(r"((?:\s{0,4}>)*)(\s*)")
_START = re.compile(r"(?<![\w=/-])(?:RW\d|FC1)(?:\s+[A-Z]{2}\b|$)")
_PAIRS = re.compile(r"(?:[A-Za-z]\w*=\S*(?: +|$))*+(?://(?: .*)?|[a-z]\w*|/)?")
_OF_A_MESSAGE = re.compile(r"(?<!\S)(?:from|to|re|h|item|ask|val|out)=")
_OF_A_LOGGER = re.compile(r"(?<!\S)(?:level|lvl|severity|msg|message|logger|event|pid|ts|time|timestamp)=")
_OTHER_MATTER = re.compile(r"[{#]|```|~~~|\[?\d{4}-\d\d-\d\d[T ]\d\d:|[-=*_]+$")
_BROKEN_WORD = "This line was wrapped inside a word, and was joined as {}. Check that this is what was sent."


class _Row(NamedTuple):
    quotes: int
    indent: int
    words: str
    width: int  # a space at its end included


def _row(text: str) -> _Row:
    margin = _QUOTES.match(text)
    assert margin is not None
    return _Row(
        margin[1].count(">"), len(margin[2]), text[margin.end() :].rstrip().replace("\u00a0", " "), len(text)
    )


def _head(words: str) -> str:
    return f" {words} ".partition(" // ")[0]


def _is_pairs(words: str) -> bool:
    """Whether these can only be more of a line: slots, and perhaps a tail or the start of a key."""
    is_made_of_pairs = _PAIRS.fullmatch(words) is not None and ("=" in words or words.startswith("//"))
    return is_made_of_pairs and not _OF_A_LOGGER.search(_head(words))


def _is_rest_of_word(words: str) -> bool:
    return not _is_pairs(words) and _is_pairs(words.partition(" ")[2].lstrip())


class _Margin(NamedTuple):
    width: int
    splits_words: bool

    def forced(self, above: _Row, row: _Row) -> bool:
        """Whether the row's first word had no room in the row above."""
        return above.width + 1 + len(row.words.partition(" ")[0]) > self.width


def _margin(texts: Iterable[str]) -> _Margin | None:
    """None unless some line plainly goes on in the next row."""
    rows = [_row(text) for text in texts]
    widest = max((row.width for row in rows if _START.search(row.words)), default=0)
    breaks, is_open, is_wrapped = [], False, False
    for above, row in pairwise(rows):
        is_open = (is_open or bool(_START.search(above.words))) and " // " not in f" {above.words} "
        is_open = (
            is_open and not _START.search(row.words) and (_is_pairs(row.words) or _is_rest_of_word(row.words))
        )
        if is_open:
            breaks.append((above, row))
            is_wrapped |= row.indent > above.indent or _OF_A_MESSAGE.search(_head(row.words)) is not None
            is_wrapped |= widest <= _WIDEST and _Margin(widest, False).forced(above, row)
    if not is_wrapped:
        return None
    width = max(above.width for above, _ in breaks)
    return _Margin(width, any(above.width == width and _is_rest_of_word(row.words) for above, row in breaks))


def sniff(log: LogText) -> bool:
    return _margin(log.opening) is not None


def read(log: LogText) -> Iterator[Reading]:
    return read_lines(log.lines(), log.opening, log.source.name)


def read_lines(lines: Iterable[LogLine], opening: Iterable[str], source: str) -> Iterator[Reading]:
    margin = _margin(opening)
    notes: list[Unread] = []
    for reading in plain.read_lines(
        _joined(lines, margin, source, notes) if margin else lines, source, Neighbours()
    ):
        yield reading
        yield from notes
        notes.clear()


def _joined(lines: Iterable[LogLine], margin: _Margin, source: str, notes: list[Unread]) -> Iterator[LogLine]:
    line: _Line | None = None
    for number, text, _, cut in lines:
        if line and line.take(text, cut):
            continue
        if line:
            yield line.finish(source, notes)
        line = _Line(number, text, cut, margin) if _START.search(text) and not text.startswith("{") else None
        if not line:
            yield number, text, None, cut
    if line:
        yield line.finish(source, notes)


class _Line:
    """A message that may go on in the rows below."""

    def __init__(self, number: int, text: str, cut: bool, margin: _Margin) -> None:
        self._number, self._text, self._cut, self._margin = number, text, cut, margin
        self._first = self._above = _row(text)
        self._mended: list[str] = []  # words of slots that were put together

    def take(self, text: str, cut: bool) -> bool:
        row = _row(text)
        if not row.words or row.quotes > self._first.quotes or len(self._text) > min(LINE_LENGTH, 20_000):
            return False
        start = _START.search(self._text)
        words = self._text[start.start() if start else 0 :].split()
        joint = self._in_tail(row) if "//" in words else self._in_slots(row, words)
        if joint is None:
            return False
        if not joint and "//" not in words:
            self._mended.append(words[-1] + row.words.partition(" ")[0])
        self._text = self._text.rstrip() + joint + row.words + " " * text.endswith(" ")
        self._above, self._cut = row, cut
        return True

    def finish(self, source: str, notes: list[Unread]) -> LogLine:
        if self._mended:
            notes.append(Unread(source, self._number, _BROKEN_WORD.format(", ".join(self._mended)[:200])))
        return self._number, self._text, None, self._cut

    def _may_be_split(self, row: _Row) -> bool:
        """Whether the break may lie inside a word: at a hyphen, or hard against the margin."""
        if self._text[-1].isspace() or self._text.endswith(" //") or row.indent == self._first.indent + 1:
            return self._text[-1] == "-" and not self._margin.splits_words
        at_hyphen = self._text[-1] == "-" and not self._text.endswith(" -")
        return self._above.width == self._margin.width or (
            at_hyphen and self._margin.forced(self._above, row)
        )

    def _in_slots(self, row: _Row, words: list[str]) -> str | None:
        """What stands between the two rows, or None if the second is not part of this line."""
        if _START.search(_head(row.words)):
            return None
        if len(words) < 3:  # the version, the type and the id have no keys
            return " " if "from=" in row.words or self._margin.forced(self._above, row) else None
        is_half_a_key = len(words) > 3 and "=" not in words[-1]
        if _is_pairs(row.words):
            return "" if is_half_a_key and self._may_be_split(row) else " "
        is_alone = (
            " " not in row.words and not _OTHER_MATTER.match(row.words) and not block_heading(row.words)
        )
        is_likely = self._margin.splits_words or self._text[-1] in "-=" or not row.words.istitle()
        is_rest = _is_rest_of_word(row.words) or (is_alone and is_likely) or words[-1] == "/"
        return "" if is_rest and self._may_be_split(row) else None

    def _in_tail(self, row: _Row) -> str | None:
        if _START.search(row.words) or _OTHER_MATTER.match(row.words) or block_heading(row.words):
            return None
        is_forced = self._margin.forced(self._above, row) and self._above.width <= max(
            _WIDEST, self._margin.width
        )
        if not (is_forced or (row.quotes == self._first.quotes and row.indent > self._first.indent)):
            return None
        return "" if (self._margin.splits_words or self._text[-1] == "-") and self._may_be_split(row) else " "
