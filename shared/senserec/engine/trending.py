"""`trending`, and what a recommendation gains unasked for being timely."""

import re
import threading
import time
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from cachetools import LRUCache

from senserec.api.ranking import TREND_HOURS, RecommendRequest, TrendingRequest
from senserec.engine.catalogue import Catalogue, Store
from senserec.engine.profiles import Person
from senserec.engine.rules import page_rows, rules_of
from senserec.feedback import Feedback
from senserec.index.fields import Type
from senserec.index.index import Index
from senserec.models import shelf_life
from senserec.models.shelf_life import ShelfLife
from senserec.recommend.ageing import as_epoch_seconds, freshness
from senserec.recommend.trends import Activity, horizon_seconds, rising

Json = dict[str, Any]

KEPT_TRENDS = 16  # each for another half-life: those open to visitors, and placements' own
# A visitor's score gains this times log(1 + the trend's score). Popularity counts for about the
# log of a document's users, so ten users within the hour come level with some hundreds of old.
TREND_WEIGHT = 2.5
# Scores are log-odds, so each half-life of a story's age costs it log 2, up to this many of them.
HALF_LIVES = 20
DATED_SHARE = 0.8  # of the documents, for a field to be taken as their date
_PUBLISHED = re.compile(r"(?i).*(publish|posted|pub_?date).*|date")
_DATED = re.compile(r"(?i).*(date|time|created|added|released|issued).*")
_NOT_ITS_AGE = re.compile(r"(?i).*(updat|modif|chang|edit|expir).*")
_FOR_SALE = re.compile(r"(?i).*(price|sku|stock).*")


class Rising:
    """A trend, laid over an index's rows."""

    def __init__(self, index: Index, activity: Activity, half_life_hours: float) -> None:
        self.activity, trend = activity, rising(activity, half_life_hours)
        rows, self._size = index.rows_of_keys(trend.documents), len(index)
        self.rows, self.scores, self.users = (each[rows >= 0] for each in (rows, *trend[1:]))
        self.leaders: dict[Any, np.ndarray | None] = {}  # of unknown visitors, as `Person` has them

    @cached_property
    def gains(self) -> np.ndarray:
        gains = np.zeros(self._size, np.float32)
        gains[self.rows] = TREND_WEIGHT * np.log1p(self.scores)
        return gains


class _Trends:
    def __init__(self, catalogue: Catalogue) -> None:
        self._index, self._lock = catalogue.index, threading.Lock()
        self._kept: LRUCache[float, Rising] = LRUCache(KEPT_TRENDS)

    def of(self, store: Store, half_life_hours: float) -> Rising | None:
        """None if nothing has happened of late. A store for evaluation has no present."""
        recent: Callable[[float], Activity] | None = getattr(store, "activity", None)
        if recent is None or not len((activity := recent(horizon_seconds(half_life_hours))).time):
            return None
        with self._lock:
            if (found := self._kept.get(half_life_hours)) is None or found.activity is not activity:
                found = self._kept[half_life_hours] = Rising(self._index, activity, half_life_hours)
        return found


def trending(catalogue: Catalogue, request: TrendingRequest, store: Store) -> Json:
    rules = rules_of(catalogue, request, mask := catalogue.allowed(request))
    rows, scores, users = np.empty(0, np.int32), np.empty(0), np.empty(0, int)
    if found := catalogue.derived(_Trends).of(store, request.half_life_hours):
        rows, scores, users = (
            each[mask[found.rows]] for each in (found.rows, found.scores, found.users)
        )
    page = page_rows(request, rules, lambda count: rows[:count])
    places = np.flatnonzero(np.isin(rows, page))
    about = {rows.item(at): (scores.item(at), users.item(at)) for at in places.tolist()}
    items = []
    for name, row in zip(catalogue.index.ids(page), page.tolist(), strict=True):
        score, count = about.get(row, (0.0, 0))  # a pinned document need not be trending
        items.append({"id": name, "score": float(f"{score:.6g}"), "users": count})
    return {"items": items}


def _freshness_gains(catalogue: Catalogue) -> np.ndarray | None:
    life: ShelfLife | None = catalogue.models.get("shelf_life")
    # The model may be older than the index, whose documents may have lost the field.
    if life is None or not np.any(catalogue.index.field(life.field).type >= Type.NUMBER):
        return None
    fresh = freshness(catalogue.index, life.field, life.half_life_days)
    return np.log(np.maximum(fresh * np.float32(2**HALF_LIVES), np.float32(1)))


def timely(
    catalogue: Catalogue,
    store: Store,
    request: RecommendRequest,
    person: Person,
    asked: np.ndarray | None,
) -> tuple[Person, np.ndarray | None]:
    """Each row's gain: for the recency that was `asked` for, or else for that of news.

    Someone with no history also gains the trend, and so has leaders that last as long as it does.
    """
    gains = catalogue.derived(_freshness_gains) if asked is None else asked
    if request.method not in (None, "hybrid"):
        return person, asked  # the paper's rankers stay as they were published
    if person.documents:
        return person, gains
    trend = catalogue.derived(_Trends).of(store, TREND_HOURS)
    if trend is None or not len(trend.rows):
        return person, gains
    leaders = {} if person.stated else trend.leaders
    person = person._replace(leaders=leaders, stored=None, trend=trend.gains)
    return person, trend.gains if gains is None else gains + trend.gains


def _dates(index: Index, field: str) -> np.ndarray | None:
    """By row, with NaN where there is none."""
    values = index.field(field)
    values = values.take(values.type >= Type.NUMBER)
    dates = np.full(len(index), np.nan)
    np.fmax.at(dates, values.row, as_epoch_seconds(values.number))
    return dates if np.count_nonzero(~np.isnan(dates)) >= max(DATED_SHARE * index.size, 1) else None


def fit_shelf_life(catalogue: Catalogue, feedback: Feedback) -> ShelfLife | None:
    index, names = catalogue.index, sorted(set(catalogue.index.field_names()))
    published = [*filter(_PUBLISHED.fullmatch, names)]
    fields = dict.fromkeys([*published, *filter(_DATED.fullmatch, names)])
    dated = ((f, _dates(index, f)) for f in fields if not _NOT_ITS_AGE.fullmatch(f))
    for field, dates in dated:
        if dates is None:
            continue
        rows = index.rows(feedback.documents)[feedback.document]
        known = (rows >= 0) & ~np.isnan(dates[rows] + feedback.timestamp)
        every = dates[~np.isnan(dates)]
        users = np.count_nonzero(np.bincount(feedback.user[known]))
        if users >= shelf_life.FEWEST_USERS and known.sum() >= shelf_life.FEWEST_ENTRIES:
            days = shelf_life.measured_days(every, dates[rows[known]], feedback.timestamp[known])
        elif field in published and not any(map(_FOR_SALE.fullmatch, names)):
            days = shelf_life.guessed_days(every, time.time())
        else:
            continue
        if days:
            return ShelfLife(field, days)
    return None
