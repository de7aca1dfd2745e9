"""Mutes, boosts and stated interests do what they say."""

import pytest

from harness.shelf import Known, Shelf
from senserec import sample
from senserec.api.ranking import ProfileRequest, RankRequest, RecommendRequest
from senserec.engine import recommending
from senserec.engine.profiles import RANKERS
from senserec.feedback import History
from senserec.recommend.wishes import read_wishes

BOOKS = {book["id"]: book for book in sample.books()}
ADA = [(r["document"], r.get("rating"), None) for r in sample.ratings() if r["user"] == "ada"]
FILMS = {
    "toys": ("Toys", "A cowboy doll is jealous.", "Animation"),
    "lambs": ("Lambs", "The killer hurts an animal.", "Thriller"),
    "zoo": ("Zoo", "The wild animals escape.", "Comedy"),
    "house": ("Animal House", "Students throw a party.", "Comedy"),
    "studio": ("Studio", "A history of animation and its artists.", "Documentary"),
    "pets": ("Pets", "A vet at work.", "Small Animals"),
    "fleet": ("Fleet", "Two ships sink in the war.", "War"),
    "divorce": ("Divorce", "A marriage becomes a war.", "Drama"),
}
every_method = pytest.mark.parametrize("method", RANKERS)


@pytest.fixture(scope="module")
def films():
    rows = [{"id": k, "title": t, "text": x, "genre": [g]} for k, (t, x, g) in FILMS.items()]
    return Shelf(rows, slots={"title": "title", "text": "text", "genre": "tags"})


@pytest.fixture(scope="module")
def books():
    shelf = Shelf(list(BOOKS.values()), **sample.SETTINGS)
    shelf.fit((r["user"], r["document"], r.get("rating"), None) for r in sample.ratings())
    return shelf


def recommend(shelf, rows=(), limit=10, method=None, **stated):
    request = RecommendRequest(user="u", limit=limit, method=method)
    return recommending.recommend(shelf.catalogue, request, Known(History.of(rows, stated)))[
        "items"
    ]


def profile(shelf, rows, method=None, **stated):
    request = ProfileRequest(user="u", method=method)
    return recommending.profile(shelf.catalogue, request, Known(History.of(rows, stated)))


def ids(items):
    return [item["id"] for item in items]


@pytest.mark.parametrize(
    ("concept", "removed"),
    [
        ("Animation", {"toys"}),
        ("word:animation", {"toys", "studio"}),
        ("animal", {"lambs", "zoo", "house", "pets"}),
        ("Ships", {"fleet"}),
        ("ship.n.01", {"fleet"}),
        ("war", {"fleet"}),
        ("word:war", {"fleet", "divorce"}),
        ("comedies", {"zoo", "house"}),
        ("no such thing", set()),
    ],
)
def test_a_mute_removes_all_that_it_names_and_nothing_else(films, concept, removed):
    assert set(FILMS) - set(ids(recommend(films, mute=[concept]))) == removed
    assert profile(films, [], mute=[concept])["mutes"][0]["documents"] == len(removed)


def test_an_interest_is_met_best_where_the_words_that_go_with_it_are():
    texts = dict.fromkeys("abcde", "Curling: a skip, a broom and a stone on the ice.")
    texts |= dict.fromkeys("vwxyz", "Curling is on the radio, and they hate curling.")
    texts |= {f"other{n}": "They hate the radio." for n in range(60)}
    shelf = Shelf([{"id": k, "text": text} for k, text in texts.items()], slots={"text": "text"})
    assert set(ids(recommend(shelf, limit=5, interests="curling"))) == set("abcde")


def test_rank_puts_a_muted_document_last_and_says_so(films):
    request = RankRequest(documents=list(FILMS), preferences={"mute": ["animation"]})
    last = recommending.rank(films.catalogue, request, Known(None))["items"][-1]
    assert (last["id"], last["reasons"]["summary"]) == ("toys", "You have muted “Animation”.")


@every_method
def test_muting_a_row_of_a_profile_leaves_nothing_recommended_for_it(books, method):
    liked = [(name, 5, None) for name, book in BOOKS.items() if " ship" in book["summary"]][:6]
    rows = profile(books, liked, method)["slots"]["summary"]["for"]
    assert "ship" in [row["label"] for row in rows]
    for row in rows[:5]:
        items = recommend(books, liked, 1000, method, mute=[row["concept"]])
        assert row["label"] not in [c["label"] for i in items for c in i["reasons"]["concepts"]]
        if row["kind"] == "word":
            assert not any(f" {row['label']} " in BOOKS[name]["summary"] for name in ids(items))


def test_a_profile_lists_what_is_stated_by_name_and_apart_from_what_is_learned(books):
    found = profile(books, ADA, boost=["whale.n.02"], mute=["SCIENCE FICTION"])
    stated = [
        (row["label"], row["concept"], row["kind"]) for row in found["boosts"] + found["mutes"]
    ]
    assert stated == [
        ("whale", "whale.n.02", "sense"),
        ("science fiction", "SCIENCE FICTION", "tag"),
    ]
    rows = [row for slot in found["slots"].values() for side in slot.values() for row in side]
    assert max(abs(row["weight"]) for row in rows) < 100
    assert "science fiction" not in [row["label"] for row in rows]


