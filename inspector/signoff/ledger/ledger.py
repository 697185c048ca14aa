"""The append-only, signed ledger."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from inspector.errors import InspectorError
from inspector.signoff.ledger.entries import (
    BadEntry,
    Body,
    Checkpoint,
    Content,
    Countersignature,
    PolicyChange,
    Row,
    Veto,
    canonical,
    format_of,
)
from inspector.signoff.ledger.history import History, Signed
from inspector.signoff.ledger.joined import JoinedLedger, own_ledger, remember_ledger, remembered_ledger
from inspector.signoff.ledger.keys import Signer
from inspector.signoff.ledger.policy import Policy, check_names, sole_reviewer
from inspector.signoff.ledger.receipts import keep_receipt, resume
from inspector.signoff.ledger.signatures import fingerprint, sign
from inspector.signoff.ledger.store import Store, Transaction
from inspector.values.times import iso_time


class Broken(InspectorError):
    """The ledger fails verification. Nothing in it counts, and nothing more is added to it."""

    def __init__(self, name: str, entry: BadEntry) -> None:
        super().__init__(f"{name}: {entry}")
        self.number = entry.number


class Pen:
    """A signer's turn at the ledger. Nobody else writes meanwhile, so `history` is current."""

    def __init__(self, history: History, signer: Signer, transaction: Transaction) -> None:
        self.history = history
        self.key = signer.public
        self.name = history.name_of(self.key) or signer.name
        self._signer = signer
        self._transaction = transaction

    def require_reviewer(self) -> None:
        policy = self.history.policy
        if policy and not policy.owner(self.key):
            names = ", ".join(reviewer.name for reviewer in policy.reviewers)
            raise InspectorError(
                f"{self.name} (key {fingerprint(self.key)}) is not a reviewer under this ledger's policy. "
                f"Its reviewers can add one: {names}."
            )

    def write(self, content: Content, meaning: str) -> Signed[object]:
        last = self.history.last
        body = Body(
            format=format_of(content),
            ledger=last.body.ledger if last else secrets.token_hex(16),
            number=self.history.count + 1,
            previous=last.row.hash if last else None,
            time=iso_time(time.time()),
            signer=self.name,
            key=self.key,
            meaning=meaning,
            policy=self.history.policy_number,
            content=content,
        )
        data = canonical(body.model_dump())
        row = Row(body.number, data, sign(self._signer.key, data))
        try:
            self.history.add(row)
        except BadEntry as error:
            raise InspectorError(f"Nothing was signed: the entry {error.cause}.") from None
        self._transaction.add(row)
        return self.history.rows[row.number]

    def found(self) -> Policy:
        """The policy in force. Where there is none, the signer becomes the only reviewer."""
        if self.history.policy is None:
            self.adopt(sole_reviewer(self.name, self.key))
        assert self.history.policy is not None
        return self.history.policy

    def add_reviewer(self, name: str, key: str) -> None:
        self.adopt(self.found().with_reviewer(name, key))

    def adopt(self, policy: Policy) -> None:
        """Propose a policy, or agree to the same one that another reviewer has proposed."""
        self.require_reviewer()
        if policy == self.history.policy:
            raise InspectorError("This policy is already in force.")
        if self.history.policy is None:
            self.name = policy.owner(self.key) or self.name
        for proposal in self.history.proposals():
            if proposal.content.document == policy:
                second = Countersignature(
                    entry=proposal.number, entry_sha256=proposal.row.hash, reason="", acknowledged=False
                )
                self.write(second, f"I agree to the policy in entry {proposal.number}.")
                return
        if self.history.policy is None or policy.two_signers != self.history.policy.two_signers:
            check_names(policy.two_signers)
        self.write(PolicyChange(document=policy), "I adopt this policy.")

    def veto(self, entry: int) -> None:
        self.require_reviewer()
        self.write(Veto(entry=entry), f"I refuse the policy proposed in entry {entry}.")


class Ledger:
    """Every history that it returns is verified, and is never changed afterwards."""

    def __init__(self, location: str | Path | None = None) -> None:
        """With no location, the ledger that was last joined, or else the user's own."""
        joined = remembered_ledger()
        self._store = Store(location or (joined.location if joined else own_ledger()))
        self._known_as = joined.id if joined and joined.location == self._store.name else None
        self._history = History()
        self._lock = threading.Lock()
        self.name = self._store.name

    @property
    def known(self) -> History:
        """The history as of the last look or signature, without another look."""
        return self._history

    def exists(self) -> bool:
        return self._store.exists()

    def remember(self) -> None:
        """Make it the ledger that is used when none is named."""
        checkpoint = self._history.checkpoint
        remember_ledger(JoinedLedger(self.name, checkpoint.ledger if checkpoint else None))

    def verify(self, checkpoint: Checkpoint | None = None) -> History:
        """Check every entry afresh. Raises Broken, naming the first bad one."""
        with self._lock, self._naming_faults():
            history = self._from_the_start(History(), self._store.read())
            for reached in (self._history.checkpoint, checkpoint):
                if reached:
                    history.reach(reached)
            self._history = history
            return history

    def read(self) -> History:
        """The history, checking only what this user has not verified before."""
        with self._lock, self._naming_faults():
            rows = self._store.read(self._history.count)
            if self._history.last:
                self._history = self._caught_up(rows)
            else:
                self._history = self._from_the_start(resume(rows), rows)
            return self._history

    def _from_the_start(self, history: History, rows: list[Row]) -> History:
        resumed = history.count
        history.extend(rows[resumed:])
        if self._known_as not in (None, history.last and history.last.body.ledger):
            raise InspectorError(
                f"{self.name}: the ledger that you joined is not here, so nothing is signed. "
                "Reconnect or restore it, or join another."
            )
        keep_receipt(history, resumed)
        return history

    @contextmanager
    def signing(self, signer: Signer) -> Iterator[Pen]:
        """What the pen writes is stored together when the block ends, or not at all."""
        self.read()  # the slow first verification is done before other writers are kept waiting
        with self._lock, self._naming_faults():
            with self._store.writing() as transaction:
                history = self._caught_up(transaction.read(self._history.count)).copy()
                yield Pen(history, signer, transaction)
            self._history = history

    def _caught_up(self, rows: list[Row]) -> History:
        known = self._history
        if known.last:
            if not rows or rows[0] != known.last.row:
                raise BadEntry(known.count, "was removed or replaced while the ledger was open")
            rows = rows[1:]
        if not rows:
            return known
        history = known.copy()
        history.extend(rows)
        return history

    @contextmanager
    def _naming_faults(self) -> Iterator[None]:
        try:
            yield
        except BadEntry as error:
            raise Broken(self.name, error) from None


def find_ledger(location: str, may_be_new: bool = False) -> Ledger:
    """Verify it, even if another ledger was there when it was last joined."""
    ledger = Ledger(location)
    ledger._known_as = None
    if not (ledger.verify().count or may_be_new):
        raise InspectorError(f"{ledger.name}: there is no ledger here. Check the address with a colleague.")
    return ledger


def join_ledger(location: str, may_be_new: bool = False) -> Ledger:
    ledger = find_ledger(location, may_be_new)
    ledger.remember()
    return ledger
