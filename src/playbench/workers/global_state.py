"""Collecting the data and random generators that outlive a game, for workers and checks to compare."""

import importlib
import inspect
import random
import sys
from collections.abc import Callable, Mapping
from enum import Enum
from functools import wraps
from typing import Any

from playbench.core.declarations import REGISTRIES
from playbench.loader.failures import format_place, is_designers
from playbench.loader.job import Job

USE_CHANCE = "Take all luck from self.chance, a Deck or Dice; a strategy takes it from a `chance` parameter."

_RANDOM_MODULES = ("random", "secrets")

_unseeded: list[str] = []
"""Where the designer's code last took luck from the system, if it has since this was cleared."""
_state_at_start: list[object] = []


def global_data(job: Job) -> dict[str, Any]:
    """Return the globals, class attributes and default arguments of the rules and bots, by their names in a message."""
    namespaces = [vars(sys.modules[name]) for name in job.modules]
    return {
        what: held
        for namespace in [*namespaces, job.source.game_class.play_round.__globals__]
        for name, value in list(namespace.items())
        for what, held in _data_in(name, value, namespace.get("__name__", ""))
    }


def _data_in(name: str, value: Any, module: str) -> list[tuple[str, Any]]:
    """Return the data that a global holds: itself, a class's attributes or a function's default arguments."""
    if name.rpartition(".")[2].startswith(("__", *REGISTRIES)) or inspect.ismodule(value):
        return []
    if inspect.isfunction(value):
        return [(f"a default argument of {name}()", value.__defaults__)]
    if inspect.isclass(value):
        is_own = value.__module__ == module and name.count(".") < 2 and not issubclass(value, Enum)
        members = vars(value).items() if is_own else ()
        return [held for member, item in members for held in _data_in(f"{name}.{member}", item, module)]
    is_data = not callable(value) and not hasattr(value, "__get__") and type(value).__module__ != "logging"
    return [(f"the global `{name}`", value)] if is_data else []


# Randomness that does not come from the seed


def watch_this_process() -> None:
    """From now on, notice generators that seed themselves, such as `random.Random()`. Call it as a worker starts."""
    module: Any = random  # NumPy and `secrets` come through this module too
    module._urandom = _track_calls(module._urandom, when=lambda size: True)
    module.Random.seed = _track_calls(random.Random.seed, when=lambda self, a=None, version=2: a is None)
    _state_at_start.append(random.getstate())


class Randomness:
    """The generators that a game could draw from, and their states before it is played."""

    def __init__(self, held: Mapping[str, Any], last: "Randomness | None" = None) -> None:
        """Note the generators among `held`, the data that outlives a game. `last` is that of the job before."""
        self.was_used_in_loading: bool = bool(_unseeded) or (
            last.was_used_in_loading
            if last
            else "numpy.random" in sys.modules or _state_at_start not in ([], [random.getstate()])
        )
        """Whether the files or `prepare` may have drawn luck, and so made other rules in each process."""
        _unseeded.clear()
        self._readers: dict[str, Callable[[], object]] = {"Python's `random` module": random.getstate}
        if "numpy" in sys.modules:
            legacy = importlib.import_module("numpy.random")  # which NumPy would import only at its first use
            self._readers["NumPy's global generator"] = lambda: _comparable(legacy.get_state(legacy=False))
        self._readers |= {name: reader for name, value in held.items() if (reader := _reader_of(value))}
        self._states = {name: read() for name, read in self._readers.items()}

    def faults(self) -> list[str]:
        """Return a sentence on each generator that has been drawn from since."""
        used = [name for name, read in self._readers.items() if read() != self._states[name]]
        used += [f"a generator that seeds itself{place}" for place in _unseeded]
        return [
            f"The games take luck from {name}, so one seed gives other games each time. {USE_CHANCE}" for name in used
        ]


def _track_calls(function: Callable[..., Any], when: Callable[..., bool]) -> Callable[..., Any]:
    @wraps(function)
    def tracked(*arguments: Any, **keywords: Any) -> Any:
        caller = (frame := inspect.currentframe()) and frame.f_back
        while caller and caller.f_globals.get("__name__") in _RANDOM_MODULES:
            caller = caller.f_back
        if caller and when(*arguments, **keywords):
            if is_designers(caller):
                _unseeded[:] = [f" ({format_place(caller.f_code.co_filename, caller.f_lineno)})"]
            elif caller.f_globals.get("__name__", "").startswith("playbench.compiler."):  # on behalf of native code
                _unseeded[:] = [""]
        return function(*arguments, **keywords)

    return tracked


def _reader_of(value: Any) -> Callable[[], object] | None:
    """Return the function that gives a generator's state; None if `value` is no generator."""
    if isinstance(value, random.Random):
        return None if isinstance(value, random.SystemRandom) else value.getstate
    if type(value).__module__.startswith("numpy.random"):
        if hasattr(value, "bit_generator"):
            return lambda: _comparable(value.bit_generator.state)
        if hasattr(value, "get_state"):
            return lambda: _comparable(value.get_state(legacy=False))
    return None


def _comparable(state: Any) -> object:
    """Return a NumPy generator's state in a form that `==` can compare."""
    if isinstance(state, dict):
        return [_comparable(part) for part in state.values()]
    return state.tobytes() if hasattr(state, "tobytes") else state
