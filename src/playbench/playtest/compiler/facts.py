"""What lowering one module must know of the whole game."""

import ast
import inspect
from dataclasses import dataclass

from playbench.core.fields import Tracked, declared
from playbench.playtest.compiler.syntax import last_name


@dataclass(frozen=True)
class Facts:
    holders: frozenset[str]
    """The names of the designer's game and player classes."""
    undeclared: dict[str, list[str]]
    """By class, attributes that the rules set without ever giving their type."""
    tracks_score: bool
    is_copied: bool
    """Whether bots will copy the game, so that it pays to generate code for that."""
    shares_options: bool
    """Whether options that are spelt out can be made just once: nothing changes them, or needs their exact type."""


def facts_of(trees: list[ast.Module], game_class: type, player_class: type, is_copied: bool) -> Facts:
    holders = frozenset(base.__name__ for base in (*game_class.__mro__, *player_class.__mro__))
    tracks_score = "score" in declared(player_class, Tracked)
    return Facts(holders, _undeclared(trees, game_class, player_class), tracks_score, is_copied, _shares_options(trees))


def _shares_options(trees: list[ast.Module]) -> bool:
    nodes = [node for tree in trees for node in ast.walk(tree)]
    has_own_choose = any(isinstance(node, ast.FunctionDef) and node.name == "choose" for node in nodes)
    return not has_own_choose and not any(isinstance(node, ast.expr) and last_name(node) == "Literal" for node in nodes)


def _undeclared(trees: list[ast.Module], game_class: type, player_class: type) -> dict[str, list[str]]:
    """Attributes to declare as `Any`, so that rules without annotations compile as they are.

    The game gets those that only its unannotated methods set. `Player` gets whatever is set on anything but
    `self`, since a spare attribute does no harm.
    """
    loose: set[str] = set()
    typed: set[str] = set()
    on_others: set[str] = set()
    on_players: set[str] = set()
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and ast.unparse(node.value) != "self":
            on_others.add(node.attr)
        elif isinstance(node, ast.ClassDef) and node.name in [base.__name__ for base in game_class.__mro__]:
            for method in (line for line in node.body if isinstance(line, ast.FunctionDef)):
                has_types = method.returns or any(isinstance(line, ast.AnnAssign) for line in ast.walk(method))
                (typed if has_types or node.name != game_class.__name__ else loose).update(_set_on_self(method))
        elif isinstance(node, ast.ClassDef) and node.name in [base.__name__ for base in player_class.__mro__]:
            on_players.update(_set_on_self(node))
    return {
        game_class.__name__: sorted(loose - typed - _declared_in(game_class)),
        "Player": sorted(on_others - on_players - _declared_in(player_class)),
    }


def _set_on_self(code: ast.AST) -> set[str]:
    stored = (node for node in ast.walk(code) if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store))
    return {node.attr for node in stored if ast.unparse(node.value) == "self"}


def _declared_in(holder: type) -> set[str]:
    return {name for base in holder.__mro__ for name in [*vars(base), *inspect.get_annotations(base)]}
