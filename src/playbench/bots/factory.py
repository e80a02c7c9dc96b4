"""`BotSpec`, which says how to make a bot; the `@bot` decorator; and parsing a bot's arguments."""

import inspect
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, TypeVar, overload

from playbench.bots.basic import FallibleBot
from playbench.bots.scripted import SUPPLIED, ScriptedBot, StrategyCall
from playbench.bots.selfplay.request import BotRequest
from playbench.core.declarations import Strategy, declare_oracle, is_oracle, summary_of
from playbench.core.errors import InputError, nearest
from playbench.core.referee import Bot
from playbench.sheets.values import coerce_value, simple_type_of

F = TypeVar("F", bound=Callable[..., Any])

Binding = tuple[Callable[..., Any], list[Any], list[tuple[int, int]]]
"""The arguments of a `StrategyCall`."""

BotParameters = dict[str, inspect.Parameter]

SKILL_KEYS = ("error", "halftime", "skill")
"""The arguments that every bot takes."""

_SUPPLIED_HINT = f"Only parameters called {', '.join(SUPPLIED)} are filled in for it."


@dataclass(frozen=True)
class BotSpec:
    """How to make a bot. Unlike a bot, a spec can be sent to a worker."""

    label: str
    built_in: type[Bot] | None = None
    arguments: dict[str, Any] = field(default_factory=dict)
    """The arguments of the `built_in` class. A spec stands for the bot that it makes, a request for its bot."""
    bindings: dict[str, Binding] = field(default_factory=dict)
    """The designer's function for each decision, if the bot is not built in."""
    make_instance: Callable[[], Any] | None = None
    """Makes the object of a custom bot that is a class."""
    otherwise: "BotSpec | None" = None
    file: tuple[Path, str] | None = None
    """The file that a worker must import before it can read this spec, and the module's name."""
    error: float = 0.0
    halftime: float = math.inf
    is_oracle: bool = False
    """Whether the bot sees every secret. This follows from the code, and then travels with the spec."""

    needs_python: ClassVar[bool] = False
    """Whether the bot's games must be played in plain Python."""

    def __post_init__(self) -> None:
        if any(map(is_oracle, self._code)) or (self.otherwise and self.otherwise.is_oracle):
            object.__setattr__(self, "is_oracle", True)

    @property
    def _code(self) -> list[Any]:
        """The designer's functions, and their class or None."""
        return [*(function for function, _, _ in self.bindings.values()), getattr(self.make_instance, "func", None)]

    @property
    def title(self) -> str:
        """The bot's name wherever its play is shown."""
        return bot_title(self.label, self.is_oracle)

    def make(self) -> Bot:
        if self.built_in is not None:
            bot = self.built_in(**{name: _made(value) for name, value in self.arguments.items()})
        else:
            calls = {
                name: StrategyCall(function, list(given), at) for name, (function, given, at) in self.bindings.items()
            }
            otherwise = self.otherwise.make() if self.otherwise else None
            bot = ScriptedBot(calls, otherwise, self.make_instance, self.is_oracle)
        bot.label = self.label
        if self.error:
            bot = FallibleBot(bot, self.error, self.halftime)
            bot.label = self.label
        return bot

    def for_trial(self) -> tuple["BotSpec", float]:
        """Return a spec that runs the same code briefly and repeatably, and how many times as long this one takes."""
        if self.otherwise is not None:
            otherwise, factor = self.otherwise.for_trial()
            return replace(self, otherwise=otherwise), factor
        if self.built_in is None:
            return self, 1.0
        arguments, factor = self.built_in.trial_arguments(self.arguments)
        return replace(self, arguments=arguments), factor

    @property
    def modules(self) -> set[str]:
        """The modules that define the bot and the bots that it relies on."""
        code = [one for spec in self.with_helpers() for one in (spec.built_in, *spec._code)]
        return {module for one in code if (module := getattr(one, "__module__", None))}

    def with_helpers(self) -> Iterator["BotSpec"]:
        """Yield this spec, and those of all the bots that its bot relies on."""
        yield self
        for helper in (self.otherwise, *self.arguments.values()):
            if isinstance(helper, BotSpec):
                yield from helper.with_helpers()

    @property
    def requests(self) -> list[BotRequest]:
        """The bots that may have to be learned before this one can play."""
        return [request for request in self._all_requests if not request.settings.only_if_ready]

    @property
    def _all_requests(self) -> list[BotRequest]:
        arguments = (value for spec in self.with_helpers() for value in spec.arguments.values())
        return [value for value in arguments if isinstance(value, BotRequest)]

    def with_requests(self, change: Callable[[BotRequest], object]) -> "BotSpec":
        """Return the spec with each request, also for a bot that is only used if ready, changed to another or a bot."""
        if not self._all_requests:
            return self
        arguments = {name: change(one) if isinstance(one, BotRequest) else one for name, one in self.arguments.items()}
        return replace(self, arguments=arguments, otherwise=self.otherwise and self.otherwise.with_requests(change))


def _made(argument: object) -> object:
    if isinstance(argument, BotRequest):
        return argument.resolve()
    return argument.make() if isinstance(argument, BotSpec) else argument


