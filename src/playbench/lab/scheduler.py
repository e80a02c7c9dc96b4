"""The lab's scheduled tasks: a bot partner moves, or someone's time runs out."""

import logging
from typing import Final, NamedTuple

import sqlalchemy as sql

from playbench.lab.play.episode import Episode
from playbench.lab.play.moves import is_bots_turn, move_for_bot
from playbench.lab.play.run import Run
from playbench.lab.settings import LabSettings
from playbench.lab.store.runs import LabStore, LiveRuns
from playbench.lab.store.schema import runs
from playbench.server.scheduler import Scheduler

_POLL_SECONDS: Final = 0.2
_RETRY_SECONDS: Final = 30
_MAX_THREADS: Final = 200
"""Each thinking bot holds one. They are started only as needed."""
_DUE = sql.select(runs.c.id, runs.c.version).where(runs.c.due <= sql.bindparam("now")).order_by(runs.c.due)

_log = logging.getLogger("playbench.lab")


class Deadline(NamedTuple):
    """When a player times out."""

    at: float
    role: int


class RunTasks:
    """Schedules the bot moves and time-outs of runs. No claim is needed, as only one change per version is stored."""

    def __init__(self, store: LabStore, settings: LabSettings) -> None:
        self.runs = LiveRuns(store, self._due)
        self._database, self._settings = store.database, settings
        self._began = settings.now()
        """Nobody is timed out for the time that the server was down."""
        self.scheduler = Scheduler("scheduler of experiments", self._find, self._run, _POLL_SECONDS, _MAX_THREADS)

    def deadlines(self, run: Run) -> list[Deadline]:
        """Return the deadline of each awaited person, soonest first. Only a person's own activity puts theirs off."""
        episode, is_pair = run.running, len(run.players) > 1 and not run.list.partner
        if run.is_over or is_bots_turn(run) or (is_pair and not episode):
            return []
        since = max(self._began, _last_change(run.latest) if run.latest else 0)
        allowed = self._settings.pair_timeout if is_pair else self._settings.timeout
        roles = episode.awaited if episode else [0]
        return sorted(Deadline(max(since, run.players[role].active) + allowed, role) for role in roles)

    def _find(self) -> list[tuple[str, float]]:
        return [(row.id, 0) for row in self._database.rows(_DUE, now=self._settings.now())]

    def _run(self, run_id: str) -> None:
        """Make a run's bot move or time-out, if it is still due. Only that run is locked meanwhile."""
        this = runs.c.id == run_id
        for _, version in self._database.rows(_DUE.where(this), now=self._settings.now()):
            try:
                self.runs.amend(run_id, version, self._move_or_time_out, is_forced=True)
            except Exception:  # a plug-in bot may raise anything, and is not asked again at once
                _log.exception("A bot's move or a time-out failed, and will be tried again.")
                self._database.write(runs.update().where(this).values(due=self._settings.now() + _RETRY_SECONDS))

    def _move_or_time_out(self, run: Run) -> None:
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
