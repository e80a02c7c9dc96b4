"""Whether a game's rounds are separate contests, like the hands of a card game, from which only scores carry over."""

from __future__ import annotations

import math
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Final, NamedTuple

from playbench.core.chance import Chance, Word, branch_key, game_key
from playbench.core.game import Game, side_score
from playbench.core.player import Player
from playbench.core.referee import Referee
from playbench.core.stakes import MAX_SECONDS, RandomBot, is_won_by_score
from playbench.core.time_limit import time_limit

if TYPE_CHECKING:
    from playbench.core.factory import GameFactory

_MAX_PAIRS: Final = 24
_PAIRS_NEEDED: Final = 6
_MAX_STEPS: Final = 20_000
"""The rounds and decisions of all the games together."""


def restart_luck(game: Game[Any], key: Word) -> None:
    """Have a game and its parts draw the same random numbers from here on, however many they have drawn so far."""
    game.chance._restart(key)
    for number, part in enumerate(game._parts):
        part._chance._restart(branch_key(key, -1 - number))


def spread_of_a_round(factory: GameFactory) -> float:
    """Return the standard deviation of what a round adds to a side's score beyond the mean, or 0 if more carries over.

    Random games are played in pairs that differ only in the choices of one round. Wherever the same seat then opens
    the next, all the later rounds must go alike.
    """
    gains: list[float] = []
    pairs, steps = 0, _MAX_STEPS
    with suppress(Exception, SystemExit), time_limit(MAX_SECONDS, "A game hung."):
        for index in range(_MAX_PAIRS):
            odd_round = 1 + index % 2
            one, other = (_Observer(factory, index, odd, steps) for odd in (-1, odd_round))
            if not (one.is_scored_by_rounds() and other.is_scored_by_rounds()):
                return 0.0
            later = list(zip(one.rounds[odd_round:], other.rounds[odd_round:], strict=False))
            if later and later[0][0].questions[:1] == later[0][1].questions[:1]:
                if any(mine != theirs for mine, theirs in later):
                    return 0.0
                pairs += 1
            gains += [gain - sum(past.gains) / len(past.gains) for past in one.rounds for gain in past.gains]
            if pairs == _PAIRS_NEEDED:
                return math.sqrt(sum(gain * gain for gain in gains) / len(gains))
            steps -= one.steps + other.steps
    return 0.0


class _Round(NamedTuple):
    questions: list[tuple[int, str, int]]
    """The seat, the name and the number of options of each decision."""
    gains: list[float]


class _Observer(Referee):
    """Plays a random game in which each round has luck and choices of its own, and other choices in `odd_round`."""

    def __init__(self, factory: GameFactory, index: int, odd_round: int, steps: int) -> None:
        self._bot = _NotingBot()
        super().__init__(factory.game_class, [self._bot] * factory.players)
        self.max_rounds, self.max_decisions = min(self.max_rounds, steps), min(self.max_decisions, steps)
        self.rounds: list[_Round] = []
        self._key, self._odd_round = game_key(0, index), odd_round
        self._game = game = factory.new_game(Chance(self._key), self)
        self.set_up(game)
        self._scores = self._scores_now()
        while self.play_round(game):
            before, self._scores = self._scores, self._scores_now()
            gains = [new - old for old, new in zip(before, self._scores, strict=True)]
            self.rounds.append(_Round(self._bot.questions, gains))
        self.steps = game.round + game._decisions

    def begin_round(self, game: Game[Any]) -> None:
        key = game_key(self._key, game.round)
        restart_luck(game, key)
        self._bot.begin(game_key(key, game.round == self._odd_round))
        self._bot.questions = []

    def is_scored_by_rounds(self) -> bool:
        """Return whether the rounds' scores alone decided the game, and its rounds were more than one seat's turns."""
        is_shared = any(len({seat for seat, _, _ in past.questions}) > 1 for past in self.rounds)
        return is_shared and len(self.rounds) > 1 and self._scores == self._scores_now() and is_won_by_score(self._game)

    def _scores_now(self) -> list[float]:
        return [side_score(self._game, seat) for seat in range(len(self.bots))]


class _NotingBot(RandomBot):
    def __init__(self) -> None:
        super().__init__()
        self.questions: list[tuple[int, str, int]] = []

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        self.questions.append((me.seat, name, len(options)))
        return super().choose(me, name, options, about)
