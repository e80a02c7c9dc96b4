"""Reading players and runs from the database, and changing a run."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Final, NamedTuple, TypeVar

import sqlalchemy as sql
from sqlalchemy import bindparam

from playbench.core.errors import InputError, PlaybenchError, nearest
from playbench.hidden_rules.files import DataFolder
from playbench.lab.plans.trial_list import PlanName, TrialList
from playbench.lab.play.records import Attempt, ChatLine, Deal, Guess, Player, Record, Suggestion
from playbench.lab.play.run import Run
from playbench.lab.store.schema import TABLE_OF, episodes, lists, plans, players, runs
from playbench.server.database import Database, require_database
from playbench.server.errors import NotFoundError

R = TypeVar("R", bound=Record)
T = TypeVar("T")

_INSERTS = {kind: table.insert() for kind, table in TABLE_OF.items()}
_UPDATES = {
    kind: table.update().where(*(key == sql.bindparam(f"old_{key.name}") for key in table.primary_key))
    for kind, table in TABLE_OF.items()
}

_PLAYER = sql.select(players, runs.c.version).outerjoin(runs).where(players.c.id == bindparam("id"))
_PLAYERS_OF = (
    sql.select(players.c.id)
    .join(episodes, episodes.c.run_id == players.c.run_id)
    .where(episodes.c.id == bindparam("id"))
)
_RUN = sql.select(runs).where(runs.c.id == bindparam("id"))
_PLAYERS = sql.select(players).where(players.c.run_id == bindparam("id")).order_by(players.c.role)
_DEALS = sql.select(episodes).where(episodes.c.run_id == bindparam("id")).order_by(episodes.c.series, episodes.c.number)
_UNDECIDED = sql.select(players.c.id).where(
    players.c.token.is_not(None),
    *(players.c[column].is_(None) for column in ("consented", "waiting_since", "completion_code")),
    ~sql.exists().where(episodes.c.run_id == players.c.run_id),
)
_EPISODE_RECORDS = {
    kind: sql.select(table).join(episodes).where(episodes.c.run_id == bindparam("id")).order_by(table.c.number)
    for kind, table in TABLE_OF.items()
    if "episode_id" in table.c
}

_MAX_CACHED: Final = 1000
_ADVANCE = runs.update().where(runs.c.id == bindparam("run"), runs.c.version == bindparam("was"))


class StoredPlayer(NamedTuple):
    """A player, with the version of their run."""

    player: Player
    version: int | None


class Party(NamedTuple):
    """The players of one run."""

    players: list[Player]
    run: Run | None
    """None for someone who has no partner."""


class LabStore:
    """Reads players and runs from the database. Reading needs no data folder, and runs no rule."""

    def __init__(self, database: Database, folder: DataFolder | None = None, name: str = "the database") -> None:
        """`folder` is needed only to deal further boards. `name` is for messages."""
        self.database, self.name = database, name
        self._folder = folder or DataFolder(Path())
        self.trial_list = lru_cache(maxsize=256)(self._read_list)

    def find(self, player_id: str) -> StoredPlayer | None:
        rows = self.database.rows(_PLAYER, id=player_id)
        return StoredPlayer(Player(*rows[0][:-1]), rows[0].version) if rows else None

    def players_of(self, episode_id: str) -> list[str]:
        """Return the ids of an episode's players, or none if there is no such episode."""
        return [row.id for row in self.database.rows(_PLAYERS_OF, id=episode_id)] if episode_id.isprintable() else []

    def players(self, plan: str | None = None) -> list[Player]:
        """Return players, bots included, in order of registration."""
        query = sql.select(players).order_by(players.c.registered, players.c.is_bot, players.c.id)
        return records(Player, self.database.rows(query if plan is None else query.where(players.c.plan == plan)))

    def undecided(self) -> set[str]:
        """Return the ids of those who got no further than our consent page. The Rule Game client reports no consent."""
        return {row.id for row in self.database.rows(_UNDECIDED)}

    def known_plan(self, name: str) -> str:
        """Return a plan's name as it is stored. Someone must have registered in it, even if deleted since."""
        known = [row[0] for row in self.database.rows(sql.union(sql.select(players.c.plan), sql.select(plans.c.name)))]
        if (plan := PlanName.parse(name).text) not in known:
            raise InputError(
                f"Nobody has registered in the plan {plan!r} in {self.name}. {nearest(plan, sorted(known))}"
            )
        return plan

    def parties(self, plan: str | None = None) -> Iterator[Party]:
        """Yield a fresh copy of each party, in order of registration, without the undecided."""
        everyone, undecided = self.players(plan), self.undecided()
        for player in (player for player in everyone if player.id not in undecided):
            if player.run_id is None:
                yield Party([player], None)
            elif player.role == 0:
                run, _ = self.run(player.run_id)
                yield Party(run.players, run)

    def run(self, run_id: str) -> tuple[Run, int]:
        """Return a run and its version. A run that changes while it is being read is read again."""
        while True:
            head = self._run_row(run_id)
            people = records(Player, self.database.rows(_PLAYERS, id=run_id))
            deals = records(Deal, self.database.rows(_DEALS, id=run_id))
            attempts, suggestions = self._by_episode(Attempt, run_id), self._by_episode(Suggestion, run_id)
            guesses, chat = self._by_episode(Guess, run_id), self._by_episode(ChatLine, run_id)
            if self._run_row(run_id).version == head.version:
                break
        run = Run(run_id, self.trial_list(head.list_id), head.seed, people)
        run.series_number, run.in_bonus = head.series, head.in_bonus
        for deal in deals:
            episode = run.place(deal)
            for attempt in attempts.get(deal.id, ()):
                episode.add(attempt)
            for suggestion in suggestions.get(deal.id, ()):
                episode.suggestions[suggestion.role].append(suggestion)
            episode.guesses, episode.chat = guesses.get(deal.id, []), chat.get(deal.id, [])
        return run, head.version

    def _run_row(self, run_id: str) -> Any:
        if not (rows := self.database.rows(_RUN, id=run_id)):
            raise NotFoundError("This player's data has been deleted")
        return rows[0]

    def _by_episode(self, kind: type[R], run_id: str) -> dict[str, list[R]]:
        found: dict[str, list[R]] = {}
        for row in self.database.rows(_EPISODE_RECORDS[kind], id=run_id):
            found.setdefault(row.episode_id, []).append(kind(*row))
        return found

    def _read_list(self, digest: str) -> TrialList:
        [row] = self.database.rows(sql.select(lists.c.body).where(lists.c.id == digest))
        return TrialList.from_json(row.body, self._folder)


