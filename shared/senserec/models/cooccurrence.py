"""How often items go together. `taken` is a (users, items) matrix of weights, in float32."""

import numba
import numpy as np
from scipy import sparse


def both_ways(taken: sparse.csr_array) -> tuple:
    """The arrays that `add_shared` takes."""
    by_item = taken.tocsc()
    indices = by_item.indptr, by_item.indices, taken.indptr, taken.indices
    return *(each.astype(np.int32, copy=False) for each in indices), by_item.data, taken.data


@numba.njit(cache=True, nogil=True)
def add_shared(taken: tuple, item: int, shared: np.ndarray) -> None:
    """Add the item's row of the Gram matrix to `shared`."""
    starts, users, bounds, items, weights, others = taken
    for at in range(starts[item], starts[item + 1]):
        weight, user = weights[at], users[at]
        for cell in range(np.uint32(bounds[user]), np.uint32(bounds[user + 1])):
            shared[np.uint32(items[cell])] += weight * others[cell]


def gram(taken: sparse.csr_array) -> np.ndarray:
    """(items, items) float32"""
    arrays, product = both_ways(taken), np.zeros((taken.shape[1],) * 2, np.float32)
    for item, row in enumerate(product):
        add_shared(arrays, item, row)
    return product
