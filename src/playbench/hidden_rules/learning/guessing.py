"""A rule that might be the true one, for a bot that looks ahead to imagine play under."""

from collections.abc import Hashable
from functools import lru_cache
from typing import Self

from playbench import Chance
from playbench.hidden_rules.episode import Episode
from playbench.hidden_rules.grid import EVERY_BUCKET
from playbench.hidden_rules.interpreter import Drop
from playbench.hidden_rules.learning.buckets import SET_PRIOR, sets_fitting
from playbench.hidden_rules.learning.learner import Learner
from playbench.hidden_rules.learning.precedence import Position
from playbench.hidden_rules.pieces import Board
from playbench.hidden_rules.sight import Sight


def imagined_episode(sight: Sight, seed: int) -> Episode:
    """One that has come to `sight`, under a rule that is drawn from those that the learner believes in."""
    guess = _Guess(_student_of(sight), Chance(seed))
    episode = Episode(guess, sight.pieces, is_free=sight.movable is None)
    episode.drops, candidates = sight.drops, sight.candidates()
    guessed = dict(zip(sight.pieces, guess.accept(0, sight.pieces, sight.drops), strict=True))
    untried = {piece: EVERY_BUCKET & ~sight.refused.get(piece.id, 0) for piece in candidates}
    allowed = {piece: guessed[piece] & buckets for piece, buckets in untried.items()}
    if not episode.is_free or not any(allowed.values()):  # what has been shown outranks the guess
        allowed = {piece: allowed[piece] or buckets for piece, buckets in untried.items()}
    episode._allowed = [allowed.get(piece, 0) for piece in sight.pieces]
    return episode


@lru_cache(maxsize=4)
def _student_of(sight: Sight) -> Learner:
    """A search imagines many futures of one moment."""
    learner = Learner(heeds_shown_order=True)
    learner.study(sight)
    return learner


class _Guess:
    """A judge that settles the buckets for a kind of move when it first meets one."""

    def __init__(self, learner: Learner, chance: Chance) -> None:
        self._buckets = chance.pick(learner.bucket_ideas, [idea.weight for idea in learner.bucket_ideas])
        self._pieces = chance.pick(learner.piece_ideas, [idea.weight for idea in learner.piece_ideas])
        self._chance = chance
        self._sets: dict[Hashable, int] = {}

    def begin(self, pieces: Board) -> list[int]:
        return self.accept(0, pieces, ())

    def accept(self, at: int, pieces: Board, drops: tuple[Drop, ...]) -> list[int]:
        movable = Position(pieces, drops).movable(self._pieces)
        return [
            self._allowed(*self._buckets.sort(piece, drops)) if movable >> number & 1 else 0
            for number, piece in enumerate(pieces)
        ]

    def copy(self) -> Self:
        """Copies go by the same rule, whichever of them settles a part of it."""
        return self

    def _allowed(self, kind: Hashable, origin: int) -> int:
        if kind not in self._sets:
            fitting = sets_fitting(self._buckets.evidence.get(kind, 0))
            self._sets[kind] = self._chance.pick(fitting, [SET_PRIOR[buckets] for buckets in fitting])
        turned = self._sets[kind] << origin
        return (turned | turned >> 4) & EVERY_BUCKET
