"""What one seat sees of a position and of its options, under names that the game's designer would use.

A `Fact` is about the position, such as "my chips". A `Trait` is about an option, such as "rank", or "copies in my
hand". Only what the seat's view shows is read, and players are counted from the seat.
"""

from collections import Counter, defaultdict, deque
from enum import Enum
from functools import lru_cache
from itertools import product
from typing import Any, Final, Literal, NamedTuple

from playbench.core.factory import GameFactory
from playbench.core.game import score_lead
from playbench.core.internals import game_of, seated, seen_from, series_of
from playbench.core.player import Player
from playbench.core.serialize import label
from playbench.core.view import state_of
from playbench.learning.explaining.items import Item, ItemReader, Kind, fields_of, is_number, name_from, verb_of

PLAIN: Final = 1.0
"""The obscurity of what the rules name themselves. Of two conditions that do as well, the less obscure is given."""
DERIVED: Final = 1.5
OBSCURE: Final = 3.0

_MAX_ITEMS: Final = 150
_MAX_ENTRIES_NAMED: Final = 16
_MAX_PARTS: Final = 4
_MAX_DEPTH: Final = 2
_MAX_CACHED: Final = 20_000


class Fact(NamedTuple):
    """Something about a position that has a number for its value.

    A number reads "my chips are at least 3", a size "the trick is empty", copies "I own no Gold", a count "my hand has
    none with suit hearts", an offer "there is no option with suit hearts", and a statement "direction is left". A
    cell is a number at a fixed place in a list.
    """

    kind: Literal["number", "difference", "cell", "size", "copies", "count", "offer", "statement"]
    subject: str
    noun: str = ""
    obscurity: float = PLAIN

    @property
    def is_zero_if_absent(self) -> bool:
        return self.kind in ("copies", "count", "offer", "statement")


class Trait(NamedTuple):
    """Something about an option that has a number for its value.

    A field or a number reads "the highest rank", a count "the most copies in my hand", and a statement "those with suit
    hearts". A field is the option's own, whatever the position.
    """

    kind: Literal["field", "number", "count", "statement"]
    words: str
    obscurity: float = PLAIN

    @property
    def is_zero_if_absent(self) -> bool:
        return self.kind not in ("field", "number")


Traits = dict[Trait, float]
_ANY_KIND: Final = ("", "")

_fact, _trait = lru_cache(_MAX_CACHED)(Fact), lru_cache(_MAX_CACHED)(Trait)


class _Pile(NamedTuple):
    """The visible items of a collection."""

    name: str
    copies: dict[str, int]
    kinds: dict[Kind, int]
    highest: dict[Kind, float]
    obscurity: float


