"""Picking the highest scores, in an order that every replica and every page agrees on."""

from typing import Any

import numba
import numpy as np

_RUN = 64  # scores that are tested against the lowest kept one at once, as vectors
_SPARE = 8  # the least room for candidates beyond those that are kept


@numba.njit(cache=True, nogil=True, inline="always")
def _partition(values: np.ndarray, ties: np.ndarray, places: np.ndarray, low: int, end: int) -> Any:
    """Put what is better than a pivot before it, and give the pivot's place."""
    # By a hash of the span, so that scores which come in order cost no more than others.
    pivot = np.uint64(low + (low * 40_503 + end * 2_654_435_761 >> 7) % (end - low))
    last, split = np.uint64(end - 1), np.uint64(low)
    value, tie, place = values[pivot], ties[pivot], places[pivot]
    values[pivot], ties[pivot], places[pivot] = values[last], ties[last], places[last]
    for at in range(split, last):
        # Without branches, which the processor would guess wrongly half of the time.
        v, t, p = values[at], ties[at], places[at]
        values[at], ties[at], places[at] = values[split], ties[split], places[split]
        values[split], ties[split], places[split] = v, t, p
        split += np.uint64((v > value) | (v == value) & ((t < tie) | (t == tie) & (p < place)))
    values[last], ties[last], places[last] = values[split], ties[split], places[split]
    values[split], ties[split], places[split] = value, tie, place
    return np.int64(split)


@numba.njit(cache=True, nogil=True)
def _settle(
    values: np.ndarray, ties: np.ndarray, places: np.ndarray, size: int, first: int, count: int
) -> None:
    """A partial quicksort of `size` candidates, which settles the ranks from `first` to `count`."""
    spans = [(np.int64(0), np.int64(size))]
    while spans:
        low, end = spans.pop()
        while end - low > 1 and low < count and end > first:
            split = _partition(values, ties, places, low, end)
            if split + 2 < end:
                spans.append((split + 1, end))
            end = split


@numba.njit(cache=True, nogil=True)
def top_k(
    scores: np.ndarray,
    tiebreak: np.ndarray,
    count: int,
    allowed: np.ndarray | None = None,
    above: float = -np.inf,
) -> np.ndarray:
    """Places (int32) of the `count` highest scores, best first; kernels may call it too.

    Only places that are `allowed`, with scores over `above`, are taken. Of equal scores, the one
    with the lower `tiebreak` (an integer) comes first: for rows, that is `index.id_keys`.
    """
    count, size = min(count, len(scores)), np.int64(0)
    room = min(count + max(count // 2, _SPARE), len(scores) + 1)
    values, ties = np.empty(room, scores.dtype), np.empty(room, np.int64)
    places = np.empty(room, np.int32)
    # Candidates gather until the room is full. The worst of the best then sets a higher floor.
    floor, floor_tie = np.full(1, above, scores.dtype)[0], np.iinfo(np.int64).min
    has_floor = False
    for start in range(0, len(scores) if count else 0, _RUN):
        end = min(start + _RUN, len(scores))
        if end - start == _RUN:
            level = higher = 0
            for step in range(_RUN):
                level += scores[np.uint64(start + step)] == floor
                higher += scores[np.uint64(start + step)] > floor
            if not higher and not (level and has_floor):
                continue
        for place in range(np.uint64(start), np.uint64(end)):
            score = scores[place]
            if not score >= floor or (allowed is not None and not allowed[place]):
                continue
            if score > floor or tiebreak[place] < floor_tie:
                values[size], ties[size], places[size] = score, tiebreak[place], place
                size += 1
                if size == room:
                    _settle(values, ties, places, size, count - 1, count)
                    size, has_floor = np.int64(count), True
                    floor, floor_tie = values[count - 1], ties[count - 1]
    _settle(values, ties, places, size, np.int64(0), count)
    return places[: min(size, count)]
