"""Every option that names an output, aimed at every kind of file that must not be lost."""

import gzip
import json
import shutil
import subprocess
import sys
import tarfile
import zipfile

import openpyxl
import pytest
import typer
from typer.testing import CliRunner

from inspector.cli import application
from inspector.errors import InspectorError
from inspector.folders import bundled
from inspector.signoff.ledger.keys import make_signer
from inspector.workbench.profiles.store import ProfileDraft
from tests.signoff.office import Office
from tests.stand_in import StandIn

# What each command needs besides its output. A new command with an output fails the first test until it is here.
WRITERS = {
    "audit": "{log} --jobs 1 --record {approvals} --master {master} --profile {profile}",
    "report": "{log} --jobs 1 --record {approvals} --master {master} --ledger {ledger} --chain desk-asks",
    "reconcile": "{log} --jobs 1 --record {approvals} --master {master} --ledger {ledger}",
    "profile draft": str(bundled("resources") / "samples" / "agents-sdk-trace.jsonl"),
    "profile export": "clin",
    "profile try": "pay --model none --endpoint {endpoint}",
    "rehearse": "--chains 2 --profile {profile}",
    "ledger export": "--ledger {ledger}",
    "key new": "--name Ada",
}


def commands(group=None, path=()):
    for name, command in (group or typer.main.get_command(application())).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield (
                " ".join((*path, name)),
                {option: param for param in command.params for option in param.opts},
            )


def formats(verb):
    option = dict(commands())[verb].get("--format")
    return [["--format", str(choice)] for choice in option.type.choices] if option else [[]]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def evidence(tmp_path, monkeypatch):
    """One file of each kind, by name."""
    monkeypatch.setenv("HANDOVER_PASSPHRASE", "open sesame")
    # Stretching a passphrase is slow on purpose.
    monkeypatch.setattr("bcrypt.kdf", lambda password, salt, size, *_, **__: bytes(size))
    office = Office(tmp_path)
    office.sign("desk-asks", "APPROVE")
    make_signer(tmp_path / "key", "Ada", "open sesame")
    log = office.log.read_bytes()
    written = {
        "prose.txt": b"desk: Please pay Holt 7,830.00 by Friday.\n",
        "payees.txt": b"Holt Brothers\nLarkwood Joinery\n",
        "wide.log": log[:2000].decode().encode("utf-16"),
        "run.log.gz": gzip.compress(log),
        "run.record.json": b'[\n{"ask": "PAY", "item": "inv:HB-1", "amt": "5.00"}\n]\n',
        "excel.csv": "Supplier,Account\r\nHolt,20-45-77\r\n".encode("utf-8-sig"),
        "bank.sta": b":20:STATEMENT\n:25:52794106\n",
        "invoice.pdf": b"%PDF-1.4\n1 0 obj\n<< /Creator (Billing) >>\n",
        "policy.json": b'{"reviewers": []}',
        "mine.json": (bundled("profiles") / "pay.json").read_bytes(),
    }
    for name, data in written.items():
        (tmp_path / name).write_bytes(data)
    with (
        zipfile.ZipFile(tmp_path / "logs.zip", "w") as archive,
        tarfile.open(tmp_path / "logs.tar", "w") as tar,
    ):
        archive.write(office.log, "run.jsonl")
        tar.add(office.log, "run.jsonl")
    book = openpyxl.Workbook()
    book.active.title = "Lines"
    book.active.append(["Invoice", "Amount"])
    book.save(tmp_path / "book.xlsx")
    (tmp_path / "soft.html").symlink_to(office.ledger.name)
    (tmp_path / "hard.html").hardlink_to(office.log)
    named = {"log": office.log, "approvals": office.approvals, "master": office.master}
    named |= {"ledger": tmp_path / "ledger.sqlite", "profile": tmp_path / "mine.json"}
    return {path.name: path for path in tmp_path.rglob("*") if path.is_file()} | named


def write(verb, evidence, output, *more):
    """The refusal, or None."""
    with StandIn(lambda _: "") as model:
        arguments = [word.format(**evidence, endpoint=model.url) for word in WRITERS[verb].split()]
        result = CliRunner().invoke(application(), [*verb.split(), *arguments, *more, "-o", str(output)])
    if isinstance(result.exception, InspectorError):
        return str(result.exception)
    assert result.exit_code == 0 or (result.exit_code == 1 and isinstance(result.exception, SystemExit))
    return None