class PositionReader:
    """Reads a position into `facts`, and then gives the traits of options there."""

    def __init__(self, factory: GameFactory) -> None:
        self.facts: dict[Fact, float] = {}
        self._factory = factory
        self.items = ItemReader()
        self._piles: list[_Pile] = []
        self._entries: defaultdict[str, Traits] = defaultdict(dict)
        """What the position's dicts hold under each key."""
        self._rows: list[tuple[str, list[Item]]] = []
        """The short lists, of which an option may be an index."""
        self._marks: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        """For each word, the single things that have it, each with the field that does."""
        self._singles: list[tuple[str, Item]] = []

    def read_position(self, me: Player, about: object) -> None:
        game, self._me, self.facts = game_of(me), me, {}
        for notes in (self._piles, self._entries, self._rows, self._marks, self._singles):
            notes.clear()
        players = seated(game)
        self.facts[_fact("number", "the round")] = game.round
        for name, value in self._state(game):
            self._read(name, f"the {name}", value, PLAIN)
        self._read_player("my", me, PLAIN)
        if len(players) > 1:
            self._read_others([player for player in players if player is not me])
            self._add_number("my lead", score_lead(players, me.seat, game.lowest_wins), DERIVED)
            self.facts[_fact("statement", "my seat", str(me.seat), OBSCURE)] = 1
        if series := series_of(me):
            self._read_pile("my picks so far", series.picked, PLAIN)
        if isinstance(about, Player) and len(players) > 2:
            self._read_player("that player's", about, PLAIN)
        self._read("the subject", "the subject", about, PLAIN)
        for subject, item in self._singles:
            self._relate(subject, item)

    def read_options(self, options: list[Any]) -> list[Traits]:
        """Return the traits of each option, in the position that was last read, and add the facts of the offer."""
        described = [self._describe(option) for option in options]
        if all(type(option) is int for option in options):
            self._add_indexed(options, described)
        offered = Counter(trait for traits in described for trait in traits if trait.kind == "statement")
        for trait, count in offered.items():
            self.facts[_fact("offer", "", trait.words, trait.obscurity + 0.5)] = count
        return described

    # The position.

    def _state(self, holder: object) -> list[tuple[str, Any]]:
        """Return the attributes that a view shows, but for bookkeeping and those that are the same in every game."""
        state, factory = state_of(holder), self._factory
        skipped = ["seat", "name", "team"]
        if not isinstance(holder, Player):
            skipped = [name for name, value in factory.prepared.items() if state.get(name) is value]
            skipped += factory.parameters
        skipped += factory.game_class.bookkeeping
        return [(name, value) for name, value in state.items() if name[0] != "_" and name not in skipped]

    def _read_player(self, whose: str, player: Player, obscurity: float) -> None:
        for name, value in self._state(player):
            self._read(f"{whose} {name}", f"{whose} {name}", value, obscurity)

    def _read_others(self, others: list[Player]) -> None:
        """Read a single other player in full. Of several, read each one's numbers, and their cards all together."""
        if len(others) == 1:
            self._read_player("the other player's", others[0], DERIVED)
            return
        numbers: defaultdict[str, list[Any]] = defaultdict(list)
        piles: defaultdict[str, list[Any]] = defaultdict(list)
        for player in others:
            whose = f"{name_from(self._me, player)}'s"
            for name, value in self._state(player):
                value = self._visible(value)
                if isinstance(value, dict) and value.get("part") == "hand":
                    value = value["cards"]
                if _is_pile(value):
                    piles[name] += value
                elif isinstance(value, int | float | str | Enum):
                    self._read(f"{whose} {name}", "", value, DERIVED)
                    numbers[name] += [value] * (type(value) in (int, float))
        for name, values in numbers.items():
            if values:
                self._add_number(f"the others' highest {name}", max(values), DERIVED)
                self._add_number(f"the others' lowest {name}", min(values), DERIVED)
        for name, items in piles.items():
            self._read_pile(f"the others' {name}", items, DERIVED)

    def _item(self, thing: Any) -> Item:
        return self.items.read(thing, self._me)

    def _visible(self, value: Any) -> Any:
        if hasattr(type(value), "_seen_from") and not isinstance(value, Player):
            return seen_from(value, self._me.seat)
        return value.tolist() if hasattr(type(value), "tolist") else value

    def _read(self, name: str, long_name: str, value: Any, obscurity: float, depth: int = 0) -> None:
        """Add the facts of any value. A number goes by its `name`, and a collection by its `long_name`."""
        value = self._visible(value)
        if isinstance(value, bool):
            self.facts[_fact("statement", name, "true", obscurity)] = value
        elif isinstance(value, int | float) and not isinstance(value, Enum):
            self._add_number(name, value, obscurity)
            if type(value) is int and obscurity == PLAIN:
                self._singles.append((name, self._item(value)))
        elif value is None or depth > _MAX_DEPTH:
            pass
        elif isinstance(value, dict):
            self._read_dict(name, long_name, value, obscurity, depth)
        elif _is_pile(value):
            self._read_pile(long_name, value, obscurity)
            if isinstance(value, list) and 1 < len(value) <= _MAX_ENTRIES_NAMED and all(map(is_number, value)):
                self._read_row(name, value)
        else:
            self._read_single(name, self._item(value), obscurity)
            for field, inner in fields_of(value):
                if isinstance(inner, list | set | dict | deque) or hasattr(type(inner), "_seen_from"):
                    self._read(f"{name}.{field}", f"{long_name}.{field}", inner, max(obscurity, DERIVED), depth + 1)

    def _read_single(self, name: str, item: Item, obscurity: float) -> None:
        if item.name:
            self.facts[_fact("statement", name, item.name, obscurity)] = 1
        for field, number in item.numbers.items():
            self.facts[_fact("number", _of(field, name), "", obscurity + 0.1)] = number
        for field, word in item.kinds:
            self.facts[_fact("statement", _of(field, name), word, obscurity)] = 1
        if obscurity <= DERIVED:
            for field, word in [("", item.name), *item.kinds]:
                self._marks[word].append((name, field))
        if obscurity == PLAIN:
            self._singles.append((name, item))

    def _read_row(self, name: str, numbers: list[float]) -> None:
        if len(numbers) == len(seated(game_of(self._me))):
            self.facts[_fact("cell", f"{name}[my seat]", "", DERIVED)] = numbers[self._me.seat]
        for index, number in enumerate(numbers):
            self.facts[_fact("cell", f"{name}[{index}]", "", OBSCURE)] = number

    def _read_pile(self, name: str, things: Any, obscurity: float) -> None:
        facts = self.facts
        facts[_fact("size", name, "", obscurity)] = len(things)
        if not 0 < len(things) <= _MAX_ITEMS:
            return
        items = [self._item(thing) for thing in things if thing is not None and not isinstance(thing, list | set)]
        pile = _Pile(name, {}, {}, {}, obscurity)
        for item in items:
            if item.name:
                pile.copies[item.name] = pile.copies.get(item.name, 0) + 1
            for kind in item.kinds:
                pile.kinds[kind] = pile.kinds.get(kind, 0) + 1
            if item.rank is not None:
                for kind in (_ANY_KIND, *item.kinds):
                    pile.highest[kind] = max(item.rank, pile.highest.get(kind, item.rank))
        self._piles.append(pile)
        if len(items) == len(things) <= _MAX_ENTRIES_NAMED and isinstance(things, list):
            self._rows.append((name.removeprefix("the "), items))
        for word, count in pile.copies.items():
            facts[_fact("copies", name, word, obscurity + 0.4)] = count
        for (field, word), count in pile.kinds.items():
            facts[_fact("count", name, f"with {field} {word}", obscurity + 0.4)] = count
            self._entries[word][_trait("count", f"cards of that {field} in {name}", obscurity + 0.5)] = count
        if pile.highest:
            facts[_fact("number", f"the highest in {name}", "", obscurity + 0.5)] = pile.highest[_ANY_KIND]
        if items and obscurity == PLAIN and isinstance(things, list | deque):
            if not name.startswith("my ") and len(items) == len(things):
                self._read_single(f"the first in {name}", items[0], DERIVED)
                self._read_single(f"the last in {name}", items[-1], DERIVED)
            elif len(things) == 1:
                self._read_single(name, items[0], PLAIN + 0.3)

    def _read_dict(self, name: str, long_name: str, entries: dict[Any, Any], obscurity: float, depth: int) -> None:
        """Add the facts of a dict, which may be the view of a part."""
        match entries:
            case {"part": "hand", "cards": cards}:
                self._read_pile(long_name, cards, obscurity)
            case {"part": "dice", "values": faces}:
                self._read_pile(long_name, faces, obscurity)
                if faces and all(map(is_number, faces)):
                    self._add_number(f"the sum of {long_name}", sum(faces), obscurity)
            case {"part": "deck", "size": size, "known": known}:
                self.facts[_fact("size", long_name, "", obscurity)] = size
                self._read(f"the top of {long_name}", "", known.get(1), obscurity, depth + 1)
                for pile in ("display", "discards"):
                    self._read_pile(f"{long_name}'s {pile}", entries[pile], max(obscurity, DERIVED))
            case {"part": "personal_deck"}:
                self._read_personal_deck(long_name, entries, obscurity)
            case {"part": "supply", "left": left}:
                self._read_stock(long_name, left)
            case {"part": "market", "goods": goods}:
                self._read_stock(long_name, {good: offer["stock"] for good, offer in goods.items()})
            case {"part": "secret", "value": value}:
                self._read(name, long_name, value, obscurity, depth + 1)
            case {"part": "track", "pawns": pawns}:
                for pawn, place in pawns.items():
                    word = self._item(pawn).name
                    whose = "my" if pawn is self._me else f"{word}'s"
                    self._add_number(f"{whose} place on {long_name}", place, PLAIN if whose == "my" else DERIVED)
                    self._entries[word][_trait("number", f"place on {long_name}", DERIVED)] = place
            case {"part": "board"}:
                pass
            case _ if len(entries) <= _MAX_ITEMS:
                self._read_entries(name, entries, obscurity, depth)

    def _read_entries(self, name: str, entries: dict[Any, Any], obscurity: float, depth: int) -> None:
        values = [self._visible(value) for value in entries.values()]
        highest = max(values) if values and all(map(is_number, values)) else None
        for key, value in zip(entries, values, strict=True):
            word = self._item(key).name
            self._read_entry(name, word, value, obscurity)
            if highest is not None and value == highest:
                self._entries[word][_trait("statement", f"highest in {name}", obscurity + 0.5)] = 1
            if len(entries) <= _MAX_ENTRIES_NAMED:
                self._read(f"{name}[{word}]", f"{name}[{word}]", value, obscurity + 0.6, depth + 1)

    def _read_personal_deck(self, name: str, view: dict[str, Any], obscurity: float) -> None:
        whose, _, attribute = name.rpartition(" ")
        prefix = whose if attribute == "deck" else f"{name}'s"
        self._read_pile(f"{prefix} hand", self._visible(view["hand"])["cards"], obscurity)
        self._read_pile(f"{prefix} cards in play", view["in_play"], obscurity + 0.3)
        self._read(f"{prefix} draw pile", f"{prefix} draw pile", view["draw_pile"], obscurity + 0.3)
        self.facts[_fact("size", name, "", obscurity)] = sum(view["owned"].values())
        owner, words = ("I", "that I own") if prefix == "my" else (name, f"in {name}")
        for card, count in view["owned"].items():
            self.facts[_fact("copies", owner, str(card), obscurity)] = count
            self._entries[str(card)][_trait("count", f"copies {words}", obscurity + 0.5)] = count

    def _read_stock(self, name: str, stock: dict[Any, int | None]) -> None:
        for card, count in stock.items():
            if count is not None:
                self.facts[_fact("copies", name, f"{label(card)} left", PLAIN + 0.1)] = count
                self._entries[label(card)][_trait("count", f"copies left in {name}", OBSCURE)] = count

    def _read_entry(self, name: str, key: str, value: Any, obscurity: float) -> None:
        """Note what a dict holds under a key, for the option that is that key."""
        traits = self._entries[key]
        if is_number(value):
            traits[_trait("number", name, obscurity)] = value
        elif isinstance(value, list | set | deque):
            traits[_trait("count", f"items in {name}", obscurity)] = len(value)
        elif not isinstance(value, dict):
            item = self._item(value)
            if item.name:
                traits[_trait("statement", f"with {name} {item.name}", obscurity)] = 1
            for field, number in item.numbers.items():
                traits[_trait("number", f"{field} in {name}", obscurity + 0.5)] = number
            for field, word in item.kinds:
                traits[_trait("statement", f"with {field} {word} in {name}", obscurity + 0.5)] = 1

    def _relate(self, subject: str, item: Item) -> None:
        """Add the facts of how a single thing stands to the rest of the position."""
        for trait, value in self._relations(item).items():
            if trait.kind == "statement":
                self.facts[_fact("statement", subject, trait.words, DERIVED)] = 1
            elif trait.kind == "number":
                self.facts[_fact("number", f"{trait.words}[{subject}]", "", trait.obscurity + 0.1)] = value
        for field, word in [("", item.name), *item.kinds] if "" not in item.numbers else ():
            for thing, its_field in self._marks.get(word, ()):
                if thing != subject:
                    self.facts[_fact("statement", _of(field, subject), _of(its_field, thing), DERIVED)] = 1

    def _add_number(self, name: str, value: float, obscurity: float) -> None:
        if is_number(value):
            self.facts[_fact("number", name, "", obscurity)] = value

    # Options.

    def _describe(self, option: Any, is_part: bool = False) -> Traits:
        if option is None:
            return {}
        item = self._item(option)
        traits = self._relations(item)
        for pile in self._piles if item.kinds or item.rank is not None else ():
            traits |= _compare(item, pile)
        for field, word in [("", item.name), *item.kinds]:
            for thing, its_field in self._marks.get(word, ()):
                traits[_trait("statement", _likeness(field, thing, its_field), DERIVED)] = 1
        if isinstance(option, Player):
            for name, value in self._state(option):
                if is_number(value := self._visible(value)):
                    traits[_trait("number", name)] = value
                elif isinstance(value, list | set):
                    traits[_trait("count", name, DERIVED)] = len(value)
        elif type(option) in (tuple, list):
            traits |= {_trait("count", "parts"): len(option)} if is_part else self._describe_parts(option)
        else:
            traits |= {_trait("field", field or "number"): number for field, number in item.numbers.items()}
            traits |= {_trait("statement", f"with {field} {word}"): 1 for field, word in item.kinds}
        return traits

    def _describe_parts(self, parts: Any) -> Traits:
        """Return the traits of a move such as ("build", card). If it has several parts, they are told by number."""
        verb = verb_of(parts)
        traits: Traits = {_trait("statement", f"starting with {verb}"): 1} if verb else {}
        if len(parts) == 1 + bool(verb):
            return self._describe(parts[-1]) | traits
        traits[_trait("count", "parts", DERIVED)] = len(parts)
        for index in range(bool(verb), min(len(parts), _MAX_PARTS)):
            if isinstance(parts[index], str | Enum | Player):
                traits[_trait("statement", f"with {self._item(parts[index]).name}", DERIVED)] = 1
            for (kind, words, obscurity), value in self._describe(parts[index], is_part=True).items():
                traits[_trait(kind, f"{words} (part {index + 1})", obscurity + 0.3)] = value
        return traits

    def _relations(self, item: Item) -> Traits:
        """Return what the position's dicts hold for an item, and which piles have it or a number next to it."""
        traits = dict(self._entries.get(item.name, ()))
        neighbours = [str(item.numbers[""] + step) for step in (-1, 1) if "" in item.numbers]
        for pile in self._piles:
            name, obscurity = pile.name, pile.obscurity + 0.5
            if item.name in pile.copies:
                traits[_trait("statement", f"in {name}", obscurity)] = 1
                traits[_trait("count", f"copies in {name}", obscurity)] = pile.copies[item.name]
            if not pile.copies.keys().isdisjoint(neighbours):
                traits[_trait("statement", f"next to one of {name}", obscurity)] = 1
        return traits

    def _add_indexed(self, options: list[int], described: list[Traits]) -> None:
        """Give options that count from 0 or from 1 what the position's lists hold at their places."""
        for (name, items), first in product(self._rows, (0, 1)):
            if first <= min(options) and max(options) - first < len(items):
                place, obscurity = f"{name}[it{' - 1' * first}]", DERIVED + first / 4
                for option, traits in zip(options, described, strict=True):
                    item = items[option - first]
                    for field, number in item.numbers.items():
                        traits[_trait("number", _of(field, place).removeprefix("the "), obscurity)] = number
                    for field, word in [("", item.name)] * ("" not in item.numbers) + item.kinds:
                        traits[_trait("statement", f"where {_of(field, place)} is {word}", obscurity)] = 1


