"""The log of events.

An import comes in the order of its users, so each step writes to one stretch of the table. In an
index of times, though, its rows would lie far apart, and SQLite would rewrite a page for each. So
there the events of a large step are a *run* of their own, and a listing by time merges the runs.
"""

from collections.abc import Sequence
from operator import countOf, itemgetter
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from senserec.api.events import shown_event
from senserec.events import Event
from senserec.storage.schema import events
from senserec.storage.statements import rows_at, upsert

_c = events.c
_FIELDS = "write", "user", "document", "type", "timestamp", "timing", "value", "visit", "answer"
_REQUIRED = _FIELDS.index("value")
# These name no table, so that a query can name it together with its index.
_BARE = {column.name: sa.column(column.name, column.type) for column in _c}
_EVENT, _ORDER = [_BARE[name] for name in _FIELDS], (_BARE["timestamp"], _BARE["write"])
RUN_ROWS = 1_000  # fewer events than this go into run 0, as all do on PostgreSQL

Place = tuple[float, int]  # an event's time and write number, which order the log


def add(connection: Connection, collection: int, new: Sequence[Event]) -> None:
    """Give them in the order of their users."""
    # Columns that no row fills are left out, since a None costs the driver more than a number.
    optional = range(_REQUIRED, len(_FIELDS))
    filled = (at for at in optional if countOf(map(itemgetter(at), new), None) < len(new))
    places = [*range(_REQUIRED), *filled]
    run = new[0][0] if len(new) >= RUN_ROWS and connection.dialect.name == "sqlite" else 0
    rows, names = [*map(itemgetter(*places), new)], [_FIELDS[at] for at in places]
    upsert(connection, events, rows, "", names, collection_id=collection, run=run)


def _by_time(connection: Connection, collection: int) -> sa.Select:
    """All the collection's events, such that each run is read only as far as a limit needs."""
    query = sa.select(*_EVENT).where(_BARE["collection_id"] == collection)
    if connection.dialect.name != "sqlite":
        return query.select_from(events).where(_BARE["run"] == 0)
    other = events.alias().c
    first = sa.select(sa.func.min(other.run).label("run")).where(other.collection_id == collection)
    runs = first.cte(recursive=True, nesting=True)
    following = first.where(other.run > runs.c.run).scalar_subquery()
    runs = runs.union_all(sa.select(following).where(runs.c.run.is_not(None)))
    indexed = sa.text("events INDEXED BY events_by_time")
    return query.select_from(indexed).where(_BARE["run"].in_(sa.select(runs.c.run)))


def of_pairs(
    connection: Connection, collection: int, pairs: Sequence[tuple[str, str]]
) -> list[Event]:
    """All the events of each (user, document)."""
    return rows_at(connection, events, _FIELDS, collection, pairs)


def remove_earlier(
    connection: Connection, collection: int, write: int, user: str, document: str | None = None
) -> list[Event]:
    """A user's events that were accepted before `write`, or those of them with one document."""
    gone = events.delete().where(_c.collection_id == collection, _c.user == user, _c.write < write)
    gone = gone if document is None else gone.where(_c.document == document)
    return [tuple(row) for row in connection.execute(gone.returning(*_c[_FIELDS]))]


def oldest(connection: Connection, collection: int) -> Place | None:
    row = connection.execute(_by_time(connection, collection).order_by(*_ORDER).limit(1)).first()
    return (row.timestamp, row.write) if row else None


def remove_oldest(connection: Connection, collection: int, before: float, most: int) -> list[Event]:
    old = _by_time(connection, collection).where(_BARE["timestamp"] < before)
    if found := connection.execute(old.order_by(*_ORDER).limit(most)).all():
        same = (column == sa.bindparam(f"own_{column.name}") for column in _c[_FIELDS[:3]])
        keys = [{f"own_{name}": row._mapping[name] for name in _FIELDS[:3]} for row in found]
        connection.execute(events.delete().where(_c.collection_id == collection, *same), keys)
    return [tuple(row) for row in found]


def page(
    connection: Connection,
    collection: int,
    only: dict[str, str],
    after: Place | None,
    limit: int,
    newest_first: bool,
) -> tuple[list[dict[str, Any]], Place | None]:
    """Events as the API shows them, and the last one's place if more may follow."""
    if "user" in only:  # a user's are few, and are found by the primary key
        query = sa.select(*_EVENT).select_from(events).where(_BARE["collection_id"] == collection)
    else:
        query = _by_time(connection, collection)
    query = query.where(*(_BARE[name] == value for name, value in only.items()))
    if after:
        place = sa.tuple_(*_ORDER)
        query = query.where(place < after if newest_first else place > after)
    query = query.order_by(*(column.desc() if newest_first else column for column in _ORDER))
    rows = connection.execute(query.limit(limit)).all()
    last = (rows[-1].timestamp, rows[-1].write) if len(rows) == limit else None
    return [shown_event(tuple(row)) for row in rows], last
