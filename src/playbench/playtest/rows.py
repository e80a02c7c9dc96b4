"""The games of a batch as a table: a row for each game, held column by column."""

from dataclasses import dataclass
from typing import Any

from playbench.core.errors import RulesError
from playbench.core.rules import Rules
from playbench.playtest.loop import TRACKED_FIGURES, Outcomes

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
    if in_brief:
        return Rows(outcomes.indexes, outcomes.winners, outcomes.sides, scores, columns)
    tracked = [(name + figure, seat) for name, seat in rules.tracked() for figure in TRACKED_FIGURES]
    columns |= {key: outcomes.tracked[position :: len(tracked)] for position, key in enumerate(tracked)}
    columns |= {("score", seat): column for seat, column in enumerate(scores)}
    taken = {name for name, _ in columns} | {"ending"}
    for (name, about), column in _own_columns(outcomes.stats, players).items():
        columns[f"{name}.own" if name in taken else name, about] = column
    return Rows(outcomes.indexes, outcomes.winners, outcomes.sides, scores, columns)


def refuse_too_many(names: int) -> None:
    if names > MOST_STATISTICS:
        raise RulesError(
            f"stats() has given more than {MOST_STATISTICS:,} different names. Keep the names fixed, and "
            "let the values vary."
        )


def _own_columns(stats: list[dict[str, Any]], players: int) -> dict[Key, list[Any]]:
    names = dict.fromkeys(name for layout in dict.fromkeys(map(tuple, filter(None, stats))) for name in layout)
    refuse_too_many(len(names))
    columns: dict[Key, list[Any]] = {}
    for name in names:
        values = [game.get(name) for game in stats]
        kinds = set(map(type, values))
        if kinds != {tuple}:
            columns[name, None] = [None if type(v) is tuple else v for v in values] if tuple in kinds else values
        if tuple in kinds:
            by_seat = [value if type(value) is tuple else (None,) * players for value in values]
            columns |= {(name, seat): list(column) for seat, column in enumerate(zip(*by_seat, strict=True))}
    return columns
