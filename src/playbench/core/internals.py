"""The inner interface: what the rest of Playbench may read of a game, besides what a designer can.

A game keeps these in attributes with a leading underscore, so that they stay out of views and never clash with a
designer's names. Only `core` and `parts` use those attributes directly.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from playbench.core.arranging import ChosenDeal
    from playbench.core.chance import Chance
    from playbench.core.declarations import Tracker
    from playbench.core.factory import GameFactory
    from playbench.core.game import Game
    from playbench.core.part import Part
    from playbench.core.player import Player
    from playbench.core.referee import Referee
    from playbench.core.series import PickSeries


def game_of(member: Player | Part) -> Game[Any]:
    """Return the game that a player or a part belongs to."""
    return member._game


def seated(game: Game[Any]) -> list[Any]:
    """Return all the players in seat order, including those that the rules have put out."""
    return game._seated


def referee_of(game: Game[Any]) -> Referee:
    return game._referee


def factory_of(game: Game[Any]) -> GameFactory:
    return game._factory


def decisions_asked(game: Game[Any]) -> int:
    return game._decisions


def series_of(player: Player) -> PickSeries | None:
    """Return the choice of several, or of an order, that `player`'s bot is being asked about; None in any other."""
    return player._pick_series


def picked_so_far(player: Player) -> list[Any]:
    """Return what `player` has picked in the series that its bot is being asked about. Do not change the list."""
    series = player._pick_series
    return [] if series is None else series.picked


def chosen_deal_of(game: Game[Any]) -> ChosenDeal | None:
    return game._chosen_deal


def trackers_of(game: Game[Any]) -> list[Tracker]:
    return game._trackers


def parts_of(game: Game[Any]) -> list[Part]:
    """Return the decks, hands, dice and secrets, in the order in which they were made."""
    return game._parts


def holder_of(part: Part) -> Game[Any] | Player:
    return part._holder


def chances_of(game: Game[Any]) -> list[Chance]:
    """Return the game's random generator, and each part's."""
    return [game.chance, *[part._chance for part in game._parts]]


def unseen_cards(parts: Iterable[Part], seat: int) -> list[Any]:
    """Return the cards in these parts that `seat` has not seen."""
    return [place.cards[place.position] for part in parts for place in part._unseen(seat)]


def seen_from(part: Any, seat: int) -> Any:
    """Return what `seat` sees of a part, with the live cards in it."""
    return part._seen_from(seat)


def in_true_order(hand: Any, seat: int) -> Any:
    """Return what `seat` sees of a `Hand`, with each card where the rules have it. A view may hide that."""
    return hand._in_true_order(seat)


def secrets_known_to(part: Part, seat: int) -> list[Any]:
    """Return what `seat` sees in a part that others may not."""
    return part._secrets_known_to(seat)


def sees_into(hand: Any, seat: int) -> bool:
    """Return whether `seat` sees every card that comes into a `Hand`."""
    return bool(hand._watchers >> seat & 1)
