"""Search as people type: typos, prefixes, codes, operators, facets, synonyms and languages."""

import random

import numpy as np
import pytest
from rapidfuzz.distance import OSA

import senserec
from senserec.errors import Problem
from senserec.index.postings import for_kernels
from senserec.index.spellings import make_spellings
from senserec.ragged import Strings
from senserec.search import guesses, phrases
from senserec.search.lookup import Table
from senserec.terms.bags import Spelt

SLOTS = {"title": "title", "text": "text", "brand": "tags"}
SHOP = [
    ("robe", "Bathrobe", "A soft towelling robe.", "Nordlys", 40),
    ("tee", "Striped T-Shirt", "Heavy cotton jersey.", "Nordlys", 15),
    ("card", "Memory Card 128GB", "For a camera.", "Kioto", 22.5),
    ("LX-2200", "Toner KR-520", "Black toner for laser printers.", "Kioto", 60),
    ("buds", "Earbuds ZQ-900RT7", "A wireless mouse with a USB plug.", "Kioto", None),
    ("cold", "Compact Refrigerator", "Quiet and small.", "Polar", 199),
    ("film", "Stop Motion Kit", "Make an animation with clay, in the garden shed.", "Polar", 30),
    (
        "farm",
        "Animal Farm Set",
        "An animal for each animal pen. A shed for the garden.",
        "Polar",
        9,
    ),
    ("glow", "Lumo™ Caf&eacute; Lan\u00adtern", "Issued by S.P.A.R.K. in Łódź.", "Polar", 12),
    ("de", "Schneckenkorn", "Das Gift wirkt gegen die Schnecken in den Gärten.", "Hof", 7),
    ("es", "Zapatos de cuero", "Los zapatos son cómodos para caminar por la ciudad.", "Paso", 80),
    ("zh", "不锈钢Thermo保温杯", "双层真空，长时间保温。", "Bei", 18),
]
DOCUMENTS = {
    row[0]: dict(zip(("id", "title", "text", "brand", "price"), row, strict=True)) for row in SHOP
}


def engine_of(documents, slots=SLOTS, **settings):
    engine = senserec.Engine()
    engine.configure(slots=slots, **settings)
    engine.add_documents(documents)
    return engine


@pytest.fixture(scope="module")
def shop():
    return engine_of(DOCUMENTS.values())


def ids(engine, query, **options):
    return [item["id"] for item in engine.search(query, **options)]


@pytest.mark.parametrize(
    ("query", "first", "marked"),
    [
        ("bathrboe", "robe", "Bathrobe"),
        ("vathrobe", "robe", "Bathrobe"),
        ("refrigirater", "cold", "Refrigerator"),
        ("refr", "cold", "Refrigerator"),
        ("compact r", "cold", "Refrigerator"),
        ("tshirt", "tee", "Shirt"),
        ("bath robe", "robe", "Bathrobe"),
        ("128 gb", "card", "128GB"),
        ("kr520", "LX-2200", "520"),
        ("rt7", "buds", "900RT7"),
        ("buds", "buds", "Earbuds"),
        ("lx2200", "LX-2200", None),
        ("fridge", "cold", "Refrigerator"),
        ("animation", "film", "animation"),
        ("lumo", "glow", "Lumo"),
        ("cafe", "glow", "Caf&eacute;"),
        ("lantern", "glow", "Lan\u00adtern"),
        ("spark", "glow", "S.P.A.R.K"),
        ("lodz", "glow", "Łódź"),
        ("schnecke", "de", "Schnecken"),
        ("zapato", "es", "zapatos"),
        ("保温杯", "zh", "保温杯"),
        ("thermo", "zh", "Thermo"),
        ('"garden shed"', "film", "garden shed"),
    ],
)
def test_what_people_type_is_found_and_marked(shop, query, first, marked):
    item = shop.search(query)[0]
    assert item["id"] == first
    spans = [DOCUMENTS[first][m["field"]][m["start"] : m["end"]] for m in item["matches"]]
    assert marked in (spans or [None])


@pytest.mark.parametrize("query", ["kr521", "amp", "rodent", "present", "™ ?!", "-robe", '""'])
def test_what_is_not_there_is_not_guessed(shop, query):
    found = shop.search(query)
    assert (found, found.total, found.corrections) == ([], 0, [])


def test_what_was_typed_comes_first():
    titles = ["Planets", "Planet", "Planetarium", "Planer"]
    engine = engine_of([{"id": title, "title": f"Red {title}"} for title in titles])
    found = ids(engine, "planet")
    assert found[:2] == ["Planet", "Planets"]
    assert set(found[2:]) >= {"Planetarium"}


def test_a_rare_word_leads_a_name_but_not_a_question():
    texts = ["It flows.", "A river near Tarn.", "Tarn river, near it.", *["A hill."] * 9]
    engine = engine_of([{"id": str(n), "text": text} for n, text in enumerate(texts)])
    assert ids(engine, "river flows near tarn")[0] == "0"
    assert ids(engine, "Which river flows near Tarn?")[0] in ("1", "2")


