"""The open logs audited again under an edited profile: what would change, what is never used, what agents invent."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal, get_args

from inspector.audit.model import Chain
from inspector.protocol.finding import counted
from inspector.protocol.line import Line
from inspector.protocol.profiles.lineage import Document, alone
from inspector.protocol.profiles.profile import Profile
from inspector.values.slots import NAME, Value, spell
from inspector.workbench.profiles.editing.sections import add_code, add_slot
from inspector.workspace.summary import ListedFinding, Summary
from inspector.workspace.workspace import Workspace

Shift = Literal["faulty", "cleared", "otherwise"]
_KEPT = 500  # chains listed of each kind; all are counted
_TYPES = (
    ("money", r"-?\d+\.\d\d"),
    ("date", r"20\d\d[01]\d[0-3]\d"),
    ("time", r"\d{8}T\d{4}Z"),
    ("bool", r"[YN]"),
    ("num", r"-?\d+(\.\d+)?"),
)


@dataclass(frozen=True, slots=True)
class ChangedChain:
    now: Summary | None  # None where the edit joins messages into another chain
    edited: Summary
    reason: str


@dataclass(slots=True)
class Invention:
    """A slot, code or agent that lines use and the profile lacks."""

    kind: Literal["slot", "code", "agent"]
    name: str
    enum: str = ""  # a code's set
    uses: int = 0
    agents: set[str] = field(default_factory=set)
    types: set[str] = field(default_factory=set)
    values: set[str] = field(default_factory=set)

    def adopt(self, document: Document) -> None:
        if self.kind == "agent":
            document["agents"] = list(dict.fromkeys([*(document.get("agents") or []), self.name]))
        elif self.kind == "code":
            add_code(document, self.enum, self.name)
        elif all(slot["key"] != self.name for slot in document.get("slots") or []):
            fits = (name for name, shape in _TYPES if all(re.fullmatch(shape, v) for v in self.values))
            add_slot(document, self.name, next(fits, "token"), sorted(self.types))


@dataclass(slots=True)
class ProfileTrial:
    chains: int = 0  # that the edited profile would judge
    faulty: tuple[int, int] = (0, 0)  # of all chains: now, and under the edit
    changed: dict[Shift, list[ChangedChain]] = field(
        default_factory=lambda: {way: [] for way in get_args(Shift)}
    )
    counts: Counter[Shift] = field(default_factory=Counter)
    blamed: Counter[str] = field(default_factory=Counter)  # the agents at fault in the newly faulty chains
    unused_slots: list[str] = field(default_factory=list)
    unused_codes: list[tuple[str, str]] = field(default_factory=list)  # set and code
    inventions: list[Invention] = field(default_factory=list)  # most used first

    @property
    def headline(self) -> str:
        was, would = self.faulty
        moved = f"go from {was:,} to {would:,}" if was != would else f"stay at {was:,}"
        return (
            f"{counted(self.counts.total(), 'chain')} would be judged otherwise. Faulty chains would {moved}."
        )


def try_profile(
    profile: Profile,
    workspace: Workspace,
    stands_for: str | None = None,
    cancelled: Callable[[], bool] = bool,
) -> ProfileTrial:
    """As if it had always been in force, under its own name or the one that it `stands_for`."""
    name, trial = stands_for or profile.name, ProfileTrial()
    tried = Profile(name, {**alone(profile.document), "profile": name}, profile.core)
    with workspace.under(tried) as edited:
        edited.load(cancelled=cancelled)
        if edited.complete:
            _compare(trial, {summary.id: summary for summary in workspace.summaries}, edited.summaries)
            own = [summary for summary in edited.summaries if summary.profile == name]
            trial.chains = len(own)
            _survey(trial, tried, takewhile(lambda _: not cancelled(), edited.chains(own)))
    return trial


def _compare(trial: ProfileTrial, before: dict[str, Summary], after: Iterable[Summary]) -> None:
    faulty = 0
    for edited in after:
        now, is_faulty = before.get(edited.id), edited.verdict == "faulty"
        was_faulty, faulty = now is not None and now.verdict == "faulty", faulty + is_faulty
        gained, lost = _only_in(edited, now), _only_in(now, edited)
        if now and now.verdict == edited.verdict and not (gained or lost):
            continue
        way: Shift = "otherwise" if is_faulty == was_faulty else "faulty" if is_faulty else "cleared"
        trial.counts[way] += 1
        if way == "faulty" and edited.cause_agent:
            trial.blamed[edited.cause_agent] += 1
        reasons = [
            *(f.message for f in gained if way != "cleared"),
            *(f"No longer: {f.message}" for f in lost),
        ]
        if trial.counts[way] <= _KEPT:
            trial.changed[way].append(ChangedChain(now, edited, next(iter(reasons), edited.headline)))
    trial.faulty = sum(summary.verdict == "faulty" for summary in before.values()), faulty


def _only_in(one: Summary | None, other: Summary | None) -> list[ListedFinding]:
    """Errors first. A finding is the same however a new label words it."""
    known = {finding._replace(message="") for finding in (other.findings if other else ())}
    found = (
        finding for finding in (one.findings if one else ()) if finding._replace(message="") not in known
    )
    return sorted(found, key=lambda finding: finding.severity)


def _survey(trial: ProfileTrial, profile: Profile, chains: Iterable[Chain]) -> None:
    used: set[tuple[str, str]] = set()
    invented: dict[tuple[str, str, str], Invention] = {}
    for message in (message for chain in chains for message in chain.messages):
        used.update(_uses(profile, message.values))
        for new, value in _inventions(line) if (line := message.line) else ():
            known = invented.setdefault((new.kind, new.enum, new.name), new)
            known.uses += 1
            known.agents.add(message.sender or "?")
            known.types.update({line.type or "" if line else ""} & profile.types.keys())
            if len(known.values) < _KEPT:
                known.values.add(value)
    trial.inventions = sorted(invented.values(), key=lambda invention: -invention.uses)
    trial.unused_slots = [key for key in profile.own_slots if ("", key) not in used]
    codes = ((name, code) for name, codes in profile.enums.items() for code in codes)
    trial.unused_codes = [
        (n, c) for n, c in codes if c not in profile.core["enums"].get(n, ()) and (n, c) not in used
    ]


def _enum(profile: Profile, key: str) -> str:
    return "ans" if key in ("val", "opts") else profile.type_of(key).partition("enum:")[2]


def _uses(profile: Profile, values: Mapping[str, Value]) -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        yield "", key
        if enum := _enum(profile, key):
            yield from ((enum, code) for code in spell(value).split("+"))


def _inventions(line: Line) -> Iterator[tuple[Invention, str]]:
    profile = line.profile
    for key, value in (line.unknown or {}).items():
        yield Invention("slot", key), value
    for code, key in {
        (p.code, p.key) for p in line.problems if p.code in ("code", "answer", "agent") and p.key
    }:
        for word in spell(line.slots[key]).split("+"):
            if code == "agent" and word not in profile.agents and NAME.fullmatch(word):
                yield Invention("agent", word), word
            elif code != "agent" and word and word not in profile.enums[_enum(profile, key)]:
                yield Invention("code", word, _enum(profile, key)), word
