"""A heat map of the scores that a phase-space search found."""

import textwrap
import time
from collections import defaultdict
from itertools import groupby
from typing import TYPE_CHECKING, Any, Final

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.ticker import MaxNLocator

from playbench.bots.phase_space.search import SearchResult
from playbench.core.picture import Picture

if TYPE_CHECKING:
    from playbench.bots.phase_space.bot import PhaseSpace

_COLOUR_STEPS: Final = 32
_JACKPOT: Final = "#ff3d81"
_FOUL: Final = "#000000"
_COLOURS: Final = np.array([*map(to_hex, colormaps["viridis"](np.linspace(0.12, 1, _COLOUR_STEPS))), _JACKPOT, _FOUL])
_BACKGROUND, _TEXT, _DIM_TEXT = "#1b1a2b", "#fbf5e4", "#aeb0c8"

_WIDTH: Final = 720
_HEIGHT: Final = 360
_LEFT: Final = 64
_TOP: Final = 84
_MIN_CELL: Final = 2
_MAX_CELL: Final = 16

_SKETCH_SIZE: Final = (336, 240)
_SKETCH_SECONDS: Final = 0.4
_MAX_DOTS: Final = 5000
_WAVES: Final = 12
_BEST_LISTED: Final = 8


class Plot:
    """A heat map of two ranges: the first across, and the second up.

    The whole space is scored afresh, so that the bot's samples can be seen against all that it might have found.
    """

    def __init__(self, result: SearchResult, width: int = _WIDTH, height: int = _HEIGHT, cell: int = _MIN_CELL) -> None:
        self._result, self._plot_width, self._plot_height, self._cell = result, width, height, cell
        self._low, high = np.array(list(result.ranges.values())).T
        self._span = high - self._low
        self._turn = np.zeros(2)
        """The eighths by which the first range is turned, if it wraps, to bring the chosen point near the middle."""
        if (first := next(iter(result.ranges))) in result.space.wraps:
            self._turn[0] = round(8 * ((result.played[first] - self._low[0]) / self._span[0] - 0.5)) / 8
        xs, ys = ((np.arange(length // cell) + 0.5) * cell / length for length in (width, height))
        points = self._low + self._span * ((np.dstack(np.meshgrid(xs, 1 - ys)).reshape(-1, 2) + self._turn) % 1)
        self._field = result.space._scores(result.ranges, points).reshape(len(ys), -1)
        self.colours = _ColourScale(result.space, np.concatenate([self._field.ravel(), result.scores]))

    def draw(self, title: str, jackpot: str, foul: str) -> Picture:
        """Draw the plot with its title and a key, which has these words for a jackpot and a foul."""
        result = self._result
        picture = Picture(
            _LEFT + self._plot_width + 24, _TOP + self._plot_height + 86, title=title, background=_BACKGROUND
        )
        picture.text(_LEFT, 24, title, align="left", size=17, bold=True, fill=_TEXT)
        for at, line in enumerate(textwrap.wrap(result.reason(), 112, max_lines=2)):
            picture.text(_LEFT, 46 + 16 * at, line, align="left", size=12, fill=_DIM_TEXT)
        with picture.group(_LEFT, _TOP):
            self._draw_space(picture, waves=1)
        with picture.group(_LEFT, picture.height - 22):
            self.colours.draw_key(picture, jackpot, foul, _DIM_TEXT)
            picture.circle(self._plot_width - 158, 0, 1.5, fill="white")
            picture.text(self._plot_width - 150, 0, "sample", align="left", size=12, fill=_DIM_TEXT)
            with picture.group(self._plot_width - 62, 0, scale=0.7):
                _draw_crosshair(picture)
            picture.text(self._plot_width - 46, 0, "chosen", align="left", size=12, fill=_DIM_TEXT)
        return picture

    def draw_bare(self) -> Picture:
        """Draw the plot with only its axes. The samples come in waves, in the order in which they were tried."""
        picture = Picture(
            self._plot_width + 72, self._plot_height + 64, title="The phase space", background=_BACKGROUND
        )
        with picture.group(56, 18):
            self._draw_space(picture, _WAVES)
        return picture

    def _draw_space(self, picture: Picture, waves: int) -> None:
        result = self._result
        self._draw_field(picture)
        self._draw_axes(picture)
        for wave in filter(len, np.array_split(result.points[:_MAX_DOTS], waves)):
            dots = "".join(f"M{x:.1f} {y:.1f}h0" for x, y in self._to_pixels(wave))
            with picture.group(title="samples"):
                picture.path(dots, stroke=_BACKGROUND, stroke_width=3, opacity=0.45)
                picture.path(dots, stroke="white", stroke_width=1.6)
        [(x, y)] = self._to_pixels(np.array([list(result.played.values())]))
        with picture.group(x, y, title="chosen"):
            _draw_crosshair(picture)

    def _to_pixels(self, points: Any) -> Any:
        shares = (points - self._low) / self._span
        return np.where(self._turn, (shares - self._turn) % 1, shares) * (self._plot_width, -self._plot_height) + (
            0,
            self._plot_height,
        )

    def _draw_field(self, picture: Picture) -> None:
        """Draw a path for each colour, of the runs of cells that have it. Runs overlap a little, to leave no seams."""
        outlines: defaultdict[str, str] = defaultdict(str)
        for y, row in enumerate(self.colours.of(self._field).tolist()):
            x = 0
            for colour, cells in groupby(row):
                length = len(list(cells))
                outlines[colour] += f"M{x} {y}h{length}v1H{x}z"
                x += length
        with picture.group(scale=self._cell, stroke_width=0.8 / self._cell):
            for colour, outline in outlines.items():
                picture.path(outline, fill=colour, stroke=colour)

    def _draw_axes(self, picture: Picture) -> None:
        result = self._result
        picture.rectangle(0, 0, self._plot_width, self._plot_height, fill="none", stroke=_DIM_TEXT)
        for axis, (name, (low, high)) in enumerate(result.ranges.items()):
            ticks = (
                np.linspace(low, high, 9)[:-1] if name in result.space.wraps else MaxNLocator(5).tick_values(low, high)
            )
            for tick in [tick for tick in ticks if low <= tick <= high]:
                [(x, y)] = self._to_pixels(np.array([[tick, tick]]))
                if axis == 0:
                    picture.line(x, self._plot_height, x, self._plot_height + 4, stroke=_DIM_TEXT)
                    picture.text(x, self._plot_height + 14, f"{tick:g}", size=11, fill=_DIM_TEXT)
                else:
                    picture.line(-4, y, 0, y, stroke=_DIM_TEXT)
                    picture.text(-8, y, f"{tick:g}", align="right", size=11, fill=_DIM_TEXT)
            with picture.group(
                *((-44, self._plot_height / 2) if axis else (self._plot_width / 2, self._plot_height + 34)),
                turn=-90 * axis,
            ):
                picture.text(0, 0, name, size=13, fill=_TEXT)


def sketch(result: SearchResult) -> dict[str, Any]:
    """Return for a page what the bot expected, its best samples, and with two ranges a small plot and its key."""
    best = result.scores.argsort(kind="stable")[::-1][:_BEST_LISTED]
    rows = np.column_stack([result.points, result.scores])[best].tolist()
    data: dict[str, Any] = {"ranges": list(result.ranges), "best": rows}
    data |= {
        "expected": result.outcome_of(result.aimed),
        "grounds": result.justification(),
        "legend": result.space.legend,
    }
    if len(result.ranges) != 2 or any(low == high for low, high in result.ranges.values()):
        return data
    plot = _finest_in_time(result)
    return data | {"plot": plot.draw_bare().svg(), "key": plot.colours.key()}


def _finest_in_time(result: SearchResult) -> Plot:
    """Return the finest plot that there is time for. Each halving of the cells takes four times the simulations."""
    cell = _MAX_CELL
    while True:
        began = time.process_time()
        plot = Plot(result, *_SKETCH_SIZE, cell)
        if cell == _MIN_CELL or 4 * (time.process_time() - began) > _SKETCH_SECONDS:
            return plot
        cell //= 2


def _draw_crosshair(picture: Picture) -> None:
    for colour, width in [(_BACKGROUND, 4.5), ("white", 2)]:
        picture.circle(0, 0, 9, fill="none", stroke=colour, stroke_width=width)
        picture.path("M-15 0h6M9 0h6M0 -15v6M0 9v6", stroke=colour, stroke_width=width)


class _ColourScale:
    """A colour for each score, from purple to yellow. Fouls are black and jackpots pink, and outside the scale."""

    def __init__(self, space: "PhaseSpace", scores: Any) -> None:
        self._space = space
        ordinary = scores[~(space._are_fouls(scores) | space._are_jackpots(scores))]
        self._low, self._high = (float(ordinary.min()), float(ordinary.max())) if len(ordinary) else (0.0, 0.0)

    def of(self, scores: Any) -> Any:
        shares = (scores - self._low) / (self._high - self._low or 1)
        steps = np.clip(shares * _COLOUR_STEPS, 0, _COLOUR_STEPS - 1).astype(int)
        return _COLOURS[np.select([self._space._are_fouls(scores), self._space._are_jackpots(scores)], [-1, -2], steps)]

    def key(self) -> dict[str, Any]:
        """Return the key as plain data. A jackpot or a foul has a colour only if the space has such a thing."""
        return {
            "low": self._low,
            "high": self._high,
            "scale": _COLOURS[:_COLOUR_STEPS].tolist(),
            "jackpot": None if self._space.jackpot is None else _JACKPOT,
            "foul": None if self._space.foul is None else _FOUL,
        }

    def draw_key(self, picture: Picture, jackpot: str, foul: str, ink: str) -> None:
        """Draw the key in a row to the right of the origin, with these words for a jackpot and a foul."""
        picture.text(0, 0, "score", align="left", size=12, fill=ink)
        picture.text(72, 0, f"{self._low:.3g}", align="right", size=12, fill=ink)
        for step in range(_COLOUR_STEPS):
            picture.rectangle(78 + 5 * step, -6, 5.5, 12, fill=str(_COLOURS[step]))
        picture.text(244, 0, f"{self._high:.3g}", align="left", size=12, fill=ink)
        for x, colour, words in [(295, _JACKPOT, jackpot), (390, _FOUL, foul)]:
            picture.rectangle(x, -6, 12, 12, corner=2, fill=colour, stroke=ink, stroke_width=0.7)
            picture.text(x + 18, 0, words, align="left", size=12, fill=ink)
