"""A score is a weighted sum of the signals' columns.

A column's weight depends on how much is known. There is one for each *corner*: a long or a short
history, and a document with no, few or many ratings. Between corners, *gates* mix the weights.
"""

from collections.abc import Sequence

import numba
import numpy as np

from senserec.recommend.signals.base import Column
from senserec.runtime.records import record

CORNERS = 2, 3
# The counts at which the gates are half open. Chosen on folds 1 and 2 of films and books.
SHORT_HISTORY, FEW_RATINGS = 8, 4
CONSTANT = Column("constant", "baseline", personal=False)  # the first column; its value is 1


@record
class Blend:
    """Weights are (*CORNERS, 2, columns): on each value, and on what its curve keeps of it."""

    interest: np.ndarray
    next: np.ndarray  # the interest, where a history has an order: what will be taken next
    liking: np.ndarray
    curvature: np.ndarray  # by column: a curve keeps 1 / (1 + |value| * curvature)
    # Sums over a history grow with it, so liking gains `drift` for each root of its length, up to
    # the longest that the blend was fitted on.
    drift: float = 0
    longest: float = 0


def default_weights(columns: Sequence[Column], goal: str) -> np.ndarray:
    weights = np.zeros((*CORNERS, 2, len(columns)), np.float32)
    weights[:, :, 0] = [getattr(column, goal) for column in columns]
    return weights


def default_blend(columns: Sequence[Column], goal: str = "interest") -> Blend:
    interest = default_weights(columns, goal)
    return Blend(
        interest, interest, default_weights(columns, "liking"), np.ones(len(columns), np.float32)
    )


def shortness(length: float) -> float:
    """The gate of short histories; that of long ones is the rest."""
    return SHORT_HISTORY / (SHORT_HISTORY + length)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def document_gates(counts: np.ndarray) -> np.ndarray:
    """(3, documents) float32, for documents with no, few and many ratings."""
    gates = np.empty((3, len(counts)), np.float32)
    for at, count in enumerate(counts):
        few = np.float32(FEW_RATINGS / (FEW_RATINGS + max(count - 1, 0)))
        gates[0, at], gates[1, at], gates[2, at] = count == 0, few * (count > 0), 1 - few
    return gates


@numba.njit(cache=True, nogil=True, error_model="numpy")
def apply_blend(
    values: np.ndarray, gates: np.ndarray, weights: np.ndarray, curvature: np.ndarray
) -> tuple:
    """(scores, what each of `values` is multiplied by). `weights` is (3, 2, columns)."""
    slopes, scores = np.zeros_like(values), np.zeros(values.shape[1])
    for column in range(len(values)):
        for level in range(len(gates)):
            plain, curved = weights[level, 0, column], weights[level, 1, column]
            for row in range(len(scores)):
                by = plain + curved / (np.float32(1) + abs(values[column, row]) * curvature[column])
                slopes[column, row] += gates[level, row] * by
        for row in range(len(scores)):
            scores[row] += values[column, row] * slopes[column, row]
    return scores, slopes
