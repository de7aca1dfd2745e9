"""A page learns nothing of the documents and fields that its token hides."""

import pytest

from harness.bench import Bench, C
from senserec import limits

SLOTS = {"title": "title", "text": "text", "supplier": "tags"}
SCOPE = {"filter": {"public": True}, "fields": ["title", "text", "price", "kind"]}
TEXTS = "A whale attacks a ship.", "Pirates sail a ship.", "A ship sinks in a storm.", "A garden."
# Whatever is hidden is spelt with "zz".
SHOWN = [
    {"id": f"b{n}", "title": f"Book {n}", "text": text, "price": n, "kind": "book"}
    | {"public": True, "supplier": ["zzacme"], "zzcost": n}
    for n, text in enumerate(TEXTS * 2)
]
HIDDEN = [
    {"id": f"zz{n}", "title": "Zzyzx Secret", "text": f"{text} Zzquux.", "price": 9, "kind": "zzk"}
    | {"public": False, "supplier": ["zzacme"], "zzembargo": 1}
    for n, text in enumerate(TEXTS)
]
READS = {
    "recommend": {},
    "similar": {"document": "b0"},
    "related": {"documents": ["b0"]},
    "search": {"query": "ship"},
    "trending": {},
}


@pytest.fixture(scope="module")
def shop(redis_server, tmp_path_factory):
    bench = Bench(f"sqlite:///{tmp_path_factory.mktemp('shop') / 'db'}", redis_server.url)
    bench.answer_reads_here()
    bench.http.put(C, json={"slots": SLOTS})
    bench.drain()
    bench.post("documents", SHOWN + HIDDEN)
    bench.post("ratings", [{"user": "ann", "document": d, "rating": 5} for d in ("zz0", "b1")])
    bench.post("ratings", [{"user": user, "document": d} for user in "uv" for d in ("zz1", "b2")])
    bench.drain()
    yield bench
    bench.close()


def page_of(shop, **asked):
    token = shop.http.post(f"{C}/tokens", json=asked).json["token"]
    headers = {"Authorization": f"Bearer {token}"}
    return lambda path, body: shop.http.post(f"{C}/{path}", json=body, headers=headers)


@pytest.fixture
def ask(shop):
    return page_of(shop, user="ann", **SCOPE)


def ids(answer):
    assert answer.status_code == 200, answer.text
    return [item["id"] for item in answer.json["items"]]


@pytest.mark.parametrize("read", READS)
def test_no_option_brings_out_what_is_hidden(shop, ask, read):
    whole = {"fields": ["*"], "limit": limits.PAGE} | READS[read]
    trusted = whole | ({"user": "ann"} if read == "recommend" else {})
    assert "zz" in "".join(ids(shop.http.post(f"{C}/{read}", json=trusted)))
    for options in [
        {},
        {"among": ["zz1", "b2"]},
        {"pin": ["zz1", "b2"], "boosts": [{"filter": {"kind": "zzk"}, "by": 9}]},
        {"filter": {"or": [{"kind": "book"}, {"not": {"kind": "book"}}]}},
        {"filter": {}, "fields": ["title", "zzcost", "supplier"]},
        {"filter": None, "scope": None},
    ]:
        answer = ask(read, whole | options)
        assert "b2" in ids(answer)
        assert "zz" not in answer.text.lower()
        assert "supplier" not in answer.text
    assert "zz" in "".join(ids(shop.http.post(f"{C}/{read}", json=trusted)))
    assert ask(read, whole | {"scope": {"fields": ["*"]}}).status_code == 403
    assert shop.http.post(f"{C}/{read}", json=trusted | {"scope": {}}).status_code == 422


@pytest.mark.parametrize("fields", [["title", "text"], ["title"], []])
def test_reasons_speak_only_of_what_the_page_may_see(shop, fields):
    stated = {"boost": ["zzacme", "storm"]}
    trusted = shop.http.post(f"{C}/recommend", json={"user": "ann", "filter": SCOPE["filter"]})
    assert "Zzyzx" in trusted.text
    ask = page_of(shop, user="ann", filter=SCOPE["filter"], fields=fields)
    text = ask("recommend", {}).text + ask("recommend", {"preferences": stated}).text
    text += ask("similar", {"document": "b1"}).text
    assert "zz" not in text.lower()
    assert "supplier" not in text
    assert ("Because you liked “Book 1”" in text) == ("Book" in text) == ("title" in fields)
    assert ("pirate" in text.lower()) == ("storm" in text) == ("text" in fields)


