"""The games of a batch as a table: a row for each game, held column by column."""

from dataclasses import dataclass
from typing import Any

from playbench.core.errors import RulesError
from playbench.core.factory import Rules
from playbench.playtest.loop import TRACKED_FIGURES, Outcomes, padded

MOST_STATISTICS = 1000

Key = tuple[str, int | None]
"""A statistic's name, and the seat if it is about one player."""


@dataclass(frozen=True)
class Rows:
    indexes: list[int]
    winners: list[int]
    """The winning seats, as bits."""
    sides: list[int]
    """How many rival sides split the win."""
    scores: list[list[Any]]
    """A column for each seat."""
    columns: dict[Key, list[Any]]
    """The statistics. None stands where a game did not give one."""


def tabulate(outcomes: Outcomes, rules: Rules, in_brief: bool = False) -> Rows:
    """`in_brief` leaves out tracked numbers and the game's own statistics."""
    players = rules.players
    scores = [outcomes.scores[seat::players] for seat in range(players)]
    columns: dict[Key, list[Any]] = {
        ("rounds", None): outcomes.rounds,
        ("decisions", None): outcomes.decisions,
    }
    if any(outcomes.endings):
        columns["ending", None] = [ending or None for ending in outcomes.endings]
    if not in_brief:
        tracked = [(name + figure, seat) for name, seat in rules.tracked() for figure in TRACKED_FIGURES]
        for position, key in enumerate(tracked):
            columns[key] = outcomes.tracked[position :: len(tracked)]
        for seat, column in enumerate(scores):
            columns["score", seat] = column
        _add_own_columns(columns, outcomes)
    return Rows(outcomes.indexes, outcomes.winners, outcomes.sides, scores, columns)


def refuse_too_many(names: int) -> None:
    if names > MOST_STATISTICS:
        raise RulesError(
            f"stats() has given more than {MOST_STATISTICS:,} different names. Keep the names fixed, and "
            "let the values vary."
        )


def _add_own_columns(columns: dict[Key, list[Any]], outcomes: Outcomes) -> None:
    refuse_too_many(len(outcomes.own))
    taken, games = [name for name, _ in columns] + ["ending"], len(outcomes.indexes)
    for given, (*by_seat, whole) in outcomes.own.items():
        name = f"{given}.own" if given in taken else given
        if whole:
            columns[name, None] = padded(whole, games)
        for seat, column in enumerate(by_seat if by_seat[0] else ()):
            columns[name, seat] = padded(column, games)
