"""Search and topics, from requests to answers."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import orjson

from senserec.api.retrieval import SearchRequest, TopicRequest, TopicsRequest
from senserec.engine.catalogue import Catalogue, Store, choose
from senserec.engine.confining import HIDDEN, searchable
from senserec.engine.dense import find_with_vectors, spaces_of
from senserec.engine.faceting import facets, read_rows, sorting
from senserec.engine.recommending import affinity
from senserec.engine.rules import rules_of, scored_page
from senserec.errors import not_found, outcome
from senserec.explain.highlights import Highlighter, Marked
from senserec.feedback import Feedback
from senserec.index.weights import VIEWS
from senserec.runtime.records import record
from senserec.search import clusters, default, lsi
from senserec.search import topics as topic_model
from senserec.search.found import NOTHING, Found
from senserec.search.lookup import is_in_titles
from senserec.search.matching import Hits
from senserec.search.methods import LEANING_RESULTS, METHODS, lean
from senserec.search.phrases import Passing, passing, with_rows
from senserec.search.query import Query, draft_query, read_queries
from senserec.search.sampling import Sample, sample
from senserec.search.searcher import Searcher
from senserec.search.tiers import GUESSED
from senserec.search.topics import DESCRIBING_DOCUMENTS, concepts, nearest, topic_sizes
from senserec.terms.glossary import glossary_of
from senserec.terms.languages import CODES

Json = dict[str, Any]

DECIMALS = 9
NAMING_CONCEPTS = 3
SORTED_BY_VECTOR = 100  # with `sort`, vectors add what they would to a page this long
FETCHED_AT_ONCE = 64  # documents to highlight, each of which may be a megabyte


@record
class ViewModels:
    """A model for each view that had something to learn from."""

    views: dict[str, Any]


def _searcher(catalogue: Catalogue) -> Searcher:
    fitted = [catalogue.models.get(name, ViewModels({})).views for name in ("lsi", "clusters")]
    hybrid, settings = catalogue.models.get("hybrid"), catalogue.settings
    audience = (hybrid.items, hybrid.counts) if hybrid else None
    lsi_models, cluster_models = fitted
    return Searcher(
        catalogue.index,
        settings.slots,
        lsi_models,
        cluster_models,
        settings.synonyms,
        audience,
        glossary_of(settings.concepts),
    )


def prepare(catalogue: Catalogue) -> None:
    default.prepare(catalogue.derived(_searcher))


def _samples(catalogue: Catalogue) -> dict[str, Sample]:
    searcher = catalogue.derived(_searcher)
    return {view: drawn for view in VIEWS if (drawn := sample(searcher.space(view)))}


def fit_lsi(catalogue: Catalogue, feedback: Feedback) -> ViewModels | None:
    views = {view: lsi.fit(drawn) for view, drawn in _samples(catalogue).items()}
    return ViewModels(views) if views else None


def fit_clusters(catalogue: Catalogue, feedback: Feedback) -> ViewModels | None:
    """Only the topics depend on the earlier fit, so that a search does not."""
    samples, view, name = _samples(catalogue), topic_model.VIEW, topic_model.MODEL
    views: Json = {each: clusters.fit(samples[each], catalogue.index.size) for each in samples}
    if view in samples:
        earlier = catalogue.derived(_searcher).clusters.get(name)
        views[name] = topic_model.fit(samples[view], views[view], earlier)
    return ViewModels(views) if views else None


class _Page(NamedTuple):
    answer: Json
    highlighter: Highlighter | None


def _find(
    catalogue: Catalogue, request: SearchRequest, query: Query, allowed: np.ndarray, store: Store
) -> tuple[Found, Passing]:
    """The hits by words, and the rows that the request and the query's operators allow."""
    searcher, method = catalogue.derived(_searcher), choose(METHODS, request.method)
    share, rows = request.sense_share(method.sense_weight), Passing(allowed)
    if not (catalogue.index.size and query.words):
        return NOTHING, rows
    find = partial(method.find, searcher, query, share)
    if query.operators.required or query.operators.banned:
        rows = passing(searcher, query, rows.allowed, find, partial(read_rows, catalogue, store))
    found = find(rows.allowed)
    return with_rows(searcher.index, found, rows.allowed) if rows.is_required else found, rows


def _corrections(catalogue: Catalogue, query: Query, found: Found, mask: np.ndarray) -> list[Json]:
    """To a visitor, they spell only the words of fields that it may see."""
    scope, slots, shown = catalogue.scope, catalogue.settings.slots, []
    hidden = {kind for slot, kind in slots.items() if scope and not scope.shows(slot)} - {HIDDEN}
    places = {part: word[:2] for word in reversed(query.words) for part in word.reading.parts}
    for word, meant, _ in found.corrections:
        if hidden:
            titled = partial(is_in_titles, catalogue.derived(_searcher).spellings, mask)
            meant = [] if "title" in hidden else list(filter(titled, meant))
        if meant and word in places:
            start, end = places[word]
            shown.append({"text": query.text[start:end], "start": start, "end": end, "to": meant})
    return shown


