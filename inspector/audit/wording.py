"""A chain's text as a pattern, with gaps for its ids, digests, tails and free values."""

import re
from collections.abc import Collection, Sequence
from operator import itemgetter

from inspector.protocol.line import Line
from inspector.protocol.values import Value


class Wording:
    """Each gap is a group of the pattern. Wherever an id or a value recurs, it must recur in a match."""

    def __init__(self, lines: Sequence[Line], free: Collection[str]) -> None:
        self.ids: dict[Value | None, int] = {}  # the group of each id,
        self.values: dict[str, int] = {}  # of each free slot,
        self.digests: dict[int, int] = {}  # and, by the line's position, of each digest
        self.tails: dict[int, int] = {}  # and tail
        self._groups = 0
        self._words: dict[
            tuple[str, int | None], None
        ] = {}  # each distinct word's fixed start, and its group
        self.match = re.compile(
            "\n".join(self._line(at, line, free) for at, line in enumerate(lines))
        ).fullmatch
        self._template = " ".join(
            start.replace("%", "%%") + "%s" * (n is not None) for start, n in self._words
        )
        self._in_order = itemgetter(*(group for _, group in self._words if group is not None))

    def distinct_words(self, groups: Sequence[str]) -> str:
        """Of a match, up to the tails."""
        words: str = self._template % self._in_order(groups)
        return words

    def _line(self, at: int, line: Line, free: Collection[str]) -> str:
        version, type_, _, *pairs = line.text.partition(" // ")[0].split(" ")
        pieces = [self._fixed(version), self._fixed(type_)]
        self.ids[line.id] = self._groups
        pieces.append(self._gap("", f"{re.escape(line.word('from') or '')}-[0-9]++"))
        for pair in pairs:
            key, _, raw = pair.partition("=")
            if key == "re":
                pieces.append(self._copy("re=", self.ids[raw]))
            elif key == "h":
                self.digests[at] = self._groups
                pieces.append(self._gap("h=", "[0-9a-f]{12}"))
            elif key in self.values:
                pieces.append(self._copy(f"{key}=", self.values[key]))
            elif key in free:
                self.values[key] = self._groups
                pieces.append(self._gap(f"{key}=", "[!-~]++"))
            else:
                pieces.append(self._fixed(pair))
        if line.tail is not None:
            self.tails[at] = self._groups
            self._groups += 1
            pieces.append("// (.++)")
        return " ".join(pieces)

    def _fixed(self, word: str) -> str:
        self._words[word, None] = None
        return re.escape(word)

    def _gap(self, start: str, shape: str) -> str:
        self._words[start, self._groups] = None
        self._groups += 1
        return f"{start}(?P<g{self._groups - 1}>{shape})"

    def _copy(self, start: str, group: int) -> str:
        self._words[start, group] = None
        return f"{start}(?P=g{group})"
