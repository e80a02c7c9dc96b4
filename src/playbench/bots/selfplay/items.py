"""The words and the fields of single items: cards, numbers, texts, players and a game's own objects."""

import inspect
import sys
from collections.abc import Callable
from enum import Enum
from functools import cached_property, lru_cache
from types import SimpleNamespace
from typing import Any, Final, TypeVar, cast

from playbench.bots.selfplay.facts import (
    ITSELF,
    NO_RANK,
    NO_WORD,
    NUMBER,
    ONE,
    PRICE,
    SIZE,
    amount_of,
    extend,
    hash_text,
    word_of_number,
)
from playbench.core.declarations import SETTINGS, TRACKER_PREFIX, is_constant
from playbench.core.player import Player
from playbench.core.record import Record
from playbench.core.serialize import label
from playbench.core.view import attribute_items

_MAX_WORD_LENGTH: Final = 24
"""A card's longer texts are its rules, which its name stands for."""
_MAX_TUPLE_LENGTH: Final = 24
_MAX_CACHED: Final = 20_000

_NAME_FIELDS: Final = ("name", "title", "id")
_RANK_FIELDS: Final = ("rank", "value", "number", "strength", "power", "level")

_PLAYER: Final = hash_text(":player")
_NOTHING: Final = hash_text(":nothing")
_ANY_NUMBER: Final = hash_text(":any number")
"""The word that all plain numbers share, by which they are compared."""

F = TypeVar("F", bound=Callable[..., Any])


def _cached_by_class(function: F) -> F:
    """Like `lru_cache`, whose annotations do not take a class as an argument."""
    return cast(F, lru_cache(maxsize=4096)(function))


