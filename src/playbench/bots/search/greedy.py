"""The bot `greedy`, which looks one step ahead."""

from typing import Any, Final

from playbench.bots.search.lookahead import Lookahead
from playbench.bots.search.rewards import expected_score, format_score, is_contest, score_sign
from playbench.core.chance import Word
from playbench.core.errors import InputError, StopRollout
from playbench.core.game import shares_of
from playbench.core.internals import factory_of, game_of, parts_of, referee_of, seated
from playbench.core.player import Player
from playbench.core.referee import Bot

_POINTS_TRIED: Final = 32


class _OneStepLookahead(Lookahead):
    """Makes one choice, and stops at the decision after it. In a joint decision, the others choose at random.

    A series of picks is finished as soon as it may be, and until then at random.
    """

    def __init__(self, me: Player, key: Word) -> None:
        super().__init__(me, key)
        self.listening = True
        self._plays_for_score = factory_of(game_of(me)).plays_for_score
        self._pick: Any = None
        self._has_picked = self._has_chosen = False
        self._is_random = False
        """Whether a series was finished at random."""

    def evaluate_pick(self, pick: Any, samples: int) -> tuple[float, float]:
        """Return two means: how far a game that ends beats an even share of the win, and its `evaluate`.

        In a game that is played for its score, they are 0 and the score.
        """
        self._pick = pick
        ending = standing = 0.0
        for sample in range(samples):
            self._has_picked = self._has_chosen = False
            game = self.play_rollout(sample)
            if self._plays_for_score:
                standing += expected_score(game, self.seat, self.is_finished)
            else:
                if self.is_finished and is_contest(game):
                    ending += shares_of(game)[self.seat] - 1 / max(len(seated(game)), 2)
                standing += game.evaluate(self.seat)
            factory_of(game).discard(game)
            has_luck = self._is_random or parts_of(game) or game.chance._state != game.chance._key
            if not has_luck and len(seated(game)) == 1:
                return ending, standing  # with no luck in it, one sample tells all
        return ending / samples, standing / samples

    def decide(self, player: Player, name: str, options: list[Any], about: object) -> int:
        if self._has_chosen:
            raise StopRollout
        if player.seat != self.seat:
            return self.chance._below(len(options))
        if not self._has_picked:
            self._has_picked = True
            pick: int = self._pick
            return pick
        if options[-1] is None:
            return len(options) - 1
        self._is_random = True
        return self.chance._below(len(options))

    def decide_within(
        self, player: Player, name: str, ranges: dict[str, tuple[float, float]], about: object
    ) -> dict[str, float]:
        if self._has_chosen:
            raise StopRollout
        point: dict[str, float] = self._pick
        return point

    def observe(self, player: Player, choice: object, secret: bool, is_joint: bool) -> None:
        self._has_chosen = True


class GreedyBot(Bot):
    """Looks one step ahead: it takes a win, or else the option that leaves it standing best."""

    def __init__(self, samples: int = 8) -> None:
        super().__init__()
        self.looks_ahead = True
        self._samples = samples
        self._best_value = (0.0, 0.0)
        self._ties = 1
        self._score_sign = 0.0

    @classmethod
    def verify(cls, game_class: type, **arguments: Any) -> None:
        if arguments.get("samples", 1) < 1:
            raise InputError("The samples of the bot 'greedy' must be at least 1.")

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        pick: int = 0 if len(options) == 1 else self._best(me, list(range(len(options))))
        return pick

    def choose_within(self, me: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        points = [
            {axis: self.chance.uniform(low, high) for axis, (low, high) in ranges.items()} for _ in range(_POINTS_TRIED)
        ]
        return self._best(me, list(points))

    def explain(self) -> tuple[float | None, str]:
        ending, standing = self._best_value
        reason = "It can win at once." if ending > 0 else f"It leaves the best standing one step on, {standing:g}."
        if self._score_sign:
            reason = f"It leaves the best score one step on, {format_score(self._score_sign * standing)} on average."
        return None, reason + (f" So do {self._ties - 1} others." if self._ties > 2 else "")

    def _best(self, me: Player, picks: list[Any]) -> Any:
        lookahead = _OneStepLookahead(me, self.chance._word())
        values = [lookahead.evaluate_pick(pick, self._samples) for pick in picks]
        self._best_value = max(values)
        best = [picks[position] for position in range(len(picks)) if values[position] == self._best_value]
        self._ties, self._score_sign = len(best), score_sign(game_of(me))
        referee_of(game_of(me)).heartbeat[0] += len(picks)
        return self.chance.pick(best)
