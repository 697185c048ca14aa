"""The outbox as JSON and as text, and the payment register."""

import csv
import io
from collections.abc import Iterator, Sequence
from typing import Any

from inspector.audit.roles import roles_of
from inspector.reports.document.sheets import as_text
from inspector.signoff.binding.items import instructed
from inspector.signoff.holds.queue import Queue
from inspector.signoff.ledger.entries import Decision
from inspector.signoff.ledger.history import History, Signed
from inspector.signoff.outbox.parcels import (
    STATE_NAMES,
    Parcel,
    parcels,
    profile_of,
    sum_of,
    sums_by_state,
    tally,
)
from inspector.values.days import as_day
from inspector.values.slots import spell
from inspector.views.plain import plain_item

_COLUMNS = (
    "Ledger entry", "Signed", "Decision", "State", "Item", "Party", "Amount", "Currency", "Account", "Date",
    "Signed by", "Seconded by", "Reason", "Call-back", "Instruction", "Sent",
)  # fmt: skip


def outbox_json(found: Sequence[Parcel], history: History) -> dict[str, Any]:
    return {
        "schema": 1,
        "outbox": [
            {
                "entry": parcel.decision.number,
                "item": parcel.decision.content.subject.item,
                "answer": parcel.decision.content.answer,
                "state": parcel.state,
                "ready": parcel.is_ready,
                "remark": parcel.remark,
                "instruction": parcel.instruction,
                "amount": parcel.amount
                and {"figure": f"{parcel.amount.figure:f}", "unit": parcel.amount.unit},
                "lines": parcel.decision.content.lines,
            }
            for parcel in found
        ],
        "totals": {
            state: {unit: f"{figure:f}" for figure, unit in sums}
            for state, sums in sums_by_state(found).items()
        },
        "checkpoint": history.checkpoint and str(history.checkpoint),
    }


def outbox_text(found: Sequence[Parcel]) -> Iterator[str]:
    for parcel in found:
        yield f"{parcel.decision.number}  [{parcel.state}]  {parcel.instruction}"
        if parcel.remark:
            yield f"    {parcel.remark}"
    for state, name in STATE_NAMES.items():
        yield f"{name}: {tally([parcel for parcel in found if parcel.state == state])}"


def register_csv(queue: Queue) -> bytes:
    """One row a decision. The byte order mark is what makes Excel read UTF-8."""
    history, text = queue.history, io.StringIO(newline="")
    states = {parcel.decision.number: STATE_NAMES[parcel.state] for parcel in parcels(queue)}
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_COLUMNS)
    for number, decision in history.decisions.items():
        content, profile = decision.content, profile_of(decision.content, queue.workspace.setting.catalog)
        values, terms, amount = instructed(content, profile), content.terms, sum_of(content, profile)
        roles, second, sent = (
            roles_of(profile, values.get("ask")),
            history.seconds.get(number),
            history.dispatches.get(number),
        )
        party, account, day = (spell(values.get(key, "")) for key in (roles.party, roles.account, roles.day))
        cells = (
            number, decision.body.time, content.answer, states.get(number) or _otherwise(history, decision),
            plain_item(content.subject.item or ""), party, *(amount or ("", "")), account, as_day(day) or day,
            decision.body.signer, second.body.signer if second else "", content.reason,
            terms.callback if terms else "", terms.instruction if terms else "", sent.content.where if sent else "",
        )  # fmt: skip
        writer.writerow(map(as_text, cells))
    return text.getvalue().encode("utf-8-sig", "backslashreplace")


def _otherwise(history: History, decision: Signed[Decision]) -> str:
    """The state of a decision that is not in the outbox."""
    if decision.number in history.withdrawn:
        return "Taken back"
    if decision.number in history.superseded:
        return "Superseded"
    if not history.is_complete(decision):
        return "Needs a second signer"
    return (
        "Waits for the books"
        if decision.content.terms and decision.content.terms.waits_for
        else "Nothing to send"
    )
