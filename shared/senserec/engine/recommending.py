"""Recommendations, rankings, similar documents and profiles, as the API answers them."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
from scipy.special import expit

from senserec import limits
from senserec.api.ranking import (
    ProfileRequest,
    RankRequest,
    RecommendRequest,
    SimilarRequest,
)
from senserec.engine import confining, explaining
from senserec.engine.catalogue import Catalogue, Store, filter_key
from senserec.engine.dense import credit_likeness, likeness_to
from senserec.engine.profiles import NOBODY, Person, Profiles, log_of, preferences_of
from senserec.engine.repeating import add_repeats
from senserec.engine.rules import page_rows, rules_of
from senserec.engine.sent import Sent
from senserec.engine.trending import timely
from senserec.errors import not_found
from senserec.explain.profiles import by_slot
from senserec.feedback import Feedback, History
from senserec.index.topk import top_k
from senserec.index.weights import SlotSpace
from senserec.recommend import pages
from senserec.recommend.ageing import freshness
from senserec.recommend.diversity import POOL, diversify
from senserec.recommend.hybrid import HybridModel
from senserec.recommend.interface import Goal, Ratings, Scores
from senserec.recommend.overlap import overlapping
from senserec.recommend.pages import Pruning, Scorer
from senserec.recommend.profile import HybridProfile
from senserec.recommend.rules import Rules

Json = dict[str, Any]

DECIMALS = 6
# Reasons take a matrix of items by history, which this keeps to some megabytes.
EXPLAINED_AT_ONCE = 100
KEPT_LEADERS = 8  # lists for one user, each for another filter


def fit_hybrid(catalogue: Catalogue, feedback: Feedback) -> HybridModel | None:
    from senserec.recommend import fit  # slow to import, and a recommender never fits

    space = SlotSpace(catalogue.index, catalogue.settings.slots)
    return fit.fit_hybrid(space, catalogue.settings.scale, log_of(catalogue, feedback))


def prepare(catalogue: Catalogue) -> None:
    if len(catalogue.index):
        catalogue.derived(Profiles).kept(None, NOBODY).profile.estimate(0)


def _freshness(catalogue: Catalogue) -> Callable[[str, float], np.ndarray]:
    return lru_cache(maxsize=4)(partial(freshness, catalogue.index))


def _stating(
    catalogue: Catalogue, person: Person, history: History, sent: Json | None = None
) -> Person:
    """With the preferences that were `sent`, or else stored, matched within the scope."""
    if sent is None and not history.stated:
        return person
    if (matched := confining.searchable(catalogue)) is catalogue and sent is None:
        return person
    stated = matched.derived(preferences_of).read(sent or history.stated, person.profile)
    return person._replace(stated=stated, leaders={}, stored=None)


class Answer:
    """One request's scores: a ranker's, with stated preferences and recency added."""

    def __init__(
        self, catalogue: Catalogue, person: Person, recency: np.ndarray | None = None
    ) -> None:
        self.profiles, self.index = catalogue.derived(Profiles), catalogue.index
        self.person, self.recency = person, recency
        self.shown = confining.disclosure(catalogue)
        gains = person.stated.by_row(self.index) if person.stated else None
        if recency is not None:
            gains = recency if gains is None else gains + recency
        self.scorer = Scorer(self.index, person.profile, gains)

    @classmethod
    def of(
        cls, catalogue: Catalogue, request: RecommendRequest | RankRequest, store: Store
    ) -> "Answer":
        profiles, recency = catalogue.derived(Profiles), None
        history = NOBODY if request.user is None else store.history(request.user)
        options = (
            Sent(request.ratings or (), request.events or ()),
            request.method,
            request.fade_days,
        )
        person = profiles.person(request.user, history, *options)
        sent = None if request.preferences is None else request.preferences.model_dump()
        person = _stating(catalogue, person, history, sent)
        if (novelty := getattr(request, "novelty", None)) is not None:
            person = person.with_novelty(novelty)
        if asked := request.recency:
            fresh = catalogue.derived(_freshness)(asked.field, asked.half_life_days)
            recency = np.float32(asked.weight) * fresh
        if isinstance(request, RecommendRequest):
            person, recency = timely(catalogue, store, request, person, recency)
        return cls(catalogue, person, recency)

    def unseen(self, mask: np.ndarray, person: Person | None = None) -> np.ndarray:
        mask = mask.copy()
        mask[(person or self.person).profile.ratings.rows] = False
        if self.person.stated:
            mask[self.person.stated.muted] = False
        return mask

    def items(
        self, rows: np.ndarray, goal: Goal, explain: bool, similar: bool = False
    ) -> list[Json]:
        items: list[Json] = []
        size = EXPLAINED_AT_ONCE if explain else pages.CHUNK
        for start in range(0, len(rows), size):
            scored = self.person.profile.score(rows[start : start + size])
            items += self.described(scored, goal, explain and start < limits.PAGE, similar)
        return items

    def described(
        self, scored: Scores, goal: Goal, explain: bool, similar: bool = False
    ) -> list[Json]:
        person, rows, scores = self.person, scored.rows, self.scorer.total(scored, goal)
        pairs = zip(self.index.ids(rows), scores.round(DECIMALS).tolist(), strict=True)
        items: list[Json] = [{"id": name, "score": score} for name, score in pairs]
        if not similar:
            for item, chance in zip(
                items, expit(scored.of("liking")).round(4).tolist(), strict=True
            ):
                item["like_probability"] = chance
        if explain:
            about = self.recency, similar, self.shown
            reasons = explaining.explain(self.profiles, person, scored, goal, *about)
            for item, why in zip(items, reasons, strict=True):
                item["reasons"] = why
        return items


def _first_tier(
    catalogue: Catalogue,
    request: RecommendRequest,
    answer: Answer,
    mask: np.ndarray,
    pruning: Pruning,
) -> np.ndarray | None:
    """From the stored user's leaders, where those hold for the request; see `Pruning`."""
    person, stored = answer.person, answer.person.stored or answer.person
    if request.among is not None or not pruning.tiers:
        return None
    clause = catalogue.narrowed(request.filter)
    options = request.recency and repr(request.recency), request.novelty, pruning.leaders
    key = clause and filter_key(clause), *options
    if key not in (kept := stored.leaders):
        passing = answer.unseen(catalogue.passing(clause), stored)
        found = pages.leaders(replace(answer.scorer, profile=stored.profile), passing, pruning)
        if len(kept) >= KEPT_LEADERS:
            kept = {}
        kept[key] = found
    if (rows := kept[key]) is None:
        return None
    rows, tier = rows[mask.take(rows)], pruning.folded
    if isinstance(person.profile, HybridProfile) and person.profile.ordered:
        tier = pages.Tier(tier.end, *pruning.in_order)
    if len(rows) < tier.end:
        return None
    if person is stored:
        return rows[: tier.end]
    mask[rows := rows[: pruning.rescored]] = False
    more = answer.scorer.shortlist(mask, tier.shortlist, tier.effort)
    mask[rows] = True
    return np.concatenate([rows, more])


