"""How experiments are served."""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class LabSettings:
    """The options of `playbench serve` that concern experiments."""

    data: str | None = None
    """The lab's folder. Without one, the demo is served."""
    open_plans: tuple[str, ...] = ()
    """Patterns of the plans that take new players. If there are none, all do, but only from this machine."""
    is_debugging: bool = False
    """Whether browsers are sent the rules, the answers and all parameters, and may give up any series."""
    bot_pause: float = 1.5
    timeout: float = 36_001
    """The idle seconds after which someone who plays alone, or with a bot, has walked away."""
    pair_timeout: float = 301
    is_public: bool = False
    """Whether other machines can reach the server. It then takes new players only in `open_plans`."""
    seed: int | None = None
    """If set, boards and advice follow from this seed and the player's id. Otherwise each run draws its own."""
    now: Callable[[], float] = time.time
