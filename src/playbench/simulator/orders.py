"""What the page may ask for. All that names a file is the server's to say, and so is no part of this."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from playbench.core.errors import InputError
from playbench.tables.text import refuse_paths, unoffered

YOU = "you"
"""In place of a bot's name."""

MOST_MOVES = 5000
_MOST_GAMES = 10_000_000
_MOST_MINUTES = 60


@dataclass(frozen=True)
class Play:
    """A person's move: an option or its label or a point, or else the goal action that is to work it out."""

    choice: Any = None
    goal: str = ""


@dataclass(frozen=True)
class Order:
    game: str
    task: Literal["watch", "playtest", "report"] = "watch"
    players: int | None = None
    bots: list[str] = field(default_factory=list)
    """For the first so many seats. The others get a bot that is worth watching."""
    seed: int = 1
    params: dict[str, str] = field(default_factory=dict)
    rate: int = 1
    plays: list[Play] = field(default_factory=list)
    """The person's moves so far, where a game is taken up again."""
    resume: int = 0
    """How many moves have been seen before, and are played again in silence."""
    games: int = 1000
    minutes: float = 1.0

    def check(self, choices: Mapping[str, list[Any]]) -> None:
        refuse_paths(unoffered(self.params, choices), "A parameter")
        refuse_paths([word for bot in self.bots for word in bot.split(":")], "A bot")
        limits = {
            "The move rate": (self.rate, 1, MOST_MOVES),
            "The move to resume at": (self.resume, 0, MOST_MOVES),
            "The number of games": (self.games, 1, _MOST_GAMES),
            "The number of minutes": (self.minutes, 0.01, _MOST_MINUTES),
            "The seed": (self.seed, 0, 2**53 - 1),  # the largest that a page can count to
        }
        for what, (value, low, high) in limits.items():
            if not low <= value <= high:
                raise InputError(f"{what} must be from {low} to {high:,}, not {value}.")
