"""Ratings and views."""

from typing import Any, Literal

from flask import Response
from pydantic import Field, model_validator

from senserec.api.fields import Id, Strict
from senserec.storage import collections, ratings
from senserec_gateway.access import needs
from senserec_gateway.backend import backend
from senserec_gateway.bodies import Upload, upload_body
from senserec_gateway.shapes import InCollection, Items, Job, Paging, blueprint
from senserec_gateway.writes import submit_one, submit_rows

routes = blueprint("ratings")
RATING = {
    "required": ["user", "document"],
    "properties": {
        "user": {"type": "string"},
        "document": {"type": "string"},
        "rating": {"type": "number", "description": "Without it, the row is a view."},
        "timestamp": {"anyOf": [{"type": "number"}, {"type": "string", "format": "date-time"}]},
    },
}


class RatingListing(Paging):
    user: Id | None = None
    document: Id | None = None
    after_user: Id | None = Field(None, description="With `after_document`, the last row seen.")
    after_document: Id | None = None
    order: Literal["id", "newest"] = Field("id", description="`newest` needs `user`.")

    @model_validator(mode="after")
    def _one_user_if_newest(self) -> "RatingListing":
        if self.order == "newest" and (not self.user or self.after_user or self.after_document):
            raise ValueError("`order=newest` needs `user`, and is paged with `offset`")
        return self


class Pair(Strict):
    user: Id
    document: Id


@routes.post("/ratings", request_body=upload_body(RATING), responses={202: Job})
@needs("feedback")
def add_ratings(path: InCollection, query: Upload) -> Response:
    """Add ratings and views. A document need not be there yet."""
    return submit_rows(path.collection, "ratings", query)


@routes.get("/ratings", responses={200: Items})
@needs("read")
def list_ratings(path: InCollection, query: RatingListing) -> dict[str, Any]:
    """List ratings and views by user and document, or read one by naming both."""
    only = query.model_dump(include={"user", "document"}, exclude_none=True)
    after = query.after_user or "", query.after_document or ""
    with backend().database.read() as connection:
        head = collections.find(connection, path.collection)
        asked = only, after, query.offset, query.limit, query.order == "newest"
        return {"items": ratings.page(connection, head.id, *asked)}


@routes.delete("/ratings", responses={202: Job})
@needs("write")
def delete_rating(path: InCollection, query: Pair) -> Response:
    """Delete a user's rating of a document, and their events with it."""
    return submit_one(path.collection, "delete_ratings", query.user, query.document)
