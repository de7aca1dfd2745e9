"""The counts of answers: one row for each collection, day and placement."""

from collections.abc import Container, Iterable, Iterator
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from senserec.insights.answer_ids import lowest_id
from senserec.insights.counts import Counts, Key
from senserec.storage import collections
from senserec.storage.schema import events, insights
from senserec.storage.statements import replacing, upsert

# A page may name any placement. Once a day has this many, only known ones are added to it.
MOST_PLACEMENTS = 50

c = insights.c
_DAY = c.collection_id == sa.bindparam("collection"), c.day == sa.bindparam("day")
_NAMES = sa.select(c.placement).where(*_DAY)
_CONTENT = sa.select(c.content).where(*_DAY, c.placement == sa.bindparam("placement"))


def add(
    connection: Connection, collection: int, more: dict[Key, Counts], reads: Container[str]
) -> None:
    """In a transaction. The names of `reads` are known placements, as the stored ones are."""
    if (row := collections.lock(connection, collection)) is None:
        return
    names = {
        day: set(connection.scalars(_NAMES, {"collection": collection, "day": day}))
        for day in {day for day, _ in more}
    }
    rows = []
    for (day, placement), later in more.items():
        is_known = placement in reads or placement in row.settings.get("placements", ())
        if placement in names[day]:
            key = {"collection": collection, "day": day, "placement": placement}
            counts = Counts.unpacked(connection.execute(_CONTENT, key).scalar_one())
        elif is_known or len(names[day]) < MOST_PLACEMENTS:
            counts = Counts()
            names[day].add(placement)
        else:
            continue
        counts.add(later)
        counts.trim()
        rows.append((collection, day, placement, counts.packed()))
    upsert(connection, insights, rows, replacing("content"))


def since(connection: Connection, collection: int, day: int) -> Iterator[tuple[Key, Counts]]:
    query = sa.select(*c["day", "placement", "content"])
    for row in connection.execute(query.where(c.collection_id == collection, c.day >= day)):
        yield (row.day, row.placement), Counts.unpacked(row.content)


def reactions(connection: Connection, collection: int, day: int) -> Iterable[Any]:
    """The clicks and purchases that name an answer of that day or a later one, by answer."""
    e = events.c
    query = sa.select(e.answer, e.type, e.document, e.value).order_by(e.answer)
    wanted = e.collection_id == collection, e.answer >= lowest_id(day)
    query = query.where(*wanted, e.type.in_(["click", "purchase"]))
    return connection.execute(query.execution_options(yield_per=5_000))
