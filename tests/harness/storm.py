"""Seeded traffic, and the faults to inflict on a system meanwhile."""

import random
import threading
import time
from collections import Counter
from contextlib import suppress
from itertools import count

import httpx
import psutil
import redis
import sqlalchemy as sa

from harness.servers import eventually
from senserec import sample
from senserec.ledger.lanes import SERVICE_OF
from senserec.storage.database import UNAVAILABLE, Database
from senserec.storage.schema import steps

DOCUMENTS, USERS = 2_000, 30
CLICKERS = 4  # at once, so that their requests share commits
LONG_AGO = 1_000_000_000  # every row says when it was, so that a replay ranks alike
FROZEN_SECONDS = 8  # past the default lease of 6
LULL = 5  # outside a rush, the traffic's pauses are so many times as long


def writes(seed):
    """An endless run of (client method, arguments), on few enough ids that they often collide."""
    rng, books, clock = random.Random(seed), sample.books(), count(LONG_AGO)

    def some_id():
        return f"d{int(DOCUMENTS * rng.random() ** 3)}"

    def some_user():
        return f"u{rng.randrange(USERS)}"

    def document():
        one, other = rng.sample(books, 2)
        return one | {"id": some_id(), "summary": f"{one['summary']} {other['summary']}"}

    def rating():
        """Ratings all have one time, so the order of acceptance decides among them."""
        value = rng.choice([1, 2, 3, 4, 5, None])
        moment = LONG_AGO if value else next(clock)
        return {"user": some_user(), "document": some_id(), "rating": value, "timestamp": moment}

    def event():
        kind = rng.choice(["cart", "purchase", "refund"])
        return {"user": some_user(), "document": some_id(), "type": kind, "timestamp": next(clock)}

    kinds = {
        lambda: ("add_documents", [[document() for _ in range(1_200)]]): 1,
        lambda: ("add_documents", [[document()]]): 20,
        lambda: ("add_ratings", [[rating() for _ in range(600)]]): 1,
        lambda: ("add_ratings", [[rating()]]): 20,
        lambda: ("add_events", [[event() for _ in range(600)]]): 1,
        lambda: ("add_events", [[event()]]): 10,
        lambda: ("delete_documents", [[some_id()]]): 8,
        lambda: ("delete_rating", [some_user(), some_id()]): 8,
        lambda: ("delete_user", [some_user()]): 2,
    }
    while True:
        yield rng.choices([*kinds], [*kinds.values()])[0]()


def expected_state(log):
    """The documents and ratings that the writes leave, applied one after another."""
    documents, ratings = {}, {}
    for method, (first, *rest) in log:
        if method == "add_documents":
            documents |= {document["id"]: document for document in first}
        elif method == "delete_documents":
            documents.pop(first[0], None)
        elif method == "add_ratings":
            for row in first:
                pair = row["user"], row["document"]
                ratings[pair] = row["rating"] or ratings.get(pair)
        elif method == "delete_rating":
            ratings.pop((first, *rest), None)
        elif method == "delete_user":
            ratings = {pair: value for pair, value in ratings.items() if pair[0] != first}
    return documents, ratings


class Traffic:
    """One writer, so that the order of acceptance is known, a stream of clicks, and one reader."""

    def __init__(self, system, collection, seed):
        self.log, self.jobs, self.statuses, self.slowest_read = [], [], Counter(), 0
        self.clicks = []  # that were answered with 202
        self._stop, self._rush_end = threading.Event(), 0
        self._threads = [
            threading.Thread(target=self._write, args=(collection, seed)),
            *(threading.Thread(target=self._click, args=(collection, n)) for n in range(CLICKERS)),
            threading.Thread(target=self._read, args=(system, collection)),
        ]
        for thread in self._threads:
            thread.start()

    def rush(self, seconds):
        self._rush_end = time.monotonic() + seconds

    def _pause(self, seconds):
        """Whether to stop."""
        return self._stop.wait(seconds if time.monotonic() < self._rush_end else seconds * LULL)

    def _write(self, collection, seed):
        for method, arguments in writes(seed):
            if self._pause(0.08):
                return
            answer = getattr(collection, method)(*arguments, wait=False)
            self.jobs += answer.get("jobs", [answer])
            self.log.append((method, arguments))

    def _click(self, collection, clicker):
        """The client sends a request again until it is answered, with the same key."""
        for number in count():
            if self._pause(0.1):
                return
            click = {"user": f"v{clicker}-{number // 5}", "document": f"d{number % 4}"}
            click |= {"type": "click", "timestamp": LONG_AGO + number}
            self.jobs.append(collection.record(**click, wait=False))
            self.clicks.append(click)

    def _read(self, system, collection):
        with httpx.Client(
            base_url=system.url, headers=system.http.headers, timeout=60, trust_env=False
        ) as http:
            while not self._stop.wait(0.1):
                start, status = time.monotonic(), "no gateway"
                with suppress(httpx.NetworkError, httpx.RemoteProtocolError):
                    status = http.post(
                        f"{collection.path}/recommend", json={"user": "u1"}
                    ).status_code
                self.statuses[status] += 1
                self.slowest_read = max(self.slowest_read, time.monotonic() - start)

    def stop(self):
        self._stop.set()
        for thread in self._threads:
            thread.join()


def _lease_holder(system, lanes, rng):
    """A worker, stopped in the middle of a step if one comes along soon."""
    database = Database(system.settings["database_url"])
    running = sa.select(steps.c.lane).where(steps.c.state == "running", steps.c.lane.in_(lanes))
    deadline, busy = time.monotonic() + 3, None
    while not busy and time.monotonic() < deadline:
        with suppress(*UNAVAILABLE), database.read() as connection:
            busy = connection.scalar(running)
        time.sleep(0.003)
    database.close()
    return rng.choice(eventually(lambda: system.children(busy or rng.choice(lanes))))


def faults(system, postgres, rng):
    """By name. Each returns the moment at which it struck."""

    def strike(choose, blow=psutil.Process.kill):
        def fault():
            victim, moment = choose(), time.monotonic()
            blow(victim)
            return moment

        return fault

    def freeze(worker):
        worker.suspend()
        time.sleep(FROZEN_SECONDS)
        worker.resume()

    def flush(url):
        with redis.Redis.from_url(url) as client:
            client.flushall()

    def restart(server):
        server.kill()
        server.start()

    def any_child(name):
        return lambda: rng.choice(eventually(lambda: system.children(name)))

    stepping = ["tagger", "wsd", "indexer", "trainer"]
    others = [*(lane for lane in SERVICE_OF if lane not in stepping), "gateway", "flower", "redis"]
    return {
        **{
            f"kill {lane}": strike(lambda lane=lane: _lease_holder(system, [lane], rng))
            for lane in stepping
        },
        **{f"kill {name}": strike(any_child(name)) for name in others},
        "flush redis": strike(lambda: system.settings["redis_url"], flush),
        "freeze a worker": strike(lambda: _lease_holder(system, stepping, rng), freeze),
        **({"kill postgresql": strike(lambda: postgres, restart)} if postgres else {}),
    }
