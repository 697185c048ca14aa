"""From a chain's entries to what the index keeps of it, by a precedent where there is one."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from inspector.audit.chain import audit_chains
from inspector.audit.model import Bundle, Chain
from inspector.audit.precedent import Precedent, can_lead, outline
from inspector.audit.setting import Setting
from inspector.workspace.summarising import particulars, pattern, search_words
from inspector.workspace.trace_table import Packed, packed
from inspector.workspace.traces import act_of, traces

_MOST_PRECEDENTS = 300  # each takes as long to make as three audits
_MOST_TRIED = 50  # on one chain
_TOGETHER = 16  # chains that get the whole audit in step

Row = tuple[Any, ...]
Result = tuple[Row, Packed]


class _Known(NamedTuple):
    precedent: Precedent
    pattern: Row  # the fields of a Summary that followers share
    traces: Row  # likewise


class Summariser:
    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._known: dict[Hashable, list[_Known]] = {}  # by outline
        self._count = 0

    def summarise(self, numbered: Sequence[tuple[int, Bundle]]) -> list[Result]:
        """The fields of each chain's Summary, and its Traces."""
        results: dict[int, Result] = {}
        waiting: dict[int, tuple[int, Bundle]] = {}
        for at, (number, bundle) in enumerate(numbered):
            if result := self._follow(number, bundle):
                results[at] = result
            else:
                waiting[at] = number, bundle
            if len(waiting) == _TOGETHER or at == len(numbered) - 1:
                results.update(zip(waiting, self._audit([*waiting.values()]), strict=True))
                waiting.clear()
        return [results[at] for at in range(len(numbered))]

    def _follow(self, number: int, bundle: Bundle) -> Result | None:
        key, text = outline(bundle) or (None, "")
        for precedent, shared, traced in self._known.get(key, ()):
            wording = precedent.wording
            if (found := wording.match(text)) and (
                digests := precedent.follow(bundle, groups := found.groups())
            ):
                words = search_words(
                    wording.distinct_words(groups), map(groups.__getitem__, wording.tails.values())
                )
                summary = particulars(precedent.chain, number, shared[0], words) + shared
                trial = "trial" in bundle.context
                return summary, packed((act_of(precedent.chain), " ".join(digests), trial, *traced))
        return None

    def _audit(self, numbered: Sequence[tuple[int, Bundle]]) -> Iterator[Result]:
        chains = audit_chains([bundle for _, bundle in numbered], self._setting)
        patterns = [*map(pattern, chains)]
        for (number, bundle), chain, shared in zip(numbered, chains, patterns, strict=True):
            traced = tuple(traces(chain, "trial" in bundle.context))
            summary = particulars(chain, number, shared[0]) + shared
            if (known := self._room_for(chain, bundle)) is None:
                chain.discard()
            else:
                known.append(_Known(Precedent(chain, bundle, self._setting), shared, traced[3:]))
                self._count += 1
            yield summary, packed(traced)

    def _room_for(self, chain: Chain, bundle: Bundle) -> list[_Known] | None:
        """The precedents that this chain should join, if it can lead and none audited with it already does."""
        if self._count < _MOST_PRECEDENTS and can_lead(chain) and (outlined := outline(bundle)):
            known = self._known.setdefault(outlined[0], [])
            if len(known) < _MOST_TRIED and not self._follow(0, bundle):
                return known
        return None
