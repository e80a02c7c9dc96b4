"""Converting any value of a game to plain data that JSON can hold, or to a label."""

from collections import deque
from collections.abc import Mapping
from enum import Enum
from functools import cache
from numbers import Number
from types import ModuleType
from typing import Any, Final

from playbench.core.record import Record

SPECTATOR: Final = -1
"""The seat of someone who sees only what everyone sees."""

ORACLE: Final = -2
"""The seat of someone who sees everything."""

_PLAIN_TYPES: Final = frozenset({type(None), bool, int, float, str})
_UNSET = object()

force_attribute = object.__setattr__
"""Sets an attribute even on a frozen dataclass."""


def to_plain(value: Any, seat: int = SPECTATOR, _within: tuple[int, ...] = ()) -> Any:
    """Return `value` as `seat` sees it, made of dicts, lists, text and numbers.

    Players and parts describe themselves, through `_seen_from(seat)`. Other objects show the attributes whose
    names have no leading underscore; the oracle is shown those too. An object inside another of its class, such
    as a room's neighbour, shows only its words and numbers, or a map would have no end.
    """
    kind = type(value)
    if kind in _PLAIN_TYPES:
        return value
    if id(value) in _within:
        return "..."
    within = (*_within, id(value))
    if kind is list:  # the commonest cases come first, and spare a call for each word and number
        return [item if type(item) in _PLAIN_TYPES else to_plain(item, seat, within) for item in value]
    if kind is dict:
        return {
            label(key): item if type(item) in _PLAIN_TYPES else to_plain(item, seat, within)
            for key, item in value.items()
        }
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, (str, int, float)):
        return value
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, list | tuple | range | deque):
        return [to_plain(item, seat, within) for item in value]
    if isinstance(value, Mapping):
        return {label(key): to_plain(item, seat, within) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted((to_plain(item, seat, within) for item in value), key=_numbers_first)
    if isinstance(value, ModuleType) or (callable(value) and hasattr(value, "__name__")):
        return value.__name__
    if hasattr(type(value), "_seen_from"):
        describe = value._in_view_of if hasattr(type(value), "_in_view_of") else value._seen_from
        return to_plain(describe(seat), seat, within)
    if hasattr(type(value), "tolist"):  # NumPy's arrays and numbers
        return value.tolist()
    held = vars(value) if isinstance(value, Record) else {} if isinstance(value, Number) else attributes(value)
    if not held:
        return str(value) if _has_readable_str(value) else type(value).__name__
    is_nested = id(type(value)) in within
    return {
        name: to_plain(item, seat, (*within, id(type(value))))
        for name, item in held.items()
        if (seat == ORACLE or name[0] != "_") and (not is_nested or isinstance(item, str | int | float | Enum))
    }


def canonical(value: object) -> str:
    """Return text that is the same for equal values, in every process: a key to sort or compare anything by."""
    return repr(to_plain(value, ORACLE))


def label(value: Any) -> str:
    """Return what to call `value` in a sentence or on a button."""
    if type(value) is str:
        return value
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, int) or _defines_str(type(value)):
        return str(value)
    if isinstance(name := getattr(value, "name", None), str):
        return name
    if isinstance(value, list):
        return f"[{', '.join(map(label, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(label, value))})"
    plain = to_plain(value)
    if isinstance(plain, dict):
        return ", ".join(f"{name} {label(item)}" for name, item in plain.items())
    return label(plain) if isinstance(plain, list) else str(plain)


def attributes(thing: object) -> dict[str, Any]:
    """Return the attributes that are set on `thing` itself."""
    found = dict(getattr(thing, "__dict__", ()))
    kind: type = type(thing)
    for name in slots_of(kind):
        value = getattr(thing, name, _UNSET)
        if value is not _UNSET:
            found[name] = value
    return found


@cache
def slots_of(kind: type) -> tuple[str, ...]:
    names: list[str] = []
    for base in reversed(kind.__mro__):
        slots = vars(base).get("__slots__", ())
        names += [slots] if isinstance(slots, str) else slots
    return tuple(name for name in dict.fromkeys(names) if not name.startswith("__"))


def _defines_str(kind: Any) -> bool:
    return kind.__str__ is not object.__str__


def _has_readable_str(value: object) -> bool:
    return " at 0x" not in str(value)


def _numbers_first(value: object) -> tuple[float, str]:
    return (value, "") if isinstance(value, int | float) else (float("inf"), repr(value))
