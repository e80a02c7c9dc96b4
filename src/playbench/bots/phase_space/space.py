"""What a game hands the bot `phase-space`. NumPy loads only when the bot plays."""

import math
import random
from collections.abc import Callable, Collection, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, TypeVar

from playbench.bots.phase_space.style import Style
from playbench.core.chance import Chance, game_key
from playbench.core.decisions import Ranges, Suggestion, checked_ranges
from playbench.core.errors import RulesError

F = TypeVar("F", bound=Callable[..., Any])

Distribution = Callable[[Any], Any]
"""A quantile function: from an array of shares between 0 and 1, to the values below which those shares lie."""

_REGISTER = "__phase_spaces__"


@dataclass(frozen=True)
class PhaseSpace:
    """One continuous decision as it stands now: where to look for a good point, and how good any point is."""

    score: Callable[..., Any]
    """Simulates a batch. It gets an array for each range, by name, and returns a score for each point: high is good."""
    distributions: Mapping[str, Distribution] = field(default_factory=dict)
    """What to sample each range from: `normal`, `triangular`, or the `ppf` of one of SciPy's. Evenly, if not given."""
    _: KW_ONLY
    batches: bool = True
    """If false, `score` gets one point at a time, as plain numbers, and returns its score."""
    wraps: Collection[str] = ()
    """The ranges whose ends meet, as an angle's do."""
    tremor: Mapping[str, float] = field(default_factory=dict)
    """The standard deviation of a hand whose `noise` is 1. A hundredth of the range, if not given."""
    foul: float | None = None
    """The very score of a disaster, such as out of bounds. Plots show it in black."""
    jackpot: float | None = None
    """A score this high or higher is a triumph, such as holing out. Plots show it in pink."""
    describe: Callable[..., str] | None = None
    """Says in a sentence what comes of one point. It gets a number for each range, by name."""
    reliability: Callable[..., float] | None = None
    """If `score` leaves something out: the chance that one point does as well as it says. Called like `describe`."""
    legend: str = ""
    """What a score means, in a sentence that goes under the plot."""

    @staticmethod
    def of(game_class: type, decision: str) -> Callable[[F], F]:
        """Declare `function(game, me, ...)`, which returns the `PhaseSpace` of the decision named.

        It is written like a strategy, and its further parameters become arguments of the bot.
        """
        if not isinstance(game_class, type) or not isinstance(decision, str) or not decision:
            raise RulesError("Name the game and the decision, as in @PhaseSpace.of(Golf, 'shot').")

        def register(function: F) -> F:
            setattr(game_class, _REGISTER, offers(game_class) | {decision: function})
            return function

        return register

    @staticmethod
    def normal(mean: float, deviation: float) -> Distribution:
        """The bell curve."""
        from scipy.special import ndtri

        return lambda shares: mean + deviation * ndtri(shares)

    @staticmethod
    def triangular(low: float, peak: float, high: float) -> Distribution:
        """Likeliest at `peak`, and ever less so towards `low` and `high`."""
        import numpy as np

        if not low <= peak <= high:
            raise RulesError(f"A triangular distribution needs low <= peak <= high, not {low}, {peak} and {high}.")
        rise, fall, width = peak - low, high - peak, high - low
        return lambda shares: np.where(
            shares * width <= rise, low + np.sqrt(shares * width * rise), high - np.sqrt((1 - shares) * width * fall)
        )

    def suggest(
        self,
        ranges: Mapping[str, tuple[float, float]],
        *,
        skill: str = "",
        samples: int = 1000,
        seconds: float = 0.0,
        seed: int | None = None,
    ) -> Suggestion:
        """The point that the bot would play, for a program that has no `Game`. Without a `seed`, each call differs."""
        from playbench.bots.phase_space.search import Search

        style = Style(samples, seconds, skill=skill)
        chance = Chance(game_key(random.getrandbits(63) if seed is None else seed, 0))
        survey = Search(self, checked_ranges("suggest", ranges), style, chance, pulse=lambda: None).run()
        return Suggestion(survey.played, survey.confidence(), survey.reason())

    def _scores(self, ranges: Ranges, points: Any) -> Any:
        """Of the rows of an array, which has a column for each range."""
        import numpy as np

        if self.batches:
            returned = self.score(**dict(zip(ranges, points.T.copy(), strict=True)))
        else:
            returned = [self.score(**dict(zip(ranges, point, strict=True))) for point in points.tolist()]
        try:
            scores = np.array(returned, dtype=float).reshape(len(points))
        except (TypeError, ValueError):
            problem = f"A phase space's score must give a number for each of the {len(points)} points that it gets"
            raise RulesError(f"{problem}, not {returned!r:.60}.")._blaming(self.score) from None
        if not (is_finite := np.isfinite(scores)).all():
            point, score = (
                dict(zip(ranges, points[is_finite.argmin()].tolist(), strict=True)),
                scores[is_finite.argmin()],
            )
            raise RulesError(f"A phase space's scores must be finite, but {point} got {score}.")._blaming(self.score)
        return scores

    def _are_fouls(self, scores: Any) -> Any:
        return scores == (math.nan if self.foul is None else self.foul)

    def _are_jackpots(self, scores: Any) -> Any:
        return scores >= (math.inf if self.jackpot is None else self.jackpot)


def offers(game_class: type) -> dict[str, Callable[..., Any]]:
    """The functions that give a game's phase spaces, by decision."""
    return dict(getattr(game_class, _REGISTER, {}))
