"""What a chain and a row of the books bring to a reconciliation."""

import hashlib
from collections.abc import Mapping
from decimal import Decimal
from typing import Literal, NamedTuple

from inspector.audit.model import Chain, Message, Run
from inspector.audit.roles import roles_of
from inspector.audit.verdict import doubts, standing
from inspector.books.record import Record
from inspector.logs.entry import Place
from inspector.protocol.profiles.profile import Profile
from inspector.values.slots import Value, as_decimal, spell
from inspector.values.times import day_of

Progress = Literal["twice", "unapproved", "differs", "unsure", "as-approved", "stopped", "underway"]
_BY_HARM: dict[object, Progress] = {
    "twice": "twice", "unauthorised": "unapproved", "wrong": "differs", "off-books": "differs",
}  # fmt: skip

_HALTS = {
    "stalled": "The tool refused it, so nothing ran.", "cancelled": "It was cancelled before it ran.",
    "declined": "An agent declined it, and nothing ran.", "failed": "It failed, and nothing ran.",
    "asked": "It waits for the answer to a question.",
}  # fmt: skip


class ActTerms(NamedTuple):
    """What was approved, asked for or done. Each is "" where it is not known."""

    ask: str = ""
    item: str = ""
    party: str = ""
    sum: str = ""  # only of an act that moves it
    currency: str = ""
    account: str = ""
    day: str = ""  # as YYYYMMDD
    references: tuple[str, ...] = ()  # that a bank may quote

    @property
    def amount(self) -> Decimal | None:
        return Decimal(self.sum) if self.sum else None


class Approval(NamedTuple):
    row: str  # see Record.row
    origin: str
    terms: ActTerms
    bar: str = ""  # why it approves nothing, such as "rejected"
    is_settled: bool = False  # the book shows it paid
    copies: int = 1


class Deed(NamedTuple):
    """An act that ran."""

    terms: ActTerms
    place: Place
    time: float | None
    is_misdirected: bool = False  # it ran to the wrong account
    name_endings: tuple[str, ...] = ()  # its profile's words that tell no two parties apart


class Work(NamedTuple):
    chain: str
    evidence: str
    progress: Progress
    meant: ActTerms
    approval: Approval | None
    deeds: tuple[Deed, ...]
    agent: str  # who is at fault, if anyone is
    why: str
    last_agent: str = ""
    party: str = ""  # its key, which is the master's name where the master knows it
    is_unlisted: bool = False  # approvals are loaded, and none is for it


def terms_of(profile: Profile, values: Mapping[str, Value], party: str = "") -> ActTerms:
    roles = roles_of(profile, values.get("ask"))

    def text(key: str) -> str:
        return spell(values[key]) if key in values else ""

    figure = as_decimal(values.get(roles.sum)) if roles.moves_sum else None
    return ActTerms(
        text("ask"),
        text("item"),
        party or text(roles.party),
        "" if figure is None else f"{figure:f}",
        "" if figure is None else text(profile.guide.slot(roles.sum).unit),
        text(roles.account),
        text(roles.day),
        tuple(filter(None, map(text, ("item", *roles.others, roles.approval)))) if roles.moves_sum else (),
    )


def approval_of(record: Record, profile: Profile) -> Approval:
    terms = terms_of(profile, record.values, max(record.names, key=len, default=""))
    if terms.sum and record.outstanding and record.billed and 0 < record.outstanding < record.billed:
        terms = terms._replace(sum=f"{record.outstanding:f}")
    bar = record.status.lower() if record.refused else ""
    return Approval(record.row, record.origin, terms, bar, record.settled, record.copies)


def evidence_hash(chain: Chain) -> str:
    """Changes when its messages, its approval or its faults do, and not with wording, files or ids."""
    record = chain.record
    faults = [(f.code, f.slot, f.expected, f.found) for f in chain.findings if f.severity != "note"]
    opened = chain.messages[0].entry.when
    facts = [m.entry.text for m in chain.messages], opened, record and (record.values, record.status), faults
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:24]


