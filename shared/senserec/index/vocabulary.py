"""One numbering of the features of all segments, and how many living documents have each."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numba
import numpy as np
from numba.extending import register_jitable

from senserec.index.keys import find, find_sorted, lower_bound
from senserec.index.segment import Segment
from senserec.ragged import bounds_of, owners, run_bounds
from senserec.terms.features import GROUPS, without_group


@register_jitable
def idf(frequency: np.ndarray | float, documents: int) -> np.ndarray:
    """Inverse document frequency (float32), in BM25's form that is always above zero."""
    having = np.minimum(frequency, documents).astype(np.float32)
    return np.log(np.float32(documents + 1) / (having + np.float32(0.5)))


@dataclass(frozen=True, eq=False)
class Numbering:
    """A feature is numbered in the oldest segment that has it."""

    numbers: np.ndarray  # int32, for each of the segment's features
    new: np.ndarray  # which of them no older segment has
    keys: np.ndarray  # the keys of those
    terms: np.ndarray  # int32: for each of those, the first number that a feature of its term has


def number_features(segment: Segment, older: Sequence[Numbering]) -> Numbering:
    keys = segment.features.keys
    numbers, new = np.empty(len(keys), np.int32), np.arange(len(keys), dtype=np.int32)
    first = 0
    for numbering in older:
        at = find_sorted(numbering.keys, keys[new])
        numbers[new[at >= 0]], new = first + at[at >= 0], new[at < 0]
        first += len(numbering.keys)
    numbers[new] = first + np.arange(len(new))
    term_keys = without_group(keys[new])
    runs = run_bounds(term_keys)
    terms = first + runs[owners(runs)]
    for numbering in (each for each in older if len(each.keys)):
        at = np.minimum(numbering.keys.searchsorted(term_keys), len(numbering.keys) - 1)
        same = without_group(numbering.keys[at]) == term_keys
        terms[same] = numbering.terms[at[same]]
    return Numbering(numbers, new, keys[new], terms)


class Vocabulary:
    """Arrays are by feature. A term's number is that of one of its features."""

    def __init__(
        self, segments: Sequence[Segment], numberings: Sequence[Numbering], documents: int
    ) -> None:
        self._segments, self._numberings, self.documents = segments, numberings, documents
        self.runs = bounds_of([len(numbering.keys) for numbering in numberings])
        self._runs = self.runs.tolist()
        self.keys = np.concatenate([numbering.keys for numbering in numberings])
        self.groups = self.keys.astype(np.uint8)
        self.frequency = np.zeros(len(self.keys), np.int32)  # the index takes out its dead rows
        for segment, numbering in zip(segments, numberings, strict=True):
            _add_frequencies(self.frequency, numbering.numbers, segment.posting_bounds)

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def idf(self) -> np.ndarray:
        return idf(self.frequency, self.documents)

    @cached_property
    def terms(self) -> np.ndarray:
        """The number of each feature's term."""
        return np.concatenate([numbering.terms for numbering in self._numberings])

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The numbers of features, or -1."""
        return find(self.keys, self.runs, keys)

    def of_terms(self, term_keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The features of these terms, in any group, and for each its term's place in the list."""
        return features_of_terms(self.keys, self.runs, term_keys)

    def home(self, feature: int) -> tuple[Segment, int]:
        """The oldest segment that has the feature, and its number there."""
        run = bisect(self._runs, feature) - 1
        return self._segments[run], self._numberings[run].new.data[feature - self._runs[run]]

    def term(self, feature: int) -> str:
        segment, place = self.home(feature)
        return segment.features.terms[place]

    def label(self, feature: int) -> str:
        segment, place = self.home(feature)
        return segment.features.labels[place]


@numba.njit(cache=True, nogil=True)
def _add_frequencies(frequency: np.ndarray, numbers: np.ndarray, bounds: np.ndarray) -> None:
    for feature in range(len(numbers)):
        frequency[numbers[feature]] += bounds[feature + 1] - bounds[feature]


@numba.njit(cache=True, nogil=True)
def features_of_terms(keys: np.ndarray, runs: np.ndarray, term_keys: np.ndarray) -> tuple:
    features, places = [np.int32(0) for _ in range(0)], [np.int32(0) for _ in range(0)]
    for place in range(len(term_keys)):
        for run in range(len(runs) - 1):
            end = np.int64(runs[run + 1])
            at = lower_bound(keys, np.int64(runs[run]), end, term_keys[place])
            while at < end and keys[at] - term_keys[place] < GROUPS:
                features.append(np.int32(at))
                places.append(np.int32(place))
                at += 1
    return np.array(features), np.array(places)
