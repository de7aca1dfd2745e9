"""Checks on one document or rating. Each raises ValueError with the reason for refusing it."""

import math
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import orjson

from senserec import limits
from senserec.api.fields import clean_id
from senserec.api.scale import Scale
from senserec.terms.slots import values_at

_CONTAINERS = {dict, list}
RATING_FIELDS = frozenset({"user", "document", "rating", "timestamp"})
# Epoch times beyond this are milliseconds: as seconds they would lie past the year 5000.
MILLISECONDS_FROM = 1e11
_EPOCH, _NAIVE_EPOCH = datetime(1970, 1, 1, tzinfo=UTC), datetime(1970, 1, 1)
_LAST_SECOND = 253_402_300_799  # of the year 9999


def id_in(row: Any, field: str) -> str:
    if type(row) is not dict:
        raise ValueError("a row must be a JSON object")
    return id_of(field, row.get(field))


def id_of(field: str, value: Any) -> str:
    if value is None:
        raise ValueError(f"`{field}` is missing")
    # A column with an empty cell turns whole numbers into floats, which are exact up to 2**53.
    if type(value) is float and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    try:
        return clean_id(value)
    except ValueError as error:
        raise ValueError(f"`{field}` {error}") from None


def check_nesting(container: dict[str, Any] | list[Any], depth: int = 1) -> None:
    if depth > limits.NESTING:
        raise ValueError(f"it is nested deeper than the limit of {limits.NESTING} levels")
    for value in container.values() if isinstance(container, dict) else container:
        if type(value) is str:
            continue
        if isinstance(value, dict | list):
            check_nesting(value, depth + 1)
        elif isinstance(value, float) and not math.isfinite(value):
            raise ValueError("it holds a number that is not finite")


def _inner_field(parts: list[Any]) -> str:
    """The name of a text within the objects among them, if there is one."""
    pairs = (pair for part in parts if isinstance(part, dict) for pair in part.items())
    return next((name for name, text in pairs if type(text) is str and name.isprintable()), "")


def check_fields(fields: dict[str, Any], slots: Mapping[str, str]) -> bytes:
    """Return the fields as compact JSON."""
    check_nesting(fields)
    for slot in (slot for slot in slots if slots[slot] != "vector"):
        value = fields.get(slot)
        parts = (
            value if type(value) is list else values_at(fields, slot) if "." in slot else [value]
        )
        if not _CONTAINERS.isdisjoint(map(type, parts)):
            inner = _inner_field(parts)
            advice = f"; for a field within it, make the slot `{slot}.{inner[:40]}`" * bool(inner)
            raise ValueError(f"slot `{slot}` must hold text or a list of texts{advice}")
    try:
        body = orjson.dumps(fields)
    except TypeError:
        raise ValueError("it holds half of a surrogate pair or an integer past 64 bits") from None
    if len(body) > limits.DOCUMENT_BYTES:
        raise ValueError(f"it is larger than the limit of {limits.DOCUMENT_BYTES >> 20} MB")
    return body


def check_document(row: Any, slots: Mapping[str, str]) -> tuple[str, bytes]:
    name = id_in(row, "id")
    return name, check_fields(row | {"id": name}, slots)


def epoch_seconds(value: Any) -> float:
    """From an epoch time or an ISO 8601 one, which is in UTC unless it says otherwise."""
    if type(value) in (int, float) and abs(value) < 1000 * MILLISECONDS_FROM:
        return value / 1000 if abs(value) >= MILLISECONDS_FROM else float(value)
    try:
        moment = datetime.fromisoformat(value)
        return (
            moment.astimezone(UTC) - _EPOCH if moment.tzinfo else moment - _NAIVE_EPOCH
        ).total_seconds()
    except (TypeError, ValueError, OverflowError):
        raise ValueError("`timestamp` must be an epoch time or an ISO 8601 one") from None


def are_epoch_seconds(values: Sequence[Any]) -> bool:
    """True only if `epoch_seconds` would make each a float and no more, which a glance tells."""
    return {*map(type, values)} == {int} and max(map(abs, values)) < MILLISECONDS_FROM


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(min(seconds, _LAST_SECOND), UTC).isoformat()


def shown_time(seconds: float) -> float | str:
    """As epoch seconds, unless `epoch_seconds` would take those for milliseconds."""
    return seconds if seconds < MILLISECONDS_FROM else iso_time(seconds)


def outside(scale: Scale) -> str:
    return f"`rating` is outside the collection's scale, {scale.min:g} to {scale.max:g}"


def check_rating(
    row: Any, scale: Scale, zero_is_view: bool = False
) -> tuple[str, str, float | None, float | None]:
    user, document = id_in(row, "user"), id_in(row, "document")
    rating, moment = row.get("rating"), row.get("timestamp")
    if rating is None:
        # A misspelt `rating` must not turn into a view.
        if "rating" not in row and (strangers := row.keys() - RATING_FIELDS):
            raise ValueError(f"it has no `rating`, but an unknown field {min(strangers)[:40]!a}")
    elif type(rating) not in (int, float):
        raise ValueError("`rating` must be a number")
    elif rating == 0 and zero_is_view:
        rating = None
    elif not scale.min <= rating <= scale.max:
        if rating != rating:
            raise ValueError("`rating` is NaN; for a view, make it null or leave it out")
        raise ValueError(outside(scale))
    return user, document, rating, None if moment is None else epoch_seconds(moment)
