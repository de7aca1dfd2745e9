"""From counts to weighted vectors: by term for search and categories, by slot for recommending."""

from collections.abc import Mapping
from copy import copy
from functools import cached_property

import numba
import numpy as np

from senserec.index.index import Index
from senserec.index.vectors import NO_COLUMNS, Vectors, renumber
from senserec.index.vocabulary import idf
from senserec.terms.bags import COUNTS
from senserec.terms.features import GROUPS, Kind, View, group_weights, slot_of

# A word of a title or a tag is chosen with more care than one of running text. Not tuned.
NAME_WEIGHT = 2.0
_NAMES: View = {"title": {Kind.WORD: NAME_WEIGHT}, "tags": {Kind.WORD: NAME_WEIGHT}}
# The two representations of Rosso et al. (2004). Titles and tags have no senses.
VIEWS: dict[str, View] = {
    "terms": {"text": {Kind.WORD: 1}, **_NAMES},
    "senses": {"text": {Kind.SENSE: 1, Kind.UNSENSED: 1}, **_NAMES},
}
# Each group's share of a `SlotSpace` vector's squared length, before they are scaled to add up to
# one. Chosen on folds 1 and 2 of films and books; a fitted blend weighs each group anew.
SHARES: View = {
    "text": {Kind.WORD: 1.0, Kind.SENSE: 0.3},
    "title": {Kind.TOKEN: 0.2},
    "tags": {Kind.TAG: 0.6},
}
# A group has its full share if it tells this much of a document, in nats: enough to pick one in
# 150. Below that, the share falls with the cube. A judgment: a film's genres about reach it, and a
# site's five sections keep a thirtieth, which is well under the cosine of two related texts.
TELLING = 5.0
# There, a doubtful sense counts by its confidence, and a repeated term by the root of its count.
DAMPED_COUNTS = np.minimum(COUNTS, np.sqrt(COUNTS))


class TermSpace:
    """Columns are terms, in whichever slot they stand: see `Vocabulary.terms`."""

    def __init__(self, index: Index, slots: Mapping[str, str], view: View) -> None:
        self.index, self.group_weights = index, group_weights(slots, view)
        self.feature_weights = self.group_weights[index.vocabulary.groups]

    @cached_property
    def frequency(self) -> np.ndarray:
        """By term. A document that has it in two slots counts twice, which spares a pass."""
        vocabulary = self.index.vocabulary
        having = vocabulary.frequency * (self.feature_weights > 0)
        return np.bincount(vocabulary.terms, having, len(vocabulary)).astype(np.float32)

    @cached_property
    def idf(self) -> np.ndarray:
        return idf(self.frequency, self.index.size)

    def find(self, term_keys: np.ndarray) -> np.ndarray:
        """The column of each term, or -1 if no living document has it in this view."""
        features, places = self.index.vocabulary.of_terms(term_keys)
        terms, columns = (
            self.index.vocabulary.terms[features],
            np.full(len(term_keys), -1, np.int32),
        )
        columns[places] = np.where(self.frequency[terms] > 0, terms, -1)
        return columns

    def counts(self, rows: np.ndarray, slot: int | None = None) -> Vectors:
        """Each term's count over all slots, or in one."""
        vocabulary, weights = self.index.vocabulary, self.feature_weights
        if slot is not None:
            weights = weights * (slot_of(vocabulary.groups) == slot)
        return pool(self.index.counts(rows, weights), weights, vocabulary.terms)

    def tf_idf(self, counts: Vectors) -> Vectors:
        """log(1 + count) times IDF, with rows of unit length."""
        return counts._replace(values=np.log1p(counts.values) * self.idf[counts.columns]).unit()


def pool(counts: Vectors, weights: np.ndarray, terms: np.ndarray) -> Vectors:
    """Add up, in place, the weighted cells of each term. They stand side by side in a bag."""
    size = pool_cells(*counts, weights, terms)
    return Vectors(counts.values[:size], counts.columns[:size], counts.bounds)


