"""What pins, boosts, caps and placements mean, on every list of results."""

import random
from collections import Counter

import pytest

from harness.shelf import Known, Shelf
from senserec import Engine, Problem
from senserec.api.ranking import RecommendRequest
from senserec.api.selection import Selection
from senserec.engine import recommending
from senserec.engine.reads import READS
from senserec.feedback import History
from senserec.recommend import pages

WORDS = ["dog", "cat", "ship", "war", "love", "bank", "river", "king", "storm", "robot", "farm"]
# What each list needs besides its rules. A list that is added to `READS` must be added here.
LISTS = {
    "recommend": {"user": "u0"},
    "related": {"document": "d0"},
    "similar": {"document": "d0"},
    "search": {"query": "dog cat"},
    "trending": {},
}
SALE = {"filter": {"sale": True}, "by": 2}


def products(count):
    rng = random.Random(0)
    return [
        {"id": f"d{n}", "text": " ".join(rng.choices(WORDS, k=6)), "sale": rng.random() < 0.2}
        | {"brand": f"b{int(30 * rng.random() ** 2)}", "sizes": rng.choices([1, 2, 3, 4], k=n % 3)}
        for n in range(count)
    ]


DOCUMENTS = {document["id"]: document for document in products(120)}


@pytest.fixture(scope="module")
def shop():
    engine, rng = Engine(slots={"text": "text"}), random.Random(1)
    engine.add_documents(DOCUMENTS.values())
    engine.add_ratings(
        {"user": f"u{n // 6}", "document": f"d{rng.randrange(60) * (n % 6 > 0)}"} for n in range(90)
    )
    return engine


def listed(shop, name, limit=10, **options):
    items = shop._call("POST", f"/{name}", LISTS[name] | options | {"limit": limit})["items"]
    return [item["id"] for item in items]


def by_the_manual(order, pin, boosts, cap):
    def place(numbered):
        number, name = numbered
        for boost in boosts:
            [(field, value)] = boost["filter"].items()
            number /= boost["by"] if DOCUMENTS[name][field] == value else 1
        return number

    shown, used = [], Counter()
    for name in dict.fromkeys([*pin, *(n for _, n in sorted(enumerate(order, 1), key=place))]):
        held = DOCUMENTS[name][cap["field"]] if cap else []
        values = set(held if isinstance(held, list) else [held])
        if name in pin or all(used[value] < cap["most"] for value in values):
            shown.append(name)
            used.update(values)
    return shown


def test_every_list_is_tested_here():
    assert {name for name, read in READS.items() if issubclass(read.request, Selection)} == {*LISTS}


@pytest.mark.parametrize("name", LISTS)
def test_pages_are_slices_of_the_order_that_the_manual_describes(shop, name):
    rng, order = random.Random(2), listed(shop, name, 1000)
    assert len(order) > 10
    for _ in range(25):
        conditions = rng.sample(
            [{"sale": True}, {"brand": "b0"}, {"brand": "b9"}], rng.randint(0, 2)
        )
        rules = {
            "pin": rng.choices(order, k=rng.randint(0, 4)),
            "boosts": [{"filter": c, "by": rng.choice([0.125, 0.5, 2, 16])} for c in conditions],
            "cap": rng.choice(
                [None, *({"field": f, "most": 2} for f in ("brand", "sizes", "sale"))]
            ),
        }
        expected = by_the_manual(order, **rules)
        assert listed(shop, name, 1000, **rules) == expected
        for offset in (0, 3, rng.randrange(60)):
            assert listed(shop, name, 3, offset=offset, **rules) == expected[offset : offset + 3]


@pytest.mark.parametrize("name", LISTS)
def test_a_pin_escapes_nothing(shop, name):
    order = listed(shop, name, 1000)
    pin = next(each for each in order[5:] if not DOCUMENTS[each]["sale"])
    assert listed(shop, name, pin=["missing", pin])[0] == pin
    for narrowed in ({"filter": {"sale": True}}, {"exclude": [pin]}, {"among": order[:5]}):
        assert listed(shop, name, pin=[pin], **narrowed) == listed(shop, name, **narrowed)


def test_what_the_user_has_seen_is_not_pinned(shop):
    assert "d0" not in listed(shop, "recommend", pin=["d0"]) + listed(shop, "similar", pin=["d0"])


def test_a_search_shows_a_pin_that_does_not_match_and_keeps_the_others_scores(shop):
    assert shop.search("zebra", pin=["d7"]) == [
        {"id": "d7", "score": 0, "matches": [], "pinned": True}
    ]
    plain = {item["id"]: item for item in shop.search("dog", 1000)}
    assert all(
        item == plain[item["id"]] for item in shop.search("dog", boosts=[SALE], pin=["d7"])[1:]
    )


@pytest.mark.parametrize(
    ("rules", "named"),
    [
        ({"cap": {"field": "brnad", "most": 1}}, "brand"),
        ({"boosts": [{"filter": {"sael": True}, "by": 2}]}, "sale"),
        ({"boosts": [SALE | {"by": -1}]}, "boosts.0.by"),
        ({"cap": {"field": "brand", "most": 0}}, "cap.most"),
        ({"pin": ["d1"] * 101}, "pin"),
    ],
)
def test_a_bad_rule_is_refused(shop, rules, named):
    with pytest.raises(Problem, match=named):
        shop.recommend("u0", **rules)


