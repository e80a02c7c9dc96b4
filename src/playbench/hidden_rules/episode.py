"""One board played under one rule, the codes for how it went, and what its player is shown."""

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import IntEnum
from typing import Any, Final, NamedTuple, Self

from playbench.hidden_rules.board import BUCKETS, BUCKETS_IN, EVERY_BUCKET, SIDE, Board, Piece, cell_at
from playbench.hidden_rules.interpreter import Drop, Interpreter, Judge
from playbench.hidden_rules.language.rules import RuleSet

PROTOCOL: Final = "8.060"
"""The version of the Rule Game server that ours answers like."""

_LEGEND_WIDTH: Final = 24


class Code(IntEnum):
    """The answer to an attempt or a command, numbered as on the Rule Game server."""

    ACCEPT = 0
    """The move was accepted, or the picked piece can move."""
    STALEMATE = 2
    """The rule allows no move on this board."""
    EMPTY_CELL = 3
    """There is no piece in that cell."""
    DENY = 4
    """The piece can move, but not to that bucket."""
    EXIT = 5
    """The client has ended its captive session."""
    NEW_GAME = 6
    """A new episode has begun, in a captive session."""
    IMMOVABLE = 7
    """The piece cannot move."""
    INVALID_COMMAND = -1
    """The captive protocol has no such command."""
    INVALID_ARGUMENTS = -2
    """A number is malformed or out of range."""
    INVALID_POS = -3
    """The Rule Game server's code for a place that is not on the board."""
    NO_GAME = -4
    """The episode is over."""
    INVALID_RULES = -5
    """The rule cannot be worked out, or no board can be made."""
    NO_SUCH_EPISODE = -6
    """The study has no such episode."""
    ATTEMPT_CNT_MISMATCH = -7
    """The client's count of the attempts so far is not the server's."""
    JUST_A_DISPLAY = -8
    """The reply only shows the board, and no attempt was made."""
    OUT_OF_TURN = -9
    """It is not this player's turn, or not their episode."""
    INVALID_OBJECT_ID = -10
    """No piece on the board has that id."""
    MULTIPLE_OBJECTS_IN_CELL = -11
    """The cell holds several pieces, so the move must name one by its id."""


class Finish(IntEnum):
    """Whether an episode has ended, and how. The engine gives the first three, and only a study gives the rest."""

    PLAYING = 0
    """The episode is still going on."""
    CLEARED = 1
    """Every piece has left the board."""
    STALEMATE = 2
    """Pieces are left, but the rule allows no move."""
    GIVEN_UP = 3
    """The participant gave up the rule."""
    LOST = 4
    """The participant ran out of attempts on a bonus board."""
    EARLY_WIN = 5
    """A long streak of accepted moves ended the series."""
    WALKED_AWAY = 6
    """The participant's time ran out."""
    ABANDONED = 7
    """Their partner's time ran out."""


class Attempt(NamedTuple):
    """A move or a pick that was counted."""

    piece: Piece | None
    """The piece that was tried, or None for the pick of an id that is not on the board."""
    bucket: int | None
    """The bucket that was tried, or None for a pick."""
    code: Code
    """The answer."""
    r_value: float
    """How many times likelier a success is for one who knows the rule than for a random player."""


