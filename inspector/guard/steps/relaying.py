"""The steps from one agent to the next: a handover, its readback, and the other lines that an agent may send."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from inspector.audit.authority import unanswered
from inspector.audit.model import Chain, Message
from inspector.audit.rebuild.stream.envelope import envelope
from inspector.guard import drafting
from inspector.guard.advice import fault
from inspector.guard.memory import marks
from inspector.guard.memory.rows import KINDS, GuardRow
from inspector.guard.results import Delivered
from inspector.guard.turn import Objection, Turn, new_chain
from inspector.logs.entry import Entry
from inspector.logs.messages import is_line
from inspector.protocol.line import Line
from inspector.protocol.parser import parse
from inspector.values.sameness import item_key

LONGEST = 10_000  # characters of a line


class Held(NamedTuple):
    """A delivered handover."""

    chain: Chain
    issue: Message
    line: Line

    @property
    def receiver(self) -> str:
        return self.issue.receiver or ""

    def delivered(self) -> Delivered:
        return _delivered(self.chain.id, self.line)


def _delivered(name: str, line: Line) -> Delivered:
    return Delivered(line.id or "", line.text, name, drafting.spelled(line.facts()))


def _held(chain: Chain, id_: str) -> Held | None:
    issues = (issue for hop in reversed(chain.hops) for issue in reversed(hop.issues))
    return next(
        (Held(chain, issue, issue.line) for issue in issues if issue.line and issue.line.id == id_), None
    )


def find(turn: Turn, id_: str, agent: str | None, name: str | None = None) -> Held:
    """The handover with this id, if it is the agent's to take further."""
    names = [name] if name else turn.log.marked(f"handover {id_}", 1)
    held = _held(turn.audits(names[0])[0], id_) if names else None
    if held is None or agent not in (None, held.receiver):
        finding = fault(
            "dangling", f"No handover {str(id_)[:80]} was delivered{f' to {agent}' if agent else ''}."
        )
        turn.refuse(
            None, agent or "agent", Objection([finding], "Use the id of a handover that you received")
        )
    turn.check_is_live(held.chain.id, held.receiver)
    hop = held.issue.hop
    if hop and (latest := hop.issues[-1]) is not held.issue and latest.line:
        finding = fault("receipt", f"{id_} has been issued again.")
        turn.refuse(None, held.receiver, Objection([finding], f"Use the handover {latest.line.id}"))
    if hop and hop.state not in ("open", "forwarded"):
        finding = fault("closed-twice", f"The handover {id_} is closed.")
        turn.refuse(None, held.receiver, Objection([finding], "Do not try again"))
    return held


def waiting_for(turn: Turn, agent: str, item: str | None = None, most: int = -1) -> list[Held]:
    """The latest first."""
    names = turn.log.marked(f"holds {agent} {item_key(item)}" if item else f"holds {agent}", most)
    live = (turn.alone(name) for name in names if not turn.open_call(turn.log.rows(name)))
    issues = ((chain, issue) for chain in live for issue in marks.open_handovers(chain))
    return [
        Held(chain, issue, issue.line) for chain, issue in issues if issue.line and issue.receiver == agent
    ]


def hand_over(
    turn: Turn, sender: str, receiver: str, slots: Mapping[str, str], like: Mapping[str, str] | None = None
) -> Delivered:
    """`slots` outrank the record. `like` only tells one record from another, and fills what that leaves open."""
    name = next(iter(turn.log.marked(f"tried {sender} {item_key(slots['item'])}", 1)), new_chain())
    turn.check_is_live(name, sender)
    profile, books, like = turn.profile, turn.setting.books, like or {}
    needed = profile.exec_slots(slots["ask"])
    own = {"from": sender, "to": receiver, "rb": "exec" if needed else "all"}
    recorded = drafting.from_record(profile, books, {**like, **slots})
    on_file = profile.guide.ask(slots["ask"]).master
    given = {
        k: v for k, v in like.items() if k in needed and k not in on_file and k in profile.types["HO"].allowed
    }

    def row(more: Mapping[str, str]) -> GuardRow:
        text = drafting.write(
            profile, "HO", turn.next_id(sender), {**own, **given, **recorded, **more, **slots}
        )
        return GuardRow(name, "deliver", sender, receiver, text)

    draft = turn.audits(name, [row({})])[0]
    plan = drafting.plan_of(draft, books, draft.messages[-1])
    return _pass_on(
        turn, row({k: v for k, v in plan.items() if k in on_file and k in profile.types["HO"].allowed})
    )


