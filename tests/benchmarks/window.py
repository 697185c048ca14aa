"""One scenario in the real window, drawn off screen. scale.py runs each in a process of its own."""

import os
import shutil
import statistics
import sys
import time
from itertools import pairwise
from pathlib import Path

FILTERS = [
    "outcome:held",
    "finding:drift",
    "agent:desk",
    "amt>1000",
    "elkelnor",
    "not outcome:done and cur:EUR",
]


class Bench:
    def __init__(self):
        from PySide6.QtCore import QTimer, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication

        from ui.shell.session import Session
        from ui.shell.window import Window

        self.app = QApplication([])
        qInstallMessageHandler(lambda *_: None)  # the off-screen platform complains of every resize
        self.session = Session()
        self.window = Window(self.session, "light")
        self.window.show()
        self.app.processEvents()
        self.ready = time.time()
        self.screen = self.window.screens["chains"]
        self.beats = []
        self.timer = QTimer(interval=5, timeout=self.beat)
        self.libraries = []

    def beat(self):
        self.beats.append(time.perf_counter())
        self.libraries.append(libraries())

    def settle(self):
        from ui.launch import settle

        settle(self.window)

    def until(self, condition):
        from PySide6.QtCore import QEventLoop, QTimer

        started, loop = time.perf_counter(), QEventLoop()
        timer = QTimer(interval=5, timeout=lambda: condition() and loop.quit())
        timer.start()
        loop.exec()
        timer.stop()
        return time.perf_counter() - started

    def pause(self, seconds):
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end)

    def ms(self, action, *arguments):
        """An action, and the painting that follows it."""
        from PySide6.QtCore import QEvent

        started = time.perf_counter()
        action(*arguments)
        self.app.processEvents()
        self.app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return (time.perf_counter() - started) * 1000

    def open(self, log):
        """Seconds to the first chain on screen, and to the end of the load."""
        session, started = self.session, time.perf_counter()
        self.beat()
        self.timer.start()
        session.open([log])
        self.until(lambda: self.screen.focus.chain is not None)
        self.app.processEvents()
        first = time.perf_counter() - started
        self.until(
            lambda: not session.loading and len(self.screen.chains.summaries) == len(session.summaries)
        )
        self.app.processEvents()
        whole = time.perf_counter() - started
        self.settle()
        return first, whole

    def stalls(self):
        """The longest gaps between beats since this was last asked."""
        gaps = {True: [0], False: [0]}
        for (start, end), (before, after) in zip(pairwise(self.beats), pairwise(self.libraries), strict=True):
            gaps[before == after and not after[-1]].append((end - start) * 1000)
        self.beats, self.libraries = [], []
        return f"longest stall {max(gaps[True]):.0f} ms; during a first import {max(gaps[False]):.0f} ms"


def libraries():
    """What has been imported, and whether tiktoken's vocabulary is being built."""
    tokens = sys.modules.get("inspector.workbench.tokens")
    built = tokens and tokens._encoder.cache_info()
    return len(sys.modules), built and built.currsize, built and built.misses > built.currsize


def start(bench, _):
    print(f"start to a usable window: {bench.ready - float(os.environ['STARTED']):.2f} s")


def cold(bench, log):
    first, whole = bench.open(log)
    print(f"window, cold: first chains {first:.2f} s, all {whole:.1f} s; while loading, {bench.stalls()}")


def reopen(bench, log):
    from ui.chains.order import ORDERS

    first, whole = bench.open(log)
    print(f"window, reopened: first chains {first:.2f} s, all {whole:.2f} s; {bench.stalls()}")
    filters = {text: bench.ms(bench.session.set_filter, text) for text in [*FILTERS, ""]}
    sorts = {order: bench.ms(bench.screen.order.setCurrentText, order) for order in reversed(ORDERS)}
    picks = [bench.ms(bench.screen.chains.selectRow, row) for row in range(1, 10_000, 250)]
    for name, times in (("filter", filters), ("sort", sorts)):
        slowest = max(times, key=times.get)
        print(
            f"{name}: median {statistics.median(times.values()):.0f} ms, slowest {times[slowest]:.0f} ms ({slowest})"
        )
    print(
        f"select a chain: median {statistics.median(picks):.0f} ms, slowest {max(picks):.0f} ms; "
        f"{sum(pick > 50 for pick in picks)} of {len(picks)} over 50 ms"
    )


def new_holds(bench, log):
    """Five held chains are appended half a second apart, the first as soon as the queue shows any."""
    from tests.scripted import ho, rb

    session, counts, waits = bench.session, [], []
    session.hold_count_changed.connect(counts.append)
    session.open([log])
    session.follow(True)
    bench.until(lambda: not session.loading)
    bench.timer.start()
    shown = bench.until(lambda: any(counts))

    def is_listed():
        holds = counts and bench.window.screens.get("holds")
        counts.clear()
        return holds and any(item == ticket.summary.item for ticket in holds.list.tickets)

    for number in range(5):
        handover = ho(f"scheduler-{number}", item=(item := f"inv:NEW-{number:02}"))
        with log.open("a") as stream:
            stream.write(handover + "\n" + rb(handover, f"payer-{number}", amt="1.00") + "\n")
        waits.append(bench.until(is_listed))
        bench.pause(0.5)
    return (
        f"first holds {shown:.1f} s after the load; "
        f"a new hold after {statistics.median(waits):.2f} s, slowest {max(waits):.2f} s; {bench.stalls()}"
    )


def follow(bench, log):
    growing = Path(os.environ["HANDOVER_HOME"], "growing.log")
    shutil.copy(log, growing)
    print("following:", new_holds(bench, growing))


def long(bench, beside):
    from tests.scripted import line, rb

    handovers = [line("HO", f"a{n}-2", f"a{n + 1}", item="x:1", ask="FIX", pri="2") for n in range(5000)]
    log = beside.with_name("long.log")
    if not log.exists():
        log.write_text("".join(f"{handover}\n{rb(handover)}\n" for handover in handovers))
    first, _ = bench.open(log)
    bar = bench.screen.story.timeline.verticalScrollBar()
    frames = [bench.ms(bar.setValue, bar.maximum() * step // 100) for step in range(100)]
    print(
        f"5,000 hops: open after {first:.2f} s; "
        f"a scrolled frame, median {statistics.median(frames):.0f} ms, slowest {max(frames):.0f} ms"
    )


if __name__ == "__main__":
    running = Bench()
    globals()[sys.argv[1]](running, Path(sys.argv[2]))
    running.session.shut_down()
    sys.stdout.flush()
    os._exit(0)  # freeing the summaries is no part of any figure
