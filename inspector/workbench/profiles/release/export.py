"""One folder with all that an engineer needs to put a profile to work."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from inspector.errors import InspectorError
from inspector.files import write_folder
from inspector.protocol.finding import counted
from inspector.protocol.profiles.catalog import bundled_names
from inspector.protocol.profiles.lineage import notes_of
from inspector.protocol.profiles.profile import Profile
from inspector.workbench.profiles.drill import drill_lines, drills_json, run_drills
from inspector.workbench.profiles.lints import check_profile
from inspector.workbench.profiles.release.briefs import agent_brief, briefed_agents
from inspector.workbench.profiles.release.changes import changes, verdict_on
from inspector.workbench.profiles.release.versions import reign

_README = """\
# The {name} profile, version {version}

It is in force {reign}. {standing}

| File | Holds |
|---|---|
| `{name}.json` | The profile, with all that it inherits and its earlier versions |
| `briefs/` | The text for each agent's prompt: the legend, its own asks, when to stop, and an example |
| `pins.json` | Exchanges that must pass or must give the named findings, each with its result |
| `drill.txt`, `drill.json` | The faults that were planted, and what the audit saw of each |
| `lints.txt` | What `handover profile check` says |
| `changes.txt` | What this version changes, and whom that breaks |

## Install it for the reference package

`rogerwilco` looks for a profile only in its own `profiles` folder. In the agents' environment, from this folder:

```
pip install rogerwilco
python -c "import pathlib, shutil, rogerwilco; shutil.copy('{name}.json', pathlib.Path(rogerwilco.__file__).parent / 'profiles')"
rogerwilco legend --profile {name}
```

Copy it again after each upgrade of the package{shadow}. The package checks the grammar, readbacks and
done reports of the newest version. It does not read the `inspector` key, so it enforces no stop value, limit or slot that
one ask needs: Handover Inspector's audit and guard do.

## Install it for Handover Inspector

```
handover profile save {name}.json
```

## Keep it proven

```
handover profile check {name}.json
handover profile drill {name}.json
```

Each exits 1 on a fault.
"""


@dataclass(frozen=True, slots=True)
class ExportStanding:
    sentence: str
    is_proven: bool  # it has no lint, and its drill no gap

    def __str__(self) -> str:
        return self.sentence


def export_profile(profile: Profile, folder: Path, cancelled: Callable[[], object] = bool) -> ExportStanding:
    text = _json({"profile": profile.name, **profile.document})
    checkup, drills = check_profile(text, profile.name), run_drills(profile, cancelled=cancelled)
    if cancelled():
        raise InspectorError("The export was cancelled.")
    unseen = sum(probe.sighting == "unseen" for drill in drills for probe in drill.probes)
    standing = (
        f"{counted(checkup.errors, 'error')} and {counted(len(checkup.lints) - checkup.errors, 'warning')}; "
        f"{sum(pin.holds for pin in checkup.pins)} of {counted(len(checkup.pins), 'pin')} hold; "
        f"{unseen} of {counted(sum(len(drill.probes) for drill in drills), 'drilled fault')} never seen"
        + ("; the drill faults clean work." if any(drill.false_alarms for drill in drills) else ".")
    )
    shadow = f", and note that it replaces the package's own {profile.name}" * (
        profile.name in bundled_names()
    )
    pinned = {pin["name"]: pin for pin in notes_of(profile.document).get("pins", ())}
    pins = [
        {**pinned.get(p.name, {"lines": p.name}), "holds": p.holds, "reason": p.reason} for p in checkup.pins
    ]
    found = changes(profile.versions[-2], profile) if profile.versions[1:] else None
    files = {
        "README.md": _README.format(
            name=profile.name,
            version=profile.version,
            reign=reign(profile, profile),
            standing=standing,
            shadow=shadow,
        ),
        f"{profile.name}.json": text,
        **{f"briefs/{agent}.txt": agent_brief(profile, agent) for agent in briefed_agents(profile)},
        "pins.json": _json(pins),
        "drill.txt": _lines(
            [line for drill in drills for line in drill_lines(drill)] or ["There is no act to drill."]
        ),
        "drill.json": _json(drills_json(drills)),
        "lints.txt": _lines(checkup.lints or ["No errors and no warnings."]),
        "changes.txt": _lines(
            ["This is the first version."] if found is None else [*found, verdict_on(found)]
        ),
    }
    write_folder(
        folder, {name: content.encode("utf-8", "backslashreplace") for name, content in files.items()}
    )
    return ExportStanding(standing, not checkup.lints and all(drill.passed for drill in drills))


def _json(value: object) -> str:
    """In ASCII, since the reference package reads a profile in the system's own encoding."""
    return json.dumps(value, indent=2) + "\n"


def _lines(rows: Iterable[object]) -> str:
    return "".join(f"{row}\n" for row in rows)
