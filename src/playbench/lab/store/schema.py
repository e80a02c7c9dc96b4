"""The tables of experiments. A change here needs a migration, beside those of the live tables."""

from typing import Any

import sqlalchemy as sql
from sqlalchemy import BigInteger, Boolean, Double, ForeignKey, Index, Integer, Text

from playbench.lab.play.records import Attempt, ChatLine, Deal, Guess, Player, Suggestion
from playbench.server.schema import metadata


def _column(name: str, kind: Any, *rest: Any, nullable: bool = False, **options: Any) -> sql.Column[Any]:
    return sql.Column(name, kind, *rest, nullable=nullable, **options)


def _episode_id() -> sql.Column[Any]:
    return _column("episode_id", Text, ForeignKey("lab_episodes.id", ondelete="CASCADE"), primary_key=True)


plans = sql.Table(  # a row is held while a player of that plan is given a list or a partner
    "lab_plans", metadata, _column("name", Text, primary_key=True), _column("used", Double)
)

lists = sql.Table("lab_lists", metadata, _column("id", Text, primary_key=True), _column("body", Text))

studies = sql.Table(
    "lab_studies",
    metadata,
    _column("plan", Text, primary_key=True),
    _column("key", Text, unique=True),
)

endings = sql.Table(
    "lab_endings",
    metadata,
    _column("plan", Text, primary_key=True),
    _column("outcome", Text, primary_key=True),
    _column("code", Text),
    _column("address", Text),
)

runs = sql.Table(
    "lab_runs",
    metadata,
    _column("id", Text, primary_key=True),
    _column("version", Integer),
    _column("list_id", Text, ForeignKey("lab_lists.id")),
    _column("seed", BigInteger),
    _column("series", Integer),
    _column("in_bonus", Boolean),
    _column("due", Double, nullable=True, index=True),  # when a bot is to move, or someone's time is up
)

players = sql.Table(
    "lab_players",
    metadata,
    _column("id", Text, primary_key=True),
    _column("plan", Text),
    _column("list_name", Text),
    _column("list_id", Text, ForeignKey("lab_lists.id")),
    _column("registered", Double),
    _column("active", Double),
    _column("token", Text, nullable=True),
    _column("is_bot", Boolean),
    _column("run_id", Text, ForeignKey("lab_runs.id"), nullable=True, index=True),
    _column("role", Integer),
    _column("waiting_since", Double, nullable=True),
    _column("consented", Double, nullable=True),
    _column("survey", Text, nullable=True),
    _column("completion_code", Text, nullable=True),
    _column("completion_mode", Integer),
    _column("last_seen", Double, nullable=True),
    _column("assignment", Text, nullable=True),
    Index("ix_lab_players_plan", "plan"),
)

episodes = sql.Table(
    "lab_episodes",
    metadata,
    _column("id", Text, primary_key=True),
    _column("run_id", Text, ForeignKey("lab_runs.id", ondelete="CASCADE"), index=True),
    _column("series", Integer),
    _column("number", Integer),
    _column("seed", BigInteger),
    _column("board", Text),
    _column("first_mover", Integer),
    _column("is_bonus", Boolean),
    _column("started", Double),
    _column("ended", Double, nullable=True),
    _column("finish", Integer),
    _column("absent", Integer, server_default="0"),
)

attempts = sql.Table(
    "lab_attempts",
    metadata,
    _episode_id(),
    _column("number", Integer, primary_key=True),
    _column("at", Double),
    _column("mover", Integer),
    _column("piece", Integer),
    _column("bucket", Integer, nullable=True),
    _column("code", Integer),
    _column("r_value", Double),
    _column("followed", Boolean),
    _column("reaction", Double, nullable=True),
)

suggestions = sql.Table(
    "lab_suggestions",
    metadata,
    _episode_id(),
    _column("role", Integer, primary_key=True),
    _column("number", Integer, primary_key=True),
    _column("at", Double),
    _column("attempts", Integer),
    _column("piece", Integer),
    _column("bucket", Integer),
    _column("confidence", Double),
    _column("code", Integer),
    _column("text", Text),
    _column("shown", Double, nullable=True),
)

guesses = sql.Table(
    "lab_guesses",
    metadata,
    _episode_id(),
    _column("number", Integer, primary_key=True),
    _column("role", Integer),
    _column("at", Double),
    _column("text", Text),
    _column("confidence", Integer),
)

chat = sql.Table(
    "lab_chat",
    metadata,
    _episode_id(),
    _column("number", Integer, primary_key=True),
    _column("role", Integer),
    _column("at", Double),
    _column("attempts", Integer),
    _column("text", Text),
)

TABLE_OF: dict[type, sql.Table] = {
    Player: players,
    Deal: episodes,
    Attempt: attempts,
    Suggestion: suggestions,
    Guess: guesses,
    ChatLine: chat,
}
"""A record's fields are its table's columns, in the same order."""