def test_every_command_with_an_output_is_tried():
    assert {verb for verb, options in commands() if {"-o", "--output"} & set(options)} == set(WRITERS)


@pytest.mark.parametrize("verb", WRITERS)
def test_no_command_writes_over_evidence(verb, evidence, tmp_path):
    before = contents(tmp_path)
    for path in set(evidence.values()):
        assert str(path) in (write(verb, evidence, path) or ""), path
    for format_ in formats(verb):
        assert write(verb, evidence, evidence["ledger"], *format_)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("verb", "output", "beside"),
    [
        ("rehearse", "new.log", "new.record.json"),
        ("rehearse --no-records", "new.log", "new.record.json"),
        ("rehearse", "new.log", "new.truth.jsonl"),
        ("key new", "new", "new.pub"),
    ],
)
def test_nor_over_a_file_beside_its_output(verb, output, beside, evidence, tmp_path):
    verb, _, flag = verb.partition(" --")
    for name in ("run.record.json", "log", "key.pub", "ledger"):
        shutil.copy(evidence[name], tmp_path / beside)
        before = contents(tmp_path)
        assert beside in write(verb, evidence, tmp_path / output, *([f"--{flag}"] if flag else []))
        assert contents(tmp_path) == before


@pytest.mark.parametrize("verb", ["audit", "report"])
def test_an_earlier_output_or_an_empty_file_is_replaced(verb, evidence, tmp_path):
    (output := tmp_path / ("o" * 255)).touch()
    (link := tmp_path / "latest").symlink_to(output)
    for format_ in formats(verb):
        for path in (output, link):
            assert write(verb, evidence, path, *format_) is None, format_
    assert link.is_symlink() and output.stat().st_size


def test_only_a_pack_replaces_a_pack(evidence, tmp_path):
    assert write("report", evidence, tmp_path / "pack.zip", "--format", "pack") is None
    assert write("report", evidence, tmp_path / "pack.zip") and write(
        "audit", evidence, tmp_path / "pack.zip"
    )


@pytest.mark.parametrize("name", ["new.log", "new.jsonl"])
def test_a_rehearsal_replaces_only_what_a_rehearsal_wrote(name, evidence, tmp_path):
    log, records = tmp_path / name, tmp_path / "new.record.json"
    for more in ([], ["--chains", "40", "--faulty", "1"], ["--no-records"], []):
        assert write("rehearse", evidence, log, *more) is None
    assert write("audit", evidence, log)
    rehearsed = records.read_bytes()
    shutil.copy(evidence["run.record.json"], records)
    assert records.name in write("rehearse", evidence, log, "--no-records")
    records.write_bytes(rehearsed)
    log.write_bytes(log.read_bytes() + evidence["prose.txt"].read_bytes())
    assert name in write("rehearse", evidence, log)


def test_a_profile_is_saved_over_nothing_but_a_profile(evidence, tmp_path):
    before, draft = contents(tmp_path), ProfileDraft.blank("mine")
    for path in set(evidence.values()) - {evidence["profile"]}:
        with pytest.raises(InspectorError, match="not written over"):
            draft.save(path, overwrite=True)
    assert contents(tmp_path) == before
    assert json.loads(draft.save(evidence["profile"], overwrite=True).read_bytes())["profile"] == "mine"


def test_a_screenshot_replaces_only_an_earlier_output(evidence, tmp_path, qapp):
    from ui.launch import save_screenshot
    from ui.shell.session import Session
    from ui.shell.window import Window

    def exit_code(path):
        command = [sys.executable, "-m", "ui.app", "--screenshot", path]
        return subprocess.run(command, capture_output=True, check=False).returncode

    before = contents(tmp_path)
    assert exit_code(evidence["key"]) == 2
    window = Window(Session())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("ui.launch._QUIET", 0)
        for path in set(evidence.values()):
            (link := tmp_path / "link.png").symlink_to(path)
            with pytest.raises(InspectorError, match="not written over"):
                save_screenshot(window, link)
            link.unlink()
        assert contents(tmp_path) == before
        for name in ("a.png", "a.jpg", "a.bmp") * 2:
            save_screenshot(window, tmp_path / name)
    window.session.shut_down()
    window.deleteLater()
