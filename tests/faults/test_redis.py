"""A system on somebody else's Redis, with a pool, in a shell that is set up for another Celery."""

import subprocess
import time
from contextlib import ExitStack

import httpx
import pytest
import redis

from harness.servers import Redis, Relay, eventually, free_port
from harness.system import SENSEREC, System, clean_environment

PASSWORD = "before,after"


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    with ExitStack() as stack:
        servers = [Redis(tmp_path_factory.mktemp("redis")) for _ in range(3)]
        relay = Relay(servers[0].port)
        for server in *servers, relay:
            stack.callback(server.stop)
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        for name in "BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND":
            patch.setenv(f"CELERY_{name}", servers[2].url)
        system = System(
            tmp_path_factory.mktemp("system"),
            "--workers=recommender:big=1",
            redis_url=f"redis://:secret@127.0.0.1:{relay.port}/0",
            flower_password=PASSWORD,
            log_level="WARNING",
        )
        stack.enter_context(system)
        system.relay = relay
        system.first, system.second, system.unrelated = (
            stack.enter_context(redis.Redis.from_url(server.url)) for server in servers
        )
        system.ports = [server.port for server in servers]
        eventually(lambda: "senserec is ready" in system.log.read_text())
        yield system


@pytest.fixture
def flower(local):
    url, login = local.settings["flower_url"], ("senserec", PASSWORD)
    with httpx.Client(base_url=url, auth=login, trust_env=False, timeout=30) as client:
        eventually(lambda: client.get("/healthcheck"), errors=[httpx.TransportError])
        yield client


def new_shop(local, **settings):
    shop = local.collection(slots={"text": "text"}, **settings)
    shop.add_documents([{"id": "1", "text": "A cat."}])
    return shop


def start_batch(local, shop):
    response = local.http.post(f"{shop.path}/recommend/batch", json={"users": ["u"]})
    assert response.status_code == 202, response.text
    return response


def test_the_shells_celery_variables_are_ignored(local, flower):
    assert new_shop(local).recommend("u")
    assert eventually(lambda: flower.get("/api/tasks").json())
    assert local.unrelated.info("clients")["connected_clients"] == 1


def test_only_the_whole_password_opens_flower(flower):
    assert flower.get("/api/workers").status_code == 200
    assert flower.get("/api/workers", auth=("senserec", "before")).status_code == 401


def test_flower_lists_the_queues_of_workers_that_never_answered_it(local):
    [trainer] = local.children("trainer.models")
    trainer.suspend()
    port = free_port()
    settings = {"SENSEREC_FLOWER_PORT": str(port)}
    with subprocess.Popen([*SENSEREC, "flower"], env=local.environment | settings) as late:

        def queues():
            url = f"http://127.0.0.1:{port}/api"
            options = {"auth": ("senserec", PASSWORD), "trust_env": False}
            if httpx.get(f"{url}/workers", **options).json():
                listed = httpx.get(f"{url}/queues/length", **options).json()["active_queues"]
                return {queue["name"] for queue in listed}
            return set()

        try:
            wanted = {"trainer.models", "recommender.bulk", "recommender:big.bulk"}
            eventually(lambda: queues() >= wanted, 30, [httpx.TransportError])
        finally:
            trainer.resume()
            late.terminate()
    local.wait_until_ready()


def test_a_pool_alone_serves_its_collections_and_their_batches(local):
    pooled, plain = new_shop(local, pool="big"), new_shop(local)
    [usual] = local.children("recommender")
    usual.suspend()
    try:
        assert pooled.recommend("u")[0]["id"] == "1"
        assert local.finish(start_batch(local, pooled))["status"] == "succeeded"
    finally:
        usual.resume()
    local.wait_until_ready()
    assert plain.recommend("u")

    assert local.run("collections", "configure", pooled.name, "--pool", "").returncode == 0
    assert pooled.describe()["pool"] is None


def test_a_pool_without_recommenders_is_named_and_stops_nothing_else(local):
    shop = new_shop(local, pool="empty")
    refusal = local.http.post(f"{shop.path}/recommend", json={"user": "u"})
    assert (refusal.status_code, refusal.json()["code"]) == (503, "service_unavailable")
    assert "senserec worker recommender --pool empty" in refusal.json()["detail"]
    assert local.http.get("/health/ready?pool=big").status_code == 200
    assert "recommender:empty" in local.http.get("/health/ready?pool=empty").json()["detail"]
    metrics = local.http.get("/metrics").text
    assert 'senserec_workers{lane="recommender:empty"} 0.0' in metrics
    assert 'senserec_workers{lane="recommender:big"} 1.0' in metrics
    status = local.run("status")
    assert (status.returncode, "recommender:empty" in status.stderr) == (1, True)
    shop.configure(pool="big")
    assert local.http.post(f"{shop.path}/recommend", json={"user": "u"}).status_code == 200


def test_a_failover_is_told_of_in_a_few_lines_and_then_followed(local):
    shop, logged = new_shop(local), len(local.log.read_text())
    local.first.config_set("masterauth", "secret")
    local.first.replicaof("127.0.0.1", local.ports[1])
    for _ in range(30):
        answers = local.http.get("/health/ready"), local.http.get(f"{shop.path}/users/u/profile")
        assert [answer.status_code for answer in answers] == [503, 503]
        time.sleep(0.1)
    assert "read-only replica" in answers[0].json()["detail"]
    assert 'senserec_up{dependency="redis"} 0.0' in local.http.get("/metrics").text

    local.relay.target = local.ports[1]
    local.wait_until_ready()
    assert shop.add_documents([{"id": "2", "text": "A dog."}])["accepted"] == 1
    assert len(shop.recommend("u")) == 2
    assert local.finish(start_batch(local, shop))["status"] == "succeeded"
    lines = local.log.read_text()[logged:]
    assert "read-only replica" in lines
    assert lines.count("\n") <= 5 * len(local.children()), lines
    assert "Traceback" not in lines
    assert "Deprecation" not in local.log.read_text()


@pytest.mark.parametrize(
    ("options", "url", "says"),
    [
        ([], "redis://127.0.0.1:{}/0", "needs its password"),
        ([], "redis://:wrong@127.0.0.1:{}/0", "needs its password"),
        ([], "127.0.0.1:{}", "Write SENSEREC_REDIS_URL as"),
        ([], "redis://:secret@127.0.0.1:{}/0?colour=red", "Write SENSEREC_REDIS_URL as"),
        (["--cluster-enabled", "yes"], "redis://:secret@127.0.0.1:{}/0", "cluster mode"),
    ],
)
def test_up_says_in_one_line_what_is_wrong_with_redis(tmp_path, options, url, says):
    server = Redis(tmp_path, *options, "--cluster-port", free_port())
    try:
        result = subprocess.run(
            [*SENSEREC, "up", "--data", tmp_path / "data", "--port", str(free_port())],
            env=clean_environment(tmp_path, redis_url=url.format(server.port)),
            capture_output=True,
            text=True,
            timeout=60,
        )
    finally:
        server.stop()
    [line] = result.stderr.splitlines()
    assert (result.returncode, says in line) == (1, True)
