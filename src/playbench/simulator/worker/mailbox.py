"""Where the thread that plays leaves its news, and finds what the page wants next."""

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
"""For one move, or in a job, for one reply."""
_LONGEST_MESSAGE = 4000
_BYTES_A_REPLY = 2_000_000
_BYTES_AROUND_A_MESSAGE = 50
_PATIENCE_SECONDS = 0.25


class Replaced(BaseException):
    """Unwinds a game that the page has done with."""


@dataclass(frozen=True)
class Terms:
    argument: str
    """What a command would call the game."""
    folder: Path
    limit: float


@dataclass
class Activity:
    what: str
    """The start of a sentence, such as "Seat 0 (mcts) is thinking"."""
    limit: float
    began: float
    was_remarked: bool = False


class Mailbox:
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
        self._order: tuple[SimulatorRequest, Terms] | None = None
        self._awaited: Callable[[], object] | None = None
        self._news: dict[str, Any] = {}
        self._messages: deque[dict[str, Any]] = deque()
        self._counts: dict[int, int] = {}
        self._frames: deque[bytes] = deque()

    # For the thread that plays.

    def next_order(self) -> tuple[SimulatorRequest, Terms]:
        with self._changed:
            self._rest(lambda: False)
            assert self._order is not None
            order, self._order = self._order, None
            return order

    def rest_until(self, condition: Callable[[], object]) -> None:
        with self._changed:
            self._rest(condition)
            if self._order is not None:
                raise Replaced

    def doing(self, what: str, limit: float) -> None:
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
            self._messages.append({"level": level, "text": text[:_LONGEST_MESSAGE], "frame": frame})

    def tell(self, frames: list[bytes] | None = None, **news: Any) -> None:
        with self._changed:
            self._frames += frames or []
            self._news |= news
            self._changed.notify_all()

    # For the thread that answers the server.

    def take_order(self, order: SimulatorRequest, terms: Terms) -> None:
        with self._changed:
            self._order, self.wanted, self.plays = (order, terms), order.resume, deque(order.plays)
            self.frame = 0
            self._news, self._messages, self._counts, self._frames = {}, deque(), {}, deque()
            self._changed.notify_all()

    def take_wishes(self, wanted: int, plays: list[Play]) -> None:
        with self._changed:
            self.wanted = wanted
            self.plays += plays
            self._changed.notify_all()

    def collect(self) -> tuple[dict[str, Any], bytes]:
        """The news, and the frames as JSON. If there is none yet but some is on its way, it waits a little."""
        with self._changed:
            self._changed.wait_for(lambda: self._frames or self._is_resting(), _PATIENCE_SECONDS)
            messages, frames, size = [], [], 0
            while self._messages and size < _BYTES_A_REPLY:
                messages.append(self._messages.popleft())
                size += len(messages[-1]["text"]) + _BYTES_AROUND_A_MESSAGE
            while self._frames and size < _BYTES_A_REPLY:
                frames.append(self._frames.popleft())
                size += len(frames[-1])
            has_more = bool(self._messages or self._frames)
            news = {"messages": messages, "is_resting": self._is_resting() and not has_more}
            if not has_more:  # or a failure would overtake the moves that led to it
                news, self._news = news | self._news, {}
            elif "game" in self._news:
                news["game"] = self._news.pop("game")
            if self.progress:
                self._counts = {}
            return news, b"[%b]" % b",".join(frames)

    def _rest(self, condition: Callable[[], object]) -> None:
        self._awaited, self.activity = condition, None
        self._changed.notify_all()
        self._changed.wait_for(lambda: self._order is not None or condition())
        self._awaited = None

    def _is_resting(self) -> bool:
        return self._awaited is not None and self._order is None and not self._awaited()
