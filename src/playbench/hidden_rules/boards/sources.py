"""The generators of boards. For one seed, they make the draws of the labs' engine in the same order."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Final, TypeVar

from playbench import InputError
from playbench.hidden_rules.boards.composites import Composite
from playbench.hidden_rules.boards.conditions import Condition
from playbench.hidden_rules.boards.images import features_of
from playbench.hidden_rules.grid import CELLS
from playbench.hidden_rules.limits import MOST_PIECES
from playbench.hidden_rules.luck import Luck, derived_seed
from playbench.hidden_rules.pieces import COLORS, SHAPES, Board, Features, Look, Piece, plain_look

T = TypeVar("T")

Span = tuple[int, int]
"""The least and the most."""

_MOST_TRIES: Final = 1000
_FAMILY_SAMPLE: Final = 2000


class BoardSource:
    """It never changes, so any number of players can share it."""

    condition: Condition | None = None

    def dealt(self, seed: int | None = None) -> Iterator[Board]:
        """Board after board, without end. This alone is public."""
        luck = Luck(seed)
        return (self.deal(luck, number) for number in itertools.count())

    def under(self, condition: Condition) -> "BoardSource":
        """The same, but for training or for testing."""
        raise InputError("A condition shapes random boards, so it cannot apply to boards from files.")

    def deal(self, luck: Luck, number: int = 0) -> Board:
        """The next board, after `number` others."""
        raise NotImplementedError

    def looks(self) -> list[Look] | None:
        """All that its pieces can have; None if they are too many to list."""
        raise NotImplementedError

    def typical_looks(self) -> list[Look]:
        """The same; or if they are too many, a large sample that is always the same."""
        return self.looks() or []

    def features(self) -> Features:
        raise NotImplementedError

    def most_pieces(self) -> int:
        raise NotImplementedError


@dataclass(frozen=True)
class PlainBoards(BoardSource):
    """Coloured shapes. A number of different shapes or colours that is 0 is left to chance."""

    pieces: Span = (9, 9)
    different_shapes: Span = (0, 0)
    different_colors: Span = (0, 0)
    shapes: tuple[str, ...] = SHAPES
    colors: tuple[str, ...] = COLORS
    is_crowded: bool = False
    condition: Condition | None = None

    def __post_init__(self) -> None:
        _verify_span("pieces", self.pieces, MOST_PIECES if self.is_crowded else len(CELLS))
        _verify_span("different shapes", self.different_shapes, MOST_PIECES)
        _verify_span("different colors", self.different_colors, MOST_PIECES)
        _verify_variety("shapes", self.different_shapes[0], self.shapes, self.pieces[1])
        _verify_variety("colors", self.different_colors[0], self.colors, self.pieces[1])

    def under(self, condition: Condition) -> BoardSource:
        return replace(self, condition=condition)

    def deal(self, luck: Luck, number: int = 0) -> Board:
        count = luck.between(*self.pieces)
        different_shapes, different_colors = luck.between(*self.different_shapes), luck.between(*self.different_colors)
        _verify_variety("shapes", different_shapes, self.shapes, count)
        _verify_variety("colors", different_colors, self.colors, count)
        named = self.condition.cells() if self.condition else None

        def draw() -> Board:
            cells = self._cells(luck, count, named)
            shapes = _fill(luck, count, self.shapes, different_shapes)
            colors = _fill(luck, count, self.colors, different_colors)
            return tuple(map(Piece, range(count), cells, map(plain_look, shapes, colors)))

        return _first_admitted(draw, self.condition if named is None else None)

    def looks(self) -> list[Look]:
        return [plain_look(shape, color) for shape in self.shapes for color in self.colors]

    def features(self) -> Features:
        return {"shape": self.shapes, "color": self.colors}

    def most_pieces(self) -> int:
        return self.pieces[1]

    def _cells(self, luck: Luck, count: int, named: list[int] | None) -> list[int]:
        """`named` are those that a condition is about."""
        is_testing = self.condition is not None and self.condition.is_testing
        free = CELLS if named is None or is_testing else [cell for cell in CELLS if cell not in named]
        if len(free) < (min(count, 1) if self.is_crowded else count):
            raise InputError(f"The condition leaves {len(free)} cells, which is too few for {count} pieces.")
        cells = sorted([luck.pick(free) for _ in range(count)] if self.is_crowded else luck.take(free, count))
        if named and is_testing and cells and not set(named) & set(cells):
            at = luck.below(count)
            cells[at] = luck.pick(named)
        return sorted(cells)


@dataclass(frozen=True)
class ImageBoards(BoardSource):
    pieces: Span
    images: tuple[Look | Composite, ...]
    tables: Features | None = None
    """All that the images' tables hold. Composites have none."""
    condition: Condition | None = None

    def __post_init__(self) -> None:
        _verify_span("pieces", self.pieces, len(CELLS))

    def under(self, condition: Condition) -> BoardSource:
        return replace(self, condition=condition)

    def deal(self, luck: Luck, number: int = 0) -> Board:
        count = luck.between(*self.pieces)

        def draw() -> Board:
            cells = sorted(luck.take(CELLS, count))
            return tuple(Piece(at, cell, self._look(luck)) for at, cell in enumerate(cells))

        return _first_admitted(draw, self.condition)

    def looks(self) -> list[Look] | None:
        if any(isinstance(image, Composite) and image.is_family for image in self.images):
            return None
        return [image if isinstance(image, Look) else image.look() for image in self.images]

    def features(self) -> Features:
        return features_of(look.properties for look in self.typical_looks()) if self.tables is None else self.tables

    def typical_looks(self) -> list[Look]:
        luck = Luck(1)
        return self.looks() or list(dict.fromkeys(self._look(luck) for _ in range(_FAMILY_SAMPLE)))

    def most_pieces(self) -> int:
        return self.pieces[1]

    def _look(self, luck: Luck) -> Look:
        image = luck.pick(self.images)
        return image if isinstance(image, Look) else image.draw(luck)


