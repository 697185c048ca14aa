"""Work that must not stall the window. It runs on a thread; its results arrive on the GUI thread."""

import gc
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from inspector.errors import InspectorError

T = TypeVar("T")

_PULSE_MS = 8
_LONGEST_WAIT = 0.25  # seconds
_HEAD_START = 0.5  # seconds for which a new job runs ahead of those that can wait


class Job:
    """What the work sees of its own running. Once cancelled, none of its callbacks is called."""

    def __init__(self, report: Callable[["Job", Any], None], pause: Callable[[], object]) -> None:
        self._report = report
        self._pause = pause
        self._cancelled = False
        self.ended = threading.Event()
        self.can_wait = False  # for the work to set, once the user has what matters most

    def cancel(self) -> None:
        self._cancelled = True

    def cancelled(self) -> bool:
        return self._cancelled

    def should_stop(self) -> bool:
        """For long work to ask often, on its own thread. It waits here while the window is busy."""
        self._pause()
        return self._cancelled

    def report(self, progress: Any) -> None:
        self._report(self, progress)


class _Pulse(QObject):
    """A timer that is late shows that the window is busy, and should have the interpreter to itself."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.timer = QTimer(self, interval=_PULSE_MS)
        self.timer.timeout.connect(self._beat)
        self._last = 0.0
        self._came = threading.Event()

    def give_way(self) -> None:
        late = time.monotonic() - self._last - 2 * _PULSE_MS / 1000
        if 0 < late < _LONGEST_WAIT:
            self._came.clear()
            self._came.wait(_LONGEST_WAIT - late)

    def _beat(self) -> None:
        self._last = time.monotonic()
        self._came.set()


class Jobs(QObject):
    failed = Signal(str)  # an InspectorError from a job that has no `failed` of its own
    _arrived = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        # Painting enters Python hundreds of times a frame, and each time waits this long for a busy worker.
        sys.setswitchinterval(0.0001)
        # Auditing a long chain makes many small objects, and each full collection walks all of Qt's as well.
        gc.set_threshold(50_000, 20, 20)
        self._pulse = _Pulse(self)
        self._running: dict[Job, threading.Thread | None] = {}
        self._newest: tuple[Job, float] | None = None  # and when its head start ends
        self._waiting: list[Callable[[], object]] = []
        self._arrived.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._running)

    def start(
        self,
        work: Callable[[Job], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[str], object] | None = None,
        progress: Callable[[Any], object] | None = None,
    ) -> Job:
        """Run `work`, which must touch no widget. Either `done` or `failed` follows, on the GUI thread."""

        def run() -> None:
            try:
                result = work(job)
            except InspectorError as error:
                self._arrived.emit((job, True, failed or self.failed.emit, str(error)))
            except Exception as error:
                self._arrived.emit((job, False, failed, f"Something unexpected went wrong: {error}"))
                self._arrived.emit((job, True, _raise, error))
            else:
                self._arrived.emit((job, True, done, result))
            finally:
                job.ended.set()

        def give_way() -> None:
            if job.can_wait and (newest := self._newest) and newest[0] is not job:
                newest[0].ended.wait(newest[1] - time.monotonic())
            self._pulse.give_way()

        job = Job(lambda job, value: self._arrived.emit((job, False, progress, value)), give_way)
        self._newest = job, time.monotonic() + _HEAD_START
        # A daemon, so that work which cannot be interrupted never keeps a closed window's process alive.
        thread = self._running[job] = threading.Thread(target=run, daemon=True)
        thread.start()
        self._pulse.timer.start()
        return job

    def in_turns(self, steps: Iterator[object]) -> Job:
        """Run long work on widgets a step at a time, with the window drawn and answering between steps."""

        def step() -> None:
            goes_on = False
            try:
                goes_on = not job.cancelled() and next(steps, job) is not job
            finally:
                if goes_on:
                    QTimer.singleShot(_PULSE_MS, self, step)
                else:
                    self._deliver((job, True, None, None))

        job = Job(lambda *_: None, bool)
        self._running[job] = None
        QTimer.singleShot(_PULSE_MS, self, step)
        return job

    def next_turn(self, work: Callable[[], object]) -> Job:
        """Once the window has been drawn."""
        return self.in_turns(step() for step in [work])

    def when_idle(self, then: Callable[[], object]) -> None:
        """Call `then` once no job is running, so that it slows none."""
        self._waiting.append(then)
        self._wake()

    def _wake(self) -> None:
        while self._waiting and not self._running:
            self._waiting.pop(0)()

    def shut_down(self) -> None:
        running, self._running, self._waiting = self._running, {}, []
        self._pulse.timer.stop()
        for job in running:
            job.cancel()
        for thread in filter(None, running.values()):
            thread.join(10)

    def _deliver(self, arrival: tuple[Job, bool, Callable[[Any], object] | None, Any]) -> None:
        job, last, callback, value = arrival
        if last and (thread := self._running.pop(job, None)):
            thread.join()
        if not self._running:
            self._pulse.timer.stop()
        if callback and not job.cancelled():
            callback(value)
        self._wake()


def _raise(error: Exception) -> None:
    """On the GUI thread an unexpected error reaches the application's own hook."""
    raise error
