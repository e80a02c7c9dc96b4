"""Where the time of plain games goes, by the designer's statements."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from playbench.playtest.checks.speed.tracing import Statement, Tracer, statements_by_line
from playbench.playtest.stage import Stage

_SECONDS = 0.6
_LONG_SECONDS = 0.0002
_EVENTS_BETWEEN_LOOKS = 5000
_CALIBRATING_TURNS = 500

_Account = tuple[str, int, str]
"""A file, a line, and the function of Playbench or a library that it has called, if any."""
_OURS: _Account = ("", 0, "")


@dataclass
class Cost:
    shares: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    """Of all the time, by the `module.function` that it was spent in; "" for the statement itself."""
    seconds: float = 0.0
    times: int = 0

    @property
    def share(self) -> float:
        return sum(self.shares.values())

    def share_in(self, *modules: str) -> float:
        return sum(share for callee, share in self.shares.items() if callee.startswith(modules))


def costs(stage: Stage) -> dict[Statement, Cost]:
    watch = _Stopwatch(stage)
    toll = watch.toll()
    watch.play(_SECONDS)
    seconds = {account: max(0.0, spent - toll * watch.events[account]) for account, spent in watch.seconds.items()}
    total = sum(seconds.values()) or 1.0
    found: defaultdict[Statement, Cost] = defaultdict(Cost)
    for (file, line, callee), spent in seconds.items():
        if statement := statements_by_line(file).get(line):
            found[statement].shares[callee] += spent / total
            found[statement].seconds += spent
            found[statement].times = watch.visits[file, statement.node.lineno]
    return found


class _Stopwatch(Tracer):
    """It stops while it does its own sums, and while the process waits for a core."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.seconds: defaultdict[_Account, float] = defaultdict(float)
        self.events: Counter[_Account] = Counter()
        self.visits: Counter[tuple[str, int]] = Counter()
        self._accounts = [_OURS]
        self._started = time.perf_counter()
        self._waited = self._started - time.process_time()

    def toll(self) -> float:
        """The seconds that each event adds even so."""
        self._is_own[_idle.__code__] = True
        tolls = []
        for _ in range(5):
            began = self._started = time.perf_counter()
            _idle()
            untraced = time.perf_counter() - began
            self.trace(_idle)
            own = [account for account in self.seconds if account != _OURS]
            tolls.append((sum(map(self.seconds.pop, own)) - untraced) / sum(map(self.events.pop, own)))
        self.seconds.clear()
        return max(0.0, min(tolls))

    def on_call(self, frame: FrameType, event: str, argument: Any) -> Callable[..., Any] | None:
        self._stop()
        file, line, callee = self._accounts[-1]
        tracer = None
        if self.is_designers(frame):
            self._accounts.append((frame.f_code.co_filename, frame.f_lineno, ""))
            tracer = self._on_event
        elif file and not callee and frame.f_code.co_filename != "<string>":  # which is where a dataclass's methods are
            self._accounts.append((file, line, f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}"))
            tracer, frame.f_trace_lines = self._on_event, False
        self._started = time.perf_counter()
        return tracer

    def _on_event(self, frame: FrameType, event: str, argument: Any) -> Callable[..., Any]:
        self._stop()
        if event == "return":
            self._accounts.pop()
        elif event == "line":
            account = frame.f_code.co_filename, frame.f_lineno, ""
            is_new = account != self._accounts[-1] and frame.f_code.co_name[0] != "<"
            self.visits[account[:2]] += is_new
            self._accounts[-1] = account
        self._started = time.perf_counter()
        return self._on_event

    def _stop(self) -> None:
        now = time.perf_counter()
        spent, account = now - self._started, self._accounts[-1]
        if spent > _LONG_SECONDS:
            waited, self._waited = self._waited, now - time.process_time()
            spent = max(0.0, spent - (self._waited - waited))
        self.seconds[account] += spent
        self.events[account] += 1
        if self.events[account] % _EVENTS_BETWEEN_LOOKS == 0:
            self.keep_time()


def _idle() -> None:
    for turn in range(_CALIBRATING_TURNS):
        turn += 1
