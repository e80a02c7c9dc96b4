"""The routes of a table in play."""

import csv
import io
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request, Response
from pydantic import AfterValidator

from playbench.server.errors import ConflictError, ForbiddenError
from playbench.sheets.writing import csv_cell
from playbench.tables.model import ShortText
from playbench.web.api.schemas import MoveBody, Number, Shape, View, require_plain_json, returns
from playbench.web.context import Context, RequestContext, reply
from playbench.web.security import CHAT, Limit

router = APIRouter(prefix="/api/tables/{id}", tags=["play"])
_RECORDINGS, _UNDOS = Limit("recordings", 10), Limit("undos", 30)  # each replays a whole game


class Text(Shape):
    text: str


class Coach(Shape):
    bot: ShortText | None


class Latecomer(Shape):
    seat: int


@router.post("/moves", **returns(View))
def move(id: str, body: MoveBody, request: Request) -> Response:
    """Answered once the move is stored. 409 if it is stale or out of turn, 422 if it is illegal or the rules fail."""
    context = RequestContext(request)  # on this busiest of routes, a dependency would cost a twentieth of the time
    user = context.user()
    table, state, is_stored = context.service.play.move(user, id, body.version, body.choice)
    return reply(context.service.views.view(table, user, state) | {"stored": is_stored})


@router.get("", **returns(View))
def view(id: str, context: Context) -> Response:
    """The table as the caller sees it. Without a seat, that is a spectator's view."""
    return reply(context.service.views.view(context.service.store.load(id), context.optional_user()))


@router.get("/log", **returns(list[dict[str, Any]]))
def log(id: str, context: Context, after: Number = -1) -> Response:
    """What the caller witnessed in up to 2,000 steps after the one given."""
    return reply(context.service.views.log(context.service.store.load(id), context.optional_user(), after))


@router.get("/steps/{step}", **returns(dict[str, Any]))
def earlier(id: str, step: int, context: Context) -> Response:
    """The `position` and `decision` that the caller saw after a step. The deal is step 0."""
    return reply(context.service.views.earlier(context.service.store.load(id), context.optional_user(), step))


@router.get("/engine-log", **returns(Any))
def engine_log(id: str, context: Context, start: Number = 0, end: Number | None = None) -> Response:
    """An npm engine's `logSlice`."""
    return reply(
        context.service.views.engine_log(context.service.store.load(id), context.optional_user(), max(0, start), end)
    )


@router.put("/settings", **returns(View))
def configure(
    id: str, settings: Annotated[dict[str, Any], AfterValidator(require_plain_json), Body()], context: Context
) -> Response:
    """An npm engine's `setPlayerSettings`."""
    user = context.user()
    return context.show(context.service.play.configure(user, id, settings), user)


@router.put("/coach", **returns(View))
def coach(id: str, body: Coach, context: Context) -> Response:
    """Choose a bot to advise the caller, or null for none. Its suggestions arrive in the view's `advice`."""
    user = context.user()
    return context.show(context.service.assist.set_coach(user, id, body.bot), user)


@router.post("/undo", **returns(View))
def undo(id: str, context: Context) -> Response:
    """Take back the caller's last choice. Among people, only if it revealed nothing and nobody has moved since."""
    user = context.user()
    context.check_rate(_UNDOS, user.id)
    return context.show(context.service.undo.take_back(user, id), user)


@router.post("/cancel", **returns(View))
def vote_to_cancel(id: str, context: Context) -> Response:
    """The table is cancelled once every person at it has voted."""
    user = context.user()
    return context.show(context.service.play.vote_to_cancel(user, id), user)


@router.post("/quit", **returns(View))
def quit_game(id: str, context: Context) -> Response:
    """Leave the game, which costs 10 karma and counts as a loss."""
    user = context.user()
    return context.show(context.service.play.quit(user, id), user)


@router.post("/drop", **returns(View))
def drop(id: str, body: Latecomer, context: Context) -> Response:
    """Put out another seat that is past its deadline."""
    user = context.user()
    return context.show(context.service.play.drop(user, id, body.seat), user)


@router.post("/call-off", **returns(View))
def call_off(id: str, context: Context) -> Response:
    """An admin cancels a table."""
    user = context.user()
    return context.show(context.service.play.call_off(user, id), user)


@router.get("/chat", **returns(list[dict[str, Any]]))
def read_chat(id: str, context: Context, after: Number = 0) -> Response:
    """The latest 200 lines. The server's own have no `name`, and are all that a spectator gets."""
    return reply(context.service.chat.lines(context.service.store.load(id), context.optional_user(), after))


@router.post("/chat", **returns(Shape))
def say(id: str, body: Text, context: Context) -> Response:
    user = context.user()
    context.check_rate(CHAT, user.id)
    context.service.chat.say(user, id, body.text)
    return reply({})


@router.get("/notes", **returns(Text))
def read_notes(id: str, context: Context) -> Response:
    return reply({"text": context.service.chat.notes(context.user(), id)})


@router.put("/notes", **returns(Shape))
def keep_notes(id: str, body: Text, context: Context) -> Response:
    """Save the caller's notes, which nobody else sees."""
    context.service.chat.save_notes(context.user(), id, body.text)
    return reply({})


@router.post("/review", **returns(dict[str, Any]))
def review(id: str, context: Context) -> Response:
    """Work on the caller's review of a finished game for a moment, and return it. Repeat until `done` is `total`."""
    return reply(context.service.reviews.for_player(context.user(), id))


@router.get("/recording", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def recording(id: str, context: Context) -> Response:
    """The caller's own moves in a finished game, each with the answers to the game's questions, as CSV."""
    user, table = context.user(), context.service.store.load(id)
    seat = table.seat_of(user.id)
    if seat is None or table.seats[seat].left:
        raise ForbiddenError("A recording is for someone who played at this table to the end.")
    if table.status != "ended" or table.is_cancelled:
        raise ConflictError("There is a recording only of a game that has been played to its end.")
    context.check_rate(_RECORDINGS, user.id)
    text = io.StringIO()
    rows = context.service.library.engine(table.edition).recording(table, seat)
    csv.writer(text).writerows(map(csv_cell, row) for row in rows)
    saving = {"Content-Disposition": f'attachment; filename="moves-{table.id}-{seat}.csv"'}
    return Response(text.getvalue().encode("utf-8-sig", errors="replace"), media_type="text/csv", headers=saving)
