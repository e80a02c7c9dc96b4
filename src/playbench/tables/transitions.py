"""What follows every step, whoever made it: clocks, turns, scores, the end of the game, and notices."""

import json
import logging
import secrets
from functools import partial

from playbench.server.text import clean_text
from playbench.tables.engines.base import StepResult
from playbench.tables.model import MAX_REPEATS, Table, Turn, Undoable
from playbench.tables.notifications import Outbox
from playbench.tables.ratings import update_ratings
from playbench.tables.store import Author, JournalStep, TableChange

_log = logging.getLogger("playbench.tables")

_MAX_POSITIONS_KEPT = 24
_MAX_LAST_MOVE_LENGTH = 80
_MAX_MESSAGE_LENGTH = 500
_STALLED = f"This game seems stuck: the last {MAX_REPEATS} moves have led nowhere new. You can vote to cancel it."


class Transitions:
    """Applies a step's result to a table, and ends tables."""

    def __init__(self, outbox: Outbox) -> None:
        self._outbox = outbox

    def take_step(self, change: TableChange, outcome: StepResult, author: Author, mover: int | None = None) -> None:
        table = change.table
        table.step += 1
        table.mark, table.round = outcome.mark, outcome.round
        table.failures, table.retry_at = 0, 0
        _note_undoable(change, outcome, mover if author == "person" else None)
        table.is_warned = table.is_warned and mover is None
        change.step = JournalStep(mover, author, json.dumps(outcome.move), json.dumps(outcome.log), outcome.state)
        for message in outcome.messages:
            change.announce(clean_text(message[:_MAX_MESSAGE_LENGTH], "", _MAX_MESSAGE_LENGTH))
        told = [entry["publicly"] for entry in outcome.log if entry["publicly"]]
        if moves := [entry["text"] for entry in told if "decision" in entry]:
            table.last_move = moves[-1][:_MAX_LAST_MOVE_LENGTH]
        for at, seat in enumerate(table.seats):
            seat.score = outcome.scores[at]
            seat.faction = "".join(outcome.factions[at : at + 1])
        if outcome.is_cancelled:
            self.cancel(change, "The game has called itself off.")
        elif outcome.is_over:
            self._finish(change, outcome)
        else:
            self._pass_turns(change, outcome, mover)
            _watch_for_stall(change, outcome.position)

    def cancel(self, change: TableChange, why: str, notice: str = "game_ended") -> None:
        change.table.is_cancelled, change.table.ending = True, why
        change.announce(why)
        self._end(change, notice)

    def _finish(self, change: TableChange, outcome: StepResult) -> None:
        table, scores = change.table, outcome.scores
        ranks = outcome.ranks or [1 + sum(other > own for other in scores) for own in scores]
        for at, seat in enumerate(table.seats):
            seat.rank = ranks[at]
            seat.has_won = ranks[at] == min(ranks) if outcome.winners is None else at in outcome.winners
        table.ending = outcome.ending
        self._end(change, "game_ended")

    def _end(self, change: TableChange, notice: str) -> None:
        table = change.table
        table.status, table.ended_at, table.trouble, table.positions = "ended", change.now, "", ""
        table.undoable = None
        for seat in table.seats:
            seat.turn = None
        if table.step >= 0:
            change.effects.insert(
                0, partial(update_ratings, table=table)
            )  # first, as it takes the users' rows in order
        self._outbox.post(change, notice, table.seats)

    def _pass_turns(self, change: TableChange, outcome: StepResult, mover: int | None) -> None:
        """Update clocks and turns. A completed turn earns one increment, and a seat still waited for keeps its turn."""
        table, called = change.table, []
        for at, seat in enumerate(table.seats):
            has_just_moved = at == mover and not (seat.turn and seat.turn.is_automatic)
            if seat.turn and (at == mover or at not in outcome.waiting):
                if not seat.turn.is_unnamed:
                    spent = table.clock.elapsed(seat.turn.began, change.now)
                    earned = table.clock.after_turn(seat.remaining, seat.turn.began, change.now)
                    seat.remaining = seat.remaining - spent if seat.left else earned
                seat.turn = None
            if seat.turn is None and at in outcome.waiting:
                seat.turn = Turn(
                    version=table.version,
                    began=change.now,
                    is_automatic=at in outcome.automatic,
                    is_unnamed=at in outcome.reacting,
                    pause_factor=_pause_factor(table, at, outcome),
                )
                called += [seat] * (not has_just_moved and not seat.turn.is_automatic)
        self._outbox.post(change, "your_turn", called)


def _note_undoable(change: TableChange, outcome: StepResult, person: int | None) -> None:
    """Note a person's move that may be taken back. Among people, any other step puts an end to that."""
    table = change.table
    if person is not None and outcome.was_a_choice and (table.has_one_person or not outcome.has_revealed):
        seat = table.seats[person]
        spent = table.clock.elapsed(seat.turn.began, change.now) if seat.turn else 0
        table.undoable = Undoable(seat=person, version=table.version, remaining=seat.remaining - spent)
    elif not table.has_one_person:
        table.undoable = None


def _pause_factor(table: Table, at: int, outcome: StepResult) -> float:
    """Return a turn's `pause_factor`. It is random, from a half to two, where the length of the wait could tell."""
    seat = table.seats[at]
    if at in outcome.in_series:
        return 0
    if seat.is_present and not any(other.is_present and other is not seat for other in table.seats):
        return 0 if at in outcome.automatic else 1  # bots do not watch the clock
    if at in outcome.reacting or (seat.is_present and at in outcome.automatic):
        return float(2 ** secrets.SystemRandom().uniform(-1, 1))
    return 1


def _watch_for_stall(change: TableChange, position: str) -> None:
    table = change.table
    recent = table.positions.split()
    if position in recent:
        table.repeats += 1
    else:
        table.repeats, table.positions = 0, " ".join([position, *recent[: _MAX_POSITIONS_KEPT - 1]])
    table.trouble = _STALLED if table.repeats >= MAX_REPEATS else ""
    if table.repeats == MAX_REPEATS:
        change.announce(_STALLED)
        _log.warning("Table %s of %s makes no progress.", table.id, table.game)
