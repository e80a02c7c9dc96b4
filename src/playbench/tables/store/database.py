"""Opening a database, SQLite or PostgreSQL, and bringing its schema up to date."""

import contextlib
import os
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError

from playbench.core.errors import InputError
from playbench.tables.store import schema

_MIGRATIONS = Path(__file__).parent / "migrations"
_MIGRATION_LOCK = 0x706C6179  # any number that other programs on the database do not use
_POOLING: dict[str, Any] = {"pool_size": 10, "max_overflow": 0, "pool_use_lifo": True, "hide_parameters": True}
_PATIENCE_SECONDS = 30


class Database:
    """Several processes may share one. What `writing` has committed is on the disk."""

    def __init__(self, address: str) -> None:
        """`address` is a URL, or the path of an SQLite file."""
        url = _url_of(address)
        self.is_sqlite = url.get_backend_name() == "sqlite"
        # SQLite has one writer at a time, and lets the others sleep and retry. Queueing is quicker.
        self._turnstile = threading.Lock() if self.is_sqlite else contextlib.nullcontext()
        try:
            make_engine = _sqlite if self.is_sqlite else _postgresql
            self._writer = make_engine(url)
            # A read is one statement, and so needs no transaction to begin and to roll back.
            self._reader = make_engine(url, isolation_level="AUTOCOMMIT", skip_autocommit_rollback=True)
            self._migrate()
        except (DBAPIError, OSError) as error:
            reason = str(getattr(error, "orig", error)).strip().splitlines()[0]
            raise InputError(
                f"The database {url.database if self.is_sqlite else url} cannot be used: {reason}"
            ) from None

    def reading(self) -> sql.Connection:
        return self._reader.connect()

    @contextlib.contextmanager
    def writing(self) -> Iterator[sql.Connection]:
        """One transaction. SQLite begins it only at the first write, so write before reading what must not change."""
        with self._turnstile, self._writer.begin() as connection:
            yield connection

    def rows(self, query: sql.Executable, **values: Any) -> list[Any]:
        with self.reading() as connection:
            return list(connection.execute(query, values).fetchall())

    def write(self, statement: sql.Executable, **values: Any) -> int:
        """The number of rows that it touched."""
        with self.writing() as connection:
            return connection.execute(statement, values).rowcount

    def upsert(self, table: sql.Table) -> sqlite.Insert | postgresql.Insert:
        """An insert that can be told what to do `on_conflict`."""
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    def key(self, name: str) -> str:
        """A random secret that every server on this database shares."""
        keys = schema.server_keys
        self.write(self.upsert(keys).values(name=name, value=secrets.token_hex(32)).on_conflict_do_nothing())
        return str(self.rows(sql.select(keys.c.value).where(keys.c.name == name))[0].value)

    def close(self) -> None:
        self._reader.dispose()
        self._writer.dispose()

    def _migrate(self) -> None:
        """Servers that start together take turns, and a migration is applied whole or not at all."""
        with self.writing() as connection:
            lock = "BEGIN IMMEDIATE" if self.is_sqlite else f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"
            connection.exec_driver_sql(lock)
            config = migration_config(connection)
            known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
            if (format_ := MigrationContext.configure(connection).get_current_revision()) not in {None, *known}:
                raise InputError(f"The database is in format {format_}, from a newer Playbench. Upgrade this one.")
            command.upgrade(config, "head")


def existing(address: str) -> str:
    """For a command that only reads, and so must not make an empty database out of a misspelt name."""
    if "://" not in (file := address.removeprefix("sqlite:///")) and not os.path.isfile(file):  # noqa: PTH113
        raise InputError(f"There is no database {file}. Name the server's with --db.")
    return address


def migration_config(connection: sql.Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    return config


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
    if not (file := Path(str(url.database))).exists():
        file.touch(mode=0o600)  # it holds every table's secrets
    engine = sql.create_engine(url, connect_args={"timeout": _PATIENCE_SECONDS}, **_POOLING, **options)

    @sql.event.listens_for(engine, "connect")
    def configure(connection: Any, record: object) -> None:
        for _ in range(100):  # in the one change to WAL, SQLite does not wait for another process that is making it
            with contextlib.suppress(sqlite3.OperationalError):
                connection.execute("PRAGMA journal_mode = WAL")
                break
            time.sleep(0.02)
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA foreign_keys = ON")

    return engine


def _postgresql(url: sql.URL, **options: Any) -> sql.Engine:
    try:
        connecting = {"connect_timeout": 10, "client_encoding": "utf8"}
        return sql.create_engine(url, connect_args=connecting, **_POOLING, **options)
    except ImportError:
        raise InputError('PostgreSQL needs a driver. In a clone of Playbench: pip install ".[postgres]"') from None
