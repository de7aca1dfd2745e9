"""Tokens, which a site's server makes for its pages."""

from typing import Any

from pydantic import BaseModel

from senserec.api.tokens import NewToken
from senserec.storage import collections
from senserec_gateway.access import caller, needs
from senserec_gateway.backend import backend
from senserec_gateway.shapes import InCollection, blueprint
from senserec_gateway.visitors import tokens

routes = blueprint("tokens")


class Token(BaseModel):
    token: str
    expires_in: int
    fields: list[str]
    searchable: list[str]


@routes.post("/tokens", responses={200: Token})
@needs("read")
def create_token(path: InCollection, body: NewToken) -> tuple[dict[str, Any], dict[str, str]]:
    """Make a token for one visitor's page. It sends feedback only if this key may."""
    with backend().database.read() as connection:
        collection = collections.find(connection, path.collection)
    return tokens.issue(caller().key, collection, body), {"Cache-Control": "no-store"}
