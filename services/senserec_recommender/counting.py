"""The answers that this recommender has given, on their way to the database."""

import threading
from contextlib import suppress
from time import time
from typing import Any

from sqlalchemy import Row

from senserec.engine.reads import READS
from senserec.insights.counts import Counts, Key
from senserec.insights.tally import Tally
from senserec.storage import insights
from senserec.storage.database import UNAVAILABLE, Database
from senserec_recommender.pooling import SharedSearches

FLUSH_SECONDS = 2  # a recommender that is killed loses the counts of about this long
IDLE_SECONDS = 3_600  # then a collection's tally is dropped, as it may have been deleted


class Tallies:
    def __init__(self, database: Database, redis: Any = None) -> None:
        """With `redis`, searches are judged together with the other recommenders'."""
        self._redis = redis
        self._database, self._flushing = database, threading.Lock()
        self._tallies: dict[int, Tally] = {}  # by collection
        self._unwritten: dict[int, dict[Key, Counts]] = {}

    def of(self, head: Row) -> Tally:
        if (tally := self._tallies.get(head.id)) is None:
            pool = self._redis and SharedSearches(self._redis, head.id, FLUSH_SECONDS)
            tally = self._tallies.setdefault(head.id, Tally(head.answer_secret, pool))
        return tally

    def _write(self, collection: int) -> None:
        """What cannot be written stays for the next try, and nothing more is taken until then."""
        if counts := self._unwritten.get(collection):
            with self._database.write() as connection:
                insights.add(connection, collection, counts, READS)
        self._unwritten.pop(collection, None)

    def flush(self, is_last: bool = False) -> None:
        with self._flushing:
            for collection, tally in list(self._tallies.items()):
                self._write(collection)
                self._unwritten[collection] = tally.take(is_last)
                self._write(collection)
                if tally.last_use < time() - IDLE_SECONDS:
                    del self._tallies[collection]

    def flush_at_exit(self) -> None:
        with suppress(*UNAVAILABLE):
            self.flush(is_last=True)
