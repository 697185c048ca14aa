"""Work that must not stall the window. It runs on a thread; its results arrive on the GUI thread."""

import gc
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from inspector.errors import InspectorError

T = TypeVar("T")

CANCELLED = "It was cancelled."
_TURN_MS = 8


class Job:
    """What the work sees of its own running. Once cancelled, none of its callbacks is called."""

    def __init__(self, report: Callable[["Job", Any], None]) -> None:
        self._report = report
        self._cancelled = False
        self.ended = threading.Event()
        self.stopped: Callable[[], object] | None = None

    def cancel(self) -> None:
        self._cancelled = True

    def cancelled(self) -> bool:
        return self._cancelled

    def report(self, progress: Any) -> None:
        self._report(self, progress)


class Jobs(QObject):
    failed = Signal(str)  # an InspectorError from a job that has no `failed` of its own
    doing_changed = Signal()
    _arrived = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        # Painting enters Python hundreds of times a frame, and each time waits this long for a busy worker.
        sys.setswitchinterval(0.0001)
        # Auditing a long chain makes many small objects, and each full collection walks all of Qt's as well.
        gc.set_threshold(50_000, 20, 20)
        self._running: dict[Job, threading.Thread | None] = {}
        self.doing: dict[Job, str] = {}  # what the user is waiting for, and can cancel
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
        doing: str = "",
        stopped: Callable[[], object] | None = None,
    ) -> Job:
        """Run `work`, which must touch no widget. Either `done` or `failed` follows, on the GUI thread.

        `doing`, such as "Writing report.pdf", puts it in the status bar, where the user can cancel it.
        Then `stopped` follows instead.
        """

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

        job = Job(lambda job, value: self._arrived.emit((job, False, progress, value)))
        job.stopped = stopped
        # A daemon, so that work which cannot be interrupted never keeps a closed window's process alive.
        thread = self._running[job] = threading.Thread(target=run, daemon=True)
        thread.start()
        if doing:
            self.doing[job] = doing
            self.doing_changed.emit()
        return job

    def cancel_latest(self) -> str:
        """What it was doing."""
        job, doing = self.doing.popitem()
        if job.stopped and not job.cancelled():
            job.stopped()
        job.cancel()
        self.doing_changed.emit()
        return doing

    def in_turns(self, steps: Iterator[object]) -> Job:
        """Run long work on widgets a step at a time, with the window drawn and answering between steps."""

        def step() -> None:
            goes_on = False
            try:
                goes_on = not job.cancelled() and next(steps, job) is not job
            finally:
                if goes_on:
                    QTimer.singleShot(_TURN_MS, self, step)
                else:
                    self._deliver((job, True, None, None))

        job = Job(lambda *_: None)
        self._running[job] = None
        QTimer.singleShot(_TURN_MS, self, step)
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
        for job in running:
            job.cancel()
        for thread in filter(None, running.values()):
            thread.join(10)

    def _deliver(self, arrival: tuple[Job, bool, Callable[[Any], object] | None, Any]) -> None:
        job, last, callback, value = arrival
        if last and (thread := self._running.pop(job, None)):
            thread.join()
        if last and self.doing.pop(job, ""):
            self.doing_changed.emit()
        if callback and not job.cancelled():
            callback(value)
        self._wake()


def _raise(error: Exception) -> None:
    """On the GUI thread an unexpected error reaches the application's own hook."""
    raise error
