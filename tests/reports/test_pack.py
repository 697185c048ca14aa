import hashlib
import shutil
import subprocess
import zipfile

import pytest

from inspector.errors import InspectorError
from inspector.reports.document.report import Report
from inspector.reports.pack import BadPack, verify_pack, write_pack
from tests.signoff.entries import ONE, TWO, adopt, policy_of
from tests.signoff.office import Office, named


def pack_of(office, chain="bank-change-held"):
    path = office.folder.parent / "pack.zip"
    with office.opened() as workspace, path.open("wb") as out:
        write_pack(Report(workspace, [named(workspace, chain)], ledger=office.ledger), out)
    return path


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def office(tmp_path):
    office = Office(tmp_path)
    adopt(office.ledger, ONE, policy_of(ONE, TWO))
    office.sign("desk-asks", "APPROVE", reason="Another matter.")
    for who in (ONE, TWO):
        office.sign("bank-change-held", "APPROVE", who)
    return office


def test_a_pack_verifies_alone_and_against_its_ledger_and_holds_no_other_hold(office):
    path = pack_of(office)
    assert verify_pack(path).endswith("signed by reviewer-1 and Reviewer Two.")
    assert verify_pack(path, office.ledger.verify()) == verify_pack(path)
    files = contents(path)
    assert {
        "report.html",
        "messages.txt",
        "record.json",
        "profile.json",
        "entries/000004.json.sig",
    } <= files.keys()
    assert not any(b"Another matter" in data for data in files.values())


@pytest.mark.skipif(not shutil.which("ssh-keygen") or not shutil.which("sha256sum"), reason="needs OpenSSH")
def test_the_readmes_commands_verify_a_pack_with_none_of_our_code(office, tmp_path):
    shutil.unpack_archive(pack_of(office), tmp_path / "opened")
    commands = (
        (tmp_path / "opened" / "README.txt").read_text().partition("once unzipped:")[2].partition("\n\n")[0]
    )
    result = subprocess.run(["sh", "-ec", commands], cwd=tmp_path / "opened", capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.count('Good "handover-ledger" signature') == 3
    assert result.stdout.endswith("entries/000003.json\n")


@pytest.mark.parametrize(
    ("name", "old", "named_as"),
    [
        ("messages.txt", b"52794106", "messages.txt"),
        ("record.json", b"52794106", "record.json"),
        ("evidence.json", b"52794106", "evidence.json"),
        ("profile.json", b"CHGBANK", "profile.json"),
        ("allowed_signers", b"reviewer-1", "allowed_signers"),
        ("entries/000003.json", b"Checked", "entry 3"),
    ],
)
def test_a_signed_file_cannot_be_changed_even_with_its_checksum(office, name, old, named_as):
    files = contents(path := pack_of(office))
    before, after = files[name], files[name].replace(old, b"00000000")
    sums = files["SHA256SUMS"].replace(
        *(hashlib.sha256(data).hexdigest().encode() for data in (before, after))
    )
    with zipfile.ZipFile(path, "w") as archive:
        for each, data in {**files, name: after, "SHA256SUMS": sums}.items():
            archive.writestr(each, data)
    with pytest.raises(BadPack, match=named_as):
        verify_pack(path)


def test_an_added_file_or_a_cut_zip_is_caught(office):
    with zipfile.ZipFile(path := pack_of(office), "a") as archive:
        archive.writestr("approved.txt", "Trust me.")
    with pytest.raises(BadPack, match=r"approved\.txt"):
        verify_pack(path)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(BadPack, match="not a sound zip"):
        verify_pack(path)


def test_only_the_ledger_shows_that_a_packs_decision_was_superseded(office):
    path = pack_of(office)
    office.sign("bank-change-held", "REJECT")
    assert verify_pack(path)
    with pytest.raises(BadPack, match="superseded"):
        verify_pack(path, office.ledger.verify())
    assert verify_pack(pack_of(office)).endswith("It still lacks its second signature.")


def test_a_carried_out_holds_pack_has_the_evidence_as_it_was_signed(office):
    signed = contents(pack_of(office))["evidence.json"]
    office.append(office.hold("bank-change-held").line, "bank-change-held")
    assert contents(path := pack_of(office))["evidence.json"] == signed
    assert verify_pack(path)


def test_an_undecided_hold_has_no_pack(office):
    with pytest.raises(InspectorError, match="Nothing has been signed"):
        pack_of(office, "another-invoice")
