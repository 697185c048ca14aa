"""From a chain's entries to what the index keeps of it, by a precedent where there is one."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from inspector.audit.chain import audit_chain
from inspector.audit.model import Bundle
from inspector.audit.precedent import Precedent, can_lead, outline
from inspector.audit.setting import Setting
from inspector.workspace.summarising import particulars, pattern, search_words
from inspector.workspace.trace_table import Packed, packed
from inspector.workspace.traces import act_of, traces

_MOST_PRECEDENTS = 300  # each takes as long to make as three audits
_MOST_TRIED = 50  # on one chain

Row = tuple[Any, ...]


class _Known(NamedTuple):
    precedent: Precedent
    pattern: Row  # the fields of a Summary that followers share
    traces: Row  # likewise


class Summariser:
    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._known: dict[Hashable, list[_Known]] = {}  # by outline
        self._count = 0

    def summarise(self, bundle: Bundle, number: int) -> tuple[Row, Packed]:
        """The fields of the chain's Summary, and its Traces."""
        key, text = outline(bundle) or (None, "")
        known, trial = self._known.get(key, []), "trial" in bundle.context
        for precedent, shared, traced in known:
            wording = precedent.wording
            if (found := wording.match(text)) and (
                digests := precedent.follow(bundle, groups := found.groups())
            ):
                words = search_words(
                    wording.distinct_words(groups), map(groups.__getitem__, wording.tails.values())
                )
                summary = particulars(precedent.chain, number, shared[0], words) + shared
                return summary, packed((act_of(precedent.chain), " ".join(digests), trial, *traced))
        chain = audit_chain(bundle, self._setting)
        shared, traced = pattern(chain), tuple(traces(chain, trial))
        summary = particulars(chain, number, shared[0]) + shared
        if key and self._count < _MOST_PRECEDENTS and len(known) < _MOST_TRIED and can_lead(chain):
            self._known[key] = [*known, _Known(Precedent(chain, bundle, self._setting), shared, traced[3:])]
            self._count += 1
        else:
            chain.discard()
        return summary, packed(traced)
