"""The pages of the lobby, games and tables, and the frame for an npm game's viewer.

Pages are rendered here, and their scripts act through the same routes as anyone's.
"""

import zlib
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse
from fastapi.templating import Jinja2Templates
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pydantic import Field

from playbench.core.errors import InputError
from playbench.loader.job import format_seats
from playbench.server.accounts import User
from playbench.server.errors import ForbiddenError, NotFoundError
from playbench.server.text import iso_time, media_type_of
from playbench.simulator.service import Simulator
from playbench.tables.engines.base import Edition
from playbench.tables.model import Table
from playbench.tables.ratings import leaders, ratings_of
from playbench.tables.service import PAGE_SIZE
from playbench.web.api.lobby import game_as_json
from playbench.web.api.schemas import Number
from playbench.web.context import Context, RequestContext
from playbench.web.security import is_local

router = APIRouter(include_in_schema=False)

_loader = FileSystemLoader(Path(__file__).parent / "templates")
templates = Jinja2Templates(env=Environment(loader=_loader, autoescape=True, undefined=StrictUndefined))
templates.env.filters |= {"seats": format_seats, "iso": iso_time, "tint": lambda name: zlib.crc32(name.encode()) % 8}

_MAX_SHOWN = 12


@router.get("/")
def lobby(request: Request, context: Context) -> Response:
    service, user = context.service, context.optional_user()
    mine = _listings(context, user, service.tables_of(user, has_ended=False) if user else [])
    mine.sort(key=lambda table: table["seat"] is None or not table["seats"][table["seat"]]["is_waited_for"])
    own = {table["id"] for table in mine}
    waiting, running = (
        [table for table in service.listed(status) if table.id not in own] for status in ("open", "active")
    )
    return page(
        request,
        "lobby.html",
        user,
        games=service.library.games(),
        mine=mine,
        waiting=_listings(context, user, waiting),
        running=_listings(context, user, running[:_MAX_SHOWN]),
        finished=_listings(context, user, (service.tables_of(user, has_ended=True) if user else [])[:_MAX_SHOWN]),
    )


@router.get("/history")
def history(request: Request, context: Context, offset: Annotated[Number, Field(ge=0)] = 0) -> Response:
    service, user = context.service, context.optional_user()
    finished = service.tables_of(user, has_ended=True, offset=offset) if user else []
    has_older = user is not None and bool(service.tables_of(user, has_ended=True, offset=offset + PAGE_SIZE))
    return page(
        request,
        "history.html",
        user,
        finished=_listings(context, user, finished),
        newer=max(0, offset - PAGE_SIZE) if offset else None,
        older=offset + PAGE_SIZE if has_older else None,
    )


@router.get("/games/{name}")
def game(name: str, request: Request, context: Context) -> Response:
    service, user = context.service, context.optional_user()
    try:
        engine = service.library.latest(name)
    except InputError as error:
        raise NotFoundError(str(error)) from None
    may_seat_bots = not service.settings.bots_for_developers_only or bool(
        user and service.accounts.details(user)["is_developer"]
    )
    offered = game_as_json(engine)
    return page(
        request,
        "game.html",
        user,
        game=offered,
        bots=offered["bots"] if may_seat_bots else [],
        learned=service.library.background.statuses(engine.edition),
        leaders=leaders(service.database, engine.edition.game),
    )


@router.get("/tables/{id}")
def table(id: str, request: Request, context: Context) -> Response:
    engine = context.service.library.engine(context.service.store.load(id).edition)
    edition = engine.edition
    return page(
        request,
        "table.html",
        context.optional_user(),
        id=id,
        game=game_as_json(engine),
        art={"effects": edition.entry.get("effects", {}), "pictures": _picture_addresses(edition)},
        url=context.service.settings.url,
    )


def _picture_addresses(edition: Edition) -> dict[str, str]:
    return {name: f"/editions/{edition.id}/pictures/{at}" for at, name in enumerate(edition.entry.get("pictures", {}))}


@router.get("/account")
def account(request: Request, context: Context) -> Response:
    service, user = context.service, context.optional_user()
    details = user and service.accounts.details(user)
    ratings = ratings_of(service.database, user.id) if user else {}
    return page(request, "account.html", user, details=details, ratings=ratings, settings=service.settings)


@router.get("/admin")
def admin(request: Request, context: Context) -> Response:
    if (user := context.optional_user()) is None or not user.is_admin:
        raise ForbiddenError("This page is for admins. `playbench admin account NAME --admin` makes one.")
    troubled = [
        context.service.views.listing(table, user) | {"why": why} for table, why in context.service.troubled_tables()
    ]
    return page(request, "admin.html", user, troubled=troubled)


def problem(request: Request, status: int, detail: str) -> Response:
    return templates.TemplateResponse(request, "problem.html", {"user": False, "detail": detail}, status)


def page(request: Request, name: str, user: User | None, **values: Any) -> Response:
    simulator = simulator_for(request, user)
    return templates.TemplateResponse(request, name, {"user": user, "simulator": simulator, **values})


def simulator_for(request: Request, user: User | None) -> Simulator | None:
    """Return the simulator if this caller may use it. Developer mode does not count, as anybody can switch it on."""
    simulator: Simulator | None = request.app.state.simulator
    is_open = simulator is not None and simulator.is_open and is_local(request.scope)
    return simulator if is_open or (user and user.is_admin) else None


def _listings(context: RequestContext, user: User | None, tables: list[Table]) -> list[dict[str, Any]]:
    return [context.service.views.listing(table, user) for table in tables]


# An edition's files: an npm game's viewer, and the pictures on cards. Each is sandboxed even if opened alone.


viewer_router = APIRouter(prefix="/editions/{edition}", include_in_schema=False)

_SANDBOX = {
    "content-security-policy": "sandbox allow-scripts; default-src 'none'; script-src 'self' 'unsafe-eval'; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; media-src 'self' data:; "
    "frame-ancestors 'self'"
}


@viewer_router.get("/frame")
def frame(edition: str, request: Request, context: Context) -> Response:
    if (viewer := context.service.library.engine(edition).edition.viewer) is None:
        raise NotFoundError("This game has no viewer of its own.")
    return templates.TemplateResponse(request, "frame.html", {"viewer": viewer}, headers=_SANDBOX)


@viewer_router.get("/viewer/{name:path}")
def viewer_file(edition: str, name: str, context: Context) -> Response:
    library = context.service.library
    if library.engine(edition).edition.viewer is not None:
        folder = library.folder(edition) / "viewer"
        if file := {file.relative_to(folder).as_posix(): file for file in folder.rglob("*") if file.is_file()}.get(
            name
        ):
            headers = _SANDBOX | {"cache-control": "max-age=31536000, immutable"}
            return FileResponse(file, headers=headers, media_type=media_type_of(file))
    raise NotFoundError("The viewer has no such file.")


@viewer_router.get("/pictures/{number}")
def card_picture(edition: str, number: int, context: Context) -> Response:
    library = context.service.library
    files = list(library.engine(edition).edition.entry.get("pictures", {}).values())
    if number not in range(len(files)):
        raise NotFoundError("The game has no such picture.")
    file = library.folder(edition) / files[number]
    policy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    headers = {"content-security-policy": policy, "cache-control": "max-age=31536000, immutable"}
    return FileResponse(file, headers=headers, media_type=media_type_of(file))
