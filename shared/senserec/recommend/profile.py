"""The default ranker's profile of one user."""

from copy import copy
from typing import Any, NamedTuple

import numba
import numpy as np

from senserec.index.keys import Lookup
from senserec.recommend.blend import apply_blend, document_gates, shortness
from senserec.recommend.estimate import Estimate
from senserec.recommend.hybrid import Ranker
from senserec.recommend.interface import Attribution, Goal, Ratings
from senserec.recommend.order import NOTHING_RECENT, has_order, recent_entries
from senserec.recommend.signals.base import Batch, User
from senserec.recommend.signals.content import SHARED
from senserec.runtime.records import record

ROUGH_SHARE = 0.1  # of documents that are not linked, and so are told apart by content alone
# At a `novelty` of 1, the most taken document loses this much of its log odds.
FAME_PENALTY = 20.0
NOVELTY = 0.02  # the largest that costs films and books each at most .005 of nDCG, on folds 1 and 2
FEW_HAVING = 4  # documents; a judgment of what reads well in a profile


@record
class TrainedProfile:
    """What is slow to fit of a long history. Newer entries are folded in when it is used."""

    stamp: int  # of the model that it goes with
    documents: Lookup
    rating: np.ndarray
    weight: np.ndarray
    duals: np.ndarray  # (2, documents)


class HybridProfile:
    def __init__(
        self,
        ranker: Ranker,
        ratings: Ratings,
        trained: TrainedProfile | None = None,
        earlier: "HybridProfile | None" = None,
    ) -> None:
        """`earlier` is the profile of the first of `ratings`, which the rest are folded into."""
        self.ranker, self.ratings, model = ranker, ratings, ranker.model
        self.informed, self.length = bool(len(ratings.rows)), float(ratings.trust.sum())
        by_content, by_others = model.engagement.of(ratings.rating, ratings.weight, ranker.scale)
        by_others *= ratings.trust
        self.ordered = model.ordered and has_order(ratings.time)
        self.user = user = User(
            ratings,
            len(earlier.ratings.rows) if earlier else 0,
            ranker.items.take(ratings.rows),
            ranker.linked.take(ratings.rows),
            by_content,
            by_others,
            np.float32(max(self.length, 1) ** -0.5),
            recent_entries(ratings.time, by_others) if model.ordered else NOTHING_RECENT,
            self._duals(trained) if trained and trained.stamp == model.stamp else None,
            {},
        )
        states = earlier.user.states if earlier else {}
        for name, signal, _ in ranker.signals:
            user.states[name] = signal.update(states.get(name), user)
        self.penalty = FAME_PENALTY * NOVELTY * self.informed
        self.short, blend = np.float32(shortness(self.length)), model.blend
        drift = blend.drift * min(self.length, blend.longest) ** 0.5
        self.weights = {
            "interest": _mix(blend.next if self.ordered else blend.interest, self.short, 0.0),
            "liking": _mix(blend.liking, self.short, drift),
        }

    def _duals(self, trained: TrainedProfile) -> np.ndarray:
        """NaN for an entry that is new, or has another rating or weight now."""
        places = trained.documents.find(self.ranker.space.index.id_keys[self.ratings.rows])
        same = np.isclose(trained.rating[places], self.ratings.rating, equal_nan=True)
        same &= trained.weight[places] == self.ratings.weight
        return np.where(same & (places >= 0), trained.duals.take(places, 1), np.float32(np.nan))

    def trained(self) -> TrainedProfile:
        documents = Lookup.of(self.ranker.space.index.id_keys[self.ratings.rows])
        duals = self.user.states["content"].forms.duals[:SHARED]
        given = self.ratings.rating, self.ratings.weight
        return TrainedProfile(self.ranker.model.stamp, documents, *given, duals)

    def with_novelty(self, novelty: float) -> "HybridProfile":
        other = copy(self)
        other.penalty = FAME_PENALTY * novelty
        return other

    def folded(self, more: Ratings) -> "HybridProfile":
        return HybridProfile(self.ranker, self.ratings.followed_by(more), earlier=self)

    @property
    def nbytes(self) -> int:
        def size(part: Any) -> int:
            return sum(map(size, part)) if isinstance(part, tuple) else getattr(part, "nbytes", 0)

        return size((self.user, *self.user.states.values()))

    def score(self, rows: np.ndarray) -> "HybridScores":
        ranker, user = self.ranker, self.user
        counts, items = ranker.space.counts(rows), ranker.items.take(rows)
        batch = Batch(items, ranker.linked.take(rows), counts, ranker.space.weigh(counts))
        values = np.zeros((len(ranker.columns), len(rows)), np.float32)
        values[0] = 1
        for name, signal, span in ranker.signals:
            signal.score(user.states[name], user, batch, values[span])
        gates = document_gates(ranker.model.counts.take(items))
        return HybridScores(self, rows, batch, gates, values)

    def is_rough(self, rows: np.ndarray) -> bool:
        return int(np.count_nonzero(self.ranker.linked.take(rows) < 0)) > ROUGH_SHARE * len(rows)

    def estimate(self, effort: float) -> np.ndarray:
        ranker, user = self.ranker, self.user
        standing = _mix_rows(ranker.standing[2 * self.ordered :], self.short)
        blend = self.weights["interest"], ranker.model.blend.curvature
        estimate = Estimate(standing, ranker.linked_gates, *blend)
        estimate.add_to_linked(-self.penalty * ranker.fame(slice(ranker.model.linked)))
        for name, signal, span in ranker.signals:
            signal.offer(user.states[name], user, estimate, span.start)
        return estimate.finish(ranker.space, ranker.linked_rows, effort)

    def strengths(self) -> tuple[np.ndarray, np.ndarray]:
        """What each feature adds to the interest and the liking of an unrated document.

        A feature that few documents have bears on few recommendations, and is marked down.
        """
        ranker, state = self.ranker, self.user.states["content"].forms
        both = (self.weights["interest"] + self.weights["liking"])[:1, 0]
        first = ranker.model.spans["content"][0]
        [weights] = state.combined(ranker.space, both[:, first:])
        having = ranker.space.index.vocabulary.frequency[state.features]
        return state.features, weights * having / (having + FEW_HAVING)


