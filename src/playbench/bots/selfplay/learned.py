"""`LearnedBot`: all that self-play has learned of one version of a game, and its file.

The file is a NumPy archive with no pickle in it: a line of JSON, the features' keys, and the weights as 16-bit whole
numbers with a scale for each row.
"""

import hashlib
import io
import json
import zipfile
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Final, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from playbench.bots.selfplay.grids import Grid
from playbench.bots.selfplay.kernel import FIRST_FEATURE, MAX_ROWS
from playbench.bots.selfplay.network import Network, NetworkMemory, Workspace
from playbench.bots.selfplay.request import RulesVersion
from playbench.bots.selfplay.vectors import WIDTH
from playbench.core.errors import InputError

FORMAT: Final = 1
"""It must rise with any change to the facts or the kernel that makes the same weights play differently."""

_KIND: Final = "playbench self-play bot"
_MAX_BYTES: Final = 8 << 20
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
        header = json.dumps({"kind": _KIND, "format": FORMAT} | asdict(self.details))
        arrays = {field.name: getattr(self, field.name) for field in fields(self)[1:]}
        np.savez_compressed(file := io.BytesIO(), header=np.frombuffer(header.encode(), np.uint8), **arrays)
        return file.getvalue()

    @classmethod
    def read(cls, file: Path) -> Self:
        """Return the bot in a file, or raise an `InputError` that says what is wrong with it."""
        try:
            header, arrays = _read_archive(file)
            if header["kind"] == _KIND and header["format"] > FORMAT:
                raise InputError(
                    f"{file} is a bot of format {header['format']}, from a later Playbench. Upgrade this one."
                )
            bot = cls(TypeAdapter(BotDetails).validate_python(header), **arrays)
            if (header["kind"], header["format"]) == (_KIND, FORMAT) and bot._is_whole():
                return bot
        except InputError:
            raise
        except (FileNotFoundError, PermissionError) as error:
            raise InputError(f"The bot {file} cannot be read: {error.strerror}.") from None
        except Exception:  # the readers of archives, arrays and JSON fail in many ways
            pass
        raise InputError(f"{file} is not a bot that `playbench learn` wrote, or it is damaged.")

    def _is_whole(self) -> bool:
        """Return whether the arrays fit together. The kernel checks no bounds."""
        rows = FIRST_FEATURE + self.keys.size
        found: list[Any] = [(array.dtype, array.shape) for array in (self.keys, self.levels, self.scales)]
        wanted = [("u4", (self.keys.size,)), ("i2", (rows, WIDTH)), ("f4", (rows,))]
        has_true_grids = all(0 <= grid.width <= 1000 for grid in self.details.survey.grids.values())
        has_true_numbers = bool((np.abs(self.scales) < 1).all())
        return found == wanted and rows <= MAX_ROWS and has_true_grids and has_true_numbers


def _read_archive(file: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MAX_BYTES:
            raise ValueError(file)
    with np.load(file, allow_pickle=False) as archive:
        arrays = dict(archive)
    return json.loads(arrays.pop("header").tobytes()), arrays
