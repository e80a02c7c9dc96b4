"""A colour for each score."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex

from playbench.core.picture import Picture

if TYPE_CHECKING:
    from playbench.bots.phase_space.space import PhaseSpace


_STEPS: Final = 32
_JACKPOT: Final = "#ff3d81"
_FOUL: Final = "#000000"
_COLOURS: Final = np.array([*map(to_hex, colormaps["viridis"](np.linspace(0.12, 1, _STEPS))), _JACKPOT, _FOUL])


class Shades:
    """From purple to yellow. A foul is black and a jackpot pink, so neither flattens the scale."""

    def __init__(self, space: PhaseSpace, scores: Any) -> None:
        self._space = space
        ordinary = scores[~(space._are_fouls(scores) | space._are_jackpots(scores))]
        self._low, self._high = (float(ordinary.min()), float(ordinary.max())) if len(ordinary) else (0.0, 0.0)

    def of(self, scores: Any) -> Any:
        shares = (scores - self._low) / (self._high - self._low or 1)
        steps = np.clip(shares * _STEPS, 0, _STEPS - 1).astype(int)
        return _COLOURS[np.select([self._space._are_fouls(scores), self._space._are_jackpots(scores)], [-1, -2], steps)]

    def key(self) -> dict[str, Any]:
        """As plain data. A jackpot or a foul has a colour only if the space has such a thing."""
        return {
            "low": self._low,
            "high": self._high,
            "scale": _COLOURS[:_STEPS].tolist(),
            "jackpot": None if self._space.jackpot is None else _JACKPOT,
            "foul": None if self._space.foul is None else _FOUL,
        }

    def draw_key(self, picture: Picture, jackpot: str, foul: str, ink: str) -> None:
        """In a row to the right of the origin, with those words for a jackpot and a foul."""
        picture.text(0, 0, "score", align="left", size=12, fill=ink)
        picture.text(72, 0, f"{self._low:.3g}", align="right", size=12, fill=ink)
        for step in range(_STEPS):
            picture.rectangle(78 + 5 * step, -6, 5.5, 12, fill=str(_COLOURS[step]))
        picture.text(244, 0, f"{self._high:.3g}", align="left", size=12, fill=ink)
        for x, colour, words in [(295, _JACKPOT, jackpot), (390, _FOUL, foul)]:
            picture.rectangle(x, -6, 12, 12, corner=2, fill=colour, stroke=ink, stroke_width=0.7)
            picture.text(x + 18, 0, words, align="left", size=12, fill=ink)
