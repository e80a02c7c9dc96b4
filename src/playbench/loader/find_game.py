"""Finding a game or a custom bot by name, path or class, and the files that make it up."""

import ast
import inspect
import os
import pkgutil
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from playbench import games
from playbench.bots.factory import BotSpec, is_custom_bot
from playbench.bots.registry import spec_for_bot, spec_for_code
from playbench.core.declarations import goals, questions, sections, strategies
from playbench.core.errors import InputError, nearest
from playbench.core.game import Game
from playbench.loader.importing import forget_files, import_file, is_importable, lies_beside, module_name

_ENTRY_POINTS = "playbench.games"

GameArgument = str | os.PathLike[str] | type[Game[Any]]

_BOT_FILE = re.compile(r"\s*((?:[A-Za-z]:)?[^:]+\.py)\s*(?::(.*))?")


@dataclass(frozen=True)
class GameSource:
    """Where a game's class comes from."""

    game_class: type[Game[Any]]
    name: str
    argument: str
    """What a command line calls this game. Empty if none can reach it, as in a notebook."""
    module: str
    file: Path | None
    by_path: bool = False
    """Whether `file` must be imported by its path, rather than as the module `module`."""

    @cached_property
    def modules(self) -> dict[str, Path]:
        """The rules file and the designer's other modules that it imports, by name."""
        found: dict[str, Path] = {}
        waiting = [self.module] if self.file else []
        while waiting:
            module = sys.modules.get(name := waiting.pop())
            file = getattr(module, "__file__", None) or ""
            if module and name not in found and file.endswith(".py") and self._is_own(module):
                found[name] = Path(file).resolve()
                waiting += imports_of(ast.parse(found[name].read_bytes()), module.__package__)
        return found

    @property
    def description(self) -> dict[str, Any]:
        """The game's docstring: its first paragraph as the `summary`, and the rest as the `rules`."""
        summary, _, rules = inspect.cleandoc(self.game_class.__doc__ or "").partition("\n\n")
        return {"summary": " ".join(summary.split()), "rules": rules}

    @property
    def workbook(self) -> str:
        """The path or link of the game's own workbook; empty if it has none."""
        owner = next(base for base in self.game_class.__mro__ if "workbook" in vars(base))
        declared = os.fspath(self.game_class.workbook)
        beside = getattr(sys.modules.get(owner.__module__), "__file__", None)
        return declared if not declared or "://" in declared or not beside else str(Path(beside).parent / declared)

    def _is_own(self, module: ModuleType) -> bool:
        name, package = module.__name__, self.module.rpartition(".")[0]
        if name == self.module or name.startswith(games.__name__ + "."):
            return True
        if package and not self.by_path:
            return name.startswith(package + ".")
        return self.file is not None and lies_beside(module, self.file)


def find_game(wanted: GameArgument) -> GameSource:
    """Import a game, given its name, the path of its file, `path:Class` if that has several, or its class."""
    if isinstance(wanted, type):
        return _from_class(wanted)
    forget_files()
    text = os.fspath(wanted)
    path, colon, class_name = text.rpartition(":")
    if not (colon and path.endswith(".py")):
        path, class_name = text, ""
    name = text.casefold().replace("_", "-")
    if not path.endswith(".py"):
        if target := bundled_games().get(name) or installed_games().get(text):
            module, _, class_name = target.partition(":")
            game_class = _game_in(import_module(module), class_name, text)
            argument = name if name in bundled_games() else text
            return GameSource(game_class, argument, argument, module, _file_of(module))
        path = next((file for file in (f"{text}.py", f"{text.replace('-', '_')}.py") if Path(file).is_file()), "")
    if not path:
        raise InputError(f"There is no game {text!r}. {nearest(text, [*installed_games(), *_rules_files(Path())])}")
    return _from_file(Path(path), class_name)


def spec_for_any_bot(source: GameSource, wanted: str | Callable[..., Any]) -> BotSpec:
    """Return the spec of any bot, including one in a file: `bot.py`, `bot.py:careful` or `bot.py:careful:risk=2`."""
    named = _BOT_FILE.fullmatch(wanted) if isinstance(wanted, str) else None
    if named is None:
        return spec_for_bot(source.game_class, wanted)
    path, words = Path(named[1]), [word.strip() for word in named[2].split(":")] if named[2] else []
    if not path.is_file():
        raise InputError(f"There is no bot file {path}. {nearest(str(path), map(str, path.parent.glob('*.py')))}")
    file = path.resolve()
    module = next((one for one in list(sys.modules.values()) if getattr(one, "__file__", None) == str(file)), None)
    if module is None or module.__name__ == "__main__":
        module = import_file(file, module_name(file))
    defined = {
        name: code
        for name, code in vars(module).items()
        if isinstance(code, FunctionType | type) and code.__module__ == module.__name__ and name[0] != "_"
    }
    marked = {name: code for name, code in defined.items() if is_custom_bot(code)} or defined
    if words and words[0] in defined:
        name, code = f"{path}:{words[0]}", defined[words.pop(0)]
    elif len(marked) == 1 and not (words and words[0].isidentifier() and "Did you" in nearest(words[0], defined)):
        name, [code] = str(path), marked.values()
    else:
        raise InputError(f"Say which bot in {path} to use, as {path}:NAME. {nearest(''.join(words[:1]), marked)}")
    return replace(spec_for_code(source.game_class, name, code, words), file=(file, module.__name__))


