"""The simulations and background jobs of one server, each in a child process of its own."""

import contextlib
import os
import re
import secrets
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from pydantic_core import from_json

from playbench.core.errors import InputError, nearest
from playbench.loader.find_game import installed_games
from playbench.playtest.spectator import Level, Message, Messenger
from playbench.process.child import ChildClosedError, ChildLostError, ChildProcess, ChildSpec, python_command
from playbench.process.file_watcher import MISSING_SECONDS, FileWatcher
from playbench.server.errors import NotFoundError, StoppingError, TooOftenError
from playbench.simulator.recordings import Recordings
from playbench.simulator.requests import NAME, Play, SimulatorRequest
from playbench.tables.engines.base import Edition

News = dict[str, Any]

_COMMAND = python_command("playbench.simulator.worker.main")
_GRACE_SECONDS = 15
"""Added to the child's own time limit, for a child that cannot even report that it is over."""

_JOB_GRACE_SECONDS = 4
"""A job that is cancelled has this long to sum up what it has, before it is ended outright."""
_MAX_MESSAGES = 200
_SETTINGS = ("task", "game", "players", "bots", "seed", "params", "games", "minutes")
_MAX_RESULTS = 20


class _Child:
    """One child process, as the server sees it. `worker/main.py` is the other side."""

    def __init__(self, request: SimulatorRequest, argument: str, limit: float, watcher: FileWatcher) -> None:
        """`argument` is what a command would call the game."""
        self.request, self.watcher = request, watcher
        self._asked_at = time.monotonic()
        self.folder = Path(tempfile.mkdtemp(prefix="playbench-"))
        """Where the child finds the recordings to train on, and leaves a report."""
        self.has_ended = False
        self._argument, self._limit = argument, limit
        self._process = ChildProcess(ChildSpec(_COMMAND))
        self._lock = threading.Lock()
        self._group: int | None = None
        self._is_idle = False
        self._awaited: list[str] = []
        """The folders that are watched only because the game has failed."""

    @property
    def files_read(self) -> list[str]:
        return [path for path in self.watcher.paths if path not in self._awaited]

    @property
    def idle_seconds(self) -> float:
        return 0.0 if self._lock.locked() else time.monotonic() - self._asked_at

    def can_take(self, request: SimulatorRequest) -> bool:
        """Return whether it is free to watch another game of the same rules, which spares starting a new process."""
        is_alike = (request.game, request.task) == (self.request.game, self.request.task)
        return is_alike and self._is_idle and not self.has_ended and not self.watcher.changes()

    def begin(self, request: SimulatorRequest) -> News:
        self.watcher.forget(self._awaited)
        self.request, self._awaited = request, []
        config = {"argument": self._argument, "folder": str(self.folder), "limit": self._limit}
        return self._exchange({"request": asdict(request), "config": config})

    def ask(self, message: dict[str, Any]) -> News:
        """Return the news since the last call, or only the files that have been `saved`, if any have."""
        self._asked_at = time.monotonic()
        if self.request.task == "watch" and (saved := self.watcher.saved()):
            return {"saved": saved}
        return {"is_idle": True} if self.has_ended else self._exchange(message)

    def end(self) -> None:
        """End the process and all that it has started. Its files are still watched."""
        self.has_ended = True
        group, self._group = self._group, None
        if group is not None and sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(group, signal.SIGKILL)
        self._process.close()

    def close(self) -> None:
        self.end()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _exchange(self, message: dict[str, Any]) -> News:
        self._is_idle = False
        try:
            with self._lock:
                self._process.start()
                news, frames = self._process.call(message, timeout=self._limit + _GRACE_SECONDS)
        except ChildClosedError:
            raise NotFoundError("This simulation has ended.") from None
        except ChildLostError as error:
            words = f"{error} {error.details}".strip()
            news, frames = {"failure": {"message": words}, "is_idle": True, "has_ended": True}, b"[]"
            news["messages"] = [{"level": Level.ERR, "text": words}]
        self._group = news.pop("group", self._group)
        awaited = news.pop("awaited", {})
        self._awaited += awaited
        self.watcher.watch_since(news.pop("stamps", {}) | awaited)
        self.watcher.forget(news.pop("written", ()))
        self._is_idle, self._asked_at = news["is_idle"], time.monotonic()
        if news.pop("has_ended"):
            self.end()
        return {**news, "frames": from_json(frames)}


