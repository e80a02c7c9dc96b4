"""A game told line by line, for `replay` and `run --log`."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from playbench.core.clerk import Clerk, Question
from playbench.core.events import Event, Move
from playbench.core.game import Game
from playbench.core.legible import ORACLE, label
from playbench.core.rules import Rules
from playbench.core.scoring import verdict
from playbench.core.view import position
from playbench.playtest.wording import describe

ALL = "all"
CATEGORIES = ("system", "rounds", "decisions", "events", "changes", "statistics", "notice", "errors", "game")
"""Those that are built in. A game adds its own by naming them in `self.log`."""


@dataclass(frozen=True)
class Line:
    category: str
    text: str
    time: float


class Narrator(Clerk):
    """Sees everything, and writes a line for whatever falls in its categories."""

    def __init__(self, rules: Rules, categories: frozenset[str]) -> None:
        super().__init__(rules.game_class, [])
        self.lines: list[Line] = []
        self.categories_met: set[str] = set()
        self._rules = rules
        self._categories = categories
        self._game: Game[Any] | None = None
        self._state: dict[str, str] = {}

    def write(self, category: str, text: str) -> None:
        self.categories_met.add(category)
        if self._wants(category):
            self.lines.append(Line(category, text, time.time()))

    def play(self, game: Game[Any]) -> None:
        self.write("system", "The game begins.")
        self._game = game
        super().play(game)
        self._write_changes()
        winners = [player.name for player in game._seated if verdict(game)[0] >> player.seat & 1]
        scores = ", ".join(f"{player.name}: {label(player.score)}" for player in game._seated)
        self.write("system", f"The game is over. Won by {' and '.join(winners) or 'nobody'}. Scores: {scores}.")
        figures = {"rounds": game.round, "decisions": game._decisions, "ending": game.ending()} | game.stats()
        self.write("statistics", ", ".join(f"{name}: {label(v)}" for name, v in figures.items() if v != ""))

    def begin_round(self, game: Game[Any]) -> None:
        self._write_changes()
        self.write("rounds", f"Round {game.round}")

    def answer(self, questions: list[Question]) -> list[Any]:
        self._write_changes()
        return super().answer(questions)

    def record(self, event: Event) -> None:
        seen = event.seen_from(ORACLE)
        assert seen is not None
        self.write("decisions" if isinstance(event, Move) else "events", seen["text"])

    def log(self, game: Game[Any], words: tuple[object, ...], category: str) -> None:
        self.write(category, " ".join(map(label, words)))

    def _wants(self, category: str) -> bool:
        return category in self._categories or ALL in self._categories

    def _write_changes(self) -> None:
        """The values that changed since the last look; and the game's picture, if it has one and that did."""
        if self._game is None or not self._wants("changes"):
            return
        before, self._state = self._state, dict(_flattened(position(self._rules, self._game, ORACLE)))
        picture = self._state["picture"] = self._game.as_text(0)
        changed = [
            f"{name} = {text}" for name, text in self._state.items() if before.get(name) != text and name != "picture"
        ]
        if picture and picture != before.get("picture"):
            changed = [change for change in changed if change.startswith("Seat")]
            self.write("changes", picture)
        if changed:
            self.write("changes", "; ".join(changed))


def _flattened(seen: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in seen["table"].items():
        yield name, describe(value)
    for player in seen["players"]:
        for name, value in player.items():
            if name not in ("seat", "name") and (name, value) != ("team", None):
                yield f"Seat {player['seat']} {name}", describe(value)