@contextmanager
def open_store(address: str) -> Iterator[LabStore]:
    with closing(Database(require_database(address))) as database:
        yield LabStore(database, name=database_name(address))


def database_name(address: str) -> str:
    """Return the address of a database that has been opened, without its password."""
    return sql.make_url(address).set(query={}).render_as_string() if "://" in address else address


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    run: Run | None = None
    version: int = -1


class LiveRuns:
    """Changes runs one change at a time, storing each before anyone hears of it.

    Recent runs are cached. The version in a run's row shows when another process has changed it.
    """

    def __init__(self, store: LabStore, due: Callable[[Run], float | None]) -> None:
        """`due` returns the time of a run's next scheduled task."""
        self.listeners: list[Callable[[str, str], object]] = []
        """Callbacks that take a player's id and a message for them."""
        self._store, self._due = store, due
        self._slots: OrderedDict[str, _Slot] = OrderedDict()
        self._lock = threading.Lock()

    def amend(self, run_id: str, version: int, work: Callable[[Run], T], *, is_forced: bool = False) -> T:
        """Call `work` on a run, and store what it changes.

        `version` has just been read. If `work` raises, nothing is stored. After a conflict, `work` is called again.
        """
        slot = self._slot(run_id)
        with slot.lock:
            while True:
                run, slot.run = slot.run, None
                if run is None or slot.version < version:
                    seen = run.seen if run else {}
                    run, slot.version = self._store.run(run_id)
                    run.seen = seen
                before = _change_marker(run)
                try:
                    result = work(run)
                except PlaybenchError:
                    slot.run = run if _change_marker(run) == before else None  # a mere refusal has spoilt nothing
                    raise
                if _change_marker(run) == before and not is_forced:
                    break
                if self._save(run, slot.version):
                    slot.version += 1
                    break
            notices, run.added, run.updated, run.notices, slot.run = run.notices, [], [], [], run
            for notice in notices:
                for listener in self.listeners:
                    listener(*notice)
        return result

    def _save(self, run: Run, version: int) -> bool:
        state = {"version": version + 1, "series": run.series_number, "in_bonus": run.in_bonus, "due": self._due(run)}
        with self._store.database.writing() as connection:
            if not connection.execute(_ADVANCE, {"run": run.id, "was": version, **state}).rowcount:
                return False
            for record in run.added:
                insert(connection, record)
            for record in run.updated:
                update(connection, record)
        return True

    def _slot(self, run_id: str) -> _Slot:
        with self._lock:
            slot = self._slots.setdefault(run_id, _Slot())
            self._slots.move_to_end(run_id)
            if len(self._slots) > _MAX_CACHED:
                self._slots.popitem(last=False)
            return slot


def _change_marker(run: Run) -> tuple[int, ...]:
    """Return a value that differs after any change that has to be stored."""
    return run.series_number, run.in_bonus, len(run.added), len(run.updated)


def insert(connection: sql.Connection, record: Record) -> None:
    connection.execute(_INSERTS[type(record)], _values(record))


def update(connection: sql.Connection, record: Record) -> None:
    keys = {f"old_{key.name}": getattr(record, key.name) for key in TABLE_OF[type(record)].primary_key}
    values = {name: value for name, value in _values(record).items() if f"old_{name}" not in keys}
    connection.execute(_UPDATES[type(record)], values | keys)


def records(kind: type[R], rows: Iterable[Any]) -> list[R]:
    return [kind(*row) for row in rows]


def _values(record: Record) -> dict[str, Any]:
    return {name: getattr(record, name) for name in record.__slots__}
