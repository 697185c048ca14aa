"""Long walks that give way to the window."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

_T = TypeVar("_T")


def paced(items: Iterable[_T], pause: Callable[[], object], every: int = 2000) -> Iterator[_T]:
    """The items, with a pause after `every` so many. Even a built-in that takes them all then lets other threads run."""

    def stretches(rest: Iterator[_T]) -> Iterator[list[_T]]:
        while stretch := list(islice(rest, every)):
            yield stretch
            pause()

    return chain.from_iterable(stretches(iter(items)))
