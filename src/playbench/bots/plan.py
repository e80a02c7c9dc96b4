"""How to make a bot. Unlike a bot, a plan can be sent to a worker."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar

from playbench.bots.fallible import FallibleBot
from playbench.bots.scripted import Call, ScriptedBot
from playbench.core.declarations import is_oracle
from playbench.core.referee import Bot

Binding = tuple[Callable[..., Any], list[Any], list[tuple[int, int]]]
"""The arguments of a `Call`."""


def titled(label: str, is_oracle: bool) -> str:
    return f"{label} (oracle)" if is_oracle else label


@dataclass(frozen=True)
class BotPlan:
    label: str
    built_in: type[Bot] | None = None
    arguments: dict[str, Any] = field(default_factory=dict)
    """Those of the `built_in` class. A plan among them stands for the bot that it makes."""
    bindings: dict[str, Binding] = field(default_factory=dict)
    """If it is not built in, the designer's function for each decision."""
    new_mind: Callable[[], Any] | None = None
    otherwise: "BotPlan | None" = None
    file: tuple[Path, str] | None = None
    """The file that a worker must import before it can read this plan, and the module's name."""
    error: float = 0.0
    halftime: float = math.inf
    is_oracle: bool = False
    """Whether it sees every secret. It follows from the code, and then travels with the plan."""

    needs_python: ClassVar[bool] = False
    """Whether its games must be played in plain Python."""

    def __post_init__(self) -> None:
        if any(map(is_oracle, self._code)) or (self.otherwise and self.otherwise.is_oracle):
            object.__setattr__(self, "is_oracle", True)

    @property
    def _code(self) -> list[Any]:
        """The designer's functions, and their class or None."""
        return [*(function for function, _, _ in self.bindings.values()), getattr(self.new_mind, "func", None)]

    @property
    def title(self) -> str:
        """What to call it wherever its play is shown."""
        return titled(self.label, self.is_oracle)

    def make(self) -> Bot:
        if self.built_in is not None:
            bot = self.built_in(**{k: v.make() if isinstance(v, BotPlan) else v for k, v in self.arguments.items()})
        else:
            calls = {name: Call(function, list(given), at) for name, (function, given, at) in self.bindings.items()}
            otherwise = self.otherwise.make() if self.otherwise else None
            bot = ScriptedBot(calls, otherwise, self.new_mind, self.is_oracle)
        bot.label = self.label
        if self.error:
            bot = FallibleBot(bot, self.error, self.halftime)
            bot.label = self.label
        return bot

    def lightened(self) -> tuple["BotPlan", float]:
        """A plan that runs the same code, but briefly and repeatably; and how many times as long this one takes."""
        if self.otherwise is not None:
            otherwise, factor = self.otherwise.lightened()
            return replace(self, otherwise=otherwise), factor
        if self.built_in is None:
            return self, 1.0
        arguments, factor = self.built_in.lighten(self.arguments)
        return replace(self, arguments=arguments), factor

    @property
    def modules(self) -> set[str]:
        """Those that define its bot and the bots that this relies on."""
        code = [one for plan in self.with_helpers() for one in (plan.built_in, *plan._code)]
        return {module for one in code if (module := getattr(one, "__module__", None))}

    def with_helpers(self) -> Iterator["BotPlan"]:
        """This plan, and those of all the bots that its bot relies on."""
        yield self
        for helper in (self.otherwise, *self.arguments.values()):
            if isinstance(helper, BotPlan):
                yield from helper.with_helpers()
