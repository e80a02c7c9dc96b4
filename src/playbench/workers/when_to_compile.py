"""When a run compiles its rules: only if the games would take long enough in plain Python for that to pay."""

import math
from dataclasses import dataclass
from typing import Final, Literal, get_args

CompileMode = Literal["auto", "always", "never"]


COMPILE_MODES: Final[tuple[str, ...]] = get_args(CompileMode)


_MIN_SECONDS_IF_BUILT: Final = 1.0
"""How long games must take in plain Python for native play to pay."""


_MIN_SECONDS_TO_BUILD: Final = 4.0


_MIN_SECONDS_WITH_A_LIBRARY: Final = 30.0
"""Rules that spend their time in a library may gain nothing."""


@dataclass(frozen=True)
class CompileOptions:
    """The instruction, sent with each batch, that a worker is to play natively."""

    may_build: bool
    """If false, it plays natively only if it finds the build in the cache."""
    timeout: float


def compile_options_for(
    mode: CompileMode, plain_seconds: float, uses_library: bool, timeout: float
) -> CompileOptions | None:
    """Return how to compile for games that would take so long in plain Python, or None if that would not pay."""
    seconds = {"always": math.inf, "never": 0.0}.get(mode, plain_seconds)
    if seconds < (_MIN_SECONDS_WITH_A_LIBRARY if uses_library else _MIN_SECONDS_IF_BUILT):
        return None
    return CompileOptions(seconds >= _MIN_SECONDS_TO_BUILD, timeout)


ALWAYS_COMPILED_GAMES = 1_000_000
"""The number of games from which a run always compiles: it is seldom the only one, and the next reuses the build."""
