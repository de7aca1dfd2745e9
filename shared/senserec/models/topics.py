"""Clusters that keep their ids from one fit to the next."""

import numpy as np
from scipy import sparse

from senserec.models.kmeans import KMeans, KMeansConfig, fit_kmeans

# Judgments, not tuned. The earlier clusters go on while they are about as many as a fresh fit's,
# and their rows lie nearly as close to their centroids. Too few are made more by halving.
LEAST_COUNT_RATIO, LEAST_COHESION_RATIO = 0.75, 0.9


def assign(matrix: sparse.csr_array, centroids: np.ndarray) -> np.ndarray:
    """Each row's nearest cluster, or -1 if it is like none."""
    cosines = matrix @ centroids
    return np.where(cosines.max(1) > 0, cosines.argmax(1), -1)


def _cohesion(matrix: sparse.csr_array, model: KMeans) -> float:
    return float((matrix @ model.centroids).max(1).mean())


def continued(matrix: sparse.csr_array, before: np.ndarray, fresh: KMeans) -> KMeans:
    """The clusters `before`, by row, moved to suit the rows. `fresh` if they no longer do."""
    if not len(known := np.flatnonzero(before >= 0)):
        return fresh
    earlier, start = np.unique(before[known], return_inverse=True)
    if len(fresh) < LEAST_COUNT_RATIO * len(earlier):
        return fresh
    is_outgrown = len(earlier) < LEAST_COUNT_RATIO * len(fresh)
    config = KMeansConfig(len(fresh) if is_outgrown else len(earlier))
    moved = fit_kmeans(matrix[known], config, start)
    is_close = _cohesion(matrix, moved) >= LEAST_COHESION_RATIO * _cohesion(matrix, fresh)
    return moved if is_close else fresh


def inherited_ids(before: np.ndarray, after: np.ndarray, ids: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` clusters, the id of the earlier one that it goes on from, or -1.

    It does so if most rows of each are in the other. `before` and `after` are clusters by row.
    """
    both, shared = (before >= 0) & (after >= 0), np.zeros((len(ids), count), np.int64)
    np.add.at(shared, (before[both], after[both]), 1)
    is_heir = 2 * shared > np.maximum(shared.sum(1, keepdims=True), shared.sum(0))
    return np.where(is_heir.any(0), ids[is_heir.argmax(0)], -1)
