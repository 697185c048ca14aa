"""Pinned exchanges, judged as Compose judges them. One that fails for another reason than its own does not hold."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from inspector.errors import InspectorError
from inspector.protocol.checks.cautions import cautions
from inspector.protocol.finding import listed
from inspector.protocol.parser import parse
from inspector.protocol.profiles.catalog import Catalog
from inspector.protocol.profiles.lineage import notes_of
from inspector.protocol.profiles.profile import Profile
from inspector.workbench.compose.drafts import Draft
from inspector.workbench.compose.exchange import Checked, Exchange


class PinnedFinding(NamedTuple):
    code: str
    slot: str = ""

    def __str__(self) -> str:
        return f"{self.code} in {self.slot}" if self.slot else self.code

    def entry(self) -> dict[str, str]:
        return {key: part for key, part in self._asdict().items() if part}


class SeenFinding(NamedTuple):
    finding: PinnedFinding
    is_error: bool
    message: str


@dataclass(frozen=True, slots=True)
class PinResult:
    place: str
    name: str
    holds: bool
    reason: str
    is_vague: bool = False  # any fault at all would satisfy it


def objections(lines: list[Checked]) -> list[SeenFinding]:
    """Errors and warnings, once each. Whatever is wrong with a line itself is `syntax`, as in an audit."""
    found: dict[PinnedFinding, SeenFinding] = {}
    for checked in lines:
        for at, remark in enumerate(checked.remarks):
            code = "syntax" if at < len(checked.line.problems) else remark.code
            finding, is_error = PinnedFinding(code, remark.key or ""), remark.severity == "error"
            is_error |= remark.code == "unknown-key"  # a mistyped key hides its value from every check
            if remark.severity != "note" and (finding not in found or is_error > found[finding].is_error):
                found[finding] = SeenFinding(finding, is_error, f"Line {checked.row + 1}: {remark.message}")
    return list(found.values())


def run_pins(profile: Profile) -> Iterator[PinResult]:
    """They are this version's, whatever their clocks say."""
    notes = notes_of(profile.document)
    profile = profile.alone()
    for group in ("must_pass", "must_fail"):
        for at, text in enumerate(notes.get("examples", {}).get(group, ())):
            yield _bare(profile, f"inspector.examples.{group}[{at}]", text, group == "must_pass")
    for at, pin in enumerate(notes.get("pins", ())):
        yield PinResult(f"inspector.pins[{at}]", pin["name"], *_judged(profile, pin))


def _bare(profile: Profile, place: str, text: str, must_pass: bool) -> PinResult:
    """Judged by itself, so a reply is not faulted for lacking its handover."""
    line = parse(text, profile)
    reasons = [
        *(p.message for p in line.errors),
        *(f.message for f in cautions(line) if f.severity == "error"),
    ]
    if must_pass:
        return PinResult(
            place,
            text,
            not reasons,
            f"This line must pass, and fails: {reasons[0]}" if reasons else "It passes.",
        )
    reason = (
        f"It fails, and names no reason. The first is: {reasons[0]}"
        if reasons
        else "This line must fail, and passes."
    )
    return PinResult(place, text, bool(reasons), reason, is_vague=True)


def _judged(profile: Profile, pin: Mapping[str, Any]) -> tuple[bool, str]:
    held = Draft(**{key: pin[key] for key in ("record", "criteria", "clock") if key in pin})
    try:
        known = held.knowledge()
        lines = Exchange(Catalog([profile]), profile, known).check(pin.get("lines", ""))
    except InspectorError as error:
        return False, str(error)
    if not lines:
        return False, "It has no lines, so it shows nothing."
    if strays := [key for key in known.record if key not in profile.slot_types and not key.startswith("x_")]:
        return False, f"Its record gives {listed(strays)}, which the profile has no slot for."
    expected = [PinnedFinding(each["code"], each.get("slot", "")) for each in pin.get("expect", ())]
    found = objections(lines)
    seen = [next((each for each in found if each.finding == wanted), None) for wanted in expected]
    others = [each for each in found if each.is_error and each.finding not in expected]
    other = f"{others[0].finding}. {others[0].message}" if others else ""
    if missing := [str(wanted) for wanted, each in zip(expected, seen, strict=True) if each is None]:
        return False, f"It must find {listed(missing)}, and " + (f"finds {other}" if other else "does not.")
    if others:
        return False, f"It also finds {other}" if expected else f"It must pass, and finds {other}"
    return True, " ".join(each.message for each in seen if each) or "It passes."
