from contextlib import closing

import pytest

from harness.bench import Bench
from harness.servers import Redis
from senserec.ledger.intake import BATCH_ROWS
from senserec.storage.database import Database


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    server = Redis(tmp_path_factory.mktemp("redis"))
    yield server
    server.stop()


@pytest.fixture(scope="session")
def migrated(new_database):
    """Copying it is quicker than migrating a database for each test."""
    with closing(Database(url := new_database())) as database:
        database.migrate()
    return url


@pytest.fixture
def bench(new_database, migrated, redis_server, monkeypatch):
    for action in ("tag", "index"):  # so that a job of several steps is quick
        monkeypatch.setitem(BATCH_ROWS, action, 1000)
    bench = Bench(new_database(copy_of=migrated), redis_server.url)
    yield bench
    bench.close()
