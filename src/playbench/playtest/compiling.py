"""When the rules are compiled. Workers do it for themselves, as they are told with each batch."""

import math
from dataclasses import dataclass
from typing import Final, Literal, get_args

Mode = Literal["auto", "always", "never"]
MODES: Final[tuple[str, ...]] = get_args(Mode)

NATIVE: Final = -3
"""A worker's beacon holds this, in place of a game's index, while native code runs."""

_PAYS_IF_BUILT_SECONDS: Final = 1.0
_PAYS_SECONDS: Final = 4.0
_PAYS_BESIDE_A_LIBRARY_SECONDS: Final = 30.0
"""Rules that spend their time in a library may gain nothing."""


@dataclass(frozen=True)
class Compiling:
    """Tells a worker to play natively."""

    may_build: bool
    """If not, it does so only if it finds the build in the cache."""
    timeout: float


def compiling_for(mode: Mode, plain_seconds: float, uses_library: bool, timeout: float) -> Compiling | None:
    """Return how to compile for games that would take so long in plain Python, or None if that would not pay."""
    seconds = {"always": math.inf, "never": 0.0}.get(mode, plain_seconds)
    if seconds < (_PAYS_BESIDE_A_LIBRARY_SECONDS if uses_library else _PAYS_IF_BUILT_SECONDS):
        return None
    return Compiling(seconds >= _PAYS_SECONDS, timeout)
