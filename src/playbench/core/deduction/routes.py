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

_MAX_PASSES: Final = 16
_TRIES_A_REPAIR: Final = 10
_SIDESTEP: Final = 0.3
"""The probability that a repair which gains nothing is kept, to get out of a dead end."""
_TRESPASS: Final = 0.04
"""The probability that a shuffle breaks a constraint on its way, as it must to pass three cards round a ring."""


class Zone:
    """A pile of cards in no order: those of one back in a hand, a layer of a deck, or a `CardPool`."""

    def __init__(self, part: int) -> None:
        self.part = part
        """The number of its part; -1 for a pool."""
        self.departures: list[Move] = []
        self.has_hidden_arrivals = False
        self.constraints: dict[int, list[Constraint]] = {}
        """By each of their kinds."""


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
        """Whether the kind is not the one that is wanted."""
        self.counts_for: list[Constraint] = []
        self.is_carried = False
        """Whether its whole pile moved with it, and kept its order."""

    def spans(self, time: int) -> bool:
        """Return whether the card lay in the source at a time."""
        return self.before.time < time <= self.time

    def is_spare(self) -> bool:
        """Return whether nothing is lost if this move gets another card: it is never shown, or is the wrong one."""
        last = self
        while last.after is not None:
            last = last.after
        return last.wanted == ANY or last.is_wrong

    def meets(self, other: Move) -> bool:
        """Return whether this card and another lay in the same zone at the same time, before these moves."""
        return self.source is other.source and self.before.time < other.time and other.before.time < self.time


Exchange = tuple[Move, Move]
"""Two moves that meet, and are to take each other's card."""


class Constraint:
    """A guess at what the rules imply: that a zone held a card of some kinds at a time, or that it held none.

    Constraints only spare trials. One that a past breaks although its trial holds is dropped for good.
    """

    def __init__(self, move: Move, time: int, kinds: list[int], is_needed: bool, is_of_one_move: bool = False) -> None:
        """The zone is the source of `move`."""
        assert move.source is not None
        self.zone = move.source
        self.time = time
        self.kinds = kinds
        self.is_needed = is_needed
        self.move = move if is_of_one_move else None
        """The move that is to have the card, if no other will do."""
        self.count = 0
        """How many such cards there are on the present routes."""

    def breaches(self) -> int:
        return int(self.count == 0) if self.is_needed else self.count

    def is_like(self, other: Constraint) -> bool:
        is_same_place = self.zone is other.zone and self.time == other.time and self.move is other.move
        return is_same_place and self.kinds == other.kinds and self.is_needed == other.is_needed


