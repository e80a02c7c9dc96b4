"""Telling whether a bot has learned exactly the rules that it is to play, and if not, what has changed."""

import dis
import hashlib
import inspect
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, Final

from playbench import games
from playbench.bots.basic import UniformBot
from playbench.bots.factory import BotSpec
from playbench.bots.selfplay.request import RulesVersion
from playbench.core.game import Game
from playbench.core.serialize import canonical
from playbench.loader import opened_files
from playbench.loader.defaults import DEFAULT_TIMEOUT
from playbench.loader.importing import is_importable
from playbench.loader.job import Job
from playbench.workers.input_files import inputs

_RANDOM: Final = BotSpec("random", UniformBot)
_BOOKKEEPING: Final = ("__dict__", "__weakref__", "__module__", "__firstlineno__", "__slotnames__", "_abc_impl")

_files_read: dict[object, list[Path]] = {}


def rules_version(job: Job) -> RulesVersion:
    """Return the version of a job's rules, which is the same wherever they lie, and whatever its bots and seed are."""
    job, game_class = at_random(job), job.source.game_class
    parameters = {name: canonical(value) for name, value in job.rule_settings.items()}
    # A bundled game goes by its revision, so that its bots outlast an upgrade that only rewords or redraws it.
    revision = games.REVISIONS.get(job.source.module.removeprefix(f"{games.__name__}."))
    code = [game_class.__name__, job.fingerprint() if revision is None else f"{revision} {job.cells()!r}"]
    if job.source.file is None:
        code += _describe(game_class, {})
    files = sorted(map(opened_files.digest, _data_files(job, repr([code, parameters]))))
    fingerprint = hashlib.sha256(repr([code, files]).encode(errors="replace")).hexdigest()[:12]
    family = [base for base in game_class.__mro__ if issubclass(base, Game) and base is not Game][-1]
    return RulesVersion(family.__name__, fingerprint, job.players, parameters)


def at_random(job: Job) -> Job:
    return job.with_bots([_RANDOM] * job.players)


def describe_change(old: RulesVersion, new: RulesVersion) -> str:
    """Return what a bot has learned in place of the `new` rules, in words that follow "It learned with"."""
    cells = sorted(key for key in old.parameters.keys() ^ new.parameters.keys() if "." in key)
    changed = [key for key, value in old.parameters.items() if key in cells or new.parameters.get(key, value) != value]
    words = [f"{old.players} players"] * (old.players != new.players)
    words += [f"{name}={old.parameters[name]}" for name in changed]
    words += [f"the workbook's own {key}" for key in cells if key in new.parameters]
    words += ["other code or data"] * (old.fingerprint != new.fingerprint or not words)
    return " and ".join(words)


def _data_files(job: Job, version: str) -> list[Path]:
    """Return the designer's files that the rules read, such as a level. A worker has to play a game to find them."""
    may_name_files = any(isinstance(one, str) for one in job.rule_settings.values())
    if job.source.module.startswith("playbench.") and not may_name_files:
        return []
    key = version, job.players, job.source.file, Path.cwd()
    if key not in _files_read:
        modules = job.modules.values()
        _files_read[key] = [file for file in inputs([job], DEFAULT_TIMEOUT) if file not in modules]
    return _files_read[key]


def _describe(value: Any, seen: dict[int, object]) -> Iterator[str]:
    """Yield words that change with a notebook's code and data, which have no file to hash."""
    if isinstance(value, CodeType):
        yield value.co_code.hex()
        yield from _describe([value.co_names, value.co_consts], seen)
    elif id(value) in seen:
        yield "..."
    elif isinstance(value, list | tuple | dict):
        if not isinstance(value, tuple):
            seen[id(value)] = value
        yield f"[{len(value)}]"
        for item in value.items() if isinstance(value, dict) else value:
            yield from _describe(item, seen)
    elif isinstance(value, ModuleType):
        yield value.__name__
    elif isinstance(value, set | frozenset) or not (parts := _parts_of(value)):
        yield canonical(value)
    else:
        yield getattr(value, "__qualname__", "")
        is_installed = isinstance(value, type | FunctionType) and is_importable(value.__module__ or "__main__")
        if not is_installed:
            seen[id(value)] = value
            yield from _describe(parts, seen)


def _parts_of(value: Any) -> list[Any]:
    """Return what decides how a class, a function or another object behaves; nothing if it is a plain value."""
    if isinstance(value, type):
        return [value.__bases__, {name: part for name, part in vars(value).items() if name not in _BOOKKEEPING}]
    if isinstance(value, FunctionType):
        used = {name: value.__globals__[name] for name in _globals_in(value.__code__) if name in value.__globals__}
        return [value.__code__, value.__defaults__, value.__kwdefaults__, inspect.getclosurevars(value).nonlocals, used]
    if isinstance(value, property):
        return [value.fget, value.fset]
    if hasattr(value, "__wrapped__"):
        return [value.__wrapped__]
    return [type(value), vars(value)] if hasattr(value, "__dict__") else []


def _globals_in(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):
            yield from _globals_in(instruction.argval)
