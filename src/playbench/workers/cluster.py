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
from playbench.workers.batch import Batch, BatchOptions, Compiling
from playbench.workers.input_files import FileArchive, edition, make_archive
from playbench.workers.pool import WorkerPool, WorkerSlot
from playbench.workers.progress import Reporter
from playbench.workers.tasks import Task
from playbench.workers.worker import Worker
from playbench.workers.worker_main import PackedJob, WorkerPaths, mirrored

try:
    import distributed
except ImportError:
    raise InputError("--cluster needs Dask. Install Playbench with its extra: pip install '.[cluster]'") from None

_DESERTED_SECONDS = 300

_outposts: dict[str, "_RemoteWorker"] = {}
_lock = threading.Lock()

_CONNECTING_SECONDS = 5
_PATIENCE_SECONDS = 60
_GLANCE_SECONDS = 2
_MAX_SLOTS = 1024
_MAX_TRIES = 3


class ClusterLostError(PlaybenchError):
    """The cluster has failed, or has lost all its workers."""

    def __init__(self, what: str) -> None:
        super().__init__(f"{what} With --checkpoint, the same command would go on from here.")


class ClusterPool(WorkerPool):
    """A pool whose slots hand their batches to a Dask scheduler."""

    batch_seconds = 1.0
    largest_batch = 200_000

    def __init__(
        self, address: str, jobs: Sequence[Job], timeout: float, reporter: Reporter, notes_files: bool
    ) -> None:
        self._address = address
        self._client = _connect(address)
        try:
            threads = self._inspect(reporter)
            parcel = make_archive(jobs, timeout, notes_files)
        except BaseException:
            self._client.close()
            raise
        slots = min(2 * threads, _MAX_SLOTS)  # two each, so that none waits for its next
        super().__init__(slots, Worker(jobs[0], timeout))
        self._token = parcel.token
        self._parcel = self._send(parcel)

    def __exit__(self, *error: object) -> None:
        super().__exit__()
        with suppress(Exception):  # the cluster may be gone
            self._client.run(leave, self._token, on_error="ignore", callback_timeout=_CONNECTING_SECONDS)
        with suppress(Exception):
            self._client.close(timeout=_CONNECTING_SECONDS)

    def play_on(self, slot: int, order: Task, games: range) -> Batch:
        task = _DaskTask(order.packed, games, order.batch_options, self.compiling_of(order))
        for _ in range(_MAX_TRIES):
            try:
                return self._await(self._client.submit(task, self._parcel, key=_new_key("play")))
            except distributed.KilledWorker:
                continue  # the rules run in a process of their own, so they are not to blame
            except PlaybenchError:
                raise
            except (CancelledError, Exception) as error:
                raise ClusterLostError(
                    f"The cluster at {self._address} has failed: {str(error).rstrip('.')}."
                ) from None
        raise ClusterLostError(f"The workers at {self._address} keep dying.")

    def _inspect(self, reporter: Reporter) -> int:
        """Check that all the workers have the same Playbench, and return their number of threads."""
        try:
            self._client.wait_for_workers(1, timeout=2 * _CONNECTING_SECONDS)
        except TimeoutError:
            raise InputError(f"The cluster has no workers. Start some with: dask worker {self._address}") from None
        try:
            editions = self._client.run(edition)
        except ImportError as error:
            raise InputError(f"Install Playbench on every machine of the cluster. One says: {error}.") from None
        for worker, theirs in editions.items():
            require_edition(edition(), theirs, worker)
        threads: int = sum(self._client.nthreads().values())
        reporter.mention(f"Playing on {pluralize(len(editions), 'worker')} with {pluralize(threads, 'thread')}.")
        return threads

    def _send(self, value: object) -> Any:
        """Put a value on the cluster as a task's result. A scattered value would be lost with its worker."""
        return self._client.submit(_Gift(value), key=_new_key("parcel"))

    def _await(self, future: Any) -> Batch:
        staffed_at = time.monotonic()
        while not self._is_closed:
            with suppress(TimeoutError):
                batch: Batch = future.result(timeout=_GLANCE_SECONDS)
                return batch
            if self._client.status != "running":
                raise ClusterLostError(f"The scheduler at {self._address} has gone.")
            if self._client.nthreads():
                staffed_at = time.monotonic()
            elif time.monotonic() > staffed_at + _PATIENCE_SECONDS:
                raise ClusterLostError(f"The cluster has had no workers for {_PATIENCE_SECONDS} s.")
        raise ClusterLostError("The run was stopped.")


