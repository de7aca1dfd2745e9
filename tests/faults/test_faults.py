"""Each kind of fault once, or with FAULTS=100, as `make faults` sets it, at least that many."""

import json
import os
import random
import time
from collections import Counter

import pytest

from harness.servers import Postgres
from harness.storm import USERS, Traffic, expected_state, faults
from harness.system import System
from senserec import sample
from senserec.engine.profiles import RANKERS

SEED = int(os.environ.get("SEED", 1))
LONG_RUN = int(os.environ.get("FAULTS", 0))
RECOVERY_SECONDS = 15
# The short run writes at full pace only around each fault. On a busy machine, steady traffic would
# slow each recovery, which would make for yet more traffic, and all of it is replayed.
RUSH_SECONDS = float("inf") if LONG_RUN else 2.5


@pytest.fixture(params=["sqlite", "postgresql"])
def own_postgres(request):
    """Not the shared server, since this one gets killed."""
    if request.param == "sqlite":
        yield None
        return
    request.getfixturevalue("postgres")
    server = Postgres()
    yield server
    server.stop()


def state(collection):
    documents = {document["id"]: document for document in collection.documents()}
    return documents, {(r["user"], r["document"]): r.get("rating") for r in collection.ratings()}


def events(rows):
    """With their repeats, in no order."""
    return Counter(tuple(sorted(row.items())) for row in rows)


def rankings(collection):
    """By each method, for each user: the best documents, and their scores."""
    collection.train()
    lists = [collection.recommend(f"u{n}", 50, method=m) for m in RANKERS for n in range(USERS)]
    lists += [collection.search(query, 50) for query in ("sea", "a young man in love")]
    return [{item["id"]: item["score"] for item in items} for items in lists]


def test_no_acknowledged_write_is_lost_or_applied_out_of_order(own_postgres, tmp_path):
    url, rng = own_postgres and own_postgres.new_database(), random.Random(SEED)
    with System(tmp_path, "--workers", "wsd=2,recommender=2", database_url=url) as system:
        stormy, calm, probe = (system.collection(**sample.SETTINGS) for _ in range(3))
        kinds = faults(system, own_postgres, rng)
        rounds = max(1, -(-LONG_RUN // len(kinds)))
        plan = [name for _ in range(rounds) for name in rng.sample([*kinds], len(kinds))]
        traffic, recoveries, finished = Traffic(system, stormy, SEED), [], 0
        try:
            for number, name in enumerate(plan):
                traffic.rush(RUSH_SECONDS)
                time.sleep(rng.random())
                struck = kinds[name]()
                # Work is moving again when all that was accepted is done, and a new write is read.
                for job in traffic.jobs[finished:]:
                    system.client.jobs.wait(job, 120)
                    finished += 1
                probe.add_documents([{"id": f"p{number}", "summary": "A probe."}])
                probe.rate("u", f"p{number}", 5)
                assert probe.rank("u", [f"p{number}"])[0]["id"] == f"p{number}"
                recoveries.append((round(time.monotonic() - struck, 1), name))
                system.wait_until_ready()
        finally:
            traffic.stop()
        for job in traffic.jobs[finished:]:
            system.client.jobs.wait(job, 120)
        for method, arguments in traffic.log:
            getattr(calm, method)(*arguments)
        calm.add_events(traffic.clicks)

        counts = {"faults": Counter(plan), "writes": len(traffic.log), "reads": traffic.statuses}
        counts["clicks"] = len(traffic.clicks)
        times = {
            "slowest_recoveries": sorted(recoveries)[-3:],
            "slowest_read": traffic.slowest_read,
        }
        print(json.dumps({"database": "postgresql" if url else "sqlite"} | counts | times))
        assert state(stormy) == state(calm) == expected_state(traffic.log)
        assert traffic.clicks and events(stormy.events(type="click")) == events(traffic.clicks)
        assert events(stormy.events()) == events(calm.events())
        assert stormy.describe()["counts"] == calm.describe()["counts"]
        for after_faults, without in zip(rankings(stormy), rankings(calm), strict=True):
            assert after_faults == pytest.approx(without, abs=1e-3)
        assert set(traffic.statuses) <= {200, 503, "no gateway"}
        if LONG_RUN:  # the short run shares its machine, so it holds to no clock
            assert max(recoveries)[0] <= RECOVERY_SECONDS
