"""A playtest, a report or a training. The server follows it, so that it outlasts a reload or a lost connection."""

import contextlib
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from playbench.server.errors import NotFoundError
from playbench.simulator.child import Child, News

_JOB_GRACE_SECONDS = 4
"""A job that is cancelled has this long to sum up what it has, before it is ended outright."""
_MOST_MESSAGES = 200
_SETTINGS = ("task", "game", "players", "bots", "seed", "params", "games", "minutes")


class BackgroundJob:
    def __init__(self, child: Child, echo: Callable[[News], None], patience: float) -> None:
        """Start the child's order. It is cancelled after `patience` seconds, unless it is kept alive."""
        self.child, self.order = child, child.order
        self.is_running = True
        self.report: bytes | None = None
        self._echo, self._began = echo, time.time()
        self._deadline = time.monotonic() + patience
        self._cancelled_at: float | None = None
        self._messages: deque[dict[str, Any]] = deque(maxlen=_MOST_MESSAGES)
        self._news: News = {}
        threading.Thread(target=self._run, name="simulator job", daemon=True).start()

    def keep_alive(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds

    def cancel(self) -> None:
        self._cancelled_at = self._cancelled_at or time.monotonic()

    def describe(self) -> dict[str, Any]:
        """Return all that a page shows of it. One that has ended with no `result` or `failure` was cancelled."""
        return {
            "is_running": self.is_running,  # read first, so that a job that has ended is never without its result
            "is_cancelled": self._cancelled_at is not None,
            "began": self._began,
            "has_report": self.report is not None,
            "messages": list(self._messages.copy()),
            **{name: getattr(self.order, name) for name in _SETTINGS},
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
        news, was_told = self.child.begin(self.order), False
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
