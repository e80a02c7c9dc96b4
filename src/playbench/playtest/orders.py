"""A piece of work for the workers: which games of which job, and what to bring back."""

import functools
import io
import os
import pickle
import sys
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle

from playbench.core.errors import InputError
from playbench.loader.importing import is_importable
from playbench.loader.job import Job
from playbench.playtest.stage import Wants
from playbench.playtest.worker_main import Packed

_PICKLING = threading.Lock()


@dataclass(frozen=True, eq=False)
class Order:
    job: Job
    games: range
    wants: Wants
    packed: Packed

    @classmethod
    def of(cls, job: Job, games: range, wants: Wants = Wants()) -> "Order":  # noqa: B008 (it is frozen)
        return cls(job, games, wants, pack(job))


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        """A notebook's cached function goes whole too, without its cache."""
        if isinstance(value, functools._lru_cache_wrapper) and not is_importable(value.__module__):
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)

    def persistent_id(self, value: object) -> list[Any] | None:
        """Mark paths, since a cluster's worker finds their files elsewhere, and may run another system."""
        if type(value) is str:
            return [os.fsencode(value), True] if os.path.isabs(value) else None  # noqa: PTH117 (for speed)
        if isinstance(value, Path):
            return [os.fsencode(value if value.is_absolute() else value.as_posix()), False]
        return None


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def pack(job: Job) -> Packed:
    """What a file defines goes by name. What a notebook defines goes whole."""
    helpers = [helper for plan in job.bots for helper in plan.with_helpers()]
    code = [job.source.game_class, *(binding[0] for plan in helpers for binding in plan.bindings.values())]
    names = {getattr(one, "__module__", "__main__") for one in code} - {name for _, name in job.files} - {"__main__"}
    with _PICKLING:
        whole = [sys.modules[name] for name in names if name in sys.modules and not is_importable(name)]
        for module in whole:
            cloudpickle.register_pickle_by_value(module)
        try:
            _Packer(pickled := io.BytesIO()).dump(job)
            return Packed([(str(file), name) for file, name in job.files], pickled.getvalue())
        except (TypeError, pickle.PicklingError) as error:
            raise InputError(f"The game cannot be sent to the workers: {error}. Put it in a .py file.") from None
        finally:
            for module in whole:
                cloudpickle.unregister_pickle_by_value(module)
