"""Cosines and nearest neighbours among an index's dense vectors.

A scan of the sketches gives a shortlist, whose cosines are then computed. Unlike a graph, that
takes any filter, needs no building at a write, and does not depend on how the index is cut.
"""

from functools import cached_property
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from senserec.index.embeddings import SKETCH_BITS, quantize, sketch
from senserec.index.index import Index
from senserec.index.keys import lower_bound
from senserec.index.topk import top_k

SHORTLIST = 1_000  # docs/encoder.md gives the recall

_FAR = SKETCH_BITS + 1
_WORDS = SKETCH_BITS // 64


@intrinsic
def _ones(_: Any, word: Any) -> Any:
    """The processor's count of set bits, which Numba has no function for."""
    return word(word), lambda _context, builder, _signature, given: builder.ctpop(given[0])


@numba.njit(cache=True, nogil=True)
def _scan(rows: np.ndarray, sketches: np.ndarray, own: np.ndarray, distances: np.ndarray) -> None:
    """Lower each row's distance to that of its nearest sketch."""
    words, own = sketches.reshape(-1), own.copy()
    for at in range(len(rows)):
        differing = np.uint64(0)
        for word in range(_WORDS):
            differing += _ones(words[np.uint64(at * _WORDS + word)] ^ own[word])
        row = np.uint32(rows[at])
        distances[row] = min(distances[row], np.uint16(differing))


@numba.njit(cache=True, nogil=True)
def _closest(distances: np.ndarray, allowed: np.ndarray, count: int) -> np.ndarray:
    """The `count` allowed rows with the least distances, and all that tie with the last."""
    tally = np.zeros(_FAR + 1, np.int32)
    for row in range(len(distances)):
        tally[distances[row]] += allowed[row]
    reach, size = 0, tally[0]
    while size < count and reach + 1 < _FAR:
        reach += 1
        size += tally[reach]
    rows, size = np.empty(size, np.int32), 0
    for row in range(len(distances)):
        if distances[row] <= reach and allowed[row]:
            rows[size] = row
            size += 1
    return rows


@numba.njit(cache=True, nogil=True, fastmath=True)
def _best_passages(
    owners: np.ndarray,
    codes: np.ndarray,
    scales: np.ndarray,
    first: int,
    rows: np.ndarray,
    vector: np.ndarray,
    cosines: np.ndarray,
) -> None:
    for place in range(len(rows)):
        row = rows[place] - first
        if owners[0] <= row <= owners[-1]:
            at = row if row < len(owners) and owners[row] == row else len(owners)
            if at == len(owners) or (at and owners[at - 1] == row):
                at = lower_bound(owners, 0, len(owners), row)
            while at < len(owners) and owners[at] == row:
                total, code = np.float32(0), codes[at]
                for column in range(len(vector)):
                    total += np.float32(code[column]) * vector[column]
                cosines[place] = max(cosines[place], total * scales[at])
                at += 1


@numba.njit(cache=True, nogil=True, fastmath=True)
def _add_passages(
    owners: np.ndarray,
    codes: np.ndarray,
    scales: np.ndarray,
    first: int,
    rows: np.ndarray,
    sums: np.ndarray,
) -> None:
    for place in range(len(rows)):
        row = rows[place] - first
        at = lower_bound(owners, 0, len(owners), row)
        while at < len(owners) and owners[at] == row:
            total, code, scale = sums[place], codes[at], scales[at]
            for column in range(len(total)):
                total[column] += np.float32(code[column]) * scale
            at += 1


def unit(vectors: np.ndarray) -> np.ndarray:
    """float32. Zeros stay zeros."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    return (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32, copy=False)


class DenseSpace:
    """One table of vectors over a whole index. Given vectors are float32, of unit length."""

    def __init__(self, index: Index, name: str) -> None:
        pairs = zip(index.starts.tolist(), index.segments, strict=False)
        self._parts = [(first, s.embeddings[name]) for first, s in pairs if name in s.embeddings]
        self.index, self.name, self.width = index, name, self._parts[0][1].codes.shape[1]

    @cached_property
    def having(self) -> np.ndarray:
        """The mask of the living rows that have a vector."""
        having = np.zeros(len(self.index), bool)
        for first, part in self._parts:
            having[first:][part.rows] = True
        return having & self.index.alive

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        """(rows, width): the direction of each row's passages together, or zeros."""
        sums, rows = np.zeros((len(rows), self.width), np.float32), rows.astype(np.int32)
        for first, part in self._parts:
            _add_passages(part.rows, part.codes, part.scales, first, rows, sums)
        return unit(sums)

    def passages(self, rows: np.ndarray) -> np.ndarray:
        """How many each row has."""
        counts = np.zeros(len(rows), np.int64)
        for first, part in self._parts:
            own = (rows - first).astype(part.rows.dtype)
            counts += part.rows.searchsorted(own, "right") - part.rows.searchsorted(own)
        return counts

    def cosines(self, vector: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """With each row's nearest passage; -1 for a row that has none."""
        cosines, rows = np.full(len(rows), -1, np.float32), rows.astype(np.int32, copy=False)
        for first, part in self._parts:
            _best_passages(part.rows, part.codes, part.scales, first, rows, vector, cosines)
        return np.minimum(cosines, 1, out=cosines)

    def nearest(
        self, vector: np.ndarray, allowed: np.ndarray, count: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Up to `count` allowed rows and their cosines. A longer list starts with the shorter."""
        distances, own = np.full(len(self.index), _FAR, np.uint16), sketch(quantize(vector))
        for first, part in self._parts:
            _scan(part.rows, part.sketches, own, distances[first:])
        shortlist = _closest(distances, allowed, SHORTLIST)
        rows, cosines = self._best(vector, shortlist, count)
        if count > len(shortlist) >= SHORTLIST:
            others = allowed & self.having
            others[shortlist] = False
            more = self._best(vector, np.flatnonzero(others), count - len(rows))
            return np.append(rows, more[0]), np.append(cosines, np.minimum(more[1], cosines[-1]))
        return rows, cosines

    def _best(self, vector: np.ndarray, rows: np.ndarray, count: int) -> tuple:
        cosines = self.cosines(vector, rows)
        best = top_k(cosines, self.index.id_keys[rows], count)
        return rows[best].astype(np.int32), cosines[best]


def dense_spaces(index: Index) -> dict[str, DenseSpace]:
    names = {name for segment in index.segments for name in segment.embeddings}
    return {name: DenseSpace(index, name) for name in sorted(names)}
