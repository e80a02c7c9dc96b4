"""Cards held out of sight, and who has seen which."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Generic, Literal, TypeVar

from playbench.core.chance import Chance
from playbench.core.errors import RulesError
from playbench.core.game import Game
from playbench.core.inference import infer
from playbench.core.part import EVERYONE, NOBODY, CardPool, Part, UnseenCard, has_seen, mix_cards, watchers_of
from playbench.core.player import Player
from playbench.core.serialize import canonical, label
from playbench.core.tracer import Tracer
from playbench.parts.deck import Deck, name_backs

T = TypeVar("T")


class Hand(Part, Generic[T]):
    """Cards that only some seats see. `Hand(player)` is seen by that player, and `Hand(game)` by nobody.

    `seen_by` names all who see it instead. That is for a game in which partners see each other's cards, or in which
    everyone sees all hands but their own. Everyone knows the `cards` that a hand is made with, so use `Deck.deal` for
    hidden ones. A hand stays with the player for whom it was made.

    The rules read a hand like a list, and its cards keep their order. But rivals do not see that order while the hand
    has hidden cards. Where places matter, as in a row of tiles, use a hand that its holder does not see, or one of the
    game's: `Hand(self, seen_by=[player])`.

    When a card leaves face down, onlookers other than its receiver no longer know which of the cards are still here.
    """

    def __init__(
        self, holder: Game[Any] | Player, cards: Iterable[T] = (), *, seen_by: Iterable[Player] | None = None
    ) -> None:
        """Make a hand of `cards` that everyone knows. `Deck.deal` gives it unknown ones."""
        super().__init__(holder)
        self._watchers = watchers_of(holder, seen_by)
        self._cards: list[T] = []
        self._seen: list[int] = []
        self._pools: list[CardPool] = []
        self._deck: Part | None = None
        """The deck that last dealt to this hand."""
        self._unsure = NOBODY
        """The seats that cannot tell who else has seen which of these cards."""
        self.add(*cards)

    def __len__(self) -> int:
        """Return the number of cards."""
        return len(self._cards)

    def __bool__(self) -> bool:
        return len(self._cards) > 0

    def __iter__(self) -> Iterator[T]:
        """Go through the cards. The hand may change meanwhile."""
        if self._game._referee.tracer is not None:
            self._note_read()
        return iter(self._cards.copy())

    def __getitem__(self, position: int) -> T:
        """Return the card at a position, counted from 0."""
        if self._game._referee.tracer is not None:
            self._note_read()
        return self._cards[position]

    def __contains__(self, card: object) -> bool:
        """Return whether the hand holds this card."""
        if self._game._referee.tracer is not None:
            self._note_read()
        return card in self._cards

    def __repr__(self) -> str:
        return f"hand of {len(self._cards)}"

    # In the open.

    def add(self, *cards: T, deck: Deck[T] | None = None) -> None:
        """Pick up cards that everyone has seen. They belong to `deck`, or to the one that last dealt here."""
        for card in cards:
            self._receive(card, EVERYONE, CardPool(self._deck if deck is None else deck))

    def play(self, card: T) -> T:
        """Take a card out face up, and return it."""
        played = self._take_face_up(card)
        self._announce("Played", [card])
        return played

    def discard(self, *cards: T) -> None:
        """Lay cards face up on the discards of the decks they came from."""
        self._trace_at_once(True)
        for card in cards:
            position = self._single_out(card)
            self._trace(position, None, EVERYONE)
            self._home(position).discard(self._pop(position))
        self._trace_at_once(False)
        self._announce("Discarded", list(cards))

    def reveal(self, *cards: T) -> None:
        """Show these cards to everyone, or the whole hand if none is named.

        Of equal cards, it shows the one that came into the hand first, even if a later one is known already. So do not
        reveal a card that was chosen openly: the choice has shown it.
        """
        self._show(cards, None)

    # In secret.

    def peek(self, player: Player, *cards: T) -> None:
        """Show these cards to `player` alone, or the whole hand if none is named.

        Of equal cards, it shows the one that came into the hand first.
        """
        self._show(cards, player)

    def give(self, card: T, to: Hand[T]) -> None:
        """Pass a card face down to another hand. The giver remembers it.

        To steal at random, write `rival.hand.give(self.chance.pick(rival.hand), player.hand)`.
        """
        position = self._position(card)
        unsure = self._conceal(position, self._watchers | to._watchers)
        seen, pool = self._seen[position], self._pools[position]
        self._trace(position, to, seen | to._watchers)
        to._receive(self._pop(position), seen, pool)
        to._unsure |= unsure

    def swap_with(self, other: Hand[T]) -> None:
        """Exchange all the cards for those of another hand. Everyone remembers what they had seen of either."""
        Hand.pass_along([self, other])

    def compare_with(self, other: Hand[T]) -> None:
        """Let the holders of this hand and another see each other's cards, and nobody else.

        The rules then read both hands, and `announce` the outcome.
        """
        if not (isinstance(other, Hand) and isinstance(self._holder, Player) and isinstance(other._holder, Player)):
            raise RulesError("Two players' hands are compared, as in player.hand.compare_with(rival.hand).")
        self.peek(other._holder)
        other.peek(self._holder)

    @staticmethod
    def pass_along(hands: Iterable[Hand[Any]], cards: Iterable[Iterable[Any]] | None = None, *, by: int = 1) -> None:
        """Pass each hand's cards face down to the next, and the last's to the first, all at once, as in a draft.

        To pass only some, give `cards`, which has a list for each hand. `by` says how many hands on they go.
        """
        givers = list(hands)
        if not all(isinstance(hand, Hand) for hand in givers) or len(set(givers)) < len(givers):
            raise RulesError("Name each hand once: Hand.pass_along(player.hand for player in self.players).")
        if cards is not None:
            Hand._pass_some(givers, [list(parcel) for parcel in cards], by)
            return
        if givers and givers[0]._game._referee.tracer is not None:
            Hand._trace_passing(givers[0]._game._referee.tracer, givers, by)
        passed = [(hand._cards, hand._seen, hand._pools, hand._unsure) for hand in givers]
        for position, hand in enumerate(givers):
            held, seen, pools, unsure = passed[(position - by) % len(givers)]
            hand._cards, hand._seen, hand._pools, hand._unsure = [], [], [], unsure
            for at in range(len(held)):
                hand._receive(held[at], seen[at], pools[at])

    def put_back(self, *cards: T, on: Literal["top", "bottom"] | None = None) -> None:
        """Return cards face down to the decks they came from: on top, at the bottom, or else shuffled in.

        They go one by one, so the last ends up outermost.
        """
        if on not in ("top", "bottom", None):
            raise RulesError(f"A card is put back on 'top' or on the 'bottom', not on {on!r}.")
        for card in cards:
            position = self._position(card)
            deck = self._home(position)
            self._conceal(position, self._watchers)
            seen, pool = self._seen[position], self._pools[position]
            deck._receive(self._pop(position), seen, pool, on != "bottom", (self, deck))
            if on is None:
                deck.shuffle(recycle=False)

    # What a seat knows. These tell a player nothing that they could not have worked out.

    def known_to(self, player: Player | int) -> list[T]:
        """Return the cards that a player, or a seat, is sure are here: those seen, and those that can be nowhere else.

        A strategy may ask this for its own player. To ask what a rival knows is peeking.
        """
        seat = self._seat_of(player)
        seen = self._secrets_known_to(seat)
        return seen if len(seen) == len(self._cards) else seen + self._infer(seat)[0]

    def unseen_by(self, player: Player | int) -> list[T]:
        """Return the cards that may make up the rest of the hand, for all that a player or a seat knows.

        Each copy of a card is listed.
        """
        return self._infer(self._seat_of(player))[1]

    # Internals.

    @staticmethod
    def _pass_some(givers: list[Hand[Any]], parcels: list[list[Any]], by: int) -> None:
        """Pass cards on. All leave before any arrives, so that a giver does not lose track of those that it gave."""
        if len(parcels) != len(givers):
            raise RulesError(f"Name the cards to pass for each of the {len(givers)} hands, not for {len(parcels)}.")
        on_the_way: list[tuple[Hand[Any], Any, int, CardPool, int]] = []
        for place, hand in enumerate(givers):
            receiver = givers[(place + by) % len(givers)]
            if place == 0:
                hand._trace_at_once(True)
            for card in parcels[place]:
                position = hand._position(card)
                unsure = hand._conceal(position, hand._watchers | receiver._watchers)
                seen, pool = hand._seen[position], hand._pools[position]
                hand._trace(position, receiver, seen | receiver._watchers)
                on_the_way.append((receiver, hand._pop(position), seen, pool, unsure))
        if givers:
            givers[0]._trace_at_once(False)
        for receiver, card, seen, pool, unsure in on_the_way:
            receiver._receive(card, seen, pool)
            receiver._unsure |= unsure

    def _infer(self, seat: int) -> tuple[list[T], list[T]]:
        homes = [pool.home for pool in self._pools]
        parts = [part for part in self._game._parts if not isinstance(part, Deck) or part in homes]
        return infer(self._game, seat, self._cards, parts)

    def _seat_of(self, player: Player | int) -> int:
        if isinstance(player, Player):
            return player.seat
        if type(player) is not int or not 0 <= player < len(self._game._seated):
            raise RulesError(f"Name a player or a seat, as in rival.hand.known_to(me), not {player!r}.")
        return player

    def _receive(self, card: T, seen: int, pool: CardPool) -> None:
        self._cards.append(card)
        self._seen.append(seen | self._watchers)
        self._pools.append(pool)
        if pool.home is not None:
            self._deck = pool.home

    def _disclose(self, card: T) -> None:
        position = self._single_out(card)
        self._trace(position, self, EVERYONE)
        self._seen[position] = EVERYONE

    def _disclose_several(self, cards: list[T]) -> None:
        left = cards.copy()
        for card in cards:
            if card in self._cards:
                self._single_out(card)
        self._trace_at_once(True)
        for are_known in (True, False):  # of equal cards, those that everyone knows already
            for at in range(len(self._cards)):
                if (self._seen[at] == EVERYONE) == are_known and self._cards[at] in left:
                    left.remove(self._cards[at])
                    self._trace(at, self, EVERYONE)
                    self._seen[at] = EVERYONE
        self._trace_at_once(False)

    def _take_face_up(self, card: T) -> T:
        position = self._single_out(card)
        if self._game._referee.tracer is not None:
            self._trace(position, None, EVERYONE)
        return self._pop(position)

    def _discard_all(self) -> None:
        """Do as `discard(*hand)` does, without looking for each card."""
        if self._game._referee.tracer is not None:
            self._trace_at_once(True)
            for at in range(len(self._cards)):
                self._trace(at, None, EVERYONE)
            self._trace_at_once(False)
        for at, card in enumerate(self._cards):
            self._home(at).discards.append(card)
        self._announce("Discarded", self._cards)
        self._cards, self._seen, self._pools, self._unsure = [], [], [], NOBODY

    def _pop(self, position: int) -> T:
        self._seen.pop(position)
        self._pools.pop(position)
        if not self._seen:
            self._unsure = NOBODY
        return self._cards.pop(position)

    def _position(self, card: T) -> int:
        """Return the position of `card`. Of equal cards it is the best known, so that the other stays secret."""
        found = -1
        for position, held in enumerate(self._cards):
            if held == card and (found < 0 or self._is_better_known(position, found)):
                found = position
        if found < 0:
            raise RulesError(f"{label(card)} is not in this hand, which holds {label(self._cards)}.")
        return found

    def _is_better_known(self, one: int, other: int) -> bool:
        return self._seen[one] != self._seen[other] and self._seen[one] | self._seen[other] == self._seen[one]

    def _home(self, position: int) -> Deck[T]:
        deck = self._pools[position].home
        if not isinstance(deck, Deck):
            raise RulesError(
                f"{label(self._cards[position])} came from no deck. Name one as it joins the hand: "
                "hand.add(card, deck=self.deck)."
            )
        return deck

    def _show(self, cards: tuple[T, ...], to: Player | None) -> None:
        left = list(cards) if cards else self._cards.copy()
        for card in cards:
            self._single_out(card)
        if cards and to is not None and len(self._cards) > 1:
            self._unsure |= ~(self._watchers | 1 << to.seat)
        self._announce("Shown", left, to)
        seats = EVERYONE if to is None else 1 << to.seat
        self._trace_at_once(True)
        for position in range(len(self._cards)):
            if self._cards[position] in left:
                left.remove(self._cards[position])
                self._trace(position, self, seats)
                self._seen[position] |= seats
        self._trace_at_once(False)

    def _single_out(self, card: T) -> int:
        """Prepare for `card` to be shown, and return its position. Onlookers cannot tell which of the cards it was."""
        position = self._position(card)
        seen, pool = self._seen[position], self._pools[position]
        if seen == EVERYONE:
            return position
        needs_mix = False
        for at, other_seen in enumerate(self._seen):
            if other_seen != EVERYONE:
                other = self._pools[at]
                if other_seen != seen:
                    self._unsure |= ~self._watchers
                # Piles that were shuffled apart, and have never mixed, are left apart.
                if other is not pool and other.home is pool.home and (other.root().mixes or pool.root().mixes):
                    needs_mix = True
        if needs_mix:
            self._mix([at for at in self._with_back_of(position) if self._seen[at] != EVERYONE], EVERYONE)
        return position

    def _conceal(self, leaving: int, witnesses: int) -> int:
        """Prepare for a card to leave face down, and return the seats that cannot tell who has seen it.

        All but the `witnesses` no longer know which of the cards with that back are still here.
        """
        pool, alike = self._pools[leaving], self._with_back_of(leaving)
        if len(alike) == 1:
            return self._unsure
        if self._unsure or any(self._pools[at] is not pool or self._seen[at] & ~witnesses for at in alike):
            self._mix(alike, witnesses)
        if any(self._seen[at] != self._seen[leaving] for at in alike):
            self._unsure |= ~witnesses
        return NOBODY

    def _with_back_of(self, position: int) -> list[int]:
        home = self._pools[position].home
        return [at for at in range(len(self._cards)) if self._pools[at].home is home]

    def _mix(self, positions: list[int], witnesses: int) -> None:
        cards, seen = [self._cards[at] for at in positions], [self._seen[at] for at in positions]
        pool = mix_cards(cards, seen, [self._pools[at] for at in positions], witnesses)
        tracer, spot = self._game._referee.tracer, (self, pool.home)
        for at in positions:
            if tracer is not None:
                tracer.carry(self._cards[at], spot, spot, self._seen[at], self._seen[at] & witnesses)
            self._seen[at] &= witnesses
            self._pools[at] = pool

    def _trace(self, position: int, to: Hand[T] | None, seen_after: int) -> None:
        """Tell the tracer, if there is one, that a card is about to go to a hand, or else out of this one face up."""
        tracer = self._game._referee.tracer
        if tracer is not None:
            back = self._pools[position].home
            target = None if to is None else (to, back)
            tracer.move(self._cards[position], (self, back), target, self._seen[position], seen_after)

    def _trace_at_once(self, is_beginning: bool) -> None:
        if self._game._referee.tracer is not None:
            self._game._referee.tracer.at_once(is_beginning)

    @staticmethod
    def _trace_passing(tracer: Tracer, givers: list[Hand[Any]], by: int) -> None:
        tracer.at_once(True)
        for place, hand in enumerate(givers):
            receiver = givers[(place + by) % len(givers)]
            for at, card in enumerate(hand._cards):
                back, seen = hand._pools[at].home, hand._seen[at]
                tracer.carry(card, (hand, back), (receiver, back), seen, seen | receiver._watchers)
        tracer.at_once(False)

    def _hides_from(self, seat: int) -> bool:
        return any(not has_seen(seat, seen) for seen in self._seen)

    def _resample(self, seat: int, chance: Chance) -> None:
        """Make rivals forget these cards, if what they know of them is itself hidden from `seat`."""
        if has_seen(seat, self._unsure):
            for at in range(len(self._cards)):
                if self._seen[at] != EVERYONE:
                    self._seen[at] &= self._watchers | 1 << seat

    def _seen_from(self, seat: int) -> dict[str, Any]:
        cards = [self._cards[at] if has_seen(seat, self._seen[at]) else None for at in range(len(self._cards))]
        return {"part": "hand", "cards": cards}

    def _in_view_of(self, seat: int) -> dict[str, Any]:
        """Return a view. Of a hand that its holder sees, and so could shuffle, onlookers get no order.

        Where a card lies would tell them which one was just drawn, and that no equal card lies before it.
        """
        view = self._in_true_order(seat)
        cards, holder = view["cards"], self._holder
        is_held = isinstance(holder, Player) and has_seen(holder.seat, self._watchers)
        if not is_held or all(has_seen(seat, seen) for seen in self._seen):
            return view
        backs = view.get("backs", [None] * len(cards))
        order = sorted(
            range(len(cards)), key=lambda at: ("" if cards[at] is None else canonical(cards[at]), backs[at] or "")
        )
        return view | {key: [view[key][at] for at in order] for key in ("cards", "backs") if key in view}

    def _in_true_order(self, seat: int) -> dict[str, Any]:
        backs = name_backs(self, [pool.home for pool in self._pools])
        return self._seen_from(seat) | ({} if backs is None else {"backs": backs})

    def _secrets_known_to(self, seat: int) -> list[Any]:
        return [self._cards[at] for at in range(len(self._cards)) if has_seen(seat, self._seen[at])]

    def _unseen(self, seat: int) -> list[UnseenCard]:
        hidden = [at for at in range(len(self._cards)) if not has_seen(seat, self._seen[at])]
        return [UnseenCard(self._pools[at], self._cards, at, self._pools[at].home) for at in hidden]
