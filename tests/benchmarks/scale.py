"""Every published figure in one run: python -m tests.benchmarks.scale [FOLDER]

The logs are rehearsed into FOLDER and kept, since a million messages take a minute to write.
Memory is read from /proc, so that figure needs Linux.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from inspector.workspace.options import Options
from inspector.workspace.workspace import Workspace
from tests.benchmarks import reference

HANDOVER = shutil.which("handover", path=str(Path(sys.executable).parent))
TURNS = 40
LINE = "RW1 HO a-1 from=a to=b item=x:1 ask=FIX"


def rehearsed(log, chains, *flags):
    if not log.exists():
        command = [HANDOVER, "rehearse", "--chains", str(chains), "--seed", "1", *flags, "-o", log]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return log


def memory(pid):
    """Proportional set size of a process and all below it, in MB."""
    try:
        rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
        children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")).split()
    except OSError:
        return 0
    own = sum(int(row.split()[1]) for row in rollup.splitlines() if row.startswith("Pss:")) * 1024 / 1e6
    return own + sum(map(memory, children))


def run(command, home, watch_memory=False):
    """Seconds for the whole process, its peak memory, and what it printed."""
    environment = {**os.environ, "HANDOVER_HOME": str(home), "QT_QPA_PLATFORM": "offscreen"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program is not compiled at each start
    peak = 0
    with tempfile.TemporaryFile() as out:
        environment["STARTED"] = str(time.time())
        started = time.perf_counter()
        with subprocess.Popen(command, env=environment, stdout=out) as process:
            while watch_memory and process.poll() is None:
                peak = max(peak, memory(process.pid))
                time.sleep(0.5)
        seconds = time.perf_counter() - started
        assert process.returncode in (0, 1), command
        out.seek(0)
        return seconds, peak, out.read()


def cold(log, *flags, times=1, **options):
    runs = []
    for _ in range(times):
        with tempfile.TemporaryDirectory() as home:
            runs.append(run([HANDOVER, "audit", log, *flags], home, **options))
    return sorted(runs)[len(runs) // 2]


def check_truth(log):
    """By the summaries, which is what the text report and the window's list show."""
    with Workspace([log], Options(cache=False)) as workspace:
        workspace.load()
        chains = {summary.value("item"): summary for summary in workspace.summaries}
    planted = found = alarms = 0
    for truth in map(json.loads, log.with_suffix(".truth.jsonl").read_text().splitlines()):
        chain = chains[truth["item"]]
        if truth["fault"]:
            planted += 1
            found += any(
                code == truth["code"] and truth["slot"] in (slot, None) for code, *_, slot in chain.findings
            )
        else:
            alarms += chain.errors > 0
    print(f"planted faults found: {found:,} of {planted:,}; clean chains with an error: {alarms}")


def against_reference(log):
    """Our runs alternate with shares of the reference's, so that both meet the same moods of the machine."""
    chains, runs, theirs = reference.chains_of(log), [], 0
    for turn in range(TURNS):
        runs.append(cold(log)[0])
        theirs += reference.seconds(chains[turn::TURNS], profile_cached=False)
    ours, cached = statistics.mean(runs), reference.seconds(chains, profile_cached=True)
    print(f"cold audit of 10,000 chains, mean of {TURNS}: {ours:.2f} s ({min(runs):.2f} to {max(runs):.2f})")
    print(f"reference: {theirs:.1f} s, {theirs / ours:.1f} times ours")
    print(f"reference with its profile cached: {cached:.1f} s, {cached / ours:.1f} times ours")
    return ours


def main():
    folder = Path(sys.argv[1] if sys.argv[1:] else Path(tempfile.gettempdir(), "handover-benchmark"))
    folder.mkdir(parents=True, exist_ok=True)
    small, large = (rehearsed(folder / f"chains-{n}.log", n, "--no-records") for n in (10_000, 100_000))
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}")

    ours = against_reference(small)
    for name, *arguments in (
        ("written as JSON", small, "--format", "json"),
        ("read from JSON Lines", rehearsed(folder / "rows.jsonl", 10_000, "--no-records")),
        ("against approval records", rehearsed(folder / "approved.log", 10_000)),
    ):
        print(f"the same, {name}, median of 3: {cold(*arguments, times=3)[0]:.2f} s")

    seconds, peak, _ = cold(large, watch_memory=True)
    print(
        f"cold audit of 100,000 chains: {seconds:.1f} s, {seconds / ours:.1f} times the time; peak {peak:.0f} MB"
    )
    with tempfile.TemporaryDirectory() as home:
        for scenario, log in (
            ("start", ""),
            ("cold", large),
            ("reopen", large),
            ("tour", large),
            ("follow", large),
            ("spans", small),
            ("long", folder),
        ):
            command = [sys.executable, "-m", "tests.benchmarks.window", scenario, log]
            _, peak, printed = run(command, home, watch_memory=scenario == "cold")
            print(printed.decode().strip() + (f"\npeak in all processes: {peak:.0f} MB" if peak else ""))
        seconds = statistics.median(run([HANDOVER, "validate", LINE], home)[0] for _ in range(9))
        print(f"handover validate, median of 9: {seconds:.2f} s")
        print(run([sys.executable, "-m", "tests.benchmarks.keystroke"], home)[2].decode().strip())
    check_truth(large)


if __name__ == "__main__":
    main()
