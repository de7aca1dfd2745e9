"""What a recommender holds of a collection, as SQL changes under it."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import orjson
import pytest
import sqlalchemy as sa

from harness.bench import C, words_by_id
from senserec.engine.profiles import LONG_HISTORY
from senserec.messaging.reads import Read
from senserec.storage import files, schema
from senserec_indexer import merging
from senserec_recommender import loading
from senserec_recommender.reading import answer_reads
from senserec_scheduler import refreshing
from senserec_scheduler.refreshing import start_refreshes
from senserec_scheduler.sweeping import sweep


@pytest.fixture
def loader(bench):
    return loading.Loader(bench.database, bench.mirror, idle_seconds=60)


def ask(loader, name, **request):
    [answer] = answer_reads(loader, [Read(name, "c", orjson.dumps(request))])
    if isinstance(answer, Exception):
        raise answer
    return answer


def ids(answer):
    return [item["id"] for item in answer["items"]]


def rows(bench, table):
    with bench.database.read() as connection:
        return connection.execute(sa.select(table)).all()


def catalogue(bench, loader):
    with bench.database.read() as connection:
        return loader.open(connection, bench.head())[0]


def settle(bench, monkeypatch):
    """Merge, and sweep up what was replaced."""
    monkeypatch.setattr(merging, "QUIET_SECONDS", 0)
    monkeypatch.setattr(files, "RETIRED_SECONDS", 0)
    merger = merging.Merger(bench.database, bench.mirror)
    for _ in range(4):
        merger.tend()
    sweep(bench.database, 7)
    merger.tend()


def test_what_is_stored_follows_what_is_alive(bench, loader, monkeypatch):
    for turn in range(4):
        bench.post("documents", [{"id": f"{turn}-{n}", "text": f"zz{turn}x{n}"} for n in range(9)])
        bench.post("documents/delete", {"ids": [f"{turn - 1}-{n}" for n in range(9)]})
        bench.drain()
        settle(bench, monkeypatch)
        assert ids(ask(loader, "search", query=f"zz{turn}x4"))[0] == f"{turn}-4"
    loader.keep_up()
    [file] = rows(bench, schema.files)
    [part] = rows(bench, schema.file_parts)
    assert [path.name for path in bench.mirror.folder.iterdir()] == [file.name]
    assert b"zz3x" in part.content and b"zz2x" not in part.content
    assert len(rows(bench, schema.documents)) == len(catalogue(bench, loader).index) == 9


def test_an_index_that_cannot_be_merged_holds_up_no_other(bench, monkeypatch):
    other = "/v1/collections/other"
    bench.http.put(other, json={"slots": {"text": "text"}})
    for name in "ab":
        bench.post("documents", [{"id": name, "text": "dog"}])
        bench.http.post(f"{other}/documents", json=[{"id": name, "text": "dog"}])
        bench.drain()
    with bench.database.write() as connection:
        first = schema.file_parts.c.index_id == bench.head().index_id
        connection.execute(schema.file_parts.update().where(first).values(content=b"damaged"))
    settle(bench, monkeypatch)
    assert [len(index.segments) for index in sorted(rows(bench, schema.indexes))] == [2, 1]


def test_a_tombstone_stays_while_an_earlier_write_may_still_arrive(bench):
    bench.post("documents", [{"id": "d", "text": "A cat."}])
    slow = bench.claim("tagger")
    bench.http.delete(f"{C}/documents/d")
    bench.drain()
    sweep(bench.database, 7)
    bench.run(slow)
    bench.drain()
    assert bench.items("documents") == [] and words_by_id(bench.index()) == {}


def test_a_collection_is_loaded_when_asked_and_let_go_when_idle(bench, loader, monkeypatch):
    bench.post("documents", [{"id": "d", "text": "A cat."}])
    bench.drain()
    loader.keep_up()
    assert not bench.mirror.folder.exists()
    assert (
        ids(ask(loader, "recommend", user="u")) == ids(ask(loader, "search", query="cat")) == ["d"]
    )
    loader.keep_up()
    held = weakref.ref(catalogue(bench, loader).index.segments[0])
    loader.keep_up()
    assert held() is not None
    monkeypatch.setattr(loader, "_idle_seconds", 0)
    gc.disable()  # a worker collects cycles only seldom
    try:
        loader.keep_up()
        assert held() is None
    finally:
        gc.enable()
    assert ids(ask(loader, "search", query="cat")) == ["d"]


def fill(bench, documents):
    bench.post("documents", [{"id": f"d{n}", "text": f"A cat{n % 7}."} for n in range(documents)])
    ratings = [{"user": "long", "document": f"d{n}", "rating": 5} for n in range(documents - 9)]
    bench.post("ratings", ratings + [{"user": user, "document": "d1"} for user in "abc"])
    bench.drain()


def test_only_a_collections_first_read_is_told_of(bench):
    told = []
    loader = loading.Loader(bench.database, bench.mirror, 60, told.append)
    assert catalogue(bench, loader) is catalogue(bench, loader)
    assert told == ["c"]


def test_a_read_waits_for_a_model_only_if_somebody_asked_for_it(bench, loader, monkeypatch):
    fill(bench, 20)
    assert catalogue(bench, loader).models == {}
    monkeypatch.setattr(refreshing, "QUIET_SECONDS", 0)
    assert start_refreshes(bench.database)
    bench.drain()
    assert catalogue(bench, loader).models == {}
    loader.keep_up()
    refreshed = catalogue(bench, loader).models["hybrid"]
    bench.post("ratings", [{"user": "d", "document": "d2"}])
    bench.post("train", {})
    bench.drain()
    assert catalogue(bench, loader).models["hybrid"].stamp != refreshed.stamp


def test_the_trainer_stores_long_profiles_and_an_erasure_takes_them(bench, loader):
    fill(bench, LONG_HISTORY + 9)
    bench.post("train", {})
    bench.drain()
    with bench.database.read() as connection:
        found, store = loader.open(connection, bench.head())
        assert store.history("long").trained.stamp == found.models["hybrid"].stamp
    assert [row.user for row in rows(bench, schema.profiles)] == ["long"]
    assert len(ask(loader, "recommend", user="long")["items"]) == 9
    bench.http.delete(f"{C}/users/long")
    bench.drain()
    assert rows(bench, schema.profiles) == []
    assert len(ask(loader, "recommend", user="long")["items"]) == 10


def test_concurrent_reads_each_see_every_finished_write(bench, loader, monkeypatch):
    """Document `n` and the user's view of document `n - 1` are written together."""
    done, stop = [0], Event()

    def write(number):
        bench.post("documents", [{"id": str(number), "text": "A cat."}])
        bench.post("ratings", [{"user": "u", "document": str(number - 1)}])
        bench.drain()
        done[0] = number

    def read(kind):
        reads = 0
        while not stop.wait(0.002):
            finished, reads = done[0], reads + 1
            if kind == "upkeep":
                loader.keep_up()
            elif kind == "search":
                assert set(map(str, range(finished + 1))) <= set(
                    ids(ask(loader, kind, query="cat", limit=99))
                )
            else:
                assert all(int(name) >= finished for name in ids(ask(loader, kind, user="u")))
        return reads

    write(0)
    for kind, request in ("search", {"query": "cat"}), ("recommend", {"user": "u"}):
        ask(loader, kind, **request)
    with ThreadPoolExecutor(4) as pool:
        readers = [
            pool.submit(read, kind) for kind in ("search", "recommend", "recommend", "upkeep")
        ]
        try:
            for number in range(1, 16):
                write(number)
                if number % 5 == 0:
                    settle(bench, monkeypatch)
        finally:
            stop.set()
        assert all(reader.result() > 5 for reader in readers)


def test_a_sqlite_file_shrinks_with_what_it_holds(bench):
    if not (file := bench.database.file):
        pytest.skip("PostgreSQL vacuums itself")
    bench.post("documents", [{"id": str(n), "note": "x" * 400_000} for n in range(30)])
    bench.drain()
    full = sum(path.stat().st_size for path in file.parent.glob("senserec.db*"))
    bench.http.delete(C)
    sweep(bench.database, 7)
    assert sum(path.stat().st_size for path in file.parent.glob("senserec.db*")) < full / 10
