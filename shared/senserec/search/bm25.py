"""BM25 on a query's stems, senses and tags, in tiers."""

from typing import Any

import numba
import numpy as np

from senserec.index.vocabulary import idf
from senserec.lexicon.pack import ADVERB, VERB
from senserec.search.coverage import covering
from senserec.search.matching import Hits, find_clauses, match
from senserec.search.namesakes import trusted
from senserec.search.query import Query, stem_keys
from senserec.search.related import Related
from senserec.search.searcher import Searcher
from senserec.search.tiers import Tier
from senserec.search.titles import as_title, titled
from senserec.search.wording import KIN_WEIGHT, NAMING_WORDS, Wording
from senserec.terms.bags import COUNTS
from senserec.terms.words import is_unspaced, split_words

# Chosen on Cranfield, within the range that is usual for BM25.
SATURATION = 2.0  # k1
LENGTH_EFFECT = 0.75  # b
ACTION_WEIGHT = 0.5  # of a verb or an adverb, beside other words; chosen on Cranfield
# What answers a question has its words, and need not repeat them. Chosen on half of XQuAD.
QUESTION_SATURATION = 1.2
# The rest are judgments of what a searcher expects, and are not tuned.
NARROWER_WEIGHT = 0.3  # of a direct match
RARE_SHARE, RARE_DOCUMENTS = 0.001, 10  # a rare word is within both, or in one document
# A sense that the searcher did not name counts only where the disambiguator was this sure of it.
SURE_SENSE = 0.8
# Popularity's share of a score within each tier. Where the query is a whole title or tag, BM25
# tells the results apart by little more than their lengths. A description only has its ties broken.
POPULARITY = np.array([0.1] * Tier.ALL_NEAR + [0.2] * (Tier.TAG - Tier.ALL_NEAR) + [0.8] * 4)
TIE_BREAKING = np.full(len(Tier), 0.001)

_NONE, _RELATED, _SENSE, _WORD, _RARE, _TAG = map(
    int, (Tier.NONE, Tier.RELATED, Tier.SENSE, Tier.WORD, Tier.RARE, Tier.TAG)
)
_SURE = COUNTS.searchsorted(SURE_SENSE)

# A clause's columns: its weight before IDF, the best tier that it can earn, its word's synset or
# -1, and where its terms end among those of all the clauses.
_BOOST, _TIER, _SYNSET, _END = range(4)


def _clauses(
    searcher: Searcher, query: Query, share: float, wording: Wording, related: dict[int, Related]
) -> tuple[np.ndarray, np.ndarray]:
    """The term keys of the clauses, and (clauses, 4) of their columns."""
    places: dict[tuple[int, ...], int] = {}
    terms: list[int] = []
    cells: list[float] = []
    broad: dict[int, float] = {}

    def add(pooled: tuple[int, ...], boost: float, tier: int, synset: int) -> None:
        if pooled in places:
            cells[places[pooled] + _BOOST] += boost
        else:
            places[pooled] = len(cells)
            terms.extend(pooled)
            cells.extend((boost, tier, synset, len(terms)))

    # A rare language's stems are for rare words only: in Danish, "printer" would find "print".
    common, every = ((query.language, *languages) for languages in searcher.languages)
    # Among several words, synonyms of them all should beat an exact match of one.
    sense_tier = _SENSE if query.size == 1 else _WORD
    # A rare word is likely to name what is sought, but in a question it may be a turn of phrase.
    stem_tier = _RARE if query.size <= NAMING_WORDS and not query.is_question else _WORD
    for _, _, word in query.words:
        # A pin counts in full whatever the share, and a word without a sense has only its stems.
        on_sense = 1.0 if word.pinned else 0.0 if word.sense is None else share
        emphasis = ACTION_WEIGHT if word.pos in (VERB, ADVERB) and not word.pinned else 1.0
        for part in word.parts if on_sense < 1 else ():
            stems = stem_keys(part, every if part in wording.rare else common)
            tier = _NONE if query.is_in_pair(part) else stem_tier
            add(stems, emphasis * (1 - on_sense), tier, word.synset)
        if on_sense and word.sense is not None:
            add((word.sense,), emphasis * on_sense, sense_tier, word.synset)
            if word.synset in query.narrower:
                broad[word.synset] = NARROWER_WEIGHT * emphasis
    for number, tag in enumerate(query.tags() if searcher.has_tags else ()):
        add((tag,), 1.0, _WORD if number else _TAG, -1)
    own = set(terms) if wording.alternatives else ()
    for words, weight, tier in wording.alternatives:
        keys = dict.fromkeys(key for word in words for key in stem_keys(word, common))
        if stems := tuple(key for key in keys if key not in own):
            add(stems, weight, tier, -1)
    for words in wording.kin:
        keys = dict.fromkeys(key for word in words for key in stem_keys(word, common))
        add(tuple(keys), KIN_WEIGHT, Tier.LOOSE, -1)
    for synset, others in related.items():
        add(others.terms, NARROWER_WEIGHT, _RELATED, synset)
    every_term, end = [np.array(terms, np.int64)], len(terms)
    for synset, boost in broad.items():
        every_term.append(trusted(searcher, synset, query.narrower[synset]))
        end += len(every_term[-1])
        cells += boost, _RELATED, synset, end
    columns = np.array(cells, float).reshape(-1, 4)
    return np.concatenate(every_term) if broad else every_term[0], columns


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _weigh(columns: np.ndarray, frequency: np.ndarray, documents: int) -> tuple:
    """The clauses' weights, which add up to 1 so that a score stays in its tier, and tiers."""
    having, tiers = frequency.copy(), np.empty(len(columns), np.uint8)
    rare = max(1, min(RARE_DOCUMENTS, RARE_SHARE * documents))
    for clause, column in enumerate(columns):
        is_common = column[_TIER] == _RARE and frequency[clause] > rare
        tiers[clause] = _WORD if is_common else column[_TIER]
        # What is under a word is counted with the word, so it never seems the rarer of the two.
        for other in range(clause if column[_TIER] == _RELATED else 0):
            if columns[other, _SYNSET] == column[_SYNSET]:
                having[clause] = max(having[clause], frequency[clause] + frequency[other])
    weights, total = idf(having, documents), np.float32(0)
    for clause in range(len(weights)):
        weights[clause] *= columns[clause, _BOOST] if frequency[clause] else 0
        total += weights[clause]
    return weights / total if total else weights, tiers