def bot_title(label: str, is_oracle: bool) -> str:
    return f"{label} (oracle)" if is_oracle else label


# A bot's arguments.


def parameters_of(code: Strategy | Callable[..., Any]) -> BotParameters:
    """Return the arguments that the command line may give a strategy, a function or a class, in order."""
    if isinstance(code, type):
        return {name: p for name, p in inspect.signature(code).parameters.items() if p.kind is p.POSITIONAL_OR_KEYWORD}
    functions = code.answers.values() if isinstance(code, Strategy) else [code]
    return {p.name: p for function in functions for p in extra_parameters(function) if p.name not in SUPPLIED}


def read_arguments(bot: str, parameters: BotParameters, words: list[str]) -> dict[str, Any]:
    """Return the arguments that `words` give. Each is `key=value`, or a value for the next of the `parameters`."""
    arguments: dict[str, Any] = {}
    for position, word in enumerate(words):
        key, equals, text = (piece.strip() for piece in word.partition("="))
        if not equals and position >= len(parameters):
            takes = f"only {', '.join(parameters)}" if parameters else "no arguments"
            raise InputError(f"The bot {bot!r} takes {takes}, but was given {':'.join(words)!r}.")
        key, text = (key.replace("-", "_"), text) if equals else (list(parameters)[position], word)
        if key not in parameters:
            raise InputError(f"The bot {bot!r} has no argument {key!r}. {nearest(key, [*parameters, *SKILL_KEYS])}")
        if key in arguments:
            raise InputError(f"The bot {bot!r} is given {key!r} twice.")
        declared = parameters[key]
        kind = simple_type_of(declared.annotation, ... if declared.default is declared.empty else declared.default)
        arguments[key] = coerce_value(text, kind, f"The argument {key!r} of the bot {bot!r}")
    for name, parameter in parameters.items():
        if name not in arguments and parameter.default is parameter.empty:
            raise InputError(f"The bot {bot!r} needs a value for {name!r}: write {bot}:{name}=VALUE. {_SUPPLIED_HINT}")
    return arguments


def merge_preset(parameters: BotParameters, words: list[str], preset: list[str]) -> list[str]:
    """Return `words`, and then whatever of the `preset` they leave unsaid."""

    def by_key(words: list[str]) -> dict[str, str]:
        pairs = (word.split("=", 1) for word in words if "=" in word)
        in_order = {key: word for key, word in zip(parameters, words, strict=False) if "=" not in word}
        return in_order | {key.strip(): value for key, value in pairs}

    return words + [f"{key}={value}" for key, value in by_key(preset).items() if key not in by_key(words)]


def bind(function: Callable[..., Any], arguments: dict[str, Any], is_method: bool = False) -> Binding:
    parameters = extra_parameters(function, is_method)
    given = [arguments.get(parameter.name, parameter.default) for parameter in parameters]
    return function, given, [(at, SUPPLIED.index(p.name)) for at, p in enumerate(parameters) if p.name in SUPPLIED]


def extra_parameters(function: Callable[..., Any], is_method: bool = False) -> list[inspect.Parameter]:
    parameters = list(inspect.signature(function).parameters.values())[is_method:]
    positional = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    is_short = len(parameters) < 2 or parameters[1].name in SUPPLIED
    if is_short or any(parameter.kind not in positional for parameter in parameters):
        name = getattr(function, "__name__", "strategy")
        raise InputError(f"Write {name}({'self, ' * is_method}game, me, ...), with no * or ** arguments.")
    return parameters[2:]


# Custom bots.


@dataclass(frozen=True)
class BotInfo:
    """A bot's title, description and icon."""

    title: str
    description: str
    icon: str = ""


_CUSTOM_BOTS: dict[tuple[str, str], BotInfo] = {}  # by module and name


@overload
def bot(code: F, /) -> F: ...
@overload
def bot(*, title: str = ..., icon: str = ..., oracle: bool = ...) -> Callable[[F], F]: ...
def bot(code: Any = None, /, *, title: str = "", icon: str = "", oracle: bool = False) -> Any:
    """Declare a custom bot: a function written like a strategy, or a class with such a method `choose`.

    Lists of bots show its `title`, its `icon`, which is an emoji, and its docstring. An `oracle` sees every secret, and
    is labelled so.

    A class gets the bot's arguments in `__init__`, and a new instance plays each game. It may have a classmethod
    `verify(cls, game_class, **arguments)`, which raises `InputError` for a game or an argument that it cannot serve.
    """
    if code is None:
        return partial(bot, title=title, icon=icon, oracle=oracle)
    if oracle:
        declare_oracle(code)
    _CUSTOM_BOTS[code.__module__, code.__name__] = BotInfo(title or code.__name__, summary_of(code), icon)
    return code


def is_custom_bot(code: Any) -> bool:
    return callable(code) and (getattr(code, "__module__", ""), getattr(code, "__name__", "")) in _CUSTOM_BOTS


def info_of(code: Any, name: str) -> BotInfo:
    return _CUSTOM_BOTS[code.__module__, code.__name__] if is_custom_bot(code) else BotInfo(name, summary_of(code))
