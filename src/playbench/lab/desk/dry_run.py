"""A plan played through by simulated participants, or by a researcher's own agents, in a database of their own."""

import os
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from sqlalchemy.exc import OperationalError

from playbench.core.chance import Chance, game_key
from playbench.core.errors import InputError
from playbench.hidden_rules.pseudo_learner import ERROR_RATE, HALFTIME
from playbench.lab.agents import Agent, Guess, ShownPiece, View
from playbench.lab.callers import Caller
from playbench.lab.desk.plan_check import check_plan
from playbench.lab.desk.shelf import find_plan
from playbench.lab.desk.stage import EndlessBoardError, Seat, Stage
from playbench.lab.export.folder import export, require_no_real_data
from playbench.lab.plans.bots import Mind, mind_for
from playbench.lab.plans.names import PlanName
from playbench.lab.plans.terms import BotChoice
from playbench.lab.play.run import Run
from playbench.lab.progress import participants as people_in
from playbench.lab.service import Lab
from playbench.lab.store.archive import Archive
from playbench.lab.surveys.answers import WORDS, random_answer
from playbench.lab.surveys.questions import Field, Question
from playbench.outputs import draft_of, require_file_name, require_writable
from playbench.server.database import Database

PLAYER_IDS: Final = rf"{WORDS}-\d+"
"""The pattern of simulated participants' ids."""

_THINKING: Final = 3.0


@dataclass(frozen=True)
class Cast:
    """Who takes part."""

    size: int = 10
    """In a plan for two people, it is rounded up to whole pairs."""
    bot: str = "learner"
    """What thinks for each of them."""
    trust: float = 0.5
    """The chance that they follow a suggestion, rather than make their own move."""
    seed: int = 1


@contextmanager
def dry_run(
    data: str | None, plan: str, cast: Cast, keep: str | None = None, on_done: Callable[[int], object] = int
) -> Iterator[Archive]:
    """Yield what they did, in a database that is then thrown away, unless a new file is named to `keep` it in."""
    simulation = _Simulation(cast)
    with _own_database(keep) as database:
        stage = Stage(database, data, cast.seed, _THINKING)
        try:
            while simulation.entered < cast.size:
                on_done(stage.play(PlanName.parse(plan), lambda: simulation.newcomer(stage.lab)))
        except EndlessBoardError as error:
            raise InputError(f"With the bot {cast.bot}, {error} Try --bot pseudo.") from None
        yield stage.lab.archive


def run_agent(
    agent: Callable[[], Agent],
    plan: str,
    *,
    out: str | os.PathLike[str],
    lab_data: str | os.PathLike[str] | None = None,
    participants: int = 1,
    name: str | None = None,
    seed: int = 1,
    overwrite: bool = False,
) -> dict[str, int]:
    """Take agents through a plan, export their data to `out`, and return the points of each by its id.

    `agent` makes one for each participant, whose id is `agent-NAME-001` and so on. They never enter a server's
    database. If one of them fails after others have finished, what has been played is exported first.
    """
    if isinstance(agent, Agent) or not callable(agent):
        raise InputError("Give the agent's class, or a function that makes an agent, so that each participant is new.")
    name = name or re.sub(r"\W", "", getattr(agent, "__name__", ""), flags=re.ASCII) or "own"
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,100}", name):
        raise InputError(f"An agent's name has up to 100 letters, digits, _ and -, unlike {name!r}.")
    if participants < 1:
        raise InputError(f"participants must be 1 or more, not {participants}.")
    catalogue, plan = find_plan(plan, None if lab_data is None else os.fspath(lab_data))
    require_no_real_data(out, rf"{PLAYER_IDS}|agent-{name}-\d+", overwrite)
    if errors := check_plan(catalogue, plan).errors:
        raise InputError("\n".join([f"The plan {plan} cannot be played.", *errors]))
    with _own_database() as database:
        stage, numbers, finished = Stage(database, str(catalogue.folder.root), seed), count(1), 0

        def newcomer() -> Seat:
            return Seat(stage.lab, Caller(f"agent-{name}-{next(numbers):03}"), agent())

        try:
            while finished < participants:
                finished += stage.play(PlanName.parse(plan), newcomer)
        finally:
            if finished:
                export(stage.lab.archive.parties(), out, overwrite=overwrite)
        return dict(sorted((one.player.id, one.points) for one in people_in(stage.lab.archive.parties())))


