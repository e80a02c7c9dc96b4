"""`Market`: goods for sale, with their prices and stock."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Any, ClassVar, Final, Generic, TypeVar

from playbench.core.chance import Chance, to_list
from playbench.core.errors import RulesError, nearest
from playbench.core.player import Player
from playbench.core.record import identifier
from playbench.core.serialize import label
from playbench.parts.rows import amount_of, by_name, columns_of, count_of, name_of, row_error

T = TypeVar("T")

_ANY: Final = "any"
_ANY_BUT_SAME: Final = "any_but_same"


class Market(Generic[T]):
    """Goods for sale, with their prices and stock.

    Each of the `resources` is an attribute of the players, and a column of the goods that holds a price. A good also
    has a `name`, and may have these columns:

    - `any_but_same`: an amount that is paid all in one resource, the most plentiful.
    - `any`: an amount that is paid one at a time, each from the resource that is then most plentiful.
    - `stock`: how many are for sale. A blank means no limit.
    - `max_stock`: the most that the stock can rise to.

    The resources' own columns are paid first, then `any_but_same`, and then `any`. Luck breaks ties. Methods take a
    good or its name.

    Make a market in `setup`. It is quicker to make one in `prepare`, and to copy it in `setup` with `Market(other)`.
    """

    def __init__(self, goods: Iterable[T] | Market[T], resources: Iterable[str] = ()) -> None:
        """Make a market of `goods`, or a quick copy of another market, such as one made in `prepare`."""
        if isinstance(goods, Market):
            self._goods: list[T] = goods._goods
            self._sheet: _MarketSheet = goods._sheet
            self._prices: list[_Price] = goods._prices
            self._stock: list[Any] = goods._stock.copy()
            return
        names = [resources] if isinstance(resources, str) else to_list(resources)
        if not names:
            raise RulesError('A market needs the resources to pay with, as in Market(goods, ["gold"]).')
        self._goods = to_list(goods)
        self._sheet = _MarketSheet(self._goods, [identifier(name) for name in names])
        self._prices = self._sheet.prices  # shared, so replaced rather than changed
        self._stock = [None] * len(self._goods)
        self.restock(lower=True)

    def __len__(self) -> int:
        """Return the number of different goods."""
        return len(self._goods)

    def __iter__(self) -> Iterator[T]:
        """Go through the goods, whether or not they are in stock."""
        return iter(self._goods)

    def __repr__(self) -> str:
        return f"market of {len(self._goods)}"

    # Prices and stock.

    def price(self, good: T | str) -> dict[str, Any]:
        """Return the amounts of a good's price that are not 0."""
        return self._prices[self._position(good)].amounts.copy()

    def set_price(self, good: T | str, /, **amounts: float) -> None:
        """Change the amounts named, as in `set_price("Bread", gold=2, any=1)`. The others stay."""
        at, columns = self._position(good), self._sheet.columns
        for name in amounts:
            if name not in columns:
                raise RulesError(f"A price cannot be in {name!r}. {nearest(name, columns)}")
        self._prices = self._prices.copy()
        self._prices[at] = self._sheet.price_of(self._prices[at].amounts | amounts | {"name": name_of(good)})

    def stock(self, good: T | str) -> int | Any:
        """Return how many of a good are left, or None if there is no limit."""
        return self._stock[self._position(good)]

    def set_stock(self, good: T | str, count: int | None) -> None:
        """Set a good's stock, which is kept from 0 to its `max_stock`. None lifts the limit."""
        self._set_stock(self._position(good), count)

    def add_stock(self, good: T | str, count: int) -> None:
        """Add to a limited stock, or take from it if `count` is negative."""
        at = self._position(good)
        if self._stock[at] is not None:
            self._set_stock(at, self._stock[at] + count)

    def restock(self, *goods: T | str, lower: bool = False) -> None:
        """Bring these goods, or all, back up to their first stock; with `lower`, also down to it."""
        for at in [self._position(good) for good in goods] or list(range(len(self._goods))):
            first, now = self._sheet.stock[at], self._stock[at]
            if lower or first is None or (now is not None and now < first):
                self._set_stock(at, first)

    def in_stock(self) -> list[T]:
        """Return the goods that are not sold out."""
        return [good for at, good in enumerate(self._goods) if self._stock[at] != 0]

    # Buying.

    def affordable(self, buyer: Player) -> list[T]:
        """Return the goods that are in stock, and that `buyer` could pay for."""
        held, stock, prices = self._held_by(buyer), self._stock, self._prices
        return [good for at, good in enumerate(self._goods) if stock[at] != 0 and prices[at].is_met_by(held)]

    def balance_after(self, buyer: Player, good: T | str, count: int = 1) -> dict[str, Any] | None:
        """Return what `buyer` would hold after `buy`, or None if the purchase would fail.

        It uses no luck, so a tie between resources goes to the first.
        """
        at, resources = self._position(good), self._sheet.resources
        left = self._left_after_buying(self._held_by(buyer), at, count)
        if left is None:
            return None
        gained = self._sheet.yields[at]
        return {name: left[number] + count * (name == gained) for number, name in enumerate(resources)}

    def buy(self, buyer: Player, good: T | str, count: int = 1, *, resolve: bool = False) -> bool:
        """Buy `count` of a good, and return True. If that is not possible, buy none and return False.

        A good that is named after a resource adds one of it. With `resolve`, `game.resolve(good, buyer)` is called for
        each one bought.
        """
        at, held, resources = self._position(good), self._held_by(buyer), self._sheet.resources
        left = self._left_after_buying(held, at, count)
        if left is None:
            return False
        if self._prices[at].is_flexible:  # only now, so that a failed purchase draws no random number
            left = self._prices[at].left_after_paying(held, count, buyer._game.chance) or left
        for number, name in enumerate(resources):
            if left[number] != held[number]:
                setattr(buyer, name, left[number])
        if self._stock[at] is not None:
            self._stock[at] -= count
        gained = self._sheet.yields[at]
        if gained in resources:
            setattr(buyer, gained, getattr(buyer, gained) + count)
        for _ in range(count if resolve else 0):
            buyer._game.resolve(self._goods[at], buyer)
        return True

    # Internals.

    def _position(self, good: object) -> int:
        positions = self._sheet.positions
        name = name_of(good)
        if name not in positions:
            raise RulesError(f"The market has no {label(name)!r}. {nearest(label(name), map(label, positions))}")
        return positions[name]

    def _held_by(self, buyer: Player) -> list[Any]:
        try:
            return [getattr(buyer, name) for name in self._sheet.resources]
        except AttributeError as error:
            raise RulesError(
                f"{label(buyer)} has no {error.name} to pay with. Declare it in the player's class: "
                f"`{error.name}: int = tracked(0)`."
            ) from None

    def _left_after_buying(self, held: list[Any], at: int, count: int) -> list[Any] | None:
        if count < 0:
            raise RulesError(f"Cannot buy {count} of {label(self._goods[at])}.")
        stock = self._stock[at]
        return None if stock is not None and stock < count else self._prices[at].left_after_paying(held, count, None)

    def _set_stock(self, at: int, count: Any) -> None:
        limit = self._sheet.max_stock[at]
        self._stock[at] = None if count is None else max(0, count if limit is None else min(count, limit))

    def _seen_from(self, seat: int) -> dict[str, Any]:
        goods = {
            name: {"price": self._prices[at].amounts, "stock": self._stock[at]}
            for name, at in self._sheet.positions.items()
        }
        return {"part": "market", "goods": goods}