def bundled_games() -> dict[str, str]:
    """Return the module of each bundled game, by the game's name."""
    modules = pkgutil.iter_modules(games.__path__)
    return {found.name.replace("_", "-"): f"{games.__name__}.{found.name}" for found in modules if found.name[0] != "_"}


def installed_games() -> dict[str, str]:
    """Return the `module` or `module:Class` of each bundled game, and of those that other packages plug in."""
    from importlib.metadata import entry_points

    return {point.name: point.value for point in entry_points(group=_ENTRY_POINTS)} | bundled_games()


def imports_of(tree: ast.Module, package: str | None) -> list[str]:
    """Return every name in a module's imports that may be another module's."""
    names: list[str] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            base = resolve_name("." * node.level + (node.module or ""), package)
            names += [base, *(f"{base}.{alias.name}" for alias in node.names)]
    return names


def _from_file(path: Path, class_name: str) -> GameSource:
    if not path.is_file():
        raise InputError(f"There is no file {path}. {nearest(str(path), _rules_files(path.parent))}")
    file = path.resolve()
    name = module_name(file)
    game_class = _game_in(import_file(file, name), class_name, str(path))
    argument = f"{path}:{class_name}" if class_name else str(path)
    return GameSource(game_class, class_name or file.stem, argument, name, file, by_path=True)


def _from_class(game_class: type) -> GameSource:
    if not issubclass(game_class, Game):
        raise InputError(f"{game_class.__name__} is not a game: it must derive from playbench.Game.")
    module, name = game_class.__module__, game_class.__name__
    file = _file_of(module)
    if file is None or getattr(sys.modules[module], name, None) is not game_class:
        return GameSource(game_class, name, "", module, None)
    if module == "__main__":
        forget_files()
        if _runs_under_main_guard(file):
            source = _from_file(file, name)
            if _declared(source.game_class) == _declared(game_class):  # or the script has declared more as it ran
                return source
        return GameSource(game_class, name, "", module, None)
    if not is_importable(module):
        return GameSource(game_class, name, "", module, None)
    bundled = next((key for key, value in bundled_games().items() if value == module), "")
    return GameSource(game_class, bundled or name, bundled or f"{file}:{name}", module, file)


def _declared(game_class: type) -> object:
    """Return what the decorators of a game have declared, in a form that is equal for two imports of one file."""
    answers = {
        (name, decision): getattr(function, "__code__", None)
        for name, strategy in strategies(game_class).items()
        for decision, function in strategy.answers.items()
    }
    return answers, [list(registry(game_class)) for registry in (questions, goals, sections)]


def _is_main_guard(statement: ast.AST) -> bool:
    return isinstance(statement, ast.If) and ast.unparse(statement.test) == "__name__ == '__main__'"


def _runs_under_main_guard(script: Path) -> bool:
    """Return whether importing the running script would stop short of the call that we are in."""
    frames = [info for info in inspect.stack(0) if info.frame.f_globals.get("__name__") == "__main__"]
    guards = [statement for statement in ast.parse(script.read_bytes()).body if _is_main_guard(statement)]
    return bool(frames) and any(guard.lineno <= frames[-1].lineno <= (guard.end_lineno or 0) for guard in guards)


def _game_in(module: ModuleType, class_name: str, where: str) -> type[Game[Any]]:
    found = {
        name: value
        for name, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, Game) and value is not Game
    }
    if class_name:
        if class_name not in found:
            raise InputError(f"{where} has no game class {class_name!r}. {nearest(class_name, found)}")
        return found[class_name]
    own = {game for game in found.values() if game.__module__ == module.__name__} or set(found.values())
    last = [game for game in own if not any(game in other.__mro__[1:] for other in own)]
    if not last:
        raise InputError(f"{where} has no class that derives from playbench.Game. `playbench new` writes one.")
    if len(last) > 1:
        choices = " or ".join(sorted(f"{where}:{game.__name__}" for game in last))
        raise InputError(f"{where} has several games. Name one: {choices}.")
    return last[0]


def _file_of(module: str) -> Path | None:
    file = getattr(sys.modules.get(module), "__file__", None)
    return Path(file).resolve() if file and file.endswith(".py") and Path(file).is_file() else None


def _rules_files(folder: Path) -> list[str]:
    return sorted(str(file) for file in folder.glob("*.py"))
