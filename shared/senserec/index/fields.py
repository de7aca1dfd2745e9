"""Stored fields by column, for filters: each field's values, with the rows that have them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cache
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np

from senserec.api.rows import epoch_seconds
from senserec.index.keys import find_sorted, text_keys
from senserec.ragged import Strings, bounds_of, owners
from senserec.runtime.records import record
from senserec.terms.slots import Document

_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Type(IntEnum):
    EMPTY = 0  # null or an empty list: the field is known, and has no value
    OBJECT = 1
    TEXT = 2
    NUMBER = 3  # true and false are 1 and 0
    DATE = 4  # epoch seconds, beside the TEXT that spells them


_LIST = -1  # in place of a `Type`, since each of its values has its own


class Values(NamedTuple):
    """A row comes once for each value of a list."""

    row: np.ndarray
    type: np.ndarray  # uint8
    value: np.ndarray  # int64: a text's hash, or the bits of the nearest float64 to a number
    rest: np.ndarray  # int16: what an integer past 2**53 has beyond that float

    @property
    def number(self) -> np.ndarray:
        """Meaningful where `type` is NUMBER or DATE."""
        return self.value.view(np.float64)

    def take(self, chosen: Any) -> "Values":
        return Values(*(column[chosen] for column in self))


def split_number(number: float) -> tuple[float, int]:
    """A float and a rest that add up to it exactly, and order as it does."""
    nearest = float(number) + 0.0  # and -0.0 is 0.0
    return nearest, number - int(nearest) if type(number) is int else 0


@record
class Fields:
    """Field `f` owns values `bounds[f]:bounds[f + 1]`. Fields are in the order of their keys."""

    keys: np.ndarray
    names: Strings
    bounds: np.ndarray
    row: np.ndarray  # uint16
    type: np.ndarray
    value: np.ndarray
    rest: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray, names: Strings, field: np.ndarray, values: Values) -> "Fields":
        """`field` says which of `keys` and `names` each value has. Those may repeat."""
        used = np.flatnonzero(np.bincount(field, minlength=len(keys)))
        distinct, first = np.unique(keys[used], return_index=True)
        field = find_sorted(distinct, keys)[field]
        row, *rest = values.take(np.argsort(field, kind="stable"))
        bounds = bounds_of(np.bincount(field, minlength=len(distinct)))
        return cls(distinct, names.take(used[first]), bounds, row.astype(np.uint16), *rest)

    @property
    def values(self) -> Values:
        return Values(self.row, self.type, self.value, self.rest)

    def named(self, name: str) -> Values:
        [field] = find_sorted(self.keys, text_keys([name]))
        return self.values.take(slice(*self.bounds[field : field + 2]) if field >= 0 else slice(0))


class Placed(NamedTuple):
    """Some fields, and for each of their rows the one that it stands for, or -1 for none."""

    fields: Fields
    rows: np.ndarray

    def named(self, name: str) -> Values:
        values = self.fields.named(name)
        values = values._replace(row=self.rows[values.row])
        return values if values.row.min(initial=0) >= 0 else values.take(values.row >= 0)


@cache
def _type_of(cls: type) -> int:
    known = {str: Type.TEXT, int | float: Type.NUMBER, dict: Type.OBJECT, type(None): Type.EMPTY}
    return next((int(known[each]) for each in known if issubclass(cls, each)), _LIST)


class _Held(NamedTuple):
    """Python's values, each with the number of its field and its row."""

    field: np.ndarray
    row: np.ndarray
    value: np.ndarray  # of objects

    def take(self, chosen: np.ndarray) -> "_Held":
        return _Held(*(column[chosen] for column in self))

    def opened(self, contents: Iterable[Iterable[Any]]) -> "_Held":
        """In place of each list or object, its `contents`."""
        sizes = np.fromiter(map(len, self.value), np.int64)
        values = np.fromiter(chain.from_iterable(contents), object)
        return _Held(np.repeat(self.field, sizes), np.repeat(self.row, sizes), values)


def _by_type(held: _Held, numbers: dict[str, int]) -> Iterator[tuple[_Held, Type]]:
    """With all that lists and objects hold. `numbers` gives a new field the next number."""
    types = np.fromiter(map(_type_of, map(type, held.value)), np.int8)
    for own in np.unique(types).tolist():
        some = held.take(types == own)
        if own not in (_LIST, Type.OBJECT):
            yield some, Type(own)
            continue
        is_full = some.value.astype(bool)
        yield some.take(~is_full), Type.EMPTY
        some = some.take(is_full)
        if own == _LIST:
            inner = some.opened(some.value)
        else:
            yield some, Type.OBJECT
            inner, names = some.opened(map(dict.values, some.value)), list(numbers)
            pairs = zip(inner.field.tolist(), chain.from_iterable(some.value), strict=True)
            inner.field[:] = [numbers[f"{names[outer]}.{name}"] for outer, name in pairs]
        yield from _by_type(inner, numbers)


def _seconds(text: str) -> float | None:
    try:
        return epoch_seconds(text)
    except ValueError:
        return None


def _as_values(held: _Held, own: Type) -> Iterator[tuple[np.ndarray, Values]]:
    """With the number of each one's field."""
    size = len(held.row)
    zeros = np.zeros(size, np.int64), np.zeros(size, np.int16)
    values = Values(held.row, np.full(size, own, np.uint8), *zeros)
    if own == Type.TEXT:
        values.value[:] = text_keys(texts := held.value.tolist())
        dated = held.take(np.fromiter(map(_DATE.match, texts), bool))
        dated.value[:] = list(map(_seconds, dated.value))
        yield from _as_values(dated.take(np.not_equal(dated.value, np.array(None))), Type.DATE)
    elif own >= Type.NUMBER and size:
        values.number[:], values.rest[:] = zip(*map(split_number, held.value), strict=True)
    yield held.field, values


def read_fields(documents: Sequence[Document], slots: Collection[str], of_slots: bool) -> Fields:
    """Those that are slots, or the others. An object that only holds a slot is among the others."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    rows = np.arange(len(documents), dtype=np.int32)
    top = _Held(rows, rows, np.fromiter(documents, object)).opened(d.values() for d in documents)
    top.field[:] = list(map(numbers.__getitem__, chain.from_iterable(documents)))
    is_slot = np.array([name in slots and "." not in name for name in numbers], bool)
    top = top.take((is_slot == of_slots)[top.field])
    typed = [*_by_type(top, numbers)] or [(top, Type.EMPTY)]
    fields, parts = zip(*(each for some in typed for each in _as_values(*some)), strict=True)
    values = Values(*map(np.concatenate, zip(*parts, strict=True)))
    return Fields.of(text_keys(numbers), Strings.of(numbers), np.concatenate(fields), values)


def join_fields(placed: Sequence[Placed]) -> Fields:
    parts = [fields for fields, _ in placed]
    firsts = bounds_of([len(part.keys) for part in parts])
    field = np.concatenate([owners(part.bounds) + firsts[n] for n, part in enumerate(parts)])
    moved = [fields.values._replace(row=rows[fields.row]) for fields, rows in placed]
    values = Values(*map(np.concatenate, zip(*moved, strict=True)))
    keys, kept = np.concatenate([part.keys for part in parts]), values.row >= 0
    return Fields.of(keys, Strings.join([p.names for p in parts]), field[kept], values.take(kept))
