"""The bots that a trial list may name as partner or assistant: any that can play the game `hidden-rules`."""

from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any, Final, Protocol

from playbench.bots.registry import plan_bot
from playbench.bots.spec import BotSpec
from playbench.core.chance import Chance
from playbench.core.declarations import Parameter, declared
from playbench.core.factory import GameFactory
from playbench.core.referee import Bot, Referee
from playbench.core.snapshot import RoundLog
from playbench.games.hidden_rules import HiddenRules
from playbench.hidden_rules.episode import Episode, PlayerView, move_named, moves_on_offer
from playbench.hidden_rules.java_random import JavaRandom
from playbench.hidden_rules.language.rules import RuleError
from playbench.hidden_rules.pseudo_learner import ClassicPseudoLearner, Proposal, PseudoLearner
from playbench.lab.plans.trial_list import BotChoice

_PSEUDO: Final = {"pseudo": PseudoLearner, "pseudo-classic": ClassicPseudoLearner}


class Mind(Protocol):
    """A bot, for the length of one series."""

    def propose(self, series: Sequence[Episode], key: int) -> Proposal:
        """A move in the last episode, which is not over. `key` seeds its luck."""


def mind_for(choice: BotChoice, earlier: int = 0) -> Mind:
    """`earlier` is the number of moves that it has proposed in this series, before a restart."""
    if kind := _PSEUDO.get(choice.name.casefold().replace("_", "-")):
        return _Pretender(kind(choice.halftime, choice.error_rate))
    plan = _plan(choice.name)
    return _Player(replace(plan, error=plan.error * 0.5 ** (earlier / plan.halftime)))


class _Pretender:
    """A pseudo-learner, whose numbers come from the columns `pseudo_*`."""

    def __init__(self, pseudo: PseudoLearner) -> None:
        self._pseudo = pseudo

    def propose(self, series: Sequence[Episode], key: int) -> Proposal:
        proposal = self._pseudo.propose(series[-1], self._pseudo.experience(series), Chance(key))
        assert proposal is not None
        return proposal


class _Player:
    """Any other bot. It is put before a game that has come to the same board, with no rule in it but for an oracle."""

    def __init__(self, plan: BotSpec) -> None:
        self._plan = plan
        self._bot: Bot | None = None
        self._sight: PlayerView | None = None
        self._copies: list[Episode] = []
        """The episodes as far as `_sight` has followed them."""

    def propose(self, series: Sequence[Episode], key: int) -> Proposal:
        if self._bot is None:
            self._bot = self._plan.make()
            self._bot.begin(key)
        sight = self._catch_up(series)
        options, game = moves_on_offer(sight), self._game(self._bot, series, key)
        move = options[self._bot.choose(game.players[0], "move", options, None)]
        return Proposal(*move_named(sight, move), *self._bot.explain())

    def _catch_up(self, series: Sequence[Episode]) -> PlayerView:
        for number in range(max(0, len(self._copies) - 1), len(series)):
            episode = series[number]
            if number == len(self._copies):
                self._copies.append(Episode(episode._judge.copy(), episode.board, episode.is_free))
                self._sight = PlayerView(self._copies[number], self._sight)
            copy = self._copies[number]
            for piece, bucket, _, _ in episode.attempts[len(copy.attempts) :]:
                assert piece is not None
                with suppress(RuleError):  # it has ended the episode, as it did the first time
                    copy.attempt(piece.id, bucket)
                self._sight = PlayerView(copy, self._sight)
        assert self._sight is not None
        return self._sight

    def _game(self, bot: Bot, series: Sequence[Episode], key: int) -> Any:
        referee = Referee(HiddenRules, [bot])
        game: Any = _rules(series[-1].is_free).new_game(Chance(key), referee)
        game.sight, game.episode, game.episodes = self._sight, len(series), len(series)
        game.errors = [sum(attempt.code != 0 for attempt in episode.attempts) for episode in series]
        game.attempts = sum(len(episode.attempts) for episode in series)
        game._luck, game._rule = JavaRandom(key), None
        game._in_play = deepcopy(series[-1]) if self._plan.is_oracle else None
        if bot.looks_ahead:
            referee.past = RoundLog(game, is_new=False)
        return game


@lru_cache(maxsize=256)
def _plan(name: str) -> BotSpec:
    return plan_bot(HiddenRules, name)


@cache
def _rules(is_free: bool) -> GameFactory:
    parameters = {name: parameter.default for name, parameter in declared(HiddenRules, Parameter).items()}
    return GameFactory(HiddenRules, 1, parameters | {"feedback": "free" if is_free else "fixed"}, None)
