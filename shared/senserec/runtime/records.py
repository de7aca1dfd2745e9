"""Typed records of arrays, such as segments and models, and the file format that holds one.

A file is the length of a msgpack header, the header, and then the arrays. So a process can map it
into memory and use the arrays where they lie, sharing their pages with every other that does.
"""

import math
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, TypeVar, dataclass_transform

import msgpack
import numpy as np

T = TypeVar("T")

_ARRAY, _RECORD = 1, 2
_LENGTH_BYTES, _ALIGNMENT = 8, 64
_CLASSES: dict[str, type] = {}


@dataclass_transform(frozen_default=True, eq_default=False)
def record(cls: type[T]) -> type[T]:
    """A frozen dataclass that `dump` can store. Files know it by its name, so that is unique.

    Its fields are arrays, numbers, text, other records, and lists or dicts of those.
    """
    assert cls.__name__ not in _CLASSES, f"two records are called {cls.__name__}"
    _CLASSES[cls.__name__] = cls
    return dataclass(frozen=True, eq=False)(cls)


def _padding(size: int) -> bytes:
    return bytes(-size % _ALIGNMENT)


# These two are no closures. One that called itself would be a cycle, and keep every array and the
# mapped file in memory until the garbage collector next ran.
def _encode(pieces: list[Any], ends: list[int], part: Any) -> Any:
    if isinstance(part, np.generic):
        return part.item()
    if isinstance(part, np.ndarray):
        about = msgpack.packb((part.dtype.str, part.shape, ends[-1]))
        pieces += np.ascontiguousarray(part).reshape(-1).view(np.uint8).data, _padding(part.nbytes)
        ends.append(ends[-1] + part.nbytes + len(pieces[-1]))
        return msgpack.ExtType(_ARRAY, about)
    own = type(part).__name__, {field.name: getattr(part, field.name) for field in fields(part)}
    return msgpack.ExtType(_RECORD, msgpack.packb(own, default=partial(_encode, pieces, ends)))


def _decode(file: Any, first: int, code: int, data: bytes) -> Any:
    about = msgpack.unpackb(data, ext_hook=partial(_decode, file, first))
    if code == _RECORD:
        return _CLASSES[about[0]](**about[1])
    dtype, shape, offset = about
    return np.frombuffer(file, dtype, math.prod(shape), first + offset).reshape(shape)


def dump(value: Any) -> bytearray:
    pieces: list[Any] = []
    header = msgpack.packb(value, default=partial(_encode, pieces, [0]))
    start = len(header).to_bytes(_LENGTH_BYTES) + header + _padding(_LENGTH_BYTES + len(header))
    return bytearray().join([start, *pieces])


def load(file: Any) -> Any:
    """From a buffer, which the arrays go on using. The records' modules must be imported."""
    end = _LENGTH_BYTES + int.from_bytes(file[:_LENGTH_BYTES])
    decode = partial(_decode, file, end + len(_padding(end)))
    return msgpack.unpackb(file[_LENGTH_BYTES:end], ext_hook=decode)
