"""`PickSeries`: choosing several things, or putting them in order, as a series of single picks."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from playbench.core.chance import to_new_list
from playbench.core.errors import IllegalChoiceError, RulesError, nearest
from playbench.core.options import first_equals
from playbench.core.serialize import label


class PickSeries:
    """One player's choice of several, while it is made. Each pick is among the items left, equal ones merged.

    A pick that is forced is made at once. Only a first pick among items that are all equal is left open, with its one
    option, since to skip it would tell the table what a hidden hand holds.

    >>> series = PickSeries(["a", "b", "a"], at_least=1, at_most=2, is_ordered=False)
    >>> series.options
    ['a', 'b']
    >>> series.take(0)
    >>> series.picked, series.options
    (['a'], ['a', 'b', None])
    """

    def __init__(self, items: list[Any], at_least: int, at_most: int, is_ordered: bool) -> None:
        self.items = items
        self.at_least = min(at_least, len(items))
        self.at_most = min(at_most, len(items))
        self.is_ordered = is_ordered
        self.picked: list[Any] = []
        self.positions: list[int] = []
        """Where each of the `picked` is among the `items`."""
        self.picks: list[int] = []
        """The answers so far, each a position among the options of its time. Forced picks are not among them."""
        self.options: list[Any] = []
        """The options of the next pick, with None last if enough are picked. There are none once the series is over."""
        self.offered: list[int] = []
        """Where each of those options, but for None, is among the `items`."""
        self._bounds_asked = at_least, at_most
        self._firsts = first_equals(items)
        if at_most > 0 and (self.at_least < len(items) or at_least == 0 or (is_ordered and len(items) > 1)):
            self.offered = [at for at in range(len(items)) if self._firsts[at] == at]
            self._list_options()
        elif at_most > 0:
            self.picked, self.positions = items.copy(), list(range(len(items)))

    def restarted(self) -> PickSeries:
        """Return the same choice with nothing picked."""
        return PickSeries(self.items, self._bounds_asked[0], self._bounds_asked[1], self.is_ordered)

    def is_like(self, other: PickSeries) -> bool:
        """Return whether a choice that is legal in one series, by position, is legal in the other."""
        return self._firsts == other._firsts and self.at_least == other.at_least and self.at_most == other.at_most

    def left(self) -> list[Any]:
        """Return the items that are not yet picked, equal ones too."""
        return [self.items[at] for at in range(len(self.items)) if at not in self.positions]

    def take(self, pick: int) -> None:
        """Take one of the `options`, and then whatever is forced."""
        self.picks.append(pick)
        if pick == len(self.offered):
            self.options = []
            return
        self._take_offered(pick)
        while len(self.offered) == 1 and len(self.picked) < self.at_least:
            self._take_offered(0)
        if len(self.picked) < self.at_most:
            self._list_options()
        else:
            self.options = []

    def positions_of(self, name: str, whole: list[Any]) -> list[int]:
        """Return where each item of a whole answer is among the `items`, or raise `IllegalChoiceError`."""
        if not self.at_least <= len(whole) <= self.at_most:
            raise IllegalChoiceError(
                f"The decision {name!r} takes {describe_bounds(self.at_least, self.at_most)}, "
                f"not the {len(whole)} of {label(whole)}."
            )
        positions: list[int] = []
        for item in whole:
            if item not in self.items:
                known = [label(other) for other in self.items]
                raise IllegalChoiceError(f"{item!r} is not an option of {name!r}. {nearest(label(item), known)}")
            at = self.items.index(item)
            while at in positions:
                at = self._next_equal(at)
            if at < 0:
                raise IllegalChoiceError(f"{label(whole)} has {label(item)} more often than {name!r} offers it.")
            positions.append(at)
        return positions

    def still_wanted(self, whole: list[int]) -> list[Any]:
        """Return the items of a whole answer, given by their positions, that are not yet picked."""
        wanted = [self._firsts[at] for at in whole]
        for at in self.positions:
            if self._firsts[at] in wanted:
                wanted.remove(self._firsts[at])
        return [self.items[at] for at in wanted]

    def follow(self, whole: list[int]) -> None:
        """Make the remaining picks of a whole answer, given by the positions of its items."""
        while self.options:
            wanted = self.still_wanted(whole)
            self.take(self.options.index(wanted[0]) if wanted else len(self.offered))

    def _take_offered(self, pick: int) -> None:
        at = self.offered[pick]
        self.positions.append(at)
        self.picked.append(self.items[at])
        following = self._next_equal(at)
        if following < 0:
            self.offered.pop(pick)
        else:
            self.offered[pick] = following

    def _next_equal(self, at: int) -> int:
        """Return the position of the next item that is equal to this one, or -1."""
        for later in range(at + 1, len(self.items)):
            if self._firsts[later] == self._firsts[at]:
                return later
        return -1

    def _list_options(self) -> None:
        self.options = [self.items[at] for at in self.offered]
        if len(self.picked) >= self.at_least:
            self.options.append(None)


def series_of_several(name: str, options: Iterable[Any], count: Any, at_least: Any, at_most: Any) -> PickSeries:
    """Return the series for the arguments of `choose_several`, or raise a `RulesError`."""
    items = _items_of(name, options)
    if count is not None:
        if at_least != 0 or at_most is not None:
            raise RulesError(f"The decision {name!r} takes either a count, or at_least and at_most, but not both.")
        at_least = at_most = count
    low = _whole_number(name, at_least)
    high = max(low, len(items), 1) if at_most is None else _whole_number(name, at_most)
    if low > high:
        raise RulesError(f"The decision {name!r} cannot take at least {low} and at most {high}.")
    return PickSeries(items, low, high, False)


def series_of_order(name: str, options: Iterable[Any]) -> PickSeries:
    """Return the series that puts `options` in order."""
    items = _items_of(name, options)
    return PickSeries(items, len(items), len(items), True)


def describe_bounds(at_least: int, at_most: int) -> str:
    """Return how many may be chosen, as in "3", "up to 3" or "1 to 3"."""
    return str(at_most) if at_least == at_most else f"{at_least or 'up'} to {at_most}"


def _items_of(name: str, options: Iterable[Any]) -> list[Any]:
    items = to_new_list(options)
    for item in items:
        if item is None:
            raise RulesError(f"None cannot be an option of {name!r}: it is the answer that means enough.")
    return items


def _whole_number(name: str, number: Any) -> int:
    """Return how many to choose. Less than none is none, as in discarding down to three cards from two."""
    if not isinstance(number, int) and not hasattr(number, "__index__"):
        raise RulesError(f"The decision {name!r} needs a whole number for how many to choose, not {number!r}.")
    return max(0, int(number))
