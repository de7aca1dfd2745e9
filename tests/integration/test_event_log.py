"""The log of events, and the tallies and counts that are kept beside it."""

import time
from contextlib import closing, suppress
from itertools import chain, permutations

import pytest
import sqlalchemy as sa
from alembic import command, config
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.bench import SETTINGS, C
from senserec import Engine
from senserec.events import DEFAULT_WEIGHTS, fold_events
from senserec.index.keys import text_keys
from senserec.ledger import intake
from senserec.ledger.steps import LeaseLost
from senserec.storage import events, feedback, ratings, schema
from senserec.storage.database import Database
from senserec_recommender.activity import RecentActivity
from senserec_recommender.histories import Histories
from senserec_scheduler.sweeping import sweep

USERS, DOCUMENTS = st.sampled_from("uv"), st.sampled_from("ab")
EVENTS = st.fixed_dictionaries(
    {
        "user": USERS,
        "document": DOCUMENTS,
        "type": st.sampled_from(["view", "purchase", "refund"]),
        "timestamp": st.integers(1, 4),
    }
)
WRITES = st.one_of(
    st.tuples(st.just("add_events"), st.lists(EVENTS, min_size=1, max_size=4)),
    st.tuples(st.just("add_events"), st.lists(EVENTS, min_size=1, max_size=2)),
    st.tuples(st.just("delete_rating"), USERS, DOCUMENTS),
    st.tuples(st.just("delete_user"), USERS),
)


def event(user="u", document="a", type="view", **more):
    return {"user": user, "document": document, "type": type} | more


def feedback_of(bench):
    with bench.database.read() as connection:
        return list(ratings.everything(connection, bench.head().id, DEFAULT_WEIGHTS))


def rows_in(bench, table):
    with bench.database.read() as connection:
        own = table.c.collection_id == bench.head().id
        return connection.scalar(sa.select(sa.func.count()).select_from(table).where(own))


@settings(max_examples=15)
@given(st.lists(WRITES, min_size=4, max_size=10), st.randoms(use_true_random=False))
def test_the_log_and_its_tallies_are_right_in_whatever_order_steps_run(bench, writes, random):
    bench.reset()
    engine, log = Engine(**SETTINGS), []
    for method, first, *rest in writes:
        getattr(engine, method)(first, *rest)
        if method == "add_events":
            bench.post("events", first)
            log += first
        else:
            path = f"ratings?user={first}&document={rest[0]}" if rest else f"users/{first}"
            bench.http.delete(f"{C}/{path}")
            log = [e for e in log if e["user"] != first or (rest and e["document"] != rest[0])]
    random.shuffle(claimed := bench.claim_all())
    for step in claimed:
        with suppress(LeaseLost):
            bench.run(step)

    newest_first = sorted(log, key=lambda e: e["timestamp"])[::-1]
    assert bench.items("events") == list(engine.events()) == newest_first
    pairs = {}
    for each in log:
        pair = each["user"], each["document"]
        pairs.setdefault(pair, []).append((each["type"], each["timestamp"]))
    folded = [(*p, None, *fold_events(pairs[p], DEFAULT_WEIGHTS)) for p in sorted(pairs)]
    assert feedback_of(bench) == folded
    counts = {"documents": 0, "ratings": 0, "views": len(pairs), "users": len(dict([*pairs]))}
    assert bench.http.get(C).json["counts"] == engine.describe()["counts"] == counts
    assert bench.items("ratings") == list(engine.ratings())


def test_types_are_understood_in_their_usual_spellings_and_others_are_refused(bench):
    types = ["Add-To-Cart", "transaction", "page_view", "share"]
    job = bench.post("events", [event(type=name, value=9.5, visit=7) for name in types])
    bench.drain()
    [refused] = bench.job(job)["errors"]
    assert refused["row"] == 4 and "view, click, bookmark, like, cart" in refused["reason"]
    found = [(e["type"], e["value"], e["visit"]) for e in bench.items("events")]
    assert found == [(name, 9.5, "7") for name in ("view", "purchase", "cart")]


def test_a_change_of_weights_counts_at_once(bench):
    bench.http.put(C, json={"events": {"share": 2.5, "impression": 0}})
    bench.post("events", [event(type="share"), event(document="b", type="impression")])
    bench.drain()
    histories = Histories()

    def weights():
        with bench.database.read() as connection:
            histories.catch_up(connection, head := bench.head())
            history = histories.of(connection, head.id, "u")
        return dict(zip(history.documents, history.weight.tolist(), strict=True))

    assert weights() == {"a": 2.5}
    bench.http.put(C, json={"events": {"share": 4, "impression": 0.5}})
    assert weights() == {"a": 4, "b": 0.5}


