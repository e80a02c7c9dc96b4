"""Where the time of plain games goes, by the designer's statements.

Play is interrupted often, to see where it has got to. Timing each line instead would take ten times as long as
most lines do.
"""

import _thread
import ast
import dis
import signal
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from playbench.loader.sources import imports_of
from playbench.playtest.checks.speed.probes import install, probed
from playbench.playtest.checks.speed.statements import Statement, statements_by_line
from playbench.playtest.checks.speed.stint import Stint
from playbench.workers.state import Stage

_SAMPLING_SECONDS = 0.5
_GAP_SECONDS = 0.0003


@dataclass
class Cost:
    shares: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    """Of all the time, by the `module.function` that it was spent in; "" for the statement itself."""
    seconds_a_game: float = 0.0

    @property
    def share(self) -> float:
        return sum(self.shares.values())

    def share_in(self, *modules: str) -> float:
        return sum(share for callee, share in self.shares.items() if callee.startswith(modules))


def costs(stage: Stage) -> dict[Statement, Cost]:
    for file in stage.job.modules.values():
        module = ast.parse(file.read_bytes())
        if "numba" not in imports_of(module, None):  # which compiles a function from its bytecode
            install(_with_stops(module), file, lambda value: value)
    watch = _Stopwatch(stage)
    with _interruptions(watch.note):
        watch.play(_SAMPLING_SECONDS)
    total = sum(watch.seconds.values())
    found: defaultdict[Statement, Cost] = defaultdict(Cost)
    for (statement, callee), spent in watch.seconds.items():
        if statement and spent:
            found[statement].shares[callee] += spent / total
            found[statement].seconds_a_game += spent / watch.games
    return found


def _with_stops(module: ast.Module) -> ast.Module:
    """Python heeds an interruption only at a call or a loop's end, so every statement is given a call."""
    for node in ast.walk(module):
        for name in ("value", "test", "iter") if isinstance(node, ast.stmt) else ():
            if (part := getattr(node, name, None)) and not isinstance(part, ast.Constant | ast.Name):
                setattr(node, name, probed(part))
    return module


class _Stopwatch(Stint):
    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.seconds: defaultdict[tuple[Statement | None, str], float] = defaultdict(float)
        self._started: float | None = time.process_time()

    def note(self, number: int, frame: FrameType | None) -> None:
        """Charge the processor's time since the last interruption to what is running."""
        started, self._started = self._started, None
        if started is None:  # we are interrupted ourselves
            return
        spent = time.process_time() - started
        account = self._account(frame)
        self.seconds[account] += spent
        self._started = time.process_time()
        if account[0]:
            self.keep_time()

    def _account(self, frame: FrameType | None) -> tuple[Statement | None, str]:
        if frame and frame.f_code.co_code[frame.f_lasti] == dis.opmap["RESUME"]:  # it has done nothing yet
            frame = frame.f_back
        callee = ""
        while frame and not self.is_designers(frame):
            is_generated = frame.f_code.co_filename == "<string>"  # as a dataclass's methods are
            callee = "" if is_generated else f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}"
            frame = frame.f_back
        return statements_by_line(frame.f_code.co_filename).get(frame.f_lineno) if frame else None, callee


@contextmanager
def _interruptions(handler: Callable[[int, FrameType | None], Any]) -> Iterator[None]:
    has_timer, is_over = hasattr(signal, "setitimer"), threading.Event()
    number = signal.SIGALRM if has_timer else signal.SIGINT

    def interrupt() -> None:
        while not is_over.wait(_GAP_SECONDS):
            _thread.interrupt_main(number)

    signal.signal(number, handler)
    if has_timer:
        signal.setitimer(signal.ITIMER_REAL, _GAP_SECONDS, _GAP_SECONDS)
    else:
        threading.Thread(target=interrupt, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()
        if has_timer:
            signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(number, lambda *_: None)
