"""Finding 64-bit keys: those of documents, features and stored fields."""

from collections.abc import Iterable

import numba
import numpy as np
from xxhash import xxh3_64_intdigest

from senserec.runtime.records import record

_NEAR = 48  # keys that are compared at once, as vectors


def text_keys(texts: Iterable[str]) -> np.ndarray:
    """int64 hashes. Among a million ids, two share one with a chance of 3 in 100 million."""
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, texts)), np.uint64).view(np.int64)


def last_of_each(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys, ascending, and the last place of each."""
    distinct, from_end = np.unique(keys[::-1], return_index=True)
    return distinct, len(keys) - 1 - from_end


@numba.njit(cache=True, nogil=True, inline="always")
def lower_bound(keys: np.ndarray, low: int, high: int, key: int) -> int:
    """The first place from `low` to `high` whose key is not below `key`."""
    while low < high:
        middle = (low + high) >> 1
        if keys[np.uint64(middle)] < key:
            low = middle + 1
        else:
            high = middle
    return low


@numba.njit(cache=True, nogil=True)
def find(keys: np.ndarray, runs: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The last place of each wanted key, or -1. `keys` ascend within each of the bounds `runs`."""
    places = np.full(len(wanted), -1, np.int32)
    for run in range(len(runs) - 1, 0, -1):
        first, end = np.int64(runs[run - 1]), np.int64(runs[run])
        at = first
        for number in range(len(wanted)):
            key = wanted[number]
            if places[number] >= 0:
                continue
            # Wanted keys often ascend too, and the next is then a few places on.
            if first < at <= end - _NEAR and keys[at - 1] < key <= keys[at + _NEAR - 1]:
                below = 0
                for step in range(_NEAR):
                    below += keys[np.uint64(at + step)] < key
                at += below
            else:
                at = lower_bound(keys, first, end, key)
            if at < end and keys[at] == key:
                places[number] = at
    return places


def find_sorted(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return find(keys, np.array([0, len(keys)], np.int32), wanted)


@record
class Lookup:
    """How a model names its documents or features, since their numbers change with the index."""

    keys: np.ndarray  # int64, ascending
    places: np.ndarray  # int32: where each key stood in the model's order, and a last -1

    @classmethod
    def of(cls, keys: np.ndarray) -> "Lookup":
        order = np.argsort(keys)
        return cls(keys[order], np.append(order, -1).astype(np.int32))

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, wanted: np.ndarray) -> np.ndarray:
        """Each key's place in the model's order, or -1."""
        return self.places[find_sorted(self.keys, wanted)]
