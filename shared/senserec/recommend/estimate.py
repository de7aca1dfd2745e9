"""A cheap estimate of every document's score, from which a shortlist is scored in full."""

import numba
import numpy as np

from senserec.index.postings import add_postings
from senserec.index.topk import top_k
from senserec.index.weights import DAMPED_COUNTS, SlotSpace

# Chosen for the overlap with the exact top ten; see docs/ranking-methods.md.
POSTINGS_PER_ROW = 1.5
FEWEST_ROWS = 100_000  # a smaller catalogue may read as many postings as this one
POSTINGS_PER_FEATURE = 200  # looking a feature up costs about as much as reading this many
KEPT_BY_CURVE = np.float32(0.3)  # about what a curve keeps of the value of a document near the top


class Estimate:
    """Signals add to it what they would give the linked items, and the features that they weigh."""

    def __init__(
        self, standing: np.ndarray, gates: np.ndarray, blend: np.ndarray, curvature: np.ndarray
    ) -> None:
        """`standing` is by row, `gates` (3, linked items), and `blend` (3, 2, columns)."""
        self._rows, self._gates, self._blend, self._curvature = standing, gates, blend, curvature
        self.weights = blend[:, 0] + KEPT_BY_CURVE * blend[:, 1]  # (3, columns)
        self._linked = np.zeros(gates.shape[1], np.float32)
        self._offers: list[tuple[np.ndarray, np.ndarray]] = []

    def add_linked(self, column: int, values: np.ndarray, times: float | np.float32 = 1) -> None:
        """The column's values for the first of the linked items."""
        given = self._gates, self._blend, self._curvature, column
        _add_blended(values, np.float32(times), *given, self._linked)

    def add_to_linked(self, amounts: np.ndarray) -> None:
        """Amounts that are weighed already, for the first of the linked items."""
        self._linked[: len(amounts)] += amounts

    def add_features(self, features: np.ndarray, weights: np.ndarray) -> None:
        """`weights` is (3, features): for a document with no, few and many ratings."""
        self._offers.append((features, weights))

    def finish(self, space: SlotSpace, linked_rows: np.ndarray, effort: float) -> np.ndarray:
        """Read the postings of the features that most move a document, as far as `effort` goes."""
        index, (features, weights) = space.index, self._offers[0]
        if len(self._offers) > 1:
            features, weights = (np.concatenate(p, -1) for p in zip(*self._offers, strict=True))
        budget = int(effort * POSTINGS_PER_ROW * max(len(index), FEWEST_ROWS))
        vocabulary, scales = index.vocabulary, (space.group, space.scales, space.typical)
        known = vocabulary.keys, vocabulary.frequency, space.idf
        keys, amounts, shares = _choose(features, weights, *known, *scales, budget)
        before = self._rows.take(linked_rows)
        add_postings(index.postings, keys, amounts, DAMPED_COUNTS, True, self._rows)
        _join(self._rows, linked_rows, before, shares, self._gates, self._linked)
        return self._rows


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=True)
def _add_blended(
    values: np.ndarray,
    times: float,
    gates: np.ndarray,
    blend: np.ndarray,
    curvature: np.ndarray,
    column: int,
    out: np.ndarray,
) -> None:
    """A linked item has ratings, so its gates are those for few and for many."""
    few, few_curved = blend[1, 0, column], blend[1, 1, column]
    more, more_curved = blend[2, 0, column] - few, blend[2, 1, column] - few_curved
    many, bend = gates[2], curvature[column]
    for item in range(len(values)):
        value, curved = values[item] * times, few_curved + many[item] * more_curved
        out[item] += value * (
            few + many[item] * more + curved / (np.float32(1) + abs(value) * bend)
        )


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _choose(
    features: np.ndarray,
    weights: np.ndarray,
    keys: np.ndarray,
    frequency: np.ndarray,
    idf: np.ndarray,
    group: np.ndarray,
    scales: np.ndarray,
    typical: np.ndarray,
    budget: int,
) -> tuple:
    """(keys, the weights of their postings, how much those count at each level of ratings).

    Postings are read once, with the mean of the levels' weights; each level's are then fitted to
    those by one factor.
    """
    amounts, impact = np.empty(len(features), np.float32), np.empty(len(features), np.float32)
    products, square, own_keys = np.zeros(3, np.float32), np.float32(1e-12), keys[features]
    for at in range(len(features)):
        scale = idf[features[at]] * scales[group[features[at]]]
        amounts[at] = scale * (weights[0, at] + weights[1, at] + weights[2, at]) / 3
        usual = typical[group[features[at]]]
        impact[at] = abs(amounts[at]) * usual
        square += impact[at] * impact[at]
        for level in range(3):
            products[level] += amounts[at] * scale * weights[level, at] * usual * usual
    # As a rule the budget ends long before `most`, and ordering that many would cost the most.
    most, chosen, count = budget // POSTINGS_PER_FEATURE, np.empty(0, np.int32), 0
    for ordered in (most // 4, most):
        if budget > 0 and len(chosen) < len(features):
            chosen = top_k(impact, own_keys, ordered, None, 0.0)
        while count < len(chosen) and budget > 0:
            budget -= frequency[features[chosen[count]]] + POSTINGS_PER_FEATURE
            count += 1
    shares = np.maximum(products / square, np.float32(1e-3))
    return own_keys[chosen[:count]], amounts[chosen[:count]] * shares[0], shares / shares[0]


@numba.njit(cache=True, nogil=True)
def _join(
    rows: np.ndarray,
    linked_rows: np.ndarray,
    before: np.ndarray,
    shares: np.ndarray,
    gates: np.ndarray,
    linked: np.ndarray,
) -> None:
    for item in range(len(linked_rows)):
        row = linked_rows[item]
        if row >= 0:
            share = shares[1] * gates[1, item] + shares[2] * gates[2, item]
            rows[row] = before[item] + share * (rows[row] - before[item]) + linked[item]
