"""`Trainer`, which improves a network from the games that it has played, by proximal policy optimisation (PPO).

One set of settings serves every game. Each pair below holds a value for the start of training, and one for its end.
"""

from typing import Final

import numpy as np

from playbench.bots.selfplay import kernel
from playbench.bots.selfplay.kernel import FIRST_FEATURE, HIDDEN_BIAS, MAX_ROWS, OPTION_HEAD
from playbench.bots.selfplay.network import Network, aligned_zeros
from playbench.bots.selfplay.recording import Experience
from playbench.bots.selfplay.vectors import WIDTH
from playbench.learning.selfplay import gradient
from playbench.learning.selfplay.gradient import Parameters
from playbench.learning.selfplay.rewards import Rewards

_LEARNING_RATE: Final = 4e-3, 4e-4
_ENTROPY_BONUS: Final = 0.2, 0.03
_TRUST_IN_VALUE: Final = 6.0, 16.0
"""GAE's lambda is 1 less this over an episode's length to the power of 1.5, as long games are valued worse."""
_PULL_TO_AVERAGE: Final = 0.0, 0.2
"""How far the weights move to their running average after each block. That damps the circling of bluff and call."""

_PLENTY_OF_EPISODES: Final = 800
"""With fewer in a block it is still learning the basics at the end, so it is pulled less, and goes more by the lead."""
_MIN_LAMBDA: Final = 0.3
_EPOCHS: Final = 3
_BATCH_STEPS: Final = 512
_MIN_BATCHES, _MAX_BATCHES = 4, 16
_AVERAGE_MEMORY: Final = 0.95
_STATISTICS_MEMORY: Final = 0.9
_STEPS_MEASURED: Final = 2000
_COMMON_SHARE: Final = 0.05
"""A feature is centred if it is in so many of the steps."""
_RAREST_ADMITTED: Final = 1 / 3000
_FIRST_WEIGHTS: Final = 0.15
"""The spread of the first blocks' features' random weights. Later features start from 0, so as to upset nothing."""
_FIRST_BLOCKS: Final = 3
_HEAD_START: Final = 0.3
"""The point of the schedule at which training on from an earlier bot begins."""


class Trainer:
    """A network in training, and the running average of its weights, which plays better than it does."""

    def __init__(
        self, seed: int, rewards: Rewards, start: Network | None = None, head_start: float = _HEAD_START
    ) -> None:
        self._head_start = head_start
        self._rewards = rewards
        self._random = np.random.default_rng(seed)
        self._parameters = Parameters.blank()
        self._average = aligned_zeros((MAX_ROWS, WIDTH), np.float32)
        self._workspace = aligned_zeros(1, kernel.WORKSPACE)
        self._totals = np.zeros((MAX_ROWS, 3))
        """For each feature, running totals of `gradient.measure`."""
        self._steps_measured = 0.0
        self._blocks = 0
        self._is_new = start is None
        self._keys = np.empty(0, np.uint32) if start is None else start.keys
        weights = self._parameters.weights
        if start is None:
            weights[:HIDDEN_BIAS] = self._random.normal(0, WIDTH**-0.5, (HIDDEN_BIAS, WIDTH))
            weights[OPTION_HEAD] = self._random.normal(0, 0.1, WIDTH)
        else:
            weights[: self._rows] = start.weights
        self._average[: self._rows] = weights[: self._rows]

    @property
    def _rows(self) -> int:
        return FIRST_FEATURE + len(self._keys)

    def network(self) -> Network:
        return Network(self._keys, self._parameters.weights[: self._rows].copy())

    def average(self) -> Network:
        return Network(self._keys, self._average[: self._rows].copy())

    def admit(self, experience: Experience) -> None:
        """Give rows to the new features that came up often enough, the commonest first."""
        keys, counts = np.unique(experience.unknown, return_counts=True)
        is_wanted = ~np.isin(keys, self._keys) & (counts >= max(3, _RAREST_ADMITTED * len(experience.steps)))
        commonest = keys[is_wanted][np.argsort(-counts[is_wanted], kind="stable")]
        self._keys = np.concatenate([self._keys, commonest[: MAX_ROWS - self._rows]])

    def learn(self, experience: Experience, progress: float) -> None:
        """Update the network from one block of games. `progress` is the share of the training that is done."""
        self.admit(experience)
        steps, parameters, rows = experience.steps, self._parameters, self._rows
        if not len(steps):
            return
        progress = progress if self._is_new else self._head_start + (1 - self._head_start) * progress
        rate, bonus, trust = (_at(progress, pair) for pair in (_LEARNING_RATE, _ENTROPY_BONUS, _TRUST_IN_VALUE))
        refinement = progress * min(1, len(experience.episodes) / _PLENTY_OF_EPISODES)
        self._standardise(experience)
        self._rewards.follow(experience.episodes, refinement)
        decay = max(_MIN_LAMBDA, 1 - trust / (len(steps) / len(experience.episodes)) ** 1.5)
        errors = gradient.estimate_advantages(steps, self._rewards.of(experience.episodes), decay)
        advantages = (errors - errors.mean()) / (errors.std() + 1e-9)
        targets = steps["value"] + errors
        batches = min(max(_MIN_BATCHES, len(steps) // _BATCH_STEPS), _MAX_BATCHES, len(steps))
        for _ in range(_EPOCHS):
            for batch in np.array_split(self._random.permutation(len(steps)), batches):
                gradient.add_gradients(
                    parameters, self._workspace, experience.features, steps, batch, advantages, targets, bonus
                )
                gradient.adam(parameters, rows, len(batch), rate)
        self._blocks += 1
        weights, average = parameters.weights[:rows], self._average[:rows]
        weights += (average - weights) * np.float32(_at(refinement, _PULL_TO_AVERAGE))
        average += (weights - average) * np.float32(max(1 - _AVERAGE_MEMORY, 1 / self._blocks))

    def _standardise(self, experience: Experience) -> None:
        """Find each feature's mean and spread, by which the optimiser steps as if the features were standardised.

        Without that, a hundred features that are nearly always there all move as one, and learning is far slower.
        """
        parameters, totals = self._parameters, self._totals[FIRST_FEATURE : self._rows]
        counts, squares, sums = totals.T
        was_met = counts > 0
        every = 1 + len(experience.steps) // _STEPS_MEASURED
        totals *= _STATISTICS_MEMORY
        gradient.measure(experience.steps, experience.features, every, self._totals)
        measured = self._steps_measured = _STATISTICS_MEMORY * self._steps_measured + len(experience.steps[::every])
        means = np.where(counts > _COMMON_SHARE * measured, sums / measured, 0.0)
        spreads = np.sqrt(np.maximum(squares - means**2 * measured, 0) / np.maximum(counts, 1e-30))
        scales = (counts > 0) / np.maximum(spreads, 1)
        parameters.means[FIRST_FEATURE : self._rows], parameters.scales[FIRST_FEATURE : self._rows] = means, scales
        if self._is_new and self._blocks < _FIRST_BLOCKS:
            new = np.flatnonzero(~was_met & (counts > 0))
            weights = self._random.normal(0, _FIRST_WEIGHTS, (len(new), WIDTH)) * scales[new, None]
            parameters.weights[FIRST_FEATURE + new] = weights
            parameters.weights[HIDDEN_BIAS] -= (weights * means[new, None]).sum(axis=0)


def _at(progress: float, schedule: tuple[float, float]) -> float:
    return schedule[0] + (schedule[1] - schedule[0]) * progress
