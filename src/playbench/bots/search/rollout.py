"""`Rollout`: imagined games that the policy plays on, which are cut short where their result can be foreseen."""

import math
from typing import Any, Final

from playbench.bots.search.lookahead import Lookahead
from playbench.bots.search.policy import Policy
from playbench.bots.search.rewards import expected_score, is_contest, shares_by_score
from playbench.core.chance import Word, game_key
from playbench.core.errors import StopRollout
from playbench.core.game import Game, shares_of
from playbench.core.internals import factory_of, game_of, parts_of, referee_of, secrets_known_to
from playbench.core.player import Player
from playbench.core.rounds import restart_luck

_STRAYING: Final = 0.15
"""How often a rival is taken to have played otherwise than the policy would."""
_MIN_ROUNDS_CUT: Final = 2
"""With fewer rounds to come, the scores say too little of who will win, so those rounds are played."""


class Outlook:
    """What one imagined game showed of the present decision, and of the rest of the game."""

    def __init__(self, decisions_made: int) -> None:
        self.pick = -1
        """The policy's choice, or -1 if it has none."""
        self.point: dict[str, float] | None = None
        """The same, in a continuous decision."""
        self.priors: list[float] = []
        """The probability that the policy gives each option."""
        self.decisions = decisions_made
        """How many the seat makes in the whole game."""
        self.rounds = 0
        """How many are to come after this one."""
        self.has_luck = False
        """Whether anything is random, or hidden from anyone."""
        self.has_secrets = False
        """Whether the seat knows or chooses something that a rival does not see."""


class Rollout(Lookahead):
    """Plays imagined games from the decision that `me` faces now. Subclasses say how the seat decides in them."""

    def __init__(self, me: Player, key: Word, policy: Policy, horizon: int) -> None:
        super().__init__(me, key)
        self.weighs_moves = policy.is_given
        self.policy = policy
        self.is_for_score = factory_of(game_of(me)).plays_for_score
        self.played = 0
        self.options_weighed = 0
        """How many options its games have offered in all. That is a rough measure of time, alike on every machine."""
        self.is_at_root = False
        """Whether the seat has yet to make the present decision in the game under way."""
        self.shares_luck = False
        """Whether each later round gets the same random numbers in all the games of one deal."""
        self._heartbeat = referee_of(game_of(me)).heartbeat
        self._horizon = horizon
        self._outlook: Outlook | None = None
        """It is being filled in, if it is not None."""
        self._temperature = 0.0
        """That of `shares_by_score`, if games stop at the end of the present round."""
        self._first_round = -1
        self._steps = 0
        self._luck: Word = 0
        self._stopped_at_round = False

    def look_around(self, decisions_made: int) -> Outlook:
        """Play one game by the policy alone. It counts for no option."""
        outlook = self._outlook = Outlook(decisions_made)
        game = self.play_deal(0)
        outlook.rounds = game.round - self._first_round
        outlook.has_luck = outlook.has_luck or _has_luck(game)
        self._outlook, self.played = None, 0
        factory_of(game).discard(game)
        return outlook

    def stop_at_end_of_round(self, me: Player, outlook: Outlook) -> None:
        """Have games stop with the present round, if only the scores carry over from it and the end is far off."""
        game = game_of(me)
        if game.round > 0 and outlook.rounds >= _MIN_ROUNDS_CUT:
            self._temperature = factory_of(game).spread_of_a_round * math.sqrt(outlook.rounds)

    def play_deal(self, deal: int) -> Game[Any]:
        self.is_at_root, self._stopped_at_round = True, False
        self._first_round, self._steps = -1, 0
        self.played += 1
        self._heartbeat[0] += 1
        return self.play_rollout(deal)

    def results_of(self, game: Game[Any]) -> list[float] | None:
        """Return each seat's share of the win, or its score if that counts. None if only `evaluate` can tell."""
        if self.is_for_score:
            return [expected_score(game, seat, self.is_finished) for seat in range(factory_of(game).players)]
        if self.is_finished:
            return shares_of(game) if is_contest(game) else None
        return shares_by_score(game, self._temperature) if self._stopped_at_round else None

    def forecast(self) -> float:
        """Return what the network expects for the seat that it has just decided for."""
        assert self.policy.network is not None
        forecast = self.policy.network.forecast()
        return forecast if self.is_for_score else min(1.0, max(0.0, forecast))

    def begin_rollout(self, game: Game[Any]) -> None:
        super().begin_rollout(game)
        self._first_round, self._luck = game.round, self.chance._word()
        self.policy.begin(self.chance._word())

    def begin_round(self, game: Game[Any]) -> None:
        if self._first_round < 0:  # the present round is being replayed
            return
        if self._temperature > 0.0:
            self._stopped_at_round = True
            raise StopRollout
        if self.shares_luck and self._outlook is None:
            key = game_key(self._luck, game.round)
            restart_luck(game, key)
            self.policy.restart_luck(game_key(key, 0))

    def likelihood(self, player: Player, name: str, options: list[Any], about: object, pick: int) -> float:
        at_random = options.count(options[pick]) / len(options)
        if at_random == 1.0 or not self.policy.knows(name):
            return at_random
        return (1 - _STRAYING) * self.policy.probability(player, name, options, about, pick) + _STRAYING * at_random

    def decide(self, player: Player, name: str, options: list[Any], about: object) -> int:
        if len(options) == 1:
            return 0
        self._count_step()
        self.options_weighed += len(options)
        if self._outlook is not None:
            return self._decide_and_note(self._outlook, player, name, options, about)
        return self.pick_option(player, name, options, about)

    def decide_within(
        self, player: Player, name: str, ranges: dict[str, tuple[float, float]], about: object
    ) -> dict[str, float]:
        self._count_step()
        if self._outlook is None:
            return self.pick_point(player, name, ranges, about)
        point: dict[str, float] = self.policy.point(player, name, ranges, about)
        if player.seat == self.seat:
            if self.is_at_root and self.policy.knows_point(name):
                self._outlook.point = point
            self.is_at_root = False
        return point

    def observe(self, player: Player, choice: object, secret: bool, is_joint: bool) -> None:
        if self._outlook is not None and (secret or is_joint):
            self._outlook.has_luck = self._outlook.has_secrets = True

    def pick_option(self, player: Player, name: str, options: list[Any], about: object) -> int:
        """Return a pick among two options or more."""
        raise NotImplementedError

    def pick_point(
        self, player: Player, name: str, ranges: dict[str, tuple[float, float]], about: object
    ) -> dict[str, float]:
        point: dict[str, float] = self.policy.point(player, name, ranges, about)
        return point

    def _count_step(self) -> None:
        self._steps += 1
        if self._steps > self._horizon and not self.is_at_root:
            raise StopRollout

    def _decide_and_note(self, outlook: Outlook, player: Player, name: str, options: list[Any], about: object) -> int:
        if player.seat == self.seat:
            outlook.decisions += 1
            if self.is_at_root:
                self.is_at_root = False
                if any(secrets_known_to(part, self.seat) for part in parts_of(game_of(player))):
                    outlook.has_secrets = True
                if self.policy.knows(name):
                    outlook.pick, outlook.priors = self.policy.weigh(player, name, options, about)
                    return outlook.pick
        return self.policy.pick(player, name, options, about)


def _has_luck(game: Game[Any]) -> bool:
    """Return whether a game has drawn a random number since it was redealt, or has anything that can be hidden."""
    return game.chance._state != game.chance._key or bool(parts_of(game) or factory_of(game).secret_parameters)
