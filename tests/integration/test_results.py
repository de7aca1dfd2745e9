"""What is kept of batches, and for whom. The tests stand in for the recommender."""

from contextlib import contextmanager

import orjson
import pytest
import sqlalchemy as sa

from harness.bench import C
from senserec import limits
from senserec.ledger import control, jobs, steps
from senserec.ledger.intake import take_in
from senserec.storage import collections, schema
from senserec_scheduler import sweeping


def accept(bench, users):
    intake = take_in("batch", enumerate(((user, b"{}") for user in users), 1), most=1)
    with bench.database.write() as connection:
        collection = collections.lock_named(connection, "c")
        return jobs.accept(connection, collection, "recommend", intake)[0].id


def finish(step, **texts):
    items = [{"id": name, "fields": {"text": text}} for name, text in texts.items()]
    made = {user: orjson.dumps({"user": user, "items": items}) for _, user, _ in step.rows}
    steps.commit(step, lambda connection, _: control.keep_results(connection, step.row, made))


def batch(bench, users, **texts):
    job = accept(bench, users)
    while step := bench.claim("recommender"):
        finish(step, **texts)
    return job


def results(bench, job, **options):
    return bench.http.get(f"/v1/jobs/{job}/results", **options)


def ids(bench, job):
    return [[item["id"] for item in user["items"]] for user in results(bench, job).json["items"]]


def stored(bench):
    with bench.database.read() as connection:
        return b"".join(connection.scalars(sa.select(schema.results.c.body)))


def test_the_next_owner_of_a_name_sees_nothing_of_the_old_jobs(bench):
    job = batch(bench, "u", a="secret")
    bench.reset()
    made = bench.http.post("/v1/keys", json={"role": "write", "collections": ["c"]}).json
    owner = {"headers": {"Authorization": f"Bearer {made['key']}"}}
    assert bench.http.get("/v1/jobs", **owner).json["items"] == []
    assert bench.http.get(f"/v1/jobs/{job}", **owner).status_code == 404
    assert results(bench, job, **owner).status_code == results(bench, job).status_code == 404


def test_a_deleted_document_leaves_earlier_results_at_once_and_then_the_disk(bench, monkeypatch):
    monkeypatch.setattr(sweeping, "WITHDRAWAL_SECONDS", 0)
    ended = batch(bench, "uv", a="secret", b="kept")
    running, step = accept(bench, "u"), bench.claim("recommender")
    bench.http.delete(f"{C}/documents/a")
    bench.drain()
    sweeping.sweep(bench.database, 7)
    finish(step, a="secret", b="kept")
    later = batch(bench, "u", a="sent again", b="kept")
    for _ in range(2):
        assert [ids(bench, job) for job in (ended, running, later)] == [
            [["b"], ["b"]],
            [["b"]],
            [["a", "b"]],
        ]
        sweeping.sweep(bench.database, 7)
    assert b"secret" not in stored(bench)
    with bench.database.read() as connection:
        assert not connection.execute(sa.select(schema.withdrawals)).all()


def test_old_results_make_room_for_new_and_a_batch_that_cannot_fit_fails(bench, monkeypatch):
    monkeypatch.setattr(limits, "RESULT_BYTES", 4_500)
    made = [batch(bench, "uv", a="x" * 1_000) for _ in range(3)]
    assert [results(bench, job).status_code for job in made] == [410, 200, 200]
    sweeping.sweep(bench.database, 7)
    assert 4_000 < len(stored(bench)) <= 4_500

    too_large = batch(bench, "uvwxyz", a="y" * 1_000)
    assert bench.job(too_large)["error"]["code"] == "batch_too_large"
    assert results(bench, too_large).json["code"] == "results_discarded"
    sweeping.sweep(bench.database, 7)
    assert b"yyy" not in stored(bench)


@pytest.mark.parametrize("cause", ["age", "deletion"])
def test_large_results_are_swept_a_few_bytes_at_a_time(bench, monkeypatch, cause):
    batch(bench, "uvwxyz", a="x" * 1_000)
    left = [len(stored(bench))]
    monkeypatch.setattr(sweeping, "BYTES", 2_500)

    @contextmanager
    def counted():
        yield
        left.append(len(stored(bench)))

    monkeypatch.setattr(sweeping, "giving_way", counted)
    if cause == "deletion":
        bench.reset()
    sweeping.sweep(bench.database, 0 if cause == "age" else 7)
    assert sorted({size // 1_000 for size in left}) == [0, 2, 4, 6]
