"""The bot `phase-space`, and `PhaseSpace`, which a game hands it. NumPy loads only when the bot plays."""

import inspect
import math
import random
from collections.abc import Callable, Collection, Mapping
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, Final, TypeVar

from playbench.bots.explain import thinkers
from playbench.bots.spec import Binding, BotSpec, after_game_and_me
from playbench.core.chance import Chance, game_key
from playbench.core.decisions import Ranges, Suggestion, validate_ranges
from playbench.core.declarations import Strategy
from playbench.core.errors import InputError, RulesError, nearest
from playbench.core.internals import referee_of

if TYPE_CHECKING:
    from playbench.bots.phase_space.search import SearchResult


# How the bot plays: its budget, and its skill.


MAX_SAMPLES: Final = 1_000_000
SKILLS: Final = {"easy": (2.0, 0.01), "medium": (1.0, 0.004), "hard": (0.3, 0.0)}
"""The `noise` and `pass_over` of each."""


@dataclass(frozen=True)
class PhaseSpaceSettings:
    """Its fields are the bot's arguments."""

    samples: int = 1000
    seconds: float = 0.0
    """A budget in time instead."""
    refine: float = 0.5
    """The share of the search that is spent around the best samples so far."""
    skill: str = ""
    noise: float = 0.0
    """How much its hand shakes, in the game's tremors. This adds to the skill's."""
    pass_over: float = 0.0
    """The share of all shots, from the best down, that it will not take. This adds to the skill's."""
    careful: bool = True
    """Whether, with a shaky hand, it prefers a point whose neighbours are good too."""

    def __post_init__(self) -> None:
        if self.skill and self.skill not in SKILLS:
            raise InputError(f"There is no skill {self.skill!r}. {nearest(self.skill, SKILLS)}")
        limits = {
            "samples": (1, MAX_SAMPLES),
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
        return MAX_SAMPLES if self.seconds else self.samples

    @property
    def shake(self) -> float:
        return self.noise + SKILLS.get(self.skill, (0, 0))[0]

    @property
    def modesty(self) -> float:
        return self.pass_over + SKILLS.get(self.skill, (0, 0))[1]


# What a game hands the bot `phase-space`. NumPy loads only when the bot plays.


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
        from playbench.bots.phase_space.search import PhaseSpaceSearch

        style = PhaseSpaceSettings(samples, seconds, skill=skill)
        chance = Chance(game_key(random.getrandbits(63) if seed is None else seed, 0))
        survey = PhaseSpaceSearch(self, validate_ranges("suggest", ranges), style, chance, heartbeat=lambda: None).run()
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


def offers(game_class: type) -> dict[str, Callable[..., Any]]:
    """The functions that give a game's phase spaces, by decision."""
    return dict(getattr(game_class, _REGISTER, {}))


# The bot `phase-space`, as a strategy that is made from what the game offers.


NAME: Final = "phase-space"
PRESETS: Final = {skill: f"{NAME}:skill={skill}" for skill in ("easy", "medium", "hard")}
"""What these names mean in a game that offers a phase space."""

_GIVEN: Final = ("game", "me", "options", "chance")


@dataclass(frozen=True)
class _Advice(Suggestion):
    survey: "SearchResult | None" = None

    def _mind(self) -> dict[str, Any] | None:
        from playbench.bots.phase_space.plot import sketch

        return None if self.survey is None else {"kind": "space", **sketch(self.survey)}


class PhaseSpaceBot:
    """Samples a continuous decision, simulates the samples, and refines the best."""

    def __init__(self, offer: Callable[..., Any]) -> None:
        """Its parameters are those of `PhaseSpaceSettings`, and then those of the game's function that makes
        the space."""
        theirs = after_game_and_me(offer)
        merged = {name: inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in _GIVEN}
        for parameter in [*inspect.signature(PhaseSpaceSettings).parameters.values(), *theirs]:
            merged.setdefault(parameter.name, parameter)
        self.__signature__ = inspect.Signature(list(merged.values()), __validate_parameters__=False)
        self._offer = offer
        self._names = list(merged)[2:]
        self._theirs = [parameter.name for parameter in theirs]

    def __call__(self, game: Any, me: Any, *values: Any) -> Suggestion:
        from playbench.bots.phase_space.search import PhaseSpaceSearch

        given = dict(zip(self._names, values, strict=True))
        if not isinstance(given["options"], dict):
            raise RulesError("A phase space is for a decision made with choose_within.")._blame_on(self._offer)
        space = self._offer(game, me, *(given[name] for name in self._theirs))
        if not isinstance(space, PhaseSpace):
            raise RulesError(f"This function must return a PhaseSpace, not {space!r:.60}.")._blame_on(self._offer)

        def heartbeat() -> None:
            referee_of(game).heartbeat[0] += 1

        survey = PhaseSpaceSearch(space, given["options"], _style_of(given), given["chance"], heartbeat).run()
        return _Advice(survey.played, survey.confidence(), survey.reason(), survey)

    def untimed(self, values: list[Any]) -> list[Any]:
        return [0.0 if name == "seconds" else value for name, value in zip(self._names, values, strict=True)]


class _PhaseSpaceSpec(BotSpec):
    needs_python = True

    def lightened(self) -> tuple[BotSpec, float]:
        """A budget in time gives way to that in samples. Its time goes to NumPy, so none counts towards compiling."""
        plan, _ = super().lightened()
        seekers: dict[str, Any] = self.bindings
        bindings: dict[str, Binding] = {
            decision: (seeker, seeker.untimed(values), at) for decision, (seeker, values, at) in seekers.items()
        }
        return replace(plan, bindings=bindings), 0.0


def strategy_for(game_class: type, otherwise: str = "random") -> Strategy:
    if not offers(game_class):
        raise InputError(
            f"The bot {NAME!r} needs the game to offer it a continuous decision, with a function marked "
            f"@PhaseSpace.of({game_class.__name__}, 'the decision')."
        )
    return Strategy({decision: PhaseSpaceBot(offer) for decision, offer in offers(game_class).items()}, otherwise)


def plan_for(strategy: Strategy, plan: BotSpec, arguments: dict[str, Any]) -> BotSpec:
    """`plan` as it is, unless the strategy is this bot, whose arguments are then checked."""
    if not any(isinstance(function, PhaseSpaceBot) for function in strategy.answers.values()):
        return plan
    _style_of(arguments)
    return _PhaseSpaceSpec(**vars(plan))


def last_survey(bot: Any) -> "SearchResult | None":
    """The samples and scores behind a bot's last choice. None if it searched no phase space for that."""
    return next((one.survey for one in thinkers(bot) if isinstance(one, _Advice)), None)


def _style_of(arguments: dict[str, Any]) -> PhaseSpaceSettings:
    return PhaseSpaceSettings(
        **{field.name: arguments[field.name] for field in fields(PhaseSpaceSettings) if field.name in arguments}
    )