@dataclass(frozen=True)
class PresetBoards(BoardSource):
    """Boards from files, round and round."""

    boards: tuple[Board, ...]
    is_shuffled: bool = False
    """Whether each pass has an order of its own, which follows from the seed, so that a series can be resumed."""
    shapes: tuple[str, ...] = SHAPES
    colors: tuple[str, ...] = COLORS

    def deal(self, luck: Luck, number: int = 0) -> Board:
        passes, at = divmod(number, len(self.boards))
        if not self.is_shuffled:
            return self.boards[at]
        return Luck(derived_seed(luck.seed, passes)).take(self.boards, at + 1)[at]

    def looks(self) -> list[Look]:
        return list(dict.fromkeys(piece.look for board in self.boards for piece in board))

    def features(self) -> Features:
        found = features_of(look.properties for look in self.looks())
        pools = {"shape": self.shapes, "color": self.colors}
        return {key: tuple(dict.fromkeys(pools.get(key, ()) + found.get(key, ()))) for key in {**pools, **found}}

    def most_pieces(self) -> int:
        return max(map(len, self.boards))


def _fill(luck: Luck, count: int, pool: Sequence[T], different: int) -> list[T]:
    """`count` values, of which exactly so many are `different`, unless that is 0."""
    if not different:
        return [luck.pick(pool) for _ in range(count)]
    slots = [luck.below(different) for _ in range(count)]
    for value, slot in enumerate(luck.take(range(count), different)):
        slots[slot] = value
    chosen = sorted(luck.take(range(len(pool)), different))
    return [pool[chosen[slot]] for slot in slots]


def _first_admitted(draw: Callable[[], Board], condition: Condition | None) -> Board:
    if condition is None:
        return draw()
    for _ in range(_MOST_TRIES):
        if condition.admits(board := draw()):
            return board
    purpose = "testing" if condition.is_testing else "training"
    raise InputError(f"None of {_MOST_TRIES:,} boards would do for {purpose} under {condition.rules.name}.")


def _verify_span(what: str, span: Span, most: int) -> None:
    low, high = span
    if not 0 <= low <= high <= most:
        asked = low if low == high else f"from {low} to {high}"
        raise InputError(f"A board can have from 0 to {most:,} {what}, not {asked}.")


def _verify_variety(what: str, different: int, pool: Sequence[str], count: int) -> None:
    if not pool or different > min(len(pool), count):
        raise InputError(f"{count} pieces, with {len(pool)} {what} to choose from, cannot have {different} {what}.")
