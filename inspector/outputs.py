"""Knowing our own reports and pictures by their content, those of earlier releases too."""

import os
import re
import zipfile
import zlib
from pathlib import Path

_LOOK = 65_536  # bytes, at each end of a file
_TABLES = (  # how the overview's tables begin
    rb"Verdicts by |Outcomes by |Refusals and |[^,\n]+,(?:Chains,[^,\n]+,[^,\n]+ share,|Refusals,On form alone,)"
    rb"|[^,\n]+,Chains,(?:Faulty|Needs reading|Waiting|Unchecked|Pending|Verified)"
    rb"|(?:Agent|Slot),Chains\b|Money by "
    rb"|(?:Supplier|Agent),Currency,Paid,Held,|Check,Due,Ran,|Agent,Convention,|Agent,Lines,Valid,|Hop,Hops,Handover "
)
_STARTS = (
    rb'\{\s*"schema": \d+,\s*"(?:clock|by|holds|rows|outbox)": ',
    rb'\xef\xbb\xbf(?:"section","name","value",|"Ledger entry","Signed","Decision",|' + _TABLES + rb")",
    rb"<!DOCTYPE html>\s.{,200}content=\"default-src 'none'; style-src 'unsafe-inline'\">",
    rb"%%PDF-.{,2000}/Creator \((?:\xfe\xff%s|Handover Inspector)\)"
    % "Handover Inspector".encode("utf-16-be"),
    rb"<\?xml .{,600}<desc>Generated with Qt</desc>",
    rb"\x89PNG\r\n|\xff\xd8\xff|BM.{4}\x00{4}|RIFF.{4}WEBP|II\*\x00",  # a screenshot
)
_TEXT_END = rb"(?:\A|\n)[\d,]+ chains?\b[^\n]* errors?\.\r?\n(?:[^\n]*\n){,8}?(?:Judged as of|The logs give no times)[^\n]*\n\Z"
_ROWS_END = rb"\nRows: [^\n]* review(?:ed)?\.\r?\n\Z"
_SHEETS = rb'<sheet [^>]*?name="([^"]*)"'
_OVERVIEW_SHEETS = {
    b"Verdicts",
    b"Outcomes",
    b"Rate",
    b"Agents",
    b"Slots",
    b"Refusals",
    b"Lines",
    b"Hops",
    b"Suppliers",
    b"Payers",
    b"Controls",
    b"Conventions",
    b"Arms",
    b"Words",
}


def is_blank(path: Path) -> bool:
    """Empty, or only a placeholder: one line of plain words. More lines may be a list of names."""
    return path.stat().st_size < _LOOK and bool(re.fullmatch(rb"[A-Za-z .]*", path.read_bytes().strip()))


def is_report(path: Path) -> bool:
    with path.open("rb") as stream:
        start = stream.read(_LOOK)
        stream.seek(max(stream.seek(0, os.SEEK_END) - _LOOK, 0))
        end = stream.read()
    if start.startswith(b"PK\x03\x04"):
        return _is_report_workbook(path)
    is_text = any(re.search(known, end) for known in (_TEXT_END, _ROWS_END))
    return is_text or any(re.match(known, start, re.DOTALL) for known in _STARTS)


def is_pack(path: Path) -> bool:
    """A pack is evidence itself, so only another pack takes its place."""
    return _member(path, "README.txt").startswith(b"EVIDENCE PACK\n")


def _is_report_workbook(path: Path) -> bool:
    sheets = set(re.findall(_SHEETS, _member(path, "xl/workbook.xml")))
    if sheets >= {b"About", b"Sources", b"Unread"}:
        return True
    # A book's one sheet may be called Lines or Agents too, so the headings must be the overview's.
    cells = _member(path, "xl/worksheets/sheet1.xml") + _member(path, "xl/sharedStrings.xml")
    return sheets <= _OVERVIEW_SHEETS and bool(
        re.search(
            rb">(?:Chains|Refusals|Valid share|Hops|Misdirected|False alarms|Tokens to save)</t>", cells
        )
    )


def _member(path: Path, name: str) -> bytes:
    try:
        with zipfile.ZipFile(path) as archive, archive.open(name) as stream:
            return stream.read(_LOOK)
    except (zipfile.BadZipFile, zlib.error, KeyError, RuntimeError, EOFError, ValueError):
        return b""
