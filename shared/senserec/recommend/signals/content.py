"""What a document's content has in common with the history. It needs no other user.

Each column is linear in the document's vector, with weights that are a sum of the history's:

- *interest* regresses what the user took up on content, so repeated traits do not pile up;
- *liking* regresses their ratings, less the expected ones, on content, on what other users reveal
  of each document (*traits*), and on a constant (*generosity*);
- *shared* is the sum of cosines with the history, with a column for each group.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numba
import numpy as np

from senserec.index.vectors import Vectors, renumber, row_dots
from senserec.index.weights import SlotSpace
from senserec.models.ridge import RidgeConfig, add_row, descend
from senserec.recommend.estimate import Estimate
from senserec.recommend.interface import Attribution
from senserec.recommend.signals.base import Batch, Column, Context, Signal, Training, User
from senserec.recommend.signals.linear import LinearForms
from senserec.runtime.records import record


@dataclass(frozen=True)
class ContentConfig:
    """Chosen on folds 1 and 2 of films and books."""

    interest_noise: float = 1.0
    liking_noise: float = 2.5
    constant: float = 0.9  # the value of the feature whose weight is the user's generosity
    factor_scale: float = 0.5  # among the traits; the mean and the popularity have half as much
    ridge: RidgeConfig = RidgeConfig(epochs=4)


@record
class Traits:
    table: np.ndarray  # (linked items + 1, traits) float32; the first trait is the constant


class Content(NamedTuple):
    forms: LinearForms
    trait_weights: np.ndarray


CONFIG = ContentConfig()
INTEREST, LIKING, SHARED = range(3)
_GENEROSITY, _TRAITS = -2, -1  # columns
_VIEW_NOISE = 1e6  # a view says nothing of liking
_CONSTANT_ONLY = Traits(np.full((1, 1), CONFIG.constant, np.float32))


def _standardized(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Centred, and of mean squared length one, over ratings."""
    values = values - np.average(values, 0, counts)
    return values / np.sqrt(np.average((values**2).sum(axis=1), 0, counts) + 1e-3)


class ContentSignal(Signal):
    needs_model = False

    @classmethod
    def columns(cls, space: SlotSpace) -> list[Column]:
        return [
            Column("interest", "content", interest=8, liking=0.5, saturates=True),
            Column("liking", "content", interest=4, liking=4),
            *(Column(f"shared {g}", "content", interest=6, similar=1) for g in space.groups),
            Column("generosity", "baseline", liking=1.5),
            Column("traits", "other_users", liking=1.5),
        ]

    @classmethod
    def fit(cls, training: Training) -> Traits:
        directions = training.models["factors"].directions[:-1]
        counts = training.counts[: len(directions)]
        traits = [CONFIG.factor_scale * _standardized(directions, counts)] + [
            CONFIG.factor_scale / 2 * _standardized(values[: len(counts), None], counts)
            for values in training.models["popularity"].table
        ]
        table = np.pad(np.hstack(traits), ((0, 1), (1, 0))).astype(np.float32)
        table[:, 0] = CONFIG.constant
        return Traits(table)

    def __init__(self, context: Context, model: Traits | None) -> None:
        super().__init__(context, model or _CONSTANT_ONLY)
        self.space, self.width = context.space, len(context.space.idf)
        nothing = np.zeros((3, 0), np.float32)
        none = self.space.vectors(np.empty(0, np.int32))
        traits = np.zeros(self.model.table.shape[1], np.float32)
        self._blank = Content(
            LinearForms(none, none.columns, nothing, nothing, np.float32(1)), traits
        )

    def _surprise(self, user: User, x: Vectors) -> np.ndarray:
        """How far each new rating lies from what others give the document, or would give it."""
        context, items = self.context, user.items[user.start :]
        share = context.scale.share(user.ratings.rating[user.start :])
        share[user.ratings.weight[user.start :] < 0] = 0  # as the worst rating
        surprise = (share - context.mean) / context.deviation
        if "popularity" in context.signals:
            means = context.signals["popularity"].model.table[0]
            surprise -= np.where(
                items >= 0, means[items], context.signals["priors"].predict(x, items)[:, 0]
            )
        return surprise

    def update(self, earlier: Content | None, user: User) -> Content:
        """`user.trained` holds the (2, entries) duals that the trainer found, or NaN."""
        (old, trait_weights), new = earlier or self._blank, slice(user.start, None)
        x = self.space.vectors(user.ratings.rows[new])
        given = user.by_content[new], self._surprise(user, x), user.ratings.trust[new]
        x, features = renumber(x, old.features, self.width)
        trained = _UNTRAINED if user.trained is None else user.trained
        traits = self.model.table.take(user.linked[new], 0)
        start = trained, old.duals, old.weights, trait_weights
        duals, weights, trait_weights = _solve(*x, len(features), traits, *given, *start, *_NOISES)
        forms = LinearForms(old.history.followed_by(x), features, duals, weights, user.norm)
        return Content(forms, trait_weights)

    def offer(self, state: Content, user: User, estimate: Estimate, first: int) -> None:
        """With an earlier state, only the features of the new entries."""
        forms, places = state.forms, None
        if user.start:
            places = forms.history.columns[forms.history.bounds[user.start] :]
            places = places if user.start == len(user.items) - 1 else np.unique(places)
        weights = forms.combined(self.space, estimate.weights[:, first:], places)
        estimate.add_features(forms.features if places is None else forms.features[places], weights)

    def score(self, state: Content, user: User, batch: Batch, out: np.ndarray) -> None:
        state.forms.score(self.space, batch.x, out)
        out[_GENEROSITY] = generosity = CONFIG.constant * state.trait_weights[0]
        if self.model is not _CONSTANT_ONLY:
            traits = row_dots(self.model.table, batch.linked, state.trait_weights)
            np.subtract(traits, generosity, out[_TRAITS], where=batch.linked >= 0)

    def explain(
        self, state: Content, user: User, batch: Batch, slopes: np.ndarray, out: Attribution
    ) -> None:
        state.forms.trace(self.space, batch.x, slopes, out.cells, out.documents)


