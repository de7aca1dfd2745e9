"""What batches of recommendations have produced: for each user, JSON with a list of `items`.

A collection keeps a bounded number of bytes of them. A document that is deleted is withdrawn:
pages leave it out at once, and the scheduler later rewrites the stored results without it.
"""

import time
from collections.abc import Collection, Sequence

import orjson
import sqlalchemy as sa
from sqlalchemy import Connection, Row

from senserec import limits
from senserec.errors import Problem, not_found
from senserec.explain.sentences import forget
from senserec.storage import collections
from senserec.storage.database import Database
from senserec.storage.schema import jobs, results, withdrawals
from senserec.storage.statements import filling_page, in_lists, replacing, upsert

_c, _w = results.c, withdrawals.c
BATCH = jobs.c.kind == "recommend"
DISCARDED, _KEPT = jobs.c.result_bytes.is_(None), jobs.c.result_bytes.is_not(None)
REWRITTEN_USERS = 200  # in one transaction, and no more than a page's bytes


def batches(collection: int) -> sa.Select:
    return sa.select(jobs.c.number).where(BATCH, jobs.c.collection_id == collection)


def discard(connection: Connection, job: int) -> None:
    """Its results are no longer shown, and the scheduler sweeps them away."""
    connection.execute(jobs.update().where(jobs.c.number == job).values(result_bytes=None))


def store(connection: Connection, collection: int, job: int, by_user: dict[str, bytes]) -> bool:
    """Add to a batch's results, discarding those of the oldest ended batches to make room.

    If that cannot make enough, discard this batch's and return False. Needs the collection's lock.
    """
    kept = batches(collection).add_columns(jobs.c.status, jobs.c.result_bytes)
    held = connection.execute(kept.where(_KEPT).order_by(jobs.c.number)).all()
    size = sum(map(len, by_user.values()))
    running = {row.number: row.result_bytes for row in held if row.status == "open"}
    room = limits.RESULT_BYTES - sum(running.values()) - size
    if room < 0 or job not in running:
        discard(connection, job)
        return False
    for ended in (row for row in reversed(held) if row.status != "open"):
        if (room := room - ended.result_bytes) < 0:
            discard(connection, ended.number)
    upsert(connection, results, [(job, *entry) for entry in by_user.items()], replacing("body"))
    grown = jobs.update().where(jobs.c.number == job).values(result_bytes=running[job] + size)
    connection.execute(grown)
    return True


def _bodies(connection: Connection, job: int, after: str, offset: int, limit: int) -> list[Row]:
    query = sa.select(_c.user, sa.func.length(_c.body)).where(_c.job == job, _c.user > after)
    users = filling_page(connection.execute(query.order_by(_c.user).offset(offset).limit(limit)))
    listed = sa.select(_c.user, _c.body).where(_c.job == job, _c.user.in_(users))
    return list(connection.execute(listed.order_by(_c.user)))


def _without(body: bytes, documents: Collection[str]) -> bytes:
    """`body` itself, if neither its items nor their reasons name any of them."""
    if not documents:
        return body
    result = orjson.loads(body)
    kept = [item for item in result["items"] if item["id"] not in documents]
    named = [forget(item["reasons"], documents) for item in kept if "reasons" in item]
    is_same = len(kept) == len(result["items"]) and not any(named)
    return body if is_same else orjson.dumps(result | {"items": kept})


def page(connection: Connection, job: Row, after: str, offset: int, limit: int) -> list[bytes]:
    if not collections.exists(connection, job.collection_id):
        raise not_found("job", job.id)
    # Read before the bodies, since a withdrawal is dropped once they have been rewritten.
    since = _w.collection_id == job.collection_id, _w.job >= job.number
    withdrawn = set(connection.scalars(sa.select(_w.document).where(*since)))
    found = _bodies(connection, job.number, after, offset, limit)
    # Read after them, since results are swept only once they have been discarded.
    if connection.scalar(sa.select(jobs.c.result_bytes).where(jobs.c.id == job.id)) is None:
        detail = "These results were too large or too old to keep. Run the batch again."
        raise Problem("results_discarded", detail, 410)
    return [_without(body, withdrawn) for _, body in found]


def withdraw(connection: Connection, collection: int, documents: Sequence[str]) -> None:
    """Take deleted documents out of every batch accepted so far. Needs the collection's lock."""
    latest = batches(collection).where(_KEPT).order_by(jobs.c.number.desc()).limit(1)
    if documents and (job := connection.scalar(latest)) is not None:
        rows = [(collection, document, job, time.time()) for document in documents]
        upsert(connection, withdrawals, rows, replacing("job"))


def _rewrite(database: Database, job: int, withdrawn: set[str]) -> None:
    after = ""
    while True:
        with database.read() as connection:
            found = _bodies(connection, job, after, 0, REWRITTEN_USERS)
        if not found:
            return
        changes = [
            {"name": user, "old": old, "body": new}
            for user, old in found
            if (new := _without(old, withdrawn)) is not old
        ]
        if not changes:
            after = found[-1].user
            continue
        # Another scheduler may have changed a row meanwhile, so this page is then read again.
        same = _c.job == job, _c.user == sa.bindparam("name"), _c.body == sa.bindparam("old")
        with database.write() as connection:
            connection.execute(results.update().where(*same), changes)


def carry_out_withdrawals(database: Database, collection: int) -> None:
    """Rewrite the stored results. A withdrawal waits while a batch that it concerns is running."""
    its_running = batches(collection).where(jobs.c.status == "open", jobs.c.number <= _w.job)
    ready = sa.select(_w.document, _w.job).where(
        _w.collection_id == collection, ~its_running.exists()
    )
    with database.read() as connection:
        pending = connection.execute(ready).all()
        kept = connection.scalars(batches(collection).where(_KEPT)).all()
    for job in kept:
        if withdrawn := {document for document, latest in pending if latest >= job}:
            _rewrite(database, job, withdrawn)
    for latest in {row.job for row in pending}:
        for some in in_lists([row.document for row in pending if row.job == latest]):
            # One that has been made again meanwhile names a later job, and stays.
            done = _w.collection_id == collection, _w.document.in_(some), _w.job == latest
            with database.write() as connection:
                connection.execute(withdrawals.delete().where(*done))
