import stat

import httpx
import psutil
import pytest
import redis

from harness.servers import eventually, free_port
from harness.system import System
from senserec.ledger.lanes import SERVICE_OF


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """With every default, so that it makes its own key."""
    with System(tmp_path_factory.mktemp("local"), api_key=None) as running:
        yield running


@pytest.fixture
def flower(local):
    login = "senserec", local.settings["flower_password"]
    with httpx.Client(
        base_url=local.settings["flower_url"], auth=login, trust_env=False, timeout=30
    ) as client:
        eventually(lambda: client.get("/healthcheck"), errors=[httpx.TransportError])
        yield client


def test_flower_shows_every_worker_and_queue_behind_a_login(flower):
    assert flower.get("/api/workers", auth=("senserec", "wrong")).status_code == 401
    eventually(
        lambda: (
            {name.split("@")[0] for name in flower.get("/api/workers?refresh=1").json()}
            == set(SERVICE_OF)
        )
    )
    queues = {queue["name"] for queue in flower.get("/api/queues/length").json()["active_queues"]}
    assert queues >= {*SERVICE_OF, "wsd.bulk"}


def test_flower_shows_steps_under_their_own_names(local, flower):
    shop = local.collection(slots={"text": "text"})
    [job] = shop.add_documents([{"id": "1", "text": "A cat."}])["jobs"]
    jobs = {f"job {each['id']}" for each in (job, shop.train())}

    def shown():
        tasks = flower.get("/api/tasks?state=SUCCESS").json().values()
        return {task["name"] for task in tasks if task["args"] in jobs}

    eventually(lambda: shown() == {"tag", "disambiguate", "index", "train"}, 10)


def test_no_secret_or_text_reaches_flower_or_the_log(local, flower):
    shop = local.collection(slots={"text": "text"})
    [job] = shop.add_documents([{"id": "1", "text": "A confidential aardvark."}])["jobs"]
    local.client.analyze(["A confidential aardvark."])
    eventually(lambda: job["id"] in flower.get("/api/tasks").text)
    eventually(lambda: f"job={job['id']}" in local.log.read_text())
    seen = (
        local.log.read_text()
        + flower.get("/api/tasks").text
        + flower.get("/api/workers?refresh=1").text
    )
    seen += flower.get("/broker").text
    secrets = [
        (local.data / name).read_text() for name in ("api-key", "redis-password", "flower-password")
    ]
    assert [secret for secret in ["aardvark", *secrets] if secret in seen] == []


def test_everything_listens_on_loopback_and_needs_a_secret(local, flower):
    family = psutil.Process(local.process.pid).children(recursive=True)
    listening = {c.laddr for p in family for c in p.net_connections() if c.status == "LISTEN"}
    assert [address.ip for address in listening] == ["127.0.0.1"] * 3
    with (
        redis.Redis.from_url(f"redis://{local.settings['redis_url'].split('@')[1]}") as stranger,
        pytest.raises(redis.AuthenticationError),
    ):
        stranger.ping()
    assert stat.S_IMODE((local.data / "api-key").stat().st_mode) == 0o600


def test_a_second_up_or_a_taken_port_gets_one_line(local, tmp_path):
    second = local.run("up", "--data", local.data, "--port", free_port())
    taken = local.run("up", "--data", tmp_path, "--port", local.port)
    for result, words in [(second, "already running"), (taken, f"port {local.port}")]:
        [line] = result.stderr.splitlines()
        assert result.returncode == 1
        assert words in line


def test_a_process_that_dies_is_restarted_and_its_work_finished(local):
    shop = local.collection(slots={"text": "text"})
    [worker] = local.children("wsd")
    worker.suspend()
    [job] = shop.add_documents([{"id": "1", "text": "A cat."}], wait=False)["jobs"]
    eventually(lambda: local.client.jobs.get(job["id"])["stages"][0]["done"])
    worker.kill()
    assert local.client.jobs.wait(job, 60)["status"] == "succeeded"


def test_neither_ctrl_c_nor_a_kill_leaves_a_process_and_the_data_opens_again(local):
    """It comes last, since it stops the system that the others share."""

    def family(system):
        return psutil.Process(system.process.pid).children(recursive=True)

    def await_end(processes, seconds):
        eventually(
            lambda: not any(p.is_running() and p.status() != "zombie" for p in processes),
            seconds,
            [psutil.NoSuchProcess],
        )

    shop, processes = local.collection(), family(local)
    shop.add_documents([{"id": "1", "text": "A cat."}], wait=False)
    assert local.stop() == 0
    await_end(processes, 5)
    with System(local.root) as again:
        assert eventually(lambda: again.client.collection(shop.name).recommend("u"))[0]["id"] == "1"
        processes = family(again)
        again.process.kill()
        await_end(processes, 20)
