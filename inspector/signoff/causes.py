"""Why a chain needs a person, and where it stopped."""

from typing import Literal, NamedTuple

from inspector.audit.model import Chain, Hop, Message
from inspector.protocol.characters import visible
from inspector.protocol.values import spell

Kind = Literal["wrong", "stalled", "held", "hold-answer", "question", "orphaned"]
_BY_OUTCOME: dict[str, Kind] = {"wrong": "wrong", "stalled": "stalled", "held": "held", "asked": "question"}
_BY_CODE: dict[str, Kind] = {"double-act": "wrong", "unanswered": "question", "orphaned": "orphaned"}


class Cause(NamedTuple):
    kind: Kind
    message: Message


def causes(chain: Chain) -> list[Cause]:
    """The one that settled the outcome comes first. Empty if nobody is needed."""
    found = []
    if kind := _BY_OUTCOME.get(chain.outcome):
        message = chain.decisive or chain.messages[-1]
        found.append(Cause("hold-answer" if kind == "held" and message.role == "answer" else kind, message))
    for finding in chain.findings:
        if finding.code in _BY_CODE and not finding.corrected:
            found.append(Cause(_BY_CODE[finding.code], chain.messages[finding.at or 0]))
    if not chain.hops or chain.outcome == "open":
        answers = [message for message in chain.messages if message.role == "answer"]
        latest = {(a.target.values.get("item") if a.target else None): a for a in answers}
        found += [Cause("hold-answer", answer) for answer in latest.values() if _says_wait(chain, answer)]
    return list(dict.fromkeys(found))


def _says_wait(chain: Chain, message: Message) -> bool:
    return message.role == "answer" and chain.profile.guide.meaning(message.values.get("val")) == "wait"


def stopped_hop(chain: Chain, cause: Cause | None) -> Hop | None:
    if cause and cause.message.hop:
        return cause.message.hop
    return next((hop for hop in reversed(chain.hops) if hop.link != "undo"), None)


def question_of(cause: Cause | None) -> Message | None:
    """The question that a decision would answer."""
    if cause is None:
        return None
    message = cause.message.target if cause.kind == "hold-answer" else cause.message
    return message if message and message.role == "question" else None


def words_of(message: Message) -> str:
    """What a message says in its writer's own words."""
    text = " ".join(((message.line.tail or "") if message.line else message.entry.text).split())
    return visible(text if len(text) <= 600 else f"{text[:600]}…")


def why(chain: Chain, cause: Cause | None, hop: Hop | None) -> str:
    """One sentence for someone who knows no RW1."""
    if cause is None:
        return "Nothing in the log needs a person now."
    message, who = cause.message, _agent(cause.message.sender)
    receiver = _agent(hop.receiver if hop else None)
    if cause.kind == "wrong":
        text = "It ran with values that it should not have" if chain.outcome == "wrong" else "It ran twice"
        text += ", and may need undoing."
    elif cause.kind == "stalled":
        text = "The tool refused to run it, and nobody followed up."
    elif cause.kind == "hold-answer":
        text = f"{who} answered {spell(message.values.get('val', 'no'))}, and nothing has happened since."
    elif cause.kind == "question":
        text = f"{who} asked a question that nobody has answered."
    elif cause.kind == "orphaned":
        text = f"Its deadline passed, and {receiver} never reported back."
    elif hop and not hop.issues:
        text = f"A check stopped {_agent(hop.sender)} from passing it on to {receiver}."
    elif failed := sum(not m.verdict.passed for m in (hop.readbacks if hop else ()) if m.verdict):
        times = {1: "", 2: " twice"}.get(failed, f" {failed} times")
        text = f"{receiver} repeated the instruction back, and the check on that failed{times}."
    else:
        text = f"The log ends with it held: {chain.ending}" if chain.ending else "A check stopped it."
    return visible(text[0].upper() + text[1:])


def _agent(name: str | None) -> str:
    return "a person" if name == "human" else f"the {name}" if name else "an agent"