@numba.njit(cache=True, nogil=True)
def pool_cells(
    values: np.ndarray,
    columns: np.ndarray,
    bounds: np.ndarray,
    weights: np.ndarray,
    terms: np.ndarray,
) -> int:
    size = start = 0
    for row in range(len(bounds) - 1):
        last = -1
        for cell in range(start, bounds[row + 1]):
            term, amount = terms[columns[cell]], values[cell] * weights[columns[cell]]
            if term == last:
                values[size - 1] += amount
            elif term >= 0 and amount:
                values[size], columns[size], last = amount, term, term
                size += 1
        start, bounds[row + 1] = bounds[row + 1], size
    return size


class SlotSpace:
    """Columns are features. In a vector, each group has a set length however many it holds."""

    def __init__(self, index: Index, slots: Mapping[str, str]) -> None:
        self.index, vocabulary = index, index.vocabulary
        shares = group_weights(slots, SHARES)
        self.groups = np.flatnonzero(shares)  # those in use; the rest of this class numbers them
        places = np.full(GROUPS, len(self.groups), np.uint8)
        places[self.groups] = np.arange(len(self.groups))
        self.group = places[vocabulary.groups]  # by feature
        self.idf = vocabulary.idf * (self.group < len(self.groups))

        # So a slot with one value, or a few codes, cannot outweigh the text.
        telling = self._totals(vocabulary.frequency * self.idf) / np.maximum(
            index.having[self.groups], 1
        )
        enough = min(TELLING, float(idf(1, max(index.size, 1))))
        shares = shares[self.groups] * np.minimum(telling / enough, 1) ** 3
        self.lengths = np.sqrt(shares / (shares.sum() or 1)).astype(np.float32)
        self._cells = self._totals(vocabulary.frequency)
        sizes = self._cells / np.maximum(index.having[self.groups], 1)
        self.typical = np.append(np.maximum(sizes, 1) ** -0.5, 0).astype(np.float32)

    def _totals(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.group, values, len(self.groups) + 1)[:-1]

    @cached_property
    def scales(self) -> np.ndarray:
        """A cell's value is about its group's scale, times its IDF, over the root of the size."""
        squares = self._totals(self.index.vocabulary.frequency * self.idf**2)
        squares = squares / np.maximum(self._cells, 1)
        return np.append(self.lengths / np.sqrt(squares + 1e-9), 0).astype(np.float32)

    def emphasized(self, weights: np.ndarray) -> "SlotSpace":
        """With each feature's IDF times its weight."""
        other = copy(self)
        other.idf = self.idf * weights
        vars(other).pop("scales", None)
        return other

    def posting_scale(self, features: np.ndarray) -> np.ndarray:
        """What turns the features' weights into those of their postings, for `add_postings`."""
        return self.idf[features] * self.scales[self.group[features]]

    def counts(self, rows: np.ndarray) -> Vectors:
        return self.index.counts(rows, self.idf)

    def weigh(self, counts: Vectors) -> Vectors:
        values = _weigh(*counts, self.idf, self.group, self.lengths)
        return Vectors(values, counts.columns, counts.bounds)

    def vectors(self, rows: np.ndarray) -> Vectors:
        return self.weigh(self.counts(rows))

    def cosines(self, rows: np.ndarray) -> np.ndarray:
        """(rows, rows)"""
        x, features = renumber(self.vectors(rows).unit(), NO_COLUMNS, len(self.idf))
        matrix = x.matrix(len(features))
        return (matrix @ matrix.T).toarray()


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
def _weigh(
    counts: np.ndarray,
    columns: np.ndarray,
    bounds: np.ndarray,
    rarity: np.ndarray,
    group: np.ndarray,
    lengths: np.ndarray,
) -> np.ndarray:
    values, scale = np.empty_like(counts), np.empty(len(lengths), np.float32)
    for row in range(len(bounds) - 1):
        first, end = np.uint32(bounds[row]), np.uint32(bounds[row + 1])
        for own in range(len(scale)):
            scale[own] = 1e-12
        for cell in range(first, end):
            feature, count = np.uint32(columns[cell]), counts[cell]
            values[cell] = value = rarity[feature] * min(count, np.sqrt(count))
            scale[group[feature]] += value * value
        for own in range(len(scale)):
            scale[own] = lengths[own] / np.sqrt(scale[own])
        for cell in range(first, end):
            values[cell] *= scale[group[np.uint32(columns[cell])]]
    return values
