"""From a chain's entries to what the index keeps of it, by a precedent where there is one."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from inspector.audit.chain import audit_chain
from inspector.audit.model import Bundle, Chain
from inspector.audit.precedent import Precedent, can_lead
from inspector.audit.setting import Setting
from inspector.audit.wording import Picker, Wording, picker, wording
from inspector.workspace.summarising import particulars, pattern, search_words
from inspector.workspace.trace_table import Packed, packed
from inspector.workspace.traces import act_of, traces

_MOST_PRECEDENTS = 500
_MOST_LAYOUTS = 8  # for one outline; each is tried in turn

Row = tuple[Any, ...]


class _Known(NamedTuple):
    precedent: Precedent
    distinct: Picker  # each word of a follower once
    pattern: Row  # the fields of a Summary that followers share
    traces: Row  # likewise


class Summariser:
    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        # By outline, then by where the fixed words stand, then by those words.
        self._known: dict[Hashable, dict[tuple[int, ...], tuple[Picker, dict[str, _Known]]]] = {}
        self._count = 0

    def summarise(self, bundle: Bundle, number: int) -> tuple[Row, Packed]:
        """The fields of the chain's Summary, and its Traces."""
        written = wording(bundle, self._setting)
        if written and (layouts := self._known.get(written.outline)):
            for fixed, precedents in layouts.values():
                known = precedents.get(" ".join(fixed(written.words)))
                if known and (digests := known.precedent.follow(bundle, written)):
                    chain = known.precedent.chain
                    words = search_words(known.distinct(written.words), written.tails.values())
                    return (
                        particulars(chain, number, known.pattern[0], words) + known.pattern,
                        packed((act_of(chain), " ".join(digests), "trial" in bundle.context, *known.traces)),
                    )
        chain = audit_chain(bundle, self._setting)
        shared, traced = pattern(chain), tuple(traces(chain, "trial" in bundle.context))
        summary = particulars(chain, number, shared[0]) + shared
        if written and self._count < _MOST_PRECEDENTS and can_lead(chain):
            self._learn(chain, written, shared, traced[3:])
        else:
            chain.discard()
        return summary, packed(traced)

    def _learn(self, chain: Chain, written: Wording, shared: Row, traced: Row) -> None:
        layouts = self._known.setdefault(written.outline, {})
        if len(layouts) < _MOST_LAYOUTS:
            precedent = Precedent(chain, self._setting)
            places = precedent.layout.fixed
            fixed, precedents = layouts.setdefault(places, (picker(places), {}))
            firsts = {word: at for at, word in reversed(list(enumerate(written.words))) if word != "\n"}
            known = _Known(precedent, picker(sorted(firsts.values())), shared, traced)
            precedents.setdefault(" ".join(fixed(written.words)), known)
            self._count += 1  # learnt or not, so that learning in vain comes to an end
