"""Auditing one chain: a pure function of its bundle and the setting."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

from inspector.audit.acts import add_tool_acts, check_acts
from inspector.audit.assembly import Assembler
from inspector.audit.authority import check_authority
from inspector.audit.baseline import check_books, set_baseline
from inspector.audit.citations import check_citations
from inspector.audit.closing import check_closing
from inspector.audit.form import check_form
from inspector.audit.forward import check_forwards
from inspector.audit.linking import Linker
from inspector.audit.model import Bundle, Chain
from inspector.audit.outcome import check_recorded, mark_corrections, settle_outcome
from inspector.audit.reading import chain_profile, read_messages
from inspector.audit.setting import Setting
from inspector.logs.entry import Entry
from inspector.protocol.finding import Finding
from inspector.protocol.parser import parse

_RANK = {"error": 0, "warning": 1, "note": 2}


def audit_chain(bundle: Bundle, setting: Setting) -> Chain:
    """Besides what readers put there, the context may hold `clock`, `alone`, `remarks` and `elsewhere`.

    A check that looks inside a value, or at a time, also needs its place in `precedent.py`.
    """
    return audit_chains([bundle], setting)[0]


def audit_chains(bundles: Sequence[Bundle], setting: Setting) -> list[Chain]:
    """Each as it would be alone. Taking a step for all before the next keeps its code in the processor's cache."""
    books = setting.books
    chains = [_read(bundle, setting) for bundle in bundles]
    in_context = [(chain, bundle.context) for chain, bundle in zip(chains, bundles, strict=True)]
    for chain in chains:
        Linker(chain, setting).link()
    for chain, context in in_context:
        set_baseline(chain, context, books)
        check_forwards(chain, books)
        check_books(chain, books)
    for chain in chains:
        check_form(chain, setting.lines_are_record)
    for chain, context in in_context:
        if "tool_acts" in context:
            add_tool_acts(chain, context)
        check_acts(chain, context, books)
    for chain, context in in_context:
        check_authority(chain, context, books)
        check_closing(chain)
    for chain, context in in_context:
        _conclude(chain, context, setting)
    return chains


def _read(bundle: Bundle, setting: Setting) -> Chain:
    context, profile = bundle.context, chain_profile(bundle.entries, setting)
    chain = Chain(bundle.id, bundle.source, profile, read_messages(bundle.entries, profile, setting))
    chain.tags = dict(context.get("tags", ()))
    chain.clock = context.get("clock") if setting.as_of is None else setting.as_of
    chain.elsewhere = [parse(text, profile) for text in context.get("elsewhere", ())]
    return chain


def _conclude(chain: Chain, context: dict[str, Any], setting: Setting) -> None:
    if chain.profile.guide.citation:
        check_citations(chain, setting.documents)
    for line, code, severity, kind, note in context.get("remarks", ()):
        at = next((m for m in reversed(chain.messages) if m.entry.line == line), chain.messages[0])
        chain.flag(Finding(code, severity, kind, note, inferred=code == "wrong-item"), at).prose = False
    settle_outcome(chain, context)
    check_recorded(chain, context)
    if any(finding.severity != "note" for finding in chain.findings):
        _drop_repeats(chain)
        mark_corrections(chain)
    chain.findings.sort(key=lambda finding: (finding.at, _RANK[finding.severity]))


def _drop_repeats(chain: Chain) -> None:
    """A refused forward that is tried again with the same fault has one cause."""
    delivered_first = sorted(chain.findings, key=lambda f: not chain.messages[f.at or 0].entry.delivered)
    seen: set[tuple[Any, ...]] = set()
    chain.findings = []
    for finding in delivered_first:
        key = (
            finding.code,
            finding.hop,
            finding.slot,
            finding.found,
            finding.at if finding.slot is None else None,
        )
        if key not in seen or finding.code not in ("drift", "dropped", "added", "wrong-item", "misaddressed"):
            chain.findings.append(finding)
        seen.add(key)


class ChainIds:
    """A chain with no name of its own is known by its first message and that message's occurrence."""

    def __init__(self) -> None:
        self.seen: dict[bytes, int] = {}

    def next(self, first: Entry) -> str:
        if first.chain is not None:
            return first.chain
        text = first.text.encode("utf-8", "surrogatepass")
        key = hashlib.sha256(text).digest()[:12]
        occurrence = self.seen[key] = self.seen.get(key, 0) + 1
        return hashlib.sha256(b"%b%d" % (key, occurrence)).hexdigest()[:12]


def audit_entries(entries: Iterable[Entry], setting: Setting, source: str = "text") -> list[Chain]:
    """Assemble and audit a conversation in memory. Findings across its chains need a Workspace."""
    assembler, ids = Assembler(setting.acts), ChainIds()
    entries = list(entries)
    placed = list(zip(assembler.place(entries), entries, strict=True))
    joins, remarks = assembler.settle()
    clock = max((entry.time for _, entry in placed if entry.time is not None), default=None)
    bundles: dict[int, Bundle] = {}
    for number, entry in placed:
        host = joins.get(number, number)
        if host not in bundles:
            bundles[host] = Bundle(
                ids.next(entry), source, [], {"clock": clock, "remarks": remarks.get(host, ())}
            )
        bundles[host].entries.append(entry)
    return [audit_chain(bundle, setting) for bundle in bundles.values()]
