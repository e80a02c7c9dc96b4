"""What one seat knows of a position and of its options, as a list of facts that needs no code in the game.

A fact is four whole numbers: a path, a word, an amount and a rank. "Rival 1's `hand` holds 2 of Gold" has the path
(rival 1, hand), the word Gold and the amount 2. Paths and words are hashes of names, so they mean the same after a
card is added. `kernel.py` adds up equal facts, and relates each option to every fact that shares a word with it.

Only what the seat's view shows is read, and players are counted from the seat. The order of facts does not matter.
"""

import math
import sys
from collections import deque
from collections.abc import Callable
from dataclasses import is_dataclass
from enum import Enum
from functools import lru_cache
from types import SimpleNamespace
from typing import Any, Final
from zlib import crc32

from playbench.bots.selfplay.grids import Grid, gap_beside, lines_through_blanks
from playbench.core.declarations import SETTINGS, TRACKER_PREFIX, Tracker, is_constant, starting_values
from playbench.core.factory import GameFactory
from playbench.core.game import Game, score_lead
from playbench.core.internals import factory_of, game_of, picked_so_far, referee_of, seated, seen_from
from playbench.core.part import Part
from playbench.core.player import Player
from playbench.core.record import Record
from playbench.core.referee import MOVES_RECALLED
from playbench.core.serialize import attributes

# The first number of four says what the other three are. From 0 up it is a field of the item that is being described.
FACT: Final = -1
"""A path, a word and an amount."""
ITEMS: Final = -2
"""A path and a count: the fields that follow describe so many items that lie there."""
SUBJECT: Final = -3
"""Like `ITEMS`, for something that is also related to the rest of the position, as an option is."""
OPTION: Final = -4
"""All that follows is about the next option."""

LINK: Final = -5
"""Like `FACT`, but it counts only for the options that share its word."""

ONE: Final = 64
"""Amounts are in fixed point."""
NO_WORD: Final = 0
NO_RANK: Final = -(1 << 40)

MAX_OPTIONS: Final = 512

_MASK: Final = 0xFFFFFFFF
_MAX_AMOUNT: Final = 1 << 24
MAX_ITEMS: Final = 400
_MAX_DEPTH: Final = 5
_MAX_WORD_LENGTH: Final = 24
"""A card's longer texts are its rules, which its name stands for."""
_MAX_CACHED: Final = 20_000

_NAME_FIELDS: Final = ("name", "title", "id")
_RANK_FIELDS: Final = ("rank", "value", "number", "strength", "power", "level")
_UNCHANGING_IN_PARTS: Final = frozenset({"part", "spaces", "links", "points", "shape", "loop", "price"})
_starting_values: Callable[[type], dict[str, Any]] = lru_cache(maxsize=256)(starting_values)
_FRAMEWORK: Final = frozenset({*Game.__annotations__, *SETTINGS, "name", "seat", "team"})


def hash_text(text: str) -> int:
    """Return a hash that is the same in every process."""
    return crc32(text.encode(errors="replace"), 0x5EED)


def extend(path: int, key: int) -> int:
    return (path * 0x2545F491 + key) & _MASK


_DECISION: Final = hash_text(":decision")
_ROUND: Final = hash_text(":round")
_LEAD: Final = hash_text(":lead")
_TABLE: Final = hash_text(":table")
_PLAYER: Final = hash_text(":player")
_PLACE_IN_TURN: Final = hash_text(":place in turn")
_SEAT: Final = hash_text(":seat")
_TEAMMATE: Final = hash_text(":teammate")
_ABOUT: Final = hash_text(":about")
_PICKED: Final = hash_text(":picked")
_MOVE: Final = hash_text(":move")
_SIZE: Final = hash_text(":size")
_FIRST: Final = hash_text(":first")
_LAST: Final = hash_text(":last")
ITSELF: Final = hash_text(":itself")
_NOTHING: Final = hash_text(":nothing")
_NUMBER: Final = hash_text(":number")
_ONE_LESS: Final = hash_text(":one less")
_ONE_MORE: Final = hash_text(":one more")
_NEIGHBOUR: Final = hash_text(":neighbour")
_LINE: Final = hash_text(":line")


