"""What our page makes of a survey's question: the answers that it offers, and when it is shown.

It follows `web/static/lab/survey.js`.
"""

import math
import re
from typing import Any, Final, NamedTuple

from playbench.core.errors import InputError

Question = dict[str, Any]

CHOOSING: Final = ("radiogroup", "dropdown", "checkbox")
TYPES: Final = ("text", "comment", *CHOOSING, "rating", "boolean", "matrix", "html")

_LONGEST_SCALE: Final = 1001
_COMPARISON: Final = re.compile(r"""\s*\{([^}]+)\}\s*(==|=|!=|<>|contains)\s*['"]?([^'"{}]*?)['"]?\s*""")


class Comparison(NamedTuple):
    name: str
    value: str
    is_negated: bool


def comparison_in(question: Question) -> Comparison | None:
    """Its `visibleIf`, unless it has none that our page can follow."""
    found = _COMPARISON.fullmatch(str(question.get("visibleIf", "")))
    return Comparison(found[1], found[3], found[2] in ("!=", "<>")) if found else None


def goodness_span(question: Question) -> tuple[float, float]:
    """It is asked of those whose score is at least the first, and less than the second."""
    return _number(question, "goodnessGE", -math.inf), _number(question, "goodnessLT", math.inf)


def fields_of(question: Question) -> list[tuple[str, list[str] | None]]:
    """The name under which each of its answers is saved, with the values on offer; or None, for typed text."""
    kind, name = question.get("type"), str(question["name"])
    if kind in CHOOSING:
        values = _values(question, "choices") + ["none"] * _has(question, "None")
        return [(name, [*values, "other"]), (f"{name}-Comment", None)] if _has(question, "Other") else [(name, values)]
    if kind == "matrix":
        return [(f"{name}.{row}", _values(question, "columns")) for row in _values(question, "rows")]
    if kind == "rating":
        return [(name, _values(question, "rateValues") if "rateValues" in question else _scale(question))]
    return [] if kind == "html" else [(name, ["true", "false"] if kind == "boolean" else None)]


def as_ticked(value: str) -> str:
    """Ticks are joined by semicolons, so none may hold one."""
    return value.replace(";", ",")


def _has(question: Question, item: str) -> bool:
    return bool(question.get(f"has{item}") or question.get(f"show{item}Item"))


def _values(question: Question, key: str) -> list[str]:
    if not isinstance(items := question.get(key), list) or not items:
        raise InputError(f'a {question["type"]} needs a list of "{key}", and it has none.')
    values = [item.get("value") if isinstance(item, dict) else item for item in items]
    if not all(isinstance(value, str | int | float) and value != "" for value in values):
        raise InputError(f'each of its "{key}" must be a text or a number, or have one as its "value".')
    return list(map(_spelt, values))


def _scale(question: Question) -> list[str]:
    low, high, step = (_number(question, *one) for one in (("rateMin", 1), ("rateMax", 5), ("rateStep", 1)))
    if not (step > 0 and 1 <= (steps := (high - low) / step) < _LONGEST_SCALE):
        raise InputError(f'"rateMin", "rateMax" and "rateStep" must give a scale of 2 to {_LONGEST_SCALE:,} points.')
    return [_spelt(low + number * step) for number in range(int(steps) + 1)]


def _number(question: Question, key: str, default: float) -> float:
    if not isinstance(number := question.get(key, default), int | float):
        raise InputError(f'"{key}" must be a number, without quotes.')
    return number


def _spelt(value: object) -> str:
    """As JavaScript does."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
