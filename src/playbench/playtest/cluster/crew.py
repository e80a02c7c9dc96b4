"""The designer's side: a crew whose lanes hand their batches to a Dask scheduler."""

import logging
import time
import uuid
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

from playbench.core.errors import InputError, PlaybenchError
from playbench.core.text import counted
from playbench.loader.job import Job
from playbench.playtest.cluster.parcel import edition, make_parcel
from playbench.playtest.crew import Crew
from playbench.playtest.orders import Order
from playbench.playtest.progress import Reporter
from playbench.playtest.stage import Batch
from playbench.playtest.worker import Worker

try:
    import distributed

    from playbench.playtest.cluster import outpost
except ImportError:
    raise InputError("--cluster needs Dask. Install Playbench with its extra: pip install '.[cluster]'") from None

_CONNECTING_SECONDS = 5
_PATIENCE_SECONDS = 60
_GLANCE_SECONDS = 2
_MOST_LANES = 1024
_MOST_TRIES = 3


class ClusterLostError(PlaybenchError):
    def __init__(self, what: str) -> None:
        super().__init__(f"{what} With --checkpoint, the same command would go on from here.")


class ClusterCrew(Crew):
    batch_seconds = 1.0
    largest_batch = 200_000

    def __init__(
        self, address: str, jobs: Sequence[Job], timeout: float, reporter: Reporter, notes_files: bool
    ) -> None:
        self._address = address
        self._client = _connect(address)
        try:
            threads = self._inspect(reporter)
            parcel = make_parcel(jobs, timeout, notes_files)
        except BaseException:
            self._client.close()
            raise
        lanes = min(2 * threads, _MOST_LANES)  # two each, so that none waits for its next
        super().__init__(lanes, Worker(jobs[0], timeout))
        self._token = parcel.token
        self._parcel = self._send(parcel)

    def __exit__(self, *error: object) -> None:
        super().__exit__()
        with suppress(Exception):  # the cluster may be gone
            self._client.run(outpost.leave, self._token, on_error="ignore", callback_timeout=_CONNECTING_SECONDS)
        with suppress(Exception):
            self._client.close(timeout=_CONNECTING_SECONDS)

    def play_on(self, lane: int, order: Order, games: range) -> Batch:
        task = _Task(order.packed, games, order.wants, self.compiling_of(order))
        for _ in range(_MOST_TRIES):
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
        """The number of the workers' threads, once all are known to have the same Playbench."""
        try:
            self._client.wait_for_workers(1, timeout=2 * _CONNECTING_SECONDS)
        except TimeoutError:
            raise InputError(f"The cluster has no workers. Start some with: dask worker {self._address}") from None
        try:
            editions = self._client.run(edition)
        except ImportError as error:
            raise InputError(f"Install Playbench on every machine of the cluster. One says: {error}.") from None
        for worker, theirs in editions.items():
            outpost.require_edition(edition(), theirs, worker)
        threads: int = sum(self._client.nthreads().values())
        reporter.mention(f"Playing on {counted(len(editions), 'worker')} with {counted(threads, 'thread')}.")
        return threads

    def _send(self, value: object) -> Any:
        """As a task's result rather than scattered, so that it outlives any worker."""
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
    """Dask takes apart the tuples and dataclasses among a task's arguments, but leaves the function alone."""

    def __init__(self, value: object) -> None:
        self._value = value

    def __call__(self) -> object:
        return self._value


class _Task:
    def __init__(self, *arguments: Any) -> None:
        self._arguments = arguments

    def __call__(self, parcel: Any) -> Batch:
        return outpost.play(parcel, *self._arguments)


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
