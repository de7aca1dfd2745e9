"""Changes to a collection as a whole: its settings, its reindexing and its deletion."""

from typing import Any

from sqlalchemy import Connection, Row

from senserec.api.settings import Settings
from senserec.errors import Problem
from senserec.ledger import control, jobs, steps
from senserec.ledger.intake import one_row
from senserec.storage import collections, ratings


def reindex(connection: Connection, collection: Row, settings: Settings) -> list[str]:
    """Make the index agree with `settings`. The old one serves until the new one is whole."""
    control.abandon(
        connection, collection.id, "superseded", "The settings changed again.", "reindex"
    )
    serving = collections.index_row(connection, collection.index_id)
    if collections.is_current(serving) and settings.indexes_like(Settings(**serving.settings)):
        collections.change(connection, collection.id, next_index_id=None)
        return steps.release_held(connection, collection.id)
    index = collections.add_index(connection, collection.id, settings)
    if serving.version == 0:
        collections.change(connection, collection.id, index_id=index, next_index_id=None)
        return steps.release_held(connection, collection.id)
    collections.change(connection, collection.id, next_index_id=index)
    return jobs.accept(
        connection, collection, "reindex", one_row("scan"), index_id=index, bulk=True
    )[1]


def check_scale(connection: Connection, collection: int, old: Settings, new: Settings) -> None:
    """Raise Problem if a new scale does not hold the stored ratings."""
    if new.ratings != old.ratings:
        low, high = ratings.extremes(connection, collection)
        if low is not None and high is not None:
            new.scale.require(low, high)


def update(connection: Connection, collection: Row, given: dict[str, Any]) -> list[str]:
    """Change the settings in `given` and keep the others. Needs the collection's lock."""
    old = Settings(**collection.settings)
    new, version = old.changed(given), collection.feedback_version
    if new.ratings != old.ratings:
        if old.ratings and jobs.is_open(connection, collection.id, "ratings"):
            detail = "Ratings are still going in. Change the scale when their jobs are done."
            raise Problem("scale_in_use", detail, 409)
        check_scale(connection, collection.id, old, new)
        version += 1
    version += new.events != old.events
    if new.pool != old.pool:
        steps.move_to_pool(connection, collection.id, old.pool, new.pool)
    collections.change(
        connection, collection.id, settings=new.model_dump(), feedback_version=version
    )
    stalled = collection.next_index_id and not jobs.is_open(connection, collection.id, "reindex")
    return [] if new.indexes_like(old) and not stalled else reindex(connection, collection, new)


def delete(connection: Connection, collection: Row) -> None:
    """Free the name at once. The scheduler sweeps the rows away, a few at a time."""
    control.abandon(connection, collection.id, "collection_deleted", "The collection was deleted.")
    collections.change(connection, collection.id, name=None, next_index_id=None)
