"""The orders in which chains can be listed. Python sorts them: Qt's proxy models are far too slow for it."""

from collections.abc import Callable
from typing import Any

from inspector.audit.model import OUTCOMES
from inspector.workspace.summary import Summary

_RANK = {outcome: rank * 2 for rank, outcome in enumerate(OUTCOMES)}
_NEVER = float("inf")

# Each sort is stable, so ties stay in the log's order.
ORDERS: dict[str, Callable[[Summary], Any] | None] = {
    "Worst first": lambda s: _RANK[s.outcome] + (not s.errors),
    "Log order": None,
    "Newest first": lambda s: _NEVER if s.time is None else -s.time,
    "Oldest first": lambda s: _NEVER if s.time is None else s.time,
    "Title": lambda s: s.title.casefold(),
    "Most errors": lambda s: -s.errors,
    "Most hops": lambda s: -len(s.hops),
}


def ordered(summaries: list[Summary], order: str) -> list[Summary]:
    key = ORDERS[order]
    return sorted(summaries, key=key) if key else summaries