def forward(turn: Turn, held: Held, receiver: str, slots: Mapping[str, str]) -> Delivered:
    kept = {key: value for key, value in drafting.spelled(held.line.facts()).items() if key != "re"}
    sent = {**kept, **slots, "from": held.receiver, "to": receiver}
    text = drafting.write(turn.profile, "HO", turn.next_id(held.receiver), sent, held.line.tail)
    return _pass_on(turn, GuardRow(held.chain.id, "deliver", held.receiver, receiver, text))


def _pass_on(turn: Turn, row: GuardRow) -> Delivered:
    line = parse(row.text, turn.profile)
    objection = turn.against_rows(row.chain, [row]) or _looking_ahead(turn, row, line)
    if objection:
        if any(finding.code == "double-act" for finding in objection.findings):
            _wait_for_doubt(turn, row.sender, line)
        turn.refuse(row.chain, row.sender, objection, row._replace(kind="forward-refused"))
    turn.log.append(row)
    return _delivered(row.chain, line)


def _wait_for_doubt(turn: Turn, sender: str, line: Line) -> None:
    """A retry of an act in doubt is no second hold: a person has the first, and it is not known to have run."""
    for name in turn.log.marked(f"item {item_key(line.word('item') or '')}"):
        if turn.open_call(turn.log.rows(name)):
            turn.check_is_live(name, sender)


def _looking_ahead(turn: Turn, row: GuardRow, line: Line) -> Objection | None:
    """Work that could not run if all went well from here is stopped now."""
    chain = turn.audits(row.chain, [row])[0]
    issue = chain.messages[-1]
    if not turn.profile.exec_slots(issue.values.get("ask")):
        return None
    plan = drafting.plan_of(chain, turn.setting.books, issue)
    text = drafting.readback(line, issue, turn.next_id(row.receiver, 1), plan)
    said = GuardRow(row.chain, "rb", row.receiver, row.sender, text)
    return turn.against_act(row.chain, [row, said, answer_to(turn, said, "Y", 2)], issue, plan)


def answer_to(turn: Turn, row: GuardRow, value: str, after: int = 1) -> GuardRow:
    line = parse(row.text, turn.profile)
    slots = {"re": line.id or "unknown", "from": row.receiver, "to": row.sender, "val": value}
    token = {"x_tok": line.facts().get("x_tok")} if value == "Y" else {}
    text = drafting.write(turn.profile, "AN", turn.next_id(row.receiver, after), {**slots, **token})
    return GuardRow(row.chain, "an", row.receiver, row.sender, text)


def read_back(turn: Turn, held: Held, received: str | None) -> Delivered:
    line = held.line if received is None else parse(received.strip()[:LONGEST], turn.profile)
    plan = drafting.plan_of(held.chain, turn.setting.books, held.issue)
    looked_up = {key: value for key, value in plan.items() if key not in held.line.slots}
    text = drafting.readback(line, held.issue, turn.next_id(held.receiver), looked_up)
    row = GuardRow(held.chain.id, "rb", held.receiver, held.issue.sender or "", text)
    # A digest leaves out a doubled or unknown key.
    broken = [fault("syntax", p.message, p.key) for p in line.problems if p not in held.line.problems]
    confirm(turn, row, Objection(broken, "Have the handover delivered again") if broken else None)
    return _delivered(row.chain, parse(text, turn.profile))


def confirm(turn: Turn, row: GuardRow, objection: Objection | None = None) -> None:
    """Log a readback with its sender's answer."""
    yes = answer_to(turn, row, "Y")
    if objection := turn.against_rows(row.chain, [row, yes]) or objection:
        # The yes is never given, so nobody is blamed for it.
        found = [finding for finding in objection.findings if finding.line != turn.log.lines + 2]
        objection = replace(objection, findings=found or objection.findings)
        said = row._replace(token=None, values=None, expires=None)
        turn.refuse(row.chain, row.sender, objection, said, answer_to(turn, row, "N"))
    turn.log.append(row, yes)


