"""The interface between a table and its rules, and editions, which are stored versions of a game."""

import hashlib
import io
import shutil
import tempfile
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from playbench.cache import cache_folder
from playbench.core.errors import InputError
from playbench.server.errors import EngineError
from playbench.tables.model import Advice, BotChoice, Table
from playbench.tables.store import Played

Files = Mapping[str, bytes]
"""By relative path, with forward slashes."""


class Viewer(BaseModel):
    """An npm game's own page. It names files of the edition, in the order in which to load them."""

    scripts: list[str]
    styles: list[str]
    variable: str


class Edition(BaseModel):
    """One version of a game: its rules and data, kept in the database under the hash of their content."""

    id: str = ""
    kind: Literal["playbench", "npm"]
    game: str
    title: str
    summary: str = ""
    rules: str = ""
    """How to play, in words."""
    seats: list[int]
    usual_seats: int
    params: dict[str, Any] = {}
    """The defaults of the parameters that are not secret."""
    secret_params: list[str] = []
    choices: dict[str, list[Any]] = {}
    """The allowed values of each parameter that has only a few."""
    bots: list[dict[str, Any]] = []
    """A `name` and a `description` for each. Without any, the game has no bot seats."""
    has_questions: bool = False
    """Whether the game has questions for a decision tree, so that a person's play can be recorded for `train`."""
    entry: dict[str, Any]
    """What its engine needs to load the files."""
    viewer: Viewer | None = None


def canonical_name(game: str) -> str:
    """Return a game's name as a server has it."""
    return game.casefold().replace("_", "-")


def pack_edition(edition: Edition, files: Files) -> tuple[Edition, bytes]:
    """Return the edition with its id, and its files as a zip archive."""
    digest = hashlib.sha256(edition.model_dump_json(exclude={"id"}).encode())
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in sorted(files.items()):
            digest.update(f"{name}\0{len(content)}\0".encode() + content)
            archive.writestr(name, content)
    return edition.model_copy(update={"id": digest.hexdigest()[:24]}), packed.getvalue()


def edition_folder(edition_id: str) -> Path:
    """Return the cache folder of an unpacked edition. There is one for each format, as a migration may edit it."""
    from playbench.server.database import FORMAT

    return cache_folder("editions", FORMAT, edition_id)


def unpack(archive: bytes, folder: Path) -> None:
    """Unpack an edition atomically, whoever else is unpacking it."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=folder.parent))
        try:
            with zipfile.ZipFile(io.BytesIO(archive)) as files:
                files.extractall(draft)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        if not folder.is_dir():
            raise InputError(f"{error}. Set PLAYBENCH_CACHE to a folder that can be written.") from None


# Engines


class StepResult(BaseModel):
    """The state of a game after a step, as an engine reports it."""

    model_config = ConfigDict(allow_inf_nan=False)

    state: bytes = b""
    """The state to store, and to hand back to `Engine.view`."""
    mark: str = ""
    move: Any = None
    """The move, as the journal keeps it."""
    waiting: list[int]
    """The seats that have something to decide."""
    reacting: list[int] = []
    """Those of them that may react from a hidden hand."""
    automatic: list[int] = []
    """Those of them that have nothing to choose, and are waited for only so that rivals cannot tell."""
    in_series: list[int] = []
    """Those of them that have made some picks of several."""
    was_a_choice: bool = False
    """Whether the mover had other options, and the engine can take the move back."""
    has_revealed: bool = True
    """Whether the move plainly showed or drew anything. If not, `Engine.tells_the_mover` knows for sure."""
    is_over: bool
    is_cancelled: bool = False
    is_finished_turn: bool = True
    """Whether the turn is complete. If not, only the mover sees the result, and nothing is stored."""
    round: int | None = None
    scores: list[float]
    factions: list[str] = []
    ranks: list[int] = []
    winners: list[int] | None = None
    """The winning seats, by default those with the best rank."""
    ending: str = ""
    log: list[dict[str, Any]] = []
    """Each entry says what was seen `publicly`, and perhaps what the seat `to` saw `privately`."""
    messages: list[str] = []
    position: str
    """A fingerprint that leaves out logs and round numbers."""


class Judgement(BaseModel):
    """What search makes of one move, from what its player could see."""

    step: int
    seen_at: int
    """The step whose position the player chose from."""
    round: int
    decision: str
    is_score: bool
    """Whether the figures are scores, rather than chances of winning."""
    values: list[float]
    """Each seat's figure before the move."""
    played: str
    better: str | None
    """The option that was clearly better, if one was."""
    cost: float


