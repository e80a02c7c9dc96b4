"""Who may open a table, and who may sit down at one."""

import sqlalchemy as sql

from playbench.core.errors import InputError
from playbench.server.accounts import Accounts, User
from playbench.server.database import Database
from playbench.server.errors import ForbiddenError, TooOftenError
from playbench.server.schema import members, tables
from playbench.server.settings import DAY, Settings
from playbench.tables.engines.editions import Edition
from playbench.tables.model import Table
from playbench.tables.ratings import Rating, ratings_of

_MOST_OPEN_TABLES = 10
_LOW_KARMA = 50
_MOST_TABLES_AT_LOW_KARMA = 2
_KARMA_MARGIN = 5
_NARROWEST_ELO_RANGE = 100
_LATEST_START = 10 * DAY


class Admission:
    def __init__(self, database: Database, accounts: Accounts, settings: Settings) -> None:
        self._database, self._accounts, self._settings = database, accounts, settings

    def check_host(self, host: User, table: Table) -> None:
        karma = self._accounts.details(host)["karma"]
        if table.least_karma is not None and table.least_karma > karma - _KARMA_MARGIN:
            raise InputError(f"least_karma may be up to {karma - _KARMA_MARGIN}, which is {_KARMA_MARGIN} below yours.")
        if table.elo_range is not None:
            (low, high), elo = table.elo_range, self._elo(host, table)
            if high - low < _NARROWEST_ELO_RANGE or not low <= elo <= high:
                raise InputError(f"elo_range must be at least {_NARROWEST_ELO_RANGE} wide, and hold your own {elo}.")
        if table.starts_at is not None and not 0 < table.starts_at - table.created <= _LATEST_START:
            raise InputError("starts_at must lie within the next 10 days.")
        will_wait = not table.is_full or table.starts_at is not None or table.order == "host"
        if will_wait and self._count(host, tables.c.status == "open", tables.c.host == host.id) >= _MOST_OPEN_TABLES:
            raise TooOftenError(f"You have {_MOST_OPEN_TABLES} tables that have not begun. Close one of them first.")
        if table.seat_of(host.id) is not None and sum(seat.bot is None for seat in table.seats) > 1:
            self._check_load(host, karma)

    def check_bots(self, host: User, edition: Edition) -> None:
        if not edition.bots:
            raise InputError(f"{edition.game} has no bots.")
        if self._settings.bots_for_developers_only and not self._accounts.details(host)["is_developer"]:
            raise ForbiddenError("On this server, bots are for developer mode. Switch it on in your account.")

    def check_joiner(self, user: User, table: Table) -> None:
        karma = self._accounts.details(user)["karma"]
        if table.least_karma is not None and karma < table.least_karma:
            raise ForbiddenError(f"This table asks for {table.least_karma} karma, and you have {karma}.")
        if table.elo_range and not table.elo_range[0] <= (elo := self._elo(user, table)) <= table.elo_range[1]:
            raise ForbiddenError(
                "This table is for ratings from {} to {}, and yours is {}.".format(*table.elo_range, elo)
            )
        self._check_load(user, karma)

    def _check_load(self, user: User, karma: int) -> None:
        if karma < _LOW_KARMA and self._count(user, tables.c.status != "ended") >= _MOST_TABLES_AT_LOW_KARMA:
            raise ForbiddenError(f"With under {_LOW_KARMA} karma, you can sit at two unfinished tables and no more.")

    def _elo(self, user: User, table: Table) -> int:
        return ratings_of(self._database, user.id).get(table.game, Rating()).elo

    def _count(self, user: User, *conditions: sql.ColumnElement[bool]) -> int:
        query = sql.select(sql.func.count()).select_from(members.join(tables)).where(members.c.user_id == user.id)
        return int(self._database.rows(query.where(*conditions))[0][0])
