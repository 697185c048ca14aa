"""Auditing chains in batches, here or in worker processes. Results come back in the order given."""

import gc
import marshal
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from inspector.audit.chain import audit_chain
from inspector.audit.model import Chain
from inspector.audit.setting import Setting
from inspector.workspace.results import Failure, page
from inspector.workspace.store import unpack
from inspector.workspace.summariser import Summariser

if TYPE_CHECKING:
    from concurrent.futures import Future, ProcessPoolExecutor

# The chain's number, then the arguments of `unpack`.
Job = tuple[int, str, str, list[bytes], dict[str, Any], bool]
Render = Callable[[Chain], str]
Receiver = Callable[[bytes], None]  # of what `_Auditor.run` makes of a run of its jobs
_Batch = list[tuple[Receiver, list[Job]]]

WORTH_WORKERS = 1 << 20  # bytes of log
_BATCH_BYTES = 300_000
_worker: "_Auditor | None" = None


def worker_count(wanted: int | None, size: int) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return (wanted or min(cores, 8)) if size > WORTH_WORKERS else 1


def _start_worker(setting: Setting, render: Render | None, polite: bool) -> None:
    global _worker
    _worker = _Auditor(setting, render)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops its workers
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if polite and hasattr(os, "nice"):  # the window comes first
        os.nice(10)
    gc.freeze()
    gc.set_threshold(20_000, 20, 100)


def _end_with_parent() -> None:
    """A parent that is killed cannot stop its workers."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run_in_worker(runs: Sequence[Sequence[Job]]) -> list[bytes]:
    assert _worker is not None
    return list(map(_worker.run, runs))


class _Auditor:
    def __init__(self, setting: Setting, render: Render | None) -> None:
        self._setting = setting
        self._render = render
        self._summariser = Summariser(setting)

    def run(self, jobs: Sequence[Job]) -> bytes:
        """A marshalled list of their renderings, or else a page of Results."""
        bundles = [(job[0], unpack(*job[1:])) for job in jobs]
        if render := self._render:
            return marshal.dumps([render(audit_chain(bundle, self._setting)) for _, bundle in bundles])
        with suppress(Exception):  # it will recur below, where its chain is known
            return page(self._summariser.summarise(bundles), {})
        audited = []
        failed: dict[int, Failure] = {}
        for number, bundle in bundles:
            try:
                audited += self._summariser.summarise([(number, bundle)])
            except Exception as error:  # a fault of ours in one chain must not cost the others their audit
                failed[number] = bundle.entries[0].line, f"{type(error).__name__}: {error}"
        return page(audited, failed)


class Auditors:
    def __init__(self, setting: Setting, workers: int = 1, render: Render | None = None) -> None:
        self._here = _Auditor(setting, render)
        self._backlog = 6 * workers
        self._pool = _pool(setting, render, workers) if workers > 1 else None
        self._batch: _Batch = []
        self._size = 0
        self._sent: deque[tuple[_Batch, Future[list[bytes]] | None]] = deque()

    def add(self, job: Job, receiver: Receiver) -> None:
        if not self._batch or self._batch[-1][0] != receiver:
            self._batch.append((receiver, []))
        self._batch[-1][1].append(job)
        self._size += sum(map(len, job[3]))
        if self._size > _BATCH_BYTES:
            self._send()

    def wait(self) -> None:
        self._send()
        while self._sent:
            self._receive()

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)
            self._pool = None

    def _send(self) -> None:
        batch, self._batch, self._size = self._batch, [], 0
        future = None
        if batch and self._pool is not None:
            try:
                future = self._pool.submit(_run_in_worker, [jobs for _, jobs in batch])
            except (RuntimeError, OSError):
                self.close()
        self._sent.append((batch, future))
        while self._sent and (
            len(self._sent) > self._backlog or (first := self._sent[0][1]) is None or first.done()
        ):
            self._receive()

    def _receive(self) -> None:
        from concurrent.futures import BrokenExecutor, CancelledError

        batch, future = self._sent.popleft()
        try:
            results = future.result() if future else None
        except (BrokenExecutor, CancelledError):  # a worker was killed, so its share is done here
            results = None
        if results is None:
            results = [self._here.run(jobs) for _, jobs in batch]
        for (receiver, _), result in zip(batch, results, strict=True):
            receiver(result)


def _pool(setting: Setting, render: Render | None, workers: int) -> "ProcessPoolExecutor | None":
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    alone = _has_one_thread()
    try:
        # A forked worker need not import the engine again, but forking is safe only with one thread.
        context = multiprocessing.get_context("fork" if alone else "spawn")
        pool = ProcessPoolExecutor(workers, context, _start_worker, (setting, render, not alone))
        for _ in range(workers):  # start them now, while the first lines are read
            pool.submit(int)
    except (OSError, NotImplementedError):
        return None
    return pool


def _has_one_thread() -> bool:
    try:
        return sum(1 for _ in Path("/proc/self/task").iterdir()) == 1
    except OSError:
        return False
