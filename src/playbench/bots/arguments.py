"""Matching the words after a bot's name to the parameters of its code."""

import inspect
from collections.abc import Callable
from typing import Any

from playbench.bots.plan import Binding
from playbench.bots.scripted import SUPPLIED
from playbench.core.declarations import Strategy
from playbench.core.errors import InputError, nearest
from playbench.sheets.values import fitted, kind_of

_ALSO = f"Only parameters called {', '.join(SUPPLIED)} are filled in for it."

SKILL_KEYS = ("error", "halftime", "skill")
"""Every bot takes these."""

Settings = dict[str, inspect.Parameter]


def settings_of(code: Strategy | Callable[..., Any]) -> Settings:
    """The arguments that the command line may give a strategy, a function or a class, in order."""
    if isinstance(code, type):
        return {name: p for name, p in inspect.signature(code).parameters.items() if p.kind is p.POSITIONAL_OR_KEYWORD}
    functions = code.answers.values() if isinstance(code, Strategy) else [code]
    return {p.name: p for function in functions for p in after_game_and_me(function) if p.name not in SUPPLIED}


def read_arguments(bot: str, settings: Settings, words: list[str]) -> dict[str, Any]:
    """Each word is `key=value`, or a value for the next of the `settings`."""
    arguments: dict[str, Any] = {}
    for position, word in enumerate(words):
        key, equals, text = (piece.strip() for piece in word.partition("="))
        if not equals and position >= len(settings):
            takes = f"only {', '.join(settings)}" if settings else "no arguments"
            raise InputError(f"The bot {bot!r} takes {takes}, but was given {':'.join(words)!r}.")
        key, text = (key.replace("-", "_"), text) if equals else (list(settings)[position], word)
        if key not in settings:
            raise InputError(f"The bot {bot!r} has no argument {key!r}. {nearest(key, [*settings, *SKILL_KEYS])}")
        if key in arguments:
            raise InputError(f"The bot {bot!r} is given {key!r} twice.")
        declared = settings[key]
        kind = kind_of(declared.annotation, ... if declared.default is declared.empty else declared.default)
        arguments[key] = fitted(text, kind, f"The argument {key!r} of the bot {bot!r}")
    for name, setting in settings.items():
        if name not in arguments and setting.default is setting.empty:
            raise InputError(f"The bot {bot!r} needs a value for {name!r}: write {bot}:{name}=VALUE. {_ALSO}")
    return arguments


def over_preset(settings: Settings, words: list[str], preset: list[str]) -> list[str]:
    """`words`, and then whatever of the `preset` they leave unsaid."""

    def by_key(words: list[str]) -> dict[str, str]:
        pairs = (word.split("=", 1) for word in words if "=" in word)
        in_order = {key: word for key, word in zip(settings, words, strict=False) if "=" not in word}
        return in_order | {key.strip(): value for key, value in pairs}

    return words + [f"{key}={value}" for key, value in by_key(preset).items() if key not in by_key(words)]


def bind(function: Callable[..., Any], arguments: dict[str, Any], is_method: bool = False) -> Binding:
    parameters = after_game_and_me(function, is_method)
    given = [arguments.get(parameter.name, parameter.default) for parameter in parameters]
    return function, given, [(at, SUPPLIED.index(p.name)) for at, p in enumerate(parameters) if p.name in SUPPLIED]


def after_game_and_me(function: Callable[..., Any], is_method: bool = False) -> list[inspect.Parameter]:
    parameters = list(inspect.signature(function).parameters.values())[is_method:]
    positional = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    is_short = len(parameters) < 2 or parameters[1].name in SUPPLIED
    if is_short or any(parameter.kind not in positional for parameter in parameters):
        name = getattr(function, "__name__", "strategy")
        raise InputError(f"Write {name}({'self, ' * is_method}game, me, ...), with no * or ** arguments.")
    return parameters[2:]
