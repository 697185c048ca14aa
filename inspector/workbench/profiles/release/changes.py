"""What changed in a profile's meaning, and whom it breaks."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, get_args

from inspector.protocol.finding import counted, listed
from inspector.protocol.profiles.guide import LimitGuide
from inspector.protocol.profiles.meaning import Terms, terms_of
from inspector.protocol.profiles.profile import Profile, renamed_slots
from inspector.values.characters import visible
from inspector.values.slots import INT_RANGE
from inspector.workbench.rehearsal.cases import cast

# One that `breaks` faults work that obeyed the old version. One that `weakens` takes a safeguard away.
Impact = Literal["breaks", "weakens", "changes"]
_STRICTER: tuple[Impact, Impact] = ("breaks", "weakens")
_WIDER: tuple[Impact, Impact] = ("changes", "breaks")
# For each term: what it says, and the impact of its gaining an entry and of its losing one.
_TERMS: dict[str, tuple[str, tuple[Impact, Impact]]] = {
    "unit": ("takes its unit from", ("changes", "weakens")),
    "stops": ("stops an act when it is", _STRICTER),
    "waits": ("needs a go-ahead when it is", _STRICTER),
    "explains": ("explains another sum when it is", _WIDER),
    "positive": ("has to be above zero", _STRICTER),
    "is_name": ("names the party", ("changes", "weakens")),
    "is_approval": ("names the approval", ("changes", "weakens")),
    "added_by": ("may be added by", ("weakens", "breaks")),
    "exec": ("is done with", _STRICTER),
    "facts": ("has its prose read for", ("changes", "weakens")),
    "master": ("has to match the master in", _STRICTER),
    "two_signers": ("needs two signers", ("changes", "weakens")),
    "needs": ("needs", _STRICTER),
    "limits": ("has to have", _STRICTER),
    "effect": ("means", ("breaks", "breaks")),
    "on": ("may be carried on", _WIDER),
    "required_on": ("is required on", _STRICTER),
    "codes": ("has the code", _WIDER),
    "agents": ("lists the agent", _WIDER),
    "kinds": ("lists the kind of item", _WIDER),
    "criteria": ("has the criterion", _WIDER),
    "repeating": ("allows a repeat of", _WIDER),
    "synonyms": ("has the synonyms", _WIDER),
    "aliases": ("has the alias", _WIDER),
    "sums": ("has the sum rule", _STRICTER),
    "status_rules": ("has the status rule", _STRICTER),
    "citation": ("checks citations in", _STRICTER),
}
_SUBJECTS = {"ask": "{}", "answer": "The answer {}", "set": "The set {}", "list": "The profile"}


@dataclass(frozen=True, slots=True)
class MeaningChange:
    impact: Impact
    what: str
    whom: tuple[str, ...] = ()  # of a break: the agents, where the profile says which they are

    @property
    def victims(self) -> str:
        return listed(self.whom) if self.whom else "any agent that keeps to the old version"

    def __str__(self) -> str:
        return visible(
            f"{self.impact}: {self.what}" + f" It breaks {self.victims}." * (self.impact == "breaks")
        )


def changes(old: Profile, new: Profile) -> list[MeaningChange]:
    """The worst first. There are none exactly when the two mean the same."""
    before, after, renamed = terms_of(old), terms_of(new), renamed_slots(old, new)
    found = [
        MeaningChange(
            "breaks", f"Slot {key} is renamed {later}, which changes every digest over it.", _writers(old)
        )
        for key, later in renamed.items()
    ]
    for key, later in renamed.items():
        before = {_respelt(part, key, later): _respelt(terms, key, later) for part, terms in before.items()}
    for part in {**before, **after}:
        found += _of_part(old, new, part, before.get(part), after.get(part))
    return sorted(found, key=lambda change: get_args(Impact).index(change.impact))


def verdict_on(found: list[MeaningChange], others: Sequence[MeaningChange] = ()) -> str:
    """`others` are the changes that make no version."""
    breaks, weakens = (sum(change.impact == impact for change in found) for impact in _STRICTER)
    verdict = f"{counted(len(found), 'change')} of meaning: {breaks} breaking, {weakens} weakening."
    besides = f" Check {counted(len(others), 'other change')}." if others else ""
    return (verdict if found else "No change of meaning.") + besides


def _respelt(value: Any, key: str, later: str) -> Any:
    if isinstance(value, dict):
        return {name: held if name == "type" else _respelt(held, key, later) for name, held in value.items()}
    if isinstance(value, list):
        return [_respelt(held, key, later) for held in value]
    if isinstance(value, str) and value.partition(" ")[0] in ("slot", "carriage", "cautions"):
        return " ".join([value.partition(" ")[0], _respelt(value.partition(" ")[2], key, later)])
    return (
        " ".join(later if word == key else word for word in value.split(" "))
        if isinstance(value, str)
        else value
    )


def _of_part(
    old: Profile, new: Profile, part: str, was: Terms | None, now: Terms | None
) -> Iterator[MeaningChange]:
    kind, _, name = part.partition(" ")
    subject = _SUBJECTS.get(kind, "Slot {}").format(name)
    if kind in ("slot", "ask", "set", "answer") and (was is None or now is None):
        closes = now is not None and part == "set ans"
        is_break = closes or (now is None and kind in ("slot", "ask"))
        what = f"{subject} is {'new' if was is None else 'removed'}."
        yield MeaningChange(
            "breaks" if is_break else "changes", what, _writers(old, name) if is_break else ()
        )
        return
    if kind == "carriage" and (was is None or now is None):
        was, now = {}, {"required_on": (now or {}).get("required_on", [])}
    was, now = was or {}, now or {}
    if was.get("type") != now.get("type"):
        impact: Impact = "weakens" if _is_wider(was["type"], now["type"]) else "breaks"
        yield MeaningChange(impact, f"{subject} was {was['type']} and is now {now['type']}.", _writers(old))
    for term in (term for term in {**was, **now} if term != "type"):
        words, (if_gained, if_lost) = _TERMS[term]
        had, has = _entries(was.get(term)), _entries(now.get(term))
        if term in ("agents", "kinds") and not (had and has):  # with no list, any will do
            if_gained, if_lost = _STRICTER
        if term == "limits":
            limits = old.guide.ask(name).limits, new.guide.ask(name).limits
            if_gained = "changes" if _implies(*limits) else if_gained
            if_lost = "changes" if _implies(*limits[::-1]) else if_lost
        for one, other, when, impact in ((has, had, "now", if_gained), (had, has, "no longer", if_lost)):
            if entries := [entry for entry in one if entry not in other]:
                what = f"{subject} {when} {words} {listed(entries)}".rstrip().replace(
                    f"{when} is ", f"is {when} "
                )
                is_named = term in ("agents", "added_by") and when == "no longer"
                yield MeaningChange(
                    impact, f"{what}.", tuple(entries) if is_named else _writers(old, name, term)
                )


def _entries(term: Any) -> list[str]:
    if isinstance(term, dict):
        return [
            f"{key}={_entries(held)[0] if isinstance(held, str) else json.dumps(held)}"
            for key, held in term.items()
        ]
    if isinstance(term, list):
        return [entry if isinstance(entry, str) else json.dumps(entry, sort_keys=True) for entry in term]
    return [] if not term else [""] if term is True else [str(term)]


def _writers(old: Profile, ask: str = "", term: str = "") -> tuple[str, ...]:
    """The agents that have to write otherwise. Only a route says who starts an ask, and who does not take part."""
    if len(old.guide.ask(ask).route) < 2:
        return () if term == "agents" else tuple(agent for agent in old.agents if agent != "human")
    route = cast(old, ask)
    return route[1:] if term == "exec" else route[:1] if term in ("needs", "limits") else route


def _is_wider(was: str, now: str) -> bool:
    old, new = INT_RANGE.fullmatch(was), INT_RANGE.fullmatch(now)
    return bool(old and new and int(new[1]) <= int(old[1]) and int(new[2]) >= int(old[2]))


def _implies(these: list[LimitGuide], those: list[LimitGuide]) -> bool:
    """Whether all that keeps within these keeps within those."""

    def span(limit: LimitGuide) -> tuple[Decimal, Decimal]:
        return Decimal(limit.least or "-inf"), Decimal(limit.most or "inf")

    def covers(one: LimitGuide, other: LimitGuide) -> bool:
        is_alike = one.slot == other.slot and one.when.items() <= other.when.items()
        return is_alike and span(other)[0] <= span(one)[0] and span(one)[1] <= span(other)[1]

    return all(any(covers(one, other) for one in these) for other in those)
