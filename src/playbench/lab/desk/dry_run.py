"""A plan played through by simulated participants. They call as a browser would, on a clock of their own."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from sqlalchemy.exc import OperationalError

from playbench.core.chance import Chance
from playbench.core.errors import InputError
from playbench.core.splitmix import game_key
from playbench.hidden_rules.codes import Finish
from playbench.hidden_rules.pseudo import ERROR_RATE, HALFTIME
from playbench.lab.callers import Caller
from playbench.lab.materials import Materials
from playbench.lab.plans.bots import Mind, mind_for
from playbench.lab.plans.names import PlanName
from playbench.lab.plans.terms import BotChoice
from playbench.lab.play.display import Reply
from playbench.lab.play.moves import Move
from playbench.lab.play.run import Run
from playbench.lab.service import Lab
from playbench.lab.settings import LabSettings
from playbench.lab.store.archive import Archive
from playbench.lab.surveys.answers import WORDS, fill_in, random_answer
from playbench.lab.surveys.questions import asked_at
from playbench.outputs import draft_of, require_file_name, require_writable
from playbench.tables.store.database import Database

PLAYER_IDS: Final = rf"{WORDS}-\d+"
"""The pattern of simulated participants' ids."""

_MOST_ATTEMPTS: Final = 5000
"""In one episode. A bot that needs more will never clear it."""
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
    """What they did, in a database that is thrown away afterwards, unless a new file is named to `keep` it in."""
    if keep and ("://" in keep or os.path.lexists(keep)):
        raise InputError(f"Simulated participants are never put among real ones. Name a new file, not {keep}.")
    if keep:
        require_writable(require_file_name(keep, "--keep-db"))
    choice = BotChoice("--bot", cast.bot, HALFTIME, ERROR_RATE, False)
    mind_for(choice)
    with TemporaryDirectory() as folder:
        file = Path(folder, "dry-run.db")
        try:
            with closing(Database(str(file))) as database:
                stage = _Stage(database, data, cast, choice)
                while stage.entered < cast.size:
                    on_done(stage.play(PlanName.parse(plan)))
                yield stage.lab.archive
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


class _Stage:
    def __init__(self, database: Database, data: str | None, cast: Cast, choice: BotChoice) -> None:
        self._now = time.time()
        self.lab = Lab(database, LabSettings(data, seed=cast.seed, now=lambda: self._now))
        self.entered = 0
        self._cast, self._choice, self._chance = cast, choice, Chance(game_key(cast.seed, 0))
        self._whim = Chance(game_key(cast.seed, 0) ^ 1)
        """For the survey alone, so that a change to it changes no move."""
        self._minds: dict[tuple[str, int], Mind] = {}
        self._thoughts = 0

    def play(self, plan: PlanName) -> int:
        """One participant or one pair, from consent to survey. The result is how many they were."""
        party = [self._enter(plan)]
        if self.lab.play.new_episode(party[0])["mustWait"]:
            party.insert(0, self._enter(plan))
        while "episodeId" in (dealt := self.lab.play.new_episode(party[0])):
            shown = self._play_episode(party, dealt["episodeId"])
            has_streaks = shown.get("incentive") in ("DOUBLING", "LIKELIHOOD")
            for caller in party:
                if shown["finishCode"] == Finish.EARLY_WIN if has_streaks else not shown["bonus"]:
                    text, confidence = (f"How:\n{WORDS}\nIdea:\n{WORDS}", -1) if has_streaks else (WORDS, 4)
                    self.lab.play.guess(caller, dealt["episodeId"], text, confidence)
            if shown["canActivateBonus"] and self._chance.happens(0.5):
                self.lab.play.activate_bonus(party[0])
        for caller in party:
            self._answer_survey(caller)
        self._minds.clear()
        return len(party)

    def _enter(self, plan: PlanName) -> Caller:
        self.entered += 1
        caller = Caller(f"{WORDS}-{self.entered:03}")
        self.lab.reception.player(caller, plan.text)
        self.lab.reception.consent(caller)
        return caller

    def _answer_survey(self, caller: Caller) -> None:
        bundle = self.lab.archive.trial_list(self.lab.callers.identify(caller).player.list_id).bundle
        questions = asked_at(
            self.lab.reception.goodness(caller), Materials(self.lab.catalogue.folder).survey(bundle).questions
        )
        answers = fill_in(questions, lambda _, field: random_answer(field, self._whim))
        self.lab.reception.save_survey(caller, answers)

    def _play_episode(self, party: list[Caller], episode_id: str) -> Reply:
        """`party` is by role."""
        role, shown = 0, self.lab.play.display(party[0], episode_id)
        for _ in range(_MOST_ATTEMPTS):
            if shown["finishCode"]:
                return shown
            if not shown["mustWait"]:
                shown = self.lab.play.move(party[role], episode_id, self._move(party[role], episode_id, shown))
                continue
            role = (role + 1) % len(party)
            if len(party) == 1:
                self._now += _THINKING
                self.lab.chores.do()
            shown = self.lab.play.display(party[role], episode_id)
        raise InputError(f"{self._cast.bot} did not clear a board in {_MOST_ATTEMPTS:,} attempts. Try --bot pseudo.")

    def _move(self, caller: Caller, episode_id: str, shown: Reply) -> Move:
        if advice := shown.get("advice"):
            self.lab.play.advice_shown(caller, episode_id, advice["number"])
        self._now += _THINKING
        if advice and self._chance.happens(self._cast.trust):
            return Move(shown["numMovesMade"], advice["pieceId"], advice["bucketNo"], _THINKING)

        def think(run: Run, role: int) -> Move:
            if (key := (caller.id, run.series_number)) not in self._minds:
                self._minds[key] = mind_for(self._choice)
            self._thoughts += 1
            episodes = [episode.engine for episode in run.current.episodes]
            proposal = self._minds[key].propose(episodes, game_key(self._cast.seed, self._thoughts))
            return Move(shown["numMovesMade"], proposal.piece.id, proposal.bucket, _THINKING)

        return self.lab.callers.in_run(self.lab.callers.identify(caller), think)
