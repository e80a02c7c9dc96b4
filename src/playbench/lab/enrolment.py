"""Taking a player in: who they are, which trial list they get, and who their partner is."""

import logging
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import count
from typing import Final

import sqlalchemy as sql
from sqlalchemy.exc import IntegrityError

from playbench.core.errors import InputError
from playbench.lab.callers import PLAYER_ID, Caller
from playbench.lab.plans.catalogue import Catalogue, FaultyPlanError
from playbench.lab.plans.names import PlanName
from playbench.lab.plans.trial_list import TrialList
from playbench.lab.play.records import Completion, Player
from playbench.lab.play.run import code_for_abandoned
from playbench.lab.settings import LabSettings
from playbench.lab.store import rows
from playbench.lab.store.archive import Archive
from playbench.lab.store.schema import lists, plans, players, runs
from playbench.tables.errors import ForbiddenError
from playbench.tables.text import digest

_SHORTEST_TOKEN: Final = 16
_COUNTS_FOR: Final = 3600
"""Seconds for which a player without a completion code counts towards the balance of the lists."""
_WAITS_FOR: Final = 1800
"""Seconds for which a request for a partner stands, and after which a player on our own page is let go."""
_STILL_THERE: Final = 300
"""A longer silence begins their wait anew."""
_PLATFORM: Final = "prolific-"

_log = logging.getLogger("playbench.lab")


