"""Where boards come from: random plain pieces, random images, or JSON files.

For one seed, the generators make the same draws as the Rule Game server's, in the same order.
"""

import itertools
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import and_
from pathlib import Path
from typing import Any, Final, TypeVar

from playbench import InputError, read_text
from playbench.hidden_rules.board import (
    BUCKETS_IN,
    CELLS,
    COLORS,
    SHAPES,
    SIDE,
    Board,
    Features,
    Look,
    Piece,
    cell_at,
    parse_value,
    place_of,
    plain_look,
)
from playbench.hidden_rules.boards.images import Composite, features_of
from playbench.hidden_rules.files import MAX_DATA_BYTES, MAX_PIECES
from playbench.hidden_rules.interpreter import tried_by
from playbench.hidden_rules.java_random import JavaRandom, derive_seed
from playbench.hidden_rules.language.rules import RuleSet

T = TypeVar("T")
Span = tuple[int, int]
"""A minimum and a maximum."""
_MAX_TRIES: Final = 1000
_FAMILY_SAMPLE: Final = 2000


@dataclass(frozen=True)
class Condition:
    """A condition that keeps some pieces off the boards for training, and puts them on those for testing.

    A piece meets a row of `rules` if, for some bucket, all the row's atoms allow it.
    """

    rules: RuleSet
    is_testing: bool

    def admits(self, board: Board) -> bool:
        is_met = any(
            reduce(and_, verdicts)
            for row in self.rules.rows
            for verdicts in zip(*(tried_by(atom, board, ()) for atom in row.atoms), strict=True)
        )
        return is_met == self.is_testing

    def cells(self) -> list[int] | None:
        """Return the cells that the condition names, if it is only about places. A board can then be drawn to fit."""
        atom, *others = self.rules.atoms
        if others or not atom.places or any(key in ("shape", "color") for _, key, _ in atom.written):
            return None
        cells = [cell for cell in CELLS if all(places.cells >> cell & 1 for places in atom.places)]
        return cells if cells or not self.is_testing else None


# Boards as JSON.


