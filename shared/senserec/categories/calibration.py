"""From margins to the chance of being right, as measured on held-out documents."""

import numpy as np
from scipy.special import softmax

from senserec.runtime.records import record

# Where the factor from margins to log odds starts, and stays if few documents are held out.
# It is about what the training part of 20 Newsgroups gives.
USUAL_SHARPNESS = 4.0
BIN_DOCUMENTS, MOST_BINS = 100, 20
PRIOR_DOCUMENTS = 10  # in each bin, that are taken to bear the softmax out


@record
class Calibration:
    sharpness: float
    # The curve from what the softmax claims for the first label to how often that was right.
    claimed: np.ndarray
    observed: np.ndarray

    def chances(self, margins: np.ndarray) -> np.ndarray:
        """For one document. They rank as its margins do, and add up to 1."""
        if len(margins) == 1:
            return np.ones(1)
        first = margins.argmax()
        odds = np.exp(self.sharpness * (margins - margins[first]), dtype=float).clip(min=1e-300)
        chance = np.interp(1 / odds.sum(), self.claimed, self.observed)
        odds[first] = 0
        odds /= odds.sum()
        chance = max(chance, odds.max() / (1 + odds.max()) + 1e-9)
        odds *= 1 - chance
        odds[first] = chance
        return odds


def sharpness(held_out: np.ndarray, truth: np.ndarray) -> float:
    """Temperature scaling (Guo et al. 2017): the factor under which the truth is likeliest."""
    shifts = np.linspace(-3, 2, 51)
    losses = [
        -np.log((softmax(factor * held_out, axis=1) * truth).sum(1) + 1e-9).sum()
        for factor in USUAL_SHARPNESS * np.exp(shifts)
    ]
    return float(USUAL_SHARPNESS * np.exp(shifts[np.argmin(losses + 2 * shifts**2)]))


def calibrate(held_out: np.ndarray, truth: np.ndarray) -> Calibration:
    """Both are (documents, labels).

    One temperature leaves an SVM too sure of clear cases and too unsure of the rest, so an
    isotonic curve (Zadrozny and Elkan 2002) then maps the first label's chance to its record.
    """
    from scipy.optimize import isotonic_regression  # slow to import, and a recommender never fits

    factor = sharpness(held_out, truth)
    claimed = softmax(factor * held_out.astype(np.float64), axis=1).max(1)
    right = truth[np.arange(len(truth)), held_out.argmax(1)]
    said, seen = [0.0, 1.0], [0.0, 1.0]
    if count := min(len(truth) // BIN_DOCUMENTS, MOST_BINS):
        bins = np.array_split(np.argsort(claimed, kind="stable"), count)
        means = [claimed[some].mean() for some in bins]
        records = [
            (right[some].sum() + PRIOR_DOCUMENTS * mean) / (len(some) + PRIOR_DOCUMENTS)
            for some, mean in zip(bins, means, strict=True)
        ]
        rising = isotonic_regression(records).x
        said, seen = [0.0, *means, 1.0], [0.0, *rising, min(rising[-1] + 1 - means[-1], 1)]
    return Calibration(factor, np.array(said), np.array(seen))
