"""The fault drill: each planted fault is logged as agents would log it, and the audit is asked what it sees."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from inspector.audit.chain import audit_entries
from inspector.audit.model import Chain
from inspector.audit.setting import Setting
from inspector.audit.verdict import doubts, standing
from inspector.errors import InspectorError
from inspector.protocol.finding import Finding, counted, listed
from inspector.protocol.profiles.catalog import Catalog
from inspector.protocol.profiles.profile import Profile
from inspector.values.characters import visible
from inspector.workbench.rehearsal.cases import Case, rehearsable_asks
from inspector.workbench.rehearsal.checks import books_of
from inspector.workbench.rehearsal.faults import FaultSite, PlantedFault
from inspector.workbench.rehearsal.plants import Plant, drilled_asks, plants
from inspector.workbench.rehearsal.scripts import SCRIPTS, SITES, Medium, ignored_slots, tool_for

Sighting = Literal["unseen", "doubted", "after", "before"]  # the worst first
SIGHTINGS: dict[Sighting, str] = {
    "before": "Seen before the act",
    "after": "Seen after the act",
    "doubted": "Needs reading",
    "unseen": "Never seen",
}
MEDIA: dict[Medium, str] = {"line": "lines", "prose": "prose", "call": "a tool call"}
WHERE: dict[FaultSite, str] = {
    "draft": "in the first handover",
    "transit": "on the way",
    "relay": "at a relay",
    "receiver": "in the receiver's plan",
    "prepare": "in the tool's statement",
    "commit": "in what ran",
}


@dataclass(frozen=True, slots=True)
class Probe:
    """One fault in one medium, and what the audit made of it."""

    plant: Plant
    medium: Medium
    sighting: Sighting
    finding: Finding | None

    def __str__(self) -> str:
        plant = self.plant
        medium = f"a call to {plant.case.tool}" if plant.case.tool else MEDIA[self.medium]
        planted = f"In {medium}, {WHERE[plant.site]}, {plant.fault.describe(plant.case)}."
        return visible(
            f"{planted} {SIGHTINGS[self.sighting]}{f': {self.finding.message}' if self.finding else '.'}"
        )


@dataclass(frozen=True, slots=True)
class Drill:
    profile: Profile
    ask: str
    probes: list[Probe]
    false_alarms: list[str]  # errors found in clean work, each with its medium

    @property
    def slots(self) -> list[str]:
        return list(dict.fromkeys(probe.plant.slot for probe in self.probes))

    @property
    def gaps(self) -> list[str]:
        """The slots in which some fault is never seen."""
        return list(dict.fromkeys(probe.plant.slot for probe in self.probes if probe.sighting == "unseen"))

    @property
    def passed(self) -> bool:
        return bool(self.probes) and not (self.gaps or self.false_alarms)

    def is_guarded(self, slot: str) -> bool:
        return slot == "item" or slot in self.profile.exec_slots(self.ask)


def worst(probes: Iterable[Probe]) -> Probe | None:
    return min(probes, key=lambda probe: get_args(Sighting).index(probe.sighting), default=None)


def run_drills(
    profile: Profile,
    asks: Sequence[str] = (),
    media: Sequence[Medium] = (),
    cancelled: Callable[[], object] = bool,
) -> list[Drill]:
    """By default every act, in every medium."""
    if unknown := [ask for ask in asks if ask not in rehearsable_asks(profile)]:
        raise InspectorError(
            f"{profile.name} has no ask {unknown[0]}. It has {listed(rehearsable_asks(profile))}."
        )
    return [run_drill(profile, ask, media, cancelled) for ask in asks or drilled_asks(profile)]


def run_drill(
    profile: Profile, ask: str, media: Sequence[Medium] = (), cancelled: Callable[[], object] = bool
) -> Drill:
    """A fault is seen only by a finding that the same work does not draw when it is clean."""
    probes, alarms = [], {}
    clean: dict[tuple[Medium, str, tuple[str, ...]], set[tuple[str, str | None, str]]] = {}
    for planted in plants(profile, ask):
        for medium, plant in () if cancelled() else _carriers(profile, planted, media or list(SITES)):
            if plant.site not in SITES[medium] or not _can_carry(profile, plant, medium):
                continue
            if (twin := (medium, plant.case.tool, tuple(plant.case.values))) not in clean:
                chains = audited(profile, plant.case, None, medium)
                clean[twin] = {_identity(finding) for chain in chains for finding in chain.findings}
                errors = (error for chain in chains for error in standing(chain, "error"))
                alarms.update(dict.fromkeys(f"In {MEDIA[medium]}: {error.message}" for error in errors))
            seen = _sighting(audited(profile, plant.case, plant.fault, medium), clean[twin])
            probes.append(Probe(plant, medium, *seen))
    return Drill(profile, ask, probes, list(alarms))


def _carriers(profile: Profile, plant: Plant, media: Sequence[Medium]) -> Iterator[tuple[Medium, Plant]]:
    """Each of an ask's tools has arguments of its own, so each is called."""
    for medium in media:
        for tool in (profile.guide.tools_of(plant.case.ask) if medium == "call" else ()) or [""]:
            yield medium, replace(plant, case=replace(plant.case, tool=tool))


