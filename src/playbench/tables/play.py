"""What people do at a table that has begun: move, vote to cancel, quit, and drop a latecomer."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from playbench.server.accounts import User
from playbench.server.errors import ConflictError, EngineError, ForbiddenError
from playbench.tables.bots import record_if_followed
from playbench.tables.engines.library import GameLibrary
from playbench.tables.model import Leaving, Table
from playbench.tables.notifications import Outbox
from playbench.tables.ratings import penalize
from playbench.tables.store import TableChange, TableStore
from playbench.tables.transitions import Transitions

_log = logging.getLogger("playbench.tables")


class TablePlay:
    """Handles the players' requests at a table that has begun."""

    def __init__(self, store: TableStore, library: GameLibrary, transitions: Transitions, outbox: Outbox) -> None:
        self._store, self._library, self._transitions, self._outbox = store, library, transitions, outbox

    def move(self, user: User, table_id: str, version: int, choice: Any) -> tuple[Table, bytes, bool]:
        """Make a move. Return the table and its state afterwards, and whether they were stored.

        They are not if an npm engine wants more of the same turn first.
        """
        state = b""

        def work(change: TableChange) -> None:
            nonlocal state
            table = change.table
            at = playing_seat(table, user)
            if (turn := table.seats[at].turn) is None:
                raise ConflictError("It is not your turn.")
            if not turn.version <= version < table.version:
                raise ConflictError("That move answers a decision that is no longer open. Look at the table again.")
            with log_engine_errors(table):
                outcome = self._library.engine(table.edition).move(table, at, choice)
            state = outcome.state
            if outcome.is_finished_turn:
                record_if_followed(change, at, outcome.move)
                self._transitions.take_step(change, outcome, "person", at)
            else:
                change.action = "discard"

        change = self._store.amend(table_id, work)
        return change.table, state, change.action == "store"

    def configure(self, user: User, table_id: str, settings: dict[str, Any]) -> Table:
        def work(change: TableChange) -> None:
            table = change.table
            with log_engine_errors(table):
                outcome = self._library.engine(table.edition).configure(table, playing_seat(table, user), settings)
            self._transitions.take_step(change, outcome, "host")

        return self._store.amend(table_id, work).table

    def vote_to_cancel(self, user: User, table_id: str) -> Table:
        """Cast a final vote to cancel. Bots, and those who have left, go along with the people who are there."""
        return self._store.amend(table_id, lambda change: self._vote(change, playing_seat(change.table, user))).table

    def quit(self, user: User, table_id: str) -> Table:
        """Leave a game. The last person at a table lets nobody down, so for them this is a vote to cancel."""

        def work(change: TableChange) -> None:
            at = playing_seat(change.table, user)
            if sum(seat.is_present for seat in change.table.seats) == 1:
                self._vote(change, at)
            else:
                self._remove(change, at, "quit")

        return self._store.amend(table_id, work).table

    def drop(self, user: User, table_id: str, at: int) -> Table:
        def work(change: TableChange) -> None:
            table = change.table
            if playing_seat(table, user) == at or at not in range(len(table.seats)) or table.seats[at].left:
                raise ConflictError(f"Seat {at} is not another player who is still in the game.")
            if (deadline := table.deadline(table.seats[at])) is None or deadline > change.now:
                raise ConflictError(f"{table.seats[at].name} has not run out of time.")
            self._remove(change, at, "dropped")

        return self._store.amend(table_id, work).table

    def call_off(self, admin: User, table_id: str) -> Table:
        def work(change: TableChange) -> None:
            if not admin.is_admin:
                raise ForbiddenError("Only an admin can cancel a table for its players.")
            if change.table.status == "ended":
                raise ConflictError("The game is over.")
            self._transitions.cancel(change, "An admin has cancelled the game.")

        return self._store.amend(table_id, work).table

    def _vote(self, change: TableChange, at: int) -> None:
        if not (seat := change.table.seats[at]).votes_to_cancel:
            seat.votes_to_cancel = True
            change.announce(f"{seat.name} votes to cancel the game.")
        self._count_votes(change)

    def _count_votes(self, change: TableChange) -> None:
        if all(seat.votes_to_cancel for seat in change.table.seats if seat.is_present):
            self._transitions.cancel(change, "The game was cancelled by its players.")

    def _remove(self, change: TableChange, at: int, how: Leaving) -> None:
        """Take a player out of the game, with the same penalty whether they quit or were dropped."""
        table, seat = change.table, change.table.seats[at]
        seat.left, seat.coach, table.is_warned = how, None, False
        change.announce(f"{seat.name} has {'quit' if how == 'quit' else 'run out of time, and was dropped'}.")
        change.effects.append(partial(penalize, user=seat.user))
        self._outbox.post(change, f"player_{how}", table.seats)
        self._count_votes(change)
        if table.status == "active":
            with log_engine_errors(table):
                outcome = self._library.engine(table.edition).drop(table, at)
            if outcome:
                self._transitions.take_step(change, outcome, "host")


def playing_seat(table: Table, user: User) -> int:
    """Return a user's seat, or refuse them unless they are playing in a game that is going on."""
    if (at := table.seat_of(user.id)) is None:
        raise ForbiddenError("You have no seat at this table.")
    if table.status != "active":
        raise ConflictError("The game has not begun." if table.status == "open" else "The game is over.")
    if table.seats[at].left:
        raise ForbiddenError("You have left this game.")
    return at


@contextmanager
def log_engine_errors(table: Table) -> Iterator[None]:
    try:
        yield
    except EngineError as error:
        _log.error("Table %s of %s: %s", table.id, table.game, error.details)
        raise EngineError(f"{error} The table is as it was.", error.details) from None
