"""Whether a game is played for the win or for its score, where its rules do not say."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from playbench.core.chance import Chance, game_key
from playbench.core.game import Game, winners_of
from playbench.core.player import Player
from playbench.core.referee import Bot, Referee
from playbench.core.time_limit import time_limit

if TYPE_CHECKING:
    from playbench.core.factory import GameFactory

_MAX_GAMES = 40
_MAX_SCORELESS_GAMES = 8
_MAX_STEPS = 10_000
"""The rounds and decisions of all the games together."""
MAX_SECONDS = 10
"""This is for rules that hang. The other limits count work, so that every process comes to the same answer."""


def known_to_play_for_score(game_class: type[Game[Any]], players: int) -> bool | None:
    """Return whether a game is played for its score, or None if only playing it can tell."""
    if game_class.plays_for is not None:
        return game_class.plays_for == "score"
    return None if players > 1 else False


def has_stakes(factory: GameFactory) -> bool:
    """Return whether, in some random games, the scores always sum to zero, decide who wins, and vary in size.

    Most games show in the first that they do not. Games that fail or do not end count for nothing.
    """
    sizes: set[str] = set()
    with suppress(Exception), time_limit(MAX_SECONDS, "A game hung."):
        for count, game in enumerate(_random_games(factory), 1):
            scores = [float(player.score) for player in game._seated]
            size = max(map(abs, scores))
            if not sums_to_zero(scores, size) or (size and not is_won_by_score(game)):
                return False
            if size and winners_of(game)[1] == 1:  # a fixed prize that is split is no smaller a stake
                sizes.add(f"{size:.9g}")
            if not sizes and count == _MAX_SCORELESS_GAMES:
                return False
    return len(sizes) > 1


def sums_to_zero(scores: list[float], size: float) -> bool:
    """Return whether scores of up to some `size` sum to zero, but for rounding."""
    return abs(math.fsum(scores)) <= 1e-9 * size


def is_won_by_score(game: Game[Any]) -> bool:
    best = Game.winners(game)
    return game.is_won() is None and all(winner in best for winner in game.winners())


def _random_games(factory: GameFactory) -> Iterator[Game[Any]]:
    """Yield finished games, which are the same whatever the seed and the bots of a run."""
    referee = Referee(factory.game_class, [RandomBot() for _ in range(factory.players)])
    steps = _MAX_STEPS
    for index in range(_MAX_GAMES):
        referee.max_rounds, referee.max_decisions = min(referee.max_rounds, steps), min(referee.max_decisions, steps)
        game = factory.new_game(Chance(game_key(0, index)), referee)
        with suppress(Exception, SystemExit):
            referee.play(game)
            yield game
        steps -= game.round + game._decisions
        if steps <= 0:
            return


class RandomBot(Bot):
    """Plays the random games by which a game is examined."""

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        return self.chance._below(len(options))

    def choose_within(self, me: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        return {axis: self.chance.uniform(low, high) for axis, (low, high) in ranges.items()}
