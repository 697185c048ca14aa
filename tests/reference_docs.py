"""Writes docs/findings.md and docs/commands.md from the code: python -m tests.reference_docs"""

import argparse
from pathlib import Path

import typer.main

from inspector.audit.codes import CODES
from inspector.cli import application
from ui.app import parser

DOCS = Path(__file__).resolve().parents[1] / "docs"
NOTICE = (
    "<!-- Written by `python -m tests.reference_docs`. Change the code or that script, not this file. -->"
)

FINDINGS = """\
# Findings

Each finding has a code, a severity and a kind, and names its hop, agent, slot, file and line.
A code's meaning never changes. [How chains are judged](judging.md) gives the rules behind them.

| Field | Values |
|---|---|
| Severity | `error` makes `handover audit` exit 1. `warning` deserves a look. `note` explains. |
| Kind | `value`: a business value is changed, lost or in doubt. `form`: the ritual broke with every value intact. \
`control`: a safeguard was skipped or overridden. |
| Marks | `inferred`: it rests on a guess. `prose`: it was read from prose. `corrected`: it was put right before \
anything ran; it keeps its severity. |
"""

COMMANDS = """\
# Commands

`handover audit` exits 0 with no error finding and 1 with any. It exits 2 on bad usage, with nothing to audit, or when
a whole log could not be read; the other logs are still reported. An unread line is listed and changes no exit code.
Data goes to standard output. Long work shows its progress on standard error, if that is a terminal, and Ctrl+C stops it.

Exit 1 always means a finding or a ledger that fails verification. Any verb that cannot finish, as on a full disk, says
why and exits 2. A closed pipe gives 141, and a signal 128 plus its number. If `sign` cannot print its line, it says
that the decision is stored and exits 2.

`-o`, `--screenshot` and the window's exports replace only an earlier report or picture, or a file that is empty or holds
one line of plain words. Any other file may be evidence and is refused, under any name or link. A pack is replaced only by
a pack, a rehearsal by a rehearsal, a profile by a profile, and a key never. A file or folder appears whole or not at all.
On Windows, `~` and `%NAME%` are expanded in paths and `*` in lists of paths; every other argument is taken as typed.

The verbs from `validate` on take the reference codec's arguments and use its exit codes, but for 2 on a `FILE` that
cannot be opened; as there, a bad `--profile` gives 1. They read strictly, with none of the audit's
[leniencies](judging.md#leniencies), and differ from the reference in three ways:

- They exit 1 on faults that the specification forbids and the reference lets through, such as 31 February, or a
  readback that contradicts a slot which it was not asked to echo. Digests are the same to the byte.
- They take the profile from `p=` for every check, so tier 5 cannot be skipped by leaving `--profile` out.
- They never consult the wall clock unless told `--now now`. Without `--now`, expiry is reported as not checked.

`HANDOVER_HOME` moves the user's data and cache folders to `data` and `cache` inside it.
"""


def table(head, rows):
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def verbs(command, path):
    if hasattr(command, "commands"):
        for name, inner in command.commands.items():
            yield from verbs(inner, [*path, name])
        return
    arguments = [p.metavar or p.name.upper() for p in command.params if p.param_type_name == "argument"]
    options = [
        [f"`{', '.join(p.opts + p.secondary_opts)}{f' {p.metavar}' if p.metavar else ''}`", described(p)]
        for p in command.params
        if p.param_type_name == "option" and not p.hidden
    ]
    yield f"## {' '.join(path + arguments)}\n\n{' '.join((command.help or '').split())}"
    if options:
        yield table(["Option", "Meaning"], options)


def described(option):
    choices = getattr(option.type, "choices", None)
    return (option.help or "") + (f" One of {', '.join(map(str, choices))}." if choices else "")


def window():
    rows = [
        [f"`{', '.join(a.option_strings)}{f' {a.metavar}' if a.metavar else ''}`", a.help.capitalize() + "."]
        for a in parser()._actions
        if a.option_strings and not isinstance(a, argparse._HelpAction | argparse._VersionAction)
    ]
    return (
        f"## handover-inspector [PATH...]\n\n{parser().description}\n\n{table(['Option', 'Meaning'], rows)}"
    )


def pages():
    codes = table(
        ["Code", "Shown as", "When"],
        [[f"`{code}`", entry.title, entry.meaning] for code, entry in CODES.items()],
    )
    commands = "\n\n".join([window(), *verbs(typer.main.get_command(application()), ["handover"])])
    return {
        "findings.md": f"{FINDINGS}\n{codes}\n\n{NOTICE}\n",
        "commands.md": f"{COMMANDS}\n{commands}\n\n{NOTICE}\n",
    }


if __name__ == "__main__":
    for name, text in pages().items():
        (DOCS / name).write_text(text, encoding="utf-8")