def test_only_a_small_live_request_lends_its_rows_a_time(bench):
    start = time.time()
    bench.post("ratings", [{"user": "live", "document": "a", "rating": 5}])
    bench.post("events", [event("live", "b")])
    bench.post("events?reviewed=true", [event("imported")])
    bench.post("ratings", [{"user": "bulk", "document": n, "rating": 3} for n in range(501)])
    bench.drain()
    timed = [(user, moment >= start) for user, _, _, moment, *_ in feedback_of(bench) if moment]
    assert timed == [("live", True)] * 2


def test_a_file_that_is_imported_again_adds_nothing_and_keeps_its_repeats(bench, monkeypatch):
    monkeypatch.setattr(intake, "EVENT_BATCH_ROWS", 1)
    rows = [event(timestamp=5), event(timestamp=5), event(type="cart", timestamp=6)]
    jobs = [bench.post("events?reviewed=true", rows) for _ in range(2)]
    bench.drain()
    assert [(job["new"], job["unchanged"]) for job in map(bench.job, jobs)] == [(3, 0), (0, 3)]
    assert feedback_of(bench) == [("u", "a", None, 6, 2, 3)]


@pytest.mark.parametrize("order", ["newest", "oldest"])
def test_pages_of_events_skip_none_that_share_a_time(bench, order):
    bench.post("events", [event(document=str(n), timestamp=n // 4) for n in range(10)])
    bench.drain()
    seen, query = [], {"limit": 3, "order": order, "user": "u"}
    while query.get("after", "") is not None:
        page = bench.http.get(f"{C}/events", query_string=query).json
        seen += [int(item["document"]) for item in page["items"]]
        query["after"] = page["next"]
    assert seen == sorted(range(10), reverse=order == "newest")


@pytest.mark.parametrize("shuffle", [list.reverse, len])
def test_a_visitor_is_joined_to_a_user_with_all_that_was_accepted_before(bench, shuffle):
    bench.post("events", [event("ann", timestamp=1), event("anon", type="cart", timestamp=2)])
    bench.post("ratings", [{"user": "anon", "document": "b", "rating": 4, "timestamp": 3}])
    bench.post("users/ann/join", {"visitor": "anon"})
    bench.drain(shuffle)
    assert feedback_of(bench) == [("ann", "a", None, 2, 2, 2), ("ann", "b", 4, 3, 1, 1)]
    assert bench.items("users") == [{"id": "ann", "ratings": 1, "views": 1}]
    sweep(bench.database, 7)
    assert (rows_in(bench, schema.ratings), rows_in(bench, schema.users)) == (2, 1)


def test_old_events_expire_and_leave_nothing_behind(bench):
    now = time.time()
    old, new = {"timestamp": now - 3 * 86_400}, {"timestamp": now - 60}
    bench.post("events", [event(type="purchase", **old), event(**new), event("gone", **old)])
    bench.drain()
    bench.http.put(C, json={"event_days": 2})
    sweep(bench.database, 7)
    assert feedback_of(bench) == [("u", "a", None, new["timestamp"], 1, 1)]
    assert bench.head().user_count == bench.head().view_count == 1
    assert [rows_in(bench, t) for t in (schema.events, schema.ratings, schema.users)] == [1] * 3


def test_a_deleted_rating_is_kept_only_while_an_earlier_write_could_bring_it_back(bench):
    bench.post("ratings", [{"user": "u", "document": "a", "rating": 4}])
    bench.http.delete(f"{C}/ratings?user=u&document=a")
    slow, deletion = bench.claim_all()
    bench.run(deletion)
    sweep(bench.database, 7)
    bench.run(slow)
    assert bench.items("ratings") == []
    sweep(bench.database, 7)
    assert rows_in(bench, schema.ratings) == rows_in(bench, schema.users) == 0


def test_stored_views_become_events(new_database):
    imported = [f"(1, 'bulk', '{n}', 0, NULL, NULL, {100 + n}, NULL, 70)" for n in range(501)]
    with closing(Database(new_database())) as database:
        with database.write() as connection:
            alembic = config.Config(attributes={"connection": connection})
            alembic.set_main_option("script_location", "senserec.storage:migrations")
            command.upgrade(alembic, "0001")
            for rows in (
                "collections VALUES (1, 'c', '{}', 1, NULL, 9, 0)",
                f"""ratings VALUES (1, 'u', 'rated', 2, 5, 20, 1, 10, 50),
                    (1, 'u', 'live', 0, NULL, NULL, 3, NULL, 60),
                    (1, 'u', 'deleted', 5, NULL, NULL, 4, NULL, 61), {", ".join(imported)}""",
            ):
                connection.exec_driver_sql(f"INSERT INTO {rows}")
        database.migrate()
        with database.read() as connection:
            assert events.page(connection, 1, {"user": "u"}, None, 9, True)[0] == [
                event(document="live", timestamp=60),
                event(document="rated", timestamp=10),
            ]
            own, bulk = (ratings.history(connection, 1, u, DEFAULT_WEIGHTS) for u in ("u", "bulk"))
    assert own == [("live", None, 60, 1, 1), ("rated", 5, 20, 1, 1)]
    assert [row[1:] for row in bulk] == [(None, None, 1, 1)] * 501


def test_a_recommenders_trend_follows_each_change_to_the_feedback(bench):
    recent = RecentActivity()

    def users_by_document():
        bench.drain()
        with bench.database.read() as connection:
            activity = recent.of(connection, bench.head(), 3_600)
        return [int((activity.document == key).sum()) for key in text_keys("ab")]

    bench.post("events", [event(user) for user in "uvwxx"] + [event("u", "b", timestamp=5)])
    assert users_by_document() == [4, 0]
    bench.post("events", [event("u", type="dislike"), event("v", "b", "cart")])
    bench.post(
        "ratings", [{"user": u, "document": "b", "rating": r} for u, r in [("y", 5), ("z", 1)]]
    )
    assert users_by_document() == [3, 2]
    bench.http.delete(f"{C}/users/w")
    assert users_by_document() == [2, 2]
    bench.post("users/v/join", {"visitor": "x"})
    assert users_by_document() == [1, 2]
    bench.http.put(C, json={"events": {"cart": 0}})
    assert users_by_document() == [1, 1]


def test_a_later_rating_takes_a_dislike_back(bench):
    for name, moment in (("later", 1.7e9), ("earlier", 1.5e9)):
        pair = {"user": "u", "document": name}
        bench.post("events", [pair | {"type": "dislike", "timestamp": 1.6e9}])
        bench.post("ratings", [pair | {"rating": 5, "timestamp": moment}])
    bench.drain()
    with bench.database.read() as connection:
        rows = ratings.history(connection, bench.head().id, "u", DEFAULT_WEIGHTS)
    assert {row[0]: row[3] for row in rows} == {"later": 1, "earlier": -2}


def test_a_slow_import_cannot_bring_back_a_deleted_rating(bench):
    pair = {"user": "u", "document": "d"}
    bench.post("ratings", [pair | {"rating": 1, "timestamp": 1.7e9}])
    [slow] = bench.claim_all()
    assert bench.http.delete(f"{C}/ratings?user=u&document=d").status_code == 202
    bench.drain()
    bench.post("ratings", [pair | {"rating": 5, "timestamp": 1.6e9}])
    bench.drain()
    bench.run(slow)
    assert [row["rating"] for row in bench.items("ratings")] == [5]


@pytest.mark.parametrize("order", [*permutations(["dislike", "rating", "view"])])
def test_a_look_does_not_revive_a_dislike_that_a_rating_took_back(bench, order):
    engine, pair = Engine(**SETTINGS), {"user": "u", "document": "a"}

    def weight_after(kind, moment):
        row = pair | {"timestamp": moment} | ({"rating": 5} if kind == "rating" else {"type": kind})
        bench.post(what := "ratings" if kind == "rating" else "events", [row])
        getattr(engine, f"add_{what}")([row])
        bench.drain()
        [(*_, weight, _)] = feedback_of(bench)
        assert engine._transport._collection.store.history("u").weight.tolist() == [weight]
        return weight

    weights = [weight_after(kind, {"dislike": 1, "rating": 2, "view": 3}[kind]) for kind in order]
    assert (weights[-1], weight_after("click", 4)) == (1, 1)
    assert weight_after("dislike", 5) == weight_after("view", 7) == -2
    assert weight_after("rating", 6) == 1


@pytest.mark.parametrize("order", ["newest", "oldest"])
def test_runs_of_imported_events_are_listed_and_expire_as_one_log(bench, order, monkeypatch):
    monkeypatch.setattr(events, "RUN_ROWS", 3)
    times = [[9, 1, 5, 5], [5, 2], [8, 3, 5], [7, 4, 6]]
    for user, own in enumerate(times):
        bench.post("events", [event(str(user), str(n), timestamp=t) for n, t in enumerate(own)])
        bench.drain()
    seen, query = [], {"limit": 2, "order": order}
    while query.get("after", "") is not None:
        page = bench.http.get(f"{C}/events", query_string=query).json
        seen += [item["timestamp"] for item in page["items"]]
        query["after"] = page["next"]
    assert seen == sorted(chain(*times), reverse=order == "newest")
    with bench.database.write() as connection:
        assert feedback.expire(connection, bench.head(), 6, 3) == 3
        assert events.oldest(connection, bench.head().id)[0] == 4
