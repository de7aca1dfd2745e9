"""Backups. One is a SQLite database, whatever it was made from, so the migrations upgrade it."""

import shutil
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from senserec.errors import Problem
from senserec.storage import collections, schema
from senserec.storage.database import Database

# Rows to fetch at a time: few where one may be large.
_FETCH = {"file_parts": 1, "payloads": 20, "profiles": 100, "insights": 100, "documents": 100}
_COUNTERS = schema.collections, schema.indexes, schema.jobs, schema.steps


def _living(table: sa.Table) -> Any:
    """Leaves out what only waits to be swept away."""
    c = schema.collections.c
    ids = sa.select(c.id).where(c.name.is_not(None)).correlate(None)
    indexes = sa.union(ids.with_only_columns(c.index_id), ids.with_only_columns(c.next_index_id))
    if table is schema.collections:
        return c.name.is_not(None)
    if table is schema.indexes:
        return table.c.id.in_(indexes)
    if table is schema.results:
        return table.c.job.in_(sa.select(schema.jobs.c.number).where(_living(schema.jobs)))
    if table is schema.receipts:
        return sa.false()  # they name collections by ids that a restore changes
    if "collection_id" in table.c:
        return table.c.collection_id.in_(ids)
    return table.c.index_id.in_(indexes) if "index_id" in table.c else sa.true()


def _copy(source: Connection, target: Connection, shift: Callable[[sa.Column[Any]], int]) -> None:
    target.execute(schema.secrets.delete())  # a database has its own from the start
    for table in schema.metadata.sorted_tables:
        kept = (c for c in table.c if c is not schema.events.c.run)  # PostgreSQL has no runs
        columns = [(c + shift(c)).label(c.name) if shift(c) else c for c in kept]
        query = sa.select(*columns).where(_living(table))
        rows = source.execute(query.execution_options(yield_per=_FETCH.get(table.name, 5_000)))
        for chunk in rows.mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in chunk])


def back_up(database: Database, path: Path) -> None:
    """Everything as it was at one moment, with the writes that were accepted and not yet done."""
    with TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder) / "backup.db"
        draft.touch(mode=0o600)
        with closing(Database(f"sqlite:///{draft}")) as copy:
            copy.migrate()
            with copy.read() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=DELETE")  # one file
            with database.snapshot() as source, copy.write() as target:
                _copy(source, target, lambda _: 0)
        draft.replace(path)


def _make_room(connection: Connection, replace: bool) -> dict[sa.Table, int]:
    """Return how far to shift ids, so that no running replica mistakes them for ones it holds."""
    if connection.dialect.name != "sqlite":
        connection.exec_driver_sql("LOCK TABLE collections, steps, jobs IN EXCLUSIVE MODE")
    if collections.listing(connection) and not replace:
        detail = "The database already holds collections. Add --replace to discard them."
        raise Problem("not_empty", detail, 409)
    connection.execute(schema.collections.update().values(name=None, next_index_id=None))
    for table in (schema.steps, schema.jobs, schema.receipts, schema.keys):
        connection.execute(table.delete())
    # A deleted collection with an index takes the next id of each, and is swept away later.
    marker = schema.collections.insert().values(settings={}).returning(schema.collections.c.id)
    collection = connection.execute(marker).scalar_one()
    index = schema.indexes.insert().values(collection_id=collection, settings={}, pack="", format=0)
    last_index = connection.execute(index.returning(schema.indexes.c.id)).scalar_one()
    return {schema.collections: collection, schema.indexes: last_index}


def _raise_counters(connection: Connection) -> None:
    """New writes must be numbered above every restored one, whose job may have been pruned."""
    numbered = schema.documents.c.write, schema.ratings.c.write, schema.events.c.write
    last_write = max(
        connection.scalar(sa.select(sa.func.max(c))) or 0
        for c in (*numbered, schema.preferences.c.write)
    )
    named_jobs = [
        connection.scalar(sa.select(sa.func.max(table.c.job))) or 0
        for table in (schema.erasures, schema.withdrawals)
    ]
    for table in _COUNTERS:
        [key] = table.primary_key
        top = connection.scalar(sa.select(sa.func.max(key))) or 1
        if table is schema.jobs:
            top = max(top, last_write >> schema.ROW_BITS, *named_jobs)
        if connection.dialect.name == "sqlite":
            held = sa.text("DELETE FROM sqlite_sequence WHERE name = :name RETURNING seq")
            top = max([top, *connection.scalars(held, {"name": table.name})])
            connection.exec_driver_sql(
                "INSERT INTO sqlite_sequence VALUES (?, ?)", (table.name, top)
            )
        else:
            sequence = sa.func.pg_get_serial_sequence(table.name, key.name)
            connection.execute(
                sa.select(
                    sa.func.setval(sequence, sa.func.greatest(top, sa.func.nextval(sequence)))
                )
            )


def restore(database: Database, path: Path, replace: bool = False) -> None:
    """In one transaction: reads go on as before until it commits, and writes wait for it."""
    refusal = Problem("not_a_backup", f"{path} is not a whole backup made by `senserec backup`.")
    with (
        TemporaryDirectory() as folder,
        closing(
            Database(f"sqlite:///{shutil.copyfile(path, Path(folder) / 'backup.db')}")
        ) as saved,
    ):
        try:
            with saved.read() as connection:
                sound = connection.exec_driver_sql("PRAGMA quick_check").scalar() == "ok"
            if not sound or saved.revision() is None:
                raise refusal
        except sa.exc.DatabaseError:
            raise refusal from None
        saved.migrate()
        with saved.snapshot() as source, database.write(patient=True) as target:
            by = _make_room(target, replace)
            named = {"collection_id": by[schema.collections]}
            named |= dict.fromkeys(("index_id", "next_index_id"), by[schema.indexes])
            _copy(
                source,
                target,
                lambda c: by.get(c.table, 0) if c.name == "id" else named.get(c.name, 0),
            )
            _raise_counters(target)
