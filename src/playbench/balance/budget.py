"""How many games a study can afford.

The price of a game comes from counting the lines of Python that it runs, not from a clock. The same command then
plays the same games on any machine, however busy. Only a game that runs mostly outside Python has to be timed.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from playbench.core.errors import InputError
from playbench.loader.failures import MINUTES
from playbench.loader.job import require_whole
from playbench.workers.observers import Effort

_SECONDS_A_MINUTE = 160.0
"""Of plain play. Two cores get through about so much, if they compile the rules meanwhile."""
_SECONDS_A_LINE = 50e-9
_SECONDS_A_GAME = 5e-6
_NATIVE_CODE = 10
"""A game that takes this many times as long as its lines suggest does its work outside Python."""
_UNCOMPILED = 2
"""What a second counts for if compiling cannot shorten it."""
_UNCOUNTED = 2
"""A game that uses a library takes about this many times as long as its lines suggest."""
_FEWEST_GAMES, _VERY_FEWEST_GAMES = 20, 4
_MOST_MINUTES = 10_000


class NoTimeError(Exception):
    """An experiment would overrun the budget. It says what budget would do."""


@dataclass(frozen=True)
class Budget:
    minutes: float = MINUTES
    games: int | None = None
    """The most for any one measurement."""
    questions: int = 0
    """If given, the time is to be kept even for a slow game, and so many questions share it."""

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
        fewest = max(_VERY_FEWEST_GAMES, min(_FEWEST_GAMES, self._leeway / price))
        games = int(max(fewest, min(self.affords(part, price), plenty * max(self.minutes, 1))))
        games = round(games, 1 - int(math.log10(games)))
        return min(games, self.games or games)

    def size_or_skip(self, part: float, price: float, plenty: int) -> int:
        """As `size`, for an experiment that is better left out than done with a handful of games."""
        seconds = min(_FEWEST_GAMES, self.games or _FEWEST_GAMES) * price
        if seconds > max(part * self.seconds, self._leeway):
            minutes = math.ceil(seconds / max(part, 1 / self.questions) / _SECONDS_A_MINUTE)
            raise NoTimeError(f"It takes --minutes {minutes} at the least.")
        return self.size(part, price, plenty)

    @property
    def _leeway(self) -> float:
        """The seconds to which an experiment may overrun its part, rather than have too few games."""
        return max(self.minutes, 1) * _SECONDS_A_MINUTE / self.questions if self.questions else math.inf


def price_of(efforts: Sequence[Effort], uses_library: bool) -> float:
    """The seconds of the budget that one such game takes."""
    games = max(len(efforts), 1)
    counted = _SECONDS_A_GAME + _SECONDS_A_LINE * sum(effort.lines for effort in efforts) / games
    timed = sum(effort.seconds for effort in efforts) / games
    if timed > max(_NATIVE_CODE * counted, 1e-3):
        return _UNCOMPILED * 2.0 ** round(math.log2(timed))
    return counted * _UNCOMPILED * _UNCOUNTED if uses_library else counted
