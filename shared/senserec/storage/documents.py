"""Documents as they were sent."""

from collections.abc import Iterable, Sequence, Set
from typing import Any

import orjson
import sqlalchemy as sa
from sqlalchemy import Connection

from senserec.storage.collections import count_documents
from senserec.storage.results import withdraw
from senserec.storage.revisions import ABSENT, Outcome, Revision
from senserec.storage.schema import documents
from senserec.storage.statements import filling_page, in_lists, replacing, rows_at, upsert

_c = documents.c
_HERE = _c.collection_id == sa.bindparam("collection")
_LISTED = _c.id.in_(sa.bindparam("ids", expanding=True))
_BODIES = sa.select(_c.id, _c.body).where(_HERE, _LISTED, _c.body.is_not(None))


def _rows(connection: Connection, collection: int, ids: Iterable[str], *names: str) -> list[Any]:
    return rows_at(connection, documents, ("id", *names), collection, [*zip(dict.fromkeys(ids))])


def revisions(connection: Connection, collection: int, ids: Sequence[str]) -> dict[str, Revision]:
    found = _rows(connection, collection, ids, "write", "body", "patches")
    return {name: Revision(write, body, patches) for name, write, body, patches in found}


def overtaken(connection: Connection, collection: int, outcome: Outcome) -> set[str]:
    """The ids that have been written since the outcome was worked out."""
    now = set(_rows(connection, collection, outcome.revisions, "write", "patches"))
    then = {(name, write, patches) for name, (write, _, patches) in outcome.stored.items()}
    return {name for name, _, _ in now ^ then}


def store(
    connection: Connection, collection: int, outcome: Outcome, left_out: Set[str] = frozenset()
) -> list[str]:
    """Needs the collection's lock. Returns the ids of the documents that have changed."""
    changed: list[tuple[Any, ...]] = []
    confirmed: list[tuple[Any, ...]] = []
    deleted, gain = [], 0
    for name, new in outcome.revisions.items():
        if name in left_out or new is (old := outcome.stored.get(name, ABSENT)):
            continue
        write, body, patches = new
        if body is None:
            deleted.append(name)
        if body == old.body:  # but an earlier write that is still under way must lose
            confirmed.append((collection, name, write, 0, None, patches))
        else:
            changed.append((collection, name, write, len(body or b""), body, patches))
            gain += (body is not None) - (old.body is not None)
    upsert(connection, documents, changed, replacing("write", "size", "body", "patches"))
    upsert(connection, documents, confirmed, replacing("write", "patches"))
    count_documents(connection, collection, gain)
    withdraw(connection, collection, deleted)
    return [row[1] for row in changed]


def bodies(connection: Connection, collection: int, ids: Sequence[str]) -> dict[str, bytes]:
    return {
        name: body
        for chunk in in_lists(ids)
        for name, body in connection.execute(
            _BODIES, {"collection": collection, "ids": chunk}
        ).all()
    }


def page(
    connection: Connection,
    collection: int,
    after: str,
    offset: int,
    limit: int,
    among: Sequence[str] | None = None,
    ids_only: bool = False,
) -> list[bytes]:
    """Bodies in the order of their ids."""
    query = sa.select(_c.id, _c.size).where(_HERE, _c.size != 0)
    query = query.where(_c.id > after if among is None else _LISTED)
    query = query.order_by(_c.id).offset(offset).limit(limit)
    found = connection.execute(query, {"collection": collection, "ids": among})
    if ids_only:
        return [orjson.dumps({"id": name}) for name, _ in found]
    return [body for _, body in sorted(bodies(connection, collection, filling_page(found)).items())]
