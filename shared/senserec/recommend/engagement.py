"""How far an entry of a history draws a user toward the document's neighbours.

A like or a view draws 1. A rating below the middle of the scale, or an event such as a dislike or
a refund, never draws.
"""

import numba
import numpy as np

from senserec.api.scale import Scale
from senserec.runtime.records import record

# Pairs are (by content, through other users). Chosen on folds 1 to 3 of films and books.
WORST = -0.2, -0.5  # the bottom of a scale with grades, and an event that repels
DISLIKE = -0.1, -0.1  # just under the middle, and the bottom where users know no milder no
MIDDLE = 0.5, 0.5
GRADED = 0.1  # the share of dislikes that must lie above the bottom for a scale to have grades
_JUST = 1e-9


def neutral(scale: Scale) -> float:
    """The share of the scale at which a rating says nothing of liking: a little below a like."""
    return 0.5 if scale.like == scale.max else 0.8 * scale.share(scale.like)


@record
class Engagement:
    graded: bool = True

    def of(self, rating: np.ndarray, weight: np.ndarray, scale: Scale) -> np.ndarray:
        """(2, entries) float32. `weight` is that of the entry's events, and 1 with none."""
        middle = min((scale.min + scale.max) / 2, scale.like)
        points = scale.min, middle - _JUST, middle, scale.like + _JUST
        draws = (
            WORST if self.graded else DISLIKE,
            DISLIKE,
            MIDDLE if middle < scale.like else (1, 1),
            (1, 1),
        )
        return _draws(rating, weight, np.array(points), np.array(draws, float), np.array(WORST))


@numba.njit(cache=True, nogil=True)
def _draws(
    rating: np.ndarray,
    weight: np.ndarray,
    points: np.ndarray,
    draws: np.ndarray,
    repelled: np.ndarray,
) -> np.ndarray:
    out = np.empty((2, len(rating)), np.float32)
    for entry in range(len(rating)):
        value, point = points[-1] if np.isnan(rating[entry]) else min(rating[entry], points[-1]), 1
        while value > points[point]:
            point += 1
        share = (value - points[point - 1]) / (points[point] - points[point - 1])
        for kind in range(2):
            draw = draws[point - 1, kind] + share * (draws[point, kind] - draws[point - 1, kind])
            if weight[entry] < 0:
                draw = repelled[kind]
            elif draw > 0:
                draw *= np.sqrt(weight[entry])  # a purchase tells more than a view, but not thrice
            out[kind, entry] = draw
    return out


def fit_engagement(scale: Scale, rating: np.ndarray) -> Engagement:
    below = rating[rating < scale.like]
    return Engagement(bool(np.count_nonzero(below > scale.min) >= GRADED * len(below)))
