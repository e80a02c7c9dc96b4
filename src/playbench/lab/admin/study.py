"""Setting up a study, and its links to and from the recruiting platform."""

import os
import re
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Final, NamedTuple
from urllib.parse import parse_qs, quote, urlsplit

import sqlalchemy as sql

from playbench.core.errors import InputError
from playbench.lab.play.records import Outcome, Player
from playbench.lab.store.schema import endings, studies
from playbench.outputs import Drafts
from playbench.server.database import Database
from playbench.server.errors import NotFoundError

PLAN: Final = "main"

_STARTER: Final = Path(__file__).parents[1] / "starter"

_MAX_ADDRESS_LENGTH: Final = 2000
_CODE: Final = re.compile(r"[\w.-]{0,100}", re.ASCII)
_PAID_AS_FINISHED: Final = (Outcome.PARTNER_LEFT, Outcome.NO_PARTNER)


def write_study(folder: Path) -> list[Path]:
    """Write the starter study, and return its files.

    It has one plan of three conditions, one of them with an assistant. `folder` may hold other things, but no part of a
    study.
    """
    names = sorted(file.relative_to(_STARTER) for file in _STARTER.rglob("*") if file.is_file())
    if taken := [top for name in names if os.path.lexists(top := folder / name.parts[0])]:
        raise InputError(f"{taken[0]} exists already. Choose another folder, or move it away.")
    with Drafts(make_folders=True) as drafts:
        for name in names:
            drafts.write(folder / name, (_STARTER / name).read_bytes())
    return [folder / name for name in names]


# Links and endings


class StudyKey(NamedTuple):
    """A plan, and the key that stands for it in links."""

    plan: str
    key: str
    """The plan's alias in links, since a name such as `P:coop.a:bot/pseudo-10` would give the game away."""


class Ending(NamedTuple):
    """What people with one outcome are given. Either part may be empty."""

    code: str = ""
    """The platform's completion code, which is shown in place of the person's own."""
    address: str = ""


def study_of(database: Database, plan: str) -> StudyKey:
    """Return a plan's study, making its key on first use."""
    database.write(database.upsert(studies).values(StudyKey(plan, secrets.token_hex(6))).on_conflict_do_nothing())
    return StudyKey(*database.rows(sql.select(studies).where(studies.c.plan == plan))[0])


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
    checked = {outcome: _check_ending(outcome, ending) for outcome, ending in given.items()}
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


def _check_ending(outcome: Outcome, ending: Ending) -> Ending:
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
    is_plain = len(text) <= _MAX_ADDRESS_LENGTH and text.isprintable() and " " not in text and "{" not in parts.netloc
    return is_plain and parts.scheme in ("http", "https") and bool(parts.hostname)
