"""The tables. A change here needs a migration in `migrations/versions`."""

from secrets import token_hex

import sqlalchemy as sa
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, LargeBinary, Table, Text

from senserec.storage.revisions import EFFECTS

REVISION = "0010"
# A write's number is its job's, followed by this many bits for its line in the request.
ROW_BITS = 27
metadata = sa.MetaData()

# SQLite counts only in a column declared INTEGER, which has 64 bits there.
Counter = BigInteger().with_variant(Integer, "sqlite")
# Ids sort by code point in both databases.
Name = Text().with_variant(Text(collation="C"), "postgresql")
Json = sa.JSON(none_as_null=True)

collections = Table(
    "collections",
    metadata,
    Column("id", Counter, primary_key=True),
    Column("name", Name, unique=True),  # null once deleted, until the scheduler has swept it
    Column("settings", Json, nullable=False),
    Column("index_id", BigInteger),  # the index that serves
    Column("next_index_id", BigInteger),  # the one being built to replace it
    Column("feedback_version", BigInteger, nullable=False, default=0),
    Column("changed", Double, nullable=False, default=0),
    # The `feedback_version` of the last erasure, which leaves no row in `users` to show it.
    Column("erased_version", BigInteger, nullable=False, server_default="0"),
    # Kept by the transactions that change what they count.
    Column("document_count", BigInteger, nullable=False, server_default="0"),
    Column("rating_count", BigInteger, nullable=False, server_default="0"),
    Column("view_count", BigInteger, nullable=False, server_default="0"),
    Column("user_count", BigInteger, nullable=False, server_default="0"),  # with ratings or views
    # Signs the ids of its answers.
    Column("answer_secret", Text, nullable=False, server_default="", default=lambda: token_hex()),
    sqlite_autoincrement=True,
)

indexes = Table(
    "indexes",
    metadata,
    Column("id", Counter, primary_key=True),
    Column("collection_id", BigInteger, nullable=False),
    Column("settings", Json, nullable=False),
    Column("pack", Text, nullable=False),
    Column("format", Integer, nullable=False),
    Column("version", BigInteger, nullable=False, default=0),  # rises with each write
    Column("models_version", BigInteger, nullable=False, default=0),
    # The `models_version` at the end of the last `train` job, which reads must have caught up with.
    Column("trained_version", BigInteger, nullable=False, server_default="0"),
    Column("segments", Json, nullable=False, server_default="[]"),  # their files, oldest first
    Column("merging_until", Double, nullable=False, server_default="0"),  # one indexer's turn
    sqlite_autoincrement=True,
)

# A row's `write` is the number of the write that made it. A deletion stays as a row with no
# content, so that an earlier write that finishes later cannot bring the content back.
documents = Table(
    "documents",
    metadata,
    Column("collection_id", BigInteger, primary_key=True),
    Column("id", Name, primary_key=True),
    Column("write", BigInteger, nullable=False),
    Column("size", Integer, nullable=False),  # 0 for a deletion
    Column("body", LargeBinary),
    Column("patches", LargeBinary),  # see `revisions`
    sa.Index(
        "deleted_documents",
        "collection_id",
        "write",
        sqlite_where=sa.text("size = 0"),
        postgresql_where=sa.text("size = 0"),
    ),
)

# Documents written while a new index is built, which it has yet to take in.
reindex_backlog = Table(
    "reindex_backlog",
    metadata,
    Column("index_id", BigInteger, primary_key=True),
    Column("id", Name, primary_key=True),
)