class ItemReader:
    """Describes items as one seat sees them. What it has cached makes no difference to that."""

    def __init__(self) -> None:
        self.seat = 0
        self.players = 1
        self._hashes: dict[str, int] = {}
        self._fields_by_value: dict[Any, list[int]] = {}
        self._fields_by_id: dict[int, tuple[object, list[int]]] = {}

    def hash(self, text: str) -> int:
        known = self._hashes.get(text)
        if known is None:
            if len(self._hashes) > _MAX_CACHED:
                self._hashes.clear()
            known = self._hashes[text] = hash_text(text)
        return known

    def word_of_seat(self, seat: int) -> int:
        """Return the word for a player, who is known by how many seats on they sit."""
        steps = seat - self.seat
        return extend(_PLAYER, steps if steps >= 0 else steps + self.players)

    def word(self, value: Any) -> int:
        """Return the word that stands for a value. A card's is that of its name."""
        if type(value) is str:
            return self.hash(value)
        if isinstance(value, Enum):
            return self.hash(value.name or "")
        if isinstance(value, (int, float)):
            return word_of_number(amount_of(value) // ONE)
        if isinstance(value, Player):
            return self.word_of_seat(value.seat)
        if value is None:
            return _NOTHING
        if type(value) is tuple or isinstance(value, list):
            word = SIZE
            for item in value[:_MAX_TUPLE_LENGTH]:
                word = extend(word, SIZE if isinstance(item, list) else self.word(item))
            return word
        return self.hash(str(value)) if isinstance(value, str) else self.fields(value)[1]

    def fields(self, item: Any) -> list[int]:
        """Return the records of an item's fields, of which `ITSELF` is the first. Do not change the list."""
        if isinstance(item, Player):
            return [ITSELF, self.word_of_seat(item.seat), ONE, NO_RANK]
        if item is None or is_key(item):
            fields = self._fields_by_value.get(item)
            if fields is None:
                if len(self._fields_by_value) > _MAX_CACHED:
                    self._fields_by_value.clear()
                fields = self._fields_by_value[item] = self._find_fields(item)
            return fields
        known = self._fields_by_id.get(id(item))
        if known is not None:
            return known[1]
        fields = self._find_fields(item)
        if is_frozen(type(item)) and all(_is_flat(value) for _, value in public_fields(item)):
            if len(self._fields_by_id) > _MAX_CACHED:
                self._fields_by_id.clear()
            self._fields_by_id[id(item)] = item, fields  # holding the item keeps its id from being reused
        return fields

    def _find_fields(self, item: Any) -> list[int]:
        if item is None or isinstance(item, (str, Enum, list)):
            return [ITSELF, self.word(item), ONE, NO_RANK]
        if isinstance(item, (int, float)):
            amount = amount_of(item)
            fields = [ITSELF, self.word(item), ONE, NO_RANK]
            return [*fields, NUMBER, NO_WORD, amount, NO_RANK, SIZE, _ANY_NUMBER, ONE, amount // ONE]
        named = public_fields(item)
        if named:
            word = self.word(item) if type(item) is tuple else self._identity(named)
            return [ITSELF, word, ONE, NO_RANK, *self._named_fields(named)]
        if hasattr(item, "tolist"):  # one of NumPy's numbers
            return self._find_fields(item.tolist())
        return [ITSELF, _NOTHING if is_games_own(type(item)) else self.hash(label(item)), ONE, NO_RANK]

    def _named_fields(self, named: list[tuple[str, Any]]) -> list[int]:
        """Return an object's numbers, words and amounts. Its rank goes with each word, so that suits are compared."""
        fields: list[int] = []
        rank, has_words = _rank_among(named), False
        for name, value in named:
            key = self.hash(name)
            if isinstance(value, (Player, Enum)) or (isinstance(value, str) and 0 < len(value) <= _MAX_WORD_LENGTH):
                if name not in _NAME_FIELDS:
                    fields += [key, self.word(value), ONE, rank]
                    has_words = True
            elif isinstance(value, (int, float)) and value:
                fields += [key, NO_WORD, amount_of(value), NO_RANK]
            elif isinstance(value, (tuple, dict)):
                fields += self._amounts(key, value)
        if rank != NO_RANK:
            fields += [NUMBER, word_of_number(rank), ONE, NO_RANK] if has_words else [SIZE, _ANY_NUMBER, ONE, rank]
        return fields

    def _amounts(self, key: int, amounts: Any) -> list[int]:
        """Return a field that lists words, or that gives an amount of each, as a price does."""
        fields: list[int] = []
        for entry in amounts.items() if isinstance(amounts, dict) else amounts:
            if isinstance(entry, (str, Enum)):
                fields += [key, self.word(entry), ONE, NO_RANK]
            elif type(entry) is tuple and len(entry) == 2 and _is_flat(entry) and isinstance(entry[1], (int, float)):
                fields += [key, self.word(entry[0]), amount_of(entry[1]), PRICE]
        return fields

    def _identity(self, named: list[tuple[str, Any]]) -> int:
        """Return the word for an object: that of its name, or else a hash of its words and numbers in any order."""
        for wanted in _NAME_FIELDS:
            for name, value in named:
                if name == wanted and isinstance(value, str) and value:
                    return self.hash(value)
        total = 0
        for name, value in named:
            if isinstance(value, (str, int, Player, Enum)):
                key = extend(self.hash(name), self.word(value))
                total += extend(key >> 7, key ^ key >> 15)
        return extend(SIZE, total)


def public_fields(item: Any) -> list[tuple[str, Any]]:
    """Return what all can see of a card or any other object. The fields of a plain tuple are named by position."""
    if isinstance(item, dict):
        return [(name, value) for name, value in item.items() if isinstance(name, str)]
    if isinstance(item, Record):
        return [(name, value) for name, value in vars(item).items() if not name.startswith("_")]
    if isinstance(item, tuple):
        names = field_names(type(item))
        return [(names[at] if names else str(at), item[at]) for at in range(min(len(item), _MAX_TUPLE_LENGTH))]
    if not is_games_own(type(item)) or is_part(item):
        return []
    return [(name, value) for name, value in attribute_items(item) if attribute_key(type(item), name) != 0]


@_cached_by_class
def attribute_key(kind: type, name: str) -> int:
    """Return the hash of an attribute's name, or 0 if it is private, a constant or a cache."""
    name = name.removeprefix(TRACKER_PREFIX)
    is_cache = isinstance(inspect.getattr_static(kind, name, None), cached_property)
    is_fixed = any(is_constant(name, inspect.get_annotations(base).get(name, "")) for base in kind.__mro__)
    return 0 if name.startswith("_") or is_cache or (is_fixed and name not in SETTINGS) else hash_text(name)


def is_opaque(option: object) -> bool:
    """Return whether an option is a game's own object with nothing public, so that only its label tells it apart."""
    if option is None or isinstance(option, (str, int, tuple, Record, dict, list, Player, Enum)):
        return False
    return is_games_own(type(option)) and not is_part(option) and not public_fields(option)


def is_key(value: object) -> bool:
    """Return whether a value is a text, a whole number, or a tuple of those."""
    if type(value) is tuple:
        return all(type(item) is int or type(item) is str for item in value)
    return type(value) is int or type(value) is str


def is_part(value: object) -> bool:
    """Return whether a value decides for itself what a seat sees of it, as a hand or a market does."""
    return not isinstance(value, (str, int, tuple, Record, Player)) and hasattr(value, "_seen_from")


def field_names(kind: type) -> tuple[str, ...]:
    return tuple(getattr(kind, "_fields", ()))


@_cached_by_class
def is_games_own(kind: type) -> bool:
    """Return whether a class may be a game's own, as opposed to one of Python's or of NumPy's."""
    return kind is SimpleNamespace or kind.__module__.partition(".")[0] not in (*sys.stdlib_module_names, "numpy")


def is_frozen(kind: type) -> bool:
    is_frozen_dataclass = getattr(getattr(kind, "__dataclass_params__", None), "frozen", False)
    return is_frozen_dataclass or issubclass(kind, (tuple, Record, Enum))


def _is_flat(value: Any) -> bool:
    """Return whether a value can never change, and looks the same to every seat."""
    if type(value) is tuple:
        return all(_is_flat(item) for item in value)
    return value is None or isinstance(value, (str, int, float, Enum))


def _rank_among(named: list[tuple[str, Any]]) -> int:
    """Return the number by which cards of one suit compare: a field such as `rank`, or else the only number."""
    numbers = [(name, amount_of(value) // ONE) for name, value in named if type(value) is int]
    for wanted in _RANK_FIELDS:
        for name, number in numbers:
            if name == wanted:
                return number
    return numbers[0][1] if len(numbers) == 1 else NO_RANK
