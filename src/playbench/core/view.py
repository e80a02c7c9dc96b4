"""All that one seat may know, as plain data."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import lru_cache
from typing import Any

from playbench.core.decisions import Decision, Event
from playbench.core.declarations import TRACKER_PREFIX, starting_values
from playbench.core.errors import RulesError
from playbench.core.factory import GameFactory
from playbench.core.game import Game
from playbench.core.picture import Picture, common_svg
from playbench.core.serialize import ORACLE, attributes, to_plain

_FRAMEWORK = frozenset({*Game.__annotations__, "_game"})
_starting_values: Callable[[type], dict[str, Any]] = lru_cache(maxsize=64)(starting_values)


def view(
    factory: GameFactory,
    game: Game[Any],
    seat: int,
    history: Iterable[Event],
    decisions: Iterable[Decision],
    with_picture: bool = True,
) -> dict[str, Any]:
    """Return the position, the history that `seat` witnessed, and its own decision if one is open."""
    picture = picture_of(game, seat) if with_picture and seat >= 0 else None
    return position(factory, game, seat) | {
        "picture": "" if picture is None else picture.svg(),
        "history": [entry for event in history if (entry := event.seen_from(seat)) is not None],
        "decision": next((asdict(decision) for decision in decisions if decision.seat == seat), None),
    }


def text_of(game: Game[Any], seat: int) -> str:
    """Return the game's `as_text` for a seat; empty if it has none."""
    text: object = game.as_text(seat)
    if text is None or isinstance(text, str):
        return text or ""
    problem = f'as_text() must return one string, not a {type(text).__name__}. Join lines with "\\n".join(lines).'
    raise RulesError(problem)._blame_on(type(game).as_text)


def picture_of(game: Game[Any], seat: int) -> Picture | None:
    """Return the game's `picture` for a seat, if it has one."""
    picture = game.picture(seat)
    if picture is None or isinstance(picture, Picture):
        return picture
    problem = f"picture() must return a Picture or None, not a {type(picture).__name__}."
    raise RulesError(problem)._blame_on(type(game).picture)


def all_attributes(holder: object) -> dict[str, Any]:
    """Return an object's attributes, with the starting values that it still has from its class."""
    return _starting_values(type(holder)) | attributes(holder)


def attribute_items(holder: object) -> list[tuple[str, Any]]:
    """Return `all_attributes` as pairs. Native code has them in another order."""
    return list(all_attributes(holder).items())


def state_of(holder: object) -> dict[str, Any]:
    """Return the attributes that the rules gave a game or a player, with tracked numbers under their own names."""
    held = all_attributes(holder)
    framework = _FRAMEWORK if isinstance(holder, Game) else ("_game", "_pick_series")
    return {name.removeprefix(TRACKER_PREFIX): value for name, value in held.items() if name not in framework}


def position(factory: GameFactory, game: Game[Any], seat: int) -> dict[str, Any]:
    """Return the table and the players as `seat` sees them now. Prepared data is left out: it is in the rules."""
    return positions(factory, game, [seat])[0]


def positions(factory: GameFactory, game: Game[Any], seats: Iterable[int]) -> list[dict[str, Any]]:
    """Return the `position` of each of several seats, for much less than it costs one by one."""
    secret = factory.secret_parameters
    table = state_of(game)
    parameters = {name: table.pop(name) for name in factory.parameters}
    for name, value in factory.prepared.items():
        if table.get(name) is value:
            del table[name]
    public = {name: value for name, value in parameters.items() if name not in secret}
    players = [state_of(player) for player in game._seated]
    bookkeeping = {"bookkeeping": list(game.bookkeeping)} if game.bookkeeping else {}
    return [
        {
            "round": game.round,
            "parameters": _visible_values(parameters if seat == ORACLE else public, seat),
            "table": _visible_values(table, seat),
            "players": [_visible_values(player, seat) for player in players],
            "order": [player.seat for player in game.players],
            "text": text_of(game, seat) if seat >= 0 else "",
        }
        | bookkeeping
        for seat in seats
    ]


def draw_for_all(game: Game[Any], public: dict[str, Any], seats: list[dict[str, Any]]) -> dict[str, Any]:
    """Add a picture to each seat's position, and return the `public` position with what a spectator may see of them.

    The rules draw only for seats. A spectator gets the drawing if all have the same, and none has a secret.
    """
    text = seats[0]["text"]
    is_open = all(own == public | {"text": text} for own in seats)
    for seat, own in enumerate(seats):
        picture = picture_of(game, seat)
        own["picture"] = "" if picture is None else picture.svg()
    common = common_svg([own["picture"] for own in seats]) if is_open else None
    return public | ({"picture": ""} if common is None else {"picture": common, "text": text})


def _visible_values(values: dict[str, Any], seat: int) -> dict[str, Any]:
    return {name: to_plain(value, seat) for name, value in values.items() if seat == ORACLE or name[0] != "_"}
