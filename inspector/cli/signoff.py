"""`handover holds`, `sign` and `report`."""

import json
import sys
from contextlib import nullcontext
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from inspector.cli import ledger as ledger_verbs
from inspector.cli import loading, outbox
from inspector.cli.ledger import KeyOption, LedgerOption, ListFormat, NameOption, unlock
from inspector.cli.progress import working
from inspector.errors import InspectorError

if TYPE_CHECKING:
    from inspector.signoff.holds.hold import Hold
    from inspector.signoff.ledger.ledger import Ledger
    from inspector.workspace.summary import Summary
    from inspector.workspace.workspace import Workspace

app = typer.Typer()


class ReportFormat(StrEnum):
    html = "html"
    csv = "csv"
    xlsx = "xlsx"
    pack = "pack"


@app.command()
@loading.opens_logs
def holds(
    ctx: typer.Context,
    paths: loading.Paths,
    format_: Annotated[ListFormat, typer.Option("--format", help="How to print it.")] = ListFormat.text,
    ledger: LedgerOption = None,
    filter_: loading.Filter = None,
) -> None:
    """List what needs a person, most urgent first, with any decisions made on it."""
    from inspector.reports.holds import hold_json, hold_text
    from inspector.signoff.holds.queue import Queue
    from inspector.signoff.holds.tickets import totals, totals_sentences, undecided
    from inspector.signoff.ledger.ledger import Ledger

    with loading.open_logs(paths, ctx.params) as workspace:
        with working("Listing the holds"):
            history = Ledger(loading.ledger_of(workspace, ledger)).verify()
            queue = Queue(workspace, history)
            tickets = queue.tickets(_chosen(workspace, filter_, None))
        found = filter(None, (queue.hold(ticket.summary) for ticket in tickets))
        if format_ is ListFormat.json:
            document = {
                "schema": 1,
                "holds": [hold_json(hold) for hold in found],
                "totals": {
                    name: {unit: f"{figure:f}" for figure, unit in totals(undecided(tickets, ran))}
                    for name, ran in (("on_hold", False), ("already_run", True))
                },
                "checkpoint": history.checkpoint and str(history.checkpoint),
                "unread": [
                    {"source": u.source, "line": u.line, "reason": u.reason} for u in workspace.unread
                ],
            }
            print(json.dumps(document, indent=1))
        else:
            for hold in found:
                print(*hold_text(hold), "", sep="\n")
            print(*(totals_sentences(tickets) or ["Nothing is waiting."]), sep="\n")
            if history.checkpoint:
                print(f"Checkpoint: {history.checkpoint}")
        _finish(workspace)


@app.command()
@loading.opens_logs
def sign(
    ctx: typer.Context,
    paths: loading.Paths,
    decision: Annotated[str, typer.Option(metavar="CODE", help="One of the profile's answers.")],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why you decide so.")],
    key: KeyOption,
    chain: Annotated[
        str | None, typer.Option(metavar="ID", help="The chain's id, as `holds` lists it.")
    ] = None,
    routine: Annotated[
        bool,
        typer.Option("--routine", help="Approve each hold that has nothing against it, in place of --chain."),
    ] = False,
    correct: Annotated[
        list[str] | None, typer.Option(metavar="SLOT=VALUE", help="Approve a lower sum or another date.")
    ] = None,
    callback: Annotated[
        str, typer.Option(metavar="TEXT", help="Your own call-back, which a change of account needs.")
    ] = "",
    suspect: Annotated[bool, typer.Option("--suspect", help="Mark it as suspected fraud.")] = False,
    owner: Annotated[str, typer.Option(metavar="NAME", help="With ASK: who chases the answer.")] = "",
    by: Annotated[str, typer.Option(metavar="DATE", help="With ASK: when the answer is due.")] = "",
    acknowledge: Annotated[
        bool, typer.Option("--acknowledge", help="Go ahead though values differ or are unverified.")
    ] = False,
    evidence: Annotated[
        str | None,
        typer.Option(metavar="SHA256", help="Sign only if the evidence is still what `holds` showed."),
    ] = None,
    name: NameOption = None,
    ledger: LedgerOption = None,
    filter_: loading.Filter = None,
) -> None:
    """Sign a decision on a hold, or second one. Prints the lines to send once the decision is complete."""
    from inspector.signoff.binding.evidence import evidence_of
    from inspector.signoff.holds.signing import approve_all, decide
    from inspector.signoff.ledger.ledger import Ledger
    from inspector.signoff.lines.choices import NO_PARTICULARS, Particulars
    from inspector.values.characters import visible

    particulars = Particulars(
        dict(each.partition("=")[::2] for each in correct or ()), callback, suspect, "", owner, by
    )
    if routine == (chain is not None) or (routine and (evidence or particulars != NO_PARTICULARS)):
        raise InspectorError(
            "Name one hold with --chain, or give --routine and nothing that is about one hold."
        )
    signer = unlock(key, name)
    with loading.open_logs(paths, ctx.params) as workspace:
        book, chosen = Ledger(loading.ledger_of(workspace, ledger)), _chosen(workspace, filter_, chain)
        if lost := next((unread for unread in workspace.unread if unread.whole), None):
            raise InspectorError(visible(f"Nothing is signed while a log cannot be read: {lost}"))
        if (
            evidence
            and evidence_of(workspace.chain(chosen[0]), workspace.setting.books).fingerprint()
            != evidence.lower()
        ):
            raise InspectorError("The evidence is no longer what --evidence names. Look at the hold again.")
        was_empty = not book.read().count
        if routine:
            signed = approve_all(
                book, workspace, _routine(workspace, book, chosen, decision, signer.public), signer, reason
            )
        else:
            signed = [
                decide(book, workspace, chosen[0], signer, decision, reason, acknowledge, None, particulars)
            ]
        print(visible(f"{'Founded a new ledger' if was_empty else 'Ledger'}: {book.name}"), file=sys.stderr)
        for hold in signed:
            _tell(hold)
    print(f"Checkpoint: {book.known.checkpoint}", file=sys.stderr)