class _Gift:
    """A task that returns a value. Dask takes apart a task's tuples and dataclasses, but not its function."""

    def __init__(self, value: object) -> None:
        self._value = value

    def __call__(self) -> object:
        return self._value


class _DaskTask:
    def __init__(self, *arguments: Any) -> None:
        self._arguments = arguments

    def __call__(self, parcel: Any) -> Batch:
        return play(parcel, *self._arguments)


def _new_key(what: str) -> str:
    return f"playbench_{what}-{uuid.uuid4().hex}"


def _connect(address: str) -> Any:
    example = "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
    if not address.strip():  # Dask would start a cluster of its own
        raise InputError(f"--cluster is empty. {example}")
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # we say what went wrong ourselves
    client: Any = distributed.Client
    try:
        return client(address, timeout=_CONNECTING_SECONDS, set_as_default=False, name="playbench")
    except Exception as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}). {example}") from None


# The Dask worker's side


class _RemoteWorker:
    """What one Dask worker keeps for one command."""

    def __init__(self, parcel: FileArchive) -> None:
        self._parcel = parcel
        self._mirror = mirror = Path(
            tempfile.mkdtemp(prefix="playbench-", dir=distributed.get_worker().local_directory)
        ).resolve()
        for name, content in parcel.files.items():
            mirrored(name, mirror).parent.mkdir(parents=True, exist_ok=True)
            mirrored(name, mirror).write_bytes(content)
        (folder := mirrored(parcel.folder, mirror)).mkdir(parents=True, exist_ok=True)
        path = [*(str(mirrored(entry, mirror)) for entry in parcel.path), *sys.path]
        self._paths = WorkerPaths(path, str(folder), str(mirror), parcel.notes_files)
        self._slots: list[WorkerSlot] = []
        self._idle: list[WorkerSlot] = []
        self._desertion: threading.Timer | None = None

    def play(self, packed: PackedJob, games: range, batch_options: BatchOptions, compiling: Compiling | None) -> Batch:
        with _lock:
            if not self._idle:
                self._slots.append(WorkerSlot(packed, self._parcel.timeout, self._paths))
                self._idle.append(self._slots[-1])
            slot = self._idle.pop()
            self._await_desertion()
        try:
            batch = slot.play(packed, games, batch_options, compiling)
        except RulesError as error:
            raise RulesError(f"On the cluster: {self._at_home(str(error))}") from None
        finally:
            self._idle.append(slot)
        home = self._at_home
        batch.failures = [
            replace(one, message=home(one.message), file=home(one.file), traceback=home(one.traceback))
            for one in batch.failures
        ]
        batch.fallbacks = Counter({one._replace(file=home(one.file)): count for one, count in batch.fallbacks.items()})
        batch.files = {home(file): digest for file, digest in batch.files.items() if not Path(file).is_dir()}
        return batch

    def close(self) -> None:
        if self._desertion:
            self._desertion.cancel()
        for slot in self._slots:
            slot.close()
        shutil.rmtree(self._mirror, ignore_errors=True)

    def _await_desertion(self) -> None:
        """Restart the timer that cleans up after a command that was killed, and so cannot say that it is done."""
        if self._desertion:
            self._desertion.cancel()
        self._desertion = threading.Timer(_DESERTED_SECONDS, self._leave_if_idle)
        self._desertion.daemon = True
        self._desertion.start()

    def _leave_if_idle(self) -> None:
        with _lock:
            if len(self._idle) < len(self._slots):
                self._await_desertion()
                return
            _outposts.pop(self._parcel.token, None)
        self.close()

    def _at_home(self, text: str) -> str:
        """Return a text with the paths in the mirror as they are on the designer's machine."""
        for name in sorted(self._parcel.files, key=len, reverse=True):
            text = text.replace(str(mirrored(name, self._mirror)), name)
        return text.replace(str(self._mirror), "")


def play(
    parcel: FileArchive, packed: PackedJob, games: range, batch_options: BatchOptions, compiling: Compiling | None
) -> Batch:
    require_edition(parcel.edition, edition(), distributed.get_worker().address)
    with _lock:
        remote = _outposts.get(parcel.token) or _outposts.setdefault(parcel.token, _RemoteWorker(parcel))
    return remote.play(packed, games, batch_options, compiling)


def leave(token: str) -> None:
    with _lock:
        remote = _outposts.pop(token, None)
    if remote:
        remote.close()


def require_edition(ours: str, theirs: str, worker: str) -> None:
    if theirs != ours:
        raise InputError(f"The cluster's worker {worker} has {theirs}, but this machine has {ours}. Install the same.")
