"""Routes for guests, accounts and logins."""

from typing import Any, Literal

from fastapi import APIRouter, Response
from pydantic import Field

from playbench.core.errors import InputError
from playbench.server.errors import ForbiddenError, checked_name, folded
from playbench.server.settings import DAY
from playbench.tables.notifications import checked_address, checked_webhook
from playbench.tables.ratings import ratings_of
from playbench.web.api.schemas import Shape, gives
from playbench.web.context import RequestContext, Visiting, reply
from playbench.web.security import NEW_USERS, PASSWORDS

router = APIRouter(prefix="/api", tags=["people"])


class Guest(Shape):
    name: str


class Credentials(Guest):
    password: str


class Login(Guest):
    token: str = Field(description="Send it as `Authorization: Bearer TOKEN`.")


class NewPassword(Shape):
    old: str
    new: str


class Wishes(Shape):
    """Whatever is left out stays as it is."""

    is_developer: bool = False
    email: str = Field("", max_length=254)
    turn_mail: bool = False
    notice_delay: int = Field(1800, ge=0, le=DAY, description="Seconds for which a turn must be open, to be mailed.")
    webhook: str = Field("", max_length=1000)
    webhook_format: Literal["raw", "discord", "slack"] = "raw"


@router.post("/guests", **gives(Login))
def add_guest(body: Guest, visit: Visiting) -> Response:
    visit.spend(NEW_USERS, visit.address)
    return visit.welcome(visit.host.accounts.add_guest(body.name))


@router.post("/accounts", **gives(Login))
def register(body: Credentials, visit: Visiting) -> Response:
    """If the caller is a guest, the account takes over their tables and ratings."""
    visit.spend(NEW_USERS, visit.address)
    return visit.welcome(visit.host.accounts.register(body.name, body.password, visit.anyone()))


@router.post("/logins", **gives(Login))
def log_in(body: Credentials, visit: Visiting) -> Response:
    _count_try(visit, body.name)
    return visit.welcome(visit.host.accounts.authenticate(body.name, body.password))


@router.delete("/logins", **gives(Shape))
def log_out(visit: Visiting) -> Response:
    return visit.farewell()


@router.get("/me", **gives(dict[str, Any]))
def me(visit: Visiting) -> Response:
    """The caller's karma, `ratings` and wishes."""
    user, host = visit.user(), visit.host
    ratings = {game: rating._asdict() for game, rating in ratings_of(host.database, user.id).items()}
    return reply(host.accounts.details(user) | {"ratings": ratings})


@router.patch("/me", **gives(dict[str, Any]))
def wish(body: Wishes, visit: Visiting) -> Response:
    user, host = visit.user(), visit.host
    if user.is_guest and (body.email or body.webhook):
        raise ForbiddenError("Notices are for accounts. Choose a password first.")
    checked_address(body.email)
    if body.webhook:
        checked_webhook(body.webhook, host.settings)
    wishes = body.model_dump(exclude_unset=True)
    if (after := host.accounts.details(user) | wishes)["turn_mail"] and not after["email"]:
        raise InputError("Mail about your turns needs an e-mail address.")
    host.accounts.update(user, **wishes)
    return me(visit)


@router.put("/me/password", **gives(Login))
def change_password(body: NewPassword, visit: Visiting) -> Response:
    """Every earlier token ceases to work."""
    user, accounts = visit.user(), visit.host.accounts
    if user.is_guest:
        raise ForbiddenError("A guest has no password. Make an account first.")
    _count_try(visit, user.name)
    accounts.set_password(accounts.authenticate(user.name, body.old), body.new)
    return visit.welcome(user)


def _count_try(visit: RequestContext, name: str) -> None:
    visit.spend(PASSWORDS, visit.address)
    visit.spend(PASSWORDS, ("account", folded(checked_name(name))))
