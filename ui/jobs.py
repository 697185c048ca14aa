"""Work that must not stall the window. It runs on a thread; its results arrive on the GUI thread."""

import gc
import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from inspector.errors import InspectorError

T = TypeVar("T")


class Job:
    """What the work sees of its own running. Once cancelled, none of its callbacks is called."""

    def __init__(self, report: Callable[["Job", Any], None]) -> None:
        self._report = report
        self._cancelled = False
        self.ended = threading.Event()

    def cancel(self) -> None:
        self._cancelled = True

    def cancelled(self) -> bool:
        return self._cancelled

    def report(self, progress: Any) -> None:
        self._report(self, progress)


class Jobs(QObject):
    failed = Signal(str)  # an InspectorError from a job that has no `failed` of its own
    _arrived = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        # Painting enters Python hundreds of times a frame, and each time waits this long for a busy worker.
        sys.setswitchinterval(0.0001)
        # Auditing a long chain makes many small objects, and each full collection walks all of Qt's as well.
        gc.set_threshold(50_000, 20, 20)
        self._running: dict[Job, threading.Thread] = {}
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

        job = Job(lambda job, value: self._arrived.emit((job, False, progress, value)))
        # A daemon, so that work which cannot be interrupted never keeps a closed window's process alive.
        thread = self._running[job] = threading.Thread(target=run, daemon=True)
        thread.start()
        return job

    def after_others(self, then: Callable[[], object]) -> None:
        """Call `then` once the jobs now running have ended, so that it does not slow them."""
        others = list(self._running)
        self.start(lambda _: [other.ended.wait() for other in others], lambda _: then())

    def shut_down(self) -> None:
        running, self._running = self._running, {}
        for job in running:
            job.cancel()
        for thread in running.values():
            thread.join(10)

    def _deliver(self, arrival: tuple[Job, bool, Callable[[Any], object] | None, Any]) -> None:
        job, last, callback, value = arrival
        if last and (thread := self._running.pop(job, None)):
            thread.join()
        if callback and not job.cancelled():
            callback(value)


def _raise(error: Exception) -> None:
    """On the GUI thread an unexpected error reaches the application's own hook."""
    raise error
