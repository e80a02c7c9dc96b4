"""What each participant is owed."""

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal, InvalidOperation
from typing import Final

from playbench.core.errors import InputError
from playbench.lab.desk.privacy import platform_id
from playbench.lab.export.cells import lines
from playbench.lab.progress import participants
from playbench.lab.store.archive import Party
from playbench.outputs import Kind
from playbench.tables.clocks import instant

_PAYMENTS: Final = (
    "playerId,platformId,experimentPlan,status,completionCode,consentedAt,startedAt,lastActiveAt,minutes,points,"
    "base,bonus,total,condition"
)
PAYMENT_LIST: Final = Kind("a list of payments as `playbench lab pay` wrote it", f"{_PAYMENTS}\n")
_LARGEST_AMOUNT: Final = 1_000_000


def payments(everyone: Iterable[Party], base: str, per_point: str) -> str:
    """CSV. Everyone is listed, but only those who have a completion code are owed anything."""
    fee, rate = _amount(base, "The base payment"), _amount(per_point, "The payment for a point")
    rows = []
    for one in participants(everyone):
        player = one.player
        owed = [_cents(amount if player.completion_code else Decimal()) for amount in (fee, rate * one.points)]
        who = player.id, platform_id(player), player.plan, one.status, player.completion_code
        when = *map(instant, (player.consented, player.registered, one.last_active)), round(one.minutes, 1)
        rows.append((*who, *when, one.points, *owed, sum(owed), player.list_name))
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
