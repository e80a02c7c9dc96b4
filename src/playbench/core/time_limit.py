"""A time limit on the designer's code, where it runs outside a worker's games."""

import ctypes
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from playbench.core.errors import RulesError

_REPEAT_SECONDS = 0.5
"""Code that swallows the interruption with a bare `except` gets it again."""


class _TimeUp(BaseException):
    pass


@contextmanager
def time_limit(seconds: float, problem: str) -> Iterator[None]:
    """Break off the block after so many seconds, with a `RulesError` that leads to the line where it was."""
    can_signal = sys.platform != "win32" and threading.current_thread() is threading.main_thread()
    try:
        with (_by_signal if can_signal else _by_thread)(min(seconds, threading.TIMEOUT_MAX / 100)):
            yield
    except _TimeUp as overdue:
        raise RulesError(problem).with_traceback(overdue.__traceback__) from None


@contextmanager
def _by_signal(seconds: float) -> Iterator[None]:
    """Use an alarm, which also ends a wait such as `input()`. Any alarm of the caller's own is put off meanwhile."""

    def interrupt(number: int, frame: object) -> NoReturn:
        raise _TimeUp

    handler = signal.signal(signal.SIGALRM, interrupt)
    timer = signal.setitimer(signal.ITIMER_REAL, seconds, _REPEAT_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)


@contextmanager
def _by_thread(seconds: float) -> Iterator[None]:
    """Have another thread raise the exception in this one, which gets it at its next line of Python."""
    thread, is_done = ctypes.c_ulong(threading.get_ident()), threading.Event()

    def watch() -> None:
        delay = seconds
        while not is_done.wait(delay):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(_TimeUp))
            delay = _REPEAT_SECONDS

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        is_done.set()
