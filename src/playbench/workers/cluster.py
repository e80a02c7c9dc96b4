"""Playing on a Dask cluster: the pool on the designer's machine, and the remote workers.

A Dask worker never imports the rules. It runs worker processes of its own, just as the designer's machine does.
"""

import logging
import shutil
import sys
import tempfile
import threading
import time
import uuid
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from playbench.core.errors import InputError, PlaybenchError, RulesError
from playbench.core.text import pluralize
from playbench.loader.job import Job
from playbench.workers.batch import Batch, BatchOptions
from playbench.workers.input_files import FileArchive, build_id, make_archive
from playbench.workers.pool import ClusterLostError, WorkerPool, WorkerSlot
from playbench.workers.progress import Reporter
from playbench.workers.tasks import Task
from playbench.workers.when_to_compile import CompileOptions
from playbench.workers.worker import Worker
from playbench.workers.worker_main import PackedJob, WorkerPaths, mirror_path

try:
    import distributed
except ImportError:
    raise InputError("--cluster needs Dask. Install Playbench with its extra: pip install '.[cluster]'") from None

_IDLE_TIMEOUT = 300
_CONNECT_TIMEOUT = 5
_NO_WORKERS_TIMEOUT = 60
_POLL_SECONDS = 2
_MAX_SLOTS = 1024
_MAX_TRIES = 3

_remote_workers: dict[str, "_RemoteWorker"] = {}
_lock = threading.Lock()


class ClusterPool(WorkerPool):
    """A pool whose slots hand their batches to a Dask scheduler."""

    batch_seconds = 1.0
    max_batch_size = 200_000

    def __init__(self, address: str, jobs: Sequence[Job], timeout: float, reporter: Reporter, logs_files: bool) -> None:
        self._address = address
        self._client = _connect(address)
        try:
            threads = self._check_workers(reporter)
            archive = make_archive(jobs, timeout, logs_files)
        except BaseException:
            self._client.close()
            raise
        slots = min(2 * threads, _MAX_SLOTS)  # two each, so that none waits for its next
        super().__init__(slots, Worker(jobs[0], timeout))
        self._token = archive.token
        self._archive = self._send(archive)

    def __exit__(self, *error: object) -> None:
        super().__exit__()
        with suppress(Exception):  # the cluster may be gone
            self._client.run(_close_remote_worker, self._token, on_error="ignore", callback_timeout=_CONNECT_TIMEOUT)
        with suppress(Exception):
            self._client.close(timeout=_CONNECT_TIMEOUT)

    def play_on(self, slot: int, task: Task, games: range) -> Batch:
        play = _PlayTask(task.packed, games, task.batch_options, self.compile_options_for(task))
        for _ in range(_MAX_TRIES):
            try:
                return self._await(self._client.submit(play, self._archive, key=_new_key("play")))
            except distributed.KilledWorker:
                continue  # the rules run in a process of their own, so they are not to blame
            except PlaybenchError:
                raise
            except (CancelledError, Exception) as error:
                raise ClusterLostError(
                    f"The cluster at {self._address} has failed: {str(error).rstrip('.')}."
                ) from None
        raise ClusterLostError(f"The workers at {self._address} keep dying.")

    def _check_workers(self, reporter: Reporter) -> int:
        """Check that all the workers have the same Playbench, and return their number of threads."""
        try:
            self._client.wait_for_workers(1, timeout=2 * _CONNECT_TIMEOUT)
        except TimeoutError:
            raise InputError(f"The cluster has no workers. Start some with: dask worker {self._address}") from None
        try:
            builds = self._client.run(build_id)
        except ImportError as error:
            raise InputError(f"Install Playbench on every machine of the cluster. One says: {error}.") from None
        for worker, theirs in builds.items():
            _require_same_build(build_id(), theirs, worker)
        threads: int = sum(self._client.nthreads().values())
        reporter.info(f"Playing on {pluralize(len(builds), 'worker')} with {pluralize(threads, 'thread')}.")
        return threads

    def _send(self, value: object) -> Any:
        """Put a value on the cluster as a task's result. A scattered value would be lost with its worker."""
        return self._client.submit(_ValueTask(value), key=_new_key("archive"))

    def _await(self, future: Any) -> Batch:
        had_workers_at = time.monotonic()
        while not self._is_closed:
            with suppress(TimeoutError):
                batch: Batch = future.result(timeout=_POLL_SECONDS)
                return batch
            if self._client.status != "running":
                raise ClusterLostError(f"The scheduler at {self._address} has gone.")
            if self._client.nthreads():
                had_workers_at = time.monotonic()
            elif time.monotonic() > had_workers_at + _NO_WORKERS_TIMEOUT:
                raise ClusterLostError(f"The cluster has had no workers for {_NO_WORKERS_TIMEOUT} s.")
        raise ClusterLostError("The run was stopped.")