files = Table(
    "files",
    metadata,
    Column("index_id", BigInteger, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("parts", Integer, nullable=False),
    Column("keep_until", Double),  # null while in use; else it is a draft, or has been replaced
)

file_parts = Table(
    "file_parts",
    metadata,
    Column("index_id", BigInteger, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("part", Integer, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

models = Table(
    "models",
    metadata,
    Column("index_id", BigInteger, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("format", Integer, nullable=False),
    Column("version", BigInteger, nullable=False),  # the index's `models_version` when stored
    Column("index_version", BigInteger, nullable=False),
    Column("feedback_version", BigInteger, nullable=False),
    Column("fitted", Double, nullable=False),
    Column("seconds", Double, nullable=False),
    Column("file", Text),  # null when there was nothing to learn from
)

# What the trainer fitted of each long history. A recommender folds in what is newer.
profiles = Table(
    "profiles",
    metadata,
    Column("collection_id", BigInteger, primary_key=True),
    Column("user", Name, primary_key=True),
    Column("stamp", BigInteger, nullable=False),  # of the model that it goes with
    Column("content", LargeBinary, nullable=False),
)

# A row for each pair of user and document: its rating, and what its events come to. With neither
# it is a tombstone, kept like a document's.
TOMBSTONE = sa.text("rating IS NULL AND tally IS NULL")
ratings = Table(
    "ratings",
    metadata,
    Column("collection_id", BigInteger, primary_key=True),
    Column("user", Name, primary_key=True),
    Column("document", Name, primary_key=True),
    Column("write", BigInteger, nullable=False, server_default="0"),  # of the rating or deletion
    Column("rating", Double),
    Column("timestamp", Double),
    Column("received", Double),  # set if the rating came in a small, live request
    Column("deleted", BigInteger, nullable=False, server_default="0"),  # the last deletion's write
    Column("tally", Text),  # see `senserec.events.tally_of`
    Column("event_time", Double),  # of the latest event whose time is known
    sa.Index(
        "deleted_ratings",
        "collection_id",
        "write",
        sqlite_where=TOMBSTONE,
        postgresql_where=TOMBSTONE,
    ),
    sqlite_with_rowid=False,
)

events = Table(
    "events",
    metadata,
    Column("collection_id", BigInteger, primary_key=True),
    Column("user", Name, primary_key=True),
    Column("document", Name, primary_key=True),
    Column("write", BigInteger, primary_key=True),
    Column("type", Text, nullable=False),
    Column("timestamp", Double, nullable=False),
    Column("timing", sa.SmallInteger, nullable=False),  # GIVEN, LIVE or UNKNOWN of senserec.events
    Column("value", Double),
    Column("visit", Text),
    Column("answer", Text),  # the id of the list of results that led to it
    Column("run", BigInteger, nullable=False, server_default="0"),  # see `storage.events`
    sa.Index("events_by_time", "collection_id", "run", "timestamp", "write"),
    sa.Index(
        "events_by_answer",
        *("collection_id", "answer", "type", "value"),
        sqlite_where=sa.text("answer IS NOT NULL"),
        postgresql_where=sa.text("answer IS NOT NULL"),
    ),
    sqlite_with_rowid=False,
)

preferences = Table(
    "preferences",
    metadata,
    Column("collection_id", BigInteger, primary_key=True),
    Column("user", Name, primary_key=True),
    Column("write", BigInteger, nullable=False),
    Column("body", Json, nullable=False),
)

# Everyone who has a row in `ratings` or `preferences`.
users = Table(
    "users",
    metadata,
    Column("collection_id", BigInteger, primary_key=True),
    Column("user", Name, primary_key=True),
    Column("ratings", BigInteger, nullable=False),
    Column("views", BigInteger, nullable=False),  # documents with events and no rating
    Column("version", BigInteger, nullable=False),  # the `feedback_version` of their last change
    Column("latest", Double, nullable=False, server_default="0"),  # no pair of theirs is later
    sa.Index("users_by_version", "collection_id", "version"),
    sqlite_with_rowid=False,
)

# Kept while writes accepted before a user's deletion may still arrive.
erasures = Table(
    "erasures",
    metadata,
    Column("collection_id", BigInteger, primary_key=True),
    Column("user_digest", Text, primary_key=True),
    Column("job", BigInteger, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("number", Counter, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("collection_id", BigInteger, nullable=False),
    Column("collection", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("status", Text, nullable=False),  # open, succeeded or failed
    Column("accepted", Integer, nullable=False),
    Column("rejected", Integer, nullable=False),
    Column("errors", Json, nullable=False),
    Column("error", Json),
    Column("idempotency_key", Text),
    Column("digest", Text),
    Column("created", Double, nullable=False),
    Column("finished", Double),
    Column("result_bytes", BigInteger, server_default="0"),  # null once they have been discarded
    sa.Index("jobs_by_kind", "kind", "collection_id", "number"),
    Column("notes", Json),
    *(Column(f"rows_{effect}", Integer, nullable=False, server_default="0") for effect in EFFECTS),
    Column("filename", Text),
    sa.Index("jobs_by_key", "collection_id", "idempotency_key", unique=True),
    sa.Index("jobs_by_status", "status", "finished"),
    sqlite_autoincrement=True,
)

# The idempotency keys of requests that went into the stream, and so have no row in `jobs`.
receipts = Table(
    "receipts",
    metadata,
    Column("collection_id", BigInteger, primary_key=True),
    Column("key", Name, primary_key=True),
    Column("digest", Text, nullable=False),
    Column("ticket", Text, nullable=False),
    Column("created", Double, nullable=False),
    sa.Index("receipts_by_age", "created"),
    sqlite_with_rowid=False,
)

steps = Table(
    "steps",
    metadata,
    Column("id", Counter, primary_key=True),
    Column("job", BigInteger, nullable=False, index=True),
    Column("collection_id", BigInteger, nullable=False),
    Column("action", Text, nullable=False),
    Column("lane", Text, nullable=False),
    Column("state", Text, nullable=False),  # waiting, running, held or parked
    Column("bulk", Boolean, nullable=False),
    Column("turn", BigInteger, nullable=False),
    Column("size", Integer, nullable=False),
    Column("bytes", BigInteger, nullable=False),
    Column("index_id", BigInteger),  # set when it feeds an index that does not serve yet
    Column("attempts", Integer, nullable=False, default=0),
    Column("lease", Text),
    Column("due", Double),
    Column("received", Double),  # set if its rows came in a small, live request
    sa.Index("steps_in_turn", "state", "lane", "bulk", "turn"),
    sa.Index("steps_by_collection", "collection_id", "state", "job"),
    sqlite_autoincrement=True,
)

# Apart from `steps`, so that a claim does not rewrite a large row.
payloads = Table(
    "payloads",
    metadata,
    Column("step", BigInteger, sa.ForeignKey("steps.id", ondelete="CASCADE"), primary_key=True),
    Column("part", Text, primary_key=True),  # "rows" as accepted, or the last stage's "work"
    Column("content", LargeBinary, nullable=False),
)

results = Table(
    "results",
    metadata,
    Column("job", BigInteger, sa.ForeignKey("jobs.number", ondelete="CASCADE"), primary_key=True),
    Column("user", Name, primary_key=True),
    Column("body", LargeBinary, nullable=False),
)

# Deleted documents that stored results may still hold.
withdrawals = Table(
    "withdrawals",
    metadata,
    Column("collection_id", BigInteger, primary_key=True),
    Column("document", Name, primary_key=True),
    Column("job", BigInteger, nullable=False),  # the last batch accepted before the deletion
    Column("created", Double, nullable=False),
)

insights = Table(
    "insights",
    metadata,
    Column("collection_id", BigInteger, primary_key=True),
    Column("day", Integer, primary_key=True),  # since 1970, in UTC
    Column("placement", Name, primary_key=True),
    Column("content", LargeBinary, nullable=False),  # see `senserec.insights.counts`
    sa.Index("insights_by_day", "day"),
)

keys = Table(
    "keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("collections", Json, nullable=False),
    Column("created", Double, nullable=False),
    Column("scope", Json),  # a public key's filter and fields
)

# Random values that the gateways share. Migrations make them.
secrets = Table(
    "secrets",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)
