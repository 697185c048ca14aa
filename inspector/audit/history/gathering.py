"""From an audited chain to its events."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from functools import partial

from inspector.audit.asides import aside_stop, stop_text
from inspector.audit.authority import ruling
from inspector.audit.history.events import ActState, ItemAct, Notice, NoticeKind, pairs
from inspector.audit.model import Chain, Message
from inspector.audit.rebuild.comparing import with_aliases
from inspector.audit.roles import Roles, party_key, roles_of
from inspector.values.sameness import held_of, item_key
from inspector.values.slots import Value, as_decimal, spell
from inspector.values.times import day_of

Values = Mapping[str, Value]
_NOT_DIGITS = re.compile(r"\D+")
_FIGURE = re.compile(r"\d[\d,]*(?:\.\d+)?")
_CANCELS: dict[object, NoticeKind] = {
    "REVOKED": "revoke",
    None: "cancel",
}  # other reasons leave the work wanted


def _text(values: Values, key: str) -> str:
    return spell(values[key]) if key in values else ""


def _sum(value: Value | None) -> str:
    """Spelled alike however it was padded."""
    figure = as_decimal(value)
    if figure is None:
        return ""
    whole, _, fraction = f"{figure:f}".partition(".")
    return f"{whole}.{fraction.rstrip('0').ljust(2, '0')}"


def _basis(values: Values, roles: Roles) -> str:
    return pairs([(key, spell(values[key])) for key in roles.basis if key in values])


def _when(chain: Chain, message: Message) -> tuple[str, int, float | None, int, int]:
    """An act that only the tool's own log shows stands where its chain ends. None comes before what it answers."""
    entry = message.entry
    if entry.logged.tool_act:
        entry = next(m.entry for m in reversed(chain.messages) if not m.entry.logged.tool_act)
    source, time = entry.source or chain.source, entry.time
    if time is not None and message.hop and message.role != "handover":
        earlier = (m.entry.time for m in message.hop.messages[:20] if m.at < message.at)
        time = max([time, *filter(None, earlier)])
    return source, entry.line, time, message.at, -entry.line if source in chain.backwards else entry.line


def _last_step(chain: Chain) -> tuple[Message, ActState] | None:
    acts = [act for act in chain.acts if act.hop and act.hop.link != "undo"]
    if acts and chain.execution:
        return acts[-1], "ran" if chain.acts[-1] is acts[-1] else "undone"
    if not chain.is_act or chain.first is None:
        return None
    failures = [m for hop in chain.hops for m in hop.closers if m.role == "failure"]
    if failures:
        timed_out = any(failure.values.get("why") == "TIMEOUT" for failure in failures)
        return failures[0], "timed-out" if timed_out else "failed"
    return chain.first, "asked"


def act_of(chain: Chain) -> ItemAct | None:
    if (step := _last_step(chain)) is None:
        return None
    last, state = step
    profile, record = chain.profile, chain.record
    plan = last.hop.plan if last.hop else {}
    values = {**plan, **chain.baseline, **chain.executed}
    meant = {**values, **chain.baseline}  # a wrong act is still a try at what was meant
    roles = roles_of(profile, values.get("ask"))
    item = item_key(spell(values["item"])) if "item" in values else ""
    party, amount = chain.party, _sum(meant.get(roles.sum))
    digits = _NOT_DIGITS.sub("", item).lstrip("0")
    is_report = last.line and last.role == "report"
    return ItemAct(
        item,
        party.partition(" ")[0],
        record.row if record and not record.refused else "",
        f"{party} {amount} {digits}" if roles.moves_sum and party and amount and digits else "",
        *_when(chain, last),
        state,
        _text(values, "ask"),
        last.hop.receiver if last.hop else last.sender,
        party,
        roles.sum if roles.moves_sum else "",
        amount,
        _basis(values, roles),
        _text(values, roles.account) or _looked_up(chain, roles.account),
        item_key(_text(values, roles.approval)).upper(),
        chain.day,
        " ".join([_text(meant, key) for key in roles.others]),
        pairs([(key, spell(meant[key])) for key in roles.executed if key in meant]),
        record.copies if record and (roles.sum in record.values or "item" in record.values) else 0,
        _fingerprint(last.entry.text) if is_report else None,
        _proviso(chain, plan),
        roles.moves_sum or not roles.sum,
        chain.has_tool_log or last.role == "act",
        any(m.role == "report" and m.values.get("out") != "NOOP" for hop in chain.hops for m in hop.closers),
        record.netted if record else "",
    )


def _fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]


def _looked_up(chain: Chain, key: str) -> str:
    said = (m.values[key] for m in reversed(chain.messages) if key in m.values and m.role == "readback")
    return spell(next(said, ""))


def _proviso(chain: Chain, plan: Values) -> str:
    for key, slot in chain.profile.guide.guarded:
        said = slot.waits and (_text(with_aliases(chain, dict(plan)), key) or _looked_up(chain, key))
        if said and (codes := held_of(chain.profile.format(key), said, slot.waits)):
            return f"{key}={'+'.join(codes)}"
    return ""


