"""From the person that a request describes to their profile, kept while nothing changes."""

import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from cachetools import RRCache

from senserec.engine.catalogue import Catalogue, choose
from senserec.engine.sent import Sent, with_sent
from senserec.explain.naming import Names
from senserec.explain.reasons import Explainer
from senserec.feedback import Feedback, History
from senserec.index.weights import SlotSpace
from senserec.ragged import bounds_of
from senserec.recommend.ageing import fading
from senserec.recommend.hybrid import Ranker, unfitted_model
from senserec.recommend.interface import Profile, Ratings
from senserec.recommend.itr import ItrProfile
from senserec.recommend.preferences import Preferences, Stated
from senserec.recommend.profile import HybridProfile, TrainedProfile
from senserec.recommend.training import Log
from senserec.terms.features import BAG_OF_SYNSETS, BAG_OF_WORDS, View
from senserec.terms.glossary import glossary_of
from senserec.wsd.methods import NO_SENSES

# The bag that each ITR method reads. The first method is the default.
RANKERS: dict[str, View | None] = {"hybrid": None, "itr": BAG_OF_SYNSETS, "itr-words": BAG_OF_WORDS}
KEPT_BYTES = 192 << 20  # of profiles, for one collection
ENTRY_BYTES = 4_096  # about what a profile takes besides its arrays
LONG_HISTORY = 200  # from this length on, the trainer fits and stores the profile
FOLDED_SHARE = 0.25  # of the stored history; a request that adds more has its profile fitted anew


class Person(NamedTuple):
    profile: Profile
    documents: Sequence[str]  # of the profile's ratings
    stated: Stated | None
    leaders: dict[Any, np.ndarray | None]  # see `Pruning`; by what else a request chooses
    stored: "Person | None" = None  # the kept one, if this is that with entries folded in
    trend: np.ndarray | None = None  # by row, the share of `recency` that is for trending

    def with_novelty(self, novelty: float) -> "Person":
        """ITR knows nothing of other users, so it has no fame to count against a document."""
        if not isinstance(self.profile, HybridProfile):
            return self
        stored = self.stored and self.stored.with_novelty(novelty)
        return self._replace(profile=self.profile.with_novelty(novelty), stored=stored)

    def entry(self, place: int) -> dict[str, Any]:
        rating = self.profile.ratings.rating.item(place)
        return {"id": self.documents[place], "rating": rating if rating == rating else None}


NOBODY, NOTHING_SENT = History.of(()), Sent()


def preferences_of(catalogue: Catalogue) -> Preferences:
    settings = catalogue.settings
    return Preferences(catalogue.index, settings.slots, glossary_of(settings.concepts))


