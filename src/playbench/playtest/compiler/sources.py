"""The source tree that mypyc is given for a job.

It holds the modules to compile, lowered, and stubs for two that are only type-checked. Whatever else they
import stays plain, and mypy sees it as `Any`: so a library's types neither slow the build nor fail it.
"""

import ast
import inspect
import pkgutil
from dataclasses import dataclass
from pathlib import Path

import playbench
from playbench.bots import search
from playbench.core.fields import Tracked, declared
from playbench.core.rules import player_class_of
from playbench.playtest.compiler.facts import facts_of
from playbench.playtest.compiler.lowering import Lowered, lower
from playbench.playtest.compiler.refusals import CannotCompileError
from playbench.playtest.job import Job
from playbench.playtest.sources import imports_of

_ALWAYS = (
    *("core.splitmix", "core.chance", "core.tracker", "core.player", "core.scoring", "core.game", "core.bot"),
    *("core.referee", "core.rules", "core.part", "bots.uniform", "bots.scripted", "bots.fallible", "bots.steering"),
    *("playtest.loop", "playtest.counting"),
)
_FOR_SEARCH = (
    *("core.past", "core.copying", "core.mould", "core.snapshot", "core.redeal"),
    *(f"bots.search.{module.name}" for module in pkgutil.iter_modules(search.__path__)),
)
_WHEN_USED = {
    "Deck": ("parts.matching", "parts.deck", "parts.hand"),
    "Hand": ("parts.matching", "parts.deck", "parts.hand"),
    "Dice": ("parts.dice",),
    "Secret": ("parts.secret",),
    "Track": ("parts.rows", "parts.track"),
    "Board": ("parts.rows", "parts.ground", "parts.routes", "parts.layouts", "parts.board"),
    "Market": ("parts.rows", "parts.price", "parts.market"),
}

_ANYTHING = "def __getattr__(name): ...\n"

# A score is boxed, so that whole and fractional ones behave exactly as in plain Python.
_ALIASES = """
from typing import Any as Any, Final, TypeAlias
from mypy_extensions import i64
from typing_extensions import TypeVar
from playbench.core.player import Player

IS_COMPILED: Final = True
Word: TypeAlias = i64
Points: TypeAlias = Any
Amount: TypeAlias = {amount}
P = TypeVar("P", bound=Player, default=Player)
"""


@dataclass(frozen=True)
class SourceTree:
    compiled: dict[str, Lowered]
    """By path within the tree."""
    stubs: dict[str, str]
    optimisation: str
    """The C compiler's level. Above 1 it takes twice as long, which only search repays."""

    def texts(self) -> dict[str, str]:
        return self.stubs | {path: module.text for path, module in self.compiled.items()}


def source_tree(job: Job) -> SourceTree:
    source = job.source
    if source.file is None:
        raise CannotCompileError(
            "only a game that can be imported from a .py file is compiled. Give run() the file's path, or call "
            "it under `if __name__ == '__main__':`."
        )
    trees = {name: ast.parse(file.read_bytes()) for name, file in job.modules.items()}
    own = {name: file for name, file in job.modules.items() if not stays_plain(file, trees[name])}
    holders = (source.game_class, player_class_of(source.game_class))
    for owner in (base for holder in holders for base in holder.__mro__):
        if owner.__module__ in job.modules.keys() - own.keys():
            raise CannotCompileError(
                f"{job.modules[owner.__module__].name} uses numba or is a package's __init__.py, so it cannot be "
                f"compiled. Keep the class {owner.__name__} in one file, and numba's functions in another."
            )
    mentioned = {name for tree in trees.values() for name in _names_in(tree)}
    searches = job.looks_ahead
    used = (module for name, modules in _WHEN_USED.items() if {name, "*"} & mentioned for module in modules)
    ours = {
        name: _file_of(name)
        for name in (f"playbench.{module}" for module in (*_ALWAYS, *used, *_FOR_SEARCH * searches))
    }
    facts = facts_of([trees[name] for name in own], *holders, is_copied=searches)
    compiled = {_path_of(name): lower(file, facts, is_designers=name in own) for name, file in (ours | own).items()}
    stubs = {f"{folder.as_posix()}/__init__.pyi": _ANYTHING for path in compiled for folder in Path(path).parents[:-1]}
    stubs["playbench/__init__.pyi"] = _ANYTHING + "".join(
        f"from playbench.{home} import {name} as {name}\n" for name, home in playbench._HOMES.items()
    )
    stubs["playbench/core/aliases.pyi"] = _ALIASES.format(amount="int" if all(map(_tracks_whole, holders)) else "Any")
    return SourceTree(compiled, stubs, "2" if searches else "1")


def stays_plain(file: Path, tree: ast.Module) -> bool:
    """numba reads a function's bytecode, which a compiled function does not have."""
    return file.name == "__init__.py" or any(name.partition(".")[0] == "numba" for name in imports_of(tree, None))


def _tracks_whole(holder: type) -> bool:
    """Whether every tracked number of a class is declared an `int`."""
    spelt = {name: kind for base in reversed(holder.__mro__) for name, kind in inspect.get_annotations(base).items()}
    return all(spelt.get(name) in (int, "int") for name in declared(holder, Tracked))


def _names_in(tree: ast.Module) -> set[str]:
    nodes = list(ast.walk(tree))
    return {node.name for node in nodes if isinstance(node, ast.alias)} | {
        node.attr for node in nodes if isinstance(node, ast.Attribute)
    }


def _file_of(module: str) -> Path:
    return Path(playbench.__file__).parent.parent / _path_of(module)


def _path_of(module: str) -> str:
    return module.replace(".", "/") + ".py"
