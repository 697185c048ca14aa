"""An evidence pack: one hold's report, messages, record, profile and signatures, in a zip."""

import io
import json
import zipfile
import zlib
from pathlib import Path
from typing import BinaryIO

from inspector.errors import InspectorError
from inspector.reports.document.report import Report
from inspector.signoff.binding.versions import signed_forms
from inspector.signoff.ledger.entries import BadEntry, Checkpoint, Evidence, Grounds, canonical, sha256
from inspector.signoff.ledger.history import History, Signed
from inspector.signoff.ledger.outsider import entry_files, rows_in
from inspector.values.characters import visible

_LARGEST = 1 << 30
_ARROWS = {True: ">", False: "NOT DELIVERED TO"}
_README = """EVIDENCE PACK

report.html      The hold, its decisions and the ledger's checkpoint. It is not signed.
evidence.json    What the reviewers were shown. Its SHA-256 is the evidence_sha256 in their decision.
messages.txt     The messages from evidence.json, for reading.
record.json      The approval record from evidence.json; null if there was none.
profile.json     The profile. Its SHA-256 is the profile_sha256 in evidence.json. If it has been edited
                 since, it is profile-now.json, which is not signed; evidence.json has what it meant.
entries/         This hold's entries from the ledger, and the policy's, each with its signature.
allowed_signers  The signers' public keys. Compare them with keys that you got from the signers.
SHA256SUMS       Shows damage to any file. Only the signatures show forgery.

With Handover Inspector:   handover ledger verify --pack THIS.zip
Without it, once unzipped: sh verify.sh && sha256sum -c SHA256SUMS
                           grep -l "$(sha256sum < evidence.json | cut -c1-64)" entries/*.json

A pack cannot show that its decision was never superseded. Only the whole ledger can.
"""


def _readable(evidence: Evidence) -> dict[str, bytes]:
    texts = (
        visible(" ".join(filter(None, (f"# {at}", m.time, m.sender, _ARROWS[m.delivered], m.receiver))))
        + f"\n{m.text}\n\n"
        for at, m in enumerate(evidence.messages, 1)
    )
    return {
        "messages.txt": "".join(texts).encode("utf-8", "backslashreplace"),
        "record.json": json.dumps(evidence.record, indent=1, sort_keys=True).encode(),
    }


def _sums(files: dict[str, bytes]) -> bytes:
    return "".join(
        f"{sha256(files[name])}  {name}\n" for name in sorted(files) if name != "SHA256SUMS"
    ).encode()


def write_pack(report: Report, out: BinaryIO) -> None:
    from inspector.reports.document.page import write_page

    if report.ledger_fault:
        raise InspectorError(f"A pack needs a ledger that verifies. {report.ledger_fault}")
    if len(report.summaries) != 1:
        raise InspectorError("An evidence pack is for one hold. Choose it with --chain.")
    history, (case,) = report.history, report.cases()
    hold = case.hold
    if hold is None or hold.latest is None:
        raise InspectorError(
            visible(f"Nothing has been signed on chain {case.chain.id}, so there is no pack.")
        )
    evidence = hold.latest.content.evidence
    profile = signed_forms(case.chain.profile).get(evidence.profile_sha256)
    if profile is None and not isinstance(evidence, Grounds):
        raise InspectorError(
            visible(f"The profile {evidence.profile} has changed since signing. Use the earlier one.")
        )
    numbers = {
        entry.number for entry in (*history.policies.values(), *report.queue.register.notes(case.chain))
    }
    for decision in hold.decisions:
        number: int | None = decision.number
        while number is not None:
            numbers.add(number)
            number = history.decisions[number].content.supersedes
    entries: list[Signed[object]] = [e for n in numbers for e in history.signatures(history.rows[n])]
    write_page(report, page := io.BytesIO())
    files = {
        "README.txt": _README.encode(),
        "report.html": page.getvalue(),
        "evidence.json": evidence.data(),
        "profile.json" if profile else "profile-now.json": profile or canonical(case.chain.profile.document),
        **_readable(evidence),
        **entry_files(sorted(entries, key=lambda entry: entry.number)),
    }
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in {**files, "SHA256SUMS": _sums(files)}.items():
            archive.writestr(name, data)


class BadPack(InspectorError):
    """The pack can be read, and does not verify."""


def verify_pack(path: Path, ledger: History | None = None) -> str:
    """Say what the pack proves. With `ledger`, its entries must also be there and its decision must stand."""
    files = _unzip(path)
    excerpt = History(excerpt=True)
    try:
        excerpt.extend(rows_in(files))
        for entry in excerpt.rows.values():
            if ledger is not None:
                ledger.reach(Checkpoint(entry.body.ledger, entry.number, entry.row.hash))
    except BadEntry as error:
        raise BadPack(f"{path}: {error}") from None
    if not excerpt.decisions:
        raise BadPack(f"{path}: it holds no decision.")
    latest = excerpt.decisions[max(excerpt.decisions)]
    if name := _changed_file(files, excerpt, latest.content.evidence):
        raise BadPack(visible(f"{path}: {name} is missing, or is not as it was signed or packed."))
    if ledger is not None and latest.number in ledger.superseded:
        raise BadPack(f"{path}: its decision, entry {latest.number}, has since been superseded.")
    signers = [entry.body.signer for entry in excerpt.signatures(latest)]
    short = " It still lacks its second signature." if len(signers) < latest.content.signers else ""
    decided = f"{latest.content.answer} on “{latest.content.title}”"
    return visible(f"The pack verifies: {decided}, signed by {' and '.join(signers)}.{short}")


def _changed_file(files: dict[str, bytes], excerpt: History, evidence: Evidence) -> str | None:
    signed = {"evidence.json": evidence.data(), **_readable(evidence)}
    signed["allowed_signers"] = entry_files(excerpt.rows.values())["allowed_signers"]
    for name, data in signed.items():
        if files.get(name) != data:
            return name
    is_owed = "profile.json" in files or not isinstance(evidence, Grounds)
    if is_owed and sha256(files.get("profile.json", b"")) != evidence.profile_sha256:
        return "profile.json"
    odd = set(_sums(files).splitlines()) ^ set(files.get("SHA256SUMS", b"").splitlines())
    return min(odd)[66:].decode("utf-8", "replace") or "SHA256SUMS" if odd else None


def _unzip(path: Path) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            if sum(member.file_size for member in members) > _LARGEST:
                raise BadPack(f"{path}: it unpacks to more than any pack does.")
            if len({member.filename for member in members}) < len(members):
                raise BadPack(f"{path}: it holds two files of one name.")
            return {member.filename: archive.read(member) for member in members}
    except OSError as error:
        raise InspectorError(f"{path}: the pack cannot be read: {error.strerror}.") from None
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise BadPack(f"{path}: it is not a sound zip file ({error}).") from None
