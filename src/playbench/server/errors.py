"""Why a request is refused, and the checks on text that people type."""

import hashlib
import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from playbench.core.errors import InputError, PlaybenchError

# Why a request was refused. Anyone may be shown these messages, so none holds a secret. Bad input is `InputError`.


class UnknownUserError(PlaybenchError):
    """The caller has not said who they are, or not truly."""


class ForbiddenError(PlaybenchError):
    """The caller may not do that."""


class NotFoundError(PlaybenchError):
    """There is no such table, step or user."""


class ConflictError(PlaybenchError):
    """It cannot be done as things now stand: the move is stale, say, or the table is full."""


class TooOftenError(PlaybenchError):
    """A stated rate or number was exceeded."""


class StoppingError(PlaybenchError):
    """The server is shutting down, through no fault of the rules."""


class EngineError(PlaybenchError):
    """A table's rules threw, overran their time or returned junk. The details may hold secrets, and are for the log."""

    def __init__(self, message: str, details: str = "") -> None:
        super().__init__(message)
        self.details = details or message


class DiskFullError(PlaybenchError):
    """The database's disk has no room left."""


# Checks on the text that players type. It is stored as typed, and escaped wherever it is shown.


LONGEST_NAME = 30

_PATH = re.compile(r"[/\\~]|\.\.|^\s*[A-Za-z]:(?!\w*=)\w*\.\w")
_UNPRINTABLE = ("Cc", "Cs")
_DIRECTIONS = re.compile("[\u202a-\u202e\u2066-\u2069]")


def cleaned(text: str, what: str, longest: int, *, lines: bool = False) -> str:
    """`text` without control characters, or those that would turn the text around it backwards."""
    if len(text) > longest:
        raise InputError(f"{what} may have up to {longest:,} characters, not {len(text):,}.")
    kept = "".join(one for one in text if one in "\n\t" or unicodedata.category(one) not in _UNPRINTABLE)
    kept = _DIRECTIONS.sub("", kept)
    return kept if lines else " ".join(kept.split())


def checked_name(name: str) -> str:
    name = cleaned(name, "A name", LONGEST_NAME)
    if not any(unicodedata.category(one)[0] in "LNPS" for one in name):
        raise InputError("A name cannot be blank.")
    return name


def folded(name: str) -> str:
    """What is the same in two names that a reader would take for one."""
    visible = (one for one in unicodedata.normalize("NFKC", name) if unicodedata.category(one) != "Cf")
    return "".join(visible).casefold()


def digest(token: str) -> str:
    """What is stored in place of a token."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def refuse_paths(value: Any, what: str) -> None:
    """A parameter or a bot's argument may name a file, and players must not reach the server's files that way."""
    if isinstance(value, str) and _PATH.search(value):
        raise InputError(
            f"{what} cannot name a file's path on a server, as {value!r} seems to, unless the game offers that file."
        )
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        refuse_paths(item, what)


def unoffered(params: Mapping[str, Any], choices: Mapping[str, list[Any]]) -> list[Any]:
    """The values that are a player's own words, rather than picked from the game's."""
    return [value for name, value in params.items() if value not in choices.get(name, ())]
