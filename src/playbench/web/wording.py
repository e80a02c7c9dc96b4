"""Errors as a page shows them: with the words of its forms, in place of the API's fields, routes and tokens."""

import re
from collections.abc import Callable
from typing import Final

_REWORDINGS: Final[dict[str, str | Callable[[re.Match[str]], str]]] = {
    r"Say who you are first: .*": "Give your name or sign in first.",
    r"That token is not known, or has expired\.": "You have been signed out.",
    r" To watch bots play, use `playbench watch`\.": "",
    r'A coach advises the seat "me", and there is none\.': "A coach needs a seat to advise. Set one player to Me.",
    r"^seats\[(\d+)\]|^seats\.(\d+)": lambda found: f"Player {int(found[1] or found[2]) + 1}",
    r"^params\.(\w+)(: \1\b)?": lambda found: found[1].replace("_", " "),
    r"^elo_range(\.\d)?": "the range of Elo",
    r"^starts_at": "the start",
    r"^(clock\.)?([a-z]+(_[a-z]+)+)\b": lambda found: found[2].replace("_", " "),
    r": (Input|String) should": " must",
    r"'([a-z]+(_[a-z]+)+)'": lambda found: f"'{found[1].replace('_', ' ')}'",
}


def for_players(detail: str) -> str:
    """Return an error's sentences for a player.

    >>> for_players("least_karma: Input should be greater than or equal to 0.")
    'Least karma must be greater than or equal to 0.'
    """
    for pattern, words in _REWORDINGS.items():
        detail = re.sub(pattern, words, detail)
    return detail[:1].upper() + detail[1:]
