"""Format 4: experiments keep who is present and an ending for each outcome, and stored engines use public names.

The stored copies of the engine of Hidden Rules are rewritten. An edition keeps its id, which its tables refer to.
Tables get their players' present names, and unfinished ones their changed rules. Servers share presence, rates,
learned bots and reviews.
"""

import io
import json
import posixpath
import re
import zipfile
from collections import Counter

import sqlalchemy as sa
from alembic import op

revision = "4"
down_revision = "3"

_ENGINE = "playbench.hidden_rules"
_REPLACEMENTS = {
    b"from playbench.core.chance import ": b"from playbench import ",
    b"from playbench.core.errors import ": b"from playbench import ",
    b"from playbench.core.splitmix import ": b"from playbench.hidden_rules.splitmix import ",
    b"from playbench.sheets.decoding import _encoding": b"from playbench import read_text as _read_text",
    b'data.decode(_encoding(data), "replace")': b"_read_text(file, most_bytes)",
}
_SPLITMIX = """
def mix(word):
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
    return word ^ word >> 31


def game_key(seed, index):
    return mix((mix((seed + 0x9E3779B97F4A7C15) % 2**64) + index * 0x9E3779B97F4A7C15) % 2**64)
"""


def upgrade() -> None:
    _upgrade_experiments()
    _upgrade_editions()
    _add_storage()
    _upgrade_tables()


def _upgrade_experiments() -> None:
    op.add_column("lab_players", sa.Column("last_seen", sa.Double()))
    op.add_column("lab_players", sa.Column("assignment", sa.Text()))
    op.add_column("lab_episodes", sa.Column("absent", sa.Integer(), nullable=False, server_default="0"))
    op.create_table(
        "lab_endings",
        sa.Column("plan", sa.Text(), primary_key=True),
        sa.Column("outcome", sa.Text(), primary_key=True),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
    )
    op.execute(
        """INSERT INTO lab_endings SELECT "plan", 'finished', '', return_address FROM lab_studies
        WHERE return_address != ''"""
    )
    op.drop_column("lab_studies", "return_address")


def _add_storage() -> None:
    op.add_column("tables", sa.Column("ended", sa.Double()))
    op.create_table(
        "presence",
        sa.Column("server", sa.Text(), primary_key=True),
        sa.Column("table_id", sa.Text(), primary_key=True),
        sa.Column("seat", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("expires", sa.Double(), nullable=False),
    )
    op.create_table(
        "learned_bots",
        sa.Column("edition", sa.Text(), sa.ForeignKey("editions.id"), primary_key=True),
        sa.Column("players", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("bot", sa.LargeBinary()),
        sa.Column("claimed_until", sa.Double(), nullable=False),
    )
    op.create_table(
        "reviews",
        sa.Column("table_id", sa.Text(), sa.ForeignKey("tables.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("seat", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("done", sa.Integer(), nullable=False),
        sa.Column("judgements", sa.Text(), nullable=False),
    )
    op.create_table(
        "rate_counts",
        sa.Column("key", sa.Text(), primary_key=True),
        sa.Column("recovered_at", sa.Double(), nullable=False),
    )


def _upgrade_tables() -> None:
    tables, connection = sa.table("tables", sa.column("id"), sa.column("body"), sa.column("ended")), op.get_bind()
    users = connection.execute(sa.text("SELECT id, name FROM users WHERE account IS NOT NULL"))
    accounts = {user.id: user.name for user in users}
    editions = connection.execute(sa.text("SELECT id, body FROM editions")).all()
    defaults = {edition: json.loads(body).get("params", {}) for edition, body in editions}
    for (body,) in connection.execute(sa.select(tables.c.body)).all():
        table = json.loads(body)
        table["host_name"], names = accounts.get(table["host"], table["host_name"]), Counter[str]()
        for seat in table["seats"]:
            if seat["user"] in accounts:
                seat["name"], seat["is_guest"] = accounts[seat["user"]], False
            names[name := seat["name"].casefold()] += 1
            seat["name"] += f" ({names[name]})" if name and names[name] > 1 else ""
        if table["status"] != "ended":
            given = {re.sub(r"\W+", "_", name.strip().casefold()): value for name, value in table["params"].items()}
            usual = defaults[table["edition"]]
            changed = [name for name in usual if given.get(name.casefold(), usual[name]) != usual[name]]
            table["changes"] = {name: given[name.casefold()] for name in changed}
        row = {"body": json.dumps(table), "ended": table["ended_at"]}
        connection.execute(tables.update().where(tables.c.id == table["id"]).values(row))


def _upgrade_editions() -> None:
    editions = sa.table("editions", sa.column("id"), sa.column("body"), sa.column("archive", sa.LargeBinary()))
    connection = op.get_bind()
    for edition, body in connection.execute(sa.select(editions.c.id, editions.c.body)).all():
        if engine := json.loads(body)["entry"].get("modules", {}).get(_ENGINE):
            archive = connection.execute(sa.select(editions.c.archive).where(editions.c.id == edition)).scalar_one()
            migrated = _migrated(archive, posixpath.dirname(engine))
            connection.execute(editions.update().where(editions.c.id == edition).values(archive=migrated))


def _migrated(archive: bytes, folder: str) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive)) as old, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            content = old.read(name)
            if name.startswith(f"{folder}/") and name.endswith(".py"):
                for private, public in _REPLACEMENTS.items():
                    content = content.replace(private, public)
            new.writestr(name, content)
        new.writestr(f"{folder}/splitmix.py", _SPLITMIX)
    return packed.getvalue()
