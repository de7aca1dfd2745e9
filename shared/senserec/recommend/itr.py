"""ITR: naive Bayes profiles over slots (Semeraro, Degemmis, Lops and Basile 2007, section 4)."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from senserec.api.scale import Scale
from senserec.index.index import Index
from senserec.index.postings import dot_cells
from senserec.recommend.interface import Attribution, Goal, Ratings
from senserec.terms.features import View, group_weights, slot_of


def log_likelihoods(counts: np.ndarray, slot: np.ndarray, slots: int) -> np.ndarray:
    """Equation 7, Witten-Bell smoothing, for one class over the collection's vocabulary.

    `counts` is equation 8 for each token and `slot` is each token's slot. V is the size of the
    collection's vocabulary for the slot: with the user's own, V - Vc would be about zero.
    """
    seen = counts > 0
    size = np.bincount(slot, minlength=slots)
    distinct = np.bincount(slot[seen], minlength=slots)
    total = np.maximum(distinct + np.bincount(slot, counts, slots), 1)
    unseen = np.where(distinct > 0, distinct / total, 1) / np.maximum(size - distinct, 1)
    logs = np.log(unseen)[slot]
    logs[seen] = np.log(counts[seen] / total[slot[seen]])
    return logs


class ItrProfile:
    """Scores are log odds of "likes": equation 4 for one class over the other."""

    def __init__(
        self, index: Index, slots: Mapping[str, str], scale: Scale, view: View, ratings: Ratings
    ) -> None:
        self.index, self.ratings, vocabulary = index, ratings, index.vocabulary
        rated = ~np.isnan(ratings.rating)
        self.informed, self.trust = bool(rated.any()), ratings.trust * rated
        share = np.where(rated, scale.share(ratings.rating), 0)  # equation 5
        likes, dislikes = share * self.trust, (1 - share) * self.trust
        self.prior = float(np.log((likes.sum() + 1) / (dislikes.sum() + 1)))  # equation 6

        self.in_view = group_weights(slots, view)[vocabulary.groups]
        tokens = np.flatnonzero(self.in_view * vocabulary.frequency)
        slot = slot_of(vocabulary.groups[tokens])
        self.history = index.counts(ratings.rows, self.in_view).matrix(len(vocabulary))
        for_, against = (self.history.T @ likes)[tokens], (self.history.T @ dislikes)[tokens]
        self.weights = np.zeros(len(vocabulary))
        self.weights[tokens] = log_likelihoods(for_, slot, len(slots))
        self.weights[tokens] -= log_likelihoods(against, slot, len(slots))
        # A token from no rated document has a weight too, but it tells nothing of the user.
        self.evidence = np.zeros(len(vocabulary))
        self.evidence[tokens] = for_ + against

    def score(self, rows: np.ndarray) -> "ItrScores":
        return ItrScores(self, rows)

    def estimate(self, effort: float) -> None:
        return None

    def is_rough(self, rows: np.ndarray) -> bool:
        return False

    def strengths(self) -> tuple[np.ndarray, np.ndarray]:
        features = np.flatnonzero(self.evidence)
        return features, self.weights[features] * np.sqrt(self.evidence[features])


class ItrScores(NamedTuple):
    profile: ItrProfile
    rows: np.ndarray

    def of(self, goal: Goal) -> np.ndarray:
        """As a chance, this is the posterior of equation 4, which is far too sure."""
        profile, index = self.profile, self.profile.index
        return profile.prior + dot_cells(index.cells, index.starts, self.rows, profile.weights)

    def take(self, places: np.ndarray) -> "ItrScores":
        return ItrScores(self.profile, self.rows[places])

    def attribution(self, goal: Goal) -> Attribution:
        """A token's amount is shared among the rated documents by their counts of it."""
        profile = self.profile
        counts = profile.index.counts(self.rows, profile.in_view)
        cells = counts.values * profile.weights[counts.columns]
        evidence = profile.evidence[counts.columns]
        seen = evidence > 0
        shares = counts._replace(values=cells * seen / np.where(seen, evidence, 1))
        owed = (shares.matrix(len(profile.weights)) @ profile.history.T).toarray() * profile.trust
        baseline = profile.prior + counts.sums(cells * ~seen)
        shown = (cells * seen).astype(np.float32)
        return Attribution(
            counts, shown, 0 * baseline, baseline, owed.astype(np.float32, order="C")
        )
