"""The bot `phase-space`, as a strategy that is made from what the game offers."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, Final

from playbench.bots.arguments import after_game_and_me
from playbench.bots.minds import thinkers
from playbench.bots.phase_space.space import PhaseSpace, offers
from playbench.bots.phase_space.style import Style
from playbench.bots.plan import Binding, BotPlan
from playbench.core.decisions import Suggestion
from playbench.core.declarations import Strategy
from playbench.core.errors import InputError, RulesError
from playbench.core.internals import referee_of

if TYPE_CHECKING:
    from playbench.bots.phase_space.survey import Survey

NAME: Final = "phase-space"
PRESETS: Final = {skill: f"{NAME}:skill={skill}" for skill in ("easy", "medium", "hard")}
"""What these names mean in a game that offers a phase space."""

_GIVEN: Final = ("game", "me", "options", "chance")


@dataclass(frozen=True)
class _Advice(Suggestion):
    survey: "Survey | None" = None

    def _mind(self) -> dict[str, Any] | None:
        from playbench.bots.phase_space.plot import sketch

        return None if self.survey is None else {"kind": "space", **sketch(self.survey)}


class Seeker:
    """Samples a continuous decision, simulates the samples, and refines the best."""

    def __init__(self, offer: Callable[..., Any]) -> None:
        """Its parameters are those of `Style`, and then those of the game's function that makes the space."""
        theirs = after_game_and_me(offer)
        merged = {name: inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in _GIVEN}
        for parameter in [*inspect.signature(Style).parameters.values(), *theirs]:
            merged.setdefault(parameter.name, parameter)
        self.__signature__ = inspect.Signature(list(merged.values()), __validate_parameters__=False)
        self._offer = offer
        self._names = list(merged)[2:]
        self._theirs = [parameter.name for parameter in theirs]

    def __call__(self, game: Any, me: Any, *values: Any) -> Suggestion:
        from playbench.bots.phase_space.search import Search

        given = dict(zip(self._names, values, strict=True))
        if not isinstance(given["options"], dict):
            raise RulesError("A phase space is for a decision made with choose_within.")._blaming(self._offer)
        space = self._offer(game, me, *(given[name] for name in self._theirs))
        if not isinstance(space, PhaseSpace):
            raise RulesError(f"This function must return a PhaseSpace, not {space!r:.60}.")._blaming(self._offer)

        def pulse() -> None:
            referee_of(game).pulse[0] += 1

        survey = Search(space, given["options"], _style_of(given), given["chance"], pulse).run()
        return _Advice(survey.played, survey.confidence(), survey.reason(), survey)

    def untimed(self, values: list[Any]) -> list[Any]:
        return [0.0 if name == "seconds" else value for name, value in zip(self._names, values, strict=True)]


class _SeekerPlan(BotPlan):
    needs_python = True

    def lightened(self) -> tuple[BotPlan, float]:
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
    return Strategy({decision: Seeker(offer) for decision, offer in offers(game_class).items()}, otherwise)


def plan_for(strategy: Strategy, plan: BotPlan, arguments: dict[str, Any]) -> BotPlan:
    """`plan` as it is, unless the strategy is this bot, whose arguments are then checked."""
    if not any(isinstance(function, Seeker) for function in strategy.answers.values()):
        return plan
    _style_of(arguments)
    return _SeekerPlan(**vars(plan))


def last_survey(bot: Any) -> "Survey | None":
    """The samples and scores behind a bot's last choice. None if it searched no phase space for that."""
    return next((one.survey for one in thinkers(bot) if isinstance(one, _Advice)), None)


def _style_of(arguments: dict[str, Any]) -> Style:
    return Style(**{field.name: arguments[field.name] for field in fields(Style) if field.name in arguments})
