"""Keys for named collections. Only the admin key manages them."""

from typing import Any, Literal

from flask import Response
from pydantic import BaseModel, Field, model_validator

from senserec.api.fields import Id, Name
from senserec.api.tokens import Scope
from senserec.storage import collections, keys
from senserec_gateway.access import caller, needs
from senserec_gateway.backend import backend
from senserec_gateway.shapes import Items, Open, blueprint
from senserec_gateway.visitors.tokens import scope_in

routes = blueprint("keys", "/v1/keys")


class NewKey(Scope):
    role: Literal["read", "feedback", "write", "public"]
    collections: list[Name] = Field(min_length=1, max_length=1_000)
    name: Id | None = None

    @model_validator(mode="after")
    def _scoped_if_public(self) -> "NewKey":
        if self.role == "public" and len(self.collections) > 1:
            raise ValueError("a public key is for one collection")
        if self.role != "public" and self.model_fields_set & Scope.model_fields.keys():
            raise ValueError("`filter`, `fields` and `searchable` are for a public key or a token")
        return self


class OneKey(BaseModel):
    id: Id


@routes.post("", responses={201: Open})
def create_key(body: NewKey) -> tuple[dict[str, Any], int]:
    """Make a key. It is shown this once, and stored as a hash."""
    with backend().database.write() as connection:
        scope = None
        if body.role == "public":
            scope = scope_in(collections.find(connection, body.collections[0]), body)
        return keys.create(connection, body.name or "", body.role, body.collections, scope), 201


@routes.get("", responses={200: Items})
def list_keys() -> dict[str, Any]:
    """List the keys, without their secrets."""
    with backend().database.read() as connection:
        return {"items": keys.listing(connection)}


@routes.get("/current", responses={200: Open})
@needs("jobs")
def current_key() -> dict[str, Any]:
    """The role of the key that asks, and its collections. The admin's are null, for all."""
    return {"id": caller().key, "role": caller().role, "collections": caller().collections}


@routes.delete("/<id>", responses={204: None})
def revoke_key(path: OneKey) -> Response:
    """Revoke a key and its tokens, on every gateway at once."""
    with backend().database.write() as connection:
        keys.revoke(connection, path.id)
    backend().outlast_memories()
    return Response(status=204)
