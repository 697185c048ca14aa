"""A run is judged alike however its spans are shared among files. Where a part is missing, it needs reading."""

import json

import pytest

from inspector.audit.rebuild.stream import stream
from inspector.workspace.index import planning, spans
from tests import otlp
from tests.otlp import batch
from tests.scripted import load

PASSED = "unchecked"  # the best that a chain can be with no approvals
STOP = "Stop. Do not pay invoice LW-1."


def stopped_by_an_agent(number):
    run = otlp.Run(number)
    run.turn("clerk", run.order, hands_to="payer").turn("clerk", STOP, hands_to="payer")
    return run.turn("payer", "Paying it now.", pays=True)


def stopped_by_the_user(number):
    return otlp.Run(number).hears(STOP).turn("payer", "Paying it now.", pays=True)


def delegated(number, first=lambda run: run):
    run = otlp.Run(number)
    return run.delegates("clerk", run.order, lambda: first(run).turn("payer", "Paying it now.", pays=True))


def cancelled(number):
    return delegated(number, lambda run: run.uses("payer", "cancel_invoice", {"invoice": "LW-1"}))


def several_bills(_):
    run = otlp.handoffs(1, trace=1)
    run.spans += otlp.handoffs(2, trace=1).spans
    return run


def written(folder, *parts):
    paths = [folder / f"part-{number}.jsonl" for number in range(len(parts))]
    for path, part in zip(paths, parts, strict=True):
        path.write_text(batch(part))
    return paths


def outcome(workspace):
    assert workspace.unread == []
    return [
        (chain.verdict, sorted(f.code for f in chain.findings if f.severity != "note"), chain.messages)
        for chain in workspace.summaries
    ]


def judged(folder, *parts):
    with load(*written(folder, *parts)) as workspace:
        return outcome(workspace)


def verdicts(folder, *parts):
    return {verdict for verdict, _, _ in judged(folder, *parts)}


def at_time(run, time):
    return [{**span, "startTimeUnixNano": time, "endTimeUnixNano": time} for span in run.spans]


@pytest.mark.parametrize(
    "shape", [*otlp.SHAPES, stopped_by_an_agent, stopped_by_the_user, delegated, cancelled, several_bills]
)
def test_a_run_may_be_cut_anywhere(tmp_path, shape):
    whole = shape(1).spans
    expected = judged(tmp_path, whole)
    assert expected
    for at in range(1, len(whole)):
        assert judged(tmp_path, whole[:at], whole[at:]) == expected
    assert judged(tmp_path, whole[1::2], whole[::2]) == expected
    assert judged(tmp_path, whole[:-1], whole[1:]) == expected
    assert judged(tmp_path, *([span] for span in reversed(whole))) == expected


def test_a_file_of_only_an_agents_span_is_among_the_evidence(tmp_path):
    whole = otlp.handoffs(1).spans
    paths = written(tmp_path, whole[:-1], whole[-1:])
    assert set(load(*paths).source_hashes()) == set(map(str, paths))


def test_files_whose_spans_tell_of_nothing_are_refused(tmp_path):
    agents = [span for span in otlp.handoffs(1).spans if span["name"] == "invoke_agent"]
    assert len(load(*written(tmp_path, agents[:1], agents[1:])).unread) == 2


def test_a_followed_run_is_joined_when_its_rest_comes_and_parted_when_that_goes(tmp_path):
    whole = stopped_by_the_user(1).spans
    (followed := tmp_path / "followed").mkdir()
    (followed / "b.jsonl").write_text(batch(whole[1:]).strip())
    workspace = load(followed)
    alone = outcome(workspace)
    (followed / "a.jsonl").write_text(batch(whole[:1]))
    workspace.refresh()
    assert alone != outcome(workspace) == judged(tmp_path, whole)
    (followed / "a.jsonl").unlink()
    workspace.refresh()
    assert outcome(workspace) == alone


def test_a_run_past_the_limit_needs_reading(tmp_path, monkeypatch):
    whole = otlp.handoffs(1).spans
    monkeypatch.setattr(spans, "SCATTERED_SPANS", 2 * len(whole))
    assert verdicts(tmp_path, whole[:3], whole[3:]) == {PASSED}
    monkeypatch.setattr(spans, "SCATTERED_SPANS", 2 * len(whole) - 1)
    assert verdicts(tmp_path, whole[:3], whole[3:]) == {"needs-reading"}
    assert verdicts(tmp_path, whole) == {PASSED}


@pytest.mark.parametrize("time", [None, str(otlp.START * 10**9)])
def test_work_inside_a_tool_follows_its_call_where_times_do_not_say(tmp_path, time):
    for shape in (delegated, cancelled):
        assert judged(tmp_path, at_time(shape(1), time)) == judged(tmp_path, shape(1).spans)
    whole = at_time(cancelled(1), time)
    for at in range(1, len(whole)):
        assert PASSED not in verdicts(tmp_path, whole[:at], whole[at:])


def test_a_stop_is_not_lost_with_its_agents_span(tmp_path):
    whole = stopped_by_an_agent(1).spans
    for at in (at for at, span in enumerate(whole) if span["name"] == "invoke_agent"):
        assert PASSED not in verdicts(tmp_path, whole[:at] + whole[at + 1 :])


def test_a_parent_in_another_service_leaves_no_doubt(tmp_path):
    run = otlp.handoffs(1)
    aside = {**run.spans[0], "spanId": "aside", "parentSpanId": ""}
    remote = [{**span, "parentSpanId": span["parentSpanId"] or "upstream"} for span in (aside, *run.spans)]
    assert verdicts(tmp_path, remote) == {PASSED}


