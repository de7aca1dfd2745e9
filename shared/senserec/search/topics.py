"""A collection's clusters, as topics to browse."""

from dataclasses import replace
from typing import Any

import numpy as np

from senserec.explain.concepts import Concepts
from senserec.index.topk import top_k
from senserec.models.topics import assign, continued, inherited_ids
from senserec.runtime.records import record
from senserec.search.clusters import Members, TermClusters, members_of
from senserec.search.matching import Hits
from senserec.search.sampling import Sample
from senserec.search.searcher import Searcher
from senserec.terms.features import Kind, kind_of

VIEW = "terms"
MODEL = "topics"  # its name among the models of clusters
CONCEPTS = 8
CANDIDATES = 8 * CONCEPTS  # features, of which many only repeat a word in another slot or kind
# A topic is described from its nearest documents, within both of these.
DESCRIBING_DOCUMENTS, DESCRIBING_CELLS = 200, 60_000


@record
class Topics:
    clusters: TermClusters
    ids: np.ndarray  # by cluster
    next_id: int  # no id is given twice


def fit(drawn: Sample, fresh: TermClusters, earlier: Topics | None) -> Topics:
    """`fresh` is fitted to `drawn` alone. A topic that goes on from an earlier one has its id."""
    if earlier is None:
        return Topics(fresh, np.arange(len(fresh.kmeans)), len(fresh.kmeans))
    places = np.empty(len(drawn.terms), np.int64)  # the earlier model's, for each column
    places[drawn.terms.places[:-1]] = earlier.clusters.terms.find(drawn.terms.keys)
    centroids = earlier.clusters.kmeans.centroids[places] * (places >= 0)[:, None]
    before = assign(drawn.matrix, centroids)
    kmeans = continued(drawn.matrix, before, fresh.kmeans)
    ids = inherited_ids(before, assign(drawn.matrix, kmeans.centroids), earlier.ids, len(kmeans))
    new = np.flatnonzero(ids < 0)
    ids[new] = earlier.next_id + np.arange(len(new))
    return Topics(replace(fresh, kmeans=kmeans), ids, earlier.next_id + len(new))


def _members(searcher: Searcher, view: str) -> Members:
    return members_of(searcher, view, searcher.clusters[MODEL].clusters)


def topic_sizes(searcher: Searcher) -> dict[int, int]:
    """By id. There are none until the clusters are fitted."""
    if MODEL not in searcher.clusters:
        return {}
    ids, sizes = searcher.clusters[MODEL].ids, searcher.derived(_members, VIEW).sizes
    return dict(zip(ids.tolist(), sizes.tolist(), strict=True))


def nearest(searcher: Searcher, topic: int, count: int) -> Hits:
    """Its documents, the nearest to its centroid first."""
    cluster, nearness, _ = searcher.derived(_members, VIEW)
    is_member = cluster == searcher.clusters[MODEL].ids.tolist().index(topic)
    rows = top_k(nearness, searcher.index.id_keys, count, is_member, 0.0)
    return Hits(rows, nearness[rows])


def concepts(searcher: Searcher, rows: np.ndarray) -> list[dict[str, Any]]:
    """What a topic's nearest documents have far more often than the collection does."""
    index, vocabulary = searcher.index, searcher.index.vocabulary
    rows = index.within(rows[:DESCRIBING_DOCUMENTS], DESCRIBING_CELLS)
    features, having = np.unique(index.counts(rows).columns, return_counts=True)
    here, everywhere = having / len(rows), vocabulary.frequency[features] / (index.size + 1)
    weights = here * np.log(here / everywhere)
    is_concept = ~np.isin(kind_of(vocabulary.groups[features]), (Kind.WORD, Kind.LABEL))
    best = top_k(weights, vocabulary.keys[features], CANDIDATES, is_concept, 0.0)
    weighted = zip(features[best].tolist(), weights[best].tolist(), strict=True)
    found = Concepts(index, searcher.slots).distinct(weighted, CONCEPTS)
    return [concept | {"weight": round(concept["weight"], 6)} for concept in found]
