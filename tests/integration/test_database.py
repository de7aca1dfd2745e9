"""What senserec needs of its database, and what it does when that is lacking."""

import os
import shutil
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import psycopg
import pytest
import sqlalchemy as sa
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.bench import Bench, C
from harness.servers import eventually, free_port
from senserec.errors import Problem
from senserec.runtime.config import Config
from senserec.storage import postgresql, schema
from senserec.storage.backup import back_up, restore
from senserec.storage.database import Database
from senserec.storage.statements import look_up, upsert
from senserec_cli.launcher import prepare_database

RATING = [{"user": "u", "document": "d", "rating": 5}]
PGBOUNCER = """
[databases]
* = host=127.0.0.1 port={server} user=senserec
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 3
"""


@pytest.fixture
def on_postgresql(postgres, redis_server):
    with closing(Bench(postgres.new_database(), redis_server.url)) as bench:
        yield bench


@pytest.fixture
def pooled_url(postgres):
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if program is None:
        assert not os.environ.get("CI"), "CI must install PgBouncer"
        pytest.skip("PgBouncer is not installed")
    port, file = free_port(), postgres.folder / "pgbouncer.ini"
    file.write_text(PGBOUNCER.format(server=postgres.port, port=port))
    url = postgres.new_database().replace(f":{postgres.port}/", f":{port}/")
    with subprocess.Popen([program, file], **postgres.options) as process:
        try:
            eventually(lambda: psycopg.connect(url), 10, [psycopg.OperationalError]).close()
            yield url
        finally:
            process.kill()


def test_sqlite_asks_the_drive_to_flush_each_commit(tmp_path):
    with closing(Database(f"sqlite:///{tmp_path}/db")) as database, database.read() as connection:
        assert connection.exec_driver_sql("PRAGMA fullfsync").scalar() == 1


def test_an_old_sqlite_is_refused_at_start(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(Problem, match=r"needs SQLite 3\.35"):
        prepare_database(Config(database_url=f"sqlite:///{tmp_path}/db"), patient=True)


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_postgresql_database_that_is_not_utf8_is_refused_at_start(postgres, encoding):
    postgres.execute(f"CREATE DATABASE {encoding} ENCODING '{encoding}' TEMPLATE template0")
    with pytest.raises(Problem, match=f"needs a UTF8 database, and this one is {encoding}"):
        prepare_database(Config(database_url=postgres.url(encoding.lower())), patient=True)


def test_a_read_only_postgresql_serves_reads_is_not_ready_and_recovers(postgres, on_postgresql):
    bench, name = on_postgresql, on_postgresql.database.engine.url.database
    postgres.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
    bench.database.close()
    for refused in (bench.http.post(f"{C}/ratings", json=RATING), bench.http.get("/health/ready")):
        assert refused.status_code == 503
        assert "read-only" in refused.json["detail"]
    assert bench.http.get(C).status_code == 200

    postgres.execute(f"ALTER DATABASE {name} RESET default_transaction_read_only")
    # The session of that last read is still read-only, as one to a demoted primary would be.
    answers = [bench.http.post(f"{C}/ratings", json=RATING).status_code for _ in range(2)]
    assert answers == [503, 202]


def test_postgresql_works_behind_pgbouncer_in_transaction_mode(pooled_url, redis_server, tmp_path):
    with closing(Bench(pooled_url, redis_server.url)) as bench:
        with ThreadPoolExecutor(6) as pool:
            rows = [[RATING[0] | {"user": f"u{n}"}] for n in range(60)]
            list(pool.map(lambda some: bench.post("ratings", some), rows))
        bench.drain()
        back_up(bench.database, tmp_path / "backup")
        restore(bench.database, tmp_path / "backup", replace=True)
        assert len(bench.items("ratings")) == 60


def test_a_frozen_postgresql_gives_a_503(postgres, on_postgresql, monkeypatch):
    bench, server = on_postgresql, psutil.Process(postgres.process.pid)
    monkeypatch.setattr(postgresql, "SILENCE_SECONDS", 0.5)
    with bench.database.write(patient=True) as connection:
        connection.exec_driver_sql("SELECT pg_sleep(0.7)")
    server.suspend()
    frozen = [server, *server.children()]
    with ThreadPoolExecutor() as pool:
        try:
            for process in frozen:
                process.suspend()
            status = pool.submit(bench.http.get, C).result(timeout=10).status_code
        finally:
            for process in frozen:
                process.resume()
    assert status == 503
    assert bench.http.get(C).status_code == 200


NAMES = st.sampled_from(["a", 'é"\\', "%s?", "null", "😀\n"])


@settings(max_examples=20)
@given(st.lists(st.tuples(NAMES, st.none() | st.floats(-1e9, 1e9), st.integers(0, 2**62))))
def test_many_rows_are_upserted_as_they_would_be_one_by_one(bench, monkeypatch, writes):
    monkeypatch.setattr("senserec.storage.statements.INSERTED", 3)
    rows = [(0, name, name, write, rating) for name, rating, write in writes]
    expected = {}
    for name, rating, write in writes:
        if name not in expected or write > expected[name][0]:
            expected[name] = write, rating
    later = "write = excluded.write, rating = excluded.rating WHERE excluded.write > ratings.write"
    c = schema.ratings.c
    with bench.database.write() as connection:
        connection.execute(schema.ratings.delete())
        upsert(connection, schema.ratings, rows, later, c.keys()[:5])
        stored = connection.execute(sa.select(c.user, c.write, c.rating)).all()
        asked = [(name, name) for name in ("absent", *expected)]
        found = look_up(connection, schema.ratings, "write", 0, asked)
    assert {name: (write, rating) for name, write, rating in stored} == expected
    assert found == {(name, name): write for name, (write, _) in expected.items()}
