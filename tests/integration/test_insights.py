"""Answers are counted beside the reads, and what came of them is reported."""

from datetime import UTC, datetime

import pytest
import sqlalchemy as sa

from harness.bench import C
from harness.servers import eventually
from senserec.api.retrieval import SearchRequest
from senserec.insights import tally
from senserec.insights.answer_ids import origin_of
from senserec.insights.cohorts import NO_COHORT
from senserec.storage import insights, schema
from senserec_recommender import counting
from senserec_scheduler.sweeping import sweep

NOTES = [
    {"id": f"d{n}", "text": f"The {word} barked."} for n, word in enumerate(["dog", "fox"] * 5)
]


@pytest.fixture
def shop(bench):
    bench.answer_reads_here()
    bench.post("documents", NOTES)
    bench.drain()
    return bench


def ask(shop, read="similar", **options):
    asked = {"document": "d0", "limit": 2} if read == "similar" else {}
    answer = shop.http.post(f"{C}/{read}", json=asked | options)
    assert answer.status_code == 200, answer.text
    return answer.json.get("answer")


def stored(shop):
    with shop.database.read() as connection:
        found = insights.since(connection, shop.head().id, 0)
        return {name: counts.answers.total() for (_, name), counts in found}


def test_a_read_writes_nothing_and_is_counted_once_the_database_is_back(shop, monkeypatch):
    def away():
        raise sa.exc.TimeoutError

    with monkeypatch.context() as patch:
        patch.setattr(shop.database, "write", away)
        for _ in range(2):
            ids = {ask(shop), ask(shop, placement="home"), ask(shop, "recommend", user="u")}
            assert len({origin_of(shop.head().answer_secret, each) for each in ids} - {None}) == 3
            with pytest.raises(sa.exc.TimeoutError):
                shop.loader.tallies.flush()
    assert ask(shop, insights=False) is None
    shop.loader.tallies.flush()
    shop.loader.tallies.flush()
    assert stored(shop) == {"similar": 2, "home": 2, "recommend": 2}


def test_made_up_placements_fill_neither_the_disk_nor_the_room_of_known_ones(shop, monkeypatch):
    monkeypatch.setattr(insights, "MOST_PLACEMENTS", 2)
    shop.http.put(C, json={"placements": {"home": {}}})
    for name in ("a", "b", "c", "home", None):
        ask(shop, placement=name)
    shop.loader.tallies.flush()
    assert stored(shop).keys() == {"a", "b", "home", "similar"}


def test_counts_go_with_age_and_with_their_collection(shop):
    def days_left():
        sweep(shop.database, 1)
        with shop.database.read() as connection:
            return len(connection.execute(schema.insights.select()).all())

    for older_by in (0, 1, 89):
        with shop.database.write() as connection:
            connection.execute(schema.insights.update().values(day=insights.c.day - older_by))
        ask(shop)
        shop.loader.tallies.flush()
    assert days_left() == 2
    ask(shop)
    shop.reset()
    assert days_left() == 0
    shop.loader.tallies.flush()
    assert days_left() == 0


def react(shop, answer, kind="click", user="ann", document="d2", **more):
    shop.post(
        "events", [{"user": user, "document": document, "type": kind, "answer": answer} | more]
    )


def report(shop, **query):
    shop.drain()
    shop.loader.tallies.flush(is_last=True)
    answer = shop.http.get(f"{C}/insights", query_string=query)
    assert answer.status_code == 200, answer.text
    return answer.json


def test_events_count_once_for_real_answers_and_go_with_their_user(shop):
    first, second, *_ = [ask(shop, placement="home") for _ in range(4)]
    for forged in (first.upper(), first[:-1], "ffff" + first[4:], "zzz"):
        react(shop, forged)
    for user in ("ann", "ann", "cy"):
        react(shop, first, user=user)
    react(shop, first, document="d4")
    react(shop, second, "view")
    for _ in range(2):
        react(shop, second, "purchase", "bob", value=9.5)
    for query in ("dog", "Dog ", "zebra"):
        ask(shop, "search", query=query, visit=query)
    found = report(shop)
    home = {"answers": 4, "clicks": 2, "click_rate": 0.25, "purchases": 1, "value": 9.5}
    home |= {"placement": "home", "documents_shown": 2, "coverage": 0.2}
    assert home.items() <= found["placements"][0].items()
    assert found["items"][0] == found["placements"][0] | {"day": f"{datetime.now(UTC):%F}"}
    assert found["searches"] == [{"query": "dog", "count": 2}, {"query": "zebra", "count": 1}]
    assert found["searches_without_results"] == [{"query": "zebra", "count": 1}]

    shop.http.delete(f"{C}/users/bob")
    [left] = report(shop, placement="home")["items"]
    assert (left["clicks"], left["purchases"], left["value"]) == (2, 0, 0)


def test_no_rate_passes_one_when_counts_were_lost(shop):
    lost = [ask(shop) for _ in range(3)]
    shop.answer_reads_here()  # as after a recommender was killed
    for answer in [*lost, ask(shop)]:
        react(shop, answer)
    [row] = report(shop)["items"]
    assert (row["answers"], row["click_rate"], row["click_rate_interval"][1]) == (1, 1, 1)


def test_keystrokes_that_go_to_two_recommenders_count_as_one_search(shop, monkeypatch):
    monkeypatch.setattr(counting, "FLUSH_SECONDS", 0.02)
    monkeypatch.setattr(tally, "PAUSE_SECONDS", 0.3)
    both = [counting.Tallies(shop.database, shop.backend.broker.redis) for _ in range(2)]
    for end in range(1, 7):
        typed = SearchRequest(query="barked"[:end], visit="v")
        both[end % 2].of(shop.head()).count("search", typed, NO_COHORT, [{"id": "d0"}])

    def reported():
        for each in both:
            each.flush()
        return shop.http.get(f"{C}/insights").json["searches"]

    assert [(each["query"], each["count"]) for each in eventually(reported)] == [("barked", 1)]
