"""Scores ranking methods on feedback that is hidden from them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from statistics import fmean
from typing import Any

import numpy as np

from senserec.api.settings import Scale
from senserec.engine.catalogue import Catalogue
from senserec.evaluation import preference_metrics as metrics
from senserec.evaluation.ablation import keeping
from senserec.evaluation.contestants import BASELINES, Contestant, Method, shows_interest
from senserec.evaluation.splits import (
    BY_TIME,
    SCENARIOS,
    Row,
    Split,
    TooLittleData,
    per_user,
)
from senserec.feedback import History

NDCG = f"nDCG@{metrics.TOP}"
ORDER_METRICS = ("NDPM", NDCG)
METRICS = (*ORDER_METRICS, "precision", "recall", "F1")
FEWEST_USERS = 20  # a mean over fewer is mostly chance, and is not shown
Table = list[dict[str, Any]]


@dataclass(frozen=True)
class Plan:
    methods: Sequence[str]
    features: Sequence[str] = ("both",)
    folds: int = 1
    users: int = 500  # at most, in each fold
    baselines: Mapping[str, Callable[[Catalogue, Split], Contestant]] = field(
        default_factory=BASELINES.copy
    )


@dataclass
class Tally:
    """One contestant's results in one scenario, over its folds."""

    trials: dict[str, list[dict[str, float | None]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    liked: list[bool] = field(default_factory=list)
    probability: list[float] = field(default_factory=list)
    shown: set[str] = field(default_factory=set)
    documents: int = 0  # that could be shown

    def ask(
        self, contestant: Contestant, history: History, hidden: list[Row], scale: Scale
    ) -> None:
        user = hidden[0][0]
        trial: dict[str, float | None] = {}
        if rated := [row for row in hidden if row[2] is not None]:
            ratings = np.array([row[2] for row in rated])
            liked = ratings >= scale.like
            verdict = contestant.judge(user, history, [row[1] for row in rated])
            trial["NDPM"] = metrics.ndpm(ratings, verdict.scores)
            if verdict.likes is not None:
                trial |= metrics.classification(liked, verdict.likes)
            if verdict.probability is not None:
                self.liked += liked.tolist()
                self.probability += verdict.probability.tolist()
        wanted = {row[1] for row in hidden if shows_interest(row, scale)}
        if wanted and (top := contestant.top(user, history)) is not None:
            trial[NDCG] = metrics.ndcg(top, wanted)
            self.shown.update(top)
        self.trials[user].append(trial)

    def by_user(self, metric: str) -> dict[str, float]:
        means = {u: metrics.mean(t.get(metric) for t in own) for u, own in self.trials.items()}
        found = {user: value for user, value in means.items() if value is not None}
        return found if len(found) >= FEWEST_USERS else {}

    def summary(self) -> dict[str, Any]:
        row = {metric: metrics.mean(self.by_user(metric).values()) for metric in METRICS}
        row["coverage"] = len(self.shown) / self.documents if row[NDCG] is not None else None
        if len(self.liked) >= FEWEST_USERS:
            row |= metrics.calibration(np.array(self.liked), np.array(self.probability))
        return row | {"users": len(self.trials)}


# By method and features. A baseline reads no features.
Tallies = dict[tuple[str, str | None], Tally]


def _contestants(
    catalogue: Catalogue, split: Split, plan: Plan
) -> Iterator[tuple[tuple[str, str | None], Contestant]]:
    """One at a time, since each may hold a fitted model."""
    for method in plan.methods:
        for features in plan.features:
            yield (method, features), Method(keeping(catalogue, features), split, method)
    for name, baseline in plan.baselines.items():
        yield (name, None), baseline(catalogue, split)


def run_scenario(catalogue: Catalogue, rows: Sequence[Row], scenario: str, plan: Plan) -> Tallies:
    """Every row's document must be in the index."""
    tallies: Tallies = defaultdict(Tally)
    ids = sorted(catalogue.index.ids(np.flatnonzero(catalogue.index.alive)))
    if scenario not in BY_TIME:
        rows = [(*row[:3], None, *row[4:]) for row in rows]
    offered: set[str] = set()
    for fold in range(1 if scenario in BY_TIME else plan.folds):
        split = SCENARIOS[scenario](rows, ids, fold)
        known, hidden = per_user(split.known), per_user(split.hidden)
        users = islice((user for user in hidden if user in known), plan.users)
        histories = {user: History.of([row[1:] for row in known[user]]) for user in users}
        if not histories:
            continue
        offered.update(split.among or ids)
        for key, contestant in _contestants(catalogue, split, plan):
            tallies[key].documents = len(offered)
            for user, history in histories.items():
                tallies[key].ask(contestant, history, hidden[user], catalogue.settings.scale)
    if not tallies:
        raise TooLittleData("no user has feedback on both sides of the split")
    if not any(tally.by_user(metric) for tally in tallies.values() for metric in ORDER_METRICS):
        raise TooLittleData(f"fewer than {FEWEST_USERS} users have a hidden like, view or order")
    return dict(tallies)


def scores(tallies: Tallies) -> Table:
    return [
        {"method": method, "features": features} | tally.summary()
        for (method, features), tally in tallies.items()
    ]


def reliabilities(tallies: Tallies) -> Table:
    return [
        {"method": method, "features": features} | row
        for (method, features), tally in tallies.items()
        if features and tally.liked
        for row in metrics.reliability(np.array(tally.liked), np.array(tally.probability))
    ]


def against_words(tallies: Tallies) -> Table:
    """Each choice of features less words alone, with the signed-rank test over the same users."""
    table = []
    for (method, features), tally in tallies.items():
        if features == "words" or (words := tallies.get((method, "words"))) is None:
            continue
        row: dict[str, Any] = {"method": method, "features": features}
        for metric in ORDER_METRICS:
            before, after = words.by_user(metric), tally.by_user(metric)
            if before:
                pairs = [*before.values()], [after[user] for user in before]
                row[f"{metric} change"] = fmean(pairs[1]) - fmean(pairs[0])
                row[f"{metric} p"] = metrics.wilcoxon(*pairs)
        table.append(row)
    return table
