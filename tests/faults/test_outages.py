import httpx
import psutil
import pytest

from harness.servers import eventually
from harness.system import System
from senserec import Problem

# Loaded into every process of the system. It makes one word kill the tagger, and another trip it.
DEADLY = """
import os, sys
if sys.orig_argv[-1] == "tagger":
    import senserec.tagging
    real = senserec.tagging.tag_texts
    def tag_texts(texts, *rest):
        if any("kryptonite" in text for text in texts):
            os.kill(os.getpid(), 9)
        if any("banana peel" in text for text in texts):
            raise ValueError(texts)
        return real(texts, *rest)
    senserec.tagging.tag_texts = tag_texts
"""


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outages")
    (folder / "sitecustomize.py").write_text(DEADLY)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder), prepend=":")
        with System(folder, lease_seconds=1) as running:
            yield running


def test_a_document_that_kills_its_worker_fails_alone_with_a_reason(local):
    shop = local.collection(slots={"text": "text"})
    rows = [{"id": "fine", "text": "A cat."}, {"id": "deadly", "text": "Green kryptonite."}]
    [job] = shop.add_documents(rows, wait=False)["jobs"]
    with pytest.raises(Problem, match="kept failing"):
        local.client.jobs.wait(job, 180)
    [error] = local.client.jobs.get(job["id"])["errors"]
    assert (error["row"], error["reason"]) == (2, "the tagger died or stalled on it 5 times")
    assert [document["id"] for document in shop.documents()] == ["fine"]
    local.wait_until_ready()
    assert job["id"] in local.run("status").stdout


def test_flower_shows_a_step_that_raises_as_failed_without_its_text(local):
    login = "senserec", local.settings["flower_password"]
    with httpx.Client(base_url=local.settings["flower_url"], auth=login, trust_env=False) as flower:
        eventually(lambda: flower.get("/api/workers?status=1").json(), errors=[httpx.HTTPError])
        shop = local.collection(slots={"text": "text"})
        shop.add_documents([{"id": "1", "text": "A banana peel."}], wait=False)
        failed = eventually(lambda: flower.get("/api/tasks?state=FAILURE").json(), 10)
    assert {(task["name"], task["exception"]) for task in failed.values()} == {
        ("tag", "ValueError")
    }
    assert "banana" not in str(failed)


@pytest.mark.parametrize(
    ("part", "code"), [("recommender", "service_unavailable"), ("redis", "redis_unavailable")]
)
def test_a_read_gets_a_503_while_a_part_is_away_and_a_write_is_still_taken(local, part, code):
    shop = local.collection(slots={"text": "text"})
    [process] = local.children(part)
    process.suspend()
    try:
        read = local.http.post(f"{shop.path}/recommend", json={"user": "u"})
        written = shop.add_documents([{"id": "1", "text": "A cat."}], wait=False)
    finally:
        process.resume()
    assert (read.status_code, read.json()["code"]) == (503, code)
    local.client.jobs.wait(written["jobs"][0], 60)
    assert shop.recommend("u")[0]["id"] == "1"


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs Linux")
def test_a_disk_that_takes_no_more_gives_a_clear_error_and_no_damage(local):
    shop = local.collection(slots={"text": "text"})
    shop.add_documents([{"id": "kept", "text": "A cat."}])
    rows = [{"id": f"d{n}", "text": "A dog.", "padding": "x" * 500_000} for n in range(80)]
    server = local.server()
    server.rlimit(psutil.RLIMIT_FSIZE, (20 << 20, -1))
    refusal = local.http.post(f"{shop.path}/documents", json=rows)
    server.rlimit(psutil.RLIMIT_FSIZE, (-1, -1))
    assert (refusal.status_code, refusal.json()["code"]) == (507, "disk_full")
    assert shop.describe()["counts"]["documents"] == 1
    assert shop.add_documents(rows)["accepted"] == 80
