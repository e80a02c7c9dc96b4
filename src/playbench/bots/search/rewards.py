"""What an imagined game was worth to each seat."""

from typing import Any, Final

from playbench.core.game import Game, verdict
from playbench.core.internals import seated

_WEIGHT_OF_LEAD: Final = 0.1


def shares_of(game: Game[Any]) -> list[float]:
    """Each seat's share of the win in a finished game."""
    winners, sides = verdict(game)
    return [1.0 / sides if winners >> seat & 1 else 0.0 for seat in range(len(seated(game)))]


def is_contest(game: Game[Any]) -> bool:
    """False for a solo game that is played for points alone, and so is always "won"."""
    return len(seated(game)) > 1 or game.is_won() is not None


class _Scale:
    """Maps a game's own units onto 0 to 1, by the values that the search has met."""

    def __init__(self) -> None:
        self._count = 0.0
        self._mean = 0.0
        self._spread = 0.0

    def place(self, value: float) -> float:
        self._count += 1.0
        self._mean += (value - self._mean) / self._count
        gap = value - self._mean
        self._spread += (abs(gap) - self._spread) / self._count
        return 0.5 if gap == 0.0 else 0.5 + 0.5 * gap / (abs(gap) + self._spread)


class Rewards:
    """Mostly the win; partly the lead, which tells a narrow loss from a rout and so needs fewer games."""

    def __init__(self, players: int) -> None:
        self._scales = [_Scale() for _ in range(players)]
        self._rewards = [0.0] * players

    def of(self, game: Game[Any], shares: list[float] | None) -> list[float]:
        """`shares` is None if nobody has won or lost, and then only the lead counts. The list is used again."""
        rewards = self._rewards
        for seat, scale in enumerate(self._scales):
            lead = scale.place(game.evaluate(seat))
            rewards[seat] = lead if shares is None else (1.0 - _WEIGHT_OF_LEAD) * shares[seat] + _WEIGHT_OF_LEAD * lead
        return rewards