def notices_of(chain: Chain) -> Iterator[Notice]:
    for message in chain.messages:
        role = message.role
        if not message.entry.delivered or message.repeats:
            continue
        if role in ("status", "handover") and not chain.acts and (span := aside_stop(chain, message)):
            words = (
                f"{message.sender} had said “{' '.join(stop_text(message)[span[0] : span[1]].split())[:60]}”"
            )
            yield from _notice(chain, message, message.values, "no", _topic(message), words)
        if role == "status" and message.line and message.checked:
            yield from _status(chain, message)
        elif role == "question" and (message.line or message.hop):
            yield from _question(chain, message)
        elif role in ("answer", "decline") and message.target and message.target.role == "question":
            yield from _answer(chain, message, message.target)
        elif role == "cancel" and message.hop and message.hop.state == "cancelled" and chain.is_act:
            yield from _cancel(chain, message)
    if chain.outcome == "done" and chain.executed_by and chain.executed_by is chain.acts[-1]:
        yield from _change(chain, chain.executed_by)


def _notice(
    chain: Chain, message: Message, values: Values, kind: NoticeKind, topic: str, words: str
) -> Iterator[Notice]:
    """In a chain, what a message leaves unsaid about the chain's own item is the baseline's."""
    own = item_key(_text(chain.baseline, "item"))
    item = item_key(_text(values, "item")) or own
    is_own = item == own and bool(chain.baseline)
    roles = roles_of(chain.profile, chain.baseline.get("ask") if is_own and chain.is_act else None)
    name = values.get(roles.party)
    party = chain.party if is_own and name is None else party_key(chain.profile, name)
    account = _text(values, roles.account) or (_text(chain.baseline, roles.account) if is_own else "")
    # What is said of a party, and not of one of its items, is about the account that it gives.
    named = party_key(chain.profile, _text(values, "item").rpartition(":")[2] or None)
    is_party = (is_own and bool(roles.former)) or not item or item == item_key(spell(name or ""))
    if not party and account and not any(map(str.isdigit, named)):
        party, is_party = named, True
    if item or (is_party and account and party):
        yield Notice(
            item,
            party.partition(" ")[0] if is_party and account else "",
            *_when(chain, message),
            kind,
            topic,
            words,
            message.sender,
            party,
            "",
            _sum(values.get(roles.sum)),
            _basis(values, roles),
            account,
        )


def _topic(question: Message) -> str:
    return f"{question.entry.source} {question.entry.line} {question.at}"


def _question(chain: Chain, question: Message) -> Iterator[Notice]:
    options = question.line.entries("opts") if question.line else []
    kind: NoticeKind = "question" if any(map(chain.profile.guide.meaning, options)) else "query"
    words = f"{question.sender} had asked a question that was still open"
    return _notice(chain, question, question.values, kind, _topic(question), words)


def _answer(chain: Chain, answer: Message, question: Message) -> Iterator[Notice]:
    meanings: dict[str | None, NoticeKind] = {"proceed": "proceed", "refuse": "refuse", "wait": "wait"}
    value = answer.values.get("val")
    options = question.line.entries("opts") if question.line else []
    is_decision = value in options or question.values.get("need") == "YESNO"
    kind = meanings.get(ruling(chain, answer, None)) or ("no" if value == "N" and is_decision else "reply")
    words = f"{answer.sender} had answered {spell(value or '')}"
    return _notice(chain, answer, {**question.values, **answer.values}, kind, _topic(question), words)


def _cancel(chain: Chain, cancel: Message) -> Iterator[Notice]:
    why, baseline = cancel.values.get("why"), chain.baseline
    if kind := _CANCELS.get(why):
        words = f"{cancel.sender} had {'revoked the approval' if why else 'cancelled the work'}"
        approval = item_key(_text(baseline, chain.profile.guide.approval_slot or "")).upper()
        for notice in _notice(chain, cancel, {}, kind, f"{kind} {approval}", words):
            yield notice._replace(ask=_text(baseline, "ask"), approval=approval)


def _status(chain: Chain, status: Message) -> Iterator[Notice]:
    values, profile = status.values, chain.profile
    notice = partial(_notice, chain, status, values)
    explained = False
    for key, slot in profile.guide.guarded:
        codes = _text(values, key).split("+")
        explained |= any(code in slot.explains for code in codes)
        if key in values and (slot.stops or slot.waits):
            stops, waits = (
                held_of(profile.format(key), values[key], each) for each in (slot.stops, slot.waits)
            )
            kind: NoticeKind = "flag" if stops else "proviso" if waits else "unflag"
            # A list that leaves a code out does not take it back.
            if kind != "unflag" or not profile.type_of(key).startswith("list"):
                topic = f"{key} {kind}" if profile.type_of(key).startswith("list") else key
                yield from notice(kind, topic, f"{status.sender} had said {key}={'+'.join(stops or waits)}")
    key, tail = roles_of(profile, None).sum, (status.line and status.line.tail) or ""
    if as_decimal(values.get(key)) is not None:
        figures = [v for k, v in values.items() if k != key and profile.type_of(k) == "money"]
        figures += [figure.replace(",", "") for figure in _FIGURE.findall(tail)]
        for stated in notice("sum", key, ""):
            yield stated._replace(
                family="",
                former=" ".join(map(_sum, figures)),
                reason="given" if explained else "unsure" if tail else "",
            )


def _change(chain: Chain, act: Message) -> Iterator[Notice]:
    """A change that was itself at fault puts nothing in force."""
    values = {**chain.baseline, **chain.executed}
    roles = roles_of(chain.profile, values.get("ask"))
    if not (roles.former and chain.party and roles.account in values):
        return
    if not any(f.severity == "error" and f.kind != "form" and not f.corrected for f in chain.findings):
        yield Notice(
            "",
            chain.party.partition(" ")[0],
            *_when(chain, act),
            "change",
            roles.account,
            "",
            act.sender,
            chain.party,
            account=_text(values, roles.account),
            former=_text(values, roles.former),
            day=_text(values, roles.day) or day_of(act.entry.time),
        )
