"""`LearnedBot`: all that self-play has learned of one version of a game.

Its file has the details, the features' keys, and the weights as 16-bit whole numbers with a scale for each row.
"""

import hashlib
import json
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Final, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from playbench.bots.selfplay import archive
from playbench.bots.selfplay.grids import Grid
from playbench.bots.selfplay.kernel import FIRST_FEATURE, MAX_ROWS
from playbench.bots.selfplay.network import Network, NetworkMemory, Workspace
from playbench.bots.selfplay.request import RulesVersion
from playbench.bots.selfplay.vectors import WIDTH

_STEPS: Final = 32_767


@dataclass(frozen=True)
class Survey:
    """What some random games showed of a game, before any learning."""

    grids: dict[int, Grid]
    has_secrets: bool
    """Whether a seat may know or choose something that another cannot see. If so, earlier moves tell something."""
    is_contest: bool
    """Whether there are rivals, as opposed to a solo or cooperative game."""
    goal: int
    """The score at which the game ends, if a parameter sets one; else 0."""
    long_game: int
    """A number of decisions far beyond any random game's. A bot takes such a game to be stuck."""


@dataclass(frozen=True)
class BotDetails:
    rules: RulesVersion
    survey: Survey
    games: int
    """How many games it has learned from, in all."""
    mixes: bool
    """Whether it picks at random among its good options, so as not to be read, and not only among near ties."""
    forecast: tuple[float, float] = 0.0, 0.0
    """The intercept and slope of the line from the network's value to a share of the win, or a score if that counts."""


@dataclass(frozen=True, eq=False)
class LearnedBot:
    """A bot's details and its network, exactly as its file has them."""

    details: BotDetails
    keys: NDArray[np.uint32]
    levels: NDArray[np.int16]
    scales: NDArray[np.float32]

    @classmethod
    def of(cls, details: BotDetails, network: Network) -> Self:
        scales = np.maximum(np.abs(network.weights).max(axis=1) / _STEPS, np.float32(1e-30))
        levels = np.rint(network.weights / scales[:, None]).astype(np.int16)
        return cls(details, network.keys, levels, scales)

    @property
    def network(self) -> Network:
        return Network(self.keys, self.levels * self.scales[:, None])

    @cached_property
    def memory(self) -> NetworkMemory:
        return NetworkMemory().load(self.network)

    @cached_property
    def digest(self) -> str:
        """A hash of all that decides how it plays."""
        details = json.dumps(asdict(self.details)).encode()
        arrays = (getattr(self, field.name).tobytes() for field in fields(self)[1:])
        return hashlib.sha256(b"".join([details, *arrays])).hexdigest()[:24]

    def new_workspace(self) -> Workspace:
        return Workspace()

    def __reduce__(self) -> tuple[Any, ...]:
        return LearnedBot, tuple(getattr(self, field.name) for field in fields(self))

    def to_bytes(self) -> bytes:
        return archive.pack(asdict(self.details), {field.name: getattr(self, field.name) for field in fields(self)[1:]})

    @classmethod
    def read(cls, file: Path) -> Self:
        """Return the bot in a file, or raise an `InputError` that says what is wrong with it."""
        with archive.unpacked(file) as (header, arrays):
            bot = cls(TypeAdapter(BotDetails).validate_python(header), **arrays)
            if not bot._is_whole():
                raise ValueError(file)
            return bot

    def _is_whole(self) -> bool:
        """Return whether the arrays fit together. The kernel checks no bounds."""
        rows = FIRST_FEATURE + self.keys.size
        found: list[Any] = [(array.dtype, array.shape) for array in (self.keys, self.levels, self.scales)]
        wanted = [("u4", (self.keys.size,)), ("i2", (rows, WIDTH)), ("f4", (rows,))]
        has_true_grids = all(0 <= grid.width <= 1000 for grid in self.details.survey.grids.values())
        has_true_numbers = bool((np.abs(self.scales) < 1).all())
        return found == wanted and rows <= MAX_ROWS and has_true_grids and has_true_numbers
