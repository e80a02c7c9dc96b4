"""Cards, players, words and other single things: what a seat calls each, and the fields that it can see."""

from collections.abc import Iterable
from dataclasses import is_dataclass
from enum import Enum
from typing import Any, Final, NamedTuple

from playbench.core.internals import game_of, seated, series_of
from playbench.core.player import Player
from playbench.core.record import Record
from playbench.core.serialize import attributes, label
from playbench.core.text import is_for_the_rules

_MAX_WORD_LENGTH: Final = 24
_MAX_NUMBER: Final = 1e15
_MAX_CACHED: Final = 20_000

_NAME_FIELDS: Final = ("name", "title", "id")
_RANK_FIELDS: Final = ("rank", "value", "number", "strength", "power", "level")

Kind = tuple[str, str]
"""A field and its word, such as ("suit", "hearts")."""


class Item(NamedTuple):
    """A card, a word, a number, or any other single thing."""

    name: str
    numbers: dict[str, float]
    """Its fields that are numbers. A plain number is its own field, which has no name."""
    kinds: list[Kind]
    rank: float | None = None


class ItemReader:
    """Reads things from any seat, and remembers those that never change."""

    def __init__(self) -> None:
        self._items: dict[int, tuple[object, Item]] = {}

    def name_of(self, option: Any, me: Player) -> str:
        """Return what to call an option: its label, but with players counted from the seat."""
        if option is None:
            return "done" if series_of(me) else "pass"
        if isinstance(option, Player):
            return name_from(me, option)
        if type(option) is tuple:
            return f"({', '.join('None' if part is None else self.name_of(part, me) for part in option)})"
        return self.read(option, me).name or label(option)

    def read(self, thing: Any, me: Player) -> Item:
        if known := self._items.get(id(thing)):
            return known[1]
        if isinstance(thing, Player):
            return Item(name_from(me, thing), {}, [])
        if isinstance(thing, str) and (named := [one for one in seated(game_of(me)) if one.name == thing]):
            return self.read(named[0], me)
        if isinstance(thing, Enum | str | bool) or thing is None:
            item = Item(("no", "yes")[thing] if isinstance(thing, bool) else label(thing), {}, [])
        elif isinstance(thing, int | float):
            item = Item(label(thing), {"": thing}, [], thing) if is_number(thing) else Item("", {}, [])
        elif type(thing) is tuple:
            return Item(f"({', '.join(self.read(part, me).name for part in thing[:_MAX_WORD_LENGTH])})", {}, [])
        else:
            item = self._read_fields(thing, me)
            if not _is_unchanging(thing) or _names_a_player(thing, me):
                return item
        if len(self._items) > _MAX_CACHED:
            self._items.clear()
        self._items[id(thing)] = thing, item  # holding the thing keeps its id from being reused
        return item

    def _read_fields(self, thing: object, me: Player) -> Item:
        fields = dict(fields_of(thing))
        name = next((value for key in _NAME_FIELDS if isinstance(value := fields.get(key), str) and value), "")
        numbers, kinds = {}, []
        for field, value in fields.items():
            if field in _NAME_FIELDS or (name and is_for_the_rules(field)):
                continue
            word = self.read(value, me).name if isinstance(value, str | Enum | Player | bool) else ""
            if 0 < len(word) <= _MAX_WORD_LENGTH:
                kinds.append((field, word))
            if isinstance(value, Enum) and field in _RANK_FIELDS:
                value = value.value
            if is_number(value) and not isinstance(value, bool | Enum):
                numbers[field] = value
        rank = next((numbers[field] for field in _RANK_FIELDS if field in numbers), None)
        return Item(name or (label(thing) if _is_unchanging(thing) else ""), numbers, kinds, rank)


def name_from(me: Player, player: Player) -> str:
    """Return what `me` calls a player, counting the seats on from its own."""
    count = len(seated(game_of(me)))
    steps = (player.seat - me.seat) % count
    if count == 2 and steps:
        return "the other player"
    names = {0: "me", count - 1: "the previous player", 1: "the next player"} if steps else {0: "me"}
    return names.get(steps, f"the player {steps} seats on")


def verb_of(option: object) -> str:
    """Return the "build" of a move such as `("build", card)`; empty for any other option."""
    return option[0] if type(option) is tuple and len(option) > 1 and type(option[0]) is str else ""


def fields_of(thing: Any) -> Iterable[tuple[str, Any]]:
    """Return the fields that a view shows of a card or any other object."""
    if hasattr(type(thing), "_seen_from") or isinstance(thing, Enum) or callable(thing):
        return ()
    if isinstance(thing, tuple):
        fields = dict(zip(getattr(thing, "_fields", ()), thing, strict=False))
    else:
        fields = thing if isinstance(thing, dict) else vars(thing) if isinstance(thing, Record) else attributes(thing)
    return [(name, value) for name, value in fields.items() if isinstance(name, str) and name[:1] != "_"]


def _is_unchanging(thing: Any) -> bool:
    """Return whether an object is frozen, hides nothing, and holds only plain values."""
    is_frozen = is_dataclass(thing) and thing.__dataclass_params__.frozen  # type: ignore[union-attr]
    if not (isinstance(thing, tuple | Record) or (is_frozen and all(name[0] != "_" for name in attributes(thing)))):
        return False
    return all(value is None or isinstance(value, str | int | float | tuple | Enum) for _, value in fields_of(thing))


def _names_a_player(thing: object, me: Player) -> bool:
    return any(value == player.name for _, value in fields_of(thing) for player in seated(game_of(me)))


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and -_MAX_NUMBER < value < _MAX_NUMBER
