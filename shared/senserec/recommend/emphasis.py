"""How much each feature of content says of who takes a document, beyond what its IDF says.

The books of one author share their readers, and those that mention a lighthouse do not. So a
feature weighs more the more users its documents have in common.
"""

from dataclasses import dataclass

import numba
import numpy as np
from scipy import sparse

from senserec.index.keys import Lookup
from senserec.index.vectors import NO_COLUMNS, renumber
from senserec.index.weights import SlotSpace
from senserec.runtime.records import record


@dataclass(frozen=True)
class EmphasisConfig:
    """The sizes bound the fit. The rest is chosen on folds 1 and 2 of films and books."""

    items: int = 20_000  # the most taken
    cells: int = 30_000_000  # of the bags of all users' items; further users are left out
    shrinkage: float = 0.5  # added to an item's number of users, so that one user tells little
    # A feature also has this many imagined pairs of documents, with so many times the usual cosine.
    imagined_pairs: float = 15
    imagined_lift: float = 3
    power: float = 0.25


@record
class Emphasis:
    features: Lookup
    weights: np.ndarray  # (features + 1,) float32; the last, for all other features, is 1

    def on(self, space: SlotSpace) -> SlotSpace:
        if not len(self.features):
            return space
        return space.emphasized(self.weights[space.index.feature_places(self.features)])


CONFIG = EmphasisConfig()
NO_EMPHASIS = Emphasis(Lookup.of(np.empty(0, np.int64)), np.ones(1, np.float32))


@numba.njit(cache=True, nogil=True)
def _pair_products(
    values: np.ndarray,
    items: np.ndarray,
    users: np.ndarray,
    features: np.ndarray,
    bags: np.ndarray,
    width: int,
) -> np.ndarray:
    """By feature: over each user's pairs of items that have it, the sum of the values' products."""
    products, sums = np.zeros(width), np.zeros(width, np.float32)
    for user in range(len(users) - 1):
        for at in range(users[user], users[user + 1]):
            value = values[at]
            for cell in range(np.uint32(bags[items[at]]), np.uint32(bags[items[at] + 1])):
                feature = np.uint32(features[cell])
                products[feature] += value * sums[feature]
                sums[feature] += value
        for item in items[users[user] : users[user + 1]]:
            for cell in range(np.uint32(bags[item]), np.uint32(bags[item + 1])):
                sums[np.uint32(features[cell])] = 0
    return products


def fit_emphasis(space: SlotSpace, rows: np.ndarray, taken: sparse.csr_array) -> Emphasis:
    """`rows` are those of the items. A weight grows with the mean cosine of the columns of `taken`,
    over the pairs of items that have the feature."""
    taken = taken[:, : CONFIG.items]
    bags, features = renumber(space.counts(rows[: taken.shape[1]]), NO_COLUMNS, len(space.idf))
    cells = np.cumsum(np.diff(bags.bounds)[taken.indices], dtype=np.int64)
    taken = taken[: taken.indptr.searchsorted(cells.searchsorted(CONFIG.cells)) + 1]
    squares = np.bincount(taken.indices, taken.data**2, taken.shape[1])
    values = taken.data / np.sqrt(squares + CONFIG.shrinkage, dtype=np.float32)[taken.indices]
    by_user = values, taken.indices.astype(np.int32), taken.indptr.astype(np.int32)
    # One feature that every item has gives the usual cosine.
    everywhere = np.zeros(taken.shape[1], np.int32), np.arange(taken.shape[1] + 1, dtype=np.int32)
    [total], count = _pair_products(*by_user, *everywhere, 1), np.count_nonzero(squares)
    if total <= 0:
        return NO_EMPHASIS
    imagined = CONFIG.imagined_lift * total / (count * (count - 1) / 2)
    having = np.bincount(bags.columns, np.repeat(squares > 0, np.diff(bags.bounds)), len(features))
    cosines = _pair_products(*by_user, bags.columns, bags.bounds, len(features))
    pairs = having * (having - 1) / 2
    lift = (cosines / imagined + CONFIG.imagined_pairs) / (pairs + CONFIG.imagined_pairs)
    known = np.flatnonzero(pairs > 0)
    weights = np.append(lift[known] ** CONFIG.power, 1).astype(np.float32)
    return Emphasis(Lookup.of(space.index.vocabulary.keys[features[known]]), weights)
