"""`Look`: what a value of one copy of a game looks like, by which to know the same value in another copy."""

from collections import deque
from enum import Enum
from typing import Any, Final

from playbench.core.copying import is_atom
from playbench.core.game import Game
from playbench.core.part import Part
from playbench.core.player import Player
from playbench.core.record import Record
from playbench.core.serialize import SPECTATOR
from playbench.core.view import attribute_items

_MAX_DEPTH: Final = 6
"""Objects may refer to each other without end, as the rooms of a map do."""


class Look:
    """What all can see of a value, as it is now. Nothing of a deck, a hand, a secret or dice is in it."""

    def __init__(self, value: Any) -> None:
        self.is_plain = _is_plain(value, 0)
        """Whether the value is equal to its copies, so that it needs no description."""
        self._value = _copy_plain(value) if self.is_plain else value
        self._description = None if self.is_plain else _describe(value, 0)

    def fits(self, value: Any) -> bool:
        return bool(value == self._value if self.is_plain else _describe(value, 0) == self._description)

    def position_in(self, items: list[Any]) -> int:
        """Return the position of an item that looks so, or -1."""
        if self._value in items:
            position = items.index(self._value)
            if self.is_plain or self.fits(items[position]):
                return position
        if not self.is_plain:
            for position in range(len(items)):
                if self.fits(items[position]):
                    return position
        return -1

    def holds(self, card: Any) -> bool:
        """Return whether this is a card, or has it as an item or a field."""
        mine, its = _describe(self._value, 0), _describe(card, 0)
        return bool(mine == its or its in _fields_of(mine))

    def names(self, card: "Look") -> bool:
        """Return whether this holds a card, or is one of its fields, as a rank, a suit or a name is."""
        return self.holds(card._value) or card.holds(self._value)

    def said_of(self, player: Player) -> list[Any]:
        """Return the descriptions of whatever follows a player in some words, or is kept under that player."""
        return _following(_describe(self._value, 0) if self.is_plain else self._description, player)


def is_among(value: Any, descriptions: list[Any]) -> bool:
    """Return whether a value is one of those that `Look.said_of` has found, itself or as a word of a text."""
    description = _describe(value, 0)
    return description in descriptions or (type(value) is int and str(value) in descriptions)


def _following(description: Any, player: Player) -> list[Any]:
    if isinstance(description, str):
        return [word.strip(".,:;!?") for word in description.partition(player.name)[2].split()]
    found: list[Any] = []
    if isinstance(description, (tuple, frozenset)):
        is_after = False
        for item in description:
            if isinstance(description, tuple) and item in (("seat", player.seat), player.name):
                is_after = True
            elif is_after and not (isinstance(item, tuple) and item[:1] == ("seat",)):
                found.append(item)
            else:
                is_after = False
                found += _following(item, player)
    return found


def _fields_of(description: Any) -> list[Any]:
    if isinstance(description, frozenset):
        return [entry[1] for entry in description if isinstance(entry, tuple) and len(entry) == 2]
    return list(description) if isinstance(description, tuple) else []


def _is_plain(value: Any, depth: int) -> bool:
    if is_atom(value) or isinstance(value, (Record, Enum)):
        return True
    if depth == _MAX_DEPTH:
        return False
    if type(value) is dict:
        return all(_is_plain(key, depth + 1) and _is_plain(item, depth + 1) for key, item in value.items())
    if isinstance(value, tuple) or type(value) in (list, set, frozenset):
        return all(is_atom(item) or _is_plain(item, depth + 1) for item in value)
    return False


def _copy_plain(value: Any) -> Any:
    if type(value) is list:
        return [_copy_plain(item) for item in value]
    if type(value) is tuple:
        return tuple([_copy_plain(item) for item in value])
    if type(value) is dict:
        return {key: _copy_plain(item) for key, item in value.items()}
    return value.copy() if type(value) is set else value


def _describe(value: Any, depth: int) -> Any:
    """Return a hashable description, which is the same for a value and its copies."""
    if is_atom(value) or isinstance(value, Enum):
        return value
    if isinstance(value, Player):
        return "seat", value.seat
    if depth == _MAX_DEPTH or isinstance(value, (Part, Game)) or callable(value):
        return None
    if isinstance(value, (list, tuple, deque, range)):
        return tuple([_describe(item, depth + 1) for item in value])
    if isinstance(value, (set, frozenset)):
        return frozenset([_describe(item, depth + 1) for item in value])
    if isinstance(value, dict):
        return frozenset([(_describe(key, depth + 1), _describe(item, depth + 1)) for key, item in value.items()])
    if isinstance(value, Record):
        named = list(vars(value).items())
    elif hasattr(value, "_seen_from"):
        return _describe(value._seen_from(SPECTATOR), depth + 1)
    elif hasattr(value, "tolist"):  # NumPy's arrays and numbers
        return _describe(value.tolist(), depth + 1)
    else:
        named = attribute_items(value)
    return frozenset([(name, _describe(item, depth + 1)) for name, item in named if name[0] != "_"])
