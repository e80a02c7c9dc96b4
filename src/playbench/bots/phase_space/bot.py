"""The bot `phase-space`, and `PhaseSpace`, which a game hands it. NumPy loads only when the bot plays."""

import inspect
import math
import random
from collections.abc import Callable, Collection, Mapping
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, Final, TypeVar

from playbench.bots.explain import delegates
from playbench.bots.factory import Binding, BotSpec, extra_parameters
from playbench.core.chance import Chance, game_key
from playbench.core.decisions import Ranges, Suggestion, validate_ranges
from playbench.core.declarations import Strategy
from playbench.core.errors import InputError, RulesError, nearest
from playbench.core.internals import referee_of

if TYPE_CHECKING:
    from playbench.bots.phase_space.search import SearchResult

F = TypeVar("F", bound=Callable[..., Any])

Distribution = Callable[[Any], Any]
"""A quantile function: from an array of shares between 0 and 1, to the values below which those shares lie."""

NAME: Final = "phase-space"
PRESETS: Final = {skill: f"{NAME}:skill={skill}" for skill in ("easy", "medium", "hard")}
"""What these names mean in a game that offers a phase space."""

_MAX_SAMPLES: Final = 1_000_000
_SKILLS: Final = {"easy": (2.0, 0.01), "medium": (1.0, 0.004), "hard": (0.3, 0.0)}
"""The `noise` and `pass_over` of each skill."""
_REGISTRY = "__phase_spaces__"
_GIVEN: Final = ("game", "me", "options", "chance")


@dataclass(frozen=True)
class PhaseSpace:
    """A continuous decision, described for the bot `phase-space`: how good any point is, and where to look."""

    score: Callable[..., Any]
    """A function that gets an array for each range, by name, and returns each point's finite score. High is good."""
    distributions: Mapping[str, Distribution] = field(default_factory=dict)
    """By range, a quantile function to sample from, such as `normal` or SciPy's `ppf`. The default is uniform."""
    _: KW_ONLY
    batches: bool = True
    """Whether `score` takes arrays. If not, it gets one point at a time, as plain numbers, and returns its score."""
    wraps: Collection[str] = ()
    """The ranges whose ends meet, as an angle's do. In the others, a sample beyond an end moves to that end."""
    tremor: Mapping[str, float] = field(default_factory=dict)
    """By range, the standard deviation of a hand whose `noise` is 1. The default is a hundredth of the range."""
    foul: float | None = None
    """The exact score of a disaster, such as out of bounds. Plots show it in black."""
    jackpot: float | None = None
    """The lowest score of a triumph, such as holing out. Plots show it in pink."""
    describe: Callable[..., str] | None = None
    """A function that gets a number for each range, and says what comes of that point. This opens the bot's reason."""
    reliability: Callable[..., float] | None = None
    """A function that gets a number for each range, and returns the chance that this point does as `score` says.

    Give one if `score` leaves something out. The bot's confidence is multiplied by it.
    """
    legend: str = ""
    """What a score means, in a sentence that goes under the plot."""

    @staticmethod
    def of(game_class: type, decision: str) -> Callable[[F], F]:
        """Declare `function(game, me, ...)`, which returns the `PhaseSpace` of the decision named.

        The function is written like a strategy, and its further parameters become arguments of the bot. A parameter
        with the name of one of the bot's own arguments, such as `skill`, gets that argument's value.
        """
        if not isinstance(game_class, type) or not isinstance(decision, str) or not decision:
            raise RulesError("Name the game and the decision, as in @PhaseSpace.of(Golf, 'shot').")

        def register(function: F) -> F:
            setattr(game_class, _REGISTRY, phase_spaces_of(game_class) | {decision: function})
            return function

        return register

    @staticmethod
    def normal(mean: float, deviation: float) -> Distribution:
        """Return the quantile function of a normal distribution."""
        from scipy.special import ndtri

        return lambda shares: mean + deviation * ndtri(shares)

    @staticmethod
    def triangular(low: float, peak: float, high: float) -> Distribution:
        """Return the quantile function of a distribution that falls from `peak` to `low` and `high`."""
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
        """Return the point that the bot would play, for a program that has no `Game`.

        `ranges` has the lowest and the highest value of each number. `skill`, `samples` and `seconds` are the
        arguments of the bot. Without a `seed`, each call differs.
        """
        from playbench.bots.phase_space.search import PhaseSpaceSearch

        settings = PhaseSpaceSettings(samples, seconds, skill=skill)
        chance = Chance(game_key(random.getrandbits(63) if seed is None else seed, 0))
        result = PhaseSpaceSearch(
            self, validate_ranges("suggest", ranges), settings, chance, heartbeat=lambda: None
        ).run()
        return Suggestion(result.played, result.confidence(), result.reason())

    def _scores(self, ranges: Ranges, points: Any) -> Any:
        """Return the score of each row of `points`, an array that has a column for each range."""
        import numpy as np

        if self.batches:
            returned = self.score(**dict(zip(ranges, points.T.copy(), strict=True)))
        else:
            returned = [self.score(**dict(zip(ranges, point, strict=True))) for point in points.tolist()]
        try:
            scores = np.array(returned, dtype=float).reshape(len(points))
        except (TypeError, ValueError):
            problem = f"A phase space's score must give a number for each of the {len(points)} points that it gets"
            raise RulesError(f"{problem}, not {returned!r:.60}.")._blame_on(self.score) from None
        if not (is_finite := np.isfinite(scores)).all():
            point, score = (
                dict(zip(ranges, points[is_finite.argmin()].tolist(), strict=True)),
                scores[is_finite.argmin()],
            )
            raise RulesError(f"A phase space's scores must be finite, but {point} got {score}.")._blame_on(self.score)
        return scores

    def _are_fouls(self, scores: Any) -> Any:
        return scores == (math.nan if self.foul is None else self.foul)

    def _are_jackpots(self, scores: Any) -> Any:
        return scores >= (math.inf if self.jackpot is None else self.jackpot)


