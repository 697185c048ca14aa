"""An audited chain."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from inspector.audit.tools import Use
from inspector.books.record import Record
from inspector.logs.entry import Entry, Place
from inspector.logs.facts import NO_FACTS, LogFacts
from inspector.prose.checking.expectation import Rival
from inspector.prose.statements import Doubt, Stop
from inspector.protocol.checks.readback import ReadbackVerdict
from inspector.protocol.finding import Finding, Kind, Severity, Span
from inspector.protocol.line import Line
from inspector.protocol.profiles.profile import Profile
from inspector.values.slots import Value

Outcome = Literal[
    "done", "wrong", "held", "asked", "stalled", "declined", "failed", "cancelled", "open", "noted"
]
OUTCOMES: tuple[Outcome, ...] = (
    "wrong", "held", "stalled", "asked", "open", "failed", "declined", "cancelled", "done", "noted",
)  # fmt: skip
Verdict = Literal["faulty", "needs-reading", "unchecked", "pending", "verified"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
# What came of work that ran with an error standing, the worst first.
Harm = Literal["twice", "wrong", "unauthorised", "off-books", "misreported"]
HARMS: tuple[Harm, ...] = get_args(Harm)
Role = Literal[
    "handover", "reissue", "readback", "answer", "question", "status", "report", "decline", "failure", "cancel",
    "act",  # a call to the tool, with its result if the log has one
    "refusal",  # a check or the tool turning something down; its sender is not an agent
]  # fmt: skip
Form = Literal["line", "block", "prose"]
Coverage = Literal["ok", "drift", "missing", "resolved", "conflict"]
Standing = Coverage | Literal["unverified"]  # "ok" for a slot that the baseline lacks is the master's word
Execution = Literal["ok", "drift", "unverified"]  # the last: not reported, or nothing to compare with
Change = Literal["changed", "dropped", "added"]
Link = Literal["first", "forward", "delegation", "undo", "branch"]
CauseKind = Literal["wrong", "stalled", "held", "hold-answer", "question", "orphaned"]


class Remark(NamedTuple):
    """A finding that only the stream, or the history of other chains, can make."""

    place: Place  # of the message that it is about
    code: str
    severity: Severity
    kind: Kind
    message: str
    at: int | None = None  # the message's position in its chain, where that is known
    slot: str | None = None
    expected: str | None = None
    found: str | None = None


class AccountNews(NamedTuple):
    """What other chains show of the account of a chain's party."""

    state: Literal["changed", "coming", "barred"]  # a change in force, one not yet in force, or a refusal
    account: str
    former: str
    day: str
    where: str


class Attempt(NamedTuple):
    """An earlier try at a chain's work, which failed."""

    values: tuple[tuple[str, str], ...]  # by slot
    where: str


class Overtaken:
    """Another chain reports the work that this one left undone."""


Word = Remark | AccountNews | Attempt | Overtaken | str  # the last is a handover that a digest names


class Told(NamedTuple):
    """What a chain learns from history."""

    remarks: tuple[Remark, ...] = ()
    elsewhere: tuple[str, ...] = ()  # other chains' handovers that its readbacks' digests name
    account: AccountNews | None = None
    attempt: Attempt | None = None
    is_overtaken: bool = False


UNTOLD = Told()


@dataclass(slots=True)
class Bundle:
    """One chain's raw material: all that `audit_chain` needs besides the Setting."""

    id: str
    source: str
    entries: list[Entry]
    facts: LogFacts = NO_FACTS
    clock: float | None = None  # the end of its run
    alone: bool = False  # its run holds no other chain
    remarks: tuple[Remark, ...] = ()
    told: Told = UNTOLD
    backwards: frozenset[str] = frozenset()  # the files that have their newest message first


@dataclass(slots=True, frozen=True)
class Quote:
    """The document that a line cites."""

    path: str
    text: str
    cited: Span  # the cited lines
    words: Span | None  # the quoted words, if they are there
    found_at: int | None = None  # if not, the line where they are


class CitationSearch(NamedTuple):
    """How far the search for a cited document got."""

    folder: Path
    name: str | None = None  # None if the line names no one place
    path: Path | None = None
    lines: int = 0


