"""Who has won, and how the win is shared."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from playbench.core.aliases import P
from playbench.core.errors import RulesError
from playbench.core.player import Player

if TYPE_CHECKING:
    from playbench.core.game import Game


def best_scorers(players: list[P], lowest_wins: bool) -> list[P]:
    """The players whose side has the best score."""
    winners: list[P] = []
    best: Any = None
    for player in players:
        score = player.score
        if player.team is not None:
            score = sum([mate.score for mate in players if mate.team == player.team])
        if best is None or (score < best if lowest_wins else score > best):
            best = score
            winners = [player]
        elif score == best:
            winners.append(player)
    return winners


def verdict(game: Game[Any]) -> tuple[int, int]:
    """The winning seats as bits, and the number of rival sides that split the win (0 if nobody won)."""
    winners: Any = game.winners()
    if not isinstance(winners, list):
        raise RulesError(f"winners() must return a list of players, not {winners!r}.").blaming(type(game).winners)
    seated: list[Player] = game._seated
    seats = sides = 0
    for winner in winners:
        if not isinstance(winner, Player):
            raise RulesError(f"winners() must return players, such as self.players[0], not {winner!r}.").blaming(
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
