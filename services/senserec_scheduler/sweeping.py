"""Removing old jobs and events, replaced files, tombstones and deleted collections, bit by bit."""

from bisect import bisect
from itertools import accumulate, groupby
from operator import itemgetter
from time import time
from typing import Any

import sqlalchemy as sa

from senserec.api.insights import KEPT_DAYS, InsightsRequest
from senserec.storage import events, feedback, results, schema, users
from senserec.storage.collections import listing, lock
from senserec.storage.database import Database, giving_way
from senserec.storage.schema import collections, indexes, jobs, steps, withdrawals
from senserec.storage.statements import delete_some, in_lists, is_blob

# The most that one transaction deletes. SQLite overwrites every byte that it frees.
ROWS, BYTES = 5_000, 8 << 20
# Withdrawals gather for this long, since carrying any out reads all of a collection's results.
WITHDRAWAL_SECONDS = 300
# Expired events gather for a hundredth of their life or for this long, since each deletion leaves
# the models to be fitted again.
EXPIRY_SECONDS = 3_600
EXPIRED_ROWS = 1_000  # in one transaction; each costs several times what a plain deletion does
RECEIPT_SECONDS = 86_400  # far longer than any sender goes on retrying a click


def _delete(database: Database, table: sa.Table, *where: Any, rows: int = ROWS) -> None:
    blobs = [column for column in table.c if is_blob(column)]
    size = sum((sa.func.coalesce(sa.func.length(blob), 0) for blob in blobs), sa.literal(0))
    sized = sa.select(size).select_from(table).where(*where).limit(rows)
    while True:
        with database.read() as connection:
            if not (sizes := connection.scalars(sized).all()):
                return
        fitting = max(bisect(list(accumulate(sizes)), BYTES), 1)
        with giving_way(), database.write() as connection:
            delete_some(connection, table, fitting, *where)


def _delete_results(database: Database, *of_jobs: Any) -> None:
    """Before their jobs are deleted, which would take them all along in one transaction."""
    with database.read() as connection:
        stored = sa.exists().where(schema.results.c.job == jobs.c.number)
        found = connection.scalars(sa.select(jobs.c.number).where(results.BATCH, stored, *of_jobs))
        numbers = found.all()
    for job in numbers:
        with database.write() as connection:
            results.discard(connection, job)
        _delete(database, schema.results, schema.results.c.job == job)


def _sweep_collections(database: Database) -> None:
    c = collections.c
    used = (indexes.c.id == c.index_id) | (indexes.c.id == sa.func.coalesce(c.next_index_id, 0))
    retired = sa.select(indexes.c.id).join(collections, c.id == indexes.c.collection_id)
    with database.read() as connection:
        deleted = connection.scalars(sa.select(c.id).where(c.name.is_(None))).all()
        unused = connection.scalars(retired.where(c.name.is_(None) | ~used)).all()
    for index in unused:
        for table in (schema.file_parts, schema.files, schema.models, schema.reindex_backlog):
            _delete(database, table, table.c.index_id == index)
        _delete(database, indexes, indexes.c.id == index)
    for collection in deleted:
        _delete_results(database, jobs.c.collection_id == collection)
        by_user = schema.ratings, schema.events, schema.preferences, schema.users, schema.profiles
        ledger = schema.erasures, schema.receipts, withdrawals, jobs
        for table in (schema.documents, *by_user, *ledger):
            _delete(database, table, table.c.collection_id == collection)
        _delete(database, schema.insights, schema.insights.c.collection_id == collection)
        _delete(database, collections, c.id == collection)


def _sweep_files(database: Database) -> None:
    c, parts = schema.files.c, schema.file_parts.c
    with database.read() as connection:
        over = connection.execute(sa.select(c.index_id, c.name).where(c.keep_until < time())).all()
    for index, names in groupby(sorted(over), key=itemgetter(0)):
        for some in in_lists([name for _, name in names]):
            _delete(database, schema.file_parts, parts.index_id == index, parts.name.in_(some))
            _delete(database, schema.files, c.index_id == index, c.name.in_(some))


