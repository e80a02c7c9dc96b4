"""Routes that list games and tables, and that make and fill a table."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Response
from pydantic import Field, field_validator

from playbench.tables.engines.base import Engine
from playbench.tables.model import TableRequest
from playbench.tables.ratings import leaders
from playbench.web.api.schemas import Listing, Number, Shape, View, require_plain_json, returns
from playbench.web.context import Context, reply
from playbench.web.security import NEW_TABLES

router = APIRouter(prefix="/api", tags=["lobby"])


class NewTable(TableRequest):
    @field_validator("params")
    @classmethod
    def _refuse_odd_json(cls, params: Any) -> Any:
        return require_plain_json(params)


class Invitation(Shape):
    name: str


class Seating(Shape):
    order: list[int]


def game_as_json(engine: Engine) -> dict[str, Any]:
    edition = engine.edition
    return edition.model_dump(exclude={"entry", "viewer"}) | {
        "bots": engine.bots(),
        "has_viewer": edition.viewer is not None,
    }


@router.get("/games", **returns(list[dict[str, Any]]))
def games(context: Context) -> Response:
    """The games on offer, each with its numbers of `seats`, its `params` and its `bots`.

    It is also the health check: 503 while the database cannot be read or written.
    """
    context.service.database.verify_writable()
    library = context.service.library
    return reply([game_as_json(library.engine(edition.id)) for edition in library.games()])


@router.get("/games/{game}/ratings", **returns(list[dict[str, Any]]))
def ratings(game: str, context: Context) -> Response:
    """The 50 accounts with the highest Elo."""
    return reply(leaders(context.service.database, context.service.library.latest(game).edition.game))


@router.get("/tables", **returns(list[Listing]))
def tables(
    context: Context,
    status: Literal["open", "active", "ended"] = "open",
    mine: bool = False,
    offset: Annotated[Number, Field(ge=0)] = 0,
) -> Response:
    """The newest 50 that are listed, or else the caller's own, invitations included. `offset` skips so many."""
    service, user = context.service, context.user() if mine else context.optional_user()
    found = service.tables_of(user, status == "ended", offset) if mine and user else service.listed(status, offset)
    return reply([service.views.listing(table, user) for table in found if table.status == status])


@router.post("/tables", **returns(View))
def create(plan: NewTable, context: Context) -> Response:
    """A table begins as soon as it is full."""
    user = context.user()
    context.check_rate(NEW_TABLES, context.address)
    return context.show(context.service.lobby.create(user, plan), user)


@router.post("/tables/{id}/join", **returns(View))
def join(id: str, context: Context) -> Response:
    """Take the seat that is kept for the caller, or else the first that is open."""
    user = context.user()
    return context.show(context.service.lobby.join(user, id), user)


@router.post("/tables/{id}/rematch", **returns(View))
def rematch(id: str, context: Context) -> Response:
    """Open a table like a finished one, with seats kept for its people, or join it. The reply is the new table."""
    user = context.user()
    context.check_rate(NEW_TABLES, context.address)
    return context.show(context.service.lobby.rematch(user, id), user)


@router.post("/tables/{id}/leave", **returns(Shape))
def leave(id: str, context: Context) -> Response:
    """Before the game begins, give up a seat or an invitation. If the host leaves, the table is removed."""
    context.service.lobby.leave(context.user(), id)
    return reply({})


@router.post("/tables/{id}/invitations", **returns(View))
def invite(id: str, body: Invitation, context: Context) -> Response:
    """The host keeps an open seat for an account."""
    user = context.user()
    return context.show(context.service.lobby.invite(user, id, body.name), user)


@router.put("/tables/{id}/order", **returns(View))
def arrange(id: str, body: Seating, context: Context) -> Response:
    """The host of a full table with `order` "host" lists the present seats as they are to sit."""
    user = context.user()
    return context.show(context.service.lobby.arrange(user, id, body.order), user)
