"""Messages between the game's thread and the thread that answers the server."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playbench.playtest.spectator import Level
from playbench.simulator.requests import Play, SimulatorRequest

_MAX_MESSAGES = 200
"""Per move, or in a job, per reply."""
_MAX_MESSAGE_LENGTH = 4000
_MAX_REPLY_BYTES = 2_000_000
_MESSAGE_OVERHEAD_BYTES = 50
_COLLECT_TIMEOUT = 0.25


class Replaced(BaseException):
    """Unwinds a game that a new request has replaced."""


@dataclass(frozen=True)
class RequestConfig:
    """What the server adds to a page's request."""

    argument: str
    """What a command would call the game."""
    folder: Path
    limit: float


@dataclass
class Activity:
    """What the game's thread is doing, and its time limit."""

    what: str
    """The start of a sentence, such as "Seat 0 (mcts) is thinking"."""
    limit: float
    began: float
    was_reported: bool = False


class Mailbox:
    """The page's requests and moves on their way in, and news, messages and frames on their way out."""

    def __init__(self) -> None:
        self.wanted = 0
        """The move that the page wants to have."""
        self.plays: deque[Play] = deque()
        self.frame = 0
        """The move that messages now belong to."""
        self.last_printed = ""
        self.activity: Activity | None = None
        self.progress: Callable[[], dict[str, Any]] | None = None
        self._changed = threading.Condition()
        self._request: tuple[SimulatorRequest, RequestConfig] | None = None
        self._awaited: Callable[[], object] | None = None
        self._news: dict[str, Any] = {}
        self._messages: deque[dict[str, Any]] = deque()
        self._counts: dict[int, int] = {}
        self._frames: deque[bytes] = deque()

    # For the game's thread

    def next_request(self) -> tuple[SimulatorRequest, RequestConfig]:
        with self._changed:
            self._wait(lambda: False)
            assert self._request is not None
            request, self._request = self._request, None
            return request

    def wait_until(self, condition: Callable[[], object]) -> None:
        with self._changed:
            self._wait(condition)
            if self._request is not None:
                raise Replaced

    def set_activity(self, what: str, limit: float) -> None:
        self.activity = Activity(what, limit, time.monotonic())

    def post(self, level: Level, text: str, frame: int | None = None) -> None:
        frame = self.frame if frame is None else frame
        with self._changed:
            if level is not Level.ERR:
                count = self._counts[frame] = self._counts.get(frame, 0) + 1
                if count > _MAX_MESSAGES:
                    return
                if count == _MAX_MESSAGES:
                    level, text = Level.WARN, f"Only {count} messages are shown at a time. The rest are left out."
            self._messages.append({"level": level, "text": text[:_MAX_MESSAGE_LENGTH], "frame": frame})

    def publish(self, frames: list[bytes] | None = None, **news: Any) -> None:
        with self._changed:
            self._frames += frames or []
            self._news |= news
            self._changed.notify_all()

    # For the thread that answers the server

    def set_request(self, request: SimulatorRequest, config: RequestConfig) -> None:
        with self._changed:
            self._request, self.wanted, self.plays = (request, config), request.resume, deque(request.plays)
            self.frame = 0
            self._news, self._messages, self._counts, self._frames = {}, deque(), {}, deque()
            self._changed.notify_all()

    def set_target(self, wanted: int, plays: list[Play]) -> None:
        with self._changed:
            self.wanted = wanted
            self.plays += plays
            self._changed.notify_all()

    def collect(self) -> tuple[dict[str, Any], bytes]:
        """Return the news, and the frames as JSON. If there is none yet but some is on its way, wait a little."""
        with self._changed:
            self._changed.wait_for(lambda: self._frames or self._is_idle(), _COLLECT_TIMEOUT)
            messages, frames, size = [], [], 0
            while self._messages and size < _MAX_REPLY_BYTES:
                messages.append(self._messages.popleft())
                size += len(messages[-1]["text"]) + _MESSAGE_OVERHEAD_BYTES
            while self._frames and size < _MAX_REPLY_BYTES:
                frames.append(self._frames.popleft())
                size += len(frames[-1])
            has_more = bool(self._messages or self._frames)
            news = {"messages": messages, "is_idle": self._is_idle() and not has_more}
            if not has_more:  # or a failure would overtake the moves that led to it
                news, self._news = news | self._news, {}
            elif "game" in self._news:
                news["game"] = self._news.pop("game")
            if self.progress:
                self._counts = {}
            return news, b"[%b]" % b",".join(frames)

    def _wait(self, condition: Callable[[], object]) -> None:
        self._awaited, self.activity = condition, None
        self._changed.notify_all()
        self._changed.wait_for(lambda: self._request is not None or condition())
        self._awaited = None

    def _is_idle(self) -> bool:
        return self._awaited is not None and self._request is None and not self._awaited()