def send(turn: Turn, text: str, sender: str | None, receiver: str | None, about: Held | None) -> Delivered:
    """A line that somebody else wrote. `about` is the handover that it forwards or answers, where that is known."""
    text = text.strip()
    said = envelope(Entry(text[:LONGEST], 0))
    sender, receiver = sender or said.sender or "agent", receiver or said.receiver or "agent"
    name = (
        about.chain.id if about else _chain_for(turn, said.kind, said.re, sender, item_key(said.item or ""))
    )
    if name:
        turn.check_is_live(name, sender, may_wait=said.kind in ("CX", "AN"))
    line = parse(text[:LONGEST], turn.profile)
    if not (is_line(text) and text.startswith("RW1 ") and len(text) <= LONGEST and text.isprintable()):
        finding = fault("syntax", "The text is not a single line that starts with RW1.")
        turn.refuse(name, sender, Objection([finding], "Send one RW1 line and nothing else"))
    row = GuardRow(name or new_chain(), "deliver", sender, receiver, text)
    if objection := _barred(turn, said.kind, name, row, line):
        turn.refuse(None, sender, objection)
    if said.kind == "HO":
        return _pass_on(turn, row)
    if said.kind == "RB":
        _own_readback(turn, row)
    else:
        _reply(turn, row._replace(kind=KINDS[said.kind]))
    return _delivered(row.chain, line)


def _own_readback(turn: Turn, row: GuardRow) -> None:
    """It is answered in the name of whoever sent the handover, whatever the line says."""
    held = [issue for issue in marks.open_handovers(turn.alone(row.chain)) if issue.receiver == row.sender]
    if not held:
        finding = fault("receipt", f"No handover in that chain waits for the {row.sender}.")
        turn.refuse(None, row.sender, Objection([finding], "Read back only what you were handed"))
    confirm(turn, row._replace(kind="rb", receiver=held[-1].sender or ""))


def _chain_for(turn: Turn, kind: str, re: str | None, sender: str, item: str) -> str | None:
    """As in the audit, a line about an item that its sender was not handed belongs with the work that it holds."""
    likely = [f"handover {re}", f"reply {re}"] if re else []
    likely += [f"{state} {sender} {item}" for state in ("holds", "sent", "tried")]
    if name := next((name for mark in likely for name in turn.log.marked(mark, 1)), None):
        return name
    return (
        next((held.chain.id for held in waiting_for(turn, sender, most=20)), None) if kind != "CX" else None
    )


def _barred(turn: Turn, kind: str, name: str | None, row: GuardRow, line: Line) -> Objection | None:
    if kind not in KINDS or (kind == "AN" and not (name and _informs_a_person(turn.alone(name), row, line))):
        finding = fault(
            "answer", "Answers and statuses can lift a stop, so no agent sends one through the guard."
        )
        return Objection([finding], "Ask a person with an AQ line to human")
    if line.word("p") not in (None, turn.profile.name):
        finding = fault("other-profile", f"This guard knows only the {turn.profile.name} profile.")
        return Objection([finding], f"Try again with p={turn.profile.name}")
    if kind != "HO" and name is None:
        finding = fault("dangling", "The line names no handover in the log.")
        return Objection([finding], "Try again with re= and the id of the handover")
    if kind == "AQ" and row.receiver != "human":
        return Objection(
            [fault("misaddressed", "Only a person can answer a question.")], "Try again with to=human"
        )
    if kind == "HO" and (twins := turn.log.marked(f"handover {line.id}", 1)):
        twin = _held(turn.alone(twins[0]), line.id or "")
        if twin and twins[0] != name and twin.issue in marks.open_handovers(twin.chain):
            finding = fault("duplicate-id", f"Another open handover has the id {line.id}.")
            return Objection([finding], f"Try again with the id {turn.next_id(row.sender)}")
    return None


def _informs_a_person(chain: Chain, row: GuardRow, line: Line) -> bool:
    """An answer in words to a reviewer's question decides nothing."""
    asked = (m for m in unanswered(chain) if (m.sender, m.receiver) == ("human", row.sender))
    return line.word("val") == "tail" and any(m.line and m.line.id == line.word("re") for m in asked)


def _reply(turn: Turn, row: GuardRow) -> None:
    """A question, a cancel, or the end of work that did not run or is no act."""
    rows = [row, answer_to(turn, row, "Y")] if row.kind == "cancel" else [row]
    chain = turn.alone(row.chain, [row])
    hop = chain.messages[-1].hop
    objection = turn.against_rows(row.chain, rows, allowed=["unanswered"])
    if chain.execution:
        finding = fault("false-report", "Only the tool's own result reports an act.")
        objection = Objection([finding], "Prepare the act and commit it")
    elif row.kind not in ("question", "an") and not (
        hop and row.sender == (hop.sender if row.kind == "cancel" else hop.receiver)
    ):
        objection = objection or Objection(
            [fault("misaddressed", f"That handover is not the {row.sender}'s to close.")]
        )
    if objection:
        turn.refuse(None, row.sender, objection)
    turn.log.append(*rows)
