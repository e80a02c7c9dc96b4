"""A set of dice, and the patterns in what they show."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from playbench.core.chance import to_new_list
from playbench.core.errors import RulesError
from playbench.core.game import Game
from playbench.core.part import EVERYONE, Part, has_seen, watchers_of
from playbench.core.player import Player


class Dice(Part):
    """A set of `count` dice, which are rolled when made.

    `sides` is a number, for faces numbered from 1, or a list of faces, which may be words. `hidden` dice lie under a
    cup, so only the player who holds them sees each roll. `peek` and `reveal` lift the cup until the next roll.
    """

    def __init__(
        self,
        holder: Game[Any] | Player,
        count: int = 3,
        sides: int | Iterable[Any] = 6,
        *,
        hidden: bool = False,
    ) -> None:
        super().__init__(holder)
        self._faces: list[Any] = list(range(1, sides + 1)) if isinstance(sides, int) else to_new_list(sides)
        if count < 0 or not self._faces:
            raise RulesError(f"There cannot be {count} dice with {len(self._faces)} sides.")
        self._watchers = watchers_of(holder, None) if hidden else EVERYONE
        self._showing: list[Any] = [self._faces[0]] * count
        self._seen = [EVERYONE] * count
        self._may_tell = hidden
        self._in_use = count
        for position in range(count):
            self._roll(position)

    def __len__(self) -> int:
        """Return the number of dice in use."""
        return self._in_use

    def __repr__(self) -> str:
        return f"{self._in_use} dice"

    @property
    def values(self) -> list[Any]:
        """The faces that the dice in use show."""
        if self._may_tell:
            self._note_read()
        return self._showing[: self._in_use]

    def roll(self) -> list[Any]:
        """Roll the dice in use, and return their values."""
        for position in range(self._in_use):
            self._roll(position)
        return self._announce_roll()

    def reroll(self, *positions: int) -> list[Any]:
        """Roll again the dice at these positions, counted from 0, and return all the values."""
        for position in positions:
            if not 0 <= position < self._in_use:
                raise RulesError(f"There is no die at position {position}: {self._in_use} are in use, from 0.")
            self._roll(position)
        return self._announce_roll()

    def use(self, count: int | None = None) -> None:
        """Consider only the first `count` dice, or all of them again. The rest keep their values meanwhile."""
        if count is not None and not 0 <= count <= len(self._showing):
            raise RulesError(f"Cannot use {count} of {len(self._showing)} dice.")
        self._in_use = len(self._showing) if count is None else count

    def peek(self, player: Player) -> None:
        """Lift the cup for `player` alone."""
        self._show(1 << player.seat)
        self._announce("Under the cup", self.values, to=player)

    def reveal(self) -> None:
        """Lift the cup for everyone."""
        self._show(EVERYONE)
        self._announce("Under the cup", self.values)

    def total(self, modifier: int = 0) -> Any:
        """Return the sum of the numbers showing, plus `modifier`. Words count for nothing."""
        return sum(self._numbers()) + modifier

    def reaches(self, target: int, modifier: int = 0) -> bool:
        """Return whether the total is at least `target`."""
        return bool(self.total(modifier) >= target)

    def count(self, face: object) -> int:
        """Return how many dice show this face."""
        return self.values.count(face)

    def tally(self) -> dict[Any, int]:
        """Return how many dice show each face, the commonest first."""
        return dict(Counter(self.values).most_common())

    def most_alike(self, at_least: int | None = None) -> list[Any]:
        """Return the largest set of equal faces, the highest on a tie. Numbers below `at_least` do not count."""
        values = self.values if at_least is None else [face for face in self._numbers() if face >= at_least]
        ranked = [(values.count(face), _rank(face), -values.index(face)) for face in values]
        if not ranked:
            return []
        size, _, first = max(ranked)
        return [values[-first]] * size

    def straights(self, low: int | None = None, high: int | None = None) -> list[list[int]]:
        """Return every run of consecutive numbers from `low` to `high`, singles included, the lowest first."""
        runs: list[list[int]] = []
        for face in sorted({face for face in self.values if isinstance(face, int)}):
            if (low is not None and face < low) or (high is not None and face > high):
                continue
            if runs and runs[-1][-1] == face - 1:
                runs[-1].append(face)
            else:
                runs.append([face])
        return runs

    def longest_straight(self, low: int | None = None, high: int | None = None) -> list[int]:
        """Return the longest of the `straights`, the highest on a tie."""
        longest: list[int] = []
        for run in self.straights(low, high):
            if len(run) >= len(longest):
                longest = run
        return longest

    def _roll(self, position: int) -> None:
        self._showing[position] = self._faces[self._chance._below(len(self._faces))]
        if self._may_tell and self._game._referee.tracer is not None:
            tracer, value = self._game._referee.tracer, self._showing[position]
            self._showing[position] = tracer.roll(self, position, self._faces, value, self._watchers)
        self._seen[position] = self._watchers

    def _show(self, seats: int) -> None:
        tracer = self._game._referee.tracer
        if tracer is not None:
            tracer.show(self, self._showing[: self._in_use], seats)
        self._seen = [seen | seats for seen in self._seen]

    def _announce_roll(self) -> list[Any]:
        values = self.values
        if self._watchers == EVERYONE:
            self._announce("Rolled", values)
        elif isinstance(self._holder, Player):
            self._announce("Rolled", values, to=self._holder)
        return values

    def _numbers(self) -> list[Any]:
        return [face for face in self.values if isinstance(face, (int, float))]

    def _seen_from(self, seat: int) -> dict[str, Any]:
        values = [self._showing[at] if has_seen(seat, self._seen[at]) else None for at in range(self._in_use)]
        return {"part": "dice", "values": values}

    def _secrets_known_to(self, seat: int) -> list[Any]:
        return [self._showing[at] for at in range(self._in_use) if has_seen(seat, self._seen[at])]

    def _unseen_values(self, seat: int) -> list[tuple[int, list[Any]]]:
        return [(at, self._faces) for at in range(len(self._showing)) if not has_seen(seat, self._seen[at])]

    def _set_value(self, position: int, value: Any) -> None:
        self._showing[position] = value


def _rank(face: object) -> float:
    return float(face) if isinstance(face, (int, float)) else float("-inf")
