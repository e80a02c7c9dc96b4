"""Who has won, and how the win is shared."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from playbench.core.aliases import P
from playbench.core.errors import RulesError
from playbench.core.player import Player

if TYPE_CHECKING:
    from playbench.core.game import Game


def best_scorers(players: list[P], seated: list[P], lowest_wins: bool) -> list[P]:
    """The players whose side has the best score."""
    winners: list[P] = []
    best: Any = None
    for player in players:
        score = player.score if player.team is None else _team_score(seated, player.team)
        if best is None or (score < best if lowest_wins else score > best):
            best = score
            winners = [player]
        elif score == best:
            winners.append(player)
    return winners


def lead(players: list[P], seat: int, lowest_wins: bool) -> float:
    """How far the side of `seat` is ahead of the best other side; with no other, its score."""
    me = players[seat]
    sign = -1.0 if lowest_wins else 1.0
    mine, best = 0.0, -math.inf
    for player in players:
        score = sign * float(player.score if player.team is None else _team_score(players, player.team))
        if player is me or (me.team is not None and player.team == me.team):
            mine = score
        elif score > best:
            best = score
    return mine if best == -math.inf else mine - best


def _team_score(players: list[P], team: object) -> Any:
    return sum([player.score for player in players if player.team == team])


def verdict(game: Game[Any]) -> tuple[int, int]:
    """The winning seats as bits, and the number of rival sides that split the win (0 if nobody won)."""
    winners: Any = game.winners()
    if not isinstance(winners, list):
        raise RulesError(f"winners() must return a list of players, not {winners!r}.")._blaming(type(game).winners)
    seated: list[Player] = game._seated
    seats = sides = 0
    for winner in winners:
        if not isinstance(winner, Player):
            raise RulesError(f"winners() must return players, such as self.players[0], not {winner!r}.")._blaming(
                type(game).winners
            )
        if seats & (1 << winner.seat):
            continue
        sides += 1
        seats |= 1 << winner.seat
        if winner.team is not None:
            for mate in seated:
                if mate.team == winner.team:
                    seats |= 1 << mate.seat
    return seats, 1 if sides > 1 and game.is_won() is not None else sides
