"""Taking a participant in: registration, consent, their trial list and partner, and their survey."""

import logging
import re
import secrets
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import count
from typing import Final

import sqlalchemy as sql
from sqlalchemy.exc import IntegrityError

from playbench.core.errors import InputError
from playbench.lab.callers import PLAYER_ID, Caller, Callers
from playbench.lab.plans.catalogue import Catalogue, FaultyPlanError
from playbench.lab.plans.trial_list import PlanName, TrialList
from playbench.lab.play.display import Reply, player_status
from playbench.lab.play.records import Completion, Player
from playbench.lab.play.run import Run, code_for_abandoned
from playbench.lab.settings import LabSettings
from playbench.lab.store import runs as rows
from playbench.lab.store.runs import LabStore
from playbench.lab.store.schema import lists, plans, players, runs
from playbench.server.errors import ConflictError, ForbiddenError
from playbench.server.text import clean_text, digest

_MIN_TOKEN_LENGTH: Final = 16
_MAX_SURVEY_LENGTH: Final = 50_000
_BALANCE_WINDOW: Final = 3600
"""Seconds for which a player without a completion code counts towards the balance of the lists."""
_PAIRING_TIMEOUT: Final = 1800
"""Seconds for which a request for a partner stands, and after which a player on our own page is let go."""
_WAIT_RESET_SECONDS: Final = 300
"""Seconds of silence after which a player's wait begins anew."""
_PRESENCE_TIMEOUT: Final = 30
"""Seconds after the last sign of their page for which someone who waits can be paired."""
_PREPARATION_SECONDS: Final = 300
"""Seconds after registering or consenting for which a player is expected to ask for a partner."""
_PROLIFIC_PREFIX: Final = "prolific-"
_ASSIGNMENT: Final = re.compile(r"[A-Za-z0-9]{1,255}")

_log = logging.getLogger("playbench.lab")


