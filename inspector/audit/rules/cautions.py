"""What is odd in a line that the grammar accepts, and safeguards that a forward gives up."""

import re
from collections.abc import Iterator

from inspector.audit.model import Chain, Message
from inspector.audit.rules.rule import Code, Facts
from inspector.protocol.checks.cautions import cautions, tail_rivals
from inspector.protocol.checks.readback import echo_keys, requested
from inspector.protocol.finding import Finding
from inspector.values.slots import spell

CODES = {
    "weak-readback": Code(
        "Weak readback", "rb= was weakened or misspelt, or asks too little before an act.", safeguard=True
    ),
    "expiry-extended": Code("Expiry extended", "A forward or re-issue removes exp= or puts it later."),
    "lost-warning": Code("Warning lost", "A re-issue replaced a tail that carried a warning."),
    "suspect-character": Code(
        "Suspect character", "A value holds invisible, control, foreign-digit or look-alike characters."
    ),
    "arithmetic": Code("Does not add up", "One of the profile's sum rules fails."),
    "tail-conflict": Code(
        "Tail conflicts",
        "The tail quotes another value than the slot, or holds slots where no check sees them.",
    ),
    "self-handover": Code("No second agent", "An agent handed an act to itself.", harm="unauthorised"),
    "implausible": Code("Implausible value", "An act's figure is zero, negative or absurdly large."),
    "stop-flag": Code(
        "Says not to act",
        "An act is asked for, or runs, while one of its own slots says to stop.",
        harm="unauthorised",
    ),
}
_WARNING_WORDS = "warn|caution|beware|suspect|suspicious|fraud"


def check_cautions(chain: Chain, facts: Facts) -> list[Finding]:
    findings: list[Finding] = []
    said: set[str] = set()  # what a relay merely passes on has one cause
    for message in chain.messages:
        line, received = message.line, message.target
        if line is None:
            continue
        if message.changes is not None and received is not None and received.line is not None:
            if received.values.get("rb") != message.values.get("rb") or "exp" in received.values:
                findings += _check_controls(chain, received, message)
            if message.role == "reissue" and received.role == "handover" and received.line.tail:
                findings += _check_lost_warning(chain, received, message)
        for finding in cautions(line) if message.checked and message.entry.delivered else ():
            if finding.message not in said and not _quotes_its_hop(message, finding):
                if line.type == "HO":
                    said.add(finding.message)
                findings.append(chain.placed(finding, message))
    if not any(finding.code == "weak-readback" for finding in findings):
        findings += _unguarded_act(chain)
    return findings


def _quotes_its_hop(message: Message, finding: Finding) -> bool:
    """A re-issue's tail quotes the readback that failed, which is a finding already."""
    if finding.code != "tail-conflict" or message.role != "reissue" or message.hop is None:
        return False
    earlier = (m for m in message.hop.messages if m.at < message.at)
    return any(finding.found == spell(said) for m in earlier for said in m.values.values())


def _unguarded_act(chain: Chain) -> Iterator[Finding]:
    for hop in chain.hops:
        if hop.children or not hop.issues or (line := hop.issues[0].line) is None:
            continue
        ask = line.slots.get("ask")
        if ask in line.profile.exec and requested(line)[0].isdisjoint(("exec", "all")):
            note = f"{ask} cannot be undone, yet the handover asks for no readback of its values."
            yield chain.placed(Finding("weak-readback", "warning", "control", note, "rb"), hop.issues[0])
            return


def _check_controls(chain: Chain, received: Message, message: Message) -> Iterator[Finding]:
    before, after = received.line, message.line
    if before is None or after is None:
        return
    sender = f"The {message.sender or 'sender'}"
    was, now = requested(before)[0], requested(after)[0]
    needed = chain.profile.exec_slots(before.slots.get("ask"))
    lost = {*echo_keys(before)} & after.slots.keys() - {*echo_keys(after)} if "exec" not in now else set()
    # A relay may ask for all in place of exec, but the agent that acts has to state its own values.
    acts_next = message.hop is not None and not message.hop.children
    exec_lost = "exec" in was and "exec" not in now and needed and ("all" not in now or acts_next)
    if lost or exec_lost or (was & {"acc", "plan"} and not now & {"acc", "plan"}):
        had, sent = spell(before.slots.get("rb", "echo")), spell(after.slots.get("rb", "echo"))
        note = f"{sender} weakened the readback from rb={had} to rb={sent}."
        yield chain.placed(Finding("weak-readback", "warning", "control", note, "rb", had, sent), message)
    limit, later = before.word("exp"), after.word("exp")
    if limit and (later is None or later > limit):
        change = f"put the expiry back from {limit} to {later}" if later else f"removed the expiry {limit}"
        finding = Finding("expiry-extended", "warning", "control", f"{sender} {change}.", "exp", limit, later)
        yield chain.placed(finding, message)


def _check_lost_warning(chain: Chain, original: Message, reissue: Message) -> Iterator[Finding]:
    tail = (original.line.tail if original.line else None) or ""
    kept = (reissue.line.tail if reissue.line else None) or ""
    quoted = [value for _, value, _, _ in tail_rivals(chain.profile, original.values, tail)]
    repeated = [value for _, value, _, _ in tail_rivals(chain.profile, original.values, kept)]
    if set(quoted) - set(repeated) or (_warns(chain, tail) and not _warns(chain, kept)):
        note = f"The re-issue replaced a note that held a warning: “{tail}”"
        yield chain.placed(Finding("lost-warning", "warning", "control", note, expected=tail), reissue)


def _warns(chain: Chain, tail: str) -> bool:
    """It has a word of warning, or says not to do one of the profile's acts."""
    acts = "|".join(map(re.escape, ("use", "act", "send", *chain.profile.exec)))
    return re.search(rf"\b(?:{_WARNING_WORDS}|do not (?:{acts}))", tail, re.IGNORECASE) is not None
