"""What is next due at a table. It follows from the stored table alone, so no restart can make anyone forget it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from playbench.server.settings import DAY, HOUR, MINUTE
from playbench.tables.model import Table

Kind = Literal["advise", "move", "start", "call off", "delete", "warn", "abandon"]

WARNING_AFTER = DAY
ABANDONED_AFTER = 10 * DAY
TIME_TO_ORDER = DAY
MAX_REPEATS = 60
"""So many moves that lead nowhere new make a table stalled."""

_STALLED_PAUSE = MINUTE


class Task(NamedTuple):
    due: float
    kind: Kind
    seat: int = -1


def next_task(table: Table, bot_pause: float) -> Task | None:
    if table.status == "ended":
        return None
    return _while_open(table) if table.status == "open" else min(_while_active(table, bot_pause), default=None)


def _while_open(table: Table) -> Task:
    is_ready = table.is_full and table.order != "host"
    if table.starts_at is not None:
        return Task(table.starts_at, "start" if is_ready else "call off")
    if table.filled_at is not None:
        return Task(table.filled_at + TIME_TO_ORDER, "call off")
    per_game = table.clock.per_game
    return Task(
        table.created + (HOUR if per_game <= 10 * MINUTE else 3 * HOUR if per_game <= HOUR else 7 * DAY), "delete"
    )


def _while_active(table: Table, bot_pause: float) -> Iterator[Task]:
    """The sweep looks only at people. A bot that is out of time is a fault, for an admin to see to."""
    pause = max(bot_pause, _STALLED_PAUSE) if table.repeats >= MAX_REPEATS else bot_pause
    for at, seat in enumerate(table.seats):
        if seat.turn is None:
            continue
        if not seat.is_present:
            yield Task(max(seat.turn.began + pause, table.retry_at), "move", at)
            continue
        if seat.coach and seat.turn.advice is None:
            yield Task(seat.turn.began, "advise", at)
        deadline = table.clock.deadline(seat.turn.began, seat.remaining)
        yield (
            Task(deadline + ABANDONED_AFTER, "abandon", at)
            if table.is_warned
            else Task(deadline + WARNING_AFTER, "warn", at)
        )
