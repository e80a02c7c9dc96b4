"""Routes that list games and tables, and that make and fill a table."""

from typing import Any, Literal

from fastapi import APIRouter, Response
from pydantic import field_validator

from playbench.tables.engines.base import Edition
from playbench.tables.model import TableRequest
from playbench.tables.ratings import leaders
from playbench.web.api.schemas import Listing, Shape, View, gives, plain
from playbench.web.context import Visiting, reply
from playbench.web.security import NEW_TABLES

router = APIRouter(prefix="/api", tags=["lobby"])


class NewTable(TableRequest):
    @field_validator("params")
    @classmethod
    def _refuse_odd_json(cls, params: Any) -> Any:
        return plain(params)


class Invitation(Shape):
    name: str


class Seating(Shape):
    order: list[int]


def described(edition: Edition) -> dict[str, Any]:
    return edition.model_dump(exclude={"entry", "viewer"}) | {"has_viewer": edition.viewer is not None}


@router.get("/games", **gives(list[dict[str, Any]]))
def games(visit: Visiting) -> Response:
    """The games on offer, each with its numbers of `seats`, its `params` and its `bots`.

    It is also the health check: 503 while the database cannot be read or written.
    """
    visit.host.database.verify_writable()
    return reply([described(edition) for edition in visit.host.library.games()])


@router.get("/games/{game}/ratings", **gives(list[dict[str, Any]]))
def ratings(game: str, visit: Visiting) -> Response:
    """The 50 accounts with the highest Elo."""
    return reply(leaders(visit.host.database, visit.host.library.latest(game).edition.game))


@router.get("/tables", **gives(list[Listing]))
def tables(visit: Visiting, status: Literal["open", "active", "ended"] = "open", mine: bool = False) -> Response:
    """The newest 50 that are listed, or else the caller's own, invitations included."""
    host, user = visit.host, visit.user() if mine else visit.anyone()
    found = host.tables_of(user, status == "ended") if mine and user else host.listed(status)
    return reply([host.views.listing(table, user) for table in found if table.status == status])


@router.post("/tables", **gives(View))
def create(plan: NewTable, visit: Visiting) -> Response:
    """A table begins as soon as it is full."""
    user = visit.user()
    visit.spend(NEW_TABLES, visit.address)
    return visit.show(visit.host.lobby.create(user, plan), user)


@router.post("/tables/{id}/join", **gives(View))
def join(id: str, visit: Visiting) -> Response:
    """Take the seat that is kept for the caller, or else the first that is open."""
    user = visit.user()
    return visit.show(visit.host.lobby.join(user, id), user)


@router.post("/tables/{id}/leave", **gives(Shape))
def leave(id: str, visit: Visiting) -> Response:
    """Before the game begins, give up a seat or an invitation. If the host leaves, the table is removed."""
    visit.host.lobby.leave(visit.user(), id)
    return reply({})


@router.post("/tables/{id}/invitations", **gives(View))
def invite(id: str, body: Invitation, visit: Visiting) -> Response:
    """The host keeps an open seat for an account."""
    user = visit.user()
    return visit.show(visit.host.lobby.invite(user, id, body.name), user)


@router.put("/tables/{id}/order", **gives(View))
def arrange(id: str, body: Seating, visit: Visiting) -> Response:
    """The host of a full table with `order` "host" lists the present seats as they are to sit."""
    user = visit.user()
    return visit.show(visit.host.lobby.arrange(user, id, body.order), user)
