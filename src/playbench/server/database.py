"""Opening, migrating, reading and writing the database, which is SQLite or PostgreSQL."""

import contextlib
import os
import secrets
import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError

from playbench.core.errors import InputError
from playbench.server import schema
from playbench.server.errors import DiskFullError

FORMAT = "4"
"""The revision of the last migration."""

_MIGRATIONS = Path(__file__).parent / "migrations"
_MIGRATION_LOCK = 0x706C6179  # any number that other programs on the database do not use

_POOLING: dict[str, Any] = {"pool_size": 10, "max_overflow": 0, "pool_use_lifo": True, "hide_parameters": True}
_BUSY_TIMEOUT = 30
_MAX_IDLE_CONNECTIONS = 3
_MIN_SQLITE_VERSION = (3, 35)
"""The first version with RETURNING."""
_MIN_FREE_BYTES = 1 << 18
"""The free disk space below which the database counts as full."""


class Database:
    """A database that several processes may share. What `writing` has committed is on the disk."""

    def __init__(self, address: str) -> None:
        """`address` is a URL, or the path of an SQLite file."""
        url = _url_of(address)
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self._folder = Path(str(url.database)).absolute().parent if self.is_sqlite else None
        self._has_failed_to_write = False
        # SQLite has one writer at a time, and lets the others sleep and retry. Queueing is quicker.
        self._write_lock = threading.Lock() if self.is_sqlite else contextlib.nullcontext()
        try:
            make_engine = _sqlite if self.is_sqlite else _postgresql
            self._writer = _ConnectionCache(make_engine(url))
            # A read is one statement, and so needs no transaction to begin and to roll back.
            self._reader = _ConnectionCache(
                make_engine(url, isolation_level="AUTOCOMMIT", skip_autocommit_rollback=True)
            )
            with self.writing() as connection:
                _upgrade(connection)
        except (DBAPIError, OSError) as error:
            reason = str(getattr(error, "orig", error)).strip().splitlines()[0]
            raise InputError(
                f"The database {url.database if self.is_sqlite else url} cannot be used: {reason}"
            ) from None

    @contextlib.contextmanager
    def writing(self) -> Iterator[sql.Connection]:
        """Open a transaction. SQLite begins it at the first write, so write before reading what must not change."""
        try:
            with self._write_lock, self._writer.connect() as connection, connection.begin():
                yield connection
        except OperationalError:
            self._has_failed_to_write = True
            raise

    def verify_writable(self) -> None:
        """Raise if the disk is full, or if a write has failed and a trial write fails too."""
        if self._folder and shutil.disk_usage(self._folder).free < _MIN_FREE_BYTES:
            raise DiskFullError("The server's disk is full, so nothing can be stored.")
        if self._has_failed_to_write:
            keys, trial = schema.server_keys, {"name": "trial", "value": secrets.token_hex(_MIN_FREE_BYTES // 2)}
            self.write(self.upsert(keys).values(trial).on_conflict_do_update(index_elements=["name"], set_=trial))
            self.write(keys.delete().where(keys.c.name == trial["name"]))
            self._has_failed_to_write = False

    def rows(self, query: sql.Executable, **values: Any) -> list[Any]:
        with self._reader.connect() as connection:
            return list(connection.execute(query, values).fetchall())

    def write(self, statement: sql.Executable, **values: Any) -> int:
        """Run one statement in a transaction, and return the number of rows that it touched."""
        with self.writing() as connection:
            return connection.execute(statement, values).rowcount

    def upsert(self, table: sql.Table) -> sqlite.Insert | postgresql.Insert:
        """Return an insert that takes an `on_conflict` clause."""
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    def key(self, name: str) -> str:
        """Return a random secret that every server on this database shares."""
        keys = schema.server_keys
        self.write(self.upsert(keys).values(name=name, value=secrets.token_hex(32)).on_conflict_do_nothing())
        return str(self.rows(sql.select(keys.c.value).where(keys.c.name == name))[0].value)

    def close(self) -> None:
        self._reader.close()
        self._writer.close()


class _ConnectionCache:
    """Keeps a few SQLite connections open, as taking one from the pool costs as much as a statement.

    PostgreSQL's always come from the pool, which replaces any that a restart has cut.
    """

    def __init__(self, engine: sql.Engine) -> None:
        self._engine, self._idle = engine, list[sql.Connection]()
        self._max_idle = _MAX_IDLE_CONNECTIONS if engine.dialect.name == "sqlite" else 0

    @contextlib.contextmanager
    def connect(self) -> Iterator[sql.Connection]:
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = self._engine.connect()
        try:
            yield connection
        except BaseException:
            connection.close()
            raise
        if len(self._idle) < self._max_idle:
            self._idle.append(connection)
        else:
            connection.close()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
        self._engine.dispose()


def require_database(address: str) -> str:
    """Return the address if the database exists, so that a command that only reads never creates one from a typo."""
    if "://" not in (file := address.removeprefix("sqlite:///")) and not os.path.isfile(file):  # noqa: PTH113
        raise InputError(f"There is no database {file}. Name the server's with --db.")
    return address


def _url_of(address: str) -> sql.URL:
    try:
        url = sql.make_url(address) if "://" in address else sql.URL.create("sqlite", database=address)
    except (ArgumentError, ValueError):
        url = sql.URL.create("")
    backend = url.drivername.partition("+")[0]
    if backend in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if backend != "sqlite" or url.database in (None, "", ":memory:"):
        raise InputError("--db takes a file, sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME.")
    return url.set(drivername="sqlite")


def _sqlite(url: sql.URL, **options: Any) -> sql.Engine:
    if sqlite3.sqlite_version_info < _MIN_SQLITE_VERSION:
        raise InputError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and Playbench needs 3.35 or later. Use a Python with a "
            "newer one, such as uv's or conda's, or PostgreSQL: --db postgresql://USER:PASSWORD@HOST/NAME."
        )
    if not (file := Path(str(url.database))).exists():
        file.touch(mode=0o600)  # it holds every table's secrets
    engine = sql.create_engine(url, connect_args={"timeout": _BUSY_TIMEOUT}, **_POOLING, **options)

    @sql.event.listens_for(engine, "connect")
    def configure(connection: Any, record: object) -> None:
        for _ in range(100):  # in the one change to WAL, SQLite does not wait for another process that is making it
            with contextlib.suppress(sqlite3.OperationalError):
                connection.execute("PRAGMA journal_mode = WAL")
                break
            time.sleep(0.02)
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA fullfsync = ON")  # on macOS, fsync leaves the data in the drive's cache
        connection.execute("PRAGMA foreign_keys = ON")

    return engine


def _postgresql(url: sql.URL, **options: Any) -> sql.Engine:
    try:
        connecting = {"connect_timeout": 10, "client_encoding": "utf8"}
        return sql.create_engine(url, connect_args=connecting, pool_pre_ping=True, **_POOLING, **options)
    except ImportError:
        raise InputError('PostgreSQL needs a driver. In a clone of Playbench: pip install ".[postgres]"') from None


def _upgrade(connection: sql.Connection) -> None:
    """Migrate the database to `FORMAT`. Servers that start together take turns, and a migration is atomic."""
    is_sqlite = connection.dialect.name == "sqlite"
    connection.exec_driver_sql("BEGIN IMMEDIATE" if is_sqlite else f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
    is_new = not sql.inspect(connection).has_table("alembic_version")
    found = None if is_new else connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if found != FORMAT:
        _migrate(connection, found)


def _migrate(connection: sql.Connection, found: str | None) -> None:
    from alembic import command  # it is slow to import, and seldom needed
    from alembic.config import Config
    from alembic.script import ScriptDirectory

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    if found not in {None, *(script.revision for script in ScriptDirectory.from_config(config).walk_revisions())}:
        raise InputError(f"The database is in format {found}, from a newer Playbench. Upgrade this one.")
    command.upgrade(config, "head")
