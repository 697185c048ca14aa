"""The ledger's entries. Each format is permanent: a later release adds one and still reads these."""

import hashlib
import json
import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from inspector.errors import InspectorError
from inspector.models import Field, ValidationError, first_problem
from inspector.signoff.ledger.policy import BookKind, Extended, Name, Policy, PublicKey, Strict
from inspector.values.times import plain_day, read_time

FORMAT = 2
Hash = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
Wording = Annotated[str, Field(min_length=1)]
Level = Literal["match", "unknown", "differ"]
Disposition = Literal["accepted", "false-alarm", "to-recover", "pass", "fail"]  # the last two, of a sample
Effect = Literal["proceed", "refuse", "wait"]
Stage = Literal["sending", "sent", "carried-out"]


def canonical(value: object) -> bytes:
    """JSON with sorted keys, no blank space and only ASCII, so that every database keeps it unchanged."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), allow_nan=False).encode("ascii")


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def text_hash(text: str) -> str:
    return sha256(text.encode("utf-8", "surrogatepass"))


class Subject(Strict):
    """Enough to find a chain again after its log has been moved or edited."""

    chain: str
    file: str  # the log's name and its folder's
    opening: Hash  # of the first message's text
    item: str | None


class Mark(Strict):
    sha256: Hash  # of a message's text
    time: str | None  # as the log wrote it


class Anchor(Subject):
    """Format 2's subject, which finds a chain by its messages."""

    party: str | None
    conversation: str | None
    messages: Annotated[list[Mark], Field(min_length=1)]


class Shown(Strict):
    """One message, with no line number: an unrelated line above it changes nothing."""

    text: str
    sender: str | None
    receiver: str | None
    time: str | None  # as the log wrote it
    delivered: bool


class Evidence(Strict):
    messages: list[Shown]
    record: dict[str, str] | None
    executed: dict[str, str]
    profile: str
    profile_sha256: Hash

    def data(self) -> bytes:
        return canonical(self.model_dump())

    def fingerprint(self) -> str:
        return sha256(self.data())


class Grounds(Evidence):
    """Format 2's evidence. It keeps `executed` and `profile_sha256` for the record, and is bound to neither."""

    results: list[str]  # what the tool reported, in the log's own fields
    status: str  # the record's
    master: list[dict[str, str]]  # the party's rows
    meaning: dict[str, str]  # the parts of the profile that bear on the chain
    ran: bool
    faults: list[str]  # the code and slot of each error that was shown


class PolicyChange(Strict):
    kind: Literal["policy"] = "policy"
    document: Policy


class Inquiry(Strict):
    """A question to the agents, and who will chase the answer by when."""

    owner: Wording
    by: Annotated[str, Field(pattern="^[0-9]{8}$")]


class Terms(Strict):
    """What a decision instructs, beyond its answer."""

    values: dict[str, str]  # by slot, with the corrections
    corrections: dict[str, str] = {}
    instruction: str  # in the plain words that were shown
    sender: str | None = None  # of its line
    receiver: str | None = None
    waits_for: str = ""  # why a go-ahead has no line yet
    may_ripen: bool = False  # it waits for something that was missing or pending, not for a no to be undone
    has_run: bool = False  # the signer knew that the act had run, here or in another chain
    withdraws: list[int] = []  # the entries whose lines it takes back
    before: list[str] = []  # cancels, to be sent ahead of its line
    books: dict[BookKind, Hash] = {}  # that the signer had loaded
    callback: str = ""
    suspicion: bool = False
    inquiry: Inquiry | None = None
    completes: int | None = None  # the go-ahead that waited for the books, whose line this gives


class Decision(Extended):
    gained = "terms"

    kind: Literal["decision"] = "decision"
    subject: Anchor | Subject
    title: str
    answer: Wording
    effect: Effect
    reason: Wording
    assessment: Level
    acknowledged: bool
    signers: Literal[1, 2]
    supersedes: int | None
    line: str | None  # what to send once the decision is complete
    evidence: Grounds | Evidence
    evidence_sha256: Hash
    terms: Terms | None = None

    @property
    def lines(self) -> list[str]:
        """All that it has to send, in order."""
        return [*(self.terms.before if self.terms else ()), *filter(None, [self.line])]


class Dispatch(Strict):
    """How far some decisions have got on their way to the agents."""

    kind: Literal["dispatch"] = "dispatch"
    entries: Annotated[list[int], Field(min_length=1)]
    stage: Stage
    where: str


class Veto(Strict):
    """A reviewer's no to a proposed policy."""

    kind: Literal["veto"] = "veto"
    entry: int


