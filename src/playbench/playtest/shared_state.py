"""The data that outlives a game, and that its rules can reach: globals, class attributes and default arguments."""

import inspect
import sys
from enum import Enum
from typing import Any

from playbench.core.declarations import REGISTERS
from playbench.loader.job import Job


def global_data(job: Job) -> dict[str, Any]:
    """Return the data in the modules of the rules and the bots, each piece by what to call it in a sentence."""
    namespaces = [vars(sys.modules[name]) for name in job.modules]
    return {
        what: held
        for namespace in [*namespaces, job.source.game_class.play_round.__globals__]
        for name, value in list(namespace.items())
        for what, held in _holdings(name, value, namespace.get("__name__", ""))
    }


def _holdings(name: str, value: Any, module: str) -> list[tuple[str, Any]]:
    """Return the data that a global holds: itself, a class's attributes or a function's default arguments."""
    if name.rpartition(".")[2].startswith(("__", *REGISTERS)) or inspect.ismodule(value):
        return []
    if inspect.isfunction(value):
        return [(f"a default argument of {name}()", value.__defaults__)]
    if inspect.isclass(value):
        is_own = value.__module__ == module and name.count(".") < 2 and not issubclass(value, Enum)
        members = vars(value).items() if is_own else ()
        return [held for member, item in members for held in _holdings(f"{name}.{member}", item, module)]
    is_data = not callable(value) and not hasattr(value, "__get__") and type(value).__module__ != "logging"
    return [(f"the global `{name}`", value)] if is_data else []
