"""Ideas about which pieces can move: of those that have the right look, the ones that come first by place."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import permutations
from math import factorial
from typing import Final

from playbench.hidden_rules.grid import ORDERS, SIDE, Order, bits_of, front, order_by
from playbench.hidden_rules.interpreter import Drop
from playbench.hidden_rules.pieces import Board

MOST_VALUES: Final = 5
"""The most values of one property that are tried in every sequence."""

_ORDERS: Final[dict[str, Order]] = {
    "from the top": ORDERS["T"],
    "from the bottom": ORDERS["B"],
    "from the left": ORDERS["L"],
    "from the right": ORDERS["R"],
    "in reading order": ORDERS["L1"],
    "in reading order, backwards": ORDERS["L1"][::-1],
    "from the corners inwards": ORDERS["NearestObject"],
    "from the middle outwards": ORDERS["Farthest"],
    "row by row from the top right": ORDERS["L2"],
    "row by row from the bottom left": ORDERS["L2"][::-1],
    "column by column from the top right": ORDERS["L3"],
    "column by column from the bottom left": ORDERS["L3"][::-1],
    "column by column from the top left": ORDERS["L4"],
    "column by column from the bottom right": order_by(lambda x, y: y - SIDE * x),
}
_NAMES: Final = list(_ORDERS)


class Position:
    """A board in mid-episode. A set of its pieces is the bits of their positions."""

    def __init__(self, pieces: Board, drops: Sequence[Drop]) -> None:
        self.pieces, self.drops = pieces, drops
        self.everything = (1 << len(pieces)) - 1
        self._groups: dict[str, dict[str | None, int]] = {}
        self._sifted: dict[Sieve, int] = {}
        self._fronts: dict[tuple[str, int], int] = {}

    def groups(self, name: str) -> dict[str | None, int]:
        """The pieces that have each value of a property."""
        if name not in self._groups:
            groups = self._groups[name] = {}
            for at, piece in enumerate(self.pieces):
                value = piece.look.properties.get(name)
                groups[value] = groups.get(value, 0) | 1 << at
        return self._groups[name]

    def last(self, name: str) -> str | None:
        return self.drops[-1][0].look.properties.get(name) if self.drops else None

    def movable(self, idea: "PieceIdea") -> int:
        """Many ideas share a sieve or an order, so each is worked out once."""
        if (among := self._sifted.get(idea.sieve)) is None:
            among = self._sifted[idea.sieve] = idea.sieve(self) or self.everything
        if not idea.orders:
            return among
        order = idea.orders[len(self.drops) % len(idea.orders)]
        if (order, among) not in self._fronts:
            cells = {at: piece.cell for at, piece in enumerate(self.pieces) if among >> at & 1}
            first = front(_ORDERS[order], bits_of(cells.values()))
            self._fronts[order, among] = bits_of(at for at, cell in cells.items() if first >> cell & 1)
        return self._fronts[order, among]


Sieve = Callable[[Position], int]
"""The pieces that have the right look. If there are none, all do."""


class PieceIdea:
    __slots__ = ("_looks", "orders", "sieve", "surprises", "weight")

    def __init__(self, looks: str, weight: float, sieve: Sieve, orders: tuple[str, ...] = ()) -> None:
        """The `orders` take turns."""
        self._looks, self.weight, self.sieve, self.orders = looks, weight, sieve, orders
        self.surprises = 0

    @property
    def words(self) -> str:
        return ", ".join(filter(None, [self._looks, " and then ".join(self.orders)])) or "in any order"


def piece_ideas(values: Mapping[str, Sequence[str]]) -> list[PieceIdea]:
    """`values` are those that each property has been seen to have."""
    ideas = [PieceIdea("", 6, _all), *(PieceIdea("", 0.3, _all, (order,)) for order in _NAMES)]
    for one, other in zip(_NAMES[:8:2], _NAMES[1:8:2], strict=True):
        ideas += [PieceIdea("", 0.03, _all, (one, other)), PieceIdea("", 0.03, _all, (other, one))]
    for name, seen in values.items():
        for words, weight, sieve in _sieves(name, seen):
            ideas.append(PieceIdea(words, weight, sieve))
            ideas += [PieceIdea(words, weight / 20, sieve, (order,)) for order in _NAMES[:5]]
    return ideas


def _sieves(name: str, values: Sequence[str]) -> Iterator[tuple[str, float, Sieve]]:
    yield f"one {name} at a time", 0.2, lambda at: at.groups(name).get(at.last(name), 0)
    yield f"never the same {name} twice", 0.2, lambda at: at.everything & ~at.groups(name).get(at.last(name), 0)
    for sequence in permutations(values) if 1 < len(values) <= MOST_VALUES else ():
        words, weight = ", ".join(sequence).lower(), 0.7 / factorial(len(values))
        yield f"all of one {name} first ({words})", weight, _in_sequence(name, sequence, takes_turns=False)
        yield f"one of each {name} in turn ({words})", weight, _in_sequence(name, sequence, takes_turns=True)


def _in_sequence(name: str, sequence: tuple[str, ...], takes_turns: bool) -> Sieve:
    after: dict[str | None, tuple[str, ...]] = {
        value: sequence[at:] + sequence[:at] for at, value in enumerate(sequence, 1) if takes_turns
    }

    def sieve(position: Position) -> int:
        groups = position.groups(name)
        return next((groups[value] for value in after.get(position.last(name), sequence) if value in groups), 0)

    return sieve


def _all(position: Position) -> int:
    return position.everything
