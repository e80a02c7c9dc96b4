"""The database's format, and the migrations that lead to it."""

from pathlib import Path

import sqlalchemy as sql

from playbench.core.errors import InputError

FORMAT = "4"
"""The revision of the last migration."""

_MIGRATIONS = Path(__file__).parent / "migrations"
_LOCK = 0x706C6179  # any number that other programs on the database do not use


def bring_up_to_date(connection: sql.Connection) -> None:
    """Servers that start together take turns, and a migration is applied whole or not at all."""
    is_sqlite = connection.dialect.name == "sqlite"
    connection.exec_driver_sql("BEGIN IMMEDIATE" if is_sqlite else f"SELECT pg_advisory_xact_lock({_LOCK})")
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