class HybridScores(NamedTuple):
    profile: HybridProfile
    rows: np.ndarray
    batch: Batch
    gates: np.ndarray  # (3, rows)
    values: np.ndarray  # (columns, rows)

    def take(self, places: np.ndarray) -> "HybridScores":
        items, linked, counts, x = self.batch
        batch = Batch(items.take(places), linked.take(places), counts.take(places), x.take(places))
        by_row = self.gates.take(places, 1), self.values.take(places, 1)
        return HybridScores(self.profile, self.rows.take(places), batch, *by_row)

    def _blended(self, goal: Goal) -> tuple[np.ndarray, np.ndarray]:
        curvature = self.profile.ranker.model.blend.curvature
        return apply_blend(self.values, self.gates, self.profile.weights[goal], curvature)

    def of(self, goal: Goal) -> np.ndarray:
        scores, _ = self._blended(goal)
        return scores - self._penalties() if goal == "interest" else scores

    def _penalties(self) -> np.ndarray:
        return self.profile.penalty * self.profile.ranker.fame(self.batch.items)

    def attribution(self, goal: Goal) -> Attribution:
        ranker, user, counts = self.profile.ranker, self.profile.user, self.batch.counts
        _, slopes = self._blended(goal)
        cells = np.zeros(len(counts.values), np.float32)
        documents = np.zeros((counts.size, len(user.items)), np.float32)
        other_users, baseline = ranker.parts @ (slopes * self.values)
        if goal == "interest":
            baseline -= self._penalties()
        out = Attribution(counts, cells, other_users, baseline, documents)
        for name, signal, span in ranker.signals:
            signal.explain(user.states[name], user, self.batch, slopes[span], out)
        return out


@numba.njit(cache=True, nogil=True)
def _mix(weights: np.ndarray, short: float, constant: float) -> np.ndarray:
    """From the weights of all corners to those for one length of history."""
    mixed = _mix_rows(weights.reshape(2, -1), short).reshape(weights.shape[1:])
    for level in range(len(mixed)):
        mixed[level, 0, 0] += constant
    return mixed


@numba.njit(cache=True, nogil=True, fastmath={"contract"})
def _mix_rows(both: np.ndarray, short: float) -> np.ndarray:
    mixed = np.empty(both.shape[1], np.float32)
    for at in range(len(mixed)):
        mixed[at] = both[0, at] + short * (both[1, at] - both[0, at])
    return mixed