class Countersignature(Strict):
    """A second reviewer's agreement to a decision or a change of policy."""

    kind: Literal["countersignature"] = "countersignature"
    entry: int
    entry_sha256: Hash
    reason: str
    acknowledged: bool


class Note(Strict):
    kind: Literal["note"] = "note"
    subject: Anchor | Subject
    code: str
    slot: str | None
    hop: int | None
    message_sha256: Hash  # of the text that the finding is at
    finding: str
    text: str
    reviewed: bool
    evidence_sha256: Hash


class Reviewed(Strict):
    """A finding, a chain or a row of a reconciliation."""

    name: str  # stays when its evidence changes
    title: str
    evidence: str  # a hash. The review counts only while this is the same


class Review(Strict):
    kind: Literal["review"] = "review"
    subjects: Annotated[list[Reviewed], Field(min_length=1)]
    disposition: Disposition
    note: str
    owner: str


class Pairing(Strict):
    """An auditor's word that a debit is, or is not, a row's."""

    kind: Literal["pairing"] = "pairing"
    debit: str
    row: str
    holds: bool
    title: str
    reason: Wording


class Figures(Strict):
    """What the close of a period is bound to."""

    sources: dict[str, Hash]  # by each file's path from the engagement's folder
    totals: dict[str, dict[str, str]]  # by currency
    states: dict[str, int]  # how many rows are in each
    rows_sha256: Hash


class Close(Strict):
    kind: Literal["close"] = "close"
    title: str
    preparer: str
    start: str
    end: str
    figures: Figures
    unreviewed: int  # exceptions
    checkpoint: str | None  # of the ledger, just before this entry


AuditorsWord = Note | Review | Pairing | Close  # anyone may sign these, and none moves money
Content = PolicyChange | Decision | Countersignature | Dispatch | Veto | AuditorsWord


def format_of(content: Content) -> Literal[1, 2]:
    """The oldest format that can hold it."""
    if isinstance(content, Review | Pairing | Close | Dispatch | Veto):
        return 2
    if (isinstance(content, Decision) and content.terms) or (
        isinstance(content, PolicyChange) and content.document.books
    ):
        return 2
    later = isinstance(content, Decision | Note) and isinstance(content.subject, Anchor)
    return 2 if later or (isinstance(content, Decision) and isinstance(content.evidence, Grounds)) else 1


class Body(Strict):
    format: Literal[1, 2] = 1
    ledger: Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
    number: int
    previous: Hash | None
    time: Annotated[str, Field(pattern=r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z$")]
    signer: Name
    key: PublicKey
    meaning: Wording  # what the signer means by signing, for a reader who has none of our code
    policy: int | None  # the entry that holds the policy in force
    content: Annotated[Content, Field(discriminator="kind")]

    @property
    def day(self) -> str:
        """As people read it."""
        return plain_day(read_time(self.time) or 0)


@dataclass(frozen=True, slots=True)
class Row:
    """An entry as stored. The signature and the hash are both of `data`, byte for byte."""

    number: int
    data: bytes
    signature: str

    @property
    def hash(self) -> str:
        return sha256(self.data)


class BadEntry(InspectorError):
    def __init__(self, number: int, cause: str) -> None:
        super().__init__(f"entry {number} {cause}.")
        self.number = number
        self.cause = cause


def read_body(row: Row) -> Body:
    try:
        document: Any = json.loads(row.data)
        if canonical(document) != row.data:
            raise ValueError
    except (ValueError, RecursionError):
        raise BadEntry(row.number, "is not written as entries are, so it was edited") from None
    if isinstance(document, dict) and type(document.get("format")) is int and document["format"] > FORMAT:
        raise BadEntry(row.number, f"claims format {document['format']}, which needs a later release")
    try:
        body = Body.model_validate(document)
    except ValidationError as error:
        raise BadEntry(row.number, f"is malformed ({first_problem(error)})") from None
    if body.format != format_of(body.content):
        raise BadEntry(row.number, f"is malformed (its content is not of format {body.format})")
    return body


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """Where a ledger ended at one moment. Kept elsewhere, it shows whether the end was later cut off."""

    ledger: str
    count: int
    head: str

    def __str__(self) -> str:
        return f"{self.ledger}:{self.count}:{self.head}"

    @classmethod
    def parse(cls, text: str) -> "Checkpoint":
        # A checkpoint copied from a printed page may have been wrapped.
        found = re.fullmatch(
            r"([0-9a-f]{32}):([1-9][0-9]{0,17}):([0-9a-f]{64})", "".join(text.lower().split())
        )
        if found is None:
            raise InspectorError("A checkpoint is written ID:COUNT:HEAD, exactly as a report prints it.")
        return cls(found[1], int(found[2]), found[3])
