"""Format 3: the key in an experiment's link, and where it sends participants at the end."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.create_table(
        "lab_studies",
        sa.Column("plan", sa.Text(), primary_key=True),
        sa.Column("key", sa.Text(), nullable=False, unique=True),
        sa.Column("return_address", sa.Text(), nullable=False),
    )
