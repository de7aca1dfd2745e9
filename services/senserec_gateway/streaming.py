"""Telling the requests that can join the stream: a few events or views, all of them sound."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection

from senserec.api.events import EventCheck
from senserec.api.rows import check_rating
from senserec.api.settings import DEFAULT_SCALE, event_weights_in
from senserec.events import VIEW
from senserec.ledger import stream
from senserec.ledger.intake import SMALL_BYTES, is_bulk
from senserec.storage import collections
from senserec_gateway.backend import backend
from senserec_gateway.lean import this_request


def _check_view(row: Any) -> tuple[Any, ...]:
    user, document, rating, moment = check_rating(row, DEFAULT_SCALE)
    if rating is not None:
        raise ValueError("it is no view")
    return user, document, VIEW, moment, None, None, None


def _event_check(connection: Connection, name: str) -> Callable[[Any], tuple[Any, ...]]:
    return EventCheck(event_weights_in(collections.find(connection, name).settings))


def live_events(name: str, kind: str) -> stream.Request | None:
    """None if the request needs a review, or a job of its own to say what was refused."""
    request = this_request()
    if kind not in stream.KINDS or request.query_string:
        return None
    rows = request.few_rows(SMALL_BYTES)
    if not rows or is_bulk("stream", len(rows), 0):
        return None
    check = backend().recall(_event_check, name) if kind == "events" else _check_view
    try:
        checked = [*map(check, rows)]
    except ValueError:
        return None
    return stream.Request(kind, checked, request.idempotency())
