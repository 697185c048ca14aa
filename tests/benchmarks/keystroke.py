"""How long Compose takes over one keystroke in a 50-line exchange: python tests/benchmarks/keystroke.py

Real key events go to the real window, drawn off screen. Each kind of line is retyped from its first character
to its last, so that no state has been seen before. Set TIKTOKEN_CACHE_DIR to include token counting.
"""

import os
import statistics
import tempfile
import time
from random import Random

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from inspector.protocol.profiles.catalog import bundled_profile
from inspector.workbench.rehearsal.cases import invent_case
from inspector.workbench.rehearsal.cast import rehearse
from ui.shell.session import Session
from ui.shell.window import Window

TARGET_MS = 16


def exchange():
    """Five ten-message chains."""
    pay, rng = bundled_profile("pay"), Random(1)
    cases = [invent_case(pay, "PAY", number, rng) for number in range(5)]
    runs = [rehearse(pay, case, None, "exec", 10 * number + 1) for number, case in enumerate(cases)]
    return [entry.text for run in runs for entry in run.entries]


def report(name, seconds):
    times = sorted(1000 * each for each in seconds)
    middle, high, over = (
        statistics.median(times),
        times[len(times) * 99 // 100],
        sum(t >= TARGET_MS for t in times),
    )
    print(f"{name}: median {middle:.1f} ms, 99th percentile {high:.1f} ms, worst {times[-1]:.1f} ms")
    print(f"  {over} of {len(times)} keystrokes took {TARGET_MS} ms or more")


def main():
    app = QApplication([])
    window = Window(Session(), "light")
    window.resize(1280, 720)
    window.show()
    window.show_screen("compose")
    while window.session.jobs.busy:
        app.processEvents()
        time.sleep(0.02)
    screen, rows = window.screens["compose"], exchange()
    screen.editor.setPlainText("\n".join(rows))
    checking, working, drawn = [], [], []
    for row in (0, 23, 27, 48, 49):  # a handover, a forward, a readback, an answer and a report
        screen.editor.go_to(row)
        screen.editor.replace_row("")
        app.processEvents()
        for character in rows[row]:
            start, used = time.perf_counter(), time.thread_time()
            QTest.keyClicks(screen.editor, character)
            checking.append(time.perf_counter() - start)
            working.append(time.thread_time() - used)
            app.processEvents()
            drawn.append(time.perf_counter() - start)
    assert [checked.line.text for checked in screen.lines if checked.state != "fail"] == rows
    print(f"{len(rows)} lines; {screen.figures.text()}")
    report("Checked and shown", checking)
    report("The same, in processor time", working)
    report("With layout and painting", drawn)
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(HANDOVER_HOME=home, QT_QPA_PLATFORM="offscreen")
        main()
