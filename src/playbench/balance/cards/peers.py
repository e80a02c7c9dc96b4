"""Judging an option among its peers: those of the same decision and kind, allowing for its cost."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Final

import numpy as np

from playbench.balance.cards.restricted import FREE, Worth
from playbench.balance.catalogue import Option, is_cost
from playbench.balance.stats import Estimate

FAULTS = STRONG, WEAK, UNCHOSEN = "too strong", "too weak", "never chosen"
NEEDED, LOOKS_STRONG, OUTSHONE, PASSED_OVER = "needed", "only looks strong", "outshone", "passed over"
UNSURE, FINE = "inconclusive", "fine"

_STAPLE_KINDS: Final = {"money", "treasure", "currency", "resource", "land", "energy", "points", "victory", "basic"}
_MIN_PEERS_OF_KIND: Final = 3
_NEAREST: Final = 3
_LOW_QUANTILE: Final = 0.25
_IN_PROPORTION: Final = 1.4
"""A card is no bargain if it gives up to this many times as much for its cost as a smaller or larger one does."""
CROWDING_UPTAKE: Final = 0.75
"""A mere word, such as a kind of move, is too strong only if the bot takes it so often as to leave no real choice."""
_HARDLY_EVER: Final = 0.002


@dataclass(frozen=True)
class Standing:
    """How an option's worth compares with that of its peers."""

    own: Worth
    peers: list[Worth]
    """Those that it must not outdo. Where it has a cost, they cost at least as much, if any of its kind do."""
    level: float
    """What such a peer is worth. One that nobody takes is worth nothing, not less."""
    low_level: float
    """What having to take a poor peer of about its cost does, if that is a loss."""
    is_staple: bool
    are_most_shunned: bool
    """Whether the bot shuns most cards of its kind. Which of those comes off worst then depends on the bot."""
    undercuts_a_peer: bool
    """Whether a peer costs more, and gives only the same things and no more of any."""
    limit: float
    """How far above its peers an option may be. A single copy may cost half as much more than one of theirs."""

    @classmethod
    def of(cls, own: Worth, everything: Sequence[Worth], limit: float) -> "Standing":
        option, cost = own.option, own.option.cost
        rest = [one for one in everything if one.option.decision == option.decision and one.option != option]
        rest = [one for one in rest if one.option.is_card == option.is_card and one.worth.games > 1]
        kin = [one for one in rest if one.option.kind == option.kind]
        is_staple_kind = option.kind.casefold() in _STAPLE_KINDS
        if len(kin) < (_MIN_PEERS_OF_KIND if cost is None else 1) and not (is_staple_kind and cost is not None):
            kin = rest
        peers = [one for one in kin if _cost(one) >= _cost(own)]
        # A peer that it plainly outdoes is worth something only as the next best thing.
        levels = [0.0 if _outdoes(option, one.option, kin) else _worth_like(one, own) for one in peers]
        if not peers:  # it is the dearest, so the next ones are scaled up to its cost
            peers = sorted(kin, key=_cost)[-_NEAREST:]
            levels = [_worth_like(one, own) * _cost(own) / (_cost(one) or _cost(own)) for one in peers]
        ratios = [ratio for one in kin if (ratio := _bargain(option, one.option, kin)) < math.inf]
        is_top_staple = is_staple_kind and not ratios and all(_cost(one) < _cost(own) for one in kin)
        # Nobody picks a dealt card for its size, so a player does not need each size as they do of money.
        is_one_size = min(ratios, default=math.inf) <= _IN_PROPORTION and (is_staple_kind or not option.is_dealt)
        is_staple = not kin or is_top_staple or is_one_size
        distances = sorted(abs(_cost(one) - _cost(own)) for one in kin)[:_NEAREST]
        losses = [one.first_copy.value for one in kin if abs(_cost(one) - _cost(own)) <= distances[-1]]
        are_most_shunned = 2 * sum(one.is_shunned for one in kin) > len(kin)
        return cls(
            own,
            peers,
            max(0.0, median(levels or [0])),
            min(0.0, float(np.quantile(losses or [0], _LOW_QUANTILE))),
            is_staple,
            are_most_shunned,
            any(_cost(one) > _cost(own) and min(_sizes(option, one.option, kin), default=0) >= 1 for one in kin),
            limit,
        )

    @property
    def excess(self) -> Estimate:
        return self.own.worth + -self.level

    @property
    def shortfall(self) -> Estimate:
        """How much more its first copy costs a player than a peer's does."""
        return -self.own.first_copy + self.low_level

    @property
    def can_be_strong(self) -> bool:
        own = self.own
        is_move = not own.option.is_card and not own.option.is_dealt
        is_real_choice = is_move and (self.level > self.limit or (own.best == FREE and own.uptake < CROWDING_UPTAKE))
        return not self.is_staple and not is_real_choice

    @property
    def can_be_weak(self) -> bool:
        """Whether the bot shuns it or does better without, though it is meant to be wanted. A free card need not be."""
        option = self.own.option
        is_staple = self.is_staple or option.kind.casefold() in _STAPLE_KINDS
        is_unwanted = self.own.is_shunned or option.is_dealt or self.own.ban.low > 0
        return is_unwanted and option.cost != 0 and not is_staple

    @property
    def severity(self) -> float:
        """How far out of line it is at best guess, where 1 is the limit. Below zero, it is too weak."""
        above = self.excess.value / self.limit * self.can_be_strong
        below = 2 * self.shortfall.value / self.limit * self.can_be_weak
        return -below if below > max(above, 0) else max(above, 0)

    @property
    def harm(self) -> float:
        """By how much it is out of line, whichever way. The worst fault has the most."""
        return max(self.severity, -self.severity / 2) * self.limit

    def verdict(self, comparisons: int) -> str:
        """Return the verdict, with Bonferroni's correction for so many comparisons."""
        own, limit = self.own, self.limit
        if self.can_be_strong and _is_surely_over(self.excess.among(comparisons), limit):
            return STRONG
        is_judged_fairly = self.can_be_weak and not self.are_most_shunned
        if is_judged_fairly and _is_surely_over(self.shortfall.among(comparisons), limit / 2):
            return WEAK if own.uptake > _HARDLY_EVER or own.option.is_dealt else UNCHOSEN
        if not self.can_be_strong and own.worth.value > limit and own.worth.low > 0:
            return NEEDED
        if (self.can_be_strong and self.excess.high > limit) or (self.can_be_weak and self.shortfall.value > limit / 2):
            return UNSURE
        if own.is_shunned:
            return PASSED_OVER
        looks_strong = own.lift - (own.takers.value - own.takers.low) > limit and own.worth.high < own.lift / 2
        return LOOKS_STRONG if looks_strong else FINE


