"""Marking a function or class as a bot that plays any game."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar, overload

from playbench.core.declarations import declare_oracle, summary_of

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Badge:
    title: str
    description: str
    icon: str = ""


_BADGES: dict[tuple[str, str], Badge] = {}  # by module and name


@overload
def bot(code: F, /) -> F: ...
@overload
def bot(*, title: str = ..., icon: str = ..., oracle: bool = ...) -> Callable[[F], F]: ...
def bot(code: Any = None, /, *, title: str = "", icon: str = "", oracle: bool = False) -> Any:
    """Declare a custom bot: a function written like a strategy, or a class with such a method `choose`.

    Its docstring describes it, and `icon` is an emoji. An `oracle` sees every secret, and is labelled so.
    """
    if code is None:
        return partial(bot, title=title, icon=icon, oracle=oracle)
    if oracle:
        declare_oracle(code)
    _BADGES[code.__module__, code.__name__] = Badge(title or code.__name__, summary_of(code), icon)
    return code


def is_custom_bot(code: Any) -> bool:
    return callable(code) and (getattr(code, "__module__", ""), getattr(code, "__name__", "")) in _BADGES


def badge_of(code: Any, name: str) -> Badge:
    return _BADGES[code.__module__, code.__name__] if is_custom_bot(code) else Badge(name, summary_of(code))
