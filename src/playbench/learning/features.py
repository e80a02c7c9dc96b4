"""Plain data as a fixed number of numbers, in a layout that is found from samples of it."""

import math
from collections import Counter
from typing import Any, Protocol

MAX_FEATURE = 100.0
"""No feature lies further from 0. What was met in the samples lies within 1."""

_MAX_WORDS = 256
_MAX_KEYS = 1024
_MAX_CODES = 8
_MIN_PATTERNS = 17
_MAX_ORDERED_FEATURES = 128


class FeatureLayout(Protocol):
    """How some kind of value becomes a fixed number of features."""

    names: list[str]
    """What to add to the value's own name, for each of its features."""

    def write(self, value: Any, out: list[float], at: int) -> None:
        """Put the features of `value` into `out`, from `at` on, where there are zeros."""


def layout_of(samples: list[Any]) -> FeatureLayout:
    """Return a layout with a part for each kind of value among the samples."""
    numbers = [sample for sample in samples if isinstance(sample, int | float)]
    words = [sample for sample in samples if isinstance(sample, str)]
    lists = [sample for sample in samples if isinstance(sample, list | tuple)]
    dicts = [sample for sample in samples if isinstance(sample, dict)]
    parts: list[tuple[Any, FeatureLayout]] = []
    if numbers:
        parts.append((int | float, _NumberLayout(numbers)))
        codes = set(numbers)
        if 1 < len(codes) <= _MAX_CODES and all(type(code) is int for code in codes):
            parts.append((int, _OneHotLayout(sorted(codes))))
    if words:
        is_pattern = len(set(words)) >= _MIN_PATTERNS and len(set(map(len, words))) == 1 < len(words[0])
        parts.append((str, _row_of([list(word) for word in set(words)]) if is_pattern else _OneHotLayout(words)))
    if lists:
        parts += [(list | tuple, part) for part in _list_parts(lists)]
    if dicts:
        parts.append((dict, DictLayout(dicts)))
    if any(sample is None for sample in samples):
        parts.append((type(None), _NoneLayout()))
    return _UnionLayout(parts)


def _list_parts(lists: list[Any]) -> list[FeatureLayout]:
    row = _row_of(lists)
    if len(set(map(len, lists))) == 1 and row.length:
        return [row]
    items = [item for sample in lists for item in sample]
    if len(set(map(repr, items))) > _MAX_WORDS:
        return [_LengthLayout(row.length), row]
    order = row if len(row.names) <= _MAX_ORDERED_FEATURES else _LastItemLayout(row.item)
    return [_LengthLayout(row.length), _CountsLayout(lists), order]


def _row_of(lists: list[Any]) -> "ListLayout":
    """Return a layout that all positions share, so that what was met in one cell of a grid is known in every cell."""
    return ListLayout(layout_of([item for sample in lists for item in sample]), max(map(len, lists)))


class _UnionLayout:
    """Several layouts side by side. Each is written only for its own kind of value."""

    def __init__(self, parts: list[tuple[Any, FeatureLayout]]) -> None:
        self._parts = parts
        self.names = [name for _, part in parts for name in part.names]

    def write(self, value: Any, out: list[float], at: int) -> None:
        for kind, part in self._parts:
            if isinstance(value, kind):
                part.write(value, out, at)
            at += len(part.names)


class _NoneLayout:
    names = [" is None"]

    def write(self, value: None, out: list[float], at: int) -> None:
        out[at] = 1.0


class _NumberLayout:
    names = [""]

    def __init__(self, samples: list[float]) -> None:
        self._scale = max((abs(sample) for sample in samples if abs(sample) < math.inf), default=0) or 1

    def write(self, value: float, out: list[float], at: int) -> None:
        if abs(value) <= int(MAX_FEATURE) * self._scale:
            out[at] = value / self._scale
        elif value == value:  # which NaN is not
            out[at] = MAX_FEATURE if value > 0 else -MAX_FEATURE


class _OneHotLayout:
    """A one-hot encoding: a feature for each of the commonest values, and one for all others."""

    def __init__(self, samples: list[Any]) -> None:
        times = Counter(samples)
        words = sorted(sorted(times, key=lambda word: (-times[word], word))[:_MAX_WORDS])
        self._places = {word: place for place, word in enumerate(words)}
        self.names = [*(f"={word}" for word in words), " is other"]

    def write(self, value: Any, out: list[float], at: int) -> None:
        out[at + self._places.get(value, len(self._places))] = 1.0


class DictLayout:
    """A dict, in which a missing key counts as None."""

    def __init__(self, samples: list[dict[str, Any]]) -> None:
        keys = list(dict.fromkeys(key for sample in samples for key in sample))[:_MAX_KEYS]
        self._fields = {key: layout_of([sample.get(key) for sample in samples]) for key in keys}
        self.names = [f".{key}{name}" for key, field in self._fields.items() for name in field.names]

    def write(self, value: dict[str, Any], out: list[float], at: int) -> None:
        for key, field in self._fields.items():
            field.write(value.get(key), out, at)
            at += len(field.names)


class ListLayout:
    """The first `length` items of a list, by position."""

    def __init__(self, item: FeatureLayout, length: int) -> None:
        self.item = item
        self.length = length
        self.names = [f"[{position}]{name}" for position in range(length) for name in item.names]

    def write(self, value: list[Any], out: list[float], at: int) -> None:
        for position, item in enumerate(value[: self.length]):
            self.item.write(item, out, at + position * len(self.item.names))


class _LastItemLayout:
    def __init__(self, item: FeatureLayout) -> None:
        self._item = item
        self.names = [f"[-1]{name}" for name in item.names]

    def write(self, value: list[Any], out: list[float], at: int) -> None:
        if value:
            self._item.write(value[-1], out, at)


class _LengthLayout:
    names = [" length"]

    def __init__(self, max_length: int) -> None:
        self._number = _NumberLayout([max_length])

    def write(self, value: list[Any], out: list[float], at: int) -> None:
        self._number.write(len(value), out, at)


class _CountsLayout:
    """How often a list holds each item, wherever it stands."""

    def __init__(self, lists: list[Any]) -> None:
        items = {repr(item): item for sample in lists for item in sample}
        self._places = {key: place for place, key in enumerate(sorted(items, key=lambda key: (len(key), key)))}
        self._number = _NumberLayout([times for sample in lists for times in Counter(map(repr, sample)).values()])
        self.names = [*(f" has {key}" for key in self._places), " has other"]

    def write(self, value: list[Any], out: list[float], at: int) -> None:
        for place, times in Counter(self._places.get(repr(item), len(self._places)) for item in value).items():
            self._number.write(times, out, at + place)