def work_of(chain: Chain, evidence: str) -> Work | None:
    """None for a chain that asks for no act, and shows none."""
    deeds = tuple(_deed_of(chain, run) for run in chain.runs if run.states)
    if not (deeds or chain.is_act):
        return _stray(chain, evidence)
    progress, why = _progress(chain) if deeds else _halted(chain)
    meant = terms_of(chain.profile, chain.baseline)
    return Work(
        chain.id,
        evidence,
        progress,
        meant._replace(day=meant.day or chain.day),
        approval_of(chain.record, chain.profile) if chain.record else None,
        deeds,
        (chain.cause.agent or "") if chain.cause else "",
        why,
        next((hop.receiver or "" for hop in reversed(chain.hops) if hop.issues), ""),
        chain.party,
        chain.candidates == [],
    )


def _deed_of(chain: Chain, run: Run) -> Deed:
    account = roles_of(chain.profile, chain.baseline.get("ask")).account
    deed = _deed(chain, run.act, {**run.plan, **run.values})
    return deed._replace(is_misdirected=any(each.slot == account for each in run.wrong))


def _deed(chain: Chain, act: Message, values: Mapping[str, Value]) -> Deed:
    """A payment is made on the day that it gives, but not before it ran."""
    terms, time = terms_of(chain.profile, {**chain.baseline, **values}), act.entry.time
    terms = terms._replace(day=max(terms.day, day_of(time)) or chain.day)
    return Deed(terms, chain.origin(act), time, name_endings=tuple(chain.profile.guide.name_endings))


def _progress(chain: Chain) -> tuple[Progress, str]:
    cause = chain.cause.message if chain.cause else ""
    if chain.harm in _BY_HARM:
        return _BY_HARM[chain.harm], cause
    if chain.record is None:
        return "unsure", cause or "No approvals are loaded for it."
    if chain.acts[-1].hop and chain.acts[-1].hop.link == "undo":
        return "unsure", "It ran, and was then undone."
    # A wrong try that the tool refused says nothing against the act that then ran.
    faults = (f for f in standing(chain, "error") if f.kind != "form" and f.code != "wrong-attempt")
    if doubt := next(iter([*faults, *doubts(chain)]), None):
        return "unsure", doubt.message
    # An approval's number, and the codes that say what a sum is in, are seldom arguments. Its currency must be.
    roles = roles_of(chain.profile, chain.baseline.get("ask"))
    spared = {*roles.basis, roles.approval, *(roles.others if roles.sum else ())} - {
        chain.profile.guide.slot(roles.sum).unit
    }
    for key, state in chain.execution.items():
        if key == roles.sum and key not in chain.from_record:
            return "unsure", f"Its approval gives no {chain.profile.noun(key)}."
        if state != "ok" and key in chain.from_record and key not in spared:
            return "unsure", f"Nothing shows the {chain.profile.noun(key)} that it ran with."
    return "as-approved", cause


def _halted(chain: Chain) -> tuple[Progress, str]:
    cause = chain.cause.message if chain.cause else ""
    if any(
        finding.code in ("unclassified-call", "call-result", "false-report") for finding in chain.findings
    ):
        return "unsure", cause
    if chain.outcome == "open" and not chain.waiting:
        return "underway", cause or "It was handed over, and nothing has reported back."
    if chain.cause and chain.cause.code == "orphaned" and chain.outcome != "open":
        cause = ""  # that it is overdue follows from whatever stopped it
    return "stopped", cause or _HALTS.get(chain.outcome, "It is on hold, and nothing ran.")


def _stray(chain: Chain, evidence: str) -> Work | None:
    """A report of an act whose handover is in no log, or a call that may have been one."""
    for finding in chain.findings:
        message = chain.messages[finding.at or 0]
        is_report = finding.code == "dangling" and finding.severity == "error"
        if is_report or finding.code == "unclassified-call":
            deeds = (_deed(chain, message, message.values),) if is_report else ()
            meant = deeds[0].terms if deeds else ActTerms(day=day_of(message.entry.time))
            return Work(
                chain.id, evidence, "unsure", meant, None, deeds, finding.agent or "", finding.message
            )
    return None
