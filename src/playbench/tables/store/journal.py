"""Reading a table's steps."""

import json
from typing import Any

import sqlalchemy as sql
from sqlalchemy import bindparam

from playbench.server.database import Database
from playbench.server.errors import NotFoundError
from playbench.server.schema import steps

_OF_TABLE = steps.c.table_id == bindparam("table")
_SPAN = (_OF_TABLE, steps.c.number > bindparam("after"), steps.c.number <= bindparam("last"))
_STATE = sql.select(steps.c.state).where(_OF_TABLE, steps.c.number == bindparam("number"))
_MOVES = sql.select(steps.c.seat, steps.c.move).where(*_SPAN).order_by(steps.c.number)
_LOGS = sql.select(steps.c.number, steps.c.log).where(*_SPAN).order_by(steps.c.number)


class Journal:
    def __init__(self, database: Database) -> None:
        self._database = database

    def state(self, table_id: str, number: int) -> bytes:
        if not (found := self._database.rows(_STATE, table=table_id, number=number)):
            raise NotFoundError(f"The table has no step {number}.")
        return bytes(found[0].state)

    def moves(self, table_id: str, after: int, last: int) -> list[tuple[int, Any]]:
        """The seat and the move of each step."""
        rows = self._database.rows(_MOVES, table=table_id, after=after, last=last)
        return [(row.seat, json.loads(row.move)) for row in rows]

    def log(self, table_id: str, after: int, last: int, seat: int | None) -> list[dict[str, Any]]:
        """What `seat`, or a spectator, witnessed of those steps."""
        return [
            {"step": row.number} | seen
            for row in self._database.rows(_LOGS, table=table_id, after=after, last=last)
            for entry in json.loads(row.log)
            if (seen := entry["privately"] if "to" in entry and entry["to"] == seat else entry["publicly"])
        ]
