"""The routes of a table in play."""

import csv
import io
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request, Response
from pydantic import AfterValidator

from playbench.server.errors import ConflictError, ForbiddenError
from playbench.sheets.writing import csv_cell
from playbench.tables.model import Words
from playbench.web.api.schemas import MoveBody, Number, Shape, View, gives, plain
from playbench.web.context import RequestContext, Visiting, reply
from playbench.web.security import CHAT, Limit

# Routes of a table in play.


router = APIRouter(prefix="/api/tables/{id}", tags=["play"])


class Text(Shape):
    text: str


class Coach(Shape):
    bot: Words | None


class Latecomer(Shape):
    seat: int


@router.post("/moves", **gives(View))
def move(id: str, body: MoveBody, request: Request) -> Response:
    """Answered once the move is stored. 409 if it is stale or out of turn, 422 if it is illegal or the rules fail."""
    visit = RequestContext(request)  # on this busiest of routes, a dependency would cost a twentieth of the time
    user = visit.user()
    table, state, is_stored = visit.host.play.move(user, id, body.version, body.choice)
    return reply(visit.host.views.view(table, user, state) | {"stored": is_stored})


@router.get("", **gives(View))
def view(id: str, visit: Visiting) -> Response:
    """The table as the caller sees it. Without a seat, that is a spectator's view."""
    return reply(visit.host.views.view(visit.host.store.load(id), visit.anyone()))


@router.get("/log", **gives(list[dict[str, Any]]))
def log(id: str, visit: Visiting, after: Number = -1) -> Response:
    """What the caller witnessed in up to 2,000 steps after the one given."""
    return reply(visit.host.views.log(visit.host.store.load(id), visit.anyone(), after))


@router.get("/steps/{step}", **gives(dict[str, Any]))
def earlier(id: str, step: int, visit: Visiting) -> Response:
    """The `position` and `decision` that the caller saw after a step. The deal is step 0."""
    return reply(visit.host.views.earlier(visit.host.store.load(id), visit.anyone(), step))


@router.get("/engine-log", **gives(Any))
def engine_log(id: str, visit: Visiting, start: Number = 0, end: Number | None = None) -> Response:
    """An npm engine's `logSlice`."""
    return reply(visit.host.views.engine_log(visit.host.store.load(id), visit.anyone(), max(0, start), end))


@router.put("/settings", **gives(View))
def configure(id: str, settings: Annotated[dict[str, Any], AfterValidator(plain), Body()], visit: Visiting) -> Response:
    """An npm engine's `setPlayerSettings`."""
    user = visit.user()
    return visit.show(visit.host.play.configure(user, id, settings), user)


@router.put("/coach", **gives(View))
def coach(id: str, body: Coach, visit: Visiting) -> Response:
    """Choose a bot to advise the caller, or null for none. Its suggestions arrive in the view's `advice`."""
    user = visit.user()
    return visit.show(visit.host.assist.set_coach(user, id, body.bot), user)


@router.post("/cancel", **gives(View))
def vote_to_cancel(id: str, visit: Visiting) -> Response:
    """The table is cancelled once every person at it has voted."""
    user = visit.user()
    return visit.show(visit.host.play.vote_to_cancel(user, id), user)


@router.post("/quit", **gives(View))
def quit_game(id: str, visit: Visiting) -> Response:
    """It costs 10 karma, and counts as a loss."""
    user = visit.user()
    return visit.show(visit.host.play.quit(user, id), user)


@router.post("/drop", **gives(View))
def drop(id: str, body: Latecomer, visit: Visiting) -> Response:
    """Put out another seat that is past its deadline."""
    user = visit.user()
    return visit.show(visit.host.play.drop(user, id, body.seat), user)


@router.post("/call-off", **gives(View))
def call_off(id: str, visit: Visiting) -> Response:
    """An admin cancels a table."""
    user = visit.user()
    return visit.show(visit.host.play.call_off(user, id), user)


@router.get("/chat", **gives(list[dict[str, Any]]))
def read_chat(id: str, visit: Visiting, after: Number = 0) -> Response:
    """The latest 200 lines. The server's own have no `name`, and are all that a spectator gets."""
    return reply(visit.host.talk.lines(visit.host.store.load(id), visit.anyone(), after))


@router.post("/chat", **gives(Shape))
def say(id: str, body: Text, visit: Visiting) -> Response:
    user = visit.user()
    visit.spend(CHAT, user.id)
    visit.host.talk.say(user, id, body.text)
    return reply({})


@router.get("/notes", **gives(Text))
def read_notes(id: str, visit: Visiting) -> Response:
    return reply({"text": visit.host.talk.notes(visit.user(), id)})


@router.put("/notes", **gives(Shape))
def keep_notes(id: str, body: Text, visit: Visiting) -> Response:
    """Nobody else sees them."""
    visit.host.talk.keep_notes(visit.user(), id, body.text)
    return reply({})


# The route that turns a person's play at a table into a recording for `playbench train`.


_RECORDINGS = Limit("recordings", 10)  # each replays a whole game


@router.get("/recording", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def recording(id: str, visit: Visiting) -> Response:
    """The caller's own moves in a finished game, each with the answers to the game's questions, as CSV."""
    user, table = visit.user(), visit.host.store.load(id)
    seat = table.seat_of(user.id)
    if seat is None or table.seats[seat].left:
        raise ForbiddenError("A recording is for someone who played at this table to the end.")
    if table.status != "ended" or table.is_cancelled:
        raise ConflictError("There is a recording only of a game that has been played to its end.")
    visit.spend(_RECORDINGS, user.id)
    text = io.StringIO()
    rows = visit.host.library.engine(table.edition).recording(table, seat)
    csv.writer(text).writerows(map(csv_cell, row) for row in rows)
    saving = {"Content-Disposition": f'attachment; filename="moves-{table.id}-{seat}.csv"'}
    return Response(text.getvalue().encode("utf-8-sig", errors="replace"), media_type="text/csv", headers=saving)
