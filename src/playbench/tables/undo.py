"""Taking a move back. The journal only grows, so an undo is a further step, which returns to an earlier state."""

from playbench.server.accounts import User
from playbench.server.errors import ConflictError
from playbench.tables.engines.base import Engine
from playbench.tables.engines.library import GameLibrary
from playbench.tables.model import Table
from playbench.tables.play import log_engine_errors, playing_seat
from playbench.tables.store import Journal, Played, TableChange, TableStore
from playbench.tables.transitions import Transitions


class Undo:
    """Takes back a person's last choice: among people only if it revealed nothing and nobody has moved since."""

    def __init__(self, store: TableStore, library: GameLibrary, transitions: Transitions) -> None:
        self._store, self._library, self._transitions = store, library, transitions
        self._journal = Journal(store.database)

    def take_back(self, user: User, table_id: str) -> Table:
        known = self._store.load(table_id)
        at, engine, undoable = playing_seat(known, user), self._library.engine(known.edition), known.undoable
        if undoable is None or undoable.seat != at:
            raise ConflictError(
                "There is no move of yours to take back."
                if known.has_one_person
                else "You can take back your move only if it revealed nothing, and nobody has moved since."
            )
        with log_engine_errors(known):  # it may be slow, so the table is not locked
            if not known.has_one_person and engine.tells_the_mover(known):
                raise ConflictError("That move has told you something that was hidden, so it stands.")

        def work(change: TableChange) -> None:
            table = change.table
            if playing_seat(table, user) != at or table.undoable != undoable:
                raise ConflictError("The game has gone on meanwhile. Look at the table again.")
            line = self._journal.line(table.id, table.step)
            if (keeps := self._last_choice(engine, table, line)) is None:
                raise ConflictError("There is no move of yours to take back.")
            if not table.has_one_person and any(played.seat != at for played in line[keeps:]):
                raise ConflictError("Somebody has moved since you began to choose.")
            table.skipped = table.step + 1 - keeps
            with log_engine_errors(table):
                outcome = engine.resume(table, keeps)
            outcome.move = {"keeps": keeps}
            outcome.log = [{"publicly": {"round": outcome.round, "text": f"Seat {at} takes back a move"}}]
            for seat in table.seats:
                if table.has_one_person or (seat.turn and seat.turn.version >= undoable.version):
                    seat.turn = None  # at no cost in time
            table.seats[at].remaining = min(table.seats[at].remaining, undoable.remaining)
            self._transitions.take_step(change, outcome, "undo", at)
            has_more = table.has_one_person and self._last_choice(engine, table, line[:keeps]) is not None
            table.undoable = undoable.model_copy(update={"version": table.version}) if has_more else None

        return self._store.amend(table_id, work).table

    def _last_choice(self, engine: Engine, table: Table, line: list[Played]) -> int | None:
        """Return how many moves came before a person's last choice. The picks of several are one choice."""
        for before in reversed(range(len(line))):
            if line[before].author == "person":
                state = self._journal.state(table.id, line[before - 1].step if before else 0)
                decision = engine.view(table, state, line[before].seat)["decision"]
                options = decision.get("options", [])
                if not decision.get("picked") and (not options or any(one != options[0] for one in options)):
                    return before
        return None
