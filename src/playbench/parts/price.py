"""What a good costs, and how that is taken from what a buyer holds."""

from typing import Any, ClassVar, Final

from playbench.core.chance import Chance

ANY: Final = "any"
ANY_BUT_SAME: Final = "any_but_same"


class Price:
    """Fixed amounts; then `any_but_same`, all from one resource; then `any`, mixed as need be.

    Holdings are lists, in the order of the market's resources.
    """

    _is_unchanging: ClassVar[bool] = True

    def __init__(self, amounts: dict[str, Any], resources: list[str]) -> None:
        self.amounts: dict[str, Any] = {name: amount for name, amount in amounts.items() if amount}
        self._fixed = [(at, amounts[name]) for at, name in enumerate(resources) if name in self.amounts]
        self._same: Any = amounts.get(ANY_BUT_SAME, 0)
        self._mixed: Any = amounts.get(ANY, 0)
        self.is_flexible = bool(self._same or self._mixed)

    def is_met_by(self, held: list[Any]) -> bool:
        for resource, amount in self._fixed:
            if held[resource] < amount:
                return False
        return not self.is_flexible or self.left_of(held, 1, None) is not None

    def left_of(self, held: list[Any], count: int, chance: Chance | None) -> list[Any] | None:
        """What remains after paying `count` times, or None if that cannot be done.

        Each kind of amount is paid for all before the next, so no flexible part uses up what a stricter one needs.
        """
        left = held.copy()
        for resource, amount in self._fixed:
            left[resource] -= amount * count
            if left[resource] < 0:
                return None
        if self._same and not _pay(left, self._same, count, chance):
            return None
        if self._mixed and not _pay(left, 1, int(self._mixed) * count, chance):
            return None
        return left


def _pay(left: list[Any], amount: Any, times: int, chance: Chance | None) -> bool:
    """Take `amount` from the most plentiful resource, again and again. Without `chance`, a tie goes to the first."""
    for _ in range(times):
        most = max(left)
        if most < amount:
            return False
        if chance is None or left.count(most) == 1:
            left[left.index(most)] -= amount
        else:
            left[chance.pick([at for at in range(len(left)) if left[at] == most])] -= amount
    return True
