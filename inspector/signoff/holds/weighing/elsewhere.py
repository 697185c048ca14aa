"""What the other open chains say of a hold's item. The audit's history is asked as if the act ran now."""

import sys
from collections.abc import Iterator
from typing import NamedTuple

from inspector.audit.history.events import Event, ItemAct, Notice, in_order
from inspector.audit.history.gathering import act_of
from inspector.audit.history.items import ItemAccount
from inspector.audit.history.parties import Parties
from inspector.audit.history.repeats import renumbered
from inspector.audit.model import Chain
from inspector.signoff.holds.weighing.asides import Aside
from inspector.values.sameness import near_ids
from inspector.workspace.listing import Listing


class Elsewhere(NamedTuple):
    ran_in: str | None = None  # the chain in which the same act has run
    asked_in: tuple[str, ...] = ()  # those in which it has been handed over too, and still waits
    under_way_in: tuple[str, ...] = ()  # those of them that nothing has stopped
    objections: tuple[str, ...] = ()  # what else the audit would say against it
    asides: tuple[Aside, ...] = ()

    @property
    def chains(self) -> list[str]:
        """Each that a reviewer is told of."""
        named = self.ran_in, *self.asked_in, *(aside.chain for aside in self.asides)
        return list(dict.fromkeys(filter(None, named)))


NOTHING_ELSEWHERE = Elsewhere()


def look_elsewhere(chain: Chain, others: Listing) -> Elsewhere:
    own = act_of(chain)
    if own is None or not own.item:
        return NOTHING_ELSEWHERE
    now = own._replace(time=sys.float_info.max, turn=sys.maxsize, state="ran", proviso="")
    acts = list(_acts(others, "item", own.item))
    account = ItemAccount()
    for number, event in in_order(enumerate([*(each.act for each in acts), *_notices(others, own.item)])):
        if isinstance(event, Notice):
            account.note(number, event)
        else:
            account.add(event)
    if own.state == "timed-out":
        account.add(own)
    remarks = account.objections(now)
    parties = Parties()
    party = parties.of(own.party)
    same = [
        e
        for e in acts
        if e.act.ask == own.ask and (not (party and e.act.party) or parties.of(e.act.party) == party)
    ]
    repeats = [remark for remark in remarks if remark.code == "double-act"]
    # Another party's act counts only where the audit is sure that it is the same.
    suspects = acts if any(remark.severity == "error" for remark in repeats) else same if repeats else []
    ran_in = next((each.chain for each in (*same, *suspects) if each.act.state == "ran" and suspects), None)
    asked = [
        each
        for each in same
        if each.act.state == "asked" and (each.waits or each.is_open) and each.act.row == own.row
    ]
    return Elsewhere(
        ran_in or _renumbered(now, others),
        tuple(each.chain for each in asked),
        tuple(each.chain for each in asked if not each.waits),
        tuple(remark.message for remark in remarks if not (ran_in and remark in repeats) and not own.ran),
    )


class _OtherAct(NamedTuple):
    chain: str
    waits: bool
    is_open: bool
    act: ItemAct


def _acts(others: Listing, field: str, value: str) -> Iterator[_OtherAct]:
    query = f"""SELECT c.id, c.waiting, c.outcome = 'open', a.* FROM acts a CROSS JOIN chosen c ON c.key = a.chain
                WHERE a.{field} = ? ORDER BY c.position"""
    return (
        _OtherAct(id_, bool(waits), bool(is_open), ItemAct(*act))
        for id_, waits, is_open, _, *act in others.rows(query, value)
    )


def _notices(others: Listing, item: str) -> Iterator[Event]:
    query = """SELECT n.* FROM notices n CROSS JOIN chosen c ON c.key = n.chain
               WHERE n.item = ? ORDER BY c.position, n.number"""
    return (Notice(*row[2:]) for row in others.rows(query, item))


def _renumbered(now: ItemAct, others: Listing) -> str | None:
    for other in _acts(others, "likeness", now.likeness) if now.likeness else ():
        if near_ids(other.act.item, now.item) and any(renumbered([(0, other.act), (1, now)])):
            return other.chain
    return None
