"""Bisecting spherical k-means (Rosso et al. 2004, section 2)."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from senserec.index.vectors import unit_rows
from senserec.runtime.records import record


@dataclass(frozen=True)
class KMeansConfig:
    clusters: int
    halving_steps: int = 8  # of the power method, and then of 2-means
    final_steps: int = 8  # over all clusters, in which rows that were cut off wrongly move back


@record
class KMeans:
    centroids: np.ndarray  # (columns, clusters or fewer) float32, each of unit length

    def __len__(self) -> int:
        return self.centroids.shape[1]


def _sums(matrix: sparse.csr_array, cluster: np.ndarray, count: int) -> np.ndarray:
    """(columns, clusters)"""
    return matrix.T @ (cluster[:, None] == np.arange(count)).astype(np.float32)


def _centroids(matrix: sparse.csr_array, cluster: np.ndarray, count: int) -> np.ndarray:
    return unit_rows(_sums(matrix, cluster, count).T)


def best_clusters(matrix: sparse.csr_array, cluster: np.ndarray) -> np.ndarray:
    """For each row, the cluster whose sum it lengthens the most (Hartigan's rule).

    The nearest centroid would nearly always be its own, which holds all of its rare words.
    """
    sums, own = _sums(matrix, cluster, cluster.max() + 1), (np.arange(len(cluster)), cluster)
    squares, dots, row_squares = (sums**2).sum(0), matrix @ sums, (matrix**2).sum(1)
    gains = np.sqrt(squares + 2 * dots + row_squares[:, None]) - np.sqrt(squares)
    without = np.maximum(squares[cluster] - 2 * dots[own] + row_squares, 0)
    gains[own] = np.sqrt(squares[cluster]) - np.sqrt(without)
    return gains.argmax(1)


def _halve(matrix: sparse.csr_array, steps: int, rng: np.random.Generator) -> np.ndarray:
    """Spherical 2-means, started from the cluster's principal direction."""
    transposed = matrix.T
    along = rng.standard_normal(matrix.shape[0], np.float32)
    for _ in range(steps):
        along = matrix @ (transposed @ (along - along.mean()))
        along /= np.abs(along).max() or 1
    side = along > along.mean()
    for _ in range(steps):
        first, second = _centroids(matrix, side, 2)
        side, before = matrix @ (second - first) > 0, side
        if (side == before).all():
            break
    return side


def fit_kmeans(
    matrix: sparse.csr_array, config: KMeansConfig, start: np.ndarray | None = None
) -> KMeans:
    """Halve the largest cluster of the rows, over and over. Equal rows are never parted.

    It begins with one cluster, or with those in `start`: by row, and numbered without gaps.
    """
    rng = np.random.default_rng(0)
    cluster = np.zeros(matrix.shape[0], np.int64) if start is None else start.copy()
    indivisible = [False] * (cluster.max() + 1)
    while len(indivisible) < config.clusters and not all(indivisible):
        largest = np.argmax(np.bincount(cluster) * ~np.array(indivisible))
        members = np.flatnonzero(cluster == largest)
        side = _halve(matrix[members], config.halving_steps, rng)
        if side.all() or not side.any():
            indivisible[largest] = True
        else:
            cluster[members[side]] = len(indivisible)
            indivisible.append(False)
    return refine(matrix, cluster, config.final_steps)


def refine(matrix: sparse.csr_array, cluster: np.ndarray, steps: int) -> KMeans:
    """Spherical k-means from these clusters, by row. Those that end empty are dropped."""
    cluster = np.unique(cluster, return_inverse=True)[1]
    for step in range(steps):
        # Half of the rows at a time, or pairs of them would swap places for ever.
        cluster[step % 2 :: 2] = best_clusters(matrix, cluster)[step % 2 :: 2]
        cluster = np.unique(cluster, return_inverse=True)[1]
    return KMeans(np.ascontiguousarray(_centroids(matrix, cluster, cluster.max() + 1).T))
