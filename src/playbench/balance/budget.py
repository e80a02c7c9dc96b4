"""How many games a study can afford.

The price of a game comes from counting the lines of Python that it runs, not from a clock. The same command then
plays the same games on any machine, however busy.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from playbench.core.errors import InputError
from playbench.playtest.job import require_whole
from playbench.playtest.observers import Effort

_SECONDS_A_MINUTE = 160.0
"""Of plain play. Two cores get through about so much, if they compile the rules meanwhile."""
_SECONDS_A_LINE = 50e-9
_SECONDS_A_GAME = 5e-6
_NATIVE_CODE = 10
"""A game that takes this many times as long as its lines suggest does its work outside Python."""
_FEWEST_GAMES = 20
_MOST_MINUTES = 10_000


@dataclass(frozen=True)
class Budget:
    minutes: float = 1.0
    games: int | None = None
    """The most for any one measurement."""

    def __post_init__(self) -> None:
        if not 0 < self.minutes <= _MOST_MINUTES:
            raise InputError(f"--minutes must be more than 0 and at most {_MOST_MINUTES:,}, not {self.minutes:g}.")
        if self.games is not None:
            require_whole("games", self.games, least=2)

    @property
    def seconds(self) -> float:
        return self.minutes * _SECONDS_A_MINUTE

    @property
    def advice(self) -> str:
        """For a question that it has left open."""
        return f"More games may settle it: raise {'--games' if self.games else '--minutes'}."

    def affords(self, part: float, price: float) -> int:
        """How many games of a `price` in seconds a `part` of the time pays for."""
        return int(part * self.seconds / price)

    def size(self, part: float, price: float, plenty: int) -> int:
        """A round number of games to play. `plenty` of them are enough for a study of one minute."""
        games = max(_FEWEST_GAMES, min(self.affords(part, price), int(plenty * max(self.minutes, 1))))
        return min(round(games, 1 - int(math.log10(games))), self.games or math.inf)  # type: ignore[return-value]


def price_of(efforts: Sequence[Effort]) -> float:
    """The seconds that one such game takes in plain Python."""
    games = max(len(efforts), 1)
    counted = _SECONDS_A_GAME + _SECONDS_A_LINE * sum(effort.lines for effort in efforts) / games
    timed = sum(effort.seconds for effort in efforts) / games
    return 2.0 ** round(math.log2(timed)) if timed > max(_NATIVE_CODE * counted, 1e-3) else counted
