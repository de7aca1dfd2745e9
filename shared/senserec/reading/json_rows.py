"""JSON arrays and JSON Lines, a row at a time, so that memory does not grow with the input."""

import json
import re
from collections.abc import Generator
from typing import Any, TextIO

from pydantic_core import from_json

from senserec import limits
from senserec.errors import Problem

# A row that cannot be read comes as a ValueError, so that the rows after it still go in.
Rows = Generator[tuple[int, Any], None, None]

# Escapes such as \u00e9 make a row's text several times longer than the row.
ROW_CHARACTERS = 8 * limits.DOCUMENT_BYTES
TOO_LARGE = f"larger than the limit of {limits.DOCUMENT_BYTES >> 20} MB"
_TOO_DEEP = f"nested deeper than the limit of {limits.NESTING} levels"
WINDOW = 1 << 18  # characters of an array that are read at a time
LONGEST_NUMBER = 32  # a window that ended within one would give its first digits
_SPACE = re.compile(r"\s*")


def oversized(text: str, marks: str = "[{,") -> bool:
    """Whether a row is surely past the limit. Parsed, each mark would take a hundred bytes."""
    if len(text) >= ROW_CHARACTERS:
        return True
    most = limits.DOCUMENT_BYTES
    return len(text) > most and sum(map(text.count, marks)) > most


def _reason(fault: str) -> str:
    if "recursion" in fault:
        return f"it is {_TOO_DEEP}"
    if "hex escape" in fault:
        return "it holds half of a surrogate pair"
    return f"it is not JSON: {fault}"


def json_lines(text: TextIO) -> Rows:
    """Rows are numbered by line."""
    for number, line in enumerate(iter(lambda: text.readline(ROW_CHARACTERS), ""), 1):
        if oversized(line):
            while line and not line.endswith("\n"):
                line = text.readline(WINDOW)
            yield number, ValueError(f"it is {TOO_LARGE}")
        elif not line.isspace():
            try:
                row = from_json(line, cache_strings="keys")
            except (ValueError, TypeError) as error:
                row = ValueError(_reason(str(error).partition(" at line")[0]))
            yield number, row


def _unwrapped(lone: dict[str, Any]) -> list[Any]:
    """The rows of an API's answer, such as `{"products": [...], "total": 2}`."""
    lists = [v for v in lone.values() if type(v) is list and v and type(v[0]) is dict]
    is_row = lone.keys() & {"id", "user", "title", "name"}
    return lists[0] if len(lists) == 1 and not is_row else [lone]


def json_array(text: TextIO) -> Rows:
    """Rows are numbered from 1. A lone object is one row, unless it only wraps a list of them.

    Python's own decoder reads each row. ijson and json-stream cannot bound a row's size, and
    lose the rest of an array to one value: the first to a NaN, the second to a lone surrogate.
    """
    decode = json.JSONDecoder().raw_decode
    window, at, number = "", 0, 0

    def read_on() -> bool:
        nonlocal window, at
        more = text.read(WINDOW + (len(window) - at) // 4)
        window, at = window[at:] + more, 0
        return bool(more)

    def next_mark() -> str:
        nonlocal at
        while True:
            at = _SPACE.match(window, at).end()  # type: ignore[union-attr]
            if len(window) - at > LONGEST_NUMBER or not read_on():
                return window[at : at + 1]

    def broken(reason: str) -> Problem:
        advice = "It must be a JSON array. JSON Lines go as application/x-ndjson, or as *.jsonl."
        return Problem("malformed_json", f"Row {max(number, 1)} {reason}. {advice}", 400)

    def next_row() -> Any:
        nonlocal at
        while True:
            try:
                row, at = decode(window, at)
                return row
            except RecursionError:
                raise broken(f"is {_TOO_DEEP}") from None
            except ValueError:
                if oversized(window[at:]):
                    raise broken(f"is not JSON, or is {TOO_LARGE}") from None
                if not read_on():
                    raise broken("is not JSON") from None

    if not next_mark():
        raise Problem("malformed_json", "The input is empty. It must be a JSON array.", 400)
    listed = next_mark() == "["
    if not listed and next_mark() != "{":
        raise broken("is not a JSON object")
    at += listed
    while not (listed and next_mark() == "]"):
        number += 1
        row = next_row()
        if not listed:
            yield from enumerate(_unwrapped(row), 1)
            break
        yield number, row
        if next_mark() == ",":
            at += 1
        elif next_mark() != "]":
            raise broken("is followed by neither a comma nor the end of the array")
    at += listed
    if next_mark():
        raise broken("is followed by more text")
