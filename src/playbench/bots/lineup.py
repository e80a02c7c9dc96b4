"""From a bot's name on the command line, such as `hold:20`, to a bot."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from playbench.bots.scripted import SUPPLIED, Call, ScriptedBot
from playbench.bots.uniform import UniformBot
from playbench.core.bot import Bot
from playbench.core.errors import InputError, nearest
from playbench.core.strategy import EVERY_DECISION, Strategy, strategies
from playbench.sheets.kinds import fitted, kind_of

GENERAL_BOTS: dict[str, type[Bot]] = {"random": UniformBot}
"""The bots that play any game. A game's own strategy of the same name comes first."""

_Binding = tuple[Callable[..., Any], list[Any], list[tuple[int, int]]]


@dataclass(frozen=True)
class BotPlan:
    """How to make a bot. Unlike a bot, it can be sent to a worker, plain or compiled."""

    label: str
    general: type[Bot] | None = None
    bindings: dict[str, _Binding] = field(default_factory=dict)
    otherwise: "BotPlan | None" = None

    def make(self) -> Bot:
        if self.general is not None:
            return self.general()
        calls = {decision: Call(function, list(given), at) for decision, (function, given, at) in self.bindings.items()}
        return ScriptedBot(self.label, calls, self.otherwise.make() if self.otherwise else None)


def bot_names(game_class: type) -> list[str]:
    """The game's own strategies, then the general bots."""
    return list(strategies(game_class) | dict.fromkeys(GENERAL_BOTS))


def usual_bot(game_class: type) -> str:
    return "default" if "default" in strategies(game_class) else "random"


def plan_bot(game_class: type, wanted: str | Callable[..., Any], _asked_by: tuple[str, ...] = ()) -> BotPlan:
    """`wanted` is `name`, `name:value`, `name:key=value:key=value`, or a strategy function itself."""
    if callable(wanted):
        name = getattr(wanted, "__name__", "strategy")
        return BotPlan(name, bindings={EVERY_DECISION: _bind(name, wanted, {})})
    name, *words = (word.strip() for word in wanted.split(":"))
    known = {_spelling(other): other for other in bot_names(game_class)}
    if _spelling(name) not in known:
        raise InputError(f"There is no bot {name!r} for this game. {nearest(name, known.values())}")
    name = known[_spelling(name)]
    label = ":".join([name, *words])
    strategy = strategies(game_class).get(name)
    if strategy is None:
        _arguments(name, {}, words)
        return BotPlan(label, general=GENERAL_BOTS[name])
    if name in _asked_by:
        raise InputError(f"The strategy {name!r} leaves decisions to itself, through otherwise=.")
    arguments = _arguments(name, settings_of(strategy), words)
    return BotPlan(
        label,
        bindings={decision: _bind(name, function, arguments) for decision, function in strategy.answers.items()},
        otherwise=plan_bot(game_class, strategy.otherwise, (*_asked_by, name)) if strategy.otherwise else None,
    )


def settings_of(strategy: Strategy) -> dict[str, inspect.Parameter]:
    """The arguments that the command line may give a strategy, in order."""
    return {
        parameter.name: parameter
        for function in strategy.answers.values()
        for parameter in _after_game_and_me(function)
        if parameter.name not in SUPPLIED
    }


def _spelling(name: str) -> str:
    return name.casefold().replace("_", "-")


def _after_game_and_me(function: Callable[..., Any]) -> list[inspect.Parameter]:
    parameters = list(inspect.signature(function).parameters.values())
    positional = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    if len(parameters) < 2 or any(parameter.kind not in positional for parameter in parameters):
        name = getattr(function, "__name__", "strategy")
        raise InputError(f"The strategy {name} must be written {name}(game, me, ...), with no * or ** arguments.")
    return parameters[2:]


def _arguments(bot: str, settings: dict[str, inspect.Parameter], words: list[str]) -> dict[str, Any]:
    if len(words) > len(settings):
        takes = f"only {', '.join(settings)}" if settings else "no arguments"
        raise InputError(f"The bot {bot!r} takes {takes}, but was given {':'.join(words)!r}.")
    arguments: dict[str, Any] = {}
    for next_in_order, word in zip(settings, words, strict=False):
        key, equals, text = word.partition("=")
        key, text = (key.strip().replace("-", "_"), text.strip()) if equals else (next_in_order, word)
        if key not in settings:
            raise InputError(f"The bot {bot!r} has no argument {key!r}. {nearest(key, settings)}")
        if key in arguments:
            raise InputError(f"The bot {bot!r} is given {key!r} twice.")
        declared = settings[key]
        kind = kind_of(declared.annotation, ... if declared.default is declared.empty else declared.default)
        arguments[key] = fitted(text, kind, f"The argument {key!r} of the bot {bot!r}")
    return arguments


def _bind(bot: str, function: Callable[..., Any], arguments: dict[str, Any]) -> _Binding:
    given: list[Any] = []
    supplied: list[tuple[int, int]] = []
    for position, parameter in enumerate(_after_game_and_me(function)):
        given.append(arguments.get(parameter.name, parameter.default))
        if parameter.name in SUPPLIED:
            supplied.append((position, SUPPLIED.index(parameter.name)))
        elif given[-1] is parameter.empty:
            raise InputError(
                f"The bot {bot!r} needs a value for {parameter.name!r}: write {bot}:{parameter.name}=VALUE."
            )
    return function, given, supplied
