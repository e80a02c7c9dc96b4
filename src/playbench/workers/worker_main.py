"""The program that a worker process runs: load jobs and call functions on them, until the parent hangs up.

Requests and replies are pickles on the pipes that began as standard input and output.
"""

import gc
import io
import mmap
import os
import pickle
import re
import signal
import sys
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import Any, BinaryIO, NamedTuple

from playbench.loader import opened_files
from playbench.loader.failures import Hung, failure_of
from playbench.loader.importing import import_file
from playbench.workers import global_state
from playbench.workers.batch import LoadedJob

ALARM: signal.Signals | None = getattr(signal, "SIGUSR1", None)
"""Asks a worker to break off the game whose index is in `beacon[1]`. `beacon[0]` is the game under way."""


class PackedJob(NamedTuple):
    """A job, which only a worker unpacks."""

    files: list[tuple[str, str]]
    """Those to import first."""
    pickle: bytes


class WorkerPaths(NamedTuple):
    """Where a worker finds the designer's files."""

    path: list[str]
    """For `sys.path`."""
    folder: str | None = None
    """The working directory."""
    mirror: str = ""
    """On a cluster's machine, the folder that holds copies of them, each under its whole path."""
    notes_files: bool = False
    """Whether each batch tells of the files that were opened."""


class WorkerConfig(NamedTuple):
    site: WorkerPaths
    shared_progress: Path
    timeout_message: str


def mirrored(path: str, mirror: str | Path) -> Path:
    """Return where a file of the designer's machine lies in the mirror. That machine may run another system."""
    theirs = pure_path(path)
    return Path(mirror, *re.findall(r"[^\\/:?]+", theirs.drive), *theirs.parts[1:])


def pure_path(absolute: str) -> PurePath:
    """Return an absolute path of any system, whichever this one is."""
    return PurePosixPath(absolute) if absolute.startswith("/") else PureWindowsPath(absolute)


class _Unpacker(pickle.Unpickler):
    mirror = ""

    def persistent_load(self, marked: list[Any]) -> str | Path:
        path, is_text = os.fsdecode(marked[0]), marked[1]
        if self.mirror and pure_path(path).is_absolute() and os.path.isfile(copy := mirrored(path, self.mirror)):  # noqa: PTH113 (any text)
            path = str(copy)
        return path if is_text else Path(path)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    requests, replies = take_over_pipes()
    host: Any = None
    while True:
        try:
            request = pickle.load(requests)
        except EOFError:
            return
        try:
            answer = None
            if isinstance(request, WorkerConfig):
                host = _Host(request)
            elif isinstance(request, PackedJob):
                host.take_on(request)
            else:
                function, arguments = request
                answer = function(host.loaded, *arguments)
                host.loaded.shared_progress[0] = -1
            reply = pickle.dumps((True, answer))
        except BaseException as error:
            reply = pickle.dumps((False, _complaint(error)))
        try:
            replies.write(reply)
            replies.flush()
        except OSError:
            os._exit(0)


def take_over_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Keep the pipes to ourselves: a game's `print` goes to standard error, and its `input` reads nothing."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies


class _Host:
    def __init__(self, briefing: WorkerConfig) -> None:
        self.loaded: Any = None
        self._site = briefing.site
        sys.path[:] = self._site.path
        sys.dont_write_bytecode = True
        with briefing.shared_progress.open("r+b") as shared:
            self._shared_progress = shared_progress = memoryview(mmap.mmap(shared.fileno(), 0)).cast("q")
        global_state.watch_this_process()
        if self._site.notes_files:
            opened_files.start_noting()

        def break_off(number: int, frame: object) -> None:
            if shared_progress[0] == shared_progress[1]:
                raise Hung(briefing.timeout_message)

        if ALARM:
            signal.signal(ALARM, break_off)

    def take_on(self, packed: PackedJob) -> None:
        mirror = self._site.mirror
        for file, name in packed.files:
            if name not in sys.modules:
                import_file(mirrored(file, mirror) if mirror else Path(file), name)
        unpacker = _Unpacker(io.BytesIO(packed.pickle))
        unpacker.mirror = mirror
        last, self.loaded = self.loaded, LoadedJob(unpacker.load(), self._shared_progress, self.loaded)
        self._shared_progress[1] = -2  # the game that hung was another job's
        if last is None:
            gc.freeze()
            gc.set_threshold(5000)


def _complaint(error: BaseException) -> str:
    failure = failure_of(error)
    return f"{failure.place}: {failure.message}" if failure.place else failure.message
