"""Rows of unequal length, as one flat array: row `r` owns `flat[bounds[r]:bounds[r + 1]]`."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from senserec.runtime.records import record


def bounds_of(sizes: ArrayLike) -> NDArray[np.int32]:
    sizes = np.ravel(sizes)
    bounds = np.zeros(sizes.size + 1, np.int32)
    np.cumsum(sizes, dtype=np.int32, out=bounds[1:])
    return bounds


def run_bounds(values: NDArray[Any]) -> NDArray[np.int32]:
    """The bounds of the runs of equal values."""
    changes = np.ones(len(values) + 1, np.bool_)
    np.not_equal(values[1:], values[:-1], out=changes[1:-1])
    return changes.nonzero()[0].astype(np.int32)


def spans(starts: NDArray[Any], sizes: NDArray[Any]) -> NDArray[np.int32]:
    """The concatenation of `range(start, start + size)` over all pairs."""
    bounds = bounds_of(sizes)
    shifts = np.repeat((starts - bounds[:-1]).astype(np.int32), sizes)
    return shifts + np.arange(bounds[-1], dtype=np.int32)


def owners(bounds: np.ndarray) -> np.ndarray:
    """The row of each flat entry."""
    return np.repeat(np.arange(len(bounds) - 1, dtype=np.int32), np.diff(bounds))


def gather(bounds: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The flat positions of these rows' entries, and for each its row's place in `rows`."""
    sizes = bounds[rows + 1] - bounds[rows]
    return spans(bounds[rows], sizes), np.repeat(np.arange(len(rows), dtype=np.int32), sizes)


@record
class Strings:
    """Ragged rows of UTF-8, decoded on demand."""

    text: np.ndarray  # uint8
    bounds: np.ndarray  # int32

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Strings":
        encoded = list(map(str.encode, strings))
        sizes = np.fromiter(map(len, encoded), np.int32, len(encoded))
        return cls(np.frombuffer(b"".join(encoded), np.uint8), bounds_of(sizes))

    @classmethod
    def join(cls, parts: Sequence["Strings"]) -> "Strings":
        sizes = np.concatenate([np.diff(part.bounds) for part in parts])
        return cls(np.concatenate([part.text for part in parts]), bounds_of(sizes))

    @cached_property
    def views(self) -> tuple[memoryview, memoryview]:
        """Of `text` and `bounds`. One item is read from them far sooner than from an array."""
        return self.text.data, self.bounds.data

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, row: int) -> str:
        text, bounds = self.views
        if not 0 <= row < len(bounds) - 1:
            raise IndexError(f"no string {row} among {len(self)}")
        return str(text[bounds[row] : bounds[row + 1]], "utf-8")

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(len(self)))

    def take(self, rows: np.ndarray) -> "Strings":
        sizes = self.bounds[rows + 1] - self.bounds[rows]
        return Strings(self.text[spans(self.bounds[rows], sizes)], bounds_of(sizes))
