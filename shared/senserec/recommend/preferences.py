"""What a user has said of themselves, as what each document gains or loses by it."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache

from senserec.encoding.documents import TEXT
from senserec.index.index import Index
from senserec.index.nearest import dense_spaces
from senserec.index.topk import top_k
from senserec.recommend.dense import near_wish
from senserec.recommend.interests import Match, match_wish
from senserec.recommend.interface import Profile
from senserec.recommend.mentions import languages_of, of_concept
from senserec.recommend.pages import PRUNING, Scorer, all_rows
from senserec.recommend.wishes import read_wishes
from senserec.terms.glossary import Glossary
from senserec.terms.languages import detect_language

Json = dict[str, Any]

# Scores are log odds. These are set by what they should do, not fitted. A boost makes a document
# at least twenty times as likely, and a mute puts it behind every other, even on ITR's wide scale.
BOOST, MUTE = 3.0, -1e6
# A boost grows until its two best documents are level with the fifth best of all.
BOOSTED, BOOSTED_PLACE = 2, 5
# A perfect fit to a wish gains this many times the gap between the user's best document and the
# middle one of the best fits, so that fit decides the first page and taste orders it.
LEAD, LEAST_LEAD, BEST_FITS = 5.0, 10.0, 30
AVOIDED = 2.0  # what is not wanted loses this many times as much
MOST_WISHES = 20
SHORTLIST = 40  # of the best estimates, which are scored in full to measure those gaps
KEPT_BYTES = 32 << 20  # of matches, for one collection


class Cause(NamedTuple):
    code: str  # of the reason
    said: str  # the user's own words, or the name of the concept that they gave
    concept: Json


class Stated(NamedTuple):
    """A sparse matrix of gains, by row and by cause."""

    rows: np.ndarray  # int32, ascending
    cause: np.ndarray  # int32, into `causes`
    weights: np.ndarray  # float32
    causes: list[Cause]
    muted: np.ndarray  # rows
    muted_labels: frozenset[str]  # in lower case
    interests: str  # as the user wrote them

    @property
    def nbytes(self) -> int:
        return 3 * self.rows.nbytes + self.muted.nbytes

    def by_row(self, index: Index) -> np.ndarray:
        return np.bincount(self.rows, self.weights, len(index)).astype(np.float32)

    def causes_of(self, rows: np.ndarray) -> Sequence[Sequence[tuple[Cause, float]]]:
        firsts, ends = (self.rows.searchsorted(rows, side).tolist() for side in ("left", "right"))
        return [
            [(self.causes[self.cause.item(at)], self.weights.item(at)) for at in range(first, end)]
            for first, end in zip(firsts, ends, strict=True)
        ]


class _Found(NamedTuple):
    shown: Json
    matches: list[Match]


class _Standings:
    """A profile's scores of unseen documents, with the gains so far."""

    def __init__(self, index: Index, profile: Profile, muted: np.ndarray) -> None:
        self.index, self.gains = index, np.zeros(len(index), np.float32)
        self.scorer, self.open = Scorer(index, profile, self.gains), index.alive.copy()
        self.open[profile.ratings.rows] = self.open[muted] = False
        estimates = profile.estimate(PRUNING.tiers[0].effort if PRUNING.tiers else 1)
        every = np.arange(len(index), dtype=np.int32)
        self.estimates = self.scorer.scores(every) if estimates is None else estimates

    def best(self, rows: np.ndarray | None = None) -> np.ndarray:
        """The highest scores among these rows, or all; descending."""
        rows = all_rows(self.open) if rows is None else rows[self.open[rows]]
        guesses, keys = self.estimates[rows] + self.gains[rows], self.index.id_keys[rows]
        rows = rows[top_k(guesses, keys, SHORTLIST)].astype(np.int32)
        return -np.sort(-self.scorer.scores(rows)) if len(rows) else np.zeros(1)


def _rows(matches: list[Match]) -> np.ndarray:
    return np.concatenate([np.empty(0, np.int64), *(match.rows for match in matches)])


