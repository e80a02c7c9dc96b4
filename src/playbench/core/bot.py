"""What the referee asks of whoever fills a seat."""

from typing import Any

from playbench.core.chance import Chance
from playbench.core.player import Player
from playbench.core.splitmix import Word


class Bot:
    """Answers one seat's decisions. Its memory and its chance lie outside the game, and out of snapshots."""

    def __init__(self) -> None:
        self.label = ""
        self.chance = Chance(0)
        self.looks_at_game = True
        """Whether it could see secrets that it is not meant to, so that a live match must redeal them first."""
        self.looks_ahead = False
        """Whether the referee must keep the `Past`, from which the bot imagines futures."""

    @classmethod
    def lighten(cls, arguments: dict[str, Any]) -> tuple[dict[str, Any], float]:
        """Arguments for a quick and repeatable trial, and how many times as long the given ones take."""
        return arguments, 1.0

    def begin(self, key: Word) -> None:
        """Get ready for a new game, whose course must not depend on the games played before."""
        self.chance._restart(key)

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        """The position in `options` of the one to take."""
        raise NotImplementedError

    def choose_within(self, me: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        """A number for each of `ranges`, by name."""
        raise NotImplementedError

    def explain(self) -> tuple[float, str]:
        """The confidence and the reason of the last choice among several."""
        raise NotImplementedError

    def idle_answers(self) -> dict[str, list[str]]:
        """The decisions that it has an answer to but was never asked, each with the names that it may mean."""
        return {}
