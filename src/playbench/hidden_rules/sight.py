"""What a player is shown: all that an honest learner has to go by."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

from playbench.hidden_rules.codes import Code
from playbench.hidden_rules.episode import Episode
from playbench.hidden_rules.grid import BUCKETS, BUCKETS_IN, EVERY_BUCKET
from playbench.hidden_rules.interpreter import Drop
from playbench.hidden_rules.pieces import Board, Piece


class Outcome(NamedTuple):
    """An attempt and its answer."""

    piece: Piece
    bucket: int | None
    """None for a pick."""
    code: Code


class Sight:
    """One moment of a series, linked to those before it. It never changes."""

    __slots__ = ("before", "drops", "last", "movable", "pieces", "refused")

    def __init__(self, episode: Episode, before: "Sight | None" = None) -> None:
        """Make one when an episode begins, and one after each attempt on a piece."""
        self.before = before
        self.pieces: Board = episode.pieces
        self.drops: tuple[Drop, ...] = episode.drops
        """The pieces that have left this board, each with its bucket."""
        self.movable: tuple[bool, ...] | None = None if episode.is_free else tuple(map(bool, episode._allowed))
        """For each of `pieces`. Under free feedback it is not shown."""
        self.last: Outcome | None = None
        """The attempt that led here from `before`. None on a new board."""
        self.refused: Mapping[int, int] = {}
        """By a piece's id, the bits of the buckets that have been ruled out since a piece last left."""
        if before and episode.attempts and (piece := episode.attempts[-1].piece):
            _, bucket, code, _ = episode.attempts[-1]
            self.last = Outcome(piece, bucket, code)
            if code:
                buckets = EVERY_BUCKET if bucket is None or code == Code.IMMOVABLE else 1 << bucket
                self.refused = {**before.refused, piece.id: before.refused.get(piece.id, 0) | buckets}
            elif bucket is None:
                self.refused = before.refused

    def candidates(self) -> list[Piece]:
        """The pieces that are not shown to be stuck."""
        if self.movable is None:
            return list(self.pieces)
        return [piece for piece, can_move in zip(self.pieces, self.movable, strict=True) if can_move]

    def untried(self, piece: Piece) -> tuple[int, ...]:
        """The buckets that have not been ruled out for it."""
        return BUCKETS_IN[EVERY_BUCKET & ~self.refused.get(piece.id, 0)]

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def _seen_from(self, seat: int) -> dict[str, Any]:
        movable: Iterable[bool | None] = self.movable or [None] * len(self.pieces)
        return {
            "pieces": [
                _described(piece)
                | {"movable": can_move, "refused": [b for b in BUCKETS if b not in self.untried(piece)]}
                for piece, can_move in zip(self.pieces, movable, strict=True)
            ],
            "drops": [_described(piece) | {"bucket": bucket} for piece, bucket in self.drops],
        }


def moves_on_offer(sight: Sight) -> list[str]:
    """As the game names them: C2 puts piece C in bucket 2."""
    return [label + bucket for label in [piece.label for piece in sight.candidates()] for bucket in "0123"]


def move_named(sight: Sight, name: str) -> tuple[Piece, int]:
    label = name[:-1]
    return next(piece for piece in sight.pieces if piece.label == label), int(name[-1])


def _described(piece: Piece) -> dict[str, Any]:
    image = {"image": piece.look.image} if piece.look.image else {}
    return {**piece.look.properties, **image, "label": piece.label, "x": piece.x, "y": piece.y}