def read_board(file: Path, look_of: Callable[[str], Look]) -> Board:
    """Read a board's JSON file, ignoring whatever follows the closing brace. `look_of` finds an image by its key."""
    text = read_text(file, MAX_DATA_BYTES)
    try:
        data, _ = json.JSONDecoder().raw_decode(text, len(text) - len(text.lstrip()))
    except json.JSONDecodeError as error:
        raise InputError(f"{file}, line {error.lineno}, column {error.colno}: not JSON ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise InputError(f"{file} is nested too deeply, or has too long a number, to be a board.") from None
    return board_from(data, look_of, str(file))


def board_from(data: object, look_of: Callable[[str], Look], source: str = "The board") -> Board:
    entries = data.get("value") if isinstance(data, dict) else None
    if not isinstance(entries, list):
        raise InputError(f'{source} must list its pieces like this: {{"value": [{{"id": 0, "x": 1, ...}}]}}.')
    if len(entries) > MAX_PIECES:
        raise InputError(f"{source} has more than the limit of {MAX_PIECES:,} pieces.")
    pieces = []
    for number, entry in enumerate(entries):
        try:
            pieces.append(_piece(entry, number, look_of))
        except InputError as error:
            raise InputError(f"{source}, piece {number + 1}: {error}") from None
    return tuple(pieces)


def piece_as_json(piece: Piece, allowed: int | None = None, label: str = "") -> dict[str, Any]:
    """Return a piece as JSON, with the keys in the Rule Game server's order."""
    look, (x, y) = piece.look, place_of(piece.cell)
    entry: dict[str, Any]
    if look.image:
        entry = {"id": piece.id, "x": x, "y": y, "image": look.image}
    else:
        entry = {"id": piece.id, "color": look.properties["color"], "shape": look.properties["shape"], "x": x, "y": y}
    if label:
        entry["label"] = label
    if allowed is not None:
        entry["buckets"] = list(BUCKETS_IN[allowed])
    return entry | {key: value for key, value in look.fields.items() if key not in entry} if look.image else entry


def _piece(entry: object, number: int, look_of: Callable[[str], Look]) -> Piece:
    if not isinstance(entry, dict):
        raise InputError("it must be an object with id, x, y, and shape and color or an image.")
    x, y = _whole(entry, "x"), _whole(entry, "y")
    if not (1 <= x <= SIDE and 1 <= y <= SIDE):
        raise InputError(f"x and y are from 1 to {SIDE}, not {x} and {y}.")
    is_image = entry.get("image") is not None
    look = look_of(_text(entry, "image")) if is_image else plain_look(_text(entry, "shape"), _text(entry, "color"))
    return Piece(_whole(entry, "id") if "id" in entry else number, cell_at(x, y), look)


def _whole(entry: dict[str, Any], key: str) -> int:
    value = entry.get(key)
    number = parse_value(str(value).strip().removesuffix(".0"))
    if not isinstance(number, int):
        raise InputError(f"{key} must be a whole number, not {json.dumps(value)[:40]}.")
    return number


def _text(entry: dict[str, Any], key: str) -> str:
    value = entry.get(key)
    if type(value) not in (str, int) or not str(value).strip():
        raise InputError(f"{key} must be a name, not {json.dumps(value)[:40]}.")
    return str(value).strip()


# Generators.


class BoardSource:
    """A generator of boards. It never changes, so any number of players can share it."""

    condition: Condition | None = None

    def dealt(self, seed: int | None = None) -> Iterator[Board]:
        """Yield one board after another, without end. This is the only public method."""
        rng = JavaRandom(seed)
        return (self.deal(rng, number) for number in itertools.count())

    def under(self, condition: Condition) -> "BoardSource":
        """Return the same source under a condition for training or testing."""
        raise InputError("A condition shapes random boards, so it cannot apply to boards from files.")

    def deal(self, rng: JavaRandom, number: int = 0) -> Board:
        """Deal the next board, after `number` others."""
        raise NotImplementedError

    def looks(self) -> list[Look] | None:
        """Return every look that its pieces can have, or None if they are too many to list."""
        raise NotImplementedError

    def typical_looks(self) -> list[Look]:
        """Return every look, or if they are too many, a large sample that is always the same."""
        return self.looks() or []

    def features(self) -> Features:
        raise NotImplementedError

    def max_pieces(self) -> int:
        raise NotImplementedError


@dataclass(frozen=True)
class PlainBoards(BoardSource):
    """Random boards of coloured shapes. A number of different shapes or colours that is 0 is left to chance."""

    pieces: Span = (9, 9)
    different_shapes: Span = (0, 0)
    different_colors: Span = (0, 0)
    shapes: tuple[str, ...] = SHAPES
    colors: tuple[str, ...] = COLORS
    is_crowded: bool = False
    condition: Condition | None = None

    def __post_init__(self) -> None:
        _verify_span("pieces", self.pieces, MAX_PIECES if self.is_crowded else len(CELLS))
        _verify_span("different shapes", self.different_shapes, MAX_PIECES)
        _verify_span("different colors", self.different_colors, MAX_PIECES)
        _verify_variety("shapes", self.different_shapes[0], self.shapes, self.pieces[1])
        _verify_variety("colors", self.different_colors[0], self.colors, self.pieces[1])

    def under(self, condition: Condition) -> BoardSource:
        return replace(self, condition=condition)

    def deal(self, rng: JavaRandom, number: int = 0) -> Board:
        count = rng.between(*self.pieces)
        different_shapes, different_colors = rng.between(*self.different_shapes), rng.between(*self.different_colors)
        _verify_variety("shapes", different_shapes, self.shapes, count)
        _verify_variety("colors", different_colors, self.colors, count)
        named = self.condition.cells() if self.condition else None

        def draw() -> Board:
            cells = self._cells(rng, count, named)
            shapes = _fill(rng, count, self.shapes, different_shapes)
            colors = _fill(rng, count, self.colors, different_colors)
            return tuple(map(Piece, range(count), cells, map(plain_look, shapes, colors)))

        return _first_admitted(draw, self.condition if named is None else None)

    def looks(self) -> list[Look]:
        return [plain_look(shape, color) for shape in self.shapes for color in self.colors]

    def features(self) -> Features:
        return {"shape": self.shapes, "color": self.colors}

    def max_pieces(self) -> int:
        return self.pieces[1]

    def _cells(self, rng: JavaRandom, count: int, named: list[int] | None) -> list[int]:
        """Draw the cells for a board's pieces. `named` are the cells that a condition is about."""
        is_testing = self.condition is not None and self.condition.is_testing
        free = CELLS if named is None or is_testing else [cell for cell in CELLS if cell not in named]
        if len(free) < (min(count, 1) if self.is_crowded else count):
            raise InputError(f"The condition leaves {len(free)} cells, which is too few for {count} pieces.")
        cells = sorted([rng.pick(free) for _ in range(count)] if self.is_crowded else rng.take(free, count))
        if named and is_testing and cells and not set(named) & set(cells):
            at = rng.below(count)
            cells[at] = rng.pick(named)
        return sorted(cells)


@dataclass(frozen=True)
class ImageBoards(BoardSource):
    """Random boards of images."""

    pieces: Span
    images: tuple[Look | Composite, ...]
    tables: Features | None = None
    """All the values in the images' tables of properties. Composites have no tables."""
    condition: Condition | None = None

    def __post_init__(self) -> None:
        _verify_span("pieces", self.pieces, len(CELLS))

    def under(self, condition: Condition) -> BoardSource:
        return replace(self, condition=condition)

    def deal(self, rng: JavaRandom, number: int = 0) -> Board:
        count = rng.between(*self.pieces)

        def draw() -> Board:
            cells = sorted(rng.take(CELLS, count))
            return tuple(Piece(at, cell, self._look(rng)) for at, cell in enumerate(cells))

        return _first_admitted(draw, self.condition)

    def looks(self) -> list[Look] | None:
        if any(isinstance(image, Composite) and image.is_family for image in self.images):
            return None
        return [image if isinstance(image, Look) else image.look() for image in self.images]

    def features(self) -> Features:
        return features_of(look.properties for look in self.typical_looks()) if self.tables is None else self.tables

    def typical_looks(self) -> list[Look]:
        rng = JavaRandom(1)
        return self.looks() or list(dict.fromkeys(self._look(rng) for _ in range(_FAMILY_SAMPLE)))

    def max_pieces(self) -> int:
        return self.pieces[1]

    def _look(self, rng: JavaRandom) -> Look:
        image = rng.pick(self.images)
        return image if isinstance(image, Look) else image.draw(rng)


@dataclass(frozen=True)
class PresetBoards(BoardSource):
    """Boards from files, dealt in a cycle."""

    boards: tuple[Board, ...]
    is_shuffled: bool = False
    """Whether each pass has an order of its own, which follows from the seed, so that a series can be resumed."""
    shapes: tuple[str, ...] = SHAPES
    colors: tuple[str, ...] = COLORS

    def deal(self, rng: JavaRandom, number: int = 0) -> Board:
        passes, at = divmod(number, len(self.boards))
        if not self.is_shuffled:
            return self.boards[at]
        return JavaRandom(derive_seed(rng.seed, passes)).take(self.boards, at + 1)[at]

    def looks(self) -> list[Look]:
        return list(dict.fromkeys(piece.look for board in self.boards for piece in board))

    def features(self) -> Features:
        found = features_of(look.properties for look in self.looks())
        pools = {"shape": self.shapes, "color": self.colors}
        return {key: tuple(dict.fromkeys(pools.get(key, ()) + found.get(key, ()))) for key in {**pools, **found}}

    def max_pieces(self) -> int:
        return max(map(len, self.boards))


def _fill(rng: JavaRandom, count: int, pool: Sequence[T], different: int) -> list[T]:
    """Draw `count` values, of which exactly so many are `different`, unless that is 0."""
    if not different:
        return [rng.pick(pool) for _ in range(count)]
    slots = [rng.below(different) for _ in range(count)]
    for value, slot in enumerate(rng.take(range(count), different)):
        slots[slot] = value
    chosen = sorted(rng.take(range(len(pool)), different))
    return [pool[chosen[slot]] for slot in slots]


def _first_admitted(draw: Callable[[], Board], condition: Condition | None) -> Board:
    if condition is None:
        return draw()
    for _ in range(_MAX_TRIES):
        if condition.admits(board := draw()):
            return board
    purpose = "testing" if condition.is_testing else "training"
    raise InputError(f"None of {_MAX_TRIES:,} boards would do for {purpose} under {condition.rules.name}.")


def _verify_span(what: str, span: Span, most: int) -> None:
    low, high = span
    if not 0 <= low <= high <= most:
        asked = low if low == high else f"from {low} to {high}"
        raise InputError(f"A board can have from 0 to {most:,} {what}, not {asked}.")


def _verify_variety(what: str, different: int, pool: Sequence[str], count: int) -> None:
    if not pool or different > min(len(pool), count):
        raise InputError(f"{count} pieces, with {len(pool)} {what} to choose from, cannot have {different} {what}.")
