"""What happens unasked: a bot partner moves, someone's time runs out, or the last traces of a deletion go."""

import logging
from typing import Final

import sqlalchemy as sql

from playbench.lab.play.assist import is_bots_turn, move_for_bot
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

    def _see_to(self, run: Run) -> None:
        now, due = self._settings.now(), self._due(run)
        if due is None or due > now:
            return
        if is_bots_turn(run):
            move_for_bot(run, now)
        else:
            run.abandon(run.running.turn if run.running else 0, now)

    def _due(self, run: Run) -> float | None:
        if run.is_over:
            return None
        if (episode := run.running) and is_bots_turn(run):
            return (episode.attempts[-1].at if episode.attempts else episode.deal.started) + self._settings.bot_pause
        active = max(self._began, *map(run.last_active, run.players))
        if len(run.players) == 1 or run.list.partner:
            return active + self._settings.timeout
        return active + self._settings.pair_timeout if run.running else None
