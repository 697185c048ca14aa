"""Books and the close at scale: python -m tests.benchmarks.period FOLDER [PART…]

The parts are reconcile, workbook, item and approvals; by default, all.
"""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks.books import workbook as write_approvals
from tests.benchmarks.scale import HANDOVER, ROOT, cold, rehearsed, released_source, run
from tests.period.month import Month
from tests.scripted import paid


def cpu(*words, source=ROOT):
    with tempfile.TemporaryDirectory() as home:
        return run([*HANDOVER, *words], home, source).cpu


def reconcile(folder):
    (own := folder / "month").mkdir(exist_ok=True)
    month = Month(own)
    for n in range(100_000):
        item, amount, day = f"LW-{n + 100_000}", f"{100 + n / 4:.2f}", 1 + n // 4000
        month.sound(item, amount, day)
        month.debit(f"LARKWOOD {item}" if n % 10 else "LARKWOOD", amount, day + 1)
    engagement = month.write()
    audit, both = (cpu(verb, engagement, "--no-cache") for verb in ("audit", "reconcile"))
    print(
        f"100,000 payments: the audit takes {audit:.0f} s of CPU, and reconciling adds {both - audit:.0f} s"
    )


def workbook(folder):
    """The time of a plain audit is taken off each."""
    log, out = rehearsed(folder, 2000), ("--format", "xlsx", "-o", folder / "report.xlsx")

    def writing(source, *flags):
        (folder / "report.xlsx").unlink(missing_ok=True)
        return cpu("report", log, *out, *flags, source=source) - cpu("audit", log, source=source)

    theirs = writing(released_source(folder))
    for flag in ("--no-appendix", "--appendix"):
        ours = writing(ROOT, flag)
        print(
            f"a workbook of 2,000 chains, {flag}: {ours:.1f} s against {theirs:.1f} s, {theirs / ours:.1f} times as fast"
        )


def item(folder):
    times = []
    for count in (1000, 10_000):
        lines = (line for n in range(count) for line in paid(2 * n + 1, amt=f"{n + 1}.00", apref=f"AP-{n}"))
        (log := folder / "one-item.log").write_text("".join(f"{line}\n" for line in lines))
        times.append(cold(log).cpu)
    print(f"10,000 acts on one item: {times[1]:.1f} s, {times[1] / times[0]:.1f} times as long as 1,000")


def approvals(folder):
    book, log = write_approvals(folder / "large.xlsx", 100_000), rehearsed(folder, 1)
    ours, theirs = (
        cpu("audit", log, "--record", book, source=source) for source in (ROOT, released_source(folder))
    )
    print(
        f"100,000 approvals from XLSX: {ours:.1f} s against {theirs:.1f} s, {theirs / ours:.1f} times as fast"
    )


PARTS = {part.__name__: part for part in (reconcile, workbook, item, approvals)}

if __name__ == "__main__":
    (where := Path(sys.argv[1]).absolute()).mkdir(parents=True, exist_ok=True)
    for part in sys.argv[2:] or PARTS:
        PARTS[part](where)