def audited(profile: Profile, case: Case, fault: PlantedFault | None, medium: Medium) -> list[Chain]:
    """With its approval record at hand."""
    name = f"Drill, {fault.title.lower()} in {fault.slot}" if fault else "Drill, clean"
    entries = [entry._replace(chain=name) for entry in SCRIPTS[medium](profile, case, fault)]
    books = books_of(profile, {"ask": case.ask, **case.values}, "the drill's record")
    tools = {tool_for(profile, case)[0]: case.ask}
    return audit_entries(
        entries, Setting(Catalog([profile]), profile, books, tools=tools, is_present=True), "Drill"
    )


def _can_carry(profile: Profile, plant: Plant, medium: Medium) -> bool:
    """Prose may leave out what goes without saying. A tool whose arguments are all listed takes no other."""
    if medium == "prose" and plant.wrong is None:
        return profile.vocabulary.implied.get(plant.slot) != plant.record[plant.slot]
    tool = tool_for(profile, plant.case)[1]
    is_taken = plant.slot in tool.arguments.values() or plant.slot in ignored_slots(profile, tool)
    return medium != "call" or not tool.is_complete or is_taken


def _identity(finding: Finding) -> tuple[str, str | None, str]:
    return finding.code, finding.slot, finding.severity


def _sighting(
    chains: list[Chain], usual: set[tuple[str, str | None, str]]
) -> tuple[Sighting, Finding | None]:
    for chain in chains:
        ran_at = chain.acts[0].at if chain.acts else len(chain.messages)
        if error := next((f for f in standing(chain, "error") if _identity(f) not in usual), None):
            return "before" if (error.at or 0) < ran_at else "after", error
    doubt = next((f for chain in chains for f in doubts(chain) if _identity(f) not in usual), None)
    return "doubted" if doubt else "unseen", doubt


def headline(drill: Drill) -> str:
    tally = Counter(probe.sighting for probe in drill.probes)
    counts = [
        f"{tally[sighting]:,} {words.lower().replace('needs', 'for')}"
        for sighting, words in SIGHTINGS.items()
    ]
    alarm = " Clean work is faulted too, so this proves nothing." if drill.false_alarms else ""
    return f"{counted(len(drill.probes), 'fault')} in {drill.ask}: {', '.join(counts)}.{alarm}"


def advice(drill: Drill, slot: str) -> str:
    """What would let less through in a slot where some fault is never seen."""
    media = {
        probe.medium for probe in drill.probes if probe.plant.slot == slot and probe.sighting == "unseen"
    }
    guide = drill.profile.guide.slot(slot)
    if not drill.is_guarded(slot):
        remedy = "Guard it, or say that it plays no part in what the tool does."
        return f"{drill.ask} is not done with {slot}, so nothing reports it. {remedy}"
    if media != {"prose"}:
        return f"The audit does not compare {slot} there. Check its type, its other names and the tool's arguments."
    if guide.prose and not guide.sample:
        return f"The made-up values of {slot} may not fit its patterns. Give it a format, or a sample."
    if drill.profile.format(slot).kind == "code":
        return f"Prose does not give {slot} in words that the profile knows. Give it words for its codes."
    if drill.profile.type_of(slot).startswith(("num", "int:", "days")) and not guide.format:
        return f"{slot} is not found in prose. Give it a label and the format sum, which reads any quantity."
    return f"{slot} is not found in prose. Give it a label, and the format of its values."


def drill_lines(drill: Drill) -> Iterator[str]:
    yield visible(headline(drill))
    yield from (visible(f"  False alarm. {alarm}") for alarm in drill.false_alarms)
    if drill.profile.guide.tools and any(p.medium == "call" and not p.plant.case.tool for p in drill.probes):
        yield visible(
            f"  No tool of the profile carries out {drill.ask}, so the calls were to a made-up one."
        )
    for slot in drill.gaps:
        unseen = [probe for probe in drill.probes if probe.plant.slot == slot and probe.sighting == "unseen"]
        media = listed(dict.fromkeys(MEDIA[probe.medium] for probe in unseen))
        yield visible(f"  {slot}: {len(unseen)} never seen, in {media}. {advice(drill, slot)}")
        yield f"    {unseen[-1]}"


def drills_json(drills: Sequence[Drill]) -> dict[str, Any]:
    return {
        "schema": 1,
        "passed": bool(drills) and all(drill.passed for drill in drills),
        "false_alarms": [
            {"ask": drill.ask, "message": alarm} for drill in drills for alarm in drill.false_alarms
        ],
        "faults": [
            {
                "ask": drill.ask,
                "slot": probe.plant.slot,
                "form": probe.medium,
                "tool": probe.plant.case.tool or None,
                "site": probe.plant.site,
                "right": probe.plant.record[probe.plant.slot],
                "wrong": probe.plant.wrong,
                "result": probe.sighting,
                "code": probe.finding and probe.finding.code,
            }
            for drill in drills
            for probe in drill.probes
        ],
    }
