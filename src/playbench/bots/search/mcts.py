"""The bot `mcts`, which improves on a policy by imagining games, and which plays `easy`, `medium` and `hard`."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Final

from playbench.bots.scripted import ScriptedBot
from playbench.bots.search.comparison import Comparison, PairedRollout
from playbench.bots.search.findings import Account, Budget, Estimate, Findings
from playbench.bots.search.policy import Mast, Policy
from playbench.bots.search.rewards import score_sign
from playbench.bots.search.rollout import Outlook
from playbench.bots.search.tree import TreeSearch
from playbench.bots.selfplay.bot import SelfPlayBot
from playbench.core.chance import Word
from playbench.core.errors import InputError
from playbench.core.internals import factory_of, game_of, series_of
from playbench.core.options import DONE, PASS
from playbench.core.player import Player
from playbench.core.referee import Bot
from playbench.core.serialize import label

if TYPE_CHECKING:  # it loads numba
    from playbench.bots.selfplay.learned import LearnedBot

_DEFAULT_SIMULATIONS: Final = 1000
_TRIAL_SIMULATIONS: Final = 20
_SIMULATIONS_PER_SECOND: Final = 5000  # in plain Python

_PLAUSIBLE_LOSS: Final = 0.2
"""A mistake that loses so much more of the win is e times less likely."""
_OVERSIGHT: Final = 0.25
"""One that walks into a proven loss, or passes up a proven win, is only so likely."""
_EAGERNESS: Final = 4.0
"""A mistake that is due is made for sure if some option's plausibility is 1 over this."""


class MctsBot(Bot):
    """Starts from the best way of playing that it has, and improves on that by imagining many games."""

    def __init__(
        self,
        simulations: int = _DEFAULT_SIMULATIONS,
        seconds: float = 0.0,
        playout: str = "default",
        horizon: int = 1000,
        mistakes: float = 0.0,
        work: float = 0.0,
        *,
        strategy: ScriptedBot | None = None,
        learned: LearnedBot | None = None,
    ) -> None:
        super().__init__()
        self._simulations = simulations
        self._seconds = seconds
        self._learns = playout != "random"
        self._horizon = horizon
        self._mistakes = mistakes
        self._work = work
        self._strategy = strategy
        self._network: SelfPlayBot | None = None if learned is None else SelfPlayBot(learned=learned)
        self.looks_ahead = True
        self.recalls_moves = self._network is not None and self._network.recalls_moves
        self._decisions = 0
        self._findings = Findings([], 0, 1.0, False)
        self._choices: list[Any] = []
        self._score_sign = 0.0
        self._is_mistake = False

    @classmethod
    def verify(cls, game_class: type, **arguments: Any) -> None:
        for name in ("simulations", "seconds", "horizon", "work"):
            if not arguments.get(name, 1) > 0:
                raise InputError(f"The {name} of the bot 'mcts' must be above 0.")
        if not 0 <= arguments.get("mistakes", 0) <= 1:
            raise InputError("The mistakes of the bot 'mcts' are a probability, from 0 to 1.")

    @classmethod
    def trial_arguments(cls, arguments: dict[str, Any]) -> tuple[dict[str, Any], float]:
        seconds = arguments.get("seconds")
        simulations = (
            seconds * _SIMULATIONS_PER_SECOND if seconds else arguments.get("simulations", _DEFAULT_SIMULATIONS)
        )
        if not seconds and simulations <= _TRIAL_SIMULATIONS:
            return arguments, 1.0
        return arguments | {"simulations": _TRIAL_SIMULATIONS, "seconds": 0.0}, simulations / _TRIAL_SIMULATIONS

    def begin(self, key: Word) -> None:
        super().begin(key)
        self._decisions = 0

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        if len(options) == 1:
            return 0
        self._choices = options.copy()
        if options[-1] is None:
            self._choices[-1] = PASS if series_of(me) is None else DONE
        budget, rollout = self._budget(), self._new_rollout(me)
        outlook = self._outlook(me, rollout)
        if outlook.pick >= 0 and outlook.has_luck:
            rollout.stop_at_end_of_round(me, outlook)
            findings = Comparison(rollout, outlook, options).run(budget, self.chance, self._mistakes > 0)
        else:
            findings = self._new_tree(me, rollout, outlook).choose_option(len(options), budget, self.chance)
        return self._conclude(me, findings)

    def choose_within(self, me: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        self._choices = []
        budget, rollout = self._budget(), self._new_rollout(me)
        tree = self._new_tree(me, rollout, self._outlook(me, rollout))
        return self._choices[self._conclude(me, tree.choose_point(ranges, self._choices, budget, self.chance))]

    def explain(self) -> tuple[float | None, str]:
        if self._is_mistake:
            best = label(self._choices[self._findings.options[0].pick])
            return None, f"It is a mistake on purpose, for an easier game. It prefers {best}."
        return self._account().summary()

    def _explanation(self) -> dict[str, Any] | None:
        return None if self._is_mistake or not self._findings.games else self._account().chart()

    def _training(self) -> str:
        is_learning = self._learns and self._strategy is None and self._network is None
        return "is in training: at each move it learns anew how to play its imagined games" if is_learning else ""

    def _account(self) -> Account:
        return Account(self._findings, [label(choice) for choice in self._choices], self._score_sign)

    def _budget(self) -> Budget:
        games = int(self._seconds * _SIMULATIONS_PER_SECOND) + 1 if self._seconds else self._simulations
        return Budget(games, self._work or math.inf, self._seconds)

    def _new_rollout(self, me: Player) -> PairedRollout:
        mast = Mast(factory_of(game_of(me)).players) if self._learns else None
        return PairedRollout(me, self.chance._word(), Policy(self._network, self._strategy, mast), self._horizon)

    def _outlook(self, me: Player, rollout: PairedRollout) -> Outlook:
        is_of_use = rollout.policy.is_given or factory_of(game_of(me)).spread_of_a_round > 0
        return rollout.look_around(self._decisions) if is_of_use else Outlook(self._decisions)

    def _new_tree(self, me: Player, rollout: PairedRollout, outlook: Outlook) -> TreeSearch:
        tree = TreeSearch(me, self.chance._word(), rollout.policy, self._horizon, outlook)
        tree.stop_at_end_of_round(me, outlook)
        return tree

    def _conclude(self, me: Player, findings: Findings) -> int:
        """Return the best option, or now and then a plausible mistake, which loses little and is like the policy."""
        self._decisions += 1
        self._findings, self._score_sign, self._is_mistake = findings, score_sign(game_of(me)), False
        best, others = findings.options[0], findings.options[1:]
        if others and self._mistakes and self.chance.happens(self._mistakes):
            weights = [_plausibility(option, best, findings.span) for option in others]
            if self.chance.happens(_EAGERNESS * max(weights)):
                self._is_mistake = True
                return self.chance.pick(others, weights).pick
        return best.pick


def _plausibility(option: Estimate, best: Estimate, span: float) -> float:
    """Return how easily one might take an option for the best, from 0 to 1."""
    loss = max(0.0, best.worth - option.worth) / span
    is_plain_to_see = loss > 0.0 and (option.is_proven or best.is_proven)
    return option.habit * math.exp(-loss / _PLAUSIBLE_LOSS) * (_OVERSIGHT if is_plain_to_see else 1.0)
