"""Reading an object's attributes, whether its class is plain or slotted."""

from functools import cache
from typing import Any

_UNSET = object()

force_attribute = object.__setattr__
"""Sets an attribute even on a frozen dataclass."""


def attributes(thing: object) -> dict[str, Any]:
    """The attributes that are set on `thing` itself."""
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
