"""Reindexing, erasure, sweeping and backups."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext

import pytest
import sqlalchemy as sa

from harness.bench import Bench, C, words_by_id
from senserec.errors import Problem
from senserec.ledger import recovery, steps
from senserec.lexicon import Pack
from senserec.lexicon.parts import ENGLISH
from senserec.runtime.config import Config
from senserec.storage import collections, models, schema
from senserec.storage.backup import back_up, restore
from senserec.storage.database import Database
from senserec.storage.statements import upsert
from senserec_gateway.app import create_app
from senserec_scheduler import sweeping
from senserec_scheduler.refreshing import start_refreshes
from senserec_scheduler.sweeping import sweep


def everything(bench):
    with bench.database.read() as connection:
        return {
            table.name: connection.execute(sa.select(table)).all()
            for table in schema.metadata.sorted_tables
            if table is not schema.secrets
        }


def fill(bench, count):
    bench.post(
        "documents", [{"id": f"d{n}", "text": "A cat.", "name": f"n{n}"} for n in range(count)]
    )
    bench.drain()


def test_the_old_index_serves_and_takes_writes_until_the_new_one_is_whole(bench):
    fill(bench, 300)
    old = bench.head().index_id
    assert bench.http.put(C, json={"slots": {"name": "tags"}}).json["reindexing"]
    bench.run(bench.claim("indexer"))
    copying = bench.claim("tagger")

    bench.post(
        "documents",
        [{"id": "d1", "name": "changed"}, {"id": "new", "text": "A dog.", "name": "fresh"}],
    )
    bench.http.delete(f"{C}/documents/d2")
    bench.drain()
    assert bench.head().index_id == old
    assert "dog" in words_by_id(bench.index())["new"]

    bench.post("documents", [{"id": "straddling", "text": "A cow.", "name": "late"}])
    straddling = bench.claim("tagger")
    bench.run(copying)
    bench.drain()
    bench.run(straddling)
    bench.drain()
    expected = {f"d{n}": [f"n{n}"] * 2 for n in range(300) if n != 2}
    assert words_by_id(bench.index()) == expected | {
        "d1": ["chang", "changed"],
        "new": ["fresh"] * 2,
        "straddling": ["late"] * 2,
    }
    assert not bench.http.get(C).json["reindexing"]
    sweep(bench.database, 7)
    assert {part.index_id for part in everything(bench)["file_parts"]} == {bench.head().index_id}


def test_a_new_language_pack_starts_a_reindex_if_a_used_part_changed(bench, tmp_path, monkeypatch):
    def upgrade(part):
        (tmp_path / f"{part}.sha256").write_text("rebuilt")
        monkeypatch.setattr(collections, "load_pack", lambda: Pack(tmp_path))

    bench.http.put(C, json={"wsd": "jigsaw"})
    fill(bench, 3)
    old, before = bench.head().index_id, words_by_id(bench.index())
    for digest in ENGLISH.glob("*.sha256"):
        shutil.copy(digest, tmp_path)
    for unused in ("combined", "shmm", "another-language"):
        upgrade(unused)
        assert "indexer.bulk" not in start_refreshes(bench.database)
    upgrade("glosses")
    assert start_refreshes(bench.database) == ["indexer.bulk"]
    assert start_refreshes(bench.database) == []
    bench.drain()
    assert bench.head().index_id != old
    assert words_by_id(bench.index()) == before


def test_a_deleted_user_is_in_no_table_not_even_in_a_cancelled_job(bench):
    fill(bench, 3)
    rows = [{"user": user, "document": "d1", "rating": 5} for user in ("forget-me", "keep-me")]
    bench.post("ratings", rows)
    bench.http.put(f"{C}/users/forget-me/preferences", json={"interests": "cats"})
    bench.post("train", {})
    bench.drain()
    cancelled = bench.post("ratings", [row | {"document": "d2"} for row in rows])
    bench.http.post(f"/v1/jobs/{cancelled}/cancel")
    bench.http.delete(f"{C}/users/forget-me")
    bench.drain()
    assert "forget-me" not in repr(
        [tuple(row) for rows in everything(bench).values() for row in rows]
    )
    bench.http.post(f"/v1/jobs/{cancelled}/retry")
    bench.drain()
    assert [(r["user"], r["document"]) for r in bench.items("ratings")] == [
        ("keep-me", "d1"),
        ("keep-me", "d2"),
    ]


def test_sweeping_prunes_old_jobs_and_leaves_nothing_of_a_deleted_collection(bench):
    fill(bench, 3)
    waiting = bench.post("ratings", [{"user": "u", "document": "d1", "rating": 3}])
    bench.post(
        "events",
        [{"user": "u", "document": "d1", "type": "cart"}],
        headers={"Idempotency-Key": "k"},
    )
    sweep(bench.database, job_days=0)
    assert [job.id for job in everything(bench)["jobs"] if job.kind != "stream"] == [waiting]
    bench.drain()
    bench.http.delete(C)
    sweep(bench.database, 7)
    assert not any(everything(bench).values())


def test_a_backup_restores_into_either_database_with_its_unfinished_writes(
    bench, redis_server, tmp_path
):
    with closing(Bench(f"sqlite:///{tmp_path / 'source.db'}", redis_server.url)) as source:
        for _ in range(5):
            fill(source, 3)
        source.post("ratings", [{"user": "u", "document": "d1", "rating": 5}])
        source.drain()
        sweep(source.database, job_days=0)
        back_up(source.database, tmp_path / "settled")
        source.post("documents", [{"id": "pending", "text": "A dog."}])
        source.run(source.claim("tagger"))
        back_up(source.database, tmp_path / "busy")

    with pytest.raises(Problem, match="--replace"):
        restore(bench.database, tmp_path / "settled")
    restore(bench.database, tmp_path / "settled", replace=True)
    bench.post("ratings", [{"user": "u", "document": "d1", "rating": 2}])
    bench.drain()
    assert bench.items("ratings")[0]["rating"] == 2, "a new write outranks every restored one"

    restore(bench.database, tmp_path / "busy", replace=True)
    sweep(bench.database, 7)
    bench.drain()
    back_up(bench.database, tmp_path / "again")
    restore(bench.database, tmp_path / "again", replace=True)
    assert set(words_by_id(bench.index())) == {"d0", "d1", "d2", "pending"}
    assert bench.items("ratings") == [{"user": "u", "document": "d1", "rating": 5}]


def test_a_damaged_backup_is_refused_and_nothing_is_lost(bench, tmp_path):
    fill(bench, 1)
    back_up(bench.database, tmp_path / "whole")
    whole = (tmp_path / "whole").read_bytes()
    for content in (b"", b"not a database" * 100, whole[: len(whole) // 2]):
        (tmp_path / "damaged").write_bytes(content)
        with pytest.raises(Problem, match="not a whole backup"):
            restore(bench.database, tmp_path / "damaged", replace=True)
    assert len(bench.items("documents")) == 1


def test_only_the_named_origins_may_call_from_a_browser(bench):
    def allowed(app, origin):
        asked = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        return (
            app.test_client()
            .options(f"{C}/ratings", headers=asked)
            .headers.get("Access-Control-Allow-Origin")
        )

    opened = create_app(
        Config(**bench.config.model_dump() | {"cors_origins": "https://shop.example"})
    )
    assert allowed(opened, "https://shop.example") == "https://shop.example"
    assert allowed(opened, "https://shop.example.other.example") is None
    assert allowed(bench.http.application, "https://shop.example") is None


def test_an_index_that_lacks_a_document_never_takes_over(bench):
    fill(bench, 1)
    old = bench.head().index_id
    bench.http.put(C, json={"wsd": "jigsaw"})
    bench.run(bench.claim("indexer"))
    while step := bench.claim("tagger"):
        recovery.blame(bench.database, step.row, "died or stalled")
    bench.drain()
    assert bench.head().index_id == old
    assert bench.http.get("/v1/jobs").json["items"][0]["status"] == "failed"

    bench.http.put(C, json={"wsd": "jigsaw"})
    bench.drain()
    assert bench.head().index_id != old
    assert list(words_by_id(bench.index())) == ["d0"]


def test_training_goes_ahead_when_the_reindex_before_it_is_called_off(bench):
    fill(bench, 1)
    before = bench.http.get(C).json["wsd"]
    bench.http.put(C, json={"wsd": "jigsaw"})
    job = bench.post("train", {})
    bench.http.put(C, json={"wsd": before})
    bench.drain()
    assert bench.job(job)["status"] == "succeeded"


def test_an_erasure_works_through_a_long_backlog_and_lets_small_writes_by(bench):
    for number in range(35):
        rows = [{"user": user, "document": f"d{number}"} for user in ("forget-me", "keep-me")]
        bench.http.post(f"/v1/jobs/{bench.post('ratings', rows)}/cancel")
    erasure = bench.http.delete(f"{C}/users/forget-me").json["id"]
    small = bench.post("ratings", [{"user": "u", "document": "d"}])
    while bench.job(small)["status"] != "succeeded":
        bench.run(bench.claim("trainer"))
    assert bench.job(erasure)["status"] != "succeeded"
    bench.drain()
    assert "forget-me" not in repr([tuple(row) for row in everything(bench)["payloads"]])


def test_a_document_that_comes_back_while_its_tombstone_is_swept_stays(bench):
    bench.reset()
    bench.http.delete(f"{C}/documents/x")
    bench.drain()
    bench.post("documents", [{"id": "x", "text": "cat"}])
    for lane in ("tagger", "wsd"):
        bench.run(bench.claim(lane))
    step = bench.claim("indexer")
    store = bench.actions["index"](step)

    with ThreadPoolExecutor() as threads:

        def store_and_linger(connection, collection):
            store(connection, collection)
            sweeps.append(threads.submit(sweep, bench.database, 7))
            time.sleep(1)  # the sweep finds the tombstone, and waits for its row

        sweeps = []
        steps.commit(step, store_and_linger)
        sweeps[0].result()
    assert [document["id"] for document in bench.items("documents")] == ["x"]


def test_sweeping_ten_times_the_rows_is_ten_times_the_work(tmp_path, monkeypatch):
    monkeypatch.setattr(sweeping, "giving_way", nullcontext)

    def work(rows):
        """In thousands of SQLite's instructions."""
        ticks = []
        with closing(Database(f"sqlite:///{tmp_path}/{rows}")) as database:
            database.migrate()
            tables = [(schema.users, (0, 0, 0, 0)), (schema.documents, (0, 1, b"", None))]
            with database.write() as connection:
                for table, rest in tables:
                    upsert(connection, table, [(1, str(n), *rest) for n in range(rows)], "")
                driver = connection.connection.driver_connection
            driver.set_progress_handler(lambda: ticks.append(1), 1_000)
            for table, _ in tables:
                sweeping._delete(database, table, table.c.collection_id == 1, rows=100)
                with database.read() as connection:
                    assert not connection.execute(sa.select(table)).all()
        return len(ticks)

    assert 0 < work(5_000) < 12 * work(500)


def test_a_new_index_serves_only_once_it_has_its_models(bench):
    fill(bench, 6)
    bench.post("ratings", [{"user": u, "document": f"d{n}"} for u in "abcd" for n in range(3)])
    bench.post("train", {})
    bench.drain()
    old, served = bench.head().index_id, set()

    def look(_=None):
        with bench.database.read() as connection:
            index = bench.head().index_id
            served.add((index == old, "hybrid" in models.about(connection, index)))

    bench.http.put(C, json={"wsd": "none"})
    bench.drain(look)
    look()
    assert served == {(True, True), (False, True)}
