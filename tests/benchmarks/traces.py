"""Memory for OTLP files of growing size: python -m tests.benchmarks.traces FOLDER [SHAPE…]

The shapes are those of tests/otlp.py, and `rotated`, which is hand-offs in files of 10 MB; by default, all.
"""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks.scale import cold
from tests.otlp import SHAPES, batch, handoffs

MEGABYTES = 100, 200, 800
PROMPT = 6000  # characters, which each model's span repeats
# Each shape, and the bytes after which another file is begun.
CASES = {shape.__name__: (shape, 10**12) for shape in SHAPES} | {"rotated": (handoffs, 10**7)}


def write(folder, shape, size, file_size):
    """Gives the number of runs. Each is on two lines, so that a file may end in the middle of one."""
    runs = written = 0
    while written < size:
        spans = shape(runs := runs + 1, prompt=PROMPT).spans
        for part in (spans[:1], spans[1:]):
            with (folder / f"otlp-{written // file_size:03}.jsonl").open("a") as out:
                written += out.write(batch(part))
    return runs


def measure(where, name):
    shape, file_size = CASES[name]
    for megabytes in MEGABYTES:
        with tempfile.TemporaryDirectory(dir=where) as folder:
            runs = write(Path(folder), shape, megabytes * 10**6, file_size)
            done = cold(folder, watch_memory=True)
        assert f"{runs:,} chains" in done.printed, done.printed[-300:]
        print(
            f"{name}: {megabytes} MB, {runs:,} runs: {done.wall:.0f} s; peak {done.peak:.0f} MB", flush=True
        )


if __name__ == "__main__":
    (place := Path(sys.argv[1]).absolute()).mkdir(parents=True, exist_ok=True)
    for case in sys.argv[2:] or CASES:
        measure(place, case)
