"""`handover outbox`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from inspector.cli import loading
from inspector.cli.ledger import LedgerOption, ListFormat, NameOption, unlock
from inspector.errors import InspectorError

app = typer.Typer()


@app.command()
@loading.opens_logs
def outbox(
    ctx: typer.Context,
    paths: loading.Paths,
    send: Annotated[
        Path | None,
        typer.Option(metavar="FILE|DIR", help="Send all that is ready to where the agents watch."),
    ] = None,
    take: Annotated[
        bool, typer.Option("--take", help="Print all that is ready, and mark it as sent.")
    ] = False,
    register: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the payment register, as CSV.")
    ] = None,
    format_: Annotated[ListFormat, typer.Option("--format", help="How to print it.")] = ListFormat.text,
    key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your private key, to send or take.")
    ] = None,
    name: NameOption = None,
    ledger: LedgerOption = None,
) -> None:
    """List the complete decisions as waiting, sent or carried out, and send those that are ready."""
    from inspector.reports.document.export import saving
    from inspector.reports.outbox import outbox_json, outbox_text, register_csv
    from inspector.signoff.holds.queue import Queue
    from inspector.signoff.ledger.ledger import Ledger
    from inspector.signoff.outbox import sending
    from inspector.signoff.outbox.parcels import parcels, tally

    if send and take:
        raise InspectorError("Choose --send or --take.")
    if (send or take) and key is None:
        raise InspectorError("Sending is recorded in the ledger, so it needs --key.")
    signer = unlock(key, name) if key and (send or take) else None
    with loading.open_logs(paths, ctx.params) as workspace:
        book = Ledger(loading.ledger_of(workspace, ledger))
        print(f"Ledger: {book.name}", file=sys.stderr)
        book.verify()
        if signer:
            gone = (
                sending.send(book, workspace, signer, send) if send else sending.take(book, workspace, signer)
            )
            print(f"{'Sent' if send else 'Marked as sent'}: {tally(gone)}.", file=sys.stderr)
        queue = Queue(workspace, book.known)
        for parcel in parcels(queue) if signer else ():
            if parcel.state == "waiting":
                print(f"Held back: entry {parcel.decision.number}. {parcel.remark}", file=sys.stderr)
        if take:
            sys.stdout.writelines(f"{text}\n" for text in sending.texts_of(gone))
        elif format_ is ListFormat.json:
            print(json.dumps(outbox_json(parcels(queue), queue.history), indent=1))
        else:
            print(*outbox_text(parcels(queue)), sep="\n")
        if register:
            with saving(register, workspace, book) as out:
                out.write(register_csv(queue))
