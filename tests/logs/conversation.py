"""One short conversation, and a way to read any saved form of it."""

from inspector.logs.containers.sources import Source
from inspector.logs.entry import Entry, Unread
from inspector.logs.reading import read_log
from tests.scripted import dn, ho, rb

FIRST = ho(to="desk", tail="pay the £ rush bill today, as the long-standing supplier has asked twice")
SECOND = ho("desk-2", amt="1208.50", tail="as received")
LINES = [FIRST, rb(FIRST), SECOND, rb(SECOND), dn(to="desk", re="desk-2", amt="1208.50")]
TEXT = "".join(f"{line}\n" for line in LINES)


def read(content, name="x.log", growing=False):
    """Its entries, and what was not read."""
    data = content.encode() if isinstance(content, str) else content
    found = list(read_log(Source(name, data=data, size=len(data)), growing))
    return [r for r in found if isinstance(r, Entry)], [r for r in found if isinstance(r, Unread)]


def texts(content, name="x.log", growing=False):
    return [entry.text for entry in read(content, name, growing)[0]]
