"""Scoring the rows that have a query's terms, one clause at a time.

A *clause* is a term, or several that stand for one word. Its counts in a row are added up, over its
terms and over all slots, before they are damped. The cost follows the postings that are read, and
not the size of the index.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numba
import numpy as np

from senserec.index.filters import mask_of
from senserec.index.index import Index
from senserec.index.keys import lower_bound
from senserec.index.postings import Postings
from senserec.index.segment import MOST_ROWS
from senserec.index.topk import top_k
from senserec.index.vocabulary import features_of_terms
from senserec.terms.bags import COUNTS
from senserec.terms.features import GROUPS


class Hits(NamedTuple):
    """The whole part of a default score is its tier."""

    rows: np.ndarray  # int32
    scores: np.ndarray  # float64

    def best(self, index: Index, count: int) -> "Hits":
        """In order."""
        return Hits(*best_hits(*self, index.id_keys, count))

    def with_others(self, others: "Hits") -> "Hits":
        """These, and those of the others whose rows are not among them."""
        size = max(self.rows.max(initial=0), others.rows.max(initial=0)) + 1
        new = ~mask_of(size, self.rows)[others.rows]
        return Hits(*(np.append(own, more[new]) for own, more in zip(self, others, strict=True)))


NO_HITS = Hits(np.empty(0, np.int32), np.empty(0))
NO_ROWS = NO_HITS.rows, np.empty(0, np.uint8)  # for `given`


@numba.njit(cache=True, nogil=True)
def find_clauses(
    known: np.ndarray,
    runs: np.ndarray,
    having: np.ndarray,
    group_weights: np.ndarray,
    terms: np.ndarray,
    ends: np.ndarray,
) -> tuple:
    """From a vocabulary's keys, runs and frequencies, and the term keys of clauses that end at
    `ends`: their features' keys, the bounds of each clause's, and the sum of their frequencies."""
    features, places = features_of_terms(known, runs, terms)
    keys, bounds = np.empty(len(features), np.int64), np.zeros(len(ends) + 1, np.int64)
    frequency = np.zeros(len(ends), np.int64)
    size = at = 0
    for clause in range(len(ends)):
        while at < len(features) and places[at] < ends[clause]:
            feature = features[at]
            if having[feature] and group_weights[known[feature] % GROUPS]:
                keys[size] = known[feature]
                frequency[clause] += having[feature]
                size += 1
            at += 1
        bounds[clause + 1] = size
    return keys[:size], bounds, frequency


@numba.njit(cache=True, nogil=True)
def posting_span(segment: Postings, key: int) -> tuple:
    """Where a feature's postings start and end. They are empty if the segment lacks it."""
    feature = lower_bound(segment.keys, 0, len(segment.keys), key)
    if feature == len(segment.keys) or segment.keys[feature] != key:
        return 0, 0
    return np.int64(segment.bounds[feature]), np.int64(segment.bounds[feature + 1])


