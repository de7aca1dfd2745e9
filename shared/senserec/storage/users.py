"""Users: their counts, what they have stated, and their erasure."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, Row

from senserec.storage import collections
from senserec.storage.results import batches
from senserec.storage.schema import (
    ROW_BITS,
    TOMBSTONE,
    erasures,
    preferences,
    profiles,
    ratings,
    results,
    users,
)
from senserec.storage.statements import look_up, replacing, upsert

_c = users.c
_CHANGED = (
    sa.select(_c.user)
    .where(_c.collection_id == sa.bindparam("collection"), _c.version > sa.bindparam("version"))
    .order_by(_c.version)
    .limit(sa.bindparam("limit"))
)
_PREFERENCES = sa.select(preferences.c.body).where(
    preferences.c.collection_id == sa.bindparam("collection"),
    preferences.c.user == sa.bindparam("user"),
)
_ERASURES = sa.select(erasures.c.user_digest, erasures.c.job).where(
    erasures.c.collection_id == sa.bindparam("collection"), erasures.c.job > sa.bindparam("job")
)


def page(
    connection: Connection, collection: int, after: str, offset: int, limit: int, only: str = ""
) -> list[dict[str, Any]]:
    """Users who have ratings or views, in the order of their ids."""
    query = sa.select(_c.user.label("id"), _c.ratings, _c.views).where(
        _c.collection_id == collection,
        _c.ratings + _c.views > 0,
        _c.user == only if only else _c.user > after,
    )
    rows = connection.execute(query.order_by(_c.user).offset(offset).limit(limit))
    return [dict(row) for row in rows.mappings()]


def changed_since(connection: Connection, collection: int, version: int, limit: int) -> list[str]:
    """Users whose feedback changed after that `feedback_version`, the earliest first.

    An erased user is not among them: the collection's `erased_version` shows that there was one.
    """
    asked = {"collection": collection, "version": version, "limit": limit}
    return list(connection.scalars(_CHANGED, asked))


def totals(connection: Connection, collection: int, names: Iterable[str]) -> dict[str, int]:
    """The sum of ratings and views, for each of these users who has a row."""
    found = look_up(connection, users, "ratings + views", collection, [(name,) for name in names])
    return {name: total for (name,), total in found.items()}


def add_to_counts(
    connection: Connection, collection: int, gains: Mapping[str, Sequence[float]], version: int
) -> None:
    """Each user's gain is (ratings, views, their latest time). They are changed at `version`."""
    sums = "ratings = users.ratings + excluded.ratings, views = users.views + excluded.views"
    later = "CASE WHEN excluded.latest > users.latest THEN excluded.latest ELSE users.latest END"
    rows = [(collection, user, r, v, version, at) for user, (r, v, at) in sorted(gains.items())]
    upsert(connection, users, rows, f"{sums}, latest = {later}, {replacing('version')}")


def forget(connection: Connection, collection: int, user: str) -> None:
    connection.execute(users.delete().where(_c.collection_id == collection, _c.user == user))


def forget_idle(connection: Connection, collection: Row, names: Iterable[str]) -> None:
    """Those of the users who have no rows left. Needs the collection's lock."""
    idle = [
        ~sa.exists().where(table.c.collection_id == collection.id, table.c.user == _c.user)
        for table in (ratings, preferences)
    ]
    gone = users.delete().where(_c.collection_id == collection.id, _c.user.in_([*names]), *idle)
    # A recommender that has not seen their last change can no longer find it, and starts afresh.
    last = max(connection.scalars(gone.returning(_c.version)), default=0)
    if last > collection.erased_version:
        collections.change(connection, collection.id, erased_version=last)


def stated(connection: Connection, collection: int, user: str) -> dict[str, Any]:
    return connection.scalar(_PREFERENCES, {"collection": collection, "user": user}) or {}


def state(connection: Connection, collection: int, write: int, user: str, body: str) -> None:
    update = f"{replacing('write', 'body')} WHERE excluded.write > preferences.write"
    upsert(connection, preferences, [(collection, user, write, body)], update)


def _digest(user: str) -> str:
    return sha256(user.encode()).hexdigest()


def erased_since(
    connection: Connection, collection: int, job: int, names: Iterable[str]
) -> set[str]:
    """The named users whose deletion was accepted after `job`, and has been carried out."""
    digests = set(connection.scalars(_ERASURES, {"collection": collection, "job": job}))
    return {user for user in set(names) if _digest(user) in digests} if digests else set()


def not_erased(connection: Connection, collection: int, writes: list[Any]) -> list[Any]:
    """Those of the writes, each led by its number and its user, that no later erasure covers."""
    asked = {"collection": collection, "job": min(writes)[0] >> ROW_BITS if writes else 0}
    if not (erased := dict(connection.execute(_ERASURES, asked).all())):
        return writes
    return [w for w in writes if erased.get(_digest(w[1]), 0) <= w[0] >> ROW_BITS]


def drop_derived(connection: Connection, collection: int, user: str) -> None:
    """The user's results of batches, and their trained profile."""
    connection.execute(
        results.delete().where(results.c.job.in_(batches(collection)), results.c.user == user)
    )
    c = profiles.c
    connection.execute(profiles.delete().where(c.collection_id == collection, c.user == user))


def erase(connection: Connection, collection: int, job: int, write: int, user: str) -> None:
    """Once their ratings and events are gone, remove all else that was accepted before `write`.

    What came after it is a new start.
    """
    c = ratings.c
    theirs = c.collection_id == collection, c.user == user
    connection.execute(ratings.delete().where(*theirs, TOMBSTONE, c.write < write))
    c = preferences.c
    connection.execute(
        preferences.delete().where(c.collection_id == collection, c.user == user, c.write < write)
    )
    drop_derived(connection, collection, user)
    update = "job = excluded.job WHERE excluded.job > erasures.job"
    upsert(connection, erasures, [(collection, _digest(user), job)], update)
