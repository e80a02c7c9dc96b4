"""A number that stays within limits and remembers how it moved."""


class Tracker:
    """What stands behind a `tracked` attribute. A change counts for what it did after clamping."""

    def __init__(self, value: float, low: float | None, high: float | None) -> None:
        self.value = value
        self.low = low
        self.high = high
        self.rises = 0
        self.rise_total: float = 0
        self.falls = 0
        self.fall_total: float = 0
        self.unchanged = 0

    @property
    def changes(self) -> int:
        """How often the number was set, to whatever effect."""
        return self.rises + self.falls + self.unchanged

    @property
    def net(self) -> float:
        """The sum of all changes."""
        return self.rise_total + self.fall_total

    def _set(self, value: float) -> None:
        if self.low is not None and value < self.low:
            value = self.low
        elif self.high is not None and value > self.high:
            value = self.high
        change = value - self.value
        self.value = value
        if change < 0:
            self.falls += 1
            self.fall_total += change
        elif change > 0:
            self.rises += 1
            self.rise_total += change
        else:
            self.unchanged += 1

    def _forget(self) -> None:
        self.rises = self.falls = self.unchanged = 0
        self.rise_total = self.fall_total = 0

    def _seen_from(self, seat: int) -> float:
        return self.value
