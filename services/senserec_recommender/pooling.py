"""A collection's latest searches, gathered in Redis from all of its recommenders.

One person's keystrokes go to several recommenders, and only together show which query was meant.
"""

from collections.abc import Sequence
from typing import Any

import msgpack

from senserec.insights.searches import Search
from senserec.messaging.broker import REDIS_DOWN

KEPT_SECONDS = 60  # what no recommender takes up by then is dropped


class SharedSearches:
    """While Redis is away, each recommender goes by its own."""

    def __init__(self, redis: Any, collection: int, flush_seconds: float) -> None:
        self._redis, self._key = redis, f"senserec:searches:{collection}"
        self._turn_milliseconds = int(900 * flush_seconds)
        self.lag = 1.25 * flush_seconds

    def put(self, searches: Sequence[Search]) -> bool:
        try:
            if searches:
                with self._redis.pipeline() as calls:
                    calls.rpush(self._key, msgpack.packb(searches))
                    calls.expire(self._key, KEPT_SECONDS).execute()
        except REDIS_DOWN:
            return False
        return True

    def take(self, at_once: bool) -> list[Search] | None:
        try:
            turn = f"{self._key}:turn"
            if not (at_once or self._redis.set(turn, 1, px=self._turn_milliseconds, nx=True)):
                return None
            with self._redis.pipeline() as calls:
                parts, _ = calls.lrange(self._key, 0, -1).delete(self._key).execute()
        except REDIS_DOWN:
            return []
        return [Search(*search) for part in parts for search in msgpack.unpackb(part)]
