"""Explanations of a bot's last choice, as plain data for the simulator to draw.

A bot, or the `Suggestion` that a strategy returned, may have two methods. `_explanation()` gives the data, whose `kind`
says how to draw it. `_training()` says how the bot is learning, in words that follow its name. Nothing is worked out
until they are called, so a playtest pays nothing.
"""

from collections.abc import Iterator
from typing import Any


def delegates(bot: Any) -> Iterator[Any]:
    """Yield the bot, those that it passed its last decision on to, and the answer if a strategy gave it."""
    while bot is not None:
        yield bot
        if getattr(bot, "_slipped", False):
            return
        if getattr(bot, "_last_call", None) is not None:
            yield bot._last_answer
            return
        bot = getattr(bot, "_inner", None) or getattr(bot, "_otherwise", None)


def explanation_of(bot: Any) -> dict[str, Any] | None:
    """Return the data behind a bot's last choice, or None if it has only a confidence and a reason."""
    return next(_call_on_delegates(bot, "_explanation"), None)


def training_of(bot: Any) -> list[str]:
    """Return the notes on how a bot is learning, each in words that follow its name."""
    notes = [note for note in _call_on_delegates(bot, "_training") if note]
    for delegate in delegates(bot):
        if (halftime := getattr(delegate, "_halftime", 0)) and halftime < float("inf"):
            notes.append(f"is in training: its slips halve every {halftime:g} decisions")
        if getattr(delegate, "_last_call", None) is not None and delegate.memory:
            notes.append("may learn as it plays: it keeps a memory of this game")
    return notes


def _call_on_delegates(bot: Any, method: str) -> Iterator[Any]:
    return (getattr(delegate, method)() for delegate in delegates(bot) if hasattr(type(delegate), method))
