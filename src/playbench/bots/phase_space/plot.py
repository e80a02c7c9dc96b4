"""A survey of two ranges as a picture: the first across, the second up, and a colour for the score."""

import textwrap
from collections import defaultdict
from itertools import groupby
from typing import Any, Final

import numpy as np
from matplotlib.ticker import MaxNLocator

from playbench.bots.phase_space.shades import Shades
from playbench.bots.phase_space.survey import Survey
from playbench.core.picture import Picture

_NIGHT, _CREAM, _MIST = "#1b1a2b", "#fbf5e4", "#aeb0c8"
_WIDTH: Final = 720
_HEIGHT: Final = 360
_CELL: Final = 2
_LEFT: Final = 64
_TOP: Final = 84
_MOST_DOTS: Final = 5000


class Plot:
    """The whole space is scored afresh, so that the bot's samples can be seen against all that it might have found."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._low, high = np.array(list(survey.ranges.values())).T
        self._width = high - self._low
        self._turn = np.zeros(2)
        """Where the first range wraps, it is turned by some eighths, so that the chosen point is near the middle."""
        if (first := next(iter(survey.ranges))) in survey.space.wraps:
            self._turn[0] = round(8 * ((survey.played[first] - self._low[0]) / self._width[0] - 0.5)) / 8
        across, down = ((np.arange(length // _CELL) + 0.5) * _CELL / length for length in (_WIDTH, _HEIGHT))
        points = self._low + self._width * ((np.dstack(np.meshgrid(across, 1 - down)).reshape(-1, 2) + self._turn) % 1)
        self._field = survey.space._scores(survey.ranges, points).reshape(len(down), -1)
        self.shades = Shades(survey.space, np.concatenate([self._field.ravel(), survey.scores]))

    def draw(self, title: str, jackpot: str, foul: str) -> Picture:
        """The key has those words for a jackpot and a foul."""
        survey = self._survey
        picture = Picture(_LEFT + _WIDTH + 24, _TOP + _HEIGHT + 86, title=title, background=_NIGHT)
        picture.text(_LEFT, 24, title, align="left", size=17, bold=True, fill=_CREAM)
        for at, line in enumerate(textwrap.wrap(survey.reason(), 112, max_lines=2)):
            picture.text(_LEFT, 46 + 16 * at, line, align="left", size=12, fill=_MIST)
        with picture.group(_LEFT, _TOP):
            self._draw_field(picture)
            self._draw_axes(picture)
            dots = "".join(f"M{x:.1f} {y:.1f}h0" for x, y in self._places(survey.points[:_MOST_DOTS]))
            picture.path(dots, stroke=_NIGHT, stroke_width=3, opacity=0.45)
            picture.path(dots, stroke="white", stroke_width=1.6, title="samples")
            [(x, y)] = self._places(np.array([list(survey.played.values())]))
            with picture.group(x, y, title="chosen"):
                _draw_sight(picture)
        with picture.group(_LEFT, picture.height - 22):
            self.shades.draw_key(picture, jackpot, foul, _MIST)
            picture.circle(_WIDTH - 158, 0, 1.5, fill="white")
            picture.text(_WIDTH - 150, 0, "sample", align="left", size=12, fill=_MIST)
            with picture.group(_WIDTH - 62, 0, scale=0.7):
                _draw_sight(picture)
            picture.text(_WIDTH - 46, 0, "chosen", align="left", size=12, fill=_MIST)
        return picture

    def _places(self, points: Any) -> Any:
        shares = (points - self._low) / self._width
        return np.where(self._turn, (shares - self._turn) % 1, shares) * (_WIDTH, -_HEIGHT) + (0, _HEIGHT)

    def _draw_field(self, picture: Picture) -> None:
        """An outline for each colour, of the runs of cells that have it. Runs overlap a little, to leave no seams."""
        outlines: defaultdict[str, str] = defaultdict(str)
        for y, row in enumerate(self.shades.of(self._field).tolist()):
            x = 0
            for colour, cells in groupby(row):
                length = len(list(cells))
                outlines[colour] += f"M{x} {y}h{length}v1H{x}z"
                x += length
        with picture.group(scale=_CELL, stroke_width=0.4):
            for colour, outline in outlines.items():
                picture.path(outline, fill=colour, stroke=colour)

    def _draw_axes(self, picture: Picture) -> None:
        survey = self._survey
        picture.rectangle(0, 0, _WIDTH, _HEIGHT, fill="none", stroke=_MIST)
        for axis, (name, (low, high)) in enumerate(survey.ranges.items()):
            ticks = (
                np.linspace(low, high, 9)[:-1] if name in survey.space.wraps else MaxNLocator(5).tick_values(low, high)
            )
            for tick in [tick for tick in ticks if low <= tick <= high]:
                [(x, y)] = self._places(np.array([[tick, tick]]))
                if axis == 0:
                    picture.line(x, _HEIGHT, x, _HEIGHT + 4, stroke=_MIST)
                    picture.text(x, _HEIGHT + 14, f"{tick:g}", size=11, fill=_MIST)
                else:
                    picture.line(-4, y, 0, y, stroke=_MIST)
                    picture.text(-8, y, f"{tick:g}", align="right", size=11, fill=_MIST)
            with picture.group(*((-44, _HEIGHT / 2) if axis else (_WIDTH / 2, _HEIGHT + 34)), turn=-90 * axis):
                picture.text(0, 0, name, size=13, fill=_CREAM)


def _draw_sight(picture: Picture) -> None:
    for colour, width in [(_NIGHT, 4.5), ("white", 2)]:
        picture.circle(0, 0, 9, fill="none", stroke=colour, stroke_width=width)
        picture.path("M-15 0h6M9 0h6M0 -15v6M0 9v6", stroke=colour, stroke_width=width)
