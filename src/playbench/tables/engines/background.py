"""What a server prepares in the background so that no table waits for it: learned bots, and numba's code."""

import logging
import math
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any, Literal

import sqlalchemy as sql

from playbench.core.text import pluralize
from playbench.outputs import write_file
from playbench.process.child import ChildSpec, Payload, python_command
from playbench.server.database import Database
from playbench.server.errors import EngineError, StoppingError
from playbench.server.scheduler import Scheduler
from playbench.server.schema import learned_bots
from playbench.server.settings import Settings
from playbench.tables.engines.base import Edition
from playbench.tables.engines.pool import EngineProgram, Watchdog

WORKER_COMMAND = python_command("playbench.tables.engines.python_worker")

BotStatus = Literal["ready", "learning", "on demand", "none"]
"""Of the learned bot for one number of players. One that is "on demand" is learned once a table with bots needs it."""

_log = logging.getLogger("playbench.tables")

_POLL_SECONDS = 2
_COMPILING_TIMEOUT = 600
_COMPILED_MARK = "compiled"


class BackgroundWork:
    """Finds an edition's learned bots, learns those that it lacks, and has numba compile ahead of need.

    A bot is learned for a game's own parameters and one number of players, by one server, in a child process.
    """

    def __init__(
        self, database: Database, settings: Settings, watchdog: Watchdog, folder: Callable[[str], Path]
    ) -> None:
        self._database, self._settings, self._watchdog, self._folder = database, settings, watchdog, folder
        self.scheduler = Scheduler("learning of bots", self._find, self._learn, _POLL_SECONDS, max_threads=1)
        self.kernel_is_ready = threading.Event()
        self._has_begun_kernel = threading.Lock()
        self._offered: dict[str, Edition] = {}
        self._failed: set[tuple[str, int]] = set()
        self._listeners: dict[str, Callable[[str], object]] = {}
        """By edition, what to call when one of its bots is ready."""

    def offer(self, edition: Edition) -> None:
        self._offered[edition.id] = edition
        self.request_bot(edition, edition.usual_seats)

    def start(self) -> None:
        if not self._settings.learning_minutes:
            return
        self.scheduler.start()
        threading.Thread(target=self._compile_editions, daemon=True).start()
        for edition in self._offered.values():
            self.usable_files(edition, edition.usual_seats)

    def request_bot(self, edition: Edition, players: int) -> None:
        """Have a bot learned for so many players, unless there is one."""
        is_wanted = self._settings.learning_minutes and edition.entry.get("can_learn")
        if is_wanted and not _usual_bot(edition, players):
            insert = self._database.upsert(learned_bots).values(edition=edition.id, players=players)
            self._database.write(insert.on_conflict_do_nothing())
            self.scheduler.wake()

    def statuses(self, edition: Edition) -> dict[int, BotStatus]:
        """Return for each number of players whether a bot has learned the edition with its own parameters."""
        query = sql.select(learned_bots.c.players, learned_bots.c.bot.is_not(None))
        is_stored = dict(self._database.rows(query.where(learned_bots.c.edition == edition.id)))
        may_learn = self._settings.learning_minutes and edition.entry.get("can_learn")

        def status(players: int) -> BotStatus:
            if _usual_bot(edition, players) or is_stored.get(players):
                return "ready"
            if not may_learn or (edition.id, players) in self._failed:
                return "none"
            return "learning" if players in is_stored else "on demand"

        return {players: status(players) for players in edition.seats}

    def report_on(self, editions: Iterable[Edition], tell: Callable[[str], object]) -> None:
        """Tell which learned bot each of some editions has now, and later tell of each that becomes ready."""
        for edition in editions:
            self._listeners[edition.id] = tell
            for file in edition.entry.get("outdated_bots", ()):
                tell(f"{edition.game}: {file} has not learned the rules as they are now, so it is not used.")
            if edition.entry.get("can_learn"):
                tell(f"{_heading(edition, edition.usual_seats)}: {self._describe_bot(edition)}")

    def _describe_bot(self, edition: Edition) -> str:
        if file := _usual_bot(edition, edition.usual_seats):
            return f"the levels use the learned bot {file}."
        return {
            "ready": "the levels use the bot that this server has learned.",
            "learning": "a bot is being learned in the background. The levels play without it until it is ready.",
        }.get(self.statuses(edition)[edition.usual_seats], "the levels have no learned bot, and none is being learned.")

    def files(self, edition: Edition, players: int) -> list[str]:
        """Return the files of an edition's bots for so many players: those that came with it, then the server's."""
        own = [bot["file"] for bot in _own_bots(edition, players)]
        if not own and not edition.entry.get("can_learn"):
            return []
        folder = self._folder(edition.id)
        # The cache may serve several databases, which need not have learned alike.
        query = sql.select(sql.func.length(learned_bots.c.bot)).where(*_row(edition.id, players))
        if size := next((size for (size,) in self._database.rows(query)), None):
            own.append(f"learned-{players}-{size}.bot")
            if not (folder / own[-1]).is_file():
                [(bot,)] = self._database.rows(sql.select(learned_bots.c.bot).where(*_row(edition.id, players)))
                write_file(folder / own[-1], bytes(bot))
        return [str(folder / file) for file in own]

    def usable_files(self, edition: Edition, players: int) -> list[str]:
        """Return the `files`, or none while the networks' kernel is being compiled, which this sets going."""
        files = self.files(edition, players)
        if files and self._has_begun_kernel.acquire(blocking=False):
            threading.Thread(target=self._compile_kernel, args=files[:1], daemon=True).start()
        return files if self.kernel_is_ready.is_set() else []

    def _find(self) -> Iterator[tuple[tuple[str, int], float]]:
        """Renew this server's claim, or else yield a bot that nobody is learning."""
        now = self._settings.now()
        for running in list(self.scheduler.running):
            self._database.write(self._claim(*running).where(learned_bots.c.claimed_until > now))
            return
        query = sql.select(learned_bots.c.edition, learned_bots.c.players)
        for edition, players in self._database.rows(query.where(*self._unclaimed())):
            if edition in self._offered and (edition, players) not in self._failed:
                yield (edition, players), 0
                return

    def _learn(self, wanted: tuple[str, int]) -> None:
        edition, players = self._offered[wanted[0]], wanted[1]
        if not self._database.write(self._claim(*wanted).where(*self._unclaimed())):
            return
        request = {"do": "learn", "entry": edition.entry, "players": players}
        try:
            reply, bot = self._call(edition.id, math.inf, request | {"minutes": self._settings.learning_minutes})
        except StoppingError:
            return
        except EngineError as error:
            self._failed.add(wanted)
            _log.warning("No bot could learn %s for %d players. %s", edition.game, players, error.details)
            return
        self._database.write(learned_bots.update().where(*_row(*wanted)).values(bot=bot))
        self.usable_files(edition, players)
        if tell := self._listeners.get(edition.id):
            origin = " It was in the cache, from an earlier command." * reply["was_cached"]
            tell(f"{_heading(edition, players)}: the learned bot is ready, and the levels use it from now on.{origin}")

    def _claim(self, edition_id: str, players: int) -> sql.Update:
        until = self._settings.now() + 2 * self._settings.lease
        return learned_bots.update().where(*_row(edition_id, players)).values(claimed_until=until)

    def _unclaimed(self) -> list[sql.ColumnElement[bool]]:
        return [learned_bots.c.bot.is_(None), learned_bots.c.claimed_until <= self._settings.now()]

    def _compile_kernel(self, file: str) -> None:
        try:
            self._call("", _COMPILING_TIMEOUT, {"do": "compile_kernel", "file": file})
            self.kernel_is_ready.set()
        except EngineError as error:
            _log.warning("The levels will play without learned bots. %s", error.details)
        except StoppingError:
            pass

    def _compile_editions(self) -> None:
        """Have numba compile the games that use it. A table will report any fault."""
        for edition in list(self._offered.values()):
            if edition.entry.get("uses_numba") and not (mark := self._folder(edition.id) / _COMPILED_MARK).exists():
                with suppress(EngineError, StoppingError, OSError):
                    loading = {"do": "load", "entry": edition.entry, "game": edition.game, "is_low_priority": True}
                    self._call(
                        edition.id, _COMPILING_TIMEOUT, loading, {"do": "rehearse", "seats": edition.usual_seats}
                    )
                    mark.touch()

    def _call(self, edition_id: str, timeout: float, *requests: dict[str, Any]) -> Payload:
        """Send some requests to a new process, and return the last reply with its bytes."""
        folder = partial(self._folder, edition_id) if edition_id else lambda: None
        pool = self._watchdog.pool(EngineProgram(ChildSpec(WORKER_COMMAND, folder=folder)))
        with pool.process_for("") as process, closing(process):
            return [process.call(request, timeout) for request in requests][-1]


def _own_bots(edition: Edition, players: int) -> list[dict[str, Any]]:
    """Return the learned bots for so many players that came with an edition. An npm engine's bots are its own."""
    bots = edition.entry.get("bots", ()) if edition.kind == "playbench" else ()
    return [bot for bot in bots if bot["players"] == players]


def _usual_bot(edition: Edition, players: int) -> str | None:
    """Return the name of the file that came with an edition and has learned its own parameters, if there is one."""
    return next((Path(bot["file"]).name for bot in _own_bots(edition, players) if bot["is_usual"]), None)


def _heading(edition: Edition, players: int) -> str:
    return f"{edition.game} ({pluralize(players, 'player')})"


def _row(edition_id: str, players: int) -> list[sql.ColumnElement[bool]]:
    return [learned_bots.c.edition == edition_id, learned_bots.c.players == players]
