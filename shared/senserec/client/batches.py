"""Rows as request bodies of a moderate size."""

import json
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import orjson

from senserec import limits
from senserec.client.answers import RefusedRow
from senserec.reading.frames import plain

BATCH_ROWS, BATCH_BYTES = 20_000, 4 << 20
LONGEST_LINE = limits.REQUEST_BYTES // 2

Batch = tuple[Sequence[int], bytes]  # the rows' numbers, and the rows as JSON Lines

# This encoder writes NaN as it is, for the gateway to refuse; as null, a rating would be a view.
encode = json.JSONEncoder(default=plain, separators=(",", ":")).encode


def json_line(row: Any) -> bytes:
    """Raises ValueError for a row that cannot be sent."""
    try:
        line = orjson.dumps(row) + b"\n"  # a copy, since orjson's own bytes each keep 4 KB
    except TypeError:
        line = b"null"
    # orjson is far faster, but writes NaN as null and stops at long integers and surrogates.
    if b"null" in line:
        try:
            line = f"{encode(row)}\n".encode()
        except (TypeError, RecursionError) as reason:
            raise ValueError(str(reason)) from None
    if len(line) > LONGEST_LINE:
        raise ValueError(f"it is larger than the limit of {limits.DOCUMENT_BYTES >> 20} MB")
    return line


def batches(rows: Iterable[tuple[int, Any]], refused: list[RefusedRow]) -> Iterator[Batch]:
    """A row that cannot be sent is added to `refused`."""
    numbers, body = array("q"), bytearray()
    for number, row in rows:
        try:
            if isinstance(row, ValueError):
                raise row
            line = json_line(row)
        except ValueError as reason:
            refused.append({"row": number, "reason": str(reason)})
            continue
        numbers.append(number)
        body += line
        if len(numbers) == BATCH_ROWS or len(body) >= BATCH_BYTES:
            yield numbers, bytes(body)
            numbers, body = array("q"), bytearray()
    if numbers:
        yield numbers, bytes(body)


def groups(rows: Iterable[Any], most: int, characters: int) -> Iterator[list[Any]]:
    """Runs of at most `most` rows, and of about that many characters as JSON."""
    group: list[Any] = []
    size = 0
    for row in rows:
        group.append(row)
        size += len(json.dumps(row, default=str))
        if len(group) == most or size >= characters:
            yield group
            group, size = [], 0
    if group:
        yield group
