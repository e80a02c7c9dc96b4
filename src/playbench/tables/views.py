"""A table as one person may see it. Nothing else about a table leaves the server, so each field is named here."""

from typing import Any

from playbench.server.accounts import User
from playbench.server.errors import NotFoundError
from playbench.server.settings import Settings
from playbench.tables.engines.library import GameLibrary
from playbench.tables.model import Place, Seat, Table
from playbench.tables.ratings import explain_change
from playbench.tables.store import Journal

MAX_LOG_STEPS = 2000


class Views:
    """Builds the JSON of a table for one viewer."""

    def __init__(self, library: GameLibrary, journal: Journal, settings: Settings) -> None:
        self._library, self._journal, self._now = library, journal, settings.now

    def listing(self, table: Table, user: User | None) -> dict[str, Any]:
        """Return what the lobby shows of a table."""
        now, own = self._now(), _seat_of(table, user)
        edition, places = self._library.engine(table.edition).edition, table.places()
        return {
            "id": table.id,
            "game": table.game,
            "title": edition.title,
            "edition": table.edition,
            "status": table.status,
            "cancelled": table.is_cancelled,
            "version": table.version,
            "rated": table.is_rated,
            "why_unrated": table.why_unrated,
            "changes": [
                {"name": name, "value": value, "usual": edition.params.get(name)}
                for name, value in table.changes.items()
            ],
            "host": table.host_name,
            "is_host": user is not None and user.id == table.host,
            "is_invited": user is not None and any(seat.invited == user.id for seat in table.seats),
            "seat": own,
            "seats": [_seat(table, seat, places[at], now, at == own) for at, seat in enumerate(table.seats)],
            "clock": table.clock.model_dump(),
            "order": table.order,
            "least_karma": table.least_karma,
            "elo_range": table.elo_range,
            "starts_at": table.starts_at,
            "created": table.created,
            "ended_at": table.ended_at,
            "step": table.step,
            "round": table.round,
            "last_move": table.last_move,
            "ending": table.ending,
            "trouble": table.trouble,
            "can_undo": table.undoable is not None and table.undoable.seat == own and not table.seats[own].left,
            "rematch": (table.rematch or None) if own is not None else None,
            "now": now,
        }

    def view(self, table: Table, user: User | None, state: bytes | None = None) -> dict[str, Any]:
        """Return a table as a user sees it. `state` is that of the latest step, if the caller has it at hand."""
        view = self.listing(table, user) | {"decision": None, "position": None, "advice": None}
        if table.step >= 0:
            state = state or self._journal.state(table.id, table.step)
            view |= self._library.engine(table.edition).view(table, state, view["seat"])
        seat = None if view["seat"] is None else table.seats[view["seat"]]
        if seat is None or seat.turn is None or seat.turn.is_automatic or seat.left:
            view["decision"] = None
        elif seat.turn.advice:
            view["advice"] = seat.turn.advice.model_dump()
        return view

    def earlier(self, table: Table, user: User | None, step: int) -> dict[str, Any]:
        """Return what a user saw after a step."""
        if not 0 <= step <= table.step:
            raise NotFoundError(f"The table has no step {step}.")
        state, seat = self._journal.state(table.id, step), _seat_of(table, user)
        return {"step": step} | self._library.engine(table.edition).view(table, state, seat)

    def log(self, table: Table, user: User | None, after: int) -> list[dict[str, Any]]:
        last = min(table.step, after + MAX_LOG_STEPS)
        return self._journal.log(table.id, after, last, _seat_of(table, user)) if after < last else []

    def engine_log(self, table: Table, user: User | None, start: int, end: int | None) -> Any:
        if table.step < 0:
            raise NotFoundError("The game has not begun.")
        return self._library.engine(table.edition).log_slice(table, _seat_of(table, user), start, end)


def _seat_of(table: Table, user: User | None) -> int | None:
    return None if user is None else table.seat_of(user.id)


def _seat(table: Table, seat: Seat, place: Place, now: float, is_own: bool) -> dict[str, Any]:
    turn = None if seat.turn and seat.turn.is_unnamed and not is_own else seat.turn
    spent = table.clock.elapsed(turn.began, now) if turn else 0
    return {
        "name": seat.name or None,
        "is_bot": seat.bot is not None,
        "is_open": seat.is_empty,
        "is_guest": seat.is_guest,
        "bot": seat.bot and seat.bot.name,
        "coach": seat.coach and seat.coach.name,
        "is_oracle": any(bot.is_oracle for bot in (seat.bot, seat.coach) if bot),
        "is_waited_for": turn is not None,
        "remaining": round(seat.remaining - spent, 3),
        "deadline": table.deadline(seat) if turn else None,
        "left": seat.left,
        "votes_to_cancel": seat.votes_to_cancel,
        "score": seat.score,
        "faction": seat.faction,
        "rank": place.rank,
        "has_won": place.has_won,
        "elo_change": seat.elo_change,
        "elo_reason": explain_change(table, seat),
    }
