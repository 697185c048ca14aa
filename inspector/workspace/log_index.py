"""One log: read in batches, assembled into chains, and audited as each chain falls quiet."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from operator import attrgetter
from pathlib import Path
from typing import Any

from inspector.audit.assembly import Assembler, Remark
from inspector.audit.chain import ChainIds
from inspector.audit.setting import Setting
from inspector.logs.checksum import Checksum
from inspector.logs.entry import Context, Entry, Reading, Unread
from inspector.logs.reading import LogReader
from inspector.logs.sources import FIRST_CHUNK, Source
from inspector.protocol.characters import visible
from inspector.workspace.auditors import Auditors, Job
from inspector.workspace.results import Results
from inspector.workspace.sidecar_records import SidecarRecords
from inspector.workspace.store import DamagedIndex, Store, pack

_QUIET = 3000  # a chain with no message among the last this many is audited without waiting for the end
_WORTH_A_FILE = 16 << 20  # with no index, the entries of a smaller log stay in memory
_AT_ONCE = 500  # chains fetched from the store
_TIME = attrgetter("time")


class LogIndex:
    def __init__(self, source: Source, setting: Setting, patient: bool = False) -> None:
        self.source = source
        self.store = Store()
        self.reader = LogReader(source, patient)
        self.results = Results()
        self.summaries, self.traces = self.results.summaries, self.results.traces
        self.unread: list[Unread] = []
        self.clock: float | None = None
        self.messages = 0
        self.outside: dict[int, dict[str, Any]] = {}  # context from other chains and logs
        self.restored = False  # from the index, and not yet resumed

        self._setting = setting
        self._ids: dict[int, str] = {}
        self._facts: dict[str, Any] = {}  # of the whole log
        self._guests: dict[int, list[int]] = {}  # stray chains, by the chain that they joined
        self._remarks: dict[int, list[Remark]] = {}
        self._assembler: Assembler | None = None
        self._namer = ChainIds()
        self._records: SidecarRecords | None = None
        self._pending: dict[int, list[Entry]] = {}
        self._pending_facts: dict[int, dict[str, Any]] = {}
        self._recent: set[int] = set()
        self._stored: set[int] = set()
        self._stale: set[int] = set()

    @property
    def can_grow(self) -> bool:
        """A short log cannot, since what kind of log it is depends on all of its first chunk."""
        is_settled = self.messages > 0 and self.reader.offset > FIRST_CHUNK
        return self._assembler is not None and self.reader.growable and is_settled

    def unclaimed_acts(self) -> list[Unread]:
        """Acts in the tool's own log that no chain accounts for."""
        acts = self._facts.get("tool_acts", ())
        claimed = (
            {number for _, traces in self.traces.unusual() for number in traces.tool_acts} if acts else ()
        )
        return [
            Unread(
                act["source"],
                None,
                visible(
                    f"Act {number + 1} ran, and no chain accounts for it: {json.dumps(act['executed'])[:200]}"
                ),
                whole=True,
            )
            for number, act in enumerate(acts)
            if number not in claimed
        ]

    def id_of(self, number: int) -> str | None:
        summary = self.summaries.get(number)
        return summary.id if summary else self._ids.get(number)

    def read(self, auditors: Auditors, go_on: Callable[[], bool]) -> bool:
        """False if `go_on` stopped it."""
        if self.source.size > _WORTH_A_FILE and not self.results.write:
            self.store.use_file(None)
        self._assembler = Assembler(self._setting.acts)
        flushed = 0
        for batch in self.reader.batches():
            self._take(batch, self._assembler)
            if self.messages - flushed > _QUIET:
                flushed = self.messages
                self._flush([n for n in self._pending if n not in self._recent], auditors)
                self._recent = set()
            if not go_on():
                return False
        if self._stored:
            self._flush(list(self._pending), auditors)
            auditors.wait()
        self._settle(self._assembler, auditors, clock_moved=True)
        if not self.reader.growable:
            self._assembler = self._records = None
        return True

    def grow(self, auditors: Auditors) -> bool:
        """Take in what has been appended. False if that changes how earlier lines read, so that it is of no use."""
        assert self._assembler is not None
        before, unlisted, offset = self.clock, self.reader.unlisted(), -1
        while offset != self.reader.offset:
            offset, batch = self.reader.offset, self.reader.more()
            if not self.reader.growable:
                return False
            self._take(batch, self._assembler)
        self.unread = [*(u for u in self.unread if u not in unlisted), *self.reader.unlisted()]
        self._settle(self._assembler, auditors, self.clock != before)
        return True

    def _take(self, batch: list[Reading], assembler: Assembler) -> None:
        if set(map(type, batch)) <= {Entry}:
            self._place(batch, assembler)  # type: ignore[arg-type]
            return
        for reading in batch:
            if isinstance(reading, Entry):
                self._place([reading], assembler)
            elif isinstance(reading, Context):
                self._note(reading, assembler)
            else:
                self.unread.append(reading)

    def _place(self, entries: list[Entry], assembler: Assembler) -> None:
        pending, numbers = self._pending, list(map(assembler.place, entries))
        for number, entry in zip(numbers, entries, strict=True):
            if number in pending:
                pending[number].append(entry)
            else:
                pending[number] = [entry]
                if number not in self._ids:
                    self._ids[number] = self._namer.next(entry)
        self._recent.update(numbers)
        self.messages += len(entries)
        self.clock = max({self.clock, *map(_TIME, entries)} - {None}, default=None)  # type: ignore[type-var]

    def _note(self, context: Context, assembler: Assembler) -> None:
        new = dict(context.facts)
        if context.chain is not None:
            facts = self._pending_facts.setdefault(assembler.named(context.chain), {})
        else:
            facts = self._facts
            if "records" in new:
                self._records = SidecarRecords(new.pop("records"), self._setting.catalog.loadable())
        tags = {**facts.get("tags", {}), **{str(name): str(tag) for name, tag in new.get("tags", {}).items()}}
        facts.update(new, tags=tags)

    def _flush(self, numbers: Iterable[int], auditors: Auditors | None) -> None:
        """Store what has gathered. A chain's first part is audited at once; a later one waits for the end."""
        parts = []
        for number in numbers:
            entries, facts = self._pending.pop(number), self._pending_facts.pop(number, {})
            is_first = number not in self._stored
            self._stored.add(number)
            if self._records is not None and is_first:
                facts["records"] = self._records.candidates(entries[0].text)
            parts.append((number, pack(entries, facts), is_first))
        self.store.add([(number, part) for number, part, _ in parts])
        for number, part, is_first in parts:
            if auditors is not None and is_first:
                auditors.add(
                    (number, self._ids[number], self.source.name, [part], self._facts, False), self.receive
                )
            else:
                self._stale.add(number)

    def _settle(self, assembler: Assembler, auditors: Auditors, clock_moved: bool) -> None:
        """Audit whatever the end of the log bears on."""
        self._flush(list(self._pending), None)
        joins, remarks = assembler.settle()
        guests: dict[int, list[int]] = {}
        for stray, host in joins.items():
            guests.setdefault(host, []).append(stray)
        stale, self._stale = self._stale, set()
        stale.update(n for n in {*remarks, *self._remarks} if remarks.get(n) != self._remarks.get(n))
        for host in {*guests, *self._guests}:
            if guests.get(host) != self._guests.get(host):
                stale.update([host], self._guests.get(host, ()))
        if clock_moved and self._setting.as_of is None:
            stale.update(number for number, traces in self.traces.unusual() if traces.awaits_clock)
        alone = len(self._ids) - len(self._ids.keys() & {*joins, assembler.noted}) == 1
        if alone != self._facts.get("alone", False):
            stale.update(list(self._ids)[:8])
        self._facts = {**self._facts, "alone": alone}
        self._guests, self._remarks = guests, remarks
        for stray in joins:
            self.results.remove(stray)
        self.audit(sorted({joins.get(number, number) for number in stale}), auditors)

    def audit(self, numbers: list[int], auditors: Auditors) -> None:
        for job in self.jobs(numbers):
            auditors.add(job, self.receive)

    def jobs(self, numbers: list[int]) -> Iterator[Job]:
        for start in range(0, len(numbers), _AT_ONCE):
            page = numbers[start : start + _AT_ONCE]
            parts = self.store.parts(n for number in page for n in (number, *self._guests.get(number, ())))
            for number in page:
                members = [number, *self._guests.get(number, ())]
                if not all(parts[member] for member in members):
                    raise DamagedIndex
                context = {**self._facts, "clock": self.clock, **self.outside.get(number, {})}
                context["remarks"] = [
                    *context.get("remarks", ()),
                    *(r for n in members for r in self._remarks.get(n, ())),
                ]
                stored = [part for member in members for part in parts[member]]
                yield number, self.id_of(number) or "", self.source.name, stored, context, len(members) > 1

    def receive(self, number: int, result: Any) -> None:
        summary, traces = result
        if summary is None:
            line, error = traces
            reason = f"The chain that starts here could not be audited ({error}). Please report this fault."
            self.unread.append(Unread(self.source.name, line, reason, whole=True))
            self.results.remove(number)
        else:
            self.results.put(number, summary, traces)

    def start_index(self, scratch: Path) -> None:
        """Before `read`. Raises sqlite3.Error."""
        self.store.use_file(scratch)
        self.results.write = self.store.add_page

    def end_index(self, path: Path | None) -> None:
        """Publish it, or with None leave it to be deleted."""
        self.results.flush()
        self.results.write = None
        if path:
            unread = [(u.source, u.line, u.reason, u.whole, u.foreign) for u in self.unread]
            facts = self.clock, self.messages, self._facts, self._guests, self._remarks
            self.store.publish((len(self.summaries), unread, facts, self.reader.checksum[:]), path)

    def restore(self, path: Path, pause: Callable[[], object]) -> None:
        """Raises DamagedIndex."""
        with closing(self.store.reopen(path)) as pages:
            count, unread, facts, checksum = next(pages)
            self.reader.checksum = Checksum(*checksum)
            self.clock, self.messages, self._facts, self._guests, self._remarks = facts
            self.unread = [Unread(*fields) for fields in unread]
            self.results.read(pages, pause)
        if len(self.summaries) != count:
            raise DamagedIndex
        self.restored = True

    def resume(self, pause: Callable[[], object]) -> None:
        """Let a restored log grow: what the index holds is assembled again, but not audited."""
        self.restored = False
        indexed, assembler = self.reader.checksum, Assembler(self._setting.acts)
        reader = LogReader(self.source, until=indexed.size)
        for batch in reader.batches():
            if not reader.growable:
                break
            for reading in batch:
                if isinstance(reading, Entry):
                    if (number := assembler.place(reading)) not in self._ids:
                        self._ids[number] = self._namer.next(reading)
                elif isinstance(reading, Context) and reading.chain is not None:
                    assembler.named(reading.chain)
                elif isinstance(reading, Context) and "records" in reading.facts:
                    self._records = SidecarRecords(reading.facts["records"], self._setting.catalog.loadable())
            pause()
        if reader.growable and reader.checksum == indexed:
            self.reader, self._assembler, self._stored = reader, assembler, set(self._ids)
        else:
            self._ids = {}