def _compare(item: Item, pile: _Pile) -> Traits:
    """Return how many of an item's kind a pile has, and whether the item outranks them."""
    traits: Traits = {}
    for kind in (_ANY_KIND, *item.kinds):
        same = f" of the same {kind[0]}" if kind[0] else ""
        if kind in pile.kinds:
            traits[_trait("count", f"cards{same} in {pile.name}", pile.obscurity + 0.5)] = pile.kinds[kind]
        if item.rank is not None and (highest := pile.highest.get(kind, item.rank)) != item.rank:
            side = "above" if item.rank > highest else "below"
            traits[_trait("statement", f"{side} the highest{same} in {pile.name}", pile.obscurity + 0.5)] = 1
    return traits


def _likeness(field: str, thing: str, its_field: str) -> str:
    """Return the words for an option whose field, or name, has the same word as a field of something else."""
    if field and field == its_field:
        return f"of the same {field} as {thing}"
    return f"with {field} " * bool(field) + f"equal to {_of(its_field, thing)}"


def _of(field: str, thing: str) -> str:
    return f"the {field} of {thing}" if field else thing


def _is_pile(value: object) -> bool:
    """Return whether a value is a collection. A tuple of two or three words or numbers is one thing, such as a cell."""
    if type(value) is tuple:
        return not (1 < len(value) <= 3 and all(isinstance(part, str | int) for part in value))
    return isinstance(value, list | set | frozenset | deque)