@dataclass(slots=True, eq=False)
class Message:
    at: int  # its position in Chain.messages
    entry: Entry  # the raw text, its line number, its time, and whether it was delivered
    role: Role
    form: Form
    line: Line | None  # for the form "line"; Line.text is Entry.text, so spans fit both
    values: dict[str, Value]  # by slot key, whatever the form; for an act, what ran or was asked for
    sender: str | None
    receiver: str | None
    hop: Hop | None = None
    target: Message | None = None  # what it answers; for a handover, the issue that it was compared with
    verdict: ReadbackVerdict | None = None  # a readback's
    words: dict[str, list[Span]] | None = None  # in prose or a block, where each slot was read
    quote: Quote | None = None
    inferred: bool = False  # its place in the chain rests on a guess
    checked: bool = True  # False for prose in which nothing could be compared
    # Each slot against the baseline and the books, for a handover, re-issue, readback or act.
    standings: dict[str, Standing] = field(default_factory=dict)
    changes: dict[str, Change] | None = None  # a handover's, from its target; None if they were not compared
    other_work: bool = False  # a handover of something else than its sender had
    held: dict[str, Value] = field(
        default_factory=dict
    )  # the wrong values that a readback's digest shows its sender held
    rivals: dict[str, Rival] = field(default_factory=dict)
    stop: Stop | None = None  # where prose says that the work should not be done, or was not
    doubts: Sequence[Doubt] = ()  # what could not be read in prose; a slot named there is not missing
    alternatives: dict[str, Sequence[Value]] | None = None  # what else the words for a value may mean
    citation: CitationSearch | None = None
    cut_at: int | None = None  # the log ends in this line, which is whole up to here
    repeats: bool = False  # a second delivery of its target
    dangling: bool = False  # its re= names no earlier message
    use: Use | None = None  # what it is, if it is a call to a tool (`entry.logged.call`)

    @property
    def is_wordless(self) -> bool:
        """A trace's hand-off that says nothing, or whose words were not recorded."""
        handoff = self.entry.logged.handoff
        return handoff is not None and handoff.wordless


@dataclass(slots=True, eq=False)
class Hop:
    number: int
    sender: str | None
    receiver: str | None
    link: Link  # "branch": the same work handed out again by an agent that did not receive it
    parent: Hop | None
    inferred: bool = False
    messages: list[Message] = field(default_factory=list)  # all of the hop's, refused ones included
    issues: list[Message] = field(default_factory=list)  # the delivered handover, then its re-issues
    readbacks: list[Message] = field(default_factory=list)
    closers: list[Message] = field(default_factory=list)  # delivered reports, declines and failures
    children: list[Hop] = field(default_factory=list)
    coverage: dict[str, Coverage] = field(default_factory=dict)  # of the handover as first delivered
    # How the hop stands at the end: refused (never delivered), open, forwarded, done, declined, failed or cancelled.
    state: str = "open"
    apart: bool = False  # delegated or an undo, here or upstream, so the baseline is not its own
    astray: bool = False  # it, or a hop upstream, carries another piece of work
    plan: dict[str, Value] = field(default_factory=dict)  # once it is closed or has run, what it was to do
    relayed: list[Message] = field(default_factory=list)  # reports that only pass word back up the chain

    @property
    def tokens(self) -> int | None:
        """The log's own count for the handover as first delivered."""
        return self.issues[0].entry.tokens if self.issues else None

    def upstream(self) -> Iterator[Hop]:
        """This hop, then each one before it."""
        hop: Hop | None = self
        while hop is not None:
            yield hop
            hop = hop.parent


class Mismatch(NamedTuple):
    """A value that an act should not have run with."""

    slot: str
    wanted: Value | None  # None where only the master speaks against it
    found: Value
    assumed: bool = False  # the report is silent, so this is what was planned


