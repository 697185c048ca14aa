"""The little that lists, filters and statistics need to know of a chain."""

from typing import NamedTuple

from inspector.audit.model import Outcome


class Summary(NamedTuple):
    """Plain values only, so that a hundred thousand of them load and filter quickly."""

    number: int  # within its source; (source, number) finds the chain again
    source: str
    id: str
    outcome: Outcome
    standing: str  # the outcome in words, such as "As approved"
    tone: str  # good, bad, warn, info or plain: how to colour the standing
    title: str  # what it is about
    fault: str  # its first fault in a few words, or how it went
    headline: str
    profile: str
    time: float | None  # of its first timed message
    messages: int
    errors: int
    # (code, severity, kind, agent, slot) for each finding that is not a note
    findings: tuple[tuple[str, str, str, str | None, str | None], ...]
    values: dict[str, str]  # the baseline, spelled as on a line
    tags: dict[str, str]  # the log's own, plus form (lines or prose), act and day
    agents: tuple[str, ...]
    lines: tuple[tuple[str, int, int], ...]  # (agent, lines written, valid ones); prose is not counted
    # (characters, recorded tokens or None) of each hop's handover, then (messages, characters) of its traffic
    hops: tuple[tuple[int, int | None, int, int], ...]
    refusals: tuple[int, int]  # failed readbacks and refused messages: (on form alone, on a value)
    words: str  # every distinct word and tail, case-folded, for search
    waiting: (
        bool  # it needs a person: held, stalled, asked, wrong, orphaned, or an unanswered question or HOLD
    )
    sentences: tuple[
        tuple[int | None, int | None, str], ...
    ] = ()  # (hop, line, message) for each of `findings`
