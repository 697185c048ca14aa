"""What is kept of an audited chain: its summary, and the traces that findings across chains need."""

import hashlib
from datetime import UTC, datetime
from functools import lru_cache
from sys import intern
from typing import Any, NamedTuple, TypeVar

from inspector.audit import sentences
from inspector.audit.authority import ruling
from inspector.audit.closing import awaits_clock
from inspector.audit.model import Chain, Hop
from inspector.books.books import bare
from inspector.protocol.twin import digest
from inspector.protocol.values import spell
from inspector.workspace.summary import Summary

# ask, item, line, time, a fingerprint of its done report, its approval, whether it was undone, and its object
Act = tuple[str, str, int, float | None, str | None, str | None, bool, str]
# item, what the answer means, line, time, and the answer in words
Ruling = tuple[str, str, int, float | None, str]


_T = TypeVar("_T")
_SHARED: dict[Any, Any] = {}


class Traces(NamedTuple):
    act: Act | None
    rulings: tuple[Ruling, ...]
    digests: str  # of its handovers, joined by spaces
    unexplained: tuple[str, ...]  # wrong digests that nothing in the chain reproduces
    trial: bool
    awaits_clock: bool
    cites: bool  # its findings depend on documents outside the log
    tool_acts: tuple[int, ...]  # which acts of the tool's own log are its


@lru_cache(maxsize=1024)
def _day(days: int) -> str:
    return f"{datetime.fromtimestamp(days * 86400, UTC):%Y-%m-%d}"


def _shared(value: _T) -> _T:
    """One object for equal values. Most summaries repeat most of their parts, and marshal keeps the sharing."""
    if len(_SHARED) > 4096:
        _SHARED.clear()
    shared: _T = _SHARED.setdefault(value, value)
    return shared


@lru_cache(maxsize=256)
def _shared_tags(pairs: tuple[tuple[str, str], ...]) -> dict[str, str]:
    return dict(pairs)


def _sizes(hop: Hop) -> tuple[int, int | None, int, int]:
    traffic = sum([len(message.entry.text) for message in hop.messages])
    return len(hop.issues[0].entry.text), hop.tokens, len(hop.messages), traffic


def summarise(chain: Chain, number: int) -> Summary:
    faults = [finding for finding in chain.findings if finding.severity != "note"]
    written: dict[str, list[int]] = {}
    agents: dict[str | None, None] = {}
    heads, tails = [], []
    refusals = [0, 0]
    time = None
    for message in chain.messages:
        line, entry = message.line, message.entry
        time = entry.time if time is None else time
        if line is None:
            tails.append(" ".join(entry.text.split()))
        else:
            heads.append(entry.text if line.tail is None else entry.text.partition(" // ")[0])
            if line.tail:
                tails.append(line.tail)
            counts = written.get(message.sender or "") or written.setdefault(message.sender or "", [0, 0])
            counts[0] += 1
            counts[1] += not line.problems or line.conforms(lenient=True)
        if message.role != "refusal" and message.role != "act":
            agents[message.sender] = agents[message.receiver] = None
        if not entry.delivered or (message.verdict is not None and not message.verdict.passed):
            refusals[any(f.at == message.at and f.kind == "value" for f in faults)] += 1

    tags = {"form": "prose" if chain.messages[0].form == "prose" else "lines"}
    if "ask" in chain.baseline:
        tags["act"] = spell(chain.baseline["ask"])
    if time is not None:
        tags["day"] = _day(int(time // 86400))
    standing, tone = sentences.standing(chain)
    return Summary(
        number,
        chain.source,
        chain.id,
        chain.outcome,
        standing,
        tone,
        sentences.title(chain),
        intern(sentences.first_fault(chain)),
        sentences.headline(chain),
        chain.profile.name,
        time,
        len(chain.messages),
        sum(finding.severity == "error" for finding in faults),
        _shared(tuple([(f.code, f.severity, f.kind, f.agent, f.slot) for f in faults])),
        {key: value if isinstance(value, str) else spell(value) for key, value in chain.baseline.items()},
        _shared_tags(tuple({**tags, **chain.tags}.items())),
        _shared(tuple(filter(None, agents))),
        _shared(tuple([(agent, total, valid) for agent, (total, valid) in written.items() if agent])),
        tuple([_shared(_sizes(hop)) for hop in chain.hops if hop.issues]),
        _shared((refusals[0], refusals[1])),
        " ".join([*dict.fromkeys(" ".join(heads).split(" ")), *dict.fromkeys(tails)]).casefold(),
        chain.outcome in ("held", "stalled", "asked", "wrong")
        or any(f.code in ("orphaned", "unanswered", "double-act", "unauthorised-act") for f in faults)
        or any(meaning == "wait" for _, meaning, *_ in _rulings(chain)),
        tuple((f.hop, f.line, f.message + (" Put right later." if f.corrected else "")) for f in faults),
    )


def _rulings(chain: Chain) -> tuple[Ruling, ...]:
    found = []
    for answer in chain.messages:
        if answer.role == "answer" and answer.target and answer.target.role == "question":
            item = answer.values.get("item") or answer.target.values.get("item") or chain.baseline.get("item")
            if item and (meaning := ruling(chain, answer, None)):
                words = f"{answer.sender} had answered {spell(answer.values['val'])}"
                found.append((bare(item), meaning, answer.entry.line, answer.entry.time, words))
    return tuple(found)


def _act(chain: Chain) -> Act | None:
    acts = [act for act in chain.acts if act.hop and act.hop.link != "undo"]
    item = chain.executed.get("item") or chain.baseline.get("item")
    if not acts or not chain.execution or item is None:
        return None
    last = acts[-1]
    text = last.entry.text.encode("utf-8", "surrogatepass")
    approval = {**chain.baseline, **chain.executed}.get(chain.profile.guide.approval_slot or "")
    return (
        spell(chain.executed.get("ask", "")),
        bare(item),
        last.entry.line,
        last.entry.time,
        hashlib.sha256(text).hexdigest()[:16] if last.line else None,
        None if approval is None else spell(approval),
        chain.acts[-1] is not last,
        _object(chain),
    )


def _object(chain: Chain) -> str:
    """What tells two acts on one item apart: the party, marked with @, or where there is none, every value."""
    name = chain.profile.guide.name_slot
    if name:
        return intern("@" + spell(chain.baseline.get(name, "")).casefold().partition(" ")[0])
    approval = chain.profile.guide.approval_slot
    return " ".join(
        spell(chain.baseline[key]) for key in chain.execution if key in chain.baseline and key != approval
    )


def traces(chain: Chain, trial: bool) -> Traces:
    digests = []
    for hop in chain.hops:
        proven = {
            m.target: m.values["h"]
            for m in hop.readbacks
            if m.verdict and m.verdict.tiers["integrity"] == "pass"
        }
        digests += [spell(proven.get(issue) or digest(issue.line)) for issue in hop.issues if issue.line]
    causes = ("unexplained", "other-message") if chain.elsewhere else ("unexplained",)
    return Traces(
        _act(chain),
        _rulings(chain),
        " ".join(digests),
        tuple(finding.found or "" for finding in chain.findings if finding.cause in causes),
        trial,
        awaits_clock(chain),
        chain.profile.guide.citation is not None,
        tuple(
            [
                act.entry.extra["number"]
                for act in chain.acts
                if act.entry.extra and "number" in act.entry.extra
            ]
        ),
    )
