"""A walk through a list whose end may change, without starting again each time that it does."""

from collections.abc import Sequence
from itertools import compress, count
from operator import ne
from typing import Any, Generic, Protocol, TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")
_In = TypeVar("_In", contravariant=True)
_Out = TypeVar("_Out")

STRIDE = 4000  # items between the places that a walk can go back to


class Walker(Protocol[_In, _Out]):
    def walk(self, items: Sequence[_In]) -> list[_Out]:
        """An output for each item, which depends only on that item and those before it."""

    def bookmark(self) -> Any:
        """Its state, which later walking must not change."""

    def go_to(self, bookmark: Any) -> None: ...


class Trail(Generic[Item, Output]):
    """Keeps three of the walker's bookmarks: where the list starts, and two near its end."""

    def __init__(self, walker: Walker[Item, Output]) -> None:
        self.items: list[Item] = []
        self.outputs: list[Output] = []
        self.start = walker.bookmark()
        self._walker = walker
        self._marks = {0: self.start}

    def update(self, items: list[Item]) -> int:
        """Leave the walker at the end of these items. Returns how many at their start are as before."""
        same = next(compress(count(), map(ne, self.items, items)), min(len(self.items), len(items)))
        at = same
        if same < len(self.items):
            self._marks = {place: mark for place, mark in self._marks.items() if place <= same}
            at = max(self._marks)
            self._walker.go_to(self._marks[at])
        outputs = self.outputs[:at]
        while at < len(items):
            outputs += self._walker.walk(items[at : at - at % STRIDE + STRIDE])
            at = len(outputs)
            if at % STRIDE == 0 and len(items) - at < 2 * STRIDE:
                self._marks = {p: mark for p, mark in self._marks.items() if p in (0, at - STRIDE)}
                self._marks[at] = self._walker.bookmark()
        self.items, self.outputs = items, outputs
        return same