_UNTRAINED = np.zeros((2, 0), np.float32)
_NOISES = CONFIG.interest_noise, CONFIG.liking_noise, CONFIG.ridge.epochs


@numba.njit(cache=True, nogil=True)
def _solve(
    values: np.ndarray,
    columns: np.ndarray,
    bounds: np.ndarray,
    width: int,
    traits: np.ndarray,
    engagement: np.ndarray,
    surprise: np.ndarray,
    trust: np.ndarray,
    trained: np.ndarray,
    old_duals: np.ndarray,
    old_weights: np.ndarray,
    old_trait_weights: np.ndarray,
    interest_noise: float,
    liking_noise: float,
    epochs: int,
) -> tuple:
    """Solve for the new entries, with the older ones and the trained ones held as they are."""
    start, size = old_duals.shape[1], len(trust)
    duals, weights = np.zeros((3, start + size), np.float32), np.zeros((3, width), np.float32)
    for kind in range(3):
        for at in range(start):
            duals[kind, at] = old_duals[kind, at]
        for at in range(old_weights.shape[1]):
            weights[kind, at] = old_weights[kind, at]
    trait_weights = old_trait_weights.copy()
    targets, noise = np.zeros((2, size), np.float32), np.zeros((2, size), np.float32)
    free, unsolved = np.empty(size, np.int32), 0
    for row in range(size):
        is_view = np.isnan(surprise[row])
        targets[INTEREST, row], targets[LIKING, row] = (
            engagement[row],
            0 if is_view else surprise[row],
        )
        noise[INTEREST, row] = interest_noise / trust[row]
        noise[LIKING, row] = _VIEW_NOISE if is_view else liking_noise / trust[row]
        duals[SHARED, start + row] = engagement[row] * trust[row]
        if trained.shape[1] and not np.isnan(trained[0, row]):
            duals[INTEREST, start + row], duals[LIKING, start + row] = trained[:, row]
            for trait in range(len(trait_weights)):
                trait_weights[trait] += trained[LIKING, row] * traits[row, trait]
        else:
            free[unsolved] = row
            unsolved += 1
        for kind in range(3):
            if duals[kind, start + row]:
                add_row(values, columns, bounds, row, duals[kind, start + row], weights[kind])
    # Every sweep goes in another order: in one, the last entries would count the most.
    order, seed = free[:unsolved], 1
    for _ in range(epochs if unsolved > 1 else 1):
        for at in range(unsolved):
            seed = seed * 48271 % 2147483647
            other = seed % (at + 1)
            order[at], order[other] = order[other], order[at]
        for kind in range(2):
            dense = trait_weights if kind == LIKING else trait_weights[:0]
            problem = traits, targets[kind], noise[kind], order
            descend(values, columns, bounds, *problem, duals[kind][start:], weights[kind], dense)
    return duals, weights, trait_weights
