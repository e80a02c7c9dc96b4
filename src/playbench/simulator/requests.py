"""What the page may ask for."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

from playbench.core.errors import InputError

YOU = "you"
"""The name that seats a person in place of a bot."""

NAME = r"[0-9A-Za-z][0-9A-Za-z_-]{0,79}"
"""The form of a recording's or a job's name."""

MAX_MOVES = 5000
_MAX_GAMES = 10_000_000
_MAX_MINUTES = 60


@dataclass(frozen=True)
class Play:
    """A person's move: an option or its label or a point, or else the goal action that is to work it out."""

    choice: Any = None
    goal: str = ""
    label: str = ""
    """The option's label, by which it is known again after its fields have been edited."""
    nth: int = 0
    """How many options before it had that label."""


@dataclass(frozen=True)
class SimulatorRequest:
    """A game to watch, or a job to run, with its settings."""

    game: str
    task: Literal["watch", "playtest", "report", "train"] = "watch"
    players: int | None = None
    bots: list[str] = field(default_factory=list)
    """The bots of the first seats. The others get a bot that is worth watching."""
    seed: int = 1
    params: dict[str, str] = field(default_factory=dict)
    rate: int = 1
    plays: list[Play] = field(default_factory=list)
    """The person's moves so far, where a game is taken up again."""
    resume: int = 0
    """How many moves have been seen before, and are played again."""
    recording: str = ""
    """The name under which the person's moves are kept, if they are."""
    recordings: list[str] = field(default_factory=list)
    """The names of the recordings to train on."""
    games: int = 1000
    minutes: float = 1.0

    def check(self) -> None:
        """Refuse numbers and names that are out of range. Which files it may name is for the game's process to say."""
        if self.recording and not re.fullmatch(NAME, self.recording):
            raise InputError(f"{self.recording!r:.80} cannot be the name of a recording.")
        if self.task == "train" and not self.recordings:
            raise InputError("Choose at least one recording to train on.")
        limits = {
            "The move rate": (self.rate, 1, MAX_MOVES),
            "The move to resume at": (self.resume, 0, MAX_MOVES),
            "The number of games": (self.games, 1, _MAX_GAMES),
            "The number of minutes": (self.minutes, 0.01, _MAX_MINUTES),
            "The seed": (self.seed, 0, 2**53 - 1),  # the largest that a page can count to
        }
        for what, (value, low, high) in limits.items():
            if not low <= value <= high:
                raise InputError(f"{what} must be from {low} to {high:,}, not {value}.")
