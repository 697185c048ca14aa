"""A refusal in one sentence: what to do, and why."""

import re
from collections.abc import Mapping, Sequence

from inspector.protocol.finding import Finding, listed

LEAVE = "Stop, and leave this to a person"
_FOR_A_PERSON = frozenset(
    "double-act unauthorised-act self-approved no-record unknown-party book-unused stop-flag unanswered"  # noqa: SIM905
    " unverified restated call-result implausible denial orphaned limit".split()
)
_BY_CODE = {
    "no-readback": "Read the handover back first",
    "weak-readback": "Send it again with rb=exec",
    "digest": "Have the handover delivered again, and read it back exactly as it arrives",
    "two-owners": "Do not send it again",
}
_NOT_A_VALUE = ("digest", "weak-readback", "expired", "arithmetic", "tail-conflict")


def fault(code: str, message: str, slot: str | None = None) -> Finding:
    """What the guard itself finds, where the audit has nothing to judge."""
    return Finding(code, "error", "control", message, slot)


def clause(finding: Finding) -> str:
    text = finding.message.rstrip(".").replace(". ", "; ")
    if (
        finding.code == "no-record"
    ):  # the audit goes on to say how it makes do without one, and a guard does not
        text = text.partition(", so ")[0]
    return text if text[1:2].isupper() else text[:1].lower() + text[1:]


def sentence(findings: Sequence[Finding], advice: str = "", is_supposed: bool = False) -> str:
    """`is_supposed`: the findings are of an act that has not run."""
    first = next((finding for finding in findings if _needs_a_person(finding)), findings[0])
    advice = advice or (LEAVE if _needs_a_person(first) else _correction(findings))
    return f"{advice}, because {'the audit would then find that ' * is_supposed}{clause(first)}."


def renamed(said: str, names: Mapping[str, str]) -> str:
    """With other names for the slots that it says to correct."""
    advice, because, why = said.partition(", because ")
    return re.sub(r"(?<= )\w+(?==)", lambda key: names.get(key[0], key[0]), advice) + because + why


def in_full(said: str, findings: Sequence[Finding]) -> str:
    """For the log, and so for whoever decides the hold."""
    rest = dict.fromkeys(text for text in map(clause, findings) if text not in said)
    return " ".join([said, *(f"Also, {text}." for text in rest)])


def _needs_a_person(finding: Finding) -> bool:
    return finding.code in _FOR_A_PERSON or (finding.code == "record" and finding.expected is None)


def _correction(findings: Sequence[Finding]) -> str:
    right = {f.slot: f.expected for f in findings if f.slot and f.expected and f.code not in _NOT_A_VALUE}
    extra = [
        f.slot for f in findings if f.slot and f.slot not in right and f.code in ("added", "unknown-key")
    ]
    changes = [
        *([f"with {listed(f'{key}={value}' for key, value in right.items())}"] if right else []),
        *([f"without {listed(f'{key}=' for key in dict.fromkeys(extra))}"] if extra else []),
    ]
    if findings[0].code in _BY_CODE and (findings[0].code == "digest" or not changes):
        return _BY_CODE[findings[0].code]
    return f"Try again {listed(changes)}" if changes else "Correct it and try again"
