"""Every fault that the drill plants, as data."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from inspector.protocol.profiles.profile import Profile
from inspector.workbench.rehearsal.cases import Case, invent_case, rehearsable_asks, spare_slots
from inspector.workbench.rehearsal.faults import FaultSite, PlantedFault, derive_faults


@dataclass(frozen=True, slots=True)
class Plant:
    """One wrong value in one slot of a piece of approved work. Values are spelled as on a line."""

    case: Case  # the clean work: its ask, route and values
    fault: PlantedFault

    @property
    def record(self) -> dict[str, str]:
        """What was approved."""
        return {"ask": self.case.ask, **self.case.values}

    @property
    def site(self) -> FaultSite:
        return self.fault.place

    @property
    def slot(self) -> str:
        return self.fault.slot

    @property
    def wrong(self) -> str | None:
        """None where the slot is left out."""
        return self.fault.value

    def spoil(self, values: dict[str, str]) -> dict[str, str]:
        return dict(self.fault.spoil(values))


def drilled_asks(profile: Profile) -> list[str]:
    """The acts, declared or not. With none declared, every ask that is not marked as safe to undo."""
    marked = profile.document.get("exec") or {}
    unmarked = [ask for ask in rehearsable_asks(profile) if ask not in marked]
    return [*profile.exec, *(ask for ask in unmarked if not profile.exec or seems_an_act(profile, ask))]


def seems_an_act(profile: Profile, ask: str) -> bool:
    notes = profile.guide.ask(ask)
    return bool(profile.guide.tools_of(ask) or notes.two_signers or notes.limits or notes.master)


def plants(profile: Profile, ask: str, seed: int = 1) -> Iterator[Plant]:
    """A slot that the act is not done with comes in a case of its own."""
    usual = invent_case(profile, ask, 1, Random(seed))
    cases = dict.fromkeys(usual.values, usual)
    cases.update(
        (key, invent_case(profile, ask, 1, Random(seed), [key])) for key in spare_slots(profile, ask)
    )
    for key, case in cases.items():
        is_unused = key in profile.guide.ask(ask).unused and key not in profile.exec_slots(ask)
        for fault in () if is_unused else derive_faults(profile, case, key, Random(f"{seed} {key}")):
            # A first handover may leave a value for the receiver to look up.
            if fault.place != "wire" and (fault.place, fault.kind) != ("draft", "dropped"):
                yield Plant(case, fault)