def test_a_broad_word_passes_over_a_sense_that_the_collection_has_a_namesake_of():
    texts = ["Gaming mouse, 6 buttons", "A squirrel.", "Ergonomic optical mouse for laptops"]
    documents = [{"id": str(n), "text": text} for n, text in enumerate(texts)]
    assert set(ids(engine_of(documents[:2]), "rodent")) == {"0", "1"}
    assert ids(engine_of(documents), "rodent") == ["1"]


def test_the_answer_says_what_it_corrected_from_allowed_documents_only(shop):
    corrected = [{"text": "Bathrboe", "start": 5, "end": 13, "to": ["bathrobe"]}]
    assert shop.search("soft Bathrboe").corrections == corrected
    assert shop.search("soft bathrobe").corrections == []
    assert shop.search("cotton bathrboe", filter={"price": {"lt": 20}}).corrections == []


def test_the_signatures_rule_out_no_typo():
    rng = random.Random(0)
    words = ["".join(rng.choices("abcé", k=rng.randint(4, 11))) for _ in range(1500)]
    places = np.arange(len(words))
    tables = for_kernels(
        [Table.of(0, True, make_spellings(Spelt(Strings.of(words), places, places, places)))]
    )
    for word in (word for word in words[:150] if len(word) >= guesses.ONE_TYPO):
        distances = {other: OSA.distance(word, other) for other in words if other != word}
        least = min(*distances.values(), 1 + (len(word) >= guesses.TWO_TYPOS))
        nearest = {other for other, distance in distances.items() if distance == least}
        found = guesses.typos(tables, word, np.ones(len(words), bool), in_first_letter=True)
        assert set(found) <= nearest
        assert len(found) == min(len(nearest), guesses.MOST_GUESSES)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("garden shed", {"film", "farm"}),
        ('"garden shed"', {"film"}),
        ('"shed garden"', set()),
        ('what is a "shed garden"?', {"film", "farm"}),
        ('"for the"', {"farm"}),
        ('garden -"garden shed"', {"farm"}),
        ("garden -clays", {"farm"}),
        ('garden - 2" shed', {"film", "farm"}),
    ],
)
def test_phrases_and_minus(shop, query, expected):
    found = shop.search(query)
    assert ({item["id"] for item in found}, found.total) == (expected, len(expected))


def test_a_phrase_reads_a_bounded_number_of_documents_and_says_so(monkeypatch):
    engine = engine_of([{"id": str(n), "text": "A blue whale."} for n in range(5)])
    assert not engine.search('"blue whale"').partial
    monkeypatch.setattr(phrases, "MOST_READ", 3)
    found = engine.search('"blue whale"')
    assert (found.total, found.partial) == (3, True)


def test_facets_count_all_results_that_pass_the_filter(shop):
    query, cheap = "kioto nordlys", {"price": {"lt": 50}}
    found = shop.search(query, limit=1, facets=["brand", "price"], filter=cheap)
    assert (len(found), found.total) == (1, 3)
    counts = [{"value": "Nordlys", "count": 2}, {"value": "Kioto", "count": 1}]
    assert found.facets["brand"] == counts
    assert [each["value"] for each in found.facets["price"]] == [15, 22.5, 40]
    assert found.ranges == {"price": {"min": 15, "max": 40}}


def test_sort_puts_documents_without_the_field_last(shop):
    assert ids(shop, "kioto", sort=["price:desc"]) == ["LX-2200", "card", "buds"]
    pages = [ids(shop, "kioto", sort=["price"], limit=1, offset=at)[0] for at in range(3)]
    assert pages == ["card", "LX-2200", "buds"]


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"sort": ["prize:asc"]}, "prize"),
        ({"sort": ["price:up"]}, "price:up"),
        ({"sort": ["brand:asc"]}, "brand"),
        ({"facets": ["brnad"]}, "brnad"),
    ],
)
def test_a_bad_sort_or_facet_is_named(shop, options, named):
    with pytest.raises(Problem, match=named) as refusal:
        shop.search("nothing-like-it", **options)
    assert refusal.value.status == 422


def test_synonyms_count_at_once():
    engine = engine_of(DOCUMENTS.values())
    assert ids(engine, "yukata") == ids(engine, "sdxc") == []
    engine.configure(synonyms=[["yukata", "bathrobe"], ["SDXC", "memory card"]])
    assert (ids(engine, "yukatas"), ids(engine, "sdxc")) == (["robe"], ["card"])


def test_among_equal_matches_the_popular_come_first():
    documents = [{"id": str(n), "brand": "Ada Quill", "text": "Rain. " * n} for n in range(6)]
    engine = engine_of(documents)
    assert ids(engine, "ada quill")[0] == "0"
    engine.add_ratings([{"user": f"u{n}", "document": "5", "rating": 5} for n in range(9)])
    engine.train()
    assert ids(engine, "ada quill")[0] == "5"
