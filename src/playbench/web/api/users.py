"""Routes for guests, accounts and logins."""

from contextlib import suppress
from typing import Any, Literal

from fastapi import APIRouter, Response
from pydantic import Field

from playbench.core.errors import InputError
from playbench.server.accounts import User
from playbench.server.errors import ForbiddenError, UnknownUserError
from playbench.server.settings import DAY
from playbench.server.text import clean_name, fold_name
from playbench.tables.notifications import parse_webhook, require_mail_address
from playbench.tables.ratings import ratings_of
from playbench.web.api.schemas import Shape, returns
from playbench.web.context import Context, RequestContext, reply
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


@router.post("/guests", **returns(Login))
def add_guest(body: Guest, context: Context) -> Response:
    context.check_rate(NEW_USERS, context.address)
    return context.log_in(context.service.accounts.add_guest(body.name))


@router.post("/accounts", **returns(Login))
def register(body: Credentials, context: Context) -> Response:
    """Create an account. If the caller is a guest, it takes over their tables and ratings."""
    context.check_rate(NEW_USERS, context.address)
    caller = context.optional_user()
    return _log_in_as(context, context.service.accounts.register(body.name, body.password, caller), caller)


@router.post("/logins", **returns(Login))
def log_in(body: Credentials, context: Context) -> Response:
    """Sign in. If the caller is a guest, the account takes over their seats."""
    _count_password_try(context, body.name)
    account, caller = context.service.accounts.authenticate(body.name, body.password), None
    with suppress(UnknownUserError, ForbiddenError):  # an outdated token must not keep anyone from signing in
        caller = context.optional_user()
    return _log_in_as(context, account, caller)


@router.delete("/logins", **returns(Shape))
def log_out(context: Context) -> Response:
    return context.log_out()


@router.get("/me", **returns(dict[str, Any]))
def me(context: Context) -> Response:
    """The caller's karma, `ratings` and wishes."""
    user, service = context.user(), context.service
    ratings = {game: rating._asdict() for game, rating in ratings_of(service.database, user.id).items()}
    return reply(service.accounts.details(user) | {"ratings": ratings})


@router.patch("/me", **returns(dict[str, Any]))
def wish(body: Wishes, context: Context) -> Response:
    user, service = context.user(), context.service
    if user.is_guest and (body.email or body.webhook):
        raise ForbiddenError("Notices are for accounts. Choose a password first.")
    require_mail_address(body.email)
    if body.webhook:
        parse_webhook(body.webhook, service.settings)
    wishes = body.model_dump(exclude_unset=True)
    if (after := service.accounts.details(user) | wishes)["turn_mail"] and not after["email"]:
        raise InputError("Mail about your turns needs an e-mail address.")
    service.accounts.update(user, **wishes)
    return me(context)


@router.put("/me/password", **returns(Login))
def change_password(body: NewPassword, context: Context) -> Response:
    """Every earlier token ceases to work."""
    user, accounts = context.user(), context.service.accounts
    if user.is_guest:
        raise ForbiddenError("A guest has no password. Make an account first.")
    _count_password_try(context, user.name)
    accounts.set_password(accounts.authenticate(user.name, body.old), body.new)
    return context.log_in(user)


def _log_in_as(context: RequestContext, account: User, caller: User | None) -> Response:
    if caller is not None and caller.is_guest:
        context.service.lobby.hand_over(caller, account)
    return context.log_in(account)


def _count_password_try(context: RequestContext, name: str) -> None:
    context.check_rate(PASSWORDS, context.address)
    context.check_rate(PASSWORDS, ("account", fold_name(clean_name(name))))