class TableSetup(BaseModel):
    """What a game makes of the parameters and bots that a host has asked for."""

    bots: list[BotChoice]
    has_secret_params: bool = False
    params: dict[str, Any] = {}
    """The parameters that are not secret, as the game reads them."""


class Engine(ABC):
    """All that a table asks of its rules. An engine keeps nothing that it could not rebuild from the store.

    Every call runs in another process, under a time limit. Bad input, an illegal move included, raises `InputError`,
    and any fault of the rules `EngineError`.
    """

    def __init__(self, edition: Edition) -> None:
        self.edition = edition

    @abstractmethod
    def validate(self, seats: int, params: dict[str, Any], bots: list[str]) -> TableSetup: ...

    @abstractmethod
    def begin(self, table: Table) -> StepResult: ...

    @abstractmethod
    def move(self, table: Table, seat: int, choice: Any) -> StepResult: ...

    @abstractmethod
    def think(self, table: Table, seat: int, bot: BotChoice | None) -> Any:
        """Return the choice of a bot, or by default of a stand-in. This may be slow, so the table is not locked."""

    @abstractmethod
    def move_for_bot(self, table: Table, seat: int, choice: Any) -> StepResult: ...

    @abstractmethod
    def view(self, table: Table, state: bytes, seat: int | None) -> dict[str, Any]:
        """Return the `position` and the `decision` that `seat`, or a spectator, sees in a state."""

    def bots(self) -> list[dict[str, Any]]:
        """Return the bots that are on offer now."""
        return self.edition.bots

    def resume(self, table: Table, moves: int) -> StepResult:
        """Return the state after the first so many of the moves that stand, to go on from there."""
        raise InputError("Moves cannot be taken back in this game.")

    def tells_the_mover(self, table: Table) -> bool:
        """Return whether the last move told its mover anything about what is hidden."""
        return True

    def drop(self, table: Table, seat: int) -> StepResult | None:
        """Let the rules go on without a seat. If it is asked to decide even so, a stand-in does."""
        return None

    def advise(self, table: Table, seat: int, coach: BotChoice) -> Advice:
        raise InputError("This game cannot be coached.")

    def judge(self, table: Table, line: list[Played], number: int) -> Judgement | None:
        """Judge one of the moves of a finished game. Return None if it was forced, or if search cannot tell."""
        raise InputError("This game cannot be reviewed: its bots see the whole state.")

    def recording(self, table: Table, seat: int) -> list[list[str]]:
        """Return a seat's moves in a finished game, as the rows of a file for `train`."""
        raise InputError("This game has no questions for a tree to ask, so there is nothing to record.")

    def log_slice(self, table: Table, seat: int | None, start: int, end: int | None) -> Any:
        """Return a slice of the engine's own log, for its own viewer."""
        raise InputError("This game keeps no log of its own.")

    def configure(self, table: Table, seat: int, settings: dict[str, Any]) -> StepResult:
        """Change what a seat has told the engine to do for it."""
        raise InputError("This game has no settings for its players.")


def check_step(table: Table, reply: dict[str, Any], state: bytes) -> StepResult:
    """Validate an engine's reply, so that a table can go on from it."""
    try:
        outcome = StepResult(**reply, state=state)
    except ValidationError as error:
        raise EngineError("The game's code gave an answer that makes no sense.", str(error)) from None
    seats, is_done = range(len(table.seats)), outcome.is_over or outcome.is_cancelled
    if len(outcome.scores) != len(seats) or len(outcome.ranks) not in (0, len(seats)):
        raise EngineError("The game's code did not give one score and one place to each seat.")
    if not is_done and (not outcome.waiting or any(seat not in seats for seat in outcome.waiting)):
        raise EngineError("The game's code says that the game goes on, but not whose turn it is.")
    return outcome
