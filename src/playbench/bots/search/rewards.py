"""What the end of an imagined game is worth to each seat."""

import math
from typing import Any, Final

from playbench.core.game import Game, side_score
from playbench.core.internals import factory_of, seated

_LEAD_WEIGHT: Final = 0.1


def is_contest(game: Game[Any]) -> bool:
    """Return whether the game can be lost. A solo game that is played for points alone is always "won"."""
    return len(seated(game)) > 1 or game.is_won() is not None


def expected_score(game: Game[Any], seat: int, is_finished: bool) -> float:
    """Return what a game that is played for its score is worth to `seat`. Its own `evaluate` may foresee that."""
    return side_score(game, seat) if is_finished or not has_own_evaluate(type(game)) else float(game.evaluate(seat))


def has_own_evaluate(game_class: Any) -> bool:
    return game_class.evaluate is not Game.evaluate


def score_sign(game: Game[Any]) -> float:
    """Return the factor that turns a reward into a score as the game counts it; 0 if it is played for the win."""
    return 0.0 if not factory_of(game).plays_for_score else -1.0 if game.lowest_wins else 1.0


def format_score(score: float) -> str:
    """Return a score in few digits, and never as -0.

    >>> [format_score(score) for score in (-0.0, -94.953, 0.01234, 12345.6)]
    ['0', '-95', '0.0123', '12,346']
    """
    return f"{score:,.0f}" if abs(score) >= 100 else f"{score + 0.0:.3g}"


def shares_by_score(game: Game[Any], temperature: float) -> list[float]:
    """Return rough chances of winning from the scores so far. A lead of `temperature` makes the odds e to 1."""
    players: list[Any] = seated(game)
    scores = [side_score(game, seat) for seat in range(len(players))]
    odds = [math.exp((score - max(scores)) / temperature) for score in scores]
    by_side = {("seat", one.seat) if one.team is None else ("team", one.team): odds[one.seat] for one in players}
    return [one / sum(by_side.values()) for one in odds]


class _RewardRange:
    """Maps a game's own units onto 0 to 1, by the values that the search has met."""

    def __init__(self) -> None:
        self._count = 0.0
        self._mean = 0.0
        self._spread = 0.0

    def normalize(self, value: float) -> float:
        self._count += 1.0
        self._mean += (value - self._mean) / self._count
        gap = value - self._mean
        self._spread += (abs(gap) - self._spread) / self._count
        return 0.5 if gap == 0.0 else 0.5 + 0.5 * gap / (abs(gap) + self._spread)


class Rewards:
    """A rollout's worth to each seat: mostly the win, and partly the lead, which tells a narrow loss from a rout."""

    def __init__(self, players: int) -> None:
        self._scales = [_RewardRange() for _ in range(players)]
        self._rewards = [0.0] * players

    def of(self, game: Game[Any], shares: list[float] | None) -> list[float]:
        """Return each seat's reward, in a list that is reused. If `shares` is None, only the lead counts."""
        rewards = self._rewards
        for seat, scale in enumerate(self._scales):
            lead = scale.normalize(game.evaluate(seat))
            rewards[seat] = lead if shares is None else (1.0 - _LEAD_WEIGHT) * shares[seat] + _LEAD_WEIGHT * lead
        return rewards


class ScoreRewards:
    """A rollout's worth to each seat in a game that is played for its score: the score, so that sizes count in full."""

    def __init__(self, players: int) -> None:
        self.spans = [1.0] * players
        """Twice the deviation of each seat's rewards so far. It is to scores what 1 is to wins and losses."""
        self._count = 0.0
        self._means = [0.0] * players
        self._squares = [0.0] * players

    def note(self, rewards: list[float]) -> list[float]:
        """Take in each seat's score, and return them."""
        self._count += 1.0
        for seat, reward in enumerate(rewards):
            gap = reward - self._means[seat]
            self._means[seat] += gap / self._count
            self._squares[seat] += gap * (reward - self._means[seat])
            self.spans[seat] = 2.0 * math.sqrt(self._squares[seat] / self._count) or 1.0
        return rewards

    def like_shares(self, rewards: list[float]) -> list[float]:
        """Return rewards on the scale of wins, where 0.5 is usual."""
        return [0.5 + (reward - self._means[seat]) / self.spans[seat] for seat, reward in enumerate(rewards)]
