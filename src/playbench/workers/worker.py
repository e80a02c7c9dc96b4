"""A worker process as its parent sees it: call a function there, and notice if a game hangs or kills it."""

import contextlib
import os
import struct
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from playbench.core.errors import RulesError
from playbench.loader.failures import Failure
from playbench.loader.job import Job
from playbench.process.child import ChildClosedError, ChildLostError, ChildProcess, ChildSpec, python_command
from playbench.workers import worker_main
from playbench.workers.batch import IDLE, LoadedJob
from playbench.workers.tasks import pack
from playbench.workers.worker_main import ALARM, PICKLE, PackedJob, WorkerConfig, WorkerPaths

A = ParamSpec("A")
T = TypeVar("T")

_GRACE_SECONDS = 1.0
"""A game that is over its time has this long to heed the alarm and say where it was, before its worker is killed."""
_SLOT = struct.Struct("q")


class WorkerLostError(RulesError):
    """The process died, or had to be killed. `failure.index` is the game it was playing, or `IDLE`."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.failure = failure


class Worker:
    """A process that plays a job's games, each under a time limit. It starts when needed, and again if it is lost."""

    def __init__(
        self, job: Job | PackedJob, timeout: float, hash_seed: int = 0, paths: WorkerPaths | None = None
    ) -> None:
        self._job = pack(job) if isinstance(job, Job) else job
        self._loaded: PackedJob | None = None
        self._paths = paths or WorkerPaths(sys.path.copy())
        self._timeout = timeout
        self._hash_seed = hash_seed
        self._timeout_message = f"The game was still running after {timeout:g} s. If it is just slow, raise --timeout."
        folder, command = self._paths.folder, python_command(worker_main.__name__)
        self._child = ChildProcess(ChildSpec(command, PICKLE, lambda: folder, hash_seed, withheld=()))
        self._progress = _ProgressFile()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def clone(self) -> "Worker":
        """Return a second worker for the same job."""
        return Worker(self._job, self._timeout, self._hash_seed, self._paths)

    def set_job(self, job: PackedJob) -> None:
        """Have later calls be about another job of the same rules."""
        self._job = job

    def start(self) -> None:
        """Start the process and load the job there, unless that has been done."""
        with self._reporting_loss():
            if self._child.start():
                self._loaded = None
                self._request(WorkerConfig(self._paths, self._progress.reset(), self._timeout_message))
            if self._loaded != self._job:
                self._request(self._job)
                self._loaded = self._job

    def call(self, function: Callable[Concatenate[LoadedJob, A], T], *arguments: A.args, **_: A.kwargs) -> T:
        """Return `function(loaded_job, *arguments)`, run in the worker."""
        self.start()
        with self._reporting_loss():
            answer: T = self._request((function, arguments))
        return answer

    def close(self) -> None:
        """End the process for good. Another thread may call this, to break off a `call`."""
        self._child.close()
        self._progress.close()

    def _request(self, request: object) -> Any:
        (succeeded, answer), _ = self._child.call(request, poll=self._hang_detector())
        if not succeeded:
            self._child.kill()
            raise RulesError(answer)
        return answer

    def _hang_detector(self) -> Callable[[float], None]:
        """Return a poll that enforces the time limit on each game. A bot's heartbeat starts the time afresh."""
        last, since, has_alarmed = (IDLE, 0), 0.0, False

        def poll(waited: float) -> None:
            nonlocal last, since, has_alarmed
            playing, _ = now = self._progress.read()
            if now != last or playing == IDLE:
                last, since, has_alarmed = now, waited, False
            elif waited - since > self._timeout + _GRACE_SECONDS:
                raise WorkerLostError(Failure("hung", self._timeout_message, playing))
            elif waited - since > self._timeout and ALARM and not has_alarmed:
                self._progress.mark_timed_out(playing)
                self._child.send_signal(ALARM)
                has_alarmed = True

        return poll

    @contextlib.contextmanager
    def _reporting_loss(self) -> Iterator[None]:
        try:
            yield
        except ChildClosedError:
            raise WorkerLostError(Failure("killed", "The run was stopped.", IDLE)) from None
        except ChildLostError as lost:
            if lost.status is None:
                raise WorkerLostError(Failure("killed", f"{lost} {lost.details}".strip(), IDLE)) from None
            message = f"The worker process ended abruptly, with status {lost.status}."
            raise WorkerLostError(Failure("killed", message, self._progress.read()[0])) from None


class _ProgressFile:
    """The file that a worker maps as `shared_progress`: the game under way, the game that timed out, a heartbeat."""

    def __init__(self) -> None:
        self._path: Path | None = None
        self._is_closed = False
        self._lock = threading.Lock()

    def reset(self) -> Path:
        """Make a fresh file for a new process, and return its path."""
        with self._lock:
            self._delete()
            if self._is_closed:
                raise ChildClosedError
            descriptor, name = tempfile.mkstemp(prefix="playbench-")
            self._path, self._file = Path(name), os.fdopen(descriptor, "r+b", buffering=0)
            self._file.write(_SLOT.pack(IDLE) + _SLOT.pack(IDLE - 1) + _SLOT.pack(0))
            return self._path

    def read(self) -> tuple[int, int]:
        """Return the game under way, and a count that a thinking bot keeps raising."""
        with self._lock:
            if self._path is None:
                return IDLE, 0
            self._file.seek(0)
            (playing,), _, (heartbeat,) = _SLOT.iter_unpack(self._file.read(3 * _SLOT.size))
            return playing, heartbeat

    def mark_timed_out(self, index: int) -> None:
        with self._lock:
            if self._path is not None:
                self._file.seek(_SLOT.size)
                self._file.write(_SLOT.pack(index))

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._delete()

    def _delete(self) -> None:
        path, self._path = self._path, None
        if path is not None:
            self._file.close()
            with contextlib.suppress(OSError):  # on Windows, a virus scanner may have it open
                path.unlink()
