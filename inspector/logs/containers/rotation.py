"""The names that a log takes when it is rotated."""

import re
from typing import NamedTuple

PACKED = re.compile(r"\.(gz|xz|bz2|zstd?)$", re.IGNORECASE)

_DAY = r"20\d\d[-_.]?(?:0[1-9]|1[0-2])[-_.]?[0-3]\d"
_DATE = rf"(?P<date>{_DAY}(?:[T_-]?\d\d(?:[-_:]?\d\d){{0,2}}(?:\.\d{{3}})?Z?|-1\d{{9}})?)"
_NUMBER = r"(?P<number>\d{1,5})"
_ENDING = r"(?P<ending>\.[A-Za-z]\w*)"
_ROTATED = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<stem>.+?)[._-]{_DATE}(?:[._-]{_NUMBER})?",  # x.log-20261101
        rf"(?P<stem>.*?)(?:^|[._-]){_DATE}(?:[._-]{_NUMBER})?{_ENDING}",  # x-2026-11-01.log
        rf"(?P<stem>.+?{_ENDING.replace('?P<ending>', '?:')})[._-](?:{_NUMBER}|old)",  # x.log.1
        rf"(?P<stem>[^.]+)\.{_NUMBER}",  # messages.1
    )
]


class Rotation(NamedTuple):
    live_name: str  # what the file was called while it was written to
    age: tuple[int, str, int]  # sorts the oldest first


def rotation(file_name: str) -> Rotation:
    name = PACKED.sub("", file_name)
    found = next((found for pattern in _ROTATED if (found := pattern.fullmatch(name))), None)
    if found is None:
        return Rotation(name, (2, "", 0))
    parts = found.groupdict("")
    date, number = re.sub(r"\D", "", parts.get("date", "")), int(parts["number"] or 0)
    # Numbers count up within a day, but back from the live file where there is no date.
    return Rotation(parts["stem"] + parts.get("ending", ""), (0, date, number) if date else (1, "", -number))
