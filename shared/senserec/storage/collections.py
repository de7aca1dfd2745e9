"""Collections, and the indexes that serve them."""

import time
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, Row

from senserec.api.settings import Settings
from senserec.errors import not_found
from senserec.lexicon import load_pack
from senserec.lexicon.usage import used_version
from senserec.storage.schema import collections, indexes

# Raise it when segments change their meaning or layout: collections are then reindexed.
INDEX_FORMAT = 2

_VERSIONS = indexes.c["version", "models_version", "trained_version"]
_HEADS = sa.select(collections, *_VERSIONS).join(indexes, indexes.c.id == collections.c.index_id)
_BY_NAME = _HEADS.where(collections.c.name == sa.bindparam("name"))
_BY_ID = _HEADS.where(collections.c.id == sa.bindparam("id"))
_LOCK = sa.select(collections).where(collections.c.id == sa.bindparam("id")).with_for_update()
_INDEX = sa.select(indexes).where(indexes.c.id == sa.bindparam("id"))
_CHANGE = collections.update().where(collections.c.id == sa.bindparam("which"))
_CHANGE_INDEX = indexes.update().where(indexes.c.id == sa.bindparam("which"))
_COUNT_DOCUMENTS = _CHANGE.values(
    document_count=collections.c.document_count + sa.bindparam("gain")
)
_COUNT_FEEDBACK = _CHANGE.values(
    feedback_version=collections.c.feedback_version + 1,
    rating_count=collections.c.rating_count + sa.bindparam("ratings"),
    view_count=collections.c.view_count + sa.bindparam("views"),
    user_count=collections.c.user_count + sa.bindparam("users"),
).returning(collections.c.feedback_version)


def find(connection: Connection, name: str) -> Row:
    """The collection, with its index's `version`, `models_version` and `trained_version`."""
    if (head := connection.execute(_BY_NAME, {"name": name}).first()) is None:
        raise not_found("collection", name)
    return head


def by_id(connection: Connection, collection: int) -> Row:
    return connection.execute(_BY_ID, {"id": collection}).one()


def with_index(connection: Connection, collection: int, index: int) -> Row:
    """As `by_id` will give it once this index has replaced the one that serves."""
    own = (column for column in collections.c if column.name != "index_id")
    query = sa.select(*own, indexes.c.id.label("index_id"), *_VERSIONS)
    query = query.join_from(collections, indexes, indexes.c.id == index)
    return connection.execute(query.where(collections.c.id == collection)).one()


def name_of(connection: Connection, collection: int) -> str | None:
    """None once it has been deleted, even if another has taken its name."""
    return connection.scalar(sa.select(collections.c.name).where(collections.c.id == collection))


def exists(connection: Connection, collection: int) -> bool:
    return name_of(connection, collection) is not None


def ids_of(names: Sequence[str]) -> sa.Select:
    return sa.select(collections.c.id).where(collections.c.name.in_(names))


def listing(connection: Connection) -> list[Row]:
    return list(connection.execute(_HEADS.where(collections.c.name.is_not(None)).order_by("name")))


def lock(connection: Connection, collection: int) -> Row | None:
    """Every transaction that changes a collection starts here, so none can deadlock another,
    and numbers taken under the lock become visible in order. None if it has been deleted."""
    row = connection.execute(_LOCK, {"id": collection}).first()
    return row if row is not None and row.name is not None else None


def lock_named(connection: Connection, name: str) -> Row:
    if (row := lock(connection, find(connection, name).id)) is None:
        raise not_found("collection", name)
    return row


def change(connection: Connection, collection: int, **values: Any) -> None:
    connection.execute(_CHANGE, {"which": collection, "changed": time.time(), **values})


def count_documents(connection: Connection, collection: int, gain: int) -> None:
    connection.execute(_COUNT_DOCUMENTS, {"which": collection, "gain": gain})


def count_feedback(connection: Connection, collection: int, **gains: int) -> int:
    """Add the gains in `ratings`, `views` and `users`. Returns the new `feedback_version`."""
    asked = {"which": collection, "changed": time.time(), **gains}
    return connection.execute(_COUNT_FEEDBACK, asked).scalar_one()


def index_row(connection: Connection, index: int) -> Row:
    return connection.execute(_INDEX, {"id": index}).one()


def change_index(connection: Connection, index: int, **values: Any) -> None:
    connection.execute(_CHANGE_INDEX, {"which": index, **values})


def is_readable(connection: Connection, index: int) -> bool:
    return index_row(connection, index).format == INDEX_FORMAT


def is_current(index: Row) -> bool:
    pack = used_version(load_pack(), index.settings["wsd"])
    return (index.pack, index.format) == (pack, INDEX_FORMAT)


def add_index(connection: Connection, collection: int, settings: Settings) -> int:
    insert = indexes.insert().values(
        collection_id=collection,
        settings=settings.model_dump(),
        pack=used_version(load_pack(), settings.wsd),
        format=INDEX_FORMAT,
    )
    return connection.execute(insert.returning(indexes.c.id)).scalar_one()


def create(connection: Connection, name: str, settings: Settings) -> None:
    insert = collections.insert().values(name=name, settings=settings.model_dump())
    collection = connection.execute(insert.returning(collections.c.id)).scalar_one()
    change(connection, collection, index_id=add_index(connection, collection, settings))
