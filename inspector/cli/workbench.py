"""`handover profile …` and `handover rehearse`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from inspector.cli import loading, trials
from inspector.cli.progress import working
from inspector.errors import InspectorError

app = typer.Typer()
_profile = typer.Typer(no_args_is_help=True, help="Tools for profile authors.")
app.add_typer(_profile, name="profile")
_ProfileName = Annotated[str, typer.Argument(metavar="FILE", help="A profile's JSON file, or its name.")]


class _Medium(StrEnum):
    line = "line"
    prose = "prose"
    call = "call"


class _Output(StrEnum):
    text = "text"
    json = "json"


@_profile.command()
def check(
    file: Annotated[Path, typer.Argument(help="A profile's JSON file.")],
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 on a warning too.")] = False,
) -> None:
    """Lint a profile and run its pins. Exit 1 on any error."""
    from inspector.protocol.finding import counted
    from inspector.workbench.profiles.lints import check_profile

    try:
        content = file.read_bytes()
    except OSError as error:
        raise InspectorError(f"{file}: the profile cannot be read ({error.strerror}).") from None
    checkup = check_profile(content, file.stem, path=file)
    for lint in checkup.lints:
        print(f"{file}: {lint}")
    warnings = len(checkup.lints) - checkup.errors
    print(f"{file}: {counted(checkup.errors, 'error')}, {counted(warnings, 'warning')}")
    raise typer.Exit(1 if checkup.errors or (strict and warnings) else 0)


@_profile.command()
def draft(
    paths: loading.Paths,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="The profile to write.")],
    act: Annotated[
        list[str] | None,
        typer.Option(metavar="TOOL", help="A tool that changes something. By default, guessed."),
    ] = None,
) -> None:
    """Write a profile from the tool calls in some logs, and say what was guessed."""
    import json

    from inspector.files import writing
    from inspector.values.characters import visible
    from inspector.workbench.profiles.drafting import draft_profile, profile_name
    from inspector.workbench.profiles.survey import survey_tools
    from inspector.workspace.calls import logged_entries

    with working("Reading the logs"):
        survey = survey_tools(logged_entries(paths))
    for unread in survey.unread:
        print(f"Not read: {visible(str(unread))}", file=sys.stderr)
    document, guesses = draft_profile(survey, profile_name(output.stem), act or ())
    with writing(output, paths) as out:
        out.write(f"{json.dumps(document, indent=2)}\n".encode())
    print(f"Wrote {output}. Check these guesses:", *(f"  {visible(guess)}" for guess in guesses), sep="\n")
    raise typer.Exit(2 if survey.unread else 0)


@_profile.command()
def drill(
    file: _ProfileName,
    ask: Annotated[
        list[str] | None, typer.Option(metavar="CODE", help="An ask to drill. By default, every act.")
    ] = None,
    form: Annotated[list[_Medium] | None, typer.Option(help="How the agents write. By default, all.")] = None,
    format_: Annotated[_Output, typer.Option("--format", help="How to print the result.")] = _Output.text,
) -> None:
    """Plant a fault in every slot that an act carries, and ask the audit. Exit 1 if one is never seen."""
    import json

    from inspector.protocol.profiles.catalog import Catalog
    from inspector.workbench.profiles.drill import drill_lines, drills_json, run_drills

    with working("Drilling"):
        drills = run_drills(Catalog().open(file), ask or (), [each.value for each in form or ()])
    if not drills:
        raise InspectorError(f"{file}: every ask is marked as safe to undo. Name one with --ask.")
    lines = (line for each in drills for line in drill_lines(each))
    print(json.dumps(drills_json(drills), indent=1) if format_ is _Output.json else "\n".join(lines))
    raise typer.Exit(0 if all(each.passed for each in drills) else 1)


@_profile.command()
def diff(
    old: Annotated[str, typer.Argument(metavar="OLD", help="A profile's JSON file, or its name.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The version that follows it.")],
) -> None:
    """Say what changed in a profile's meaning, and whom it breaks. Exit 1 on a breaking change."""
    from inspector.protocol.profiles.catalog import Catalog
    from inspector.workbench.profiles.release.changes import changes, verdict_on
    from inspector.workbench.profiles.release.losses import losses

    both = Catalog().open(old), Catalog().open(new)
    found, others = changes(*both), losses(*both)
    print(*found, *others, verdict_on(found, others), sep="\n")
    raise typer.Exit(1 if any(change.impact == "breaks" for change in (*found, *others)) else 0)