class Allocation:
    """Admits players, balances them over trial lists, and pairs them."""

    def __init__(self, store: LabStore, catalogue: Catalogue, settings: LabSettings) -> None:
        self._store, self._catalogue, self._settings = store, catalogue, settings
        self._database = store.database
        # The second is part of the key, so that simultaneous registrations share one reading, yet an edit shows at
        # once.
        self._load = lru_cache(maxsize=64)(lambda plan, name, second: catalogue.load(plan, name))

    def is_open(self, plan: PlanName, is_local: bool) -> bool:
        """Return whether a plan takes a new player. One that was not named does so only on a private server."""
        is_private = is_local and not self._settings.is_public
        return self._catalogue.is_open(plan) and (is_private or bool(self._settings.open_plans))

    def register(self, caller: Caller, plan: PlanName | None, is_local: bool) -> bool:
        """Register a player, and return whether they are new. Concurrent calls for one id are safe."""
        if not caller.id:
            raise InputError("No player id has been provided")
        if not PLAYER_ID.fullmatch(caller.id):
            raise InputError("A player id has up to 128 letters, digits, _ and -, and this one has illegal characters")
        if self._store.find(caller.id):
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
        """Pair a player with the compatible one who has waited longest, or let them wait. The later one is player 0."""
        now = self._settings.now()
        with self._lock_plan(plan) as connection:
            found = rows.records(Player, connection.execute(sql.select(players).where(players.c.id == player_id)))
            if not found or (me := found[0]).run_id or me.completion_code:
                return
            waiting, mine = _others(connection, plan, me.id, _is_waiting(now)), self._pairing_key(me)
            if (other := next((player for player in waiting if self._pairing_key(player) == mine), None)) is None:
                self._wait(connection, me, now)
                return
            shared = {"run_id": self._open_run(connection, me), "list_id": me.list_id, "list_name": me.list_name}
            for role, player in enumerate((me, other)):
                self._amend(connection, player, role=role, waiting_since=None, **shared)

    def note_present(self, player: Player) -> None:
        """Note that the page of someone who waits for a partner is still open."""
        now = self._settings.now()
        if player.waiting_since and now - (player.last_seen or 0) > _PRESENCE_TIMEOUT / 3:
            self.amend_unpaired(player, last_seen=now)

    def note_gone(self, player: Player) -> None:
        """Note that their page has been closed, so that nobody is paired with them until they are back."""
        if player.waiting_since:
            self.amend_unpaired(player, last_seen=None)

    def note_assignment(self, player: Player, assignment: str) -> None:
        """Store the platform's id for their work. The latest is kept, since a worker may accept a task anew."""
        if assignment == player.assignment or not _ASSIGNMENT.fullmatch(assignment):
            return
        theirs = runs.c.id.in_(sql.select(players.c.run_id).where(players.c.id == player.id))
        with self._lock_plan(player.plan) as connection:
            connection.execute(runs.update().where(theirs).values(version=runs.c.version + 1))
            self._amend(connection, player, assignment=assignment)

    def amend_unpaired(self, player: Player, **values: object) -> bool:
        """Update a player who has no partner. Return False if they have one by now, and so belong to a run."""
        still_alone = players.update().where(players.c.id == player.id, players.c.run_id.is_(None))
        with self._lock_plan(player.plan) as connection:
            return bool(connection.execute(still_alone.values(values)).rowcount)

    def _admit(self, caller: Caller, plan: PlanName) -> None:
        if 0 < len(caller.token) < _MIN_TOKEN_LENGTH:
            raise InputError(f"A token has at least {_MIN_TOKEN_LENGTH} characters")
        with self._report_plan_errors(plan):
            names, defects = self._catalogue.list_names(plan), self._catalogue.defects(plan)
        with self._lock_plan(plan.text) as connection:
            now = self._settings.now()
            if plan.kind != "solo":
                names = _lists_short_of_a_partner(connection, plan.text, caller.id, names, now) or names
            counts = self._counts(connection, plan, now) if len(names) > 1 else {}
            name = min(names, key=lambda name: counts.get(name, 0) - defects.get(name, 0))
            with self._report_plan_errors(plan):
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
        """Mark a player as waiting, or release one who has waited too long.

        Only our own page, which has a token and keeps asking, can be told so. The Rule Game client asks once.
        """
        since = player.waiting_since if player.waiting_since and now - player.active <= _WAIT_RESET_SECONDS else now
        self._amend(connection, player, waiting_since=since, active=now, last_seen=now)
        if player.token and now - since >= _PAIRING_TIMEOUT:
            code, mode = code_for_abandoned(now), int(Completion.ABANDONED)
            self._amend(connection, player, waiting_since=None, completion_code=code, completion_mode=mode)

    def _pairing_key(self, player: Player) -> tuple[str, bool, bool]:
        """Return what partners must have in common: their pages, chat, and whether an assistant was announced.

        Partners play one list, and their own lists have decided these before play.
        """
        trial_list = self._store.trial_list(player.list_id)
        return trial_list.bundle, trial_list.series[0].row.flag("chat"), trial_list.is_assisted

    def _counts(self, connection: sql.Connection, plan: PlanName, now: float) -> dict[str, int]:
        counts = players.c.completion_code.is_not(None) | (players.c.registered > now - _BALANCE_WINDOW)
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
    def _lock_plan(self, plan: str) -> Iterator[sql.Connection]:
        """Open a transaction that excludes all others for the same plan."""
        now = self._settings.now()
        row = self._database.upsert(plans).values(name=plan, used=now)
        with self._database.writing() as connection:
            connection.execute(row.on_conflict_do_update(index_elements=["name"], set_={"used": now}))
            yield connection

    @contextmanager
    def _report_plan_errors(self, plan: PlanName) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            _log.warning("The plan %s cannot be used. %s", plan.text, error)
            message = str(error) if self._settings.is_debugging else self._catalogue.redact(error)
            raise FaultyPlanError(message) from None


def _is_waiting(now: float) -> sql.ColumnElement[bool]:
    has_asked = players.c.waiting_since.is_not(None) & (players.c.active > now - _PAIRING_TIMEOUT)
    return has_asked & (players.c.last_seen > now - _PRESENCE_TIMEOUT)


