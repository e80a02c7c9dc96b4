"""How far each participant has got, and what they are owed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal, InvalidOperation
from typing import Final

from playbench.core.errors import InputError
from playbench.lab.desk.privacy import is_erased, platform_id
from playbench.lab.export.cells import lines
from playbench.lab.play.records import Completion, Player
from playbench.lab.play.run import Run
from playbench.lab.store.archive import Party
from playbench.tables.clocks import instant

_PAYMENTS: Final = (
    "playerId,platformId,experimentPlan,status,completionCode,consentedAt,startedAt,lastActiveAt,minutes,points,"
    "base,bonus,total"
)
_LARGEST_AMOUNT: Final = 1_000_000


@dataclass(frozen=True)
class Participant:
    player: Player
    run: Run | None

    @property
    def status(self) -> str:
        player = self.player
        if player.completion_mode == Completion.WALKED_AWAY:
            return "timed out"
        if player.completion_mode == Completion.ABANDONED:
            return "left by partner" if self.run else "found no partner"
        if player.completion_code:
            return "finished"
        if self.run and self.run.latest:
            return "playing"
        return "waiting for a partner" if player.waiting_since else "not begun"

    @property
    def last_active(self) -> float:
        return self.run.last_active(self.player) if self.run else self.player.active

    @property
    def minutes(self) -> float:
        return (self.last_active - self.player.registered) / 60

    @property
    def points(self) -> int:
        """As they saw them, with each series' factor."""
        role = self.player.role
        return sum(series.reward(role) * series.factor(role) for series in self.run.series) if self.run else 0

    @property
    def attempts(self) -> int:
        return sum(episode.tallies[self.player.role].attempts for episode in self.run.episodes()) if self.run else 0


def participants(everyone: Iterable[Party]) -> Iterator[Participant]:
    """The people among them."""
    for players, run in everyone:
        yield from (Participant(player, run) for player in players if not player.is_bot and not is_erased(player))


def payments(everyone: Iterable[Party], base: str, per_point: str) -> str:
    """CSV. Everyone is listed, but only those who have a completion code are owed anything."""
    fee, rate = _amount(base, "The base payment"), _amount(per_point, "The payment for a point")
    rows = []
    for one in participants(everyone):
        player = one.player
        owed = [_cents(amount if player.completion_code else Decimal()) for amount in (fee, rate * one.points)]
        who = player.id, platform_id(player), player.plan, one.status, player.completion_code
        when = *map(instant, (player.consented, player.registered, one.last_active)), round(one.minutes, 1)
        rows.append((*who, *when, one.points, *owed, sum(owed)))
    return f"{_PAYMENTS}\n{lines(rows)}"


def _amount(text: str, what: str) -> Decimal:
    """It may have a decimal comma."""
    try:
        if 0 <= (amount := Decimal(text.strip().replace(",", ".") or 0)) <= _LARGEST_AMOUNT:
            return abs(amount)
    except InvalidOperation:
        pass
    raise InputError(f"{what} must be a plain amount from 0 to {_LARGEST_AMOUNT:,}, such as 2.50, not {text[:30]!r}.")


def _cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)