def _worth_like(peer: Worth, own: Worth) -> float:
    """Return a peer's worth, in the way that suits another card if that is better. A poor bot gains by any rule."""
    return max(peer.worth.value, peer.copies.get(own.best, peer.worth).value)


def _cost(worth: Worth) -> float:
    return worth.option.cost or 0


def _is_surely_over(gap: Estimate, limit: float) -> bool:
    """Return whether a gap is surely real, and over a limit with a standard error to spare."""
    return gap.low > 0 and gap.least - gap.error > limit


def _sizes(card: Option, other: Option, kin: Sequence[Worth]) -> list[float]:
    """Return each of a card's numbers as a multiple of another's; nothing unless they are one thing in two sizes."""
    own, theirs = ({name: x for name, x in one.numbers.items() if x and not is_cost(name)} for one in (card, other))
    if not card.cost or not other.cost or own.keys() != theirs.keys() or _traits(card, kin) != _traits(other, kin):
        return []
    sizes = [own[name] / theirs[name] for name in own]
    return sizes if all(size > 0 for size in sizes) else []


def _bargain(card: Option, other: Option, kin: Sequence[Worth]) -> float:
    """Return how much a card gives for its cost, as a multiple of what another does.

    It is infinite unless the two are one thing in two sizes, as copper and gold are, and the dearer gives more.
    """
    sizes, cost, its_cost = _sizes(card, other, kin), card.cost or 0, other.cost or 0
    is_in_order = sizes and cost != its_cost and (max(sizes) > 1 if cost > its_cost else min(sizes) < 1)
    return max(sizes) * its_cost / cost if is_in_order else math.inf


def _outdoes(card: Option, dearer: Option, kin: Sequence[Worth]) -> bool:
    """Return whether a card is a far larger size of one that costs at least as much."""
    sizes = _sizes(card, dearer, kin)
    return bool(sizes) and min(sizes) >= 1 and max(sizes) > _IN_PROPORTION


def _traits(card: Option, kin: Sequence[Worth]) -> dict[str, str]:
    """Return a card's texts, but for those that each card of its kind has of its own, such as its name."""
    texts = {name: text for name, text in (card.fields or {}).items() if isinstance(text, str) and text}
    columns = {name: [(one.option.fields or {}).get(name) for one in kin] for name in texts}
    return {name: texts[name] for name, rest in columns.items() if not all(rest) or len(set(rest)) < len(rest)}
