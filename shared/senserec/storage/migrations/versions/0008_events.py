"""The log of events, which takes over the stored views, and what the stream of them needs."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
TOMBSTONE = sa.text("rating IS NULL AND tally IS NULL")

# The rows of one step were stamped with one time. More than a small request holds were an import,
# whose time of arrival says nothing of when they happened.
FIND_IMPORTS = """
CREATE TEMPORARY TABLE imports AS SELECT received FROM old_ratings
GROUP BY received HAVING COUNT(*) > 500
"""
LIVE = "received NOT IN (SELECT received FROM imports)"
# A view from before a rating counts as well. One from before a deletion does not.
VIEWED = "(view_write > write OR view_write > 0 AND rating IS NOT NULL)"
COPY_VIEWS = f"""
INSERT INTO events (collection_id, "user", document, write, type, "timestamp", timing)
SELECT collection_id, "user", document, view_write, 'view', COALESCE(view_timestamp, received),
    CASE WHEN view_timestamp IS NOT NULL THEN 0 WHEN rating IS NULL AND {LIVE} THEN 1 ELSE 2 END
FROM old_ratings WHERE {VIEWED}
"""
COPY_RATINGS = f"""
INSERT INTO ratings SELECT collection_id, "user", document, write, rating, "timestamp",
    CASE WHEN rating IS NOT NULL AND "timestamp" IS NULL AND {LIVE} THEN received END,
    CASE WHEN rating IS NULL THEN write ELSE 0 END,
    CASE WHEN {VIEWED} THEN 'view:1' END,
    CASE WHEN {VIEWED} THEN
        COALESCE(view_timestamp, CASE WHEN rating IS NULL AND {LIVE} THEN received END) END
FROM old_ratings
"""
FIND_LATEST = """
UPDATE users SET latest = COALESCE((
    SELECT MAX(CASE WHEN event_time > COALESCE("timestamp", received, 0) THEN event_time
        ELSE COALESCE("timestamp", received) END)
    FROM ratings WHERE collection_id = users.collection_id AND "user" = users."user"
), 0)
"""


def _pair() -> list[sa.Column[int] | sa.Column[str]]:
    return [
        sa.Column("collection_id", sa.BigInteger(), primary_key=True),
        sa.Column("user", NAME, primary_key=True),
        sa.Column("document", NAME, primary_key=True),
    ]


def upgrade() -> None:
    op.rename_table("ratings", "old_ratings")
    if op.get_bind().dialect.name != "sqlite":
        op.drop_constraint("ratings_pkey", "old_ratings")
    op.create_table(
        "ratings",
        *_pair(),
        sa.Column("write", sa.BigInteger(), nullable=False, server_default="0"),
        sa.Column("rating", sa.Double()),
        sa.Column("timestamp", sa.Double()),
        sa.Column("received", sa.Double()),
        sa.Column("deleted", sa.BigInteger(), nullable=False, server_default="0"),
        sa.Column("tally", sa.Text()),
        sa.Column("event_time", sa.Double()),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "events",
        *_pair(),
        sa.Column("write", sa.BigInteger(), primary_key=True),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("timestamp", sa.Double(), nullable=False),
        sa.Column("timing", sa.SmallInteger(), nullable=False),
        sa.Column("value", sa.Double()),
        sa.Column("visit", sa.Text()),
        sa.Column("answer", sa.Text()),
        sa.Column("run", sa.BigInteger(), nullable=False, server_default="0"),
        sqlite_with_rowid=False,
    )
    op.add_column("users", sa.Column("latest", sa.Double(), nullable=False, server_default="0"))
    for statement in (FIND_IMPORTS, COPY_VIEWS, COPY_RATINGS, FIND_LATEST, "DROP TABLE imports"):
        op.execute(statement)
    op.drop_table("old_ratings")
    op.create_index("events_by_time", "events", ["collection_id", "run", "timestamp", "write"])
    partial = {"sqlite_where": TOMBSTONE, "postgresql_where": TOMBSTONE}
    op.create_index("deleted_ratings", "ratings", ["collection_id", "write"], **partial)  # type: ignore[arg-type]

    op.add_column("steps", sa.Column("received", sa.Double()))
    op.create_table(
        "receipts",
        sa.Column("collection_id", sa.BigInteger(), primary_key=True),
        sa.Column("key", NAME, primary_key=True),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("ticket", sa.Text(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("receipts_by_age", "receipts", ["created"])