@numba.njit(cache=True, nogil=True)
def _with_popularity(
    rows: np.ndarray, scores: np.ndarray, popularity: np.ndarray, shares: np.ndarray
) -> tuple:
    """In place, and without the hits that earned no tier."""
    size = 0
    for at in range(len(rows)):
        row, score, tier = rows[at], scores[at], np.uint8(scores[at])
        if len(popularity):
            score += shares[tier] * (popularity[np.uint32(row)] / 256 - (score - tier))
        rows[size], scores[size] = row, score
        size += tier != _NONE
    return rows[:size], scores[:size]


@numba.njit(cache=True, nogil=True)
def _find(
    postings: Any,
    documents: int,
    known: np.ndarray,
    runs: np.ndarray,
    having: np.ndarray,
    group_weights: np.ndarray,
    title_slots: np.ndarray,
    lengths: np.ndarray,
    base: float,
    slope: float,
    terms: np.ndarray,
    columns: np.ndarray,
    title_words: np.ndarray,
    may_be_part: bool,
    covered: np.ndarray,
    covered_tiers: np.ndarray,
    popularity: np.ndarray,
    shares: np.ndarray,
    allowed: np.ndarray,
) -> tuple:
    ends = columns[:, _END].astype(np.int64)
    clauses = find_clauses(known, runs, having, group_weights, terms, ends)
    weights, tiers = _weigh(columns, clauses[2], documents)
    floors = np.array([np.uint8(_SURE if tier == _RELATED else 0) for tier in tiers])
    given = (
        titled(postings, title_slots, title_words, may_be_part, allowed),
        (covered, covered_tiers),
    )
    rows, scores = match(
        postings,
        group_weights,
        clauses,
        weights,
        tiers,
        floors,
        given,
        base,
        slope,
        lengths,
        allowed,
    )
    return _with_popularity(rows, scores, popularity, shares)


def find(
    searcher: Searcher,
    query: Query,
    share: float,
    wording: Wording,
    related: dict[int, Related],
    allowed: np.ndarray,
) -> Hits:
    """Every hit, in no order. `share` is the senses' part of a word's weight.

    A score is a tier, plus BM25 as a share of the most that the query's clauses could give.
    """
    index, vocabulary = searcher.index, searcher.index.vocabulary
    has_titles = searcher.title_slots.size and query.is_literal
    words = split_words(query.operators.text) if is_unspaced(query.text) else query.typed
    # A lone word that running text only nearly has is less than any sense of it.
    near = int(Tier.LOOSE if wording.is_one_word else Tier.ALL_NEAR)
    k1 = QUESTION_SATURATION if query.is_question else SATURATION
    found = _find(
        *(index.postings, index.size, vocabulary.keys, vocabulary.runs, vocabulary.frequency),
        *(searcher.group_weights, searcher.title_slots, searcher.lengths),
        *(k1 * (1 - LENGTH_EFFECT), k1 * LENGTH_EFFECT / searcher.mean_length),
        *_clauses(searcher, query, share, wording, related),
        *as_title(words if has_titles else [], query.language),
        *covering(searcher.spellings, wording.variants, near, allowed),
        *(searcher.popularity, POPULARITY if query.size <= NAMING_WORDS else TIE_BREAKING, allowed),
    )
    return Hits(*found)
