"""The database as it is now. A change here needs a migration, and a test compares the two. Times are Unix times."""

from typing import Any

import sqlalchemy as sql
from sqlalchemy import Boolean, Column, Double, ForeignKey, Index, Integer, LargeBinary, Text

metadata = sql.MetaData()


def _table_id(**options: Any) -> Column[str]:
    return Column("table_id", Text, ForeignKey("tables.id", ondelete="CASCADE"), nullable=False, **options)


def _user_id(**options: Any) -> Column[int]:
    return Column("user_id", Integer, ForeignKey("users.id"), nullable=False, **options)


server_keys = sql.Table(
    "server_keys", metadata, Column("name", Text, primary_key=True), Column("value", Text, nullable=False)
)

users = sql.Table(
    "users",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("account", Text, unique=True),  # the folded name; a guest has none
    Column("password", Text),  # an Argon2 hash
    Column("is_admin", Boolean, nullable=False, default=False),
    Column("is_developer", Boolean, nullable=False, default=False),
    Column("karma", Integer, nullable=False, default=75),
    Column("email", Text, nullable=False, default=""),
    Column("turn_mail", Boolean, nullable=False, default=False),
    Column("webhook", Text, nullable=False, default=""),
    Column("webhook_format", Text, nullable=False, default="raw"),
    Column("notice_delay", Integer, nullable=False, default=1800),
    Column("created", Double, nullable=False),
)

logins = sql.Table(
    "logins",
    metadata,
    Column("token", Text, primary_key=True),  # its SHA-256
    _user_id(index=True),
    Column("expires", Double, nullable=False),
)

ratings = sql.Table(
    "ratings",
    metadata,
    _user_id(primary_key=True),
    Column("game", Text, primary_key=True),
    Column("elo", Integer, nullable=False),
    Column("games", Integer, nullable=False),
)

editions = sql.Table(
    "editions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("game", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("archive", LargeBinary, nullable=False),
    Column("added", Double, nullable=False),
)

tables = sql.Table(
    "tables",
    metadata,
    Column("id", Text, primary_key=True),
    Column("version", Integer, nullable=False),
    Column("body", Text, nullable=False),  # the `Table`; the next seven columns repeat what is searched for in it
    Column("status", Text, nullable=False),
    Column("game", Text, nullable=False),
    Column("host", Integer, nullable=False),
    Column("is_listed", Boolean, nullable=False),
    Column("created", Double, nullable=False),
    Column("ended", Double),
    Column("due", Double, index=True),
    Column("claim", Text),
    Column("claimed_until", Double, nullable=False, default=0),
    Column("said", Integer, nullable=False, default=0),  # the number of chat lines
    Index("ix_tables_status_created", "status", "created"),
)

members = sql.Table(
    "members",
    metadata,
    _table_id(primary_key=True),
    _user_id(primary_key=True, index=True),
    Column("notes", Text, nullable=False, default=""),
)

steps = sql.Table(
    "steps",
    metadata,
    _table_id(primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("at", Double, nullable=False),
    Column("seat", Integer),
    Column("author", Text, nullable=False),  # "person", "bot", "stand-in", "automatic", "host" or "undo"
    Column("move", Text, nullable=False),
    Column("log", Text, nullable=False),
    Column("state", LargeBinary, nullable=False),  # in a form of the engine's own
)

suggestions = sql.Table(
    "suggestions",
    metadata,
    _table_id(primary_key=True),
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("seat", Integer, nullable=False),
    Column("at", Double, nullable=False),
    Column("coach", Text, nullable=False),
    Column("advice", Text, nullable=False),
    Column("step", Integer),  # that of the move that came after it
    Column("followed", Boolean),
)

chat = sql.Table(
    "chat",
    metadata,
    _table_id(primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("at", Double, nullable=False),
    Column("seat", Integer),
    Column("name", Text, nullable=False),  # empty if the server speaks
    Column("text", Text, nullable=False),
)

notices = sql.Table(
    "notices",
    metadata,
    Column("id", sql.BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    _user_id(index=True),
    _table_id(),
    Column("kind", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("due", Double, nullable=False, index=True),
    Column("failing_since", Double),
)

presence = sql.Table(
    "presence",
    metadata,
    Column("server", Text, primary_key=True),
    Column("table_id", Text, primary_key=True),
    Column("seat", Integer, primary_key=True, autoincrement=False),
    Column("expires", Double, nullable=False),
)

rate_counts = sql.Table(
    "rate_counts",
    metadata,
    Column("key", Text, primary_key=True),  # a hash of the limit, and of whom it counts
    Column("recovered_at", Double, nullable=False),
)

learned_bots = sql.Table(
    "learned_bots",
    metadata,
    Column("edition", Text, ForeignKey("editions.id"), primary_key=True),
    Column("players", Integer, primary_key=True, autoincrement=False),
    Column("bot", LargeBinary),  # a bot's file, once it is learned
    Column("claimed_until", Double, nullable=False, default=0),
)

reviews = sql.Table(
    "reviews",
    metadata,
    _table_id(primary_key=True),
    Column("seat", Integer, primary_key=True, autoincrement=False),
    Column("done", Integer, nullable=False),  # how many of the seat's moves have been looked at
    Column("judgements", Text, nullable=False),
)