class _ValueTask:
    """A task that returns a value. Dask takes apart a task's tuples and dataclasses, but not its function."""

    def __init__(self, value: object) -> None:
        self._value = value

    def __call__(self) -> object:
        return self._value


class _PlayTask:
    def __init__(self, *arguments: Any) -> None:
        self._arguments = arguments

    def __call__(self, archive: Any) -> Batch:
        return _play_remotely(archive, *self._arguments)


def _new_key(what: str) -> str:
    return f"playbench_{what}-{uuid.uuid4().hex}"


def _connect(address: str) -> Any:
    example = "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
    if not address.strip():  # Dask would start a cluster of its own
        raise InputError(f"--cluster is empty. {example}")
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # we say what went wrong ourselves
    client: Any = distributed.Client
    try:
        return client(address, timeout=_CONNECT_TIMEOUT, set_as_default=False, name="playbench")
    except Exception as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}). {example}") from None


# The Dask worker's side


class _RemoteWorker:
    """What one Dask worker keeps for one command."""

    def __init__(self, archive: FileArchive) -> None:
        self._archive = archive
        self._mirror = mirror = Path(
            tempfile.mkdtemp(prefix="playbench-", dir=distributed.get_worker().local_directory)
        ).resolve()
        for name, content in archive.files.items():
            mirror_path(name, mirror).parent.mkdir(parents=True, exist_ok=True)
            mirror_path(name, mirror).write_bytes(content)
        (folder := mirror_path(archive.folder, mirror)).mkdir(parents=True, exist_ok=True)
        path = [*(str(mirror_path(entry, mirror)) for entry in archive.path), *sys.path]
        self._paths = WorkerPaths(path, str(folder), str(mirror), archive.logs_files)
        self._slots: list[WorkerSlot] = []
        self._idle: list[WorkerSlot] = []
        self._idle_timer: threading.Timer | None = None

    def play(
        self, packed: PackedJob, games: range, batch_options: BatchOptions, compile_options: CompileOptions | None
    ) -> Batch:
        with _lock:
            if not self._idle:
                self._slots.append(WorkerSlot(packed, self._archive.timeout, self._paths))
                self._idle.append(self._slots[-1])
            slot = self._idle.pop()
            self._restart_idle_timer()
        try:
            batch = slot.play(packed, games, batch_options, compile_options)
        except RulesError as error:
            raise RulesError(f"On the cluster: {self._restore_paths(str(error))}") from None
        finally:
            self._idle.append(slot)
        restore = self._restore_paths
        batch.failures = [
            replace(one, message=restore(one.message), file=restore(one.file), traceback=restore(one.traceback))
            for one in batch.failures
        ]
        batch.fallbacks = Counter(
            {one._replace(file=restore(one.file)): count for one, count in batch.fallbacks.items()}
        )
        batch.files = {restore(file): digest for file, digest in batch.files.items() if not Path(file).is_dir()}
        return batch

    def close(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        for slot in self._slots:
            slot.close()
        shutil.rmtree(self._mirror, ignore_errors=True)

    def _restart_idle_timer(self) -> None:
        """Restart the timer that cleans up after a command that was killed, and so cannot say that it is done."""
        if self._idle_timer:
            self._idle_timer.cancel()
        self._idle_timer = threading.Timer(_IDLE_TIMEOUT, self._close_if_idle)
        self._idle_timer.daemon = True
        self._idle_timer.start()

    def _close_if_idle(self) -> None:
        with _lock:
            if len(self._idle) < len(self._slots):
                self._restart_idle_timer()
                return
            _remote_workers.pop(self._archive.token, None)
        self.close()

    def _restore_paths(self, text: str) -> str:
        """Return a text with the paths in the mirror as they are on the designer's machine."""
        for name in sorted(self._archive.files, key=len, reverse=True):
            text = text.replace(str(mirror_path(name, self._mirror)), name)
        return text.replace(str(self._mirror), "")


def _play_remotely(
    archive: FileArchive,
    packed: PackedJob,
    games: range,
    batch_options: BatchOptions,
    compile_options: CompileOptions | None,
) -> Batch:
    _require_same_build(archive.build, build_id(), distributed.get_worker().address)
    with _lock:
        remote = _remote_workers.get(archive.token) or _remote_workers.setdefault(archive.token, _RemoteWorker(archive))
    return remote.play(packed, games, batch_options, compile_options)


def _close_remote_worker(token: str) -> None:
    with _lock:
        remote = _remote_workers.pop(token, None)
    if remote:
        remote.close()


def _require_same_build(ours: str, theirs: str, worker: str) -> None:
    if theirs != ours:
        raise InputError(f"The cluster's worker {worker} has {theirs}, but this machine has {ours}. Install the same.")
