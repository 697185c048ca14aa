"""Tries the two commands in a folder, as a user with no Python would: `smoke.py FOLDER`.

The folder is a bundle's, or the bin folder of an installation. The commands run in an empty folder,
with an empty PATH and a home of their own.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

SAMPLES = Path(__file__).resolve().parents[1] / "resources" / "samples"
BOOKS = ("--record", SAMPLES / "books" / "approvals.csv", "--master", SAMPLES / "books" / "master.csv")
SCREENS = ("chains", "holds", "reconcile", "overview", "compose", "profiles")
COPIES = 80  # of the sample log, which makes about 5 MB
PATIENCE = 300  # seconds for any one command
_KEPT = ("SYSTEMROOT", "TEMP", "TMP", "TIKTOKEN_CACHE_DIR", "DISPLAY", "XAUTHORITY")


def expect(truth: object, failure: str) -> None:
    if not truth:
        sys.exit(f"The smoke test failed: {failure}")


class Trial:
    def __init__(self, commands: Path, folder: Path) -> None:
        self.commands, self.folder = commands, folder
        (nowhere := folder / "nowhere").mkdir()
        homes = dict.fromkeys(("HOME", "USERPROFILE", "HANDOVER_HOME"), str(folder / "home"))
        kept = {name: os.environ[name] for name in _KEPT if name in os.environ}
        self.environment = {**kept, **homes, "PATH": str(nowhere), "LANG": "C.UTF-8"}
        self.workers = 0  # the most child processes seen during the last command, where Linux shows them

    def run(self, name: str, *arguments: str | Path, status: int = 0) -> str:
        command = [str(self.commands / (name + ".exe" * (os.name == "nt"))), *map(str, arguments)]
        output, errors, self.workers = self.folder / "output", self.folder / "errors", 0
        with output.open("wb") as out, errors.open("wb") as err:
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
            )
        deadline = time.monotonic() + PATIENCE
        while process.poll() is None and time.monotonic() < deadline:
            self.workers = max(self.workers, _workers_of(process.pid))
            time.sleep(0.02)
        process.kill()
        said = errors.read_text("utf-8", "replace")
        ended = f"{' '.join(command)} ended with {process.wait()}, where {status} was expected.\n{said}"
        expect(process.returncode == status and "Traceback" not in said, ended)
        return output.read_text("utf-8")


def _workers_of(parent: int) -> int:
    try:
        listings = Path(f"/proc/{parent}/task").glob("*/children")
        children = [child for listing in listings for child in listing.read_text().split()]
        own, *lines = (Path(f"/proc/{pid}/cmdline").read_bytes() for pid in (parent, *children))
        return sum(line == own or b"--multiprocessing-fork" in line for line in lines)  # forked, or spawned
    except OSError:  # one of them has just ended
        return 0


def the_demo_draws_every_screen(trial: Trial) -> None:
    pictures = set()
    for screen in SCREENS:
        picture = trial.folder / f"{screen}.png"
        trial.run("handover-inspector", "--demo", "--screen", screen, "--screenshot", picture)
        expect(picture.stat().st_size > 20_000, f"the {screen} screen is all but blank.")
        pictures.add(picture.read_bytes())
    expect(len(pictures) == len(SCREENS), "two screens look the same.")


def the_demo_is_reconciled(trial: Trial) -> None:
    said = trial.run("handover", "reconcile", SAMPLES / "november.engagement.json", status=1)
    expect("7,380.00" in said, "the reconciliation lacks the wrong payment.")


def a_trace_is_read(trial: Trial) -> None:
    said = trial.run("handover", "audit", SAMPLES / "agents-sdk-trace.jsonl", *BOOKS, status=1)
    expect("1,380.00" in said and "1,830.00" in said, "the trace's wrong amount was not found.")


def two_workers_agree_with_one(trial: Trial) -> None:
    rows = [json.loads(row) for row in (SAMPLES / "november-payments.jsonl").read_bytes().splitlines()]
    log = trial.folder / "large.jsonl"
    copies = (json.dumps({**row, "chain": f"{row['chain']}-{n}"}) for n in range(COPIES) for row in rows)
    log.write_text("\n".join(copies) + "\n", encoding="utf-8")
    expect(log.stat().st_size > 2 * 2**20, "the log is too small to be shared out.")
    audit = ("handover", "audit", log, "--format", "json", "--no-cache", "--jobs")
    one = json.loads(trial.run(*audit, "1", status=1))["chains"]
    two = json.loads(trial.run(*audit, "2", status=1))["chains"]
    expect(trial.workers >= 2 or sys.platform != "linux", "--jobs 2 did not start two worker processes.")
    expect(len(two) == COPIES * len({row["chain"] for row in rows}), f"there are {len(two)} chains.")
    expect(one == two, "two workers gave other results than one.")
    trial.run("handover-inspector", log, "--screenshot", trial.folder / "large.png")
    expect(trial.workers or sys.platform != "linux" or os.cpu_count() == 1, "the window started no worker.")


def a_decision_is_signed_and_verified(trial: Trial) -> None:
    key, ledger = trial.folder / "key", ("--ledger", trial.folder / "ledger.db")
    form = (serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, serialization.NoEncryption())
    key.touch(0o600)
    key.write_bytes(Ed25519PrivateKey.generate().private_bytes(*form))
    decision = ("--chain", "desk-asks", "--decision", "HOLD", "--reason", "Waiting for the new invoice.")
    trial.run("handover", "sign", SAMPLES, *BOOKS, *decision, "--key", key, "--name", "Smoke Test", *ledger)
    trial.run("handover", "ledger", "verify", *ledger)
    expect(
        "Waiting for the new" in trial.run("handover", "ledger", "export", *ledger), "it was not recorded."
    )


def reports_and_statistics_are_written(trial: Trial) -> None:
    for name in ("html", "xlsx"):
        trial.run("handover", "audit", SAMPLES, *BOOKS, "--format", name, "-o", f"report.{name}", status=1)
    expect(b"7,380.00" in (trial.folder / "report.html").read_bytes(), "the page lacks the wrong payment.")
    expect(zipfile.is_zipfile(trial.folder / "report.xlsx"), "the workbook is not one.")
    said = trial.run("handover", "stats", SAMPLES, "--by", "checks", "--compare", "code", "none")
    expect("Fisher's exact test" in said, "the groups were not compared.")


def tokens_are_counted(trial: Trial) -> None:
    said = trial.run("handover", "audit", SAMPLES / "shop-releases.log", "--format", "json", "--count-tokens")
    expect(json.loads(said)["chains"][0]["hops"][0]["tokens"], "no tokens were counted.")


def main(commands: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(commands.resolve(), Path(folder))
        for step in (
            the_demo_draws_every_screen,
            the_demo_is_reconciled,
            a_trace_is_read,
            two_workers_agree_with_one,
            a_decision_is_signed_and_verified,
            reports_and_statistics_are_written,
            *[tokens_are_counted] * ("TIKTOKEN_CACHE_DIR" in os.environ),
        ):
            step(trial)
            print(f"ok: {step.__name__.replace('_', ' ')}", flush=True)
    size = sum(path.lstat().st_size for path in commands.rglob("*") if not path.is_dir())
    print(f"{commands} works, and holds {size / 1e6:,.0f} MB.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
