"""The databases that the first release wrote, in SQLite or copied into PostgreSQL, before any later migration."""

import gzip
import tempfile
from pathlib import Path

import sqlalchemy as sql
from alembic import command
from alembic.config import Config

from playbench.server import database

SAMPLES = Path(__file__).with_name("stored")


def as_released(sample, address):
    """Put a sample at the address of a database that has nothing in it, and return that address."""
    if "://" not in str(address):
        Path(address).write_bytes(gzip.decompress((SAMPLES / sample / "database.gz").read_bytes()))
        return str(address)
    target = sql.create_engine(sql.make_url(address).set(drivername="postgresql+psycopg"), poolclass=sql.NullPool)
    with tempfile.TemporaryDirectory() as folder, target.begin() as new:
        config = Config(attributes={"connection": new})
        config.set_main_option("script_location", str(Path(database.__file__).with_name("migrations")))
        command.upgrade(config, "3")
        source = sql.create_engine(f"sqlite:///{as_released(sample, Path(folder, 'old.db'))}", poolclass=sql.NullPool)
        with source.connect() as old:
            (schema := sql.MetaData()).reflect(old)
            for table in schema.sorted_tables:
                if table.name != "alembic_version" and (rows := old.execute(table.select()).mappings().all()):
                    new.execute(table.insert(), list(map(dict, rows)))
    return address
