"""The exceptions, sorted by whose mistake they are, and helpers for their messages."""

import re
import shlex
import sys
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Self

_MAX_NAMES_LISTED = 12


class PlaybenchError(Exception):
    """The base class of Playbench's errors. The message explains the mistake in full."""


class InputError(PlaybenchError):
    """A name, option or file that cannot be used. Commands exit with status 2."""


class RulesError(PlaybenchError):
    """The rules or a strategy did something that cannot be done. Commands exit with status 1."""

    _culprit: object = None

    def _blame_on(self, function: object) -> Self:
        """Name the designer's function that is at fault, when it has returned and so is not in the traceback."""
        self._culprit = function
        return self


class IllegalChoiceError(RulesError):
    """An answer that is not among the options, or lies outside the ranges."""


class EndlessGameError(RulesError):
    """A game ran past its `max_rounds` or `max_decisions`."""


class ReplayError(RulesError):
    """Given the same answers, the rules did not ask the same questions."""


class CannotRedealError(RulesError):
    """A secret does not say what else it might have been."""


class UnsolvableError(RulesError):
    """The solver has tried everything, and nothing wins."""


class SearchLimitError(RulesError):
    """The solver has given up before it could tell whether anything wins."""


class StopRollout(BaseException):
    """Unwinds the rules of a rollout. It is not an `Exception`, so that `except Exception` lets it pass."""


def command_line(words: Iterable[str]) -> str:
    """Return a command as the user can paste it into this system's shell. On Windows, that has no single quotes."""
    if sys.platform != "win32":
        return shlex.join(words)
    return " ".join(
        word if re.fullmatch(r"[\w+=:,./\\-]+", word) else '"{}"'.format(word.replace('"', '""')) for word in words
    )


def nearest(name: str, known: Iterable[str]) -> str:
    """Return a sentence to follow "there is no such name": the likely spellings, or else the choices.

    >>> nearest("hlod", ["hold", "random"])
    "Did you mean 'hold'?"
    >>> nearest("30", ["1", "2", "3"])
    'Choose from 1 to 3.'
    """
    spellings = {other.casefold(): other for other in known}
    if not spellings:
        return "There are none."
    numbers = sorted(int(other) for other in spellings if re.fullmatch(r"-?[0-9]{1,18}", other))
    if len(numbers) == len(spellings) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"Choose from {numbers[0]} to {numbers[-1]}."
    close = [] if name.isdigit() and numbers else get_close_matches(name.casefold(), spellings, n=3)
    if close:
        return f"Did you mean {' or '.join(repr(spellings[match]) for match in close)}?"
    quoted = [repr(other) for other in spellings.values()]
    more = ", ..." if len(quoted) > _MAX_NAMES_LISTED else "."
    return f"Choose from {', '.join(quoted[:_MAX_NAMES_LISTED])}{more}"
