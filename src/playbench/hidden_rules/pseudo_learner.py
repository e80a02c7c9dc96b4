"""The pseudo-learning bot, which knows the answers and errs on purpose, less and less often."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final, NamedTuple

from playbench import Chance
from playbench.hidden_rules.board import BUCKETS, BUCKETS_IN, EVERY_BUCKET, Piece
from playbench.hidden_rules.episode import Code, Episode

HALFTIME: Final = 8.0
ERROR_RATE: Final = 0.75


class Proposal(NamedTuple):
    """A move that a bot would make."""

    piece: Piece
    bucket: int
    confidence: float | None
    reason: str = ""

    def advice(self, tells_confidence: bool = True) -> str:
        """Return the move in the words that the Rule Game server uses for advice."""
        move = f"I suggest moving piece {self.piece.label} to bucket {self.bucket}"
        if not tells_confidence or self.confidence is None:
            return move
        return f"{move}. I am {int(100 * self.confidence)}% confident in this move"


@dataclass(frozen=True)
class PseudoLearner:
    """A bot that errs with the probability `error_rate`, halved for every `halftime` attempts made so far."""

    halftime: float = HALFTIME
    error_rate: float = ERROR_RATE

    def experience(self, series: Iterable[Episode]) -> int:
        """Count the attempts that serve as practice: all but the accepted picks."""
        attempts = (attempt for episode in series for attempt in episode.attempts)
        return sum(attempt.bucket is not None or attempt.code != Code.ACCEPT for attempt in attempts)

    def propose(self, episode: Episode, experience: int, chance: Chance) -> Proposal | None:
        """Return a move, or None once the episode is over."""
        if episode.finish:
            return None
        error = min(max(self.error_rate * self._decay(experience), 0.0), 1.0)
        fallible = [
            (piece, EVERY_BUCKET & ~allowed)
            for piece, allowed in zip(episode.pieces, episode._allowed, strict=True)
            if allowed != EVERY_BUCKET and (allowed or episode.is_free)
        ]
        errs = fallible and chance.happens(error)
        return Proposal(*_any_move(fallible if errs else _movable(episode), chance), 1 - error, _reason(error))

    def _decay(self, experience: int) -> float:
        return float(2 ** (-experience / self.halftime)) if self.halftime > 0 else 0.0


class ClassicPseudoLearner(PseudoLearner):
    """The older algorithm, which tries a random move and ever more often replaces one that would fail."""

    def experience(self, series: Iterable[Episode]) -> int:
        return sum(len(episode.attempts) for episode in series)

    def propose(self, episode: Episode, experience: int, chance: Chance) -> Proposal | None:
        if episode.finish:
            return None
        decay, movable = self._decay(experience), _movable(episode)
        tried = list(zip(episode.pieces, episode._allowed, strict=True)) if episode.is_free else movable
        (piece, allowed), bucket = chance.pick(tried), chance.pick(BUCKETS)
        if not allowed >> bucket & 1 and not chance.happens(decay):
            piece, bucket = _any_move(movable, chance)
        moves, good = len(BUCKETS) * len(tried), sum(map(int.bit_count, episode._allowed))
        error = decay * (moves - good) / moves
        return Proposal(piece, bucket, 1 - error, _reason(error))


def _reason(error: float) -> str:
    return f"It knows the rule, and by now errs on purpose {error:.0%} of the time."


def _movable(episode: Episode) -> list[tuple[Piece, int]]:
    return [(piece, allowed) for piece, allowed in zip(episode.pieces, episode._allowed, strict=True) if allowed]


def _any_move(choices: list[tuple[Piece, int]], chance: Chance) -> tuple[Piece, int]:
    piece, buckets = chance.pick(choices)
    return piece, chance.pick(BUCKETS_IN[buckets])