class Episode:
    """One board, played under one rule.

    An episode knows the answers, so do not hand it to a program that is meant to learn them. Get `rules` from
    `load_rules` or `parse_rules`, and `board` from `load_boards`. A board is a tuple of pieces.
    """

    def __init__(self, rules: RuleSet | Judge, board: Board, is_free: bool = False) -> None:
        self.board = board
        """The pieces as they were dealt."""
        self.is_free = is_free
        """Whether feedback is free, which means that the player is not shown which pieces can move."""
        self._judge: Judge = Interpreter(rules) if isinstance(rules, RuleSet) else rules
        self.pieces = board
        """The pieces that are left."""
        self.drops: tuple[Drop, ...] = ()
        """The pieces that have left, in order, each paired with its bucket."""
        self.attempts: list[Attempt] = []
        """The attempts so far, in order."""
        self._allowed = self._judge.begin(board)
        """For each of `pieces`, the buckets that would take it now, as bits."""
        self.finish = Finish.PLAYING if any(self._allowed) else Finish.STALEMATE
        """Whether the episode has ended, and how."""

    def buckets(self) -> dict[int, tuple[int, ...]]:
        """Return the buckets that would take each piece now, by its id."""
        return {piece.id: BUCKETS_IN[allowed] for piece, allowed in zip(self.pieces, self._allowed, strict=True)}

    def attempt(self, piece_id: int, bucket: int | None = None) -> Code:
        """Try to move a piece to a bucket, from 0 to 3, and return the answer.

        Without a bucket, the attempt is a pick, which only asks whether the piece can move. If the rule cannot be
        worked out after the move, the episode ends in stalemate and an `InputError` is raised.
        """
        if self.finish:
            return Code.NO_GAME
        if piece_id < 0 or (bucket is not None and bucket not in BUCKETS):
            return Code.INVALID_ARGUMENTS
        for at, piece in enumerate(self.pieces):
            if piece.id == piece_id:
                return self._attempt_nth(at, bucket)
        if bucket is None:
            self.attempts.append(Attempt(None, None, Code.INVALID_OBJECT_ID, 0.0))
        return Code.INVALID_OBJECT_ID

    def attempt_at(self, x: int, y: int, bucket: int | None = None) -> Code:
        """Move or pick the piece in column `x` and row `y`, as `attempt` does. The bottom left cell is (1, 1)."""
        if self.finish:
            return Code.NO_GAME
        if not (1 <= x <= SIDE and 1 <= y <= SIDE) or (bucket is not None and bucket not in BUCKETS):
            return Code.INVALID_ARGUMENTS
        cell = cell_at(x, y)
        found = [at for at, piece in enumerate(self.pieces) if piece.cell == cell]
        if len(found) != 1:
            return Code.MULTIPLE_OBJECTS_IN_CELL if found else Code.EMPTY_CELL
        return self._attempt_nth(found[0], bucket)

    def __deepcopy__(self, memo: object) -> Self:
        """Return a copy that shares all else, since that is replaced and never changed."""
        twin = copy.copy(self)
        twin._judge, twin.attempts = self._judge.copy(), self.attempts.copy()
        return twin

    def _seen_from(self, seat: int) -> dict[str, object]:
        """Return the state by which two runs of a game are compared. No seat's view holds an episode."""
        return {"buckets": self.buckets(), "finish": self.finish}

    def _attempt_nth(self, at: int, bucket: int | None) -> Code:
        """Move or pick `pieces[at]`, for a caller who has checked that the attempt makes sense."""
        piece, allowed = self.pieces[at], self._allowed[at]
        if not allowed:
            code, r_value = Code.IMMOVABLE, 0.0
        elif bucket is None:
            code, r_value = Code.ACCEPT, 1.0
        else:
            code = Code.ACCEPT if allowed >> bucket & 1 else Code.DENY
            movable = len(self._allowed) - self._allowed.count(0)
            r_value = 4 * (len(self._allowed) if self.is_free else movable) / (movable * allowed.bit_count())
        self.attempts.append(Attempt(piece, bucket, code, r_value))
        if code is Code.ACCEPT and bucket is not None:
            self._remove(at, bucket)
        return code

    def _remove(self, at: int, bucket: int) -> None:
        self.drops += ((self.pieces[at], bucket),)
        self.pieces = self.pieces[:at] + self.pieces[at + 1 :]
        self._allowed, self.finish = [0] * len(self.pieces), Finish.STALEMATE  # should the judge fail
        self._allowed = self._judge.accept(at, self.pieces, self.drops)
        self.finish = Finish.PLAYING if any(self._allowed) else Finish.STALEMATE if self.pieces else Finish.CLEARED


# What a player is shown.


class SeenAttempt(NamedTuple):
    """An attempt and its answer."""

    piece: Piece
    bucket: int | None
    """None for a pick."""
    code: Code