def ruled_pruning(pruning: Pruning | None, rules: Rules | None) -> Pruning:
    pruning = pruning or pages.PRUNING
    return pages.deepened(pruning, rules.depth(pruning.folded.end)) if rules else pruning


def _first_page(
    answer: Answer, first: np.ndarray, limit: int, pruning: Pruning, rules: Rules | None
) -> Scores | None:
    """The page if the first tier settles it, with no row scored twice."""
    scorer, end = answer.scorer, pruning.folded.end
    if rules is None:
        return scorer.best_scored(first, limit) if limit <= end else None
    rows = np.concatenate([rules.pins, first])
    if len(first) == end:  # a stored user's leaders, which are in order
        places = rules.arrange(first, limit)
        return None if places is None else scorer.profile.score(rows.take(places))
    scored, pinned = scorer.profile.score(rows), len(rules.pins)
    best = top_k(scorer.total(scored)[pinned:], answer.index.id_keys.take(first), end)
    if (places := rules.arrange(first.take(best), limit)) is None:
        return None
    places[pinned:] = best.take(places[pinned:] - pinned) + pinned
    return scored.take(places)


def recommend(
    catalogue: Catalogue, request: RecommendRequest, store: Store, pruning: Pruning | None = None
) -> Json:
    answer = Answer.of(catalogue, request, store)
    mask = answer.unseen(catalogue.allowed(request))
    pruning = ruled_pruning(pruning, rules := rules_of(catalogue, request, mask))
    repeats = None
    if request.repeats:
        allowed = catalogue.allowed(request).copy()
        if stated := answer.person.stated:
            allowed[stated.muted] = False
        repeats = add_repeats(answer.scorer, answer.profiles.ranker, allowed, mask, pruning)
        rules = rules_of(catalogue, request, mask)  # a repeat may be pinned
    first = repeats.first if repeats else _first_tier(catalogue, request, answer, mask, pruning)
    if first is not None and not (request.offset or request.diversity or repeats):
        scored = _first_page(answer, first, request.limit, pruning, rules)
        if scored is not None:
            return {"items": answer.described(scored, "interest", request.explain)}

    def best(count: int) -> np.ndarray:
        count = max(count, POOL) if request.diversity else count
        rows = pages.ranking(answer.scorer, mask.copy(), count, pruning, first)
        if request.diversity:
            pool = rows[:POOL]
            pool[:] = pool[diversify(answer.profiles.space.cosines(pool), request.diversity)]
        return rows

    items = answer.items(page_rows(request, rules, best), "interest", request.explain)
    if repeats:
        repeats.explain(answer.index.ids(repeats.rows), items)
    return {"items": items}


