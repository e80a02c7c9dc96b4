"""Guests, accounts and their logins. A guest who takes a password becomes an account, and keeps their tables."""

import secrets
import threading
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import sqlalchemy as sql
from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy.exc import IntegrityError

from playbench.core.errors import InputError
from playbench.server.database import Database
from playbench.server.errors import ConflictError, NotFoundError, UnknownUserError
from playbench.server.schema import logins, users
from playbench.server.settings import DAY, Settings
from playbench.server.text import clean_name, digest, fold_name

LOGIN_LIFETIME = 365 * DAY

_MIN_PASSWORD_LENGTH, _MAX_PASSWORD_LENGTH = 8, 200


@dataclass(frozen=True)
class User:
    """A guest or an account."""

    id: int
    name: str
    account: str | None
    is_admin: bool

    @property
    def is_guest(self) -> bool:
        return self.account is None


_USERS = sql.select(*(users.c[field.name] for field in fields(User)))
_BY_TOKEN = _USERS.join(logins).where(logins.c.token == sql.bindparam("hash"), logins.c.expires > sql.bindparam("now"))


class Accounts:
    """Creates users, checks their passwords, and issues and checks login tokens."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._now = database, settings.now
        self._hasher = PasswordHasher()
        self._hashing = threading.Semaphore(2)  # each hash takes 64 MB

    def add_guest(self, name: str) -> User:
        """Create a guest. Guests may share a name with each other, but not with an account."""
        name = clean_name(name)
        if self._database.rows(_USERS.where(users.c.account == fold_name(name))):
            raise ConflictError(f"An account is called {name}. Sign in, or choose another name.")
        return self._save(users.insert().values(name=name, created=self._now()))

    def register(self, name: str, password: str, guest: User | None = None) -> User:
        name = clean_name(name)
        values = {"name": name, "account": fold_name(name), "password": self._hash(password)}
        try:
            if guest is not None and guest.is_guest:
                return self._save(users.update().where(users.c.id == guest.id).values(values))
            return self._save(users.insert().values(created=self._now(), **values))
        except IntegrityError:
            raise ConflictError(f"An account is called {name} already.") from None

    def authenticate(self, name: str, password: str) -> User:
        """Return the account with this name and password, taking as long whether or not it exists."""
        query = _USERS.add_columns(users.c.password).where(users.c.account == fold_name(clean_name(name)))
        found = self._database.rows(query)
        known = found[0].password if found else self._dummy_hash
        with self._hashing, suppress(VerificationError):
            self._hasher.verify(known, password[: _MAX_PASSWORD_LENGTH + 1].encode(errors="replace"))
            return User(*found[0][:-1])
        raise UnknownUserError("The name or the password is wrong.")

    def set_password(self, user: User, password: str) -> None:
        """Change a password, and sign the user out everywhere."""
        hashed = self._hash(password)
        with self._database.writing() as connection:
            connection.execute(users.update().where(users.c.id == user.id).values(password=hashed))
            connection.execute(logins.delete().where(logins.c.user_id == user.id))

    def log_in(self, user: User) -> str:
        """Return a new login token. Only its hash is stored."""
        token = secrets.token_urlsafe(32)
        self._database.write(
            logins.insert(), token=digest(token), user_id=user.id, expires=self._now() + LOGIN_LIFETIME
        )
        return token

    def log_out(self, token: str) -> None:
        self._database.write(logins.delete().where(logins.c.token == digest(token)))

    def find_by_token(self, token: str) -> User:
        if not (found := self._database.rows(_BY_TOKEN, hash=digest(token), now=self._now())):
            raise UnknownUserError("That token is not known, or has expired. Sign in again.")
        return User(*found[0])

    def find_by_name(self, name: str) -> User:
        if not (found := self._database.rows(_USERS.where(users.c.account == fold_name(clean_name(name))))):
            raise NotFoundError(f"No account is called {name}.")
        return User(*found[0])

    def details(self, user: User) -> dict[str, Any]:
        """Return the user's settings and karma, for their own eyes."""
        hidden = ("id", "account", "password", "created")
        query = sql.select(*(column for column in users.c if column.name not in hidden)).where(users.c.id == user.id)
        return {"is_guest": user.is_guest, **self._database.rows(query)[0]._asdict()}

    def update(self, user: User, **values: Any) -> None:
        if values:
            self._save(users.update().where(users.c.id == user.id).values(values))

    def _save(self, statement: sql.Insert | sql.Update) -> User:
        with self._database.writing() as connection:
            return User(*connection.execute(statement.returning(*_USERS.selected_columns)).one())

    def _hash(self, password: str) -> str:
        if not _MIN_PASSWORD_LENGTH <= len(password) <= _MAX_PASSWORD_LENGTH:
            raise InputError(f"A password has from {_MIN_PASSWORD_LENGTH} to {_MAX_PASSWORD_LENGTH} characters.")
        with self._hashing:
            return self._hasher.hash(password.encode(errors="replace"))

    @cached_property
    def _dummy_hash(self) -> str:
        return self._hash(secrets.token_hex())
