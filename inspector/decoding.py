"""From bytes to lines of text and JSON, however the file was saved."""

import codecs
import json
import re
from decimal import Decimal
from itertools import accumulate
from typing import Any

from inspector.limits import JSON_DEPTH, MIB, ROW_LENGTH, LimitError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?', re.DOTALL)
_JSON = json.JSONDecoder(parse_float=Decimal, strict=False)


def _encoding(start: bytes) -> str:
    for mark, name in _MARKS:
        if start.startswith(mark):
            return name
    even, odd = start[0:400:2], start[1:400:2]
    if odd and odd.count(0) > len(odd) * 0.7 and not even.count(0):
        return "utf-16-le"
    if even and even.count(0) > len(even) * 0.7 and not odd.count(0):
        return "utf-16-be"
    return "utf-8"


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    return codecs.getincrementaldecoder(encoding)("surrogateescape" if encoding == "utf-8" else "replace")


def _windows(line: str) -> str:
    """A line that is not UTF-8 is read as Windows-1252, so one stray pound sign costs nothing."""
    if not _STRAY_BYTE.search(line):
        return line
    return line.encode("utf-8", "surrogateescape").decode("cp1252", "replace")


class LineDecoder:
    """Takes bytes as they come and gives back whole lines. Only LF, CRLF and, in a file with no LF, CR end one."""

    def __init__(self) -> None:
        self._encoding = ""
        self._decoder: codecs.IncrementalDecoder | None = None
        self._end = "\n"
        self._rest = ""

    def feed(self, data: bytes) -> list[str]:
        if not data:
            return []
        if self._decoder is None:
            self._encoding = _encoding(data)
            self._decoder = _decoder(self._encoding)
            text = self._decoder.decode(data)
            if "\n" not in text and "\r" in text[:-1]:
                self._end = "\r"
        else:
            text = self._rest + self._decoder.decode(data)
        if "\r" in text:
            text = text.replace("\r\n", "\n")
        lines = text.split(self._end)
        self._rest = lines.pop()
        if len(self._rest) > ROW_LENGTH:
            raise LimitError(f"A line is longer than the limit of {ROW_LENGTH // MIB} MiB.")
        # Files that were joined end to end carry a byte-order mark at each seam.
        return lines if text.isascii() else [_windows(line).lstrip("\ufeff") for line in lines]

    def unended(self) -> str:
        """The last line so far, if it has no line end."""
        rest = self._rest
        if self._decoder:
            state = self._decoder.getstate()
            rest += self._decoder.decode(b"", final=True)
            self._decoder.setstate(state)
        return _windows(rest).lstrip("\ufeff").rstrip("\r\x1a")

    def bookmark(self) -> Any:
        assert self._decoder is not None
        return self._encoding, self._end, self._rest, self._decoder.getstate()

    def go_to(self, bookmark: Any) -> None:
        self._encoding, self._end, self._rest, state = bookmark
        self._decoder = _decoder(self._encoding)
        self._decoder.setstate(state)


def decode_lines(data: bytes) -> list[str]:
    decoder = LineDecoder()
    lines = decoder.feed(data)
    return [*lines, last] if (last := decoder.unended()) else lines


class JsonError(ValueError):
    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.line = line


def decode_json(text: str) -> Any:
    """JSON with its fractions as Decimal, so that money never passes through a float."""
    if text.count("[") + text.count("{") > JSON_DEPTH:
        brackets = re.findall(r"[][{}]", _JSON_STRING.sub("", text))
        if any(depth > JSON_DEPTH for depth in accumulate(1 if b in "[{" else -1 for b in brackets)):
            raise JsonError(f"The JSON is nested deeper than the limit of {JSON_DEPTH} levels.")
    try:
        return _JSON.decode(text)
    except json.JSONDecodeError as error:
        cut = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        reason = "it is cut off" if cut else f"{error.msg.lower()}, column {error.colno}"
        raise JsonError(f"This is not valid JSON: {reason}.", error.lineno) from None
    except (ValueError, ArithmeticError):
        raise JsonError("This JSON holds a number that is too long to read.") from None


def plain(value: Any) -> Any:
    """Decoded JSON with each Decimal as text, fit to be stored."""
    if isinstance(value, dict):
        return {key: plain(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [plain(entry) for entry in value]
    return str(value) if isinstance(value, Decimal) else value
