"""From the gateway's threads to a real worker and back, with reads whose length the test sets."""

import subprocess
import sys
import tempfile
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import orjson
import pytest

from harness.bench import Bench
from harness.servers import Redis, eventually, free_port
from harness.system import clean_environment
from senserec.errors import Problem
from senserec.messaging import asking
from senserec.messaging.address import check_redis
from senserec.messaging.broker import Broker
from senserec.messaging.celery_app import make_celery
from senserec.messaging.reads import Read

# A read named `hold` lasts until the test pushes to the list that its body names.
WORKER = """
import time
from senserec.api.retrieval import SearchRequest
from senserec.errors import not_found
from senserec.messaging.reads import Read
from senserec.messaging.worker import Duties, Worker
from senserec.runtime.config import read_config

worker = Worker("recommender", read_config())
worker.database.migrate()

def result(read, batch):
    if read.name == "hold":
        worker.broker.redis.incr(read.body + b":begun")
        while not worker.broker.redis.blpop([read.body], 1):
            pass
    if read.name == "invalid":
        SearchRequest.model_validate_json(read.body)
    given = {"missing": not_found("user", "u"), "broken": KeyError(), "opaque": object()}
    return given.get(read.name, {"body": read.body.decode(), "batch": batch})

def read(reads):
    time.sleep(0.005)
    return [result(read, [each.collection + each.name for each in reads]) for read in reads]

def batch(step):
    result(Read("hold", "", step.job_id.encode()), [])
    return lambda connection, collection: None

worker.run(Duties({"batch": batch}, read))
"""


@contextmanager
def serving(folder, url):
    environment = clean_environment(folder, data=folder, redis_url=url)
    with (
        closing(Broker(url)) as broker,
        subprocess.Popen([sys.executable, "-c", WORKER], env=environment) as worker,
    ):
        try:
            eventually(broker.workers, 30)
            yield asking.Asker(broker)
        finally:
            worker.kill()


