"""`handover ledger`, `policy` and `key`."""

import getpass
import json
import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from inspector.cli.progress import working
from inspector.errors import InspectorError

if TYPE_CHECKING:
    from inspector.signoff.ledger.history import History
    from inspector.signoff.ledger.keys import Signer
    from inspector.signoff.ledger.ledger import Ledger

LedgerOption = Annotated[
    str | None,
    typer.Option(
        "--ledger", metavar="FILE|URL", help="The ledger; by default the one that you joined, or your own."
    ),
]
KeyOption = Annotated[Path, typer.Option("--key", metavar="FILE", help="Your OpenSSH Ed25519 private key.")]
NameOption = Annotated[
    str | None, typer.Option("--name", help="Your name, if the ledger does not know your key yet.")
]
_PASSPHRASE = "HANDOVER_PASSPHRASE"


class ListFormat(StrEnum):
    text = "text"
    json = "json"


app = typer.Typer()
_ledger, _policy, _key = (typer.Typer(no_args_is_help=True) for _ in range(3))
app.add_typer(_ledger, name="ledger", help="Join, verify or export the ledger of decisions.")
app.add_typer(_policy, name="policy", help="Who may sign, and which holds need two signers.")
app.add_typer(_key, name="key", help="Signing keys.")


def unlock(key: Path, name: str | None) -> "Signer":
    from inspector.signoff.ledger.keys import PassphraseNeeded, load_signer

    try:
        return load_signer(key, os.environ.get(_PASSPHRASE), name)
    except PassphraseNeeded as error:
        if not sys.stdin.isatty():
            raise InspectorError(f"{error} Run this in a terminal, or set {_PASSPHRASE}.") from None
    return load_signer(key, getpass.getpass(f"Passphrase for {key}: "), name)


def _existing(location: str | None) -> "Ledger":
    from inspector.signoff.ledger.ledger import Ledger

    ledger = Ledger(location)
    if not ledger.exists():
        raise InspectorError(f"{ledger.name}: there is no ledger here. The first signature makes one.")
    return ledger


def _verified(location: str | None, checkpoint: str | None) -> "History":
    from inspector.signoff.ledger.entries import Checkpoint
    from inspector.signoff.ledger.outsider import verify_export

    reached = Checkpoint.parse(checkpoint) if checkpoint else None
    with working("Verifying the ledger"):
        if location and "://" not in location and Path(location).is_dir():
            return verify_export(Path(location), reached)
        return _existing(location).verify(reached)


@_ledger.command()
def verify(
    ledger: Annotated[
        str | None,
        typer.Option(metavar="FILE|URL", help="The ledger, or an export's folder; by default your own."),
    ] = None,
    checkpoint: Annotated[
        str | None, typer.Option(metavar="ID:COUNT:HEAD", help="From a report: catches an end cut off.")
    ] = None,
    pack: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An evidence pack: alone, or against --ledger.")
    ] = None,
) -> None:
    """Check every entry. Exit 1 names the first bad one."""
    from inspector.protocol.finding import counted
    from inspector.reports.pack import BadPack, verify_pack
    from inspector.signoff.ledger.ledger import Broken

    try:
        history = _verified(ledger, checkpoint) if ledger or checkpoint or not pack else None
        if history is not None:
            entries = f"{history.count:,} {'entry' if history.count == 1 else 'entries'}"
            print(f"The ledger is intact: {entries}, {counted(len(history.decisions), 'decision')}.")
            print(f"Checkpoint: {history.checkpoint or 'none yet'}")
        if pack:
            print(verify_pack(pack, history))
    except (Broken, BadPack) as error:
        print(f"Verification failed. {error}")
        raise typer.Exit(1) from None


@_ledger.command()
def export(
    ledger: LedgerOption = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="DIR", help="A new folder, for ssh-keygen to verify."),
    ] = None,
) -> None:
    """Write each entry and its signature as files, or without -o print them as JSON Lines."""
    from inspector.signoff.ledger.outsider import write_export

    history = _existing(ledger).verify()
    if output:
        write_export(history, output)
        print(f"To check it with OpenSSH alone: sh {output / 'verify.sh'}", file=sys.stderr)
    else:
        for entry in history.rows.values():
            row = entry.row
            print(json.dumps({"number": row.number, "body": row.data.decode(), "signature": row.signature}))
    print(f"Checkpoint: {history.checkpoint}", file=sys.stderr)


@_policy.command()
def show(
    ledger: LedgerOption = None,
    entry: Annotated[int | None, typer.Option(help="An earlier or a proposed policy, by its entry.")] = None,
) -> None:
    """Print the policy in force, as a file that you can edit and adopt."""
    history = _existing(ledger).verify()
    chosen = history.policies.get(entry or history.policy_number or 0)
    if chosen is None:
        raise InspectorError(f"Entry {entry} is not a policy." if entry else "This ledger has no policy yet.")
    print(chosen.content.document.text(), end="")
    for proposal in history.proposals():
        changes = proposal.content.document.changes_from(history.policy) if history.policy else []
        waits = f"Entry {proposal.number}, by {proposal.body.signer}, waits for a second reviewer."
        print(waits, *changes, sep="\n    ", file=sys.stderr)


@_policy.command()
def adopt(
    file: Annotated[Path, typer.Argument(help="A policy file.")],
    key: KeyOption,
    name: NameOption = None,
    ledger: LedgerOption = None,
) -> None:
    """Sign a policy. Where there are two reviewers or more, a second must adopt the same file."""
    from inspector.signoff.ledger.ledger import Ledger
    from inspector.signoff.ledger.policy import read_policy

    policy = read_policy(file)
    with Ledger(ledger).signing(unlock(key, name)) as pen:
        pen.adopt(policy)
    if pen.history.policy == policy:
        print(f"The policy is in force, as entry {pen.history.policy_number}.")
    else:
        print(f"The policy is proposed, as entry {pen.history.count}. A second reviewer must adopt it too.")


@_policy.command()
def refuse(
    entry: Annotated[int, typer.Argument(help="The proposal's entry, as `policy show` lists it.")],
    key: KeyOption,
    name: NameOption = None,
    ledger: LedgerOption = None,
) -> None:
    """Refuse a proposed policy, so that nobody can agree to it."""
    with _existing(ledger).signing(unlock(key, name)) as pen:
        pen.veto(entry)
    print(f"The proposal in entry {entry} is refused.")


@_ledger.command()
def join(location: Annotated[str, typer.Argument(metavar="FILE|URL", help="A ledger that exists.")]) -> None:
    """Use this ledger from now on, in the window and wherever --ledger is left out."""
    from inspector.signoff.ledger.ledger import join_ledger

    ledger = join_ledger(location)
    print(f"You now use {ledger.name}. Checkpoint: {ledger.known.checkpoint}")


@_key.command()
def new(
    name: Annotated[str, typer.Option(help="Your name, as decisions will show it.")],
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="By default, in your data folder.")
    ] = None,
) -> None:
    """Make a passphrase-protected key, and print its public half for the policy."""
    from inspector.signoff.ledger.keys import make_signer, new_key_path

    passphrase = os.environ.get(_PASSPHRASE)
    if not passphrase:
        if not sys.stdin.isatty():
            raise InspectorError(f"A key needs a passphrase. Run this in a terminal, or set {_PASSPHRASE}.")
        passphrase = getpass.getpass("Passphrase: ")
        if passphrase != getpass.getpass("Again: "):
            raise InspectorError("The two passphrases differ.")
    path = output or new_key_path(name)
    signer = make_signer(path, name, passphrase)
    print(f"The key is in {path}.", file=sys.stderr)
    print(signer.public, signer.name)