def _others(connection: sql.Connection, plan: str, player_id: str, condition: sql.ColumnElement[bool]) -> list[Player]:
    """Return the plan's other unpaired players from the same platform, those who have waited longest first."""
    is_free = players.c.run_id.is_(None) & players.c.completion_code.is_(None)
    query = sql.select(players).where(players.c.plan == plan, players.c.id != player_id, is_free, condition)
    found = rows.records(Player, connection.execute(query.order_by(players.c.waiting_since)))
    return [item for item in found if item.id.startswith(_PROLIFIC_PREFIX) == player_id.startswith(_PROLIFIC_PREFIX)]


def _lists_short_of_a_partner(
    connection: sql.Connection, plan: str, player_id: str, names: list[str], now: float
) -> list[str]:
    """Return those of `names` with an odd number of players who wait for a partner, or are about to."""
    is_recent = sql.func.coalesce(players.c.consented, players.c.registered) > now - _PREPARATION_SECONDS
    is_expected = _is_waiting(now) | (players.c.waiting_since.is_(None) & is_recent)
    expected = Counter(player.list_name for player in _others(connection, plan, player_id, is_expected))
    return [name for name in names if expected[name] % 2]


def _bot_id(connection: sql.Connection, human: Player) -> str:
    names = (f"{human.id}-bot{number or ''}" for number in count())
    return next(name for name in names if not connection.execute(players.select().where(players.c.id == name)).first())


class Registration:
    """Handles a participant's requests before and after the game: registration, consent and the survey."""

    def __init__(self, callers: Callers, allocation: Allocation, store: LabStore, settings: LabSettings) -> None:
        self._callers, self._allocation, self._store, self._settings = callers, allocation, store, settings

    def player(self, caller: Caller, plan: str = "", *, is_local: bool = True) -> Reply:
        """Register a player, or find them again."""
        wanted = PlanName.parse(plan) if plan.strip() else None
        is_new = self._allocation.register(caller, wanted, is_local)
        player = self._callers.identify(caller).player
        if wanted and wanted.text != player.plan:
            raise InputError(f"Player {caller.id} is already registered in another experiment plan")
        trial_list = self._store.trial_list(player.list_id)
        reply = player_status(player) | {
            "playerId": player.id,
            "experimentPlan": player.plan,
            "newlyRegistered": is_new,
            "isCoopGame": trial_list.kind == "coop",
            "isAdveGame": trial_list.kind == "adve",
            "isTwoPlayerGame": trial_list.kind != "solo",
            "needChat": trial_list.kind != "solo" and trial_list.series[0].row.flag("chat"),
            "consented": player.consented is not None,
            "surveySaved": player.survey is not None,
        }
        if player.token:  # our own page needs no plan's name, which may tell of a bot or a rule
            del reply["experimentPlan"]
            reply["unpaired"] = player.run_id is None
            people = 1 if trial_list.kind == "solo" or trial_list.partner else 2
            reply["assisted"] = any(any(settings.assistants[:people]) for settings in trial_list.series)
        if self._settings.is_debugging:
            reply |= {"trialListId": trial_list.name, "trialList": [settings.values for settings in trial_list.series]}
        return reply

    def consent(self, caller: Caller) -> None:
        """Record the time of consent. The first time is kept."""
        self._set_once(caller, "consented", self._settings.now())

    def save_survey(self, caller: Caller, answers: str) -> None:
        """Save a survey's answers, given as CSV. They can be saved only once."""
        answers = "\r\n".join(
            clean_text(part, "A survey", _MAX_SURVEY_LENGTH, lines=True) for part in answers.split("\r\n")
        )
        if not self._set_once(caller, "survey", answers):
            raise ConflictError("This player's answers have been saved already")

    def goodness(self, caller: Caller) -> float:
        found = self._callers.identify(caller)
        return self._callers.in_run(found, Run.goodness) if found.player.run_id else 0.0

    def _set_once(self, caller: Caller, column: str, value: object) -> bool:
        def work(run: Run, role: int) -> bool:
            if is_first := getattr(run.players[role], column) is None:
                setattr(run.players[role], column, value)
                run.updated.append(run.players[role])
            return is_first

        player = self._callers.identify(caller).player
        if getattr(player, column) is not None:
            return False
        if player.run_id is None and self._allocation.amend_unpaired(player, **{column: value}):
            return True
        return self._callers.in_run(self._callers.identify(caller), work)