class _MarketSheet:
    """A market as its sheet describes it. Each list has an entry for each good."""

    _is_immutable: ClassVar[bool] = True

    def __init__(self, goods: list[Any], resources: list[str]) -> None:
        self.resources = resources
        self.columns = [*resources, _ANY_BUT_SAME, _ANY]
        self.positions: dict[Any, int] = {name: at for at, name in enumerate(by_name(goods))}
        self._refuse_misspelt_columns(goods)
        self.prices = [self.price_of(good) for good in goods]
        self.stock: list[Any] = [count_of(good, "stock") for good in goods]
        self.max_stock: list[Any] = [count_of(good, "max_stock") for good in goods]
        self.yields = [identifier(label(name)) for name in self.positions]

    def price_of(self, good: Any) -> _Price:
        amounts = {column: amount_of(good, column, 0) for column in self.columns}
        return _Price(amounts | {_ANY: count_of(good, _ANY, 0)}, self.resources)

    def _refuse_misspelt_columns(self, goods: list[Any]) -> None:
        """Refuse a column that looks like a misspelt price, since ignoring it would give goods away."""
        present = list(dict.fromkeys([column for good in goods for column in columns_of(good)]))
        known = ["name", "stock", "max_stock", *self.columns]
        spare = [column for column in present if column not in known]
        for resource in self.resources:
            alike = [] if resource in present else get_close_matches(resource, spare, 1, 0.7)
            if alike:
                raise row_error(goods[0], alike[0], f"is {alike[0]!r} its price in {resource}? If so, head it so.")
        if goods and not any(column in present for column in self.columns):
            raise row_error(goods[0], "", f"it has no price. Add a column for {' or '.join(self.resources)}.")


class _Price:
    """The cost of a good: fixed amounts; then `any_but_same`, all from one resource; then `any`, mixed as need be.

    Holdings are lists, in the order of the market's resources.
    """

    _is_immutable: ClassVar[bool] = True

    def __init__(self, amounts: dict[str, Any], resources: list[str]) -> None:
        self.amounts: dict[str, Any] = {name: amount for name, amount in amounts.items() if amount}
        self._fixed = [(at, amounts[name]) for at, name in enumerate(resources) if name in self.amounts]
        self._same: Any = amounts.get(_ANY_BUT_SAME, 0)
        self._mixed: Any = amounts.get(_ANY, 0)
        self.is_flexible = bool(self._same or self._mixed)

    def is_met_by(self, held: list[Any]) -> bool:
        for resource, amount in self._fixed:
            if held[resource] < amount:
                return False
        return not self.is_flexible or self.left_after_paying(held, 1, None) is not None

    def left_after_paying(self, held: list[Any], count: int, chance: Chance | None) -> list[Any] | None:
        """Return what remains after paying `count` times, or None if that cannot be done.

        Each kind of amount is paid for all before the next, so no flexible part uses up what a stricter one needs.
        """
        left = held.copy()
        for resource, amount in self._fixed:
            left[resource] -= amount * count
            if left[resource] < 0:
                return None
        if self._same and not _pay(left, self._same, count, chance):
            return None
        if self._mixed and not _pay(left, 1, int(self._mixed) * count, chance):
            return None
        return left


def _pay(left: list[Any], amount: Any, times: int, chance: Chance | None) -> bool:
    """Take `amount` from the most plentiful resource, again and again. Without `chance`, a tie goes to the first."""
    for _ in range(times):
        most = max(left)
        if most < amount:
            return False
        if chance is None or left.count(most) == 1:
            left[left.index(most)] -= amount
        else:
            left[chance.pick([at for at in range(len(left)) if left[at] == most])] -= amount
    return True