class Preferences:
    """Reads stated preferences against one index."""

    def __init__(self, index: Index, slots: Mapping[str, str], glossary: Glossary) -> None:
        self.index, self.slots, self.glossary = index, slots, glossary
        self._lock = threading.Lock()
        self._kept: LRUCache[tuple[str, str], _Found] = LRUCache(
            KEPT_BYTES, lambda found: min(1_000 + 12 * len(_rows(found.matches)), KEPT_BYTES)
        )

    @cached_property
    def _languages(self) -> list[str]:
        return languages_of(self.index)

    def _cached(self, find: Callable[[str], _Found], text: str) -> _Found:
        with self._lock:
            found = self._kept.get((find.__name__, text))
        if found is None:
            found = find(text)
            with self._lock:
                self._kept[find.__name__, text] = found
        return found

    def _concept(self, concept: str) -> _Found:
        """A document counts once, in the first slot that has the concept."""
        shown, counts = of_concept(self.index, self.slots, self.glossary, concept)
        matches, left = [], self.index.alive.copy()
        for slot, count in counts.items():
            left[rows := np.flatnonzero(left & (count > 0))] = False
            about = {"slot": list(self.slots)[slot], **shown}
            matches.append(Match(about, shown["label"], rows, np.ones(len(rows), np.float32)))
        return _Found(shown, matches)

    def _wish(self, text: str) -> _Found:
        matches = match_wish(self.index, self.slots, self.glossary, text)
        if space := dense_spaces(self.index).get(TEXT):
            matches += near_wish(space, self.slots, text, matches)
        return _Found({}, matches)

    def describe(self, concepts: Sequence[str]) -> list[Json]:
        """Each by its readable name, with how many documents have it."""
        found = [(name, self._cached(self._concept, name)) for name in dict.fromkeys(concepts)]
        return [
            f.shown | {"concept": name, "documents": len(_rows(f.matches))} for name, f in found
        ]

    def _interests(self, text: str, standings: _Standings) -> Iterator[tuple[str, str, Match]]:
        top = standings.best()[0]
        main, *others = self._languages
        language = detect_language(text, main) if others else main
        for wish in read_wishes(text, language)[:MOST_WISHES]:
            if not (matches := self._cached(self._wish, wish.text).matches):
                continue
            fit = np.bincount(_rows(matches), np.concatenate([match.shares for match in matches]))
            fitting = top_k(fit, self.index.id_keys[: len(fit)], BEST_FITS, None, 0.0)
            lead = max(LEAD * (top - np.median(standings.best(fitting))), LEAST_LEAD)
            for match in matches:
                code = "interest" if match.said else "near_interest"
                weights = match.shares * np.float32(lead if wish.wanted else -AVOIDED * lead)
                said = match.said or wish.text
                yield code if wish.wanted else "avoided", said, match._replace(shares=weights)

    def _boosts(
        self, concepts: list[str], standings: _Standings
    ) -> Iterator[tuple[str, str, Match]]:
        boosts = [self._cached(self._concept, concept) for concept in concepts]
        for found in boosts:
            standings.gains[_rows(found.matches)] += BOOST
        bar = standings.best()[:BOOSTED_PLACE][-1]
        for shown, matches in boosts:
            gap = bar - standings.best(_rows(matches))[:BOOSTED][-1]
            weight = np.float32(BOOST + max(gap + 0.01, 0))
            for match in matches:
                yield "boosted", shown["label"], match._replace(shares=weight * match.shares)

    def read(self, stated: Mapping[str, Any], profile: Profile) -> Stated | None:
        """None if no document has anything that is stated. A mute outweighs the rest."""
        mutes = [
            self._cached(self._concept, name) for name in dict.fromkeys(stated.get("mute", ()))
        ]
        found = [
            ("muted", shown["label"], match._replace(shares=np.float32(MUTE) * match.shares))
            for shown, matches in mutes
            for match in matches
        ]
        muted = np.unique(_rows([match for *_, match in found])).astype(np.int32)
        boosts = list(dict.fromkeys(stated.get("boost", ())))
        if self.index.size and (boosts or stated.get("interests")):
            standings = _Standings(self.index, profile, muted)
            interests = list(self._interests(stated.get("interests", ""), standings))
            for *_, match in interests:
                standings.gains[match.rows] += match.shares
            found += [*interests, *(self._boosts(boosts, standings) if boosts else ())]
        if not found:
            return None
        matches = [match for *_, match in found]
        order = np.argsort(rows := _rows(matches).astype(np.int32), kind="stable")
        cause = np.repeat(np.arange(len(found), dtype=np.int32), [len(m.rows) for m in matches])
        weights = np.concatenate([match.shares for match in matches])
        causes = [Cause(code, said, match.concept) for code, said, match in found]
        labels = frozenset(shown["label"].lower() for shown, _ in mutes)
        return Stated(
            rows[order],
            cause[order],
            weights[order],
            causes,
            muted,
            labels,
            stated.get("interests") or "",
        )
