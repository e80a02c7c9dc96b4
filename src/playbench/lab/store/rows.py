"""Records to rows and back."""

from collections.abc import Iterable
from typing import Any, TypeVar

import sqlalchemy as sql

from playbench.lab.play.records import Record
from playbench.lab.store.schema import TABLE_OF

R = TypeVar("R", bound=Record)

_INSERTS = {kind: table.insert() for kind, table in TABLE_OF.items()}
_UPDATES = {
    kind: table.update().where(*(key == sql.bindparam(f"old_{key.name}") for key in table.primary_key))
    for kind, table in TABLE_OF.items()
}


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