class PlayerView:
    """All that a player is shown at one moment of a series, linked to the views before it. It never changes."""

    __slots__ = ("before", "drops", "last", "movable", "pieces", "refused")

    def __init__(self, episode: Episode, before: "PlayerView | None" = None) -> None:
        """Make one when an episode begins, and one after each attempt on a piece."""
        self.before = before
        self.pieces: Board = episode.pieces
        self.drops: tuple[Drop, ...] = episode.drops
        """The pieces that have left this board, each with its bucket."""
        self.movable: tuple[bool, ...] | None = None if episode.is_free else tuple(map(bool, episode._allowed))
        """Whether each of `pieces` can move. Under free feedback that is not shown."""
        self.last: SeenAttempt | None = None
        """The attempt that led here from `before`. None on a new board."""
        self.refused: Mapping[int, int] = {}
        """By a piece's id, the bits of the buckets that have been ruled out since a piece last left."""
        if before and episode.attempts and (piece := episode.attempts[-1].piece):
            _, bucket, code, _ = episode.attempts[-1]
            self.last = SeenAttempt(piece, bucket, code)
            if code:
                buckets = EVERY_BUCKET if bucket is None or code == Code.IMMOVABLE else 1 << bucket
                self.refused = {**before.refused, piece.id: before.refused.get(piece.id, 0) | buckets}
            elif bucket is None:
                self.refused = before.refused

    def candidates(self) -> list[Piece]:
        """Return the pieces that are not shown to be stuck."""
        if self.movable is None:
            return list(self.pieces)
        return [piece for piece, can_move in zip(self.pieces, self.movable, strict=True) if can_move]

    def untried(self, piece: Piece) -> tuple[int, ...]:
        """Return the buckets that have not been ruled out for a piece."""
        return BUCKETS_IN[EVERY_BUCKET & ~self.refused.get(piece.id, 0)]

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def _seen_from(self, seat: int) -> dict[str, Any]:
        movable: Iterable[bool | None] = self.movable or [None] * len(self.pieces)
        return {
            "pieces": [
                _describe(piece)
                | {"movable": can_move, "refused": [b for b in BUCKETS if b not in self.untried(piece)]}
                for piece, can_move in zip(self.pieces, movable, strict=True)
            ],
            "drops": [_describe(piece) | {"bucket": bucket} for piece, bucket in self.drops],
        }


def moves_on_offer(view: PlayerView) -> list[str]:
    """Return the moves as the game names them: C2 puts piece C in bucket 2."""
    return [label + bucket for label in [piece.label for piece in view.candidates()] for bucket in "0123"]


def move_named(view: PlayerView, name: str) -> tuple[Piece, int]:
    label = name[:-1]
    return next(piece for piece in view.pieces if piece.label == label), int(name[-1])


def _describe(piece: Piece) -> dict[str, Any]:
    image = {"image": piece.look.image} if piece.look.image else {}
    return {**piece.look.properties, **image, "label": piece.label, "x": piece.x, "y": piece.y}


# Boards as text.


def format_board(
    pieces: Board, movable: Sequence[bool] | None = None, name: Callable[[Piece], str] = lambda piece: piece.label
) -> list[str]:
    """Return a grid of the pieces' names between the buckets, with a legend. Brackets mark the immovable."""
    cells: dict[int, str] = {}
    legend = []
    for piece, can_move in zip(pieces, movable or [True] * len(pieces), strict=True):
        mark = name(piece) if can_move else f"({name(piece)})"
        cells[piece.cell] = f"{cells[piece.cell]},{mark}" if piece.cell in cells else mark
        legend.append(f"{mark:^4} {_printable(str(piece.look)):{_LEGEND_WIDTH}}")
    width = max([4, *(len(text) + 1 for text in cells.values())])
    columns = range(1, SIDE + 1)
    rows = [f" {y} " + "".join(cells.get(cell_at(x, y), ".").center(width) for x in columns) + "   " for y in columns]
    top = "[0]" + " " * (SIDE * width) + "[1]"
    bottom = "[3]" + "".join(str(x).center(width) for x in columns) + "[2]"
    grid = [top, *reversed(rows), bottom]
    return [f"{line}   {' '.join(legend[at :: len(grid)])}".rstrip() for at, line in enumerate(grid)]


def format_view(view: PlayerView) -> list[str]:
    """Return the board as lines of text, and under it what has been taken and refused."""
    lines = format_board(view.pieces, view.movable)
    if view.drops:
        lines.append("Taken: " + ", ".join(f"{_printable(str(piece.look))} in {to}" for piece, to in view.drops))
    refusals = [
        f"{piece.label} by {' and '.join(map(str, BUCKETS_IN[buckets]))}"
        if view.untried(piece)
        else f"{piece.label} by all"
        for piece in view.pieces
        if (buckets := view.refused.get(piece.id))
    ]
    return [*lines, f"Refused: {', '.join(refusals)}"] if refusals else lines


def _printable(text: str) -> str:
    return text if text.isprintable() else ascii(text)
