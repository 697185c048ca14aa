"""Which files belong together, where nothing but their ids, items and times can say."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import NamedTuple

from inspector.audit.rebuild.stream.copies import SKEW
from inspector.audit.rebuild.stream.envelope import envelope
from inspector.logs.entry import Entry

_Name = tuple[str | None, str | None, str]  # a conversation, a chain's name and an id


@dataclass
class Contents:
    """What some files hold, in brief."""

    files: list[str]
    texts: dict[_Name, set[int]] = field(default_factory=dict)  # the hashes of the messages with each id
    links: set[str] = field(default_factory=set)  # ids, given or named, and items
    prose: set[int] = field(default_factory=set)  # the hashes of the messages with no id
    traces: set[str] = field(default_factory=set)
    openings: set[tuple[str, PurePath]] = field(default_factory=set)  # each file's first id, and its folder

    @classmethod
    def of(cls, files: list[str], entries: Iterable[Entry]) -> "Contents":
        contents = cls(files)
        for entry in entries:
            said = envelope(entry)
            if said.id and not contents.links:
                contents.openings.add((said.id, PurePath(entry.source).parent))
            contents.links.update(filter(None, (said.id, said.re, said.item)))
            contents.traces.update(filter(None, [entry.logged.trace]))
            if said.id is None:
                contents.prose.add(hash(entry.text))
            elif entry.delivered and not entry.logged.unterminated:
                contents.texts.setdefault((entry.scope, entry.chain, said.id), set()).add(hash(entry.text))
        return contents

    def contradicts(self, other: "Contents") -> bool:
        """Whether the two use an id for different messages, or, with no ids, tell different stories.

        Runs of one script open with the same words, so a folder for each tells them apart too.
        """
        if any(
            id_ == own and folder != home for id_, folder in other.openings for own, home in self.openings
        ):
            return True
        if not (self.links and other.links):
            if not self.traces.isdisjoint(other.traces):
                return False
            return not (self.prose and other.prose and _overlap_wholly(self.prose, other.prose))
        return any(not _overlap_wholly(own, other.texts.get(name, own)) for name, own in self.texts.items())

    def bears_on(self, other: "Contents") -> bool:
        return bool(self.links & other.links or self.prose & other.prose or self.traces & other.traces)

    def add(self, other: "Contents") -> None:
        self.files += other.files
        self.links |= other.links
        self.prose |= other.prose
        self.traces |= other.traces
        self.openings |= other.openings
        for name, texts in other.texts.items():
            self.texts.setdefault(name, set()).update(texts)


def _overlap_wholly(one: set[int], other: set[int]) -> bool:
    return one <= other or other <= one


class TimedFile(NamedTuple):
    name: str
    family: str
    start: float
    end: float
    first: Entry


def timed_runs(files: Sequence[TimedFile]) -> list[list[str]]:
    """One run, unless another log starts it over: with the same first handover's id, once all before it have ended."""
    runs: list[list[str]] = [[]]
    openers: dict[str | None, str] = {}  # each file's family, by the id of the handover that opens it
    end = -math.inf
    for file in sorted(files, key=lambda file: file.start):
        said = envelope(file.first)
        opens = said.kind == "HO" and said.id is not None and said.re is None
        if opens and openers.get(said.id, file.family) != file.family and file.start > end + SKEW:
            runs.append([])
            openers = {}
        if opens:
            openers.setdefault(said.id, file.family)
        runs[-1].append(file.name)
        end = max(end, file.end)
    return runs


def untimed_runs(files: Sequence[Contents]) -> list[Contents]:
    """Each file joins the latest run that it does not contradict, preferring one that it bears on."""
    runs: list[Contents] = []
    for file in files:
        fitting = [run for run in reversed(runs) if not file.contradicts(run)]
        if fitting:
            max(fitting, key=file.bears_on).add(file)
        else:
            runs.append(file)
    return runs
