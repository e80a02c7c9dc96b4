"""Elo ratings and karma. They are updated in the transaction that ends a table, and so exactly once."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import sqlalchemy as sql

from playbench.server.database import Database
from playbench.server.schema import ratings, users
from playbench.tables.model import Seat, Table

_MAX_KARMA = 100
_KARMA_FOR_LEAVING = -10
_ELO_FLOOR = 100
_MAX_LEADERS = 50


class Rating(NamedTuple):
    """A user's Elo rating in one game, and the number of games behind it."""

    elo: int = 0
    games: int = 0


def new_ratings(seats: Sequence[Seat], old: Sequence[Rating]) -> list[Rating]:
    """Return each seat's Elo rating after a game.

    If anyone left, only their losses to those who stayed count. No pair counts in favour of a coached seat.
    """
    someone_left = any(seat.left for seat in seats)
    new = []
    for mine, rating in zip(seats, old, strict=True):
        total_gain = 0.0
        for theirs, rival in zip(seats, old, strict=True):
            if mine is theirs or (someone_left and bool(mine.left) == bool(theirs.left)):
                continue
            own, other = (bool(mine.left), bool(theirs.left)) if someone_left else (mine.rank or 0, theirs.rank or 0)
            result = 1 if own < other else 0.5 if own == other else 0
            gain = result - 1 / (1 + 10 ** ((rival.elo - rating.elo) / 400))
            total_gain += 0 if (mine if gain > 0 else theirs).was_coached else gain
        k_factor = 60 if rating.games < 10 else 40 if rating.games < 20 else 20
        change = math.floor(k_factor * 3 / (len(seats) + 1) * total_gain + 0.5)
        elo = rating.elo + change if change >= 0 else max(rating.elo + change, min(rating.elo, _ELO_FLOOR), 1)
        new.append(Rating(elo, rating.games + 1))
    return new


def update_ratings(connection: sql.Connection, table: Table) -> None:
    people = [seat.user for seat in table.seats if seat.user is not None]
    # Held in one order, so that tables that end together neither deadlock nor overwrite each other's ratings.
    connection.execute(
        sql.select(users.c.id).where(users.c.id.in_(people)).order_by(users.c.id).with_for_update(key_share=True)
    )
    if not table.is_cancelled:
        finishers = [seat.user for seat in table.seats if seat.is_present]
        connection.execute(
            users.update().where(users.c.id.in_(finishers), users.c.karma < _MAX_KARMA).values(karma=users.c.karma + 1)
        )
    if not table.is_rated or (table.is_cancelled and not any(seat.left for seat in table.seats)):
        return
    of_game = ratings.c.game == table.game
    known = {
        row.user_id: Rating(row.elo, row.games)
        for row in connection.execute(ratings.select().where(of_game, ratings.c.user_id.in_(people)))
    }
    old = [known.get(user, Rating()) for user in people]
    for seat, before, after in zip(table.seats, old, new_ratings(table.seats, old), strict=True):
        seat.elo_change = after.elo - before.elo
        if seat.user in known:
            connection.execute(ratings.update().where(of_game, ratings.c.user_id == seat.user).values(after._asdict()))
        else:
            connection.execute(ratings.insert().values(user_id=seat.user, game=table.game, **after._asdict()))


def explain_change(table: Table, seat: Seat) -> str:
    """Return why a seat's rating moved as it did; nothing if it did not count."""
    if seat.elo_change is None:
        return ""
    rivals = [other for other in table.seats if other is not seat]
    leavers = [other for other in rivals if other.left]
    if seat.left:
        reason, has_only_lost = "Leaving counts as a loss to everyone who stayed", True
    elif leavers:
        reason, has_only_lost = f"This counts only as a win over {_names(leavers)}, who left", False
    else:
        reason = f"Place {seat.rank} of {len(table.seats)} is weighed against each rival's rating"
        has_only_lost = all((other.rank or 0) < (seat.rank or 0) for other in rivals)
    notes = [reason + ", even though the game was cancelled" * table.is_cancelled]
    if seat.was_coached and not has_only_lost:
        notes.append("With a coach, a win earns nothing")
    if coached := [other for other in rivals if other.was_coached]:
        notes.append(f"A loss to {_names(coached)}, who had a coach, costs nothing")
    if has_only_lost and seat.elo_change >= 0:
        notes.append(f"A rating of up to {_ELO_FLOOR} never falls, and a first game earns at least 1")
    return " ".join(f"{note}." for note in notes)


def _names(seats: list[Seat]) -> str:
    return " and ".join(seat.name for seat in seats)


def penalize(connection: sql.Connection, user: int | None) -> None:
    connection.execute(users.update().where(users.c.id == user).values(karma=users.c.karma + _KARMA_FOR_LEAVING))


def ratings_of(database: Database, user: int) -> dict[str, Rating]:
    return {
        row.game: Rating(row.elo, row.games) for row in database.rows(ratings.select().where(ratings.c.user_id == user))
    }


def leaders(database: Database, game: str) -> list[dict[str, Any]]:
    """Return the accounts with the highest ratings. A guest's rating shows once they take a password."""
    query = (
        sql.select(users.c.name, ratings.c.elo, ratings.c.games, users.c.karma)
        .join_from(ratings, users)
        .where(ratings.c.game == game, users.c.account.is_not(None))
        .order_by(ratings.c.elo.desc(), users.c.id)
    )
    return [row._asdict() for row in database.rows(query.limit(_MAX_LEADERS))]
