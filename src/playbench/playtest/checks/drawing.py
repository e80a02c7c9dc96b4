"""The check of `picture` and `as_text`, which no playtest calls. It runs in a worker."""

import html
import json
import math
import re
from typing import Any

from playbench.core.errors import nearest
from playbench.core.game import Game
from playbench.core.internals import seated
from playbench.core.referee import Listener, Question
from playbench.loader.failures import failure_of
from playbench.playtest.checks.findings import DRAWING, Finding
from playbench.playtest.checks.probing import play_with
from playbench.workers.state import Stage

_MOST_GAMES = 10
_DRAWINGS_A_GAME = 12
_NAMED_COLOUR = re.compile(r' (?:fill|stroke)="(?!none"|transparent"|currentcolor")([a-z]+)"', re.IGNORECASE)
_AIM = re.compile(r'data-aim="([^"]*)"')


class _DrawingCheck(Listener):
    """Draws a game's first decisions, then ever fewer of them, and its end."""

    def __init__(self) -> None:
        self.ranges: set[str] = set()
        self.aimed: set[tuple[str, str]] = set()
        """The names that aims gave for their angle and power."""
        self.colours: set[str] = set()
        """Those that were given by name."""

    def on_start(self, game: Game[Any]) -> None:
        self._asked = 0

    def on_questions(self, game: Game[Any], questions: list[Question]) -> None:
        self._asked += 1
        self.ranges.update(*(question.decision.ranges for question in questions))
        if self._asked <= _DRAWINGS_A_GAME or self._asked.bit_count() == 1:
            self._draw(game, questions[0].player.seat)

    def on_end(self, game: Game[Any]) -> None:
        for player in seated(game):
            self._draw(game, player.seat)

    def _draw(self, game: Game[Any], seat: int) -> None:
        game.as_text(seat)
        if (picture := game.picture(seat)) is not None:
            aims = (json.loads(html.unescape(found)) for found in _AIM.findall(picture.svg()))
            self.aimed.update((aim["angle"], aim["power"]) for aim in aims)
            self.colours.update(map(str.lower, _NAMED_COLOUR.findall(picture.svg())))


def check_drawing(stage: Stage, effort: float) -> list[Finding]:
    """`effort` is the share of the usual sample."""
    viewer = _DrawingCheck()
    for index in range(math.ceil(effort * _MOST_GAMES)):
        try:
            play_with(stage, index, viewer)
        except Exception as error:
            failure = failure_of(error)
            problem = f"In game {index}: {failure.message}"
            return [Finding(DRAWING, problem, "Mend that, and check again.", failure.place)]
    problem = "aim() sets {!r}, but no decision had such a range."
    return [
        Finding(DRAWING, problem.format(name), nearest(name, sorted(viewer.ranges)), is_warning=True)
        for name in _idle_names(viewer.aimed, viewer.ranges)
    ] + (_unknown_colours(viewer.colours) if viewer.colours else [])


def _unknown_colours(names: set[str]) -> list[Finding]:
    from matplotlib.colors import CSS4_COLORS

    repair = "Use one of CSS's names, such as 'olivedrab', or a code, such as '#6b8e23'."
    return [
        Finding(DRAWING, f"Browsers know no colour called {name!r}.", repair, is_warning=True)
        for name in sorted(names - CSS4_COLORS.keys())
    ]


def _idle_names(aimed: set[tuple[str, str]], ranges: set[str]) -> list[str]:
    """A decision may do without the angle or the power, so a default name may be idle if the other name is not."""
    idle = set()
    for names in aimed if ranges else ():
        may_be_idle = {"angle", "power"} if ranges.intersection(names) else set()
        idle |= set(names) - ranges - may_be_idle
    return sorted(idle)
