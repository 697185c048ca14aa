"""The same conversation gives the same findings however it was saved."""

import csv
import gzip
import io
import json
import zipfile

import pytest
import rogerwilco
from hypothesis import given, settings
from hypothesis import strategies as st

from inspector import limits
from inspector.logs.containers.sources import Source
from inspector.logs.entry import Entry, Unread
from inspector.logs.reading import read_log
from inspector.values.times import read_time
from tests.scripted import dn, faults, ho, load, rb

FIRST = ho(to="desk", tail='pay the £ "rush" bill, today')
SECOND = ho("desk-2", amt="1208.50", tail="as received")
LINES = [FIRST, rb(FIRST), SECOND, rb(SECOND), dn(to="desk", re="desk-2", amt="1208.50")]
EXPECTED = [("drift", 2, "amt"), ("wrong-act", 2, "amt")]
TEXT = "\n".join(LINES) + "\n"
EXAMPLE = ho("scheduler-9", item="inv:EXAMPLE")


def each(template):
    return "".join(template.replace("{}", text) + "\n" for text in LINES).encode()


def rows(make):
    return "".join(json.dumps(make(at, text)) + "\n" for at, text in enumerate(LINES)).encode()


def document(value):
    return json.dumps(value, indent=1).encode()


def table(delimiter, *start):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(
        [*start, *(["2027-03-05 09:00", text, "ok"] for text in LINES)]
    )
    return out.getvalue().encode()