@every_method
def test_a_boost_shows_on_the_first_page_however_unlikely_it_is(books, method):
    last = BOOKS[recommend(books, ADA, 1000, method)[-1]["id"]]
    items = recommend(books, ADA, 10, method, boost=last["author"])
    [first, *_] = [item for item in items if BOOKS[item["id"]]["author"] == last["author"]]
    assert first["reasons"]["values"] == {"stated": last["author"]}


@every_method
@pytest.mark.parametrize("rows", [[], ADA[:3], ADA])
def test_stated_interests_lead(books, method, rows):
    items = recommend(books, rows, 5, method, interests="I love romances, please")
    assert all("romance" in BOOKS[name]["genre"] for name in ids(items))
    assert items[0]["reasons"]["summary"] == "Matches “romances” in your interests."


def test_words_that_were_written_side_by_side_are_cited_so(films):
    [first] = recommend(films, limit=1, interests="jealous cowboy dolls, or ships")
    assert first["reasons"]["summary"] == "Matches “jealous cowboy dolls” in your interests."


def test_a_word_brings_the_tag_that_goes_with_it_and_only_stated_words_are_cited(books):
    items = recommend(books, limit=60, interests="a detective for my holidays")
    cited = {(i["reasons"]["code"], *i["reasons"]["values"].get("stated", ())) for i in items}
    assert ("near_interest", "a detective for my holidays") in cited
    assert {said for code, *words in cited if code == "interest" for said in words} <= {
        "detective",
        "holidays",
    }


def test_what_is_not_wanted_comes_last(books):
    gothic = {name for name, book in BOOKS.items() if "gothic" in book["genre"]}
    liked = [(name, 5, None) for name in sorted(gothic)[:3]]
    items = recommend(books, liked, 1000, interests="no gothic")
    assert set(ids(items[3 - len(gothic) :])) <= gothic
    assert items[-1]["reasons"]["code"] == "avoided"


def test_words_of_another_language_can_be_asked_for_muted_and_seen():
    texts = [
        "Die Katzen schlafen in dem Garten, und sie sind nicht müde.",
        "Eine Katze sitzt auf dem Dach, weil sie nicht nach unten will.",
        "Der Hund läuft durch den Wald, und er war nicht allein.",
    ]
    shelf = Shelf([{"id": str(n), "text": t} for n, t in enumerate(texts)], slots={"text": "text"})
    assert ids(recommend(shelf, mute=["Katze"])) == ["2"]
    assert ids(recommend(shelf, limit=1, interests="die Hunde")) == ["2"]
    rows = profile(shelf, [("2", 5, None)])["slots"]["text"]["for"]
    assert {"hund", "wald"} <= {row["label"] for row in rows}
    assert not {"der", "war"} & {row["label"] for row in rows}


@pytest.mark.parametrize(
    ("text", "unwanted"),
    [
        ("no horror", ["horror"]),
        ("comedies, but nothing scary", ["scary"]),
        ("no horror, war or crime", ["horror", "war", "crime"]),
        ("no horror, comedies and musicals", ["horror"]),
        ("Thrillers without gore. Westerns", ["gore"]),
        ("anything but romance", ["romance"]),
        ("nothing but romance", []),
        ("I don’t like war and I love cats", ["like war"]),
        ("not only cats but dogs", []),
        ("non-fiction, No. 2 pencils, no-stick pans", []),
        ("not H. G. Wells", ["H. G. Wells"]),
    ],
)
def test_a_negation_reaches_as_far_as_a_reader_would_take_it(text, unwanted):
    assert [wish.text for wish in read_wishes(text) if not wish.wanted] == unwanted


@pytest.mark.parametrize(
    "text", ["no", ",,, and or", "the", "a" * 9000, "cat " * 2000, "猫 ' \" ."]
)
def test_any_text_may_be_an_interest(films, text):
    assert len(recommend(films, interests=text, boost=[text[:500]], mute=["word:"])) == len(FILMS)


@pytest.mark.parametrize(
    ("language", "text", "unwanted"),
    [
        ("es", "comedias, pero sin terror ni guerra", ["terror", "guerra"]),
        ("de", "Krimis und Komödien, kein Horror", ["Horror"]),
        ("de", "Krimis ja, aber Horror nicht", ["Horror"]),
        ("fr", "des polars mais pas d'horreur", ["d'horreur"]),
        ("ru", "комедии без насилия", ["насилия"]),
        ("pt", "filmes no Brasil", []),
        ("pt", "no horror", ["horror"]),
        ("de", "nicht nur Krimis", []),
        ("de", "nichts außer Krimis", []),
        ("de", "anything but horror", ["horror"]),
        ("de", "Horror mag ich nicht und Krimis liebe ich", ["Horror mag ich"]),
        ("fr", "ni horreur ni guerre", ["horreur", "guerre"]),
        ("en", "sin city", []),
    ],
)
def test_a_negation_is_read_in_the_language_of_the_wish(language, text, unwanted):
    assert [wish.text for wish in read_wishes(text, language) if not wish.wanted] == unwanted
