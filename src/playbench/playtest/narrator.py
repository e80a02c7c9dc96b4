"""A game told line by line, for `replay` and `run --log`."""

import time
from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from playbench.bots.basic import DEALT, SteeredBot
from playbench.core.decisions import Event, Move
from playbench.core.errors import nearest
from playbench.core.factory import Rules
from playbench.core.game import Game
from playbench.core.internals import decisions_asked, referee_of, seated
from playbench.core.referee import Listener, Question
from playbench.core.serialize import ORACLE, label
from playbench.core.text import describe, outcome, shown_of
from playbench.core.view import position

ALL = "all"
PICTURES = " pictures"
"""Lines that are whole SVG documents, as seat 0 sees the table. `ALL` does not include them."""
CATEGORIES = ("system", "rounds", "decisions", "events", "changes", "statistics", "notice", "errors", "game")
"""Those that are built in. A game adds its own by naming them in `self.log`."""


@dataclass(frozen=True)
class Line:
    category: str
    text: str
    time: float


class Narrator(Listener):
    """Sees everything, and writes a line for whatever falls in its categories."""

    def __init__(self, rules: Rules, categories: frozenset[str]) -> None:
        self.lines: list[Line] = []
        self.categories_met: set[str] = set()
        self._rules = rules
        self._categories = categories
        self._game: Game[Any] | None = None
        self._state: dict[tuple[str, str], str] = {}
        self._picture = ""
        self._offered: defaultdict[str, set[str]] = defaultdict(set)

    def write(self, category: str, text: str) -> None:
        self.categories_met.add(category)
        if self._wants(category):
            self.lines.append(Line(category, text, time.time()))

    def on_start(self, game: Game[Any]) -> None:
        self.write("system", "The game begins.")
        self._game = game

    def on_end(self, game: Game[Any]) -> None:
        self._write_changes()
        self._write_idle_steers(game)
        scores = ", ".join(f"{player.name} has {label(player.score)}" for player in seated(game))
        self.write("system", f"{outcome(game)} Scores: {scores}.")
        figures = {"rounds": game.round, "decisions": decisions_asked(game), "ending": game.ending()} | game.stats()
        self.write("statistics", ", ".join(f"{name}: {label(v)}" for name, v in figures.items() if v != ""))

    def on_round(self, game: Game[Any]) -> None:
        self._write_changes()
        self.write("rounds", f"Round {game.round}")

    def on_questions(self, game: Game[Any], questions: list[Question]) -> None:
        self._write_changes()
        bots = referee_of(game).bots
        for decision in (one.decision for one in questions if isinstance(bots[one.player.seat], SteeredBot)):
            self._offered[decision.name].update(decision.labels)

    def on_event(self, event: Event) -> None:
        seen = event.seen_from(ORACLE)
        assert seen is not None
        self.write("decisions" if isinstance(event, Move) else "events", seen["text"])

    def on_log(self, words: tuple[object, ...], category: str) -> None:
        self.write(category, " ".join(map(label, words)))

    def _wants(self, category: str) -> bool:
        return category in self._categories or ALL in self._categories

    def _write_idle_steers(self, game: Game[Any]) -> None:
        for bot in (bot for bot in referee_of(game).bots if isinstance(bot, SteeredBot)):
            for card in bot.owed:
                self.write("notice", f"No card called {card!r} could be dealt to the steered bot.")
            for decision, options in [*bot.forced.items(), *bot.banned.items()]:
                offered = self._offered.get(decision, set())
                for option in (one for one in options if one not in offered and decision != DEALT):
                    advice = nearest(option, sorted(offered)) if offered else nearest(decision, sorted(self._offered))
                    self.write("notice", f"The steered bot was never offered {option!r} in {decision!r}. {advice}")

    def _write_changes(self) -> None:
        """The game's picture if it has changed, and the values that have; of the table's, only if it has no picture."""
        if self._game is None or not self._wants("changes"):
            return
        if PICTURES in self._categories and (drawn := self._game.picture(0)) is not None:
            self.write(PICTURES, drawn.svg())
        seen = position(self._rules, self._game, ORACLE)
        picture = self._game.as_text(0)
        if picture and picture != self._picture:
            self.write("changes", picture)
        holders = {"Table": {} if picture else seen["table"]}
        holders |= {f"Seat {player['seat']}": shown_of(player) for player in seen["players"]}
        state = {(holder, name): describe(v) for holder, values in holders.items() for name, v in values.items()}
        changed = [key for key in state if state[key] != self._state.get(key)]
        for holder, keys in groupby(changed, key=lambda key: key[0]):
            self.write("changes", f"{holder}: {', '.join(f'{key[1]} = {state[key]}' for key in keys)}")
        self._state, self._picture = state, picture