def zipped(**members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(f"logs/{name}.log", data)
    return out.getvalue()


def spans(attributes):
    """A span for each turn, exported last first, whose input repeats the history."""
    made = [
        {
            "traceId": "t",
            "startTimeUnixNano": str(1804237200 * 10**9 + at * 10**10),
            "endTimeUnixNano": str(1804237201 * 10**9 + at * 10**10),
            "attributes": [
                {"key": k, "value": {"stringValue": v}} for k, v in attributes(LINES[:at], text).items()
            ],
        }
        for at, text in enumerate(LINES)
    ]
    return {"resourceSpans": [{"scopeSpans": [{"spans": made[::-1]}]}]}


def gen_ai(history, text):
    def messages(*pairs):
        return json.dumps([{"role": role, "parts": [{"type": "text", "content": c}]} for role, c in pairs])

    return {
        "gen_ai.output.messages": messages(("assistant", text)),
        "gen_ai.input.messages": messages(("system", EXAMPLE), *(("user", earlier) for earlier in history)),
        "gen_ai.conversation.id": "c1",
    }


def open_inference(history, text):
    inputs = {f"llm.input_messages.{at + 1}.message.content": earlier for at, earlier in enumerate(history)}
    prompt = {"llm.input_messages.0.message.role": "system", "llm.input_messages.0.message.content": EXAMPLE}
    return {"output.value": text, **prompt, **inputs, "session.id": "s"}


def a2a(text):
    return {"role": "agent", "contextId": "c", "parts": [{"kind": "text", "text": text}]}


CHAT = [{"role": "system", "content": EXAMPLE}, {"role": "user", "content": "Go on."}] + [
    {"role": "assistant", "content": [{"type": "text", "text": f"Here:\n```\n{text}\n```"}]} for text in LINES
]
FORMS = {
    "plain.log": TEXT.encode(),
    "no-end.log": TEXT.rstrip().encode(),
    "bom.log": TEXT.encode("utf-8-sig"),
    "utf16.log": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "utf16-bare.log": TEXT.encode("utf-16-le"),
    "windows.log": TEXT.replace("\n", "\r\n").encode("cp1252"),
    "mac.log": TEXT.replace("\n", "\r").encode(),
    "logger.log": each("2027-03-05 09:00:01,250 INFO [bus] pid=7 sent: {}"),
    "bracketed.log": each("[2027-03-05T09:00:00+01:00] {}  "),
    "syslog.log": each("Mar  5 09:00:00 host agent[7]: {}"),
    "logfmt.log": "".join(f"level=info msg={json.dumps(text)} pid=7\n" for text in LINES).encode(),
    "coloured.log": each("\x1b[2m09:00\x1b[0m \x1b[32m{}\x1b[0m"),
    "from-a-page.txt": TEXT.replace(" ", "\u00a0", 9).replace(" ", "\u00a0 ").encode(),
    "shouted.jsonl": rows(lambda _, text: {"text": text, "from": f" {text.split()[2][:-2].upper()}"}),
    "quoted.txt": each('"{}"'),
    "mail.txt": each("> > {}"),
    "bullets.md": b"# Run\n\n" + each("- `{}`"),
    "fenced.md": b"```text\n" + TEXT.encode() + b"```\n",
    "old.log": TEXT.replace("RW1 ", "FC1 ").encode(),
    "twins.jsonl": rows(lambda _, text: rogerwilco.parse(text)[0]),
    "twins.json": document([rogerwilco.parse(text)[0] for text in LINES]),
    "rows.jsonl": rows(lambda at, text: {"ts": 1804237200 + at, "message": text}),
    "rows-named.json": rows(lambda at, text: {"Timestamp": "2027-03-05T09:00Z", "Text": text}),
    "prefixed.log": b"".join(
        b"2027-03-05T09:00Z INFO " + row for row in rows(lambda _, t: {"msg": t}).splitlines(True)
    ),
    "mailbox.jsonl": rows(lambda _, text: {"kind": "msg", "body": text}) + b'{"kind": "open", "path": "x"}\n',
    "threads.jsonl": rows(lambda at, text: {"thread": f"worker-{at}", "message": text}),
    "numbered.log": each("#12 {}"),
    "introduced.json": document(
        [{"role": "user", "content": f"In RW1 format (e.g. late):\n{text}"} for text in LINES]
    ),
    "reasoned.json": document(
        [{"role": "assistant", "reasoning_content": EXAMPLE, "content": text} for text in LINES]
    ),
    "trailing-commas.jsonl": rows(lambda _, text: {"text": text}).replace(b"}", b",}"),
    "strings.json": document(LINES),
    "comma.csv": table(",", ["time", "message", "status"]),
    "titled.csv": table(";", ["Export of 5 March"], [], ["When", "Payload text", "Status"]),
    "headless.csv": table(","),
    "tabs.txt": table("\t", ["time", "message", "status"]),
    "packed.log.gz": gzip.compress(TEXT.encode()),
    "packed.zip": zipped(run=TEXT),
    "otlp.json": document(spans(gen_ai)),
    "otlp.md": b"# Export\n```json\n" + document(spans(gen_ai)) + b"\n```\n",
    "otlp-compact.json": json.dumps(spans(gen_ai)).encode(),
    "inference.json": document(spans(open_inference)),
    "a2a.json": document(
        {"result": {"status": {"message": a2a(LINES[-1])}, "history": list(map(a2a, LINES))}}
    ),
    "mcp.jsonl": rows(
        lambda at, text: (
            {"result": {"content": [{"text": text}]}} if at % 2 else {"params": {"arguments": {"line": text}}}
        )
    ),
    "chat.json": document({"system": EXAMPLE, "messages": CHAT}),
    "chat-list.json": document(CHAT),
    "chat.jsonl": "".join(json.dumps(turn) + "\n" for turn in CHAT).encode(),
}


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_same_findings(tmp_path, name):
    (path := tmp_path / name).write_bytes(FORMS[name])
    workspace = load(path)
    assert [(faults(chain), len(chain.messages)) for chain in workspace.chains()] == [(EXPECTED, 5)]
    assert workspace.unread == []
    assert [found.name for found in tmp_path.iterdir()] == [name]


def readings(data, name="x.log"):
    return list(read_log(Source(name, data=data, size=len(data))))


def test_a_log_is_read_in_its_own_order():
    data = "".join(f"2027-03-05T09:0{at}Z {LINES[at]}\n" for at in range(4, -1, -1)).encode()
    assert [entry.text for entry in readings(data)] == LINES[::-1]


def test_text_that_only_opens_with_a_fenced_document_is_read_as_text():
    found = readings(f'```json\n{{\n"run": 7\n}}\n```\n{TEXT}'.encode())
    assert [r.text for r in found if isinstance(r, Entry)] == LINES


def test_offsets_are_honoured_and_the_time_is_kept_as_written():
    entry = readings(FORMS["bracketed.log"])[0]
    assert (entry.time, entry.when) == (read_time("20270305T0800Z"), "2027-03-05T09:00:00+01:00")


@pytest.mark.parametrize(
    ("zone", "time"), [("EST", "20270305T1400Z"), ("CET", "20270305T0800Z"), ("IST", None)]
)
def test_a_named_zone_is_converted_or_sets_no_clock(zone, time):
    assert readings(f"2027-03-05 09:00:00 {zone} {FIRST}\n".encode())[0].time == read_time(time)


def test_a_line_in_a_comment_is_listed():
    assert [(type(r), r.line) for r in readings(f"{FIRST}\n# {SECOND}\n# a remark\n".encode())] == [
        (Entry, 1),
        (Unread, 2),
    ]


def test_history_is_counted_once_but_real_repeats_are_kept():
    call, no = "ACT\namount: 1.00", "RW1 AN scheduler-2 re=desk-1 from=scheduler to=desk val=N"
    other = ho(to="desk", item="inv:B-2")
    first, second = [FIRST, LINES[1], no, f"Going ahead.\n\n{call}", call], [other, rb(other), no]
    turns = (
        {"messages": [{"role": "user", "content": text} for text in texts]}
        for texts in (first[:4], first, second)
    )
    found = readings("".join(json.dumps(turn) + "\n" for turn in turns).encode())
    assert [entry.text for entry in found] == [*first[:3], call, call, *second]


def test_a_line_separator_character_does_not_end_a_message():
    assert len(readings(f"{FIRST}\u2028{LINES[-1]}\n".encode())) == 1


def test_an_example_in_a_prompt_and_redacted_text_are_listed_and_not_audited():
    turns = [
        {"role": "user", "content": f"For example:\n{EXAMPLE}\n\nYour inbox:\n{FIRST}"},
        {"role": "user", "content": "__REDACTED__"},
    ]
    found = readings(document({"messages": turns}), "x.json")
    assert [r.text for r in found if isinstance(r, Entry)] == [FIRST]
    assert [r.reason.split()[:3] for r in found if isinstance(r, Unread)] == [
        ["An", "example", "in"],
        ["A", "message", "was"],
    ]


def test_a_bad_line_is_listed_and_the_rest_is_read():
    found = readings(b"server starting\n" + rows(lambda _, text: {"text": text}) + b'{"text": "RW1 HO a')
    assert sum(isinstance(r, Entry) for r in found) == 5
    assert [(r.line, r.whole, r.reason[:25]) for r in found if isinstance(r, Unread)] == [
        (1, False, "This is not an RW1 line: "),
        (7, False, "This is not valid JSON: i"),
    ]


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("x.pdf", b"%PDF-1.7\n\x00\xff", "a PDF document"),
        ("x.png", b"\x89PNG\r\n\x1a\n\x00\x00", "a picture"),
        ("x.json", b'{"profile": "z", "slots": []}', "a profile"),
        ("x.csv", b"invoice,amount\nA,1\n", "no message column"),
        ("x.log", b"<html>\n", "HTML"),
        ("x.log", b"", "empty"),
        ("chain.json", b'{\n"traffic": [', "cut off"),
        ("x.json", b"[" * 100_000, "limit of 200 levels"),
        ("x.log", b"RW1 HO a-1 x_a=" + b"x" * limits.LINE_LENGTH + b"\n", "limit of 1 MiB"),
        ("x.gz", gzip.compress(b" " * (40 << 20), 9), "limit of 500 times"),
        ("x.zip", zipped(big=b" " * (40 << 20)), "limit of 500 times"),
        ("x.zip", zipped(run=TEXT)[:60], "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_log_gets_one_sentence_and_stops_nothing(tmp_path, name, data, words):
    (bad := tmp_path / name).write_bytes(data)
    (good := tmp_path / "good.txt").write_text(TEXT)
    workspace = load(bad, good)
    (unread,) = workspace.unread
    assert words in unread.reason
    assert unread.whole
    assert len(workspace.summaries) == 1


def test_a_cut_off_archive_keeps_the_messages_before_the_cut():
    found = readings(gzip.compress(f"{TEXT}{FIRST}{FIRST}".encode())[:-8], "x.gz")
    assert [r.text for r in found if isinstance(r, Entry)] == LINES
    assert "cut off" in found[-1].reason


@given(st.sampled_from(sorted(FORMS)), st.data())
@settings(max_examples=400)
def test_no_damage_crashes_a_reader(name, data):
    damaged = bytearray(FORMS[name])
    for _ in range(data.draw(st.integers(1, 4))):
        at = data.draw(st.integers(0, len(damaged)))
        damaged[at : at + data.draw(st.integers(0, 40))] = data.draw(st.binary(max_size=6))
    assert readings(bytes(damaged), name)


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from([*LINES, "ACT\na: b", "deliver", "act", "system", ""]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(
                [
                    "text",
                    "traffic",
                    "checks",
                    "1",
                    "act",
                    "kind",
                    "hop",
                    "ts",
                    "from",
                    "chain",
                    "tags",
                    "record",
                    "executed",
                    "role",
                    "attributes",
                    "key",
                    "value",
                    "type",
                    "slots",
                    "id",
                ]
            ),
            inner,
            max_size=5,
        )
    ),
)


@given(JSON | st.binary(max_size=200))
@settings(max_examples=400)
def test_no_bytes_and_no_shape_of_json_crash_a_reader(value):
    data = value if isinstance(value, bytes) else json.dumps(value).encode()
    assert readings(data, "x.json")
    assert readings(data, "x.csv")


@given(
    st.lists(
        st.sampled_from(LINES)
        | st.text(st.characters(exclude_characters="\r\n", exclude_categories=["Cs"]), max_size=30),
        max_size=8,
    )
)
def test_every_line_with_a_word_in_it_is_read_or_listed(lines):
    lines = [FIRST, *lines]
    accounted = {reading.line for reading in readings(("\n".join(lines) + "\n").encode())}
    worded = {
        n
        for n, text in enumerate(lines, 1)
        if any(map(str.isalnum, text)) and text.lstrip("\ufeff").strip()[0] not in "#/`~"
    }
    assert worded <= accounted
