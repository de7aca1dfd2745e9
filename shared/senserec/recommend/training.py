"""Fitting every signal on a collection's feedback."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from senserec.api.scale import Scale
from senserec.index.keys import Lookup
from senserec.index.weights import SlotSpace
from senserec.models.transitions import Sequences
from senserec.recommend.emphasis import fit_emphasis
from senserec.recommend.hybrid import HybridModel
from senserec.recommend.interface import Ratings
from senserec.recommend.repeats import repeat_rates
from senserec.recommend.signals import SIGNALS
from senserec.recommend.signals.base import Training


@dataclass(frozen=True)
class TrainingConfig:
    """The sizes bound the fit. The rest is chosen on folds 1 and 2 of films and books."""

    linked: int = 50_000
    longest_history: int = 500  # longer ones are sampled, as their pairs cost the square of this
    length_power: float = -0.25  # a user who takes everything says little of any pair
    disliked: float = 0.5  # beside a like or a view, in who took what: it still shows a field
    imagined_ratings: int = 20  # keep the mean and the deviation sound where all are alike
    bias_damping: int = 4  # ratings; it draws a user's and a document's bias toward 0
    bias_rounds: int = 4
    lately: float = 0.05  # an entry counts half once this share of all entries has come after it


CONFIG = TrainingConfig()


class Log(NamedTuple):
    """Feedback on documents that are in the index, by user."""

    user: np.ndarray
    row: np.ndarray
    rating: np.ndarray  # NaN for a view
    time: np.ndarray  # NaN where unknown; such entries come first, and then the rest in order
    weight: np.ndarray
    times_taken: np.ndarray

    def take(self, chosen: np.ndarray | slice) -> "Log":
        return Log(*(column[chosen] for column in self))

    def as_ratings(self) -> Ratings:
        return Ratings(
            self.row, self.rating, np.ones(len(self.row)), self.time, self.weight, self.times_taken
        )


def _rating_sums(user: np.ndarray, item: np.ndarray, value: np.ndarray, items: int) -> np.ndarray:
    """Each item's sum of ratings, net of how generous its raters are."""
    counts, lengths = np.bincount(item, minlength=items), np.bincount(user)
    sums: np.ndarray = np.zeros(items)
    for _ in range(CONFIG.bias_rounds):
        rest = value - (sums / (counts + CONFIG.bias_damping))[item]
        generosity = np.bincount(user, rest) / (lengths + CONFIG.bias_damping)
        sums = np.bincount(item, value - generosity[user], items)
    return sums


def _taken(
    user: np.ndarray, item: np.ndarray, weight: np.ndarray, rng: np.random.Generator
) -> sparse.csr_array:
    kept = rng.random(len(item), np.float32) * np.bincount(user)[user] < CONFIG.longest_history
    kept &= item < CONFIG.linked
    shape = user.max() + 1, min(item.max() + 1, CONFIG.linked)
    taken = sparse.csr_array((weight[kept], (user[kept], item[kept])), shape)
    lengths = np.diff(taken.indptr)
    taken.data *= np.repeat(np.maximum(lengths, 1) ** CONFIG.length_power, lengths)
    return taken


def _faded_counts(item: np.ndarray, time: np.ndarray, items: int) -> np.ndarray:
    """Age is counted in entries, so it suits a news site and a library alike."""
    later = len(time) - np.sort(time).searchsorted(time, "right")
    return np.bincount(item, np.exp2(-later / (CONFIG.lately * max(len(time), 1))), items)


def fit_signals(
    space: SlotSpace, scale: Scale, log: Log, model: HybridModel, rng: np.random.Generator
) -> HybridModel:
    """`model`, which is unfitted, with its items and its signals; its blend stays."""
    keys, by_row = space.index.id_keys, np.bincount(log.row)
    rows = np.flatnonzero(by_row)
    rows = rows[np.lexsort((keys[rows], -by_row[rows]))].astype(np.int32)
    item_of = np.zeros(len(by_row), np.int32)
    item_of[rows] = np.arange(len(rows))
    item, rated = item_of[log.row], ~np.isnan(log.rating)

    share, imagined = scale.share(log.rating[rated]), CONFIG.imagined_ratings
    mean = (share.sum() + imagined * model.mean) / (len(share) + imagined)
    squares = ((share - mean) ** 2).sum() + imagined * model.deviation**2
    deviation = np.sqrt(squares / (len(share) + imagined))
    sums = _rating_sums(log.user[rated], item[rated], (share - mean) / deviation, len(rows))
    counts = by_row[rows], np.bincount(item[rated], minlength=len(rows))
    by_content, by_others = model.engagement.of(log.rating, log.weight, scale)
    taken = _taken(log.user, item, by_others.clip(CONFIG.disliked, 1), rng)
    timed = ~np.isnan(log.time) & (by_content > 0)
    linked = np.where(item[timed] < taken.shape[1], item[timed], np.int32(-1))
    sequences = Sequences(linked, log.user[timed].astype(np.int32), taken.shape[1])
    lately = _faded_counts(item[timed], log.time[timed], len(rows))
    emphasis = fit_emphasis(space, rows, taken)
    training = Training(emphasis.on(space), rows, *counts, sums, taken, sequences, lately, rng)
    for name in model.spans:
        training.models[name] = SIGNALS[name].fit(training)
    return replace(
        model,
        items=Lookup.of(keys[rows]),
        counts=np.append(training.counts, 0).astype(np.float32),
        repeat_rates=repeat_rates(item, log.times_taken, len(rows)),
        linked=int(training.taken.shape[1]),
        mean=float(mean),
        deviation=float(deviation),
        emphasis=emphasis,
        signals={name: fitted for name, fitted in training.models.items() if fitted is not None},
    )
