import gzip
import json
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from harness.servers import eventually, free_port
from harness.system import KEY, SENSEREC, System, clean_environment
from senserec import limits, sample
from senserec.storage.database import Database


def workers(system, lane):
    return next(
        len(each["workers"]) for each in system.client.status()["lanes"] if each["name"] == lane
    )


def test_a_further_worker_joins_and_leaves(system):
    environment = {
        name: value
        for name, value in system.environment.items()
        if not name.startswith("SENSEREC_")
    }
    with subprocess.Popen([*SENSEREC, "worker", "wsd"], env=environment) as extra:
        try:
            eventually(lambda: workers(system, "wsd") == 2)
        finally:
            extra.terminate()
    eventually(lambda: workers(system, "wsd") == 1)
    status = system.run("status", "--json")
    assert status.returncode == 0
    assert {lane["name"]: len(lane["workers"]) for lane in json.loads(status.stdout)["lanes"]}[
        "recommender"
    ] == 2


def test_metrics_need_a_key_and_count_workers_and_requests(system):
    assert system.http.get("/metrics", headers={"Authorization": ""}).status_code == 401
    text = system.http.get("/metrics").text
    assert 'senserec_workers{lane="recommender"} 2.0' in text
    assert 'senserec_request_seconds_count{route="metrics",status="401"}' in text


def test_models_refresh_unasked(system):
    shop = system.collection(**sample.SETTINGS)
    shop.add_documents(sample.books())
    assert eventually(
        lambda: [
            job
            for job in system.client.jobs.recent(shop.name, "succeeded")
            if job["kind"] == "refresh"
        ]
    )


def test_a_running_system_is_backed_up_and_restored_into_another(system, books, tmp_path):
    with System(tmp_path) as other:
        stale = other.client.collection(books.name)
        stale.configure()
        stale.add_documents([{"id": "stale", "text": "A cat."}])
        assert stale.recommend("ada")
        assert system.run("backup", tmp_path / "backup").returncode == 0
        assert other.run("restore", tmp_path / "backup").returncode == 1
        assert other.run("restore", tmp_path / "backup", "--replace").returncode == 0
        assert stale.recommend("ada", method="itr") == books.recommend("ada", method="itr")


def test_a_data_folder_from_a_newer_release_is_refused_untouched(tmp_path):
    folder = tmp_path / "data"
    with closing(Database(f"sqlite:///{folder / 'senserec.db'}")) as database:
        database.migrate()
    with closing(sqlite3.connect(folder / "senserec.db")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    command = [*SENSEREC, "up", "--data", folder, "--port", str(free_port())]
    result = subprocess.run(
        command, env=clean_environment(tmp_path), capture_output=True, text=True, timeout=60
    )
    assert (result.returncode, "newer senserec" in result.stderr) == (1, True)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_input_past_a_limit_is_refused_by_name_under_a_cap_on_memory(system):
    shop = system.collection(slots={"text": "text"})
    server = system.server()
    server.rlimit(resource.RLIMIT_DATA, (server.memory_info().data + (300 << 20), -1))

    def refusal(route, body, kind="application/json"):
        headers = {"Content-Encoding": "gzip", "Content-Type": kind}
        answer = system.http.post(
            f"{shop.path}/{route}", content=gzip.compress(body, 1), headers=headers
        ).json()
        return answer.get("detail") or answer["errors"][0]["reason"]

    try:
        assert "100 MB" in refusal("documents", b" " * (400 << 20))
        assert "1 MB" in refusal("documents", b'[{"id":"a","n":[' + b"1," * (45 << 20) + b"1]}]")
        assert "1 MB" in refusal(
            "documents", b'{"id":"a","text":"' + b"x" * (90 << 20) + b'"}', "application/x-ndjson"
        )
        assert "16 levels" in refusal("documents", b"[" * (50 << 20))
        assert "10 MB" in refusal("recommend", b" " * (50 << 20))
        assert "1000" in refusal("recommend", b'{"user":"u","limit":1001}')
        many = b",".join(b'"%x":1' % n for n in range(800_000))
        assert "0: Extra inputs" in refusal("recommend", b"{%b}" % many)
        assert "senses.0" in refusal("search", b'{"query":"a","senses":{%b}}' % many)
        assert "among.0" in refusal("recommend", b'{"among":[%b[]]}' % (b"[]," * 99_999))
        slots = {f"s{n}": "text" for n in range(limits.SLOTS + 1)}
        assert "32" in system.http.put(shop.path, json={"slots": slots}).json()["detail"]
    finally:
        server.rlimit(resource.RLIMIT_DATA, (-1, -1))


# A pool that nobody runs would rightly turn every later read into a 503.
FUZZER = """
from senserec.runtime.processes import calm_collector

calm_collector()
import schemathesis.cli

@schemathesis.hook
def map_body(context, body):
    return {k: v for k, v in body.items() if k != "pool"} if isinstance(body, dict) else body

schemathesis.cli.schemathesis()
"""


def test_no_generated_request_gets_a_server_error(system, tmp_path):
    shop = system.collection(**sample.SETTINGS)
    shop.add_documents(sample.books()[:40])
    shop.add_ratings(sample.ratings()[:200])
    shop.train()
    (tmp_path / "schemathesis.toml").write_text(
        f'[parameters]\n"path.collection" = "{shop.name}"\n'
    )
    command = [
        sys.executable,
        "-c",
        FUZZER,
        "run",
        f"{system.url}/openapi.json",
    ]
    command += [
        "-H",
        f"Authorization: Bearer {KEY}",
        "--checks",
        "not_a_server_error",
        "--phases",
        "fuzzing",
    ]
    command += ["--max-examples", "12", "--seed", "1", "--suppress-health-check", "all"]
    command += ["--exclude-name", "DELETE /v1/collections/{collection}"]
    command += ["--exclude-name", "GET /health/ready"]  # rightly a 503 for a made-up pool
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout[-5000:] + result.stderr
