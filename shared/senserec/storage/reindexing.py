"""What an index that is being built has yet to take in."""

from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy import Connection, Row

from senserec.runtime import wire
from senserec.storage.schema import documents, payloads, reindex_backlog, steps
from senserec.storage.statements import in_lists, replacing, upsert

_c, _d = reindex_backlog.c, documents.c


def unscanned(connection: Connection, collection: int, after: str, limit: int) -> Sequence[Row]:
    """(id, size) of the documents after an id."""
    query = sa.select(_d.id, _d.size).where(_d.collection_id == collection, _d.id > after)
    return connection.execute(query.where(_d.size != 0).order_by(_d.id).limit(limit)).all()


def scanned(connection: Connection, collection: int, job: int) -> int | None:
    """How many documents the job's scan has reached, or None once it has reached all."""
    scan = steps.c.job == job, steps.c.action == "scan", payloads.c.part == "work"
    cursor = connection.scalar(sa.select(payloads.c.content).join(steps).where(*scan))
    if cursor is None:
        return 0
    if not isinstance(last := wire.unpack(cursor), str):
        return None
    reached = _d.collection_id == collection, _d.id <= last, _d.size != 0
    return connection.scalar(sa.select(sa.func.count()).where(*reached))


def note(connection: Connection, index: int, ids: Sequence[str]) -> None:
    """These documents have been written or deleted."""
    upsert(connection, reindex_backlog, [(index, name) for name in ids], replacing("id"))


def backlog(connection: Connection, collection: int, index: int, limit: int) -> Sequence[Row]:
    """(id, size) of some noted documents. A deleted one has a size of 0."""
    size = sa.select(_d.size).where(_d.collection_id == collection, _d.id == _c.id)
    query = sa.select(_c.id, sa.func.coalesce(size.scalar_subquery(), 0).label("size"))
    return connection.execute(query.where(_c.index_id == index).limit(limit)).all()


def strike(connection: Connection, index: int, ids: Sequence[str]) -> None:
    for some in in_lists(ids):
        connection.execute(reindex_backlog.delete().where(_c.index_id == index, _c.id.in_(some)))