@contextmanager
def _own_database(keep: str | None = None) -> Iterator[Database]:
    if keep and ("://" in keep or os.path.lexists(keep)):
        raise InputError(f"Simulated participants are never put among real ones. Name a new file, not {keep}.")
    if keep:
        require_writable(require_file_name(keep, "--keep-db"))
    with TemporaryDirectory() as folder:
        file = Path(folder, "dry-run.db")
        try:
            with closing(Database(str(file))) as database:
                yield database
        except OperationalError as error:
            raise InputError(f"The dry run's database, {file}, cannot be written: {error.orig}.") from None
        if keep:
            _copy_database(file, keep)


def _copy_database(file: Path, copy: str) -> None:
    with draft_of(copy) as draft, closing(sqlite3.connect(file)) as database:
        draft.touch(mode=0o600)  # as a server's is
        try:
            database.execute("VACUUM INTO ?", [str(draft.absolute())])
        except sqlite3.OperationalError as error:
            raise InputError(f"{copy} cannot be written: {error}.") from None


class _Simulation:
    """What the simulated participants share: their bot and their luck."""

    def __init__(self, cast: Cast) -> None:
        self.cast, self.bot = cast, BotChoice("--bot", cast.bot, HALFTIME, ERROR_RATE, False)
        mind_for(self.bot)
        self.chance, self.thoughts = Chance(game_key(cast.seed, 0)), count(1)
        self.whim = Chance(game_key(cast.seed, 0) ^ 1)
        """For the survey alone, so that a change to it changes no move."""
        self.entered = 0

    def newcomer(self, lab: Lab) -> Seat:
        self.entered += 1
        caller = Caller(f"{WORDS}-{self.entered:03}")
        return _SimulatedSeat(lab, caller, _Simulated(self, lab, caller), self.whim)


class _Simulated(Agent):
    """A bot thinks for it. The bot is given the run's own episodes, since an oracle needs the rule."""

    def __init__(self, simulation: _Simulation, lab: Lab, caller: Caller) -> None:
        self._simulation, self._lab, self._caller = simulation, lab, caller
        self._minds: dict[int, Mind] = {}

    def move(self, view: View) -> tuple[ShownPiece | str, int | None]:
        if view.advice and self._simulation.chance.happens(self._simulation.cast.trust):
            return view.advice.piece, view.advice.bucket
        return self._lab.callers.in_run(self._lab.callers.identify(self._caller), self._think)

    def guess(self, view: View) -> Guess:
        return Guess(WORDS, 4, WORDS)

    def takes_bonus(self, view: View) -> bool:
        return self._simulation.chance.happens(0.5)

    def _think(self, run: Run, role: int) -> tuple[str, int]:
        if run.series_number not in self._minds:
            self._minds[run.series_number] = mind_for(self._simulation.bot)
        key = game_key(self._simulation.cast.seed, next(self._simulation.thoughts))
        proposal = self._minds[run.series_number].propose([episode.engine for episode in run.current.episodes], key)
        return proposal.piece.label, proposal.bucket


class _SimulatedSeat(Seat):
    """It answers the survey at random, within each field's limits."""

    def __init__(self, lab: Lab, caller: Caller, agent: Agent, whim: Chance) -> None:
        super().__init__(lab, caller, agent)
        self._whim = whim

    def respond(self, question: Question, field: Field) -> list[str]:
        return random_answer(field, self._whim)