class Profiles:
    """Made once for each catalogue. What it keeps changes no answer."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.index, self.settings = catalogue.index, catalogue.settings
        self.scale, slots = self.settings.scale, self.settings.slots
        self.space = SlotSpace(self.index, slots)
        model = catalogue.models.get("hybrid") or unfitted_model(self.space, self.scale)
        self.ranker = Ranker(self.space, self.scale, model)
        glossary, has_senses = glossary_of(self.settings.concepts), self.settings.wsd != NO_SENSES
        self.explainer = Explainer(Names(self.index, slots, glossary, has_senses), slots)
        self.preferences = catalogue.derived(preferences_of)
        self._kept: RRCache[str | None, tuple[History, Person, int]] = RRCache(
            KEPT_BYTES, getsizeof=lambda kept: kept[2]
        )
        self._lock = threading.Lock()

    @cached_property
    def similarity(self) -> Ranker:
        return Ranker(self.space, self.scale, unfitted_model(self.space, self.scale, "similar"))

    def _ratings(self, history: History, fade_days: float | None) -> tuple[Ratings, Sequence[str]]:
        """Those of documents that are in the index, and their ids."""
        rows, documents = self.index.rows(history.documents), history.documents
        trust = fading(history.timestamp, fade_days)
        ratings = Ratings(
            rows, history.rating, trust, history.timestamp, history.weight, history.count
        )
        if len(rows) and rows.min() < 0:
            ratings = Ratings(*(column[rows >= 0] for column in ratings))
            documents = [documents[place] for place in np.flatnonzero(rows >= 0).tolist()]
        return ratings, documents

    def stated(self, preferences: dict[str, Any], profile: Profile) -> Stated | None:
        return self.preferences.read(preferences, profile) if preferences else None

    def fresh(
        self, history: History, method: str | None = None, fade_days: float | None = None
    ) -> Person:
        ratings, documents = self._ratings(history, fade_days)
        profile: Profile
        if view := choose(RANKERS, method):
            profile = ItrProfile(self.index, self.settings.slots, self.scale, view, ratings)
        else:
            profile = HybridProfile(self.ranker, ratings, None if fade_days else history.trained)
        return Person(profile, documents, self.stated(history.stated, profile), {})

    def kept(self, user: str | None, history: History) -> Person:
        """By the default method. Users of whom nothing is known share one."""
        if not history.documents and not history.stated:
            user, history = None, NOBODY
        with self._lock:
            found = self._kept.get(user)
        if found is None or found[0] is not history:
            person = self.fresh(history)
            assert isinstance(person.profile, HybridProfile)
            size = person.profile.nbytes + (person.stated.nbytes if person.stated else 0)
            found = history, person, min(size + ENTRY_BYTES, KEPT_BYTES)
            with self._lock:
                self._kept[user] = found
        return found[1]

    def person(
        self,
        user: str | None,
        history: History,
        sent: Sent = NOTHING_SENT,
        method: str | None = None,
        fade_days: float | None = None,
    ) -> Person:
        """`sent` go on top of the stored `history`."""
        if not choose(RANKERS, method) and fade_days is None:
            if not sent.size:
                return self.kept(user, history)
            if sent.size <= FOLDED_SHARE * len(history.documents):
                stored = self.kept(user, history)
                alone = with_sent(NOBODY, sent, self.settings, history.has_times)
                more, documents = self._ratings(alone, None)
                assert isinstance(stored.profile, HybridProfile)
                if {*documents}.isdisjoint(stored.documents):
                    documents = [*stored.documents, *documents]
                    return Person(stored.profile.folded(more), documents, stored.stated, {}, stored)
        whole = with_sent(history, sent, self.settings, history.has_times)
        return self.fresh(whole, method, fade_days)


def log_of(catalogue: Catalogue, feedback: Feedback) -> Log:
    """The feedback on documents that are in the index."""
    rows = catalogue.index.rows(feedback.documents)[feedback.document]
    timed = ~np.isnan(feedback.timestamp)
    if timed.any() and len(catalogue.index):
        # Entries of one time fall in an order that differs from user to user.
        shuffled = (catalogue.index.id_keys[rows] * (2 * feedback.user + 1)) * timed
        order = np.lexsort((shuffled, np.where(timed, feedback.timestamp, -np.inf), feedback.user))
    else:
        order = np.argsort(feedback.user, kind="stable")
    log = Log(
        feedback.user, rows, feedback.rating, feedback.timestamp, feedback.weight, feedback.count
    )
    return log.take(order[rows[order] >= 0])


def train_profiles(
    catalogue: Catalogue, feedback: Feedback
) -> Iterator[tuple[str, TrainedProfile]]:
    """Those of the users with long histories, for the catalogue's model."""
    if "hybrid" in catalogue.models:
        log, ranker = log_of(catalogue, feedback), catalogue.derived(Profiles).ranker
        bounds = bounds_of(np.bincount(log.user))
        for user in np.flatnonzero(np.diff(bounds) >= LONG_HISTORY).tolist():
            ratings = log.take(slice(bounds[user], bounds[user + 1])).as_ratings()
            yield feedback.users[user], HybridProfile(ranker, ratings).trained()
