"""Previews of imports."""

from typing import Any, Literal

from senserec_gateway.access import needs
from senserec_gateway.bodies import upload_body
from senserec_gateway.previewing import Previewing, preview
from senserec_gateway.shapes import InCollection, Open, blueprint

routes = blueprint("previews")


class OfKind(InCollection):
    kind: Literal["documents", "ratings", "events"]


@routes.post("/preview/<kind>", request_body=upload_body({}), responses={200: Open})
@needs("write")
def preview_import(path: OfKind, query: Previewing) -> dict[str, Any]:
    """Say how these rows are read and what importing them would change. Nothing is written."""
    return preview(path.collection, path.kind, query)
