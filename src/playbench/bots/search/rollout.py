"""Rollouts: playing on in a redealt copy of the game, the MAST policy, and scoring the result."""

import math
from typing import Any, Final

from playbench.core.chance import Chance, Word, extend_hash
from playbench.core.game import Game, side_score
from playbench.core.internals import factory_of, seated
from playbench.core.player import Player
from playbench.core.serialize import canonical

_LEAD_WEIGHT: Final = 0.1
_MAX_MOVE_STATS: Final = 50_000
_SMALL_NUMBERS: Final = 16


# The rollout policy.


class _MoveStats:
    def __init__(self, seat: int) -> None:
        self.seat = seat
        self.uses = 2.0  # as if it had won one game and lost one
        self.total = 1.0


class _DecisionStats:
    """The statistics of one seat's options in one decision."""

    def __init__(self, seat: int, name: str) -> None:
        self.name = name
        self._seat = seat
        self._by_key: dict[object, _MoveStats] = {}
        self._by_number = [_MoveStats(seat) for _ in range(_SMALL_NUMBERS)]  # spares the commonest options a hash

    def stats_of(self, option: object) -> _MoveStats:
        if isinstance(option, int) and 0 <= option < _SMALL_NUMBERS:
            return self._by_number[option]
        key = stable_key(option)
        stats = self._by_key.get(key)
        if stats is None:
            stats = _MoveStats(self._seat)
            if len(self._by_key) < _MAX_MOVE_STATS:
                self._by_key[key] = stats
        return stats


class MastPolicy:
    """The move-average sampling technique (MAST): prefer the options that have tended to win, wherever they came up."""

    def __init__(self, players: int) -> None:
        self._by_decision: dict[tuple[int, str], _DecisionStats] = {}
        self._latest = [_DecisionStats(seat, "") for seat in range(players)]
        self._used: list[_MoveStats] = []
        self._count = 0
        """How many of `_used` are of the present game. The list is reused, as clearing it costs time."""

    def pick(self, seat: int, name: str, options: list[Any], chance: Chance) -> int:
        """Return the better of two random options. That leans toward good ones, and still tries nearly all."""
        known = self._latest[seat]
        if known.name != name:
            known = self._by_decision.get((seat, name)) or _DecisionStats(seat, name)
            self._latest[seat] = self._by_decision[seat, name] = known
        first, second = chance._below(len(options)), chance._below(len(options))
        stats, rival = known.stats_of(options[first]), known.stats_of(options[second])
        if rival.total * stats.uses > stats.total * rival.uses:
            first, stats = second, rival
        if self._count == len(self._used):
            self._used.append(stats)
        else:
            self._used[self._count] = stats
        self._count += 1
        return first

    def learn(self, rewards: list[float]) -> None:
        """Credit the options picked since the last call."""
        for position in range(self._count):
            stats = self._used[position]
            stats.uses += 1.0
            stats.total += rewards[stats.seat]
        self._count = 0


# Rewards.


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

    def of(self, game: Game[Any], is_finished: bool) -> list[float]:
        """Return each seat's reward, in a new list."""
        rewards = [expected_score(game, seat, is_finished) for seat in range(len(self.spans))]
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


# Hashing what a seat has seen.


def hashes_by_identity(cls: Any) -> bool:
    return cls.__hash__ is object.__hash__


def stable_key(value: object) -> object:
    """Return a hashable stand-in for `value` that is equal for its counterpart in another copy of the game."""
    if isinstance(value, (int, str, float)) or value is None:
        return value
    if isinstance(value, Player):
        return value.name
    if isinstance(value, (tuple, list)):
        return tuple([stable_key(item) for item in value])
    if not hashes_by_identity(type(value)):
        try:
            hash(value)
        except TypeError:
            return canonical(value)
        return value
    return canonical(value)


def hash_observation(digest: Word, value: object) -> Word:
    """Return the hash of all that was seen so far, `digest`, extended by `value`."""
    if isinstance(value, int) and -(1 << 60) < value < 1 << 60:
        return extend_hash(digest, value)
    return extend_hash(digest, _hash_of(value))


def _hash_of(value: object) -> int:
    """Return a hash that is equal for values whose keys are. A card is hashed only once, as that takes time."""
    if isinstance(value, str) or value is None:
        return hash(value)
    if isinstance(value, (tuple, list, Player)) or hashes_by_identity(type(value)):
        return hash(stable_key(value))
    try:
        return hash(value)
    except TypeError:
        return hash(canonical(value))


class HashingChance(Chance):
    """A stand-in for a game's `Chance` that keeps a hash of its results."""

    def __init__(self) -> None:
        super().__init__(0)
        self.digest: Word = 0
        self.is_whole = True
        """False once this has given a fraction, which would never come up twice and so is left out of the hash."""

    def _below(self, count: Word) -> int:
        result = super()._below(count)
        self.digest = extend_hash(self.digest, result)
        return result

    def random(self) -> float:
        self.is_whole = False
        return super().random()

    def happens(self, probability: float) -> bool:
        result = super().happens(probability)
        self.digest = extend_hash(self.digest, int(result))
        return result

    def _pick_weighted(self, weights: list[float], count: int) -> int:
        result = super()._pick_weighted(weights, count)
        self.digest = extend_hash(self.digest, result)
        return result

    def _seen_from(self, seat: int) -> Any:
        return "chance"
