"""`FactReader`, which writes down the facts of any game's position and options, with no code in the game.

It reads only what the seat's view shows: public attributes, what each part shows the seat, and the latest open moves.
"""

from collections import deque
from enum import Enum
from typing import Any, Final

from playbench.bots.selfplay.facts import (
    ITEMS,
    ITSELF,
    MAX_NUMBER,
    ONE,
    OPTION,
    PRICE,
    SIZE,
    SUBJECT,
    Facts,
    amount_of,
    extend,
    hash_text,
    word_of_number,
    word_of_pair,
)
from playbench.bots.selfplay.grids import Grid, add_lines
from playbench.bots.selfplay.items import (
    ItemReader,
    attribute_key,
    is_key,
    is_opaque,
    is_part,
    public_fields,
)
from playbench.core.chance import to_list
from playbench.core.declarations import SETTINGS, Tracker
from playbench.core.factory import GameFactory
from playbench.core.game import Game, score_lead
from playbench.core.internals import factory_of, game_of, picked_so_far, referee_of, seated, seen_from
from playbench.core.part import Part
from playbench.core.player import Player
from playbench.core.referee import MOVES_RECALLED
from playbench.core.serialize import label
from playbench.core.view import attribute_items

MAX_ITEMS: Final = 400
"""Of a larger collection, only the size is read."""
_MAX_DEPTH: Final = 5
_OUT_OF_REACH: Final = 5
"""Being so many resources short of a price is the same as being any more."""

_GAME_FRAMEWORK: Final = frozenset({*Game.__annotations__, *SETTINGS})
_PLAYER_FRAMEWORK: Final = frozenset({"name", "seat", "team"})
_UNCHANGING_IN_PARTS: Final = frozenset({"part", "spaces", "links", "points", "shape", "loop"})

_DECISION: Final = hash_text(":decision")
_SEAT: Final = hash_text(":seat")
_ROUND: Final = hash_text(":round")
_LEAD: Final = hash_text(":lead")
_ABOUT: Final = hash_text(":about")
_PICKED: Final = hash_text(":picked")
_MOVE: Final = hash_text(":move")
_TABLE: Final = hash_text(":table")
_TEAMMATE: Final = hash_text(":teammate")
_PLACE_IN_TURN: Final = hash_text(":place in turn")
_TO_GOAL: Final = hash_text(":to goal")
_AT_GOAL: Final = hash_text(":at goal")
_SHORTFALL: Final = hash_text(":shortfall")
_FIRST: Final = hash_text(":first")
_LAST: Final = hash_text(":last")
_ONE_LESS: Final = hash_text(":one less")
_ONE_MORE: Final = hash_text(":one more")
_NEIGHBOUR: Final = hash_text(":neighbour")
_CONTENTS: Final = hash_text(":contents")