def _highlighter(
    catalogue: Catalogue, request: SearchRequest, query: Query, found: Found, page: Hits
) -> Highlighter:
    method = choose(METHODS, request.method)
    words, terms = query.marked(request.sense_share(method.sense_weight))
    marked = Marked([*words, *found.others], terms, found.prefix)
    languages = [CODES[n] for n in catalogue.derived(_searcher).row_languages[page.rows].tolist()]
    guessed = [int(score) in GUESSED for score in page.scores.tolist()]
    slots = catalogue.settings.slots
    return Highlighter(catalogue.index, slots, marked, page.rows, languages, guessed)


def _page(whole: Catalogue, request: SearchRequest, query: Query, store: Store) -> _Page:
    index = (catalogue := searchable(whole)).index
    found, (allowed, is_whole, _) = _find(catalogue, request, query, whole.allowed(request), store)

    is_plain = request.method in (None, "default") and request.features == "both"
    text = query.operators.text.strip() if is_plain and query.is_literal else ""
    every = found.hits

    def by_relevance(count: int) -> Hits:
        nonlocal every
        count = count if request.user is None else max(count, LEANING_RESULTS)
        asked = text, query.size, request.vector, allowed, count
        hits = find_with_vectors(catalogue, found.best, *asked)
        if spaces_of(catalogue):  # vectors find documents that have none of the words
            every = found.hits.with_others(hits)
        if request.user is not None and len(hits.rows):
            history = store.history(request.user)
            lean(index, hits, affinity(whole, history, hits.rows[:LEANING_RESULTS]))
        return hits

    if request.sort and (request.vector or spaces_of(catalogue)):
        by_relevance(SORTED_BY_VECTOR)
    best = sorting(whole, request.sort, every) if request.sort else by_relevance
    page = Hits(*scored_page(request, rules_of(whole, request, allowed), best))
    scored = zip(index.ids(page.rows), page.scores.round(DECIMALS).tolist(), strict=True)
    items = [{"id": name, "score": score, "matches": []} for name, score in scored]
    answer = {"items": items, "total": len(every.rows), "query": query.shown()}
    answer["corrections"] = (
        _corrections(catalogue, query, found, allowed) if found.corrections else []
    )
    if not is_whole:
        answer["partial"] = True
    if request.facets is not None:
        answer |= facets(whole, request, every.rows, store)
    if not (request.highlight and items):
        return _Page(answer, None)
    return _Page(answer, _highlighter(catalogue, request, query, found, page))


def _highlight(pages: Sequence[_Page], store: Store) -> None:
    """The pages' documents are fetched together, until each page has had its share."""
    waiting = (
        (item, highlighter, place)
        for answer, highlighter in pages
        if highlighter
        for place, item in enumerate(answer["items"])
        if highlighter.reaches(place)
    )
    while some := list(islice(waiting, FETCHED_AT_ONCE)):
        bodies = store.bodies(list(dict.fromkeys(item["id"] for item, _, _ in some)))
        for item, highlighter, place in some:
            if highlighter.reaches(place) and (body := bodies.get(item["id"])):
                item["matches"] = highlighter.matches(place, orjson.loads(body), len(body))


def search(
    catalogue: Catalogue, requests: Sequence[SearchRequest], store: Store
) -> list[Json | Exception]:
    """Each request's answer, or the exception that refuses it."""
    drafts = [outcome(draft_query, r.query, r.senses, r.narrower) for r in requests]
    sound = [draft for draft in drafts if not isinstance(draft, Exception)]
    languages = catalogue.derived(_searcher).languages
    queries = iter(
        read_queries(
            sound, catalogue.settings.wsd, languages, catalogue.derived(_searcher).glossary
        )
    )
    pages = [
        draft
        if isinstance(draft, Exception)
        else outcome(_page, catalogue, request, next(queries), store)
        for request, draft in zip(requests, drafts, strict=True)
    ]
    _highlight([page for page in pages if not isinstance(page, Exception)], store)
    return [page if isinstance(page, Exception) else page.answer for page in pages]


def topics(catalogue: Catalogue, request: TopicsRequest, store: Store) -> Json:
    """The largest first."""
    searcher, items = catalogue.derived(_searcher), []
    sizes = topic_sizes(searcher)
    for number in sorted(filter(sizes.get, sizes), key=lambda n: -sizes[n])[: request.limit]:
        rows = nearest(searcher, number, max(DESCRIBING_DOCUMENTS, request.documents)).rows
        found = concepts(searcher, rows)
        name = ", ".join(concept["label"] for concept in found[:NAMING_CONCEPTS])
        items.append(
            {
                "id": number,
                "name": name or f"topic {number}",
                "size": sizes[number],
                "concepts": found,
                "documents": catalogue.index.ids(rows[: request.documents]),
            }
        )
    return {"items": items}


def topic(catalogue: Catalogue, request: TopicRequest, store: Store) -> Json:
    searcher = catalogue.derived(_searcher)
    if request.topic not in topic_sizes(searcher):
        raise not_found("topic", str(request.topic))
    hits = nearest(searcher, request.topic, request.offset + request.limit)
    rows, scores = (column[request.offset :] for column in hits)
    scored = zip(catalogue.index.ids(rows), scores.round(6).tolist(), strict=True)
    return {"items": [{"id": name, "score": score} for name, score in scored]}