@pytest.fixture(scope="module")
def asker(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reads")
    server = Redis(folder)
    try:
        with serving(folder, server.url) as asker:
            asker.urls = f"sqlite:///{folder / 'senserec.db'}", server.url
            yield asker
    finally:
        server.stop()


@pytest.fixture
def threads():
    with ThreadPoolExecutor(48) as pool:
        yield pool


def ask(asker, name, collection="c", body="", heavy=False):
    status, answer = asker.ask("recommender", Read(name, collection, body.encode()), heavy)
    return status, orjson.loads(answer)


@pytest.fixture
def hold(asker, threads):
    """Starts a read that lasts until the end of the test."""
    held = {}

    def start(heavy):
        gate = uuid.uuid4().hex
        held[gate] = threads.submit(ask, asker, "hold", "c", gate, heavy)
        eventually(lambda: asker.broker.redis.get(f"{gate}:begun"))
        return gate

    yield start
    for gate, read in held.items():
        assert not read.done()
        asker.broker.redis.rpush(gate, 1)
        assert read.result()[0] == 200


def test_reads_at_once_each_get_their_own_answer_and_travel_with_their_like(asker, threads):
    def one(n):
        heavy = n % 25 == 0
        return ask(asker, "heavy" if heavy else "light", "ab"[n % 2], str(n), heavy)[1]

    answers = list(threads.map(one, range(600)))
    assert [answer["body"] for answer in answers] == [str(n) for n in range(600)]
    batches = [answer["batch"] for answer in answers]
    assert all(len(set(batch)) == 1 for batch in batches)
    assert {len(batch) for batch in batches if "heavy" in batch[0]} == {1}
    assert max(map(len, batches)) > 4


def test_a_read_that_is_refused_leaves_the_rest_of_its_batch_alone(asker, threads):
    statuses = {"fine": 200, "missing": 404, "broken": 500, "opaque": 500}
    answers = threads.map(lambda name: ask(asker, name)[0], [*statuses] * 20)
    assert list(answers) == [*statuses.values()] * 20
    status, problem = ask(asker, "invalid", body="{}")
    assert (status, problem["detail"]) == (422, "body: needs `query` or `vector`")


@pytest.mark.parametrize("slow_is_heavy", [False, True])
def test_a_slow_read_holds_up_no_other(asker, hold, slow_is_heavy):
    hold(slow_is_heavy)
    for collection in "c", "other":
        for heavy in False, True:
            assert ask(asker, "quick", collection, heavy=heavy)[0] == 200


def test_reads_are_answered_during_a_batch_step_and_the_next_step_stays_queued(asker):
    with closing(Bench(*asker.urls)) as bench:
        jobs = [bench.post("recommend/batch", {"users": [user]}) for user in "ab"]
        eventually(lambda: asker.broker.redis.get(f"{jobs[0]}:begun"), 10)
        assert ask(asker, "quick")[0] == 200
        assert asker.broker.redis.llen("recommender.bulk") == 1
        for job in jobs:
            asker.broker.redis.rpush(job, 1)
            eventually(lambda job=job: bench.job(job)["status"] == "succeeded", 10)


def test_heavy_reads_past_the_limit_are_refused_and_light_ones_still_answered(
    asker, hold, monkeypatch
):
    hold(True)
    hold(True)
    monkeypatch.setattr(asking, "DEADLINE_SECONDS", 0.1)
    with pytest.raises(Problem, match="in time"):
        ask(asker, "waits", heavy=True)
    monkeypatch.undo()
    monkeypatch.setattr(asking, "MOST_HEAVY_WAITING", 0)
    with pytest.raises(Problem, match="fewer at once"):
        ask(asker, "refused", heavy=True)
    assert ask(asker, "quick")[0] == 200


def test_a_message_that_is_sent_again_is_answered_once(asker, hold):
    def sent():
        return asker.broker.redis.info("commandstats")["cmdstat_lpush"]["calls"]

    gate, before = hold(False), sent()
    eventually(lambda: sent() > before)
    assert ask(asker, "later")[0] == 200
    assert asker.broker.redis.get(f"{gate}:begun") == b"1"


@pytest.fixture(scope="module")
def places():
    """One Redis that also listens on a Unix socket, and with TLS."""
    with tempfile.TemporaryDirectory() as name:  # a socket's path must be short
        folder, port = Path(name), free_port()
        certify = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test"
        certify += " -addext subjectAltName=IP:127.0.0.1"
        subprocess.run(["openssl", *certify.split()], cwd=folder, check=True, capture_output=True)
        options = f"--unixsocket {folder}/socket --tls-port {port} --tls-auth-clients no"
        options += " --tls-cert-file cert --tls-key-file key --user ann on >p@ss/,: ~* &* +@all"
        server = Redis(folder, *options.split())
        yield {"folder": folder, "tls": f"127.0.0.1:{port}"}
        server.stop()


@pytest.mark.parametrize(
    "url",
    [
        "unix://:secret@{folder}/socket?db=1",
        "redis+socket://:secret@{folder}/socket?virtual_host=2",
        "rediss://:secret@{tls}/3?ssl_cert_reqs=CERT_NONE",
        "rediss://ann:p%40ss%2F,:@{tls}/4?ssl_cert_reqs=CERT_REQUIRED&ssl_ca_certs={folder}/cert",
    ],
)
def test_redis_is_found_by_each_spelling_of_its_url(places, tmp_path, url):
    check_redis(url := url.format(**places))
    with serving(tmp_path, url) as asker:
        assert ask(asker, "quick")[0] == 200


def test_a_certificate_is_checked_unless_the_url_says_otherwise(places):
    url = f"rediss://:secret@{places['tls']}/0"
    with pytest.raises(Problem, match="certificate verify failed"):
        check_redis(url)
    with make_celery(url).connection() as connection, pytest.raises(Exception, match="certificate"):
        connection.connect()


@pytest.mark.parametrize(
    ("crowd", "waiting", "lingered", "leaves"),
    [
        (0, 1, False, True),
        (4, 1, False, True),
        (32, 13, False, False),
        (32, 14, False, True),
        (32, 1, True, True),
    ],
)
def test_a_read_waits_for_company_only_in_a_crowd(crowd, waiting, lingered, leaves):
    line = asking._Line(crowd, [None] * waiting, lingered=lingered)
    assert line.may_leave(workers=2, heavy=False) == leaves


def test_a_read_leaves_alone_once_the_crowd_has_gone(asker, threads, monkeypatch):
    monkeypatch.setattr(asking, "OVERTAKE_SECONDS", 3_600)
    monkeypatch.setattr(asker, "_crowds", {asking.Route("recommender", "left", False): 32})
    assert threads.submit(ask, asker, "light", "left").result(20)[1]["batch"] == ["leftlight"]
