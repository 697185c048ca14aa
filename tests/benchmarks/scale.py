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

from tests.benchmarks import reference

HANDOVER = shutil.which("handover", path=str(Path(sys.executable).parent))
LINE = "RW1 HO a-1 from=a to=b item=x:1 ask=FIX"


def rehearsed(folder, chains):
    log = folder / f"chains-{chains}.log"
    if not log.exists():
        command = [HANDOVER, "rehearse", "--chains", str(chains), "--seed", "1", "--no-records", "-o", log]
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


def check_truth(log, report):
    chains = {chain["values"].get("item"): chain for chain in json.loads(report)["chains"]}
    planted = found = alarms = 0
    for truth in map(json.loads, log.with_suffix(".truth.jsonl").read_text().splitlines()):
        findings = chains[truth["item"]]["findings"]
        if truth["fault"]:
            planted += 1
            found += any(f["code"] == truth["code"] and truth["slot"] in (f["slot"], None) for f in findings)
        else:
            alarms += any(f["severity"] == "error" for f in findings)
    print(f"planted faults found: {found:,} of {planted:,}; clean chains with an error: {alarms}")


def main():
    folder = Path(sys.argv[1] if sys.argv[1:] else Path(tempfile.gettempdir(), "handover-benchmark"))
    folder.mkdir(parents=True, exist_ok=True)
    small, large = rehearsed(folder, 10_000), rehearsed(folder, 100_000)
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}")

    ours = cold(small, times=5)[0]
    as_json, _, report = cold(small, "--format", "json")
    print(f"cold audit of 10,000 chains, median of 5: {ours:.2f} s; as JSON: {as_json:.2f} s")
    check_truth(small, report)
    for cached in (False, True):
        theirs = reference.seconds(small, cached)
        print(
            f"reference{' with its profile cached' * cached}: {theirs:.1f} s, {theirs / ours:.1f} times ours"
        )

    seconds, peak, _ = cold(large, watch_memory=True)
    print(
        f"cold audit of 100,000 chains: {seconds:.1f} s, {seconds / ours:.1f} times the time; peak {peak:.0f} MB"
    )
    with tempfile.TemporaryDirectory() as home:
        for scenario, log in (
            ("start", ""),
            ("cold", large),
            ("reopen", large),
            ("follow", large),
            ("long", folder),
        ):
            command = [sys.executable, "-m", "tests.benchmarks.window", scenario, log]
            _, peak, printed = run(command, home, watch_memory=scenario == "cold")
            print(printed.decode().strip() + (f"\npeak in all processes: {peak:.0f} MB" if peak else ""))
        seconds = statistics.median(run([HANDOVER, "validate", LINE], home)[0] for _ in range(9))
        print(f"handover validate, median of 9: {seconds:.2f} s")
        print(run([sys.executable, "-m", "tests.benchmarks.keystroke"], home)[2].decode())


if __name__ == "__main__":
    main()