def test_a_page_is_full_and_ranked_as_with_the_same_filter(shop, ask):
    filtered = {"user": "ann", "limit": 3, "filter": SCOPE["filter"]}
    expected = ids(shop.http.post(f"{C}/recommend", json=filtered))
    assert ids(ask("recommend", {"limit": 3})) == expected
    assert len(expected) == 3


@pytest.mark.parametrize(
    "options",
    [
        {"filter": {"zzcost": {"gt": 3}}},
        {"filter": {"and": [{"price": 1}, {"not": {"or": [{"public": False}]}}]}},
        {"recency": {"field": "zzcost", "half_life_days": 1}},
        {"boosts": [{"filter": {"zzcost": 1}, "by": 2}]},
        {"cap": {"field": "supplier", "most": 1}},
        {"facets": ["kind", "supplier"]},
        {"facets": ["*"]},
        {"sort": ["price:asc", "zzcost:desc"]},
    ],
)
def test_an_option_may_name_only_the_tokens_fields(ask, options):
    answer = ask("recommend", options) if "recency" in options else ask("search", options)
    assert answer.status_code == 403
    assert "not among its `fields`" in answer.json["detail"]


@pytest.mark.parametrize(
    ("path", "naming"),
    [
        ("similar", lambda name: {"document": name}),
        ("related", lambda name: {"documents": [name]}),
        ("related", lambda name: {"documents": ["b0", name]}),
        ("recommend", lambda name: {"events": [{"document": name}]}),
        ("recommend", lambda name: {"ratings": [{"document": name, "rating": 5}]}),
        ("recommend", lambda name: {"among": [name]}),
        ("events", lambda name: [{"document": name, "type": "view"}]),
        ("search", lambda name: {"query": "ship", "pin": [name]}),
        ("ratings", lambda name: [{"document": name, "rating": 5}]),
    ],
)
def test_a_hidden_document_is_just_like_a_missing_one(ask, path, naming):
    def seen(name):
        answer = ask(path, naming(name))
        return answer.status_code, str(answer.json | {"answer": ""}).replace(name, "it")

    assert seen("zz3") == seen("missing")
    assert seen("zz3") != seen("b3")


def test_an_error_suggests_no_field(shop):
    broken = page_of(shop, filter={"zzcosts": 1})("search", {"query": "ship"})
    misspelt = page_of(shop, fields=["cost"])("search", {"query": "ship", "filter": {"cost": 1}})
    for answer in (broken, misspelt):
        assert answer.json["code"] == "unknown_field"
        assert "zz" not in answer.text


def test_a_field_that_only_hidden_documents_have_is_unknown_but_to_a_placement(shop):
    ask = page_of(shop, filter=SCOPE["filter"], fields=["*"])
    hidden, missing, shown = (
        ask("search", {"query": "ship", "filter": {field: 1}})
        for field in ("zzembargo", "nothing", "zzcost")
    )
    assert (hidden.status_code, hidden.json) == (422, missing.json)
    assert ids(shown) == ["b1"]
    stored = {"filter": {"not": {"zzembargo": 1}}, "pin": ["zz1", "b3"]}
    shop.http.put(C, json={"placements": {"home": stored}})
    assert ids(ask("recommend", {"placement": "home"}))[0] == "b3"


def test_totals_facets_and_sorting_count_only_what_the_page_may_see(ask):
    found = ask("search", {"query": "ship", "facets": ["kind", "price"], "sort": ["price:desc"]})
    assert ids(found) == ["b6", "b5", "b4", "b2", "b1", "b0"]
    assert found.json["total"] == 6
    assert found.json["facets"]["kind"] == [{"value": "book", "count": 6}]
    assert found.json["ranges"]["price"] == {"min": 0, "max": 6}


@pytest.mark.parametrize(
    ("typed", "word"), [("secrat ", "secret"), ("zzquax ", "zzquux"), ("zzacmme ", "zzacme")]
)
def test_a_correction_spells_no_hidden_word(shop, ask, typed, word):
    [correction] = shop.http.post(f"{C}/search", json={"query": typed}).json["corrections"]
    assert correction["to"] == [word]
    assert word not in ask("search", {"query": typed}).text


