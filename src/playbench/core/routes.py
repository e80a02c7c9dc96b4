"""`Routes`: the ways that the cards which a seat has not seen may have gone, and random changes to them.

The seat knows that a card went from one zone to another, but not which. So each card that leaves a zone is matched with
one that came to it before. A chain of such moves is a card's route. It begins where the seat lost sight of the card,
and ends where the card was shown again, or where it lies now. Cards are known here only by their kinds, as numbers.
"""

from __future__ import annotations

from typing import Final

from playbench.core.chance import Chance

ANY: Final = -1
"""In place of a kind."""

_MAX_PASSES: Final = 24
_TRIES_A_REPAIR: Final = 10
_SIDESTEP: Final = 0.3
"""The probability that a repair which gains nothing is kept, to get out of a dead end."""
_TRESPASS: Final = 0.04
"""The probability that a shuffle goes through a barred route, by which three cards can change places in a ring."""


class Zone:
    """A pile of cards in no order: those of one back in a hand, a layer of a deck, or a `CardPool`."""

    def __init__(self, part: int) -> None:
        self.part = part
        """The number of its part; -1 for a pool."""
        self.departures: list[Move] = []
        self.has_hidden_arrivals = False
        self.barred: dict[int, list[int]] = {}
        """For a kind, the times at which it is thought not to have been here."""


class Move:
    """A card that goes from one zone to another. It has no source where its route begins, and no target at the end."""

    def __init__(self, source: Zone | None, target: Zone | None, time: int, wanted: int) -> None:
        self.source = source
        self.target = target
        self.time = time
        self.wanted = wanted
        """The kind that the card is known to be, or `ANY`."""
        self.kind = wanted
        """The kind that its present route makes it."""
        self.before: Move = self
        """The move that brought the card to the source."""
        self.after: Move | None = None
        self.is_wrong = False
        """Whether the kind is not the one that is wanted, or is barred from the source."""
        self.is_carried = False
        """Whether its whole pile moved with it, and kept its order."""

    def spans(self, time: int) -> bool:
        """Return whether the card lay in the source at a time."""
        return self.before.time < time <= self.time

    def meets(self, other: Move) -> bool:
        """Return whether this card and another lay in the same zone at the same time, before these moves."""
        return self.source is other.source and self.before.time < other.time and other.before.time < self.time


