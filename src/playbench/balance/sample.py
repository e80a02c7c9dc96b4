"""Games side by side in arrays, so that two samples on the same seeds can be subtracted game by game."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from playbench.balance.inference import Estimate, Numbers
from playbench.playtest.result import ties
from playbench.workers.tally import Distribution, Key, Tally
from playbench.workers.tasks import Ledger


class Sample:
    """Each array has a row for each game. One that failed is NaN throughout: it is never a draw."""

    def __init__(self, ledger: Ledger, par: float | None = None, games: int = 0) -> None:
        """Where nobody can lose, to beat the score `par` counts as a win. Of so many `games`, some may be unplayed."""
        self.job = ledger.order.job
        self.ledger = ledger
        self.games = games or len(ledger.order.games)
        self._par = par
        self._rows = sorted((rows for rows in ledger.rows if rows.indexes), key=lambda rows: rows.indexes[0])
        self._finished = [index - ledger.order.games.start for rows in self._rows for index in rows.indexes]

    @property
    def finished(self) -> int:
        return len(self._finished)

    @cached_property
    def scores(self) -> Numbers:
        """A column for each seat."""
        seats = range(self.job.players)
        return np.column_stack([self._spread([x for rows in self._rows for x in rows.scores[seat]]) for seat in seats])

    @cached_property
    def merits(self) -> Numbers:
        """The scores, turned so that higher is better."""
        return -self.scores if self.job.source.game_class.lowest_wins else self.scores

    @cached_property
    def sides(self) -> Numbers:
        """How many rival sides split the win."""
        return self._spread([sides for rows in self._rows for sides in rows.sides])

    @cached_property
    def wins(self) -> Numbers:
        """A column for each seat."""
        if self._par is not None:
            return np.heaviside(self.merits - self._par, 0.5).astype(float)
        winners = [bits for rows in self._rows for bits in rows.winners]
        won = [self._spread([bits >> seat & 1 for bits in winners]) for seat in range(self.job.players)]
        shares: Numbers = np.column_stack(won) / np.maximum(self.sides, 1)[:, None]
        return shares

    def seats_of(self, entrant: int) -> Any:
        """An index that picks, from an array by game and seat, the entrant's value in each game."""
        games = np.arange(self.games)
        turns = (games + self.ledger.order.games.start) * self.job.rotate
        return games, (entrant + turns) % self.job.players

    def wins_of(self, entrant: int) -> Numbers:
        won: Numbers = self.wins[self.seats_of(entrant)]
        return won

    @property
    def keys(self) -> list[Key]:
        return list(dict.fromkeys(key for rows in self._rows for key in rows.columns))

    def column(self, key: Key) -> list[Any]:
        """A statistic's value in each game: a number, a text or None."""
        values = [None] * self.games
        given = (value for rows in self._rows for value in rows.columns.get(key) or [None] * len(rows.indexes))
        for game, value in zip(self._finished, given, strict=True):
            values[game] = value
        return values

    @property
    def notes(self) -> dict[int, Any]:
        """The observer's, for each game that finished."""
        return {game: note for game, note in self.ledger.notes.items() if not np.isnan(self.sides[game])}

    def _spread(self, values: list[Any]) -> Numbers:
        spread = np.full(self.games, np.nan)
        spread[self._finished] = values
        return spread


def tallied_wins(tally: Tally, players: int) -> tuple[Numbers, list[int]]:
    """Each way in which games ended, as a row of the seats' wins; and how many ended so."""
    verdicts = sorted(tally.verdicts.items())
    wins = [[(bits >> seat & 1) / max(sides, 1) for seat in range(players)] for (_, bits, sides), _ in verdicts]
    return np.array(wins).reshape(-1, players), [games for _, games in verdicts]


def tie_share(tally: Tally) -> Estimate:
    tied = ties(tally)
    return Estimate.share([1, 0], [tied, tally.finished - tied])


def average(values: Distribution) -> Estimate:
    return Estimate(values.mean(), values.deviation() / math.sqrt(values.count), values.count)


def seat_edges(wins: Numbers, counts: Any = 1) -> list[Estimate]:
    """How much more each seat wins than the average seat."""
    return [Estimate.gap(edges, counts) for edges in (wins - wins.mean(axis=1, keepdims=True)).T]


def is_contest(wins: Numbers, sides: Any) -> bool:
    """Whether the players were ever rivals, rather than winning and losing together."""
    return bool(np.any(np.ptp(wins, axis=1) > 0) or np.any(np.asarray(sides) > 1))
