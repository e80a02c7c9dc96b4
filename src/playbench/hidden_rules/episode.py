"""One board, played under one rule."""

import copy
from typing import NamedTuple, Self

from playbench.hidden_rules.codes import Code, Finish
from playbench.hidden_rules.grid import BUCKETS, BUCKETS_IN, SIDE, cell_at
from playbench.hidden_rules.interpreter import Drop, Interpreter, Judge
from playbench.hidden_rules.language.rules import RuleSet
from playbench.hidden_rules.pieces import Board, Piece


class Attempt(NamedTuple):
    """A move or a pick that was counted."""

    piece: Piece | None
    """None for the pick of an id that is not on the board."""
    bucket: int | None
    """None for a pick."""
    code: Code
    r_value: float
    """How many times likelier a success is for one who knows the rule than for a random player."""


class Episode:
    """It knows the answers, so it is not for a player's eyes. Under `is_free` feedback, nor is what can move."""

    def __init__(self, rules: RuleSet | Judge, board: Board, is_free: bool = False) -> None:
        self.board = board
        self.is_free = is_free
        self._judge: Judge = Interpreter(rules) if isinstance(rules, RuleSet) else rules
        self.pieces = board
        """Those that are left."""
        self.drops: tuple[Drop, ...] = ()
        self.attempts: list[Attempt] = []
        self._allowed = self._judge.begin(board)
        """For each of `pieces`, the buckets that would take it now, as bits."""
        self.finish = Finish.PLAYING if any(self._allowed) else Finish.STALEMATE

    def buckets(self) -> dict[int, tuple[int, ...]]:
        """The buckets that would take each piece now, by its id."""
        return {piece.id: BUCKETS_IN[allowed] for piece, allowed in zip(self.pieces, self._allowed, strict=True)}

    def attempt(self, piece_id: int, bucket: int | None = None) -> Code:
        """Move a piece; or, without a bucket, pick it to learn whether it can move.

        If the rule then cannot be worked out, the episode ends in stalemate and `RuleError` is raised.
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
        """The same for the piece in a cell."""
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
        """All else that it holds is replaced, never changed."""
        twin = copy.copy(self)
        twin._judge, twin.attempts = self._judge.copy(), self.attempts.copy()
        return twin

    def _seen_from(self, seat: int) -> dict[str, object]:
        """For comparing two runs of a game. No seat's view holds an episode."""
        return {"buckets": self.buckets(), "finish": self.finish}

    def _attempt_nth(self, at: int, bucket: int | None) -> Code:
        """The same for `pieces[at]`, for a caller who has checked that the attempt makes sense."""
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
