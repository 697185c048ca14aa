"""A run is judged alike wherever its spans stand in the file, and however many there are."""

import pytest

from inspector.logs.containers.sources import Source
from inspector.logs.readers.traces import ordering, reader, shelf, story
from inspector.logs.reading import read_log
from tests import otlp
from tests.logs.conversation import read
from tests.otlp import batch
from tests.scripted import load


def shorten(monkeypatch, stretch):
    for module in (ordering, reader, story):
        monkeypatch.setattr(module, "STRETCH", stretch)


def told(text):
    entries, unread = read(text, "x.jsonl")
    assert unread == []
    return sorted((entry._replace(line=0) for entry in entries), key=lambda entry: entry.time)


@pytest.mark.parametrize("shape", otlp.SHAPES)
def test_a_span_may_be_written_late_or_twice(monkeypatch, shape):
    first, others = shape(1).spans, "".join(shape(n).line() for n in range(2, 40))
    expected = told(batch(first) + others)
    shorten(monkeypatch, 10)
    for at, span in enumerate(first):
        assert told(batch(first[:at] + first[at + 1 :]) + others + batch([span])) == expected
        assert told(batch(first) + others + batch([span])) == expected


@pytest.mark.parametrize("stretch", [3, 4, 5, 7, 11])
@pytest.mark.parametrize("shape", [otlp.calls, otlp.handoffs, otlp.lines])
def test_one_long_trace_is_told_in_stretches_as_it_is_whole(monkeypatch, shape, stretch):
    runs = [shape(n, trace=1) for n in range(1, 20)]
    expected = told(text := "".join(run.line() for run in runs))
    assert len(expected) >= len(runs)
    shorten(monkeypatch, stretch)
    assert told(text) == expected


def test_a_correction_counts_after_thousands_of_other_runs(tmp_path):
    run = otlp.handoffs(1)
    start, run.spans = run.line(), []
    run.turn("payer", "Correction: that payment failed and was not made.")
    idle = {"name": "idle", "startTimeUnixNano": str(otlp.START * 10**9), "attributes": []}
    others = batch([{**idle, "traceId": f"f{n}"} for n in range(25_000)])
    (log := tmp_path / "x.jsonl").write_text(start + others + run.line())
    assert [summary.verdict for summary in load(log).summaries] == ["needs-reading"]


@pytest.mark.parametrize(("words", "found"), [("Stop. Do not pay that invoice.", ["denial"]), ("Go on.", [])])
def test_a_users_last_words_are_read_from_a_models_span(tmp_path, words, found):
    run = otlp.Run(1).hears(words)
    (log := tmp_path / "x.jsonl").write_text(run.turn("payer", "Paying it now.", pays=True).line())
    (summary,) = load(log).summaries
    assert [finding.code for finding in summary.findings if finding.severity != "note"] == found


def test_progress_is_told_before_a_trace_gives_its_first_entry():
    data, steps = "".join(otlp.calls(n).line() for n in range(1, 9)).encode(), []
    next(read_log(Source("x.jsonl", data=data), step=steps.append))
    assert sum(steps) == len(data) - 8


def test_a_full_temporary_folder_loses_the_file_and_says_so(monkeypatch):
    monkeypatch.setattr(shelf, "_SCHEMA", f"PRAGMA max_page_count = 3; {shelf._SCHEMA}")
    entries, (unread,) = read("".join(otlp.calls(n).line() for n in range(1, 99)), "x.jsonl")
    assert (entries, unread.whole) == ([], True)
    assert "temporary folder (database or disk is full)" in unread.reason
