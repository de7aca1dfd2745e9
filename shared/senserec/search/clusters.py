"""Retrieval within the clusters nearest to the query (Rosso et al. 2004, section 2)."""

from typing import NamedTuple

import numpy as np

from senserec.index.keys import Lookup
from senserec.index.vectors import Vectors
from senserec.index.weights import TermSpace
from senserec.models.kmeans import KMeans, KMeansConfig, fit_kmeans
from senserec.runtime.records import record
from senserec.search import cosine
from senserec.search.query import Query
from senserec.search.sampling import Sample
from senserec.search.searcher import Searcher

# The paper gives neither. There are as many clusters as the root of half the documents.
MOST_CLUSTERS = 48
# A query opens the nearest clusters until they hold this much of the whole. Chosen on Cranfield and
# on newsgroups' threads, sought by their subjects.
SEARCHED_SHARE = 1 / 3


@record
class TermClusters:
    """One view's model. Any document joins its nearest cluster, however new it is."""

    terms: Lookup
    idf: np.ndarray  # as it was at the fit, and a last one for the terms that the model lacks
    kmeans: KMeans

    def cosines(self, places: np.ndarray, counts: Vectors) -> np.ndarray:
        """(rows, clusters). `places` are the model's, for each column."""
        weights = np.log1p(counts.values) * self.idf[places[counts.columns]]
        return counts._replace(values=weights).unit().times(places, self.kmeans.centroids)


def fit(sample: Sample, documents: int) -> TermClusters:
    config = KMeansConfig(min(MOST_CLUSTERS, round((documents / 2) ** 0.5)))
    idf = np.append(sample.idf, sample.idf.max())
    return TermClusters(sample.terms, idf, fit_kmeans(sample.matrix, config))


class Members(NamedTuple):
    cluster: np.ndarray  # by row; -1 if it is dead, or like no cluster
    nearness: np.ndarray  # by row: its cosine with that cluster's centroid
    sizes: np.ndarray  # by cluster


def _nearest(model: TermClusters, space: TermSpace, counts: Vectors) -> np.ndarray:
    cosines = model.cosines(space.index.term_places(model.terms), counts)
    return np.stack([cosines.argmax(1), cosines.max(1)], axis=1).astype(np.float32)


def members(searcher: Searcher, view: str) -> Members:
    return members_of(searcher, view, searcher.clusters[view])


def members_of(searcher: Searcher, view: str, model: TermClusters) -> Members:
    parts = [np.empty((0, 2), np.float32), *searcher.sweep(view, model, _nearest)]
    nearest, nearness = np.concatenate(parts).T
    cluster = np.where(searcher.index.alive & (nearness > 0), nearest, -1).astype(np.int8)
    sizes = np.bincount(cluster + 1, minlength=len(model.kmeans) + 1)[1:]
    return Members(cluster, nearness.astype(np.float64), sizes)


def _places(searcher: Searcher, view: str) -> np.ndarray:
    return searcher.index.term_places(searcher.clusters[view].terms)


def scores(searcher: Searcher, query: Query, view: str) -> np.ndarray:
    """Cosines within the nearest clusters, and with the documents that have a term of the query
    which the model lacks."""
    asked = cosine.query_vector(searcher.space(view), query, view)
    cosines = cosine.dot(searcher, view, asked.terms, asked.weights)
    if (model := searcher.clusters.get(view)) is None:
        return cosines
    (cluster, _, sizes), places = searcher.derived(members, view), searcher.derived(_places, view)
    counts = Vectors(asked.counts, asked.terms, np.array([0, len(asked.terms)], np.int32))
    order = np.argsort(-model.cosines(places, counts)[0], kind="stable")
    opened = order[: np.cumsum(sizes[order]).searchsorted(SEARCHED_SHARE * sizes.sum()) + 1]
    unknown = places[asked.terms] < 0
    has_unknown = cosine.dot(searcher, view, asked.terms[unknown], asked.weights[unknown]) > 0
    return cosines * (np.isin(cluster, opened) | has_unknown)
