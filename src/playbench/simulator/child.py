"""One child process, as the server sees it. `worker/main.py` is the other side."""

import contextlib
import os
import shutil
import signal
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic_core import from_json

import playbench
from playbench.playtest.spectator import Level
from playbench.process.child import EngineError, Process, Program, StoppingError
from playbench.process.file_watcher import FileWatcher
from playbench.server.errors import NotFoundError
from playbench.simulator.orders import Order

News = dict[str, Any]

_START = "import sys; sys.path.append(sys.argv[1]); from playbench.simulator.worker.main import main; main()"
_COMMAND = [sys.executable, "-P", "-c", _START, str(Path(playbench.__file__).parent.parent)]
_GRACE_SECONDS = 15
"""The child keeps its own time limit, and can then say where it was. This is for one that cannot even do that."""


class Child:
    def __init__(self, order: Order, argument: str, limit: float, watcher: FileWatcher) -> None:
        """`argument` is what a command would call the game."""
        self.order, self.watcher = order, watcher
        self._asked_at = time.monotonic()
        self.folder = Path(tempfile.mkdtemp(prefix="playbench-"))
        """Where it finds the recordings to train on, and leaves a report."""
        self.has_ended = False
        self._argument, self._limit = argument, limit
        self._process = Process(Program(_COMMAND, Path.cwd))
        self._group: int | None = None
        self._is_resting = False
        self._awaited: list[str] = []
        """The folders that are watched only because the game has failed."""

    @property
    def files_read(self) -> list[str]:
        return [path for path in self.watcher.paths if path not in self._awaited]

    @property
    def idle_seconds(self) -> float:
        return 0.0 if self._process.lock.locked() else time.monotonic() - self._asked_at

    def can_take(self, order: Order) -> bool:
        """Whether it is free to watch another game of the same rules, which spares the wait for a new process."""
        is_alike = (order.game, order.task) == (self.order.game, self.order.task)
        return is_alike and self._is_resting and not self.has_ended and not self.watcher.changes()

    def begin(self, order: Order) -> News:
        self.watcher.forget(self._awaited)
        self.order, self._awaited = order, []
        terms = {"argument": self._argument, "folder": str(self.folder), "limit": self._limit}
        return self._exchange({"order": asdict(order), "terms": terms})

    def ask(self, request: dict[str, Any]) -> News:
        """What has happened since it was last asked; or only the files that have been `saved`, if any have."""
        self._asked_at = time.monotonic()
        if self.order.task == "watch" and (saved := self.watcher.saved()):
            return {"saved": saved}
        return {"is_resting": True} if self.has_ended else self._exchange(request)

    def look_in(self) -> None:
        self._process.look_in()

    def end(self) -> None:
        """End it and all that it has started. Its files are still watched."""
        self.has_ended = True
        group, self._group = self._group, None
        if group is not None and sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(group, signal.SIGKILL)
        self._process.close()

    def close(self) -> None:
        self.end()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _exchange(self, request: dict[str, Any]) -> News:
        self._is_resting = False
        try:
            with self._process.lock:
                news, frames = self._process.call(request, self._limit + _GRACE_SECONDS)
        except StoppingError:
            raise NotFoundError("This simulation has ended.") from None
        except EngineError as error:
            words = str(error) if error.details == str(error) else f"{error} {error.details}"
            news, frames = {"failure": {"message": words}, "is_resting": True, "has_ended": True}, b"[]"
            news["messages"] = [{"level": Level.ERR, "text": words}]
        self._group = news.pop("group", self._group)
        awaited = news.pop("awaited", {})
        self._awaited += awaited
        self.watcher.watch_since(news.pop("stamps", {}) | awaited)
        self.watcher.forget(news.pop("written", ()))
        self._is_resting, self._asked_at = news["is_resting"], time.monotonic()
        if news.pop("has_ended"):
            self.end()
        return news | {"frames": from_json(frames)}
