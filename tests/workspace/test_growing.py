"""However a log is cut into writes, following it gives what opening it would."""

import csv
import io
import json
import sqlite3
from contextlib import closing
from itertools import pairwise
from random import Random

import pytest

from inspector import trail
from inspector.folders import cache_folder
from inspector.logs.reading import LogReader
from inspector.protocol.clock import iso_time
from inspector.reports.audit_json import chain_json
from inspector.workspace import log_index, workspace
from inspector.workspace.store import Store
from tests.scripted import an, ho, line, load, paid, rb, relayed

START = 1_800_000_000


@pytest.fixture(autouse=True)
def _as_if_large(monkeypatch):
    monkeypatch.setattr(log_index, "FIRST_CHUNK", 0)
    monkeypatch.setattr(log_index, "_QUIET", 6)
    monkeypatch.setattr(trail, "STRIDE", 5)
    monkeypatch.setattr(workspace, "SMALLEST", 0)


@pytest.fixture
def readings(monkeypatch):
    """A mark for each time that a log is read from its start."""
    seen, real = [], LogReader.batches
    monkeypatch.setattr(LogReader, "batches", lambda self: seen.append(1) or real(self))
    return seen


def conversation(random, at):
    """Clean and faulty ones. Some share their ids, their item or their very first line with others."""
    number, item = random.choice([1, 10 * at + 1]), f"inv:N-{random.choice([0, at, at])}"
    clean = paid(number, item=item, due="20270115")
    return random.choice(
        [
            clean,
            clean,
            clean[:1],
            [clean[0], rb(clean[0], f"payer-{number}", amt="9.00")],
            [*clean[:2], an(f"scheduler-{number + 1}", "payer", f"payer-{number}", "N"), clean[3]],
            [*clean[:3], f"ACT\ninvoice: {item[4:]}\namount: 9999.00"],
            relayed(item=item),
            [line("ST", f"desk-{at}", "payer", item=item, tail='£5, "café"')],
        ]
    )


def traffic(random):
    """(time, conversation, message, the conversation's earlier messages), interleaved."""
    talks, sent, found = [conversation(random, at) for at in range(12)], [0] * 12, []
    while going := [at for at, talk in enumerate(talks) if sent[at] < len(talk)]:
        at = random.choice(going[:3])
        found.append((START + 9000 * len(found), at, talks[at][sent[at]], talks[at][: sent[at]]))
        sent[at] += 1
    return found


def text(random):
    return "".join(
        f"{iso_time(time)} {said}\n" + "noise\n" * (at == 5) for time, at, said, _ in traffic(random)
    )


def rows(random):
    return "".join(
        json.dumps({"ts": t, "session": at % 2, "text": said}) + "\n" for t, at, said, _ in traffic(random)
    )


def table(random):
    out = io.StringIO()
    csv.writer(out).writerows(
        [["time", "message"], *([iso_time(t), said] for t, _, said, _ in traffic(random))]
    )
    return out.getvalue()


def spans(random, mixed=False):
    """Exported somewhat out of order. Only some name their conversation, and inputs repeat the history."""
    made = []
    for time, at, said, history in traffic(random):
        attributes = {"input.value": json.dumps(history), "output.value": said}
        attributes |= {"session.id": f"s{at % 3}"} if random.random() < 0.3 else {}
        span = {"traceId": f"t{at}", "start_time": time - 1, "end_time": time, "attributes": attributes}
        made.append((len(made) + random.choice([0, 0, 0, 2.5, 8, 30]), json.dumps(span)))
        if mixed and random.random() < 0.1:
            made.append((len(made), ho(f"desk-{time}", item=f"inv:M-{time}")))
    return "".join(f"{row}\n" for _, row in sorted(made))


FORMS = {
    "text.log": text,
    "utf16.log": text,
    "rows.jsonl": rows,
    "table.csv": table,
    "spans.jsonl": spans,
    "mixed.jsonl": lambda random: spans(random, mixed=True),
}


def seen(opened):
    return opened.summaries, opened.unread, opened.messages, opened.clock, [*map(chain_json, opened.chains())]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("name", FORMS)
def test_a_log_is_followed_piece_by_piece(tmp_path, readings, name, seed):
    random, encoding = Random(seed), "utf-16-le" if "utf16" in name else "utf-8"
    data, end, log = FORMS[name](random).encode(encoding), "\n".encode(encoding), tmp_path / name
    cuts = sorted(random.sample(range(len(data) // 5, len(data)), 12))
    cuts = sorted({random.choice([cut, data.find(end, cut) + len(end)]) for cut in cuts[:-1]} | {len(data)})
    log.write_bytes(data[: cuts[0]])
    if seed % 2:
        load(log).close()
        readings.clear()
    with load(log) as followed:
        assert len(readings) == 1 - seed % 2
        for cut in cuts[1:]:
            readings.clear()
            log.write_bytes(data[:cut])
            assert (followed.refresh().notices, readings) == ([], [])
            now = seen(followed)
            log.write_bytes(data[: data.rfind(end, 0, cut) + len(end)])  # half a line is waited for
            with load(log, cache=False) as fresh:
                assert now == seen(fresh)


def test_a_late_span_audits_only_the_chains_that_it_changes(tmp_path, audits):
    def span(at, said):
        return (
            json.dumps({"traceId": "t", "start_time": START + at, "attributes": {"input.value": said}}) + "\n"
        )

    lines = [said for number in range(20) for said in paid(2 * number + 1, item=f"inv:N-{number}")]
    lines[42] = lines[42].replace("val=Y", "val=N")
    (log := tmp_path / "a.jsonl").write_text(
        "".join(span(*each) for each in enumerate(lines) if each[0] != 42)
    )
    with load(log) as followed:
        audits.clear()
        with log.open("a") as stream:
            stream.write(span(42, lines[42]))
        followed.refresh()
        changed = followed.summaries[10]
        assert (set(audits), changed.findings[0][0]) == ({changed.id}, "unauthorised-act")


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM bookmark WHERE rowid = 4",
        "DELETE FROM bookmark WHERE rowid > 7",
        "UPDATE bookmark SET data = x'4e'",
    ],
)
def test_a_log_whose_bookmark_is_damaged_is_read_again(tmp_path, readings, damage):
    data, log = text(Random(1)), tmp_path / "a.log"
    log.write_text(data[: data.index("\n", len(data) // 2) + 1])
    load(log).close()
    (index,) = cache_folder().rglob("*.sqlite")
    with closing(sqlite3.connect(index)) as connection, connection:
        connection.execute(damage)
    with load(log) as followed:
        log.write_text(data)
        followed.refresh()
        assert len(readings) == 2
        assert seen(followed) == seen(load(log, cache=False))


def test_the_window_gets_a_turn_between_the_pieces_of_a_bookmark(tmp_path, monkeypatch):
    events, store, fetch = [], Store.add_bookmark, Store.bookmark

    def noted(pieces):
        for piece in pieces:
            events.append("piece")
            yield piece

    def turn():
        events.append("turn")

    monkeypatch.setattr(Store, "add_bookmark", lambda self, pieces: store(self, noted(pieces)))
    monkeypatch.setattr(Store, "bookmark", lambda self: noted(fetch(self)))
    (log := tmp_path / "a.log").write_text(text(Random(1)))
    with workspace.Workspace([log]) as cold:
        cold.load(cancelled=turn)
    written = events.count("piece")
    with load(log) as restored:
        events.append("reopened")
        restored.refresh(turn)
    assert written > 5 and events.count("piece") == 2 * written
    assert ("piece", "piece") not in pairwise(events)