@pytest.mark.parametrize("query", ["zzyzx", "zzy", "secret", "secrat", '"zzyzx secret"'])
def test_a_word_of_hidden_documents_finds_nothing(shop, ask, query):
    assert shop.http.post(f"{C}/search", json={"query": query}).json["total"] == len(HIDDEN)
    found = ask("search", {"query": query, "facets": ["kind"]}).json
    assert (found["total"], found["corrections"], found["facets"]) == (0, [], {"kind": []})


def test_with_no_fields_named_a_page_gets_titles_alone(shop):
    [item] = page_of(shop)("search", {"query": "book", "fields": ["*"], "limit": 1}).json["items"]
    assert [*item["fields"]] == ["title"]
    assert [match["field"] for match in item["matches"]] == ["title"]


def twins(shop, secrets):
    """Documents that a page sees alike, whatever their hidden slots hold."""
    rows = [
        {"id": f"t{n}", "title": title, "text": text, "supplier": [tag]}
        for n, (title, (text, tag)) in enumerate(zip(TITLES, secrets, strict=True))
    ]
    shop.post("documents", rows[:2])
    shop.post("documents", rows[2:])
    shop.drain()


TITLES = "Running Shoes", "Trail Shoes", "Red Kettle", "Red Tent for a Run"
SECRETS = [("A recall is planned.", "acme"), ("It runs on fire.", "bolt")] * 2
PROBES = "recall|recal|recsll |acme|acm|ac me|shoes -recall|shoes acme|runs|run|fire|blaze|red fire"
PROBES += '|"recall is planned"|shoes -"on fire"|"is"|red shoes that were recalled by acme'


def test_a_pages_answers_do_not_depend_on_what_a_hidden_slot_holds(bench):
    bench.answer_reads_here()
    bench.http.put(C, json={"slots": SLOTS})
    bench.drain()

    def answers(secrets, **scope):
        twins(bench, secrets)
        ask = page_of(bench, user="ann", **{"fields": ["title"]} | scope)
        found = {query: ask("search", {"query": query}) for query in PROBES.split("|")}
        found |= {"similar": ask("similar", {"document": "t0"})}
        found |= {"related": ask("related", {"document": "t0"})}
        found = {name: each.json | {"answer": ""} for name, each in found.items()}
        for word in ("acme", "recall"):
            muted = ask("recommend", {"preferences": {"mute": [word]}})
            bench.http.put(f"{C}/users/ann/preferences", json={"mute": [word]})
            bench.drain()
            found[f"mute {word}"] = len(ids(muted)), len(ids(ask("recommend", {})))
            bench.http.put(f"{C}/users/ann/preferences", json={})
            bench.drain()
        return found

    seen = answers(SECRETS)
    assert seen == answers([("Nothing.", f"x{n}") for n in range(4)])
    assert [item["id"] for item in seen["similar"]["items"]] == ["t1"]
    assert (seen["recall"]["total"], seen["run"]["total"], seen["mute acme"]) == (0, 2, (4, 4))

    opened = answers(SECRETS, searchable=["text"])
    totals = [
        opened[query]["total"] for query in ("recall", "recal", '"recall is planned"', "acme")
    ]
    assert (totals, opened["mute recall"], opened["mute acme"]) == ([2, 2, 2, 0], (2, 2), (4, 4))
    assert "planned" not in str(opened["recall"]) + str(opened["similar"])
    assert opened["recsll "]["corrections"] == []

    unnamed = answers(SECRETS, fields=None)
    assert (unnamed["recall"]["total"], "planned" in str(unnamed["recall"])) == (2, False)


def test_hidden_vectors_make_nothing_similar(bench):
    bench.answer_reads_here()
    bench.http.put(C, json={"slots": {"title": "title", "embedding": "vector"}})
    bench.drain()
    vectors = {"Kettle": [1, 0], "Tent": [1, 0.1], "Boots": [0, 1]}
    bench.post("documents", [{"id": n, "title": n, "embedding": v} for n, v in vectors.items()])
    bench.drain()
    asks = page_of(bench, fields=["title"]), page_of(bench)
    assert [ids(ask("similar", {"document": "Kettle"}))[:1] for ask in asks] == [[], ["Tent"]]
