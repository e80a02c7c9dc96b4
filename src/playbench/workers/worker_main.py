"""The program of a worker process: load jobs and call functions on them, as a `Worker` asks."""

import gc
import io
import mmap
import os
import pickle
import re
import signal
import sys
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import Any, NamedTuple

from playbench.loader import opened_files
from playbench.loader.failures import GameTimeout, failure_of
from playbench.loader.importing import import_file
from playbench.process.child import Codec, Payload, serve
from playbench.workers import global_state
from playbench.workers.batch import IDLE, LoadedJob

ALARM: signal.Signals | None = getattr(signal, "SIGUSR1", None)
"""Asks a worker to break off the game whose index is in `shared_progress[1]`, if that is still under way."""

PICKLE = Codec(pickle.dumps, pickle.loads)
"""Only for a parent that has itself imported the designer's code, and so already trusts it. A server never has."""


class PackedJob(NamedTuple):
    """A job, which only a worker unpacks."""

    files: list[tuple[str, str]]
    """The files to import first, each with its module's name."""
    pickle: bytes


class WorkerPaths(NamedTuple):
    """Where a worker finds the designer's files."""

    path: list[str]
    """For `sys.path`."""
    folder: str | None = None
    """The working directory."""
    mirror: str = ""
    """On a cluster's machine, the folder that holds copies of them, each under its whole path."""
    logs_files: bool = False
    """Whether each batch tells of the files that were opened."""


class WorkerConfig(NamedTuple):
    """The first request to a new process."""

    paths: WorkerPaths
    shared_progress: Path
    timeout_message: str


def mirror_path(path: str, mirror: str | Path) -> Path:
    """Return where a file of the designer's machine lies in the mirror. That machine may run another system."""
    theirs = _pure_path(path)
    return Path(mirror, *re.findall(r"[^\\/:?]+", theirs.drive), *theirs.parts[1:])


def _pure_path(absolute: str) -> PurePath:
    """Return an absolute path of any system, whichever this one is."""
    return PurePosixPath(absolute) if absolute.startswith("/") else PureWindowsPath(absolute)


class _JobUnpickler(pickle.Unpickler):
    mirror = ""

    def persistent_load(self, marked: list[Any]) -> str | Path:
        path, is_text = os.fsdecode(marked[0]), marked[1]
        if self.mirror and _pure_path(path).is_absolute() and os.path.isfile(copy := mirror_path(path, self.mirror)):  # noqa: PTH113 (any text)
            path = str(copy)
        return path if is_text else Path(path)


def main() -> None:
    serve(PICKLE, _WorkerState().answer, _describe_error)


class _WorkerState:
    def __init__(self) -> None:
        self._loaded: Any = None

    def answer(self, request: Any) -> Payload:
        """Carry out a request. The head of the reply is whether it succeeded, and its result."""
        result = None
        if isinstance(request, WorkerConfig):
            self._configure(request)
        elif isinstance(request, PackedJob):
            self._load(request)
        else:
            function, arguments = request
            result = function(self._loaded, *arguments)
            self._shared_progress[0] = IDLE
        return (True, result), b""

    def _configure(self, config: WorkerConfig) -> None:
        self._mirror = config.paths.mirror
        sys.path[:] = config.paths.path
        with config.shared_progress.open("r+b") as shared:
            self._shared_progress = shared_progress = memoryview(mmap.mmap(shared.fileno(), 0)).cast("q")
        global_state.watch_this_process()
        if config.paths.logs_files:
            opened_files.start_log()

        def break_off(number: int, frame: object) -> None:
            if shared_progress[0] == shared_progress[1]:
                raise GameTimeout(config.timeout_message)

        if ALARM:
            signal.signal(ALARM, break_off)

    def _load(self, packed: PackedJob) -> None:
        for file, name in packed.files:
            if name not in sys.modules:
                import_file(mirror_path(file, self._mirror) if self._mirror else Path(file), name)
        unpickler = _JobUnpickler(io.BytesIO(packed.pickle))
        unpickler.mirror = self._mirror
        last, self._loaded = self._loaded, LoadedJob(unpickler.load(), self._shared_progress, self._loaded)
        self._shared_progress[1] = IDLE - 1  # the game that hung was another job's
        if last is None:
            gc.freeze()
            gc.set_threshold(5000)


def _describe_error(request: object, error: BaseException) -> tuple[bool, str]:
    failure = failure_of(error)
    return False, f"{failure.place}: {failure.message}" if failure.place else failure.message
