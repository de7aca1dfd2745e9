"""The contract of every search method, and the rules of the default one."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from senserec import sample
from senserec.api.retrieval import SearchRequest, TopicRequest, TopicsRequest
from senserec.api.settings import Settings
from senserec.engine.catalogue import Catalogue, analysis_of
from senserec.engine.fitting import fit_models
from senserec.engine.indexing import catalogue_of, with_documents, without_documents
from senserec.engine.reads import answer_one
from senserec.engine.searching import prepare, search, topic, topics
from senserec.errors import Problem
from senserec.explain import highlights
from senserec.feedback import Feedback, History
from senserec.index.index import Index
from senserec.index.segment import make_segment, make_tombstones
from senserec.models.kmeans import KMeansConfig, best_clusters, fit_kmeans
from senserec.models.svd import SvdConfig, fit_svd
from senserec.runtime import records
from senserec.search import bm25, searcher
from senserec.search.methods import METHODS
from senserec.search.tiers import Tier
from senserec.terms.bags import analyze_documents

NOBODY = History.of(())
BOOKS = list(sample.books())
FILMS = [
    {"id": "car", "title": "Drive", "text": "She parked the cars in the garage."},
    {"id": "automobile", "title": "Detroit", "text": "A long history of the automobile."},
    {"id": "dog", "title": "Post", "text": "A dog waits. " + "Rain falls on the roof. " * 30},
    {"id": "poodle", "title": "Sofa", "text": "A poodle met a poodle and another poodle."},
    {"id": "mice", "title": "Barn", "text": ["Hay is stored.", None, "Two mice ate the grain."]},
    {"id": "amelie", "title": "İß Amélie", "text": "😀 A waitress.", "cast": ["A B", "Tautou"]},
    {"id": "it", "title": "It", "text": "A clown."},
    {"id": "matrix", "title": "Matrix, The", "text": "A hacker wakes.", "cast": ["Will Smith"]},
    {"id": "sequel", "title": "Matrix Again", "text": "The matrix, the matrix and Smith, Smith."},
]


def with_models(catalogue):
    models = fit_models(catalogue, Feedback.of(()), ["lsi", "clusters"]).models
    stored = {name: records.load(records.dump(model)) for name, model in models.items()}
    return Catalogue(catalogue.settings, catalogue.index, stored)


def segment_of(documents, chosen):
    return make_segment(documents, analyze_documents(documents, analysis_of(chosen)))


class Shelf:
    """A catalogue, and its store."""

    def __init__(self, documents, fitted=True, **options):
        self.catalogue, self.stored = catalogue_of(Settings(**options)), {}
        self.histories, self.fetches = {}, []
        self.add(documents)
        if fitted:
            self.catalogue = with_models(self.catalogue)

    def add(self, documents):
        self.catalogue = with_documents(self.catalogue, documents)
        self.stored |= {document["id"]: document for document in documents}

    def remove(self, ids):
        self.catalogue = without_documents(self.catalogue, ids)

    def history(self, user):
        return self.histories.get(user, NOBODY)

    def bodies(self, ids):
        self.fetches.append(ids)
        return {name: orjson.dumps(self.stored[name]) for name in ids if name in self.stored}

    def answer(self, query, history=NOBODY, **options):
        self.histories = {"u": history}
        return answer_one(self.catalogue, "search", SearchRequest(query=query, **options), self)

    def ids(self, query, **options):
        return [item["id"] for item in self.answer(query, **options)["items"]]

    def marked(self, query, **options):
        """The highlighted words of the first result."""
        item, words = self.answer(query, **options)["items"][0], []
        for match in item["matches"]:
            value = self.stored[item["id"]][match["field"]]
            text = value if match["index"] is None else value[match["index"]]
            words.append(text[match["start"] : match["end"]])
        return words


@pytest.fixture(scope="module")
def books():
    return Shelf(BOOKS, **sample.SETTINGS)


@pytest.fixture(scope="module")
def films():
    return Shelf(FILMS, slots={"title": "title", "text": "text", "cast": "tags"})


@pytest.mark.parametrize("method", METHODS)
class TestEveryMethod:
    @pytest.mark.parametrize("features", ["terms", "senses", "both"])
    def test_a_summary_finds_its_book(self, books, method, features):
        for book in BOOKS[::40]:
            assert books.ids(book["summary"], method=method, features=features)[0] == book["id"]

    @pytest.mark.parametrize("query", ["", " ?! ", "qqqzzz", "\0"])
    def test_a_query_that_matches_nothing_returns_nothing(self, books, method, query):
        assert books.ids(query, method=method) == []

    @pytest.mark.parametrize("documents", [[], [{"id": "blank"}]])
    def test_a_collection_without_words_has_no_results(self, method, documents):
        assert Shelf(documents, slots={"text": "text"}).ids("a big dog", method=method) == []

    def test_senses_find_a_synonym_and_terms_do_not(self, films, method):
        assert "car" in films.ids("automobile", method=method)
        assert "car" not in films.ids("automobile", method=method, features="terms")

    @pytest.mark.parametrize("fitted", [False, True])
    def test_writes_since_the_fit_are_reflected(self, method, fitted):
        shelf = Shelf(BOOKS[:60], fitted, **sample.SETTINGS)
        assert shelf.ids(BOOKS[0]["summary"], method=method)[0] == BOOKS[0]["id"]
        shelf.add([{"id": "new", "summary": "A zorblax appears."}, BOOKS[70]])
        shelf.remove([BOOKS[0]["id"]])
        assert shelf.ids("zorblax", method=method) == ["new"]
        assert BOOKS[70]["id"] in shelf.ids(BOOKS[70]["summary"], method=method)
        assert BOOKS[0]["id"] not in shelf.ids(BOOKS[0]["summary"], method=method, limit=100)

    @pytest.mark.parametrize(
        "query", ["animal", "young man", "a young man goes to sea to find gold"]
    )
    @pytest.mark.parametrize("options", [{}, {"filter": {"year": {"gte": 1880}}}, {"user": "u"}])
    def test_pages_add_up_to_the_whole(self, books, method, query, options):
        history = History.of([(BOOKS[3]["id"], 5, None), (BOOKS[90]["id"], 1, None)])
        options = options | {"method": method, "history": history, "highlight": False}
        whole = books.answer(query, limit=1000, **options)["items"]
        pages = [books.answer(query, limit=7, offset=at, **options) for at in range(0, 210, 7)]
        assert [item for page in pages for item in page["items"]] == whole != []
        scores = [item["score"] for item in whole]
        assert scores == sorted(scores, reverse=True)
        if "filter" in options:
            assert all(books.stored[item["id"]]["year"] >= 1880 for item in whole)

    @settings(max_examples=25)
    @given(st.text(max_size=30))
    def test_any_text_is_a_query(self, films, method, text):
        for word in films.answer(f"{text} car", method=method)["query"]:
            assert f"{text} car"[word["start"] : word["end"]] == word["text"]


def test_the_word_comes_before_its_synonym(films):
    assert films.ids("automobile") == ["automobile", "car"]


def test_what_is_under_a_concept_comes_after_direct_matches(films):
    assert films.ids("dog") == ["dog", "poodle"]
    assert films.ids("dog", narrower=False) == ["dog"]
    long = "dog telescope violin harbour"
    assert "poodle" in set(films.ids(long, narrower=True)) - set(films.ids(long))


def test_an_exact_title_or_tag_comes_first(films):
    assert films.ids("the matrix") == ["matrix", "sequel"]
    assert films.ids("will smith") == ["matrix", "sequel"]
    assert films.ids("It") == ["it"]
    assert films.ids("the matrix", exclude=["matrix"]) == ["sequel"]


def test_a_title_with_the_same_article_comes_first():
    titles = ["Mask", "Mask, The", "A Mask"]
    shelf = Shelf([{"id": t, "title": t} for t in titles], slots={"title": "title"})
    assert [shelf.ids(query)[0] for query in ("mask", "the mask", "a mask")] == titles


def test_words_of_a_title_come_before_the_same_words_scattered():
    documents = [
        {"id": "part", "title": "Ocean's Eleven Returns", "text": "A long tale of thieves. " * 20},
        {"id": "scattered", "title": "Oceans", "text": "Eleven oceans, and eleven more oceans."},
    ]
    shelf = Shelf(documents, slots={"title": "title", "text": "text"})
    assert shelf.ids("oceans eleven") == ["part", "scattered"]


def test_a_mistyped_pin_is_refused(films):
    with pytest.raises(Problem, match="no synset"):
        films.ids("bank.n.99")


def test_a_rare_word_outranks_common_ones():
    common = [{"id": str(n), "text": "A war story of war, a story."} for n in range(5)]
    other = [{"id": f"o{n}", "text": "Bread and milk."} for n in range(50)]
    rare = {"id": "rare", "text": "Zorblax. " + "Rain falls on the roof. " * 30}
    assert Shelf([*common, *other, rare], slots={"text": "text"}).ids("zorblax war")[0] == "rare"


def test_a_pin_replaces_the_word_by_the_sense(films):
    assert films.ids("car", senses={"Car": "cable_car.n.01"}) == []
    assert set(films.ids("machine", senses={"machine": "car.n.01"})) == {"car", "automobile"}
    answer = films.answer("old car.n.01")
    assert {item["id"] for item in answer["items"]} == {"car", "automobile"}
    word = answer["query"][1]
    assert (word["text"], word["synset"], word["pinned"]) == ("car.n.01", "car.n.01", True)
    assert "cable_car.n.01" in [sense["synset"] for sense in word["other_senses"]]
    with pytest.raises(Problem, match="no synset"):
        films.ids("car", senses={"car": "car.n.77"})


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("parking automobile garage", ["parked", "cars", "garage"]),
        ("mouse", ["mice"]),
        ("amelie waitress tautou", ["Amélie", "waitress", "Tautou"]),
        ("will smith", ["Will Smith"]),
        ("it", ["It"]),
    ],
)
def test_matches_point_at_the_words(films, query, words):
    assert films.marked(query) == words
    assert films.marked(query, highlight=False) == []


def test_a_long_document_has_a_bounded_number_of_matches():
    shelf = Shelf([{"id": "long", "text": "A cat sat. " * 20_000}], slots={"text": "text"})
    assert shelf.marked("cat") == ["cat"] * highlights.MOST_MATCHES


def test_results_lean_to_the_user(books):
    plain = books.ids("young man", limit=30)
    history = History.of([(plain[-1], 5, None), (plain[0], 1, None)])
    assert books.ids("young man", limit=30, user="u", history=history).index(plain[-1]) < 29
    assert books.ids("young man", limit=30, user="stranger") == plain


QUERIES = ["animal", "the sea", "young man", "a young man goes to sea to find gold", "Jane Austen"]


@pytest.fixture(scope="module")
def whole_and_cut():
    """The same documents in one segment, and in many with dead rows among them."""
    whole, cut = (Shelf(BOOKS[:50], False, **sample.SETTINGS) for _ in range(2))
    chosen, stale = whole.catalogue.settings, BOOKS[61] | {"id": BOOKS[7]["id"]}
    parts = [[BOOKS[60], stale], *(BOOKS[at : at + 5] for at in range(45, -1, -5))]
    segments = [segment_of(part, chosen) for part in parts]
    index = Index([*segments, make_tombstones([BOOKS[60]["id"]])])
    whole.catalogue = with_models(whole.catalogue)
    cut.catalogue = with_models(Catalogue(chosen, index, {}))
    return whole, cut


@pytest.mark.parametrize("method", METHODS)
def test_segments_and_the_order_of_writes_change_no_answer(whole_and_cut, method):
    typed = "yuong wom", '"young man" -sea'
    for query in [*QUERIES, *typed, BOOKS[7]["title"], BOOKS[60]["title"], BOOKS[61]["summary"]]:
        first, second = (shelf.answer(query, method=method) for shelf in whole_and_cut)
        assert first == second


def test_a_write_costs_only_its_own_segment(monkeypatch):
    shelf = Shelf(BOOKS, **sample.SETTINGS)
    measured, measure = [], searcher._Lengths.__call__
    monkeypatch.setattr(
        searcher._Lengths,
        "__call__",
        lambda self, segment, model: measured.append(len(segment)) or measure(self, segment, model),
    )
    monkeypatch.delattr(searcher.Searcher, "sweep")  # the default method never reads every bag
    prepare(shelf.catalogue)
    old, new = shelf.catalogue, [{"id": "new", "summary": "A young man goes to sea."}]
    index = Index([*old.index.segments, segment_of(new, old.settings)], old.index)
    shelf.catalogue = Catalogue(old.settings, index, old.models)
    prepare(shelf.catalogue)
    assert "new" in shelf.ids("a young man goes to sea")
    assert measured == [len(BOOKS), 1]


def test_an_index_is_freed_with_its_catalogue():
    shelf = Shelf(BOOKS[:20], **sample.SETTINGS)
    for method in METHODS:
        assert shelf.ids(BOOKS[0]["summary"], method=method)
    kept = [weakref.ref(part) for part in (shelf.catalogue.index, *shelf.catalogue.index.segments)]
    gc.collect()  # Numba's compiler leaves cycles that hold its first arguments
    gc.disable()
    try:
        del shelf
        assert [part() for part in kept] == [None, None]
    finally:
        gc.enable()


def test_a_batch_answers_as_its_requests_do_alone(books):
    queries = "river bank", "", *QUERIES, "bank loan"
    requests = [SearchRequest(query=query, limit=8) for query in queries]  # within one fetch
    alone = [search(books.catalogue, [request], books)[0] for request in requests]
    books.fetches.clear()
    assert search(books.catalogue, requests, books) == alone
    assert len(books.fetches) == 1
    assert search(books.catalogue, [], books) == []


def test_a_bad_request_fails_alone(films):
    options = [{"senses": {"a": "a.n.99"}}, {}, {"method": "magic"}, {"filter": {"yaer": 1}}, {}]
    answers = search(films.catalogue, [SearchRequest(query="it", **o) for o in options], films)
    codes = [a.code if isinstance(a, Problem) else a["items"][0]["id"] for a in answers]
    assert codes == ["unknown_sense", "it", "unknown_method", "unknown_field", "it"]


def test_threads_may_search_a_new_catalogue_at_once(books):
    requests = [SearchRequest(query=q, method=method) for q in QUERIES for method in METHODS]
    expected, old = search(books.catalogue, requests, books), books.catalogue
    fresh = Catalogue(old.settings, Index(old.index.segments), old.models)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: search(fresh, requests, books), range(8))) == [expected] * 8


def test_scores_follow_the_formula_of_bm25():
    documents = [
        {"id": "0", "title": "Cat", "text": "cat cat fish"},
        {"id": "1", "text": "cat"},
        {"id": "2", "text": "fish bird bird"},
        {"id": "3", "text": "fish fish fish"},
        {"id": "4", "text": "fish"},
    ]
    shelf = Shelf(documents, False, slots={"title": "title", "text": "text"})
    counts, lengths = np.array([[4, 1], [1, 0], [0, 1], [0, 3], [0, 1]]), np.array([5, 1, 3, 3, 1])
    idf = np.log(6 / (np.array([3, 4]) + 0.5))  # a document counts once for each slot with the word
    relative = lengths[:, None] / lengths.mean()
    damping = bm25.SATURATION * (1 - bm25.LENGTH_EFFECT + bm25.LENGTH_EFFECT * relative)
    tiers = np.array([Tier.ALL_TYPED, *[Tier.WORD] * 4])
    expected = tiers + counts / (counts + damping) @ idf / idf.sum()
    items = shelf.answer("cat fish", features="terms")["items"]
    assert {i["id"]: i["score"] for i in items} == pytest.approx(
        dict(zip("01234", expected, strict=True))
    )


TITLES = st.lists(st.sampled_from(["the", "a", "of", "war", "wars", "sea"]), min_size=1, max_size=4)


@settings(max_examples=40)
@given(st.lists(TITLES, min_size=1, max_size=40), TITLES)
def test_title_tiers_follow_their_definition(titles, query):
    def tier(title):
        own, asked = (sorted(w for w in words if w not in ("the", "a")) for words in (title, query))
        if asked and own == asked:
            return Tier.SAME_TITLE if sorted(title) == sorted(query) else Tier.TITLE
        stems = [{word.removesuffix("s") for word in words} for words in (own, asked)]
        if not (stems[0] >= stems[1] and stems[1] - {"of"}):
            return None
        return Tier.IN_TITLE if set(own) >= set(asked) else Tier.RESPELT_TITLE

    documents = [{"id": str(n), "title": " ".join(title)} for n, title in enumerate(titles)]
    shelf = Shelf(documents, False, slots={"title": "title"})
    items = shelf.answer(" ".join(query) + " ", limit=40)["items"]
    least = Tier.RESPELT_TITLE if set(query) - {"the", "a", "of"} else Tier.TITLE
    found = {item["id"]: int(item["score"]) for item in items if item["score"] >= least}
    assert found == {str(n): tier(title) for n, title in enumerate(titles) if tier(title)}


def test_a_tag_is_found_however_it_is_punctuated():
    documents = [{"id": "tag", "brand": "Black & Decker"}, {"id": "words", "text": "Black decker."}]
    shelf = Shelf(documents, slots={"brand": "tags", "text": "text"})
    for query in "black decker", "Black&Decker", "black-decker":
        assert int(shelf.answer(query)["items"][0]["score"]) == Tier.TAG


def test_a_nested_slot_has_matches():
    document = {"id": "1", "about": {"plot": "Two cats."}, "cast": [{"name": "A"}, {"name": "Cat"}]}
    shelf = Shelf([document], slots={"about.plot": "text", "cast.name": "tags"})
    assert shelf.answer("cat")["items"][0]["matches"] == [
        {"field": "about.plot", "index": None, "start": 4, "end": 8},
        {"field": "cast.name", "index": 1, "start": 0, "end": 3},
    ]


def test_a_page_reads_a_bounded_size_of_documents(monkeypatch):
    monkeypatch.setattr(highlights, "PAGE_BYTES", 2_500)
    documents = [{"id": str(n), "text": "A cat.", "blob": "x" * 1_000} for n in range(200)]
    shelf = Shelf(documents, False, slots={"text": "text"})
    items = shelf.answer("cat", limit=200)["items"]
    assert [bool(item["matches"]) for item in items] == [True] * 3 + [False] * 197
    assert len(shelf.fetches) == 1


def test_the_latent_basis_is_that_of_the_svd():
    rng = np.random.default_rng(0)
    matrix = (rng.random((60, 4)) @ rng.random((4, 40))).astype(np.float32)
    basis = fit_svd(sparse.csr_array(matrix), SvdConfig(3)).basis
    assert np.abs(np.linalg.svd(matrix)[2][:3] @ basis) == pytest.approx(np.eye(3), abs=1e-2)


def test_a_row_is_not_held_in_a_wrong_cluster_by_its_own_rare_words():
    topics = np.repeat(np.eye(2, dtype=np.float32), 5, axis=0)
    matrix = sparse.csr_array(np.hstack([topics, 3 * np.eye(10, dtype=np.float32)]))
    assert best_clusters(matrix, np.array([0] * 4 + [1] * 6)).tolist() == [0] * 5 + [1] * 5


def test_bisecting_finds_separate_groups_and_never_splits_equals():
    groups = np.repeat(np.eye(4, dtype=np.float32), [9, 7, 5, 3], axis=0)
    centroids = fit_kmeans(sparse.csr_array(groups), KMeansConfig(10)).centroids.T
    assert sorted(centroids.argmax(1)) == [0, 1, 2, 3]
    assert centroids.max(1) == pytest.approx(1)


def test_topics_divide_the_collection(books):
    found = topics(books.catalogue, TopicsRequest(limit=100), books)["items"]
    members = []
    for one in found:
        items = topic(books.catalogue, TopicRequest(topic=one["id"], limit=1000), books)["items"]
        assert len(items) == one["size"]
        assert [item["id"] for item in items[:5]] == one["documents"]
        assert one["name"].startswith(one["concepts"][0]["label"])
        members += [item["id"] for item in items]
    assert len(found) > 1
    assert sorted(members) == sorted(books.stored)


def test_there_are_no_topics_before_a_fit():
    catalogue = Shelf(BOOKS[:5], False, **sample.SETTINGS).catalogue
    assert topics(catalogue, TopicsRequest(), None) == {"items": []}
    with pytest.raises(Problem, match="no topic"):
        topic(catalogue, TopicRequest(topic=0), None)
