"""The trained profiles of long histories."""

from collections.abc import Mapping

import sqlalchemy as sa
from sqlalchemy import Connection, Row

from senserec.storage.schema import profiles, users
from senserec.storage.statements import look_up, replacing, upsert

_c = profiles.c
_CONTENT = sa.select(_c.content).where(
    _c.collection_id == sa.bindparam("collection"), _c.user == sa.bindparam("user")
)


def content(connection: Connection, collection: int, user: str) -> bytes | None:
    return connection.scalar(_CONTENT, {"collection": collection, "user": user})


def store(
    connection: Connection, collection: Row, read_at: int, stamp: int, by_user: Mapping[str, bytes]
) -> None:
    """Needs the collection's lock. `read_at` is the `feedback_version` that they were fitted on."""
    kept = list(by_user)
    if collection.erased_version > read_at:
        # Someone has been erased since. It was not a user who is there and has not changed.
        versions = look_up(connection, users, "version", collection.id, [(u,) for u in kept])
        kept = [user for (user,), version in versions.items() if version <= read_at]
    rows = [(collection.id, user, stamp, by_user[user]) for user in kept]
    upsert(connection, profiles, rows, replacing("stamp", "content"))


def keep_only(connection: Connection, collection: int, stamp: int) -> None:
    connection.execute(profiles.delete().where(_c.collection_id == collection, _c.stamp != stamp))
