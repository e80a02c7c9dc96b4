"""The processes in which engines run, each on one call at a time and under a time limit.

A message in either direction is a line `HEAD_BYTES STATE_BYTES`, then that much JSON, then that much state.
"""

import contextlib
import os
import subprocess
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json

from playbench.core.errors import InputError, PlaybenchError

SLOW_CALL_SECONDS = 0.25

MAX_REPLY_BYTES = 16_000_000

_LOADING_LIMIT = 120
_IDLE_LIMIT = 600
_WITHHELD = ("PLAYBENCH_DB", "PLAYBENCH_SMTP", "PGPASSWORD")


@dataclass(frozen=True)
class ChildSpec:
    command: list[str]
    folder: Callable[[], Path]
    """Gives the working directory, having made it if need be."""
    greeting: dict[str, Any] | None = None
    """The first request to each new process."""


class ChildProcess:
    """It starts when first called, and again after it is lost."""

    def __init__(self, program: ChildSpec) -> None:
        self.lock = threading.Lock()
        self._called_at = 0.0
        self._is_loading = False
        self._program = program
        self._child: subprocess.Popen[bytes] | None = None
        self._deadline: float | None = None
        self._was_overdue = False
        self._is_closed = False

    @property
    def is_held_up(self) -> bool:
        return not self._is_loading and time.monotonic() - self._called_at > SLOW_CALL_SECONDS

    def call(self, request: dict[str, Any], limit: float, state: bytes = b"") -> tuple[dict[str, Any], bytes]:
        if self._child is None or self._child.poll() is not None:
            self._is_loading, self._called_at = True, time.monotonic()
            self._start()
        self._is_loading, self._called_at = False, time.monotonic()
        return self._exchange(request, limit, state)

    def look_in(self) -> None:
        """End it if it has overrun its limit, or has long had nothing to do. Another thread calls this."""
        child, deadline, now = self._child, self._deadline, time.monotonic()
        if child and deadline is not None and now > deadline:
            self._was_overdue = True
            child.kill()
        elif child and now > self._called_at + _IDLE_LIMIT and self.lock.acquire(blocking=False):
            self._end()
            self.lock.release()

    def close(self) -> None:
        self._is_closed = True
        if child := self._child:
            child.kill()
        with self.lock:
            self._end()

    def _start(self) -> None:
        self._end()
        self._refuse_if_closed()
        inherited = {name: value for name, value in os.environ.items() if name not in _WITHHELD}
        fixed = {"PYTHONHASHSEED": "0", "PLAYBENCH_SERVER_PID": str(os.getpid())}
        try:
            self._child = subprocess.Popen(
                self._program.command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                cwd=self._program.folder(),
                env={"OPENBLAS_NUM_THREADS": "1", **inherited, **fixed},
            )
        except OSError as error:
            raise EngineError("The game's engine could not be started.", str(error)) from None
        try:
            if self._program.greeting:
                self._exchange(self._program.greeting, _LOADING_LIMIT, b"")
        except BaseException:
            self._end()
            raise

    def _exchange(self, request: dict[str, Any], limit: float, state: bytes) -> tuple[dict[str, Any], bytes]:
        child, head = self._child, to_json(request)
        assert child and child.stdin and child.stdout  # noqa: PT018
        self._was_overdue, self._deadline = False, time.monotonic() + limit
        try:
            child.stdin.write(b"%d %d\n%b%b" % (len(head), len(state), head, state))
            child.stdin.flush()
            head_bytes, state_bytes = map(int, child.stdout.readline(40).split())
            if head_bytes + state_bytes > MAX_REPLY_BYTES:
                raise ValueError(f"a reply of over {MAX_REPLY_BYTES:,} bytes")
            reply, state = from_json(child.stdout.read(head_bytes)), child.stdout.read(state_bytes)
            if len(state) != state_bytes:
                raise ValueError("half a reply")
        except (OSError, ValueError) as error:
            self._end()
            self._refuse_if_closed()
            if self._was_overdue:
                raise EngineError(f"The game's code was still running after {limit:g} s, and was stopped.") from None
            details = f"Its process ended with status {child.returncode} ({error})."
            raise EngineError("The game's code broke off without a usable answer.", details) from None
        finally:
            self._deadline = None
        if "refused" in reply:
            raise InputError(reply["refused"])
        if "failed" in reply:
            raise EngineError(reply["failed"], reply["details"])
        return reply, state

    def _refuse_if_closed(self) -> None:
        if self._is_closed:
            raise StoppingError("The server is stopping. Try again in a moment.")

    def _end(self) -> None:
        if child := self._child:
            self._child = None
            child.kill()
            for pipe in (child.stdin, child.stdout):
                with contextlib.suppress(OSError):
                    pipe and pipe.close()
            child.wait()


class StoppingError(PlaybenchError):
    """The server is shutting down, through no fault of the rules."""


class EngineError(PlaybenchError):
    """The rules threw, overran their time or returned junk. The details may hold secrets, and are for the log."""

    def __init__(self, message: str, details: str = "") -> None:
        super().__init__(message)
        self.details = details or message
