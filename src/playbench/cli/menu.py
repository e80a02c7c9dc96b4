"""What a person may answer in the terminal, and what they mean by what they type."""

from collections.abc import Mapping
from typing import Any

from rich.console import Console

from playbench.bots.trees import loose
from playbench.core.decisions import Decision, checked_point
from playbench.core.errors import IllegalChoiceError, nearest
from playbench.core.serialize import label
from playbench.core.text import in_full
from playbench.terminal import say

HINT, QUIT = object(), object()

_COMMANDS = {"hint": HINT, "quit": QUIT, "exit": QUIT}


class Menu:
    """A decision's options or ranges, and after them any goals, each with its wording."""

    def __init__(self, decision: Decision, goals: Mapping[str, str]) -> None:
        self._decision = decision
        self._goals = goals
        self._names = [*decision.labels, *goals]
        self._numbered = not decision.ranges and not any(text.lstrip("-").isdigit() for text in decision.labels)

    def show(self, console: Console) -> None:
        for axis, (low, high) in self._decision.ranges.items():
            say(console, f"  {axis}: {label(low)} to {label(high)}")
        entries = [f"{at + 1}) " * self._numbered + text for at, text in enumerate(self._names)]
        count = len(self._decision.options)
        _list(console, entries[:count], [in_full(option) for option in self._decision.options])
        if self._goals:
            say(console, "or a goal:")
            _list(console, entries[count:], list(self._goals.values()))

    def understood(self, typed: str) -> Any:
        """An option's position, a point, a goal's name, `HINT` or `QUIT`. An entry outranks a command of its name."""
        word = typed.casefold()
        if word in _COMMANDS and word not in map(str.casefold, self._names):
            return _COMMANDS[word]
        if (at := self._entry(typed)) is not None:
            return at if at < len(self._decision.options) else self._names[at]
        if ranges := self._decision.ranges:
            try:
                numbers = [float(text) for text in typed.replace(",", " ").split()]
                return checked_point(self._decision.name, ranges, numbers)
            except ValueError:
                raise IllegalChoiceError(f"Type a number for each of: {', '.join(ranges)}.") from None
        raise IllegalChoiceError(f"That is not one of the options. {nearest(typed, self._names)}")

    def _entry(self, typed: str) -> int | None:
        """By its name, its number or its first letters."""
        for spelling in (str, str.casefold, loose):
            names = [spelling(name) for name in self._names]
            if spelling(typed) in names:
                return names.index(spelling(typed))
        if typed.isdigit():
            return int(typed) - 1 if self._numbered and typed in map(str, range(1, len(names) + 1)) else None
        begun = {name for name in self._names if typed and name.casefold().startswith(typed.casefold())}
        return self._names.index(begun.pop()) if len(begun) == 1 else None


def _list(console: Console, entries: list[str], details: list[str]) -> None:
    if any(details) or max(map(len, entries), default=0) > 20:
        for entry, detail in zip(entries, details, strict=True):
            say(console, f"  {entry}" + f"  ({detail})" * bool(detail))
    elif entries:
        say(console, "  " + "   ".join(entries))
