"""What each participant is owed."""

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal, InvalidOperation
from typing import Final

from playbench.core.errors import InputError
from playbench.lab.admin.privacy import platform_id, prolific_study
from playbench.lab.export.rule_game import csv_lines
from playbench.lab.participants import Participant, participants
from playbench.lab.store.runs import Party
from playbench.outputs import OutputKind
from playbench.server.text import iso_time

_PAYMENTS: Final = (
    "playerId,platformId,experimentPlan,status,completionCode,consentedAt,startedAt,lastActiveAt,minutes,points,"
    "base,bonus,total,condition"
)
PAYMENT_LIST: Final = OutputKind("a list of payments as `playbench lab pay` wrote it", f"{_PAYMENTS}(,assignmentId)?\n")
BONUS_LIST: Final = OutputKind("a list of bonuses for Prolific", r"(\w+,\d+\.\d\d\n)+(\w+,?[\d.]*)?\Z")
_MAX_AMOUNT: Final = 1_000_000


def payments(everyone: Iterable[Party], base: str, per_point: str) -> str:
    """Return the list of payments as CSV.

    Everyone is listed, but only those with a completion code are owed anything.
    """
    fee, rate = _parse_amount(base, "The base payment"), _parse_amount(per_point, "The payment for a point")
    rows = []
    for person in participants(everyone):
        player = person.player
        owed = _owed(person, fee), _owed(person, rate * person.points)
        who = player.id, platform_id(player), player.plan, person.status, player.completion_code
        when = *map(iso_time, (player.consented, player.registered, person.last_active)), round(person.minutes, 1)
        rows.append((*who, *when, person.points, *owed, sum(owed), player.list_name, player.assignment))
    return f"{_PAYMENTS},assignmentId\n{csv_lines(rows)}"


def prolific_bonuses(everyone: Iterable[Party], per_point: str, study: str | None = None) -> str:
    """Return the text for Prolific's bulk bonus payment: `PARTICIPANT,AMOUNT` on each line, with no heading.

    Prolific refuses a list with anyone from another study, so with several, `study` must name one.
    """
    rate, by_study = _parse_amount(per_point, "The payment for a point"), dict[str, list[Participant]]()
    for person in participants(everyone):
        if theirs := prolific_study(person.player):
            by_study.setdefault(theirs, []).append(person)
    if not by_study:
        raise InputError("Nobody here came by the link for Prolific.")
    if not study and len(by_study) == 1:
        [study] = by_study
    if study not in by_study:
        raise InputError(f"Prolific pays one study at a time. Name one with --prolific-study: {', '.join(by_study)}.")
    owed = [(platform_id(person.player), _owed(person, rate * person.points)) for person in by_study[study]]
    if not (text := "".join(f"{who},{bonus}\n" for who, bonus in owed if bonus)):
        raise InputError(f"Nobody in the Prolific study {study} is owed a bonus at {rate} for a point.")
    return text


def _owed(person: Participant, amount: Decimal) -> Decimal:
    return _cents(amount if person.player.completion_code else Decimal())


def _parse_amount(text: str, what: str) -> Decimal:
    """Parse an amount, which may have a decimal comma."""
    try:
        if 0 <= (amount := Decimal(text.strip().replace(",", ".") or 0)) <= _MAX_AMOUNT:
            return abs(amount)
    except InvalidOperation:
        pass
    raise InputError(f"{what} must be a plain amount from 0 to {_MAX_AMOUNT:,}, such as 2.50, not {text[:30]!r}.")


def _cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)
