"""`Deck`: a draw pile, its discards and its face-up display."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Final, Generic, TypeVar

from playbench.core.chance import to_list, to_new_list
from playbench.core.errors import RulesError
from playbench.core.game import Game
from playbench.core.part import EVERYONE, NOBODY, CardPool, Part, Spot, UnseenCard, has_seen, mix_cards
from playbench.core.player import Player
from playbench.core.serialize import SPECTATOR, attributes, canonical, label

if TYPE_CHECKING:
    from playbench.core.tracer import Tracer
    from playbench.parts.hand import Hand


T = TypeVar("T")

COPIED_AFTER_PEEK: Final = (
    "put_top was given the cards of a peek. They had not left the deck, which now has them twice."
)


class _Layer:
    """Cards that lie together in no order. Only a layer of one card can have been seen."""

    def __init__(self, cards: list[Any], seen: int, pool: CardPool) -> None:
        self.cards = cards
        self.seen = seen
        self.pool = pool

    def is_like(self, other: _Layer) -> bool:
        return self.pool is other.pool and self.seen == other.seen == NOBODY


class Deck(Part, Generic[T]):
    """A draw pile of cards, with face-up `discards` and a face-up `display`, which are lists.

    A card is any value: a number, a word, a `Record` or a frozen dataclass. Make the deck in `setup` or later, for the
    game or for a player, and keep it in an attribute.

    Unless the deck is `shuffled`, its first card is on top. A shuffled pile has no hidden order: each draw takes any of
    the cards that are left. `display` says how many cards lie face up. They are replaced when taken, if `refill` is on.
    With `recycle`, `shuffle` takes the discards back.

    Methods that look for cards take a card, a test such as `lambda card: card.cost > 2`, or properties, as in
    `deck.pull(suit="hearts")`. A method that runs out of cards logs a `notice`.
    """

    def __init__(
        self,
        holder: Game[Any] | Player,
        cards: Iterable[T] = (),
        *,
        shuffled: bool = True,
        display: int = 0,
        refill: bool = True,
        recycle: bool = True,
    ) -> None:
        """Make a deck of `cards`, and fill its display."""
        super().__init__(holder)
        self._may_tell = False
        self.discards: list[T] = []
        """The face-up discards, the latest last."""
        self.display: list[T] = []
        self._display_size = display
        self._refill = refill
        self._recycle = recycle
        self._layers: list[_Layer] = []
        """The draw pile, from the bottom up."""
        self._aside: list[_Layer] = []
        self._size = 0
        if shuffled:
            self.stack(cards)
        else:
            self.put_top(*to_list(cards))
        self.fill_display()

    def __len__(self) -> int:
        """Return the number of cards in the draw pile."""
        return self._size

    def __bool__(self) -> bool:
        return self._size > 0

    def __repr__(self) -> str:
        return f"deck of {self._size}"

    # Drawing.

    def draw(self) -> T | Any:
        """Take the top card face up, and return it. An empty deck gives None, and does not reshuffle itself."""
        return self._turn_over(self._take_top(None)) if self._available(1) else None

    def draw_many(self, count: int) -> list[T]:
        """Take `count` cards face up, or as many as there are, and return them."""
        return [self._turn_over(self._take_top(None)) for _ in range(self._available(count))]

    def draw_and_discard(self) -> T | Any:
        """Turn the top card over onto the discards, and return it."""
        cards = self.draw_many(1)
        self.discards += cards
        return cards[0] if cards else None

    def deal(self, hand: Hand[T], count: int = 1) -> None:
        """Move `count` cards face down into `hand`, or as many as there are."""
        for _ in range(self._available(count)):
            top = self._layers[-1]
            position = self._any_position(top, hand._holder)
            referee = self._game._referee
            if referee.dealer is not None and isinstance(hand._holder, Player):
                position = referee.dealer(hand._holder, top.cards, position)
            if referee.tracer is not None:
                target, seen = (hand, top.pool.home), top.seen | hand._watchers
                position = referee.tracer.draw(top.cards, position, (self, top), target, top.seen, seen)
            hand._receive(self._remove(top, position), top.seen, top.pool)

    def set_aside(self, count: int) -> None:
        """Take `count` cards out of the game unseen."""
        for _ in range(self._available(count)):
            top = self._layers[-1]
            if not self._aside or not self._aside[-1].is_like(top):
                self._aside.append(_Layer([], top.seen, top.pool))
            self._aside[-1].cards.append(self._take_top(self._aside[-1]))

    def peek(self, player: Player, count: int = 1) -> list[T]:
        """Show the top `count` cards to `player` alone, and return them, the top one first. They stay in the deck."""
        self._may_tell = True
        self._note_read()
        looked_at: list[_Layer] = []
        for _ in range(self._available(count)):
            top = self._layers[-1]
            looked_at.append(_Layer([], top.seen | 1 << player.seat, top.pool))
            looked_at[-1].cards.append(self._take_top(looked_at[-1]))
        for layer in reversed(looked_at):
            self._add_layer(layer, on_top=True)
        cards = [layer.cards[0] for layer in looked_at]
        self._announce("On top of the deck", cards, to=player)
        return cards

    def reorder(self, player: Player, cards: Iterable[T]) -> None:
        """Put the top cards, which `player` has peeked at, in this order, the first uppermost. Nobody else sees how."""
        order, witness = to_list(cards), 1 << player.seat
        layers = self._top_layers_holding(order)
        if len(layers) != len(order) or not all(layer.seen & witness for layer in layers):
            raise RulesError(
                f"Only the top cards that {player.name} has seen can be reordered, not {label(order)}. "
                "Take them from deck.peek(player, count)."
            )
        if len(layers) < 2:
            return
        seen, pools = [layer.seen for layer in layers], [layer.pool for layer in layers]
        pool = pools[0]
        if any(layer.seen != witness or layer.pool is not pool for layer in layers):
            pool = mix_cards([layer.cards[0] for layer in layers], seen, pools, witness)
        tracer, held = self._game._referee.tracer, (self, layers[0])
        if tracer is not None:
            for layer in layers:
                tracer.carry(layer.cards[0], (self, layer), held, layer.seen, witness)
        for depth, card in enumerate(order):
            self._layers[-1 - depth] = _Layer([card], witness, pool)
            if tracer is not None:
                tracer.move(card, held, (self, self._layers[-1 - depth]), witness, witness)

    # Putting cards back. Everyone sees which they are; see `Hand.put_back` for secret returns.

    def discard(self, *cards: T) -> None:
        """Lay cards face up on the discards.

        To take the top discard into a hand, write `hand.add(deck.discards.pop())`.
        """
        self.discards += cards

    def put_top(self, *cards: T) -> None:
        """Lay cards that are not in the deck on the draw pile, the first of them uppermost. Everyone sees which."""
        if self._game._referee.listening and len(cards) > 1:
            layers = self._top_layers_holding(list(cards))
            if layers and all(layer.seen not in (NOBODY, EVERYONE) for layer in layers):
                self._game.log(COPIED_AFTER_PEEK, category="notice")
        for card in reversed(cards):
            self._add_layer(_Layer([card], EVERYONE, CardPool(self)), on_top=True)

    def put_bottom(self, *cards: T) -> None:
        """Slide cards that are not in the deck under the draw pile, the last of them lowest. Everyone sees which."""
        for card in cards:
            self._add_layer(_Layer([card], EVERYONE, CardPool(self)), on_top=False)

    def stack(self, cards: Iterable[T]) -> None:
        """Shuffle `cards` by themselves, and lay them on the draw pile."""
        layer, tracer = _Layer(to_new_list(cards), NOBODY, CardPool(self)), self._game._referee.tracer
        if tracer is not None:
            tracer.stack(layer.cards, (self, layer))
        self._add_layer(layer, on_top=True)

    def shuffle_in(self, *cards: T) -> None:
        """Add cards to the draw pile, and shuffle it. Everyone sees which."""
        self.stack(cards)
        self.shuffle(recycle=False)

    def shuffle(self, *, recycle: bool | None = None) -> None:
        """Shuffle the draw pile together with the discards, unless `recycle` is off here or for the deck."""
        if self._recycle if recycle is None else recycle:
            self.stack(self.discards)
            self.discards.clear()
        layers = self._layers
        if len(layers) > 1 or (layers and layers[0].seen != NOBODY):
            cards = [card for layer in layers for card in layer.cards]
            seen = [layer.seen for layer in layers for _ in layer.cards]
            pools = [layer.pool for layer in layers for _ in layer.cards]
            self._layers = [_Layer(cards.copy(), NOBODY, mix_cards(cards, seen, pools, NOBODY))]
            if self._game._referee.tracer is not None:
                self._trace_shuffle(self._game._referee.tracer, layers)

    # Searching the draw pile.

    def pull(self, where: Any = None, /, **properties: Any) -> T | Any:
        """Take the topmost matching card out of the draw pile, face up, and return it. Return None if there is none."""
        self._note_read()
        for layer in reversed(self._layers):
            positions = _positions_of(layer.cards, where, properties)
            if positions:
                matching = [layer.cards[position] for position in positions]
                pick = self._traced(matching, self._chance._below(len(positions)), layer, None)
                return self._turn_over(self._remove(layer, positions[pick]))
        return None

    def pull_all(self, where: Any = None, /, **properties: Any) -> list[T]:
        """Take every matching card out of the draw pile, face up, the topmost first."""
        self._note_read()
        pulled: list[T] = []
        for layer in self._layers[::-1]:
            positions = _positions_of(layer.cards, where, properties)
            cards = self._chance.shuffled([self._remove(layer, position) for position in positions[::-1]])
            while cards:
                pulled.append(cards.pop(self._traced(cards, 0, layer, None)))
        return [self._turn_over(card) for card in pulled]

    def count(self, where: Any = None, /, **properties: Any) -> int:
        """Return how many cards in the draw pile match."""
        self._note_read()
        return sum([len(_positions_of(layer.cards, where, properties)) for layer in self._layers])

    def tally(self, name: str | None = None) -> dict[Any, int]:
        """Return how often each value of a property, or each card, is in the draw pile: the commonest first."""
        self._note_read()
        cards = [card for layer in self._layers for card in layer.cards]
        values = cards if name is None else [_property_of(card, name) for card in cards]
        return dict(Counter(sorted(values, key=canonical)).most_common())

    # The display.

    def take(self, where: Any = None, /, **properties: Any) -> T | Any:
        """Take the first matching card from the display, and return it. Return None if there is none."""
        positions = _positions_of(self.display, where, properties)
        if not positions:
            return None
        card = self.display.pop(positions[0])
        if self._refill:
            self.fill_display()
        return card

    def fill_display(self) -> None:
        """Turn over cards until the display is full, or the draw pile is empty."""
        if len(self.display) < self._display_size:
            self.display += self.draw_many(self._display_size - len(self.display))

    # Internals.

    def _available(self, count: int) -> int:
        """Return how many of `count` cards can be drawn, and log a notice if that is fewer."""
        if count <= self._size:
            return count
        self._game.log("The deck has", self._size, "cards to draw, not", count, category="notice")
        return self._size

    def _top_layers_holding(self, cards: list[T]) -> list[_Layer]:
        """Return the top layers if they are `cards`, one each and in any order, and else none."""
        layers, left = self._layers[::-1][: len(cards)], cards.copy()
        for layer in layers:
            if len(layer.cards) == 1 and layer.cards[0] in left:
                left.remove(layer.cards[0])
        return [] if left else layers

    def _turn_over(self, card: Any) -> Any:
        if self._game._referee.listening:
            self._announce("Turned over", [card])
        return card

    def _take_top(self, onto: _Layer | None) -> Any:
        """Take the top card, to lay it face down on a layer, or else face up."""
        top = self._layers[-1]
        position = self._any_position(top, self._holder if onto is None else None)
        if self._game._referee.tracer is not None:
            position = self._traced(top.cards, position, top, onto)
        return self._remove(top, position)

    def _traced(self, cards: list[Any], position: int, layer: _Layer, onto: _Layer | None) -> int:
        """Return which of some cards of a layer is drawn: the one at `position`, unless a tracer says otherwise."""
        tracer = self._game._referee.tracer
        if tracer is None:
            return position
        if onto is None:
            return tracer.draw(cards, position, (self, layer), None, layer.seen, EVERYONE)
        return tracer.draw(cards, position, (self, layer), (self, onto), layer.seen, onto.seen)

    def _trace_shuffle(self, tracer: Tracer, layers: list[_Layer]) -> None:
        for layer in layers:
            for card in layer.cards:
                tracer.carry(card, (self, layer), (self, self._layers[0]), layer.seen, NOBODY)
        elsewhere = [place for part in self._game._parts if part is not self for place in part._unseen(SPECTATOR)]
        if not self._aside and not any(place.pool.home is self for place in elsewhere):
            tracer.gather(self)

    def _any_position(self, layer: _Layer, taker: object) -> int:
        """Return the position of a random card, unless the match began with a chosen deal that has one for `taker`."""
        count = len(layer.cards)
        drawn = self._chance._below(count) if count > 1 else 0
        chosen_deal = self._game._chosen_deal
        if chosen_deal is None:
            return drawn
        return chosen_deal.position_for(taker, self._holder, layer.cards, drawn, self._chance)

    def _remove(self, layer: _Layer, position: int) -> Any:
        cards = layer.cards
        card = cards[position]
        cards[position] = cards[-1]
        cards.pop()
        self._size -= 1
        if not cards:
            if layer is self._layers[-1]:
                self._layers.pop()
            else:
                self._layers.remove(layer)
        return card

    def _add_layer(self, layer: _Layer, on_top: bool) -> None:
        if layer.cards:
            self._layers.insert(len(self._layers) if on_top else 0, layer)
            self._size += len(layer.cards)

    def _receive(self, card: T, seen: int, pool: CardPool, on_top: bool, source: Spot) -> None:
        layer, tracer = _Layer([card], seen, pool), self._game._referee.tracer
        if tracer is not None:
            tracer.move(card, source, (self, layer), seen, seen)
        self._add_layer(layer, on_top)

    def _detach(self, blank: Game[Any]) -> None:
        super()._detach(blank)
        self._layers = self._aside = []

    def _seen_from(self, seat: int) -> dict[str, Any]:
        known: dict[int, Any] = {}
        depth = 1
        for layer in reversed(self._layers):
            if layer.seen != NOBODY and has_seen(seat, layer.seen):
                known[depth] = layer.cards[0]
            depth += len(layer.cards)
        return {
            "part": "deck",
            "size": self._size,
            "known": known,
            "display": self.display,
            "discards": self.discards,
        }

    def _in_view_of(self, seat: int) -> dict[str, Any]:
        backs = name_backs(self, [self])
        return self._seen_from(seat) | ({} if backs is None else {"back": backs[0]})

    def _hides_from(self, seat: int) -> bool:
        return any(not has_seen(seat, layer.seen) for layer in self._layers + self._aside)

    def _unseen(self, seat: int) -> list[UnseenCard]:
        return [
            UnseenCard(layer.pool, layer.cards, position, layer)
            for layer in self._layers + self._aside
            if not has_seen(seat, layer.seen)
            for position in range(len(layer.cards))
        ]


def name_backs(part: Part, homes: list[Part | None]) -> list[str | None] | None:
    """Return the back of each of some cards of `part`: the name of the attribute that holds its deck, if any does.

    Return None if the table and the part's holder have only one deck between them, and the cards are all of it.
    """
    game = part._game
    if sum(isinstance(other, Deck) for other in game._parts) < 2:
        return None
    names = _decks_of(game, "") | ({} if part._holder is game else _decks_of(part._holder, ""))
    if len({*names, *homes} - {None}) < 2:
        return None
    names = {deck: name for one in game._seated for deck, name in _decks_of(one, f"{one.name}'s ").items()}
    names |= _decks_of(game, "")
    return [names.get(home) for home in homes]


def _decks_of(holder: object, prefix: str) -> dict[Part | None, str]:
    """Return the name of each deck in an attribute, or in a list or a dict that is."""
    names: dict[Part | None, str] = {}
    for name, value in attributes(holder).items():
        if isinstance(value, Deck) or hasattr(type(value), "_has_draw_pile"):
            names[value if isinstance(value, Deck) else value.draw_pile] = prefix + name.lstrip("_")
        elif isinstance(value, list | tuple | dict) and name[0] != "_":
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                if isinstance(item, Deck):
                    names.setdefault(item, f"{prefix}{name} {label(key)}")
    return names


def _positions_of(cards: list[Any], where: Any, properties: dict[str, Any]) -> list[int]:
    """Return the positions of the matching cards. `where` is a card, a test of a card, or None for any."""
    return [position for position in range(len(cards)) if _matches(cards[position], where, properties)]


def _matches(card: Any, where: Any, properties: dict[str, Any]) -> bool:
    if where is not None and not (where(card) if callable(where) else card == where):
        return False
    return all(_property_of(card, name) == value for name, value in properties.items())


def _property_of(card: Any, name: str) -> Any:
    return card[name] if isinstance(card, Mapping) else getattr(card, name)
