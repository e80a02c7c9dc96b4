"""How a Gymnasium environment's luck follows from its `np_random`."""

from typing import Any

import numpy as np
from gymnasium import Env
from gymnasium.vector import VectorEnv

_UNKNOWN = -1
"""Gymnasium's `np_random_seed` for a generator that was assigned."""


def next_seed(env: Env[Any, Any] | VectorEnv[Any, Any, Any], last_used: np.random.Generator | None) -> int | None:
    """Return the seed for a reset, or None to go on to the next game of the last seed.

    A generator that Gymnasium made stands for its seed, so that the games are those of a run. One that was
    assigned is drawn from at each reset.
    """
    if env.np_random_seed == _UNKNOWN:
        return int(env.np_random.integers(1 << 62))
    return None if env.np_random is last_used else env.np_random_seed
