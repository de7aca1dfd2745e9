"""EASE: each item predicted from all the others by a ridge regression (Steck 2019)."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from senserec.models.cooccurrence import gram
from senserec.runtime.records import record


@dataclass(frozen=True)
class EaseConfig:
    items: int = 2_000  # the most taken; the fit is cubic in this
    # The penalty is `base_penalty`, plus `penalty` times the mean weight of the `leaders` most
    # taken items. Chosen on folds 1 and 2 of films and books.
    base_penalty: float = 3
    penalty: float = 1
    leaders: int = 100


@record
class Ease:
    weights: np.ndarray  # (items, items) float32: what taking the first adds to the second


def fit_ease(taken: sparse.csr_array, config: EaseConfig) -> Ease:
    """Equation 8: B = I - P / diag(P), where P is the inverse of the penalized Gram matrix."""
    product = gram(taken[:, : config.items])
    usual = product.diagonal()[: config.leaders].mean()
    product[np.diag_indices(len(product))] += config.base_penalty + config.penalty * usual
    inverse, _ = linalg.lapack.spotri(linalg.cholesky(product.T, overwrite_a=True), overwrite_c=1)
    inverse += np.triu(inverse, 1).T
    weights = np.ascontiguousarray(inverse / -inverse.diagonal())
    np.fill_diagonal(weights, 0)
    return Ease(weights)
