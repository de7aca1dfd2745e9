"""Joining a search's hits with the documents whose dense vectors are nearest to the query's."""

import numpy as np

from senserec.index.nearest import DenseSpace, unit
from senserec.search.matching import Hits
from senserec.search.tiers import Tier

# All chosen on Cranfield.
BY_WORDS, BY_VECTOR = 100, 50  # candidates of each kind
VECTOR_SHARE = 0.55  # of a candidate's score; its words have the rest
FEEDBACK_RESULTS = 5
LEADERS, NEIGHBOURS_WEIGHT = 32, 0.5
UNMATCHED = 0.9  # of the last candidate's strength, for one that the words rank further down
# The vector of a longer document is a blur of several subjects, and would lead the query astray.
# Chosen on Cranfield and on long messages of newsgroups, sought by their threads' subjects.
FEEDBACK_PASSAGES = 2


def _standardized(scores: np.ndarray) -> np.ndarray:
    centred = scores - scores.sum() / len(scores)
    return centred / ((centred @ centred / len(scores)) ** 0.5 + 1e-6)


def _smoothed(scores: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """The cluster hypothesis: a result is as good as the other leaders that it resembles."""
    leaders = np.argsort(-scores, kind="stable")[:LEADERS]
    centred = unit(vectors - vectors.mean(0))
    likeness = np.maximum(centred @ centred[leaders].T, 0) ** 2
    likeness[leaders, np.arange(len(leaders))] = 0
    return scores + NEIGHBOURS_WEIGHT * (likeness @ scores[leaders]) / (likeness.sum(1) + 0.1)


def _scores(
    space: DenseSpace, vector: np.ndarray, rows: np.ndarray, by_words: np.ndarray
) -> np.ndarray:
    vectors, has_one = space.vectors(rows), space.having[rows]

    def blended(towards: np.ndarray) -> np.ndarray:
        # A long document counts half as a whole, and half as its nearest passage.
        cosines, by_vector = vectors @ towards + space.cosines(towards, rows), np.zeros(len(rows))
        by_vector[has_one] = _standardized(cosines[has_one])
        return (1 - VECTOR_SHARE) * by_words + VECTOR_SHARE * by_vector

    scores = blended(vector)
    if len(rows) < LEADERS:  # too few for the first of them to speak for the query
        return scores
    # Rocchio's feedback.
    first = np.argsort(-scores, kind="stable")[:FEEDBACK_RESULTS]
    if len(short := first[space.passages(rows[first]) <= FEEDBACK_PASSAGES]):
        towards = unit(vectors[short].sum(0)) * (len(short) / len(first))
        scores = blended(unit(vector + towards))
    return _smoothed(scores, vectors)


def blend(
    space: DenseSpace, vector: np.ndarray, least: float, hits: Hits, allowed: np.ndarray
) -> Hits:
    """`hits` are in order, and at least `BY_WORDS` if so many match. Each keeps its tier.

    A document that is not among those joins them if its cosine is `least` or more.
    """
    head, (tiers, within) = hits.rows[:BY_WORDS], np.divmod(hits.scores[:BY_WORDS], 1)
    near, cosines = space.nearest(vector, allowed, BY_VECTOR)
    near = near[(cosines >= least) & (near[:, None] != head).all(1)]
    rows = np.append(head, near)
    if not space.having[rows].any():
        return hits
    strengths = within / (1 - within)
    unmatched = UNMATCHED * strengths.min() if len(head) == BY_WORDS else 0
    by_words = _standardized(np.append(strengths, np.full(len(near), unmatched)))
    scores = _scores(space, vector, rows, by_words)
    # Candidates take the upper half of their tiers, and the other hits the lower.
    tiers = np.append(tiers, np.full(len(near), tiers.min(initial=Tier.WORD)))
    best = Hits(rows, tiers + 0.75 + scores / (4 + 4 * np.abs(scores))).best(space.index, len(rows))
    rest = BY_WORDS + np.flatnonzero((hits.rows[BY_WORDS:, None] != near).all(1))
    lowered = hits.scores[rest] - hits.scores[rest] % 1 / 2
    lowered = np.minimum(lowered, best.scores[-1])
    return Hits(np.append(best.rows, hits.rows[rest]), np.append(best.scores, lowered))


def fill(
    space: DenseSpace, vector: np.ndarray, least: float, hits: Hits, allowed: np.ndarray
) -> Hits:
    """`hits` are all that the words match. After them come the nearest of the other documents."""
    near, cosines = space.nearest(vector, allowed, BY_VECTOR)
    kept = (cosines >= least) & (near[:, None] != hits.rows).all(1)
    scores = cosines[kept].astype(float) * hits.scores.min(initial=0.5)
    return Hits(np.append(hits.rows, near[kept]), np.append(hits.scores, scores))
