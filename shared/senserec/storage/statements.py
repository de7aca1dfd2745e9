"""Statements on many rows at once, each written as suits SQLite and PostgreSQL."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import chain, islice
from operator import iadd, itemgetter
from typing import Any

import orjson
import sqlalchemy as sa
from sqlalchemy import Connection

from senserec import limits

IN_LIST = 5_000  # well under either database's limit on parameters
INSERTED = 100  # rows in one of SQLite's statements
LOOKED_UP = 500  # keys in a statement: few enough that most are full, and SQLite reuses its plan


def in_lists(values: Sequence[Any], size: int = IN_LIST) -> Iterator[list[Any]]:
    remaining = iter(values)
    while chunk := list(islice(remaining, size)):
        yield chunk


def _from_json(connection: Connection, columns: Iterable[sa.Column[Any]], more: str = "") -> str:
    """For PostgreSQL, a SELECT of the rows in one parameter: a JSON array of arrays."""
    cells = ", ".join(
        f"CAST(cells ->> {n} AS {column.type.as_generic().compile(connection.dialect)})"
        f" AS column{n + 1}"
        for n, column in enumerate(columns)
    )
    return f"SELECT {cells}{more} FROM jsonb_array_elements(CAST(%s AS jsonb)) AS cells"


def _quoted(columns: Iterable[sa.Column[Any]]) -> str:
    return ", ".join(f'"{column.name}"' for column in columns)


def upsert(
    connection: Connection,
    table: sa.Table,
    rows: list[tuple[Any, ...]],
    update: str,
    names: Sequence[str] = (),
    **shared: int,
) -> None:
    """Insert rows, in order; one that is there already gets `SET <update>`, if there is one.

    A row holds every column, or those in `names`; `shared` gives others for all rows. The rows go
    straight to the driver, since SQLAlchemy would spend more on each than SQLite.
    """
    columns = [table.c[name] for name in names] or [*table.c]
    sqlite = connection.dialect.name == "sqlite"
    # An error undoes the whole transaction, so SQLite need not copy pages to undo one statement.
    listed = _quoted([*columns, *(table.c[name] for name in shared)])
    insert = f"INSERT {'OR FAIL' * sqlite} INTO {table.name} ({listed})"
    constants = "".join(f", {value:d}" for value in shared.values())
    otherwise = f"ON CONFLICT ({_quoted(table.primary_key)}) DO "
    otherwise += f"UPDATE SET {update}" if update else "NOTHING"
    if not sqlite and len(rows) > 1 and not any(map(is_blob, columns)):
        # PostgreSQL spends more on planning a statement than on a small row, so one statement
        # takes them all. It may change a row only once, so repeats of a key are left for later.
        key_of = itemgetter(*(n for n, column in enumerate(columns) if column.primary_key))
        firsts, repeats = dict[Any, int](), []
        for place, row in enumerate(rows):
            if firsts.setdefault(key_of(row), place) != place:
                repeats.append(row)
        together = orjson.dumps([rows[place] for place in firsts.values()]).decode()
        source = _from_json(connection, columns, constants)
        connection.exec_driver_sql(f"{insert} {source} {otherwise}", (together,))
        rows = repeats
    marks = ", ".join(["?" if sqlite else "%s"] * len(columns)) + constants
    if sqlite and (whole := len(rows) - len(rows) % INSERTED):
        # SQLite applies a statement's rows in order, and starts one for what a row costs.
        runs: list[Any] = [
            tuple(reduce(iadd, rows[at : at + INSERTED], [])) for at in range(0, whole, INSERTED)
        ]
        values, rows = ", ".join([f"({marks})"] * INSERTED), rows[whole:]
        connection.exec_driver_sql(f"{insert} VALUES {values} {otherwise}", runs)
    if rows:
        connection.exec_driver_sql(f"{insert} VALUES ({marks}) {otherwise}", rows)


def is_blob(column: sa.Column[Any]) -> bool:
    return isinstance(column.type, sa.LargeBinary)


def _asking(
    connection: Connection, table: sa.Table, collection: int, keys: Sequence[tuple[str, ...]]
) -> Iterator[tuple[str, str, tuple[Any, ...]]]:
    """For each run of keys: a table of them, the condition that a row has one, and parameters."""
    for chunk in in_lists(keys, LOOKED_UP):
        columns = [*table.primary_key][1 : 1 + len(chunk[0])]
        same = " AND ".join(f'"{c.name}" = asked.column{n}' for n, c in enumerate(columns, 1))
        if connection.dialect.name == "sqlite":
            marks = f"({', '.join('?' * len(columns))})"
            source, given = f"VALUES {', '.join([marks] * len(chunk))}", tuple(chain(*chunk))
        else:
            source, given = _from_json(connection, columns), (orjson.dumps(chunk).decode(),)
        yield f"({source}) AS asked", f"collection_id = {collection:d} AND {same}", given


def look_up(
    connection: Connection,
    table: sa.Table,
    value: str,
    collection: int,
    keys: Sequence[tuple[str, ...]],
) -> dict[tuple[str, ...], Any]:
    """The SQL expression `value` in each row that is there, by the rest of its primary key.

    Each key has a subquery of its own, so no planner can choose to scan the collection instead.
    """
    values: list[Any] = []
    for asked, same, given in _asking(connection, table, collection, keys):
        query = f"SELECT (SELECT {value} FROM {table.name} WHERE {same}) FROM {asked}"
        values += connection.exec_driver_sql(query, given).scalars().all()
    return {key: found for key, found in zip(keys, values, strict=True) if found is not None}


def rows_at(
    connection: Connection,
    table: sa.Table,
    names: Sequence[str],
    collection: int,
    keys: Sequence[tuple[str, ...]],
) -> list[Any]:
    """These columns of the rows whose primary key, after the collection, starts with a key.

    The joins are written so that neither planner can choose to scan the collection instead.
    """
    listed, rows = _quoted(table.c[name] for name in names), list[Any]()
    for asked, same, given in _asking(connection, table, collection, keys):
        if connection.dialect.name == "sqlite":
            joined = f"CROSS JOIN {table.name} ON {same}"
        else:
            joined = f", LATERAL (SELECT * FROM {table.name} WHERE {same} OFFSET 0) AS found"
        with connection.exec_driver_sql(f"SELECT {listed} FROM {asked} {joined}", given) as result:
            rows += result.cursor.fetchall()
    return rows


def delete_some(connection: Connection, table: sa.Table, most: int, *where: Any) -> Sequence[Any]:
    """Delete up to `most` rows that meet the conditions, and return their primary keys."""
    key = [*table.primary_key]
    some = sa.select(*key).where(*where).limit(most)
    if connection.dialect.name != "sqlite":
        # If PostgreSQL has to wait for a row, it checks only the outer conditions on the row as it
        # is afterwards. Without them, a document that has just replaced its tombstone would go.
        chosen = sa.tuple_(*key).in_(some.correlate(None))
        return connection.execute(table.delete().where(chosen, *where).returning(*key)).all()
    # Given such a list of keys, SQLite seeks by their first column alone and scans a collection.
    if found := connection.execute(some).all():
        same = " AND ".join(f'"{column.name}" = ?' for column in key)
        connection.exec_driver_sql(f"DELETE FROM {table.name} WHERE {same}", [*map(tuple, found)])
    return found


def replacing(*columns: str) -> str:
    return ", ".join(f'"{name}" = excluded."{name}"' for name in columns)


def filling_page(sized: Iterable[Sequence[Any]]) -> list[Any]:
    """The keys of (key, size) rows, until a page's bytes are used up."""
    keys, room = [], limits.PAGE_BYTES
    for key, size in sized:
        if room > 0:
            keys.append(key)
        room -= size
    return keys
