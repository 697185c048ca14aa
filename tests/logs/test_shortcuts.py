"""Usual lines and rows are read by shorter routes, which must give what the general one gives."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from inspector.decoding import decode_json
from inspector.logs.rows import usual_row
from inspector.logs.text import TextReader
from tests.relays import relay

LINES = st.sampled_from(relay())
ENDS = st.sampled_from(
    ["", "", " ", "\t", "\r", "\u00a0", "\u2028", " | a note", " RW1 HO x", "\x1b[0m", '"']
)
STAMPS = [
    "2026-03-01T10:00:00Z ",
    "2026-03-01 10:00:01  ",
    "2026-03-01T12:00+02  ",
    "2026-13-01T10:00:00Z ",
    "1960-03-01T10:00:00Z ",
    "20260301T100000.000Z ",
    "INFO desk sent this: ",
    "",
]
VALUES = st.sampled_from(
    ["desk", "DESK.", " payer ", "", None, 0, 7, 1.5, True, [], {}, "2026-03-01T10:00:00Z", 1772359200000]
)
TEXTS = st.builds(str.__add__, LINES, ENDS) | st.sampled_from(
    ["RW1 ", "RW1  HO", "prose", "\n".join(relay())]
)
HEADINGS = ["ts", "time", "From", "to", "chain", "session_id", "level", "kind", "role", "body"]


@settings(max_examples=400, deadline=None)
@given(
    st.lists(st.sampled_from(STAMPS), min_size=1, max_size=2), st.lists(st.tuples(LINES, ENDS), max_size=4)
)
def test_lines_read_together_equal_lines_read_singly(stamps, parts):
    lines = [stamps[at % len(stamps)] + line + end for at, (line, end) in enumerate(parts)]
    # A blank line among them rules the shorter route out.
    assert TextReader("log").read(lines) == TextReader("log").read([*lines, ""])


def test_usual_lines_and_rows_take_the_shorter_route():
    assert len(TextReader("log")._all_usual([STAMPS[0] + line for line in relay()])) == len(relay())
    assert usual_row({"ts": STAMPS[0].strip(), "text": relay()[0]}, 1).text == relay()[0]


@settings(max_examples=600, deadline=None)
@given(TEXTS, st.dictionaries(st.sampled_from(HEADINGS), VALUES, max_size=4))
def test_a_usual_row_equals_the_row_read_in_full(text, others):
    written = json.dumps({"text": text, **others})
    short, general = TextReader("log"), TextReader("log")
    expected = [*general.row(decode_json(written), 1), *general.tail()]
    assert [*short.read([written]), *short.tail()] == expected
