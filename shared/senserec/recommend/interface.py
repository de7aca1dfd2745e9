"""What every ranker gives for one user."""

from typing import Literal, NamedTuple, Protocol

import numpy as np

from senserec.api.scale import Scale
from senserec.index.vectors import Vectors

# `interest` orders what to show next; `liking` orders documents that the user will see anyway.
Goal = Literal["interest", "liking"]


class Ratings(NamedTuple):
    """One user's feedback on documents that are in the index."""

    rows: np.ndarray  # int32
    rating: np.ndarray  # float64; NaN for a view
    trust: np.ndarray  # float64: how much each counts, from 0 to 1
    time: np.ndarray  # float64 epoch seconds; NaN where unknown
    weight: np.ndarray  # float32: that of its events, below 0 if they repel
    times_taken: np.ndarray  # float32: the count of its events that draw

    @classmethod
    def views(cls, rows: np.ndarray) -> "Ratings":
        """One of each row, in no order."""
        unknown, ones = np.full(len(rows), np.nan), np.ones(len(rows), np.float32)
        return cls(rows, unknown, np.ones(len(rows)), unknown, ones, ones)

    def wanted(self, scale: Scale) -> np.ndarray:
        """Which entries are likes, or events that draw."""
        return ~(self.rating < scale.like) & (self.weight > 0)

    def followed_by(self, more: "Ratings") -> "Ratings":
        return Ratings(*map(np.concatenate, zip(self, more, strict=True)))


class Attribution(NamedTuple):
    """Where some rows' scores come from: a score is its cells, `other_users` and `baseline`."""

    counts: Vectors  # the rows' bags, as far as the ranker reads them
    cells: np.ndarray  # float32: what each cell of `counts` adds to its row's score
    other_users: np.ndarray
    baseline: np.ndarray
    documents: np.ndarray  # (rows, ratings) float32: the part of each score that each accounts for


class Scores(Protocol):
    """Some rows, as one profile sees them."""

    @property
    def rows(self) -> np.ndarray: ...

    def of(self, goal: Goal) -> np.ndarray:
        """Log odds, in float64."""

    def take(self, places: np.ndarray) -> "Scores": ...

    def attribution(self, goal: Goal) -> Attribution: ...


class Profile(Protocol):
    ratings: Ratings

    @property
    def informed(self) -> bool:
        """Whether any of the ratings could be used."""

    def score(self, rows: np.ndarray) -> Scores: ...

    def estimate(self, effort: float) -> np.ndarray | None:
        """For every row, about its interest, in float32; None if all rows must be scored.

        `effort` is the share of the usual work that it may take.
        """

    def is_rough(self, rows: np.ndarray) -> bool:
        """Whether the estimates of these rows rest mostly on a sample of their features."""

    def strengths(self) -> tuple[np.ndarray, np.ndarray]:
        """(features, how far each speaks for or against a document)."""
