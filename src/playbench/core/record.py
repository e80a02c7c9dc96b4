"""A card, or any other row of a sheet: named values that never change."""

import re
from collections.abc import Iterator
from typing import Any, NoReturn

from playbench.core.errors import RulesError, nearest


class Record:
    """A card, or any other row of a sheet, whose values are read as `card.hit_points` or `card["Hit points"]`.

    To make one in code, write `Record(name="Imp", cost=2)`. Records with equal values are equal. A record cannot be
    changed, because all the games of a run share it. It has no methods, so a column may be called anything, and
    `vars(card)` gives its values as a dict.
    """

    __slots__ = ("__dict__", "_source")
    _source: str

    def __init__(self, _source: str = "", /, **values: Any) -> None:
        object.__setattr__(self, "_source", _source)
        vars(self).update(values)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise AttributeError(self._describe_missing(name), name=None)

    def __getitem__(self, heading: str) -> Any:
        """Return the value under a heading."""
        for name in (heading, identifier(heading)):
            if name in vars(self):
                return vars(self)[name]
        raise RulesError(self._describe_missing(heading))

    def __contains__(self, heading: str) -> bool:
        """Return whether the record has a column with this heading."""
        return heading in vars(self) or identifier(heading) in vars(self)

    def __iter__(self) -> Iterator[str]:
        """Go through the names of the record's attributes."""
        return iter(vars(self))

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise RulesError(
            f"{self} cannot be changed, because every game shares it. Keep {name!r} on the game or a "
            f"player, or make a new card: Record(**vars(card) | {{{name!r}: ...}})."
        )

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Record) and vars(self) == vars(other))

    def __hash__(self) -> int:
        return hash(frozenset(pair for pair in vars(self).items() if isinstance(pair[1], str | int | float)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Record, (self._source,), vars(self)

    def __repr__(self) -> str:
        return f"Record({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"

    def __str__(self) -> str:
        for label in ("name", "title", "id"):
            if vars(self).get(label, "") != "":
                return str(vars(self)[label])
        return repr(self)

    def _describe_missing(self, name: str) -> str:
        return f"{self._source or self} has no column {name!r}. {nearest(name, vars(self))}"


def identifier(heading: str) -> str:
    """Return the attribute that a heading stands for: "Hit Points" is `hit_points`."""
    return re.sub(r"\W+", "_", heading.casefold()).strip("_")
