"""The way into a study, and the way back to the recruiting platform. Only a researcher sets either."""

import re
import secrets
from collections.abc import Mapping
from typing import Final, NamedTuple
from urllib.parse import parse_qs, quote, urlsplit

import sqlalchemy as sql

from playbench.core.errors import InputError
from playbench.lab.play.records import Outcome, Player
from playbench.lab.store.schema import endings, studies
from playbench.server.database import Database
from playbench.server.errors import NotFoundError

_LONGEST: Final = 2000
_CODE: Final = re.compile(r"[\w.-]{0,100}", re.ASCII)
_PAID_AS_FINISHED: Final = (Outcome.PARTNER_LEFT, Outcome.NO_PARTNER)


class Study(NamedTuple):
    plan: str
    key: str
    """It stands for the plan in a link, since a name such as `P:coop.a:bot/pseudo-10` would give the game away."""


class Ending(NamedTuple):
    """What people with one outcome are given. Either part may be empty."""

    code: str = ""
    """The platform's completion code, which is shown in place of the person's own."""
    address: str = ""


def study_of(database: Database, plan: str) -> Study:
    """It is made when first asked for."""
    database.write(database.upsert(studies).values(Study(plan, secrets.token_hex(6))).on_conflict_do_nothing())
    return Study(*database.rows(sql.select(studies).where(studies.c.plan == plan))[0])


def plan_with_key(database: Database, key: str) -> str:
    if not key.isalnum() or not (found := database.rows(sql.select(studies).where(studies.c.key == key))):
        raise NotFoundError("This link leads to no study")
    return str(found[0].plan)


def endings_of(database: Database, plan: str) -> dict[Outcome, Ending]:
    """Return the plan's ending for each outcome, as the researcher set it."""
    found = database.rows(sql.select(endings).where(endings.c.plan == plan))
    return dict.fromkeys(Outcome, Ending()) | {Outcome(row.outcome): Ending(row.code, row.address) for row in found}


def set_endings(database: Database, plan: str, given: Mapping[Outcome, Ending]) -> None:
    """Store all of these, or none if one is faulty. The other outcomes keep theirs."""
    checked = {outcome: _checked(outcome, ending) for outcome, ending in given.items()}
    with database.writing() as connection:
        for outcome, ending in checked.items():
            row = database.upsert(endings).values(plan=plan, outcome=outcome.value, **ending._asdict())
            connection.execute(row.on_conflict_do_update(index_elements=["plan", "outcome"], set_=ending._asdict()))


def ending_for(database: Database, player: Player, outcome: Outcome | None) -> Ending:
    """Return the code and the address to give a player. Both are empty until they have an outcome.

    An address of Prolific's has the code in it, as `cc`, and Prolific knows no other.
    """
    if outcome is None:
        return Ending()
    every = endings_of(database, player.plan)
    code, address = every[Outcome.FINISHED if outcome in _PAID_AS_FINISHED and not any(every[outcome]) else outcome]
    filling = code or player.completion_code or ""
    address = address.replace("{code}", quote(filling)).replace("{id}", player.id)
    return Ending(_code_in(address) or filling, address)


def _code_in(address: str) -> str:
    return parse_qs(urlsplit(address).query).get("cc", [""])[0]


def _checked(outcome: Outcome, ending: Ending) -> Ending:
    code, address = (part.strip() for part in ending)
    if not _CODE.fullmatch(code):
        raise InputError(f"The code for “{outcome}” may have up to 100 letters, digits, _ . and -, not {code[:60]!r}.")
    if address and not _is_web_address(address):
        raise InputError(
            f"The return address for “{outcome}” must be a whole web address, from https://, not {address[:60]!r}."
        )
    if code and _code_in(address) not in ("", "{code}", code):
        raise InputError(f"The code for “{outcome}” is {code}, but its return address has {_code_in(address)[:60]}.")
    return Ending(code, address)


def _is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
    except ValueError:
        return False
    is_plain = len(text) <= _LONGEST and text.isprintable() and " " not in text and "{" not in parts.netloc
    return is_plain and parts.scheme in ("http", "https") and bool(parts.hostname)