@_profile.command()
def save(
    file: Annotated[Path, typer.Argument(help="A profile's JSON file.")],
    over: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The file to save it as. By default, in your profiles."),
    ] = None,
    from_: Annotated[
        str,
        typer.Option(
            "--from", metavar="WHEN", help="The day or time that it comes into force. By default, now."
        ),
    ] = "",
    corrects: Annotated[
        bool, typer.Option("--corrects", help="It judges the last version's days too.")
    ] = False,
    drop_pins: Annotated[
        bool,
        typer.Option("--drop-pins", help="Save though the profile that it replaces has pins that it lacks."),
    ] = False,
) -> None:
    """Install a profile. If it means otherwise than the one that it replaces, that is kept as an earlier version."""
    from inspector.folders import profile_folder
    from inspector.protocol.finding import listed
    from inspector.protocol.profiles.catalog import build_profile, load_profile
    from inspector.values.characters import visible
    from inspector.workbench.profiles.lints import check_profile
    from inspector.workbench.profiles.release.losses import losses, lost_pins
    from inspector.workbench.profiles.release.versions import CORRECTS, reign
    from inspector.workbench.profiles.store import ProfileDraft

    if from_ and corrects:
        raise InspectorError("Give --from or --corrects, not both.")
    target, given = over or profile_folder() / f"{load_profile(file).name}.json", ProfileDraft.open(file)
    if target.exists() and not given.predecessor(target):
        raise InspectorError(
            f"{target}: this is not a profile named {given.name} that loads, so it is not replaced."
        )
    found, others = given.changes(target), []
    if replaced := given.predecessor(target):
        both = build_profile(replaced, given.name, target), given.profile()
        others = losses(*both)
        if target.exists() and not drop_pins and (pins := lost_pins(*both)):
            raise InspectorError(
                f"{target}: it has pins that {file} lacks: {listed(pins)}. Copy them over, or give --drop-pins."
            )
    saved = load_profile(given.save(target, overwrite=True, in_force=CORRECTS if corrects else from_))
    versions = (visible(f"Version {each.version}: {reign(saved, each)}.") for each in saved.versions)
    print(*found, *others, *versions, f"Saved {target}.", sep="\n")
    if from_ and not found:
        print("No new version was made, so --from has no effect.", file=sys.stderr)
    for lint in check_profile(given.text, given.name, path=target).lints:
        if lint.severity == "error":
            print(f"{target}: {lint}", file=sys.stderr)


@_profile.command()
def export(
    file: _ProfileName,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Write all that an engineer needs: the profile, each agent's brief, the pins, the drill and how to install it."""
    from inspector.protocol.profiles.catalog import Catalog
    from inspector.workbench.profiles.release.export import export_profile

    print(f"Wrote {output}: {export_profile(Catalog().open(file), output)}")


_profile.command("try")(trials.try_on_model)


@_profile.command()
def schema() -> None:
    """Print the JSON Schema of a profile file, for editors."""
    import json

    from inspector.protocol.profiles.schema import ProfileFile

    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    print(json.dumps({**dialect, **ProfileFile.model_json_schema(), "title": "RW1 profile"}, indent=2))


@app.command()
def rehearse(
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="JSON Lines if it ends .jsonl, else text.")
    ],
    profile: Annotated[str, typer.Option(metavar="NAME|FILE", help="The profile to rehearse.")] = "pay",
    chains: Annotated[int, typer.Option(min=1, help="How many chains to write.")] = 100,
    seed: Annotated[int, typer.Option(help="The same seed writes the same log.")] = 1,
    faulty: Annotated[float, typer.Option(min=0, max=1, help="The share of chains with a fault.")] = 0.2,
    records: Annotated[
        bool, typer.Option(help="Write the approval records, and plant faults that only they reveal.")
    ] = True,
) -> None:
    """Write a log of scripted chains with planted faults, and the truth beside it."""
    from inspector.protocol.finding import counted
    from inspector.protocol.profiles.catalog import Catalog
    from inspector.workbench.rehearsal.logbook import write_rehearsal

    with working("Rehearsing"):
        written = write_rehearsal(Catalog().open(profile), output, chains, seed, faulty, records)
    print(f"{counted(chains, 'chain')}, {counted(written.messages, 'message')}, {written.faulty:,} faulty")
    for path in written.paths:
        print(path)
