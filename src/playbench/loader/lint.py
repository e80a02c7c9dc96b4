"""Linting a game's classes for slips that would otherwise be ignored, or fail far from their cause."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from difflib import get_close_matches
from types import FunctionType
from typing import Any

from playbench.core.declarations import SETTINGS, strategies
from playbench.core.errors import RulesError, nearest
from playbench.core.factory import player_class_of
from playbench.core.game import Game
from playbench.core.player import Player
from playbench.loader.failures import format_place

_HOOKS = (
    *("prepare", "setup", "is_over", "play_round", "finish", "is_won", "winners", "ending", "stats"),
    *("as_text", "picture", "evaluate", "situation", "redeal"),
)

_HOOKS_THAT_RETURN = ("is_over", "is_won", "winners", "ending", "stats", "as_text", "picture", "evaluate", "situation")

_RESERVED_NAMES = {
    "round": "Playbench counts the rounds. Keep a count of your own under another name.",
    "chance": "it is the game's luck. Choose another name.",
    **{name: f"it would hide the method {name}(). Choose another name." for name in (*_HOOKS, "log", "announce")},
}


def lint_game(game_class: type[Game[Any]]) -> None:
    """Raise a `RulesError` for the first slip in a game's class or its player class."""
    player_class = player_class_of(game_class)
    own = _members(game_class, Game)
    methods = [member for member in own.values() if isinstance(member, FunctionType)]
    for holder in game_class, player_class:
        _check_constructor(holder)
    if game_class.plays_for not in (None, "win", "score"):
        raise RulesError(f'{game_class.__name__}.plays_for must be "win" or "score", not {game_class.plays_for!r}.')
    for name in _HOOKS:
        _check_signature(name, own.get(name))
    for method in methods:
        for line, problem in _misuses(method, player_class.__name__):
            raise RulesError(f"{format_place(method.__code__.co_filename, line)}: {problem}")
    helpers = [function for strategy in strategies(game_class).values() for function in strategy.answers.values()]
    code = [*methods, *helpers, *_members(player_class, Player).values()]
    used = {name for function in code if isinstance(function, FunctionType) for name in _names_in(function.__code__)}
    _check_spelling(game_class, own, used)
    _check_bookkeeping(game_class, player_class, used)


def _members(owner: type, base: type) -> dict[str, Any]:
    """Return the members that the designer's classes add to `base`, but for the function that holds annotations."""
    theirs = [kind for kind in reversed(owner.__mro__) if kind not in base.__mro__]
    return {name: v for kind in theirs for name, v in vars(kind).items() if not name.startswith("__annotat")}


def _accepts(function: Any, arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*[None] * arguments)
    except TypeError:
        return False
    return True


def _check_constructor(holder: Any) -> None:
    if isinstance(holder.__init__, FunctionType) and not _accepts(holder.__init__, 1):
        raise RulesError(
            f"Playbench makes each {holder.__name__} itself, so its __init__ can take no arguments. Give starting "
            "values in the class body, or in the game's setup()."
        )._blame_on(holder.__init__)


def _check_signature(name: str, hook: object) -> None:
    expected = list(inspect.signature(getattr(Game, name)).parameters)
    if hook is not None and not isinstance(hook, FunctionType):
        raise RulesError(f"`{name}` must be a method, {name}({', '.join(expected)}). Call your own value otherwise.")
    if hook is not None and not _accepts(hook, len(expected)):
        raise RulesError(f"Write this method as {name}({', '.join(expected)}).")._blame_on(hook)


def _misuses(method: FunctionType, player_class: str) -> Iterator[tuple[int, str]]:
    try:
        lines, first = inspect.getsourcelines(method)
        tree = ast.parse(textwrap.dedent("".join(lines)))
    except (OSError, SyntaxError):
        return
    if method.__name__ in _HOOKS_THAT_RETURN and _lacks_return(tree):
        yield first, f"{method.__name__}() never returns its answer. Put `return` before it."
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(ast.Name("self"), name, ast.Store()) if name in _RESERVED_NAMES:
                yield first + node.lineno - 1, f"Do not set self.{name}: {_RESERVED_NAMES[name]}"
            case ast.Call(ast.Name("param" | "tracked" as name)) if name in method.__globals__:
                yield first + node.lineno - 1, f"{name}(...) belongs in a class body, as in `gold: int = {name}(3)`."
            case ast.Call(ast.Name(name)) if name == player_class:
                yield first + node.lineno - 1, "Playbench makes the players: they are in self.players already."


def _lacks_return(tree: ast.Module) -> bool:
    """Return whether a function has no `return` or `raise`. One that does nothing yet passes."""
    kinds = {type(node) for statement in getattr(tree.body[0], "body", ()) for node in ast.walk(statement)}
    return ast.Name in kinds and not kinds & {ast.Return, ast.Raise}


def _check_spelling(game_class: type, own: dict[str, Any], used: set[str]) -> None:
    """Refuse a name that nothing uses and that is nearly one of ours, as a misspelling of it."""
    for name, member in own.items():
        meant = [other for other in (_HOOKS if callable(member) else SETTINGS) if other not in own]
        close = get_close_matches(name.casefold(), meant, n=1, cutoff=0.83)
        if name == "players" or (name == "seat" and "seats" not in own):
            raise RulesError(f"{game_class.__name__} sets `{name}`. To say how many play, write `seats = {member!r}`.")
        if close and name not in used and name not in _HOOKS and name[0] != "_":
            problem = f"Nothing uses {game_class.__name__}.{name}. Did you mean `{close[0]}`? If not, rename it."
            raise RulesError(problem)._blame_on(member)


def _check_bookkeeping(game_class: type[Game[Any]], player_class: type[Player], used: set[str]) -> None:
    names, where = game_class.bookkeeping, f"{game_class.__name__}.bookkeeping"
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise RulesError(f'{where} lists attributes to keep off the table, as in ["turns"], not {names!r}.')
    classes = [base for holder in (game_class, player_class) for base in holder.__mro__]
    known = used.union(*(vars(base) for base in classes), *(inspect.get_annotations(base) for base in classes))
    for name in names:
        if name in ("seat", "name", "score"):
            raise RulesError(f"{where} cannot have {name!r}, which every table shows.")
        if name not in known:
            raise RulesError(f"{where} has {name!r}, which is no attribute. {nearest(name, sorted(known))}")


def _names_in(code: Any) -> set[str]:
    return set(code.co_names).union(*(_names_in(inner) for inner in code.co_consts if inspect.iscode(inner)))
