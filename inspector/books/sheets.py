"""JSON, CSV and XLSX books as plain tables."""

import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inspector.books.fields import flattened
from inspector.decoding import JsonError, decode_json, decode_lines
from inspector.delimited import rows, separator
from inspector.errors import InspectorError
from inspector.limits import DOCUMENT_SIZE, MIB, LimitError, check_unpacked

_Grid = list[tuple[int, list[object]]]


@dataclass
class Sheet:
    headings: list[str]
    rows: list[tuple[int, dict[str, object]]]  # each with its row number, or its place in a JSON list
    name: str = ""
    gridded: bool = True

    def place(self, number: int, heading: str | None = None) -> str:
        prefix = f"sheet {self.name}, " if self.name else ""
        if not self.gridded:
            return f"entry {number}" + (f", field '{heading}'" if heading else "")
        if heading is None:
            return f"{prefix}row {number}"
        letters, column = "", self.headings.index(heading) + 1
        while column:
            column, letter = divmod(column - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"{prefix}cell {letters}{number} (row {number}, column '{heading}')"


def read_sheets(path: Path, score: Callable[[list[str]], int]) -> list[Sheet]:
    """`score` says how much a row looks like the headings, which need not come first."""
    try:
        with path.open("rb") as stream:
            data = stream.read(DOCUMENT_SIZE + 1)
        if len(data) > DOCUMENT_SIZE:
            raise LimitError(f"It is larger than the limit of {DOCUMENT_SIZE // MIB} MiB for a book.")
        if data.startswith(b"PK\x03\x04"):
            return [_headed(grid, score, name) for name, grid in _workbook(data) if grid]
        if data.startswith((b"\xd0\xcf\x11\xe0", b"%PDF")):
            raise InspectorError(
                "It seems to be a PDF, or an old or locked workbook. Save it as XLSX or CSV."
            )
        lines = decode_lines(data)
        if "".join(lines[:20]).lstrip().startswith(("{", "[")):
            return [_json_sheet(lines)]
        grid: _Grid = [(number, list(cells)) for number, cells in rows(lines, separator(lines))]
        return [_headed(grid, score)] if grid else []
    except OSError as error:
        raise InspectorError(f"{path}: It cannot be read: {error.strerror}.") from None
    except JsonError as error:
        raise InspectorError(f"{path}, line {error.line or 1}: {error}") from None
    except InspectorError as error:
        raise InspectorError(f"{path}: {error}") from None


def _headed(grid: _Grid, score: Callable[[list[str]], int], name: str = "") -> Sheet:
    texts = [["" if cell is None else str(cell).strip() for cell in cells] for _, cells in grid[:40]]
    at = max(range(len(texts)), key=lambda n: (score(texts[n]), sum(map(bool, texts[n])), -n))
    width = max(len(cells) for _, cells in grid[at:])
    headings: list[str] = []
    for number, text in enumerate([*texts[at], *[""] * width][:width], 1):
        headings.append(f"{text} ({number})" if text in headings else text or f"(column {number})")
    body = [
        (n, dict(zip(headings, cells, strict=False))) for n, cells in grid[at + 1 :] if cells != grid[at][1]
    ]
    return Sheet(headings, body, name)


def _json_sheet(lines: list[str]) -> Sheet:
    try:
        document = decode_json("\n".join(lines))
    except JsonError:
        if not all(line.strip().endswith("}") for line in lines if line.strip()):
            raise
        document = [decode_json(line) for line in lines if line.strip()]
    if isinstance(document, dict):
        lists = [v for v in document.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        if isinstance(document.get("record"), dict):
            document = [document["record"]]
        elif document and all(isinstance(value, dict) for value in document.values()):
            document = list(document.values())
        else:
            document = max(lists, key=len) if lists else [document]
    body = [(n, flattened(row) if isinstance(row, dict) else {}) for n, row in enumerate(document, 1)]
    return Sheet(list(dict.fromkeys(key for _, row in body for key in row)), body, gridded=False)


def _workbook(data: bytes) -> Iterator[tuple[str, _Grid]]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_unpacked(sum(info.file_size for info in archive.infolist()), len(data), 4 * DOCUMENT_SIZE)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            grids = []
            for sheet in book.worksheets:
                sheet.reset_dimensions()
                numbered = enumerate(([_shown(cell) for cell in row] for row in sheet.iter_rows()), 1)
                grids.append(
                    (sheet.title, [(n, row) for n, row in numbered if any(c is not None for c in row)])
                )
            book.close()
    except LimitError:
        raise
    except Exception as error:  # openpyxl lets the errors of zipfile and of its XML parsers through
        raise InspectorError(f"It is not a workbook that can be read ({error}).") from None
    yield from grids


def _shown(cell: Any) -> object:
    """A whole number whose format pads it, such as 00-00-00, is what the sheet shows."""
    value, shape = cell.value, getattr(cell, "number_format", None) or ""
    if type(value) is int and re.fullmatch(r'[0\\" -]{2,}', shape):
        return str(value).zfill(shape.count("0"))
    return value.strip() or None if isinstance(value, str) else value
