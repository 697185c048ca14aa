"""One scenario in the real window, drawn off screen. scale.py runs each in a process of its own."""

import os
import statistics
import sys
import time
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

        from ui.session import Session
        from ui.window import Window

        self.app = QApplication([])
        qInstallMessageHandler(lambda *_: None)  # the off-screen platform complains of every resize
        self.session = Session()
        self.window = Window(self.session, "light")
        self.window.show()
        self.app.processEvents()
        self.ready = time.time()
        self.screen = self.window.screens["chains"]
        self.beats = []
        self.timer = QTimer(interval=5, timeout=lambda: self.beats.append(time.perf_counter()))

    def until(self, condition):
        from PySide6.QtCore import QEventLoop, QTimer

        started, loop = time.perf_counter(), QEventLoop()
        QTimer(loop, interval=5, timeout=lambda: condition() and loop.quit()).start()
        loop.exec()
        return time.perf_counter() - started

    def ms(self, action, *arguments):
        """An action, and the painting that follows it."""
        started = time.perf_counter()
        action(*arguments)
        self.app.processEvents()
        return (time.perf_counter() - started) * 1000

    def open(self, log):
        """Seconds to the first chain on screen, and to the end of the load."""
        self.timer.start()
        self.session.open([log])
        first = self.until(lambda: self.screen.focus.chain is not None)
        self.app.processEvents()
        whole = first + (self.until(lambda: not self.session.loading) if self.session.loading else 0)
        self.until(lambda: not self.session.jobs.busy)
        self.timer.stop()
        return first, whole

    def stalls(self):
        gaps = sorted((b - a) * 1000 for a, b in zip(self.beats, self.beats[1:], strict=False))
        return f"longest stall {gaps[-1]:.0f} ms, {sum(gap > 100 for gap in gaps)} over 100 ms"


def start(bench, _):
    print(f"start to a usable window: {bench.ready - float(os.environ['STARTED']):.2f} s")


def cold(bench, log):
    first, whole = bench.open(log)
    print(f"window, cold: first chains {first:.2f} s, all {whole:.1f} s; while loading, {bench.stalls()}")


def reopen(bench, log):
    from ui.chains.order import ORDERS

    first, whole = bench.open(log)
    print(f"window, reopened: first chains {first:.2f} s, all {whole:.2f} s")
    filters = {text: bench.ms(bench.session.set_filter, text) for text in [*FILTERS, ""]}
    sorts = {order: bench.ms(bench.screen.order.setCurrentText, order) for order in reversed(ORDERS)}
    picks = [bench.ms(bench.screen.chains.selectRow, row) for row in range(1, 100_000, 2500)]
    for name, times in (("filter", filters), ("sort", sorts)):
        slowest = max(times, key=times.get)
        print(
            f"{name}: median {statistics.median(times.values()):.0f} ms, slowest {times[slowest]:.0f} ms ({slowest})"
        )
    print(f"select a chain: median {statistics.median(picks):.0f} ms, slowest {max(picks):.0f} ms")


def follow(bench, log):
    """A held chain is appended to a copy of the log, and looked for in the queue of holds."""
    from tests.scripted import ho, rb

    growing = Path(os.environ["HANDOVER_HOME"], "growing.log")
    growing.write_bytes(log.read_bytes())
    bench.open(growing)
    counts = []
    bench.session.hold_count_changed.connect(counts.append)
    bench.session.follow(True)
    waits = []
    for number in range(3):
        handover = ho(f"scheduler-{number}", item=f"inv:NEW-{number}")
        counts.clear()
        with growing.open("a") as stream:
            stream.write(f"{handover}\n{rb(handover, f'payer-{number}', amt='1.00')}\n")
        waits.append(bench.until(lambda: counts))
    print(f"following 100,000 chains: a new hold is in the queue after {max(waits):.2f} s at most")


def long(bench, folder):
    from tests.scripted import line, rb

    handovers = [line("HO", f"a{n}-2", f"a{n + 1}", item="x:1", ask="FIX", pri="2") for n in range(5000)]
    log = folder / "long.log"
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
