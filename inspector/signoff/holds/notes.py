"""An auditor's notes on findings, kept in the same ledger as decisions."""

from inspector.audit.model import Chain
from inspector.errors import InspectorError
from inspector.protocol.finding import Finding
from inspector.signoff.binding.anchors import subject_of
from inspector.signoff.binding.evidence import first_format_fingerprints
from inspector.signoff.binding.register import Holding, Register
from inspector.signoff.ledger.entries import Note, text_hash
from inspector.signoff.ledger.history import History, Signed
from inspector.signoff.ledger.keys import Signer
from inspector.signoff.ledger.ledger import Ledger
from inspector.values.characters import visible


def _mark(chain: Chain, finding: Finding) -> tuple[str, str | None, str]:
    """What tells a finding from the others, whatever its wording or line number."""
    return finding.code, finding.slot, text_hash(chain.messages[finding.at or 0].entry.text)


def annotate(
    ledger: Ledger, signer: Signer, chain: Chain, finding: Finding, text: str, reviewed: bool
) -> None:
    if not text.strip() and not reviewed:
        raise InspectorError("Write a note.")
    note = Note(
        subject=subject_of(chain),
        code=finding.code,
        slot=finding.slot,
        hop=finding.hop,
        message_sha256=_mark(chain, finding)[2],
        finding=finding.message,
        text=text.strip(),
        reviewed=reviewed,
        evidence_sha256=min(first_format_fingerprints(chain)),  # which outlives a change of engine
    )
    with ledger.signing(signer) as pen:
        pen.write(note, "I have reviewed this finding." if reviewed else "I note this on the finding.")


def _stands(note: Note, chain: Chain) -> bool:
    return note.evidence_sha256 in first_format_fingerprints(chain)


def notes_about(history: History, chain: Chain, holding: Holding | None = None) -> list[Signed[Note]]:
    return Register(history, holding).notes(chain)


def notes_by_finding(history: History, chain: Chain, holding: Holding | None = None) -> dict[int, list[str]]:
    """Each note as a sentence, by index into the chain's findings."""
    found: dict[int, list[str]] = {}
    for note in notes_about(history, chain, holding):
        content = note.content
        kind = "Note" if not content.reviewed else "Reviewed" if _stands(content, chain) else "Lapsed review"
        words = f"{kind} by {note.body.signer}, {note.body.day}"
        for index, finding in enumerate(chain.findings):
            if _mark(chain, finding) == (content.code, content.slot, content.message_sha256):
                found.setdefault(index, []).append(
                    visible(f"{words}: {content.text}" if content.text else words, "\n")
                )
    return found