class FactReader:
    """Reads positions for one bot. The arguments are those of the game's `Survey`."""

    def __init__(self, grids: dict[int, Grid], recalls_moves: bool, goal: int) -> None:
        self.facts = Facts()
        self._items = ItemReader()
        self._grids = grids
        self._recalls_moves = recalls_moves
        self._goal = goal
        self._factory: GameFactory | None = None
        self._game_keys: dict[str, int] = {}
        """The `attribute_key` of each name that has been met."""
        self._player_keys: dict[str, int] = {}
        self._shared: dict[str, Any] = {}
        self._boards: list[Any] = []
        # The rest is about the position that is being read.
        self._still_to_score = 0
        self._resources: dict[int, int] = {}
        self._is_within_reach = False
        """Whether what is being read is on the table or the seat's own, so that it may want to pay for it."""

    def read_position(self, me: Player, decision: str, about: object) -> None:
        game, facts = game_of(me), self.facts
        players = seated(game)
        if factory_of(game) is not self._factory:
            self._adopt(factory_of(game))
        self._items.seat, self._items.players = me.seat, len(players)
        self._still_to_score = amount_of(self._goal - me.score)
        self._count_resources(me)
        self._is_within_reach = True
        facts.add(_DECISION, ONE, self._items.hash(decision))
        facts.add(extend(_SEAT, me.seat), ONE)
        facts.add(_ROUND, amount_of(game.round))
        facts.add(_LEAD, amount_of(score_lead(players, me.seat, game.lowest_wins)))
        if about is not None:
            self._describe(extend(_ABOUT, self._items.hash(decision)), about, 0)
        self._read_items(_PICKED, picked_so_far(me), 0)
        if self._recalls_moves:
            self._read_moves(game)
        self._read_table(game)
        for player in players:
            self._read_player(player, me)
        self._is_within_reach = False
        if len(game.players) < len(players) or any(game.players[seat].seat != seat for seat in range(len(players))):
            for place, player in enumerate(game.players):
                facts.add(extend(self._items.word_of_seat(player.seat), _PLACE_IN_TURN), ONE * (place + 1))

    def read_option(self, decision: str, option: object) -> None:
        """Add the facts of the next option, after those of the position."""
        self.facts.begin(OPTION, 0)
        self._describe(self._items.hash(decision), label(option) if is_opaque(option) else option, 0)

    def _adopt(self, factory: GameFactory) -> None:
        """Get ready for some rules."""
        self._factory = factory
        self._game_keys = dict.fromkeys([*_GAME_FRAMEWORK, *factory.secret_parameters], 0)
        self._player_keys = dict.fromkeys(_PLAYER_FRAMEWORK, 0)
        self._shared = factory.parameters | factory.prepared
        self._boards = [
            board
            for name, board in factory.prepared.items()
            if name[0] != "_" and not factory.secret_parameters and hasattr(board, "_is_board")
        ]

    def _read_player(self, player: Player, me: Player) -> None:
        path = self._items.word_of_seat(player.seat)
        self._is_within_reach = player is me
        self._read_attributes(path, player, player is me)
        if self._goal:
            self.facts.add(extend(path, _TO_GOAL), amount_of(max(self._goal - player.score, 0)))
        if player is not me and me.team is not None and player.team == me.team:
            self.facts.add(extend(path, _TEAMMATE), ONE)

    def _read_moves(self, game: Game[Any]) -> None:
        moves = (referee_of(game).open_moves or [])[-MOVES_RECALLED:]
        for position, (its_round, seat, decision, choice) in enumerate(moves):
            path = extend(extend(_MOVE, self._items.word_of_seat(seat)), self._items.hash(decision))
            path = extend(path, int(its_round == game.round))
            self._add_item(ITEMS, path, choice)
            if position == len(moves) - 1:
                self._add_item(ITEMS, extend(path, _LAST), choice)

    # The values of a position.

    def _read_table(self, game: Game[Any]) -> None:
        """Add the game's attributes. Parameters and prepared data tell nothing, unless the rules have replaced them."""
        keys, shared = self._game_keys, self._shared
        for name, value in attribute_items(game):
            key = keys.get(name)
            if key is None:
                key = keys[name] = attribute_key(type(game), name)
            if key != 0 and not (name in shared and _is_same(value, shared[name])):
                self._read(extend(_TABLE, key), value, True, 0)

    def _read_attributes(self, path: int, player: Player, is_subject: bool) -> None:
        for name, value in attribute_items(player):
            key = self._key_of(player, name)
            if key != 0:
                self._read(extend(path, key), value, is_subject, 0)

    def _key_of(self, player: Player, name: str) -> int:
        key = self._player_keys.get(name)
        if key is None:
            key = self._player_keys[name] = attribute_key(type(player), name)
        return key

    def _read(self, path: int, value: Any, is_subject: bool, depth: int) -> None:
        """Add the facts of any value. If it `is_subject`, it is also related to the rest of the position."""
        if isinstance(value, Tracker):
            value = value.value
        if isinstance(value, (int, float)):
            self.facts.add(path, amount_of(value))
            if is_subject and type(value) is int and 0 < value < MAX_NUMBER:
                self._relate_number(path, value)
        elif value is None or depth > _MAX_DEPTH:
            pass
        elif isinstance(value, (list, set, frozenset, deque)) or type(value) is tuple:
            self.read_collection(path, value, is_subject, depth)
        elif isinstance(value, dict):
            self._read_dict(path, value, depth)
        elif isinstance(value, (str, Player, Enum)):
            self._add_item(SUBJECT if is_subject else ITEMS, path, value)
        elif is_part(value):
            self._read_part(path, value, depth)
        elif hasattr(value, "tolist"):
            self._read(path, value.tolist(), False, depth + 1)
        else:
            self._add_item(SUBJECT if is_subject else ITEMS, path, value)
            self._read_contents(path, value, depth)

    def _relate_number(self, path: int, number: int) -> None:
        """Relate a number to those next to it, as a card to a run, and to the score that the seat still needs."""
        if self._goal:
            left = self._still_to_score - ONE * number
            self.facts.add(extend(path, _TO_GOAL if left > 0 else _AT_GOAL), left if left > 0 else ONE)
        self.facts.begin(SUBJECT, path)
        self._add_adjacent(number)

    def _read_part(self, path: int, part: object, depth: int) -> None:
        view = seen_from(part, self._items.seat)
        if isinstance(view, dict):
            for name, value in view.items():
                if name in _UNCHANGING_IN_PARTS:
                    continue
                if isinstance(value, list):  # a hand is no grid, even if its size never changes
                    self._read_items(extend(path, self._items.word(name)), value, depth + 1)
                else:
                    self._read(extend(path, self._items.word(name)), value, False, depth + 1)

    def _read_contents(self, path: int, thing: object, depth: int) -> None:
        """Add the lists, dicts and parts that an object holds, which its fields leave out."""
        for name, value in public_fields(thing):
            if isinstance(value, (list, set, dict, deque)) or is_part(value):
                self._read(extend(path, self._items.hash(name)), value, False, depth + 2)

    def read_collection(self, path: int, items: Any, has_ends: bool, depth: int) -> None:
        """Add a grid by its cells, and any other collection by what it holds. A trick's or a pile's ends matter too."""
        grid = self._grids.get(path)
        if grid is not None and isinstance(items, (list, tuple)):
            self.read_grid(path, items, grid, depth)
            return
        self._read_items(path, items, depth)
        if has_ends and items and isinstance(items, (list, deque)):
            self._add_item(ITEMS, extend(path, _FIRST), items[0])
            self._add_item(ITEMS, extend(path, _LAST), items[-1])

    def _read_items(self, path: int, items: Any, depth: int) -> None:
        facts = self.facts
        facts.add(extend(path, SIZE), ONE * len(items))
        if 0 < len(items) <= MAX_ITEMS:
            facts.begin(ITEMS, path)
            may_be_bought = self._is_within_reach and depth > 0 and len(self._resources) > 0
            for item in items:
                if isinstance(item, (list, set, Part)):
                    self._read(extend(path, _CONTENTS), item, False, depth + 1)
                    facts.begin(ITEMS, path)
                elif item is not None:
                    fields = self._items.fields(item)
                    facts.numbers += fields
                    if may_be_bought:
                        self._add_shortfall(path, fields, True)

    def read_grid(self, path: int, rows: Any, grid: Grid, depth: int) -> None:
        is_nested = grid.width > 0 and all(isinstance(row, (list, tuple)) for row in rows)
        cells = [cell for row in rows for cell in row] if is_nested else rows
        pieces: list[int] = []
        for at in range(len(cells)):
            cell = cells[at]
            place = word_of_pair(at // grid.width, at % grid.width) if is_nested else word_of_number(at)
            if not grid.marks:
                if not (type(cell) is str and cell == grid.blank):
                    self._read_entry(path, place, cell, depth)
            elif (cell is None or isinstance(cell, (int, str))) and cell in grid.marks:
                pieces.append(self._items.word_of_seat(grid.marks.index(cell)))
                self.facts.add(extend(path, pieces[-1]), ONE, place)
            else:
                pieces.append(0)
        if pieces and grid.width and len(pieces) % grid.width == 0:
            add_lines(self.facts, path, pieces, grid.width, is_nested)

    def _read_dict(self, path: int, entries: dict[Any, Any], depth: int) -> None:
        if len(entries) > MAX_ITEMS:
            self.facts.add(extend(path, SIZE), ONE * len(entries))
            return
        for key, value in entries.items():
            if type(value) is int and not isinstance(key, (str, int, Player)) and type(key) is not tuple:
                self.facts.begin(ITEMS, path, amount_of(value) // ONE)  # a count of cards
                self.facts.numbers += self._items.fields(key)
            else:
                self._read_entry(path, self._items.word(key), value, depth)

    def _read_entry(self, path: int, key: int, value: Any, depth: int) -> None:
        """Add a value under the word of its key, so that an option which is that key is related to it."""
        if isinstance(value, (int, float)):
            self.facts.add(path, amount_of(value), key)
        elif isinstance(value, (str, Player, Enum)):
            self.facts.add(extend(path, self._items.word(value)), ONE, key)
        elif value is None or depth > _MAX_DEPTH:
            pass
        elif isinstance(value, dict):
            if len(value) <= MAX_ITEMS:
                for name, inner in value.items():
                    self._read_entry(extend(path, self._items.word(name)), key, inner, depth + 1)
        elif isinstance(value, (list, set, deque)):
            self.facts.add(extend(path, SIZE), ONE * len(value), key)
            self._read(extend(path, key), value, False, depth + 1)
        elif is_part(value):
            self._read_part(extend(path, key), value, depth + 1)
        else:
            fields = self._items.fields(value)
            for at in range(0, len(fields), 4):
                self.facts.add(extend(extend(path, fields[at]), fields[at + 1]), fields[at + 2], key)
            self._read_contents(extend(path, key), value, depth)

    # Options and single items.

    def _describe(self, path: int, value: Any, depth: int) -> None:
        """Add the facts of an option, or of what a decision is about."""
        if type(value) is tuple or isinstance(value, list):
            self._describe_sequence(path, value, depth)
        elif isinstance(value, (set, frozenset)):
            self._describe_sequence(path, to_list(value), depth + 1)
        else:
            self._add_item(SUBJECT, path, value)
            if type(value) is int and abs(value) < MAX_NUMBER:
                self._add_adjacent(value)
            elif isinstance(value, Player):
                self._read_attributes(extend(path, _CONTENTS), value, False)
            elif isinstance(value, Part):
                self._read_part(extend(path, _CONTENTS), value, 0)

    def _describe_sequence(self, path: int, items: Any, depth: int) -> None:
        """Describe a move such as ("build", card) by its parts. Those of an inner sequence count in any order."""
        self.facts.begin(SUBJECT, path)
        self.facts.add_field(ITSELF, self._items.word(items), ONE)
        self._add_neighbours(items)
        if depth > _MAX_DEPTH or len(items) > MAX_ITEMS:
            return
        if depth == 0 and len(items) > 1 and isinstance(items[0], str):  # a verb, on which the rest depends
            self._add_item(SUBJECT, extend(path, _FIRST), items[0])
            path, items = extend(path, self._items.hash(items[0])), items[1:]
        for position in range(len(items)):
            self._describe(extend(path, position if depth == 0 else 0), items[position], depth + 1)

    def _add_item(self, kind: int, path: int, item: Any) -> None:
        fields = self._items.fields(item)
        self.facts.begin(kind, path)
        self.facts.numbers += fields
        if kind == SUBJECT:
            self._add_neighbours(item)
            if self._resources:
                self._add_shortfall(path, fields, False)

    def _add_adjacent(self, number: int) -> None:
        self.facts.add_field(_ONE_LESS, word_of_number(number - 1), 0)
        self.facts.add_field(_ONE_MORE, word_of_number(number + 1), 0)

    def _add_neighbours(self, space: Any) -> None:
        """Relate a space of a board to what lies one and two steps away."""
        for board in self._boards:
            if is_key(space) and space in board:
                for other, distance in board.reach(space, 2).items():
                    if distance:
                        self.facts.add_field(extend(_NEIGHBOUR, int(distance)), self._items.word(other), 0)

    # Prices.

    def _count_resources(self, me: Player) -> None:
        """Add up the numbers in the seat's own dicts by their keys, which is what prices are compared with."""
        self._resources.clear()
        for name, held in attribute_items(me):
            if isinstance(held, dict) and self._key_of(me, name) != 0 and len(held) <= MAX_ITEMS:
                for key, count in held.items():
                    if isinstance(key, (str, Enum)) and type(count) is int:
                        word = self._items.word(key)
                        self._resources[word] = self._resources.get(word, 0) + amount_of(count)

    def _add_shortfall(self, path: int, fields: list[int], links_what_lacks: bool) -> None:
        """Add how far the seat is from an item's price, and link each resource that it lacks to that."""
        resources, lacking, has_price = self._resources, 0, False
        for at in range(0, len(fields), 4):
            if fields[at + 3] == PRICE and fields[at + 1] in resources:
                lacking += max(0, fields[at + 2] - resources[fields[at + 1]])
                has_price = True
        if has_price:
            shortfall = extend(_SHORTFALL, min(lacking // ONE, _OUT_OF_REACH))
            self.facts.add(extend(path, shortfall), ONE)
            if links_what_lacks and lacking < ONE * _OUT_OF_REACH:
                for at in range(0, len(fields), 4):
                    if fields[at + 3] == PRICE and fields[at + 2] > resources.get(fields[at + 1], fields[at + 2]):
                        self.facts.link(shortfall, fields[at + 1])


def _is_same(value: object, original: object) -> bool:
    if isinstance(original, (int, float, str, tuple, frozenset, range)):
        return type(value) is type(original) and value == original
    return value is original
