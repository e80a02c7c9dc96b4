"""How far each participant has got, and what they are owed."""

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal, InvalidOperation
from typing import Final

from playbench.core.errors import InputError
from playbench.lab.admin.privacy import platform_id, prolific_study
from playbench.lab.export.rule_game import lines
from playbench.lab.participants import Participant, participants
from playbench.lab.store.runs import Party
from playbench.outputs import Kind
from playbench.server.formats import instant

# How far each participant has got.


# What each participant is owed.


_PAYMENTS: Final = (
    "playerId,platformId,experimentPlan,status,completionCode,consentedAt,startedAt,lastActiveAt,minutes,points,"
    "base,bonus,total,condition"
)
PAYMENT_LIST: Final = Kind("a list of payments as `playbench lab pay` wrote it", f"{_PAYMENTS}(,assignmentId)?\n")
BONUS_LIST: Final = Kind("a list of bonuses for Prolific", r"(\w+,\d+\.\d\d\n)+(\w+,?[\d.]*)?\Z")
_LARGEST_AMOUNT: Final = 1_000_000


def payments(everyone: Iterable[Party], base: str, per_point: str) -> str:
    """CSV. Everyone is listed, but only those who have a completion code are owed anything."""
    fee, rate = _amount(base, "The base payment"), _amount(per_point, "The payment for a point")
    rows = []
    for one in participants(everyone):
        player = one.player
        owed = _owed(one, fee), _owed(one, rate * one.points)
        who = player.id, platform_id(player), player.plan, one.status, player.completion_code
        when = *map(instant, (player.consented, player.registered, one.last_active)), round(one.minutes, 1)
        rows.append((*who, *when, one.points, *owed, sum(owed), player.list_name, player.assignment))
    return f"{_PAYMENTS},assignmentId\n{lines(rows)}"


def prolific_bonuses(everyone: Iterable[Party], per_point: str, study: str | None = None) -> str:
    """Return the text for Prolific's bulk bonus payment: `PARTICIPANT,AMOUNT` on each line, with no heading.

    Prolific refuses a list with anyone from another study, so with several, `study` must name one.
    """
    rate, by_study = _amount(per_point, "The payment for a point"), dict[str, list[Participant]]()
    for one in participants(everyone):
        if theirs := prolific_study(one.player):
            by_study.setdefault(theirs, []).append(one)
    if not by_study:
        raise InputError("Nobody here came by the link for Prolific.")
    if not study and len(by_study) == 1:
        [study] = by_study
    if study not in by_study:
        raise InputError(f"Prolific pays one study at a time. Name one with --prolific-study: {', '.join(by_study)}.")
    owed = [(platform_id(one.player), _owed(one, rate * one.points)) for one in by_study[study]]
    if not (text := "".join(f"{person},{bonus}\n" for person, bonus in owed if bonus)):
        raise InputError(f"Nobody in the Prolific study {study} is owed a bonus at {rate} for a point.")
    return text


def _owed(one: Participant, amount: Decimal) -> Decimal:
    return _cents(amount if one.player.completion_code else Decimal())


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
