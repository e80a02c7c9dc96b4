"""A word about the designer's code that keeps a command waiting, where no worker's time limit applies."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from playbench.playtest.defaults import TIMEOUT
from playbench.playtest.failures import designers_frames, spoken_place
from playbench.playtest.wording import printable


@contextmanager
def remarking_if_slow(what: str) -> Iterator[None]:
    """It is not stopped, since it may have good reason to take long."""
    thread = threading.get_ident()

    def remark() -> None:
        frames = designers_frames(frame) if (frame := sys._current_frames().get(thread)) else []
        place = f", and is at {spoken_place(frames[0].f_code.co_filename, frames[0].f_lineno)}" if frames else ""
        print(printable(f"{what} has taken {TIMEOUT:g} s so far{place}. Ctrl-C stops it."), file=sys.stderr)

    timer = threading.Timer(TIMEOUT, remark)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
