"""Counting a collection's answers in memory, until they are taken away to be stored."""

import math
import threading
import time
from collections import Counter, defaultdict
from operator import attrgetter
from typing import Any

from senserec.api.selection import Selection
from senserec.insights.answer_ids import DAY_SECONDS, new_id
from senserec.insights.counts import Counts, Key
from senserec.insights.searches import PAUSE_SECONDS, QUERY_CHARACTERS, Pool, Search, meant
from senserec.insights.sketch import sketch_of

# Some seconds' reads come nowhere near these. They bound the memory while the database is away.
MOST_PLACEMENTS, MOST_SHOWN, MOST_SEARCHES = 500, 200_000, 20_000


class Tally:
    """Threads may share it."""

    def __init__(self, secret: str, pool: Pool | None = None) -> None:
        self._pool = pool
        self.secret, self._lock = secret, threading.Lock()
        self._lists: dict[Key, tuple[Counter[int], set[str]]] = {}  # answers, and what they showed
        self._shown, self.last_use = 0, time.time()
        self._searches: list[Search] = []

    def count(self, read: str, request: Selection, cohort: int, items: list[Any]) -> str:
        """Return the answer's id. A list without a placement goes by the name of its read."""
        now, asked = time.time(), request.__dict__
        key = int(now // DAY_SECONDS), request.placement or read
        with self._lock:
            self.last_use = now
            if key not in self._lists and len(self._lists) < MOST_PLACEMENTS:
                self._lists[key] = Counter(), set()
            if key in self._lists:
                answers, shown = self._lists[key]
                answers[cohort] += 1
                if self._shown < MOST_SHOWN:
                    self._shown -= len(shown)
                    shown.update([item["id"] for item in items])
                    self._shown += len(shown)
            if asked.get("query") and not request.offset and len(self._searches) < MOST_SEARCHES:
                typed, person = asked["query"][:QUERY_CHARACTERS], asked["user"] or request.visit
                is_fruitless = all("pinned" in item for item in items)
                self._searches.append(Search(now, key[1], person, typed, is_fruitless))
        return new_id(self.secret, *key, cohort)

    def take(self, is_last: bool = False) -> dict[Key, Counts]:
        """All since the last call. Unless it `is_last`, searches that may yet be continued wait."""
        with self._lock:
            lists, searches = self._lists, self._searches
            self._lists, self._shown, self._searches = {}, 0, []
        taken: dict[Key, Counts] = defaultdict(Counts)
        taken |= {key: Counts(answers, sketch_of(ids)) for key, (answers, ids) in lists.items()}
        pool = self._pool
        if (pooled := pool.take(is_last) if pool else []) is None:
            waiting = searches
        else:
            searches = sorted(pooled + searches, key=attrgetter("time"))
            known = math.inf if is_last else time.time() - (pool.lag if pool else 0)
            waiting = _count_searches(searches, known, taken)
        if not (pool and pool.put(waiting)):
            with self._lock:
                self._searches[:0] = waiting
        return taken


def _count_searches(searches: list[Search], known: float, into: dict[Key, Counts]) -> list[Search]:
    """All searches until the time `known` are among them. Gives those that must wait."""
    waiting = []
    for search in meant([each for each in searches if each.time <= known]):
        if search.time > known - PAUSE_SECONDS:
            waiting.append(search if search.is_compared else search._replace(is_compared=True))
        elif query := search.query:
            counts = into[int(search.time // DAY_SECONDS), search.placement]
            counts.searches[query] += 1
            if search.is_fruitless:
                counts.fruitless[query] += 1
    return waiting + [each for each in searches if each.time > known]
