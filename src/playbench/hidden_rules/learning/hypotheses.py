"""The learner's hypotheses about which pieces can move, and which buckets take them."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import combinations, permutations
from math import factorial
from typing import Final

from playbench.hidden_rules.board import (
    BUCKETS,
    CELLS,
    ORDERS,
    SIDE,
    Board,
    Order,
    Piece,
    bits_of,
    first_in_order,
    nearby,
    order_by,
    place_of,
)
from playbench.hidden_rules.interpreter import Drop

Drops = Sequence[Drop]
Kind = Callable[[Piece, Drops], Hashable]
Origin = Callable[[Piece, Drops], int | None]
"""The bucket that the others are counted from, clockwise; None if there is none yet."""

SET_PRIOR: Final = [(0.0, 0.15, 0.04, 0.01, 0.12)[buckets.bit_count()] for buckets in range(16)]
"""How likely each set of buckets is before any evidence: a single one is likeliest."""
_DOUBTS: Final = (0.006, 0.15, 0.45, 0.8)
"""The chance that a kind follows no rule, by how often it has surprised. So one exception is not fatal."""
_BY_LUCK: Final = 0.3

MAX_VALUES: Final = 5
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


def sets_fitting(evidence: int) -> list[int]:
    """Return the sets of buckets that fit some evidence.

    `evidence` has four bits for the buckets that took a kind, four for those that refused it, and its surprises.
    """
    taken, refused = evidence & 15, evidence >> 4 & 15
    return [buckets for buckets in range(1, 16) if buckets & taken == taken and not buckets & refused]


def _strict_chances(evidence: int) -> list[float]:
    fitting = sets_fitting(evidence)
    total = sum(SET_PRIOR[buckets] for buckets in fitting) or 1.0
    return [sum(SET_PRIOR[buckets] for buckets in fitting if buckets >> one & 1) / total for one in BUCKETS]


_STRICT: Final = list(map(_strict_chances, range(256)))
_CHANCES: Final = [
    [doubt * _BY_LUCK + (1 - doubt) * one for one in chances] for doubt in _DOUBTS for chances in _STRICT
]


class BucketHypothesis:
    """A hypothesis about which buckets take a piece.

    It sorts moves into kinds, such as "a red piece" or "every third move", and holds that each kind has a set of
    buckets of its own, counted from the top left or from some other bucket. So it stands for all the rules that give
    each kind one of the 15 sets, and weighs them all at once by keeping what was taken and refused.
    """

    def __init__(self, words: str, weight: float, kind: Kind, origin: Origin | None = None) -> None:
        self.words, self.weight = words, weight
        self.surprises = 0
        self.evidence: dict[Hashable, int] = {}
        self._kind, self._origin = kind, origin

    def sort(self, piece: Piece, drops: Drops) -> tuple[Hashable, int]:
        """Return the kind of a move, and its origin. Moves that lack an origin are a kind of their own."""
        origin = self._origin(piece, drops) if self._origin else 0
        return ("first", 0) if origin is None else (self._kind(piece, drops), origin)

    def chances(self, piece: Piece, drops: Drops) -> list[float]:
        """Return the chance that each bucket takes the piece."""
        kind, origin = self.sort(piece, drops)
        chances = _CHANCES[self.evidence.get(kind, 0)]
        return chances[-origin:] + chances[:-origin]

    def weigh(self, piece: Piece, drops: Drops, bucket: int, was_taken: bool) -> None:
        kind, origin = self.sort(piece, drops)
        known, step = self.evidence.get(kind, 0), (bucket - origin) % 4
        self.weight *= _CHANCES[known][step] if was_taken else 1 - _CHANCES[known][step]
        if _STRICT[known & 255][step] == (not was_taken):
            known = min((known >> 8) + 1, len(_DOUBTS) - 1) << 8  # what it knew of this kind was wrong
            self.surprises += 1
        self.evidence[kind] = known | 1 << (step if was_taken else step + 4)


def bucket_hypotheses(properties: Sequence[str]) -> list[BucketHypothesis]:
    """Return the hypotheses about buckets. The simpler one is to put into words, the higher its prior."""
    hypotheses = [
        BucketHypothesis("is always the same", 4, _any),
        *_by_look(properties),
        *_by_place(),
        *_by_sequence(properties),
    ]
    return [
        *hypotheses,
        BucketHypothesis(
            "follows no pattern that is plain yet", 1e-4, lambda piece, drops: (piece.cell, piece.id, len(drops))
        ),
    ]


def _by_look(properties: Sequence[str]) -> Iterator[BucketHypothesis]:
    share = 2 / max(len(properties), 2)
    for name in properties:
        yield BucketHypothesis(f"goes by {name}", 4 * share, _property(name))
        for words, place in list(_PLACES.items())[:3]:
            yield BucketHypothesis(f"goes by {name} and {words}", 0.02 * share, _both(_property(name), place))
        yield BucketHypothesis(f"is counted from the nearest, by {name}", 0.05 * share, _property(name), _nearest)
    for one, other in combinations(properties[:4], 2):
        yield BucketHypothesis(f"goes by {one} and {other}", 0.3 * share, _both(_property(one), _property(other)))
        for first, second in (one, other), (other, one):
            yield BucketHypothesis(f"goes by {first} and {second} in turn", 0.02 * share, _in_turn(first, second))


def _by_place() -> Iterator[BucketHypothesis]:
    yield BucketHypothesis("goes by which is nearest", 2, _any, _nearest)
    for (words, place), weight in zip(
        _PLACES.items(), (0.5, 0.5, 0.5, 0.2, 0.2, 0.1, 0.1, 0.05, 0.05, 0.02), strict=True
    ):
        yield BucketHypothesis(f"goes by {words}", weight, place)


def _by_sequence(properties: Sequence[str]) -> Iterator[BucketHypothesis]:
    share = 2 / max(len(properties), 2)
    yield BucketHypothesis("is a fixed step from the last", 2, _any, _latest)
    yield BucketHypothesis(
        "is a fixed step from the last, and at first the nearest", 0.1, _is_first, _else_nearest(_latest)
    )
    yield BucketHypothesis("goes by the last bucket", 0.3, _latest)
    yield BucketHypothesis("goes by the number of the move", 0.05, lambda _, drops: len(drops))
    for period in 2, 3, 4:
        yield BucketHypothesis(f"repeats every {period} moves", 0.4, _beat(period))
    yield BucketHypothesis("is counted from the last, by two steps in turn", 0.05, _beat(2), _latest)
    yield BucketHypothesis("is counted from the nearest, by two steps in turn", 0.05, _beat(2), _nearest)
    for name in properties:
        own, previous = _property(name), _previous(name)
        alike = _latest_alike(name)
        yield BucketHypothesis(f"follows the last of the same {name}", 0.3 * share, _any, alike)
        yield BucketHypothesis(
            f"follows the last of its {name}, or is the nearest", 0.05 * share, _any, _else_nearest(alike)
        )
        yield BucketHypothesis(f"is counted from the last, by {name}", 0.1 * share, own, _latest)
        yield BucketHypothesis(f"goes by the {name} of the last piece", 0.1 * share, previous)
        yield BucketHypothesis(f"goes by whether the {name} has changed", 0.05 * share, _same(own, previous))
        yield BucketHypothesis(
            f"moves on by whether the {name} has changed", 0.05 * share, _same(own, previous), _latest
        )
        yield BucketHypothesis(f"goes by {name}, in two ways in turn", 0.02 * share, _both(own, _beat(2)))


def _place(kind: Callable[[int, int], Hashable]) -> Kind:
    kinds = {cell: kind(*place_of(cell)) for cell in CELLS}
    return lambda piece, _: kinds[piece.cell]


_PLACES: Final = {
    "left or right": _place(lambda x, y: x > 3),
    "top or bottom": _place(lambda x, y: y > 3),
    "quarter of the board": _place(lambda x, y: (x > 3, y > 3)),
    "row": _place(lambda x, y: y),
    "column": _place(lambda x, y: x),
    "odd or even row": _place(lambda x, y: y % 2),
    "odd or even column": _place(lambda x, y: x % 2),
    "the squares of a chessboard": _place(lambda x, y: (x + y) % 2),
    "distance from the edge": _place(lambda x, y: min(x, y, 7 - x, 7 - y)),
    "cell": _place(lambda x, y: (x, y)),
}


def _any(piece: Piece, drops: Drops) -> None:
    return None


def _nearest(piece: Piece, drops: Drops) -> int:
    return nearby(piece.cell)


def _latest(piece: Piece, drops: Drops) -> int | None:
    return drops[-1][1] if drops else None


def _latest_alike(name: str) -> Origin:
    def origin(piece: Piece, drops: Drops) -> int | None:
        value = piece.look.properties.get(name)
        return next((bucket for other, bucket in reversed(drops) if other.look.properties.get(name) == value), None)

    return origin


def _else_nearest(origin: Origin) -> Origin:
    return lambda piece, drops: nearby(piece.cell) if (found := origin(piece, drops)) is None else found


def _is_first(piece: Piece, drops: Drops) -> bool:
    return not drops


def _property(name: str) -> Kind:
    return lambda piece, _: piece.look.properties.get(name)


def _previous(name: str) -> Kind:
    return lambda _, drops: drops[-1][0].look.properties.get(name) if drops else None


def _beat(period: int) -> Kind:
    return lambda _, drops: len(drops) % period


def _both(one: Kind, other: Kind) -> Kind:
    return lambda piece, drops: (one(piece, drops), other(piece, drops))


def _same(own: Kind, previous: Kind) -> Kind:
    return lambda piece, drops: own(piece, drops) == previous(piece, drops) if drops else None


def _in_turn(*names: str) -> Kind:
    return lambda piece, drops: (len(drops) % 2, piece.look.properties.get(names[len(drops) % 2]))


# Which pieces can move.


class BoardState:
    """A board in mid-episode. A set of its pieces is the bits of their positions."""

    def __init__(self, pieces: Board, drops: Sequence[Drop]) -> None:
        self.pieces, self.drops = pieces, drops
        self.everything = (1 << len(pieces)) - 1
        self._groups: dict[str, dict[str | None, int]] = {}
        self._sifted: dict[PieceFilter, int] = {}
        self._fronts: dict[tuple[str, int], int] = {}

    def groups(self, name: str) -> dict[str | None, int]:
        """Return the pieces that have each value of a property."""
        if name not in self._groups:
            groups = self._groups[name] = {}
            for at, piece in enumerate(self.pieces):
                value = piece.look.properties.get(name)
                groups[value] = groups.get(value, 0) | 1 << at
        return self._groups[name]

    def last(self, name: str) -> str | None:
        return self.drops[-1][0].look.properties.get(name) if self.drops else None

    def movable(self, hypothesis: "PieceHypothesis") -> int:
        """Return the pieces that can move under a hypothesis. Filters and orders are cached, as many share one."""
        if (among := self._sifted.get(hypothesis.piece_filter)) is None:
            among = self._sifted[hypothesis.piece_filter] = hypothesis.piece_filter(self) or self.everything
        if not hypothesis.orders:
            return among
        order = hypothesis.orders[len(self.drops) % len(hypothesis.orders)]
        if (order, among) not in self._fronts:
            cells = {at: piece.cell for at, piece in enumerate(self.pieces) if among >> at & 1}
            first = first_in_order(_ORDERS[order], bits_of(cells.values()))
            self._fronts[order, among] = bits_of(at for at, cell in cells.items() if first >> cell & 1)
        return self._fronts[order, among]


PieceFilter = Callable[[BoardState], int]
"""Gives the pieces that have the right look. If there are none, all do."""


class PieceHypothesis:
    """A hypothesis about which pieces can move: of those with the right look, the ones that come first by place."""

    __slots__ = ("_looks", "orders", "piece_filter", "surprises", "weight")

    def __init__(self, looks: str, weight: float, piece_filter: PieceFilter, orders: tuple[str, ...] = ()) -> None:
        """Make one whose `orders` take turns."""
        self._looks, self.weight, self.piece_filter, self.orders = looks, weight, piece_filter, orders
        self.surprises = 0

    @property
    def words(self) -> str:
        return ", ".join(filter(None, [self._looks, " and then ".join(self.orders)])) or "in any order"


def piece_hypotheses(values: Mapping[str, Sequence[str]]) -> list[PieceHypothesis]:
    """Return the hypotheses about pieces, given the values that each property has been seen to have."""
    hypotheses = [PieceHypothesis("", 6, _all), *(PieceHypothesis("", 0.3, _all, (order,)) for order in _NAMES)]
    for one, other in zip(_NAMES[:8:2], _NAMES[1:8:2], strict=True):
        hypotheses += [PieceHypothesis("", 0.03, _all, (one, other)), PieceHypothesis("", 0.03, _all, (other, one))]
    for name, seen in values.items():
        for words, weight, piece_filter in _filters(name, seen):
            hypotheses.append(PieceHypothesis(words, weight, piece_filter))
            hypotheses += [PieceHypothesis(words, weight / 20, piece_filter, (order,)) for order in _NAMES[:5]]
    return hypotheses


def _filters(name: str, values: Sequence[str]) -> Iterator[tuple[str, float, PieceFilter]]:
    yield f"one {name} at a time", 0.2, lambda at: at.groups(name).get(at.last(name), 0)
    yield f"never the same {name} twice", 0.2, lambda at: at.everything & ~at.groups(name).get(at.last(name), 0)
    for sequence in permutations(values) if 1 < len(values) <= MAX_VALUES else ():
        words, weight = ", ".join(sequence).lower(), 0.7 / factorial(len(values))
        yield f"all of one {name} first ({words})", weight, _in_sequence(name, sequence, takes_turns=False)
        yield f"one of each {name} in turn ({words})", weight, _in_sequence(name, sequence, takes_turns=True)


def _in_sequence(name: str, sequence: tuple[str, ...], takes_turns: bool) -> PieceFilter:
    after: dict[str | None, tuple[str, ...]] = {
        value: sequence[at:] + sequence[:at] for at, value in enumerate(sequence, 1) if takes_turns
    }

    def piece_filter(position: BoardState) -> int:
        groups = position.groups(name)
        return next((groups[value] for value in after.get(position.last(name), sequence) if value in groups), 0)

    return piece_filter


def _all(position: BoardState) -> int:
    return position.everything
