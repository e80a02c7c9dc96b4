"""A worker process as its parent sees it: call a function there, and notice if it hangs or dies."""

import contextlib
import os
import pickle
import queue
import struct
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import playbench
from playbench.core.errors import RulesError
from playbench.loader.failures import Failure
from playbench.loader.job import Job
from playbench.workers.batch import IDLE, LoadedJob
from playbench.workers.tasks import pack
from playbench.workers.worker_main import ALARM, PackedJob, WorkerConfig, WorkerPaths

A = ParamSpec("A")
T = TypeVar("T")

_PROGRAM = "import sys; sys.path.append(sys.argv[1]); from playbench.workers.worker_main import main; main()"
_GLANCE_SECONDS = 0.1
_GRACE_SECONDS = 1.0
_SLOT = struct.Struct("q")


class WorkerLostError(RulesError):
    """The process died, or had to be killed. `failure.index` is the game it was playing, or `IDLE`."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.failure = failure


class Worker:
    """Its process starts when first needed, and again after it is lost."""

    def __init__(
        self,
        job: Job | PackedJob,
        timeout: float,
        hash_seed: int = 0,
        site: WorkerPaths | None = None,
    ) -> None:
        self._job = pack(job) if isinstance(job, Job) else job
        self._loaded: PackedJob | None = None
        self._site = site or WorkerPaths(sys.path.copy())
        self._timeout = timeout
        self._hash_seed = hash_seed
        self._overdue = f"The game was still running after {timeout:g} s. If it is just slow, raise --timeout."
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False
        self._lock = threading.Lock()

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def another(self) -> "Worker":
        """Return a second worker for the same job."""
        return Worker(self._job, self._timeout, self._hash_seed, self._site)

    def take_on(self, job: PackedJob) -> None:
        """Have later calls be about another job of the same rules."""
        self._job = job

    def start(self) -> None:
        """Return once the job is loaded there."""
        if self._process is None:
            self._loaded = None
            self._launch()
            self._exchange(WorkerConfig(self._site, self._progress_path, self._overdue))
        if self._loaded != self._job:
            self._exchange(self._job)
            self._loaded = self._job

    def call(self, function: Callable[Concatenate[LoadedJob, A], T], *arguments: A.args, **_: A.kwargs) -> T:
        self.start()
        answer: T = self._exchange((function, arguments))
        return answer

    def close(self) -> None:
        """End the process for good. Another thread may call this, to break off a `call`."""
        self._closed = True
        self._end()

    def _launch(self) -> None:
        with self._lock:
            if self._closed:
                raise WorkerLostError(Failure("killed", "The run was stopped.", IDLE))
            descriptor, name = tempfile.mkstemp(prefix="playbench-")
            self._progress_path, self._shared_progress = Path(name), os.fdopen(descriptor, "r+b", buffering=0)
            self._shared_progress.write(_SLOT.pack(IDLE) + _SLOT.pack(IDLE - 1) + _SLOT.pack(0))
            # One hash seed for all, so that even rules that depend on the order of a set give one result.
            environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ, "PYTHONHASHSEED": str(self._hash_seed)}
            python, variables = interpreter()
            command = [python, "-P", "-c", _PROGRAM, str(Path(playbench.__file__).parent.parent)]
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=environment | variables,
                cwd=self._site.folder,
            )
            self._replies: queue.SimpleQueue[tuple[bool, Any] | None] = queue.SimpleQueue()
            threading.Thread(target=_listen, args=(self._process.stdout, self._replies), daemon=True).start()

    def _exchange(self, request: object) -> Any:
        process = self._process
        if process is None or process.stdin is None:
            raise WorkerLostError(Failure("killed", "The run was stopped.", IDLE))
        with contextlib.suppress(OSError, ValueError):  # a dead process is noticed below
            process.stdin.write(pickle.dumps(request))
            process.stdin.flush()
        succeeded, answer = self._await(process)
        if not succeeded:
            self._end()
            raise RulesError(answer)
        return answer

    def _await(self, process: "subprocess.Popen[bytes]") -> tuple[bool, Any]:
        playing, heartbeat, waited, warned = IDLE, 0, 0.0, False
        while True:
            began = time.monotonic()
            with contextlib.suppress(queue.Empty):
                if reply := self._replies.get(timeout=_GLANCE_SECONDS):
                    return reply
                playing, _ = self._progress()
                self._end()
                message = f"The worker process ended abruptly, with status {process.returncode}."
                raise WorkerLostError(Failure("killed", message, playing))
            # A long glance means that we were suspended, and the worker with us.
            waited += min(time.monotonic() - began, 5 * _GLANCE_SECONDS)
            if (now := self._progress()) != (playing, heartbeat) or playing == IDLE:
                (playing, heartbeat), waited, warned = now, 0.0, False
            elif waited > self._timeout + _GRACE_SECONDS:
                self._end()
                raise WorkerLostError(Failure("hung", self._overdue, playing))
            elif waited > self._timeout and ALARM and not warned:
                self._mark_timed_out(playing)
                process.send_signal(ALARM)
                warned = True

    def _progress(self) -> tuple[int, int]:
        """The game under way, and a count that a thinking bot keeps raising."""
        with self._lock:
            if self._process is None:
                return IDLE, 0
            self._shared_progress.seek(0)
            (playing,), _, (heartbeat,) = _SLOT.iter_unpack(self._shared_progress.read(3 * _SLOT.size))
            return playing, heartbeat

    def _mark_timed_out(self, index: int) -> None:
        with self._lock:
            if self._process is not None:
                self._shared_progress.seek(_SLOT.size)
                self._shared_progress.write(_SLOT.pack(index))

    def _end(self) -> None:
        with self._lock:
            process, self._process = self._process, None
            if process is not None:
                process.kill()
                process.wait()
                with contextlib.suppress(OSError):
                    process.stdin and process.stdin.close()
                self._shared_progress.close()
                with contextlib.suppress(OSError):  # on Windows, a virus scanner may have it open
                    self._progress_path.unlink()


def interpreter() -> tuple[str, dict[str, str]]:
    """Return the program that starts this Python, and the environment variables that it needs.

    In a Windows venv, `sys.executable` is a launcher. To kill it and wait leaves the interpreter running a while,
    with its files open. So the interpreter is started directly, as `multiprocessing` does it.
    """
    base = getattr(sys, "_base_executable", sys.executable)
    if sys.platform == "win32" and base != sys.executable:
        return base, {"__PYVENV_LAUNCHER__": sys.executable}
    return sys.executable, {}


def _listen(pipe: Any, replies: "queue.SimpleQueue[tuple[bool, Any] | None]") -> None:
    with pipe, contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            replies.put(pickle.load(pipe))
    replies.put(None)