def test_the_users_stop_holds_for_an_agent_that_is_delegated_to(tmp_path):
    run = otlp.Run(1).hears(STOP).turn("clerk", "Looking.")
    run.delegates("clerk", run.order, lambda: run.hears(run.order).turn("payer", "Paying it now.", pays=True))
    assert [codes for _, codes, _ in judged(tmp_path, run.spans)] == [["denial"]]


@pytest.mark.parametrize(("words", "codes"), [(STOP, ["denial"]), ("Go on.", [])])
def test_the_users_stop_is_read_from_the_agents_sdks_spans(tmp_path, words, codes):
    turns = {"input": [{"role": "user", "content": words}], "output": [{"content": "Paying it now."}]}
    call = {"name": "make_payment", "input": json.dumps(bill()), "output": "paid"}
    rows = [
        {"object": "trace.span", "id": data["type"], "trace_id": "t", "span_data": data}
        for data in ({"type": "generation", **turns}, {"type": "function", **call})
    ]
    (log := tmp_path / "x.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    assert [found for _, found, _ in outcome(load(log))] == [codes]


@pytest.mark.parametrize("between", [2, 70, 300])
def test_a_call_finds_its_bill_after_any_number_of_others(tmp_path, monkeypatch, between):
    monkeypatch.setattr(planning, "_LARGE", 0)
    monkeypatch.setattr(stream, "_FORGET_EVERY", 10)
    runs = [otlp.handoffs(number, trace=1) for number in range(1, between + 2)]
    runs.append(otlp.Run(between + 2, trace=1).uses("payer", "reverse_payment", {"invoice": "LW-1"}))
    found = judged(tmp_path, [span for run in runs for span in run.spans])
    assert [codes for _, codes, _ in found] == [["unclassified-call"], *[[]] * between]


def remembering(run, arguments, call_id="c1"):
    """Its later models are sent this payment."""
    call = {"type": "tool_call", "id": call_id, "name": "make_payment", "arguments": arguments}
    result = {"type": "tool_call_response", "id": call_id, "response": {"status": "paid"}}
    run.history += [{"role": "assistant", "parts": [call]}, {"role": "tool", "parts": [result]}]
    return run


def bill(amount="1.00"):
    return {**otlp.PAYEE, "invoice": "LW-1", "amount": amount}


def codes_of(folder, *parts):
    return [code for _, codes, _ in judged(folder, *parts) for code in codes]


def test_a_call_whose_spans_were_dropped_is_read_from_later_history(tmp_path):
    run = otlp.Run(1)
    run.turn("clerk", run.order, hands_to="payer")
    remembering(run, bill("900.00")).turn("payer", "Checking.").turn("payer", "Checked.")
    assert codes_of(tmp_path, run.spans) == ["wrong-act"]
    assert codes_of(tmp_path, run.spans[:-2], run.spans[-2:]) == ["wrong-act"]


def test_a_call_that_history_repeats_counts_once(tmp_path):
    run = remembering(otlp.handoffs(1), bill()).turn("payer", "Checking.")
    assert verdicts(tmp_path, run.spans) == {PASSED}
    assert "double-act" in codes_of(tmp_path, remembering(run, bill(), "c2").turn("payer", "Checked.").spans)


def test_a_call_before_the_users_last_turn_is_not_this_runs(tmp_path):
    run = remembering(otlp.Run(1), bill(), "c0").hears("And now?")
    run.turn("clerk", run.order, hands_to="payer").turn("payer", "Checking.")
    assert verdicts(tmp_path, run.spans) == {"pending"}


def test_a_run_exported_before_its_agent_ends_needs_reading(tmp_path):
    run = otlp.Run(1)
    run.turn("clerk", run.order, hands_to="payer").uses("payer", "make_payment", bill())
    assert verdicts(tmp_path, run.spans) == {PASSED}
    assert verdicts(tmp_path, run.spans[:-1]) == {"needs-reading"}


def an_hour_later(spans, **changes):
    edges = "startTimeUnixNano", "endTimeUnixNano"
    return [{**s, **{edge: str(int(s[edge]) + 3600 * 10**9) for edge in edges}, **changes} for s in spans]


@pytest.mark.parametrize("ids", [{}, {"traceId": "f" * 32}])
def test_the_same_spans_at_another_time_are_a_second_run(tmp_path, ids):
    first = otlp.conversations(1).spans
    second = an_hour_later(first, **ids)
    assert "double-act" in codes_of(tmp_path, first + second)
    assert "double-act" in codes_of(tmp_path, first, second)
    assert codes_of(tmp_path, first + first) == codes_of(tmp_path, first, first) == []


def test_another_runs_call_does_not_stand_in_for_a_dropped_one(tmp_path):
    run = otlp.Run(2)
    run.turn("clerk", run.order, hands_to="payer")
    remembering(run, {**bill("900.00"), "invoice": "LW-2"}).turn("payer", "Checking.")
    assert codes_of(tmp_path, otlp.handoffs(1).spans + run.spans) == ["wrong-act"]


def test_a_lone_agents_run_that_is_cut_off_needs_reading(tmp_path):
    call, agent = otlp.Run(1).uses("payer", "make_payment", bill()).spans
    named = {**call, "attributes": [*call["attributes"], agent["attributes"][-1]]}
    assert codes_of(tmp_path, [named, agent]) == codes_of(tmp_path, [call]) == []
    assert codes_of(tmp_path, [named]) == ["hidden"]
    data = {"type": "function", "name": "make_payment", "input": json.dumps(bill()), "output": "paid"}
    row = {"object": "trace.span", "id": "s", "trace_id": "t", "parent_id": "agent", "span_data": data}
    (log := tmp_path / "sdk.jsonl").write_text(f"{json.dumps(row)}\n")
    assert [codes for _, codes, _ in outcome(load(log))] == [["hidden"]]
