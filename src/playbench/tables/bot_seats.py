"""One move by a bot, or by the stand-in for someone who has left; and what to do when that fails."""

import logging

from playbench.core.errors import InputError
from playbench.process.child import EngineError
from playbench.server.settings import MINUTE
from playbench.tables.engines.library import Library
from playbench.tables.flow import Flow
from playbench.tables.model import BotChoice, Table
from playbench.tables.store.change import Change
from playbench.tables.store.tables import TableStore

_log = logging.getLogger("playbench.tables")

_RELIEF = BotChoice(name="random")
_TRIES = 2
_FIRST_WAIT, _LONGEST_WAIT = 0.5, 10 * MINUTE


class BotSeats:
    def __init__(self, store: TableStore, library: Library, flow: Flow) -> None:
        self._store, self._library, self._flow = store, library, flow

    def move(self, table: Table, at: int) -> None:
        engine, seat = self._library.engine(table.edition), table.seats[at]

        def is_still_due(change: Change) -> bool:
            if change.table.seats[at].turn != seat.turn:
                change.fate = "discard"
            return change.fate == "store"

        def play(change: Change) -> None:
            if is_still_due(change):
                outcome = engine.move_for_bot(change.table, at, thought)
                if not outcome.is_finished_turn:
                    raise EngineError("The bot did not finish its turn.")
                self._flow.take_step(change, outcome, "stand-in" if seat.left else "bot", at)

        def fail(change: Change) -> None:
            if is_still_due(change):
                _fail(change, at, problem, can_relieve=engine.edition.kind == "playbench")

        problem = ""
        try:
            thought = engine.think(table, at, _RELIEF if seat.is_relieved else seat.bot)
            self._store.amend(table.id, play)
        except (EngineError, InputError) as error:
            _log.error("Table %s of %s, %s: %s", table.id, table.game, seat.name, getattr(error, "details", error))
            problem = str(error)
            self._store.amend(table.id, fail)


def _fail(change: Change, at: int, problem: str, can_relieve: bool) -> None:
    """Try again; then let a random bot take over; then tell everyone, and keep trying ever more rarely."""
    table, seat = change.table, change.table.seats[at]
    who = f"The stand-in for {seat.name}" if seat.left else seat.name
    table.failures += 1
    table.retry_at = change.now + min(_LONGEST_WAIT, _FIRST_WAIT * 2 ** min(table.failures - 1, 20))
    if table.failures < _TRIES:
        return
    if can_relieve and not seat.is_relieved:
        seat.is_relieved, table.failures, table.retry_at = True, 0, 0
        change.tell(f"{who} could not decide, and will play at random from now on. {problem}")
    elif table.failures == _TRIES:
        table.trouble = f"{who} cannot move. {problem} The server will keep trying, or you can vote to cancel."
        change.tell(table.trouble)