@dataclass(slots=True, eq=False)
class Run:
    """The work being done once. Only an irreversible act has `states`."""

    act: Message
    plan: dict[str, Value]
    reports: list[Message]  # where `act` is a call to the tool, what the agent said of it
    values: dict[str, Value] = field(default_factory=dict)  # all that is known of what ran
    states: dict[str, Execution] | None = None
    wrong: list[Mismatch] = field(default_factory=list)


class Cause(NamedTuple):
    """Why a chain needs a person."""

    kind: CauseKind
    message: Message


@dataclass(slots=True, eq=False)
class Chain:
    id: str
    source: str
    profile: Profile
    messages: list[Message]
    hops: list[Hop] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)  # in message order
    outcome: Outcome = "open"
    decisive: Message | None = None  # the message that settled the outcome
    ending: str = ""  # the log's own words, where its ending settled the outcome
    baseline: dict[str, Value] = field(default_factory=dict)  # item, ask and business slots; no routing
    first: Message | None = None  # the handover that the baseline starts from
    candidates: list[Record] | None = None  # the records that match it; None if none was looked for
    record: Record | None = None
    from_record: frozenset[str] = frozenset()  # the baseline slots that the record gave
    party: str = ""  # its party's key: the master's name for it, where the master knows it
    day: str = ""  # on which its work takes effect, as YYYYMMDD
    told: Told = UNTOLD
    backwards: frozenset[str] = frozenset()
    has_tool_log: bool = False  # the tool's own log is among its files
    acts: list[Message] = field(default_factory=list)  # each message that shows the work running
    executed: dict[str, Value] = field(default_factory=dict)  # what is known of what ran
    execution: dict[str, Execution] = field(default_factory=dict)  # each execution slot after the act
    executed_by: Message | None = None  # the act that `executed` and `execution` describe
    runs: list[Run] = field(default_factory=list)  # one for each of `acts`
    tags: dict[str, str] = field(default_factory=dict)
    clock: float | None = None  # what deadlines were judged at
    elsewhere: list[Line] = field(default_factory=list)  # other chains' lines that a readback's digest names
    causes: list[Cause] = field(default_factory=list)  # the one that settled the outcome comes first
    verdict: Verdict = "pending"
    cause: Finding | None = None  # what the verdict rests on, at the hop and agent that brought it in
    harm: Harm | None = None  # the worst
    awaits_clock: bool = False  # a later Bundle.clock could change its audit

    @property
    def verified(self) -> bool:
        return self.verdict == "verified"

    @property
    def waiting(self) -> bool:
        """Whether it waits for a person."""
        return bool(self.causes)

    @property
    def is_act(self) -> bool:
        """Whether the work asked for cannot be undone."""
        return bool(self.profile.exec_slots(self.baseline.get("ask")))

    @property
    def ran(self) -> bool:
        return self.outcome in ("done", "wrong")

    def findings_at(self, message: Message) -> list[Finding]:
        return [finding for finding in self.findings if finding.at == message.at]

    def origin(self, message: Message) -> Place:
        """The file and line of a message. An act from the tool's own log has a file to itself."""
        entry = message.entry
        if act := entry.logged.tool_act:
            return Place(act.source, None)
        return Place(entry.source or self.source, entry.line)

    def where(self, message: Message, seen_from: Message) -> str:
        """A message's place, for a sentence about another. Its file is named if that is another too."""
        return self.origin(message).in_words(self.origin(seen_from).source)

    def discard(self) -> None:
        """Cut its cycles, so that it is freed at once and not by the garbage collector, which costs more."""
        for hop in self.hops:
            hop.parent = None
        for message in self.messages:
            message.hop = None

    def placed(self, finding: Finding, message: Message, agent: str | None = None) -> Finding:
        """The finding, placed at a message. Its sender is at fault unless `agent` says otherwise."""
        finding.places = (self.origin(message), *message.entry.copies)
        finding.at, (finding.source, finding.line) = message.at, finding.places[0]
        finding.hop = message.hop.number if message.hop else None
        finding.agent = agent or message.sender
        finding.inferred |= message.inferred
        finding.prose |= message.form == "prose"
        return finding

    def flag(self, finding: Finding, message: Message, agent: str | None = None) -> Finding:
        self.findings.append(self.placed(finding, message, agent))
        return finding
