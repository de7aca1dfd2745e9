"""Rows as CSV that a spreadsheet shows faithfully and the reader takes back unchanged."""

import csv
from collections.abc import Iterable, Sequence
from tempfile import TemporaryFile
from typing import Any, TextIO

import orjson

from senserec.api.events import EVENT_FIELDS
from senserec.api.field_names import is_prose, is_title
from senserec.api.rows import iso_time, shown_time
from senserec.errors import Problem
from senserec.reading import headers, spellings
from senserec.reading.columns import DATE_FIELD, always_text
from senserec.reading.guards import guard

FIRST_FIELDS = {
    "documents": ("id",),
    "ratings": ("user", "document", "rating", "timestamp"),
    "events": EVENT_FIELDS,
}
SHORT_TIMES = 1e8  # a smaller epoch time could pass for a count of days, or for 20240131
_FAMILY = {str: "text", int: "number", float: "number", bool: "truth", list: "json", dict: "json"}


def _is_plain(field: str, families: set[str]) -> bool:
    """Whether the reader would arrive at this name, and at these types, by itself."""
    named = field[:1].isalpha() and headers.field_name(field.strip()) == field
    by_name = always_text(field) or is_title(field) or DATE_FIELD.fullmatch(field)
    return named and len(families) <= 1 and (families <= {"text"} or not by_name)


def _family(field: str, value: Any) -> set[str]:
    """What the reader might take for another type counts as both."""
    if type(value) is int and spellings.shape(str(abs(value))) == "code":
        return {"number", "text"}
    if type(value) is str and "," in value and spellings.shape(value) == ",":
        return (
            {"text"}
            if always_text(field) or is_title(field) or is_prose(field)
            else {"text", "json"}
        )
    return {_FAMILY[type(value)]}


def _cell(value: Any, as_text: bool) -> str:
    if type(value) is str:
        return guard(value, as_text)
    return "" if value is None else orjson.dumps(value).decode()


def write_csv(rows: Iterable[dict[str, Any]], kind: str, out: TextIO) -> None:
    """The rows wait on disk, since the header needs the fields of them all."""
    families: dict[str, set[str]] = {field: set() for field in FIRST_FIELDS[kind]}
    with TemporaryFile() as spool:
        for row in rows:
            if type(moment := row.get("timestamp")) is float and kind != "documents":
                row = row | {"timestamp": iso_time(moment)} if 0 <= moment < SHORT_TIMES else row
            spool.write(orjson.dumps(row) + b"\n")
            for field, value in row.items():
                if value is not None:
                    families.setdefault(field, set()).update(_family(field, value))
        if len(families) > headers.COLUMNS:
            detail = f"The documents have over {headers.COLUMNS} fields. Export JSON Lines instead."
            raise Problem("too_many_columns", detail)
        plain = {
            field: field in FIRST_FIELDS[kind] or _is_plain(field, seen)
            for field, seen in families.items()
        }
        as_text = {
            field: plain[field] and (always_text(field) or kind == "events") for field in families
        }
        out.write("\ufeff")  # without it, Excel reads UTF-8 as a Windows encoding
        writer = csv.writer(out)
        writer.writerow(field if plain[field] else f"'{field}'" for field in families)
        spool.seek(0)
        for row in map(orjson.loads, spool):
            writer.writerow([_cell(row.get(field), text) for field, text in as_text.items()])


def checked_row(kind: str, values: Sequence[Any]) -> bytes:
    """As JSON, from the values that a review's `check` gives."""
    if kind == "documents":
        return values[1]
    fields = dict(zip(FIRST_FIELDS[kind], values, strict=True))
    fields["timestamp"] = fields["timestamp"] and shown_time(fields["timestamp"])
    return orjson.dumps({name: value for name, value in fields.items() if value is not None})
