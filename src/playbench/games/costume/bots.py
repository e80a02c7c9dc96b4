"""The questions and goal actions that decision trees use, and the two bundled trees.

The *target* is the nearest input that is off, within reach, and of use in opening the way out.
"""

from pathlib import Path
from typing import Final

from playbench import Chance, Player, Suggestion, Tree
from playbench.games.costume.level import STEPS
from playbench.games.costume.pathfinding import Route, analyse, step_along
from playbench.games.costume.rules import Costume

_WRITTEN: Final = Tree.load(Path(__file__).with_name("tree.json"))
_LEARNED: Final = Tree.load(Path(__file__).with_name("learned.json"))


@Costume.question
def can_escape(game: Costume, me: Player) -> bool:
    """Is the exit open, and every door on the way to it?"""
    return analyse(game).can_escape()


@Costume.question
def near_exit(game: Costume, me: Player) -> bool:
    """Is the exit one step away?"""
    return game.layout.taxicab(game.at, game.layout.exit_door.square) <= 1


@Costume.question
def near_input(game: Costume, me: Player) -> bool:
    """Are you on the target?"""
    target = analyse(game).target
    return target is not None and target.square == game.at


@Costume.question
def input_active(game: Costume, me: Player) -> bool:
    """Is the target on, as a plate is while you stand on it?"""
    target = analyse(game).target
    return target is not None and target.letter in game.inputs_on(game.at)


@Costume.question
def input_relevant(game: Costume, me: Player) -> bool:
    """Is there a target: an input that helps to open the exit, or a door on the way?"""
    return analyse(game).target is not None


@Costume.question
def requires_object(game: Costume, me: Player) -> bool:
    """Is the target a plate, with a heavy object to be had for it?"""
    return analyse(game).needs_object


@Costume.question
def requires_costume(game: Costume, me: Player) -> bool:
    """Does the next job, or the way to it, need a certain costume?"""
    return analyse(game).costume_needed() != ""


@Costume.question
def wearing_costume(game: Costume, me: Player) -> bool:
    """Will your costume do for the next job?"""
    return analyse(game).costume_needed() in ("", game.costume)


@Costume.question
def has_object(game: Costume, me: Player) -> bool:
    """Are you carrying a heavy object?"""
    return game.is_carrying


@Costume.question
def near_object(game: Costume, me: Player) -> bool:
    """Are you at a heavy object that holds no plate down?"""
    route = analyse(game).to_object
    return route is not None and len(route.squares) == 1


@Costume.question
def all_inputs_active(game: Costume, me: Player) -> bool:
    """Is every input of the exit on?"""
    return set(game.layout.exit_door.inputs) <= set(game.inputs_on(game.at))


@Costume.goal_action
def move_random(game: Costume, me: Player, chance: Chance) -> str:
    """Step in any direction, or stop."""
    return chance.pick([*STEPS, "stop"])


@Costume.goal_action
def move_exit_closer(game: Costume, me: Player) -> Suggestion:
    """Step towards the exit."""
    analysis = analyse(game)
    return _step(game, analysis.to_exit, analysis.can_escape())


@Costume.goal_action
def move_input_closer(game: Costume, me: Player) -> Suggestion:
    """Step towards the target."""
    analysis = analyse(game)
    return _step(game, analysis.to_target, not analysis.is_fetching)


@Costume.goal_action
def move_obj_closer(game: Costume, me: Player) -> Suggestion:
    """Step towards the nearest heavy object that holds no plate down."""
    analysis = analyse(game)
    return _step(game, analysis.to_object, analysis.is_fetching)


def _step(game: Costume, route: Route | None, is_next_job: bool) -> Suggestion:
    """Return the first move of a route. Where routes overlap, a player's step is put down to that of the next job."""
    move = step_along(game, route)
    return Suggestion(move, 0.0 if move == "stop" else 1.0 if is_next_job else 0.5)


@Costume.strategy
def tree(game: Costume, me: Player, options: list[str], chance: Chance) -> Suggestion:
    """Dress for the next job, walk to it and do it; leave once the way is clear."""
    return _WRITTEN.advise(game, me, options, chance)


@Costume.strategy
def learned(game: Costume, me: Player, options: list[str], chance: Chance) -> Suggestion:
    """Follow a tree that `playbench train` fitted to another bot's play."""
    return _LEARNED.advise(game, me, options, chance)
