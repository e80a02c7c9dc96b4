"""The way into a study, and the way back to the recruiting platform. Only a researcher sets either."""

import secrets
from typing import Final, NamedTuple
from urllib.parse import urlsplit

import sqlalchemy as sql

from playbench.core.errors import InputError
from playbench.lab.play.records import Player
from playbench.lab.store.schema import studies
from playbench.tables.errors import NotFoundError
from playbench.tables.store.database import Database

_LONGEST: Final = 2000


class Study(NamedTuple):
    plan: str
    key: str
    """It stands for the plan in a link, since a name such as `P:coop.a:bot/pseudo-10` would give the game away."""
    return_address: str


def study_of(database: Database, plan: str) -> Study:
    """It is made when first asked for."""
    database.write(database.upsert(studies).values(Study(plan, secrets.token_hex(6), "")).on_conflict_do_nothing())
    return Study(*database.rows(sql.select(studies).where(studies.c.plan == plan))[0])


def plan_with_key(database: Database, key: str) -> str:
    if not key.isalnum() or not (found := database.rows(sql.select(studies).where(studies.c.key == key))):
        raise NotFoundError("This link leads to no study")
    return str(found[0].plan)


def set_return_address(database: Database, plan: str, address: str) -> None:
    """An empty one sends nobody anywhere."""
    if (address := address.strip()) and not _is_web_address(address):
        raise InputError(f"The return address must be a whole web address, from https://, not {address[:60]!r}.")
    study_of(database, plan)
    database.write(studies.update().where(studies.c.plan == plan).values(return_address=address))


def return_address(database: Database, player: Player) -> str:
    """Empty until they have earned it, since a platform's address holds the study's own proof of completion."""
    found = database.rows(sql.select(studies).where(studies.c.plan == player.plan))
    if not found or not player.completion_code:
        return ""
    return str(found[0].return_address).replace("{code}", player.completion_code).replace("{id}", player.id)


def _is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
    except ValueError:
        return False
    is_plain = len(text) <= _LONGEST and text.isprintable() and " " not in text and "{" not in parts.netloc
    return is_plain and parts.scheme in ("http", "https") and bool(parts.hostname)
