"""The votes of the history's documents for those that share the most users with them."""

import numpy as np

from senserec.index.weights import SlotSpace
from senserec.models.neighbours import (
    Neighbours,
    NeighboursConfig,
    add_votes,
    fit_neighbours,
    trace_votes,
)
from senserec.recommend.estimate import Estimate
from senserec.recommend.interface import Attribution
from senserec.recommend.signals.base import Batch, Column, Signal, Training, User

CONFIG = NeighboursConfig()
# With fewer votes than this share of the items, they are counted anew at each use. That is about as
# quick as copying them, and a kept profile stays small.
KEPT_SHARE = 0.5

State = np.ndarray | None


class NeighboursSignal(Signal):
    """The state is each linked item's votes, and a last 0; or None for a short history."""

    @classmethod
    def columns(cls, space: SlotSpace) -> list[Column]:
        return [Column("neighbours", "other_users", interest=0.5, saturates=True)]

    @classmethod
    def fit(cls, training: Training) -> Neighbours:
        return fit_neighbours(training.taken, CONFIG)

    def _votes(self, user: User, earlier: State = None) -> np.ndarray:
        model, new = self.model, slice(0 if earlier is None else user.start, None)
        votes = np.zeros(len(model.items) + 1, np.float32) if earlier is None else earlier.copy()
        add_votes(model.items, model.similarity, user.linked[new], user.by_others[new], votes)
        return votes

    def update(self, earlier: State, user: User) -> State:
        is_long = len(user.linked) * CONFIG.count > KEPT_SHARE * len(self.model.items)
        return self._votes(user, earlier) if is_long else None

    def offer(self, state: State, user: User, estimate: Estimate, first: int) -> None:
        votes = self._votes(user) if state is None else state
        estimate.add_linked(first, votes[:-1], user.norm)

    def score(self, state: State, user: User, batch: Batch, out: np.ndarray) -> None:
        votes = self._votes(user) if state is None else state
        np.multiply(votes.take(batch.linked), user.norm, out[0])

    def explain(
        self, state: State, user: User, batch: Batch, slopes: np.ndarray, out: Attribution
    ) -> None:
        given = user.linked, user.by_others, batch.linked, slopes[0] * user.norm
        trace_votes(self.model.items, self.model.similarity, *given, out.documents)
