"""Collections and their settings."""

from contextlib import suppress
from typing import Any

from flask import Response
from sqlalchemy import Row
from sqlalchemy.exc import IntegrityError

from senserec.api.settings import Settings
from senserec.encoding.network import require_model
from senserec.errors import Problem
from senserec.ledger import settings
from senserec.storage import collections, keys
from senserec_gateway.access import caller, needs, require
from senserec_gateway.backend import backend
from senserec_gateway.shapes import Collection, InCollection, Items, Job, blueprint
from senserec_gateway.writes import submit_one

routes = blueprint("collections", "/v1/collections")


def _describe(head: Row) -> dict[str, Any]:
    counts = {
        "documents": head.document_count,
        "ratings": head.rating_count,
        "views": head.view_count,
        "users": head.user_count,
    }
    state = {"counts": counts, "reindexing": head.next_index_id is not None}
    return {"name": head.name} | Settings(**head.settings).model_dump() | state


@routes.get("", responses={200: Items})
@needs("read")
def list_collections() -> dict[str, Any]:
    """List the collections that the key may see."""
    with backend().database.read() as connection:
        heads = [head for head in collections.listing(connection) if caller().sees(head.name)]
        return {"items": [_describe(head) for head in heads]}


@routes.get("/<collection>", responses={200: Collection})
@needs("read")
def get_collection(path: InCollection) -> dict[str, Any]:
    """Read a collection's settings and counts."""
    with backend().database.read() as connection:
        return _describe(collections.find(connection, path.collection))


@routes.put("/<collection>", responses={200: Collection})
@needs("write")
def put_collection(path: InCollection, body: Settings) -> dict[str, Any]:
    """Create a collection, or change the settings that the body names."""
    database = backend().database
    require_model(body)
    # Another gateway may create it at the same moment.
    with suppress(IntegrityError), database.write() as connection:
        try:
            collections.find(connection, path.collection)
        except Problem:
            if body.pool:
                require("admin")
            collections.create(connection, path.collection, body)
    with database.write() as connection:
        given, collection = body.given(), collections.lock_named(connection, path.collection)
        if moves := "pool" in given and body.pool != collection.settings.get("pool"):
            require("admin")  # a pool may be set aside for another key's collections
        rings = settings.update(connection, collection, given)
    backend().broker.ring(rings)
    if moves:
        backend().outlast_memories()
    return get_collection(path)


@routes.delete("/<collection>", responses={204: None})
def delete_collection(path: InCollection) -> Response:
    """Delete a collection with all that it holds, and take it out of every key."""
    with backend().database.write() as connection:
        settings.delete(connection, collections.lock_named(connection, path.collection))
        had_keys = keys.withdraw_from(connection, path.collection)
    if had_keys:
        backend().outlast_memories()
    return Response(status=204)


@routes.post("/<collection>/train", responses={202: Job})
@needs("write")
def train(path: InCollection) -> Response:
    """Fit the collection-wide models, once earlier jobs are done."""
    return submit_one(path.collection, "train")
