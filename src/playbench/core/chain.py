"""An immutable list that grows at its end."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any, Generic, Self, TypeVar

T = TypeVar("T")


class Chain(Generic[T]):
    """A linked list. Adding an item takes constant time, and gives a new chain that shares the old one.

    >>> short = Chain().plus("a").plus("b")
    >>> list(short.plus("c")), list(short), short.last(1)
    (['a', 'b', 'c'], ['a', 'b'], ['b'])
    """

    __slots__ = ("_before", "_item", "_length")
    _item: T

    def __init__(self, skipped: int = 0) -> None:
        """Begin a chain. Its length counts `skipped` earlier items, which it does not hold."""
        self._before: Chain[T] | None = None
        self._length = skipped

    def plus(self, item: T) -> Chain[T]:
        longer: Chain[T] = Chain(self._length + 1)
        longer._before, longer._item = self, item
        return longer

    def last(self, count: int) -> list[T]:
        """Return up to `count` of the latest items, in their order."""
        return list(islice(reversed(self), count))[::-1]

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        return iter(self.last(self._length))

    def __reversed__(self) -> Iterator[T]:
        link = self
        while link._before is not None:
            yield link._item
            link = link._before

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self
