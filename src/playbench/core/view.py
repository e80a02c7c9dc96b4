"""All that one seat may know, as plain data."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from playbench.core.attributes import attributes
from playbench.core.events import Decision, Event
from playbench.core.fields import TRACKER_PREFIX, starting_values
from playbench.core.game import Game
from playbench.core.legible import ORACLE, legible
from playbench.core.rules import Rules

_FRAMEWORK = frozenset({*Game.__annotations__, "_game"})


def state_of(holder: object) -> dict[str, Any]:
    """The attributes that the rules gave a game or a player, with tracked numbers under their own names."""
    held = starting_values(type(holder)) | attributes(holder)
    framework = _FRAMEWORK if isinstance(holder, Game) else ("_game",)
    return {name.removeprefix(TRACKER_PREFIX): value for name, value in held.items() if name not in framework}


def position(rules: Rules, game: Game[Any], seat: int) -> dict[str, Any]:
    """The table and the players as `seat` sees them now. Prepared data is left out: it is in the rules."""

    def shown(values: dict[str, Any]) -> dict[str, Any]:
        return {name: legible(value, seat) for name, value in values.items() if seat == ORACLE or name[0] != "_"}

    secret = rules.secret_parameters
    table = state_of(game)
    parameters = {name: table.pop(name) for name in rules.parameters}
    for name, value in rules.prepared.items():
        if table.get(name) is value:
            del table[name]
    return {
        "round": game.round,
        "parameters": shown({name: v for name, v in parameters.items() if seat == ORACLE or name not in secret}),
        "table": shown(table),
        "players": [shown(state_of(player)) for player in game._seated],
        "order": [player.seat for player in game.players],
        "text": game.as_text(seat) if seat >= 0 else "",
    }


def view(
    rules: Rules,
    game: Game[Any],
    seat: int,
    history: Iterable[Event],
    decisions: Iterable[Decision],
    drawn: bool = True,
) -> dict[str, Any]:
    """The position, the history that `seat` witnessed, and its own decision if one is open."""
    picture = game.picture(seat) if drawn and seat >= 0 else None
    return position(rules, game, seat) | {
        "picture": "" if picture is None else picture.svg(),
        "history": [entry for event in history if (entry := event.seen_from(seat)) is not None],
        "decision": next((asdict(decision) for decision in decisions if decision.seat == seat), None),
    }