class _BackgroundJob:
    """A playtest, a report or a training, which a thread follows so that it outlasts a reload or lost connection."""

    def __init__(self, child: _Child, echo: Callable[[News], None], timeout: float) -> None:
        """Start the child's request. It is cancelled after `timeout` seconds, unless it is kept alive."""
        self.child, self.request = child, child.request
        self.is_running = True
        self.report: bytes | None = None
        self._echo, self._began = echo, time.time()
        self._deadline = time.monotonic() + timeout
        self._cancelled_at: float | None = None
        self._messages: deque[dict[str, Any]] = deque(maxlen=_MAX_MESSAGES)
        self._news: News = {}
        threading.Thread(target=self._run, name="simulator job", daemon=True).start()

    def keep_alive(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds

    def cancel(self) -> None:
        self._cancelled_at = self._cancelled_at or time.monotonic()

    def describe(self) -> dict[str, Any]:
        """Return all that a page shows of the job. If it has ended with no `result` or `failure`, it was cancelled."""
        return {
            "is_running": self.is_running,  # read first, so that a job that has ended is never without its result
            "is_cancelled": self._cancelled_at is not None,
            "began": self._began,
            "has_report": self.report is not None,
            "messages": list(self._messages.copy()),
            **{name: getattr(self.request, name) for name in _SETTINGS},
            **{name: self._news.get(name) for name in ("progress", "activity", "result", "failure")},
        }

    def _run(self) -> None:
        try:
            with contextlib.suppress(NotFoundError):  # the server is stopping
                self._follow()
            with contextlib.suppress(OSError):
                self.report = (self.child.folder / "report.html").read_bytes()
        finally:
            self.child.close()
            self.is_running = False

    def _follow(self) -> None:
        news, was_told = self.child.begin(self.request), False
        while True:
            self._echo(news)
            self._messages += news.get("messages", ())
            self._news = news
            if news.get("result") or news.get("failure") or news.get("is_over") or self.child.has_ended:
                return
            if time.monotonic() > self._deadline:
                self.cancel()
            cancelled_at = self._cancelled_at
            if cancelled_at and (not news["progress"] or time.monotonic() > cancelled_at + _JOB_GRACE_SECONDS):
                return
            news = self.child.ask({"stop": bool(cancelled_at) and not was_told})
            was_told = bool(cancelled_at)


@dataclass(frozen=True)
class SimulatorLimits:
    """The simulator's limits on processes and time."""

    simulations: int = 8
    jobs: int = 2
    move_seconds: float = 60
    idle_seconds: float = 180
    """How long a simulation outlasts its page's last request. A browser lets a hidden tab ask only once a minute."""
    reload_seconds: float = 15
    """How long a job waits for a page that has left to come back."""
    missing_seconds: float = MISSING_SECONDS


class Simulator:
    """The simulations and jobs of one server, each of which runs for as long as a page asks after it.

    Use it in a `with` block. Its methods are thread-safe. The working directory is the server's folder: levels and
    trees are found there, and recordings kept.
    """

    def __init__(
        self,
        editions: Iterable[Edition],
        wanted: Iterable[str],
        echo: Callable[[Message], None],
        *,
        is_open: bool,
        limits: SimulatorLimits = SimulatorLimits(),
    ) -> None:
        """The first `editions` are those of the `wanted` games, as a library lists them."""
        self.is_open = is_open
        """Whether anyone may use it, or only admins."""
        self.games = {edition.game: edition for edition in editions if edition.kind == "playbench"}
        self.own = dict(zip(self.games, dict.fromkeys(wanted), strict=False))
        """What the command line called each game that it named."""
        self.recordings = Recordings(Path.cwd())
        self._installed = {name.casefold().replace("_", "-"): name for name in installed_games()}
        self._messenger, self._limits = Messenger(echo), limits
        self._children: dict[str, _Child] = {}
        self._jobs: dict[str, _BackgroundJob] = {}
        self._lock = threading.Lock()
        self._stopping = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._close_idle, name="simulator", daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._stopping.set()
        for run_id in list(self._children):
            self.close(run_id)
        for job in self._running_jobs():
            job.child.close()

    # Watched games

    def begin(self, request: SimulatorRequest, replacing: str = "") -> News:
        """Return the first news of a new simulation, with its `id`."""
        self._check(request, is_job=False)
        with self._lock:
            earlier = self._children.pop(replacing, None)
        child = earlier if earlier and earlier.can_take(request) else None
        if earlier and not child:
            earlier.close()
        run_id = secrets.token_urlsafe(12)
        with self._lock:
            if child is None:
                self._require_room(len(self._children), self._limits.simulations, "games", "Close another page of it.")
                child = self._new_child(request)
                if earlier and earlier.request.game == request.game:  # the new one may fail before it has read them
                    child.watcher.watch(earlier.files_read)
            elif self._stopping.is_set():
                child.close()
                raise StoppingError("The server is stopping.")
            self._children[run_id] = child
        return self._handle_news(request, child.begin(request)) | {"id": run_id}

    def news(self, run_id: str, want: int = 0, plays: Iterable[Play] = ()) -> News:
        """Have a simulation play on until it has made `want` moves, and return its news."""
        child = self._children.get(run_id)
        if child is None:
            raise NotFoundError("This simulation has ended.")
        return self._handle_news(child.request, child.ask({"want": want, "plays": list(map(asdict, plays))}))

    def close(self, run_id: str) -> None:
        if child := self._children.pop(run_id, None):
            child.close()

    # Playtests, reports and trainings

    def start_job(self, job_id: str, request: SimulatorRequest) -> None:
        """Start a job, unless it has been. The page names it, so that it may ask again if it has had no answer."""
        self._check(request, is_job=True)
        if not re.fullmatch(NAME, job_id):
            raise InputError(f"{job_id!r:.80} cannot be the name of a job.")
        with self._lock:
            if job_id in self._jobs:
                return
            self._require_room(len(self._running_jobs()), self._limits.jobs, "jobs", "Wait for one, or cancel it.")
            child = self._new_child(request)
            try:
                for name in request.recordings:
                    self.recordings.write_csv(request.game, name, child.folder / f"{name}.csv")
            except BaseException:
                child.close()
                raise
            ended = [name for name, job in self._jobs.items() if not job.is_running]
            for name in ended[: 1 - _MAX_RESULTS]:
                del self._jobs[name]
            self._jobs[job_id] = _BackgroundJob(child, partial(self._echo, request), self._limits.idle_seconds)

    def jobs(self, game: str) -> list[dict[str, Any]]:
        """Describe a game's jobs, and those of others that are running, the newest first. This keeps them alive."""
        shown = {name: job for name, job in self._jobs.copy().items() if job.is_running or job.request.game == game}
        for job in shown.values():
            job.keep_alive(self._limits.idle_seconds)
        return [job.describe() | {"id": name} for name, job in reversed(shown.items())]

    def cancel_job(self, job_id: str) -> None:
        if job := self._jobs.get(job_id):
            job.cancel()

    def leave_job(self, job_id: str) -> None:
        """Cancel a job soon, unless a page asks after it, as one that was only reloading will."""
        if job := self._jobs.get(job_id):
            job.keep_alive(self._limits.reload_seconds)

    def report(self, job_id: str) -> bytes:
        if (job := self._jobs.get(job_id)) and job.report:
            return job.report
        raise NotFoundError(
            f"This report is no longer kept. The server holds the last {_MAX_RESULTS} results, until it stops."
        )

    def delete_recording(self, game: str, name: str) -> None:
        """Delete a recording, and stop making it if its game is still being played."""
        for child in list(self._children.values()):
            if (child.request.game, child.request.recording) == (game, name):
                child.request = replace(child.request, recording="")
        self.recordings.delete(self.require_game(game), name)

    def require_game(self, game: str) -> str:
        if game not in self.games:
            raise NotFoundError(f"There is no game {game!r} to simulate. {nearest(game, self.games)}")
        return game

    def _check(self, request: SimulatorRequest, is_job: bool) -> None:
        if request.game not in self.games:
            raise InputError(f"There is no game {request.game!r} to simulate. {nearest(request.game, self.games)}")
        if (request.task != "watch") != is_job:
            raise InputError(f"The task {request.task!r} cannot be begun here.")
        request.check()

    def _require_room(self, running: int, limit: int, kind: str, advice: str) -> None:
        if self._stopping.is_set():
            raise StoppingError("The server is stopping.")
        if running >= limit:
            raise TooOftenError(f"The simulator runs up to {limit} {kind} at once. {advice}")

    def _new_child(self, request: SimulatorRequest) -> _Child:
        argument = self.own.get(request.game) or self._installed[request.game]
        return _Child(request, argument, self._limits.move_seconds, FileWatcher(self._limits.missing_seconds))

    def _running_jobs(self) -> list[_BackgroundJob]:
        return [job for job in self._jobs.copy().values() if job.is_running]

    def _handle_news(self, request: SimulatorRequest, news: News) -> News:
        self._echo(request, news)
        if (recording := news.pop("recording", None)) and request.recording:
            news["is_recorded"] = True
            try:
                self.recordings.keep(request, **recording)
            except InputError as error:
                news["recording_problem"] = f"Your moves are not being kept. {error} Download them under Train."
        return news

    def _echo(self, request: SimulatorRequest, news: News) -> None:
        """Pass messages on to the terminal, which has already had those of moves that are played again."""
        for message in news.get("messages", ()):
            level = Level(message["level"])
            if message.get("frame", 0) >= request.resume or level in (Level.WARN, Level.ERR):
                self._messenger.post(level, f"[{request.game}] {message['text']}")

    def _close_idle(self) -> None:
        while not self._stopping.wait(0.5):
            for run_id, child in list(self._children.items()):
                if child.idle_seconds > self._limits.idle_seconds:
                    self.close(run_id)
