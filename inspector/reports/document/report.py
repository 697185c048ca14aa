"""What a report says, whatever its format."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from inspector import __version__
from inspector.audit.model import Chain
from inspector.errors import InspectorError
from inspector.protocol.finding import counted
from inspector.reports.document.account import PeriodAccount
from inspector.signoff.holds.hold import Hold
from inspector.signoff.holds.queue import Queue
from inspector.signoff.ledger.entries import Countersignature, Decision, Note
from inspector.signoff.ledger.history import History, Signed
from inspector.signoff.ledger.ledger import Ledger
from inspector.signoff.ledger.signatures import fingerprint
from inspector.signoff.period.study import PeriodStudy
from inspector.values.times import iso_time, plain_time
from inspector.workspace.filters.query import exactly
from inspector.workspace.inventory import Inventory, take_inventory
from inspector.workspace.listing import Condition, Listing
from inspector.workspace.options import Options
from inspector.workspace.statistics.overview import Overview, overview
from inspector.workspace.summary import Summary

if TYPE_CHECKING:
    from inspector.workspace.workspace import Workspace


class Signature(NamedTuple):
    entry: int
    time: str
    signer: str
    key: str
    meaning: str
    words: str  # the reason, or the note
    standing: str
    evidence: str


class ReportCase(NamedTuple):
    summary: Summary
    chain: Chain
    hold: Hold | None
    signatures: list[Signature]


class Report:
    """`query` is the filter that chose the chains, and `by` is how a set's overview groups them.

    The appendix holds each chain in full. Only an engagement's report leaves it out unless it is asked for.
    """

    def __init__(
        self,
        workspace: Workspace,
        summaries: Sequence[Summary],
        query: str | None = None,
        ledger: Ledger | str | None = None,
        by: str = "form",
        cancelled: Callable[[], bool] = bool,
        appendix: bool | None = None,
    ) -> None:
        self.appendix = workspace.engagement is None if appendix is None else appendix
        self.workspace = workspace
        self.summaries = workspace.summaries.only(summaries)
        self.query = query or self._query_for_ids()
        self.by = by
        self._cancelled = cancelled
        self.ledger = ledger if isinstance(ledger, Ledger) else Ledger(ledger)
        self.ledger_fault = ""
        try:
            self.history = self.ledger.verify()
        except InspectorError as error:
            self.history, self.ledger_fault = History(), str(error)
        self.queue = Queue(workspace, self.history)
        self.sources = workspace.source_hashes()

    @cached_property
    def account(self) -> PeriodAccount:
        study = PeriodStudy(self.workspace, self.history)
        return PeriodAccount(study, self.summaries, is_filtered=bool(self.query))

    @property
    def inventory(self) -> Inventory:
        is_reconciled = self.workspace.options.statements or not self.is_single
        return self.account.study.inventory if is_reconciled else take_inventory(self.workspace, [])

    @property
    def is_single(self) -> bool:
        """One chain is shown alone, unless it is what a period's report has come down to."""
        has_period = self.workspace.engagement or self.workspace.options.statements
        return len(self.summaries) == 1 and bool(not has_period or (self.query and self.appendix))

    @property
    def title(self) -> str:
        if self.workspace.engagement and not self.is_single:
            return self.workspace.engagement.name
        if self.is_single:
            return self.summaries[0].title
        return f"Audit of {counted(len(self.summaries), 'chain')}"

    def stop_if_cancelled(self) -> None:
        if self._cancelled():
            raise InspectorError("The report was cancelled.")

    def overview(self) -> Overview | None:
        return overview(self.summaries, self.by) if len(self.summaries) > 1 else None

    def cases(self, summaries: Sequence[Summary] | None = None) -> Iterator[ReportCase]:
        chosen = self.summaries if summaries is None else summaries
        for summary, chain in zip(chosen, self.workspace.chains(chosen), strict=True):
            self.stop_if_cancelled()
            hold = self.queue.hold(summary, chain)
            signed = [*(self._decisions(hold) if hold else ()), *map(_note, self.queue.register.notes(chain))]
            yield ReportCase(summary, chain, hold, sorted(signed))

    def notable(self) -> Listing:
        """The chains that a report with no appendix still reads in full."""
        ids = {ticket.summary.id for ticket in self.queue.tickets(self.summaries, self._cancelled)}
        ids.update(note.content.subject.chain for note in self.history.notes)
        signed = Condition.among("c.id", ids)
        return self.summaries.where(Condition(f"c.faults OR {signed.sql}", signed.parameters))

    def warnings(self) -> list[str]:
        """What a reader must know before trusting anything else in the report."""
        workspace, found = self.workspace, []
        if self.ledger_fault:
            found.append(f"The ledger could not be verified, so no decision is shown. {self.ledger_fault}")
        if not workspace.complete:
            found.append("Loading was stopped early, so this covers only part of the logs.")
        if workspace.unread:
            found.append(
                f"{counted(len(workspace.unread), 'part')} of the logs could not be read; see Not read."
            )
        return found

    def facts(self, format_: str) -> list[tuple[str, str]]:
        workspace, checkpoint = self.workspace, self.history.checkpoint
        if workspace.options.as_of is not None:
            clock = f"{plain_time(workspace.options.as_of)} (chosen)"
        elif workspace.clock is not None:
            clock = f"{plain_time(workspace.clock)} (end of log)"
        else:
            clock = "The logs give no times, so deadlines were not checked."
        none = (
            "None: the ledger could not be verified." if self.ledger_fault else "None: the ledger is empty."
        )
        return [
            ("Chains", f"{len(self.summaries):,} of {len(self.queue.summaries):,}"),
            ("Filter", self.query or "None"),
            ("Clock", clock),
            ("Ledger checkpoint", str(checkpoint) if checkpoint else none),
            ("Command", self.command(format_)),
            ("Made with", f"Handover Inspector {__version__}"),
        ]

    def command(self, format_: str) -> str:
        workspace, options = self.workspace, self.workspace.options
        paths = [str(Path(path).absolute()) for path in workspace.paths]
        ledger = self.ledger.name if self.history.count or self.ledger_fault else None
        if (engagement := workspace.engagement) and engagement.says(workspace.paths, options):
            paths, options = [engagement.path.name], Options()
            ledger = None if engagement.ledger else ledger
        words = ["handover", "report", *(paths or ["THE-PASTED-TEXT.log"])]
        pairs: list[tuple[str, object]] = [
            ("--profile", options.profile),
            *(("--record", path.absolute()) for path in options.records),
            *(("--master", path.absolute()) for path in options.masters),
            *(("--statement", path.absolute()) for path in options.statements),
            *(("--column", f"{heading}={slot or ''}") for heading, slot in options.columns.items()),
            *(("--tool", f"{name}={ask}") for name, ask in options.tools.items()),
            ("--documents", options.documents and options.documents.absolute()),
            ("--as-of", None if options.as_of is None else iso_time(options.as_of)),
            ("--filter", self.query or None),
            ("--by", None if self.by == "form" else self.by),
            ("--ledger", ledger),
        ]
        words += [word for name, value in pairs if value is not None for word in (name, str(value))]
        flags = {
            "--day-first": options.day_first is True,
            "--month-first": options.day_first is False,
            "--appendix" if self.appendix else "--no-appendix": self.appendix
            != (workspace.engagement is None),
            "--one-run": options.one_run,
            "--lines-are-record": options.lines_are_record,
        }
        words += [flag for flag, given in flags.items() if given]
        return shlex.join([*words, "--format", format_, "-o", f"report.{format_}"])

    def _query_for_ids(self) -> str:
        everything = self.workspace.summaries
        if len(self.summaries) == len(everything):
            return ""
        return " or ".join(exactly("id", summary.id) for summary in self.summaries)

    def _decisions(self, hold: Hold) -> Iterator[Signature]:
        for decision in hold.decisions:
            standing = hold.state.replace("-", " ") if decision is hold.latest else "superseded"
            for each in self.history.signatures(decision):
                assert isinstance(each.content, Decision | Countersignature)
                yield _signature(each, each.content.reason, standing, decision.content.evidence_sha256)


def _note(note: Signed[Note]) -> Signature:
    content = note.content
    words = f"{content.text} (On: {content.finding})".lstrip()
    return _signature(note, words, "reviewed" if content.reviewed else "note", content.evidence_sha256)


def _signature(entry: Signed[object], words: str, standing: str, evidence: str) -> Signature:
    body = entry.body
    return Signature(
        body.number, body.time, body.signer, fingerprint(body.key), body.meaning, words, standing, evidence
    )
