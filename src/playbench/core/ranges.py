"""Checking the question and the answer of a continuous decision."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

from playbench.core.errors import IllegalChoiceError, RulesError

Ranges = dict[str, tuple[float, float]]


def checked_ranges(name: str, ranges: Any) -> Ranges:
    try:
        checked = {axis: (float(low), float(high)) for axis, (low, high) in ranges.items()}
    except (AttributeError, TypeError, ValueError):
        checked = {}
    if not checked or not all(-math.inf < low <= high < math.inf for low, high in checked.values()):
        raise RulesError(f"The decision {name!r} needs ranges such as {{'angle': (0, 360)}}, not {ranges!r}.")
    return checked


def checked_point(name: str, ranges: Ranges, answer: Any) -> dict[str, float]:
    """`answer` as a number for each range. It may come as a dict, as numbers in order, or as the one number."""
    point = answer
    if not isinstance(answer, Mapping):
        numbers = answer if isinstance(answer, list | tuple) else [answer]
        point = dict(zip(ranges, numbers, strict=True)) if len(numbers) == len(ranges) else {}
    if point.keys() != ranges.keys():
        raise IllegalChoiceError(f"The decision {name!r} needs a number for {', '.join(ranges)}, not {answer!r}.")
    for axis, (low, high) in ranges.items():
        if not isinstance(point[axis], Real) or not low <= point[axis] <= high:
            raise IllegalChoiceError(
                f"In the decision {name!r}, {axis} must lie from {low:g} to {high:g}, and {point[axis]!r} does not."
            )
    return {axis: float(point[axis]) for axis in ranges}