class FactReader:
    """Reads positions for one bot. It keeps nothing of them but caches."""

    def __init__(self, grids: dict[int, Grid], recalls_moves: bool) -> None:
        self.numbers: list[int] = []
        self._grids = grids
        self._recalls_moves = recalls_moves
        self._hashes: dict[str, int] = {}
        self._attribute_keys: dict[str, int] = {}
        self._fields_by_value: dict[Any, list[int]] = {}
        self._fields_by_id: dict[int, tuple[object, list[int]]] = {}
        self._factory: GameFactory | None = None
        self._boards: list[Any] = []
        self._seat = 0
        self._players = 1

    def read_position(self, me: Player, decision: str, about: object) -> None:
        """Add the facts of the position to `numbers`."""
        game = game_of(me)
        players = seated(game)
        if factory_of(game) is not self._factory:
            self._adopt(factory_of(game))
        self._seat, self._players = me.seat, len(players)
        self._add(_DECISION, self._hash(decision), ONE)
        self._add(extend(_SEAT, me.seat), NO_WORD, ONE)
        self._add(_ROUND, NO_WORD, _amount(game.round))
        self._add(_LEAD, NO_WORD, _amount(score_lead(players, me.seat, game.lowest_wins)))
        if about is not None:
            self._describe(extend(_ABOUT, self._hash(decision)), about, 0)
        self._read_items(_PICKED, picked_so_far(me), 0)
        if self._recalls_moves:
            self._read_moves(game)
        self._read_attributes(_TABLE, game, True)
        for player in players:
            path = self._word_of_seat(player.seat)
            self._read_attributes(path, player, player is me)
            if player is not me and me.team is not None and player.team == me.team:
                self._add(extend(path, _TEAMMATE), NO_WORD, ONE)
        if not _is_in_seat_order(game.players, len(players)):
            for place, player in enumerate(game.players):
                self._add(extend(self._word_of_seat(player.seat), _PLACE_IN_TURN), NO_WORD, ONE * (place + 1))

    def read_option(self, decision: str, option: object) -> None:
        self._begin(OPTION, 0, 0)
        self._describe(self._hash(decision), option, 0)

    def _adopt(self, factory: GameFactory) -> None:
        self._factory = factory
        self._attribute_keys = dict.fromkeys([*_FRAMEWORK, *factory.parameters, *factory.prepared], 0)
        self._boards = [] if factory.secret_parameters else [one for one in factory.prepared.values() if _is_board(one)]

    def _read_moves(self, game: Game[Any]) -> None:
        moves = (referee_of(game).open_moves or [])[-MOVES_RECALLED:]
        for position, (number, seat, decision, choice) in enumerate(moves):
            path = extend(
                extend(extend(_MOVE, self._word_of_seat(seat)), self._hash(decision)), int(number == game.round)
            )
            self._add_item(ITEMS, path, choice, 1)
            if position == len(moves) - 1:
                self._add_item(ITEMS, extend(path, _LAST), choice, 1)

    # Values that stand in the position.

    def _read_attributes(self, path: int, holder: object, is_subject: bool) -> None:
        keys = self._attribute_keys
        for name, value in attribute_items(holder):
            key = keys.get(name)
            if key is None:
                key = keys[name] = attribute_key(name)
            if key != 0:
                self._read(extend(path, key), value, is_subject, 0)

    def _read(self, path: int, value: Any, is_subject: bool, depth: int) -> None:
        """Add the facts of any value. If it `is_subject`, a single item is also related to the rest of the position."""
        if isinstance(value, Tracker):
            value = value.value
        if isinstance(value, (int, float)):
            self._add(path, NO_WORD, _amount(value))
            if is_subject and depth == 0 and type(value) is int and 0 < value < _MAX_AMOUNT:
                self._begin(SUBJECT, path, 1)
                self._add_field(_ONE_LESS, _word_of_number(value - 1), 0, NO_RANK)
                self._add_field(_ONE_MORE, _word_of_number(value + 1), 0, NO_RANK)
        elif value is None or depth > _MAX_DEPTH:
            pass
        elif isinstance(value, (list, set, frozenset, deque)) or type(value) is tuple:
            self.read_collection(path, value, is_subject and depth == 0, depth)
        elif isinstance(value, dict):
            self._read_dict(path, value, depth)
        elif isinstance(value, (str, Player, Enum)):
            self._add_item(SUBJECT if is_subject else ITEMS, path, value, 1)
        elif hasattr(value, "_seen_from"):
            self._read_part(path, seen_from(value, self._seat), depth)
        elif hasattr(value, "tolist"):
            self._read(path, value.tolist(), False, depth + 1)
        else:
            self._add_item(SUBJECT if is_subject else ITEMS, path, value, 1)
            self._read_contents(path, value, depth)

    def _read_part(self, path: int, view: Any, depth: int) -> None:
        if isinstance(view, dict):
            for name, value in view.items():
                if name in _UNCHANGING_IN_PARTS:
                    continue
                if isinstance(value, list):  # a hand is no grid, even if its size never changes
                    self._read_items(extend(path, self._word(name)), value, depth + 1)
                else:
                    self._read(extend(path, self._word(name)), value, False, depth + 1)

    def _read_contents(self, path: int, thing: object, depth: int) -> None:
        """Add the facts of the lists, dicts and parts that an object holds, which its fields leave out."""
        if id(thing) not in self._fields_by_id:
            for name, value in _field_items(thing):
                if isinstance(value, (list, set, dict, deque)) or _is_part(value):
                    self._read(extend(path, self._hash(name)), value, False, depth + 2)

    def read_collection(self, path: int, items: Any, has_ends: bool, depth: int) -> None:
        grid = self._grids.get(path)
        if grid is not None and isinstance(items, (list, tuple)):
            self._read_grid(path, items, grid, depth)
            return
        self._read_items(path, items, depth)
        if has_ends and items and isinstance(items, (list, deque)):
            self._add_item(ITEMS, extend(path, _FIRST), items[0], 1)
            self._add_item(ITEMS, extend(path, _LAST), items[-1], 1)

    def _read_items(self, path: int, items: Any, depth: int) -> None:
        self._add(extend(path, _SIZE), NO_WORD, ONE * len(items))
        if 0 < len(items) <= MAX_ITEMS:
            self._begin(ITEMS, path, 1)
            numbers = self.numbers
            for item in items:
                if item is None:
                    continue
                if isinstance(item, (list, set, Part)):
                    self._read(extend(path, ITSELF), item, False, depth + 1)
                    self._begin(ITEMS, path, 1)
                else:
                    numbers += self._fields(item)

    def _read_grid(self, path: int, rows: Any, grid: Grid, depth: int) -> None:
        is_nested = grid.width > 0 and len(rows) > 0 and isinstance(rows[0], (list, tuple))
        cells = [cell for row in rows for cell in row] if is_nested else rows
        words = []
        for position in range(len(cells)):
            cell = cells[position]
            place = (
                _word_of_pair(position // grid.width, position % grid.width) if is_nested else _word_of_number(position)
            )
            if not grid.marks:
                if isinstance(cell, (int, float)) or cell != grid.blank:
                    self._read_entry(path, place, cell, depth)
            elif cell in grid.marks:
                words.append(self._word_of_seat(grid.marks.index(cell)))
                self._add(extend(path, words[-1]), place, ONE)
            else:
                words.append(0)
        if words and grid.width:
            self._read_lines(extend(path, _LINE), words, grid.width, is_nested)

    def _read_lines(self, path: int, cells: list[int], width: int, is_nested: bool) -> None:
        for position, word, length, open_ends in lines_through_blanks(cells, width):
            line = extend(extend(path, word), 3 * length + open_ends)
            row, column = position // width, position % width
            self._add(line, NO_WORD, ONE)
            self._add_field(LINK, _word_of_pair(row, column) if is_nested else _word_of_number(position), ONE, line)
            if is_nested:
                self._add_field(LINK, _word_of_pair(column, row), ONE, extend(line, 0))
            for side in range(4):
                gap = gap_beside(cells, width, position, side)
                if gap < 2:
                    self._add(extend(line, 1 + 2 * side + gap), NO_WORD, ONE)
                    self._add_field(
                        LINK, _word_of_number(row if side < 2 else column), ONE, extend(line, 1 + 2 * side + gap)
                    )

    def _read_dict(self, path: int, entries: dict[Any, Any], depth: int) -> None:
        if len(entries) > MAX_ITEMS:
            self._add(extend(path, _SIZE), NO_WORD, ONE * len(entries))
            return
        for key, value in entries.items():
            if type(value) is int and not isinstance(key, (str, int, Player)) and type(key) is not tuple:
                self._add_item(ITEMS, path, key, _amount(value) // ONE)  # a count of cards
            else:
                self._read_entry(path, self._word(key), value, depth)

    def _read_entry(self, path: int, key: int, value: Any, depth: int) -> None:
        """Add the facts of a value under a key, such that an option which is that key is related to them."""
        if isinstance(value, (int, float)):
            self._add(path, key, _amount(value))
        elif isinstance(value, (str, Player, Enum)):
            self._add(extend(path, self._word(value)), key, ONE)
        elif isinstance(value, dict):
            for name, inner in value.items():
                if depth < _MAX_DEPTH and (depth == 0 or name not in _UNCHANGING_IN_PARTS):
                    self._read_entry(extend(path, self._word(name)), key, inner, depth + 1)
        elif value is not None:
            if isinstance(value, (list, set, tuple)):
                self._add(extend(path, _SIZE), key, ONE * len(value))
            elif not _is_part(value):
                self._read_fields_under(path, key, self._fields(value))
                return
            self._read(extend(path, key), value, False, depth + 1)

    def _read_fields_under(self, path: int, key: int, fields: list[int]) -> None:
        for at in range(0, len(fields), 4):
            self._add(extend(extend(path, fields[at]), fields[at + 1]), key, fields[at + 2])

    # Options.

    def _describe(self, path: int, value: Any, depth: int) -> None:
        """Add the facts of an option, or of what a decision is about."""
        if type(value) is tuple or isinstance(value, list):
            if depth < _MAX_DEPTH and len(value) <= MAX_ITEMS:
                self._describe_sequence(path, value, depth)
            return
        self._add_item(SUBJECT, path, value, 1)
        if type(value) is int and abs(value) < _MAX_AMOUNT:
            self._add_field(_ONE_LESS, _word_of_number(value - 1), 0, NO_RANK)
            self._add_field(_ONE_MORE, _word_of_number(value + 1), 0, NO_RANK)
        elif isinstance(value, Player):
            self._read_attributes(extend(path, _PLAYER), value, False)

    def _describe_sequence(self, path: int, items: Any, depth: int) -> None:
        """Describe a move such as ("build", card) by its parts. Those of an inner sequence count in any order."""
        self._begin(SUBJECT, path, 1)
        self._add_field(ITSELF, self._word(items), ONE, NO_RANK)
        self._add_neighbours(items)
        if depth == 0 and len(items) > 1 and isinstance(items[0], str):
            self._add_item(SUBJECT, extend(path, _FIRST), items[0], 1)
            path = extend(path, self._hash(items[0]))
            items = items[1:]
        for position in range(len(items)):
            self._describe(extend(path, position if depth == 0 else 0), items[position], depth + 1)

    def _add_item(self, kind: int, path: int, item: Any, count: int) -> None:
        self._begin(kind, path, count)
        self.numbers += self._fields(item)
        if kind == SUBJECT:
            self._add_neighbours(item)

    def _add_neighbours(self, space: Any) -> None:
        if self._boards and (isinstance(space, (str, int)) or (type(space) is tuple and _is_flat(space))):
            for board in self._boards:
                if space in board:
                    for other, distance in board.reach(space, 2).items():
                        if distance:
                            self._add_field(extend(_NEIGHBOUR, int(distance)), self._word(other), 0, NO_RANK)

    # The fields of a single item: four numbers for each, of which the first two say which item it is.

    def _fields(self, item: Any) -> list[int]:
        if isinstance(item, Player):
            return [ITSELF, self._word_of_seat(item.seat), ONE, NO_RANK]
        if item is None or type(item) is int or type(item) is str or (type(item) is tuple and _is_flat(item)):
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
        if _is_unchanging(item):
            if len(self._fields_by_id) > _MAX_CACHED:
                self._fields_by_id.clear()
            self._fields_by_id[id(item)] = item, fields  # holding the item keeps its id from being reused
        return fields

    def _find_fields(self, item: Any) -> list[int]:
        if item is None or isinstance(item, (str, Enum)):
            return [ITSELF, self._word(item), ONE, NO_RANK]
        if isinstance(item, (int, float)):
            amount = _amount(item)
            return [
                ITSELF,
                self._word(item),
                ONE,
                NO_RANK,
                _NUMBER,
                NO_WORD,
                amount,
                NO_RANK,
                _SIZE,
                _NUMBER,
                ONE,
                amount // ONE,
            ]
        named = _field_items(item)
        rank = _rank_among(named)
        fields = [ITSELF, 0, ONE, NO_RANK]
        has_words = False
        for name, value in named:
            key = self._hash(name)
            if name in _NAME_FIELDS and isinstance(value, str):
                continue
            if isinstance(value, (int, float)):
                if value:
                    fields += [key, NO_WORD, _amount(value), NO_RANK]
            elif isinstance(value, (Player, Enum)) or (isinstance(value, str) and 0 < len(value) <= _MAX_WORD_LENGTH):
                fields += [key, self._word(value), ONE, rank]
                has_words = True
            elif isinstance(value, (tuple, dict)):
                self._add_amounts(fields, key, value)
        if rank != NO_RANK:
            fields += [_NUMBER, _word_of_number(rank), ONE, NO_RANK] if has_words else [_SIZE, _NUMBER, ONE, rank]
        fields[1] = self._word(item) if type(item) is tuple else self._identity(named)
        return fields

    def _add_amounts(self, fields: list[int], key: int, amounts: Any) -> None:
        """Add a field such as a price: words, or pairs of a word and an amount."""
        for entry in amounts.items() if isinstance(amounts, dict) else amounts:
            if isinstance(entry, (str, Enum)):
                fields += [key, self._word(entry), ONE, NO_RANK]
            elif type(entry) is tuple and len(entry) == 2 and _is_flat(entry) and isinstance(entry[1], (int, float)):
                fields += [key, self._word(entry[0]), _amount(entry[1]), NO_RANK]

    def _identity(self, named: list[tuple[str, Any]]) -> int:
        """Return the word for an object: its name, or else a hash of its words and numbers in any order."""
        word = 0
        for wanted in _NAME_FIELDS:
            for name, value in named:
                if name == wanted and isinstance(value, str) and value:
                    return self._hash(value)
        for name, value in named:
            if isinstance(value, (str, int, Player, Enum)):
                key = extend(self._hash(name), self._word(value))
                word += extend(key >> 7, key ^ key >> 15)
        return word & _MASK | 1

    # Words.

    def _word(self, value: Any) -> int:
        if type(value) is str:
            return self._hash(value)
        if isinstance(value, Enum):
            return self._hash(value.name)
        if isinstance(value, (int, float)):
            return _word_of_number(_amount(value) // ONE)
        if isinstance(value, Player):
            return self._word_of_seat(value.seat)
        if value is None:
            return _NOTHING
        if type(value) is tuple or isinstance(value, list):
            word = _SIZE
            for item in value[:_MAX_WORD_LENGTH]:
                word = extend(word, _SIZE if isinstance(item, list) else self._word(item))
            return word
        return self._hash(str(value)) if isinstance(value, str) else self._fields(value)[1]

    def _word_of_seat(self, seat: int) -> int:
        turns = seat - self._seat
        return extend(_PLAYER, turns if turns >= 0 else turns + self._players)

    def _hash(self, text: str) -> int:
        known = self._hashes.get(text)
        if known is None:
            if len(self._hashes) > _MAX_CACHED:
                self._hashes.clear()
            known = self._hashes[text] = hash_text(text)
        return known

    # Writing.

    def _add(self, path: int, word: int, amount: int) -> None:
        if amount != 0:
            self._add_field(FACT, word, amount, path)

    def _begin(self, kind: int, path: int, count: int) -> None:
        self._add_field(kind, NO_WORD, count, path)

    def _add_field(self, field: int, word: int, amount: int, rank: int) -> None:
        numbers = self.numbers
        numbers.append(field)
        numbers.append(word)
        numbers.append(amount)
        numbers.append(rank)


def attribute_items(holder: object) -> list[tuple[str, Any]]:
    """Return an object's attributes, including the starting values that it still has from its class."""
    return list((_starting_values(type(holder)) | attributes(holder)).items())


def attribute_key(name: str) -> int:
    """Return the hash of an attribute's name, or 0 if it is not to be read."""
    name = name.removeprefix(TRACKER_PREFIX)
    return 0 if name[0] == "_" or is_constant(name) else hash_text(name)


def _field_items(item: Any) -> list[tuple[str, Any]]:
    """Return the public fields of a card or any other object. Those of a plain tuple are named by position."""
    if isinstance(item, dict):
        return [(name, value) for name, value in item.items() if isinstance(name, str)]
    if isinstance(item, Record):
        return list(vars(item).items())
    if isinstance(item, tuple):
        names = field_names(type(item))
        return [(names[at] if names else str(at), item[at]) for at in range(min(len(item), _MAX_WORD_LENGTH))]
    if not has_fields(type(item)) or hasattr(item, "_seen_from"):
        return []
    return [(name, value) for name, value in attribute_items(item) if name[0] != "_" and not name.isupper()]


def field_names(kind: type) -> tuple[str, ...]:
    return tuple(getattr(kind, "_fields", ()))


def has_fields(kind: type) -> bool:
    """Return whether a class is a game's own kind of object, as opposed to one of Python's or of a library."""
    package = kind.__module__.partition(".")[0]
    return kind is SimpleNamespace or package == "__main__" or package not in (*sys.stdlib_module_names, "numpy")


def is_frozen(kind: type) -> bool:
    return issubclass(kind, (tuple, Record, Enum)) or (is_dataclass(kind) and kind.__dataclass_params__.frozen)  # type: ignore[attr-defined]


def _is_unchanging(item: Any) -> bool:
    return is_frozen(type(item)) and all(_is_flat(value) for _, value in _field_items(item))


def _is_flat(value: Any) -> bool:
    if type(value) is tuple:
        return all(_is_flat(item) for item in value)
    return value is None or isinstance(value, (str, int, float, Enum))


def _is_part(value: object) -> bool:
    return not isinstance(value, (str, int, tuple, Record, Player)) and hasattr(value, "_seen_from")


def _is_board(value: object) -> bool:
    return hasattr(value, "_is_board")


def _is_in_seat_order(players: list[Player], count: int) -> bool:
    return len(players) == count and all(players[seat].seat == seat for seat in range(count))


def _rank_among(named: list[tuple[str, Any]]) -> int:
    """Return the number by which cards of one suit compare: a field such as `rank`, or else the only number."""
    numbers = [(name, value) for name, value in named if type(value) is int]
    for wanted in _RANK_FIELDS:
        for name, value in numbers:
            if name == wanted:
                return _amount(value) // ONE
    return _amount(numbers[0][1]) // ONE if len(numbers) == 1 else NO_RANK


def _word_of_pair(first: int, second: int) -> int:
    return extend(extend(_SIZE, _word_of_number(first)), _word_of_number(second))


def _word_of_number(number: int) -> int:
    return extend(_NUMBER, number)


def _amount(number: Any) -> int:
    if -_MAX_AMOUNT < number < _MAX_AMOUNT:
        return ONE * number if type(number) is int else math.floor(ONE * number + 0.5)
    return ONE * _MAX_AMOUNT if number > 0 else -ONE * _MAX_AMOUNT if number < 0 else 0
