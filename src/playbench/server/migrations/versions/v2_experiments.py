"""Format 2: Hidden Rules experiments."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.create_table(
        "lab_lists",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("body", sa.Text(), nullable=False),
    )
    op.create_table(
        "lab_plans",
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("used", sa.Double(), nullable=False),
    )
    op.create_table(
        "lab_runs",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("list_id", sa.Text(), sa.ForeignKey("lab_lists.id"), nullable=False),
        sa.Column("seed", sa.BigInteger(), nullable=False),
        sa.Column("series", sa.Integer(), nullable=False),
        sa.Column("in_bonus", sa.Boolean(), nullable=False),
        sa.Column("due", sa.Double()),
    )
    op.create_index("ix_lab_runs_due", "lab_runs", ["due"])
    op.create_table(
        "lab_episodes",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("run_id", sa.Text(), sa.ForeignKey("lab_runs.id", ondelete="CASCADE"), nullable=False),
        sa.Column("series", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("seed", sa.BigInteger(), nullable=False),
        sa.Column("board", sa.Text(), nullable=False),
        sa.Column("first_mover", sa.Integer(), nullable=False),
        sa.Column("is_bonus", sa.Boolean(), nullable=False),
        sa.Column("started", sa.Double(), nullable=False),
        sa.Column("ended", sa.Double()),
        sa.Column("finish", sa.Integer(), nullable=False),
    )
    op.create_index("ix_lab_episodes_run_id", "lab_episodes", ["run_id"])
    op.create_table(
        "lab_players",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("plan", sa.Text(), nullable=False),
        sa.Column("list_name", sa.Text(), nullable=False),
        sa.Column("list_id", sa.Text(), sa.ForeignKey("lab_lists.id"), nullable=False),
        sa.Column("registered", sa.Double(), nullable=False),
        sa.Column("active", sa.Double(), nullable=False),
        sa.Column("token", sa.Text()),
        sa.Column("is_bot", sa.Boolean(), nullable=False),
        sa.Column("run_id", sa.Text(), sa.ForeignKey("lab_runs.id")),
        sa.Column("role", sa.Integer(), nullable=False),
        sa.Column("waiting_since", sa.Double()),
        sa.Column("consented", sa.Double()),
        sa.Column("survey", sa.Text()),
        sa.Column("completion_code", sa.Text()),
        sa.Column("completion_mode", sa.Integer(), nullable=False),
    )
    op.create_index("ix_lab_players_plan", "lab_players", ["plan"])
    op.create_index("ix_lab_players_run_id", "lab_players", ["run_id"])
    op.create_table(
        "lab_attempts",
        sa.Column("episode_id", sa.Text(), sa.ForeignKey("lab_episodes.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("mover", sa.Integer(), nullable=False),
        sa.Column("piece", sa.Integer(), nullable=False),
        sa.Column("bucket", sa.Integer()),
        sa.Column("code", sa.Integer(), nullable=False),
        sa.Column("r_value", sa.Double(), nullable=False),
        sa.Column("followed", sa.Boolean(), nullable=False),
        sa.Column("reaction", sa.Double()),
    )
    op.create_table(
        "lab_chat",
        sa.Column("episode_id", sa.Text(), sa.ForeignKey("lab_episodes.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("role", sa.Integer(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
    )
    op.create_table(
        "lab_guesses",
        sa.Column("episode_id", sa.Text(), sa.ForeignKey("lab_episodes.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("role", sa.Integer(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Integer(), nullable=False),
    )
    op.create_table(
        "lab_suggestions",
        sa.Column("episode_id", sa.Text(), sa.ForeignKey("lab_episodes.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("role", sa.Integer(), primary_key=True),
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("piece", sa.Integer(), nullable=False),
        sa.Column("bucket", sa.Integer(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("code", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("shown", sa.Double()),
    )
