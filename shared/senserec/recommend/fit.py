"""Fitting the default ranker: once without some feedback, to learn the blend; then on all of it."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from senserec.api.scale import Scale
from senserec.index.topk import top_k
from senserec.index.weights import SlotSpace
from senserec.ragged import bounds_of
from senserec.recommend.blend import Blend
from senserec.recommend.engagement import fit_engagement
from senserec.recommend.holdout import Case, Holdout, ordered_users
from senserec.recommend.hybrid import HybridModel, Ranker, unfitted_model
from senserec.recommend.learning import Lists, learn_interest, learn_liking
from senserec.recommend.profile import HybridProfile
from senserec.recommend.training import Log, fit_signals


@dataclass(frozen=True)
class FitConfig:
    """The sizes bound the cost."""

    fewest_users: int = 3  # with fewer, "other users" would mostly be the user
    fewest_lists: int = 20  # with fewer, the default blend stays
    fewest_ordered: int = 30  # users whose histories have an order, for the signals that need one
    # In a list for interest:
    positives: int = 20
    negatives: tuple[int, int] = 50, 40  # sampled, among all documents and among the cold
    ordered_negatives: int = 24
    rivals: int = 50  # the history's closest, which a sample would miss though they lead a page
    rival_effort: float = 0.1
    rated: int = 80  # in a list for liking


CONFIG = FitConfig()


class _Sampler:
    """Documents to draw from, the popular ones more often, since they are the harder rivals."""

    def __init__(self, rows: np.ndarray, counts: np.ndarray) -> None:
        # Unrated documents together get about a fifth of the draws at most, however many they are.
        each = min(2, (counts.sum() + 1e4) / 5 / (np.count_nonzero(counts == 0) + 1))
        weights = np.where(counts > 0, counts + 2.0, each)
        self.rows, self.chances = rows, weights / (weights.sum() or 1)
        self.edges = np.cumsum(self.chances)

    def draw(self, size: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """(rows, the log of how many each stands for), by systematic sampling."""
        at = self.edges[:-1].searchsorted((np.arange(size) + rng.random()) / size)
        return self.rows[at], -np.log(self.chances[at] * size)


class _Lists:
    def __init__(self) -> None:
        self.parts: list[tuple[np.ndarray, ...]] = []
        self.sizes: list[int] = []
        self.last: int | None = None

    def add(
        self,
        profile: HybridProfile,
        rows: np.ndarray,
        target: np.ndarray,
        offset: np.ndarray,
        user: int | None = None,
    ) -> None:
        """Consecutive parts of one `user` make one list."""
        scores, length = profile.score(rows), np.full(len(rows), profile.length)
        gates = np.vstack([(1 - profile.short) * scores.gates, profile.short * scores.gates])
        self.parts.append((scores.values.T, gates.T, length, target, offset))
        self.sizes.append(
            len(rows) + (self.sizes.pop() if user is not None and user == self.last else 0)
        )
        self.last = user

    def joined(self) -> Lists | None:
        if len(self.sizes) < CONFIG.fewest_lists:
            return None
        values, gates, length, target, offset = map(np.concatenate, zip(*self.parts, strict=True))
        return Lists(values, gates, length, target, offset, bounds_of(self.sizes))


class _Judging:
    """Lists for interest: what was taken, among what was not. For liking: the hidden ratings."""

    def __init__(self, ranker: Ranker, cold: np.ndarray, rng: np.random.Generator) -> None:
        self.ranker, self.cold, self.rng = ranker, cold, rng
        index, counts = ranker.space.index, ranker.model.counts[ranker.items]
        living = np.flatnonzero(index.alive)[np.argsort(index.id_keys[index.alive])]
        sides = living[~cold[living]], living[cold[living]]
        self.samplers = [_Sampler(rows, counts[rows]) for rows in sides]
        self.others = np.ones(len(index), bool)
        self.interest, self.next, self.liking = _Lists(), _Lists(), _Lists()

    def _rivals(self, profile: HybridProfile) -> np.ndarray:
        rows, keys = self.ranker.linked_rows, self.ranker.space.index.id_keys
        estimates = profile.estimate(CONFIG.rival_effort)[rows]
        return rows[top_k(estimates, keys[rows], CONFIG.rivals, self.others[rows])]

    def _add_choice(
        self, case: Case, profile: HybridProfile, taken: np.ndarray, is_cold: bool
    ) -> None:
        size = CONFIG.ordered_negatives if case.ordered else CONFIG.negatives[is_cold]
        rows, offset = self.samplers[is_cold].draw(size, self.rng)
        if not is_cold:
            near = self._rivals(profile)
            far = (rows[:, None] != near).all(axis=1)
            rows, offset = np.append(near, rows[far]), np.append(0 * near, offset[far])
        rows, offset = np.append(taken, rows[self.others[rows]]), offset[self.others[rows]]
        target = (np.arange(len(rows)) < len(taken)) / len(taken)
        lists = self.next if case.ordered else self.interest
        lists.add(profile, rows, target, np.append(0 * taken, offset))

    def add(self, case: Case) -> None:
        profile, tests = HybridProfile(self.ranker, case.shown.as_ratings()), case.tests
        if len(valued := np.flatnonzero(~np.isnan(tests.rating))):
            rated = tests.take(valued[: CONFIG.rated])
            offset = np.full(len(rated.row), np.log(len(valued) / len(rated.row)))
            self.liking.add(profile, rated.row, rated.rating, offset, case.user)
        wanted = tests.row[tests.as_ratings().wanted(self.ranker.scale)]
        self.others[case.known] = self.others[wanted] = False
        # Cold documents compete apart: they are better than the ones that nobody has rated.
        for is_cold in (False, True):
            if len(taken := wanted[self.cold[wanted] == is_cold][: CONFIG.positives]):
                self._add_choice(case, profile, taken, is_cold)
        self.others[case.known] = self.others[wanted] = True


def _judge(
    space: SlotSpace, scale: Scale, log: Log, model: HybridModel, rng: np.random.Generator
) -> _Judging | None:
    """None if too few users have enough feedback to hide some."""
    holdout = Holdout(log, space.index.id_keys, ordered_users(log) & model.ordered, rng)
    judges = len(holdout.judges) + holdout.runs.sum()
    if judges < CONFIG.fewest_lists or holdout.hidden.all():
        return None
    ranker = Ranker(space, scale, fit_signals(space, scale, log.take(~holdout.hidden), model, rng))
    judging = _Judging(ranker, holdout.cold, rng)
    for case in holdout.cases():
        judging.add(case)
    return judging


def _learn_blend(judging: _Judging, scale: Scale, blend: Blend) -> Blend:
    ranker = judging.ranker
    lists = {"interest": judging.interest.joined(), "next": judging.next.joined()}
    if choices := {goal: each for goal, each in lists.items() if each is not None}:
        curvature = max(choices.values(), key=lambda each: len(each.target)).curvature()
        weights = {
            goal: learn_interest(each, ranker.columns, curvature, blend.interest)
            for goal, each in choices.items()
        }
        # Where one kind of history is too rare to learn from, the other's weights serve it.
        either = next(iter(weights.values()))
        blend = replace(
            blend,
            interest=weights.get("interest", either),
            next=weights.get("next", either),
            curvature=curvature,
        )
    if (liking := judging.liking.joined()) is not None:
        standard = (scale.share(liking.target) - ranker.model.mean) / ranker.model.deviation
        given = liking._replace(target=standard), liking.target >= scale.like, ranker.columns
        learned, drift = learn_liking(*given, blend.curvature, blend.liking)
        blend = replace(blend, liking=learned, drift=drift, longest=float(liking.length.max()))
    return blend


def fit_hybrid(space: SlotSpace, scale: Scale, log: Log, seed: int = 0) -> HybridModel | None:
    # A refund is no sign that others will want it. A low rating tells of the document's quality.
    if (repelled := (log.weight < 0) & ~(log.rating < scale.like)).any():
        log = log.take(~repelled)
    if np.count_nonzero(np.bincount(log.user)) < CONFIG.fewest_users or not len(space.idf):
        return None
    rng, stamp = np.random.default_rng(seed), int(np.random.default_rng().integers(1, 2**62))
    model = unfitted_model(
        space, scale, ordered=int(ordered_users(log).sum()) >= CONFIG.fewest_ordered
    )
    model = replace(model, stamp=stamp, engagement=fit_engagement(scale, log.rating))
    judging = _judge(space, scale, log, model, rng)
    with ThreadPoolExecutor(1) as beside:
        fitted = beside.submit(fit_signals, space, scale, log, model, rng)
        blend = _learn_blend(judging, scale, model.blend) if judging else model.blend
        return replace(fitted.result(), blend=blend)