def _is_settled(collection: int, write: sa.Column[int]) -> sa.ColumnElement[bool]:
    """Whether no write that was accepted before this one is still to come."""
    first = sa.select(sa.func.min(steps.c.job)).where(steps.c.collection_id == collection)
    return write < sa.func.coalesce(first.scalar_subquery() * (1 << schema.ROW_BITS), write + 1)


def _sweep_tombstones(database: Database) -> None:
    """A deletion is kept only while a write that was accepted before it may still arrive."""
    c = schema.documents.c
    deleted = sa.text("documents.size = 0")  # spelt as in the partial index
    with database.read() as connection:
        found = connection.scalars(sa.select(c.collection_id).where(deleted).distinct()).all()
    for collection in found:
        settled = _is_settled(collection, c.write)
        _delete(database, schema.documents, c.collection_id == collection, deleted, settled)


def _sweep_rating_tombstones(database: Database) -> None:
    """With a user's last row goes their row in `users`."""
    c, dead = schema.ratings.c, schema.TOMBSTONE
    with database.read() as connection:
        found = connection.scalars(sa.select(c.collection_id).where(dead).distinct()).all()
    for collection in found:
        which = c.collection_id == collection, dead, _is_settled(collection, c.write)
        while True:
            with database.read() as connection:
                if not connection.execute(sa.select(c.user).where(*which).limit(1)).first():
                    break
            with giving_way(), database.write() as connection:
                if (head := lock(connection, collection)) is None:
                    break
                gone = delete_some(connection, schema.ratings, ROWS, *which)
                users.forget_idle(connection, head, {key.user for key in gone})


def _expire_events(database: Database) -> None:
    with database.read() as connection:
        due = {}
        for head in listing(connection):
            if (days := head.settings.get("event_days")) and (
                first := events.oldest(connection, head.id)
            ):
                before = time() - days * 86_400
                if first[0] < before - min(days * 86_400 / 100, EXPIRY_SECONDS):
                    due[head.id] = before, days
    for collection, (before, days) in due.items():
        while True:
            with giving_way(), database.write() as connection:
                locked = lock(connection, collection)
                if locked is None or locked.settings.get("event_days") != days:
                    break
                if not feedback.expire(connection, locked, before, EXPIRED_ROWS):
                    break


def _sweep_jobs(database: Database, job_days: float) -> None:
    old = jobs.c.status.in_(["succeeded", "failed"]) & (
        jobs.c.finished < time() - job_days * 86_400
    )
    parked = steps.c.state == "parked", steps.c.job.in_(sa.select(jobs.c.number).where(old))
    _delete(database, steps, *parked, rows=20)
    _delete_results(database, old | results.DISCARDED)
    _delete(database, jobs, old)
    kept = min(job_days * 86_400, RECEIPT_SECONDS)
    _delete(database, schema.receipts, schema.receipts.c.created < time() - kept)
    e = schema.erasures.c
    earlier_work = sa.exists().where(steps.c.collection_id == e.collection_id, steps.c.job < e.job)
    _delete(database, schema.erasures, ~earlier_work)


def _sweep_withdrawals(database: Database) -> None:
    due = withdrawals.c.created < time() - WITHDRAWAL_SECONDS
    with database.read() as connection:
        found = connection.scalars(sa.select(withdrawals.c.collection_id).where(due).distinct())
        concerned = found.all()
    for collection in concerned:
        results.carry_out_withdrawals(database, collection)


def _sweep_insights(database: Database) -> None:
    first = InsightsRequest(days=KEPT_DAYS).first_day()
    _delete(database, schema.insights, schema.insights.c.day < first)


def sweep(database: Database, job_days: float) -> None:
    _sweep_collections(database)
    _sweep_files(database)
    _expire_events(database)
    _sweep_tombstones(database)
    _sweep_rating_tombstones(database)
    _sweep_jobs(database, job_days)
    _sweep_withdrawals(database)
    _sweep_insights(database)
    with database.read() as connection:
        busy = connection.scalar(sa.select(steps.c.id).where(steps.c.state != "parked").limit(1))
    if busy is None:  # work in hand would soon need the pages again
        database.shrink()
