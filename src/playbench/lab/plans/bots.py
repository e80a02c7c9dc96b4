"""The bots that a trial list may name as partner or assistant: any that can play the game `hidden-rules`."""

from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any, Final, Protocol

from playbench.bots.factory import BotSpec
from playbench.bots.registry import spec_for_bot
from playbench.core.chance import Chance
from playbench.core.declarations import Parameter, declarations_of
from playbench.core.factory import GameFactory
from playbench.core.referee import Bot, Referee
from playbench.core.snapshot import RoundLog
from playbench.games.hidden_rules import HiddenRules
from playbench.hidden_rules.episode import Episode, PlayerView, move_named, moves_on_offer
from playbench.hidden_rules.java_random import JavaRandom
from playbench.hidden_rules.language.rules import RuleError
from playbench.hidden_rules.pseudo_learner import ClassicPseudoLearner, Proposal, PseudoLearner
from playbench.lab.plans.trial_list import BotSettings

_PSEUDO: Final = {"pseudo": PseudoLearner, "pseudo-classic": ClassicPseudoLearner}


class SeriesBot(Protocol):
    """A bot that lasts for one series."""

    def propose(self, series: Sequence[Episode], key: int) -> Proposal:
        """Return a move in the last episode, which is not over. `key` seeds the bot's random choices."""


def make_bot(choice: BotSettings, earlier: int = 0) -> SeriesBot:
    """Make the bot that a row names. `earlier` counts the moves that it proposed in this series before a restart."""
    if kind := _PSEUDO.get(choice.name.casefold().replace("_", "-")):
        return _PseudoLearnerBot(kind(choice.halftime, choice.error_rate))
    spec = _parse_spec(choice.name)
    return _GameBot(replace(spec, error=spec.error * 0.5 ** (earlier / spec.halftime)))


class _PseudoLearnerBot:
    """A pseudo-learner, whose numbers come from the columns `pseudo_*`."""

    def __init__(self, pseudo: PseudoLearner) -> None:
        self._pseudo = pseudo

    def propose(self, series: Sequence[Episode], key: int) -> Proposal:
        proposal = self._pseudo.propose(series[-1], self._pseudo.experience(series), Chance(key))
        assert proposal is not None
        return proposal


class _GameBot:
    """Any other bot. It plays in a game with the same board, which holds the rule only if the bot is an oracle."""

    def __init__(self, spec: BotSpec) -> None:
        self._spec = spec
        self._bot: Bot | None = None
        self._view: PlayerView | None = None
        self._copies: list[Episode] = []
        """The episodes as far as `_view` has followed them."""

    def propose(self, series: Sequence[Episode], key: int) -> Proposal:
        if self._bot is None:
            self._bot = self._spec.make()
            self._bot.begin(key)
        view = self._catch_up(series)
        options, game = moves_on_offer(view), self._game(self._bot, series, key)
        move = options[self._bot.choose(game.players[0], "move", options, None)]
        return Proposal(*move_named(view, move), *self._bot.explain())

    def _catch_up(self, series: Sequence[Episode]) -> PlayerView:
        for number in range(max(0, len(self._copies) - 1), len(series)):
            episode = series[number]
            if number == len(self._copies):
                self._copies.append(Episode(episode._judge.copy(), episode.board, episode.is_free))
                self._view = PlayerView(self._copies[number], self._view)
            copy = self._copies[number]
            for piece, bucket, _, _ in episode.attempts[len(copy.attempts) :]:
                assert piece is not None
                with suppress(RuleError):  # it has ended the episode, as it did the first time
                    copy.attempt(piece.id, bucket)
                self._view = PlayerView(copy, self._view)
        assert self._view is not None
        return self._view

    def _game(self, bot: Bot, series: Sequence[Episode], key: int) -> Any:
        referee = Referee(HiddenRules, [bot])
        game: Any = _game_factory(series[-1].is_free).new_game(Chance(key), referee)
        game.sight, game.episode, game.episodes = self._view, len(series), len(series)
        game.errors = [sum(attempt.code != 0 for attempt in episode.attempts) for episode in series]
        game.attempts = sum(len(episode.attempts) for episode in series)
        game._luck, game._rule = JavaRandom(key), None
        game._in_play = deepcopy(series[-1]) if self._spec.is_oracle else None
        if bot.looks_ahead:
            referee.round_log = RoundLog(game, is_new=False)
        return game


@lru_cache(maxsize=256)
def _parse_spec(name: str) -> BotSpec:
    spec = spec_for_bot(HiddenRules, name)
    spec.make()  # to refuse now a bot that cannot play here
    return spec


@cache
def _game_factory(is_free: bool) -> GameFactory:
    parameters = {name: parameter.default for name, parameter in declarations_of(HiddenRules, Parameter).items()}
    return GameFactory(HiddenRules, 1, parameters | {"feedback": "free" if is_free else "fixed"}, None)
