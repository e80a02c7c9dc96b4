"""A playout policy learned during search: prefer the options that have tended to win, wherever they came up."""

from typing import Any, Final

from playbench.bots.search.tokens import token
from playbench.core.chance import Chance

_MOST_HABITS: Final = 50_000
_SMALL: Final = 16


class _Habit:
    def __init__(self, seat: int) -> None:
        self.seat = seat
        self.uses = 2.0  # as if it had won one game and lost one
        self.total = 1.0


class _Repertoire:
    """One seat's habits in one decision."""

    def __init__(self, seat: int, name: str) -> None:
        self.name = name
        self._seat = seat
        self._by_token: dict[object, _Habit] = {}
        self._by_number = [_Habit(seat) for _ in range(_SMALL)]  # spares the commonest options a hash

    def habit(self, option: object) -> _Habit:
        if isinstance(option, int) and 0 <= option < _SMALL:
            return self._by_number[option]
        key = token(option)
        habit = self._by_token.get(key)
        if habit is None:
            habit = _Habit(self._seat)
            if len(self._by_token) < _MOST_HABITS:
                self._by_token[key] = habit
        return habit


class Habits:
    def __init__(self, players: int) -> None:
        self._repertoires: dict[tuple[int, str], _Repertoire] = {}
        self._latest = [_Repertoire(seat, "") for seat in range(players)]
        self._used: list[_Habit] = []
        self._count = 0
        """How many of `_used` are of the present game. The list is reused, as clearing it costs time."""

    def pick(self, seat: int, name: str, options: list[Any], chance: Chance) -> int:
        """The better of two random options. That leans toward good ones, and still tries nearly all."""
        known = self._latest[seat]
        if known.name != name:
            known = self._repertoires.get((seat, name)) or _Repertoire(seat, name)
            self._latest[seat] = self._repertoires[seat, name] = known
        first, second = chance._below(len(options)), chance._below(len(options))
        habit, rival = known.habit(options[first]), known.habit(options[second])
        if rival.total * habit.uses > habit.total * rival.uses:
            first, habit = second, rival
        if self._count == len(self._used):
            self._used.append(habit)
        else:
            self._used[self._count] = habit
        self._count += 1
        return first

    def learn(self, rewards: list[float]) -> None:
        """Credit the options picked since the last call."""
        for position in range(self._count):
            habit = self._used[position]
            habit.uses += 1.0
            habit.total += rewards[habit.seat]
        self._count = 0