@numba.njit(cache=True, nogil=True, error_model="numpy")
def match(
    segments: Any,
    group_weights: np.ndarray,
    clauses: tuple,
    weights: np.ndarray,
    tiers: np.ndarray,
    floors: np.ndarray,
    given: tuple,
    base: float,
    slope: float,
    lengths: np.ndarray,
    allowed: np.ndarray,
) -> tuple:
    """`Hits`, in no order, of every allowed row that has a clause or is given.

    A score is the sum of the row's clauses' `weights` (float32) times their damped counts, plus the
    highest of their `tiers` (uint8) and of its given tiers. `given` has pairs of rows, in their
    segments' order, and tiers. A clause ignores the counts whose places are under its floor.
    A count `c` becomes `c / (c + base + slope * lengths[row])`, or log(1 + c) if `base` is 0.
    """
    keys, bounds, frequency = clauses
    # These arrays are by hit, in the order in which rows are met. Hit 0 stands for none.
    room, taken = frequency.sum(), np.zeros(len(given), np.int64)
    for given_rows, _ in given:
        room += len(given_rows)
    room = min(room, len(allowed)) + 2
    rows, tier = np.empty(room, np.int32), np.zeros(room, np.uint8)
    sums, counts = np.zeros(room, np.float32), np.zeros(room, np.float32)
    pending = np.empty(room, np.uint32)  # the hits that have counts of the current clause
    hit_of = np.zeros(min(MOST_ROWS, len(allowed)), np.uint32)  # by row of the current segment
    size = np.uint32(1)
    for segment in segments:
        first, posted_rows, posted_counts = np.uint32(segment.first), segment.rows, segment.counts
        earlier = size
        for part in range(len(given)):
            (given_rows, given_tiers), past = given[part], first + segment.lengths.shape[1]
            while taken[part] < len(given_rows) and given_rows[taken[part]] < past:
                own = given_rows[taken[part]] - first
                if not hit_of[own]:
                    hit_of[own], rows[size] = size, first + own
                    size += np.uint32(1)
                tier[hit_of[own]] = max(tier[hit_of[own]], given_tiers[taken[part]])
                taken[part] += 1
        for clause in range(len(weights)):
            waiting, floor = np.uint32(0), floors[clause]
            for key in keys[bounds[clause] : bounds[clause + 1]]:
                (start, end), weight = posting_span(segment, key), group_weights[key % GROUPS]
                for posting in range(np.uint64(start), np.uint64(end)):
                    row = posted_rows[posting]
                    if not allowed[first + row] or posted_counts[posting] < floor:
                        continue
                    # Without branches, which the processor would often guess wrongly.
                    is_new = np.uint32(hit_of[row] == 0)
                    hit = np.uint32(hit_of[row] + is_new * size)
                    hit_of[row], rows[size], pending[waiting] = hit, first + row, hit
                    size += is_new
                    waiting += np.uint32(counts[hit] == 0)
                    counts[hit] += weight * COUNTS[posted_counts[posting]]
            weight, level = weights[clause], tiers[clause]
            for at in range(waiting):
                hit = pending[at]
                count, counts[hit] = counts[hit], 0
                if base:
                    damper = np.float32(base) + np.float32(slope) * lengths[np.uint32(rows[hit])]
                    sums[hit] += weight * count / (count + damper)
                else:
                    sums[hit] += weight * np.log1p(count)
                tier[hit] = max(tier[hit], level)
        for at in range(earlier, size):
            hit_of[np.uint32(rows[at] - first)] = 0
    scores = np.empty(size)
    for at in range(size):
        scores[at] = tier[at] + np.float64(sums[at])
    return rows[1:size], scores[1:]


@numba.njit(cache=True, nogil=True)
def best_hits(rows: np.ndarray, scores: np.ndarray, id_keys: np.ndarray, count: int) -> tuple:
    # Reading every hit's id key would cost more than the rest, so ties are first left unbroken.
    best = top_k(scores, scores.view(np.int64), count)
    near, size = np.empty(len(rows), np.int32), 0
    floor = scores[best[-1]] if len(best) else np.inf
    for at in range(len(scores)):
        if scores[at] >= floor:
            near[size] = at
            size += 1
    rows, scores = rows[near[:size]], scores[near[:size]]
    best = top_k(scores, id_keys[rows], count)
    return rows[best], scores[best]


def sum_terms(
    index: Index, group_weights: np.ndarray, keys: np.ndarray, weights: np.ndarray
) -> Hits:
    """The living rows with any of these terms, with sums of `weights` times log(1 + count)."""
    vocabulary, zeros = index.vocabulary, np.zeros(len(keys), np.uint8)
    known = vocabulary.keys, vocabulary.runs, vocabulary.frequency
    clauses = find_clauses(*known, group_weights, keys, np.arange(len(keys)) + 1)
    plainly = zeros, zeros, (NO_ROWS,), 0.0, 0.0, np.empty(0, np.float32)
    return Hits(*match(index.postings, group_weights, clauses, weights, *plainly, index.alive))


def rows_with_terms(index: Index, group_weights: np.ndarray, keys: Sequence[int]) -> np.ndarray:
    weights = np.ones(len(keys), np.float32)
    return sum_terms(index, group_weights, np.array(keys, np.int64), weights).rows