class Routes:
    """The moves of all the unseen cards, in order, and one way to match them."""

    def __init__(self) -> None:
        self.moves: list[Move] = []
        self.ends: list[Move] = []
        """A last move for each card that is hidden now."""
        self.wrong = 0
        """How many moves are wrong, and how many breaches of constraints there are."""
        self.constraints: list[Constraint] = []
        self.work = 0
        """How many moves the directed changes have looked at, by which a search is bounded."""
        self._rerouted: list[Move] = []
        """The moves out of zones to which cards came unseen."""
        self._refuted: list[Constraint] = []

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

    # Constraints.

    def constrain(self, constraint: Constraint) -> bool:
        """Add a constraint. Return False if it is there already, or has been refuted."""
        if any(constraint.is_like(other) for other in self.constraints + self._refuted):
            return False
        self.constraints.append(constraint)
        self.wrong += constraint.breaches()
        for kind in constraint.kinds:
            constraint.zone.constraints.setdefault(kind, []).append(constraint)
        for move in constraint.zone.departures:
            self._check(move)
        return True

    def drop_broken_constraints(self, is_for_good: bool) -> None:
        for constraint in [one for one in self.constraints if one.breaches() > 0]:
            self._drop(constraint)
            if is_for_good:
                self._refuted.append(constraint)

    def drop_constraints_at(self, time: int) -> None:
        for constraint in [one for one in self.constraints if one.time == time]:
            self._drop(constraint)

    def _drop(self, constraint: Constraint) -> None:
        self.constraints.remove(constraint)
        for kind in constraint.kinds:
            constraint.zone.constraints[kind].remove(constraint)
        for move in constraint.zone.departures:
            self._check(move)
        self.wrong -= constraint.breaches()

    # Directed changes.

    def settle(self, chance: Chance) -> bool:
        """Change routes until no move is wrong and no constraint broken. Return False if that did not come about."""
        for _ in range(_MAX_PASSES):
            for move in self.moves:
                if move.is_wrong:
                    self._repair([move], [move.wanted], chance)
            for constraint in self.constraints:
                if constraint.breaches() > 0:
                    self._satisfy(constraint, chance)
            if self.wrong == 0:
                return True
        return False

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

    def _satisfy(self, constraint: Constraint, chance: Chance) -> None:
        departures = constraint.zone.departures
        if constraint.move is not None:
            self._repair([constraint.move], constraint.kinds, chance)
        elif constraint.is_needed:
            self._repair([move for move in departures if move.spans(constraint.time)], constraint.kinds, chance)
        else:
            self._repair([move for move in departures if constraint in move.counts_for], [], chance)

    def _repair(self, moves: list[Move], kinds: list[int], chance: Chance) -> None:
        """Give one of `moves` a card of some kinds, or else any other, by an exchange somewhere on its route."""
        exchanges = self._exchanges_for(moves, kinds)
        self.work += _TRIES_A_REPAIR
        wrong = self.wrong
        best, fewest = 0, wrong + _TRIES_A_REPAIR
        for _ in range(min(_TRIES_A_REPAIR, 2 * len(exchanges) - 1)):
            at = chance._below(len(exchanges))
            self._exchange(exchanges[at][0], exchanges[at][1])
            if self.wrong < wrong:
                return
            if self.wrong < fewest:
                best, fewest = at, self.wrong
            self._exchange(exchanges[at][0], exchanges[at][1])
        if kinds and (not exchanges or chance.happens(0.5)):
            for one, other in self._way_to_fetch(moves, kinds, chance):
                self._exchange(one, other)
        elif exchanges and (fewest == wrong or chance.happens(_SIDESTEP)):
            self._exchange(exchanges[best][0], exchanges[best][1])

    def _way_to_fetch(self, moves: list[Move], kinds: list[int], chance: Chance) -> list[Exchange]:
        """Return some exchanges, one after another, that bring a card of the kinds to one of `moves`; or none.

        The search goes back in time. It prefers a spare card, and a way that upsets the fewest that are not.
        """
        # Each entry has a move, the move that has its card once the exchanges so far are made, and those exchanges.
        nearest: list[tuple[Move, Move, list[Exchange]]] = [(move, move, []) for move in moves]
        further: list[tuple[Move, Move, list[Exchange]]] = []
        second_best: list[Exchange] = []
        visited = set(moves)
        while nearest or further:
            if not nearest:
                nearest, further = further, []
            move, taker, way = nearest.pop(chance._below(len(nearest)))
            self.work += 1
            if move.source is None:
                continue
            if move.before not in visited:
                visited.add(move.before)
                nearest.append((move.before, move.before, way))
            for other in move.source.departures:
                if other not in visited and move.meets(other) and other.before.time < taker.time:
                    visited.add(other)
                    longer = [*way, (taker, other)]
                    if other.kind not in kinds:
                        (nearest if other.is_spare() else further).append((other, taker, longer))
                    elif other.is_spare():
                        return longer
                    elif not second_best:
                        second_best = longer
        return second_best

    def _exchanges_for(self, moves: list[Move], kinds: list[int]) -> list[Exchange]:
        """Return each move on the routes up to `moves`, with each move of the kinds that it meets."""
        exchanges: list[Exchange] = []
        for last in moves:
            move = last
            while move.source is not None:
                for other in move.source.departures:
                    if (not kinds or other.kind in kinds) and other is not move and move.meets(other):
                        exchanges.append((move, other))
                move = move.before
        return exchanges

    # Random changes. Each is as likely as its reverse, so that they favour no routes over others.

    def shuffle(self, share: float, with_pasts: bool, is_constrained: bool, chance: Chance) -> None:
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
            if (
                is_swapped
                and is_constrained
                and self.wrong > wrong
                and chance.random() > _TRESPASS ** (self.wrong - wrong)
            ):
                self.swap(one, other, at < len(rerouted))
            if self.wrong == 0 or not is_constrained:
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
        """Bring `wrong` up to date for a move."""
        if move.is_wrong != (move.wanted != ANY and move.wanted != move.kind):
            move.is_wrong = not move.is_wrong
            self.wrong += 1 if move.is_wrong else -1
        while move.counts_for:
            self._count(move.counts_for.pop(), -1)
        if move.source is not None and move.kind in move.source.constraints:
            for constraint in move.source.constraints[move.kind]:
                if move.spans(constraint.time) if constraint.move is None else constraint.move is move:
                    move.counts_for.append(constraint)
                    self._count(constraint, 1)

    def _count(self, constraint: Constraint, change: int) -> None:
        self.wrong -= constraint.breaches()
        constraint.count += change
        self.wrong += constraint.breaches()


def _link(one: Move, other: Move) -> None:
    one.before, other.before = other.before, one.before
    one.before.after, other.before.after = one, other
