"""Bots at a live table: those that fill seats, and coaches that suggest moves."""

import logging
from functools import partial
from typing import Any

from sqlalchemy import Connection

from playbench.core.errors import InputError
from playbench.server.accounts import User
from playbench.server.errors import ConflictError, EngineError, ForbiddenError
from playbench.server.schema import suggestions
from playbench.server.settings import MINUTE
from playbench.tables.engines.base import Engine
from playbench.tables.engines.library import GameLibrary
from playbench.tables.model import Advice, BotChoice, Seat, Table
from playbench.tables.store import Author, TableChange, TableStore
from playbench.tables.transitions import Transitions

_log = logging.getLogger("playbench.tables")

_FALLBACK_BOT = BotChoice(name="random")
_MAX_TRIES = 2
_MIN_BACKOFF, _MAX_BACKOFF = 0.5, 10 * MINUTE

_MAX_SUGGESTIONS_KEPT = 10
_FOLLOW_TOLERANCE = 0.02
"""A point follows a suggestion if it lies within this share of each range."""


class BotSeats:
    """Makes the moves of bots, of the stand-ins for people who have left, and of people with nothing to choose."""

    def __init__(self, store: TableStore, library: GameLibrary, transitions: Transitions) -> None:
        self._store, self._library, self._transitions = store, library, transitions

    def move(self, table: Table, at: int) -> None:
        engine, seat = self._library.engine(table.edition), table.seats[at]
        author: Author = "automatic" if seat.is_present else "stand-in" if seat.left else "bot"

        def is_still_due(change: TableChange) -> bool:
            if change.table.seats[at].turn != seat.turn:
                change.action = "discard"
            return change.action == "store"

        def play(change: TableChange) -> None:
            if is_still_due(change):
                outcome = engine.move_for_bot(change.table, at, choice)
                if not outcome.is_finished_turn:
                    raise EngineError("The bot did not finish its turn.")
                self._transitions.take_step(change, outcome, author, at)

        def fail(change: TableChange) -> None:
            if is_still_due(change):
                _fail(change, at, problem, has_fallback=engine.edition.kind == "playbench" and not seat.is_present)

        problem = ""
        try:
            choice = 0 if seat.is_present else engine.think(table, at, _FALLBACK_BOT if seat.is_relieved else seat.bot)
            self._store.amend(table.id, play)
        except (EngineError, InputError) as error:
            _log.error("Table %s of %s, %s: %s", table.id, table.game, seat.name, getattr(error, "details", error))
            problem = str(error)
            self._store.amend(table.id, fail)


def _fail(change: TableChange, at: int, problem: str, has_fallback: bool) -> None:
    """Handle a bot's failure: retry, then let a random bot take over, then tell everyone and back off."""
    table, seat = change.table, change.table.seats[at]
    who = f"The stand-in for {seat.name}" if seat.left else seat.name
    table.failures += 1
    table.retry_at = change.now + min(_MAX_BACKOFF, _MIN_BACKOFF * 2 ** min(table.failures - 1, 20))
    if table.failures < _MAX_TRIES:
        return
    if has_fallback and not seat.is_relieved:
        seat.is_relieved, table.failures, table.retry_at = True, 0, 0
        change.announce(f"{who} could not decide, and will play at random from now on. {problem}")
    elif table.failures == _MAX_TRIES:
        table.trouble = f"{who} cannot move. {problem} The server will keep trying, or you can vote to cancel."
        change.announce(table.trouble)


class Assist:
    """Bot assist: a seat's coach suggests each move, and what became of each suggestion is kept."""

    def __init__(self, store: TableStore, library: GameLibrary) -> None:
        self._store, self._library = store, library

    def set_coach(self, user: User, table_id: str, bot: str | None) -> Table:
        known = self._store.load(table_id)
        engine = self._library.engine(known.edition)
        coach = None if bot is None else make_coach(engine, known.seats, known.params, bot)

        def work(change: TableChange) -> None:
            table = change.table
            if (at := table.seat_of(user.id)) is None or table.seats[at].left:
                raise ForbiddenError("You have no seat at this table.")
            if table.status == "ended":
                raise ConflictError("The game is over.")
            seat = table.seats[at]
            if coach and not seat.coach and sum(other.bot is None for other in table.seats) > 1:
                change.announce(f"{seat.name} has switched on a coach.")
            if seat.turn and coach != seat.coach:
                seat.turn.advice = None
            seat.coach = coach

        return self._store.amend(table_id, work).table

    def advise(self, table: Table, at: int) -> None:
        """Ask a seat's coach for advice, without locking the table. It is dropped if the player has not waited."""
        coach, turn = table.seats[at].coach, table.seats[at].turn
        assert coach and turn  # noqa: PT018
        try:  # with nothing to choose the advice is blank, but is stored, as rivals see the table's version rise
            advice = Advice() if turn.is_automatic else self._library.engine(table.edition).advise(table, at, coach)
        except EngineError as error:
            _log.error("Table %s of %s, coach %s: %s", table.id, table.game, coach.name, error.details)
            advice = Advice(reason=f"The coach has no advice. {error}")

        def work(change: TableChange) -> None:
            seat = change.table.seats[at]
            if seat.turn is None or seat.turn != turn or seat.coach != coach:
                change.action = "discard"
                return
            seat.turn.advice = advice
            if advice.is_given:
                seat.was_coached = True
                row = {"table_id": table.id, "version": change.table.version, "seat": at, "at": change.now}
                insert = suggestions.insert().values(**row, coach=coach.name, advice=advice.model_dump_json())
                change.effects.append(lambda connection: connection.execute(insert))
                seat.turn.suggested = [
                    *seat.turn.suggested[1 - _MAX_SUGGESTIONS_KEPT :],
                    (change.table.version, advice.choice),
                ]

        self._store.amend(table.id, work)


def make_coach(engine: Engine, seats: list[Seat], params: dict[str, Any], bot: str) -> BotChoice:
    if engine.edition.kind != "playbench":
        raise InputError("This game cannot be coached: its bots see the whole state.")
    [coach] = engine.validate(len(seats), params, [bot]).bots
    if coach.is_oracle and sum(seat.bot is None for seat in seats) > 1:
        raise InputError(f"{coach.name} sees every secret, so it cannot coach where other people play.")
    return coach


def record_if_followed(change: TableChange, at: int, move: Any) -> None:
    """Record whether a move, which is about to become the next step, follows what was suggested for it."""
    table, turn = change.table, change.table.seats[at].turn
    for version, choice in turn.suggested if turn else ():
        update = suggestions.update().where(suggestions.c.table_id == table.id, suggestions.c.version == version)
        verdict = {"step": table.step + 1, "followed": _follows(move, choice)}
        change.effects.append(partial(Connection.execute, statement=update.values(verdict)))


def _follows(move: dict[str, Any], suggested: Any) -> bool:
    if "ranges" not in move:
        return bool(move["choice"] == suggested)
    return all(
        abs(move["choice"][axis] - suggested[axis]) <= _FOLLOW_TOLERANCE * (high - low)
        for axis, (low, high) in move["ranges"].items()
    )
