"""What happens unasked: a bot partner moves, someone's time runs out, or the last traces of a deletion go."""

import logging
from typing import Final, NamedTuple

import sqlalchemy as sql

from playbench.lab.play.assist import is_bots_turn, move_for_bot
from playbench.lab.play.episode import Episode
from playbench.lab.play.run import Run
from playbench.lab.settings import LabSettings
from playbench.lab.store.archive import Archive
from playbench.lab.store.live import LiveRuns
from playbench.lab.store.schema import runs
from playbench.lab.store.scrubbing import Scrubber
from playbench.tables.routine import Routine

_POLL: Final = 0.2
_RETRY: Final = 30
_DUE = sql.select(runs.c.id, runs.c.version).where(runs.c.due <= sql.bindparam("now")).order_by(runs.c.due)

_log = logging.getLogger("playbench.lab")


class Deadline(NamedTuple):
    at: float
    role: int
    """Whose time runs out."""


class Chores:
    def __init__(self, archive: Archive, settings: LabSettings) -> None:
        self.runs = LiveRuns(archive, self._due)
        self.scrubber = Scrubber(archive.database)
        self._database, self._settings = archive.database, settings
        self._began = settings.now()
        """Nobody is timed out for the time that the server was down."""
        self.routine = Routine("chores of experiments", self.do, _POLL)

    def do(self) -> int:
        """One for each run that has one due, and their number."""
        due = self._database.rows(_DUE, now=self._settings.now())
        for run_id, version in due:
            if self.routine.is_stopping:
                break
            try:
                self.runs.amend(run_id, version, self._see_to, is_forced=True)
            except Exception:  # a plug-in bot may raise anything, and the other runs must go on
                _log.exception("A bot's move or a time-out failed, and will be tried again.")
                self._database.write(runs.update().where(runs.c.id == run_id).values(due=self._settings.now() + _RETRY))
        self.scrubber.catch_up()
        return len(due)

    def deadlines(self, run: Run) -> list[Deadline]:
        """Return one for each person who is waited for, the soonest first. Only their own activity puts it off."""
        episode, is_pair = run.running, len(run.players) > 1 and not run.list.partner
        if run.is_over or is_bots_turn(run) or (is_pair and not episode):
            return []
        since = max(self._began, _last_change(run.latest) if run.latest else 0)
        allowed = self._settings.pair_timeout if is_pair else self._settings.timeout
        roles = episode.awaited if episode else [0]
        return sorted(Deadline(max(since, run.players[role].active) + allowed, role) for role in roles)

    def _see_to(self, run: Run) -> None:
        now, due = self._settings.now(), self._due(run)
        if due is None or due > now:
            return
        if is_bots_turn(run):
            move_for_bot(run, now)
        else:
            run.abandon(self.deadlines(run)[0].role, now)

    def _due(self, run: Run) -> float | None:
        if (episode := run.running) and is_bots_turn(run):
            return _last_change(episode) + self._settings.bot_pause
        return next((deadline.at for deadline in self.deadlines(run)), None)


def _last_change(episode: Episode) -> float:
    return episode.attempts[-1].at if episode.attempts else episode.deal.started
