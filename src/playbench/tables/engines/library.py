"""The games that a server offers, and an engine for every edition that a stored table is played under."""

import threading
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import sqlalchemy as sql

from playbench.core.errors import InputError, nearest
from playbench.server.database import Database
from playbench.server.errors import NotFoundError
from playbench.server.schema import editions
from playbench.server.settings import Settings
from playbench.tables.engines.background import BackgroundWork
from playbench.tables.engines.base import Edition, Engine, canonical_name, edition_folder, unpack
from playbench.tables.engines.npm import NpmEngine
from playbench.tables.engines.pool import Watchdog
from playbench.tables.engines.python import PythonEngine, pack_games
from playbench.tables.store import Journal


class GameLibrary:
    """The editions in the database, and their engines."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self.watchdog = Watchdog()
        self._database, self._settings = database, settings
        self.background = BackgroundWork(database, settings, self.watchdog, self.folder)
        self._offered: dict[str, Edition] = {}
        self._engines: dict[str, Engine] = {}
        self._lock = threading.Lock()

    def offer(self, wanted: Iterable[str], *, and_installed: bool = False) -> None:
        """Have new tables of these games, given by name or path, use their rules and data as they are now."""
        for edition, archive in pack_games(self.watchdog, list(wanted), and_installed):
            self.add(edition, archive)
            self._offered[canonical_name(edition.game)] = edition
            self.background.offer(edition)

    def add(self, edition: Edition, archive: bytes) -> None:
        now = self._settings.now()
        row = {"game": edition.game, "kind": edition.kind, "body": edition.model_dump_json(), "archive": archive}
        insert = self._database.upsert(editions).values(id=edition.id, added=now, **row)
        self._database.write(insert.on_conflict_do_update(index_elements=["id"], set_={"added": now}))

    def games(self) -> list[Edition]:
        """Return the games that were offered, and then the latest installation of each npm engine."""
        query = sql.select(editions.c.game, editions.c.id).where(editions.c.kind == "npm").order_by(editions.c.added)
        installed = dict(self._database.rows(query))
        others = [self.engine(edition).edition for game, edition in installed.items() if game not in self._offered]
        return [*self._offered.values(), *others]

    def latest(self, game: str) -> Engine:
        if offered := self._offered.get(canonical_name(game)):
            return self.engine(offered.id)
        known = {edition.game: edition.id for edition in self.games()}
        if canonical_name(game) not in known:
            raise InputError(f"There is no game {game!r} on this server. {nearest(game, known)}")
        return self.engine(known[canonical_name(game)])

    def engine(self, edition_id: str) -> Engine:
        """Return an edition's engine. No process starts until the engine is called."""
        if engine := self._engines.get(edition_id):
            return engine
        query = sql.select(editions.c.body).where(editions.c.id == edition_id)
        if not (found := self._database.rows(query) if edition_id.isalnum() else []):
            raise NotFoundError("There is no such edition of a game.")
        edition = Edition.model_validate_json(found[0].body)
        kind = NpmEngine if edition.kind == "npm" else partial(PythonEngine, background=self.background)
        with self._lock:
            if edition_id not in self._engines:
                folder, journal = partial(self.folder, edition_id), Journal(self._database)
                self._engines[edition_id] = kind(edition, folder, self.watchdog, journal, self._settings)
            return self._engines[edition_id]

    def folder(self, edition_id: str) -> Path:
        """Return the folder of an edition's files, unpacking them if need be."""
        if not (folder := edition_folder(edition_id)).is_dir():
            [found] = self._database.rows(sql.select(editions.c.archive).where(editions.c.id == edition_id))
            unpack(found.archive, folder)
        return folder
