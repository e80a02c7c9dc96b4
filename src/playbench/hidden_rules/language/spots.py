"""Places in a rule file, and messages that point at them."""

from typing import Any, Final, NamedTuple

from playbench import InputError

_MARGIN: Final = 60


class Spot(NamedTuple):
    source: str
    line: int
    column: int
    text: str
    """The whole line."""

    def __str__(self) -> str:
        return f"{self.source}, line {self.line}, column {self.column}"

    def pointed_at(self) -> str:
        """The line, cut short if it is long, over a caret."""
        start = max(0, self.column - 1 - _MARGIN)
        shown = "".join(letter if letter.isprintable() else " " for letter in self.text[start : self.column + _MARGIN])
        return f"  {shown.rstrip()}\n  {' ' * (self.column - 1 - start)}^"


class RuleError(InputError):
    """A rule that cannot be read, or cannot be worked out for a piece."""

    def __init__(self, spot: Spot, problem: str) -> None:
        super().__init__(f"{spot}: {problem}\n{spot.pointed_at()}")
        self.spot = spot
        self.problem = problem

    def __reduce__(self) -> tuple[Any, ...]:
        return RuleError, (self.spot, self.problem)