def rank(catalogue: Catalogue, request: RankRequest, store: Store) -> Json:
    answer, index = Answer.of(catalogue, request, store), catalogue.index
    ids = list(dict.fromkeys(request.documents))
    rows = index.rows(ids)
    missing, rows = [ids[place] for place in np.flatnonzero(rows < 0)], rows[rows >= 0]
    order = top_k(answer.scorer.scores(rows, "liking"), index.id_keys[rows], len(rows))
    return {"items": answer.items(rows[order], "liking", request.explain), "missing": missing}


def similar(
    catalogue: Catalogue, request: SimilarRequest, store: Store, pruning: Pruning | None = None
) -> Json:
    if (rows := catalogue.index.rows([request.document]))[0] < 0:
        raise not_found("document", request.document)
    catalogue = confining.searchable(catalogue)
    ratings = Ratings.views(rows)._replace(rating=np.array([catalogue.settings.scale.max]))
    profile = HybridProfile(catalogue.derived(Profiles).similarity, ratings)
    answer = Answer(catalogue, Person(profile, [request.document], None, {}))
    mask = answer.unseen(catalogue.allowed(request))
    tiers = ruled_pruning(pruning, rules := rules_of(catalogue, request, mask))
    alike = overlapping(answer.profiles.space, rows)
    answer.scorer.gains = gains = likeness_to(catalogue, document := rows.item(), mask)
    mask = mask & (alike if gains is None else alike | (gains > 0))  # a pin need not be alike
    rows = page_rows(request, rules, lambda n: pages.ranking(answer.scorer, mask.copy(), n, tiers))
    items = answer.items(rows, "interest", request.explain, similar=True)
    if gains is not None:
        credit_likeness(catalogue.index, items, rows, gains, document)
    return {"items": items}


def affinity(catalogue: Catalogue, history: History, rows: np.ndarray) -> np.ndarray:
    """How far each row suits the user, on any scale; all equal for an unknown user."""
    person = _stating(catalogue, catalogue.derived(Profiles).fresh(history), history)
    scorer = Answer(catalogue, person).scorer
    if scorer.profile.informed:
        return scorer.scores(rows.astype(np.int32))
    return np.zeros(len(rows)) if scorer.gains is None else scorer.gains[rows].astype(float)


def profile(catalogue: Catalogue, request: ProfileRequest, store: Store) -> Json:
    profiles, history = catalogue.derived(Profiles), store.history(request.user)
    person = profiles.person(request.user, history, method=request.method)
    muted = person.stated.muted_labels if person.stated else ()
    return {
        "slots": by_slot(
            profiles.explainer.names, *person.profile.strengths(), request.limit, muted
        ),
        "preferences": history.stated,
        "boosts": profiles.preferences.describe(history.stated.get("boost", ())),
        "mutes": profiles.preferences.describe(history.stated.get("mute", ())),
        "ratings": int(np.count_nonzero(~np.isnan(history.rating))),
    }