class Routes:
    """The moves of all the unseen cards, in order, and one way to match them."""

    def __init__(self) -> None:
        self.moves: list[Move] = []
        self.ends: list[Move] = []
        """A last move for each card that is hidden now."""
        self.wrong = 0
        """How many moves are wrong."""
        self._rerouted: list[Move] = []
        """The moves out of zones to which cards came unseen."""
        self._lifted: list[tuple[Zone, int, int]] = []

    def add(self, source: Zone | None, target: Zone | None, time: int, wanted: int) -> Move:
        move = Move(source, target, time, wanted)
        self.moves.append(move)
        if source is not None:
            source.departures.append(move)
            if target is not None:
                target.has_hidden_arrivals = True
            elif wanted == ANY:
                self.ends.append(move)
        return move

    def begin(self, chance: Chance) -> bool:
        """Find routes by which each card that was shown gets there. Return False if none were found."""
        waiting: dict[Zone, list[Move]] = {}
        for move in self.moves:
            if move.source is not None:
                arrivals = [one for one in waiting.get(move.source, []) if one.time < move.time]
                if not arrivals:
                    return False
                move.before = chance.pick([one for one in arrivals if one.kind == move.wanted] or arrivals)
                move.before.after, move.kind = move, move.before.kind
                waiting[move.source].remove(move.before)
                self._check(move)
            if move.target is not None:
                waiting.setdefault(move.target, []).append(move)
        self._rerouted = [move for move in self.moves if move.source is not None and move.source.has_hidden_arrivals]
        return not any(waiting.values()) and self.settle(chance)

    def save(self) -> list[Move]:
        return [move.before for move in self.moves]

    def restore(self, saved: list[Move]) -> None:
        for at, move in enumerate(self.moves):
            if move.source is not None:
                move.before = saved[at]
                move.before.after, move.kind = move, move.before.kind
                self._check(move)

    def lying_in(self, parts: list[int], time: int) -> list[Move]:
        """Return the next move of each card that lay in some parts at a time."""
        return [one for one in self.moves if one.source is not None and one.source.part in parts and one.spans(time)]

    def arrival_time(self, move: Move) -> int:
        """Return when the card of a move joined its pile."""
        arrival = move.before
        while arrival.is_carried:
            arrival = arrival.before
        return arrival.time

    # Bars, which are guesses at what the rules forbid. They only spare trials.

    def bar(self, move: Move, time: int) -> bool:
        """Bar the kind of `move` from its source at a time. Return False if that has proved wrong before."""
        assert move.source is not None
        if (move.source, move.kind, time) in self._lifted:
            return False
        move.source.barred.setdefault(move.kind, []).append(time)
        for other in move.source.departures:
            self._check(other)
        return True

    def lift_broken_bars(self) -> None:
        """Lift for good the bars that the present routes break."""
        for move in self.moves:
            if move.is_wrong and move.source is not None:
                times = move.source.barred.get(move.kind, [])
                for time in [time for time in times if move.spans(time)]:
                    times.remove(time)
                    self._lifted.append((move.source, move.kind, time))
                self._check(move)

    # Directed changes.

    def settle(self, chance: Chance) -> bool:
        """Change routes until no move is wrong. Return False if that did not come about."""
        for _ in range(_MAX_PASSES):
            for move in self.moves:
                if self.wrong == 0:
                    return True
                if move.is_wrong:
                    self._repair(move, chance)
        return self.wrong == 0

    def force(self, move: Move, kind: int, chance: Chance) -> bool:
        """Change routes so that a card which moved unseen is of a kind. Return False if no way was found."""
        if move.wanted != ANY:
            return False
        move.wanted = kind
        self._check(move)
        is_settled = self.settle(chance)
        move.wanted = ANY
        self._check(move)
        return is_settled

    def _repair(self, move: Move, chance: Chance) -> None:
        """Give a wrong move another card, by an exchange somewhere on its route."""
        exchanges = self._exchanges_for(move, move.wanted)
        for _ in range(_TRIES_A_REPAIR):
            if exchanges:
                break
            exchanges = self._go_round(move, chance)
        wrong = self.wrong
        for tries_left in range(min(_TRIES_A_REPAIR, len(exchanges)) - 1, -1, -1):
            one, other = chance.pick(exchanges)
            self._exchange(one, other)
            if self.wrong < wrong or (tries_left == 0 and (self.wrong == wrong or chance.happens(_SIDESTEP))):
                return
            self._exchange(one, other)

    def _go_round(self, move: Move, chance: Chance) -> list[tuple[Move, Move]]:
        """Try another route for a move whose own meets no card of the wanted kind. Return the exchanges on that."""
        detours = self._exchanges_for(move, ANY)
        if not detours:
            return []
        one, other = chance.pick(detours)
        self._exchange(one, other)
        exchanges = self._exchanges_for(move, move.wanted)
        if not exchanges and not chance.happens(_SIDESTEP):
            self._exchange(one, other)
        return exchanges

    def _exchanges_for(self, move: Move, kind: int) -> list[tuple[Move, Move]]:
        """Return each move on the route up to `move`, with each move of another card of a kind that it meets."""
        exchanges: list[tuple[Move, Move]] = []
        while move.source is not None:
            for other in move.source.departures:
                if (kind == ANY or other.kind == kind) and other is not move and move.meets(other):
                    exchanges.append((move, other))
            move = move.before
        return exchanges

    # Random changes. Each is as likely as its reverse, so that they favour no routes over others.

    def shuffle(self, share: float, with_pasts: bool, heeds_bars: bool, chance: Chance) -> None:
        """Swap cards that are hidden now, and `with_pasts` also the ways by which cards came to the same zone.

        With a `share` of 1, there are enough swaps to forget the present routes.
        """
        ends, rerouted = self.ends, self._rerouted if with_pasts else []
        picks = 2 * len(ends) + len(rerouted)
        if picks == 0:
            return
        swaps = max(2, int(share * (picks + 8)))
        saved = self.save()
        for _ in range(4 * swaps + 40):
            at = chance._below(picks)
            if at < len(rerouted):
                one = rerouted[at]
                assert one.source is not None
                other = one.source.departures[chance._below(len(one.source.departures))]
            else:
                one, other = ends[(at - len(rerouted)) // 2], ends[chance._below(len(ends))]
            wrong = self.wrong
            is_swapped = self.swap(one, other, at < len(rerouted))
            if is_swapped and heeds_bars and self.wrong > wrong and chance.random() > _TRESPASS ** (self.wrong - wrong):
                self.swap(one, other, at < len(rerouted))
            if self.wrong == 0 or not heeds_bars:
                swaps -= 1
                if swaps == 0:
                    return
        self.restore(saved)

    def swap(self, one: Move, other: Move, is_of_pasts: bool) -> bool:
        """Let two cards take each other's route from where they last met. Return False if they never did.

        If it `is_of_pasts`, the moves leave the same zone, and each keeps its kind. Otherwise they are ends.
        """
        if one is other or one.meets(other) != is_of_pasts:
            return False
        if is_of_pasts and one.kind == other.kind:
            self._exchange(one, other)
            return True
        earlier, other_earlier = one, other
        while (earlier is one and other_earlier is other) or not earlier.meets(other_earlier):
            if earlier.before.time >= other_earlier.before.time:
                earlier = earlier.before
            else:
                other_earlier = other_earlier.before
            if earlier.source is None or other_earlier.source is None:
                return False
        if is_of_pasts:
            if earlier is one or other_earlier is other:
                return False
            _link(one, other)
        self._exchange(earlier, other_earlier)
        return True

    def _exchange(self, one: Move, other: Move) -> None:
        """Let two moves that meet take each other's card."""
        _link(one, other)
        self._follow(one)
        self._follow(other)

    def _follow(self, move: Move | None) -> None:
        while move is not None:
            move.kind = move.before.kind
            self._check(move)
            move = move.after

    def _check(self, move: Move) -> None:
        is_wrong = move.wanted != ANY and move.wanted != move.kind
        if move.source is not None and move.kind in move.source.barred:
            for time in move.source.barred[move.kind]:
                is_wrong = is_wrong or move.before.time < time <= move.time
        if is_wrong != move.is_wrong:
            move.is_wrong = is_wrong
            self.wrong += 1 if is_wrong else -1


def _link(one: Move, other: Move) -> None:
    one.before, other.before = other.before, one.before
    one.before.after, other.before.after = one, other
