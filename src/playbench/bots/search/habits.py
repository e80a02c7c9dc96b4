"""A playout policy learned during search: prefer the options that have tended to win, wherever they came up."""

from typing import Any, Final

from playbench.bots.search.tokens import token
from playbench.core.chance import Chance

_MOST_HABITS: Final = 50_000


class _Habit:
    def __init__(self, seat: int) -> None:
        self.seat = seat
        self.uses = 2.0  # as if it had won one game and lost one
        self.total = 1.0


class Habits:
    def __init__(self, players: int) -> None:
        self._by_seat: list[dict[str, dict[object, _Habit]]] = [{} for _ in range(players)]
        self._used: list[_Habit] = []

    def pick(self, seat: int, name: str, options: list[Any], chance: Chance) -> int:
        """The better of two random options. That leans toward good ones, and still tries nearly all."""
        known = self._by_seat[seat].get(name)
        if known is None:
            known = self._by_seat[seat][name] = {}
        first, second = chance._below(len(options)), chance._below(len(options))
        habit, rival = _habit_for(known, options[first], seat), _habit_for(known, options[second], seat)
        if rival.total * habit.uses > habit.total * rival.uses:
            first, habit = second, rival
        self._used.append(habit)
        return first

    def learn(self, rewards: list[float]) -> None:
        """Credit the options picked since the last call."""
        for habit in self._used:
            habit.uses += 1.0
            habit.total += rewards[habit.seat]
        self._used.clear()


def _habit_for(known: dict[object, _Habit], option: object, seat: int) -> _Habit:
    key = token(option)
    habit = known.get(key)
    if habit is None:
        habit = _Habit(seat)
        if len(known) < _MOST_HABITS:
            known[key] = habit
    return habit