def _routine(
    workspace: "Workspace", book: "Ledger", chosen: list["Summary"], code: str, key: str
) -> list["Hold"]:
    from inspector.signoff.holds.queue import Queue
    from inspector.signoff.holds.signing import choice_named, go_ahead
    from inspector.signoff.holds.tickets import is_routine

    found = [hold for _, hold in Queue(workspace, book.known).holds(chosen) if is_routine(hold)]
    found = [
        hold for hold in found if not (hold.latest and hold.latest.body.signer == book.known.name_of(key))
    ]
    if not found:
        raise InspectorError("No hold is routine. `handover holds` says what stands against each.")
    if any(choice_named(hold, code) != go_ahead(hold) for hold in found):
        raise InspectorError("--routine only approves.")
    return found


def _tell(hold: "Hold") -> None:
    from inspector.values.characters import visible

    assert hold.latest is not None
    last, terms = hold.signatures[-1], hold.latest.content.terms
    said = [f"Entry {last.number}, by {last.body.signer}: {last.body.meaning}", *hold.cautions]
    if terms and terms.instruction:
        said.append(f"The instruction: {terms.instruction}")
    if hold.state == "needs-second-signer":
        said.append("It needs a second reviewer's signature before there is a line to send.")
    elif not hold.latest.content.line:
        said.append(hold.outgoing(hold.choice_of(hold.latest)).sentence)
    print(*map(visible, said), sep="\n", file=sys.stderr)
    try:
        for line in hold.lines:
            print(line, flush=True)
    except OSError as error:
        raise InspectorError(
            f"The decision is stored, but its line could not be printed ({error.strerror}). "
            "Do not sign again: `handover holds` shows the line."
        ) from None


@app.command()
@loading.opens_logs
def report(
    ctx: typer.Context,
    paths: loading.Paths,
    format_: Annotated[
        ReportFormat, typer.Option("--format", help="pack is one hold's evidence, as a zip.")
    ] = ReportFormat.html,
    output: Annotated[Path | None, typer.Option("-o", "--output", metavar="FILE", help="Write here.")] = None,
    chain: Annotated[str | None, typer.Option(metavar="ID", help="Only this chain.")] = None,
    by: Annotated[str, typer.Option(metavar="TAG", help="How the overview groups the chains.")] = "form",
    statement: loading.Statements = None,
    appendix: Annotated[
        bool | None,
        typer.Option(help="Add each chain's timeline and messages. The default, but for an engagement."),
    ] = None,
    ledger: LedgerOption = None,
    filter_: loading.Filter = None,
) -> None:
    """Write a report with the ledger's decisions in it, or a hold's evidence pack."""
    from inspector.reports.document.export import saving, write_report
    from inspector.reports.document.report import Report
    from inspector.reports.pack import write_pack
    from inspector.signoff.ledger.ledger import Ledger

    if output is None and format_ in (ReportFormat.xlsx, ReportFormat.pack) and sys.stdout.isatty():
        raise InspectorError(f"A terminal cannot show {format_}. Name a file with -o.")
    with loading.open_logs(paths, ctx.params) as workspace:
        book = Ledger(loading.ledger_of(workspace, ledger))
        summaries, query = _chosen(workspace, filter_, chain), None if chain else filter_
        pack = format_ is ReportFormat.pack
        with (
            saving(output, workspace, book, pack) if output else nullcontext(sys.stdout.buffer) as out,
            working("Writing the report", prints=output is None),
        ):
            if pack:
                write_pack(Report(workspace, summaries, query, book, appendix=True), out)
            else:
                write_report(
                    workspace, summaries, format_, out, query, book, by, appendix=True if chain else appendix
                )
        _finish(workspace)


def _chosen(workspace: "Workspace", query: str | None, chain: str | None) -> list["Summary"]:
    from inspector.values.characters import visible
    from inspector.workspace.filters.query import select

    for unread in workspace.unread:
        print(f"Not read: {visible(str(unread))}", file=sys.stderr)
    if not workspace.summaries:
        raise InspectorError("There are no chains in these logs.")
    found = [summary for summary in select(workspace.summaries, query or "") if chain in (None, summary.id)]
    if chain is not None and not found:
        raise InspectorError(visible(f"No chain has the id '{chain}'. `handover holds` lists the ids."))
    if chain is not None and found[1:]:
        places = ", ".join(summary.source for summary in found)
        raise InspectorError(
            visible(f"'{chain}' names a chain in each of {places}. Add --filter source:NAME.")
        )
    return found


def _finish(workspace: "Workspace") -> None:
    if any(unread.whole for unread in workspace.unread):
        raise typer.Exit(2)


app.add_typer(outbox.app)
app.add_typer(ledger_verbs.app)