def phase_spaces_of(game_class: type) -> dict[str, Callable[..., Any]]:
    """Return the functions that give a game's phase spaces, by decision."""
    return dict(getattr(game_class, _REGISTRY, {}))


@dataclass(frozen=True)
class PhaseSpaceSettings:
    """The bot's arguments: its budget and its skill."""

    samples: int = 1000
    seconds: float = 0.0
    """A budget in time, in place of `samples`."""
    refine: float = 0.5
    """The share of the search that is spent around the best samples so far."""
    skill: str = ""
    noise: float = 0.0
    """How much the hand shakes, in the game's tremors. This adds to the skill's."""
    pass_over: float = 0.0
    """The share of all shots, from the best down, that the bot will not take. This adds to the skill's."""
    careful: bool = True
    """Whether, with a shaky hand, the bot prefers a point whose neighbours are good too."""

    def __post_init__(self) -> None:
        if self.skill and self.skill not in _SKILLS:
            raise InputError(f"There is no skill {self.skill!r}. {nearest(self.skill, _SKILLS)}")
        limits = {
            "samples": (1, _MAX_SAMPLES),
            "seconds": (0, 3600),
            "refine": (0, 0.9),
            "noise": (0, 100),
            "pass_over": (0, 0.9),
        }
        for name, (low, high) in limits.items():
            if not low <= (value := getattr(self, name)) <= high:
                raise InputError(f"The {name} of the bot 'phase-space' must be from {low} to {high:,}, not {value}.")

    @property
    def max_samples(self) -> int:
        return _MAX_SAMPLES if self.seconds else self.samples

    @property
    def total_noise(self) -> float:
        return self.noise + _SKILLS.get(self.skill, (0, 0))[0]

    @property
    def total_pass_over(self) -> float:
        return self.pass_over + _SKILLS.get(self.skill, (0, 0))[1]


