import os
import shutil
import sys

import pytest
from hypothesis import HealthCheck, settings

from harness.servers import Postgres, postgres_programs
from senserec.runtime.processes import calm_collector

# `make test` has a worker for each: they spend much of their time waiting for their systems.
# Whoever is done first goes on with the other tests, a file at a time.
LONG_GROUPS = "sqlite", "faults", "e2e", "postgresql"

# The workers inherit these. The tests start some hundreds of processes, which would each compile
# the source anew, and idle BLAS threads would spin on the cores that the others need.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def postgres():
    if postgres_programs() is None:
        assert not os.environ.get("CI"), "CI must install PostgreSQL"
        pytest.skip("PostgreSQL is not installed")
    server = Postgres("--fsync=off", "--autovacuum=off")  # it never crashes, and is short-lived
    yield server
    server.stop()


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def new_database(request, tmp_path_factory):
    """Makes a database of each kind, empty or a copy of a closed one, and gives its URL."""
    if request.param == "postgresql":
        return request.getfixturevalue("postgres").new_database

    def new_file(copy_of=None):
        file = tmp_path_factory.mktemp("sqlite") / "senserec.db"
        if copy_of:
            shutil.copy(copy_of.removeprefix("sqlite:///"), file)
        return f"sqlite:///{file}"

    return new_file


def group_of(item):
    """One worker runs a whole group, so what its tests share is started only once."""
    folder = item.path.parent.name
    if folder == "e2e" and "system" in item.fixturenames:
        return item.callspec.params["new_database"]
    return folder if folder in LONG_GROUPS else f"{folder}/{item.path.stem}"


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    def place(item):
        group = group_of(item)
        return LONG_GROUPS.index(group) if group in LONG_GROUPS else len(LONG_GROUPS), item.path

    for item in items:
        item.add_marker(pytest.mark.xdist_group(group_of(item)))
    yield
    items.sort(key=place)
    calm_collector()