class Enrolment:
    def __init__(self, archive: Archive, catalogue: Catalogue, settings: LabSettings) -> None:
        self._archive, self._catalogue, self._settings = archive, catalogue, settings
        self._database = archive.database
        # The second is part of the key, so that a crowd shares one reading and yet an edit shows at once.
        self._load = lru_cache(maxsize=64)(lambda plan, name, second: catalogue.load(plan, name))

    def is_open(self, plan: PlanName, is_local: bool) -> bool:
        """Return whether a plan takes a new player. One that was not named does so only on a private server."""
        is_private = is_local and not self._settings.is_public
        return self._catalogue.is_open(plan) and (is_private or bool(self._settings.open_plans))

    def register(self, caller: Caller, plan: PlanName | None, is_local: bool) -> bool:
        """Whether the player is new. Calls for one id may come at once."""
        if not caller.id:
            raise InputError("No player id has been provided")
        if not PLAYER_ID.fullmatch(caller.id):
            raise InputError("A player id has up to 128 letters, digits, _ and -, and this one has illegal characters")
        if self._archive.find(caller.id):
            return False
        if plan is None:
            raise InputError("A new player needs an experiment plan")
        if not self.is_open(plan, is_local):
            raise ForbiddenError("This study is not open to new participants")
        try:
            self._admit(caller, plan)
        except IntegrityError:  # another call came first
            return False
        return True

    def pair(self, player_id: str, plan: str) -> None:
        """With whoever asked last and is still waiting; or else wait. The later of the two is player 0."""
        now = self._settings.now()
        with self._holding(plan) as connection:
            found = rows.records(Player, connection.execute(sql.select(players).where(players.c.id == player_id)))
            if not found or (me := found[0]).run_id or me.completion_code:
                return
            is_waiting = players.c.waiting_since.is_not(None) & (players.c.active > now - _WAITS_FOR)
            query = sql.select(players).where(players.c.plan == plan, is_waiting).order_by(players.c.active.desc())
            waiting = rows.records(Player, connection.execute(query))
            alike = (one for one in waiting if one.id.startswith(_PLATFORM) == me.id.startswith(_PLATFORM))
            if (other := next((one for one in alike if one.id != me.id), None)) is None:
                self._wait(connection, me, now)
                return
            shared = {"run_id": self._open_run(connection, me), "list_id": me.list_id, "list_name": me.list_name}
            for role, player in enumerate((me, other)):
                self._amend(connection, player, role=role, waiting_since=None, **shared)

    def amend_unpaired(self, player: Player, **values: object) -> bool:
        """False if they have a partner by now, and so belong to a run."""
        still_alone = players.update().where(players.c.id == player.id, players.c.run_id.is_(None))
        with self._holding(player.plan) as connection:
            return bool(connection.execute(still_alone.values(values)).rowcount)

    def _admit(self, caller: Caller, plan: PlanName) -> None:
        if 0 < len(caller.token) < _SHORTEST_TOKEN:
            raise InputError(f"A token has at least {_SHORTEST_TOKEN} characters")
        with self._reading(plan):
            names, defects = self._catalogue.list_names(plan), self._catalogue.defects(plan)
        with self._holding(plan.text) as connection:
            now = self._settings.now()
            counts = self._counts(connection, plan, now) if len(names) > 1 else {}
            name = min(names, key=lambda one: counts.get(one, 0) - defects.get(one, 0))
            with self._reading(plan):
                trial_list: TrialList = self._load(plan, name, int(time.monotonic()))
            stored = self._database.upsert(lists).values(id=trial_list.digest, body=trial_list.json)
            connection.execute(stored.on_conflict_do_nothing())
            player = Player(caller.id, plan.text, name, trial_list.digest, now, now)
            player.token = digest(caller.token) if caller.token else None
            if plan.kind == "solo" or trial_list.partner:
                player.run_id = self._open_run(connection, player)
            rows.insert(connection, player)
            if trial_list.partner:
                bot = replace(player, id=_bot_id(connection, player), token=None, is_bot=True, role=1)
                rows.insert(connection, bot)

    def _wait(self, connection: sql.Connection, player: Player, now: float) -> None:
        """Our own page keeps asking, and has a token. The labs' client asks once, and could not be told of an end."""
        since = player.waiting_since if player.waiting_since and now - player.active <= _STILL_THERE else now
        self._amend(connection, player, waiting_since=since, active=now)
        if player.token and now - since >= _WAITS_FOR:
            code, mode = code_for_abandoned(player, now), int(Completion.ABANDONED)
            self._amend(connection, player, waiting_since=None, completion_code=code, completion_mode=mode)

    def _counts(self, connection: sql.Connection, plan: PlanName, now: float) -> dict[str, int]:
        counts = players.c.completion_code.is_not(None) | (players.c.registered > now - _COUNTS_FOR)
        query = sql.select(players.c.list_name, sql.func.count()).group_by(players.c.list_name)
        found = connection.execute(query.where(players.c.plan == plan.text, ~players.c.is_bot, counts))
        return {row[0]: row[1] for row in found}

    def _open_run(self, connection: sql.Connection, first: Player) -> str:
        settings, run_id = self._settings, secrets.token_hex(12)
        seed = int(secrets.token_hex(6) if settings.seed is None else digest(f"{settings.seed} {first.id}")[:12], 16)
        row = {"id": run_id, "version": 0, "list_id": first.list_id, "seed": seed, "series": 0, "in_bonus": False}
        connection.execute(runs.insert(), row | {"due": settings.now() + settings.timeout})
        return run_id

    def _amend(self, connection: sql.Connection, player: Player, **values: object) -> None:
        connection.execute(players.update().where(players.c.id == player.id).values(values))

    @contextmanager
    def _holding(self, plan: str) -> Iterator[sql.Connection]:
        """A transaction that no other for the same plan runs beside."""
        now = self._settings.now()
        row = self._database.upsert(plans).values(name=plan, used=now)
        with self._database.writing() as connection:
            connection.execute(row.on_conflict_do_update(index_elements=["name"], set_={"used": now}))
            yield connection

    @contextmanager
    def _reading(self, plan: PlanName) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            _log.warning("The plan %s cannot be used. %s", plan.text, error)
            message = str(error) if self._settings.is_debugging else self._catalogue.discreetly(error)
            raise FaultyPlanError(message) from None


def _bot_id(connection: sql.Connection, human: Player) -> str:
    names = (f"{human.id}-bot{number or ''}" for number in count())
    return next(name for name in names if not connection.execute(players.select().where(players.c.id == name)).first())
