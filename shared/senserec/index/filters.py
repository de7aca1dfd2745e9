"""Which rows a filter lets through. `api/selection.py` checks its form."""

from difflib import get_close_matches
from itertools import islice
from typing import Any

import numpy as np

from senserec.api.selection import RANGES, operators_of, range_bound
from senserec.errors import Problem
from senserec.index.fields import Type, Values, split_number
from senserec.index.index import Index
from senserec.index.keys import text_keys

_COMPARE = dict(zip(RANGES, (np.greater, np.greater_equal, np.less, np.less_equal), strict=True))
SUGGESTED_FROM = 2_000  # field names that a misspelt one is compared with
_NAME_CHARACTERS = 100


def known_field(index: Index, name: str) -> Values:
    """A field's values. A misspelt one is refused, since `not` would let everything through."""
    values = index.field(name)
    if index.size and not len(values.row):
        name = name[:_NAME_CHARACTERS]
        names = {each[:_NAME_CHARACTERS] for each in islice(index.field_names(), SUGGESTED_FROM)}
        close = get_close_matches(name, sorted(names), 5, cutoff=0)
        nearest = next((each for each in close if len(index.field(each).row)), "id")
        detail = f"No document has the field `{name}`. The nearest is `{nearest}`."
        raise Problem("unknown_field", detail)
    return values


def _equal(values: Values, wanted: list[Any]) -> np.ndarray:
    texts = text_keys(value for value in wanted if isinstance(value, str))
    equal = (values.type == Type.TEXT) & np.isin(values.value, texts) if len(texts) else False
    if numbers := [complex(*split_number(v)) for v in wanted if not isinstance(v, str)]:
        at = np.flatnonzero(values.type == Type.NUMBER)
        at = at[np.isin(values.number[at], np.real(numbers))]
        equal |= mask_of(
            len(values.row), at[np.isin(values.number[at] + 1j * values.rest[at], numbers)]
        )
    return np.broadcast_to(equal, len(values.row))


def _in_range(values: Values, operators: dict[str, Any]) -> np.ndarray:
    inside = values.type >= Type.NUMBER
    for name in operators.keys() & RANGES:
        compare, (bound, rest) = _COMPARE[name], split_number(range_bound(operators[name]))
        inside &= np.where(
            values.number == bound, compare(values.rest, rest), compare(values.number, bound)
        )
    return inside


def mask_of(size: int, rows: np.ndarray) -> np.ndarray:
    mask = np.zeros(size, bool)
    mask[rows] = True
    return mask


def _meets(index: Index, field: str, operators: dict[str, Any]) -> np.ndarray:
    """A list meets a condition if any of its values does."""
    values, mask = known_field(index, field), np.ones(len(index), bool)

    def rows(meeting: np.ndarray) -> np.ndarray:
        return mask_of(len(index), values.row[meeting])

    if "eq" in operators:
        mask &= rows(_equal(values, [operators["eq"]]))
    if "in" in operators:
        mask &= rows(_equal(values, operators["in"]))
    if "exists" in operators:
        mask &= rows(values.type != Type.EMPTY) == operators["exists"]
    if operators.keys() & RANGES:
        mask &= rows(_in_range(values, operators))
    return mask


def matching(index: Index, clause: dict[str, Any]) -> np.ndarray:
    """A new mask of the living rows that meet the filter."""
    mask = index.alive.copy()
    for name, condition in clause.items():
        if name == "not":
            mask &= ~matching(index, condition)
        elif name == "and":
            for part in condition:
                mask &= matching(index, part)
        elif name == "or":
            either = np.zeros(len(index), bool)
            for part in condition:
                either |= matching(index, part)
            mask &= either
        else:
            mask &= _meets(index, name, operators_of(condition))
    return mask