@pytest.mark.parametrize("sent", [None, [{"document": "d9"}]])
def test_usual_rules_are_answered_from_kept_leaders_and_agree_with_later_pages(monkeypatch, sent):
    catalogue = Shelf(products(1_500), slots={"text": "text"}).catalogue
    store = Known(History.of([(f"d{n}", 5, None) for n in range(5)]))
    rules = {"pin": ["d70"], "boosts": [SALE], "cap": {"field": "brand", "most": 2}}

    def page(**options):
        request = RecommendRequest(user="u", ratings=sent, **rules, **options)
        return [item["id"] for item in recommending.recommend(catalogue, request, store)["items"]]

    whole = page(limit=1000)
    assert len(whole) == len(set(whole)) > 50
    assert page(offset=10, limit=30) == whole[10:40]
    monkeypatch.delattr(pages, "ranking")
    monkeypatch.delattr(pages, "leaders")
    assert page() == whole[:10]


@pytest.mark.parametrize("name", LISTS)
def test_a_placement_stands_for_its_options(shop, name):
    options = {"filter": {"sale": False}, "pin": ["d70"], "cap": {"field": "brand", "most": 1}}
    shop.configure(placements={"row": options})
    assert listed(shop, name, placement="row") == listed(shop, name, **options)
    assert listed(shop, name, placement="row") != listed(shop, name)
    assert listed(shop, name, placement="row", pin=[]) == listed(
        shop, name, **options | {"pin": []}
    )
    assert listed(shop, name, placement="row", filter={"sale": True}) == []
    assert listed(shop, name, placement="unstored") == listed(shop, name)


def test_placements_change_one_at_a_time():
    engine = Engine(placements={"home": {"pin": ["a"]}, "cart": {"diversity": 0.5}})
    stored = engine.configure(placements={"home": None, "page": {"method": "itr"}})["placements"]
    assert stored == {"cart": {"diversity": 0.5}, "page": {"method": "itr"}}
    for bad, named in [({"fields": ["*"]}, "fields"), ({"filter": {"a": "x" * 70_000}}, "64 KB")]:
        with pytest.raises(Problem, match=named):
            engine.configure(placements={"home": bad})
    assert engine.describe()["placements"] == stored


def test_a_split_keeps_each_person_on_one_side(shop):
    shop.configure(placements={"test": {"pin": ["d70"], "split": {"pin": ["d71"], "share": 0.25}}})

    def first(name, **who):
        return listed(shop, name, 1, placement="test", **who)[0]

    sides = [first("similar", visit=f"p{n}") for n in range(200)]
    assert 35 < sides.count("d71") < 65
    assert [first("search", user=f"p{n}") for n in range(30)] == sides[:30]
    assert first("similar") == "d70"


def test_a_split_reports_a_real_difference_and_starts_again_when_it_changes(shop):
    def split_after(**placement):
        shop.configure(placements={"trial": {"pin": ["d70"]} | placement})
        return shop.insights(placement="trial")["placements"]

    assert split_after(split={"pin": ["d71"]}) == []
    rng, clicks = random.Random(0), []
    for visit in [None, *map(str, range(200))]:
        row = shop.similar("d0", 1, placement="trial", visit=visit, explain=False)
        if rng.random() < {"d70": 0.1, "d71": 0.5}[document := row[0]["id"]]:
            clicks.append(
                {"user": "x", "document": document, "type": "click", "answer": row.answer}
            )
    shop.add_events(clicks)
    [found] = split_after(split={"pin": ["d71"]}, diversity=0.1)
    a, b, test = (found["split"][part] for part in ("a", "b", "click_rate"))
    assert (found["answers"], a["answers"] + b["answers"]) == (201, 200)
    assert test["beyond_chance"]
    assert 0 < test["interval"][0] < 0.4 < test["interval"][1]
    assert found["split"]["purchase_rate"] is None
    [found] = split_after(split={"pin": ["d72"]})
    assert (found["split"]["b"]["answers"], found["split"]["click_rate"]) == (0, None)


def test_a_placement_sets_options_that_only_some_lists_take(shop):
    shop.configure(placements={"again": {"repeats": True, "pin": ["d0"]}})
    assert listed(shop, "recommend", placement="again")[0] == "d0"
    assert listed(shop, "similar", placement="again") == listed(shop, "similar")


def test_a_placement_sorts_a_search(shop):
    shop.configure(placements={"az": {"sort": ["sizes:desc"]}})
    by_size = listed(shop, "search", sort=["sizes:desc"])
    assert listed(shop, "search", placement="az") == by_size != listed(shop, "search")
    assert listed(shop, "similar", placement="az") == listed(shop, "similar")
    with pytest.raises(Problem, match=":asc"):
        shop.configure(placements={"az": {"sort": ["sizes:up"]}})