@dataclass(frozen=True)
class _SearchSuggestion(Suggestion):
    result: "SearchResult | None" = None

    def _explanation(self) -> dict[str, Any] | None:
        from playbench.bots.phase_space.plot import sketch

        return None if self.result is None else {"kind": "space", **sketch(self.result)}


class PhaseSpaceBot:
    """Samples a continuous decision, simulates the samples, and refines the best."""

    def __init__(self, make_space: Callable[..., Any]) -> None:
        """Take as parameters those of `PhaseSpaceSettings`, and then those of `make_space`."""
        own = extra_parameters(make_space)
        merged = {name: inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in _GIVEN}
        for parameter in [*inspect.signature(PhaseSpaceSettings).parameters.values(), *own]:
            merged.setdefault(parameter.name, parameter)
        self.__signature__ = inspect.Signature(list(merged.values()), __validate_parameters__=False)
        self._make_space = make_space
        self._names = list(merged)[2:]
        self._own_names = [parameter.name for parameter in own]

    def __call__(self, game: Any, me: Any, *values: Any) -> Suggestion:
        from playbench.bots.phase_space.search import PhaseSpaceSearch

        given = dict(zip(self._names, values, strict=True))
        if not isinstance(given["options"], dict):
            raise RulesError("A phase space is for a decision made with choose_within.")._blame_on(self._make_space)
        space = self._make_space(game, me, *(given[name] for name in self._own_names))
        if not isinstance(space, PhaseSpace):
            raise RulesError(f"This function must return a PhaseSpace, not {space!r:.60}.")._blame_on(self._make_space)

        def heartbeat() -> None:
            referee_of(game).heartbeat[0] += 1

        result = PhaseSpaceSearch(space, given["options"], _settings_from(given), given["chance"], heartbeat).run()
        return _SearchSuggestion(result.played, result.confidence(), result.reason(), result)

    def without_time_limit(self, values: list[Any]) -> list[Any]:
        return [0.0 if name == "seconds" else value for name, value in zip(self._names, values, strict=True)]


class _PhaseSpaceSpec(BotSpec):
    needs_python = True

    def for_trial(self) -> tuple[BotSpec, float]:
        """Return the spec without a budget in time. The factor is 0, as compiling would not speed up NumPy."""
        spec, _ = super().for_trial()
        bindings: dict[str, Any] = self.bindings
        untimed: dict[str, Binding] = {
            decision: (bot, bot.without_time_limit(values), at) for decision, (bot, values, at) in bindings.items()
        }
        return replace(spec, bindings=untimed), 0.0


def strategy_for(game_class: type, otherwise: str = "random") -> Strategy:
    if not phase_spaces_of(game_class):
        raise InputError(
            f"The bot {NAME!r} needs the game to offer it a continuous decision, with a function marked "
            f"@PhaseSpace.of({game_class.__name__}, 'the decision')."
        )
    return Strategy(
        {decision: PhaseSpaceBot(make_space) for decision, make_space in phase_spaces_of(game_class).items()}, otherwise
    )


def spec_for(strategy: Strategy, spec: BotSpec, arguments: dict[str, Any]) -> BotSpec:
    """Return `spec` as it is, unless the strategy is this bot, whose arguments are then checked."""
    if not any(isinstance(function, PhaseSpaceBot) for function in strategy.answers.values()):
        return spec
    _settings_from(arguments)
    return _PhaseSpaceSpec(**vars(spec))


def last_search(bot: Any) -> "SearchResult | None":
    """Return the samples and scores behind a bot's last choice. None if it searched no phase space for that."""
    return next((one.result for one in delegates(bot) if isinstance(one, _SearchSuggestion)), None)


def _settings_from(arguments: dict[str, Any]) -> PhaseSpaceSettings:
    return PhaseSpaceSettings(
        **{field.name: arguments[field.name] for field in fields(PhaseSpaceSettings) if field.name in arguments}
    )
