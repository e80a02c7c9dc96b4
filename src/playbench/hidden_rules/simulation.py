"""Random play in bulk, as a baseline for learners."""

from typing import NamedTuple

import numpy as np

from playbench import InputError
from playbench.hidden_rules.boards.generators import BoardSource
from playbench.hidden_rules.java_random import STATES, JavaRandom, scramble_seed
from playbench.hidden_rules.kernel.batch import EpisodeBatch, InterpretedBatch
from playbench.hidden_rules.kernel.program import Array
from playbench.hidden_rules.language.rules import RuleSet

_BATCH_SIZE = 512


class Simulation(NamedTuple):
    """The results of random play. Each array has a number for each episode."""

    attempts: Array
    """How many attempts each episode took."""
    errors: Array
    """How many of those were refused."""
    finish: Array
    """1 if the board was cleared, 2 for a stalemate."""
    is_tuned: bool
    """Whether the kernel played them. The figures are the same either way."""


def simulate(
    rules: RuleSet, boards: BoardSource, episodes: int, *, seed: int = 1, is_free: bool = False, may_repeat: bool = True
) -> Simulation:
    """Play many boards at random, and return the arrays `attempts`, `errors` and `finish`, with an entry for each.

    The boards are those that the Rule Game server deals for `seed`. With `is_free`, the player also tries pieces
    that cannot move. Without `may_repeat`, it skips the moves that were refused since a piece last left. The result's
    `is_tuned` says whether the compiled kernel played; the numbers are the same either way.
    """
    if not isinstance(episodes, int) or episodes < 0:
        raise InputError(f"episodes must be a whole number, not {episodes!r}.")
    return simulate_on(new_batch(rules, boards, _BATCH_SIZE, is_free), episodes, seed, may_repeat)


def simulate_on(batch: EpisodeBatch, episodes: int, seed: int, may_repeat: bool) -> Simulation:
    batch.seed([seed])
    player, states = JavaRandom(scramble_seed(seed & STATES)), batch.states
    attempts, errors, finish = np.zeros((3, episodes), np.int32)
    for first in range(0, episodes, len(states)):
        which = np.arange(min(len(states), episodes - first))
        batch.deal(which)
        batch.play_randomly(which, may_repeat, player)
        attempts[first + which], finish[first + which] = states["attempts"][which], states["finish"][which]
        errors[first + which] = states["attempts"][which] - states["drops"][which]
    return Simulation(attempts, errors, finish, batch.is_tuned)


def new_batch(rules: RuleSet, boards: BoardSource, size: int, is_free: bool) -> "EpisodeBatch":
    """Return the fastest kind of batch that can play this rule on these boards."""
    from playbench.hidden_rules.kernel.numba_batch import numba_batch  # numba is slow to import

    return numba_batch(rules, boards, size, is_free) or InterpretedBatch(rules, boards, size, is_free)
