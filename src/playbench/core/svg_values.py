"""Writing a picture's values in SVG. Each is checked or escaped, so nothing that a game gives can become markup."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from html import escape
from typing import Final

from playbench.core.errors import RulesError, nearest
from playbench.core.serialize import label, to_plain

_MAX_MOTION_SECONDS: Final = 60
_MAX_MOMENTS: Final = 10_000

_COLOUR: Final = re.compile(r"#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})|[a-z]+|(rgb|hsl)a?\([0-9.,%/ -]+\)", re.I | re.A)
_PATH: Final = re.compile(r"\s*m[mlhvcsqtaze0-9.,+\s-]*", re.I | re.A)
_NOT_XML: Final = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NAMED_KEYS: Final = ("space", "up", "down", "left", "right")


def number(name: str, value: float) -> str:
    try:
        is_finite = math.isfinite(value)
    except (TypeError, OverflowError):
        is_finite = False
    if not is_finite:
        raise RulesError(f"A picture's {name} must be a finite number, not {value!r}.")
    return f"{float(value) + 0.0:.6g}"  # adding 0 drops the sign of -0


def length(name: str, value: float) -> str:
    written = number(name, value)
    if value < 0:
        raise RulesError(f"A picture's {name} cannot be negative, as {value!r} is.")
    return written


def colour(name: str, value: object) -> str:
    if not isinstance(value, str) or not _COLOUR.fullmatch(value):
        raise RulesError(f"A picture's {name} must be a colour, such as 'teal', '#0a8' or 'none', not {value!r}.")
    return value


def path(commands: object) -> str:
    if not isinstance(commands, str) or not _PATH.fullmatch(commands):
        raise RulesError(f"A picture's path must be SVG path commands, as in 'M 0 0 L 10 5', not {commands!r}.")
    return " ".join(commands.split())


def key(value: object) -> str:
    if not isinstance(value, str) or not (value in _NAMED_KEYS or (len(value) == 1 and value.strip().isprintable())):
        raise RulesError(f"A picture's key must be one character, or one of {', '.join(_NAMED_KEYS)}; not {value!r}.")
    return text(value.lower().strip() or "space")


def data(name: str, value: object) -> str:
    """Return `value` as escaped JSON, in the form that it has in a view."""
    try:
        return escape(json.dumps(to_plain(value), allow_nan=False))
    except ValueError:
        raise RulesError(f"A picture's {name} can hold only finite numbers, not {value!r}.") from None


def motion(moments: Iterable[Mapping[str, float]], at_rest: Mapping[str, float]) -> str:
    """Return each moment's time and then its values, by default those `at_rest`, with semicolons between moments."""
    rows: list[str] = []
    latest = 0.0
    for moment in moments if isinstance(moments, Iterable) else [moments]:
        if not isinstance(moment, Mapping) or "time" not in moment:
            raise RulesError(
                f"A picture's motion is a list of dicts like {{'time': 0.5, 'x': 20}}, but has {moment!r}."
            )
        if unknown := [name for name in moment if name != "time" and name not in at_rest]:
            raise RulesError(f"A picture's motion has no {unknown[0]!r}. {nearest(str(unknown[0]), at_rest)}")
        row = [length("time", moment["time"]), *(number(name, moment.get(name, at_rest[name])) for name in at_rest)]
        if moment["time"] < latest:
            raise RulesError(f"A picture's motion cannot go back in time, from {latest!r} to {moment['time']!r}.")
        if (latest := moment["time"]) > _MAX_MOTION_SECONDS or len(rows) == _MAX_MOMENTS:
            raise RulesError(
                f"A picture's motion may last {_MAX_MOTION_SECONDS} seconds and have {_MAX_MOMENTS:,} moments."
            )
        rows.append(" ".join(row))
    return ";".join(rows)


def text(words: object) -> str:
    return escape(_NOT_XML.sub("\ufffd", label(words)))


def title(words: object) -> str:
    written = text(words)
    return f"<title>{written}</title>" if written else ""
