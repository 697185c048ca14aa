import threading
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QTimer

from inspector.errors import InspectorError
from ui import jobs


def test_work_runs_elsewhere_and_its_results_arrive_on_the_gui_thread(session, idle):
    seen = []

    def work(job):
        job.report("half")
        return threading.current_thread()

    def note(value):
        seen.append((value, threading.current_thread()))

    session.jobs.start(work, note, progress=note)
    idle()
    assert seen[0][0] == "half"
    assert seen[1][0] is not threading.main_thread()
    assert {thread for _, thread in seen} == {threading.main_thread()}


def test_a_cancelled_job_calls_nothing_back(session, idle):
    seen = []
    session.jobs.start(lambda _: 1, seen.append).cancel()
    idle()
    assert seen == []


def test_an_error_meant_for_the_user_reaches_them(session, qtbot):
    def work(_):
        raise InspectorError("books.csv: row 3 has no amount.")

    with qtbot.waitSignal(session.jobs.failed) as failure:
        session.jobs.start(work)
    assert failure.args == ["books.csv: row 3 has no amount."]


def test_long_work_waits_while_the_window_is_busy_but_not_for_ever(session, monkeypatch):
    clock, waits = SimpleNamespace(monotonic=lambda: 100.0), []
    monkeypatch.setattr(jobs, "time", clock)
    pulse = session.jobs._pulse
    pulse.timer.timeout.emit()
    monkeypatch.setattr(pulse._came, "wait", waits.append)
    for now in (100.01, 100.1, 101):  # on time, late, and so late that the window has stopped
        clock.monotonic = lambda now=now: now
        pulse.give_way()
    assert waits == [pytest.approx(0.166)]


def test_idle_work_waits_for_a_job_that_another_one_starts(window, idle):
    jobs, order = window.session.jobs, []
    jobs.start(bool, lambda _: jobs.start(bool, lambda _: order.append("second")))
    jobs.when_idle(lambda: order.append("idle"))
    idle()
    assert order == ["second", "idle"]


def test_work_in_turns_lets_other_events_in_and_stops_when_cancelled(window, idle):
    order = []

    def steps():
        for step in range(3):
            order.append(step)
            QTimer.singleShot(0, lambda: order.append("event") or (len(order) > 2 and job.cancel()))
            yield

    job = window.session.jobs.in_turns(steps())
    idle()
    assert order == [0, "event", 1, "event"]


@pytest.mark.parametrize(
    ("can_wait", "now", "expected"), [(True, 100.125, [0.375]), (True, 101, [-0.5]), (False, 100.125, [])]
)
def test_work_that_can_wait_gives_a_new_job_a_head_start(session, idle, monkeypatch, can_wait, now, expected):
    clock, waits = SimpleNamespace(monotonic=lambda: 100.0), []
    monkeypatch.setattr(jobs, "time", clock)
    old, new = session.jobs.start(bool), session.jobs.start(bool)
    monkeypatch.setattr(new.ended, "wait", waits.append)
    old.can_wait = new.can_wait = can_wait
    clock.monotonic = lambda: now
    for job in (old, new):  # the new one never waits for itself
        job.should_stop()
    idle()
    assert waits == expected
